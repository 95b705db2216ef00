//! What `make dev` and `make demo` run, through wrangler itself.

use std::{
    io::{BufRead, BufReader},
    net::TcpListener,
    os::unix::process::CommandExt,
    process::{Child, Command, Stdio},
};

use harness::{Agent, eventually, exchange, repository};
use lazaretto_protocol::api::Status;

use crate::{ORDINARY, bad_input::status_line};

struct Task(Child);

impl Task {
    fn start(args: &[&str]) -> Self {
        let mut command = Command::new(repository("target/release/xtask"));
        command.args(args).current_dir(repository("")).stdin(Stdio::null()).stdout(Stdio::piped());
        Self(command.process_group(0).spawn().unwrap())
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        Command::new("sh").args(["-c", &format!("kill -TERM -{}", self.0.id())]).status().unwrap();
        self.0.wait().unwrap();
    }
}

fn free_port() -> String {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string()
}

#[test]
fn dev_migrates_and_serves_with_the_given_variables() {
    let (port, state) = (free_port(), tempfile::tempdir().unwrap());
    let _server = Task::start(&["dev", &port, state.path().to_str().unwrap(), "--", "--var", "MAX_TEXT_BYTES:100"]);
    let url = format!("http://127.0.0.1:{port}");
    let alice = Agent::unregistered(&url);
    eventually("wrangler", || alice.register("alice".parse().unwrap()).ok());
    assert_eq!(alice.outcome(&alice.say("alice", ORDINARY)), Status::Delivered);
    exchange(&alice.signed_send("alice", &ORDINARY.repeat(2))).expect_problem(413, "too_large");
    assert_eq!(status_line(&url, "transfer-encoding: chunked", 4096), "HTTP/1.1 413 Payload Too Large");
    assert_eq!(alice.outcome(&alice.say("alice", ORDINARY)), Status::Delivered);
}

#[test]
fn the_demo_plays_to_its_end() {
    let port = free_port();
    let mut demo = Task::start(&["demo", &port]);
    let mut lines = BufReader::new(demo.0.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
    assert!(lines.any(|line| line.contains("The relay is still serving")));
    drop(demo);
    std::fs::remove_dir_all(repository(&format!(".wrangler/demo-{port}"))).unwrap();
}
