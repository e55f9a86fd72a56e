//! BAE*: heuristic search from both ends (Sadhukhan, 2013).
//!
//! Each side orders its states by the usual estimate plus the error that the *other* side's
//! heuristic is now known to make there. With consistent heuristics, any path not yet found costs
//! at least the mean of the two least priorities. With none, this is Dijkstra's algorithm from
//! both ends.

use crate::puzzle::{Backward, Cost, Estimator, Heuristic, Puzzle, cost_between};
use crate::run::{
    Budget, Engine, EngineInfo, Error, Finding, HIGHEST_ESTIMATE, Halt, Need, Run, StopReason,
    least_gain,
};
use crate::store::{BucketQueue, Id, Key, Tree, hash_of};

/// Heuristic search from both ends: the least cost, often in fewer states than
/// [`AStar`](super::AStar).
///
/// It needs [`Puzzle::backward`], and is guided by the run's heuristic and by
/// [`Puzzle::heuristic_from_start`]. Either is replaced by zero unless it is declared consistent.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bae;

impl Engine for Bae {
    fn info(&self) -> EngineInfo {
        let summary = "BAE*, heuristic search from both ends: the least cost";
        EngineInfo::new("bae", summary)
            .needing(Need::Backward)
            .using_heuristic()
            .needing_consistency()
    }

    fn solve<P: Puzzle>(&self, run: &Run<'_, P>) -> Result<Finding<P::State>, Halt> {
        // Up to symmetry, an estimate from starts that are not symmetric would be lost.
        let guides_back = |run: &Run<'_, P>| run.puzzle().heuristic_from_start().is_some();
        let loses_guidance = run.up_to_symmetry().is_some_and(|reduced| {
            !reduced.heuristic().is_consistent() || guides_back(reduced) != guides_back(run)
        });
        let run = match loses_guidance {
            true => run,
            false => run.reduced_if(least_gain::HASHED),
        };
        let puzzle = run.puzzle();
        let backward = puzzle
            .backward()
            .ok_or_else(|| self.info().lacks(Need::Backward))?;
        let to_goal = Some(run.heuristic()).filter(Heuristic::is_consistent);
        if to_goal.is_none() {
            let note = "the heuristic is not declared consistent, so `bae` uses zero in its place";
            run.budget().note(note);
            run.forgo_heuristic();
        }
        let from_start = puzzle
            .heuristic_from_start()
            .filter(|heuristic| run.is_guided() && to_goal.is_some() && heuristic.is_consistent());
        search(run, &backward, &or_zero(to_goal), &or_zero(from_start))
    }
}

fn or_zero<S>(heuristic: Option<impl Heuristic<S>>) -> impl Heuristic<S> {
    Estimator::new(true, move |state: &S| {
        let estimate = heuristic.as_ref().map_or(0, |it| it.estimate(state));
        estimate.min(HIGHEST_ESTIMATE)
    })
}

/// The cheapest path found so far, by the number that each side gives its middle state.
#[derive(Clone, Copy)]
struct Meeting {
    cost: Cost,
    ids: [Id; 2],
}

const AHEAD: usize = 0;
const BEHIND: usize = 1;

struct Side<'a, S> {
    tree: Tree<'a, S>,
    /// The complement of the cost breaks ties, so that the deepest state goes first.
    open: BucketQueue<'a>,
    /// Estimates the cost to the far end.
    heuristic: &'a dyn Heuristic<S>,
}

struct Frontiers<'a, P: Puzzle> {
    sides: [Side<'a, P::State>; 2],
    best: Option<Meeting>,
    budget: &'a Budget,
}

/// Searches from both ends with two consistent heuristics.
pub(super) fn search<P: Puzzle>(
    run: &Run<'_, P>,
    backward: &impl Backward<P::State>,
    to_goal: &dyn Heuristic<P::State>,
    from_start: &dyn Heuristic<P::State>,
) -> Result<Finding<P::State>, Halt> {
    let (puzzle, budget, cost_of) = (run.puzzle(), run.budget(), run.costs());
    let mut frontiers = Frontiers::<P> {
        sides: [to_goal, from_start].map(|heuristic| Side {
            tree: Tree::new(budget),
            open: BucketQueue::new(budget),
            heuristic,
        }),
        best: None,
        budget,
    };
    for start in run.starts() {
        frontiers.reach(AHEAD, start.clone(), 0, None)?;
    }
    for goal in backward.goals() {
        budget.poll()?;
        frontiers.reach(BEHIND, goal, 0, None)?;
    }

    let mut meter = budget.meter();
    let mut steps = Vec::new();
    while let Some((side, id, cost)) = frontiers.next() {
        let state = &*frontiers.sides[side].tree.states().state(id);
        if side == AHEAD && puzzle.is_dead_end(state) {
            continue;
        }
        meter.expand()?;
        if side == AHEAD {
            puzzle.useful_successors(state, |played, next| {
                steps.push((next, cost_of(state, &played)))
            });
        } else {
            backward.predecessors(state, |previous| steps.push((previous, 1)));
            for (previous, step) in steps.iter_mut().filter(|_| puzzle.costs().is_some()) {
                *step = cost_between(puzzle, previous, state).ok_or_else(|| {
                    let fault =
                        format!("no move leads to {state:?} from its predecessor {previous:?}");
                    Error::broken_contract(fault)
                })?;
            }
        }
        meter.generate(steps.len() as u64);
        for (next, _) in &steps {
            for side in &frontiers.sides {
                side.tree.states().prefetch_slot(hash_of(next));
            }
        }
        for (next, step) in steps.drain(..) {
            frontiers.reach(side, next, cost + step, Some(id))?;
        }
    }
    Ok(frontiers
        .path()
        .map_or(Finding::Exhausted, Finding::Optimal))
}

impl<P: Puzzle> Frontiers<'_, P> {
    /// The side, number and cost of the state to expand, or `None` when the answer is known.
    fn next(&mut self) -> Option<(usize, Id, Cost)> {
        loop {
            let [ahead, behind] = &self.sides;
            let stored = ahead.tree.states().len() + behind.tree.states().len();
            self.budget.record_stored(stored as u64);
            let bound =
                (ahead.open.least_key()?.priority + behind.open.least_key()?.priority).div_ceil(2);
            if self.best.is_some_and(|best| best.cost <= bound) {
                return None;
            }
            self.budget.raise_lower_bound(bound);
            let side = if ahead.open.len() <= behind.open.len() {
                AHEAD
            } else {
                BEHIND
            };
            let (key, id) = self.sides[side].open.pop()?;
            let cost = !key.tie_break;
            if self.sides[side].tree.cost(id) == cost {
                return Some((side, id, cost));
            }
        }
    }

    #[inline(never)]
    fn reach(
        &mut self,
        side: usize,
        state: P::State,
        cost: Cost,
        parent: Option<Id>,
    ) -> Result<(), StopReason> {
        let [ahead, behind] = &mut self.sides;
        let (ours, theirs) = if side == AHEAD {
            (ahead, behind)
        } else {
            (behind, ahead)
        };
        let Some(id) = ours.tree.reach(state, cost, parent)? else {
            return Ok(());
        };
        let state = &*ours.tree.states().state(id);
        if let Some(their_id) = theirs.tree.states().number_of(state) {
            let cost = cost + theirs.tree.cost(their_id);
            if self.best.is_none_or(|best| cost < best.cost) {
                let ids = if side == AHEAD {
                    [id, their_id]
                } else {
                    [their_id, id]
                };
                self.best = Some(Meeting { cost, ids });
            }
        }
        let estimate = cost + ours.heuristic.estimate(state);
        if self.best.is_some_and(|best| best.cost <= estimate) {
            return Ok(());
        }
        let error = cost.saturating_sub(theirs.heuristic.estimate(state));
        ours.open.push(
            Key {
                priority: estimate + error,
                tie_break: !cost,
            },
            id,
        )
    }

    fn path(&self) -> Option<Vec<P::State>> {
        let ids = self.best?.ids;
        let mut path = self.sides[AHEAD].tree.path_to(ids[AHEAD]);
        let mut rest = self.sides[BEHIND].tree.path_to(ids[BEHIND]);
        rest.pop();
        rest.reverse();
        path.append(&mut rest);
        Some(path)
    }
}
