//! A puzzle's states as numbers, so that the search for every optimal solution is compiled once.

use super::graph::ROOT;
use crate::puzzle::{Cost, Heuristic, Puzzle, Transitions, list_transitions};
use crate::run::{Run, StopReason};
use crate::store::{Id, StateSet, hash_of};

/// States are numbered as they are added. A choice is one of the successors that were last made.
pub(super) trait Space {
    fn has_costs(&self) -> bool;

    fn is_goal(&self, state: Id) -> bool;

    fn hash(&self, state: Id) -> u64;

    /// Makes the successors of `state`, or for the root the starts, and says how many there are.
    fn expand(&mut self, state: Id) -> u32;

    /// The number of the state that `choice` leads to, if it has one, and what the move costs.
    fn look_up(&self, choice: u32) -> (Option<Id>, Cost);

    /// Whether one move, or one start, was offered twice. The two lead to the same state.
    fn is_same_move(&self, one: u32, other: u32) -> bool;

    /// The estimate after `choice`, unless it is more than `most` or the state is a dead end.
    fn estimate_within(&self, choice: u32, most: Cost) -> Option<Cost>;

    fn add(&mut self, choice: u32) -> Result<Id, StopReason>;
}

pub(super) struct NumberedSpace<'a, P: Puzzle> {
    run: &'a Run<'a, P>,
    heuristic: Box<dyn Heuristic<P::State> + 'a>,
    states: StateSet<'a, P::State>,
    /// The choices, unless they are the starts.
    steps: Transitions<P>,
    is_at_root: bool,
}

impl<'a, P: Puzzle> NumberedSpace<'a, P> {
    pub fn new(run: &'a Run<'a, P>) -> Self {
        Self {
            run,
            heuristic: Box::new(run.heuristic()),
            states: StateSet::new(run.budget()),
            steps: Vec::new(),
            is_at_root: true,
        }
    }

    /// Where `choice` leads, and what it costs.
    fn choice(&self, choice: u32) -> (&P::State, Cost) {
        if self.is_at_root {
            return (&self.run.starts()[choice as usize], 0);
        }
        let step = &self.steps[choice as usize];
        (&step.next, step.cost)
    }

    pub fn into_states(self, path: &[Id]) -> Vec<P::State> {
        path.iter()
            .map(|&id| self.states.state(id).clone())
            .collect()
    }
}

impl<P: Puzzle> Space for NumberedSpace<'_, P> {
    fn has_costs(&self) -> bool {
        self.run.puzzle().costs().is_some()
    }

    fn is_goal(&self, state: Id) -> bool {
        self.run.puzzle().is_goal(self.states.state(state))
    }

    fn hash(&self, state: Id) -> u64 {
        hash_of(self.states.state(state))
    }

    fn expand(&mut self, state: Id) -> u32 {
        self.is_at_root = state == ROOT;
        if self.is_at_root {
            return self.run.starts().len() as u32;
        }
        list_transitions(self.run.puzzle(), self.states.state(state), &mut self.steps);
        self.steps.len() as u32
    }

    fn look_up(&self, choice: u32) -> (Option<Id>, Cost) {
        let (state, cost) = self.choice(choice);
        (self.states.number_of(state), cost)
    }

    fn is_same_move(&self, one: u32, other: u32) -> bool {
        self.is_at_root || self.steps[one as usize].played == self.steps[other as usize].played
    }

    fn estimate_within(&self, choice: u32, most: Cost) -> Option<Cost> {
        let (state, _) = self.choice(choice);
        let estimate = self.heuristic.estimate(state);
        (estimate <= most && !self.run.puzzle().is_dead_end(state)).then_some(estimate)
    }

    fn add(&mut self, choice: u32) -> Result<Id, StopReason> {
        self.states.number(self.choice(choice).0.clone(), ())
    }
}
