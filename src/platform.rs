//! The clock, randomness, variables and errors of the runtime, in the relay's terms.

use std::{future::Future, pin::pin, time::Duration};

use futures_util::future::{Either, select};
use lazaretto_protocol::Timestamp;
use lazaretto_relay::{
    settings::{BadSetting, Settings},
    storage::{Failure, Fault},
};
use wasm_bindgen::JsValue;
use worker::{Date, Delay, Env, js_sys::Reflect};

pub fn now() -> Timestamp {
    Timestamp::from_timestamp_millis(Date::now().as_millis() as i64).unwrap_or_default()
}

pub fn random() -> Result<u128, Fault> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(fault)?;
    Ok(u128::from_le_bytes(bytes))
}

pub fn settings(env: &Env) -> Result<Settings, BadSetting> {
    Settings::read(|name| {
        let value = binding(env, name)?;
        // `wrangler.toml` can give a number without quotes. Anything else is passed on to be refused.
        value.as_string().or_else(|| Some(value.as_f64().map_or("?".to_owned(), |number| number.to_string())))
    })
}

pub fn binding(env: &Env, name: &str) -> Option<JsValue> {
    Reflect::get(env, &name.into()).ok().filter(|value| !value.is_null_or_undefined())
}

/// `None` if the deadline passes first.
pub async fn within<T>(deadline: Duration, work: impl Future<Output = T>) -> Option<T> {
    match select(pin!(work), pin!(Delay::from(deadline))).await {
        Either::Left((outcome, _)) => Some(outcome),
        Either::Right(_) => None,
    }
}

/// For D1 and other objects. Model calls have the operator's deadline.
pub async fn in_time<T>(work: impl Future<Output = Result<T, Failure>>) -> Result<T, Failure> {
    within(Duration::from_secs(30), work).await.unwrap_or_else(|| Err(fault("no answer in time").into()))
}

pub fn fault(error: impl ToString) -> Fault {
    Fault(error.to_string())
}

pub fn js_fault(error: JsValue) -> Fault {
    fault(worker::Error::from(error))
}
