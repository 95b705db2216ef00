//! The filter through its public interface.

#![cfg(test)]

mod cleaning;
mod corpus;
mod disguises;
mod facts;
mod fakes;
mod injection;
mod personal;
mod properties;
mod secrets;

use lazaretto_filter::{Class, leaks};

/// The rule and the text of each finding, going out.
fn found(text: &str) -> Vec<(&'static str, &str)> {
    leaks(text, &[]).into_iter().map(|finding| (finding.rule.id, &text[finding.range])).collect()
}

fn has_secret(text: &str) -> bool {
    leaks(text, &[]).iter().any(|finding| finding.rule.class == Class::Secret)
}

/// Fails with all the cases for which `holds` does not, and not only the first.
#[track_caller]
fn each<T: std::fmt::Debug>(cases: impl IntoIterator<Item = T>, holds: impl Fn(&T) -> bool) {
    let cases = Vec::from_iter(cases);
    let failures: Vec<_> = cases.iter().filter(|case| !holds(case)).map(|case| format!("{case:?}")).collect();
    assert!(
        !cases.is_empty() && failures.is_empty(),
        "{} of {}:\n{}",
        failures.len(),
        cases.len(),
        failures.join("\n")
    );
}
