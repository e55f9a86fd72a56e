//! BAE*: heuristic search from both ends (Sadhukhan, 2013).
//!
//! Each side orders its states by the usual estimate plus the error that the *other* side's
//! heuristic is now known to make there. With consistent heuristics, any path not yet found costs
//! at least the mean of the two least priorities. With none, this is Dijkstra's algorithm from
//! both ends.

use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::astar::{Aim, Frontier, Order, ToGoal, Verdict};
use crate::puzzle::{Backward, Cost, Estimator, Heuristic, Puzzle, cost_between};
use crate::run::{
    Budget, Engine, EngineInfo, Error, Finding, HIGHEST_ESTIMATE, Halt, Need, Run, least_gain, lock,
};
use crate::store::{Id, Tree};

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

/// Searches from both ends with two consistent heuristics.
pub(super) fn search<P: Puzzle>(
    run: &Run<'_, P>,
    backward: &impl Backward<P::State>,
    to_goal: &dyn Heuristic<P::State>,
    from_start: &dyn Heuristic<P::State>,
) -> Result<Finding<P::State>, Halt> {
    let budget = run.budget();
    let mut ahead = Frontier::new(run, Order::Sum);
    let mut behind = Frontier::new(run, Order::Sum);
    let ends = Ends {
        puzzle: run.puzzle(),
        backward,
        to_goal,
        from_start,
        best_cost: AtomicU64::new(Cost::MAX),
        middle: Mutex::new(None),
        budget,
    };
    for start in run.starts() {
        ahead.add_root(start.clone(), &ends.side(Direction::Forwards, &behind))?;
    }
    for goal in backward.goals() {
        budget.poll()?;
        behind.add_root(goal, &ends.side(Direction::Backwards, &ahead))?;
    }

    let mut meter = budget.meter();
    while let (Some(one), Some(other)) = (ahead.least_priority()?, behind.least_priority()?)
        && let bound = (one + other).div_ceil(2)
        && bound < ends.best_cost.load(Relaxed)
    {
        budget.raise_lower_bound(bound);
        let (direction, ours, theirs) = match ahead.open_len() <= behind.open_len() {
            true => (Direction::Forwards, &mut ahead, &behind),
            false => (Direction::Backwards, &mut behind, &ahead),
        };
        let progress = ours.step(&ends.side(direction, theirs), &mut meter);
        budget.record_stored(ahead.stored() + behind.stored());
        progress?;
    }

    let middle = lock(&ends.middle).take();
    let half = |side: &Frontier<'_, _>| Some(side.path_to(side.find(middle.as_ref()?)?.0));
    let (Some(mut path), Some(rest)) = (half(&ahead), half(&behind)) else {
        return Ok(Finding::Exhausted);
    };
    path.extend(rest.into_iter().rev().skip(1));
    Ok(Finding::Optimal(path))
}

/// What the two sides share.
struct Ends<'a, P: Puzzle, B> {
    puzzle: &'a P,
    backward: &'a B,
    to_goal: &'a dyn Heuristic<P::State>,
    from_start: &'a dyn Heuristic<P::State>,
    /// The cheapest path so far: its cost, and a state on it that both sides have reached.
    best_cost: AtomicU64,
    middle: Mutex<Option<P::State>>,
    budget: &'a Budget,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Forwards,
    Backwards,
}

struct Side<'a, 'b, P: Puzzle, B> {
    ends: &'a Ends<'a, P, B>,
    direction: Direction,
    other: &'a Frontier<'b, P::State>,
}

impl<P: Puzzle, B> Ends<'_, P, B> {
    fn side<'a, 'b>(
        &'a self,
        direction: Direction,
        other: &'a Frontier<'b, P::State>,
    ) -> Side<'a, 'b, P, B> {
        Side {
            ends: self,
            direction,
            other,
        }
    }

    fn forwards(&self) -> impl Aim<P::State> {
        ToGoal {
            puzzle: self.puzzle,
            heuristic: self.to_goal,
        }
    }

    fn cost_of_arrow(&self, previous: &P::State, state: &P::State) -> Cost {
        if self.puzzle.costs().is_none() {
            return 1;
        }
        cost_between(self.puzzle, previous, state).unwrap_or_else(|| {
            let fault = format!("no move leads to {state:?} from its predecessor {previous:?}");
            self.budget.fail(Error::broken_contract(fault));
            1
        })
    }

    #[cold]
    fn meet_at(&self, state: &P::State, cost: Cost) {
        let mut middle = lock(&self.middle);
        if cost < self.best_cost.fetch_min(cost, Relaxed) {
            *middle = Some(state.clone());
        }
    }
}

impl<P: Puzzle, B: Backward<P::State>> Aim<P::State> for Side<'_, '_, P, B> {
    fn judge(&self, state: &P::State, _: Id, _: &Tree<'_, P::State>) -> Verdict {
        match self.direction == Direction::Forwards && self.ends.puzzle.is_dead_end(state) {
            true => Verdict::Skip,
            false => Verdict::Expand,
        }
    }

    #[inline(always)]
    fn successors(&self, state: &P::State, mut visit: impl FnMut(P::State, Cost)) {
        match self.direction {
            Direction::Forwards => self.ends.forwards().successors(state, visit),
            Direction::Backwards => self.ends.backward.predecessors(state, |previous| {
                let cost = self.ends.cost_of_arrow(&previous, state);
                visit(previous, cost);
            }),
        }
    }

    fn successors_in_place(
        &self,
        state: &P::State,
        scratch: &mut Option<P::State>,
        visit: impl FnMut(&P::State, Cost),
    ) -> bool {
        self.direction == Direction::Forwards
            && (self.ends.forwards()).successors_in_place(state, scratch, visit)
    }

    /// It also notes where the sides meet.
    #[inline(never)]
    fn estimate(&self, state: &P::State, cost: Cost) -> Option<Cost> {
        let ends = self.ends;
        if let Some((_, rest)) = self.other.find(state)
            && cost + rest < ends.best_cost.load(Relaxed)
        {
            ends.meet_at(state, cost + rest);
        }
        let (onwards, back) = match self.direction {
            Direction::Forwards => (ends.to_goal, ends.from_start),
            Direction::Backwards => (ends.from_start, ends.to_goal),
        };
        let estimate = onwards.estimate(state);
        let may_improve = cost + estimate < ends.best_cost.load(Relaxed);
        may_improve.then(|| estimate + cost.saturating_sub(back.estimate(state)))
    }
}
