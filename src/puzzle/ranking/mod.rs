//! Numbering states, and the numberings that puzzles need again and again.
//!
//! A range ranks the numbers in it, and a tuple or array of rankings ranks tuples or arrays. So an
//! ordinary state takes one line, and [`Mapped`] takes a struct apart:
//!
//! ```
//! use puzzle_search::Ranking;
//! use puzzle_search::ranking::Mapped;
//!
//! let jugs = (0..=3, 0..=5);
//! assert_eq!((jugs.size(), jugs.rank(&(1u8, 2u8))), (24, 9));
//!
//! #[derive(Debug, PartialEq)]
//! struct Robot { at: [i32; 2], lit: bool }
//!
//! let robots = Mapped::new(
//!     ([-5..=5, -5..=5], 0..=1),
//!     |it: &Robot| (it.at, u8::from(it.lit)),
//!     |(at, lit)| Robot { at, lit: lit == 1 },
//! );
//! assert_eq!(robots.unrank(robots.size() - 1), Robot { at: [5, 5], lit: true });
//! ```
//!
//! | A state is made of | Use |
//! |---|---|
//! | Numbers within bounds | Ranges, in a tuple or an array |
//! | Flags, or the variants of an enum | [`Mapped`], to turn them into numbers |
//! | Pieces that are alike, on some of the squares | [`Combinations`] |
//! | Pieces that differ, each in a place of its own | [`Permutations`] |
//!
//! Each constructor returns `None` when the states are too many to number, which is what
//! [`Puzzle::ranking`](crate::Puzzle::ranking) should then return. What is not one of its states gets
//! an unspecified number, which `check` reports.

mod combinations;
mod permutations;

use std::ops::{Range, RangeInclusive};

use super::for_references_and_absent;

pub use combinations::Combinations;
pub use permutations::Permutations;

/// A different number below [`size`](Self::size) for each state, and the way back.
///
/// Numbers may go unused, though each one takes a few bits of memory. Breadth-first search runs
/// fastest when a move usually changes the number by little.
#[diagnostic::on_unimplemented(
    note = "ranges, and tuples and arrays of them, are rankings: see `puzzle_search::ranking`"
)]
pub trait Ranking<S>: Sync {
    /// How many numbers there are.
    fn size(&self) -> u64;

    /// The number of `state`.
    fn rank(&self, state: &S) -> u64;

    /// The state that [`rank`](Self::rank) numbered `rank`.
    fn unrank(&self, rank: u64) -> S;
}

for_references_and_absent! {
    Ranking<S>;
    fn size(&self) -> u64;
    fn rank(&self, state: &S) -> u64;
    fn unrank(&self, rank: u64) -> S;
}

/// Ranks or packs a state by turning it into something else, such as a tuple of its fields, and back.
#[derive(Clone, Copy, Debug)]
pub struct Mapped<Inner, To, From> {
    pub(crate) inner: Inner,
    pub(crate) to: To,
    pub(crate) from: From,
}

impl<Inner, To, From> Mapped<Inner, To, From> {
    /// `inner` ranks or packs what `to` gives, and `from` undoes `to`.
    #[inline(always)]
    pub fn new<S, T>(inner: Inner, to: To, from: From) -> Self
    where
        To: Fn(&S) -> T,
        From: Fn(T) -> S,
    {
        Self { inner, to, from }
    }
}

impl<S, T, Inner, To, From> Ranking<S> for Mapped<Inner, To, From>
where
    Inner: Ranking<T>,
    To: Fn(&S) -> T + Sync,
    From: Fn(T) -> S + Sync,
{
    #[inline(always)]
    fn size(&self) -> u64 {
        self.inner.size()
    }

    #[inline(always)]
    fn rank(&self, state: &S) -> u64 {
        self.inner.rank(&(self.to)(state))
    }

    #[inline(always)]
    fn unrank(&self, rank: u64) -> S {
        (self.from)(self.inner.unrank(rank))
    }
}

// A value outside its range gets the highest rank that there is, and keeps it through every
// product, so that it is reported and never mistaken for another state. A size that overflows
// likewise becomes the highest, which no engine tries to make a table for.
macro_rules! ranges {
    ($($number:ty)+) => {$(
        ranges!(@one $number, Range, |self| (self.start, self.end as i128));
        ranges!(@one $number, RangeInclusive, |self| (*self.start(), *self.end() as i128 + 1));
    )+};
    (@one $number:ty, $kind:ident, |$range:ident| ($first:expr, $end:expr)) => {
        impl Ranking<$number> for $kind<$number> {
            #[inline(always)]
            fn size(&$range) -> u64 {
                ($end - $first as i128).clamp(0, u64::MAX.into()) as u64
            }

            #[inline(always)]
            fn rank(&$range, number: &$number) -> u64 {
                if $range.contains(number) { number.abs_diff($first) as u64 } else { u64::MAX }
            }

            #[inline(always)]
            fn unrank(&$range, rank: u64) -> $number {
                $first.wrapping_add(rank as $number)
            }
        }
    };
}
ranges!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);

/// One rank from the rank and the size of each part, of which the first changes fastest.
#[inline(always)]
fn combined(parts: impl IntoIterator<Item = (u64, u64)>) -> u64 {
    let mut rank = 0_u64;
    let mut weight = 1;
    for (digit, size) in parts {
        rank = rank.saturating_add(digit.saturating_mul(weight));
        weight = size.saturating_mul(weight);
    }
    rank
}

/// Takes the part that changes fastest out of `rank`.
#[inline(always)]
fn take_digit<S>(rank: &mut u64, ranking: &impl Ranking<S>) -> S {
    let size = ranking.size().max(1);
    let digit = *rank % size;
    *rank /= size;
    ranking.unrank(digit)
}

impl<S, R: Ranking<S>, const N: usize> Ranking<[S; N]> for [R; N] {
    #[inline(always)]
    fn size(&self) -> u64 {
        self.iter().map(R::size).fold(1, u64::saturating_mul)
    }

    #[inline(always)]
    fn rank(&self, state: &[S; N]) -> u64 {
        let parts = self.iter().zip(state);
        combined(parts.map(|(ranking, part)| (ranking.rank(part), ranking.size())))
    }

    #[inline(always)]
    fn unrank(&self, mut rank: u64) -> [S; N] {
        std::array::from_fn(|place| take_digit(&mut rank, &self[place]))
    }
}

macro_rules! tuple {
    ($($place:tt $part:ident $ranking:ident)+) => {
        impl<$($part, $ranking: Ranking<$part>),+> Ranking<($($part,)+)> for ($($ranking,)+) {
            #[inline(always)]
            fn size(&self) -> u64 {
                1u64$(.saturating_mul(self.$place.size()))+
            }

            #[inline(always)]
            fn rank(&self, state: &($($part,)+)) -> u64 {
                combined([$((self.$place.rank(&state.$place), self.$place.size())),+])
            }

            #[inline(always)]
            fn unrank(&self, mut rank: u64) -> ($($part,)+) {
                ($(take_digit(&mut rank, &self.$place),)+)
            }
        }
    };
}
tuple!(0 A RA 1 B RB);
tuple!(0 A RA 1 B RB 2 C RC);
tuple!(0 A RA 1 B RB 2 C RC 3 D RD);
tuple!(0 A RA 1 B RB 2 C RC 3 D RD 4 E RE);
tuple!(0 A RA 1 B RB 2 C RC 3 D RD 4 E RE 5 F RF);
