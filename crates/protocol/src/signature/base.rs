//! The signature base: the bytes that are signed (RFC 9421, section 2.5).

use sfv::{Dictionary, FieldType, InnerList, Item, Key, ListEntry, Parser};
use url::Position;

use super::{BadSignature, Message};

const MAX_COMPONENTS: usize = 32;

/// The members of a `Signature-Input` header, of which there is at least one.
pub(super) fn inputs(header: &str) -> Result<Vec<(Key, InnerList)>, BadSignature> {
    let malformed = || BadSignature::Malformed("Signature-Input");
    let members = dictionary(header).filter(|members| !members.is_empty()).ok_or_else(malformed)?;
    let as_list = |(label, member)| match member {
        ListEntry::InnerList(input) if input.items.len() <= MAX_COMPONENTS => Ok((label, input)),
        _ => Err(malformed()),
    };
    members.into_iter().map(as_list).collect()
}

pub(super) fn dictionary(header: &str) -> Option<Dictionary> {
    Parser::new(header).parse().ok()
}

pub(super) fn build(message: &impl Message, input: &InnerList) -> Result<String, BadSignature> {
    let mut base = String::new();
    for (index, component) in input.items.iter().enumerate() {
        let value = value(message, component).filter(|_| !input.items[..index].contains(component));
        let value = value.ok_or(BadSignature::Component { position: index + 1 })?;
        base += &format!("{}: {value}\n", component.serialize());
    }
    Ok(format!("{base}\"@signature-params\": {}", serialize(ListEntry::InnerList(input.clone()))))
}

fn value(message: &impl Message, component: &Item) -> Option<String> {
    let name = component.bare_item.as_string()?.as_str();
    let url = message.url();
    let is_header =
        !name.is_empty() && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_'));
    let value = match (name, component.params.len()) {
        ("@method", 0) => message.method(),
        ("@target-uri", 0) => &url[..Position::AfterQuery],
        ("@authority", 0) => &url[Position::BeforeHost..Position::AfterPort],
        ("@scheme", 0) => url.scheme(),
        ("@request-target", 0) => &url[Position::BeforePath..Position::AfterQuery],
        ("@path", 0) => url.path(),
        ("@query", 0) => return Some(format!("?{}", url.query().unwrap_or_default())),
        (_, 0) if is_header => return Some(message.header(name)?.trim().to_owned()),
        (_, 1) if is_header => {
            let key = component.params.get("key")?.as_string()?;
            return Some(serialize(dictionary(&message.header(name)?)?.get(key.as_str())?.clone()));
        }
        _ => return None,
    };
    Some(value.to_owned())
}

fn serialize(member: ListEntry) -> String {
    vec![member].serialize().unwrap_or_default()
}
