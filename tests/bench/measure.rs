//! CPU time and memory of other processes.

use std::{
    ffi::OsStr,
    fs,
    process::{Command, Stdio},
};

use harness::Relay;
use wait4::Wait4;

pub const ROUNDS: usize = 5;

pub struct Usage {
    pub seconds: f64,
    pub peak_bytes: u64,
}

/// The first argument that makes this program run another and print what it used. A child's peak memory counts that of
/// its parent, so the parent has to be a fresh process.
pub const AS_PARENT: &str = "--as-parent";

/// The median of several runs of a program and its arguments.
pub fn command(words: &[impl AsRef<OsStr>]) -> Usage {
    let run = || {
        let output = Command::new(std::env::current_exe().unwrap()).arg(AS_PARENT).args(words).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        let (seconds, peak_bytes) = serde_json::from_slice(&output.stdout).unwrap();
        Usage { seconds, peak_bytes }
    };
    let mut runs: Vec<Usage> = (0..ROUNDS).map(|_| run()).collect();
    runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    runs.swap_remove(ROUNDS / 2)
}

pub fn run_as_parent(words: &[String]) {
    let child = Command::new(&words[0]).args(&words[1..]).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
    let usage = child.unwrap().wait4().unwrap();
    // Both scanners have a status of their own for "found something".
    assert!(matches!(usage.status.code(), Some(0 | 1 | 200)), "{words:?} ended with {}", usage.status);
    println!("[{}, {}]", (usage.rusage.utime + usage.rusage.stime).as_secs_f64(), usage.rusage.maxrss);
}

/// The CPU seconds that workerd, with all its threads, spends while `work` runs.
pub fn workerd(relay: &Relay, work: impl FnOnce()) -> f64 {
    let children = fs::read_to_string(format!("/proc/{0}/task/{0}/children", relay.parent_id())).unwrap();
    let is_workerd = |id: &&str| fs::read_to_string(format!("/proc/{id}/comm")).unwrap().trim() == "workerd";
    let id = children.split_whitespace().find(is_workerd).unwrap();
    let seconds = || {
        let stat = fs::read_to_string(format!("/proc/{id}/stat")).unwrap();
        // `utime` and `stime`, in hundredths of a second.
        stat.split(' ').skip(13).take(2).map(|ticks| ticks.parse::<f64>().unwrap()).sum::<f64>() / 100.0
    };
    let before = seconds();
    work();
    seconds() - before
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
