use std::{
    cell::Cell,
    collections::HashMap,
    sync::atomic::{AtomicU32, Ordering},
};

use chrono::TimeDelta;
use lazaretto_protocol::{
    Code, Handle, MessageId, SecretKey, Timestamp,
    api::{Inbox, Page, Receipt},
    audit::{Event, Hold, Row},
    facts::Intent,
    signature::Stamp,
};
use rusqlite::{Connection, types::Value as SqlValue};
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::{
    agent::{self, Agent, Call, Case, Command, Job, Lane},
    intake,
    quarantine::{Answer, Risk},
    settings::Settings,
    storage::{Failure, Fault, Storage, Value},
};

pub struct Memory {
    connection: Connection,
    /// So many more statements work, and then one fails.
    pub fails_after: Cell<Option<u32>>,
}

pub struct Rig {
    pub settings: Settings,
    pub now: Timestamp,
    pub objects: HashMap<&'static str, Memory>,
}

impl Memory {
    pub fn new(schema: &str) -> Self {
        let connection = Connection::open_in_memory().unwrap();
        connection.execute_batch(schema).unwrap();
        Self { connection, fails_after: Cell::new(None) }
    }
}

impl Storage for Memory {
    fn run(&self, sql: &str, parameters: &[Value]) -> Result<Vec<String>, Fault> {
        if self.fails_after.replace(self.fails_after.get().and_then(|left| left.checked_sub(1))) == Some(0) {
            return Err(Fault("injected".into()));
        }
        let parameters = parameters.iter().map(|parameter| match *parameter {
            Value::Integer(integer) => SqlValue::Integer(integer),
            Value::Text(text) => SqlValue::Text(text.into()),
        });
        let mut statement = self.connection.prepare(sql).unwrap();
        Ok(statement
            .query_map(rusqlite::params_from_iter(parameters), |row| row.get(0))
            .unwrap()
            .map(Result::unwrap)
            .collect())
    }

    fn transaction<T>(&self, work: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
        let transaction = self.connection.unchecked_transaction().unwrap();
        work().inspect(|_| transaction.commit().unwrap())
    }
}

impl Rig {
    /// Alice, Bob and Carol, with a model or without.
    pub fn new(quarantine: &str) -> Self {
        let objects = ["alice", "bob", "carol"].map(|name| (name, Memory::new(agent::SCHEMA))).into();
        let settings = settings(&[("QUARANTINE", quarantine)]);
        let rig = Self { settings, now: Timestamp::UNIX_EPOCH + TimeDelta::days(20_000), objects };
        for name in rig.objects.keys() {
            rig.order(name, Command::Register { salt: name.to_string() });
        }
        rig
    }

    pub fn agent(&self, name: &str) -> Agent<'_, Memory> {
        Agent { storage: &self.objects[name], settings: &self.settings, now: self.now }
    }

    pub fn stamp(&self) -> Stamp {
        static NONCES: AtomicU32 = AtomicU32::new(0);
        let (keyid, nonce) = (SecretKey::from_seed([7; 32]).public().id(), NONCES.fetch_add(1, Ordering::Relaxed));
        Stamp { keyid, nonce: nonce.to_string(), created: self.now.timestamp(), expires: None }
    }

    pub fn ask<T: DeserializeOwned>(&self, name: &str, stamp: Stamp, command: Command) -> Result<T, Code> {
        match self.agent(name).answer(&handle(name), Call::Signed { stamp, command }) {
            Ok(answer) => Ok(serde_json::from_str(&answer).unwrap()),
            Err(Failure::Refused(problem)) => Err(problem.code),
            Err(Failure::Fault(_)) => Err(Code::Unavailable),
        }
    }

    pub fn order(&self, name: &str, command: Command) {
        self.ask::<serde_json::Value>(name, self.stamp(), command).unwrap();
    }

    /// Accepted by the sender's object, and not yet handed over.
    pub fn queue(&self, from: &str, to: &str, text: &str) -> Result<MessageId, Code> {
        let body = json!({ "to": to, "text": text }).to_string();
        let (_, command) = intake::message(body.as_bytes(), None, &self.settings).unwrap();
        self.ask(from, self.stamp(), command).map(|receipt: Receipt| receipt.id)
    }

    /// Hands over what is queued. Unless `is_heard`, the recipient's answer is lost on the way back.
    pub fn hand_over(&self, from: &str, to: &str, is_heard: bool) -> Result<(), Failure> {
        let lane = Lane::Peer(handle(to));
        let Some(Job::HandOver { parcels, through, .. }) = self.agent(from).start(&lane)? else { return Ok(()) };
        self.agent(to).answer(&handle(to), Call::HandOver(parcels))?;
        if is_heard { self.agent(from).finish(&lane, through) } else { self.agent(from).postpone(&lane) }
    }

    /// To Bob.
    pub fn send(&self, from: &str) -> MessageId {
        let id = self.queue(from, "bob", "Is Tuesday free?").unwrap();
        self.hand_over(from, "bob", true).unwrap();
        id
    }

    /// The next model call that Bob has due, after any steps that need none.
    pub fn next_case(&self) -> Result<Option<Case>, Failure> {
        let is_due = |(lane, at): &(Lane, Timestamp)| !matches!(lane, Lane::Audit | Lane::Peer(_)) && *at <= self.now;
        while let Some((lane, _)) = self.agent("bob").schedule()?.into_iter().find(is_due) {
            if let Some(Job::AskModel(case)) = self.agent("bob").start(&lane)? {
                return Ok(Some(*case));
            }
        }
        Ok(None)
    }

    /// Lets time pass, and has the model answer all that Bob has waiting.
    pub fn answer_all(&mut self) {
        self.now += TimeDelta::days(1);
        while let Some(case) = self.next_case().unwrap() {
            self.agent("bob").conclude(case, Ok(harmless())).unwrap();
        }
    }

    /// Bob's.
    pub fn inbox(&self) -> Vec<MessageId> {
        let inbox: Inbox =
            self.ask("bob", self.stamp(), Command::Inbox(Page { after: None, limit: Some(1000) })).unwrap();
        inbox.messages.into_iter().map(|message| message.id).collect()
    }

    pub fn audit(&self, name: &str) -> Vec<Row> {
        self.ask(name, self.stamp(), Command::PendingAudit(Page { after: None, limit: Some(10_000) })).unwrap()
    }

    /// Every hold that Bob has audited.
    pub fn holds(&self) -> Vec<Hold> {
        let events = self.audit("bob").into_iter().map(|row| serde_json::from_value(row.event).unwrap());
        events.filter_map(|event| if let Event::Held { cause, .. } = event { Some(cause) } else { None }).collect()
    }
}

pub fn handle(name: &str) -> Handle {
    name.parse().unwrap()
}

pub fn settings(variables: &[(&str, &str)]) -> Settings {
    Settings::read(|name| variables.iter().find(|(known, _)| *known == name).map(|(_, value)| value.to_string()))
        .unwrap()
}

pub fn harmless() -> Answer {
    Answer {
        intent: Intent::Question,
        summary: "The sender asks about a day.".into(),
        requests: vec![],
        risk: Risk::None,
    }
}

pub fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        cases: 100,
        ..Default::default()
    }
}
