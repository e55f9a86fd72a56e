//! One engine with one heuristic, and the runs that it has made.

use super::results::{Claim, Row, Status};
use crate::run::{EngineInfo, Error, HeuristicChoice, StopReason};

/// One run.
#[derive(Clone)]
pub(super) struct Trial {
    /// How many runs of the comparison came before it.
    pub number: usize,
    /// One result, or one for each start.
    pub parts: Vec<Row>,
    pub whole: Row,
}

pub(super) struct Contender {
    pub engine: usize,
    pub heuristic: HeuristicChoice,
    name: String,
    label: String,
    /// Quickest first.
    trials: Vec<Trial>,
    refusal: Option<String>,
    has_stopped: bool,
}

impl Contender {
    /// Pairs each engine with each heuristic that would make a difference to it.
    pub fn pair_up(
        engines: &[(EngineInfo, Option<Error>)],
        labels: &[String],
        heuristics: &[HeuristicChoice],
    ) -> Vec<Self> {
        let mut contenders: Vec<Self> = Vec::new();
        for (engine, (info, refusal)) in engines.iter().enumerate() {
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

    pub fn wants_run(&self, repeats: usize) -> bool {
        self.refusal.is_none() && !self.has_stopped && self.trials.len() < repeats
    }

    /// Whether it can run, and is set to do so with `heuristic`.
    pub fn waits_for(&self, heuristic: HeuristicChoice) -> bool {
        self.heuristic == heuristic && self.refusal.is_none()
    }

    pub fn record(&mut self, trial: Result<Trial, Error>) -> Result<(), Error> {
        match trial {
            Err(Error::Unsupported(reason)) => self.refusal = Some(reason.to_string()),
            Err(error) => return Err(error),
            Ok(trial) => {
                let stop = trial.whole.stop_reason();
                self.has_stopped = stop.is_some();
                // A run that the user cut short says nothing about the engine's speed.
                if stop != Some(StopReason::Interrupted) || self.trials.is_empty() {
                    let time = trial.whole.stats.elapsed;
                    let place = self
                        .trials
                        .partition_point(|it| it.whole.stats.elapsed <= time);
                    self.trials.insert(place, trial);
                }
            }
        }
        Ok(())
    }

    /// Takes another engine's stopped run as its own.
    pub fn stop_as(&mut self, mut trial: Trial) {
        trial.whole.engine.clone_from(&self.name);
        self.trials = vec![trial];
        self.has_stopped = true;
    }

    /// What each run says about each start.
    pub fn claims(&self) -> impl Iterator<Item = Claim<'_>> {
        let parts = self
            .trials
            .iter()
            .flat_map(|trial| trial.parts.iter().enumerate());
        parts.map(|(start, result)| Claim {
            label: &self.label,
            start,
            result,
        })
    }

    /// The row of the run of median time, and that run's number.
    pub fn result(&self) -> (Row, Option<usize>) {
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
        (row, Some(median.number))
    }
}
