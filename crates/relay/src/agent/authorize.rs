//! The one place that says what an agent may do.

use lazaretto_protocol::Code;

use super::{Command, Record};
use crate::storage::Failure;

/// There is no wildcard here, so a new command cannot be added without a decision.
pub(super) fn authorize(record: &Record, command: &Command) -> Result<(), Failure> {
    match command {
        Command::Send { .. } if record.paused => {
            Err(Failure::refused(Code::Paused, "this agent is paused and sends nothing; resume it first"))
        }
        // A paused agent can still read what it has, and replace a stolen key.
        Command::Send { .. }
        | Command::Register { .. }
        | Command::Describe
        | Command::AddKey { .. }
        | Command::RevokeKey(_)
        | Command::Pause
        | Command::Resume
        | Command::Receipt(_)
        | Command::Inbox(_)
        | Command::Acknowledge(_)
        | Command::PendingAudit(_)
        | Command::Refuse(_) => Ok(()),
    }
}
