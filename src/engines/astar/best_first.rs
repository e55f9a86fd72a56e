//! The loop of every best-first search: take the first open state, and open its successors.

use std::cell::RefCell;
use std::ops::ControlFlow;

use super::frontier::{Frontier, Progress};
use super::open::Order;
use super::shard::{Aim, Verdict};
use crate::puzzle::{Cost, Heuristic, Puzzle, if_offered, move_cost, play_each};
use crate::run::{Finding, Run, StopReason};
use crate::store::{Id, Tree};

pub(crate) struct BestFirst<'a, P: Puzzle> {
    run: &'a Run<'a, P>,
    order: Order,
    frontier: Frontier<'a, P::State>,
    /// How many times the bound has risen.
    rises: u64,
}

impl<'a, P: Puzzle> BestFirst<'a, P> {
    pub fn new(run: &'a Run<'a, P>, order: Order) -> Result<Self, StopReason> {
        let (mut frontier, aim) = (Frontier::new(run, order), to_goal(run));
        let mut least = None;
        for start in run.starts() {
            let estimate = frontier.add_root(start.clone(), &aim)?;
            least = least.into_iter().chain(estimate).min();
        }
        run.budget().raise_lower_bound(least.unwrap_or(0));
        Ok(Self {
            run,
            order,
            frontier,
            rises: 0,
        })
    }

    /// Searches to the end.
    pub fn finish(&mut self) -> Result<Finding<P::State>, StopReason> {
        Ok(self.go_on_to(u64::MAX)?.unwrap_or(Finding::Exhausted))
    }

    /// Searches until about `states` have been taken in all. After `None` it can go on, and after
    /// an error it cannot.
    pub fn go_on_to(&mut self, states: u64) -> Result<Option<Finding<P::State>>, StopReason> {
        let aim = to_goal(self.run);
        let result = self.search(states, &aim);
        self.report();
        // Some open state lies on a cheapest path, so the least unweighted sum is a lower bound.
        if let Some(least) = self.frontier.least_unweighted(&aim)
            && least < Cost::MAX
        {
            self.run.budget().raise_lower_bound(least);
        }
        Ok(match result? {
            Progress::Going => None,
            Progress::Exhausted => Some(Finding::Exhausted),
            Progress::AtGoal if self.order == Order::Sum => {
                Some(Finding::Optimal(self.frontier.path_to_goal()))
            }
            Progress::AtGoal => Some(Finding::Path(self.frontier.path_to_goal())),
        })
    }

    #[inline(never)]
    fn search(
        &mut self,
        states: u64,
        aim: &(impl Aim<P::State> + Sync),
    ) -> Result<Progress, StopReason> {
        let mut meter = self.run.budget().meter();
        let has_depth_limit = self.run.depth_limit().is_some();
        let mut next_report = 0;
        while let taken = self.frontier.taken()
            && taken < states
        {
            // Writing to the budget is slow, and costs of many sizes raise the bound at every state.
            if taken >= next_report || has_depth_limit {
                self.report();
                next_report = taken + 64;
            }
            let bound = self.frontier.bound();
            match self.frontier.step(aim, &mut meter)? {
                Progress::Going => self.rises += u64::from(self.frontier.bound() > bound),
                ending => return Ok(ending),
            }
        }
        Ok(Progress::Going)
    }

    fn report(&self) {
        self.run.budget().raise_lower_bound(self.frontier.bound());
        self.run.budget().record_stored(self.frontier.stored());
    }

    /// Shows `visitor` every state that legal moves reach, heeding neither goals nor dead ends.
    pub fn visit(&mut self, visitor: &mut Visitor<'_, P::State>) -> Result<(), StopReason> {
        let aim = Everywhere {
            puzzle: self.run.puzzle(),
            visitor: RefCell::new(visitor),
        };
        let mut meter = self.run.budget().meter();
        loop {
            let progress = self.frontier.step_alone(&aim, &mut meter);
            self.report();
            let Progress::Going = progress? else {
                return Ok(());
            };
        }
    }

    /// The states so far, from which `auto` judges what suits the puzzle.
    pub fn frontier(&self) -> &Frontier<'a, P::State> {
        &self.frontier
    }

    /// How many different priorities it has taken.
    pub fn priorities_taken(&self) -> u64 {
        self.rises
    }
}

fn to_goal<'a, P: Puzzle>(
    run: &Run<'a, P>,
) -> ToGoal<'a, P, impl Heuristic<P::State> + use<'a, P>> {
    ToGoal {
        puzzle: run.puzzle(),
        heuristic: run.heuristic(),
    }
}

/// A search for a goal.
pub(crate) struct ToGoal<'a, P, H> {
    pub puzzle: &'a P,
    pub heuristic: H,
}

impl<P: Puzzle, H: Heuristic<P::State>> Aim<P::State> for ToGoal<'_, P, H> {
    #[inline(always)]
    fn judge(&self, state: &P::State, _: Id, _: &Tree<'_, P::State>) -> Verdict {
        match self.puzzle.is_dead_end(state) {
            true => Verdict::Skip,
            false if self.puzzle.is_goal(state) => Verdict::Goal,
            false => Verdict::Expand,
        }
    }

    #[inline(always)]
    fn successors(&self, state: &P::State, mut visit: impl FnMut(P::State, Cost)) {
        let costs = self.puzzle.costs();
        self.puzzle.useful_successors(
            state,
            #[inline(always)]
            |played, next| visit(next, move_cost(&costs, state, &played)),
        );
    }

    #[inline(always)]
    fn successors_in_place(
        &self,
        state: &P::State,
        scratch: &mut Option<P::State>,
        visit: impl FnMut(&P::State, Cost),
    ) -> bool {
        priced_in_place(self.puzzle, state, scratch, visit)
    }

    #[inline(always)]
    fn estimate(&self, state: &P::State, _: Cost) -> Option<Cost> {
        Some(self.heuristic.estimate(state))
    }
}

/// Sees each state as it is taken, with its number and the tree of paths, and may end the search.
pub(crate) type Visitor<'v, S> = dyn FnMut(&S, Id, &Tree<'_, S>) -> ControlFlow<()> + 'v;

/// A search of every state.
struct Everywhere<'a, 'v, P: Puzzle> {
    puzzle: &'a P,
    visitor: RefCell<&'a mut Visitor<'v, P::State>>,
}

impl<P: Puzzle> Aim<P::State> for Everywhere<'_, '_, P> {
    fn judge(&self, state: &P::State, id: Id, tree: &Tree<'_, P::State>) -> Verdict {
        match self.visitor.borrow_mut()(state, id, tree) {
            ControlFlow::Break(()) => Verdict::Goal,
            ControlFlow::Continue(()) => Verdict::Expand,
        }
    }

    #[inline(always)]
    fn successors(&self, state: &P::State, mut visit: impl FnMut(P::State, Cost)) {
        let costs = self.puzzle.costs();
        self.puzzle.successors(
            state,
            #[inline(always)]
            |played, next| visit(next, move_cost(&costs, state, &played)),
        );
    }

    fn successors_in_place(
        &self,
        state: &P::State,
        scratch: &mut Option<P::State>,
        visit: impl FnMut(&P::State, Cost),
    ) -> bool {
        priced_in_place(self.puzzle, state, scratch, visit)
    }

    fn estimate(&self, _: &P::State, _: Cost) -> Option<Cost> {
        Some(0)
    }
}

#[inline(always)]
fn priced_in_place<P: Puzzle>(
    puzzle: &P,
    state: &P::State,
    scratch: &mut Option<P::State>,
    mut visit: impl FnMut(&P::State, Cost),
) -> bool {
    let costs = puzzle.costs();
    let visit = |played, next: &P::State| visit(next, move_cost(&costs, state, &played));
    if_offered(puzzle.in_place(), |it| {
        play_each(&it, state, scratch, visit)
    })
    .is_some()
}
