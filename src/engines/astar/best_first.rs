//! The loop of every best-first search: take the first open state, and open its successors.
//!
//! States of equal priority may be expanded in any order, so they are expanded in batches whose
//! waits for memory overlap.

use std::ops::ControlFlow;

use super::open::{OpenList, Order, Ties};
use crate::puzzle::{Cost, Heuristic, Puzzle};
use crate::run::{Finding, Run, StopReason};
use crate::store::{Id, LeasedVec, Tree, hash_of};

pub(crate) struct BestFirst<'a, P: Puzzle> {
    run: &'a Run<'a, P>,
    tree: Tree<'a, P::State>,
    open: OpenList<'a>,
    /// A bit for each state that waits. One that is reached more cheaply while it waits is in the
    /// open list twice, and the bit tells the second time from the first.
    waiting: LeasedVec<'a, u64>,
    /// States taken from `open` whose successors are not all in it yet.
    batch: Vec<Id>,
    taken: u64,
    /// How many successors have been looked up.
    looked_up: u64,
    /// The highest priority taken, as a lower bound.
    bound: Cost,
}

/// Sees each state as it is taken, with its number and the tree of paths, and may end the search.
pub(crate) type Visitor<'v, S> = dyn FnMut(Id, &Tree<'_, S>) -> ControlFlow<()> + 'v;

/// What a search is for.
trait Aim<P: Puzzle> {
    /// Breaks to end the search at a state, or says whether to expand it.
    fn judge(&mut self, puzzle: &P, id: Id, tree: &Tree<'_, P::State>) -> ControlFlow<(), bool>;

    fn successors(puzzle: &P, state: &P::State, visit: impl FnMut(P::Move, P::State));
}

struct Goal;

impl<P: Puzzle> Aim<P> for Goal {
    #[inline(always)]
    fn judge(&mut self, puzzle: &P, id: Id, tree: &Tree<'_, P::State>) -> ControlFlow<(), bool> {
        let state = &*tree.states().state(id);
        match puzzle.is_dead_end(state) {
            false if puzzle.is_goal(state) => ControlFlow::Break(()),
            is_dead_end => ControlFlow::Continue(!is_dead_end),
        }
    }

    #[inline(always)]
    fn successors(puzzle: &P, state: &P::State, visit: impl FnMut(P::Move, P::State)) {
        puzzle.useful_successors(state, visit);
    }
}

impl<P: Puzzle> Aim<P> for &mut Visitor<'_, P::State> {
    fn judge(&mut self, _: &P, id: Id, tree: &Tree<'_, P::State>) -> ControlFlow<(), bool> {
        self(id, tree).map_continue(|()| true)
    }

    #[inline(always)]
    fn successors(puzzle: &P, state: &P::State, visit: impl FnMut(P::Move, P::State)) {
        puzzle.successors(state, visit);
    }
}

struct Successor<S> {
    state: S,
    hash: u64,
    cost: Cost,
    parent: Id,
}

impl<'a, P: Puzzle> BestFirst<'a, P> {
    pub fn new(run: &'a Run<'a, P>, order: Order) -> Result<Self, StopReason> {
        let (budget, heuristic) = (run.budget(), run.heuristic());
        let mut search = Self {
            run,
            tree: Tree::new(budget),
            open: OpenList::new(order, budget),
            waiting: LeasedVec::new(budget),
            batch: Vec::with_capacity(64),
            taken: 0,
            looked_up: 0,
            bound: 0,
        };
        let mut least = None;
        for start in run.starts() {
            if let Some(id) = search.tree.reach(start.clone(), 0, None)? {
                let estimate = heuristic.estimate(start);
                least = Some(estimate.min(least.unwrap_or(estimate)));
                search.enqueue(id, 0, estimate)?;
            }
        }
        budget.raise_lower_bound(least.unwrap_or(0));
        Ok(search)
    }

    /// Searches to the end.
    pub fn finish(&mut self) -> Result<Finding<P::State>, StopReason> {
        Ok(self.go_on_to(u64::MAX)?.unwrap_or(Finding::Exhausted))
    }

    /// Searches until about `states` have been taken in all. After `None` it can go on, and after
    /// an error it cannot.
    pub fn go_on_to(&mut self, states: u64) -> Result<Option<Finding<P::State>>, StopReason> {
        let result = self.search(states, Goal);
        // Some open state lies on a cheapest path, so the least unweighted sum is a lower bound.
        if let Some(least) = self.open.least_unweighted() {
            let heuristic = self.run.heuristic();
            let sum =
                |&id: &Id| self.tree.cost(id) + heuristic.estimate(&self.tree.states().state(id));
            let least = self.batch.iter().map(sum).fold(least, Cost::min);
            if least < Cost::MAX {
                self.run.budget().raise_lower_bound(least);
            }
        }
        result
    }

    /// Shows `visitor` every state that legal moves reach, heeding neither goals nor dead ends.
    pub fn visit(&mut self, visitor: &mut Visitor<'_, P::State>) -> Result<(), StopReason> {
        self.search(u64::MAX, visitor).map(drop)
    }

    /// The highest priority taken.
    pub fn bound(&self) -> Cost {
        self.bound
    }

    /// Whether the heuristic has proved not to be consistent.
    pub fn has_seen_sum_fall(&self) -> bool {
        self.open.has_fallen()
    }

    /// How many successors it has looked up so far.
    pub fn looked_up(&self) -> u64 {
        self.looked_up
    }

    /// The share of successors so far that had been seen before.
    pub fn share_of_repeats(&self) -> f64 {
        1.0 - self.tree.states().len() as f64 / self.looked_up.max(1) as f64
    }

    fn search(
        &mut self,
        most_taken: u64,
        aim: impl Aim<P>,
    ) -> Result<Option<Finding<P::State>>, StopReason> {
        let result = self.expand_until(most_taken, aim);
        let budget = self.run.budget();
        budget.raise_lower_bound(self.bound);
        budget.record_stored(self.tree.states().len() as u64);
        result
    }

    #[inline(never)]
    fn expand_until<A: Aim<P>>(
        &mut self,
        most_taken: u64,
        mut aim: A,
    ) -> Result<Option<Finding<P::State>>, StopReason> {
        let (puzzle, budget) = (self.run.puzzle(), self.run.budget());
        let (heuristic, cost_of) = (self.run.heuristic(), self.run.costs());
        let (mut meter, is_reversible) = (budget.meter(), puzzle.is_reversible());
        let mut successors = Vec::with_capacity(64);
        while self.taken < most_taken {
            if !self.take_batch()? {
                return match self.open.has_left_out() {
                    true => Err(StopReason::Depth),
                    false => Ok(Some(Finding::Exhausted)),
                };
            }
            let (tree, states) = (&self.tree, self.tree.states());
            // Where moves undo, one successor is the state before, which needs no look-up.
            let before = |id| is_reversible.then(|| tree.parent(id)).flatten();
            let is_large = states.is_large();
            if is_large && self.batch.len() > 1 {
                self.batch.iter().for_each(|&id| tree.prefetch(id));
                let befores = self.batch.iter().filter_map(|&id| before(id));
                befores.for_each(|before| states.prefetch_entry(before));
            }
            for &parent in &self.batch {
                let (word, bit) = (&mut self.waiting[parent as usize / 64], 1 << (parent % 64));
                if *word & bit == 0 {
                    continue;
                }
                *word ^= bit;
                let (state, cost) = (&*states.state(parent), tree.cost(parent));
                match aim.judge(puzzle, parent, tree) {
                    ControlFlow::Break(()) => return Ok(Some(self.found(parent))),
                    ControlFlow::Continue(false) => continue,
                    ControlFlow::Continue(true) => {}
                }
                meter.expand()?;
                let (before, mut generated) = (before(parent).map(|id| states.state(id)), 0);
                A::successors(
                    puzzle,
                    state,
                    #[inline(always)]
                    |played, next| {
                        generated += 1;
                        if before.as_deref() == Some(&next) {
                            return;
                        }
                        let hash = hash_of(&next);
                        if is_large {
                            states.prefetch_slot(hash);
                        }
                        successors.push(Successor {
                            state: next,
                            hash,
                            cost: cost + cost_of(state, &played),
                            parent,
                        });
                    },
                );
                meter.generate(generated);
            }
            self.open_successors(&mut successors, &heuristic)?;
        }
        Ok(None)
    }

    /// Fills the batch with states of the least priority, unless the open list is empty.
    #[inline(always)]
    fn take_batch(&mut self) -> Result<bool, StopReason> {
        let budget = self.run.budget();
        let ties = Ties {
            matter: self.run.is_guided(),
            cost_of: &|id| self.tree.cost(id),
            taken: self.taken,
            ordered_to: self.bound,
            budget,
        };
        self.batch.clear();
        let Some(bound) = self.open.take(&mut self.batch, &ties)? else {
            return Ok(false);
        };
        let before = self.taken;
        self.taken += self.batch.len() as u64;
        self.bound = self.bound.max(bound);
        // Writing to the budget is slow, and costs of many sizes raise the bound at every state.
        if before / 64 != self.taken / 64 || self.run.depth_limit().is_some() {
            budget.raise_lower_bound(self.bound);
            budget.record_stored(self.tree.states().len() as u64);
        }
        Ok(true)
    }

    #[inline(always)]
    fn open_successors(
        &mut self,
        successors: &mut Vec<Successor<P::State>>,
        heuristic: &impl Heuristic<P::State>,
    ) -> Result<(), StopReason> {
        self.looked_up += successors.len() as u64;
        if self.tree.states().is_large() {
            for next in &*successors {
                self.tree.states().prefetch_match(next.hash);
            }
        }
        for Successor {
            state,
            hash,
            cost,
            parent,
        } in successors.drain(..)
        {
            let unused = self.tree.states().len() as Id;
            if let Some(id) = self.tree.relax(hash, state, cost, Some(parent))?
                && (id == unused || self.open.reopens())
            {
                self.enqueue(id, cost, heuristic.estimate(&self.tree.states().state(id)))?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn enqueue(&mut self, id: Id, cost: Cost, estimate: Cost) -> Result<(), StopReason> {
        let word = id as usize / 64;
        if word >= self.waiting.len() {
            self.waiting.push(0)?;
        }
        self.waiting[word] |= 1 << (id % 64);
        self.open.push(id, cost, estimate)
    }

    #[cold]
    fn found(&self, goal: Id) -> Finding<P::State> {
        match self.open.is_exact() {
            true => Finding::Optimal(self.tree.path_to(goal)),
            false => Finding::Path(self.tree.path_to(goal)),
        }
    }
}
