//! Running several engines and heuristics on one puzzle, on equal terms.
//!
//! Every run gets a fresh set of the same limits and frees its memory before the next begins.
//! Pattern databases are built before any clock starts, so that no run pays for another's.
//!
//! ```
//! use puzzle_search::Search;
//! use puzzle_search::analysis::compare::Compare;
//! use puzzle_search::engines::{AStar, Bfs};
//! use puzzle_search::puzzles::corners::{Corners, CornersConfig};
//!
//! let corners = Corners::new(&CornersConfig::new(["......"; 6]))?;
//! let comparison = Compare::new(&Search::new()).run(&corners, &[&Bfs, &AStar])?;
//!
//! assert!(comparison.disagreements.is_empty());
//! for row in &comparison.rows {
//!     assert_eq!(row.cost, Some(16));
//!     println!("{} expanded {} states", row.label, row.stats.expanded);
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod by_depth;
mod comparison;
mod contender;
mod disagreement;
mod heuristics;
mod row;
mod runner;
mod summary;

use std::time::Duration;

use crate::puzzle::Puzzle;
use crate::run::{DynEngine, Error, HeuristicChoice, Report, SymmetryChoice};
use crate::search::{Search, Starts};
use contender::Contender;
use runner::{EngineToRun, PuzzleRunner, Runner};

pub use by_depth::{DepthRow, Means, effective_branching_factor};
pub use comparison::Comparison;
pub use disagreement::Disagreement;
pub use row::{Row, Status};
pub use summary::{CostRatios, Ratios, Standing, Summary, Versus};

/// Keeps one hopeless engine from hanging a comparison.
const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(10);

/// The terms of a comparison. One value serves any number of puzzles.
#[derive(Clone, Debug)]
#[must_use]
pub struct Compare {
    search: Search,
    heuristics: Vec<HeuristicChoice>,
    labels: Vec<String>,
    repeats: usize,
    each_start: bool,
}

impl Compare {
    /// One run of each engine, with the limits, threads, symmetry and heuristic of `search`. If
    /// that limits neither time nor nodes, each run gets 10 seconds.
    pub fn new(search: &Search) -> Self {
        Self {
            heuristics: vec![search.heuristic],
            search: search.clone(),
            labels: Vec::new(),
            repeats: 1,
            each_start: false,
        }
    }

    /// Runs each engine that uses a heuristic with each of `choices`. No choices change nothing.
    ///
    /// [`Auto`](HeuristicChoice::Auto) is decided once for each puzzle, and for all engines alike:
    /// tables, unless [`Ida`](crate::engines::Ida) needs only a few million expansions without.
    pub fn heuristics(mut self, choices: impl IntoIterator<Item = HeuristicChoice>) -> Self {
        let mut distinct = Vec::new();
        for choice in choices {
            if !distinct.contains(&choice) {
                distinct.push(choice);
            }
        }
        if !distinct.is_empty() {
            self.heuristics = distinct;
        }
        self
    }

    /// Labels the rows of the engines, in their order, with these in place of their names.
    pub fn labels(mut self, labels: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.labels = labels.into_iter().map(Into::into).collect();
        self
    }

    /// Runs everything `times` times, taking turns, and reports the run of median time. An engine
    /// that stops at a limit is not run again.
    pub fn repeat(mut self, times: usize) -> Self {
        self.repeats = times.max(1);
        self
    }

    /// Whether to solve each start separately, as [`Search::solve_each`] does.
    pub fn each_start(mut self, separately: bool) -> Self {
        self.each_start = separately;
        self
    }

    /// The time limit that each run gets because the search limits neither time nor nodes.
    pub fn default_limit(&self) -> Option<Duration> {
        let limits = &self.search.limits;
        (limits.time.is_none() && limits.nodes.is_none()).then_some(DEFAULT_TIME_LIMIT)
    }

    /// Runs `engines` on `puzzle`. One that cannot run it, or that stops, is a row with its reason.
    ///
    /// # Errors
    ///
    /// Fails if the search insists on a symmetry that the puzzle lacks, if the puzzle is caught
    /// breaking its contract, or if a disk or a peer fails.
    pub fn run<P: Puzzle>(
        &self,
        puzzle: &P,
        engines: &[&dyn DynEngine<P>],
    ) -> Result<Comparison, Error> {
        self.run_with(puzzle, engines, |_, _| ())
    }

    /// As [`run`](Self::run), and then calls `inspect` with each row and the reports behind it:
    /// one, or one for each start, or none if the row is unsupported.
    ///
    /// # Errors
    ///
    /// As for [`run`](Self::run).
    pub fn run_with<P: Puzzle>(
        &self,
        puzzle: &P,
        engines: &[&dyn DynEngine<P>],
        inspect: impl FnMut(&Row, &[Report<P>]),
    ) -> Result<Comparison, Error> {
        self.run_from(puzzle, Starts::own(self.each_start), engines, inspect)
    }

    /// As [`run_with`](Self::run_with), from any starts.
    pub(crate) fn run_from<P: Puzzle>(
        &self,
        puzzle: &P,
        starts: Starts<'_, P>,
        engines: &[&dyn DynEngine<P>],
        mut inspect: impl FnMut(&Row, &[Report<P>]),
    ) -> Result<Comparison, Error> {
        let mut runner = PuzzleRunner::new(puzzle, engines, starts);
        let (comparison, medians) = self.run_all(&mut runner)?;
        for (row, median) in comparison.rows.iter().zip(medians) {
            inspect(row, runner.reports(median, &row.engine));
        }
        Ok(comparison)
    }

    /// Gives the comparison, and the number of the run behind each row.
    #[cfg_attr(not(feature = "cli"), inline)]
    fn run_all(&self, runner: &mut dyn Runner) -> Result<(Comparison, Vec<Option<usize>>), Error> {
        // The machine is asked about itself only once, which the first run must not pay for.
        let idle = runner.budget(&self.search);
        let _ = (idle.threads(), idle.spare_bytes());

        if self.search.symmetry == SymmetryChoice::On && !runner.has_symmetry() {
            return Err(Error::unsupported("this puzzle offers no symmetry"));
        }
        let mut contenders = Contender::pair_up(&runner.engines(), &self.labels, &self.heuristics);
        let table_time =
            heuristics::settle(&self.search, self.default_limit(), runner, &mut contenders)?;
        let mut search = self.search.clone();
        search.limits.time = search.limits.time.or(self.default_limit());
        search.tables.are_untimed = true;
        while contenders.iter().any(|entry| entry.wants_run(self.repeats)) {
            for contender in contenders
                .iter_mut()
                .filter(|it| it.wants_run(self.repeats))
            {
                search.heuristic = contender.heuristic;
                contender.record(runner.run(&search, EngineToRun::Listed(contender.engine)))?;
            }
        }

        let (rows, medians) = contenders.iter().map(Contender::result).unzip();
        let comparison = Comparison {
            rows,
            disagreements: disagreement::find(contenders.iter().flat_map(Contender::claims)),
            table_time,
        };
        Ok((comparison, medians))
    }
}
