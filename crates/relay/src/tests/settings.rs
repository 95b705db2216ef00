use super::rig::settings;
use crate::{Money, settings::Settings};

#[test]
fn dollars_are_exact() {
    for (written, thousandths) in [("5", 5_000), ("0.10", 100), (".5", 500), (" 2. ", 2_000)] {
        assert_eq!(settings(&[("DAILY_SPEND_CAP_USD", written)]).daily_cap, Money::thousandths(thousandths));
    }
}

#[test]
fn a_bad_variable_is_named_and_its_value_is_not() {
    let faults = [
        ("DAILY_SPEND_CAP_USD", "-17"),
        ("DAILY_SPEND_CAP_USD", "1e3"),
        ("DAILY_SPEND_CAP_USD", "1,5"),
        ("MODEL_URL", "localhost:11434"),
        ("MODEL_TIMEOUT_SECONDS", "601"),
        ("REGISTRATION", "yes"),
    ];
    for (name, value) in faults {
        let variable = |asked: &str| {
            (asked == name).then_some(value).or((asked == "QUARANTINE").then_some("OpenAI")).map(String::from)
        };
        let error = Settings::read(variable).err().unwrap().to_string();
        assert!(error.contains(name) && !error.contains(value), "{error}");
    }
}
