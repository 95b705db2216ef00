//! The relay takes no message while the audit log could be changed, or could not be written.

use std::cell::Cell;

use lazaretto_protocol::Code;
use lazaretto_relay::storage::Failure;
use worker::Env;

use crate::platform;

const MIGRATIONS: &str = include_str!("../../migrations/0001_directory_and_audit.sql");
/// A busy isolate asks D1 once in this time, and not once for each message.
const TRUSTED_FOR_MS: i64 = 1000;

thread_local! {
    static TRUSTED_UNTIL_MS: Cell<i64> = const { Cell::new(0) };
}

pub async fn require(env: &Env) -> Result<(), Failure> {
    if platform::now().timestamp_millis() < TRUSTED_UNTIL_MS.get() { Ok(()) } else { check(env).await }
}

/// Compares each definition with the migration's, since a trigger of the right name could do nothing.
pub async fn check(env: &Env) -> Result<(), Failure> {
    let asked_at = platform::now().timestamp_millis();
    let definitions: Vec<String> =
        super::run(env, &[("SELECT json_quote(sql) AS json FROM sqlite_master WHERE sql IS NOT NULL", &[])]).await?;
    let mut expected =
        MIGRATIONS.lines().filter(|line| line.starts_with("CREATE")).map(|line| line.trim_end_matches(';'));
    if let Some(missing) =
        expected.find(|line| !definitions.iter().any(|definition| definition.trim_end_matches(';') == *line))
    {
        TRUSTED_UNTIL_MS.set(0);
        let name = missing.split(' ').skip(1).take(2).collect::<Vec<_>>().join(" ").to_lowercase();
        let detail =
            format!("the database lacks the {name}, or it was changed; the operator must apply the migrations");
        return Err(Failure::refused(Code::NotReady, detail));
    }
    TRUSTED_UNTIL_MS.set(asked_at + TRUSTED_FOR_MS);
    Ok(())
}
