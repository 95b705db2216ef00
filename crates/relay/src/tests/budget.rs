use chrono::TimeDelta;
use lazaretto_protocol::Timestamp;
use proptest::prelude::*;

use super::rig::{Memory, seeded};
use crate::{
    Money,
    budget::{Budget, Denial, SCHEMA},
};

fn budget(storage: &Memory, minutes: i64) -> Budget<'_, Memory> {
    Budget { storage, daily_cap: Money::thousandths(100), now: Timestamp::UNIX_EPOCH + TimeDelta::minutes(minutes) }
}

fn denial(budget: &Budget<Memory>, thousandths: u64) -> Option<Denial> {
    budget.reserve(Money::thousandths(thousandths)).unwrap().err()
}

#[test]
fn an_unsettled_reservation_stays_charged_until_the_day_ends() {
    let storage = Memory::new(SCHEMA);
    let denials = [0, 1, 24 * 60 - 1, 24 * 60].map(|minutes| denial(&budget(&storage, minutes), 60));
    assert_eq!(denials, [None, Some(Denial::Busy), Some(Denial::Spent), None]);
}

#[test]
fn settling_twice_refunds_once() {
    let storage = Memory::new(SCHEMA);
    let budget = budget(&storage, 0);
    let reservation = serde_json::to_string(&budget.reserve(Money::thousandths(50)).unwrap().unwrap()).unwrap();
    for _ in 0..2 {
        budget.settle(serde_json::from_str(&reservation).unwrap(), Some(Money::thousandths(10))).unwrap();
    }
    assert_eq!([denial(&budget, 91), denial(&budget, 90)], [Some(Denial::Spent), None]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn what_could_have_been_billed_never_passes_the_cap(
        steps in prop::collection::vec((1..30u64, prop::option::of((0..=100u64, any::<bool>()))), 0..60),
    ) {
        let storage = Memory::new(SCHEMA);
        let budget = budget(&storage, 0);
        let (mut open, mut billed) = (Vec::new(), 0);
        for (amount, settlement) in steps {
            open.extend(budget.reserve(Money::thousandths(amount)).unwrap().map(|reservation| (reservation, amount)));
            if let Some(((percent, is_known), (reservation, amount))) = settlement.and_then(|outcome| Some((outcome, open.pop()?))) {
                let used = if is_known { amount * percent / 100 } else { amount };
                budget.settle(reservation, is_known.then_some(Money::thousandths(used))).unwrap();
                billed += used;
            }
            prop_assert!(billed + open.iter().map(|(_, amount)| amount).sum::<u64>() <= 100);
        }
    }
}
