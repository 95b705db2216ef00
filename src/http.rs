//! Requests and responses. These use `web_sys` directly: `worker::Request` reads headers that we never need.

use std::time::Duration;

use lazaretto_protocol::{Code, Problem, signature::Message};
use lazaretto_relay::{
    intake::bad_request,
    storage::{Failure, Fault, to_json},
};
use serde::Serialize;
use worker::{Url, web_sys};

use crate::{
    body::{Body, BodyError},
    log,
    platform::{self, js_fault},
};

const BODY_DEADLINE: Duration = Duration::from_secs(15);
const DISCARD_DEADLINE: Duration = Duration::from_millis(500);

/// A request whose body has been read.
pub struct Request {
    method: String,
    url: Url,
    headers: web_sys::Headers,
    pub body: Vec<u8>,
}

pub struct Json {
    status: u16,
    body: String,
}

impl Request {
    pub async fn read(request: web_sys::Request, limit: usize) -> Result<Self, Failure> {
        let url = request.url().parse().map_err(|_| bad_request("the URL is malformed"))?;
        let mut read = Self { method: request.method(), url, headers: request.headers(), body: Vec::new() };
        let Some(body) = request.body() else { return Ok(read) };

        let Ok(body) = Body::open(body) else { return Err(bad_request("the body cannot be read")) };
        let declared = read.header("content-length").and_then(|length| length.parse::<u64>().ok());
        let outcome = match declared {
            Some(length) if length > limit as u64 => Some(Err(BodyError::TooLarge)),
            _ => platform::within(BODY_DEADLINE, body.read(limit)).await,
        };
        read.body = match outcome {
            Some(Ok(bytes)) => bytes,
            Some(Err(BodyError::TooLarge)) => {
                // A caller that is still writing when the connection closes may never read the answer.
                platform::within(DISCARD_DEADLINE, body.discard()).await;
                return Err(Failure::refused(
                    Code::TooLarge,
                    format!("the body is over the limit of {limit} bytes; send less"),
                ));
            }
            Some(Err(BodyError::Broken)) => return Err(bad_request("the body broke off; send the request again")),
            None => {
                let detail =
                    format!("the body did not end within {} seconds; send it in one go", BODY_DEADLINE.as_secs());
                return Err(Failure::refused(Code::Timeout, detail));
            }
        };
        Ok(read)
    }
}

impl Message for Request {
    fn method(&self) -> &str {
        &self.method
    }

    fn url(&self) -> &Url {
        &self.url
    }

    fn header(&self, name: &str) -> Option<String> {
        self.headers.get(name).ok()?
    }
}

impl Json {
    pub fn new(status: u16, body: String) -> Self {
        Self { status, body }
    }

    pub fn of(status: u16, body: &impl Serialize) -> Result<Self, Failure> {
        Ok(Self { status, body: to_json(body)? })
    }
}

/// A fault is logged here, and the caller learns only that there was one.
pub fn problem_of(failure: Failure) -> Box<Problem> {
    match failure {
        Failure::Refused(problem) => problem,
        Failure::Fault(fault) => {
            log::fault("request", &fault);
            let detail = "the relay failed inside; try again, and with the same Idempotency-Key if this was a send";
            Box::new(Problem::new(Code::Unavailable, detail).retry_after(1))
        }
    }
}

pub fn respond(outcome: Result<Json, Failure>) -> worker::Result<web_sys::Response> {
    build_response(outcome).map_err(|fault| fault.0.into())
}

fn build_response(outcome: Result<Json, Failure>) -> Result<web_sys::Response, Fault> {
    let headers = web_sys::Headers::new().map_err(js_fault)?;
    let set = |name, value: &str| headers.set(name, value).map_err(js_fault);
    let (media_type, Json { status, body }) = match outcome.map_err(problem_of) {
        Ok(json) => ("application/json", json),
        Err(problem) => {
            problem.retry_after.map_or(Ok(()), |seconds| set("retry-after", &seconds.to_string()))?;
            problem.allow.as_deref().map_or(Ok(()), |methods| set("allow", methods))?;
            (Problem::MEDIA_TYPE, Json::new(problem.status, to_json(&problem)?))
        }
    };
    set("content-type", media_type)?;
    set("cache-control", "no-store")?;
    set("x-content-type-options", "nosniff")?;
    let init = web_sys::ResponseInit::new();
    init.set_status(status);
    init.set_headers(&headers);
    web_sys::Response::new_with_opt_str_and_init(Some(&body), &init).map_err(js_fault)
}
