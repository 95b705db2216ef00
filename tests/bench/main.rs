//! `make bench`: CPU time beside a floor or a peer, in one run. It reads `/proc`, so it needs Linux.

mod filter;
mod measure;
mod relay;
mod texts;

fn main() {
    let benchmarks: [(&str, fn()); 5] = [
        ("send", relay::send),
        ("scanner", filter::beside_kingfisher),
        ("workerd", filter::in_workerd),
        ("start", filter::start_up),
        ("growth", filter::growth),
    ];
    let chosen: Vec<String> = std::env::args().skip(1).collect();
    if chosen.first().is_some_and(|first| first == measure::AS_PARENT) {
        return measure::run_as_parent(&chosen[1..]);
    }
    let names = benchmarks.map(|(name, _)| name);
    assert!(chosen.iter().all(|name| names.contains(&&**name)), "ONLY takes some of {names:?}");
    for (name, run) in benchmarks {
        if chosen.is_empty() || chosen.iter().any(|chosen| chosen == name) {
            println!("\n# {name}");
            run();
        }
    }
}
