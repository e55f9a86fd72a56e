//! Solving with no search, by a table of short words (Minkwitz, 1998).
//!
//! The positions are put right one at a time. For each there is a word for every place that its
//! label can be in, which brings that label home and keeps the earlier ones. The table is learnt by
//! multiplying words and *sifting* the product: wherever it is no better than the word in the table,
//! that step is undone, and what is left is tried at the next position.

use std::sync::Arc;

use fastrand::Rng;
use foldhash::HashSet;

use super::mapping::{Alphabet, MOST_POSITIONS, Wide, Word, compose, identity, image};

/// The longest word that is kept at first, and the longest that is ever kept.
const FIRST_LIMIT: usize = 8;
const LAST_LIMIT: usize = 1 << 13;

/// How many products are tried between two reviews of the table, for each word in it.
const TRIES_A_WORD: usize = 8;
const FEWEST_TRIES: usize = 256;

/// A table with a gap fails at least half of all random states.
const STATES_TESTED: usize = 48;

/// Learning ends when the words have shrunk by less than one part in this many since a review.
const LEAST_GAIN: usize = 100;

/// How many partial solutions are kept from one position to the next, and how many steps are tried
/// before each word, to give them a choice.
const WIDTH: usize = 32;

/// Where labels are alike, a choice among them may leave the last positions impossible.
const ATTEMPTS: usize = 16;

/// The words that leave all earlier positions alone, and bring another label to `point`.
struct Level {
    point: u8,
    words: Vec<Word>,
    /// For each place, which word brings its label.
    word_from: [Option<u8>; MOST_POSITIONS],
}

pub(super) struct Words {
    alphabet: Arc<Alphabet>,
    levels: Vec<Level>,
    /// Longer words are dropped. It grows until the table is complete.
    limit: usize,
    is_complete: bool,
    is_settled: bool,
    pub tries: usize,
    next_review: usize,
    /// The steps of all the words, at the last review.
    total: usize,
    random: Rng,
}

impl Words {
    /// An empty table, for putting the positions right in the order of `base`.
    pub fn new(alphabet: Arc<Alphabet>, base: &[u8]) -> Self {
        let level = |&point: &u8| Level {
            point,
            words: Vec::new(),
            word_from: [None; MOST_POSITIONS],
        };
        Self {
            next_review: alphabet.sources.len() + FEWEST_TRIES,
            is_settled: alphabet.sources.is_empty(),
            alphabet,
            levels: base.iter().map(level).collect(),
            limit: FIRST_LIMIT,
            is_complete: false,
            tries: 0,
            total: usize::MAX,
            random: Rng::with_seed(0),
        }
    }

    /// Tries one product, and says whether more are worth trying.
    pub fn learn(&mut self) -> bool {
        if self.is_settled {
            return false;
        }
        let product = match self.tries < self.alphabet.sources.len() {
            true => self.alphabet.spell(&[self.tries as u16]),
            false => self.random_product(),
        };
        self.sift(product);
        self.tries += 1;
        if self.tries == self.next_review {
            self.review();
        }
        true
    }

    fn random_product(&mut self) -> Word {
        let depth = self.random.usize(..self.levels.len());
        let deeper = self.random.usize(depth..self.levels.len());
        let word = self.short_word(depth);
        let kind = self.random.u8(..4);
        let first = match kind {
            0 => self.short_word(depth),
            1 => self.short_word(deeper),
            _ => self.random_step(),
        };
        let mut product = first.clone();
        self.alphabet.append(&mut product, &word);
        // A word that moves few labels does the same to others between a step and its inverse.
        if kind == 3
            && let Some(undo) = self.alphabet.inverse(&first)
        {
            self.alphabet.append(&mut product, &undo);
        }
        product
    }

    fn random_step(&mut self) -> Word {
        let step = self.random.usize(..self.alphabet.sources.len());
        self.alphabet.spell(&[step as u16])
    }

    /// The shorter of two random words at `depth`, or any step if there is none.
    fn short_word(&mut self, depth: usize) -> Word {
        let words = &self.levels[depth].words;
        let two = [(); 2].map(|()| self.random.choice(words));
        let shorter = two.into_iter().flatten().min_by_key(|it| it.letters.len());
        shorter.cloned().unwrap_or_else(|| self.random_step())
    }

    fn sift(&mut self, mut word: Word) {
        for level in &mut self.levels {
            if image(&word.sources, level.point) == level.point {
                continue;
            }
            if word.letters.len() > self.limit {
                return;
            }
            if level.keep_if_shorter(&word)
                && let Some(inverse) = self.alphabet.inverse(&word)
            {
                level.keep_if_shorter(&inverse);
            }
            match level.word_that_mends(&word.sources) {
                Some(mend) => self.alphabet.append(&mut word, mend),
                None => return,
            }
        }
    }

    fn review(&mut self) {
        let words = self.levels.iter().flat_map(|level| &level.words);
        let lengths = Vec::from_iter(words.map(|word| word.letters.len()));
        self.is_complete = self.is_complete || self.solves_random_states();
        self.next_review += FEWEST_TRIES + TRIES_A_WORD * lengths.len();
        if !self.is_complete {
            self.limit = LAST_LIMIT.min(self.limit + self.limit / 4);
            return;
        }
        let total: usize = lengths.iter().sum();
        self.is_settled = self.total - total <= total / LEAST_GAIN;
        self.total = total;
        self.limit = lengths.into_iter().max().unwrap_or(0);
    }

    fn solves_random_states(&mut self) -> bool {
        let positions = self.alphabet.positions;
        let mut walk = identity();
        (0..STATES_TESTED).all(|_| {
            // An even number of steps would hide a gap in the odd states.
            for _ in 0..self.random.usize(1..=2 * self.levels.len()) {
                let depth = self.random.usize(..self.levels.len());
                let factor = match self.random.bool() {
                    true => self.short_word(depth),
                    false => self.random_step(),
                };
                walk = compose(&walk, &factor.sources, positions);
            }
            let mend = |state: Wide, level: &Level| match level.word_that_mends(&state) {
                Some(word) => Some(compose(&state, &word.sources, positions)),
                None => (image(&state, level.point) == level.point).then_some(state),
            };
            self.levels.iter().try_fold(walk, mend).is_some()
        })
    }

    /// Steps that turn `labels` into `goal`, once the table is complete.
    pub fn solve(&self, labels: &Wide, goal: &Wide) -> Option<Vec<u16>> {
        let attempts = if self.is_complete { ATTEMPTS } else { 0 };
        (0..attempts).find_map(|attempt| self.attempt(labels, goal, attempt * attempt))
    }

    /// A beam search down the levels, where each length is blurred by up to `noise`.
    fn attempt(&self, labels: &Wide, goal: &Wide, noise: usize) -> Option<Vec<u16>> {
        let alphabet = &self.alphabet;
        let mut random = Rng::with_seed(noise as u64);
        let nothing = alphabet.spell(&[]);
        let mut openings = vec![nothing.clone()];
        openings.extend((0..alphabet.sources.len()).map(|step| alphabet.spell(&[step as u16])));
        let mut beam = vec![nothing.clone()];
        for level in &self.levels {
            let wanted = image(goal, level.point);
            let mut choices = Vec::new();
            for so_far in &beam {
                for opening in openings.iter().take(WIDTH) {
                    for word in level.words.iter().chain([&nothing]) {
                        let parts = [so_far, opening, word];
                        let source = |place, part: &&Word| image(&part.sources, place);
                        if image(labels, parts.iter().rfold(level.point, source)) == wanted {
                            let length: usize = parts.iter().map(|part| part.letters.len()).sum();
                            choices.push((length + random.usize(..=noise), parts));
                        }
                    }
                }
            }
            choices.sort_by_key(|&(length, _)| length);
            let join = |(_, [so_far, opening, word]): (_, [&Word; 3])| {
                let mut joined = so_far.clone();
                alphabet.append(&mut joined, opening);
                alphabet.append(&mut joined, word);
                joined
            };
            let mut seen = HashSet::default();
            let joined = choices.into_iter().map(join);
            beam = Vec::from_iter(joined.filter(|it| seen.insert(it.sources)).take(WIDTH));
            openings.retain(|opening| image(&opening.sources, level.point) == level.point);
        }
        beam.retain(|word| compose(labels, &word.sources, alphabet.positions) == *goal);
        let solutions = beam.into_iter().map(|word| word.letters);
        solutions.min_by_key(Vec::len)
    }
}

impl Level {
    fn keep_if_shorter(&mut self, word: &Word) -> bool {
        let place = usize::from(image(&word.sources, self.point));
        match self.word_from[place].map(|known| &mut self.words[usize::from(known)]) {
            Some(known) if known.letters.len() <= word.letters.len() => return false,
            Some(known) => known.clone_from(word),
            None => {
                self.word_from[place] = Some(self.words.len() as u8);
                self.words.push(word.clone());
            }
        }
        true
    }

    /// The word that brings back what `sources` took away from the point.
    fn word_that_mends(&self, sources: &Wide) -> Option<&Word> {
        let place = sources.iter().position(|&from| from == self.point)?;
        Some(&self.words[usize::from(self.word_from[place]?)])
    }
}
