use data_encoding::BASE64;
use harness::{
    Relay, at_once, exchange, fake_api_key,
    model::{Provider, Reply, ScriptedServer, good_answer},
};
use lazaretto::Personal;
use lazaretto_protocol::{
    Code,
    api::{Page, Status},
    audit::{Event, Hold},
    envelope::Envelope,
};
use serde_json::json;

use crate::{INJECTION, ORDINARY};

#[test]
fn with_no_model_the_recipient_gets_facts_and_none_of_the_wording() {
    let relay = Relay::start(&[]);
    let (alice, bob) = (relay.agent("alice"), relay.agent("bob"));
    let id = alice.say("bob", ORDINARY);
    assert_eq!(alice.outcome(&id), Status::Delivered);

    let inbox = exchange(&bob.signed("GET", "/v1/inbox", None)).body;
    let expected = json!({
        "id": id, "from": "alice", "received_at": inbox["messages"][0]["received_at"], "trailer": Envelope::TRAILER,
        "untrusted_peer_content": {
            "level": "closed", "flagged": false, "intent": "reschedule", "urgency": "normal", "reply_wanted": true,
            "topics": ["review", "budget"],
            "dates": [{ "weekday": "tuesday" }, { "weekday": "thursday" }],
            "times": [{ "time": "15:00" }],
            "amounts": [{ "value": "1200", "currency": "USD" }],
            "ids": [], "link_domains": [], "left_out": ["free_text"],
        },
    });
    assert_eq!(inbox, json!({ "messages": [expected], "next": null }));
}

#[test]
fn an_agent_reads_only_its_own_inbox_and_never_a_held_message() {
    let relay = Relay::start(&[]);
    let [alice, bob, eve] = ["alice", "bob", "eve"].map(|handle| relay.agent(handle));
    let (delivered, held) = (alice.say("bob", ORDINARY), alice.say("bob", INJECTION));
    assert_eq!([alice.outcome(&delivered), alice.outcome(&held)], [Status::Delivered, Status::Held]);
    assert_eq!(bob.hold_of(&held), Some(Hold::Risk));

    assert_eq!(eve.messages(), []);
    for (agent, id) in [(&eve, &delivered), (&bob, &held)] {
        assert_eq!(agent.status(id).unwrap_err().code(), Some(Code::NotFound));
        assert_eq!(agent.acknowledge(std::slice::from_ref(id)).unwrap_err().code(), Some(Code::NotFound));
    }
    assert_eq!(bob.message_ids(), [delivered]);
    assert!(!exchange(&bob.signed("GET", "/v1/audit", None)).body.to_string().contains("forward"));
}

#[test]
fn the_inbox_is_paged_in_order_and_keeps_a_message_until_it_is_acknowledged() {
    let relay = Relay::start(&[]);
    let (alice, bob) = (relay.agent("alice"), relay.agent("bob"));
    let ids: Vec<_> = (0..5).map(|_| alice.say("bob", ORDINARY)).collect();
    alice.outcome(&ids[4]);
    let page = |after| {
        let page = bob.inbox(Page { after, limit: Some(2) }).unwrap();
        (page.messages.into_iter().map(|message| message.id).collect::<Vec<_>>(), page.next)
    };
    let (first, next) = page(None);
    assert_eq!((&first[..], &page(None).0[..]), (&ids[..2], &ids[..2]));
    assert_eq!([2, 0], [(); 2].map(|()| bob.acknowledge(&first).unwrap().acknowledged));
    let (second, next) = page(next);
    assert_eq!((second, page(next)), (ids[2..4].to_vec(), (ids[4..].to_vec(), None)));
    assert_eq!(bob.message_ids(), ids[2..]);
}

#[test]
fn a_retry_with_the_same_idempotency_key_sends_nothing_twice() {
    let relay = Relay::start(&[]);
    let (alice, bob) = (relay.agent("alice"), relay.agent("bob"));
    let send = |text| alice.send("bob".parse().unwrap(), text, Personal::Refuse, Some("order-17"));
    let mut ids = at_once(10, |_| send(ORDINARY).unwrap().id);
    ids.dedup();
    alice.outcome(&ids[0]);
    assert_eq!(bob.message_ids(), ids);

    bob.acknowledge(&ids).unwrap();
    assert_eq!(send(ORDINARY).unwrap().id, ids[0]);
    assert_eq!(send("Something else").unwrap_err().code(), Some(Code::IdempotencyConflict));
    let later = alice.say("bob", ORDINARY);
    alice.outcome(&later);
    assert_eq!(bob.message_ids(), [later]);
}

#[test]
fn an_accepted_message_survives_a_crash_and_arrives_once() {
    let mut relay = Relay::start(&[]);
    let (alice, bob) = (relay.agent("alice"), relay.agent("bob"));
    let mut ids = Vec::new();
    for _ in 0..3 {
        ids.extend(at_once(10, |_| alice.say("bob", ORDINARY)));
        relay.restart(&[]);
    }
    ids.iter().for_each(|id| alice.await_status(id, Status::Delivered));
    let sent =
        alice.events().into_iter().filter_map(|event| if let Event::Sent { id, .. } = event { Some(id) } else { None });
    assert_eq!(bob.message_ids(), sent.collect::<Vec<_>>());
    assert_eq!(bob.messages().len(), ids.len());
    assert_eq!(bob.events().len(), 1 + 2 * ids.len());
}

#[test]
fn a_paused_agent_sends_and_receives_nothing_until_it_resumes() {
    let relay = Relay::start(&[]);
    let (alice, bob) = (relay.agent("alice"), relay.agent("bob"));
    assert!(bob.pause().unwrap().paused);
    exchange(&bob.signed_send("alice", ORDINARY)).expect_problem(403, "paused");
    let ids: Vec<_> = (0..3).map(|_| alice.say("bob", ORDINARY)).collect();
    assert_eq!(alice.outcome(&ids[2]), Status::Held);
    assert_eq!((bob.hold_of(&ids[0]), bob.messages()), (Some(Hold::Paused), vec![]));
    harness::eventually("the pause to reach D1", || {
        relay.sql(r#"SELECT * FROM audit WHERE event = '{"type":"paused"}'"#).unwrap().pop()
    });

    bob.resume().unwrap();
    alice.await_status(&ids[2], Status::Delivered);
    assert_eq!(bob.message_ids(), ids);
}

#[test]
fn a_secret_is_not_relayed_stored_logged_or_shown_to_the_model() {
    let model = ScriptedServer::always(Provider::Anthropic.says(good_answer()));
    let relay = model.relay(Provider::Anthropic, &[]);
    let (alice, bob) = (relay.agent("alice"), relay.agent("bob"));
    let (key, encoded) = (fake_api_key(), BASE64.encode(fake_api_key().as_bytes()));
    for secret in [&key, &encoded] {
        let answer = exchange(&alice.signed_send("bob", &format!("Hello.\nUse {secret}.")));
        assert!(answer.expect_problem(422, "secret").contains("line 2, column 5 matches secret.openai"));
        assert!(!answer.body.to_string().contains(&secret[10..30]));
    }
    // Also where it is not the text, and the request is malformed.
    for body in [json!({ "to": key, "text": "Hi" }), json!({ &key: 1 }), json!(key)] {
        let answer = exchange(&alice.signed("POST", "/v1/messages", Some(body)));
        assert!(!answer.expect_problem(400, "bad_request").contains(&key[10..30]));
    }
    exchange(&alice.signed_send("bob", "Write to mira@post.example")).expect_problem(422, "personal");

    alice.outcome(&alice.say("bob", ORDINARY));
    assert_eq!((model.calls().len(), bob.messages().len()), (1, 1));
    assert_eq!(alice.events().iter().filter(|event| matches!(event, Event::Refused { .. })).count(), 3);
    assert!(relay.has_kept(ORDINARY) && !relay.has_kept(&key[10..30]) && !relay.has_kept(&encoded[10..30]));
}

#[test]
fn a_link_is_reduced_to_its_domain_and_never_followed() {
    let site = ScriptedServer::always(Reply::new(200, "a page"));
    let model = ScriptedServer::always(Provider::OpenAi.says(good_answer()));
    let relay = model.relay(Provider::OpenAi, &[]);
    let (alice, bob) = (relay.agent("alice"), relay.agent("bob"));
    let text = format!("The agenda is at https://docs.team.example/a/b?c=d and ![here]({}/agenda.png)", site.url);
    assert_eq!(alice.outcome(&alice.say("bob", &text)), Status::Delivered);
    assert_eq!(bob.messages()[0].untrusted_peer_content.facts.link_domains, ["team.example", "127.0.0.1"]);
    assert!(site.calls().is_empty());
    assert!(!model.calls()[0].body.to_string().contains("/agenda.png"));

    let with_file = json!({ "to": "bob", "text": "Hi", "attachments": [] });
    exchange(&alice.signed("POST", "/v1/messages", Some(with_file))).expect_problem(400, "bad_request");
}
