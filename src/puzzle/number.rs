//! The numbers that a closure may give, and the types that they are kept in.
//!
//! One may turn out to be invalid, as a negative cost or a NaN is. An engine has no way to fail in
//! the middle of a move. So the first fault is kept, and the search asks for it when it ends.

use std::fmt::{Debug, Display};
use std::sync::OnceLock;

use super::{Cost, Costs, Heuristic, forward};

/// Any of Rust's integer types, `f32` or `f64`.
pub trait Number: Copy + Debug + Display + Send + Sync + Convert {}

pub trait Convert: Copy {
    const IS_REAL: bool;

    /// A real number loses its fraction, unless that is a rounding error short of 1.
    fn to_integer(self) -> i128;

    fn to_real(self) -> f64;

    fn distance_to(self, other: Self) -> Self;

    #[inline(always)]
    fn is_finite_number(&self) -> bool {
        !Self::IS_REAL || self.to_real().is_finite()
    }
}

/// A number that is kept as a `K`.
///
/// `K` is a parameter and not an associated type, so that the compiler knows it even for a literal
/// such as `3` or `0.5`, whose own type is settled last.
#[diagnostic::on_unimplemented(message = "`{Self}` is not an integer type, `f32` or `f64`")]
pub trait CostAs<K>: Number {}

/// As [`CostAs`], for what a move earns.
#[diagnostic::on_unimplemented(message = "`{Self}` is not an integer type, `f32` or `f64`")]
pub trait RewardAs<K>: Number {}

pub trait Integer: Number {}

pub trait Real: Number {}

impl<T: Integer> CostAs<u32> for T {}
impl<T: Real> CostAs<f64> for T {}
impl<T: Integer> RewardAs<i64> for T {}
impl<T: Real> RewardAs<f64> for T {}

/// A type that numbers are kept in.
pub trait Kept: Number {
    fn of(number: impl Number) -> Option<Self>;
}

impl Kept for u32 {
    #[inline(always)]
    fn of(number: impl Number) -> Option<Self> {
        number.to_integer().try_into().ok()
    }
}

impl Kept for i64 {
    #[inline(always)]
    fn of(number: impl Number) -> Option<Self> {
        Some(number.to_integer().clamp(i64::MIN.into(), i64::MAX.into()) as i64)
    }
}

impl Kept for f64 {
    #[inline(always)]
    fn of(number: impl Number) -> Option<Self> {
        Some(number.to_real())
    }
}

#[diagnostic::on_unimplemented(message = "a value is an `i64` or an `f64`, not `{Self}`")]
pub trait Value: Kept + PartialOrd {}

impl Value for i64 {}
impl Value for f64 {}

#[inline(always)]
fn widened(integer: impl TryInto<i128>) -> i128 {
    integer.try_into().unwrap_or(i128::MAX)
}

#[inline(always)]
fn truncated(real: impl Into<f64>) -> i128 {
    ((real.into() + 1e-6) as i64).into()
}

macro_rules! numbers {
    ($kind:ident, $is_real:literal, $to_integer:expr, $($number:ty),*) => {$(
        impl Number for $number {}

        impl $kind for $number {}

        impl Convert for $number {
            const IS_REAL: bool = $is_real;

            #[inline(always)]
            fn to_integer(self) -> i128 {
                $to_integer(self)
            }

            #[inline(always)]
            fn to_real(self) -> f64 {
                self as f64
            }

            fn distance_to(self, other: Self) -> Self {
                self.max(other) - self.min(other)
            }
        }
    )*};
}

numbers! {
    Integer, false, widened,
    u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize
}

numbers! {
    Real, true, truncated,
    f32, f64
}

pub enum Fault {
    Cost(String),
    Estimate(String),
    /// The numbers outgrew an adapter's unit, which is no fault of the rules.
    UnitTooFine,
}

#[derive(Default)]
pub struct Faults(OnceLock<Fault>);

impl Faults {
    #[inline(always)]
    pub fn first(&self) -> Option<&Fault> {
        self.0.get()
    }

    #[cold]
    pub fn refuse(&self, fault: impl FnOnce() -> Fault) {
        self.0.get_or_init(fault);
    }

    /// Passes on an estimate or a bound, and refuses one that is not finite.
    #[inline(always)]
    pub fn finite<T: Number>(&self, what: &str, state: &impl Debug, number: T) -> T {
        if !number.is_finite_number() {
            self.refuse(move || Fault::Estimate(not_finite(what, state, number.to_real())));
        }
        number
    }

    /// The cost of a move from `state` as a `K`, unless it does not fit one.
    #[inline(always)]
    pub fn kept<K: Kept>(&self, state: &impl Debug, cost: impl Number) -> Option<K> {
        let kept = K::of(cost);
        if kept.is_none() {
            self.refuse(|| Fault::Cost(out_of_range(state)));
        }
        kept
    }
}

fn out_of_range(state: &dyn Debug) -> String {
    let most = u32::MAX;
    format!("a move from {state:?} costs less than 0 or more than {most}")
}

pub(super) fn not_finite(what: &str, state: &dyn Debug, number: f64) -> String {
    format!("{what} {state:?} is {number}, not a finite number")
}

/// A closure that gives costs, or a heuristic, which reports these faults.
pub(super) struct Checked<'a, T>(pub &'a Faults, pub T);

impl<S, M, F: Fn(&S, &M) -> Cost + Sync> Costs<S, M> for Checked<'_, F> {
    fn cost(&self, state: &S, played: &M) -> u32 {
        self.1(state, played).try_into().unwrap_or(u32::MAX)
    }

    #[inline(always)]
    fn wide_cost(&self, state: &S, played: &M) -> Cost {
        self.1(state, played)
    }

    fn fault(&self) -> Option<String> {
        match self.0.first()? {
            Fault::Cost(message) | Fault::Estimate(message) => Some(message.clone()),
            Fault::UnitTooFine => None,
        }
    }
}

impl<S, H: Heuristic<S>> Heuristic<S> for Checked<'_, H> {
    forward! {
        to self.1;
        fn estimate(&self, state: &S) -> Cost;
        fn is_consistent(&self) -> bool;
    }

    fn fault(&self) -> Option<String> {
        match self.0.first()? {
            Fault::Estimate(message) => Some(message.clone()),
            _ => None,
        }
    }
}
