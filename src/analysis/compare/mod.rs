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
use results::Status::Unsupported;

pub use results::{Comparison, Disagreement, Row, Status};
pub use summary::{DepthRow, Standing, Summary};

/// A puzzle that `ida` settles within this many expansions is not worth waiting for tables.
const EASY: u64 = 5_000_000;

/// Keeps one hopeless engine from hanging a comparison.
const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(10);

pub(crate) const INTERRUPTED: Status = Status::Stopped(StopReason::Interrupted);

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
        self.run_all(&Lineup::of(puzzle, engines), &mut |search, which| {
            let reports = search.solve_from(puzzle, &starts, which.among(engines))?;
            Ok(Row::merge(reports.iter().map(Row::of).collect()))
        })
    }

    pub(crate) fn run_all(
        &self,
        lineup: &Lineup,
        run: &mut Solve<'_>,
    ) -> Result<Comparison, Error> {
        // The machine is asked about itself only once, which the first run must not pay for.
        let idle = self.search.budget();
        let _ = (idle.threads(), idle.spare_bytes());
        drop(idle);

        if self.search.symmetry == SymmetryChoice::On && !lineup.has_symmetry {
            return Err(Error::unsupported("this puzzle offers no symmetry"));
        }
        let (auto, loading) = self.settle_heuristics(lineup, run)?;
        let failure = loading.as_ref().filter(|run| was_cut_short(run));
        let mut contenders = self.pair_up(lineup, auto);
        let mut search = self.search.clone();
        search.limits.time = search.limits.time.or(self.default_limit());
        search.tables.are_untimed = true;
        let mut round = 0;
        while round < self.repeats && contenders.iter().any(|it| it.can_run) {
            round += 1;
            for contender in contenders.iter_mut().filter(|it| it.can_run) {
                let (refusal, info) = &lineup.engines[contender.engine];
                search.heuristic = contender.heuristic;
                let result = match (refusal, failure) {
                    (Some(refusal), _) => Err(refusal.clone()),
                    (_, Some(failure)) if search.heuristic == Tables => Ok(Row {
                        engine: info.name.clone(),
                        ..failure.clone()
                    }),
                    _ => run(&search, EngineToRun::Chosen(contender.engine)),
                };
                contender.add(&info.name, result)?;
            }
        }
        Ok(Comparison {
            rows: contenders.iter().map(Contender::median).collect(),
            disagreements: disagreements(&contenders),
            table_time: loading.map_or(Duration::ZERO, |it| it.stats.elapsed),
        })
    }

    /// Loads any tables. Returns what `auto` is to mean, and the run that loaded them.
    ///
    /// Left to itself, `auto` tries a search without tables and remembers what earlier runs cost.
    /// Both would colour the figures, so it is replaced by a plain choice.
    fn settle_heuristics(
        &self,
        lineup: &Lineup,
        run: &mut Solve<'_>,
    ) -> Result<(HeuristicChoice, Option<Row>), Error> {
        // The searches here only prepare, and `ida` takes no depth limit where moves have costs.
        let mut search = self.search.clone();
        search.limits.depth = None;
        let mut engines = lineup.engines.iter();
        let is_guided = engines.any(|(refusal, info)| refusal.is_none() && info.uses_heuristic);
        let is_wanted = |choice| is_guided && self.heuristics.contains(&choice);
        let mut auto = lineup.without_tables;
        let mut is_hard = false;
        if is_wanted(Auto) && lineup.has_abstraction {
            let mut brief = search.clone().heuristic(auto).threads(1);
            brief.limits.nodes = Some(brief.limits.nodes.unwrap_or(EASY).min(EASY));
            brief.limits.time = brief.limits.time.or(self.default_limit());
            is_hard = run(&brief, EngineToRun::Ida)?.stop_reason().is_some();
        }
        if !is_hard && !is_wanted(Tables) {
            return Ok((auto, None));
        }
        // Building always ends, so only the user's own limits apply.
        let loading = match run(&search.heuristic(Tables), EngineToRun::WarmUp) {
            Err(Error::Unsupported(_)) => return Ok((auto, None)),
            loading => loading?,
        };
        if is_hard && !was_cut_short(&loading) {
            auto = Tables;
        }
        Ok((auto, Some(loading)))
    }

    /// Pairs each engine with each heuristic that would make a difference to it.
    fn pair_up(&self, lineup: &Lineup, auto: HeuristicChoice) -> Vec<Contender> {
        let mut contenders: Vec<Contender> = Vec::new();
        for (engine, (_, info)) in lineup.engines.iter().enumerate() {
            let choices = match info.uses_heuristic {
                true => &self.heuristics[..],
                false => &[HeuristicChoice::None],
            };
            let asked_for = self.labels.get(engine).unwrap_or(&info.name);
            for &heuristic in choices {
                let name = match choices.len() {
                    1 => asked_for.clone(),
                    _ => format!("{asked_for} ({heuristic})"),
                };
                // Two engines may share a name and differ in their settings.
                let (mut label, mut namesakes) = (name.clone(), 1);
                while contenders.iter().any(|other| other.label == label) {
                    namesakes += 1;
                    label = format!("{name} #{namesakes}");
                }
                contenders.push(Contender {
                    engine,
                    heuristic: if heuristic == Auto { auto } else { heuristic },
                    label,
                    runs: Vec::new(),
                    can_run: true,
                });
            }
        }
        contenders
    }
}

/// Runs an engine, given by its place in the lineup, on the puzzle.
type Solve<'a> = dyn FnMut(&Search, EngineToRun) -> Result<Row, Error> + 'a;

/// Whether a limit stopped a run of [`WarmUp`].
fn was_cut_short(loading: &Row) -> bool {
    let mut stops = loading.parts.iter().filter_map(Row::stop_reason);
    stops.any(|reason| reason != StopReason::Incomplete)
}

/// One engine with one heuristic, and the runs that it has made.
struct Contender {
    engine: usize,
    heuristic: HeuristicChoice,
    label: String,
    /// Quickest first. A refusal stands here as a run with no parts.
    runs: Vec<Row>,
    can_run: bool,
}

impl Contender {
    fn add(&mut self, engine: &str, run: Result<Row, Error>) -> Result<(), Error> {
        self.can_run = run.as_ref().is_ok_and(|run| run.stop_reason().is_none());
        let run = match run {
            Err(Error::Unsupported(why)) => Row::blank(engine, self.heuristic, Unsupported(why)),
            run => run?,
        };
        // A run that the user cut short says nothing about the engine's speed.
        if run.status != INTERRUPTED || self.runs.is_empty() {
            let is_quicker = |other: &Row| other.stats.elapsed <= run.stats.elapsed;
            self.runs.insert(self.runs.partition_point(is_quicker), run);
        }
        Ok(())
    }

    fn median(&self) -> Row {
        let last = self.runs.len() - 1;
        let is_real = |run: &&Row| !matches!(run.status, Unsupported(_));
        Row {
            label: self.label.clone(),
            runs: self.runs.iter().filter(is_real).count(),
            fastest: self.runs[0].stats.elapsed,
            slowest: self.runs[last].stats.elapsed,
            parts: Vec::new(),
            ..self.runs[last / 2].clone()
        }
    }
}

/// One disagreement for each contender that the cheapest solution from some start proves wrong.
///
/// Every result bounds the least cost: from below by what it proved, which is infinite if it says
/// that there is no solution, and from above by the solution that it found.
fn disagreements(contenders: &[Contender]) -> Vec<Disagreement> {
    let runs = || {
        contenders
            .iter()
            .flat_map(|it| it.runs.iter().map(|run| (&it.label, run)))
    };
    let starts = runs().map(|(_, run)| run.parts.len()).max();
    let mut found: Vec<Disagreement> = Vec::new();
    for start in 0..starts.unwrap_or(0) {
        let results = || runs().filter_map(|(label, run)| Some((label, run.parts.get(start)?)));
        let solved = results().filter_map(|(label, result)| Some((result.cost?, label)));
        let Some((cost, finder)) = solved.min_by_key(|&(cost, _)| cost) else {
            continue;
        };
        for (label, result) in results() {
            let is_news = found.iter().all(|known| known.denier != *label);
            let floor = (!result.is_unsolvable()).then_some(result.lower_bound);
            if is_news && floor.is_none_or(|floor| floor > cost) {
                found.push(Disagreement {
                    finder: finder.clone(),
                    cost,
                    denier: label.clone(),
                    claimed_least: floor,
                });
            }
        }
    }
    found
}

/// What a comparison needs to know of a puzzle and the engines before it runs them.
pub(crate) struct Lineup {
    /// Each engine, after why it cannot run the puzzle if it cannot.
    engines: Vec<(Option<Error>, EngineInfo)>,
    without_tables: HeuristicChoice,
    has_abstraction: bool,
    has_symmetry: bool,
}

impl Lineup {
    pub fn of<P: Puzzle>(puzzle: &P, engines: &[&dyn DynEngine<P>]) -> Self {
        let admitted = |info: EngineInfo| (info.admit(puzzle).err(), info);
        Self {
            engines: engines.iter().map(|it| admitted(it.describe())).collect(),
            without_tables: puzzle.heuristic().map_or(HeuristicChoice::None, |_| Basic),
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
