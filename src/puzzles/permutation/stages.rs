//! The stages of a puzzle, as the engines see them: [`subgroups`](super::subgroups) for as far as
//! they can be searched, and [`words`](super::words) for the rest and for a first solution.

use std::collections::HashSet;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use super::chain::Chain;
use super::config::MOST_MOVES;
use super::encoding::Encoding;
use super::mapping::{
    MOST_POSITIONS, Wide, compose, cycle_lengths, identity, image, inverse, order, resized, scatter,
};
use super::rules::{Direction, Rules};
use super::state::Arrangement;
use super::subgroups::{Descent, Subgroup, joined};
use super::words::Words;
use crate::Stages;

/// The powers of a move that returns after this many turns are steps too, so that a cube which
/// lists only quarter turns has the same stages as any other.
const LONGEST_ROUND: usize = 6;

/// A move whose inverse is not listed is undone by playing it on, up to this many times in all.
const LONGEST_UNDOING: usize = 1024;

/// The states of a longer solution would take hundreds of megabytes.
const LONGEST_SOLUTION: usize = 1 << 20;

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
    stages: Vec<Stage>,
    words: Mutex<Words>,
}

#[derive(Debug)]
struct Stage {
    /// Its steps, as single moves and all others.
    moves: Vec<u16>,
    powers: Vec<Step>,
    /// For each byte of a state that can change, what each value adds to the key.
    terms: Vec<(usize, [u64; 256])>,
    /// The steps that are left afterwards, and their group once it is needed.
    later: Vec<Wide>,
    chain: OnceLock<Option<Chain<MOST_POSITIONS>>>,
}

impl Method {
    fn new(moves: &[&[u8]], goal: &Wide, encoding: &Encoding) -> Self {
        let positions = encoding.positions();
        let (steps, sources) = steps_of(moves, positions);
        let mut descent = Descent::new(&sources, positions);
        // Stages this large can only be searched from both ends.
        let listed: HashSet<_> = sources.iter().collect();
        let are_reversible = (sources.iter()).all(|it| listed.contains(&inverse(it, positions)));
        if !are_reversible || steps.iter().any(|step| step.times >= LONGEST_ROUND) {
            descent.subgroups.clear();
        }
        let stage = |ends: &[Subgroup]| {
            let all = steps.iter().zip(&sources);
            let (own, own_sources): (Vec<Step>, Vec<Wide>) =
                all.filter(|(_, it)| ends[0].allows(it)).unzip();
            let (moves, powers): (Vec<Step>, _) = own.iter().partition(|step| step.times == 1);
            Stage {
                moves: moves.iter().map(|step| step.index).collect(),
                powers,
                terms: terms(&own_sources, &joined(&ends[1].orbits, goal), encoding),
                later: Vec::from_iter(sources.iter().copied().filter(|it| ends[1].allows(it))),
                chain: OnceLock::new(),
            }
        };
        Self {
            stages: descent.subgroups.windows(2).map(stage).collect(),
            words: Mutex::new(Words::new(sources, positions, &descent.base)),
            steps,
        }
    }

    fn words(&self) -> MutexGuard<'_, Words> {
        self.words.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The different steps, shortest first, and where each takes every label from.
fn steps_of(moves: &[&[u8]], positions: usize) -> (Vec<Step>, Vec<Wide>) {
    let mut steps = Vec::new();
    for (index, &sources) in (0..).zip(moves) {
        let sources = resized(sources);
        let order = order(cycle_lengths(&sources));
        let step = |times| Step {
            index,
            times,
            order,
        };
        let next = |power: &Wide| Some(compose(power, &sources, positions));
        let powers = std::iter::successors(Some(sources), next);
        let end = if order <= LONGEST_ROUND { order } else { 2 };
        steps.extend((1..end).map(step).zip(powers));
        if (LONGEST_ROUND + 1..=LONGEST_UNDOING).contains(&order) {
            steps.push((step(order - 1), inverse(&sources, positions)));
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
        let (byte, labels) = match encoding.is_by_piece {
            true => {
                let reader = &encoding.readers[position];
                (usize::from(reader.slot), reader.labels)
            }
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
        self.method.get_or_init(|| {
            let moves = self.rules.sources(Direction::Forward);
            Method::new(&moves, &self.labels(self.goal), &self.rules.encoding)
        })
    }

    fn labels(&self, state: &Arrangement<N>) -> Wide {
        self.rules.encoding.expand(&state.0)
    }

    /// The state after each move of `step`.
    fn play(&self, step: Step, from: &Arrangement<N>) -> impl Iterator<Item = Arrangement<N>> {
        let mut state = *from;
        (0..step.times).map(move |_| {
            state = Arrangement(self.rules.moves.forward.apply(step.index, &state.0));
            state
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
        let ends = powers.iter().filter_map(|&it| self.play(it, state).last());
        ends.for_each(visit);
    }

    /// Having every label in its orbit is not always enough, so the subgroup itself is asked.
    fn is_done(&self, stage: usize, state: &Arrangement<N>) -> bool {
        let Stage { later, chain, .. } = &self.method().stages[stage];
        let chain = chain.get_or_init(|| {
            let positions = self.rules.encoding.positions();
            let base = &identity::<MOST_POSITIONS>()[..positions];
            let are_distinct = self.labels(self.goal) == identity();
            are_distinct.then(|| Chain::new(later, positions, base, None))?
        });
        self.key(stage, state) == self.key(stage, self.goal)
            && (chain.as_ref()).is_none_or(|chain| chain.contains(&self.labels(state)))
    }

    fn key(&self, stage: usize, state: &Arrangement<N>) -> u64 {
        let terms = self.method().stages[stage].terms.iter();
        terms.fold(0, |key, (at, row)| key ^ row[usize::from(state.0[at % N])])
    }

    fn goal(&self) -> Option<Arrangement<N>> {
        Some(*self.goal)
    }

    fn route(&self, from: &Arrangement<N>, to: &Arrangement<N>) -> Vec<Arrangement<N>> {
        let steps = self.method().steps.iter();
        let mut routes = steps.map(|&step| Vec::from_iter(self.play(step, from)));
        (routes.find(|route| route.last() == Some(to))).unwrap_or_default()
    }

    fn finish(&self, state: &Arrangement<N>) -> Option<Vec<Arrangement<N>>> {
        let method = self.method();
        let word = (method.words()).solve(&self.labels(state), &self.labels(self.goal))?;
        let steps = Vec::from_iter(word.iter().map(|&step| method.steps[usize::from(step)]));
        let runs = steps.chunk_by(|one, next| one.index == next.index);
        let runs = runs.map(|run| Step {
            times: run.iter().map(|step| step.times).sum::<usize>() % run[0].order,
            ..run[0]
        });
        if runs.clone().map(|run| run.times).sum::<usize>() > LONGEST_SOLUTION {
            return None;
        }
        let mut path = Vec::new();
        for run in runs {
            let last = *path.last().unwrap_or(state);
            path.extend(self.play(run, &last));
        }
        Some(path)
    }

    fn prepare(&self) -> bool {
        self.method().words().learn()
    }
}
