//! CPU time and memory of other processes.

use std::{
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

/// The median of several runs.
pub fn command(command: &mut Command) -> Usage {
    let mut run = || {
        let usage =
            command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap().wait4().unwrap();
        // Both scanners have a status of their own for "found something".
        assert!(matches!(usage.status.code(), Some(0 | 1 | 200)), "{command:?} ended with {}", usage.status);
        Usage { seconds: (usage.rusage.utime + usage.rusage.stime).as_secs_f64(), peak_bytes: usage.rusage.maxrss }
    };
    let mut runs: Vec<Usage> = (0..ROUNDS).map(|_| run()).collect();
    runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    runs.swap_remove(ROUNDS / 2)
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
