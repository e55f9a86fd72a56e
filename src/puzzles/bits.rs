//! A set of squares that owns no heap, so that a state made of it is `Copy`.

use std::hash::{Hash, Hasher};
use std::ops::{BitAnd, BitOr, Sub};

/// A set of numbers below `64 * WORDS`. With one word, each operation is a single instruction.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Bits<const WORDS: usize>(pub [u64; WORDS]);

impl<const WORDS: usize> Bits<WORDS> {
    pub const CAPACITY: usize = 64 * WORDS;
    pub const EMPTY: Self = Self([0; WORDS]);

    /// The numbers below `count` that pass `test`.
    pub fn those(count: usize, test: impl Fn(usize) -> bool) -> Self {
        (0..count).filter(|&item| test(item)).collect()
    }

    #[inline(always)]
    pub fn only(item: usize) -> Self {
        Self::from_iter([item])
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        *self == Self::EMPTY
    }

    pub fn len(&self) -> u32 {
        self.iter().count() as u32
    }

    #[inline(always)]
    pub fn contains(&self, item: usize) -> bool {
        self.0[item / 64 % WORDS] >> (item % 64) & 1 == 1
    }

    #[inline(always)]
    pub fn insert(&mut self, item: usize) {
        self.0[item / 64 % WORDS] |= 1 << (item % 64);
    }

    #[inline(always)]
    pub fn remove(&mut self, item: usize) {
        self.0[item / 64 % WORDS] &= !(1 << (item % 64));
    }

    /// As `|`, without copying either set, which matters for wide ones.
    #[inline(always)]
    pub fn insert_all(&mut self, other: &Self) {
        (0..WORDS).for_each(|word| self.0[word] |= other.0[word]);
    }

    #[inline(always)]
    pub fn intersects(&self, other: &Self) -> bool {
        (0..WORDS).fold(0, |shared, word| shared | self.0[word] & other.0[word]) != 0
    }

    /// The set without `from`, and with `to`.
    #[inline(always)]
    pub fn moved(mut self, from: usize, to: usize) -> Self {
        self.remove(from);
        self.insert(to);
        self
    }

    /// The numbers `n` for which `n + offset` is in the set. The offset is from 1 to 63 either way.
    #[inline(always)]
    pub fn seen_from(self, offset: isize) -> Self {
        let by = offset.unsigned_abs() as u32;
        let word = |index: usize| self.0.get(index).copied().unwrap_or(0);
        Self(std::array::from_fn(|index| {
            if offset > 0 {
                word(index) >> by | word(index + 1) << (64 - by)
            } else {
                word(index) << by | word(index.wrapping_sub(1)) >> (64 - by)
            }
        }))
    }

    #[inline(always)]
    pub fn first(&self) -> Option<usize> {
        self.iter().next()
    }

    /// Removes the smallest item.
    #[inline(always)]
    pub fn pop(&mut self) -> Option<usize> {
        self.first().inspect(|&item| self.remove(item))
    }

    /// The items, smallest first.
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = usize> + Clone {
        let (mut word, mut rest) = (0, self.0[0]);
        std::iter::from_fn(move || {
            while rest == 0 {
                word += 1;
                rest = *self.0.get(word)?;
            }
            let item = 64 * word + rest.trailing_zeros() as usize;
            rest &= rest - 1;
            Some(item)
        })
    }
}

macro_rules! word_by_word {
    ($operator:ident, $method:ident, |$left:ident, $right:ident| $word:expr) => {
        impl<const WORDS: usize> $operator for Bits<WORDS> {
            type Output = Self;

            #[inline(always)]
            fn $method(mut self, other: Self) -> Self {
                let combine = |$left: u64, $right: u64| $word;
                (0..WORDS).for_each(|word| self.0[word] = combine(self.0[word], other.0[word]));
                self
            }
        }
    };
}
word_by_word!(BitOr, bitor, |left, right| left | right);
word_by_word!(BitAnd, bitand, |left, right| left & right);
word_by_word!(Sub, sub, |left, right| left & !right);

// Hashing the array would hash its length too, and take the hasher's slow path for bytes.
impl<const WORDS: usize> Hash for Bits<WORDS> {
    #[inline(always)]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.iter().for_each(|&word| hasher.write_u64(word));
    }
}

impl<const WORDS: usize> FromIterator<usize> for Bits<WORDS> {
    #[inline(always)]
    fn from_iter<I: IntoIterator<Item = usize>>(items: I) -> Self {
        let mut set = Self::EMPTY;
        items.into_iter().for_each(|item| set.insert(item));
        set
    }
}

impl<const WORDS: usize> std::fmt::Debug for Bits<WORDS> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}
