//! Deciding the heuristics and loading their tables, before any clock starts.
//!
//! Left to itself, `auto` tries a search without tables and remembers what earlier runs cost. Both
//! would colour the figures, so it is replaced by a plain choice.

use std::time::Duration;

use super::{Compare, Contender};
use crate::engines::Ida;
use crate::puzzle::Puzzle;
use crate::run::HeuristicChoice::{self, Auto, Basic, Tables};
use crate::run::{Engine, EngineInfo, Error, Finding, Halt, Report, Run, StopReason};

/// A puzzle that `ida` settles within this many expansions is not worth waiting for tables.
const EASY: u64 = 5_000_000;

impl Compare {
    /// Returns the time that the tables took.
    pub(super) fn settle_heuristics<P: Puzzle>(
        &self,
        puzzle: &P,
        field: &mut [Contender<'_, P>],
    ) -> Result<Duration, Error> {
        let without_tables = puzzle.heuristic().map_or(HeuristicChoice::None, |_| Basic);
        let is_wanted = |choice| field.iter().any(|entry| entry.waits_for(choice, puzzle));
        let is_hard = is_wanted(Auto)
            && puzzle.abstraction().is_some()
            && self.is_hard(puzzle, without_tables)?;
        let loading = match is_hard || is_wanted(Tables) {
            true => self.load_tables(puzzle)?,
            false => Vec::new(),
        };
        let mut stops = loading.iter().filter_map(Report::stop_reason);
        let was_stopped = stops.any(|reason| reason != StopReason::Incomplete);
        let are_ready = !loading.is_empty() && !was_stopped;
        for contender in field {
            match contender.heuristic {
                Auto if is_hard && are_ready => contender.heuristic = Tables,
                Auto => contender.heuristic = without_tables,
                _ if was_stopped && contender.waits_for(Tables, puzzle) => {
                    contender.stop_as(&loading);
                }
                _ => {}
            }
        }
        Ok(loading.iter().map(|report| report.stats.elapsed).sum())
    }

    fn is_hard<P: Puzzle>(&self, puzzle: &P, heuristic: HeuristicChoice) -> Result<bool, Error> {
        let mut search = self.search.clone().heuristic(heuristic).threads(1);
        search.limits.nodes = Some(search.limits.nodes.map_or(EASY, |nodes| nodes.min(EASY)));
        search.limits.time = search.limits.time.or(self.default_limit());
        let reports = self.solve(&search, puzzle, &Ida)?;
        Ok(reports.iter().any(|report| report.stop_reason().is_some()))
    }

    /// Building always ends, so only the user's own limits apply. There are no reports if the
    /// puzzle has no tables.
    fn load_tables<P: Puzzle>(&self, puzzle: &P) -> Result<Vec<Report<P>>, Error> {
        match self.solve(&self.search.clone().heuristic(Tables), puzzle, &WarmUp) {
            Err(Error::Unsupported(_)) => Ok(Vec::new()),
            reports => reports,
        }
    }
}

/// Asks for a heuristic and then gives up, which leaves the tables loaded.
struct WarmUp;

impl Engine for WarmUp {
    fn info(&self) -> EngineInfo {
        EngineInfo::new("warm-up", "Loads the tables").using_heuristic()
    }

    fn solve<P: Puzzle>(&self, _: &Run<'_, P>) -> Result<Finding<P::State>, Halt> {
        Err(StopReason::Incomplete.into())
    }
}
