//! Anthropic's Messages API.

use serde_json::{Value, json};

use super::{Completion, Dialect, MAX_OUTPUT_TOKENS, Model, Prompt, Unusable, Usage, answer};

pub(super) const VERSION: &str = "2026-10-21";

pub(super) fn request(model: &Model, prompt: Prompt) -> Value {
    let mut request = json!({
        "model": model.name,
        "max_tokens": MAX_OUTPUT_TOKENS,
        "system": prompt.system,
        "messages": [{ "role": "user", "content": prompt.user }],
        "output_config": { "format": { "type": "json_schema", "schema": answer::schema() } },
    });
    if model.dialect == Dialect::ThinksUnlessTold {
        request["thinking"] = json!({ "type": "disabled" });
    }
    request
}

pub(super) fn completion(reply: &Value) -> Option<Completion> {
    let blocks = reply["content"].as_array()?;
    let answers: Vec<&Value> = blocks
        .iter()
        .filter(|block| !matches!(block["type"].as_str(), Some("thinking" | "redacted_thinking")))
        .collect();
    let text = match (reply["stop_reason"].as_str(), &answers[..]) {
        (Some("end_turn"), [block]) if block["type"] == "text" => {
            block["text"].as_str().map(str::to_owned).ok_or(Unusable::NotJson)
        }
        (Some("refusal"), _) => Err(Unusable::Refused),
        (Some("max_tokens" | "model_context_window_exceeded"), _) => Err(Unusable::CutOff),
        _ => Err(Unusable::UnexpectedStop),
    };
    Some(Completion { text, usage: usage(&reply["usage"]) })
}

/// `input_tokens` leaves out what was written to the cache or read from it.
fn usage(usage: &Value) -> Option<Usage> {
    let optional = |name| usage[name].as_u64().unwrap_or(0);
    let cache_writes = optional("cache_creation_input_tokens");
    let input = usage["input_tokens"]
        .as_u64()?
        .saturating_add(cache_writes)
        .saturating_add(optional("cache_read_input_tokens"));
    Some(Usage { input, cache_writes, output: usage["output_tokens"].as_u64()? })
}
