//! Carries out an agent's outbox: at once where it can, and again by the alarm, which it alone sets.

use std::{
    cell::{Cell, RefCell},
    collections::HashSet,
    rc::Rc,
    time::Duration,
};

use lazaretto_protocol::{Handle, Timestamp};
use lazaretto_relay::{
    agent::{self, Agent, Call, Job, Lane},
    settings::Settings,
    storage::{Failure, Fault},
};
use worker::{Env, State};

use super::sql::Sqlite;
use crate::{d1, log, model, platform};

/// When the alarm looks again at work that was under way, in case the object was reset meanwhile.
const RECHECK: Duration = Duration::from_secs(10);
/// An agent that only reads gets no alarm, so its nonces are swept as it calls.
const SWEEP_EVERY: Duration = Duration::from_secs(60);

/// No borrow of these cells is held across an `await`.
pub struct Courier {
    state: State,
    env: Env,
    storage: Sqlite,
    settings: Settings,
    busy: RefCell<HashSet<Lane>>,
    /// Hand-overs that are done, with their last `seq`, but still in the outbox. Removing them with the next
    /// transaction saves a commit, and if the object is reset first they are only repeated.
    unrecorded: RefCell<Vec<(Lane, u32)>>,
    /// The calls that have been answered.
    calls: Cell<u64>,
    /// The alarm that this instance last set.
    alarm: Cell<Option<Timestamp>>,
    next_sweep: Cell<Timestamp>,
    next_expiry: Cell<Option<Timestamp>>,
}

impl Courier {
    pub fn new(state: State, env: Env) -> Result<Self, Fault> {
        let (storage, settings) =
            (Sqlite::open(&state, agent::SCHEMA)?, platform::settings(&env).map_err(platform::fault)?);
        let (busy, unrecorded, calls, alarm, next_sweep, next_expiry) = Default::default();
        Ok(Self { state, env, storage, settings, busy, unrecorded, calls, alarm, next_sweep, next_expiry })
    }

    pub async fn answer(self: &Rc<Self>, handle: &Handle, call: Call) -> Result<String, Failure> {
        self.record_hand_overs();
        self.calls.set(self.calls.get() + 1);
        let answer = self.agent().answer(handle, call);
        self.dispatch().await;
        answer
    }

    fn record_hand_overs(&self) {
        for (lane, through) in self.unrecorded.take() {
            self.busy.borrow_mut().remove(&lane);
            self.agent()
                .finish(&lane, through)
                .unwrap_or_else(|failure| log::fault("outbox", &platform::fault(failure)));
        }
    }

    fn agent(&self) -> Agent<'_, Sqlite> {
        Agent { storage: &self.storage, settings: &self.settings, now: platform::now() }
    }

    pub async fn wake(self: &Rc<Self>) {
        self.alarm.set(None);
        self.next_sweep.take();
        self.record_hand_overs();
        self.dispatch().await;
    }

    /// Starts every lane that is due, and sets the alarm for the rest. No I/O comes between a transaction and this,
    /// so the alarm is committed with the rows that need it.
    async fn dispatch(self: &Rc<Self>) {
        let now = platform::now();
        let wake_at = self.start_due_lanes(now).unwrap_or_else(|fault| {
            log::fault("dispatch", &fault);
            Some(now + RECHECK)
        });
        let Some(wake_at) = wake_at else { return };
        // An alarm that is long overdue has been lost.
        if self.alarm.get().is_none_or(|alarm| alarm > wake_at || alarm + 6 * RECHECK < now) {
            self.alarm.set(Some(wake_at));
            if let Err(error) = self.storage.storage.set_alarm(wake_at).await {
                self.alarm.set(None);
                log::fault("set_alarm", &platform::fault(error));
            }
        }
    }

    /// Returns when to wake.
    fn start_due_lanes(self: &Rc<Self>, now: Timestamp) -> Result<Option<Timestamp>, Fault> {
        if now >= self.next_sweep.get() {
            self.next_expiry.set(self.agent().sweep()?);
            self.next_sweep.set(now + SWEEP_EVERY);
        }
        let mut busy = self.busy.borrow_mut();
        let mut start = |(lane, due_at): (Lane, Timestamp)| {
            if due_at > now {
                return due_at;
            }
            if lane.has_room(&busy) && busy.insert(lane.clone()) {
                self.state.wait_until(Box::pin(Rc::clone(self).work(lane)));
            }
            now + RECHECK
        };
        Ok(self.agent().schedule()?.into_iter().map(&mut start).chain(self.next_expiry.get()).min())
    }

    async fn work(self: Rc<Self>, lane: Lane) {
        let outcome = self.do_next_job(&lane).await;
        if let Ok(Some(through)) = outcome {
            return self.unrecorded.borrow_mut().push((lane, through));
        }
        self.busy.borrow_mut().remove(&lane);
        match outcome {
            Ok(_) => self.dispatch().await,
            // Our own storage failed. Going straight on would spin, so the alarm takes over.
            Err(failure) => log::fault("outbox", &platform::fault(failure)),
        }
    }

    /// Returns the last `seq` of a hand-over that can go unrecorded, because nothing waits behind it.
    async fn do_next_job(&self, lane: &Lane) -> Result<Option<u32>, Failure> {
        let (outcome, through) = match self.agent().start(lane)? {
            None => return Ok(None),
            Some(Job::AskModel(case)) => {
                let answer = model::ask(&self.env, &self.settings, case.text()).await?;
                self.agent().conclude(*case, answer)?.into_iter().for_each(log::mishap);
                return Ok(None);
            }
            Some(Job::WriteAudit { rows, through }) => {
                (platform::in_time(d1::audit::append(&self.env, &rows)).await, through)
            }
            Some(Job::HandOver { to, parcels, through }) => {
                let (calls, is_alone) = (self.calls.get(), parcels.len() == 1);
                match platform::in_time(super::agent::call(&self.env, &to, Call::HandOver(parcels))).await {
                    Ok(_) if is_alone && calls == self.calls.get() => return Ok(Some(through)),
                    outcome => (outcome.map(drop), through),
                }
            }
        };
        match outcome {
            Ok(()) => self.agent().finish(lane, through)?,
            Err(failure) => {
                log::fault("delivery", &platform::fault(failure));
                self.agent().postpone(lane)?;
            }
        }
        Ok(None)
    }
}
