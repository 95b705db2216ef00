//! The relay against third-party programs. `make test-all` installs them.

mod ollama;

use std::{fs, process::Command};

use harness::{Relay, eventually, repository};

fn run(command: &mut Command) -> String {
    let output = command.output().expect("a program is missing; run `make test-all`");
    assert!(output.status.success(), "{command:?}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn python() -> Command {
    Command::new(repository(".tools/python/bin/python"))
}

fn expect_to_be_understood(signer: &mut Command) {
    let relay = Relay::start(&[]);
    let bob = relay.agent("bob");
    assert_eq!(run(signer.args([&relay.url, "stranger", "Réunion à 15h30 ?"])), "201\n202\n401\n200\n");
    let message = eventually("the message", || bob.messages().pop());
    assert_eq!(message.from.as_str(), "stranger");
    assert_eq!(message.untrusted_peer_content.facts.times[0].candidates()[0].time, "15:30");
}

#[test]
fn requests_signed_by_pypi_http_message_signatures_are_accepted() {
    expect_to_be_understood(python().arg("interop/signer.py"));
}

#[test]
fn requests_signed_by_npm_http_message_sig_are_accepted() {
    expect_to_be_understood(Command::new("node").arg("interop/signer.mjs"));
}

#[test]
fn the_openapi_document_is_valid() {
    let file = tempfile::NamedTempFile::with_suffix(".json").unwrap();
    fs::write(&file, Relay::start(&[]).get("/openapi.json").body.to_string()).unwrap();
    assert!(run(python().args(["-m", "openapi_spec_validator"]).arg(file.path())).ends_with("OK\n"));
}
