//! Playing moves on states, and what is worked out from the moves when it is first needed.

use std::iter::repeat_n;
use std::sync::{Arc, OnceLock};

use super::chain::Chain;
use super::definition::Definition;
use super::mapping::{Alphabet, Wide, identity};
use super::pruning::Pruning;
use super::ranks::{self, Ranks};
use super::stages::{Method, Stage, Step};
use super::state::{Arrangement, Encoding, Move};
use super::symmetries::Symmetries;
use crate::plugin::Shuffles;
use crate::{Backward, Stages};

/// The moves or their inverses, as shuffles of a state's bytes.
pub(super) struct Moves<const N: usize> {
    pub shuffles: Shuffles<N>,
    all: Vec<u16>,
    /// The same at a byte for each of the `positions`, to learn the pruning from.
    sources: Vec<Wide>,
    positions: usize,
    pruning: OnceLock<Pruning>,
}

impl<const N: usize> Moves<N> {
    /// The moves, and then their inverses.
    pub fn both_ways(moves: &Alphabet, shuffles: impl Fn(&[Wide]) -> Shuffles<N>) -> [Self; 2] {
        [moves.sources.clone(), moves.targets()].map(|sources| Self {
            shuffles: shuffles(&sources),
            all: (0..sources.len() as u16).collect(),
            sources,
            positions: moves.positions,
            pruning: OnceLock::new(),
        })
    }

    /// Plays each move, or each that is worth playing after `last`.
    #[inline(always)]
    pub fn play(
        &self,
        state: &Arrangement<N>,
        last: Option<&Move>,
        mut visit: impl FnMut(Move, Arrangement<N>),
    ) {
        let learn = || Pruning::learn(&self.sources, self.positions);
        let (moves, histories) = match last {
            None => (&self.all[..], &[][..]),
            Some(&Move { index, history }) => self.pruning.get_or_init(learn).after(index, history),
        };
        let mut histories = histories.iter().copied();
        self.shuffles.apply_each(
            moves,
            &state.0,
            #[inline(always)]
            |index, next| {
                let history = histories.next().unwrap_or(0);
                visit(Move { index, history }, Arrangement(next));
            },
        );
    }
}

pub(super) struct Rules<const N: usize> {
    pub definition: Definition,
    pub encoding: Arc<Encoding>,
    pub forward: Moves<N>,
    pub backward: Moves<N>,
    pub start: Arrangement<N>,
    /// The goal, if it can be reached.
    pub goal: Option<Arrangement<N>>,
    pub ranks: Option<Ranks<N>>,
    goal_symmetries: OnceLock<Option<Symmetries>>,
    start_symmetries: OnceLock<Option<Symmetries>>,
    /// The stages, and their steps as shuffles.
    method: OnceLock<(Method, Shuffles<N>)>,
}

impl<const N: usize> Rules<N> {
    pub fn new(definition: Definition, encoding: Arc<Encoding>) -> Self {
        let [forward, backward] = Moves::both_ways(&definition.moves, |it| encoding.shuffles(it));
        let is_in_reach = definition.obstacle.is_none();
        Self {
            forward,
            backward,
            start: encoding.compress(&definition.start),
            goal: is_in_reach.then(|| encoding.compress(&definition.home)),
            ranks: ranks::best(&definition, &encoding),
            encoding,
            definition,
            goal_symmetries: OnceLock::new(),
            start_symmetries: OnceLock::new(),
            method: OnceLock::new(),
        }
    }

    /// The symmetries that keep the goal, if there are any.
    pub fn goal_symmetries(&self) -> Option<&Symmetries> {
        let Definition { moves, home, .. } = &self.definition;
        let find = || Symmetries::find(moves, home, &self.encoding);
        self.goal_symmetries.get_or_init(find).as_ref()
    }

    /// The symmetries that keep the start, if there are any.
    pub fn start_symmetries(&self) -> Option<&Symmetries> {
        let Definition { moves, start, .. } = &self.definition;
        let find = || Symmetries::find(moves, start, &self.encoding);
        self.start_symmetries.get_or_init(find).as_ref()
    }

    #[inline]
    fn method(&self) -> &(Method, Shuffles<N>) {
        self.method.get_or_init(|| {
            let method = Method::new(&self.definition, &self.encoding);
            let steps = self.encoding.shuffles(&method.alphabet.sources);
            (method, steps)
        })
    }

    /// The state after each move of `steps`.
    fn follow(&self, steps: &[Step], mut state: Arrangement<N>) -> Vec<Arrangement<N>> {
        let moves = steps.iter().flat_map(|it| repeat_n(it.index, it.times));
        Vec::from_iter(moves.map(|index| {
            state.0 = self.forward.shuffles.apply(index, &state.0);
            state
        }))
    }
}

impl<const N: usize> Backward<Arrangement<N>> for Rules<N> {
    fn goals(&self) -> impl IntoIterator<Item = Arrangement<N>> {
        self.goal
    }

    #[inline(always)]
    fn predecessors(&self, state: &Arrangement<N>, mut visit: impl FnMut(Arrangement<N>)) {
        self.backward.play(
            state,
            None,
            #[inline(always)]
            |_, before| visit(before),
        );
    }
}

impl<const N: usize> Stages<Arrangement<N>> for Rules<N> {
    fn count(&self) -> usize {
        self.method().0.stages.len()
    }

    fn steps(&self, stage: usize, state: &Arrangement<N>, visit: &mut dyn FnMut(Arrangement<N>)) {
        let (method, shuffles) = self.method();
        let steps = &method.stages[stage].steps;
        shuffles.apply_each(steps, &state.0, |_, next| visit(Arrangement(next)));
    }

    /// Having every label in its orbit is not always enough, so the subgroup itself is asked.
    fn is_done(&self, stage: usize, state: &Arrangement<N>) -> bool {
        let Stage { later, chain, .. } = &self.method().0.stages[stage];
        let find = || (self.definition.home == identity()).then(|| Chain::of(later))?;
        let contains = |chain: &Chain| chain.contains(&self.encoding.expand(&state.0));
        self.goal.map(|goal| self.key(stage, &goal)) == Some(self.key(stage, state))
            && chain.get_or_init(find).as_ref().is_none_or(contains)
    }

    fn key(&self, stage: usize, state: &Arrangement<N>) -> u64 {
        let terms = self.method().0.stages[stage].terms.iter();
        terms.fold(0, |key, (at, row)| key ^ row[usize::from(state.0[at % N])])
    }

    fn goal(&self) -> Option<Arrangement<N>> {
        self.goal
    }

    fn route(&self, mut path: Vec<Arrangement<N>>) -> Vec<Arrangement<N>> {
        let (method, shuffles) = self.method();
        let step_between = |ends: &[Arrangement<N>]| {
            let mut steps = 0..shuffles.sources().len() as u16;
            steps.find(|&step| shuffles.apply(step, &ends[0].0) == ends[1].0)
        };
        let word = Vec::from_iter(path.windows(2).filter_map(step_between));
        let steps = method.runs(&method.alphabet.merged(&word));
        if let Some(&start) = path.first() {
            path.splice(1.., self.follow(&steps, start));
        }
        path
    }

    fn finish(&self, state: &Arrangement<N>) -> Option<Vec<Arrangement<N>>> {
        let labels = self.encoding.expand(&state.0);
        let steps = self.method().0.solve(&labels, &self.definition.home)?;
        Some(self.follow(&steps, *state))
    }

    fn prepare(&self) -> bool {
        self.method().0.learn()
    }
}
