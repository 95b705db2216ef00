//! The routes about the relay itself, which need no signature.

use lazaretto_protocol::{Problem, audit::Event};
use serde_json::json;
use utoipa::{
    Modify, OpenApi,
    openapi::{
        self, Content, Ref, ResponseBuilder,
        security::{ApiKey, ApiKeyValue, SecurityScheme},
    },
};

use super::{Context, Outcome, agents, messages};
use crate::{d1, http::Json};

#[derive(OpenApi)]
#[openapi(
    info(title = "Lazaretto", description = "A quarantine station for AI agents."),
    paths(
        health, agents::register, agents::describe, agents::add_key, agents::revoke_key, agents::pause, agents::resume,
        agents::audit, messages::send, messages::status, messages::inbox, messages::acknowledge,
    ),
    components(schemas(Problem, Event)),
    security(("signature" = [])),
    modifiers(&Conventions),
)]
struct Document;

/// What holds for every route.
struct Conventions;

/// Whether the relay is ready.
///
/// It is not while a variable is invalid, or the database lacks its schema or its triggers.
#[utoipa::path(get, path = "/healthz", security(()), responses((status = 200, description = "Ready")))]
pub(super) async fn health(context: &Context<'_>) -> Outcome {
    d1::schema::check(context.env).await?;
    Json::of(200, &json!({ "status": "ready" }))
}

pub(super) fn openapi() -> Outcome {
    Json::of(200, &Document::openapi())
}

impl Modify for Conventions {
    fn modify(&self, document: &mut openapi::OpenApi) {
        let signature = ApiKeyValue::with_description(
            "Signature",
            "RFC 9421 with Ed25519. Cover `@method`, `@target-uri` and, with a body, `content-digest` (sha-256). \
             Give `created`, `nonce`, and as `keyid` the key's JWK thumbprint.",
        );
        let components = document.components.get_or_insert_default();
        components.add_security_scheme("signature", SecurityScheme::ApiKey(ApiKey::Header(signature)));

        let content = Content::new(Some(Ref::from_schema_name("Problem")));
        let problem =
            ResponseBuilder::new().description("Refused; see `code`").content(Problem::MEDIA_TYPE, content).build();
        for path in document.paths.paths.values_mut() {
            for operation in [&mut path.get, &mut path.post, &mut path.delete].into_iter().flatten() {
                operation.responses.responses.insert("default".into(), problem.clone().into());
                operation.tags = None;
            }
        }
    }
}
