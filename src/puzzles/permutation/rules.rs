//! Playing moves on states, and what is worked out from the moves when it is first needed.

use std::sync::{Arc, OnceLock};

use super::encoding::Encoding;
use super::group::{Definition, Group, Moves};
use super::label::Label;
use super::mapping::{MOST_POSITIONS, Wide, identity, image, resized, shuffles};
use super::pruning::Pruning;
use super::symmetries::Symmetries;
use super::{Arrangement, Move, patterns};
use crate::abstraction::Plan;
use crate::{Backward, Ranking, Shuffles};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Forward,
    Backward,
}

#[derive(Debug)]
pub(super) struct Rules<const N: usize> {
    /// The moves on a state's bytes.
    pub moves: Arc<Moves<N>>,
    /// One for each direction.
    pruning: [OnceLock<Pruning>; 2],
    pub start: Arrangement<N>,
    /// The goal, or why it cannot be reached.
    pub goal: Result<Arrangement<N>, String>,
    pub encoding: Arc<Encoding>,
    positions: Positions<N>,
    goal_symmetries: OnceLock<Option<Symmetries>>,
}

/// The puzzle at a byte for each position.
#[derive(Debug)]
enum Positions<const N: usize> {
    /// States are held that way too.
    Held(Group<N>),
    Expanded(Box<Group<MOST_POSITIONS>>),
}

/// Evaluates an expression on the group, whichever width it has.
macro_rules! with_group {
    ($positions:expr, $group:ident => $value:expr) => {
        match $positions {
            Positions::Held($group) => $value,
            Positions::Expanded($group) => $value,
        }
    };
}

impl<const N: usize> Rules<N> {
    pub fn new(definition: &Definition) -> Self {
        let is_by_piece = definition.is_by_piece(N);
        let positions = match is_by_piece {
            false => Positions::Held(Group::new(definition)),
            true => Positions::Expanded(Box::new(Group::new(definition))),
        };
        let (start, goal): (Wide, Result<Wide, _>) = with_group!(&positions, group => {
            (resized(&group.start), group.goal.clone().map(|goal| resized(&goal)))
        });
        let encoding = Encoding::new(
            &definition.pieces,
            goal.as_ref().unwrap_or(&start),
            is_by_piece,
        );
        let moves = match &positions {
            Positions::Held(group) => Arc::clone(&group.moves),
            Positions::Expanded(group) => Arc::new(by_piece(&group.moves, &encoding)),
        };
        Self {
            moves,
            pruning: Default::default(),
            start: Arrangement(encoding.compress(&start)),
            goal: goal.map(|goal| Arrangement(encoding.compress(&goal))),
            encoding: Arc::new(encoding),
            positions,
            goal_symmetries: OnceLock::new(),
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
        let learn = || Pruning::learn(&self.sources(direction), self.encoding.positions());
        self.pruning[direction as usize].get_or_init(learn)
    }

    /// For each move, the position that each position takes its label from.
    pub fn sources(&self, direction: Direction) -> Vec<&[u8]> {
        with_group!(&self.positions, group => {
            let Moves { forward, backward, positions, .. } = &*group.moves;
            let shuffles = if direction == Direction::Forward { forward } else { backward };
            shuffles.sources().iter().map(|sources| &sources[..*positions]).collect()
        })
    }

    /// What each byte of an expanded state stands for.
    pub fn labels(&self) -> &[Label] {
        with_group!(&self.positions, group => &group.labels)
    }

    /// The symmetries that keep the goal, if there are any.
    pub fn goal_symmetries(&self) -> Option<&Symmetries> {
        let find = || self.symmetries_of(self.goal.as_ref().unwrap_or(&self.start));
        self.goal_symmetries.get_or_init(find).as_ref()
    }

    /// The symmetries that keep `centre`, if there are any.
    pub fn symmetries_of(&self, centre: &Arrangement<N>) -> Option<Symmetries> {
        let (moves, centre) = (
            self.sources(Direction::Forward),
            self.encoding.expand(&centre.0),
        );
        Symmetries::find(&moves, &centre, self.moves.is_reversible, &self.encoding)
    }

    pub fn fit_one_table(&self, room: u64) -> bool {
        with_group!(&self.positions, group => patterns::fit_one_table(group, room))
    }

    pub fn choose_patterns(&self, plan: &mut Plan<Arrangement<N>>) {
        let encoding = Arc::clone(&self.encoding);
        match &self.positions {
            Positions::Held(group) => patterns::choose(group, plan, |state| state.0),
            Positions::Expanded(group) => {
                patterns::choose(group, plan, move |state| encoding.expand(&state.0));
            }
        }
    }
}

/// The moves as they shuffle the pieces, and as they then turn them.
fn by_piece<const N: usize>(moves: &Moves<MOST_POSITIONS>, encoding: &Encoding) -> Moves<N> {
    let split = |sources: &Wide| {
        let (mut shuffle, mut turns) = (identity(), [0; N]);
        for (index, slot) in encoding.slots.iter().enumerate() {
            let reader = &encoding.readers[usize::from(image(sources, slot.position))];
            shuffle[index] = reader.slot;
            turns[index] = reader.twist;
        }
        (shuffle, turns)
    };
    let moduli = std::array::from_fn(|at| encoding.slots.get(at).map_or(0, |it| it.values as u8));
    let convert = |by_position: &Shuffles<MOST_POSITIONS>| {
        let (sources, turns): (Vec<_>, Vec<_>) = by_position.sources().iter().map(split).unzip();
        shuffles(sources).turning(turns, moduli)
    };
    Moves {
        positions: encoding.slots.len(),
        forward: convert(&moves.forward),
        backward: convert(&moves.backward),
        all: moves.all.clone(),
        is_reversible: moves.is_reversible,
    }
}

impl<const N: usize> Backward<Arrangement<N>> for Rules<N> {
    fn goals(&self) -> impl IntoIterator<Item = Arrangement<N>> {
        self.goal.as_ref().ok().copied()
    }

    #[inline(always)]
    fn predecessors(&self, state: &Arrangement<N>, mut visit: impl FnMut(Arrangement<N>)) {
        self.play(
            Direction::Backward,
            state,
            None,
            #[inline(always)]
            |_, before| visit(before),
        );
    }
}

/// Its size is 0 where the states are too many to number.
impl<const N: usize> Ranking<Arrangement<N>> for Rules<N> {
    fn size(&self) -> u64 {
        with_group!(&self.positions, group => group.ranks.as_ref().map_or(0, Ranking::size))
    }

    #[inline(always)]
    fn rank(&self, state: &Arrangement<N>) -> u64 {
        match &self.positions {
            Positions::Held(group) => group.ranks.as_ref().map_or(0, |ranks| ranks.rank(&state.0)),
            Positions::Expanded(group) => rank_expanded(group, &self.encoding, &state.0),
        }
    }

    #[inline(always)]
    fn unrank(&self, rank: u64) -> Arrangement<N> {
        let unranked = match &self.positions {
            Positions::Held(group) => group.ranks.as_ref().map(|ranks| ranks.unrank(rank)),
            Positions::Expanded(group) => {
                (group.ranks.as_ref()).map(|ranks| self.encoding.compress(&ranks.unrank(rank)))
            }
        };
        unranked.map_or(self.start, Arrangement)
    }
}

#[inline(never)]
fn rank_expanded(group: &Group<MOST_POSITIONS>, encoding: &Encoding, state: &[u8]) -> u64 {
    (group.ranks.as_ref()).map_or(0, |ranks| ranks.rank(&encoding.expand(state)))
}
