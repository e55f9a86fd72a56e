//! IDA*: depth-first searches under a rising bound on cost plus estimate.
//!
//! An iteration that remembers nothing is about ten times faster a state than one with a
//! transposition table, and exponentially slower where many paths meet. So each bound is first
//! tried briefly with the table, which shows how often paths do meet. Those probes grow with the
//! search, so in a finite space one of them ends up covering it and proving it unsolvable.

mod dive;
mod iteration;
mod pace;
mod pool;
mod table;

use crate::puzzle::{Cost, Heuristic, Puzzle};
use crate::run::{Engine, EngineInfo, Finding, Halt, Run, StopReason};
use iteration::{Ending, Incumbent, Iteration};
use pace::Pace;
use table::Table;

/// IDA* on every core: the least cost, in little memory.
///
/// Where many paths lead to the same states, it keeps a transposition table within the memory
/// limit. It proves a finite puzzle unsolvable whenever the states fit that table.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ida;

impl Engine for Ida {
    fn info(&self) -> EngineInfo {
        EngineInfo::new("ida", "IDA*: the least cost, in little memory").using_heuristic()
    }

    fn solve<P: Puzzle>(&self, run: &Run<'_, P>) -> Result<Finding<P::State>, Halt> {
        let mut deepening = Deepening::new(run);
        loop {
            if let Some(finding) = deepening.step()? {
                return Ok(finding);
            }
        }
    }
}

impl Ida {
    /// Solves, or returns `None` on finding that the puzzle needs the table.
    pub(super) fn solve_if_tree_like<P: Puzzle>(
        run: &Run<'_, P>,
    ) -> Result<Option<Finding<P::State>>, StopReason> {
        let mut deepening = Deepening::new(run);
        while deepening.shape == Shape::TreeLike {
            if let Some(finding) = deepening.step()? {
                return Ok(Some(finding));
            }
        }
        Ok(None)
    }
}

/// What the iterations have shown of the space.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    TreeLike,
    ManyPathsMeet,
    /// No bound ends a cycle of free moves, so the table stays for good.
    HasFreeMoves,
}

struct Deepening<'a, P: Puzzle> {
    run: &'a Run<'a, P>,
    /// No solution costs less.
    proved: Cost,
    incumbent: Incumbent<P::State>,
    table: Option<Table<'a, P::State>>,
    shape: Shape,
    pace: Pace,
    /// Whether the last iteration was a probe that found no use for the table.
    probed: bool,
    expanded: u64,
}

/// A probe may expand this many states, and a small share of the work so far.
const SMALLEST_PROBE: u64 = 4096;
const WORK_PER_PROBED_STATE: u64 = 512;

/// An iteration this many times longer than all before it is started again, on every core and
/// after a longer probe.
const SUSPICIOUS_GROWTH: u64 = 64;

/// Until this many expansions, threads would take longer to start than they save.
const WORK_WORTH_THREADS: u64 = 16_384;

impl<'a, P: Puzzle> Deepening<'a, P> {
    fn new(run: &'a Run<'a, P>) -> Self {
        let heuristic = run.heuristic();
        let estimates = run.starts().iter().map(|start| heuristic.estimate(start));
        Self {
            run,
            proved: estimates.min().unwrap_or(0).max(run.budget().lower_bound()),
            incumbent: Incumbent::default(),
            table: None,
            shape: Shape::TreeLike,
            pace: Pace::default(),
            probed: false,
            expanded: 0,
        }
    }

    /// Runs one iteration, and returns the answer if that settles it.
    fn step(&mut self) -> Result<Option<Finding<P::State>>, StopReason> {
        let budget = self.run.budget();
        budget.raise_lower_bound(self.proved);
        let probing = self.shape == Shape::TreeLike && !self.probed;
        let usual = if probing {
            SMALLEST_PROBE + self.expanded / WORK_PER_PROBED_STATE
        } else {
            (self.expanded + SMALLEST_PROBE).saturating_mul(SUSPICIOUS_GROWTH)
        };
        let allowance = usual.min(self.pace.allowance());
        let worth_threads = self.expanded.min(allowance) >= WORK_WORTH_THREADS;
        let threads = if worth_threads { budget.threads() } else { 1 };
        if probing || self.shape != Shape::TreeLike {
            self.table
                .get_or_insert_with(|| Table::new(budget))
                .begin_iteration();
        } else {
            self.table = None;
        }

        let bound = self.proved + self.pace.overshoot();
        let iteration = Iteration::new(
            self.run,
            self.table.as_ref(),
            &self.incumbent,
            self.proved,
            bound,
        );
        let result = iteration.run(threads, allowance);
        budget.record_stored(self.table.as_ref().map_or(0, Table::len));
        let (ending, expanded) = result?;
        self.expanded += expanded;
        self.probed = probing && ending == Ending::TooLong;
        if let Some(table) = &self.table {
            self.shape = match (self.shape, table.saves_much()) {
                (Shape::HasFreeMoves, _) | (_, None) => self.shape,
                (_, Some(true)) => Shape::ManyPathsMeet,
                (_, Some(false)) => Shape::TreeLike,
            };
        }
        match ending {
            Ending::TooLong if allowance < usual => self.pace.overshot(),
            Ending::TooLong | Ending::Solved => {}
            Ending::FreeMove => self.shape = Shape::HasFreeMoves,
            Ending::Searched {
                next_bound: Some(next),
            } => {
                self.pace.searched(expanded, next - bound.min(next));
                self.proved = self.proved.max(next);
            }
            Ending::Searched { next_bound: None } => {
                let path = self.incumbent.take_if_within(Cost::MAX);
                return Ok(Some(path.map_or(Finding::Exhausted, Finding::Optimal)));
            }
        }
        Ok(self
            .incumbent
            .take_if_within(self.proved)
            .map(Finding::Optimal))
    }
}
