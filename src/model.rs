//! Calls the quarantine model: the Worker's only outbound request, to the one URL that the operator set.

use lazaretto_relay::{
    quarantine::{Answer, MAX_REPLY_BYTES, Mishap, ModelCall, Outage, Reply, Route},
    settings::Settings,
    storage::Fault,
};
use wasm_bindgen::JsCast;
use worker::{AbortController, Ai, Env, Fetch, Headers, Method, Request, RequestInit, RequestRedirect, ResponseBody};

use crate::{
    body::Body,
    log,
    objects::budget,
    platform::{self, fault},
};

/// Reserves the worst case, calls, and settles.
pub async fn ask(env: &Env, settings: &Settings, text: &str) -> Result<Result<Answer, Mishap>, Fault> {
    let model = settings.model.as_ref().ok_or_else(|| fault("a case was opened with no model"))?;
    let call = match model.call(text, platform::random()?) {
        Ok(call) => call,
        Err(outage) => return Ok(Err(Mishap::Outage(outage))),
    };
    let reservation = match budget::reserve(env, call.reservation).await {
        Ok(Ok(reservation)) => reservation,
        Ok(Err(denial)) => return Ok(Err(Mishap::Budget(denial))),
        Err(_) => return Ok(Err(Mishap::Outage(Outage::BudgetUnreachable))),
    };

    let abort = AbortController::default();
    let reply = platform::within(model.deadline, send(env, call, &abort)).await;
    abort.abort();
    let judgement = model.judge(reply.unwrap_or(Err(Outage::Timeout)));
    // If this fails, the whole reservation stays charged.
    if let Err(failure) = budget::settle(env, reservation, judgement.cost).await {
        log::fault("settle", &fault(failure));
    }
    Ok(judgement.answer)
}

/// Errors are dropped unread: they can quote the provider, the URL or the key.
async fn send(env: &Env, ModelCall { route, body, .. }: ModelCall, abort: &AbortController) -> Reply {
    match route {
        Route::Http { url, headers } => post(&url, &headers, body, abort).await.ok_or(Outage::Unreachable)?,
        Route::WorkersAi { model } => {
            let ai: Ai = platform::binding(env, "AI").ok_or(Outage::MissingBinding)?.unchecked_into();
            let input: serde_json::Value = serde_json::from_str(&body).map_err(|_| Outage::Unreachable)?;
            let output: serde_json::Value = ai.run(model, input).await.map_err(|_| Outage::Unreachable)?;
            Ok((200, output.to_string().into_bytes()))
        }
    }
}

async fn post(url: &str, headers: &[(&str, String)], body: String, abort: &AbortController) -> Option<Reply> {
    let mut init = RequestInit::new();
    // A redirect would take the text, and perhaps the key, to a host that the operator never named.
    init.with_method(Method::Post).with_redirect(RequestRedirect::Manual).with_body(Some(body.into()));
    init.with_headers(Headers::new());
    headers.iter().try_for_each(|(name, value)| init.headers.set(name, value)).ok()?;
    let response =
        Fetch::Request(Request::new_with_init(url, &init).ok()?).send_with_signal(&abort.signal()).await.ok()?;
    Some(match (response.status_code(), response.body()) {
        (200, ResponseBody::Stream(body)) => Body::open(body.clone())
            .ok()?
            .read(MAX_REPLY_BYTES)
            .await
            .map(|body| (200, body))
            .map_err(|_| Outage::NotTheApi),
        (status, _) => Ok((status, Vec::new())),
    })
}
