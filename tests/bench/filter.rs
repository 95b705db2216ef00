//! The filter, through the command line and inside workerd.

use std::fs;

use harness::{Agent, Relay, exchange, repository};
use lazaretto_protocol::signature::Request;

use crate::{
    measure::{self, ROUNDS, Usage, median},
    texts::{self, MIB},
};

/// About 100 MB in all.
const COPIES: usize = 48;

fn ordinary() -> [(&'static str, String); 4] {
    [
        ("English prose", texts::corpus(&["chat-personas", "en-longmail", "en-manual-other", "en-doc-news"], 2 * MIB)),
        ("English, mixed", texts::corpus(&["en"], 2 * MIB)),
        ("package manuals", texts::manuals(2 * MIB)),
        ("other scripts", texts::corpus(&["ar", "hi", "ja", "ru", "zh"], 2 * MIB)),
    ]
}

fn scan(channel: &str, text: &str, copies: usize) -> Usage {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    let words = [repository("target/release/lazaretto"), "scan".into(), "--as".into(), channel.into()];
    measure::command(&[&words[..], &vec![file.path().to_owned(); copies]].concat())
}

fn megabytes_a_second(text: &str, copies: usize, seconds: f64) -> f64 {
    (text.len() * copies) as f64 / 1e6 / seconds
}

pub fn beside_kingfisher() {
    println!("MB per CPU-second, going out.");
    for (name, text) in ordinary() {
        let directory = tempfile::tempdir().unwrap();
        let (program, options) =
            (repository(".tools/python/bin/kingfisher"), ["--no-update-check", "--no-validate", "-j", "1"]);
        let words = [&[program, "scan".into(), directory.path().into()][..], &options.map(Into::into)].concat();
        let kingfisher = || measure::command(&words).seconds;
        fs::write(directory.path().join("small.txt"), "text").unwrap();
        let start_up = kingfisher();
        // It skips a file that it has seen before.
        (0..COPIES).for_each(|copy| {
            fs::write(directory.path().join(format!("{copy}.txt")), format!("{copy} {text}")).unwrap()
        });
        let seconds = kingfisher();
        let [theirs, running] = [seconds, seconds - start_up].map(|seconds| megabytes_a_second(&text, COPIES, seconds));
        let ours = megabytes_a_second(&text, COPIES, scan("outgoing", &text, COPIES).seconds);
        println!(
            "{name:16} ours {ours:4.0}; kingfisher {theirs:4.0}, ratio {:.2}; without its start-up {running:4.0}, ratio {:.2}",
            ours / theirs,
            ours / running
        );
    }
}

pub fn in_workerd() {
    let probe = Relay::of_worker("target/probe");
    let seconds = |channel: &str, text: &str, size: usize, rounds: usize| {
        let mut request = Request { body: text.into(), ..Agent::unregistered(&probe.url).request("POST", "/", None) };
        request.url.set_query(Some(&format!("as={channel}&size={size}&rounds={rounds}")));
        median((0..ROUNDS).map(|_| measure::workerd(&probe, || assert_eq!(exchange(&request).status, 200))).collect())
    };
    for (name, text) in ordinary() {
        let inside = megabytes_a_second(&text, 16, seconds("outgoing", &text, text.len(), 16));
        let native = megabytes_a_second(&text, 16, scan("outgoing", &text, 16).seconds);
        let each = seconds("content", &text, 2000, 2) * 1000.0 / (2 * text.len() / 2000) as f64;
        println!(
            "{name:16} going out {inside:4.0} MB/s, {:.0}% of native; coming in {each:.3} ms for 2 KB",
            100.0 * inside / native
        );
    }
}

pub fn start_up() {
    for channel in ["outgoing", "message"] {
        println!(
            "lazaretto scan --as {channel}, on one line: {:.1} ms of CPU",
            scan(channel, "Is Tuesday free?", 1).seconds * 1000.0
        );
    }
}

pub fn growth() {
    println!("Nanoseconds a byte, and peak memory above that for one line, at 32 KiB, 1 MiB and 8 MiB.");
    let sizes = [32 * 1024, MIB, 8 * MIB];
    let inputs = sizes.map(|bytes| [vec![("ordinary", texts::corpus(&["en"], bytes))], texts::hostile(bytes)].concat());
    for channel in ["outgoing", "message"] {
        let base = scan(channel, "Is Tuesday free?", 1);
        for (index, (name, _)) in inputs[0].iter().enumerate() {
            print!("{channel:9}{name:14}");
            for text in inputs.iter().map(|texts| &texts[index].1) {
                let Usage { seconds, peak_bytes } = scan(channel, text, 1);
                let (time, memory) =
                    ((seconds - base.seconds).max(0.0) * 1e9, peak_bytes.saturating_sub(base.peak_bytes));
                print!("{:6.0} ns {:5.1} MiB", time / text.len() as f64, memory as f64 / MIB as f64);
            }
            println!();
        }
    }
}
