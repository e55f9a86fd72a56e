//! What searches found, as plain data with no trace of the puzzle's type.

use std::fmt;
use std::time::Duration;

use crate::puzzle::{Cost, Puzzle};
use crate::run::{HeuristicChoice, Outcome, Report, Stage, Stats, StopReason};

/// How each engine and heuristic did on one puzzle.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Comparison {
    /// A row for each engine, in the order given, and for each heuristic if the engine uses one.
    pub rows: Vec<Row>,
    /// The results that cannot both be right. Any at all means a fault in an engine or the puzzle.
    pub disagreements: Vec<Disagreement>,
    /// The time spent building or loading pattern databases, which is in no row.
    pub table_time: Duration,
}

impl Comparison {
    /// The cost of the cheapest solution that any row found.
    pub fn best_cost(&self) -> Option<Cost> {
        self.rows.iter().filter_map(|row| row.cost).min()
    }

    /// The least cost, if the rows prove it between them and none disputes it.
    pub fn least_cost(&self) -> Option<Cost> {
        let is_proved = |&best: &Cost| self.rows.iter().any(|row| row.lower_bound == best);
        let best = self.best_cost().filter(|_| self.disagreements.is_empty());
        best.filter(is_proved)
    }

    /// The row that has `label`.
    pub fn row(&self, label: &str) -> Option<&Row> {
        self.rows.iter().find(|row| row.label == label)
    }
}

/// How one engine did with one heuristic.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Row {
    /// What was asked for, such as `bfs` or `astar (tables)`. It differs from every other row's,
    /// and is the same on every puzzle.
    pub label: String,
    /// The engine that ran.
    pub engine: String,
    /// Why that engine ran, when `auto` chose it.
    pub chosen_because: Option<String>,
    /// The heuristic that ran, which is never [`HeuristicChoice::Auto`].
    pub heuristic: HeuristicChoice,
    /// How it ended.
    pub status: Status,
    /// The cost of the solution. Where starts are solved separately, it is the least of theirs.
    pub cost: Option<Cost>,
    /// Whether every solution found was proved to cost the least.
    pub optimal: bool,
    /// No solution costs less than this.
    pub lower_bound: Cost,
    /// The work of the run of median time, or of the quicker of two in the middle.
    pub stats: Stats,
    /// Each engine that took part in that run, with its share of the work.
    pub stages: Vec<Stage>,
    /// How many runs were made.
    pub runs: usize,
    /// The time of the quickest run.
    pub fastest: Duration,
    /// The time of the slowest run.
    pub slowest: Duration,
    /// The result from each start, until the rows have been checked against each other.
    pub(super) parts: Vec<Row>,
    /// The command line's number for its own record of the run.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub(crate) record: Option<usize>,
}

/// How a row ended. It displays as the `status` of a record.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// A solution was found.
    Solved,
    /// There is no solution, for the reason given.
    Unsolvable(String),
    /// The search stopped before it knew.
    Stopped(StopReason),
    /// The engine or the heuristic cannot run this puzzle, for the reason given.
    Unsupported(String),
}

impl Status {
    /// Why there is no solution to show, if there is none.
    pub fn reason(&self) -> Option<String> {
        match self {
            Self::Solved => None,
            Self::Stopped(reason) => Some(reason.to_string()),
            Self::Unsolvable(reason) | Self::Unsupported(reason) => Some(reason.clone()),
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Solved => "solved",
            Self::Unsolvable(_) => "unsolvable",
            Self::Stopped(_) => "stopped",
            Self::Unsupported(_) => "unsupported",
        })
    }
}

impl Row {
    /// The result of a run that did no work.
    pub(super) fn blank(engine: &str, heuristic: HeuristicChoice, status: Status) -> Self {
        Self {
            label: String::new(),
            engine: engine.to_owned(),
            chosen_because: None,
            heuristic,
            status,
            cost: None,
            optimal: false,
            lower_bound: 0,
            stats: Stats::default(),
            stages: Vec::new(),
            runs: 0,
            fastest: Duration::ZERO,
            slowest: Duration::ZERO,
            parts: Vec::new(),
            record: None,
        }
    }

    /// The result of one search.
    pub(crate) fn of<P: Puzzle>(report: &Report<P>) -> Self {
        let status = match &report.outcome {
            Outcome::Solved(_) => Status::Solved,
            Outcome::Unsolvable(reason) => Status::Unsolvable(reason.clone()),
            Outcome::Stopped(reason) => Status::Stopped(*reason),
        };
        let mut row = Self::blank(&report.engine, report.heuristic, status);
        row.chosen_because.clone_from(&report.chosen_because);
        row.cost = report.cost();
        row.optimal = report.is_optimal();
        row.lower_bound = report.lower_bound;
        row.add_work(&report.stats, &report.stages);
        row
    }

    /// Joins the results of a search from each start, under the engine that worked most. A stop
    /// from any start leaves the whole answer unknown.
    pub(crate) fn merge(parts: Vec<Self>) -> Self {
        let unsolvable = |reason: &str| Status::Unsolvable(reason.to_owned());
        let Some(longest) = parts.iter().max_by_key(|part| part.stats.expanded) else {
            return Self::blank("", HeuristicChoice::None, unsolvable("there is no start"));
        };
        let open = || parts.iter().filter(|part| !part.is_unsolvable());
        let stopped = open().find(|part| !part.is_solved());
        let status = match stopped.or(open().next()) {
            Some(part) => part.status.clone(),
            None if parts.iter().all(|it| it.status == longest.status) => longest.status.clone(),
            None => unsolvable("no start leads to a goal"),
        };
        let mut whole = Self::blank(&longest.engine, longest.heuristic, status);
        whole.chosen_because.clone_from(&longest.chosen_because);
        whole.lower_bound = open().map(|part| part.lower_bound).min().unwrap_or(0);
        if whole.is_solved() {
            whole.cost = open().filter_map(|part| part.cost).min();
            whole.optimal = open().all(|part| part.optimal);
        }
        for part in &parts {
            whole.add_work(&part.stats, &part.stages);
        }
        Self { parts, ..whole }
    }

    /// Adds the work of a search that came after the others.
    pub(crate) fn add_work(&mut self, more: &Stats, stages: &[Stage]) {
        for stage in stages {
            if !self.stages.iter_mut().any(|earlier| earlier.absorb(stage)) {
                self.stages.push(stage.clone());
            }
        }
        let stats = &mut self.stats;
        stats.expanded += more.expanded;
        stats.generated += more.generated;
        stats.elapsed += more.elapsed;
        stats.stored = stats.stored.max(more.stored);
        stats.peak_bytes = stats.peak_bytes.max(more.peak_bytes);
    }

    pub(super) fn is_solved(&self) -> bool {
        self.status == Status::Solved
    }

    pub(crate) fn is_unsolvable(&self) -> bool {
        matches!(self.status, Status::Unsolvable(_))
    }

    pub(crate) fn stop_reason(&self) -> Option<StopReason> {
        match self.status {
            Status::Stopped(reason) => Some(reason),
            _ => None,
        }
    }
}

/// One row found a solution that another says cannot exist. It displays as a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Disagreement {
    /// The label of the row that found the solution, which was replayed.
    pub finder: String,
    /// What that solution costs.
    pub cost: Cost,
    /// The label of the row that ruled it out.
    pub denier: String,
    /// The least cost that the denier allows, or `None` if it says that there is no solution.
    pub claimed_least: Option<Cost>,
}

impl fmt::Display for Disagreement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { finder, denier, .. } = self;
        write!(f, "`{finder}` found a solution of cost {}, ", self.cost)?;
        match self.claimed_least {
            Some(least) => write!(f, "but `{denier}` claims that none costs less than {least}"),
            None => write!(f, "but `{denier}` claims that there is none"),
        }
    }
}
