//! Beam search: breadth-first, keeping only the most promising states of each layer.

use std::num::NonZeroUsize;

use crate::puzzle::{Cost, Heuristic, Puzzle};
use crate::run::{Engine, EngineInfo, Finding, Halt, Run, StopReason};
use crate::store::{Id, LeasedVec, StateSet, Tree, hash_of};

/// Beam search: some solution to an instance too large to solve optimally.
///
/// Each layer keeps the `width` states of least cost plus estimate, so a wider beam takes longer
/// and usually finds a cheaper solution. A beam that has dropped states and runs dry stops as
/// [`StopReason::Incomplete`]; one that dropped none has proved the puzzle unsolvable.
#[derive(Clone, Copy, Debug)]
pub struct Beam {
    width: NonZeroUsize,
}

impl Beam {
    /// A beam that keeps `width` states a layer.
    pub const fn new(width: NonZeroUsize) -> Self {
        Self { width }
    }
}

impl Default for Beam {
    /// A beam 1000 states wide.
    fn default() -> Self {
        Self::new(const { NonZeroUsize::new(1000).unwrap() })
    }
}

/// The cheapest way found to a state of the next layer.
#[derive(Clone, Copy)]
struct Candidate {
    cost: Cost,
    parent: Option<Id>,
}

impl Engine for Beam {
    fn info(&self) -> EngineInfo {
        EngineInfo::new("beam", "Beam search: some solution, quickly, or none").using_heuristic()
    }

    fn solve<P: Puzzle>(&self, run: &Run<'_, P>) -> Result<Finding<P::State>, Halt> {
        let (puzzle, budget, heuristic) = (run.puzzle(), run.budget(), run.heuristic());
        let start_estimates = run.starts().iter().map(|start| heuristic.estimate(start));
        budget.raise_lower_bound(start_estimates.min().unwrap_or(0));

        let mut kept = Tree::new(budget);
        let mut candidates = StateSet::new(budget);
        for start in run.starts() {
            let root = Candidate {
                cost: 0,
                parent: None,
            };
            candidates.insert(hash_of(start), start.clone(), root)?;
        }
        let mut dropped_any = false;
        for depth in 0.. {
            if !dropped_any && puzzle.costs().is_none() {
                budget.raise_lower_bound(depth);
            }
            budget.record_stored((kept.states().len() + candidates.len()) as u64);
            let goals = candidates
                .entries()
                .iter()
                .filter(|(state, _)| puzzle.is_goal(state));
            if let Some((goal, way)) = goals.min_by_key(|(_, way)| way.cost) {
                let mut path = way.parent.map_or_else(Vec::new, |id| kept.path_to(id));
                path.push(goal.clone());
                return Ok(Finding::Path(path));
            }
            let first = kept.states().len();
            dropped_any |= self.keep_best(run, &candidates, &mut kept)?;
            if kept.states().len() == first {
                break;
            }
            candidates = expand(run, &kept, first)?;
        }
        if dropped_any {
            return Err(StopReason::Incomplete.into());
        }
        Ok(Finding::Exhausted)
    }
}

impl Beam {
    /// Moves the best live candidates into `kept`, and says whether any were dropped.
    fn keep_best<P: Puzzle>(
        self,
        run: &Run<'_, P>,
        candidates: &StateSet<'_, P::State, Candidate>,
        kept: &mut Tree<'_, P::State>,
    ) -> Result<bool, StopReason> {
        let (budget, heuristic) = (run.budget(), run.heuristic());
        let poll_at = |count: usize| {
            if count % 256 == 255 {
                budget.poll()
            } else {
                Ok(())
            }
        };
        let mut order = LeasedVec::new(budget);
        for (index, (state, way)) in candidates.entries().iter().enumerate() {
            poll_at(index)?;
            if !run.puzzle().is_dead_end(state) {
                let estimate = heuristic.estimate(state);
                order.push((way.cost + estimate, estimate, index))?;
            }
        }
        let width = self.width.get();
        let too_many = order.len() > width;
        if too_many {
            order.select_nth_unstable(width);
        }
        for (count, &(_, _, index)) in order.iter().take(width).enumerate() {
            poll_at(count)?;
            let (state, way) = &candidates.entries()[index];
            kept.relax(hash_of(state), state.clone(), way.cost, way.parent)?;
        }
        Ok(too_many)
    }
}

/// The successors of the kept states from `first` on that were never kept themselves.
fn expand<'a, P: Puzzle>(
    run: &Run<'a, P>,
    kept: &Tree<'_, P::State>,
    first: usize,
) -> Result<StateSet<'a, P::State, Candidate>, StopReason> {
    let (mut meter, cost_of) = (run.budget().meter(), run.costs());
    let mut candidates = StateSet::<_, Candidate>::new(run.budget());
    let mut steps = Vec::new();
    for id in first as Id..kept.states().len() as Id {
        meter.expand()?;
        let state = kept.states().state(id);
        run.puzzle().successors(state, |played, next| {
            steps.push((next, cost_of(state, &played)))
        });
        meter.generate(steps.len() as u64);
        for (next, step) in steps.drain(..) {
            let hash = hash_of(&next);
            let way = Candidate {
                cost: kept.cost(id) + step,
                parent: Some(id),
            };
            match candidates.find(hash, &next) {
                Some(rival) if way.cost < candidates.value(rival).cost => {
                    *candidates.value_mut(rival) = way;
                }
                None if kept.states().find(hash, &next).is_none() => {
                    candidates.add(hash, next, way)?;
                }
                _ => {}
            }
        }
    }
    Ok(candidates)
}
