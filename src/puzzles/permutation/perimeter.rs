//! Tables of the states near the goal, for a puzzle with enough symmetry to make them deep.
//!
//! They store one hash for a state, its images and their inverses, which on a cube is 96 states.

use std::sync::Arc;

use super::rules::{Direction, Rules};
use super::{Arrangement, Move};
use crate::abstraction::Perimeter;
use crate::{Puzzle, Symmetry};

/// With fewer states to a hash, patterns give better estimates from the same memory.
const FEWEST_ALIKE: usize = 6;

/// Changes whenever the hash of a state does, since stored tables hold hashes.
const HASH_VERSION: u8 = 1;

/// The perimeter, unless patterns would serve better within `room`.
pub(super) fn if_best<const N: usize>(
    rules: &Arc<Rules<N>>,
    room: u64,
) -> Option<Perimeter<Arrangement<N>>> {
    let goal = rules.goal.as_ref().ok()?;
    if rules.fit_one_table(room) || rules.goal_symmetries()?.states_a_hash() < FEWEST_ALIKE {
        return None;
    }
    let name = format!("{} positions", rules.encoding.positions());
    let declared = (
        HASH_VERSION,
        rules.sources(Direction::Forward),
        rules.encoding.expand(&goal.0),
    );
    let shared = Arc::clone(rules);
    let hash =
        move |state: &Arrangement<N>| shared.goal_symmetries().map_or(0, |it| it.hash(&state.0));
    Some(Perimeter::new(name, declared, FromGoal(Arc::clone(rules)), hash).determined_by_rules())
}

/// The puzzle played backwards from its goal.
struct FromGoal<const N: usize>(Arc<Rules<N>>);

impl<const N: usize> Puzzle for FromGoal<N> {
    type State = Arrangement<N>;
    type Move = Move;

    fn starts(&self) -> impl IntoIterator<Item = Arrangement<N>> {
        self.0.goal.as_ref().ok().copied()
    }

    fn successors(&self, state: &Arrangement<N>, visit: impl FnMut(Move, Arrangement<N>)) {
        self.0.play(Direction::Backward, state, None, visit);
    }

    #[inline(always)]
    fn successors_on_path(
        &self,
        state: &Arrangement<N>,
        last: &Move,
        visit: impl FnMut(Move, Arrangement<N>),
    ) {
        self.0.play(Direction::Backward, state, Some(last), visit);
    }

    fn is_goal(&self, _: &Arrangement<N>) -> bool {
        false
    }

    fn symmetry(&self) -> Option<impl Symmetry<Arrangement<N>>> {
        self.0.goal_symmetries()
    }
}
