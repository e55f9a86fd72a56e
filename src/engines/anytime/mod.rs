//! Anytime search: a solution soon, then better ones, and at last a proof.
//!
//! Two kinds of search take turns, each with more work than the last time. One seeks solutions,
//! and brings the best cost down. The other is `auto`'s exact search, cut short, which brings the
//! lower bound up. The search ends when the two meet.

mod feature_search;
pub(super) mod seeker;
mod stages;

use super::{Auto, Try, within};
use crate::puzzle::Puzzle;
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

impl Engine for Anytime {
    fn info(&self) -> EngineInfo {
        seeker::info()
    }

    fn solve<P: Puzzle>(&self, run: &Run<'_, P>) -> Result<Finding<P::State>, Halt> {
        let budget = run.budget();
        let mut seeker = Seeker::new();
        let (mut share, mut can_prove) = (LEAST_PROVING, true);
        while !is_proved(run) {
            let (best, expanded) = (run.best_cost(), budget.expanded());
            let sought = seeker.round(run)?;
            if is_proved(run) || run.best_cost().is_some() && best.is_none() {
                continue;
            }
            share = match run.best_cost() {
                now if now != best => share / 4.0,
                None if run.puzzle().features().is_some() => share,
                _ => share * 4.0,
            }
            .clamp(LEAST_PROVING, MOST_PROVING);
            let allowance = match sought {
                Try::Unfinished => (share * (budget.expanded() - expanded) as f64) as u64,
                _ => u64::MAX,
            };
            if can_prove {
                let proof = within(budget, allowance, || Auto::prove(run));
                run.hand_over(&self.info(), None);
                match proof? {
                    Try::Done(finding) => return Ok(finding),
                    Try::Unfinished => {}
                    Try::OutOfMemory => can_prove = false,
                }
            }
            if !can_prove && sought != Try::Unfinished {
                return Err(StopReason::Memory.into());
            }
        }
        Ok(Finding::Path(best_path(run)))
    }
}
