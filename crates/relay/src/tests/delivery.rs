use chrono::TimeDelta;
use lazaretto_protocol::audit::{Head, Hold};
use proptest::prelude::*;

use super::rig::{Rig, handle, harmless, seeded};
use crate::{
    agent::{Command, Lane},
    budget::Denial,
    quarantine::{Mishap, Outage, Unusable},
    storage::{Failure, Storage},
};

const OUTAGE: Mishap = Mishap::Outage(Outage::Unreachable);

#[test]
fn pausing_during_the_model_call_holds_the_message() {
    let mut rig = Rig::new("anthropic");
    let id = rig.send("alice");
    let case = rig.next_case().unwrap().unwrap();
    rig.order("bob", Command::Pause);
    rig.agent("bob").conclude(case, Ok(harmless())).unwrap();
    rig.answer_all();
    assert_eq!((rig.holds(), rig.inbox()), (vec![Hold::Paused], vec![]));
    rig.order("bob", Command::Resume);
    rig.answer_all();
    assert_eq!(rig.inbox(), [id]);
}

#[test]
fn a_paused_sender_hands_nothing_over() {
    let rig = Rig::new("embedded");
    let id = rig.queue("alice", "bob", "Hello").unwrap();
    rig.order("alice", Command::Pause);
    rig.hand_over("alice", "bob", true).unwrap();
    assert_eq!(rig.inbox(), []);
    assert!(matches!(rig.agent("alice").schedule().unwrap()[..], [(Lane::Audit, _)]));
    rig.order("alice", Command::Resume);
    rig.hand_over("alice", "bob", true).unwrap();
    assert_eq!(rig.inbox(), [id]);
}

#[test]
fn a_message_handed_over_again_after_its_acknowledgement_stays_gone() {
    let rig = Rig::new("embedded");
    let id = rig.queue("alice", "bob", "Hello").unwrap();
    rig.hand_over("alice", "bob", false).unwrap();
    rig.order("bob", Command::Acknowledge(vec![id]));
    rig.hand_over("alice", "bob", true).unwrap();
    assert_eq!(rig.inbox(), []);
}

#[test]
fn a_dead_destination_backs_off_and_stalls_no_other() {
    let rig = Rig::new("embedded");
    let (dead, alive) = (Lane::Peer(handle("carol")), Lane::Peer(handle("bob")));
    for to in ["carol", "bob"] {
        rig.queue("alice", to, "Hello").unwrap();
    }
    (0..30).for_each(|_| rig.agent("alice").postpone(&dead).unwrap());
    let schedule = rig.agent("alice").schedule().unwrap();
    assert!(schedule.contains(&(dead, rig.now + TimeDelta::minutes(10))) && schedule.contains(&(alive, rig.now)));
}

#[test]
fn a_day_long_outage_costs_few_calls_and_then_clears() {
    let mut rig = Rig::new("anthropic");
    let ids: Vec<_> = (0..40).map(|number| rig.send(["alice", "carol"][number % 2])).collect();
    let mut calls = 0;
    for _ in 0..24 * 60 {
        while let Some(case) = rig.next_case().unwrap() {
            rig.agent("bob").conclude(case, Err(OUTAGE)).unwrap();
            calls += 1;
        }
        rig.now += TimeDelta::minutes(1);
    }
    assert!(calls < 170, "{calls} calls");
    assert_eq!(rig.holds(), [Hold::ModelOutage; 40]);
    rig.answer_all();
    // Only the probe that found the model back has changed its place.
    let inbox = rig.inbox();
    assert!(inbox[1..].iter().eq(ids.iter().filter(|id| **id != inbox[0])));
}

#[test]
fn texts_that_break_the_model_stall_no_other_and_are_not_given_up() {
    let mut rig = Rig::new("anthropic");
    let pass = |rig: &mut Rig, seconds| {
        for _ in 0..seconds {
            while let Some(case) = rig.next_case().unwrap() {
                let answer = if case.text() == "Poison" { Err(OUTAGE) } else { Ok(harmless()) };
                rig.agent("bob").conclude(case, answer).unwrap();
            }
            rig.now += TimeDelta::seconds(1);
        }
    };
    for round in 1..=3 {
        for _ in 0..2 {
            rig.queue("carol", "bob", "Poison").unwrap();
            rig.hand_over("carol", "bob", true).unwrap();
        }
        pass(&mut rig, 3600);
        rig.send("alice");
        pass(&mut rig, 3);
        assert_eq!(rig.inbox().len(), round);
        pass(&mut rig, 60);
    }
    rig.answer_all();
    assert_eq!(rig.inbox().len(), 9);
}

#[test]
fn a_message_that_joined_the_backlog_between_outages_is_held_by_the_next() {
    let mut rig = Rig::new("anthropic");
    let answer_next = |rig: &mut Rig, answer| {
        rig.now += TimeDelta::minutes(1);
        rig.agent("bob").conclude(rig.next_case().unwrap().unwrap(), answer).unwrap();
    };
    rig.send("alice");
    rig.send("alice");
    answer_next(&mut rig, Err(Mishap::Budget(Denial::Busy)));
    answer_next(&mut rig, Ok(harmless()));
    rig.send("alice");
    answer_next(&mut rig, Err(Mishap::Budget(Denial::Spent)));
    assert_eq!(rig.holds(), [Hold::SpendCap; 3]);
}

#[test]
fn a_message_that_is_with_the_model_is_not_started_again_from_the_backlog() {
    assert!(!Lane::Backlog.has_room(&[Lane::Screening(handle("alice"))].into()));
    assert!(Lane::Backlog.has_room(&[Lane::Audit].into()));
}

#[test]
fn a_text_is_forgotten_after_thirty_days_and_an_unread_extract_is_not() {
    let mut rig = Rig::new("embedded");
    let id = rig.send("alice");
    let expiry = rig.now + TimeDelta::days(30);
    assert_eq!(rig.agent("bob").sweep().unwrap(), Some(expiry));
    rig.now = expiry;
    assert_eq!(rig.agent("bob").sweep().unwrap(), None);
    assert!(rig.objects["bob"].run("SELECT text FROM originals", &[]).unwrap().is_empty());
    assert_eq!(rig.inbox(), [id]);
}

/// One step of a run in which anything can fail.
fn step(rig: &mut Rig, choice: u8, accepted: &mut Vec<lazaretto_protocol::MessageId>) -> Result<(), Failure> {
    let answer =
        |rig: &Rig, answer| rig.next_case()?.map_or(Ok(()), |case| rig.agent("bob").conclude(case, answer).map(drop));
    match choice {
        0..3 => accepted.extend(rig.queue("alice", "bob", "Hello")),
        3..6 => rig.hand_over("alice", "bob", choice != 3)?,
        6 | 7 => answer(rig, Ok(harmless()))?,
        8 => answer(rig, Err(OUTAGE))?,
        9 => answer(rig, Err(Mishap::Unusable(Unusable::NotJson)))?,
        10 => answer(rig, Err(Mishap::Budget(Denial::Spent)))?,
        11 => drop(rig.ask::<serde_json::Value>("bob", rig.stamp(), Command::Pause)),
        12 => drop(rig.ask::<serde_json::Value>("bob", rig.stamp(), Command::Resume)),
        _ => rig.now += TimeDelta::minutes(1),
    }
    Ok(())
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn whatever_fails_each_accepted_message_is_delivered_once_or_held(
        steps in prop::collection::vec((0..15u8, prop::option::weighted(0.2, 0..12u32)), 0..60),
    ) {
        let mut rig = Rig::new("anthropic");
        let mut accepted = Vec::new();
        for (choice, fails_after) in steps {
            rig.objects.values().for_each(|object| object.fails_after.set(fails_after));
            step(&mut rig, choice, &mut accepted).ok();
        }
        rig.objects.values().for_each(|object| object.fails_after.set(None));
        rig.order("bob", Command::Resume);
        (0..8).for_each(|_| rig.hand_over("alice", "bob", true).unwrap());
        rig.answer_all();

        let audit = rig.audit("bob");
        let is_detained = |id: &str| audit.iter().any(|row| row.event["id"] == id && row.event["cause"] == "unusable_answers");
        accepted.retain(|id| !is_detained(id.as_str()));
        // A message that keeps failing gives up its place, so the order is not compared.
        let mut inbox = rig.inbox();
        [&mut inbox, &mut accepted].into_iter().for_each(|ids| ids.sort_by_key(ToString::to_string));
        prop_assert_eq!(inbox, accepted);
        let mut head = Head::default();
        prop_assert!(audit.iter().all(|row| head.follow(row).is_ok()));
    }
}
