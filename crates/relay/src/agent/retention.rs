//! Forgets what has expired.

use chrono::TimeDelta;
use lazaretto_protocol::Timestamp;

use super::Agent;
use crate::storage::{Fault, Storage, Value};

/// For a peer's own words, delivered or held. An extract stays until it is acknowledged.
const TEXT_LIFETIME: TimeDelta = TimeDelta::days(30);

impl<S: Storage> Agent<'_, S> {
    /// Returns when the next text expires.
    pub fn sweep(&self) -> Result<Option<Timestamp>, Fault> {
        self.storage.run("DELETE FROM nonces WHERE expires_at < ?", &[Value::Integer(self.now.timestamp())])?;
        // Texts are in order of arrival, so neither statement reads past the first one that is kept.
        self.storage.run(
            "DELETE FROM originals WHERE seq < coalesce(
                (SELECT seq FROM originals WHERE received_at > ? ORDER BY seq LIMIT 1), 1 << 40)",
            &[(self.now - TEXT_LIFETIME).into()],
        )?;
        let oldest = self.storage.row("SELECT json_quote(received_at) FROM originals ORDER BY seq LIMIT 1", &[])?;
        Ok(oldest.and_then(Timestamp::from_timestamp_millis).map(|received_at| received_at + TEXT_LIFETIME))
    }
}
