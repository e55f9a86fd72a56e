//! The only part of a comparison that knows the puzzle's type, and so is compiled for each one.

use super::row::{Row, Status};
use crate::engines::Ida;
use crate::puzzle::Puzzle;
use crate::run::{
    Budget, DynEngine, Engine, EngineInfo, Error, Finding, Halt, Report, Run, StopReason,
};
use crate::search::{Search, Starts};

/// A puzzle and the engines to run on it.
pub(super) trait Runner {
    /// Each engine, and why it cannot run the puzzle if it cannot.
    fn engines(&self) -> Vec<(EngineInfo, Option<Error>)>;

    fn has_basic_heuristic(&self) -> bool;

    fn has_abstraction(&self) -> bool;

    fn has_symmetry(&self) -> bool;

    fn budget(&self, search: &Search) -> Budget;

    fn run(&mut self, search: &Search, which: EngineToRun) -> Result<Trial, Error>;
}

pub(super) enum EngineToRun {
    Listed(usize),
    Ida,
    /// Asks for a heuristic and then gives up as incomplete, which leaves the tables loaded.
    WarmUp,
}

/// One run.
#[derive(Clone)]
pub(super) struct Trial {
    pub number: usize,
    /// One row with no label, or one for each start.
    pub parts: Vec<Row>,
}

impl Trial {
    pub fn stops(&self) -> impl Iterator<Item = StopReason> {
        self.parts.iter().filter_map(|part| match part.status {
            Status::Stopped(reason) => Some(reason),
            _ => None,
        })
    }

    pub fn time(&self) -> std::time::Duration {
        self.parts.iter().map(|part| part.stats.elapsed).sum()
    }
}

pub(super) struct PuzzleRunner<'a, P: Puzzle> {
    puzzle: &'a P,
    engines: &'a [&'a dyn DynEngine<P>],
    starts: Starts<'a, P>,
    trials: Vec<Vec<Report<P>>>,
    warm_up: Option<usize>,
}

impl<'a, P: Puzzle> PuzzleRunner<'a, P> {
    pub fn new(puzzle: &'a P, engines: &'a [&'a dyn DynEngine<P>], starts: Starts<'a, P>) -> Self {
        Self {
            puzzle,
            engines,
            starts,
            trials: Vec::new(),
            warm_up: None,
        }
    }

    /// The reports of a trial. A stopped warm-up stands for the run of `engine`, and takes its name.
    pub fn reports(&mut self, trial: Option<usize>, engine: &str) -> &[Report<P>] {
        let Some(trial) = trial else { return &[] };
        if self.warm_up == Some(trial) {
            for report in &mut self.trials[trial] {
                engine.clone_into(&mut report.engine);
            }
        }
        &self.trials[trial]
    }
}

impl<P: Puzzle> Runner for PuzzleRunner<'_, P> {
    fn engines(&self) -> Vec<(EngineInfo, Option<Error>)> {
        let mut all = Vec::new();
        for engine in self.engines {
            let info = engine.describe();
            let refusal = info.admit(self.puzzle).err();
            all.push((info, refusal));
        }
        all
    }

    fn has_basic_heuristic(&self) -> bool {
        self.puzzle.heuristic().is_some()
    }

    fn has_abstraction(&self) -> bool {
        self.puzzle.abstraction().is_some()
    }

    fn has_symmetry(&self) -> bool {
        self.puzzle.symmetry().is_some()
    }

    fn budget(&self, search: &Search) -> Budget {
        search.budget_for(self.puzzle)
    }

    fn run(&mut self, search: &Search, which: EngineToRun) -> Result<Trial, Error> {
        let engine: &dyn DynEngine<P> = match which {
            EngineToRun::Listed(index) => self.engines[index],
            EngineToRun::Ida => &Ida,
            EngineToRun::WarmUp => &WarmUp,
        };
        let reports = search.solve_from(self.puzzle, &self.starts, engine)?;
        let (number, parts) = (self.trials.len(), reports.iter().map(row_of).collect());
        self.trials.push(reports);
        if let EngineToRun::WarmUp = which {
            self.warm_up = Some(number);
        }
        Ok(Trial { number, parts })
    }
}

fn row_of<P: Puzzle>(report: &Report<P>) -> Row {
    let mut row = Row::blank("", &report.engine, report.heuristic);
    row.status = Status::of(&report.outcome);
    (row.cost, row.optimal) = (report.cost(), report.is_optimal());
    (row.lower_bound, row.stats) = (report.lower_bound, report.stats);
    row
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
