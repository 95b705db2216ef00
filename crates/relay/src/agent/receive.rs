//! The recipient's side of a message, from its arrival to the inbox or a hold.

use chrono::serde::ts_milliseconds;
use lazaretto_protocol::{
    Handle, MessageId, Timestamp,
    api::Status,
    audit::{Event, Hold},
};
use serde::{Deserialize, Serialize};

use super::{Agent, Lane, Ledger, Parcel, Record, outbox::back_off};
use crate::{
    budget::Denial,
    quarantine::{Answer, Mishap},
    screening::{self, Detention, Inspected, Next, Setback},
    storage::{Failure, Fault, Storage, to_json},
};

/// Unusable answers after which a message waits for its owner.
const MAX_ATTEMPTS: u32 = 3;
/// An outage that has held up fewer messages than this may be the doing of those messages.
const DOUBTFUL_BACKLOG: u32 = 3;

/// Every received message is in exactly one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum State {
    /// In a lane of the outbox. With a `hold`, that is the backlog.
    Waiting {
        attempts: u32,
        hold: Option<Hold>,
    },
    Detained(Hold),
    /// `seq` is its place in the inbox, where it is until acknowledged.
    Delivered {
        seq: u32,
    },
}

/// While there is one, the agent makes one model call at a time, with back-off, so as not to spend the cap on it.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Outage {
    cause: Hold,
    failures: u32,
    pub retry_at: Timestamp,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Arrival {
    pub seq: u32,
    pub id: MessageId,
    pub from: Handle,
    #[serde(with = "ts_milliseconds")]
    pub at: Timestamp,
}

/// A message that is ready for the model.
#[derive(Debug)]
pub struct Case {
    lane: Lane,
    arrival: Arrival,
    inspected: Inspected,
}

impl Record {
    /// Why no message can reach the inbox at present.
    pub(super) fn hold(&self) -> Option<Hold> {
        if self.paused { Some(Hold::Paused) } else { self.outage.map(|outage| outage.cause) }
    }
}

impl Case {
    pub fn text(&self) -> &str {
        self.inspected.text()
    }
}

impl<S: Storage> Agent<'_, S> {
    /// Takes in what came of a case's model call. Returns the mishap, if any, for the log.
    pub fn conclude(&self, case: Case, answer: Result<Answer, Mishap>) -> Result<Option<Mishap>, Failure> {
        Ok(self.transact(None, |ledger| ledger.conclude(case, answer))?.flatten())
    }
}

impl<S: Storage> Ledger<'_, S> {
    pub(super) fn receive(&mut self, Parcel { id, from, text }: Parcel) -> Result<(), Failure> {
        if self.state_of(&id)?.is_some() {
            return Ok(());
        }
        let seq = self.audit(Event::Received { id: id.clone(), from: from.clone() })?;
        self.storage.run(
            "INSERT INTO originals VALUES (?, ?, ?, ?, ?)",
            &[seq.into(), id.as_str().into(), from.as_str().into(), self.now.into(), text.as_str().into()],
        )?;
        let arrival = Arrival { seq, id, from, at: self.now };

        // Free checks come before paid ones, and before any wait.
        let next = match screening::inspect(text.as_str(), self.settings.model.as_ref()) {
            Ok(next) => next,
            Err(detention) => return self.detain(&arrival, detention),
        };
        let backlog = self.backlog_length(DOUBTFUL_BACKLOG)?;
        if let Some(outage) = self.record.outage.as_mut().filter(|_| backlog < DOUBTFUL_BACKLOG) {
            outage.retry_at = outage.retry_at.min(self.now + back_off(0));
        }
        let hold = self.record.hold();
        // Nothing overtakes a message that is waiting for no fault of its own.
        let lane = match next {
            _ if hold.is_some() || backlog > 0 => Lane::Backlog,
            Next::Deliver(screened) => return self.deliver(&arrival, screened),
            Next::AskModel(_) => Lane::Screening(arrival.from.clone()),
        };
        self.enqueue(&lane, seq, &arrival)?;
        Ok(self.wait(&arrival, 0, hold)?)
    }

    /// The next step for the message at the head of a lane. `None` if it needed no model after all.
    pub(super) fn open_case(&mut self, lane: &Lane, arrival: Arrival) -> Result<Option<Case>, Failure> {
        let text: Option<String> =
            self.storage.row("SELECT json_quote(text) FROM originals WHERE seq = ?", &[arrival.seq.into()])?;
        let expired = Detention { cause: Hold::Expired, rules: Vec::new() };
        let screened =
            match text.ok_or(expired).and_then(|text| screening::inspect(&text, self.settings.model.as_ref())) {
                Ok(Next::AskModel(inspected)) => return Ok(Some(Case { lane: lane.clone(), arrival, inspected })),
                Ok(Next::Deliver(screened)) => Ok(screened),
                Err(detention) => Err(detention),
            };
        // The operator may have taken the model away during an outage.
        self.record.outage = self.record.outage.filter(|_| self.settings.model.is_some());
        self.close_case(&arrival, screened)?;
        Ok(None)
    }

    /// Moves every message that awaits the model into the backlog, and holds all of that for `cause`.
    pub(super) fn defer_screening(&mut self, cause: Hold) -> Result<(), Fault> {
        for arrival in self.merge_into_backlog()? {
            if let Some(State::Waiting { attempts, hold }) = self.state_of(&arrival.id)?
                && hold != Some(cause)
            {
                self.wait(&arrival, attempts, Some(cause))?;
            }
        }
        Ok(())
    }

    pub(super) fn status_of(&self, id: &MessageId, from: &Handle) -> Result<Option<Status>, Failure> {
        let state = self.storage.row(
            "SELECT state FROM received WHERE id = ? AND sender = ?",
            &[id.as_str().into(), from.as_str().into()],
        )?;
        Ok(state.map(|state| match state {
            State::Waiting { hold: None, .. } if !self.record.paused => Status::Screening,
            State::Waiting { .. } | State::Detained(_) => Status::Held,
            State::Delivered { .. } => Status::Delivered,
        }))
    }

    pub(super) fn state_of(&self, id: &MessageId) -> Result<Option<State>, Fault> {
        self.storage.row("SELECT state FROM received WHERE id = ?", &[id.as_str().into()])
    }

    pub(super) fn set_state(&self, arrival: &Arrival, state: State) -> Result<(), Fault> {
        let state = to_json(&state)?;
        let row = [arrival.id.as_str().into(), arrival.from.as_str().into(), state.as_str().into()];
        self.storage.run("REPLACE INTO received VALUES (?, ?, ?)", &row).map(drop)
    }

    fn conclude(
        &mut self,
        Case { lane, arrival, inspected }: Case,
        answer: Result<Answer, Mishap>,
    ) -> Result<Option<Mishap>, Failure> {
        let Some(State::Waiting { attempts, hold }) = self.state_of(&arrival.id)? else { return Ok(None) };
        // Nothing enters a paused inbox, so the model will be asked again.
        if self.record.paused {
            return Ok(None);
        }
        let mishap = match answer.map(|answer| inspected.conclude(answer)) {
            Ok(Ok(screened)) => return self.model_answered(&arrival, Ok(screened)),
            Ok(Err(Setback::Detained(detention))) => return self.model_answered(&arrival, Err(detention)),
            Ok(Err(Setback::Unusable(unusable))) => Mishap::Unusable(unusable),
            Err(mishap) => mishap,
        };

        match mishap {
            Mishap::Unusable(_) if attempts + 1 >= MAX_ATTEMPTS => {
                self.model_answered(&arrival, Err(Detention { cause: Hold::UnusableAnswers, rules: Vec::new() }))?;
            }
            Mishap::Unusable(_) => {
                self.record.outage = None;
                self.set_state(&arrival, State::Waiting { attempts: attempts + 1, hold })?;
            }
            _ if matches!(lane, Lane::Retry(_)) => self.postpone(&lane)?,
            // A text can be written to make the model fail. This one has now outlasted an outage.
            Mishap::Outage(_) if self.record.outage.is_none() && self.has_failed(&arrival)? => {
                self.set_aside(&arrival)?
            }
            Mishap::Outage(_) => self.suffer(&arrival, Hold::ModelOutage)?,
            Mishap::Budget(Denial::Spent | Denial::Halted) => self.suffer(&arrival, Hold::SpendCap)?,
            // Calls under way will soon be settled, so this adds nothing to the back-off.
            Mishap::Budget(Denial::Busy) => self.begin_outage(Hold::SpendCap, 0)?,
        }
        Ok(Some(mishap))
    }

    fn suffer(&mut self, arrival: &Arrival, cause: Hold) -> Result<(), Fault> {
        self.begin_outage(cause, self.record.outage.map_or(0, |outage| outage.failures + 1))?;
        self.count_failure(&Lane::Backlog, arrival.seq, self.now)
    }

    fn begin_outage(&mut self, cause: Hold, failures: u32) -> Result<(), Fault> {
        let before = self.record.outage.replace(Outage { cause, failures, retry_at: self.now + back_off(failures) });
        if before.is_some_and(|before| before.cause == cause) { Ok(()) } else { self.defer_screening(cause) }
    }

    fn model_answered(
        &mut self,
        arrival: &Arrival,
        outcome: Result<screening::Screened, Detention>,
    ) -> Result<Option<Mishap>, Failure> {
        self.record.outage = None;
        self.close_case(arrival, outcome).map(|()| None)
    }

    fn close_case(
        &mut self,
        arrival: &Arrival,
        outcome: Result<screening::Screened, Detention>,
    ) -> Result<(), Failure> {
        for lane in [Lane::Screening(arrival.from.clone()), Lane::Backlog, Lane::Retry(arrival.seq)] {
            self.dequeue(&lane, arrival.seq..=arrival.seq)?;
        }
        match outcome {
            Ok(screened) => self.deliver(arrival, screened),
            Err(detention) => self.detain(arrival, detention),
        }
    }

    fn wait(&mut self, arrival: &Arrival, attempts: u32, hold: Option<Hold>) -> Result<(), Fault> {
        if let Some(cause) = hold {
            self.audit_hold(arrival, cause, Vec::new())?;
        }
        self.set_state(arrival, State::Waiting { attempts, hold })
    }

    fn detain(&mut self, arrival: &Arrival, Detention { cause, rules }: Detention) -> Result<(), Failure> {
        self.audit_hold(arrival, cause, rules)?;
        Ok(self.set_state(arrival, State::Detained(cause))?)
    }

    fn audit_hold(
        &mut self,
        Arrival { id, from, .. }: &Arrival,
        cause: Hold,
        rules: Vec<String>,
    ) -> Result<u32, Fault> {
        self.audit(Event::Held { id: id.clone(), from: from.clone(), cause, rules })
    }
}
