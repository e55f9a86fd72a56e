//! The numbers that a closure may give, and the types that they are kept in.

use std::fmt::{Debug, Display};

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
