use std::{
    io::{BufRead, BufReader, Write},
    net::TcpStream,
    thread,
    time::Duration,
};

use harness::{Relay, exchange};
use lazaretto_protocol::signature::Request;
use serde_json::json;

use crate::ORDINARY;

#[test]
fn a_malformed_body_is_explained_and_changes_nothing() {
    let relay = Relay::start(&[]);
    let alice = relay.agent("alice");
    let deep = format!(r#"{{"to": "alice", "text": {}}}"#, "[".repeat(100_000));
    let cases: [(&[u8], &str); 9] = [
        (b"", "EOF"),
        (br#"{"to": "alice", "text": "#, "EOF"),
        (br#"{"to": "alice"}"#, "missing field `text`"),
        (br#"{"to": "alice", "text": 7}"#, "expected a string"),
        (br#"{"to": "alice", "text": " "}"#, "empty"),
        (br#"{"to": "alice", "to": "bob", "text": "Hi"}"#, "duplicate field"),
        (br#"{"to": "alice", "text": "\ud800"}"#, "escape"),
        (b"{\"to\": \"alice\", \"text\": \"\xFF\"}", "not UTF-8 at byte 25"),
        (deep.as_bytes(), "expected a string"),
    ];
    for (body, cause) in cases {
        let request = Request { body: body.to_vec(), ..alice.request("POST", "/v1/messages", None) };
        let answer = exchange(&alice.sign(request).unwrap());
        assert!(answer.expect_problem(400, "bad_request").contains(cause), "{}", answer.body);
    }
    exchange(&alice.signed_send("nobody", ORDINARY)).expect_problem(404, "unknown_recipient");
    assert_eq!(alice.events().len(), 1);
}

#[test]
fn malformed_headers_queries_and_paths_are_explained() {
    let relay = Relay::start(&[]);
    let alice = relay.agent("alice");
    let long = "a".repeat(8_000);
    for name in ["signature", "signature-input", "content-digest"] {
        for value in ["", "((", "sig1=:!:", "sig1=()", "sig1=?1", &long] {
            let mut request = alice.signed_send("alice", ORDINARY);
            request.headers.iter_mut().find(|(known, _)| *known == name).unwrap().1 = value.to_owned();
            let answer = exchange(&request);
            assert_eq!((answer.status, answer.body["detail"].is_string()), (401, true), "{name}: {value}");
        }
    }
    for query in ["limit=0", "limit=101", "limit=x", "after=-1", "after=99999999999"] {
        let mut request = alice.request("GET", "/v1/inbox", None);
        request.url.set_query(Some(query));
        exchange(&alice.sign(request).unwrap()).expect_problem(400, "bad_request");
    }
    exchange(&alice.signed("GET", "/v1/messages/%00", None)).expect_problem(400, "bad_request");
    relay.get("/v2/anything").expect_problem(404, "not_found");
    let answer = relay.get("/v1/pause");
    answer.expect_problem(405, "method_not_allowed");
    assert_eq!(answer.headers["allow"], "POST");
}

#[test]
fn the_limit_on_a_text_is_exact_however_it_is_escaped() {
    let relay = Relay::start(&[]);
    let alice = relay.agent("alice");
    let longest = format!("a{}", "\u{1}".repeat(32 * 1024 - 1));
    assert_eq!(exchange(&alice.signed_send("alice", &longest)).status, 202);
    let answer = exchange(&alice.signed_send("alice", &format!("{longest}a")));
    assert!(answer.expect_problem(413, "too_large").contains("32768"));
}

#[test]
fn an_oversized_endless_or_stalled_body_is_refused() {
    let relay = Relay::start(&[]);
    assert_eq!(status_line(&relay.url, "content-length: 900000000", 0), "HTTP/1.1 413 Payload Too Large");
    assert_eq!(status_line(&relay.url, "transfer-encoding: chunked", 4096), "HTTP/1.1 413 Payload Too Large");
    assert_eq!(status_line(&relay.url, "transfer-encoding: chunked", 1), "HTTP/1.1 408 Request Timeout");
    assert_eq!(relay.get("/healthz").status, 200);
}

#[test]
fn no_text_brings_the_worker_down() {
    let relay = Relay::start(&[]);
    let alice = relay.agent("alice");
    let pieces = [
        "\0",
        "\u{202E}",
        "\u{E0041}",
        "\u{200D}",
        "%",
        "\\u",
        "&#",
        "é",
        "万",
        "1",
        "9",
        ".",
        ",",
        ":",
        "/",
        "$",
        "€",
        "<|",
        "|>",
        "http://",
        "@",
        " ",
        "\r",
        "a",
        "pm",
        "=",
        "\x1B[",
        "\u{301}",
        "İ",
        "ß",
        "password",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let mut last = None;
    for _ in 0..300 {
        let text: String = (0..random.usize(1..200)).map(|_| random.choice(pieces).unwrap()).collect();
        let answer = exchange(&alice.signed_send("alice", &text));
        assert!(matches!(answer.status, 202 | 400 | 422), "{text:?} got {answer:?}");
        last = answer.body["id"].as_str().map(|id| id.parse().unwrap()).or(last);
    }
    alice.outcome(&last.unwrap());
    assert_eq!(relay.log(), "");
}

#[test]
fn the_openapi_document_describes_routes_that_exist() {
    let relay = Relay::start(&[]);
    let (document, agent) = (relay.get("/openapi.json").body, harness::Agent::unregistered(&relay.url));
    let paths = document["paths"].as_object().unwrap();
    assert!(paths.contains_key("/v1/messages"));
    for (path, operations) in paths {
        for method in ["GET", "POST", "DELETE"] {
            let status = exchange(&agent.request(method, path, Some(json!({})))).status;
            assert_eq!(
                operations.get(method.to_lowercase()).is_some(),
                !matches!(status, 404 | 405),
                "{method} {path}"
            );
        }
    }
}

/// Posts so many chunks of 16 KiB and never ends the body.
pub fn status_line(url: &str, header: &str, chunks: usize) -> String {
    let host = url.trim_start_matches("http://");
    let mut stream = TcpStream::connect(host).unwrap();
    let response = BufReader::new(stream.try_clone().unwrap());
    write!(stream, "POST /v1/messages HTTP/1.1\r\nhost: {host}\r\n{header}\r\n\r\n").unwrap();
    let chunk = format!("4000\r\n{}\r\n", "a".repeat(0x4000));
    // Writing fails once the relay has heard enough.
    // It is paced because a connection that is closed in the middle of a flood is reset, which can lose the answer.
    let write = move |_| stream.write_all(chunk.as_bytes()).map(|()| thread::sleep(Duration::from_millis(10)));
    thread::spawn(move || (0..chunks).try_for_each(write));
    response.lines().next().unwrap().unwrap()
}
