//! The Durable Objects, and how they are called: JSON in, and JSON or a problem document out.

pub mod agent;
pub mod budget;
mod courier;
pub mod sql;

use lazaretto_protocol::Problem;
use lazaretto_relay::storage::{Failure, Fault, to_json};
use serde::{Serialize, de::DeserializeOwned};
use worker::{Env, Method, Request, RequestInit, Response};

use crate::{http::problem_of, platform::fault};

async fn call(env: &Env, binding: &str, name: &str, call: &impl Serialize) -> Result<String, Failure> {
    let mut init = RequestInit::new();
    init.with_method(Method::Post).with_body(Some(to_json(call)?.into()));
    let exchange = async {
        let stub = env.durable_object(binding)?.get_by_name(name)?;
        let mut response = stub.fetch_with_request(Request::new_with_init("https://object/", &init)?).await?;
        Ok::<_, worker::Error>((response.status_code(), response.text().await?))
    };
    match exchange.await.map_err(fault)? {
        (200, answer) => Ok(answer),
        (_, problem) => Err(serde_json::from_str::<Problem>(&problem).map_err(Fault::from)?.into()),
    }
}

/// The body is read whole before anything is decided, since other requests run during that wait.
async fn read_call<T: DeserializeOwned>(mut request: Request) -> Result<T, Fault> {
    Ok(serde_json::from_str(&request.text().await.map_err(fault)?)?)
}

fn reply(outcome: Result<String, Failure>) -> worker::Result<Response> {
    match outcome.map_err(problem_of) {
        Ok(answer) => Response::ok(answer),
        Err(problem) => Ok(Response::from_json(&problem)?.with_status(problem.status)),
    }
}
