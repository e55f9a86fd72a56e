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

mod contender;
mod results;
mod summary;

use std::time::Duration;

use crate::engines::Ida;
use crate::puzzle::Puzzle;
use crate::run::HeuristicChoice::{self, Auto, Basic, Tables};
use crate::run::{
    DynEngine, Engine, EngineInfo, Error, Finding, Halt, Run, StopReason, SymmetryChoice,
};
use crate::search::{Search, Starts};
use contender::{Contender, Trial, disagreements};

pub use results::{Comparison, Disagreement, Row, Status};
pub use summary::{DepthRow, Standing, Summary};

/// A puzzle that `ida` settles within this many expansions is not worth waiting for tables.
const EASY: u64 = 5_000_000;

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
    /// [`HeuristicChoice::Auto`] is decided once for each puzzle, and for all engines alike:
    /// tables, unless `ida` needs only a few million expansions without.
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
        let starts = Starts::own(self.each_start);
        let solve: &mut Solve<'_, _> = &mut |search, which| {
            let reports = search.solve_from(puzzle, &starts, which.among(engines))?;
            Ok((reports.iter().map(Row::of).collect(), ()))
        };
        Ok(self.run_all(&Lineup::of(puzzle, engines), solve)?.0)
    }

    /// `solve` gives a row for each search of a run, and a record. Each row of the comparison that
    /// ran comes with the record of its run.
    pub(crate) fn run_all<T: Clone>(
        &self,
        lineup: &Lineup,
        solve: &mut Solve<'_, (Vec<Row>, T)>,
    ) -> Result<(Comparison, Vec<Option<T>>), Error> {
        // The machine is asked about itself only once, which the first run must not pay for.
        let idle = self.search.budget();
        let _ = (idle.threads(), idle.spare_bytes());
        drop(idle);

        if self.search.symmetry == SymmetryChoice::On && !lineup.has_symmetry {
            return Err(Error::unsupported("this puzzle offers no symmetry"));
        }
        let mut run = |search: &Search, which| {
            let (parts, record) = solve(search, which)?;
            let whole = Row::merge(&parts);
            Ok(Trial {
                record,
                parts,
                whole,
            })
        };
        let mut contenders = Contender::pair_up(&lineup.engines, &self.labels, &self.heuristics);
        let table_time = self.settle_heuristics(lineup, &mut run, &mut contenders)?;
        let mut search = self.search.clone();
        search.limits.time = search.limits.time.or(self.default_limit());
        search.tables.are_untimed = true;
        let mut round = 0;
        while round < self.repeats && contenders.iter().any(Contender::can_run) {
            round += 1;
            for contender in contenders.iter_mut().filter(|it| it.can_run()) {
                search.heuristic = contender.heuristic;
                contender.record(run(&search, EngineToRun::Chosen(contender.engine)))?;
            }
        }

        let (rows, medians) = contenders.iter().map(Contender::result).unzip();
        let comparison = Comparison {
            rows,
            disagreements: disagreements(&contenders),
            table_time,
        };
        Ok((comparison, medians))
    }

    /// Decides the heuristics and loads their tables, and returns the time that those took.
    ///
    /// Left to itself, `auto` tries a search without tables and remembers what earlier runs cost.
    /// Both would colour the figures, so it is replaced by a plain choice.
    fn settle_heuristics<T: Clone>(
        &self,
        lineup: &Lineup,
        run: &mut Solve<'_, Trial<T>>,
        contenders: &mut [Contender<T>],
    ) -> Result<Duration, Error> {
        // The searches here only prepare, and `ida` takes no depth limit where moves have costs.
        let mut search = self.search.clone();
        search.limits.depth = None;
        let without_tables = match lineup.has_basic_heuristic {
            true => Basic,
            false => HeuristicChoice::None,
        };
        let is_wanted = |choice| contenders.iter().any(|it| it.waits_for(choice));
        let mut is_hard = false;
        if is_wanted(Auto) && lineup.has_abstraction {
            let mut brief = search.clone().heuristic(without_tables).threads(1);
            brief.limits.nodes = Some(brief.limits.nodes.unwrap_or(EASY).min(EASY));
            brief.limits.time = brief.limits.time.or(self.default_limit());
            is_hard = run(&brief, EngineToRun::Ida)?.whole.stop_reason().is_some();
        }
        let mut loading = None;
        if is_hard || is_wanted(Tables) {
            // Building always ends, so only the user's own limits apply.
            loading = match run(&search.heuristic(Tables), EngineToRun::WarmUp) {
                Err(Error::Unsupported(_)) => None,
                trial => Some(trial?),
            };
        }
        let was_stopped = |trial: &&Trial<T>| {
            let mut stops = trial.parts.iter().filter_map(Row::stop_reason);
            stops.any(|reason| reason != StopReason::Incomplete)
        };
        let failure = loading.as_ref().filter(was_stopped);
        let are_ready = loading.is_some() && failure.is_none();
        for contender in contenders {
            match (contender.heuristic, failure) {
                (Auto, _) if is_hard && are_ready => contender.heuristic = Tables,
                (Auto, _) => contender.heuristic = without_tables,
                (_, Some(trial)) if contender.waits_for(Tables) => contender.stop_as(trial.clone()),
                _ => {}
            }
        }
        Ok(loading.map_or(Duration::ZERO, |trial| trial.whole.stats.elapsed))
    }
}

/// Runs an engine, given by its place in the lineup, on the puzzle.
pub(crate) type Solve<'a, T> = dyn FnMut(&Search, EngineToRun) -> Result<T, Error> + 'a;

/// What a comparison needs to know of a puzzle and the engines before it runs them.
pub(crate) struct Lineup {
    /// Each engine, after why it cannot run the puzzle if it cannot.
    engines: Vec<(Option<Error>, EngineInfo)>,
    has_basic_heuristic: bool,
    has_abstraction: bool,
    has_symmetry: bool,
}

impl Lineup {
    pub fn of<P: Puzzle>(puzzle: &P, engines: &[&dyn DynEngine<P>]) -> Self {
        let admitted = |info: EngineInfo| (info.admit(puzzle).err(), info);
        Self {
            engines: engines.iter().map(|it| admitted(it.describe())).collect(),
            has_basic_heuristic: puzzle.heuristic().is_some(),
            has_abstraction: puzzle.abstraction().is_some(),
            has_symmetry: puzzle.symmetry().is_some(),
        }
    }
}

/// One of the user's engines, or one that prepares for them.
#[derive(Clone, Copy)]
pub(crate) enum EngineToRun {
    Chosen(usize),
    Ida,
    /// Asks for a heuristic and then gives up as incomplete, which leaves the tables loaded.
    WarmUp,
}

impl EngineToRun {
    pub fn among<'a, P: Puzzle>(self, chosen: &[&'a dyn DynEngine<P>]) -> &'a dyn DynEngine<P> {
        match self {
            Self::Chosen(index) => chosen[index],
            Self::Ida => &Ida,
            Self::WarmUp => &WarmUp,
        }
    }
}

struct WarmUp;

impl Engine for WarmUp {
    fn info(&self) -> EngineInfo {
        EngineInfo::new("warm-up", "Loads the tables").using_heuristic()
    }

    fn solve<P: Puzzle>(&self, _: &Run<'_, P>) -> Result<Finding<P::State>, Halt> {
        Err(StopReason::Incomplete.into())
    }
}
