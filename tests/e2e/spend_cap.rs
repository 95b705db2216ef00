use std::{thread, time::Duration};

use harness::{
    Agent, at_once, eventually,
    model::{Call, Provider, ScriptedServer, good_answer},
};
use lazaretto_protocol::{api::Status, audit::Hold};

use crate::ORDINARY;

/// With these, a token in costs a millionth of a dollar, and a token out two.
const PRICES: [(&str, &str); 2] = [("MODEL_INPUT_USD_PER_MTOK", "1"), ("MODEL_OUTPUT_USD_PER_MTOK", "2")];

/// The most that a provider could bill: a token for every byte, and all the output that was allowed.
fn worst_usage(call: &Call) -> (u64, u64) {
    (call.body.to_string().len() as u64, call.body["max_tokens"].as_u64().unwrap())
}

fn billed_millionths(model: &ScriptedServer) -> u64 {
    model.calls().iter().map(worst_usage).map(|(input, output)| input + 2 * output).sum()
}

fn slow_and_dear() -> ScriptedServer {
    ScriptedServer::start(|call| {
        thread::sleep(Duration::from_millis(200));
        Provider::Anthropic.stops("end_turn", good_answer(), worst_usage(call))
    })
}

#[test]
fn two_hundred_messages_at_once_never_overshoot_the_cap() {
    let model = slow_and_dear();
    let relay = model.relay(Provider::Anthropic, &[PRICES[0], PRICES[1], ("DAILY_SPEND_CAP_USD", "0.06")]);
    let agents: Vec<Agent> = (0..20).map(|number| relay.agent(&format!("agent{number}"))).collect();
    let ids = at_once(200, |number| agents[number % 20].say(&format!("agent{}", number / 10), ORDINARY));

    // Less is then left than one more reservation takes.
    eventually("the cap to be used", || (billed_millionths(&model) > 55_500).then_some(()));
    let outcomes: Vec<_> = ids.iter().enumerate().map(|(number, id)| agents[number % 20].outcome(id)).collect();
    let delivered = eventually("each paid call to end in a delivery", || {
        Some(agents.iter().map(|agent| agent.messages().len()).sum::<usize>())
            .filter(|&count| count == model.calls().len())
    });
    assert!(outcomes.iter().filter(|&&outcome| outcome == Status::Held).count() >= 200 - delivered);
    assert!(billed_millionths(&model) <= 60_000, "billed {}", billed_millionths(&model));
    assert!((17..=23).contains(&delivered), "delivered {delivered}");
}

#[test]
fn a_call_that_a_crash_cuts_short_stays_charged() {
    let model = ScriptedServer::start(|_| {
        thread::sleep(Duration::from_secs(60));
        Provider::Anthropic.says(good_answer())
    });
    // Enough for one reservation, and not for two.
    let mut relay = model.relay(Provider::Anthropic, &[PRICES[0], PRICES[1], ("DAILY_SPEND_CAP_USD", "0.006")]);
    let (alice, bob) = (relay.agent("alice"), relay.agent("bob"));
    let id = alice.say("bob", ORDINARY);
    eventually("the model call", || model.calls().pop());
    relay.restart(&[]);
    assert_eq!((alice.outcome(&id), bob.hold_of(&id), model.calls().len()), (Status::Held, Some(Hold::SpendCap), 1));
}

#[test]
fn usage_above_a_reservation_halts_model_calls() {
    let model = ScriptedServer::always(Provider::Anthropic.stops("end_turn", good_answer(), (50_000, 20)));
    let relay = model.relay(Provider::Anthropic, &PRICES);
    let (alice, bob) = (relay.agent("alice"), relay.agent("bob"));
    alice.outcome(&alice.say("bob", ORDINARY));
    let id = alice.say("bob", ORDINARY);
    assert_eq!((alice.outcome(&id), bob.hold_of(&id), model.calls().len()), (Status::Held, Some(Hold::SpendCap), 1));
}
