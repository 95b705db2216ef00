//! Every effect outside the object is a row here, written in the same transaction as its cause.
//!
//! Rows are in lanes. A lane is worked in order, and one that is stuck holds up no other.

use std::{collections::HashSet, fmt, ops::RangeInclusive};

use chrono::TimeDelta;
use lazaretto_protocol::{Handle, Timestamp, api::Page, audit};
use serde::{Serialize, de::DeserializeOwned};

use super::{Agent, Case, Ledger, Parcel, Record, receive::Arrival};
use crate::storage::{Failure, Fault, Storage, to_json};

/// Audit rows wait this long, so that a busy agent writes them to D1 in batches.
const AUDIT_DELAY: TimeDelta = TimeDelta::seconds(1);
/// At most 4 KB a row, which keeps a batch under D1's 2 MB for a value.
const AUDIT_BATCH: u32 = 400;
const PARCEL_BATCH: u32 = 8;
/// The runtime queues connections past six, and the wait would count against their deadlines.
const MODEL_CALLS_AT_ONCE: usize = 4;
const LONGEST_BACK_OFF: TimeDelta = TimeDelta::minutes(10);
/// A failed model call can be charged, so a text that always fails is tried ever more seldom.
const LONGEST_RETRY_BACK_OFF: TimeDelta = TimeDelta::days(1);
/// After this many failed probes, the first message in the backlog lets the others try, newest first.
const PROBES_IN_A_ROW: u32 = 4;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Lane {
    Audit,
    /// Messages to this recipient.
    Peer(Handle),
    /// Messages from this sender that await the model.
    Screening(Handle),
    /// Messages that a pause or an outage has held up, from all senders, in order of arrival.
    Backlog,
    /// One message, by its `seq`, on which the model has failed while it worked for others.
    Retry(u32),
}

#[derive(Debug)]
pub enum Job {
    WriteAudit { rows: Vec<audit::Row>, through: u32 },
    HandOver { to: Handle, parcels: Vec<Parcel>, through: u32 },
    AskModel(Box<Case>),
}

impl<S: Storage> Agent<'_, S> {
    /// Each lane that has work and may do it, with the time from which it may.
    pub fn schedule(&self) -> Result<Vec<(Lane, Timestamp)>, Fault> {
        // Steps from lane to lane in the index, so a long lane costs no more than a short one.
        let heads: Vec<(String, i64)> = self.storage.rows(
            "WITH RECURSIVE lanes (name) AS (
                SELECT min(lane) FROM outbox
                UNION ALL SELECT (SELECT min(lane) FROM outbox WHERE lane > name) FROM lanes WHERE name IS NOT NULL)
             SELECT json_array(name, (SELECT due_at FROM outbox WHERE lane = name ORDER BY seq LIMIT 1))
             FROM lanes WHERE name IS NOT NULL",
            &[],
        )?;
        let record = if heads.iter().any(|(lane, _)| lane != "audit") { self.record()? } else { None };
        let runnable = heads.into_iter().filter_map(|(lane, due_at)| {
            let (lane, due_at) = (Lane::parse(&lane)?, Timestamp::from_timestamp_millis(due_at)?);
            let due_at = record.as_ref().map_or(Some(due_at), |record| record.may_work(&lane, due_at))?;
            Some((lane, due_at))
        });
        Ok(runnable.collect())
    }

    /// The next job of a lane that `schedule` says is due. `None` if this step needed nothing from outside.
    pub fn start(&self, lane: &Lane) -> Result<Option<Job>, Failure> {
        Ok(self.transact(None, |ledger| ledger.start(lane))?.flatten())
    }

    /// The far end has taken the lane's rows up to `through`.
    pub fn finish(&self, lane: &Lane, through: u32) -> Result<(), Failure> {
        self.transact(None, |ledger| Ok(ledger.dequeue(lane, 0..=through)?)).map(drop)
    }

    /// The far end may or may not have taken the job. It is tried again later.
    pub fn postpone(&self, lane: &Lane) -> Result<(), Failure> {
        self.transact(None, |ledger| Ok(ledger.postpone(lane)?)).map(drop)
    }
}

impl Record {
    /// When a lane whose head is due at `due_at` may work. `None` while a pause stops it.
    fn may_work(&self, lane: &Lane, due_at: Timestamp) -> Option<Timestamp> {
        match lane {
            Lane::Audit => Some(due_at),
            _ if self.paused => None,
            Lane::Backlog => Some(self.outage.map_or(due_at, |outage| outage.retry_at)),
            Lane::Peer(_) | Lane::Screening(_) | Lane::Retry(_) => Some(due_at),
        }
    }
}

impl<S: Storage> Ledger<'_, S> {
    pub(super) fn enqueue(&self, lane: &Lane, seq: u32, payload: &impl Serialize) -> Result<(), Fault> {
        let due_at = if *lane == Lane::Audit { self.now + AUDIT_DELAY } else { self.now };
        let (lane, payload) = (lane.to_string(), to_json(payload)?);
        let row = [lane.as_str().into(), seq.into(), due_at.into(), payload.as_str().into()];
        self.storage.run("INSERT INTO outbox (lane, seq, due_at, payload) VALUES (?, ?, ?, ?)", &row).map(drop)
    }

    pub(super) fn dequeue(&self, lane: &Lane, seqs: RangeInclusive<u32>) -> Result<(), Fault> {
        let lane = lane.to_string();
        let rows = [lane.as_str().into(), (*seqs.start()).into(), (*seqs.end()).into()];
        self.storage.run("DELETE FROM outbox WHERE lane = ? AND seq BETWEEN ? AND ?", &rows).map(drop)
    }

    pub(super) fn postpone(&self, lane: &Lane) -> Result<(), Fault> {
        let head = "SELECT json_array(seq, failures) FROM outbox WHERE lane = ? ORDER BY seq LIMIT 1";
        let Some((seq, failures)) = self.storage.row(head, &[lane.to_string().as_str().into()])? else { return Ok(()) };
        let wait = if matches!(lane, Lane::Retry(_)) {
            growing(failures).min(LONGEST_RETRY_BACK_OFF)
        } else {
            back_off(failures)
        };
        self.count_failure(lane, seq, self.now + wait)
    }

    /// The number of messages in the backlog, counted up to `limit`.
    pub(super) fn backlog_length(&self, limit: u32) -> Result<u32, Fault> {
        Ok(self.storage.run("SELECT 'true' FROM outbox WHERE lane = 'backlog' LIMIT ?", &[limit.into()])?.len() as u32)
    }

    pub(super) fn count_failure(&self, lane: &Lane, seq: u32, due_at: Timestamp) -> Result<(), Fault> {
        let update = "UPDATE outbox SET failures = failures + 1, due_at = ? WHERE lane = ? AND seq = ?";
        self.storage.run(update, &[due_at.into(), lane.to_string().as_str().into(), seq.into()]).map(drop)
    }

    pub(super) fn has_failed(&self, arrival: &Arrival) -> Result<bool, Fault> {
        let query = "SELECT 'true' FROM outbox WHERE lane = 'backlog' AND seq = ? AND failures > 0";
        Ok(!self.storage.run(query, &[arrival.seq.into()])?.is_empty())
    }

    /// Moves a message out of the backlog, to a lane of its own.
    pub(super) fn set_aside(&self, arrival: &Arrival) -> Result<(), Fault> {
        let lane = Lane::Retry(arrival.seq);
        self.dequeue(&Lane::Backlog, arrival.seq..=arrival.seq)?;
        self.enqueue(&lane, arrival.seq, arrival)?;
        self.postpone(&lane)
    }

    /// Returns the whole backlog.
    pub(super) fn merge_into_backlog(&self) -> Result<Vec<Arrival>, Fault> {
        // `;` is the character after `:`.
        self.storage.run("UPDATE outbox SET lane = 'backlog' WHERE lane > 'from:' AND lane < 'from;'", &[])?;
        Ok(self.rows_of(&Lane::Backlog, 0, u32::MAX)?.1)
    }

    pub(super) fn pending_audit(&self, page: Page) -> Result<Vec<audit::Row>, Failure> {
        Ok(self.rows_of(&Lane::Audit, page.after(), page.limit() + 1)?.1)
    }

    fn start(&mut self, lane: &Lane) -> Result<Option<Job>, Failure> {
        if self.record.may_work(lane, self.now).is_none_or(|due_at| due_at > self.now) {
            return Ok(None);
        }
        let arrival = match lane {
            Lane::Audit => {
                let (through, rows) = self.rows_of(lane, 0, AUDIT_BATCH)?;
                return Ok(through.map(|through| Job::WriteAudit { rows, through }));
            }
            Lane::Peer(to) => {
                let (through, parcels) = self.rows_of(lane, 0, PARCEL_BATCH)?;
                return Ok(through.map(|through| Job::HandOver { to: to.clone(), parcels, through }));
            }
            Lane::Backlog if self.record.outage.is_some() => self.storage.row(
"SELECT payload FROM outbox WHERE lane = 'backlog' AND seq = coalesce(
                    (SELECT seq FROM (SELECT * FROM outbox WHERE lane = 'backlog' ORDER BY seq LIMIT 1) WHERE failures < ?),
                    (SELECT seq FROM outbox WHERE lane = 'backlog' ORDER BY failures, seq DESC LIMIT 1))",
&[PROBES_IN_A_ROW.into()],
)?,
Lane::Screening(_) | Lane::Backlog | Lane::Retry(_) => self.rows_of(lane, 0, 1)?.1.pop(),
        };
        Ok(arrival
            .map(|arrival| self.open_case(lane, arrival))
            .transpose()?
            .flatten()
            .map(|case| Job::AskModel(Box::new(case))))
    }

    /// The payloads after `after`, and the `seq` of the last.
    fn rows_of<T: DeserializeOwned>(
        &self,
        lane: &Lane,
        after: u32,
        limit: u32,
    ) -> Result<(Option<u32>, Vec<T>), Fault> {
        let rows: Vec<(u32, T)> = self.storage.rows(
            "SELECT '[' || seq || ',' || payload || ']' FROM outbox WHERE lane = ? AND seq > ? ORDER BY seq LIMIT ?",
            &[lane.to_string().as_str().into(), after.into(), limit.into()],
        )?;
        Ok((rows.last().map(|&(seq, _)| seq), rows.into_iter().map(|(_, payload)| payload).collect()))
    }
}

impl Lane {
    /// Whether this lane may start a job while the `busy` ones have theirs under way.
    pub fn has_room(&self, busy: &HashSet<Self>) -> bool {
        let model_calls = busy.iter().filter(|lane| !matches!(lane, Self::Audit | Self::Peer(_))).count();
        match self {
            Self::Audit | Self::Peer(_) => true,
            Self::Screening(_) | Self::Retry(_) => model_calls < MODEL_CALLS_AT_ONCE,
            // A message can be moved here during its call, which must not be paid for twice.
            Self::Backlog => !busy.iter().any(|lane| matches!(lane, Self::Screening(_))),
        }
    }

    fn parse(name: &str) -> Option<Self> {
        match name.split_once(':') {
            Some(("to", handle)) => handle.parse().ok().map(Self::Peer),
            Some(("from", handle)) => handle.parse().ok().map(Self::Screening),
            Some(("retry", seq)) => seq.parse().ok().map(Self::Retry),
            None if name == "audit" => Some(Self::Audit),
            None if name == "backlog" => Some(Self::Backlog),
            _ => None,
        }
    }
}

impl fmt::Display for Lane {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Audit => f.write_str("audit"),
            Self::Peer(handle) => write!(f, "to:{handle}"),
            Self::Screening(handle) => write!(f, "from:{handle}"),
            Self::Backlog => f.write_str("backlog"),
            Self::Retry(seq) => write!(f, "retry:{seq}"),
        }
    }
}

pub(super) fn back_off(failures: u32) -> TimeDelta {
    growing(failures).min(LONGEST_BACK_OFF)
}

/// By half each time, so that the wait after an outage is at most half as long as the outage was.
fn growing(failures: u32) -> TimeDelta {
    TimeDelta::milliseconds((1000.0 * 1.5f64.powi(failures.min(40) as i32)) as i64)
}
