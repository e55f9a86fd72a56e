//! Sets of squares, a bit each. With one word, every operation is a single instruction.

use std::hash::{Hash, Hasher};
use std::ops::{BitAnd, BitOr, BitXor, Not};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Bitboard<const WORDS: usize>(pub [u64; WORDS]);

impl<const WORDS: usize> Bitboard<WORDS> {
    pub const EMPTY: Self = Self([0; WORDS]);

    #[inline(always)]
    pub fn of(square: usize) -> Self {
        let mut board = Self::EMPTY;
        board.0[square / 64 % WORDS] = 1 << (square % 64);
        board
    }

    #[inline(always)]
    pub fn contains(self, square: usize) -> bool {
        self.0[square / 64 % WORDS] >> (square % 64) & 1 == 1
    }

    /// The squares, lowest first.
    #[inline(always)]
    pub fn squares(self) -> impl Iterator<Item = usize> {
        let (mut index, mut word) = (0, self.0[0]);
        std::iter::from_fn(move || {
            while word == 0 {
                index += 1;
                word = *self.0.get(index)?;
            }
            let square = 64 * index + word.trailing_zeros() as usize;
            word &= word - 1;
            Some(square)
        })
    }

    /// The squares `s` for which `s + offset` is in the set. The offset is from 1 to 63 either way.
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
    fn zip(self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        Self(std::array::from_fn(|index| {
            combine(self.0[index], other.0[index])
        }))
    }
}

// Hashing the array would hash its length too, and take the hasher's slow path for bytes.
impl<const WORDS: usize> Hash for Bitboard<WORDS> {
    #[inline(always)]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.iter().for_each(|&word| hasher.write_u64(word));
    }
}

impl<const WORDS: usize> FromIterator<usize> for Bitboard<WORDS> {
    #[inline(always)]
    fn from_iter<I: IntoIterator<Item = usize>>(squares: I) -> Self {
        squares
            .into_iter()
            .fold(Self::EMPTY, |board, square| board | Self::of(square))
    }
}

impl<const WORDS: usize> BitAnd for Bitboard<WORDS> {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        self.zip(other, u64::bitand)
    }
}

impl<const WORDS: usize> BitOr for Bitboard<WORDS> {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        self.zip(other, u64::bitor)
    }
}

impl<const WORDS: usize> BitXor for Bitboard<WORDS> {
    type Output = Self;

    #[inline(always)]
    fn bitxor(self, other: Self) -> Self {
        self.zip(other, u64::bitxor)
    }
}

impl<const WORDS: usize> Not for Bitboard<WORDS> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(self.0.map(u64::not))
    }
}
