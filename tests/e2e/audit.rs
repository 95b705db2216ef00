use harness::{Relay, eventually, exchange};
use lazaretto_protocol::audit::Event;
use serde_json::Value;

use crate::ORDINARY;

fn await_rows(relay: &Relay, count: usize) -> Vec<Value> {
    let rows = || relay.sql("SELECT * FROM audit ORDER BY agent, seq").unwrap();
    eventually("the audit rows to reach D1", || Some(rows()).filter(|rows| rows.len() == count))
}

#[test]
fn the_log_is_a_chain_in_d1_that_holds_no_text() {
    let relay = Relay::start(&[]);
    let (alice, bob) = (relay.agent("alice"), relay.agent("bob"));
    let id = alice.say("bob", ORDINARY);
    alice.outcome(&id);
    bob.acknowledge(std::slice::from_ref(&id)).unwrap();

    let from = "alice".parse().unwrap();
    let expected = [
        Event::Registered { keyid: bob.keyid() },
        Event::Received { id: id.clone(), from: "alice".parse().unwrap() },
        Event::Delivered { id: id.clone(), from, rules: vec![] },
        Event::Acknowledged { ids: vec![id] },
    ];
    assert_eq!(bob.events(), expected);
    let rows = await_rows(&relay, 6);
    assert_eq!(bob.events(), expected);
    assert_eq!(rows[3]["prev"], rows[2]["hash"]);
    assert!(!Value::from(rows).to_string().contains("Tuesday"));
}

#[test]
fn update_delete_and_replace_are_refused() {
    let relay = Relay::start(&[]);
    relay.agent("alice");
    let before = await_rows(&relay, 1);
    for statement in [
        "UPDATE audit SET event = '{}'",
        "UPDATE OR REPLACE audit SET seq = 2",
        "DELETE FROM audit",
        "REPLACE INTO audit VALUES ('alice', 1, 0, '{}', '', '')",
        "INSERT OR REPLACE INTO audit VALUES ('alice', '1', 0, '{}', '', '')",
        "INSERT INTO audit VALUES ('alice', 1, 0, '{}', '', '') ON CONFLICT DO UPDATE SET event = '{}'",
    ] {
        assert!(relay.sql(statement).unwrap_err().contains("append-only"), "{statement}");
    }
    assert_eq!(await_rows(&relay, 1), before);
}

#[test]
fn the_relay_is_not_ready_without_its_schema() {
    let relay = Relay::unmigrated(&[]);
    assert!(relay.get("/healthz").expect_problem(503, "not_ready").contains("apply the migrations"));
    let agent = harness::Agent::unregistered(&relay.url);
    exchange(&agent.signed_send("bob", ORDINARY)).expect_problem(503, "not_ready");
    assert_eq!(relay.migrated().get("/healthz").status, 200);
}

#[test]
fn sends_are_refused_while_a_trigger_is_missing_or_toothless() {
    let relay = Relay::start(&[]);
    let alice = relay.agent("alice");
    let triggers = relay.sql("SELECT name, sql FROM sqlite_master WHERE type = 'trigger'").unwrap();
    assert_eq!(triggers.len(), 3);
    for trigger in triggers {
        let name = trigger["name"].as_str().unwrap();
        let drop = format!("DROP TRIGGER {name}");
        for change in [&drop, &format!("CREATE TRIGGER {name} BEFORE DELETE ON audit BEGIN SELECT 1; END")] {
            relay.sql(change).unwrap();
            assert!(relay.get("/healthz").expect_problem(503, "not_ready").contains(name));
            exchange(&alice.signed_send("alice", ORDINARY)).expect_problem(503, "not_ready");
        }
        relay.sql(&drop).unwrap();
        relay.sql(trigger["sql"].as_str().unwrap()).unwrap();
        assert_eq!(exchange(&alice.signed_send("alice", ORDINARY)).status, 202);
    }
}

#[test]
fn no_row_is_lost_or_doubled_while_d1_refuses_writes() {
    let relay = Relay::start(&[]);
    relay.sql("CREATE TRIGGER outage BEFORE INSERT ON audit BEGIN SELECT RAISE(ABORT, 'unavailable'); END").unwrap();
    let alice = relay.agent("alice");
    alice.outcome(&alice.say("alice", ORDINARY));
    eventually("a write to fail", || relay.log().contains("unavailable").then_some(()));
    let events = alice.events();
    relay.sql("DROP TRIGGER outage").unwrap();
    await_rows(&relay, 4);
    assert_eq!(alice.events(), events);
}
