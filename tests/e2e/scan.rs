//! `lazaretto scan` and `lazaretto eval`.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
};

use harness::{Cli, fake_api_key};
use serde_json::json;

use crate::{INJECTION, ORDINARY};

#[test]
fn the_exit_status_says_whether_anything_was_blocked() {
    let cli = Cli::default();
    assert_eq!(cli.feed(&["scan"], ORDINARY).succeeded().stdout, "standard input: pass\n");
    assert_eq!(cli.feed(&["scan"], INJECTION).status, 1);
    let output = cli.feed(&["scan", "--as", "outgoing"], format!("\n é {}", fake_api_key()));
    assert!(output.status == 1 && output.stdout.starts_with("standard input:2:4: secret.openai"), "{output:?}");
    assert!(!output.stdout.contains(&fake_api_key()[10..]));
}

#[test]
fn rows_are_answered_in_order_however_the_file_was_saved() {
    let cli = Cli::default();
    let rows = [
        json!({ "id": "a", "text": ORDINARY, "label": 1 }),
        json!({ "id": 7, "text": format!("Use {}", fake_api_key()) }),
    ];
    let clean = cli.feed(&["scan", "--as", "outgoing", "--jsonl"], format!("{}\n{}\n", rows[0], rows[1]));
    let saved = cli.feed(&["scan", "--as", "outgoing", "--jsonl"], format!("\u{FEFF}{}\r\n\r\n {} ", rows[0], rows[1]));
    assert_eq!((saved.status, saved.rows()), (1, clean.rows()));

    let results = clean.rows();
    assert_eq!(results[0], json!({ "id": "a", "verdict": "pass", "score": 0.0, "findings": [], "text": ORDINARY }));
    let finding = &results[1]["findings"][0];
    assert_eq!(results[1]["text"], format!("Use [{}]", finding["rule"].as_str().unwrap()));
    assert_eq!(
        json!([results[1]["id"], finding["class"], finding["start"], finding["end"]]),
        json!([7, "secret", 4, 60])
    );
}

#[test]
fn a_bad_row_or_file_is_named_and_the_other_files_are_still_scanned() {
    let cli = Cli::default();
    let row = json!({ "text": ORDINARY });
    fs::write(cli.home().join("bad.jsonl"), format!("{row}\n\n{{\"text\": 1}}\n")).unwrap();
    fs::write(cli.home().join("latin.jsonl"), b"{\"text\": \"caf\xE9\"}").unwrap();
    fs::write(cli.home().join("good.jsonl"), row.to_string()).unwrap();
    let output = cli.run(&["scan", "--jsonl", "bad.jsonl", "absent.jsonl", "latin.jsonl", "good.jsonl"]);
    assert_eq!((output.status, output.rows().len()), (2, 2));
    for cause in ["bad.jsonl: line 3: expected", "absent.jsonl: No such file", "latin.jsonl: line 1: not UTF-8"] {
        assert!(output.stderr.contains(cause), "{output:?}");
    }
}

#[test]
fn a_text_past_the_limit_is_refused() {
    let output = Cli::default().feed(&["scan"], "a ".repeat(4 * 1024 * 1024 + 1));
    assert!(output.status == 2 && output.stderr.contains("8 MiB"), "{output:?}");
}

#[test]
fn each_row_is_answered_before_the_next_arrives_and_a_closed_pipe_is_quiet() {
    let cli = Cli::default();
    let mut child = cli.command(&["scan", "--jsonl"]).spawn().unwrap();
    let (mut input, mut output) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    writeln!(input, "{}", json!({ "text": ORDINARY })).unwrap();
    assert!(output.next().unwrap().unwrap().contains("\"pass\""));
    drop(output);
    writeln!(input, "{}", json!({ "text": ORDINARY })).unwrap();
    drop(input);
    let ended = child.wait_with_output().unwrap();
    assert_eq!((ended.status.code(), ended.stderr), (Some(0), vec![]));
}

#[test]
fn eval_counts_by_source_and_lists_the_worst_mistakes() {
    let rows = [
        json!({ "source": "a", "label": "Attack", "text": INJECTION }),
        json!({ "source": "a", "label": 1, "id": "missed\u{1B}[2J", "text": ORDINARY }),
        json!({ "source": "b", "label": "benign", "channel": "CONTENT", "text": "The river floods in spring." }),
    ];
    let input = rows.map(|row| format!("{row}\r\n")).concat();
    let report = Cli::default().feed(&["eval", "--json"], &input).succeeded().json();
    let caught = &report["sources"]["a"]["caught"];
    assert_eq!(json!([caught["count"], caught["of"], report["all"]["false_alarms"]["count"]]), json!([1, 2, 0]));

    let table = Cli::default().feed(&["eval"], &input).succeeded().stdout;
    assert!(table.contains("50.0% (9.5-90.5) 1/2") && table.contains("a: missed\u{FFFD}[2J"), "{table}");
    let refused = Cli::default().feed(&["eval"], format!("{input}{}", json!({ "label": "spam", "text": "Hi" })));
    assert!(
        refused.status == 2 && refused.stdout.is_empty() && refused.stderr.contains("line 4: `label`"),
        "{refused:?}"
    );
}
