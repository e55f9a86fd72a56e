//! BAE*: heuristic search from both ends (Sadhukhan, 2013).
//!
//! Each side orders its states by the usual estimate plus the error that the *other* side's
//! heuristic is now known to make there. With consistent heuristics, any path not yet found costs
//! at least the mean of the two least priorities. With none, this is Dijkstra's algorithm from
//! both ends.

use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::astar::{Aim, BestFirst, Order};
use crate::puzzle::{Backward, Cost, Heuristic, Puzzle, cost_between};
use crate::run::{
    Engine, EngineInfo, Error, Finding, HIGHEST_ESTIMATE, Halt, Need, Run, least_gain, lock,
};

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
        let lack = || self.info().lacks(Need::Backward);
        let backward = puzzle.backward().ok_or_else(lack)?;
        let to_goal = Some(run.heuristic()).filter(Heuristic::is_consistent);
        if to_goal.is_none() {
            let note = "the heuristic is not declared consistent, so `bae` uses zero in its place";
            run.budget().note(note);
            run.forgo_heuristic();
        }
        let from_start = puzzle
            .heuristic_from_start()
            .filter(|heuristic| run.is_guided() && to_goal.is_some() && heuristic.is_consistent());
        search(run, &backward, guide(&to_goal), guide(&from_start))
    }
}

/// A consistent heuristic, or `None` for zero.
type Guide<'a, S> = Option<&'a dyn Heuristic<S>>;

fn guide<S>(heuristic: &Option<impl Heuristic<S>>) -> Guide<'_, S> {
    Some(heuristic.as_ref()?)
}

pub(super) fn search<P: Puzzle>(
    run: &Run<'_, P>,
    backward: &impl Backward<P::State>,
    to_goal: Guide<'_, P::State>,
    from_start: Guide<'_, P::State>,
) -> Result<Finding<P::State>, Halt> {
    let budget = run.budget();
    let arrows = |state: &P::State, list: &mut Vec<_>| {
        backward.predecessors(state, |previous| {
            let cost = cost_of_arrow(run, &previous, state);
            list.push((previous, cost));
        });
    };
    let meeting = Meeting {
        cost: AtomicU64::new(Cost::MAX),
        middle: Mutex::new(None),
    };
    let mut ahead = BestFirst::empty(run, Order::Sum);
    let mut behind = BestFirst::empty(run, Order::Sum);
    let estimate = meeting.estimator(&behind, to_goal, from_start);
    ahead.add_starts(&Aim::Forwards(&estimate))?;
    drop(estimate);
    for goal in backward.goals() {
        budget.poll()?;
        let estimate = meeting.estimator(&ahead, from_start, to_goal);
        behind.add_root(goal, &Aim::Backwards(&estimate, &arrows))?;
    }

    let mut meter = budget.meter();
    while let (Some(one), Some(other)) = (ahead.least_priority()?, behind.least_priority()?)
        && let bound = (one + other).div_ceil(2)
        && bound < meeting.cost.load(Relaxed)
    {
        budget.raise_lower_bound(bound);
        let progress = if ahead.open_len() <= behind.open_len() {
            let estimate = meeting.estimator(&behind, to_goal, from_start);
            ahead.step(&Aim::Forwards(&estimate), &mut meter)
        } else {
            let estimate = meeting.estimator(&ahead, from_start, to_goal);
            behind.step(&Aim::Backwards(&estimate, &arrows), &mut meter)
        };
        budget.record_stored(ahead.stored() + behind.stored());
        progress?;
    }

    let middle = lock(&meeting.middle).take();
    let half = |side: &BestFirst<'_, P>| Some(side.path_to(side.find(middle.as_ref()?)?.0));
    let (Some(mut path), Some(rest)) = (half(&ahead), half(&behind)) else {
        return Ok(Finding::Exhausted);
    };
    path.extend(rest.into_iter().rev().skip(1));
    Ok(Finding::Optimal(path))
}

#[inline(always)]
fn cost_of_arrow<P: Puzzle>(run: &Run<'_, P>, previous: &P::State, state: &P::State) -> Cost {
    if run.puzzle().costs().is_none() {
        return 1;
    }
    cost_between(run.puzzle(), previous, state).unwrap_or_else(|| {
        let fault = format!("no move leads to {state:?} from its predecessor {previous:?}");
        run.budget().fail(Error::broken_contract(fault));
        1
    })
}

/// The cheapest path so far: its cost, and a state on it that both sides have reached.
struct Meeting<S> {
    cost: AtomicU64,
    middle: Mutex<Option<S>>,
}

impl<S: Clone + Send + Sync> Meeting<S> {
    /// The estimates of the side that faces `other`. They also note where the two meet.
    fn estimator<P: Puzzle<State = S>>(
        &self,
        other: &BestFirst<'_, P>,
        onwards: Guide<'_, S>,
        back: Guide<'_, S>,
    ) -> impl Fn(&S, Cost) -> Option<Cost> + Sync {
        move |state, cost| {
            if let Some((_, rest)) = other.find(state)
                && cost + rest < self.cost.load(Relaxed)
            {
                let mut middle = lock(&self.middle);
                if cost + rest < self.cost.fetch_min(cost + rest, Relaxed) {
                    *middle = Some(state.clone());
                }
            }
            let by = |guide: Guide<'_, S>| guide.map_or(0, |it| it.estimate(state));
            let estimate = by(onwards).min(HIGHEST_ESTIMATE);
            let may_improve = cost + estimate < self.cost.load(Relaxed);
            may_improve.then(|| estimate + cost.saturating_sub(by(back)))
        }
    }
}
