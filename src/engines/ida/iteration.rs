//! One search under one bound, and what its threads share.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Condvar, Mutex};

use super::stack::Subtree;
use super::transpositions::{Transpositions, Verdict};
use crate::puzzle::{Cost, Heuristic, Puzzle};
use crate::run::{Run, StopReason, lock};

/// The cheapest solution found, as its cost and its states.
pub(super) type BestSolution<S> = Mutex<Option<(Cost, Vec<S>)>>;

/// How a thread ends the iteration with [`Ending::FreeMove`]. No limit stops it for this reason.
pub(super) const FREE_MOVE: StopReason = StopReason::Incomplete;

pub(super) struct Settings {
    /// How far above the proved bound to search.
    pub overshoot: Cost,
    /// The most expansions to spend.
    pub allowance: u64,
    /// Work that counts towards the width of batches from the first one on.
    pub head_start: u64,
    pub threads: usize,
    pub wants_table: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    /// The best solution meets the proved bound.
    Solved,
    /// Everything within the bound was searched. Any solution cheaper than the best costs at least
    /// `least_cut_off`, which lies `gap` above the bound, or is the highest cost if nothing was cut off.
    Searched { least_cut_off: Cost, gap: Cost },
    /// The allowance ran out.
    TooLong,
    /// A move of no cost was met without the table.
    FreeMove,
}

pub(super) struct Iteration<'a, 'b, P: Puzzle> {
    pub run: &'a Run<'a, P>,
    pub settings: Settings,
    pub table: Option<&'a Transpositions<'b, P::State>>,
    pub subtrees: WorkQueue<Subtree<P>>,
    best: &'a BestSolution<P::State>,
    proved: Cost,
    /// Falls below the cost of each solution found.
    bound: AtomicU64,
    least_cut_off: AtomicU64,
}

impl<'a, 'b, P: Puzzle> Iteration<'a, 'b, P> {
    pub fn new(
        run: &'a Run<'a, P>,
        settings: Settings,
        table: Option<&'a Transpositions<'b, P::State>>,
        best: &'a BestSolution<P::State>,
        proved: Cost,
    ) -> Self {
        // There is a depth limit only where the cost of a path is its length.
        let deepest = run.depth_limit().map_or(Cost::MAX, |limit| limit as Cost);
        let improving = lock(best).as_ref().map_or(Cost::MAX, |(cost, _)| cost - 1);
        let bound = deepest.min(improving).min(proved + settings.overshoot);
        Self {
            run,
            settings,
            table,
            subtrees: WorkQueue::new(),
            best,
            proved,
            bound: AtomicU64::new(bound),
            least_cut_off: AtomicU64::new(Cost::MAX),
        }
    }

    /// Queues the starts, and calls `search` on each thread.
    pub fn run(&self, search: fn(&Self) -> Result<(), StopReason>) -> Result<Ending, StopReason> {
        let (budget, settings) = (self.run.budget(), &self.settings);
        // This is where a bound beyond the depth limit stops the search.
        budget.poll()?;
        let heuristic = self.run.heuristic();
        for start in self.run.starts().iter().rev() {
            let estimate = heuristic.estimate(start);
            let visit = |table: &Transpositions<'_, _>| table.visit(start, 0);
            if estimate > self.bound() {
                self.cut_off(estimate);
            } else if self.table.map(visit).transpose()? != Some(Verdict::Repeat) {
                self.subtrees.add(Subtree::at_start(start.clone()));
            }
        }

        let result = budget.trial(settings.allowance, || {
            budget.in_parallel(settings.threads, &|| search(self))
        });
        let least = self.least_cut_off.load(Relaxed);
        let is_solved = (lock(self.best).as_ref()).is_some_and(|it| it.0 <= self.proved);
        Ok(match result {
            _ if is_solved => Ending::Solved,
            Err(StopReason::Nodes) if budget.has_nodes_left() => Ending::TooLong,
            Err(FREE_MOVE) => Ending::FreeMove,
            Err(reason) => return Err(reason),
            Ok(()) => Ending::Searched {
                least_cut_off: least,
                gap: least.saturating_sub(self.proved + settings.overshoot),
            },
        })
    }

    #[inline(always)]
    pub fn bound(&self) -> Cost {
        self.bound.load(Relaxed)
    }

    /// Notes that a path was left at a cost plus estimate of `total`.
    #[inline(always)]
    pub fn cut_off(&self, total: Cost) {
        if self.is_least_cut_off(total) {
            self.least_cut_off.fetch_min(total, Relaxed);
        }
    }

    #[inline(always)]
    pub fn is_least_cut_off(&self, total: Cost) -> bool {
        total < self.least_cut_off.load(Relaxed)
    }

    pub fn offer_solution(&self, cost: Cost, path: Vec<P::State>) {
        let mut best = lock(self.best);
        if best.as_ref().is_none_or(|(least, _)| cost < *least) {
            *best = Some((cost, path));
            self.bound.fetch_min(cost.saturating_sub(1), Relaxed);
        }
        if cost <= self.proved {
            self.subtrees.close();
        }
    }
}

/// Tasks that busy threads hand to idle ones.
pub(super) struct WorkQueue<T> {
    waiting: Mutex<Vec<T>>,
    /// How many tasks wait or are being done.
    unfinished: AtomicUsize,
    changed: Condvar,
    has_idle_thread: AtomicBool,
    is_closed: AtomicBool,
}

impl<T> WorkQueue<T> {
    pub fn new() -> Self {
        Self {
            waiting: Mutex::default(),
            unfinished: AtomicUsize::new(0),
            changed: Condvar::new(),
            has_idle_thread: AtomicBool::new(false),
            is_closed: AtomicBool::new(false),
        }
    }

    /// Whether a thread is waiting for a task.
    #[inline(always)]
    pub fn has_idle_thread(&self) -> bool {
        self.has_idle_thread.load(Relaxed)
    }

    #[inline(always)]
    pub fn is_closed(&self) -> bool {
        self.is_closed.load(Relaxed)
    }

    pub fn add(&self, task: T) {
        let mut waiting = lock(&self.waiting);
        waiting.push(task);
        self.unfinished.fetch_add(1, Relaxed);
        self.has_idle_thread.store(false, Relaxed);
        self.changed.notify_one();
    }

    /// Ends the work early.
    pub fn close(&self) {
        let _waiting = lock(&self.waiting);
        self.is_closed.store(true, Relaxed);
        self.changed.notify_all();
    }

    /// Does tasks until there are none left and no thread could add one.
    #[inline(always)]
    pub fn work(
        &self,
        mut perform: impl FnMut(T) -> Result<(), StopReason>,
    ) -> Result<(), StopReason> {
        // However this thread leaves, by a stop or a panic too, the others must not wait for it.
        let _closing = CloseOnDrop(self);
        while self.unfinished.load(Relaxed) > 0
            && let Some(task) = self.take()
        {
            perform(task)?;
            self.unfinished.fetch_sub(1, Relaxed);
        }
        Ok(())
    }

    fn take(&self) -> Option<T> {
        let waiting = self.changed.wait_while(lock(&self.waiting), |waiting| {
            self.has_idle_thread.fetch_or(waiting.is_empty(), Relaxed);
            waiting.is_empty() && !self.is_closed()
        });
        waiting.ok()?.pop().filter(|_| !self.is_closed())
    }
}

struct CloseOnDrop<'a, T>(&'a WorkQueue<T>);

impl<T> Drop for CloseOnDrop<'_, T> {
    fn drop(&mut self) {
        self.0.close();
    }
}
