//! Playing moves on states, and what is worked out from the moves when it is first needed.

use std::sync::{Arc, OnceLock};

use super::alphabet::Alphabet;
use super::definition::Definition;
use super::mapping::{MOST_POSITIONS, Wide};
use super::pruning::Pruning;
use super::ranks::Ranks;
use super::state::{Arrangement, Encoding, Move};
use super::symmetries::Symmetries;
use crate::plugin::Shuffles;
use crate::{Backward, Ranking};

#[derive(Clone, Copy)]
pub(super) enum Direction {
    Forward,
    Backward,
}

/// The moves and their inverses, as shuffles of a state's bytes.
#[derive(Debug)]
pub(super) struct Moves<const N: usize> {
    pub forward: Shuffles<N>,
    pub backward: Shuffles<N>,
    pub all: Vec<u16>,
    pub is_reversible: bool,
}

impl<const N: usize> Moves<N> {
    pub fn new(moves: &Alphabet, shuffles: impl Fn(&[Wide]) -> Shuffles<N>) -> Self {
        Self {
            forward: shuffles(&moves.sources),
            backward: shuffles(&moves.targets()),
            all: (0..moves.sources.len() as u16).collect(),
            is_reversible: moves.is_reversible(),
        }
    }
}

#[derive(Debug)]
pub(super) struct Rules<const N: usize> {
    pub definition: Definition,
    pub encoding: Arc<Encoding>,
    pub moves: Moves<N>,
    pub start: Arrangement<N>,
    /// The goal, if it can be reached.
    pub goal: Option<Arrangement<N>>,
    /// At most one of these is there, by how states are held. Both read a byte for each position.
    ranks: Option<Ranks<N>>,
    expanded_ranks: Option<Ranks<MOST_POSITIONS>>,
    /// One for each direction.
    pruning: [OnceLock<Pruning>; 2],
    goal_symmetries: OnceLock<Option<Symmetries>>,
    start_symmetries: OnceLock<Option<Symmetries>>,
}

impl<const N: usize> Rules<N> {
    pub fn new(definition: Definition, encoding: Encoding) -> Self {
        let (ranks, expanded_ranks) = match encoding.is_by_piece {
            false => (Ranks::of(&definition), None),
            true => (None, Ranks::of(&definition)),
        };
        Self {
            moves: Moves::new(&definition.moves, |sources| encoding.shuffles(sources)),
            start: encoding.compress(&definition.start),
            goal: (definition.obstacle.is_none()).then(|| encoding.compress(&definition.home)),
            encoding: Arc::new(encoding),
            definition,
            ranks,
            expanded_ranks,
            pruning: Default::default(),
            goal_symmetries: OnceLock::new(),
            start_symmetries: OnceLock::new(),
        }
    }

    /// Plays each move, or each that is worth playing after `last`.
    #[inline(always)]
    pub fn play(
        &self,
        direction: Direction,
        state: &Arrangement<N>,
        last: Option<&Move>,
        mut visit: impl FnMut(Move, Arrangement<N>),
    ) {
        let (moves, histories) = match last {
            None => (&self.moves.all[..], &[][..]),
            Some(last) => self.pruning(direction).after(last.index, last.history),
        };
        let shuffles = match direction {
            Direction::Forward => &self.moves.forward,
            Direction::Backward => &self.moves.backward,
        };
        let mut histories = histories.iter().copied();
        shuffles.apply_each(
            moves,
            &state.0,
            #[inline(always)]
            |index, next| {
                let history = histories.next().unwrap_or(0);
                visit(Move { index, history }, Arrangement(next));
            },
        );
    }

    #[inline(always)]
    fn pruning(&self, direction: Direction) -> &Pruning {
        let moves = &self.definition.moves;
        self.pruning[direction as usize].get_or_init(|| match direction {
            Direction::Forward => Pruning::learn(&moves.sources, moves.positions),
            Direction::Backward => Pruning::learn(&moves.targets(), moves.positions),
        })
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

    #[inline(never)]
    fn expanded_rank(&self, state: &Arrangement<N>) -> u64 {
        (self.expanded_ranks.as_ref()).map_or(0, |it| it.rank(&self.encoding.expand(&state.0)))
    }
}

impl<const N: usize> Backward<Arrangement<N>> for Rules<N> {
    fn goals(&self) -> impl IntoIterator<Item = Arrangement<N>> {
        self.goal
    }

    #[inline(always)]
    fn predecessors(&self, state: &Arrangement<N>, mut visit: impl FnMut(Arrangement<N>)) {
        self.moves.backward.apply_each(
            &self.moves.all,
            &state.0,
            #[inline(always)]
            |_, before| visit(Arrangement(before)),
        );
    }
}

/// Its size is 0 where the states are too many to number.
impl<const N: usize> Ranking<Arrangement<N>> for Rules<N> {
    fn size(&self) -> u64 {
        let expanded = self.expanded_ranks.as_ref().map_or(0, Ranking::size);
        self.ranks.as_ref().map_or(expanded, Ranking::size)
    }

    #[inline(always)]
    fn rank(&self, state: &Arrangement<N>) -> u64 {
        match &self.ranks {
            Some(ranks) => ranks.rank(&state.0),
            None => self.expanded_rank(state),
        }
    }

    #[inline(always)]
    fn unrank(&self, rank: u64) -> Arrangement<N> {
        match (&self.ranks, &self.expanded_ranks) {
            (Some(ranks), _) => Arrangement(ranks.unrank(rank)),
            (_, Some(ranks)) => self.encoding.compress(&ranks.unrank(rank)),
            _ => self.start,
        }
    }
}
