//! What both forms of layers share.

use fixedbitset::FixedBitSet;

use crate::run::{Budget, StopReason};
use crate::store::{Id, State, StateList};

/// A test of states, which may remember things.
pub(crate) type Wanted<'a, S> = dyn FnMut(&S) -> bool + 'a;

/// The state that was sought, if there is one and no limit came first.
pub(crate) type Found<S> = Result<Option<S>, StopReason>;

/// The layers of one search.
pub(crate) trait Layers<S: State>: Sync {
    /// Expands the newest layer, and returns a new state that is a target or that `other` has seen.
    fn advance(&mut self, threads: usize, other: Option<&dyn Layers<S>>) -> Found<S>;

    fn stored(&self) -> u64;

    /// How many states the newest layer holds.
    fn layer_len(&self) -> u64;

    fn contains(&self, state: &S) -> bool;

    /// The same for a state in a list, which may then not have to be read from its bytes.
    fn holds(&self, list: &StateList<'_, S, Id>, place: Id) -> bool {
        self.contains(&list.state(place))
    }

    /// Starts loading what a look-up of a state with this hash will read.
    fn prefetch(&self, _hash: u64) {}

    /// A state at `depth` with an arrow to `child`.
    fn parent(&self, child: &S, depth: usize) -> Found<S>;

    /// The first state of the newest layer that `is_wanted` accepts.
    fn find_newest(&self, is_wanted: &mut Wanted<'_, S>) -> Found<S>;

    /// A bit for each rank that has been seen, if the layers are ranked.
    fn seen_ranks(&self) -> Option<&FixedBitSet> {
        None
    }
}

/// Obeys the limits in a loop that has come to its `turn`, and expands nothing.
#[inline]
pub(super) fn poll_at_times(budget: &Budget, turn: usize) -> Result<(), StopReason> {
    match turn % 256 {
        255 => budget.poll(),
        _ => Ok(()),
    }
}
