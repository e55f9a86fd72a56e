//! The cheapest known path to each state, as a link to its parent.

use std::hash::Hash;

use super::{Id, LeasedVec, StateSet};
use crate::puzzle::Cost;
use crate::run::{Budget, StopReason};

pub(crate) struct Tree<'b, S> {
    states: StateSet<'b, S, Link>,
    /// The upper halves of the costs. It stays empty until some cost needs one, which saves a
    /// sixth of the memory of most searches.
    high_costs: LeasedVec<'b, u32>,
}

pub(crate) struct Link {
    low_cost: u32,
    parent: Id,
}

const NO_PARENT: Id = Id::MAX;

impl<'b, S: Clone + Eq + Hash> Tree<'b, S> {
    pub fn new(budget: &'b Budget) -> Self {
        Self {
            states: StateSet::new(budget),
            high_costs: LeasedVec::new(budget),
        }
    }

    #[inline(always)]
    pub fn states(&self) -> &StateSet<'b, S, Link> {
        &self.states
    }

    #[inline(always)]
    pub fn cost(&self, id: Id) -> Cost {
        let high = self.high_costs.get(id as usize).copied().unwrap_or(0);
        Cost::from(high) << 32 | Cost::from(self.states.value(id).low_cost)
    }

    /// Records a path to `state`, and returns the state's number if it is the cheapest so far.
    #[inline]
    pub fn relax(
        &mut self,
        hash: u64,
        state: S,
        cost: Cost,
        parent: Option<Id>,
    ) -> Result<Option<Id>, StopReason> {
        let link = Link {
            low_cost: cost as u32,
            parent: parent.unwrap_or(NO_PARENT),
        };
        let id = match self.states.find(hash, &state) {
            Some(id) if self.cost(id) <= cost => return Ok(None),
            Some(id) => {
                *self.states.value_mut(id) = link;
                id
            }
            None => self.states.add(hash, state, link)?,
        };
        let high = (cost >> 32) as u32;
        if high > 0 || (id as usize) < self.high_costs.len() {
            self.high_costs.resize_with(self.states.len(), || 0)?;
            self.high_costs[id as usize] = high;
        }
        Ok(Some(id))
    }

    /// The states from a root to `id`.
    pub fn path_to(&self, id: Id) -> Vec<S> {
        let parent = |&id: &Id| Some(self.states.value(id).parent).filter(|&id| id != NO_PARENT);
        let mut path: Vec<S> = std::iter::successors(Some(id), parent)
            .map(|id| self.states.state(id).clone())
            .collect();
        path.reverse();
        path
    }
}
