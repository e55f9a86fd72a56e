//! How each iteration runs: how far, with the transposition table or not, and on how many threads.
//!
//! An iteration that remembers nothing is about ten times faster a state than one with the table,
//! and exponentially slower where many paths meet. So each bound is first tried briefly with the
//! table, which shows how often paths do meet. Those probes grow with the search, so in a finite
//! space one of them ends up covering it and proving it unsolvable.
//!
//! Raising the bound to the least value that was cut off is best when each iteration is much longer
//! than the last. Where costs are varied or paths are long, that adds a few states at a time and
//! takes quadratic work. So after several such iterations the bound *overshoots*, by more each
//! time, and a solution found above the proved bound is improved until none is cheaper.

use super::iteration::{Ending, Settings};
use crate::puzzle::Cost;
use crate::run::{Budget, HIGHEST_ESTIMATE, Stats};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Aim {
    Speed,
    /// The same, but giving up where the table is needed.
    SpeedOnTrees,
    /// No probes and no skipped bounds in a search that is short enough for an exercise.
    TextbookCounts,
}

pub(super) struct Strategy<'a> {
    budget: &'a Budget,
    aim: Aim,
    do_many_paths_meet: bool,
    /// No bound ends a cycle of free moves, so the table then stays for good.
    has_free_moves: bool,
    overshoot: Cost,
    /// Whether the last iteration had a smaller allowance because of that.
    doubts_overshoot: bool,
    /// The expansions of the last whole iteration.
    last_expanded: u64,
    slow_iterations: u32,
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

const SLOW_ITERATIONS_TO_OVERSHOOT: u32 = 4;

/// Past this many expansions, ending on a space with cycles matters more than comparable counts.
const LONGEST_EXERCISE: u64 = 1 << 18;

impl<'a> Strategy<'a> {
    pub fn new(budget: &'a Budget, aim: Aim) -> Self {
        Self {
            budget,
            aim,
            do_many_paths_meet: false,
            has_free_moves: false,
            overshoot: 0,
            doubts_overshoot: false,
            last_expanded: 0,
            slow_iterations: 0,
            probed: false,
            before: budget.stats(),
            expanded: 0,
            generated: 0,
        }
    }

    /// The settings of the next iteration, or `None` to give up.
    pub fn next_iteration(&mut self) -> Option<Settings> {
        let is_tree_like = !self.do_many_paths_meet && !self.has_free_moves;
        if self.aim == Aim::SpeedOnTrees && !is_tree_like {
            return None;
        }
        let branching = self.generated / self.expanded.max(1);
        let growth = (self.expanded + SMALLEST_PROBE).saturating_mul(SUSPICIOUS_GROWTH);
        let probe =
            SMALLEST_PROBE * 4 / branching.clamp(4, 64) + self.expanded / WORK_PER_PROBED_STATE;
        let is_probe = is_tree_like && !self.probed && !self.is_exercise();
        let usual = if is_probe { probe } else { growth };
        let allowance = match self.overshoot {
            0 => usual,
            // After so many expansions, it has plainly gone too far.
            _ => usual.min(self.last_expanded.saturating_mul(16) + 256),
        };
        self.doubts_overshoot = allowance < usual;
        self.probed = is_probe;

        let work_so_far = if self.is_exercise() { 0 } else { self.expanded };
        let work_an_expansion = (branching / 2).max(1);
        let work = work_so_far.min(allowance).saturating_mul(work_an_expansion);
        Some(Settings {
            overshoot: self.overshoot,
            allowance,
            head_start: work_so_far.saturating_mul(EXPECTED_GROWTH),
            threads: match work {
                WORK_WORTH_THREADS.. => self.budget.threads(),
                _ => 1,
            },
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
        self.do_many_paths_meet = saves_much.unwrap_or(self.do_many_paths_meet);
        match ending {
            Ending::TooLong if self.doubts_overshoot => {
                self.overshoot /= 4;
                self.slow_iterations = 0;
            }
            Ending::FreeMove => self.has_free_moves = true,
            Ending::Searched { gap, .. } if !self.is_exercise() => self.searched(expanded, gap),
            _ => {}
        }
    }

    /// Learns from a whole iteration, whose nearest cut-off lay `gap` above its bound.
    fn searched(&mut self, expanded: u64, gap: Cost) {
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

    fn is_exercise(&self) -> bool {
        self.aim == Aim::TextbookCounts && self.expanded < LONGEST_EXERCISE
    }
}
