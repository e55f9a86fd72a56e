//! One engine with one heuristic, and the runs that it has made.

use std::time::Duration;

use super::disagreement::Claim;
use super::{Row, Status};
use crate::puzzle::Puzzle;
use crate::run::{DynEngine, EngineInfo, Error, HeuristicChoice, Report, StopReason};

pub(super) struct Contender<'a, P: Puzzle> {
    pub engine: &'a dyn DynEngine<P>,
    info: EngineInfo,
    label: String,
    pub heuristic: HeuristicChoice,
    /// The reports of each run, quickest run first.
    runs: Vec<Vec<Report<P>>>,
    refusal: Option<String>,
    has_stopped: bool,
}

impl<'a, P: Puzzle> Contender<'a, P> {
    /// Pairs each engine with each heuristic that would make a difference to it.
    pub fn line_up(engines: &[&'a dyn DynEngine<P>], heuristics: &[HeuristicChoice]) -> Vec<Self> {
        let mut field: Vec<Self> = Vec::new();
        for &engine in engines {
            let info = engine.describe();
            let choices = match info.uses_heuristic {
                true => heuristics,
                false => &[HeuristicChoice::None],
            };
            for &heuristic in choices {
                let name = match choices.len() {
                    1 => info.name.clone(),
                    _ => format!("{} ({heuristic})", info.name),
                };
                // Two engines may share a name and differ in their settings.
                let (mut label, mut namesakes) = (name.clone(), 1);
                while field.iter().any(|other| other.label == label) {
                    namesakes += 1;
                    label = format!("{name} #{namesakes}");
                }
                field.push(Self {
                    engine,
                    info: info.clone(),
                    label,
                    heuristic,
                    runs: Vec::new(),
                    refusal: None,
                    has_stopped: false,
                });
            }
        }
        field
    }

    pub fn wants_run(&self, repeats: usize) -> bool {
        self.refusal.is_none() && !self.has_stopped && self.runs.len() < repeats
    }

    /// Whether it can run `puzzle`, and is set to do so with `heuristic`.
    pub fn waits_for(&self, heuristic: HeuristicChoice, puzzle: &P) -> bool {
        self.heuristic == heuristic && self.info.admit(puzzle).is_ok()
    }

    pub fn record(&mut self, run: Result<Vec<Report<P>>, Error>) -> Result<(), Error> {
        match run {
            Err(Error::Unsupported(reason)) => self.refusal = Some(reason),
            Err(error) => return Err(error),
            Ok(reports) => {
                let stop = reports.iter().find_map(Report::stop_reason);
                self.has_stopped = stop.is_some();
                // A run that the user cut short says nothing about the engine's speed.
                if stop != Some(StopReason::Interrupted) || self.runs.is_empty() {
                    self.runs.push(reports);
                    self.runs.sort_by_key(|run| time_of(run));
                }
            }
        }
        Ok(())
    }

    /// Takes the reports of another engine's stopped run as its own.
    pub fn stop_as(&mut self, reports: &[Report<P>]) {
        let mut reports = reports.to_vec();
        for report in &mut reports {
            report.engine.clone_from(&self.info.name);
        }
        self.runs = vec![reports];
        self.has_stopped = true;
    }

    /// What each run says about each start.
    pub fn claims(&self) -> impl Iterator<Item = Claim<'_>> {
        let reports = self.runs.iter().flat_map(|run| run.iter().enumerate());
        reports.map(|(start, report)| Claim::of(&self.label, start, report))
    }

    /// The row of the run of median time, and that run's reports.
    pub fn result(&self) -> (Row, &[Report<P>]) {
        let mut row = Row::blank(&self.label, &self.info.name, self.heuristic);
        if let Some(reason) = &self.refusal {
            row.status = Status::Unsupported(reason.clone());
            return (row, &[]);
        }
        let median = &self.runs[(self.runs.len() - 1) / 2];
        row.fill_from(median);
        row.runs = self.runs.len();
        row.fastest = time_of(&self.runs[0]);
        row.slowest = time_of(&self.runs[self.runs.len() - 1]);
        (row, median)
    }
}

fn time_of<P: Puzzle>(run: &[Report<P>]) -> Duration {
    run.iter().map(|report| report.stats.elapsed).sum()
}
