//! Ranges as rankings of numbers, and tuples and arrays of rankings as rankings of their kind.
//!
//! A value outside its range gets the highest rank that there is, and keeps it through every
//! product, so that it is reported and never mistaken for another state. A size that overflows
//! likewise becomes the highest, which no engine tries to make a table for.

use std::ops::{Range, RangeInclusive};

use super::Ranking;

macro_rules! ranges {
    ($($number:ty)+) => {$(
        ranges!(@one $number, Range, |range| (range.start, range.end as i128));
        ranges!(@one $number, RangeInclusive, |range| (*range.start(), *range.end() as i128 + 1));
    )+};
    (@one $number:ty, $kind:ident, |$range:ident| ($first:expr, $end:expr)) => {
        impl Ranking<$number> for $kind<$number> {
            #[inline(always)]
            fn size(&self) -> u64 {
                let $range = self;
                ($end - $first as i128).clamp(0, u64::MAX.into()) as u64
            }

            #[inline(always)]
            fn rank(&self, number: &$number) -> u64 {
                let $range = self;
                if self.contains(number) { number.abs_diff($first) as u64 } else { u64::MAX }
            }

            #[inline(always)]
            fn unrank(&self, rank: u64) -> $number {
                let $range = self;
                $first.wrapping_add(rank as $number)
            }
        }
    };
}
ranges!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);

/// A rank that is being put together, from the part that changes fastest.
struct Digits {
    rank: u64,
    weight: u64,
}

impl Digits {
    const NONE: Self = Self { rank: 0, weight: 1 };

    #[inline(always)]
    fn and<S>(self, ranking: &impl Ranking<S>, part: &S) -> Self {
        Self {
            rank: self
                .rank
                .saturating_add(ranking.rank(part).saturating_mul(self.weight)),
            weight: self.weight.saturating_mul(ranking.size()),
        }
    }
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
        parts
            .fold(Digits::NONE, |digits, (ranking, part)| {
                digits.and(ranking, part)
            })
            .rank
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
                Digits::NONE$(.and(&self.$place, &state.$place))+.rank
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
