//! The cheapest known path to each state, as a link to its parent.

use std::hash::Hash;

use super::narrow_vec::NarrowVec;
use super::{Id, StateSet, hash_of};
use crate::puzzle::Cost;
use crate::run::{Budget, StopReason};

pub(crate) struct Tree<'b, S> {
    /// Each with its parent.
    states: StateSet<'b, S, Id>,
    costs: NarrowVec<'b>,
}

const NO_PARENT: Id = Id::MAX;

impl<'b, S: Clone + Eq + Hash> Tree<'b, S> {
    pub fn new(budget: &'b Budget) -> Self {
        Self {
            states: StateSet::new(budget),
            costs: NarrowVec::new(budget),
        }
    }

    #[inline(always)]
    pub fn states(&self) -> &StateSet<'b, S, Id> {
        &self.states
    }

    #[inline(always)]
    pub fn cost(&self, id: Id) -> Cost {
        self.costs.get(id as usize)
    }

    #[inline(always)]
    pub fn parent(&self, id: Id) -> Option<Id> {
        Some(*self.states.value(id)).filter(|&parent| parent != NO_PARENT)
    }

    /// Starts loading a state, its parent's number and its cost.
    #[inline(always)]
    pub fn prefetch(&self, id: Id) {
        self.states.prefetch_entry(id);
        self.costs.prefetch(id as usize);
    }

    /// Records a path to `state`, and returns the state's number if it is the cheapest so far.
    #[inline(always)]
    pub fn relax(
        &mut self,
        hash: u64,
        state: S,
        cost: Cost,
        parent: Option<Id>,
    ) -> Result<Option<Id>, StopReason> {
        let parent = parent.unwrap_or(NO_PARENT);
        match self.states.find(hash, &state) {
            Some(id) if self.cost(id) <= cost => Ok(None),
            Some(id) => {
                self.costs.set(id as usize, cost)?;
                *self.states.value_mut(id) = parent;
                Ok(Some(id))
            }
            None => {
                self.costs.set(self.states.len(), cost)?;
                self.states.add(hash, state, parent).map(Some)
            }
        }
    }

    /// As [`relax`](Self::relax), and compiled only once, for all but the innermost loop.
    #[inline(never)]
    pub fn reach(
        &mut self,
        state: S,
        cost: Cost,
        parent: Option<Id>,
    ) -> Result<Option<Id>, StopReason> {
        self.relax(hash_of(&state), state, cost, parent)
    }

    /// The states from a root to `id`.
    pub fn path_to(&self, id: Id) -> Vec<S> {
        let (mut path, mut next) = (Vec::new(), Some(id));
        while let Some(id) = next {
            path.push(self.states.state(id).clone());
            next = self.parent(id);
        }
        path.reverse();
        path
    }
}
