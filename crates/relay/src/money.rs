//! Exact amounts of US dollars.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::storage::Value;

/// In billionths of a dollar.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Money(u64);

impl Money {
    pub const ZERO: Self = Self(0);
    /// A million dollars. Sums of a few of these still pass through JavaScript exactly.
    const MAX: Self = Self(10u64.pow(15));

    pub const fn thousandths(thousandths: u64) -> Self {
        Self(thousandths * 1_000_000)
    }

    /// The cost of `tokens` at this price per million, rounded up.
    pub fn per_million(self, tokens: u64) -> Self {
        let cost = (u128::from(self.0) * u128::from(tokens)).div_ceil(1_000_000);
        Self(u64::try_from(cost).unwrap_or(u64::MAX)).min(Self::MAX)
    }

    pub fn plus(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }

    pub fn minus(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

/// `5`, `0.10`, `.5`
impl FromStr for Money {
    type Err = ();

    fn from_str(dollars: &str) -> Result<Self, ()> {
        let (whole, fraction) = dollars.split_once('.').unwrap_or((dollars, ""));
        let is_decimal = dollars != "." && whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit());
        let billionths = format!("{whole}{fraction:0<9.9}").parse().ok().filter(|_| is_decimal);
        billionths.map(Self).filter(|&amount| amount <= Self::MAX).ok_or(())
    }
}

impl From<Money> for Value<'_> {
    fn from(amount: Money) -> Self {
        Self::Integer(amount.0.min(1 << 53) as i64)
    }
}
