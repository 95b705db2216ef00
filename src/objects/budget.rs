//! The one object that keeps the day's model spend.

use lazaretto_protocol::Problem;
use lazaretto_relay::{
    Money,
    budget::{self, Call, Denial, Reservation},
    storage::{Failure, Fault, to_json},
};
use worker::{DurableObject, Env, Request, Response, State, durable_object};

use super::sql::Sqlite;
use crate::platform;

#[durable_object(fetch)]
pub struct Budget {
    storage: Result<Sqlite, Fault>,
    env: Env,
}

pub async fn reserve(env: &Env, amount: Money) -> Result<Result<Reservation, Denial>, Failure> {
    Ok(serde_json::from_str(&call(env, &Call::Reserve(amount)).await?).map_err(Fault::from)?)
}

pub async fn settle(env: &Env, reservation: Reservation, used: Option<Money>) -> Result<(), Failure> {
    let settle = Call::Settle(reservation, used);
    // Safe to repeat, and worth it: this is how the budget hears of an overrun.
    if call(env, &settle).await.is_ok() { Ok(()) } else { call(env, &settle).await.map(drop) }
}

async fn call(env: &Env, call: &Call) -> Result<String, Failure> {
    platform::in_time(super::call(env, "BUDGET", "budget", call)).await
}

impl DurableObject for Budget {
    fn new(state: State, env: Env) -> Self {
        Self { storage: Sqlite::open(&state, budget::SCHEMA), env }
    }

    async fn fetch(&self, request: Request) -> worker::Result<Response> {
        let answer = async {
            let call = super::read_call(request).await?;
            let budget = budget::Budget {
                storage: self.storage.as_ref().map_err(Fault::clone)?,
                daily_cap: platform::settings(&self.env).map_err(Problem::from)?.daily_cap,
                now: platform::now(),
            };
            Ok(match call {
                Call::Reserve(amount) => to_json(&budget.reserve(amount)?),
                Call::Settle(reservation, used) => to_json(&budget.settle(reservation, used)?),
            }?)
        };
        super::reply(answer.await)
    }
}
