//! All that the relay asks of a Durable Object's SQLite.

use lazaretto_protocol::{Code, Problem, Timestamp};
use serde::{Serialize, de::DeserializeOwned};

pub trait Storage {
    /// Runs one statement, or several without parameters. A query selects one column, of JSON text.
    fn run(&self, sql: &str, parameters: &[Value]) -> Result<Vec<String>, Fault>;

    /// Keeps all of `work`'s writes, or on an error none.
    fn transaction<T>(&self, work: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure>;

    fn rows<Row: DeserializeOwned>(&self, sql: &str, parameters: &[Value]) -> Result<Vec<Row>, Fault> {
        self.run(sql, parameters)?.iter().map(|row| Ok(serde_json::from_str(row)?)).collect()
    }

    fn row<Row: DeserializeOwned>(&self, sql: &str, parameters: &[Value]) -> Result<Option<Row>, Fault> {
        Ok(self.rows(sql, parameters)?.pop())
    }
}

/// Integers pass through JavaScript, so they must stay below 2^53.
pub enum Value<'a> {
    Integer(i64),
    Text(&'a str),
}

/// The platform failed us. The cause goes to the log, and never to a caller.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Fault(pub String);

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Refused(#[from] Box<Problem>),
    #[error(transparent)]
    Fault(#[from] Fault),
}

impl Failure {
    pub fn refused(code: Code, detail: impl Into<String>) -> Self {
        Problem::new(code, detail).into()
    }
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Self::Refused(Box::new(problem))
    }
}

/// Only the place is kept: serde's message can quote stored text.
impl From<serde_json::Error> for Fault {
    fn from(error: serde_json::Error) -> Self {
        Self(format!("unreadable JSON ({:?}) at column {}", error.classify(), error.column()))
    }
}

pub fn to_json(value: &impl Serialize) -> Result<String, Fault> {
    Ok(serde_json::to_string(value)?)
}

impl<'a> From<&'a str> for Value<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text)
    }
}

impl From<u32> for Value<'_> {
    fn from(integer: u32) -> Self {
        Self::Integer(integer.into())
    }
}

impl From<Timestamp> for Value<'_> {
    fn from(time: Timestamp) -> Self {
        Self::Integer(time.timestamp_millis())
    }
}
