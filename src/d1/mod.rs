//! D1 holds what no single agent owns: the directory and the audit log.

pub mod audit;
pub mod directory;
pub mod registration;
pub mod schema;

use lazaretto_relay::storage::{Fault, Value};
use serde::de::DeserializeOwned;
use worker::{D1PreparedStatement, Env};

use crate::{objects::sql::to_js, platform::fault};

/// A statement and its parameters. As in an object, a query selects one column of JSON text, here named `json`.
type Statement<'a> = (&'a str, &'a [Value<'a>]);

#[derive(serde::Deserialize)]
struct JsonRow {
    json: String,
}

/// Runs the statements as one transaction, and returns the rows of the last.
async fn run<Row: DeserializeOwned>(env: &Env, statements: &[Statement<'_>]) -> Result<Vec<Row>, Fault> {
    let database = env.d1("DB").map_err(fault)?;
    let prepare =
        |(sql, parameters): &Statement| database.prepare(*sql).bind(&Vec::from_iter(parameters.iter().map(to_js)));
    let prepared: Vec<D1PreparedStatement> = statements.iter().map(prepare).collect::<Result<_, _>>().map_err(fault)?;
    let last = database.batch(prepared).await.map_err(fault)?.pop();
    let rows: Vec<JsonRow> = last.map_or(Ok(Vec::new()), |result| result.results()).map_err(fault)?;
    rows.iter().map(|row| Ok(serde_json::from_str(&row.json)?)).collect()
}
