//! Runs the Worker in `build/` on the real workerd, with real Durable Objects and D1. Only a model is ever scripted.

mod agent;
mod cli;
pub mod model;
mod relay;

use std::{
    path::{Path, PathBuf},
    thread,
    time::{Duration, Instant},
};

pub use agent::{Agent, Answer, exchange};
pub use cli::{Cli, Output};
pub use relay::{Relay, files_under};

/// A path in the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().join(path)
}

/// Polls until `probe` has a result. The deadline only keeps a failing test from hanging.
#[track_caller]
pub fn eventually<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(240);
    let mut pause = Duration::from_millis(10);
    loop {
        if let Some(result) = probe() {
            return result;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        thread::sleep(pause);
        pause = (pause * 2).min(Duration::from_millis(250));
    }
}

/// Runs `work` for each number below `count`, all at once.
pub fn at_once<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let (start, work) = (&std::sync::Barrier::new(count), &work);
    thread::scope(|scope| {
        let spawn = |number| {
            scope.spawn(move || {
                start.wait();
                work(number)
            })
        };
        let threads: Vec<_> = (0..count).map(spawn).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

/// Made at run time, so that the repository holds nothing that looks like a credential.
pub fn fake_api_key() -> String {
    let mut random = fastrand::Rng::with_seed(7);
    format!("sk-proj-{}", String::from_iter((0..48).map(|_| random.alphanumeric())))
}
