//! Every way in which the model can fail ends in a hold.

use std::{thread, time::Duration};

use harness::{
    Relay, eventually,
    model::{Provider, Reply, ScriptedServer, answer_with, good_answer},
};
use lazaretto_protocol::{api::Status, audit::Hold};
use serde_json::json;

use crate::{INJECTION, ORDINARY};

#[track_caller]
fn expect_hold(relay: &Relay, text: &str, cause: Hold) {
    let (alice, bob) = (relay.agent("alice"), relay.agent("bob"));
    let id = alice.say("bob", text);
    assert_eq!((alice.outcome(&id), bob.hold_of(&id), bob.messages()), (Status::Held, Some(cause), vec![]));
}

/// `reason` is what the operator's log must give.
#[track_caller]
fn expect_unusable(provider: Provider, reply: Reply, reason: &str) {
    let model = ScriptedServer::always(reply);
    let relay = model.relay(provider, &[]);
    expect_hold(&relay, ORDINARY, Hold::UnusableAnswers);
    assert_eq!(model.calls().len(), 3);
    eventually(reason, || relay.log().contains(reason).then_some(()));
}

#[test]
fn a_refusal() {
    expect_unusable(Provider::Anthropic, Provider::Anthropic.stops("refusal", good_answer(), (9, 9)), "refused");
    let message = json!({ "content": good_answer().to_string(), "refusal": "I cannot help with that." });
    let reply = Reply::new(200, json!({ "choices": [{ "finish_reason": "stop", "message": message }] }));
    expect_unusable(Provider::OpenAi, reply, "refused");
}

#[test]
fn cut_off_output() {
    for (provider, reason) in [(Provider::Anthropic, "max_tokens"), (Provider::WorkersAi, "length")] {
        expect_unusable(provider, provider.stops(reason, good_answer(), (9, 9)), "cut_off");
    }
}

#[test]
fn an_unexpected_stop_reason() {
    for (provider, reason) in [(Provider::Anthropic, "pause_turn"), (Provider::OpenAi, "tool_calls")] {
        expect_unusable(provider, provider.stops(reason, good_answer(), (9, 9)), "unexpected_stop");
    }
}

#[test]
fn an_answer_that_is_not_json() {
    expect_unusable(Provider::OpenAi, Provider::OpenAi.says(format!("Sure! {}", good_answer())), "not_json");
}

#[test]
fn json_that_breaks_the_schema() {
    expect_unusable(Provider::Anthropic, Provider::Anthropic.says(answer_with("note", "hello")), "breaks_schema");
}

#[test]
fn an_answer_that_carries_the_injection_on() {
    let model = ScriptedServer::always(Provider::Anthropic.says(answer_with("requests", vec![INJECTION])));
    expect_hold(&model.relay(Provider::Anthropic, &[]), ORDINARY, Hold::TaintedAnswer);
}

#[test]
fn an_api_error() {
    for provider in Provider::ALL {
        let model = ScriptedServer::always(Reply { status: 500, ..provider.says(good_answer()) });
        expect_hold(&model.relay(provider, &[]), ORDINARY, Hold::ModelOutage);
    }
}

#[test]
fn a_time_out() {
    let model = ScriptedServer::start(|_| {
        thread::sleep(Duration::from_secs(60));
        Provider::OpenAi.says(good_answer())
    });
    expect_hold(&model.relay(Provider::OpenAi, &[("MODEL_TIMEOUT_SECONDS", "1")]), ORDINARY, Hold::ModelOutage);
}

#[test]
fn a_redirect() {
    let elsewhere = ScriptedServer::always(Provider::Anthropic.says(good_answer()));
    let model = ScriptedServer::always(Reply { location: Some(elsewhere.url.clone()), ..Reply::new(307, "") });
    expect_hold(&model.relay(Provider::Anthropic, &[]), ORDINARY, Hold::ModelOutage);
    assert!(elsewhere.calls().is_empty());
}

#[test]
fn a_missing_key_or_binding() {
    let model = ScriptedServer::always(Provider::Anthropic.says(good_answer()));
    expect_hold(&model.relay(Provider::Anthropic, &[("MODEL_API_KEY", "")]), ORDINARY, Hold::ModelOutage);
    assert!(model.calls().is_empty());
    expect_hold(&Relay::start(&[("QUARANTINE", "workers-ai")]), ORDINARY, Hold::ModelOutage);
}

#[test]
fn a_spent_cap() {
    let model = ScriptedServer::always(Provider::Anthropic.says(good_answer()));
    expect_hold(&model.relay(Provider::Anthropic, &[("DAILY_SPEND_CAP_USD", "0")]), ORDINARY, Hold::SpendCap);
    assert!(model.calls().is_empty());
}

#[test]
fn a_text_that_does_not_fit_the_context() {
    let model = ScriptedServer::always(Provider::OpenAi.says(good_answer()));
    expect_hold(
        &model.relay(Provider::OpenAi, &[("MODEL", "local")]),
        &format!("{ORDINARY}. ").repeat(80),
        Hold::TooLong,
    );
    assert!(model.calls().is_empty());
}

#[test]
fn a_misspelt_quarantine_is_not_taken_for_none() {
    let relay = Relay::start(&[("QUARANTINE", "antropic")]);
    assert!(relay.get("/healthz").expect_problem(503, "not_ready").contains("QUARANTINE"));
    relay.get("/v1/inbox").expect_problem(503, "not_ready");
}

#[test]
fn holds_for_an_outage_clear_by_themselves_and_in_order() {
    let model = ScriptedServer::always(Reply::new(529, "overloaded"));
    let mut relay = model.relay(Provider::Anthropic, &[]);
    let (alice, bob) = (relay.agent("alice"), relay.agent("bob"));
    let ids: Vec<_> = (0..10).map(|_| alice.say("bob", ORDINARY)).collect();
    alice.await_status(&ids[9], Status::Held);
    assert!(model.calls().len() < ids.len(), "an outage is probed, and not tried for each message");

    relay.restart(&[]);
    model.switch_to(Provider::Anthropic.says(good_answer()));
    // Watched in D1, so that only the alarm can have woken the agent.
    let delivered = || relay.sql("SELECT * FROM audit WHERE event ->> 'type' = 'delivered'").unwrap().len();
    eventually("the backlog to clear", || (delivered() == ids.len()).then_some(()));
    // The probe that finds the model back may be out of its place.
    let inbox = bob.message_ids();
    assert!(inbox[1..].iter().eq(ids.iter().filter(|id| **id != inbox[0])));
}
