//! Gives a handle to a key, once and for good.

use std::net::IpAddr;

use data_encoding::HEXLOWER;
use lazaretto_protocol::{Code, Handle, KeyId, Problem, PublicKey, signature::Stamp};
use lazaretto_relay::storage::{Failure, Value};
use sha2::{Digest, Sha256};
use worker::Env;

use super::run;
use crate::platform;

const HOUR_MS: i64 = 3_600_000;
/// Anyone can send a registration, so none may make a row that lasts.
const LONGEST_NONCE_SECONDS: i64 = 86_400;

pub struct Applicant<'a> {
    pub handle: &'a Handle,
    pub key: PublicKey,
    /// As Cloudflare reports it. A client cannot set that header.
    pub address: Option<String>,
}

/// True if the handle is newly the key's, and false if it already was.
pub async fn claim(env: &Env, applicant: Applicant<'_>, stamp: &Stamp, per_hour: u32) -> Result<bool, Failure> {
    let now = platform::now().timestamp_millis();
    let (address, x) = (network(applicant.address.as_deref()), applicant.key.to_string());
    let (handle, keyid) = (|| applicant.handle.as_str().into(), || stamp.keyid.as_str().into());
    let statements = [
        ("UPDATE agents SET address = NULL WHERE address IS NOT NULL AND created_at <= ?", &[Value::Integer(now - HOUR_MS)][..]),
        (
            "INSERT INTO agents SELECT ?1, ?2, ?3, ?4
             WHERE (SELECT count(*) FROM agents WHERE address = ?4) < ?5 AND NOT EXISTS (SELECT 1 FROM keys WHERE keyid = ?2)
             ON CONFLICT DO NOTHING",
            &[handle(), keyid(), Value::Integer(now), address.as_str().into(), per_hour.into()],
        ),
        (
            "INSERT INTO keys SELECT keyid, handle, ?3 FROM agents WHERE handle = ?1 AND keyid = ?2 ON CONFLICT DO NOTHING",
            &[handle(), keyid(), x.as_str().into()],
        ),
        (
            "SELECT json_array(
                (SELECT json_array(keyid, created_at) FROM agents WHERE handle = ?1),
                (SELECT agent FROM keys WHERE keyid = ?2),
                (SELECT min(created_at) FROM agents WHERE address = ?3)) AS json",
            &[handle(), keyid(), address.as_str().into()],
        ),
    ];
    type Outcome = (Option<(KeyId, i64)>, Option<Handle>, Option<i64>);
    match run::<Outcome>(env, &statements).await?.pop().unwrap_or_default() {
        (Some((founder, created_at)), ..) if founder == stamp.keyid => Ok(created_at == now),
        (Some(_), ..) => {
            Err(Failure::refused(Code::HandleTaken, "another agent has this handle; choose a different one"))
        }
        (None, Some(_), _) => Err(Failure::refused(Code::KeyTaken, "this key is another agent's; make a new one")),
        (None, None, oldest) => {
            let wait = ((oldest.unwrap_or(now) + HOUR_MS - now) / 1000 + 1) as u32;
            let detail = format!("this address may register {per_hour} agents an hour; try again in {wait} seconds");
            Err(Problem::new(Code::RateLimited, detail).retry_after(wait).into())
        }
    }
}

pub async fn spend_nonce(env: &Env, stamp: &Stamp) -> Result<(), Failure> {
    let now = platform::now();
    let expires_at = stamp.last_second().min(now.timestamp() + LONGEST_NONCE_SECONDS);
    let statements = [
        ("DELETE FROM registration_nonces WHERE expires_at < ?", &[Value::Integer(now.timestamp())][..]),
        (
            "INSERT INTO registration_nonces VALUES (?, ?, ?) ON CONFLICT DO NOTHING RETURNING 'null' AS json",
            &[stamp.keyid.as_str().into(), stamp.nonce.as_str().into(), Value::Integer(expires_at)],
        ),
    ];
    run::<()>(env, &statements).await?.pop().ok_or_else(Stamp::replayed)?;
    Ok(stamp.check_time(now)?)
}

/// One subscriber has a whole IPv6 /64.
fn network(address: Option<&str>) -> String {
    let bytes = match address.and_then(|address| address.parse().ok()).map(|address: IpAddr| address.to_canonical()) {
        Some(IpAddr::V4(address)) => address.octets().to_vec(),
        Some(IpAddr::V6(address)) => address.octets()[..8].to_vec(),
        None => Vec::new(),
    };
    HEXLOWER.encode(&Sha256::digest(bytes)[..8])
}
