//! Unordered choices, in the combinatorial number system.

use super::Ranking;

/// Numbers the ways to choose `chosen` items out of `0..items`.
///
/// For states that are `u64` bitboards, and so at most 64 items, it is a [`Ranking`] as it stands.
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
    /// One for the smallest item of a choice, one for the next, and so on.
    places: Vec<Place>,
    count: u64,
}

#[derive(Clone, Debug)]
struct Place {
    /// What each item adds to the rank in this place: a binomial coefficient. Past the last item
    /// come values that no rank reaches.
    values: Vec<u64>,
    /// The same for the items of a bitboard, and for none left, with no length to check.
    bit_values: [u64; 65],
    /// For the top bits of a rank, the least item that it could have here. A binary search would
    /// take most of the time of a breadth-first search.
    guesses: [u16; GUESSES],
    guess_shift: u32,
}

const GUESSES: usize = 512;

/// Beyond these, the tables would be slower than hashing the states.
const MOST_ITEMS: usize = u16::MAX as usize;
const LARGEST_TABLE: usize = 1 << 20;

impl Combinations {
    /// Returns `None` if `chosen` exceeds `items`, `items` exceeds 65,535, their product exceeds
    /// a million, or the choices do not fit a `u64`.
    pub fn new(items: usize, chosen: usize) -> Option<Self> {
        if chosen > items || items > MOST_ITEMS || items.checked_mul(chosen)? > LARGEST_TABLE {
            return None;
        }
        // Each row of binomials is the running sum of the one before. Those that saturate belong
        // to no choice, as long as the count itself fits.
        let mut binomials = vec![1u64; items + 1];
        let mut places = Vec::new();
        for place in 0..chosen {
            let mut sum = 0u64;
            for binomial in &mut binomials {
                let next = sum.saturating_add(*binomial);
                *binomial = std::mem::replace(&mut sum, next);
            }
            // Larger items are needed for the later places.
            let usable = items - (chosen - 1 - place);
            if binomials[usable] == u64::MAX {
                return None;
            }
            places.push(Place::new(&binomials[..=usable]));
        }
        let count = binomials[items];
        Some(Self { places, count })
    }

    /// How many choices there are.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The number of a choice, whose items come smallest first.
    #[inline]
    pub fn rank_of(&self, ascending: impl IntoIterator<Item = usize>) -> u64 {
        let places = self.places.iter().zip(ascending);
        let values = places.filter_map(|(place, item)| place.values.get(item));
        values.fold(0, |rank, &value| rank.wrapping_add(value))
    }

    /// The items of the choice numbered `rank`, largest first.
    #[inline]
    pub fn items(&self, rank: u64) -> impl Iterator<Item = usize> {
        let mut rank = rank.min(self.count - 1);
        self.places.iter().rev().map(move |place| {
            let mut item =
                usize::from(place.guesses[(rank >> place.guess_shift) as usize % GUESSES]);
            while place.values[item + 1] <= rank {
                item += 1;
            }
            rank -= place.values[item];
            item
        })
    }
}

impl Place {
    fn new(values: &[u64]) -> Self {
        let ranks = values[values.len() - 1];
        let guess_shift = u64::BITS - (ranks / GUESSES as u64).leading_zeros();
        let least_item = |top_bits: usize| {
            let least_rank = (top_bits as u64) << guess_shift;
            (values.partition_point(|&value| value <= least_rank) - 1) as u16
        };
        Self {
            values: values.to_vec(),
            bit_values: std::array::from_fn(|item| values.get(item).copied().unwrap_or(0)),
            guesses: std::array::from_fn(least_item),
            guess_shift,
        }
    }
}

impl Ranking<u64> for Combinations {
    fn size(&self) -> u64 {
        self.count
    }

    #[inline(always)]
    fn rank(&self, bitboard: &u64) -> u64 {
        let mut bits = *bitboard;
        let mut value_in = |place: &Place| {
            let item = bits.trailing_zeros() as usize;
            bits &= bits.wrapping_sub(1);
            place.bit_values[item]
        };
        // A known length lets the compiler unroll the loop, which is all of it for a small army.
        match self.places.split_first_chunk::<4>() {
            Some((first, [])) => first.iter().map(value_in).sum(),
            Some((first, [fifth, rest @ ..])) => {
                let five = first.iter().map(&mut value_in).sum::<u64>() + value_in(fifth);
                rest.iter().fold(five, |rank, place| rank + value_in(place))
            }
            None => self.places.iter().map(value_in).sum(),
        }
    }

    #[inline(always)]
    fn unrank(&self, rank: u64) -> u64 {
        self.items(rank)
            .fold(0, |bitboard, item| bitboard | 1 << (item % 64))
    }
}
