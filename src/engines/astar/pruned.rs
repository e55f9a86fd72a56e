//! Best-first search under a dominance, on one thread.
//!
//! States are found by their keys, so they need no table of their own. One that is reached again
//! more cheaply dominates its earlier self, and is stored anew.

use super::open::{OpenList, Order, Ties};
use crate::puzzle::{Cost, Dominance, Heuristic, Puzzle};
use crate::run::{Finding, Meter, Run, StopReason};
use crate::store::{Depth, Form, Fronts, Id, LeasedVec, Newcomer, StateList, hash_of, is_bulky};

pub(crate) struct Pruned<'a, P: Puzzle, D> {
    run: &'a Run<'a, P>,
    dominance: D,
    order: Order,
    states: StateList<'a, P::State, Way>,
    fronts: Fronts<'a>,
    open: OpenList<'a>,
    /// A bit for each state that a later one has dominated.
    evicted: LeasedVec<'a, u64>,
    taken: u64,
    /// The highest priority taken, as a lower bound.
    bound: Cost,
}

#[derive(Clone, Copy)]
struct Way {
    cost: Cost,
    /// A start is its own parent.
    parent: Id,
    depth: Depth,
}

struct Successor<S> {
    state: S,
    key_hash: u64,
    cost: Cost,
    parent: Id,
    after: (Depth, bool),
}

/// The most states that are expanded together, so that their waits for memory overlap.
const WIDEST_BATCH: usize = 16;

impl<'a, P: Puzzle, D: Dominance<P::State>> Pruned<'a, P, D> {
    pub fn new(run: &'a Run<'a, P>, dominance: D, order: Order) -> Result<Self, StopReason> {
        let budget = run.budget();
        let mut search = Self {
            run,
            dominance,
            order,
            states: StateList::new(run.puzzle().compact(), budget),
            fronts: Fronts::new(budget),
            open: OpenList::new(order, budget),
            evicted: LeasedVec::new(budget),
            taken: 0,
            bound: 0,
        };
        for start in run.starts() {
            search.open_all(&mut vec![Successor {
                state: start.clone(),
                key_hash: search.dominance.key_hash(start),
                cost: 0,
                parent: search.states.len() as Id,
                after: (Depth::default(), false),
            }])?;
        }
        let estimates = run.starts().iter().map(|it| run.heuristic().estimate(it));
        budget.raise_lower_bound(estimates.min().unwrap_or(0));
        Ok(search)
    }

    /// Searches to the end.
    pub fn finish(&mut self) -> Result<Finding<P::State>, StopReason> {
        Ok(self.go_on_for(u64::MAX)?.unwrap_or(Finding::Exhausted))
    }

    /// Takes about so many more `states`. After `None` it can go on, and after an error it cannot.
    pub fn go_on_for(&mut self, states: u64) -> Result<Option<Finding<P::State>>, StopReason> {
        let result = self.search(self.taken.saturating_add(states));
        self.report();
        result
    }

    fn report(&self) {
        let budget = self.run.budget();
        budget.raise_lower_bound(self.bound);
        budget.record_stored(self.states.len() as u64);
    }

    fn search(&mut self, most_taken: u64) -> Result<Option<Finding<P::State>>, StopReason> {
        let (puzzle, budget) = (self.run.puzzle(), self.run.budget());
        let mut meter = budget.meter();
        let mut batch = Vec::new();
        let mut successors = Vec::new();
        while self.taken < most_taken {
            let ties = Ties {
                matter: self.run.is_guided(),
                cost_of: &|id| self.states.value(id).cost,
                taken: self.taken,
                ordered_to: self.bound,
                budget,
            };
            let Some(bound) = self.open.take(&mut batch, WIDEST_BATCH, &ties)? else {
                return match self.open.has_left_out() {
                    true => Err(StopReason::Depth),
                    false => Ok(Some(Finding::Exhausted)),
                };
            };
            self.taken += batch.len() as u64;
            self.bound = self.bound.max(bound);
            self.report();
            batch.retain(|&id| self.evicted[id as usize / 64] & 1 << (id % 64) == 0);
            batch.iter().for_each(|&id| self.states.prefetch(id));
            for id in batch.drain(..) {
                let state = self.states.state(id);
                if puzzle.is_dead_end(&state) {
                    continue;
                } else if puzzle.is_goal(&state) {
                    return Ok(Some(self.found(id)));
                }
                self.expand(id, &state, &mut successors, &mut meter)?;
            }
            self.open_all(&mut successors)?;
        }
        Ok(None)
    }

    #[inline(always)]
    fn expand(
        &self,
        parent: Id,
        state: &P::State,
        successors: &mut Vec<Successor<P::State>>,
        meter: &mut Meter<'_>,
    ) -> Result<(), StopReason> {
        meter.expand()?;
        let way = *self.states.value(parent);
        let cost_of = self.run.costs();
        self.run.puzzle().useful_successors(
            state,
            #[inline(always)]
            |played, next| {
                meter.generate(1);
                let step = cost_of(state, &played);
                let key_hash = self.dominance.key_hash(&next);
                self.fronts.prefetch(key_hash);
                successors.push(Successor {
                    state: next,
                    key_hash,
                    cost: way.cost + step,
                    parent,
                    after: (way.depth, step == 0),
                });
            },
        );
        Ok(())
    }

    fn open_all(&mut self, successors: &mut Vec<Successor<P::State>>) -> Result<(), StopReason> {
        let heuristic = self.run.heuristic();
        for next in successors.drain(..) {
            let Successor { cost, parent, .. } = next;
            let id = Id::try_from(self.states.len()).map_err(|_| StopReason::Memory)?;
            let new = Newcomer {
                state: &next.state,
                key_hash: next.key_hash,
                id,
                cost,
                after: next.after,
            };
            let state_of = |id| self.states.state(id);
            let evict = |id: Id| self.evicted[id as usize / 64] |= 1 << (id % 64);
            let Some(depth) = self.fronts.admit(&self.dominance, new, state_of, evict)? else {
                continue;
            };
            if id.is_multiple_of(64) {
                self.evicted.push(0)?;
            }
            self.open.push(id, cost, heuristic.estimate(&next.state))?;
            // Only a bulky state keeps its hash, by which it is tested when read back from bytes.
            let hash = if is_bulky::<P::State>() {
                hash_of(&next.state)
            } else {
                0
            };
            let way = Way {
                cost,
                parent,
                depth,
            };
            self.states.push(hash, Form::Owned(next.state), way)?;
        }
        Ok(())
    }

    #[cold]
    fn found(&self, goal: Id) -> Finding<P::State> {
        let parent = |&id: &Id| Some(self.states.value(id).parent).filter(|&it| it != id);
        let ids = std::iter::successors(Some(goal), parent);
        let mut path = Vec::from_iter(ids.map(|id| self.states.state(id).into_owned()));
        path.reverse();
        match self.order {
            Order::Sum => Finding::Optimal(path),
            _ => Finding::Path(path),
        }
    }
}
