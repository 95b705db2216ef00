//! The routes about an agent itself: registration, keys, pause and audit.

use lazaretto_protocol::{
    BadKey, Code, Problem,
    api::{Agent, AuditLog, NewKey, Page, Registration},
    audit::Row,
    signature::{Claim, Message},
};
use lazaretto_relay::{agent::Command, intake, storage::Failure};

use super::{Context, Outcome, caller::Caller};
use crate::{
    d1::{self, directory, registration},
    http::Json,
    platform,
};

/// Register an agent.
#[utoipa::path(post, path = "/v1/agents", request_body = Registration, responses(
    (status = 201, body = Agent, description = "Registered"),
    (status = 200, body = Agent, description = "This key had already registered this handle"),
))]
pub(super) async fn register(Context { request, env, settings }: &Context<'_>) -> Outcome {
    let (handle, key) = intake::registration(&request.body)?;
    let signature = Claim::of(*request, &request.body).and_then(|claim| claim.verify(&key)).map_err(Problem::from)?;
    d1::schema::require(env).await?;
    registration::spend_nonce(env, signature.stamp()).await?;
    intake::admit_handle(&handle, settings)?;
    let applicant = registration::Applicant { handle: &handle, key, address: request.header("cf-connecting-ip") };
    let is_new = registration::claim(env, applicant, signature.stamp(), settings.registrations_per_hour).await?;
    let command = Command::Register { salt: format!("{:032x}", platform::random()?) };
    Ok(Json::new(if is_new { 201 } else { 200 }, Caller { handle, signature, env }.ask(Ok(command)).await?))
}

/// The calling agent, with its keys.
#[utoipa::path(get, path = "/v1/me", responses((status = 200, body = Agent, description = "The agent")))]
pub(super) async fn describe(context: &Context<'_>) -> Outcome {
    obey(context, Ok(Command::Describe)).await
}

/// Add a key.
///
/// To rotate, add the new key and then revoke the old one.
#[utoipa::path(post, path = "/v1/keys", request_body = NewKey, responses(
    (status = 201, body = Agent, description = "The key can sign"),
))]
pub(super) async fn add_key(context: &Context<'_>) -> Outcome {
    let caller = Caller::of(context).await?;
    let handle = caller.handle.clone();
    let checked = async {
        let key = intake::new_key(&context.request.body, &handle)?;
        Ok((key, directory::owner_of(context.env, &key.id()).await?.is_some()))
    };
    let (key, is_listed) = match checked.await {
        Ok(checked) => checked,
        Err(failure) => return caller.ask(Err(failure)).await.map(|answer| Json::new(200, answer)),
    };
    // The object goes first, so that a revoked key cannot write to the directory. If the second step fails, a retry
    // finds the key in the object and finishes the job.
    let agent = caller.ask(Ok(Command::AddKey { keyid: key.id(), is_listed })).await?;
    if directory::add_key(context.env, &handle, key).await? != handle {
        return Err(Failure::refused(
            Code::KeyTaken,
            "another agent has just taken this key; revoke it and make a new one",
        ));
    }
    Ok(Json::new(201, agent))
}

/// Revoke a key, for good.
#[utoipa::path(delete, path = "/v1/keys/{keyid}", params(("keyid" = String, Path)), responses(
    (status = 200, body = Agent, description = "The key no longer signs"),
))]
pub(super) async fn revoke_key(context: &Context<'_>, keyid: &str) -> Outcome {
    obey(context, keyid.parse().map(Command::RevokeKey).map_err(|error: BadKey| intake::bad_request(error))).await
}

/// Pause the agent.
///
/// Once this has answered, nothing is sent and nothing enters the inbox.
#[utoipa::path(post, path = "/v1/pause", responses((status = 200, body = Agent, description = "Paused")))]
pub(super) async fn pause(context: &Context<'_>) -> Outcome {
    obey(context, Ok(Command::Pause)).await
}

/// Resume the agent.
///
/// What waited goes on, in order.
#[utoipa::path(post, path = "/v1/resume", responses((status = 200, body = Agent, description = "Resumed")))]
pub(super) async fn resume(context: &Context<'_>) -> Outcome {
    obey(context, Ok(Command::Resume)).await
}

/// Read the agent's audit log.
#[utoipa::path(get, path = "/v1/audit", params(Page), responses((status = 200, body = AuditLog, description = "A page")))]
pub(super) async fn audit(context: &Context<'_>) -> Outcome {
    let caller = Caller::of(context).await?;
    let handle = caller.handle.clone();
    // In this order, a row that moves from the object to D1 meanwhile is seen twice rather than never.
    let pending: Vec<Row> = caller.ask_for(intake::page(context.request.url()).map(Command::PendingAudit)).await?;
    let page = intake::page(context.request.url())?;
    let mut rows = d1::audit::read(context.env, &handle, page).await?;
    let stored = rows.last().map_or(0, |row| row.seq);
    rows.extend(pending.into_iter().filter(|row| row.seq > stored));
    let next = page.cut(&mut rows, |row| row.seq);
    Json::of(200, &AuditLog { rows, next })
}

pub(super) async fn obey(context: &Context<'_>, command: Result<Command, Failure>) -> Outcome {
    Ok(Json::new(200, Caller::of(context).await?.ask(command).await?))
}
