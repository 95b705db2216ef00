//! Checks what a request says, in the Worker, before any agent's state is touched.

use lazaretto_filter::{self as filter, Class};
use lazaretto_protocol::{
    Code, Handle, Problem, PublicKey,
    api::{Acknowledgement, NewKey, NewMessage, Page, Registration},
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use url::Url;

use crate::{
    agent::Command,
    settings::{self, Settings},
    storage::Failure,
};

const MAX_IDEMPOTENCY_KEY: usize = 255;

/// Text that the outgoing scan let through. It crosses from the Worker to an object, so it has to be `Deserialize`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cleared(String);

impl Cleared {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// The key that must have signed a registration, and the handle that it asks for.
pub fn registration(body: &[u8]) -> Result<(Handle, PublicKey), Failure> {
    let Registration { handle, key } = parse(body)?;
    Ok((handle, key.to_strong_key().map_err(Problem::from)?))
}

pub fn admit_handle(handle: &Handle, settings: &Settings) -> Result<(), Failure> {
    if settings.registration == settings::Registration::Closed {
        return Err(Failure::refused(
            Code::RegistrationClosed,
            "this relay takes no new agents; its operator can set REGISTRATION to open",
        ));
    }
    if !filter::facts::is_harmless_name(handle.as_str()) {
        return Err(Failure::refused(
            Code::BadHandle,
            "the handle reads as an instruction, a secret or a personal detail; choose another",
        ));
    }
    Ok(())
}

pub fn message(
    body: &[u8],
    idempotency_key: Option<String>,
    settings: &Settings,
) -> Result<(Handle, Command), Failure> {
    let NewMessage { to, text } = parse(body)?;
    if text.len() > settings.max_text_bytes {
        let detail =
            format!("the text is {} bytes and the limit is {}; send it in parts", text.len(), settings.max_text_bytes);
        return Err(Failure::refused(Code::TooLarge, detail));
    }
    if text.trim().is_empty() {
        return Err(bad_request("the text is empty; there is nothing to send"));
    }
    if idempotency_key.as_ref().is_some_and(|key| !(1..=MAX_IDEMPOTENCY_KEY).contains(&key.len())) {
        return Err(bad_request(format!("Idempotency-Key must be 1 to {MAX_IDEMPOTENCY_KEY} characters")));
    }
    if let Some(refusal) = filter::refusal(&filter::leaks(&text, &[])) {
        return Err(refusal.into());
    }
    Ok((to.clone(), Command::Send { to, text: Cleared(text), idempotency_key }))
}

pub fn acknowledgement(body: &[u8]) -> Result<Command, Failure> {
    let Acknowledgement { ids } = parse(body)?;
    if ids.len() > Page::MAX_LIMIT as usize {
        return Err(bad_request(format!("at most {} messages can be acknowledged at once", Page::MAX_LIMIT)));
    }
    Ok(Command::Acknowledge(ids))
}

pub fn new_key(body: &[u8], handle: &Handle) -> Result<PublicKey, Failure> {
    let NewKey { key, proof } = parse(body)?;
    let key = key.to_strong_key().map_err(Problem::from)?;
    if !key.consents(handle, &proof) {
        let detail = format!("`proof` must be the new key's signature over `lazaretto key for {handle}`, in base64url");
        return Err(Failure::refused(Code::BadKey, detail));
    }
    Ok(key)
}

pub fn page(url: &Url) -> Result<Page, Failure> {
    let number = |name: &str| {
        let value = url.query_pairs().find(|(key, _)| key == name);
        value
            .map(|(_, value)| value.parse())
            .transpose()
            .map_err(|_| bad_request(format!("`{name}` must be a whole number")))
    };
    let page = Page { after: number("after")?, limit: number("limit")? };
    if !(1..=Page::MAX_LIMIT).contains(&page.limit()) {
        return Err(bad_request(format!("`limit` must be 1 to {}", Page::MAX_LIMIT)));
    }
    Ok(page)
}

pub fn bad_request(detail: impl ToString) -> Failure {
    Failure::refused(Code::BadRequest, detail.to_string())
}

fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T, Failure> {
    let text = str::from_utf8(body).map_err(|error| {
        bad_request(format!("the body is not UTF-8 at byte {}; send JSON in UTF-8", error.valid_up_to()))
    })?;
    serde_json::from_str(text).map_err(|error| {
        // serde quotes what it did not expect, and that could be a secret.
        let cause = error.to_string();
        let is_safe =
            cause.len() <= 240 && filter::leaks(&cause, &[]).iter().all(|finding| finding.rule.class != Class::Secret);
        let cause = if is_safe {
            cause
        } else {
            format!("unexpected content at line {} column {}", error.line(), error.column())
        };
        bad_request(format!("the body is not the JSON that /openapi.json describes: {cause}"))
    })
}
