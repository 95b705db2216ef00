//! The built `lazaretto` binary, in a home directory of its own.

use std::{
    io::Write,
    path::Path,
    process::{Command, Stdio},
    thread,
};

use serde_json::Value;
use tempfile::TempDir;

use crate::repository;

pub struct Cli(TempDir);

#[derive(Debug)]
pub struct Output {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Default for Cli {
    fn default() -> Self {
        Self(TempDir::new().unwrap())
    }
}

impl Cli {
    /// `LAZARETTO_HOME`, and the directory that commands run in.
    pub fn home(&self) -> &Path {
        self.0.path()
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(repository("target/release/lazaretto"));
        command.args(args).env_clear().env("LAZARETTO_HOME", self.home()).current_dir(self.home());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, args: &[&str]) -> Output {
        self.feed(args, "")
    }

    pub fn feed(&self, args: &[&str], input: impl AsRef<[u8]> + Send) -> Output {
        let mut child = self.command(args).spawn().expect("the client is missing; run `make build`");
        let mut stdin = child.stdin.take().unwrap();
        let output = thread::scope(|scope| {
            // The command may refuse its input before it has read all of it.
            scope.spawn(move || stdin.write_all(input.as_ref()).ok());
            child.wait_with_output().unwrap()
        });
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Output { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Output {
    #[track_caller]
    pub fn succeeded(self) -> Self {
        assert_eq!((self.status, &*self.stderr), (0, ""));
        self
    }

    pub fn rows(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| line.parse().unwrap()).collect()
    }

    pub fn json(&self) -> Value {
        self.stdout.parse().unwrap()
    }
}
