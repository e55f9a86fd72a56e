//! Ordered choices, numbered by their Lehmer code.

use super::Ranking;

/// Numbers, in dictionary order, the ways to list `length` different items out of `0..items`.
///
/// With `length == items` these are the permutations. With fewer, they are the places that a few
/// distinct pieces can stand in. For states that are arrays of `length` bytes it is a [`Ranking`]
/// as it stands.
///
/// ```
/// use puzzle_search::ranking::Permutations;
///
/// let orders = Permutations::new(3, 3).unwrap();
/// assert_eq!(orders.count(), 6);
/// assert_eq!(orders.rank_of([1, 2, 0]), 3);
/// assert!(orders.items(3).eq([1, 2, 0]));
/// ```
#[derive(Clone, Debug)]
pub struct Permutations {
    items: usize,
    /// For each place in the list, the number of ways to fill the places after it.
    weights: Vec<u64>,
    count: u64,
}

impl Permutations {
    /// Returns `None` if `length` exceeds `items`, `items` exceeds 256, or the lists do not fit
    /// a `u64`.
    pub fn new(items: usize, length: usize) -> Option<Self> {
        if length > items || items > 256 {
            return None;
        }
        let mut weights = vec![0; length];
        let mut count = 1u64;
        for place in (0..length).rev() {
            weights[place] = count;
            count = count.checked_mul((items - place) as u64)?;
        }
        Some(Self {
            items,
            weights,
            count,
        })
    }

    /// How many lists there are.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The number of a list.
    #[inline]
    pub fn rank_of(&self, list: impl IntoIterator<Item = u8>) -> u64 {
        let list = list.into_iter().zip(&self.weights);
        if self.items <= 16 {
            // Nibble `i` counts the unused items below `i`.
            let mut unused_below = NIBBLES_IN_ORDER;
            return list.fold(0, |rank, (item, weight)| {
                let shift = 4 * (item & 15);
                let digit = (unused_below >> shift) & 15;
                unused_below = unused_below.wrapping_sub(0x1111_1111_1111_1110 << shift);
                rank + digit * weight
            });
        }
        let mut earlier = [0u8; LONGEST];
        list.enumerate().fold(0, |rank, (place, (item, weight))| {
            let used_below = earlier[..place].iter().filter(|&&used| used < item).count();
            earlier[place] = item;
            let digit = u64::from(item).wrapping_sub(used_below as u64);
            rank.wrapping_add(digit.wrapping_mul(*weight))
        })
    }

    /// The list numbered `rank`.
    #[inline]
    pub fn items(&self, mut rank: u64) -> impl Iterator<Item = u8> {
        let mut unused = NIBBLES_IN_ORDER;
        let mut used_in_order = [0u8; LONGEST];
        self.weights.iter().enumerate().map(move |(place, weight)| {
            let mut item = (rank / weight) as u8;
            rank %= weight;
            if self.items <= 16 {
                let shift = 4 * (item & 15);
                let below = (1 << shift) - 1;
                item = (unused >> shift) as u8 & 15;
                unused = (unused & below) | ((unused >> 4) & !below);
                return item;
            }
            let mut slot = 0;
            while slot < place && used_in_order[slot] <= item {
                item = item.wrapping_add(1);
                slot += 1;
            }
            used_in_order.copy_within(slot..place, slot + 1);
            used_in_order[slot] = item;
            item
        })
    }
}

const NIBBLES_IN_ORDER: u64 = 0xFEDC_BA98_7654_3210;

/// No longer list can be numbered, since 21! does not fit a `u64`.
const LONGEST: usize = 20;

impl<const N: usize> Ranking<[u8; N]> for Permutations {
    fn size(&self) -> u64 {
        self.count
    }

    #[inline]
    fn rank(&self, state: &[u8; N]) -> u64 {
        self.rank_of(state.iter().copied())
    }

    #[inline]
    fn unrank(&self, rank: u64) -> [u8; N] {
        let mut items = self.items(rank);
        std::array::from_fn(|_| items.next().unwrap_or(0))
    }
}
