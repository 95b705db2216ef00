//! OpenAI's Chat Completions, which local servers and Workers AI speak too.

use serde_json::{Value, json};

use super::{Completion, Dialect, MAX_OUTPUT_TOKENS, Model, Prompt, Provider, Unusable, Usage, answer};

pub(super) fn request(model: &Model, prompt: Prompt) -> Value {
    let schema = match model.dialect {
        Dialect::BareSchema => answer::schema(),
        _ => json!({ "name": "extract", "schema": answer::schema(), "strict": true }),
    };
    let mut request = json!({
        "messages": [{ "role": "system", "content": prompt.system }, { "role": "user", "content": prompt.user }],
        "response_format": { "type": "json_schema", "json_schema": schema },
    });
    // Ollama ignores the newer name, and OpenAI's reasoning models refuse the older one.
    let is_openai = model.provider == Provider::OpenAi && model.dialect != Dialect::Compatible;
    request[if is_openai { "max_completion_tokens" } else { "max_tokens" }] = MAX_OUTPUT_TOKENS.into();
    if model.provider == Provider::OpenAi {
        request["model"] = model.name.as_str().into();
    }
    if is_openai {
        request["store"] = false.into();
    }
    match (model.dialect, is_openai) {
        (Dialect::ThinksUnlessTold, true) => request["reasoning_effort"] = "none".into(),
        (Dialect::ThinksUnlessTold, false) => request["chat_template_kwargs"] = json!({ "enable_thinking": false }),
        _ => {}
    }
    request
}

pub(super) fn completion(reply: &Value) -> Option<Completion> {
    let text = match &reply["choices"].as_array()?[..] {
        [choice] => text(choice),
        _ => Err(Unusable::UnexpectedStop),
    };
    Some(Completion { text, usage: usage(&reply["usage"]) })
}

/// Older Workers AI models give no finish reason, and their answer as an object or as a string.
pub(super) fn bare_completion(reply: &Value) -> Option<Completion> {
    let text = match reply.get("response")? {
        Value::String(text) => text.clone(),
        object => object.to_string(),
    };
    Some(Completion { text: Ok(text), usage: usage(&reply["usage"]) })
}

fn text(choice: &Value) -> Result<String, Unusable> {
    let message = &choice["message"];
    let calls_tools = message["tool_calls"].as_array().is_some_and(|calls| !calls.is_empty());
    match choice["finish_reason"].as_str() {
        _ if message["refusal"].as_str().is_some_and(|refusal| !refusal.is_empty()) => Err(Unusable::Refused),
        Some("stop") if !calls_tools => message["content"].as_str().map(str::to_owned).ok_or(Unusable::NotJson),
        Some("content_filter") => Err(Unusable::Refused),
        Some("length") => Err(Unusable::CutOff),
        _ => Err(Unusable::UnexpectedStop),
    }
}

/// `prompt_tokens` includes what was cached.
fn usage(usage: &Value) -> Option<Usage> {
    Some(Usage {
        input: usage["prompt_tokens"].as_u64()?,
        cache_writes: usage["prompt_tokens_details"]["cache_write_tokens"].as_u64().unwrap_or(0),
        output: usage["completion_tokens"].as_u64()?,
    })
}
