//! The routes that send and read messages.

use lazaretto_protocol::{
    Code,
    api::{Acknowledged, Acknowledgement, Inbox, NewMessage, Page, Receipt, Status},
    signature::Message,
};
use lazaretto_relay::{
    agent::{Call, Command},
    intake,
    storage::{Failure, Fault},
};

use super::{Context, Outcome, agents::obey, caller::Caller};
use crate::{d1, http::Json, objects};

/// Send a message.
///
/// Text with a secret or a personal detail in it is refused with 422.
#[utoipa::path(post, path = "/v1/messages", request_body = NewMessage,
    params(("Idempotency-Key" = Option<String>, Header, description = "A retry with the same key sends nothing twice")),
    responses((status = 202, body = Receipt, description = "Accepted: it will be delivered or held")),
)]
pub(super) async fn send(context: &Context<'_>) -> Outcome {
    let Context { request, env, settings } = context;
    let caller = Caller::of(context).await?;
    let command = async {
        d1::schema::require(env).await?;
        let (to, command) = intake::message(&request.body, request.header("idempotency-key"), settings)?;
        let unknown =
            || Failure::refused(Code::UnknownRecipient, "no agent has the handle in `to`; check its spelling");
        d1::directory::has_agent(env, &to).await?.then_some(command).ok_or_else(unknown)
    };
    Ok(Json::new(202, caller.ask(command.await).await?))
}

/// What became of a message that the agent sent.
#[utoipa::path(get, path = "/v1/messages/{id}", params(("id" = String, Path)), responses(
    (status = 200, body = Receipt, description = "The message's status"),
))]
pub(super) async fn status(context: &Context<'_>, id: &str) -> Outcome {
    let caller = Caller::of(context).await?;
    let from = caller.handle.clone();
    let receipt: Receipt = caller.ask_for(id.parse().map(Command::Receipt).map_err(intake::bad_request)).await?;
    let answer =
        objects::agent::call(context.env, &receipt.to, Call::StatusOf { id: receipt.id.clone(), from }).await?;
    let status: Option<Status> = serde_json::from_str(&answer).map_err(Fault::from)?;
    Json::of(200, &Receipt { status: status.unwrap_or(receipt.status), ..receipt })
}

/// Read the inbox.
#[utoipa::path(get, path = "/v1/inbox", params(Page), responses((status = 200, body = Inbox, description = "A page")))]
pub(super) async fn inbox(context: &Context<'_>) -> Outcome {
    obey(context, intake::page(context.request.url()).map(Command::Inbox)).await
}

/// Take messages out of the inbox.
#[utoipa::path(post, path = "/v1/inbox/ack", request_body = Acknowledgement, responses(
    (status = 200, body = Acknowledged, description = "They are gone"),
))]
pub(super) async fn acknowledge(context: &Context<'_>) -> Outcome {
    obey(context, intake::acknowledgement(&context.request.body)).await
}
