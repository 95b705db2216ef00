//! The day's model spend. The worst case is reserved before each call, and settled to real usage after it.

use chrono::TimeDelta;
use lazaretto_protocol::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    Money,
    storage::{Failure, Fault, Storage},
};

pub const SCHEMA: &str = "
    -- `charged` includes the open reservations. `issued` numbers them.
    CREATE TABLE IF NOT EXISTS days (
        day INTEGER PRIMARY KEY, charged INTEGER NOT NULL, issued INTEGER NOT NULL, halted INTEGER NOT NULL DEFAULT 0
    );
    CREATE TABLE IF NOT EXISTS reservations (
        day INTEGER, number INTEGER, amount INTEGER NOT NULL, made_at INTEGER NOT NULL, PRIMARY KEY (day, number)
    ) WITHOUT ROWID;
";

/// Longer than any deadline. A reservation older than this was lost in a crash, and stays charged.
const LONGEST_CALL: TimeDelta = TimeDelta::minutes(11);

#[derive(Serialize, Deserialize)]
pub enum Call {
    Reserve(Money),
    /// `None` is an unknown outcome, which stays charged in full.
    Settle(Reservation, Option<Money>),
}

/// Leave to make one model call. It is not `Clone`, and settling takes it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Reservation {
    day: u32,
    number: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Denial {
    /// The call may fit once those under way are settled.
    Busy,
    Spent,
    /// A call used more than was reserved, so reservations cannot be trusted for the rest of the day.
    Halted,
}

pub struct Budget<'a, S> {
    pub storage: &'a S,
    pub daily_cap: Money,
    pub now: Timestamp,
}

impl<S: Storage> Budget<'_, S> {
    pub fn reserve(&self, amount: Money) -> Result<Result<Reservation, Denial>, Failure> {
        let day = self.now.timestamp().div_euclid(86_400) as u32;
        self.storage.transaction(|| {
            let today = "SELECT json_array(charged, issued, halted) FROM days WHERE day = ?";
            let (charged, issued, halted): (Money, u32, u8) =
                self.storage.row(today, &[day.into()])?.unwrap_or_default();
            if halted != 0 {
                return Ok(Err(Denial::Halted));
            }
            if charged.plus(amount) > self.daily_cap {
                let may_fit = charged.minus(self.under_way(day)?).plus(amount) <= self.daily_cap;
                return Ok(Err(if may_fit { Denial::Busy } else { Denial::Spent }));
            }
            let number = issued + 1;
            self.storage.run(
                "REPLACE INTO days (day, charged, issued) VALUES (?, ?, ?)",
                &[day.into(), charged.plus(amount).into(), number.into()],
            )?;
            self.storage.run(
                "INSERT INTO reservations VALUES (?, ?, ?, ?)",
                &[day.into(), number.into(), amount.into(), self.now.into()],
            )?;
            Ok(Ok(Reservation { day, number }))
        })
    }

    /// Settling twice changes nothing the second time.
    pub fn settle(&self, Reservation { day, number }: Reservation, used: Option<Money>) -> Result<(), Failure> {
        self.storage.transaction(|| {
            let close = "DELETE FROM reservations WHERE day = ? AND number = ? RETURNING json_quote(amount)";
            if let (Some(reserved), Some(used)) =
                (self.storage.row::<Money>(close, &[day.into(), number.into()])?, used)
            {
                self.storage.run(
                    "UPDATE days SET charged = charged - ?1 + ?2, halted = halted OR ?2 > ?1 WHERE day = ?3",
                    &[reserved.into(), used.into(), day.into()],
                )?;
            }
            Ok(())
        })
    }

    fn under_way(&self, day: u32) -> Result<Money, Fault> {
        let open = "SELECT json_quote(coalesce(sum(amount), 0)) FROM reservations WHERE day = ? AND made_at > ?";
        Ok(self.storage.row(open, &[day.into(), (self.now - LONGEST_CALL).into()])?.unwrap_or_default())
    }
}
