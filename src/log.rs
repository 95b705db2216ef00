//! Structured logs. Nothing here can be given a message's text, a credential or a provider's words.

use lazaretto_relay::{quarantine::Mishap, storage::Fault};
use serde_json::json;
use worker::{console_error, console_warn};

pub fn fault(during: &'static str, fault: &Fault) {
    console_error!("{}", json!({ "event": "fault", "during": during, "cause": fault.0 }));
}

pub fn mishap(mishap: Mishap) {
    console_warn!("{}", json!({ "event": "quarantine_failed", "cause": mishap }));
}
