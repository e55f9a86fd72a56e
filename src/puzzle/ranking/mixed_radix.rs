//! Digits that each have their own base, as on a clock.

use super::Ranking;

/// Numbers the tuples whose `i`th digit is below `radices[i]`. The first digit changes fastest.
///
/// Digits may be ranks themselves, which joins several rankings into one. For states that are
/// arrays of bytes, with a radix of at most 256 for each, it is a [`Ranking`] as it stands.
///
/// ```
/// use puzzle_search::ranking::MixedRadix;
///
/// let clock = MixedRadix::new([60, 60, 24]).unwrap();
/// assert_eq!(clock.count(), 86_400);
/// assert_eq!(clock.rank_of([5, 1, 0]), 65);
/// assert!(clock.digits(65).eq([5, 1, 0]));
/// ```
#[derive(Clone, Debug)]
pub struct MixedRadix {
    radices: Vec<u64>,
    count: u64,
}

impl MixedRadix {
    /// Returns `None` if a radix is zero or the tuples do not fit a `u64`.
    pub fn new(radices: impl IntoIterator<Item = u64>) -> Option<Self> {
        let radices: Vec<u64> = radices.into_iter().collect();
        let count = radices
            .iter()
            .try_fold(1u64, |count, &radix| count.checked_mul(radix))?;
        (count > 0).then_some(Self { radices, count })
    }

    /// How many tuples there are.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The number of a tuple.
    #[inline]
    pub fn rank_of(&self, digits: impl IntoIterator<Item = u64>) -> u64 {
        let mut weight = 1;
        let mut rank = 0u64;
        for (digit, radix) in digits.into_iter().zip(&self.radices) {
            rank = rank.wrapping_add(digit.wrapping_mul(weight));
            weight *= radix;
        }
        rank
    }

    /// The tuple numbered `rank`.
    #[inline]
    pub fn digits(&self, mut rank: u64) -> impl Iterator<Item = u64> {
        self.radices.iter().map(move |radix| {
            let digit = rank % radix;
            rank /= radix;
            digit
        })
    }
}

impl<const N: usize> Ranking<[u8; N]> for MixedRadix {
    fn size(&self) -> u64 {
        self.count
    }

    #[inline]
    fn rank(&self, state: &[u8; N]) -> u64 {
        self.rank_of(state.iter().map(|&digit| u64::from(digit)))
    }

    #[inline]
    fn unrank(&self, rank: u64) -> [u8; N] {
        let mut digits = self.digits(rank);
        std::array::from_fn(|_| digits.next().unwrap_or(0) as u8)
    }
}
