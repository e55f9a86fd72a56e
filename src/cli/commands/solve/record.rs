//! The record of a solve, made from the reports of its one or many searches.

use serde::{Serialize, Serializer};

use crate::analysis::compare::Status;
use crate::cli::html;
use crate::cli::output::serialize_stats;
use crate::puzzle::Cost;
use crate::run::{HeuristicChoice, Stats, StopReason};

/// What to make of each solution, beyond its moves.
#[derive(Clone, Copy, Default)]
pub struct Detail {
    pub steps: bool,
    pub replay: bool,
}

/// A solution, written out.
#[derive(Serialize)]
pub struct Path {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start: Option<String>,
    pub cost: Cost,
    pub moves: Vec<String>,
    /// The start and the position after each move, drawn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steps: Option<Vec<String>>,
    #[serde(skip)]
    pub replay: Option<html::Replay>,
}

/// The report of one search, with no trace of the puzzle's type.
pub struct Part {
    pub ending: Ending,
    pub lower_bound: Cost,
    pub engine: String,
    pub chosen_because: Option<String>,
    pub heuristic: HeuristicChoice,
    pub stats: Stats,
}

pub enum Ending {
    Solved(Path),
    Unsolvable(String),
    Stopped(StopReason),
}

#[derive(Serialize)]
pub struct Solved {
    pub engine: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chosen_because: Option<String>,
    #[serde(serialize_with = "as_text")]
    pub heuristic: HeuristicChoice,
    #[serde(flatten, serialize_with = "status_and_reason")]
    pub status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<Cost>,
    pub optimal: bool,
    pub lower_bound: Cost,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<String>,
    /// `None` once they have been printed one by one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub solutions: Option<Vec<Path>>,
    #[serde(serialize_with = "serialize_stats")]
    pub stats: Stats,
    /// The start, drawn, if text is still to show it.
    #[serde(skip)]
    pub board: Option<String>,
}

fn as_text<S: Serializer>(choice: &HeuristicChoice, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(choice)
}

fn status_and_reason<S: Serializer>(status: &Status, serializer: S) -> Result<S::Ok, S::Error> {
    let reason = status.reason().map(|reason| ("reason", reason));
    serializer.collect_map([("status", status.to_string())].into_iter().chain(reason))
}

impl Solved {
    /// `answer` is what the puzzle makes of the solutions, which counts only if no search stopped.
    pub fn of(parts: Vec<Part>, answer: String) -> Self {
        let busiest = parts.iter().max_by_key(|part| part.stats.expanded);
        let is_open = |part: &&Part| !matches!(part.ending, Ending::Unsolvable(_));
        let mut record = Self {
            engine: busiest.map(|part| part.engine.clone()).unwrap_or_default(),
            chosen_because: busiest.and_then(|part| part.chosen_because.clone()),
            heuristic: busiest.map_or(HeuristicChoice::None, |part| part.heuristic),
            status: Status::Solved,
            answer: Some(answer),
            cost: None,
            optimal: true,
            lower_bound: parts
                .iter()
                .filter(is_open)
                .map(|part| part.lower_bound)
                .min()
                .unwrap_or(0),
            count: None,
            solutions: None,
            stats: Stats::default(),
            board: None,
        };
        let (mut solutions, mut refutations, mut stop) = (Vec::new(), Vec::new(), None);
        for part in parts {
            record.add_work(&part.stats);
            match part.ending {
                Ending::Solved(path) => {
                    record.optimal &= path.cost == part.lower_bound;
                    solutions.push(path);
                }
                Ending::Unsolvable(reason) => refutations.push(reason),
                Ending::Stopped(reason) => stop = stop.or(Some(reason)),
            }
        }
        record.cost = solutions.iter().map(|path| path.cost).min();
        record.solutions = Some(solutions);
        refutations.dedup();
        match (stop, record.cost, &refutations[..]) {
            (Some(reason), ..) => record.stop(reason),
            (None, Some(_), _) => {}
            (None, None, [only]) => record.refute(only),
            (None, None, _) => record.refute("no start leads to a goal"),
        }
        record
    }

    pub fn stop(&mut self, reason: StopReason) {
        self.status = Status::Stopped(reason);
        (self.answer, self.cost, self.optimal) = (None, None, false);
    }

    fn refute(&mut self, reason: &str) {
        self.status = Status::Unsolvable(reason.to_owned());
        self.optimal = false;
    }

    /// Adds the work of a search that came after the others.
    pub fn add_work(&mut self, more: &Stats) {
        let stats = &mut self.stats;
        stats.expanded += more.expanded;
        stats.generated += more.generated;
        stats.elapsed += more.elapsed;
        stats.stored = stats.stored.max(more.stored);
        stats.peak_bytes = stats.peak_bytes.max(more.peak_bytes);
    }

    pub fn paths(&self) -> &[Path] {
        self.solutions.as_deref().unwrap_or_default()
    }
}
