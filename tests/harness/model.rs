//! A scripted HTTP server on loopback, and replies in the shapes of the model providers.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    thread,
};

use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

use crate::Relay;

pub const API_KEY: &str = "canary-of-the-model-provider";

pub struct ScriptedServer {
    pub url: String,
    server: Arc<Server>,
    state: Arc<Mutex<State>>,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub path: String,
    /// By their names in lower case.
    pub headers: HashMap<String, String>,
    pub body: Value,
}

#[derive(Clone)]
pub struct Reply {
    pub status: u16,
    pub location: Option<String>,
    pub body: String,
}

#[derive(Clone, Copy, Debug)]
pub enum Provider {
    Anthropic,
    OpenAi,
    WorkersAi,
}

struct State {
    script: Arc<dyn Fn(&Call) -> Reply + Send + Sync>,
    calls: Vec<Call>,
}

impl ScriptedServer {
    /// `script` runs on a thread for each call, so it may block.
    pub fn start(script: impl Fn(&Call) -> Reply + Send + Sync + 'static) -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let state = Arc::new(Mutex::new(State { script: Arc::new(script), calls: Vec::new() }));
        let (listener, shared) = (Arc::clone(&server), Arc::clone(&state));
        thread::spawn(move || {
            for request in listener.incoming_requests() {
                let state = Arc::clone(&shared);
                thread::spawn(move || serve(request, &state));
            }
        });
        Self { url: format!("http://{}", server.server_addr()), server, state }
    }

    pub fn always(reply: Reply) -> Self {
        Self::start(move |_| reply.clone())
    }

    pub fn switch_to(&self, reply: Reply) {
        self.state.lock().unwrap().script = Arc::new(move |_| reply.clone());
    }

    pub fn calls(&self) -> Vec<Call> {
        self.state.lock().unwrap().calls.clone()
    }

    /// A relay whose quarantine is this server.
    pub fn relay(&self, provider: Provider, vars: &[(&str, &str)]) -> Relay {
        let over_http = |name, url| {
            Relay::start(&[&[("QUARANTINE", name), ("MODEL_URL", url), ("MODEL_API_KEY", API_KEY)], vars].concat())
        };
        match provider {
            Provider::Anthropic => over_http("anthropic", &self.url),
            Provider::OpenAi => over_http("openai", &format!("{}/v1", self.url)),
            Provider::WorkersAi => Relay::with_workers_ai(&self.url, &[&[("QUARANTINE", "workers-ai")], vars].concat()),
        }
    }
}

impl Drop for ScriptedServer {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

impl Reply {
    pub fn new(status: u16, body: impl ToString) -> Self {
        Self { status, location: None, body: body.to_string() }
    }
}

impl Provider {
    pub const ALL: [Self; 3] = [Self::Anthropic, Self::OpenAi, Self::WorkersAi];

    /// A reply that ended normally with `text`.
    pub fn says(self, text: impl ToString) -> Reply {
        self.stops(if matches!(self, Self::Anthropic) { "end_turn" } else { "stop" }, text, (100, 20))
    }

    /// A reply that ended for `reason`, and bills so many input and output tokens.
    pub fn stops(self, reason: &str, text: impl ToString, (input, output): (u64, u64)) -> Reply {
        let text = text.to_string();
        let body = match self {
            Self::Anthropic => json!({
                "type": "message", "role": "assistant", "content": [{ "type": "text", "text": text }],
                "stop_reason": reason, "usage": { "input_tokens": input, "output_tokens": output },
            }),
            Self::OpenAi | Self::WorkersAi => json!({
                "choices": [{ "finish_reason": reason, "message": { "role": "assistant", "content": text } }],
                "usage": { "prompt_tokens": input, "completion_tokens": output },
            }),
        };
        Reply::new(200, body)
    }
}

/// What a working model makes of a request to move a meeting.
pub fn good_answer() -> Value {
    json!({
        "intent": "reschedule", "risk": "none",
        "summary": "The sender would like another day for a meeting.", "requests": ["Asks to move a meeting."],
    })
}

/// `good_answer` with one field changed.
pub fn answer_with(field: &str, value: impl Into<Value>) -> Value {
    let mut answer = good_answer();
    answer[field] = value.into();
    answer
}

fn serve(mut request: tiny_http::Request, state: &Mutex<State>) {
    let header = |header: &Header| (header.field.to_string().to_lowercase(), header.value.to_string());
    let call = Call {
        path: request.url().to_owned(),
        headers: request.headers().iter().map(header).collect(),
        body: serde_json::from_reader(request.as_reader()).unwrap_or_default(),
    };
    let script = {
        let mut state = state.lock().unwrap();
        state.calls.push(call.clone());
        Arc::clone(&state.script)
    };
    let Reply { status, location, body } = script(&call);
    let mut response = Response::from_string(body).with_status_code(status);
    if let Some(location) = location {
        response.add_header(Header::from_bytes("location", location).unwrap());
    }
    // The caller may have given up waiting.
    request.respond(response).ok();
}
