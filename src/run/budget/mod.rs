//! The limits of one search and the work counted against them, shared by all its threads.

mod memory;
mod meter;
mod reserve;
mod team;

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use super::{Error, Limits, Observers, Progress, Stats, StopReason, Task, machine};
use crate::puzzle::{Cost, Costs, Heuristic, Puzzle};
pub use memory::Lease;
use memory::Memory;
pub use meter::Meter;
use reserve::Reserve;
use team::Team;
pub(crate) use team::{Pace, lock};

/// The limits of one search and the work counted against them.
#[derive(Debug)]
pub struct Budget {
    limits: Limits,
    observers: Observers,
    began: Instant,
    /// Nanoseconds that the time limit does not count.
    excused: AtomicU64,
    /// Nanoseconds that the statistics do not count.
    untimed: AtomicU64,
    /// Includes what meters have drawn and not yet used.
    expanded: AtomicU64,
    /// The node limit, or a nearer one while [`Budget::trial`] runs.
    node_limit: AtomicU64,
    reserve: Mutex<Reserve>,
    generated: AtomicU64,
    stored: AtomicU64,
    lower_bound: AtomicU64,
    /// The depth limit, while the lower bound counts moves.
    highest_bound: AtomicU64,
    /// The cost of the cheapest solution so far, or the highest number.
    best: AtomicU64,
    memory: Memory,
    team: Team,
    failure: OnceLock<Error>,
    task: Mutex<Option<Task>>,
    next_progress: Mutex<Duration>,
}

/// More threads than any machine has cores would only exhaust the system's.
const MOST_THREADS: usize = 1024;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

impl Budget {
    pub(crate) fn new(limits: Limits, observers: Observers) -> Self {
        Self {
            node_limit: AtomicU64::new(limits.nodes.unwrap_or(u64::MAX)),
            memory: Memory::new(&limits),
            limits,
            observers,
            began: Instant::now(),
            excused: AtomicU64::new(0),
            untimed: AtomicU64::new(0),
            expanded: AtomicU64::new(0),
            reserve: Mutex::default(),
            generated: AtomicU64::new(0),
            stored: AtomicU64::new(0),
            lower_bound: AtomicU64::new(0),
            highest_bound: AtomicU64::new(u64::MAX),
            best: AtomicU64::new(u64::MAX),
            team: Team::default(),
            failure: OnceLock::new(),
            task: Mutex::new(None),
            next_progress: Mutex::new(PROGRESS_INTERVAL),
        }
    }

    /// Records a proof that no solution costs less than `bound`.
    #[inline]
    pub fn raise_lower_bound(&self, bound: Cost) {
        // Reading is much cheaper than an atomic write, and the bound seldom rises.
        if bound > self.lower_bound.load(Relaxed) {
            self.lower_bound.fetch_max(bound, Relaxed);
        }
    }

    /// The best lower bound proved so far.
    pub fn lower_bound(&self) -> Cost {
        self.lower_bound.load(Relaxed)
    }

    /// Records how many states are remembered now.
    #[inline]
    pub fn record_stored(&self, states: u64) {
        if states > self.stored.load(Relaxed) {
            self.stored.fetch_max(states, Relaxed);
        }
    }

    /// An empty claim on memory, to [`resize`](Lease::resize) before a store grows.
    pub fn lease(&self) -> Lease<'_> {
        self.memory.lease(&self.memory.claimed)
    }

    /// How many more bytes the search may take.
    pub fn spare_bytes(&self) -> u64 {
        self.memory_limit().saturating_sub(self.held_bytes())
    }

    /// A claim on memory that no allocator sees.
    pub(crate) fn lease_mapped(&self) -> Lease<'_> {
        self.memory.lease(&self.memory.mapped)
    }

    pub(crate) fn has_room_for(&self, bytes: u64) -> bool {
        self.memory.has_room_for(bytes)
    }

    pub(crate) fn memory_limit(&self) -> u64 {
        self.memory.limit()
    }

    pub(crate) fn held_bytes(&self) -> u64 {
        self.memory.held()
    }

    pub(crate) fn own_peak_bytes(&self) -> u64 {
        self.memory.peak()
    }

    /// How many threads the engine may use.
    pub fn threads(&self) -> usize {
        let threads = self.limits.threads.unwrap_or_else(machine::cores);
        threads.clamp(1, MOST_THREADS.min(machine::make_room_for_threads()))
    }

    /// Runs `work` on up to `threads` threads, this one included, until all return.
    pub(crate) fn in_parallel(
        &self,
        threads: usize,
        work: &(dyn Fn() -> Result<(), StopReason> + Sync),
    ) -> Result<(), StopReason> {
        match threads {
            0 | 1 => work(),
            _ => self.team.run(self.threads(), threads, work),
        }
    }

    /// How many threads are worth using to expand so many `states`.
    pub(crate) fn threads_for(&self, pace: &Pace, states: u64) -> usize {
        match self.team.threads_for(pace, states, self.expanded()) {
            0 | 1 => 1,
            busy => self.threads().min(busy as usize),
        }
    }

    /// Does `work` on each of `items`, on up to `threads` threads.
    pub(crate) fn share_out<T>(
        &self,
        threads: usize,
        items: impl Iterator<Item = T> + Send,
        work: impl Fn(T) -> Result<(), StopReason> + Sync,
    ) -> Result<(), StopReason> {
        let items = Mutex::new(items);
        let next = || lock(&items).next();
        self.in_parallel(threads, &|| std::iter::from_fn(next).try_for_each(&work))
    }

    /// Makes the search fail with `error`, from code that can only stop. Returns a reason to stop
    /// with.
    #[cold]
    pub fn fail(&self, error: Error) -> StopReason {
        self.failure.get_or_init(|| error);
        StopReason::Interrupted
    }

    /// Fails if something went wrong, here or in `puzzle`, where there was no way to say so.
    pub(crate) fn ask_for_fault(&self, puzzle: &impl Puzzle) -> Result<(), Error> {
        let fault = puzzle.costs().and_then(|costs| costs.fault());
        let fault = fault.or_else(|| puzzle.heuristic()?.fault());
        match fault {
            Some(fault) => Err(Error::broken_contract(fault)),
            None => self.failure.get().cloned().map_or(Ok(()), Err),
        }
    }

    /// Tells the user something worth knowing, as engines never print.
    pub fn note(&self, message: &str) {
        if let Some(note) = &self.observers.note {
            note(message);
        }
    }

    /// Looks at the time, the memory and the cancel switch, during long work that expands nothing.
    pub fn poll(&self) -> Result<(), StopReason> {
        self.poll_at(Instant::now())
    }

    /// The time until the time limit, if there is one.
    pub fn time_left(&self) -> Option<Duration> {
        Some(self.time_limit()?.saturating_sub(self.began.elapsed()))
    }

    /// Leaves `time` out of the statistics, though not out of the time limit.
    pub(crate) fn leave_untimed(&self, time: Duration) {
        self.untimed.fetch_add(time.as_nanos() as u64, Relaxed);
    }

    /// Leaves `time` out of the time limit, such as a wait for a cluster's first process.
    pub fn extend_time_limit(&self, time: Duration) {
        self.excused.fetch_add(time.as_nanos() as u64, Relaxed);
    }

    fn time_limit(&self) -> Option<Duration> {
        let excused = Duration::from_nanos(self.excused.load(Relaxed));
        let limit = self.limits.time.map(|it| it.saturating_add(excused));
        lock(&self.reserve).time_limit(limit)
    }

    /// Brings the limits a little nearer, until [`spend_reserve`](Self::spend_reserve).
    pub(crate) fn hold_reserve(&self) {
        self.set_reserve(Reserve::Held);
    }

    /// Runs `work` on what was held back, if anything was, after a search stopped for `reason`.
    pub(crate) fn spend_reserve<T>(
        &self,
        reason: StopReason,
        work: impl FnOnce() -> T,
    ) -> Option<T> {
        if *lock(&self.reserve) != Reserve::Held {
            return None;
        }
        let elapsed = self.began.elapsed();
        self.set_reserve(Reserve::released_for(reason, elapsed, self.limits.time));
        let result = work();
        self.set_reserve(Reserve::None);
        Some(result)
    }

    /// Whether this is the second run of an engine that is
    /// [keeping a reserve](crate::run::EngineInfo::keeping_reserve).
    pub fn is_spending_reserve(&self) -> bool {
        matches!(*lock(&self.reserve), Reserve::Released { .. })
    }

    fn set_reserve(&self, reserve: Reserve) {
        *lock(&self.reserve) = reserve;
        self.node_limit
            .store(reserve.node_limit(self.limits.nodes), Relaxed);
    }

    pub(crate) fn stats(&self) -> Stats {
        let untimed = Duration::from_nanos(self.untimed.load(Relaxed));
        Stats {
            expanded: self.expanded.load(Relaxed),
            generated: self.generated.load(Relaxed),
            stored: self.stored.load(Relaxed),
            peak_bytes: self.own_peak_bytes() + self.memory.peers_peak.load(Relaxed),
            elapsed: self.began.elapsed().saturating_sub(untimed),
        }
    }

    /// Counts what the other processes of a cluster have done since the last call, and the sum of
    /// their peaks.
    pub fn add_peer_work(&self, expanded: u64, generated: u64, peak_bytes: u64) {
        self.expanded.fetch_add(expanded, Relaxed);
        self.generated.fetch_add(generated, Relaxed);
        self.memory.peers_peak.fetch_max(peak_bytes, Relaxed);
    }

    pub(crate) fn depth_limit(&self) -> Option<usize> {
        self.limits.depth
    }

    #[inline]
    pub(crate) fn best(&self) -> Option<Cost> {
        Some(self.best.load(Relaxed)).filter(|&best| best != u64::MAX)
    }

    pub(super) fn record_best(&self, cost: Cost) {
        self.best.fetch_min(cost, Relaxed);
    }

    /// Forgets the lower bound and the best cost, before a search from other starts. If the bound
    /// `counts_moves`, that search stops once it passes the depth limit.
    pub(crate) fn forget_bounds(&self, counts_moves: bool) {
        let depth = self.limits.depth.filter(|_| counts_moves);
        self.highest_bound
            .store(depth.map_or(u64::MAX, |it| it as u64), Relaxed);
        self.best.store(u64::MAX, Relaxed);
        self.lower_bound.store(0, Relaxed);
    }

    /// Shows work of a known size as `(label, done, total)`, or that there is none.
    pub(crate) fn show_task(&self, task: Option<(&str, u64, u64)>) {
        *lock(&self.task) = task.map(|(label, done, total)| Task {
            label: label.to_owned(),
            done,
            total,
        });
    }

    /// Runs `work` with at most `nodes` more expansions. Past them it stops as
    /// [`StopReason::Nodes`], and [`has_nodes_left`](Self::has_nodes_left) tells whose limit it was.
    pub(crate) fn trial<T>(&self, nodes: u64, work: impl FnOnce() -> T) -> T {
        let nearer = self.expanded.load(Relaxed).saturating_add(nodes);
        let outer = self.node_limit.fetch_min(nearer, Relaxed);
        let result = work();
        self.node_limit.store(outer, Relaxed);
        result
    }

    /// The expansions so far, which is exact while no meter is in use.
    pub(crate) fn expanded(&self) -> u64 {
        self.expanded.load(Relaxed)
    }

    pub(crate) fn has_nodes_left(&self) -> bool {
        self.nodes_left() > 0
    }

    pub(crate) fn nodes_left(&self) -> u64 {
        let limit = self.node_limit.load(Relaxed);
        limit.saturating_sub(self.expanded())
    }

    fn poll_at(&self, now: Instant) -> Result<(), StopReason> {
        let elapsed = now.saturating_duration_since(self.began);
        self.show_progress(elapsed);
        let is_cancelled = self.limits.cancel.is_cancelled() && lock(&self.reserve).heeds_cancel();
        if is_cancelled || self.failure.get().is_some() {
            return Err(StopReason::Interrupted);
        }
        if let Some(reason) = *lock(&self.team.failure) {
            return Err(reason);
        }
        if self.lower_bound() > self.highest_bound.load(Relaxed) {
            return Err(StopReason::Depth);
        }
        self.memory.watch_growth(self.began, now);
        if let Some(limit) = self.time_limit()
            && elapsed + self.memory.time_to_free() >= limit
        {
            return Err(StopReason::Time);
        }
        if !self.has_room_for(0) {
            return Err(StopReason::Memory);
        }
        Ok(())
    }

    fn show_progress(&self, elapsed: Duration) {
        let Some(show) = &self.observers.progress else {
            return;
        };
        // Holding the lock keeps two threads from calling at once.
        let Ok(mut due) = self.next_progress.try_lock() else {
            return;
        };
        if elapsed >= *due {
            *due = elapsed + PROGRESS_INTERVAL;
            let task = lock(&self.task).clone();
            show(&Progress {
                lower_bound: self.lower_bound(),
                best: self.best(),
                value: self.best().map(|cost| cost as f64),
                bound: self.lower_bound() as f64,
                stats: self.stats(),
                bytes: self.held_bytes(),
                task,
            });
        }
    }
}
