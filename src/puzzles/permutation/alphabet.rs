//! Words whose letters are moves: what they do, how to undo them, and which letters merge.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use foldhash::fast::RandomState;

use super::mapping::{Wide, compose, identity, inverse};

/// Letters in a row, and the position that each position then takes its label from.
#[derive(Clone, Debug)]
pub(super) struct Word {
    pub sources: Wide,
    pub letters: Vec<u16>,
}

impl Word {
    pub fn empty() -> Self {
        Self {
            sources: identity(),
            letters: Vec::new(),
        }
    }
}

/// What two letters in a row come to.
#[derive(Clone, Copy, Debug)]
enum Pair {
    Cancels,
    Makes(u16),
    Commutes,
    Stays,
}

#[derive(Debug)]
pub(super) struct Alphabet {
    /// For each letter, the position that each position takes its label from.
    pub sources: Vec<Wide>,
    pub positions: usize,
    letters: HashMap<Wide, u16, RandomState>,
    inverses: Vec<Option<u16>>,
    /// Only those that have been met, since there may be a billion.
    pairs: Mutex<HashMap<[u16; 2], Pair, RandomState>>,
}

impl Alphabet {
    pub fn new(sources: Vec<Wide>, positions: usize) -> Self {
        let letters: HashMap<_, _, _> = sources.iter().copied().zip(0..=u16::MAX).collect();
        let undo = |letter| letters.get(&inverse(letter, positions)).copied();
        Self {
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

    /// The sources, with no padding after the last position.
    pub fn unpadded(&self) -> Vec<&[u8]> {
        Vec::from_iter(self.sources.iter().map(|it| &it[..self.positions]))
    }

    pub fn is_reversible(&self) -> bool {
        !self.inverses.contains(&None)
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

    pub fn word(&self, letter: usize) -> Word {
        Word {
            sources: self.sources[letter],
            letters: vec![letter as u16],
        }
    }

    pub fn spell(&self, letters: &[u16]) -> Word {
        let then =
            |so_far, &it: &u16| compose(&so_far, &self.sources[usize::from(it)], self.positions);
        Word {
            sources: letters.iter().fold(identity(), then),
            letters: self.merged(letters.iter().copied()),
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
    pub fn merged(&self, letters: impl IntoIterator<Item = u16>) -> Vec<u16> {
        let mut merged = Vec::new();
        for next in letters {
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
