//! Percentages that never round to a false 0 or 100.

use std::fmt;

use schemars::JsonSchema;
use serde::{Serialize, Serializer};

/// A share with one decimal. It is 100 only for all, and 0 only for none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, JsonSchema)]
#[schemars(inline)]
pub struct Percent(#[schemars(with = "f64")] u16);

impl Percent {
    pub const ZERO: Self = Self(0);

    /// `part` of `whole`, with halves rounded away from zero. `None` when `whole` is 0.
    pub fn of(part: usize, whole: usize) -> Option<Self> {
        let (part, whole) = (part as u128, whole as u128);
        let tenths = (part * 2000 + whole).checked_div(whole * 2)?;
        let tenths = tenths.clamp(u128::from(part > 0), 1000 - u128::from(part < whole));
        Some(Self(tenths as u16))
    }

    pub fn value(self) -> f64 {
        f64::from(self.0) / 10.0
    }

    /// The change in points since `before`.
    pub fn since(self, before: Self) -> f64 {
        (f64::from(self.0) - f64::from(before.0)) / 10.0
    }
}

impl fmt::Display for Percent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{:.1}%", self.value()))
    }
}

impl Serialize for Percent {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(self.value())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn percent(part: usize, whole: usize) -> Option<f64> {
        Percent::of(part, whole).map(Percent::value)
    }

    #[test]
    fn halves_round_away_from_zero() {
        assert_eq!(percent(1, 16), Some(6.3));
        assert_eq!(percent(1, 3), Some(33.3));
    }

    #[test]
    fn only_all_is_100_and_only_none_is_0() {
        assert_eq!(percent(99_999, 100_000), Some(99.9));
        assert_eq!(percent(1, 100_000), Some(0.1));
        assert_eq!(percent(7, 7), Some(100.0));
        assert_eq!(percent(0, 7), Some(0.0));
        assert_eq!(percent(0, 0), None);
    }
}
