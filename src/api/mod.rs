//! The HTTP API: which handler serves which request.

mod agents;
mod caller;
mod messages;
mod service;

use lazaretto_protocol::{Code, Problem, signature::Message};
use lazaretto_relay::{settings::Settings, storage::Failure};
use worker::{Env, web_sys};

use crate::{
    http::{Json, Request},
    platform,
};

/// What every handler is given.
struct Context<'a> {
    request: &'a Request,
    env: &'a Env,
    settings: Settings,
}

type Outcome = Result<Json, Failure>;

pub async fn serve(request: web_sys::Request, env: &Env) -> Outcome {
    let settings = platform::settings(env).map_err(Problem::from)?;
    let request = &Request::read(request, settings.max_body_bytes()).await?;
    let context = &Context { request, env, settings };

    let path: Vec<&str> = request.url().path().split('/').skip(1).collect();
    let allowed = match (request.method(), &path[..]) {
        ("GET" | "HEAD", ["healthz"]) => return service::health(context).await,
        ("GET" | "HEAD", ["openapi.json"]) => return service::openapi(),
        ("POST", ["v1", "agents"]) => return agents::register(context).await,
        ("GET", ["v1", "me"]) => return agents::describe(context).await,
        ("POST", ["v1", "keys"]) => return agents::add_key(context).await,
        ("DELETE", ["v1", "keys", keyid]) => return agents::revoke_key(context, keyid).await,
        ("POST", ["v1", "pause"]) => return agents::pause(context).await,
        ("POST", ["v1", "resume"]) => return agents::resume(context).await,
        ("GET", ["v1", "audit"]) => return agents::audit(context).await,
        ("POST", ["v1", "messages"]) => return messages::send(context).await,
        ("GET", ["v1", "messages", id]) => return messages::status(context, id).await,
        ("GET", ["v1", "inbox"]) => return messages::inbox(context).await,
        ("POST", ["v1", "inbox", "ack"]) => return messages::acknowledge(context).await,

        (_, ["healthz" | "openapi.json"] | ["v1", "me" | "audit" | "inbox"] | ["v1", "messages", _]) => "GET",
        (_, ["v1", "agents" | "keys" | "pause" | "resume" | "messages"] | ["v1", "inbox", "ack"]) => "POST",
        (_, ["v1", "keys", _]) => "DELETE",
        _ => return Err(Failure::refused(Code::NotFound, "there is no such route; /openapi.json lists them all")),
    };
    let problem = Problem::new(Code::MethodNotAllowed, format!("this route takes {allowed}"));
    Err(Problem { allow: Some(allowed.to_owned()), ..problem }.into())
}
