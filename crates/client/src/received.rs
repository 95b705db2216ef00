//! The client does not rely on the relay's cleaning: every string that it receives is normalised again.

use lazaretto_filter::{Channel, normalise};
use serde::de::DeserializeOwned;
use serde_json::Value;

pub(crate) fn parse<T: DeserializeOwned>(body: &[u8]) -> Option<T> {
    serde_json::from_value(clean(serde_json::from_slice(body).ok()?, Channel::Content)).ok()
}

fn clean(value: Value, channel: Channel) -> Value {
    // On one line, so that no string can pass for a line of our own output.
    let clean_text = |text: &str| normalise(&text.replace(['\n', '\r', '\t'], " "), channel).replace('\n', " ");
    match value {
        Value::String(text) => clean_text(&text).into(),
        Value::Array(items) => items.into_iter().map(|item| clean(item, channel)).collect(),
        Value::Object(members) => members
            .into_iter()
            .map(|(name, member)| {
                let channel = if name == "untrusted_peer_content" { Channel::Message } else { channel };
                (clean_text(&name), clean(member, channel))
            })
            .collect(),
        other => other,
    }
}
