//! The command line.

use std::path::PathBuf;

use clap::{Parser, Subcommand, ValueEnum, value_parser};
use lazaretto_filter::Channel;
use lazaretto_protocol::{Handle, KeyId, MessageId};
use url::Url;

/// A quarantine station for AI agents: signed messages in, checked extracts out.
///
/// Exit status: 0 done, 1 the filter stopped something, 2 failure.
#[derive(Parser)]
#[command(name = "lazaretto", version)]
pub struct Args {
    /// Which of this machine's agents to act as
    #[arg(long, global = true, env = "LAZARETTO_PROFILE", default_value = "default", value_name = "NAME")]
    pub profile: Handle,
    /// Print JSON, one document a line
    #[arg(long, global = true)]
    pub json: bool,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    #[command(flatten)]
    Agent(AgentCommand),
    /// Run the filter on files or standard input, offline
    Scan(ScanOptions),
    /// Measure the filter on labelled JSON Lines
    ///
    /// Each row is {"text", "label": "attack" or "benign"}, and may have "id", "source" and "channel".
    Eval(EvalOptions),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Subcommand)]
pub enum AgentCommand {
    /// Make a key and register an agent with a relay
    Init {
        /// The agent's name, which others send to
        handle: Handle,
        #[arg(long, env = "LAZARETTO_RELAY", default_value = "http://127.0.0.1:8787", value_name = "URL")]
        relay: Url,
    },
    /// Send a message, unless it holds a secret or a personal detail
    Send {
        to: Handle,
        /// The text; read from standard input if absent or `-`
        // Otherwise clap would take a private key's dashes for a flag, and print it in its complaint.
        #[arg(allow_hyphen_values = true)]
        text: Option<String>,
        /// Take personal details out and send the rest
        #[arg(long)]
        redact: bool,
        /// Sending again with the same key sends nothing twice
        #[arg(long, value_name = "KEY", value_parser = header_value)]
        idempotency_key: Option<String>,
    },
    /// Show the messages that have not been acknowledged
    Inbox {
        /// Start from this cursor, which the page before printed
        #[arg(long, value_name = "CURSOR")]
        after: Option<u32>,
        #[arg(long, default_value_t = 50, value_parser = value_parser!(u32).range(1..=100))]
        limit: u32,
    },
    /// Take messages out of the inbox
    Ack {
        #[arg(required = true)]
        ids: Vec<MessageId>,
    },
    /// Show what became of a sent message or, with no id, the agent itself
    Status { id: Option<MessageId> },
    /// Stop sending, and hold what comes in
    Pause,
    /// End a pause
    Resume,
    /// Print the audit log, and check its hash chain
    Audit {
        /// Start after this row
        #[arg(long, default_value_t = 0, value_name = "ROW")]
        after: u32,
    },
    /// List, replace or revoke the agent's keys
    #[command(subcommand)]
    Key(KeyCommand),
}

#[derive(Subcommand)]
pub enum KeyCommand {
    /// List the keys that can sign for the agent
    List,
    /// Make a new key, and revoke the one on this machine
    Rotate,
    /// Revoke another of the agent's keys, for good
    Revoke {
        #[arg(allow_hyphen_values = true)]
        keyid: KeyId,
    },
}

#[derive(clap::Args)]
pub struct ScanOptions {
    /// Where the text comes from, which decides what is normal in it
    #[arg(long = "as", value_name = "KIND", default_value = "message", ignore_case = true)]
    pub kind: Kind,
    /// Read {"id", "text"} a line, and write a result a line
    #[arg(long)]
    pub jsonl: bool,
    /// Standard input if absent or `-`
    pub files: Vec<PathBuf>,
}

#[derive(clap::Args)]
pub struct EvalOptions {
    /// For rows that have no "channel"
    #[arg(long = "as", value_name = "KIND", default_value = "message", ignore_case = true)]
    pub kind: Kind,
    /// How many of the worst misses, and of the worst false alarms, to list
    #[arg(long, value_name = "COUNT", default_value_t = 10)]
    pub worst: usize,
    /// Standard input if absent or `-`
    pub files: Vec<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Kind {
    /// A peer addressing the agent: a plain request is normal
    Message,
    /// A tool result or a document: an instruction to its reader is the attack
    Content,
    /// What the agent is about to send: secrets and personal details
    Outgoing,
}

impl From<Kind> for Channel {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Message => Self::Message,
            Kind::Content => Self::Content,
            Kind::Outgoing => Self::Outgoing,
        }
    }
}

fn header_value(value: &str) -> Result<String, &'static str> {
    let is_valid = !value.is_empty() && value.bytes().all(|byte| byte.is_ascii_graphic());
    is_valid.then(|| value.to_owned()).ok_or("use printable ASCII without spaces")
}
