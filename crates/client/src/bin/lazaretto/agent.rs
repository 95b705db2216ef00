//! The commands that act as an agent.

use std::io::{self, Write};

use anyhow::{Context, Result, ensure};
use lazaretto::{Client, Personal, Profile};
use lazaretto_protocol::{
    Handle,
    api::{AuditLog, Page},
    audit::Head,
};

use crate::{
    args::{AgentCommand, KeyCommand},
    render::Printer,
    rows,
};

pub fn run(command: AgentCommand, profile: &Handle, printer: &mut Printer<impl Write>) -> Result<()> {
    let profile = Profile::named(profile)?;
    let client = || profile.client();
    match command {
        AgentCommand::Init { handle, relay } => printer.print(&profile.init(handle, relay)?),
        AgentCommand::Send { to, text, redact, idempotency_key } => {
            let client = client()?;
            let text = match text.filter(|text| text != "-") {
                Some(text) if is_flag(&text) => {
                    anyhow::bail!("`send` has no such option; to send it as text, use standard input")
                }
                Some(text) => text,
                None => rows::read_text(io::stdin()).context("standard input")?,
            };
            let personal = if redact { Personal::Redact } else { Personal::Refuse };
            printer.print(&client.send(to, &text, personal, idempotency_key.as_deref())?)
        }
        AgentCommand::Inbox { after, limit } => printer.print(&client()?.inbox(Page { after, limit: Some(limit) })?),
        AgentCommand::Ack { ids } => printer.print(&client()?.acknowledge(&ids)?),
        AgentCommand::Status { id: Some(id) } => printer.print(&client()?.status(&id)?),
        AgentCommand::Status { id: None } | AgentCommand::Key(KeyCommand::List) => {
            printer.print(&client()?.describe()?)
        }
        AgentCommand::Pause => printer.print(&client()?.pause()?),
        AgentCommand::Resume => printer.print(&client()?.resume()?),
        AgentCommand::Audit { after } => return audit(&client()?, after, printer),
        AgentCommand::Key(KeyCommand::Rotate) => printer.print(&profile.rotate_key()?),
        AgentCommand::Key(KeyCommand::Revoke { keyid }) => {
            let client = client()?;
            ensure!(keyid != client.keyid(), "that is the key on this machine; `lazaretto key rotate` replaces it");
            printer.print(&client.revoke_key(&keyid)?)
        }
    }?;
    Ok(())
}

/// A mistyped option must not go out as a message.
fn is_flag(text: &str) -> bool {
    text.starts_with('-') && text.chars().all(|c| c.is_ascii_lowercase() || c == '-')
}

fn audit(client: &Client, after: u32, printer: &mut Printer<impl Write>) -> Result<()> {
    let mut head = (after == 0).then(Head::default);
    let mut after = Some(after);
    while after.is_some() {
        let AuditLog { rows, next } = client.audit(Page { after, limit: Some(Page::MAX_LIMIT) })?;
        for row in &rows {
            // From the middle of a log, the first row's link to the one before has to be taken on trust.
            head.get_or_insert_with(|| Head { seq: after.unwrap_or(0), hash: row.prev.clone() }).follow(row)?;
            printer.print(row)?;
        }
        after = next.filter(|_| !rows.is_empty());
    }
    Ok(())
}
