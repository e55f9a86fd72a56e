//! The stages of a puzzle, as the engines see them: [`subgroups`](super::subgroups) for as far as
//! they can be searched, and [`words`](super::words) or [`triples`](super::triples) for the rest and
//! for a first solution.

use std::collections::HashSet;
use std::iter::repeat_n;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::alphabet::Alphabet;
use super::chain::Chain;
use super::config::MOST_MOVES;
use super::definition::Definition;
use super::mapping::{
    MOST_POSITIONS, Wide, compose, cycles, identity, image, inverse, order, scatter,
};
use super::rules::Rules;
use super::state::{Arrangement, Encoding};
use super::subgroups::{Descent, Subgroup, joined};
use super::triples::{LONGEST_SOLUTION, Triples};
use super::words::Words;
use crate::Stages;

/// The powers of a move that returns after this many turns are steps too, so that a cube which
/// lists only quarter turns has the same stages as any other.
const LONGEST_ROUND: usize = 6;

/// A move whose inverse is not listed is undone by playing it on, up to this many times in all.
const LONGEST_UNDOING: usize = 1024;

/// Triples are learnt once the table of words has taken so many tries, and as many again for each
/// stage, since it does well on puzzles that have stages.
const TRIES_BEFORE_TRIPLES: usize = 1 << 14;

/// Triples are not asked where the table of words needs at most so many moves.
const SHORT_SOLUTION: usize = 1 << 12;

/// A move that is played some number of times.
#[derive(Clone, Copy, Debug)]
struct Step {
    index: u16,
    times: usize,
    /// After how many times the move changes nothing.
    order: usize,
}

/// What is worked out once from the moves and the goal.
#[derive(Debug)]
pub(super) struct Method {
    steps: Vec<Step>,
    alphabet: Arc<Alphabet>,
    stages: Vec<Stage>,
    /// The order in which the positions are put right.
    base: Vec<u8>,
    solvers: Mutex<(Words, Triples)>,
}

#[derive(Debug)]
struct Stage {
    /// Its steps, as single moves and all others.
    moves: Vec<u16>,
    powers: Vec<Step>,
    /// For each byte of a state that can change, what each value adds to the key.
    terms: Vec<(usize, [u64; 256])>,
    /// The steps that are left afterwards, and their group once it is needed.
    later: Alphabet,
    chain: OnceLock<Option<Chain>>,
}

impl Method {
    fn new(puzzle: &Definition, encoding: &Encoding) -> Self {
        let (steps, sources) = steps_of(&puzzle.moves);
        let alphabet = Arc::new(Alphabet::new(sources, encoding.positions()));
        let mut descent = Descent::new(&alphabet, &puzzle.pieces);
        // Stages this large can only be searched from both ends.
        if !alphabet.is_reversible() || steps.iter().any(|step| step.times >= LONGEST_ROUND) {
            descent.subgroups.clear();
        }
        let allowed = |subgroup: &Subgroup| -> (Vec<Step>, Vec<Wide>) {
            let all = steps.iter().zip(&alphabet.sources);
            all.filter(|(_, it)| subgroup.allows(it)).unzip()
        };
        let stage = |ends: &[Subgroup]| {
            let (own, sources) = allowed(&ends[0]);
            let (moves, powers): (Vec<Step>, _) = own.iter().partition(|step| step.times == 1);
            Stage {
                moves: moves.iter().map(|step| step.index).collect(),
                powers,
                terms: terms(&sources, &joined(&ends[1].orbits, &puzzle.home), encoding),
                later: Alphabet::new(allowed(&ends[1]).1, encoding.positions()),
                chain: OnceLock::new(),
            }
        };
        let costs = steps.iter().map(|step| step.times).collect();
        let triples = Triples::new(Arc::clone(&alphabet), costs, puzzle.pieces.clone());
        let words = Words::new(Arc::clone(&alphabet), &descent.base);
        Self {
            stages: descent.subgroups.windows(2).map(stage).collect(),
            solvers: Mutex::new((words, triples)),
            steps,
            alphabet,
            base: descent.base,
        }
    }

    fn solvers(&self) -> MutexGuard<'_, (Words, Triples)> {
        self.solvers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The steps of `word`, with those of one move in a row made one.
    fn runs(&self, word: &[u16]) -> Vec<Step> {
        let steps = Vec::from_iter(word.iter().map(|&step| self.steps[usize::from(step)]));
        let runs = steps.chunk_by(|one, next| one.index == next.index);
        Vec::from_iter(runs.map(|run| Step {
            times: moves_in(run) % run[0].order,
            ..run[0]
        }))
    }

    /// Steps that turn `labels` into `goal`, if any are known that are not too many to play.
    fn solve(&self, labels: &Wide, goal: &Wide) -> Option<Vec<Step>> {
        let (words, triples) = &mut *self.solvers();
        let by_words = words.solve(labels, goal).map(|word| self.runs(&word));
        let by_triples = match &by_words {
            Some(steps) if moves_in(steps) <= SHORT_SOLUTION => None,
            _ => triples.solve(labels, goal, &self.base),
        };
        let by_triples = by_triples.map(|word| self.runs(&word));
        let both = by_words.into_iter().chain(by_triples);
        (both.min_by_key(|steps| moves_in(steps))).filter(|it| moves_in(it) <= LONGEST_SOLUTION)
    }
}

fn moves_in(steps: &[Step]) -> usize {
    steps.iter().map(|step| step.times).sum()
}

/// The different steps, shortest first, and where each takes every label from.
fn steps_of(moves: &Alphabet) -> (Vec<Step>, Vec<Wide>) {
    let mut steps = Vec::new();
    for (index, sources) in (0..).zip(&moves.sources) {
        let order = order(&cycles(sources));
        let step = |times| Step {
            index,
            times,
            order,
        };
        let next = |power: &Wide| Some(compose(power, sources, moves.positions));
        let powers = std::iter::successors(Some(*sources), next);
        let end = if order <= LONGEST_ROUND { order } else { 2 };
        steps.extend((1..end).map(step).zip(powers));
        if (LONGEST_ROUND + 1..=LONGEST_UNDOING).contains(&order) {
            steps.push((step(order - 1), inverse(sources, moves.positions)));
        }
    }
    steps.sort_by_key(|(step, _)| step.times);
    let mut seen = HashSet::new();
    steps.retain(|(_, sources)| seen.insert(*sources));
    steps.into_iter().take(MOST_MOVES).unzip()
}

/// The terms of a key that sees only the colour of each label, on the positions that `steps` move.
fn terms(steps: &[Wide], colours: &Wide, encoding: &Encoding) -> Vec<(usize, [u64; 256])> {
    let mut terms = vec![[0_u64; 256]; MOST_POSITIONS];
    let moves = |&at: &usize| steps.iter().any(|step| usize::from(step[at]) != at);
    for position in (0..encoding.positions()).filter(moves) {
        let reader = &encoding.readers[position];
        let (byte, labels) = match encoding.is_by_piece {
            true => (usize::from(reader.slot), reader.labels),
            false => (position, identity()),
        };
        for (term, label) in terms[byte].iter_mut().zip(labels) {
            *term ^= scatter((position as u64) << 8 | u64::from(image(colours, label)));
        }
    }
    let numbered = terms.into_iter().enumerate();
    numbered.filter(|(_, row)| *row != [0; 256]).collect()
}

/// A solvable puzzle with its method, which is worked out when an engine first asks.
pub(super) struct Staged<'a, const N: usize> {
    pub rules: &'a Rules<N>,
    pub goal: &'a Arrangement<N>,
    pub method: &'a OnceLock<Method>,
}

impl<const N: usize> Staged<'_, N> {
    #[inline]
    fn method(&self) -> &Method {
        (self.method).get_or_init(|| Method::new(&self.rules.definition, &self.rules.encoding))
    }

    /// The state after each move of `steps`.
    fn play(&self, steps: &[Step], from: &Arrangement<N>) -> impl Iterator<Item = Arrangement<N>> {
        let moves = steps.iter().flat_map(|it| repeat_n(it.index, it.times));
        moves.scan(*from, |state, index| {
            state.0 = self.rules.moves.forward.apply(index, &state.0);
            Some(*state)
        })
    }
}

impl<const N: usize> Stages<Arrangement<N>> for Staged<'_, N> {
    fn count(&self) -> usize {
        self.method().stages.len()
    }

    fn steps(&self, stage: usize, state: &Arrangement<N>, visit: &mut dyn FnMut(Arrangement<N>)) {
        let Stage { moves, powers, .. } = &self.method().stages[stage];
        let shuffles = &self.rules.moves.forward;
        shuffles.apply_each(moves, &state.0, |_, next| visit(Arrangement(next)));
        let end = |power| self.play(power, state).last();
        powers.chunks(1).filter_map(end).for_each(visit);
    }

    /// Having every label in its orbit is not always enough, so the subgroup itself is asked.
    fn is_done(&self, stage: usize, state: &Arrangement<N>) -> bool {
        let Stage { later, chain, .. } = &self.method().stages[stage];
        let Definition { home, .. } = &self.rules.definition;
        let chain = chain.get_or_init(|| (*home == identity()).then(|| Chain::of(later))?);
        self.key(stage, state) == self.key(stage, self.goal)
            && (chain.as_ref()).is_none_or(|it| it.contains(&self.rules.encoding.expand(&state.0)))
    }

    fn key(&self, stage: usize, state: &Arrangement<N>) -> u64 {
        let terms = self.method().stages[stage].terms.iter();
        terms.fold(0, |key, (at, row)| key ^ row[usize::from(state.0[at % N])])
    }

    fn goal(&self) -> Option<Arrangement<N>> {
        Some(*self.goal)
    }

    fn route(&self, mut path: Vec<Arrangement<N>>) -> Vec<Arrangement<N>> {
        let method = self.method();
        let step_between = |ends: &[Arrangement<N>]| {
            let mut steps = method.steps.chunks(1);
            steps.position(|step| self.play(step, &ends[0]).last() == Some(ends[1]))
        };
        let word = path.windows(2).filter_map(step_between);
        let steps = method.runs(&method.alphabet.merged(word.map(|step| step as u16)));
        if let Some(&start) = path.first() {
            path.splice(1.., self.play(&steps, &start));
        }
        path
    }

    fn finish(&self, state: &Arrangement<N>) -> Option<Vec<Arrangement<N>>> {
        let labels = self.rules.encoding.expand(&state.0);
        let steps = self.method().solve(&labels, &self.rules.definition.home)?;
        Some(self.play(&steps, state).collect())
    }

    fn prepare(&self) -> bool {
        let (words, triples) = &mut *self.method().solvers();
        let patience = TRIES_BEFORE_TRIPLES * (1 + self.count());
        words.learn() | (words.tries > patience && triples.learn())
    }
}
