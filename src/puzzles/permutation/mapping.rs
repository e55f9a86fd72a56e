//! Permutations as arrays that give the image of each point, and words whose letters are
//! permutations: what they do, how to undo them, and which letters merge.

use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;

use crate::plugin::Shuffles;

/// The most positions that a byte can number.
pub(super) const MOST_POSITIONS: usize = 256;

/// A byte for every position that there can be.
pub(super) type Wide = [u8; MOST_POSITIONS];

pub(super) fn identity<const N: usize>() -> [u8; N] {
    std::array::from_fn(|point| point as u8)
}

/// The first of `bytes`, and then the identity.
pub(super) fn resized<const N: usize>(bytes: &[u8]) -> [u8; N] {
    let mut mapping = identity();
    let shared = bytes.len().min(N);
    mapping[..shared].copy_from_slice(&bytes[..shared]);
    mapping
}

/// `items` once each position has taken the one at its source.
pub(super) fn rearranged<T: Clone>(items: &[T], sources: &Wide) -> Vec<T> {
    Vec::from_iter((0..items.len()).map(|at| items[usize::from(sources[at])].clone()))
}

pub(super) fn copies<T: PartialEq>(items: &[T], item: &T) -> usize {
    items.iter().filter(|&other| other == item).count()
}

/// Scatters the bits of a number. Stored tables depend on it.
pub(super) fn scatter(number: u64) -> u64 {
    let number = number.wrapping_add(0x9E37_79B9_7F4A_7C15);
    let number = (number ^ number >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let number = (number ^ number >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    number ^ number >> 31
}

/// `outer` applied to the result of `inner`. Both must fix every point from `points` on.
pub(super) fn compose(outer: &Wide, inner: &Wide, points: usize) -> Wide {
    let mut product = *inner;
    for point in &mut product[..points] {
        *point = image(outer, *point);
    }
    product
}

#[inline(always)]
pub(super) fn inverse<const N: usize>(mapping: &[u8; N], points: usize) -> [u8; N] {
    let mut inverse = *mapping;
    for (point, &image) in mapping[..points].iter().enumerate() {
        inverse[usize::from(image) % N] = point as u8;
    }
    inverse
}

/// The remainder changes nothing, and spares the check of the index.
#[inline(always)]
pub(super) fn image<const N: usize>(mapping: &[u8; N], point: u8) -> u8 {
    mapping[usize::from(point) % N]
}

/// The cycles through `points`, those of one point included.
pub(super) fn cycles_through(points: &[u8], mapping: &Wide) -> Vec<Vec<u8>> {
    let mut seen = [false; MOST_POSITIONS];
    let cycle_from = |&first: &u8| -> Vec<u8> {
        let round = std::iter::successors(Some(first), |&at| Some(image(mapping, at)));
        let is_new = |&at: &u8| !std::mem::replace(&mut seen[usize::from(at)], true);
        round.take_while(is_new).collect()
    };
    let cycles = points.iter().map(cycle_from);
    cycles.filter(|cycle| !cycle.is_empty()).collect()
}

/// The cycles of the points that move.
pub(super) fn cycles(mapping: &Wide) -> Vec<Vec<u8>> {
    let moving = (0..=u8::MAX).filter(|&point| image(mapping, point) != point);
    cycles_through(&Vec::from_iter(moving), mapping)
}

/// After how many turns these `cycles` are all back, or the highest number.
pub(super) fn order(cycles: &[Vec<u8>]) -> usize {
    cycles.iter().fold(1, |order: usize, cycle| {
        let mut multiples = (1..=cycle.len()).map(|times| order.saturating_mul(times));
        let common = multiples.find(|multiple| multiple % cycle.len() == 0);
        common.unwrap_or(usize::MAX)
    })
}

pub(super) fn shuffles<const N: usize>(sources: &[Wide]) -> Shuffles<N> {
    Shuffles::new(sources.iter().map(|it| resized(it))).expect("no point past `N` moves")
}

/// Letters in a row, and the position that each position then takes its label from.
#[derive(Clone)]
pub(super) struct Word {
    pub sources: Wide,
    pub letters: Vec<u16>,
}

/// What two letters in a row come to.
#[derive(Clone, Copy)]
enum Pair {
    Cancels,
    Makes(u16),
    Commutes,
    Stays,
}

pub(super) struct Alphabet {
    /// For each letter, the position that each position takes its label from.
    pub sources: Vec<Wide>,
    pub positions: usize,
    pub is_reversible: bool,
    letters: HashMap<Wide, u16>,
    inverses: Vec<Option<u16>>,
    /// Only those that have been met, since there may be a billion.
    pairs: Mutex<HashMap<[u16; 2], Pair>>,
}

impl Alphabet {
    pub fn new(sources: Vec<Wide>, positions: usize) -> Self {
        let letters: HashMap<_, _> = sources.iter().copied().zip(0..=u16::MAX).collect();
        let undo = |letter| letters.get(&inverse(letter, positions)).copied();
        Self {
            is_reversible: sources.iter().all(|letter| undo(letter).is_some()),
            inverses: sources.iter().map(undo).collect(),
            pairs: Mutex::default(),
            sources,
            positions,
            letters,
        }
    }

    /// For each letter, the position that each position sends its label to.
    pub fn targets(&self) -> Vec<Wide> {
        Vec::from_iter(self.sources.iter().map(|it| inverse(it, self.positions)))
    }

    /// The letter that does before `rotation` what `letter` does after it.
    pub fn before(&self, rotation: &Wide, letter: u16) -> Option<u16> {
        let both = compose(rotation, &self.sources[usize::from(letter)], self.positions);
        let before = compose(&both, &inverse(rotation, self.positions), self.positions);
        self.letters.get(&before).copied()
    }

    /// Whether `rotation` turns each letter into another.
    pub fn is_kept_by(&self, rotation: &Wide) -> bool {
        (0..self.sources.len()).all(|letter| self.before(rotation, letter as u16).is_some())
    }

    /// What playing `letters` in turn does.
    pub fn product(&self, letters: &[u16]) -> Wide {
        let sources = letters.iter().map(|&it| &self.sources[usize::from(it)]);
        let then = |so_far, next| compose(&so_far, next, self.positions);
        sources.fold(identity(), then)
    }

    pub fn spell(&self, letters: &[u16]) -> Word {
        Word {
            sources: self.product(letters),
            letters: self.merged(letters),
        }
    }

    /// The inverse of each of `letters`, from the last to the first.
    pub fn undo(&self, letters: &[u16]) -> Option<Vec<u16>> {
        let inverses = letters.iter().map(|&it| self.inverses[usize::from(it)]);
        inverses.rev().collect()
    }

    pub fn inverse(&self, word: &Word) -> Option<Word> {
        Some(Word {
            letters: self.undo(&word.letters)?,
            sources: inverse(&word.sources, self.positions),
        })
    }

    /// Adds `tail` to `word`, less the letters that cancel or merge where they meet.
    pub fn append(&self, word: &mut Word, tail: &Word) {
        word.sources = compose(&word.sources, &tail.sources, self.positions);
        let absorbed = |&&next: &&u16| self.absorb(&mut word.letters, next);
        let count = tail.letters.iter().take_while(absorbed).count();
        word.letters.extend_from_slice(&tail.letters[count..]);
    }

    /// `letters` with any two joined that make one or none, so that `R L R2` is `R' L`.
    pub fn merged(&self, letters: &[u16]) -> Vec<u16> {
        let mut merged = Vec::new();
        for &next in letters {
            if !self.absorb(&mut merged, next) {
                merged.push(next);
            }
        }
        merged
    }

    /// Joins `next` with one of `letters` that it can get next to, if there is such a one.
    fn absorb(&self, letters: &mut Vec<u16>, next: u16) -> bool {
        for at in (0..letters.len()).rev() {
            match self.pair([letters[at], next]) {
                Pair::Cancels => drop(letters.remove(at)),
                Pair::Makes(both) => letters[at] = both,
                // Past its own like there is nothing that would not have merged with that.
                Pair::Commutes if letters[at] != next => continue,
                _ => return false,
            }
            return true;
        }
        false
    }

    fn pair(&self, pair: [u16; 2]) -> Pair {
        let mut pairs = self.pairs.lock().unwrap_or_else(PoisonError::into_inner);
        *pairs.entry(pair).or_insert_with(|| {
            let [first, second] = pair.map(|letter| &self.sources[usize::from(letter)]);
            let both = compose(first, second, self.positions);
            match self.letters.get(&both) {
                _ if both == identity() => Pair::Cancels,
                Some(&letter) => Pair::Makes(letter),
                None if both == compose(second, first, self.positions) => Pair::Commutes,
                None => Pair::Stays,
            }
        })
    }
}
