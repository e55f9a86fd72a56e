//! Anytime search: a solution soon, then better ones, and at last a proof.
//!
//! Two kinds of search take turns, each with more work than the last time. One seeks solutions,
//! and brings the best cost down. The other is `auto`'s exact search, cut short, which brings the
//! lower bound up. The search ends when the two meet.

mod feature_search;
pub(super) mod seeker;
mod stages;

use super::astar::{BestFirst, Order};
use super::{Auto, Try, within};
use crate::puzzle::{Puzzle, if_offered};
use crate::run::{Engine, EngineInfo, Finding, Halt, Run, StopReason};
use seeker::{Seeker, best_path, is_proved};

/// A solution soon, then cheaper ones, until one is proved the cheapest or a limit is reached.
///
/// It needs no width or weight. It is guided by the puzzle's [`Stages`](crate::Stages), its
/// [`Features`](crate::Features) and the heuristic, and works without them. At a limit the report holds the best solution found,
/// and its lower bound says how far from the least cost that can be.
///
/// ```
/// use puzzle_search::puzzles::tiles::{Tiles, TilesConfig};
/// use puzzle_search::{HeuristicChoice, Search, engines::Anytime};
///
/// let board = [[15, 14, 13, 12], [11, 10, 9, 8], [7, 6, 5, 4], [3, 1, 2, 0]];
/// let report = Search::new()
///     .heuristic(HeuristicChoice::Basic)
///     .node_limit(50_000)
///     .on_progress(|now| println!("from {} to {:?}", now.lower_bound, now.best))
///     .solve(&Tiles::new(&TilesConfig::new(board))?, &Anytime)?;
/// assert!(report.cost() > Some(report.lower_bound));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Anytime;

/// The exact search gets from the least to the most expansions for each one spent on seeking. Its
/// share grows while seeking brings nothing.
const LEAST_PROVING: f64 = 1.0 / 16.0;
const MOST_PROVING: f64 = 16.0;
const MOST_PROVING_WITH_NO_SOLUTION: f64 = 2.0;

/// A turn that begins anew repeats the last, so it waits until it can go this many times as far.
const LEAST_GROWTH: u64 = 3;

/// The share of an exact search that can be resumed, until only so much of the limits is left.
const EARLY_PROVING: f64 = 4.0;
const LEFT_WHEN_LATE: f64 = 0.85;
const STATES_A_STEP: u64 = 256;

impl Engine for Anytime {
    fn info(&self) -> EngineInfo {
        seeker::info()
    }

    fn solve<P: Puzzle>(&self, run: &Run<'_, P>) -> Result<Finding<P::State>, Halt> {
        let dominance = run.puzzle().dominance();
        let pruned = if_offered(dominance, |_| take_turns(run, &mut resuming(run)));
        pruned.unwrap_or_else(|| take_turns(run, &mut restarting(run)))
    }
}

/// What a turn of the exact search comes to.
type Proof<P> = Result<Try<Finding<<P as Puzzle>::State>>, Halt>;

/// After each round of seeking, `prove` is told its expansions, or infinity if it was the last, and
/// whether it found a better solution.
fn take_turns<P: Puzzle>(
    run: &Run<'_, P>,
    prove: &mut dyn FnMut(f64, bool) -> Proof<P>,
) -> Result<Finding<P::State>, Halt> {
    let budget = run.budget();
    let mut seeker = Seeker::new(run);
    let mut can_prove = true;
    while !is_proved(run) {
        let (best, expanded) = (run.best_cost(), budget.expanded());
        let goes_on = seeker.round()?;
        if is_proved(run) || run.best_cost().is_some() && best.is_none() {
            continue;
        }
        if can_prove {
            let effort = (budget.expanded() - expanded) as f64;
            let effort = if goes_on { effort } else { f64::INFINITY };
            match prove(effort, run.best_cost() != best)? {
                Try::Done(finding) => return Ok(finding),
                Try::Unfinished => {}
                Try::OutOfMemory => can_prove = false,
            }
        }
        if !can_prove && !goes_on {
            return Err(StopReason::Memory.into());
        }
    }
    Ok(Finding::Path(best_path(run)))
}

/// Proves by `auto`, which begins anew at each turn.
fn restarting<P: Puzzle>(run: &Run<'_, P>) -> impl FnMut(f64, bool) -> Proof<P> {
    let mut share = LEAST_PROVING;
    let mut saved = 0_u64;
    let mut last_allowance = 0_u64;
    move |effort, has_improved| {
        share = match run.best_cost() {
            _ if has_improved => share / 4.0,
            None if run.puzzle().features().is_some() => share,
            None => (share * 4.0).min(MOST_PROVING_WITH_NO_SOLUTION),
            Some(_) => share * 4.0,
        }
        .clamp(LEAST_PROVING, MOST_PROVING);
        saved = saved.saturating_add((share * effort) as u64);
        if saved < last_allowance.saturating_mul(LEAST_GROWTH) {
            return Ok(Try::Unfinished);
        }
        last_allowance = std::mem::take(&mut saved);
        let proof = within(run.budget(), last_allowance, || Auto::prove(run));
        run.hand_over(&seeker::info(), None);
        proof
    }
}

/// Proves by one A* that goes on at each turn. None of that work is wasted, so it gets plenty at
/// first. Later a wide beam is the better use of what the limits leave, and may be a proof too.
fn resuming<'a, P: Puzzle>(run: &'a Run<'a, P>) -> impl FnMut(f64, bool) -> Proof<P> {
    let budget = run.budget();
    let late_time = budget.time_left().map(|left| left.mul_f64(LEFT_WHEN_LATE));
    let late_nodes = (budget.nodes_left() as f64 * LEFT_WHEN_LATE) as u64;
    let is_early = move || budget.nodes_left() > late_nodes && budget.time_left() >= late_time;
    let mut search = BestFirst::new(run, Order::Sum);
    move |effort, _| {
        let least = (LEAST_PROVING * effort) as u64;
        let most = (EARLY_PROVING * effort) as u64;
        let mut taken = 0;
        while !is_proved(run) && (taken <= least || taken < most && is_early()) {
            taken += STATES_A_STEP;
            let step = search.as_mut().map_err(|reason| *reason);
            match step.and_then(|search| search.go_on_to(search.taken() + STATES_A_STEP)) {
                Ok(None) => {}
                Ok(Some(finding)) => return Ok(Try::Done(finding)),
                Err(StopReason::Memory) => {
                    // The beams can use its memory.
                    search = Err(StopReason::Memory);
                    return Ok(Try::OutOfMemory);
                }
                Err(reason) => return Err(reason.into()),
            }
        }
        Ok(Try::Unfinished)
    }
}
