//! An agent's calls: one method for each route.

use std::{borrow::Cow, thread, time::Duration};

use chrono::Utc;
use lazaretto_filter::{self as filter, Class};
use lazaretto_protocol::{
    Handle, KeyId, MessageId, Problem, SecretKey,
    api::{Acknowledged, Acknowledgement, Agent, AuditLog, Inbox, NewKey, NewMessage, Page, Receipt, Registration},
    envelope::Envelope,
    signature::Request,
};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{Error, Transport};

const RETRY_DELAYS: [Duration; 2] = [Duration::from_millis(200), Duration::from_secs(1)];

pub struct Client {
    transport: Transport,
    key: SecretKey,
}

/// What to do with personal details in a message. A secret is always refused.
#[derive(Clone, Copy, PartialEq)]
pub enum Personal {
    Refuse,
    Redact,
}

impl Client {
    pub fn new(transport: Transport, key: SecretKey) -> Self {
        Self { transport, key }
    }

    pub fn with_key(&self, key: SecretKey) -> Self {
        Self::new(self.transport.clone(), key)
    }

    pub fn transport(&self) -> &Transport {
        &self.transport
    }

    pub fn keyid(&self) -> KeyId {
        self.key.public().id()
    }

    pub fn register(&self, handle: Handle) -> Result<Agent, Error> {
        self.call(self.request(
            "POST",
            "/v1/agents",
            Some(json!(Registration { handle, key: self.key.public().to_jwk() })),
        ))
    }

    pub fn describe(&self) -> Result<Agent, Error> {
        self.call(self.request("GET", "/v1/me", None))
    }

    pub fn add_key(&self, key: &SecretKey) -> Result<Agent, Error> {
        let new_key = NewKey { key: key.public().to_jwk(), proof: key.consent_to(&self.describe()?.handle) };
        self.call(self.request("POST", "/v1/keys", Some(json!(new_key))))
    }

    pub fn revoke_key(&self, keyid: &KeyId) -> Result<Agent, Error> {
        self.call(self.request("DELETE", &format!("/v1/keys/{keyid}"), None))
    }

    pub fn pause(&self) -> Result<Agent, Error> {
        self.call(self.request("POST", "/v1/pause", None))
    }

    pub fn resume(&self) -> Result<Agent, Error> {
        self.call(self.request("POST", "/v1/resume", None))
    }

    /// Scans first, so that a secret never leaves this machine. Without an idempotency key, one is made for the retries.
    pub fn send(
        &self,
        to: Handle,
        text: &str,
        personal: Personal,
        idempotency_key: Option<&str>,
    ) -> Result<Receipt, Error> {
        let own_secrets = self.key.expose_spellings();
        let (mut text, mut findings) = (Cow::Borrowed(text), filter::leaks(text, &own_secrets));
        if personal == Personal::Redact && findings.iter().all(|finding| finding.rule.class == Class::Personal) {
            text = Cow::Owned(filter::redact(&text, &findings));
            findings = filter::leaks(&text, &own_secrets);
        }
        if let Some(refusal) = filter::refusal(&findings) {
            return Err(refusal.into());
        }
        let mut request = self.request("POST", "/v1/messages", Some(json!(NewMessage { to, text: text.into_owned() })));
        let idempotency_key =
            idempotency_key.map_or_else(|| random().map(|key| format!("{key:032x}")), |key| Ok(key.to_owned()))?;
        request.headers.push(("idempotency-key", idempotency_key));
        self.call(request)
    }

    pub fn status(&self, id: &MessageId) -> Result<Receipt, Error> {
        self.call(self.request("GET", &format!("/v1/messages/{id}"), None))
    }

    pub fn inbox(&self, page: Page) -> Result<Inbox, Error> {
        let mut inbox: Inbox = self.call(self.page_request("/v1/inbox", page))?;
        // The warning is ours, whatever the relay sent.
        inbox.messages.iter_mut().for_each(|message| Envelope::TRAILER.clone_into(&mut message.trailer));
        Ok(inbox)
    }

    pub fn acknowledge(&self, ids: &[MessageId]) -> Result<Acknowledged, Error> {
        let acknowledge = |ids: &[MessageId]| {
            let answer: Acknowledged =
                self.call(self.request("POST", "/v1/inbox/ack", Some(json!(Acknowledgement { ids: ids.to_vec() }))))?;
            Ok(answer.acknowledged)
        };
        Ok(Acknowledged {
            acknowledged: ids.chunks(Page::MAX_LIMIT as usize).map(acknowledge).sum::<Result<_, Error>>()?,
        })
    }

    pub fn audit(&self, page: Page) -> Result<AuditLog, Error> {
        self.call(self.page_request("/v1/audit", page))
    }

    /// An unsigned request for `path` on this client's relay.
    pub fn request(&self, method: &'static str, path: &str, body: Option<Value>) -> Request {
        let mut url = self.transport.relay().clone();
        url.set_path(path);
        let headers = Vec::from_iter(body.is_some().then(|| ("content-type", "application/json".to_owned())));
        Request { method, url, headers, body: body.map(|body| body.to_string().into_bytes()).unwrap_or_default() }
    }

    pub fn sign(&self, request: Request) -> Result<Request, Error> {
        Ok(request.sign(&self.key, Utc::now(), random()?).map_err(Problem::from)?)
    }

    fn page_request(&self, path: &str, page: Page) -> Request {
        let mut request = self.request("GET", path, None);
        request.url.set_query(Some(&format!("after={}&limit={}", page.after(), page.limit())));
        request
    }

    /// Every route is safe to repeat. Each attempt is signed anew, since a nonce works once.
    fn call<T: DeserializeOwned>(&self, request: Request) -> Result<T, Error> {
        let mut delays = RETRY_DELAYS.iter();
        loop {
            match (self.transport.exchange(&self.sign(request.clone())?), delays.next()) {
                (Err(error), Some(&delay)) if error.is_transient() => thread::sleep(delay),
                (outcome, _) => return outcome,
            }
        }
    }
}

fn random() -> Result<u128, Error> {
    Ok(u128::from(getrandom::u64()?) << 64 | u128::from(getrandom::u64()?))
}
