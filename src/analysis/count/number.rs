//! A number of solutions.

use std::fmt;
use std::iter::Sum;

use num_bigint::BigUint;

/// A whole number of any size, or infinity. It displays in decimal, or as `infinite`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Count(pub(super) Option<BigUint>);

impl Count {
    /// Whether a cycle of moves that cost nothing makes the solutions endless.
    pub fn is_infinite(&self) -> bool {
        self.0.is_none()
    }

    /// The number, if it fits.
    pub fn to_u128(&self) -> Option<u128> {
        self.0.as_ref()?.try_into().ok()
    }
}

impl From<u128> for Count {
    fn from(number: u128) -> Self {
        Self(Some(number.into()))
    }
}

impl Sum for Count {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        Self(counts.map(|count| count.0).sum())
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Some(number) => number.fmt(f),
            None => f.pad("infinite"),
        }
    }
}
