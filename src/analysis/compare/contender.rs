//! One engine with one heuristic, and the runs that it has made.

use super::results::{Disagreement, Row, Status};
use crate::run::{EngineInfo, Error, HeuristicChoice, StopReason};

/// One run, with the caller's own `record` of it.
#[derive(Clone)]
pub(super) struct Trial<T> {
    pub record: T,
    /// One result, or one for each start.
    pub parts: Vec<Row>,
    pub whole: Row,
}

pub(super) struct Contender<T> {
    pub engine: usize,
    pub heuristic: HeuristicChoice,
    name: String,
    label: String,
    /// Quickest first.
    trials: Vec<Trial<T>>,
    refusal: Option<String>,
    has_stopped: bool,
}

impl<T: Clone> Contender<T> {
    /// Pairs each engine with each heuristic that would make a difference to it.
    pub fn pair_up(
        engines: &[(Option<Error>, EngineInfo)],
        labels: &[String],
        heuristics: &[HeuristicChoice],
    ) -> Vec<Self> {
        let mut contenders: Vec<Self> = Vec::new();
        for (engine, (refusal, info)) in engines.iter().enumerate() {
            let choices = match info.uses_heuristic {
                true => heuristics,
                false => &[HeuristicChoice::None],
            };
            let asked_for = labels.get(engine).unwrap_or(&info.name);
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
                contenders.push(Self {
                    engine,
                    heuristic,
                    name: info.name.clone(),
                    label,
                    trials: Vec::new(),
                    refusal: refusal.as_ref().map(Error::to_string),
                    has_stopped: false,
                });
            }
        }
        contenders
    }

    pub fn can_run(&self) -> bool {
        self.refusal.is_none() && !self.has_stopped
    }

    /// Whether it can run, and is set to do so with `heuristic`.
    pub fn waits_for(&self, heuristic: HeuristicChoice) -> bool {
        self.heuristic == heuristic && self.refusal.is_none()
    }

    pub fn record(&mut self, trial: Result<Trial<T>, Error>) -> Result<(), Error> {
        match trial {
            Err(Error::Unsupported(reason)) => self.refusal = Some(reason),
            Err(error) => return Err(error),
            Ok(trial) => {
                let stop = trial.whole.stop_reason();
                self.has_stopped = stop.is_some();
                // A run that the user cut short says nothing about the engine's speed.
                if stop != Some(StopReason::Interrupted) || self.trials.is_empty() {
                    self.trials.push(trial);
                    self.trials.sort_by_key(|it| it.whole.stats.elapsed);
                }
            }
        }
        Ok(())
    }

    /// Takes another engine's stopped run as its own.
    pub fn stop_as(&mut self, mut trial: Trial<T>) {
        trial.whole.engine.clone_from(&self.name);
        self.trials = vec![trial];
        self.has_stopped = true;
    }

    /// The row of the run of median time, and that run's record.
    pub fn result(&self) -> (Row, Option<T>) {
        let label = self.label.clone();
        if let Some(reason) = &self.refusal {
            let status = Status::Unsupported(reason.clone());
            let blank = Row::blank(&self.name, self.heuristic, status);
            return (Row { label, ..blank }, None);
        }
        let last = self.trials.len() - 1;
        let median = &self.trials[last / 2];
        let row = Row {
            label,
            runs: self.trials.len(),
            fastest: self.trials[0].whole.stats.elapsed,
            slowest: self.trials[last].whole.stats.elapsed,
            ..median.whole.clone()
        };
        (row, Some(median.record.clone()))
    }
}

/// One disagreement for each contender that the cheapest solution from some start proves wrong.
///
/// Every result bounds the least cost: from below by what it proved, which is infinite if it says
/// that there is no solution, and from above by the solution that it found.
pub(super) fn disagreements<T>(contenders: &[Contender<T>]) -> Vec<Disagreement> {
    let runs = || (contenders.iter()).flat_map(|it| it.trials.iter().map(|run| (&it.label, run)));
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
