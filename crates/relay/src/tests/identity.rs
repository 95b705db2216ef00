use chrono::TimeDelta;
use lazaretto_protocol::{Code, api, signature::Stamp};

use super::rig::Rig;
use crate::{agent::Command, storage::Storage};

fn describe(rig: &Rig, stamp: &Stamp) -> Result<(), Code> {
    rig.ask::<api::Agent>("alice", stamp.clone(), Command::Describe).map(drop)
}

#[test]
fn a_nonce_is_remembered_for_as_long_as_its_signature_is_current() {
    let mut rig = Rig::new("embedded");
    let stamp = Stamp { created: rig.now.timestamp() + 300, ..rig.stamp() };
    assert_eq!(describe(&rig, &stamp), Ok(()));
    for (seconds, code) in [(600, Code::Replay), (1, Code::ClockSkew)] {
        rig.now += TimeDelta::seconds(seconds);
        rig.agent("alice").sweep().unwrap();
        assert_eq!(describe(&rig, &stamp), Err(code));
    }
    assert!(rig.objects["alice"].run("SELECT nonce FROM nonces", &[]).unwrap().is_empty());
}

#[test]
fn a_request_from_the_future_does_not_work_when_its_time_comes() {
    let mut rig = Rig::new("embedded");
    let stamp = Stamp { created: rig.now.timestamp() + 3600, ..rig.stamp() };
    assert_eq!(describe(&rig, &stamp), Err(Code::ClockSkew));
    rig.now += TimeDelta::hours(1);
    rig.agent("alice").sweep().unwrap();
    assert_eq!(describe(&rig, &stamp), Err(Code::Replay));
}

#[test]
fn a_signatures_own_expiry_is_honoured() {
    let rig = Rig::new("embedded");
    assert_eq!(describe(&rig, &Stamp { expires: Some(rig.now.timestamp() - 1), ..rig.stamp() }), Err(Code::ClockSkew));
}
