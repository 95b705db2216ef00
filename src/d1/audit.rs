//! The audit log's table.

use lazaretto_protocol::{Handle, Timestamp, api::Page, audit::Row};
use lazaretto_relay::storage::{Failure, Fault, to_json};
use serde_json::Value;
use worker::Env;

use super::{run, schema};

/// Safe to repeat. A different row in the same place is refused by the trigger, so a forked chain is never hidden.
pub async fn append(env: &Env, rows: &[Row]) -> Result<(), Failure> {
    schema::require(env).await?;
    let rows: Vec<_> = rows
        .iter()
        .map(|row| (&row.agent, row.seq, row.at.timestamp_millis(), row.event.to_string(), &row.prev, &row.hash))
        .collect();
    let insert = "
        INSERT INTO audit SELECT value ->> 0, value ->> 1, value ->> 2, value ->> 3, value ->> 4, value ->> 5
        FROM json_each(?)
        WHERE NOT EXISTS (SELECT 1 FROM audit WHERE agent = value ->> 0 AND seq = value ->> 1 AND hash = value ->> 5)";
    run::<()>(env, &[(insert, &[to_json(&rows)?.as_str().into()])]).await?;
    Ok(())
}

/// One row more than the page's limit, if there is one.
pub async fn read(env: &Env, agent: &Handle, page: Page) -> Result<Vec<Row>, Fault> {
    let query = "SELECT json_array(seq, at, json(event), prev, hash) AS json FROM audit WHERE agent = ? AND seq > ? ORDER BY seq LIMIT ?";
    let rows = run(env, &[(query, &[agent.as_str().into(), page.after().into(), (page.limit() + 1).into()])]).await?;
    let row = |(seq, at, event, prev, hash): (u32, i64, Value, String, String)| Row {
        agent: agent.clone(),
        seq,
        at: Timestamp::from_timestamp_millis(at).unwrap_or_default(),
        event,
        prev,
        hash,
    };
    Ok(rows.into_iter().map(row).collect())
}
