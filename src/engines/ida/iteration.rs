//! One search under one bound, and what its threads share.

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use super::dive::{Dive, Node};
use super::pool::Pool;
use super::table::{Table, Verdict};
use crate::puzzle::{Cost, Heuristic, Puzzle};
use crate::run::{Run, StopReason, lock};

/// The cheapest solution found, as its cost and its states.
pub(super) struct Incumbent<S>(Mutex<Option<(Cost, Vec<S>)>>);

impl<S> Default for Incumbent<S> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<S> Incumbent<S> {
    fn cost(&self) -> Option<Cost> {
        lock(&self.0).as_ref().map(|(cost, _)| *cost)
    }

    pub fn take_if_within(&self, bound: Cost) -> Option<Vec<S>> {
        let (_, path) = lock(&self.0).take_if(|(cost, _)| *cost <= bound)?;
        Some(path)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    /// The incumbent meets the proved bound.
    Solved,
    /// Everything within the bound was searched. Any solution cheaper than the incumbent costs at
    /// least `next_bound`, and there is none if nothing was cut off.
    Searched { next_bound: Option<Cost> },
    /// The allowance ran out.
    TooLong,
    /// A move of no cost was met without the table.
    FreeMove,
}

/// A subtree for one thread: its root, and the states above that.
pub(super) struct Task<P: Puzzle> {
    pub ancestors: Vec<P::State>,
    pub root: Node<P>,
}

pub(super) struct Iteration<'a, 'b, P: Puzzle> {
    pub run: &'a Run<'a, P>,
    pub table: Option<&'a Table<'b, P::State>>,
    pub pool: Pool<Task<P>>,
    incumbent: &'a Incumbent<P::State>,
    proved: Cost,
    /// Falls below the cost of each solution found.
    bound: AtomicU64,
    next_bound: AtomicU64,
    met_free_move: AtomicBool,
}

impl<'a, 'b, P: Puzzle> Iteration<'a, 'b, P> {
    pub fn new(
        run: &'a Run<'a, P>,
        table: Option<&'a Table<'b, P::State>>,
        incumbent: &'a Incumbent<P::State>,
        proved: Cost,
        bound: Cost,
    ) -> Self {
        Self {
            run,
            table,
            pool: Pool::new(),
            incumbent,
            proved,
            bound: AtomicU64::new(incumbent.cost().map_or(bound, |cost| bound.min(cost - 1))),
            next_bound: AtomicU64::new(Cost::MAX),
            met_free_move: AtomicBool::new(false),
        }
    }

    /// Searches for at most `allowance` expansions, and also returns how many it took.
    pub fn run(&self, threads: usize, allowance: u64) -> Result<(Ending, u64), StopReason> {
        let budget = self.run.budget();
        self.add_starts()?;
        let before = budget.expanded();
        let work = || {
            let mut dive = Dive::new(self);
            self.pool.work(|task| dive.search(task))
        };
        let result = budget.trial(allowance, || budget.in_parallel(threads, &work));
        let ending = match result {
            _ if self
                .incumbent
                .cost()
                .is_some_and(|cost| cost <= self.proved) =>
            {
                Ending::Solved
            }
            Err(StopReason::Nodes) if budget.has_nodes_left() => Ending::TooLong,
            Err(reason) => return Err(reason),
            Ok(()) if self.met_free_move.load(Relaxed) => Ending::FreeMove,
            Ok(()) => Ending::Searched {
                next_bound: Some(self.next_bound.load(Relaxed)).filter(|&next| next < Cost::MAX),
            },
        };
        Ok((ending, budget.expanded() - before))
    }

    fn add_starts(&self) -> Result<(), StopReason> {
        let heuristic = self.run.heuristic();
        for start in self.run.starts().iter().rev() {
            let estimate = heuristic.estimate(start);
            if estimate > self.bound() {
                self.cut_off(estimate);
            } else if self.table.map(|table| table.visit(start, 0)).transpose()?
                != Some(Verdict::Repeat)
            {
                self.pool.add(Task {
                    ancestors: Vec::new(),
                    root: Node::start(start.clone()),
                });
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub fn bound(&self) -> Cost {
        self.bound.load(Relaxed)
    }

    /// Notes that a path was left at a cost plus estimate of `total`.
    #[inline(always)]
    pub fn cut_off(&self, total: Cost) {
        if self.is_nearest_cut(total) {
            self.next_bound.fetch_min(total, Relaxed);
        }
    }

    #[inline(always)]
    pub fn is_nearest_cut(&self, total: Cost) -> bool {
        total < self.next_bound.load(Relaxed)
    }

    pub fn offer_solution(&self, cost: Cost, path: Vec<P::State>) {
        let mut incumbent = lock(&self.incumbent.0);
        if incumbent.as_ref().is_none_or(|(least, _)| cost < *least) {
            *incumbent = Some((cost, path));
            self.bound.fetch_min(cost.saturating_sub(1), Relaxed);
        }
        if cost <= self.proved {
            self.pool.close();
        }
    }

    pub fn abandon_for_free_move(&self) {
        self.met_free_move.store(true, Relaxed);
        self.pool.close();
    }
}
