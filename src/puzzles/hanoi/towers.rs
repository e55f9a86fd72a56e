//! How the discs' pegs are laid out in words, and so ranked, moved and exchanged.
//!
//! Inside the puzzle, pegs count from 0 and discs from the smallest. Between any two pegs, only the
//! smaller of their top discs can move.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;

use crate::puzzles::bits::Bits;
use crate::{Ranking, Symmetry};

/// Which peg each disc is on. [`Hanoi::pegs`](super::Hanoi::pegs) reads it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Towers<const WORDS: usize = 1>(pub(super) [u64; WORDS]);

impl<const WORDS: usize> Hash for Towers<WORDS> {
    #[inline(always)]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        Bits(self.0).hash(hasher);
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    pub pegs: usize,
    pub discs: usize,
    /// The width of each disc's field.
    bits: usize,
    /// How many discs a word holds.
    pub per_word: usize,
    /// The lowest bit of each field in the first word.
    low_bits: u64,
}

impl Layout {
    pub fn new(pegs: usize, discs: usize) -> Self {
        let bits = pegs.next_power_of_two().ilog2() as usize;
        let per_word = 64 / bits;
        let fields = 0..discs.min(per_word);
        Self {
            pegs,
            discs,
            bits,
            per_word,
            low_bits: fields.map(|disc| 1 << (disc * bits)).sum(),
        }
    }

    pub fn words(&self) -> usize {
        self.discs.div_ceil(self.per_word)
    }

    /// Up to and including the largest disc's field.
    pub fn bits_in_use(&self) -> usize {
        self.discs / self.per_word * 64 + self.discs % self.per_word * self.bits
    }

    /// How many states there are, if a `u64` can say.
    pub fn states(&self) -> Option<u64> {
        (self.pegs as u64).checked_pow(self.discs as u32)
    }

    /// The word and the first bit of a disc's field, in a state of so many `words`.
    #[inline(always)]
    fn field(&self, disc: usize, words: usize) -> (usize, usize) {
        match words {
            1 => (0, disc * self.bits),
            _ => (disc / self.per_word, disc % self.per_word * self.bits),
        }
    }
}

impl<const WORDS: usize> Towers<WORDS> {
    pub(super) fn new(layout: &Layout, pegs: impl IntoIterator<Item = u8>) -> Self {
        let put = |towers: Self, (disc, peg)| towers.moved(layout, disc, 0, peg);
        pegs.into_iter().enumerate().fold(Self([0; WORDS]), put)
    }

    #[inline(always)]
    pub(super) fn peg(&self, layout: &Layout, disc: usize) -> u8 {
        let (word, bit) = layout.field(disc, WORDS);
        (self.0[word] >> bit & ((1 << layout.bits) - 1)) as u8
    }

    #[inline(always)]
    fn moved(mut self, layout: &Layout, disc: usize, from: u8, to: u8) -> Self {
        let (word, bit) = layout.field(disc, WORDS);
        self.0[word] ^= u64::from(from ^ to) << bit;
        self
    }

    /// Whether the fields are the digits of the rank as they stand.
    #[inline(always)]
    fn is_dense(layout: &Layout) -> bool {
        WORDS == 1 && layout.pegs == 1 << layout.bits
    }

    /// The rank of some of the discs, as if there were no others.
    #[inline(always)]
    pub(super) fn rank_of(&self, layout: &Layout, discs: Range<usize>) -> u64 {
        if Self::is_dense(layout) {
            let kept = u64::MAX >> (64 - discs.end * layout.bits);
            return (self.0[0] & kept) >> (discs.start * layout.bits);
        }
        let digits = discs.map(|disc| u64::from(self.peg(layout, disc)));
        digits.rfold(0, |rank, digit| rank * layout.pegs as u64 + digit)
    }

    /// Works on every disc at once. A move flips one or both of a disc's two bits, and each flip pairs
    /// the pegs off: the smallest disc moves within its own pair, and one disc within the other.
    #[inline(always)]
    pub(super) fn on_four_pegs(self, layout: &Layout, mut visit: impl FnMut(Transfer, Self)) {
        let (word, low_bits) = (self.0[0], layout.low_bits);
        // With the pegs renamed so that the smallest disc is on 0, each other pair is one mask.
        let renamed = word ^ ((word & 3) * low_bits);
        let (low, high) = (renamed & low_bits, renamed >> 1 & low_bits);
        // A macro, since a closure called six times might not be inlined.
        macro_rules! flip_smallest {
            ($discs:expr, $flip:literal) => {
                let discs: u64 = $discs;
                if discs != 0 {
                    let from = (word >> discs.trailing_zeros()) as u8 & 3;
                    let next = word ^ ((discs & discs.wrapping_neg()) * $flip);
                    let to = from ^ $flip;
                    visit(Transfer { from, to }, Towers([next; WORDS]));
                }
            };
        }
        flip_smallest!(1, 1);
        flip_smallest!(1, 2);
        flip_smallest!(1, 3);
        flip_smallest!(high, 1);
        flip_smallest!(low, 2);
        flip_smallest!(low ^ high, 3);
    }

    /// Goes up from the smallest disc. The first one met on a peg is its top, and may go to any peg
    /// not met yet.
    #[inline(always)]
    pub(super) fn on_any_pegs(self, layout: &Layout, mut visit: impl FnMut(Transfer, Self)) {
        let (mut met, mut open) = (Pegs::EMPTY, layout.pegs);
        for disc in 0..layout.discs {
            let from = self.peg(layout, disc);
            if met.contains(from.into()) {
                continue;
            }
            met.insert(from.into());
            for to in 0..layout.pegs as u8 {
                if !met.contains(to.into()) {
                    visit(Transfer { from, to }, self.moved(layout, disc, from, to));
                }
            }
            open -= 1;
            if open == 1 {
                break;
            }
        }
    }
}

impl<const WORDS: usize> Ranking<Towers<WORDS>> for Layout {
    fn size(&self) -> u64 {
        self.states().unwrap_or(u64::MAX)
    }

    #[inline(always)]
    fn rank(&self, towers: &Towers<WORDS>) -> u64 {
        // The same test as picks the move generator, so that the compiler makes only one.
        if WORDS == 1 && self.pegs == 4 {
            return towers.0[0];
        }
        towers.rank_of(self, 0..self.discs)
    }

    #[inline(always)]
    fn unrank(&self, mut rank: u64) -> Towers<WORDS> {
        if Towers::<WORDS>::is_dense(self) {
            return Towers([rank; WORDS]);
        }
        let digit = |_| {
            let peg = rank % self.pegs as u64;
            rank /= self.pegs as u64;
            peg as u8
        };
        Towers::new(self, (0..self.discs).map(digit))
    }
}

/// The top disc of one peg going to another. It is written as `1-4`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Transfer {
    pub(super) from: u8,
    pub(super) to: u8,
}

impl Transfer {
    /// The peg that the disc leaves, counting from 1.
    pub fn from(self) -> usize {
        usize::from(self.from) + 1
    }

    /// The peg that the disc goes to, counting from 1.
    pub fn to(self) -> usize {
        usize::from(self.to) + 1
    }
}

impl fmt::Display for Transfer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.from(), self.to())
    }
}

impl fmt::Debug for Transfer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A set of pegs.
pub(super) type Pegs = Bits<4>;

/// Pegs that neither the start nor the goal uses are alike, and can change places.
#[derive(Clone, Debug)]
pub(super) struct SparePegs {
    layout: Layout,
    pegs: Vec<u8>,
    is_spare: Pegs,
}

impl SparePegs {
    /// Returns `None` unless at least two pegs are not among `used`.
    pub fn new(layout: Layout, used: &[u8]) -> Option<Self> {
        let pegs = Vec::from_iter((0..layout.pegs as u8).filter(|peg| !used.contains(peg)));
        let is_spare = pegs.iter().map(|&peg| peg.into()).collect();
        (pegs.len() > 1).then_some(Self {
            layout,
            pegs,
            is_spare,
        })
    }

    /// The towers with the spare pegs taken in order, from the largest disc down, and how many of
    /// those pegs hold a disc.
    #[inline(always)]
    fn renamed<const WORDS: usize>(&self, towers: &Towers<WORDS>) -> (Towers<WORDS>, usize) {
        let (mut renamed, mut met, mut count) = (*towers, [0; 64], 0);
        for disc in (0..self.layout.discs).rev() {
            let peg = towers.peg(&self.layout, disc);
            if self.is_spare.contains(peg.into()) {
                let place = met[..count].iter().position(|&it| it == peg);
                let place = place.unwrap_or(count);
                met[place] = peg;
                count = count.max(place + 1);
                renamed = renamed.moved(&self.layout, disc, peg, self.pegs[place]);
            }
        }
        (renamed, count)
    }
}

impl<const WORDS: usize> Symmetry<Towers<WORDS>> for SparePegs {
    fn representative(&self, towers: &Towers<WORDS>) -> Towers<WORDS> {
        self.renamed(towers).0
    }

    fn class_size(&self, towers: &Towers<WORDS>) -> Option<u64> {
        let choices = (1..=self.pegs.len() as u64).rev();
        let in_use = self.renamed(towers).1;
        choices.take(in_use).try_fold(1, u64::checked_mul)
    }
}
