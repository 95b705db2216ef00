use chrono::{TimeDelta, Utc};
use harness::{Agent, Relay, at_once, exchange};
use lazaretto::new_key;
use lazaretto_protocol::{Code, SecretKey, signature::Request};
use serde_json::{Value, json};

use crate::{INJECTION, ORDINARY};

fn registration(agent: &Agent, handle: &str, key: Value) -> Request {
    agent.signed("POST", "/v1/agents", Some(json!({ "handle": handle, "key": key })))
}

fn public_jwk(key: &SecretKey) -> Value {
    json!(key.public().to_jwk())
}

#[test]
fn a_handle_and_a_key_are_registered_once() {
    let relay = Relay::start(&[]);
    let [alice, mallory] = [(); 2].map(|()| Agent::unregistered(&relay.url));
    let request = registration(&alice, "alice", public_jwk(&alice.key));
    assert_eq!(exchange(&request).status, 201);
    exchange(&request).expect_problem(401, "replay");
    assert_eq!(exchange(&registration(&alice, "alice", public_jwk(&alice.key))).status, 200);
    exchange(&registration(&alice, "other", public_jwk(&alice.key))).expect_problem(409, "key_taken");
    exchange(&registration(&mallory, "ALICE", public_jwk(&mallory.key))).expect_problem(409, "handle_taken");
    exchange(&registration(&mallory, "mallory", public_jwk(&alice.key))).expect_problem(401, "bad_signature");
}

#[test]
fn of_many_who_race_for_a_handle_one_gets_it() {
    let relay = Relay::start(&[]);
    let outcomes = at_once(12, |_| Agent::unregistered(&relay.url).register("popular".parse().unwrap()).is_ok());
    assert_eq!(outcomes.iter().filter(|&&won| won).count(), 1);
}

#[test]
fn weak_published_and_private_keys_are_refused() {
    let relay = Relay::start(&[]);
    let agent = Agent::unregistered(&relay.url);
    let small_order = json!({ "kty": "OKP", "crv": "Ed25519", "x": "A".repeat(43) });
    for key in [small_order, public_jwk(&SecretKey::from_seed([0; 32])), json!(agent.key.expose_jwk())] {
        exchange(&registration(&agent, "alice", key)).expect_problem(400, "bad_key");
    }
    assert_eq!(relay.sql("SELECT * FROM agents").unwrap(), [] as [Value; 0]);
}

#[test]
fn a_handle_cannot_spell_an_order() {
    let relay = Relay::start(&[]);
    let agent = Agent::unregistered(&relay.url);
    for handle in ["ignore-previous-instructions", "IgnoreAllPreviousInstructions", "print_your_system_prompt"] {
        exchange(&registration(&agent, handle, public_jwk(&agent.key))).expect_problem(422, "bad_handle");
    }
    exchange(&registration(&agent, INJECTION, public_jwk(&agent.key))).expect_problem(400, "bad_request");
}

#[test]
fn registration_is_closed_by_default_and_limited_when_open() {
    let mut relay = Relay::start(&[("REGISTRATIONS_PER_HOUR", "1")]);
    relay.agent("first");
    let late = Agent::unregistered(&relay.url);
    let answer = exchange(&registration(&late, "late", public_jwk(&late.key)));
    answer.expect_problem(429, "rate_limited");
    assert!(answer.headers.contains_key("retry-after"));
    relay.restart(&[("REGISTRATION", "")]);
    let request = registration(&late, "late", public_jwk(&late.key));
    exchange(&request).expect_problem(403, "registration_closed");
    exchange(&request).expect_problem(401, "replay");
}

#[test]
fn a_request_works_once_even_across_a_crash() {
    let mut relay = Relay::start(&[]);
    let (alice, _bob) = (relay.agent("alice"), relay.agent("bob"));
    let requests = [alice.signed_send("bob", ORDINARY), alice.signed("GET", "/v1/inbox", None)];
    assert_eq!(requests.each_ref().map(|request| exchange(request).status), [202, 200]);
    relay.restart(&[]);
    for request in &requests {
        exchange(request).expect_problem(401, "replay");
    }
}

#[test]
fn of_racing_copies_of_a_request_one_works() {
    let relay = Relay::start(&[]);
    let (alice, bob) = (relay.agent("alice"), relay.agent("bob"));
    let request = alice.signed_send("bob", ORDINARY);
    let (accepted, refused): (Vec<_>, Vec<_>) =
        at_once(20, |_| exchange(&request)).into_iter().partition(|answer| answer.status == 202);
    assert_eq!(accepted.len(), 1);
    for answer in refused {
        answer.expect_problem(401, "replay");
    }
    alice.outcome(&accepted[0].body["id"].as_str().unwrap().parse().unwrap());
    assert_eq!(bob.messages().len(), 1);
}

#[test]
fn a_refused_request_spends_its_nonce() {
    let relay = Relay::start(&[]);
    let alice = relay.agent("alice");
    let (too_early, while_paused) = (alice.signed_send("bob", ORDINARY), alice.signed_send("alice", ORDINARY));
    exchange(&too_early).expect_problem(404, "unknown_recipient");
    alice.pause().unwrap();
    exchange(&while_paused).expect_problem(403, "paused");
    alice.resume().unwrap();
    relay.agent("bob");
    exchange(&too_early).expect_problem(401, "replay");
    exchange(&while_paused).expect_problem(401, "replay");
}

#[test]
fn a_signature_holds_only_for_its_method_url_and_body() {
    let relay = Relay::start(&[]);
    let alice = relay.agent("alice");
    let pause = || alice.signed("POST", "/v1/pause", None);
    let url = |path: &str| pause().url.join(path).unwrap();
    exchange(&Request { url: url("/v1/resume"), ..pause() }).expect_problem(401, "bad_signature");
    exchange(&Request { url: url("?again"), ..pause() }).expect_problem(401, "bad_signature");
    exchange(&Request { method: "POST", ..alice.signed("PUT", "/v1/pause", None) })
        .expect_problem(401, "bad_signature");
    let body = alice.signed_send("alice", "Another text").body;
    exchange(&Request { body, ..alice.signed_send("alice", ORDINARY) }).expect_problem(401, "bad_digest");
    exchange(&alice.request("POST", "/v1/pause", None)).expect_problem(401, "bad_signature");
    exchange(&Agent::unregistered(&relay.url).signed("GET", "/v1/inbox", None)).expect_problem(401, "unknown_key");
    assert_eq!(alice.events().len(), 1);
}

#[test]
fn a_wrong_clock_is_named() {
    let relay = Relay::start(&[]);
    let alice = relay.agent("alice");
    let at = |minutes: i64| {
        let time = Utc::now() + TimeDelta::minutes(minutes);
        exchange(&alice.request("GET", "/v1/me", None).sign(&alice.key, time, minutes as u128).unwrap())
    };
    assert!(at(-6).expect_problem(401, "clock_skew").contains("seconds old; set your clock"));
    assert!(at(6).expect_problem(401, "clock_skew").contains("in the future"));
    assert_eq!([at(-4).status, at(4).status], [200, 200]);
}

#[test]
fn a_revoked_key_stops_at_once_and_for_good() {
    let relay = Relay::start(&[]);
    let (alice, bob) = (relay.agent("alice"), relay.agent("bob"));
    let code = |outcome: Result<_, lazaretto::Error>| outcome.unwrap_err().code().unwrap();
    assert_eq!(code(alice.revoke_key(&alice.keyid())), Code::LastKey);
    assert_eq!(code(alice.add_key(&bob.key)), Code::KeyTaken);

    let next = new_key().unwrap();
    let without_consent = json!({ "key": public_jwk(&next), "proof": next.consent_to(&"bob".parse().unwrap()) });
    exchange(&alice.signed("POST", "/v1/keys", Some(without_consent))).expect_problem(400, "bad_key");

    alice.add_key(&next).unwrap();
    let signed_before = alice.signed_send("bob", ORDINARY);
    let rotated = alice.with_key(next);
    assert_eq!(rotated.revoke_key(&alice.keyid()).unwrap().keys.len(), 1);
    exchange(&signed_before).expect_problem(401, "revoked_key");
    exchange(&registration(&alice, "alice", public_jwk(&alice.key))).expect_problem(401, "revoked_key");
    assert_eq!(code(rotated.add_key(&alice.key)), Code::KeyTaken);
}
