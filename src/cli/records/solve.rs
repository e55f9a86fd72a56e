//! The record of a solve.

use serde::{Serialize, Serializer};
use serde_json::json;

use super::fields;
use super::path::Path;
use crate::analysis::compare::Status;
use crate::puzzle::Cost;
use crate::run::{HeuristicChoice, Stage, Stats, StopReason};

#[derive(Serialize)]
pub struct SolveRecord {
    pub engine: String,
    /// The engine as it was asked for. A comparison has its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chosen_because: Option<String>,
    #[serde(serialize_with = "fields::as_text")]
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
    /// The cheapest solution that was in hand at a stop.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub best: Option<Path>,
    #[serde(serialize_with = "fields::stats")]
    pub stats: Stats,
    #[serde(skip_serializing_if = "is_plain", serialize_with = "stages")]
    pub stages: Vec<Stage>,
    /// The start, drawn, if text is still to show it.
    #[serde(skip)]
    pub board: Option<String>,
}

/// One of the solutions that `--all` lists.
#[derive(Serialize)]
pub struct ListedSolution<'a> {
    #[serde(flatten)]
    pub path: &'a Path,
    #[serde(skip)]
    pub record: &'a SolveRecord,
    /// The board to draw above it, if it is the first.
    #[serde(skip)]
    pub board: Option<String>,
}

fn status_and_reason<S: Serializer>(status: &Status, serializer: S) -> Result<S::Ok, S::Error> {
    let reason = status.reason().map(|reason| ("reason", reason));
    serializer.collect_map([("status", status.to_string())].into_iter().chain(reason))
}

/// Whether the other fields say all that the stages would.
fn is_plain(stages: &[Stage]) -> bool {
    stages.len() < 2 && stages.iter().all(|stage| !stage.symmetry)
}

fn stages<S: Serializer>(stages: &[Stage], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(stages.iter().map(|stage| {
        json!({
            "engine": stage.engine,
            "heuristic": stage.heuristic.to_string(),
            "symmetry": stage.symmetry,
            "expanded": stage.expanded,
            "generated": stage.generated,
            "seconds": fields::seconds(stage.elapsed),
        })
    }))
}

impl SolveRecord {
    pub fn name_engine(&mut self, engine: &str, because: Option<&str>, heuristic: HeuristicChoice) {
        (self.engine, self.heuristic) = (engine.to_owned(), heuristic);
        self.chosen_because = because.map(str::to_owned);
    }

    /// The record of no search at all, to [`add`](Self::add) each search to. `answer` is what the
    /// puzzle makes of their solutions.
    pub fn new(answer: String) -> Self {
        Self {
            engine: String::new(),
            label: None,
            chosen_because: None,
            heuristic: HeuristicChoice::None,
            status: Status::Unsolvable(String::new()),
            answer: Some(answer),
            cost: None,
            optimal: false,
            lower_bound: 0,
            count: None,
            solutions: Some(Vec::new()),
            best: None,
            stats: Stats::default(),
            stages: Vec::new(),
            board: None,
        }
    }

    /// Adds the outcome of a search from one more start. A stop leaves the whole answer unknown.
    /// `solution` is the best so far if it stopped.
    pub fn add(&mut self, status: Status, lower_bound: Cost, solution: Option<Path>) {
        let (solution, best) = match status {
            Status::Solved => (solution, None),
            _ => (None, solution),
        };
        let is_first = matches!(self.status, Status::Unsolvable(_));
        match (status, &self.status) {
            (Status::Unsolvable(reason), Status::Unsolvable(earlier)) => {
                let is_sole = earlier.is_empty() || *earlier == reason;
                let reason = if is_sole {
                    &reason
                } else {
                    "no start leads to a goal"
                };
                self.status = Status::Unsolvable(reason.to_owned());
                return;
            }
            (Status::Unsolvable(_), _) => return,
            (_, Status::Stopped(_)) => {}
            (Status::Stopped(reason), _) => self.stop(reason),
            (status, _) => {
                let cost = solution.as_ref().map(|path| path.cost);
                self.optimal = (is_first || self.optimal) && cost == Some(lower_bound);
                (self.status, self.cost) = (status, self.cost.into_iter().chain(cost).min());
            }
        }
        if is_first || lower_bound < self.lower_bound {
            self.lower_bound = lower_bound;
        }
        if matches!(self.status, Status::Stopped(_)) {
            let found = [self.best.take(), best, solution.clone()];
            self.best = found.into_iter().flatten().min_by_key(|path| path.cost);
        }
        self.solutions.get_or_insert_default().extend(solution);
    }

    pub fn stop(&mut self, reason: StopReason) {
        self.best = self.paths().iter().min_by_key(|path| path.cost).cloned();
        self.status = Status::Stopped(reason);
        (self.answer, self.cost, self.optimal) = (None, None, false);
    }

    /// Adds the work of a search that came after the others.
    pub fn add_work(&mut self, more: &Stats, stages: &[Stage]) {
        for stage in stages {
            let kind = |it: &Stage| (it.engine.clone(), it.heuristic, it.symmetry);
            match self
                .stages
                .iter_mut()
                .find(|earlier| kind(earlier) == kind(stage))
            {
                Some(earlier) => {
                    earlier.expanded += stage.expanded;
                    earlier.generated += stage.generated;
                    earlier.elapsed += stage.elapsed;
                }
                None => self.stages.push(stage.clone()),
            }
        }
        let stats = &mut self.stats;
        stats.expanded += more.expanded;
        stats.generated += more.generated;
        stats.elapsed += more.elapsed;
        stats.stored = stats.stored.max(more.stored);
        stats.peak_bytes = stats.peak_bytes.max(more.peak_bytes);
    }

    /// The stages, unless the other fields say it all.
    pub fn notable_stages(&self) -> &[Stage] {
        if is_plain(&self.stages) {
            &[]
        } else {
            &self.stages
        }
    }

    pub fn paths(&self) -> &[Path] {
        self.solutions.as_deref().unwrap_or_default()
    }

    pub fn paths_or_best(&self) -> &[Path] {
        match self.solutions.as_deref() {
            Some([]) => self.best.as_slice(),
            _ => self.paths(),
        }
    }

    pub fn has_steps(&self) -> bool {
        self.paths_or_best().iter().any(|path| path.steps.is_some())
    }
}
