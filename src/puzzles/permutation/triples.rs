//! Solving by cycles of three pieces, for a group too large for a table of [`words`](super::words).
//!
//! Some power of a short word usually cycles just three pieces. A breadth-first search from those
//! three finds the *setup* that brings any other three to their places, where the same cycle puts
//! one or two of them right. No setup is undone until the end, so moves need no inverses: the labels
//! are sorted as they would stand without the setups, and then all of those are undone at once.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::sync::Arc;

use fastrand::Rng;

use super::mapping::{Alphabet, Wide, Word, compose, cycles, image, inverse, order};
use super::pieces::Pieces;

/// The states of a longer solution would take hundreds of megabytes.
pub(super) const LONGEST_SOLUTION: usize = 1 << 20;

/// How many random words are tried to choose one, and how many letters each has at most.
const WORDS_TRIED: usize = 1 << 13;
const LONGEST_WORD: usize = 16;

/// The most letters whose repeats count as one run.
const LONGEST_UNIT: usize = 4;

/// The moves that are tried on triples in one call: some microseconds' worth.
const MOVES_A_CALL: usize = 1 << 11;

/// The moves that may be played on whole states for one solution: some tens of milliseconds' worth.
const MOST_WORK: usize = 1 << 18;

/// Three positions. In a cycle each takes its label from the next.
type Triple = [u8; 3];

pub(super) struct Triples {
    steps: Arc<Alphabet>,
    /// How many moves each step takes.
    costs: Vec<usize>,
    /// Where each of the first steps, which are single moves, sends every position.
    moves: Vec<Wide>,
    pieces: Pieces,
    cycles: Vec<(Triple, Word)>,
    /// For each triple, one more than the length of its setup, or 0 if it has none yet.
    distances: Vec<u16>,
    frontier: VecDeque<Triple>,
    /// The cheapest cycle with no setup among the last `tries` words: its cost, triple and steps.
    next: Option<(usize, Triple, Vec<u16>)>,
    tries: usize,
    random: Rng,
}

impl Triples {
    pub fn new(steps: Arc<Alphabet>, costs: Vec<usize>, pieces: Pieces) -> Self {
        let mut moves = steps.targets();
        moves.truncate(costs.partition_point(|&cost| cost == 1));
        Self {
            steps,
            costs,
            moves,
            pieces,
            cycles: Vec::new(),
            distances: Vec::new(),
            frontier: VecDeque::new(),
            next: None,
            tries: 0,
            random: Rng::with_seed(0),
        }
    }

    /// Looks for a cycle, then for its setups, and so on. Says whether there is more to do.
    pub fn learn(&mut self) -> bool {
        if !self.frontier.is_empty() {
            (0..MOVES_A_CALL.div_ceil(self.moves.len())).for_each(|_| self.expand());
        } else if self.tries < WORDS_TRIED {
            self.tries += 1;
            // Steps of many moves are seldom worth their cost, but some cycles need them.
            let word = self.random_word([self.moves.len(), self.costs.len()][self.tries % 2]);
            self.next = self.better_cycle(word).or(self.next.take());
        } else if let Some((_, triple, steps)) = self.next.take() {
            self.cycles.push((triple, self.steps.spell(&steps)));
            self.distances.resize(self.steps.positions.pow(3), 0);
            self.reach(triple, 1);
            self.tries = 0;
        } else {
            return false;
        }
        true
    }

    /// A word of the first `steps`.
    fn random_word(&mut self, steps: usize) -> Word {
        let length = self.random.usize(..=LONGEST_WORD);
        let letters = Vec::from_iter((0..length).map(|_| self.random.usize(..steps) as u16));
        self.steps.spell(&letters)
    }

    fn cost(&self, steps: &[u16]) -> usize {
        steps.iter().map(|&it| self.costs[usize::from(it)]).sum()
    }

    /// The power of `root` that has order three, if it moves only three pieces and beats the last.
    fn better_cycle(&self, root: Word) -> Option<(usize, Triple, Vec<u16>)> {
        let mut moving = cycles(&root.sources);
        let order = order(&moving);
        let times = order.is_multiple_of(3).then_some(order / 3)?;
        let cost = times.saturating_mul(self.cost(&root.letters));
        moving.retain(|cycle| !times.is_multiple_of(cycle.len()));
        let first = moving.first()?;
        let triple = [0, 1, 2].map(|turns| first[turns * (times % first.len()) % first.len()]);
        let piece = self.pieces.piece(triple[0]);
        let is_better = cost < self.next.as_ref().map_or(LONGEST_SOLUTION, |it| it.0);
        let is_of_three = moving.concat().len() == 3 * piece.len() && !piece.contains(&triple[1]);
        let is_wanted = is_better && is_of_three && self.distance(triple) == 0;
        is_wanted.then(|| (cost, triple, root.letters.repeat(times)))
    }

    fn index(&self, triple: Triple) -> usize {
        let [first, second, third] = triple.map(usize::from);
        (first * self.steps.positions + second) * self.steps.positions + third
    }

    fn distance(&self, triple: Triple) -> u16 {
        self.distances.get(self.index(triple)).map_or(0, |&it| it)
    }

    fn reach(&mut self, triple: Triple, distance: u16) {
        let index = self.index(triple);
        if self.distances[index] == 0 {
            self.distances[index] = distance;
            self.frontier.push_back(triple);
        }
    }

    fn expand(&mut self) {
        if let Some(triple) = self.frontier.pop_front()
            && let Some(distance) = self.distance(triple).checked_add(1)
        {
            for index in 0..self.moves.len() {
                let before = triple.map(|at| image(&self.steps.sources[index], at));
                self.reach(before, distance);
            }
        }
    }

    /// Steps that turn `labels` into `goal`, putting the positions right in the order of `base`.
    pub fn solve(&mut self, labels: &Wide, goal: &Wide, base: &[u8]) -> Option<Vec<u16>> {
        // Cycles leave the last two pieces to luck, which another opening changes.
        let mut work = 0;
        while work < MOST_WORK && !self.cycles.is_empty() {
            let mut path = self.random_word(self.moves.len());
            let setups = self.sort(labels, goal, base, &mut path);
            let end = |start, word: &Word| compose(start, &word.sources, self.steps.positions);
            if end(labels, &path) == end(goal, &setups) {
                return Some([path.letters, self.undo(&setups)?].concat());
            }
            work += self.steps.positions + base.len() + setups.letters.len();
        }
        None
    }

    /// Adds setups and cycles to `path` for as long as they help, and returns the setups alone.
    fn sort(&self, labels: &Wide, goal: &Wide, base: &[u8], path: &mut Word) -> Word {
        let positions = self.steps.positions;
        let mut setups = self.steps.spell(&[]);
        let mut free = self.pieces.orbits.concat();
        for &point in base {
            // A piece that is turned in its own place must first be taken out by any cycle.
            for _ in 0..2 {
                let places = inverse(&setups.sources, positions);
                let sources = compose(&path.sources, &places, positions);
                let fits =
                    |from: u8, to: u8| image(labels, image(&sources, from)) == image(goal, to);
                if fits(point, point) {
                    break;
                }
                let nearest = |seconds: &mut dyn Iterator<Item = &u8>| {
                    let all = seconds.flat_map(|&it| free.iter().map(move |&third| [it, third]));
                    let rated = all.map(|[second, third]| {
                        let triple = [point, second, third].map(|at| image(&places, at));
                        let mended = 1 + u32::from(fits(third, second));
                        (2 * u32::from(self.distance(triple)) / mended, triple)
                    });
                    rated.filter(|&(moves_each, _)| moves_each > 0).min()
                };
                let best = nearest(&mut free.iter().filter(|&&it| fits(it, point)))
                    .or_else(|| nearest(&mut free.iter()));
                let Some((setup, cycle)) = best.and_then(|(_, triple)| self.setup(triple)) else {
                    return setups;
                };
                self.steps.append(&mut setups, &setup);
                self.steps.append(path, &setup);
                self.steps.append(path, cycle);
            }
            free.retain(|other| !self.pieces.companions(point).contains(other));
        }
        setups
    }

    /// The moves that take the labels on `triple` to some cycle, and that cycle.
    fn setup(&self, mut triple: Triple) -> Option<(Word, &Word)> {
        let mut setup = Vec::new();
        for left in (1..self.distance(triple)).rev() {
            let after = |index: usize| triple.map(|at| image(&self.moves[index], at));
            let index = (0..self.moves.len()).find(|&it| self.distance(after(it)) == left)?;
            triple = after(index);
            setup.push(index as u16);
        }
        let (_, cycle) = self.cycles.iter().find(|(it, _)| *it == triple)?;
        Some((self.steps.spell(&setup), cycle))
    }

    /// Undoes `word` by its inverses, or where those are dear by playing on until it comes round.
    fn undo(&mut self, word: &Word) -> Option<Vec<u16>> {
        let is_cheap = |undo: &Vec<u16>| self.cost(undo) <= LONGEST_WORD * undo.len();
        self.steps.undo(&word.letters).filter(is_cheap).or_else(|| {
            let ways = [self.undo_each_run(&word.letters), self.undo_whole(word)];
            ways.into_iter().flatten().min_by_key(|it| self.cost(it))
        })
    }

    /// Completes each run of a few repeated letters, which suits the setups of a ring.
    fn undo_each_run(&self, mut letters: &[u16]) -> Option<Vec<u16>> {
        let mut undo = Vec::new();
        while !letters.is_empty() {
            let is_last = |unit: &&[u16]| letters.ends_with(unit);
            let repeats = |length| letters.rchunks_exact(length).take_while(is_last).count();
            let length =
                (1..=LONGEST_UNIT).min_by_key(|&it| Reverse(it * repeats(it).saturating_sub(1)))?;
            let (earlier, run) = letters.split_at(letters.len() - length * repeats(length));
            let order = order(&cycles(&self.steps.product(&run[..length])));
            let more = (order - repeats(length) % order) % order;
            if more > LONGEST_SOLUTION.saturating_sub(undo.len()) / length {
                return None;
            }
            undo.extend(run[..length].repeat(more));
            letters = earlier;
        }
        Some(undo)
    }

    /// Adds a tail with which the whole word comes round soon, and repeats both.
    fn undo_whole(&mut self, word: &Word) -> Option<Vec<u16>> {
        let tails = (0..WORDS_TRIED).map(|_| {
            let tail = self.random_word(self.moves.len());
            let whole = compose(&word.sources, &tail.sources, self.steps.positions);
            (order(&cycles(&whole)), tail.letters)
        });
        let (rounds, tail) = tails.min()?;
        let round = [&word.letters[..], &tail].concat();
        let fits = rounds.saturating_mul(round.len()) <= LONGEST_SOLUTION;
        fits.then(|| [tail, round.repeat(rounds - 1)].concat())
    }
}
