//! Unordered choices, in the combinatorial number system.

use super::Ranking;

/// Numbers the ways to choose `chosen` items out of `0..items`.
///
/// For states that are `u64` bitboards it is a [`Ranking`] as it stands.
///
/// ```
/// use puzzle_search::ranking::Combinations;
///
/// let hands = Combinations::new(52, 5).unwrap();
/// assert_eq!(hands.count(), 2_598_960);
/// assert_eq!(hands.rank_of([0, 1, 2, 3, 5]), 1);
/// assert!(hands.items(1).eq([5, 3, 2, 1, 0]));
/// ```
#[derive(Clone, Debug)]
pub struct Combinations {
    /// Row `k` holds, for each item, what it adds to the rank as the `k`th smallest: C(item, k+1).
    binomials: Vec<u64>,
    row_len: usize,
    count: u64,
}

/// Rows are at least as long as a bitboard, so that any bit indexes them.
const BITBOARD: usize = 64;

/// Beyond this, the table would be slower than hashing the states.
const LARGEST_TABLE: usize = 1 << 22;

impl Combinations {
    /// Returns `None` if `chosen` exceeds `items`, their product exceeds four million, or the
    /// choices do not fit a `u64`.
    pub fn new(items: usize, chosen: usize) -> Option<Self> {
        let row_len = items.max(BITBOARD);
        if chosen > items || row_len.checked_mul(chosen)? > LARGEST_TABLE {
            return None;
        }
        // Entries that saturate belong to no choice, as long as the count itself fits.
        let mut binomials = Vec::with_capacity(row_len * chosen);
        let mut count = 1;
        for row in 0..chosen {
            let mut sum = 0u64;
            for item in 0..row_len {
                binomials.push(sum);
                let above = match row {
                    0 => 1,
                    _ => binomials[(row - 1) * row_len + item],
                };
                sum = sum.saturating_add(above);
                if item + 1 == items {
                    count = sum;
                }
            }
        }
        (count < u64::MAX).then_some(Self {
            binomials,
            row_len,
            count,
        })
    }

    /// How many choices there are.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The number of a choice, whose items come smallest first.
    #[inline]
    pub fn rank_of(&self, ascending: impl IntoIterator<Item = usize>) -> u64 {
        let rows = self.binomials.chunks_exact(self.row_len);
        rows.zip(ascending).map(|(row, item)| row[item]).sum()
    }

    /// The items of the choice numbered `rank`, largest first.
    #[inline]
    pub fn items(&self, mut rank: u64) -> impl Iterator<Item = usize> {
        self.binomials.rchunks_exact(self.row_len).map(move |row| {
            let item = row.partition_point(|&binomial| binomial <= rank) - 1;
            rank -= row[item];
            item
        })
    }
}

impl Ranking<u64> for Combinations {
    fn size(&self) -> u64 {
        self.count
    }

    #[inline(always)]
    fn rank(&self, bitboard: &u64) -> u64 {
        let mut rest = *bitboard;
        let mut rank = 0;
        for row in self.binomials.as_chunks::<BITBOARD>().0 {
            rank += row[rest.trailing_zeros() as usize % BITBOARD];
            rest &= rest.wrapping_sub(1);
        }
        rank
    }

    #[inline]
    fn unrank(&self, rank: u64) -> u64 {
        self.items(rank)
            .fold(0, |bitboard, item| bitboard | 1 << (item % BITBOARD))
    }
}
