//! How each iteration runs: with or without the transposition table, and on how many threads.
//!
//! An iteration that remembers nothing is about ten times faster a state than one with the table,
//! and exponentially slower where many paths meet. So each bound is first tried briefly with the
//! table, which shows how often paths do meet. Those probes grow with the search, so in a finite
//! space one of them ends up covering it and proving it unsolvable.

use super::iteration::{Ending, Settings};
use crate::puzzle::Cost;
use crate::run::{Budget, HIGHEST_ESTIMATE, Stats};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Aim {
    Speed,
    /// The same, but giving up where the table is needed.
    SpeedOnTrees,
    /// No probes and no skipped bounds in a search that is short enough for an exercise.
    TextbookCounts,
}

/// What the iterations have shown of the space.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    TreeLike,
    ManyPathsMeet,
    /// No bound ends a cycle of free moves, so the table stays for good.
    HasFreeMoves,
}

pub(super) struct Strategy<'a> {
    budget: &'a Budget,
    aim: Aim,
    shape: Shape,
    schedule: BoundSchedule,
    /// Whether the schedule set the allowance of the last iteration.
    doubts_overshoot: bool,
    /// Whether the last iteration was a probe that found no use for the table.
    probed: bool,
    /// The budget's counters when the search began.
    before: Stats,
    expanded: u64,
    generated: u64,
}

/// A probe may expand this many states of up to four moves, and a small share of the work so far.
const SMALLEST_PROBE: u64 = 4096;
const WORK_PER_PROBED_STATE: u64 = 512;

/// An iteration this many times longer than all before it is started again, on every core and
/// after a longer probe.
const SUSPICIOUS_GROWTH: u64 = 64;

/// An iteration usually takes at least this many times the work of all before it.
const EXPECTED_GROWTH: u64 = 4;

/// Until this many expansions of up to two moves, threads would take longer to start than they save.
const WORK_WORTH_THREADS: u64 = 16_384;

/// Past this many expansions, ending on a space with cycles matters more than comparable counts.
const LONGEST_EXERCISE: u64 = 1 << 18;

impl<'a> Strategy<'a> {
    pub fn new(budget: &'a Budget, aim: Aim) -> Self {
        Self {
            budget,
            aim,
            shape: Shape::TreeLike,
            schedule: BoundSchedule::default(),
            doubts_overshoot: false,
            probed: false,
            before: budget.stats(),
            expanded: 0,
            generated: 0,
        }
    }

    /// The settings of the next iteration, or `None` to give up.
    pub fn next_iteration(&mut self) -> Option<Settings> {
        let is_tree_like = self.shape == Shape::TreeLike;
        if self.aim == Aim::SpeedOnTrees && !is_tree_like {
            return None;
        }
        let branching = self.generated / self.expanded.max(1);
        let growth = (self.expanded + SMALLEST_PROBE).saturating_mul(SUSPICIOUS_GROWTH);
        let probe =
            SMALLEST_PROBE * 4 / branching.clamp(4, 64) + self.expanded / WORK_PER_PROBED_STATE;
        let is_probe = is_tree_like && !self.probed && !self.is_exercise();
        let usual = if is_probe { probe } else { growth };
        let allowance = usual.min(self.schedule.allowance());
        self.doubts_overshoot = allowance < usual;
        self.probed = is_probe;

        let work = (self.expanded.min(allowance)).saturating_mul((branching / 2).max(1));
        let threads = match work >= WORK_WORTH_THREADS && !self.is_exercise() {
            true => self.budget.threads(),
            false => 1,
        };
        Some(Settings {
            overshoot: self.schedule.overshoot,
            allowance,
            head_start: if self.is_exercise() {
                0
            } else {
                self.expanded.saturating_mul(EXPECTED_GROWTH)
            },
            threads,
            wants_table: is_probe || !is_tree_like,
        })
    }

    /// Takes note of how the last iteration ended, and of what its table showed.
    pub fn learn_from(&mut self, ending: Ending, saves_much: Option<bool>) {
        let now = self.budget.stats();
        let expanded = now.expanded - self.before.expanded - self.expanded;
        self.expanded += expanded;
        self.generated = now.generated - self.before.generated;
        self.probed &= ending == Ending::TooLong;
        self.shape = match (self.shape, saves_much) {
            (Shape::HasFreeMoves, _) | (_, None) => self.shape,
            (_, Some(true)) => Shape::ManyPathsMeet,
            (_, Some(false)) => Shape::TreeLike,
        };
        match ending {
            Ending::TooLong if self.doubts_overshoot => self.schedule.overshot(),
            Ending::FreeMove => self.shape = Shape::HasFreeMoves,
            Ending::Searched { gap, .. } if !self.is_exercise() => {
                self.schedule.searched(expanded, gap);
            }
            _ => {}
        }
    }

    fn is_exercise(&self) -> bool {
        self.aim == Aim::TextbookCounts && self.expanded < LONGEST_EXERCISE
    }
}

/// How far to raise the bound.
///
/// Raising it to the least value that was cut off is best when each iteration is much longer than
/// the last. Where costs are varied or paths are long, that adds a few states at a time and takes
/// quadratic work. So after several such iterations the bound overshoots, by more each time, and
/// a solution found above the proved bound is improved until none is cheaper.
#[derive(Default)]
struct BoundSchedule {
    /// How far above the proved bound to search.
    overshoot: Cost,
    last_expanded: u64,
    slow_iterations: u32,
}

const SLOW_ITERATIONS_TO_OVERSHOOT: u32 = 4;

impl BoundSchedule {
    /// The expansions after which an overshoot has plainly gone too far.
    pub fn allowance(&self) -> u64 {
        match self.overshoot {
            0 => u64::MAX,
            _ => self.last_expanded.saturating_mul(16) + 256,
        }
    }

    /// Learns from a whole iteration, whose nearest cut-off lay `gap` above its bound.
    pub fn searched(&mut self, expanded: u64, gap: Cost) {
        if expanded < self.last_expanded.saturating_mul(2) {
            self.slow_iterations += 1;
            if self.slow_iterations >= SLOW_ITERATIONS_TO_OVERSHOOT {
                self.overshoot = (2 * self.overshoot).max(gap).min(HIGHEST_ESTIMATE);
            }
        } else if expanded > self.last_expanded.saturating_mul(4) {
            self.overshoot /= 2;
            self.slow_iterations = 0;
        }
        self.last_expanded = expanded;
    }

    /// Learns from an iteration that used up its allowance.
    pub fn overshot(&mut self) {
        self.overshoot /= 4;
        self.slow_iterations = 0;
    }
}
