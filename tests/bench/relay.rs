//! A send through workerd, beside the floor Worker.

use std::{thread, time::Duration};

use harness::{Relay, exchange};
use lazaretto::Personal;

use crate::{
    measure::{self, ROUNDS, median},
    texts,
};

const SENDS: usize = 400;
const WARM_UP: usize = 3000;

pub fn send() {
    let (relay, floor) = (Relay::start(&[]), Relay::of_worker("tests/bench/floor"));
    let (alice, bob) = (relay.agent("alice"), relay.agent("bob"));
    let stranger = harness::Agent::unregistered(&floor.url);
    let source = texts::corpus(&["chat-personas", "en-msg-long"], 2000 * SENDS);
    let piece = |start| &source[source.floor_char_boundary(start)..source.floor_char_boundary(start + 2000)];
    let is_sendable = |text: &&str| alice.send("bob".parse().unwrap(), text, Personal::Refuse, None).is_ok();
    let texts: Vec<&str> = (0..source.len()).step_by(2000).map(piece).filter(is_sendable).collect();

    let time = |server: &Relay, sender: &harness::Agent| {
        let requests: Vec<_> = texts.iter().map(|text| sender.signed_send("bob", text)).collect();
        let seconds = measure::workerd(server, || {
            requests.iter().for_each(|request| assert_eq!(exchange(request).status, 202));
            // The hand-over, the screening and the audit rows that follow the answer count too.
            thread::sleep(Duration::from_millis(1500));
        });
        seconds * 1000.0 / texts.len() as f64
    };
    // V8 goes on compiling, on threads whose time counts, for the first few thousand requests.
    for sender in [&alice, &stranger] {
        texts.iter().cycle().take(WARM_UP).for_each(|text| drop(exchange(&sender.signed_send("bob", text))));
        thread::sleep(Duration::from_secs(2));
    }
    let (ours, floors): (Vec<_>, Vec<_>) = (0..ROUNDS).map(|_| (time(&relay, &alice), time(&floor, &stranger))).unzip();
    let (ours, floor) = (median(ours), median(floors));
    println!(
        "A 2 KB send, to the inbox and the audit log: {ours:.2} ms of CPU. The floor: {floor:.2} ms. Ratio {:.2}.",
        ours / floor
    );
    println!(
        "{} of {} messages were delivered, and the rest held.",
        bob.messages().len(),
        WARM_UP + texts.len() * (ROUNDS + 1)
    );
}
