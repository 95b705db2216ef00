//! Carries out an agent's outbox: at once where it can, and again by the alarm, which it alone sets.

use std::{
    cell::{Cell, RefCell},
    collections::HashSet,
    rc::Rc,
    time::Duration,
};

use lazaretto_protocol::Timestamp;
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
/// For D1 and other objects. Model calls have the operator's deadline.
const DEADLINE: Duration = Duration::from_secs(30);
/// An agent that only reads gets no alarm, so its nonces are swept as it calls.
const SWEEP_EVERY: Duration = Duration::from_secs(60);

/// No borrow of these cells is held across an `await`.
pub struct Courier {
    state: State,
    env: Env,
    storage: Sqlite,
    settings: Settings,
    busy: RefCell<HashSet<Lane>>,
    /// The alarm that this instance last set.
    alarm: Cell<Option<Timestamp>>,
    next_sweep: Cell<Timestamp>,
    next_expiry: Cell<Option<Timestamp>>,
}

impl Courier {
    pub fn new(state: State, env: Env) -> Result<Self, Fault> {
        let (storage, settings) =
            (Sqlite::open(&state, agent::SCHEMA)?, platform::settings(&env).map_err(platform::fault)?);
        let (busy, alarm, next_sweep, next_expiry) = Default::default();
        Ok(Self { state, env, storage, settings, busy, alarm, next_sweep, next_expiry })
    }

    pub fn agent(&self) -> Agent<'_, Sqlite> {
        Agent { storage: &self.storage, settings: &self.settings, now: platform::now() }
    }

    pub async fn wake(self: &Rc<Self>) {
        self.alarm.set(None);
        self.next_sweep.take();
        self.dispatch().await;
    }

    /// Starts every lane that is due, and sets the alarm for the rest. No I/O comes between a transaction and this,
    /// so the alarm is committed with the rows that need it.
    pub async fn dispatch(self: &Rc<Self>) {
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
        self.busy.borrow_mut().remove(&lane);
        match outcome {
            Ok(()) => self.dispatch().await,
            // Our own storage failed. Going straight on would spin, so the alarm takes over.
            Err(failure) => log::fault("outbox", &platform::fault(failure)),
        }
    }

    async fn do_next_job(&self, lane: &Lane) -> Result<(), Failure> {
        let (outcome, through) = match self.agent().start(lane)? {
            None => return Ok(()),
            Some(Job::AskModel(case)) => {
                let answer = model::ask(&self.env, &self.settings, case.text()).await?;
                return self.agent().conclude(case, answer).map(|mishap| mishap.into_iter().for_each(log::mishap));
            }
            Some(Job::WriteAudit { rows, through }) => {
                (platform::within(DEADLINE, d1::audit::append(&self.env, &rows)).await, through)
            }
            Some(Job::HandOver { to, parcels, through }) => {
                let call = super::agent::call(&self.env, &to, Call::HandOver(parcels));
                (platform::within(DEADLINE, call).await.map(|answer| answer.map(drop)), through)
            }
        };
        match outcome.unwrap_or_else(|| Err(platform::fault("no answer in time").into())) {
            Ok(()) => self.agent().finish(lane, through),
            Err(failure) => {
                log::fault("delivery", &platform::fault(failure));
                self.agent().postpone(lane)
            }
        }
    }
}
