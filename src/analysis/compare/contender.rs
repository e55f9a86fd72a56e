//! One engine with one heuristic, and the runs that it has made.

use super::disagreement::Claim;
use super::track::Lap;
use super::{Row, Status};
use crate::run::{EngineInfo, Error, HeuristicChoice, StopReason};

pub(super) struct Contender {
    pub engine: usize,
    pub heuristic: HeuristicChoice,
    name: String,
    label: String,
    /// Quickest first.
    laps: Vec<Lap>,
    refusal: Option<String>,
    has_stopped: bool,
}

impl Contender {
    /// Pairs each engine with each heuristic that would make a difference to it.
    pub fn line_up(
        engines: &[(EngineInfo, Option<Error>)],
        heuristics: &[HeuristicChoice],
    ) -> Vec<Self> {
        let mut field: Vec<Self> = Vec::new();
        for (engine, (info, refusal)) in engines.iter().enumerate() {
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
                    heuristic,
                    name: info.name.clone(),
                    label,
                    laps: Vec::new(),
                    refusal: refusal.as_ref().map(Error::to_string),
                    has_stopped: false,
                });
            }
        }
        field
    }

    pub fn wants_run(&self, repeats: usize) -> bool {
        self.refusal.is_none() && !self.has_stopped && self.laps.len() < repeats
    }

    /// Whether it can run, and is set to do so with `heuristic`.
    pub fn waits_for(&self, heuristic: HeuristicChoice) -> bool {
        self.heuristic == heuristic && self.refusal.is_none()
    }

    pub fn record(&mut self, lap: Result<Lap, Error>) -> Result<(), Error> {
        match lap {
            Err(Error::Unsupported(reason)) => self.refusal = Some(reason.to_string()),
            Err(error) => return Err(error),
            Ok(lap) => {
                let stop = lap.stops().next();
                self.has_stopped = stop.is_some();
                // A run that the user cut short says nothing about the engine's speed.
                if stop != Some(StopReason::Interrupted) || self.laps.is_empty() {
                    let place = self.laps.partition_point(|it| it.time() <= lap.time());
                    self.laps.insert(place, lap);
                }
            }
        }
        Ok(())
    }

    /// Takes another engine's stopped run as its own.
    pub fn stop_as(&mut self, mut lap: Lap) {
        for part in &mut lap.parts {
            part.engine.clone_from(&self.name);
        }
        self.laps = vec![lap];
        self.has_stopped = true;
    }

    /// What each run says about each start.
    pub fn claims(&self) -> impl Iterator<Item = Claim<'_>> {
        let parts = self
            .laps
            .iter()
            .flat_map(|lap| lap.parts.iter().enumerate());
        parts.map(|(start, part)| Claim::of(&self.label, start, part))
    }

    /// The row of the run of median time, and that run's number.
    pub fn result(&self) -> (Row, Option<usize>) {
        let mut row = Row::blank(&self.label, &self.name, self.heuristic);
        if let Some(reason) = &self.refusal {
            row.status = Status::Unsupported(reason.clone());
            return (row, None);
        }
        let last = self.laps.len() - 1;
        let median = &self.laps[last / 2];
        row.fill_from(&median.parts);
        row.runs = self.laps.len();
        (row.fastest, row.slowest) = (self.laps[0].time(), self.laps[last].time());
        (row, Some(median.number))
    }
}
