//! The product's own client, and a way round it for requests that it would not make.

use std::{ops::Deref, sync::LazyLock};

use lazaretto::{Client, Personal, Transport, new_key};
use lazaretto_protocol::{
    MessageId, SecretKey,
    api::{Page, Status},
    audit::{Event, Head, Hold},
    envelope::Envelope,
    signature::Request,
};
use serde_json::{Value, json};
use ureq::http;

use crate::eventually;

pub struct Agent {
    pub key: SecretKey,
    client: Client,
}

/// A response as it came, with none of the client's cleaning.
#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub headers: http::HeaderMap,
    pub body: Value,
}

impl Agent {
    pub fn unregistered(url: &str) -> Self {
        let key = new_key().unwrap();
        Self { client: Client::new(Transport::new(url.parse().unwrap()).unwrap(), key.clone()), key }
    }

    pub fn signed(&self, method: &'static str, path: &str, body: Option<Value>) -> Request {
        self.sign(self.request(method, path, body)).unwrap()
    }

    /// A signed send that the client has not scanned.
    pub fn signed_send(&self, to: &str, text: &str) -> Request {
        self.signed("POST", "/v1/messages", Some(json!({ "to": to, "text": text })))
    }

    pub fn say(&self, to: &str, text: &str) -> MessageId {
        self.send(to.parse().unwrap(), text, Personal::Refuse, None).unwrap().id
    }

    /// Waits until a message that this agent sent is delivered or held.
    pub fn outcome(&self, id: &MessageId) -> Status {
        let is_settled = |status: &Status| matches!(status, Status::Delivered | Status::Held);
        eventually("a message to be delivered or held", || Some(self.status(id).unwrap().status).filter(is_settled))
    }

    pub fn await_status(&self, id: &MessageId, status: Status) {
        eventually(&format!("{status:?}"), || (self.status(id).unwrap().status == status).then_some(()));
    }

    /// Every page of the inbox.
    pub fn messages(&self) -> Vec<Envelope> {
        let page = |after| self.inbox(Page { after, limit: Some(Page::MAX_LIMIT) }).unwrap();
        let pages = std::iter::successors(Some(page(None)), |last| last.next.map(|next| page(Some(next))));
        pages.flat_map(|page| page.messages).collect()
    }

    pub fn message_ids(&self) -> Vec<MessageId> {
        self.messages().into_iter().map(|message| message.id).collect()
    }

    /// The whole audit log, whose chain is checked on the way.
    pub fn events(&self) -> Vec<Event> {
        let page = |after| self.audit(Page { after, limit: Some(Page::MAX_LIMIT) }).unwrap();
        let pages = std::iter::successors(Some(page(None)), |last| last.next.map(|next| page(Some(next))));
        let mut head = Head::default();
        let rows = pages.flat_map(|page| page.rows).inspect(|row| head.follow(row).unwrap());
        rows.map(|row| serde_json::from_value(row.event).unwrap()).collect()
    }

    /// Why a message to this agent was last held.
    pub fn hold_of(&self, message: &MessageId) -> Option<Hold> {
        self.events().into_iter().rev().find_map(|event| match event {
            Event::Held { id, cause, .. } if id == *message => Some(cause),
            _ => None,
        })
    }
}

impl Deref for Agent {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl Answer {
    /// Checks that this is a whole problem document, and returns its `detail`.
    #[track_caller]
    pub fn expect_problem(&self, status: u16, code: &str) -> &str {
        assert_eq!((self.status, self.body["code"].as_str()), (status, Some(code)), "{}", self.body);
        assert_eq!(self.headers["content-type"], "application/problem+json");
        assert_eq!(self.body["status"], status);
        self.body["detail"].as_str().unwrap()
    }
}

/// Sends a request exactly as it is.
pub fn exchange(request: &Request) -> Answer {
    static HTTP: LazyLock<ureq::Agent> = LazyLock::new(|| {
        ureq::Agent::config_builder().http_status_as_error(false).max_redirects(0).proxy(None).build().into()
    });
    let builder = http::Request::builder().method(request.method).uri(request.url.as_str());
    let builder = request.headers.iter().fold(builder, |builder, (name, value)| builder.header(*name, value));
    let response = match request.method {
        "GET" | "DELETE" => HTTP.run(builder.body(()).unwrap()),
        _ => HTTP.run(builder.body(&request.body[..]).unwrap()),
    };
    let (parts, mut body) = response.unwrap().into_parts();
    let body = body.read_to_string().unwrap();
    Answer { status: parts.status.as_u16(), headers: parts.headers, body: body.parse().unwrap_or(body.into()) }
}
