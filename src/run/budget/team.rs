//! Threads that work on one search, and stop together.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use rayon_core::{ThreadPool, ThreadPoolBuilder};

use crate::run::{StopReason, allocator, machine};

#[derive(Debug, Default)]
pub(super) struct Team {
    helpers: OnceLock<Helpers>,
    /// How many times work has been handed out.
    turns: Arc<AtomicUsize>,
    /// Set while the threads wind down because one of them failed.
    pub failure: Mutex<Option<StopReason>>,
    /// Until then, short work is not shared, because a helper was late.
    alone_until: Mutex<Option<Instant>>,
}

/// On a busy machine, waiting for late helpers takes about one part in this many of the time.
const TIME_A_WAIT: u32 = 10;

impl Team {
    /// Runs `work` on up to `threads` threads, this one included, until all return. If one stops
    /// or panics, the others' meters stop too. Threads that the system refuses are done without.
    pub fn run(
        &self,
        most_threads: usize,
        threads: usize,
        work: &(dyn Fn() -> Result<(), StopReason> + Sync),
    ) -> Result<(), StopReason> {
        let helpers = || Helpers::start(most_threads - 1);
        let helpers = self.helpers.get_or_init(helpers);
        let Some(pool) = &helpers.pool else {
            return work();
        };
        let panic = Mutex::new(None);
        let begun = AtomicUsize::new(0);
        let member = || {
            begun.fetch_add(1, Relaxed);
            let result = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
                lock(&panic).get_or_insert(payload);
                Err(StopReason::Interrupted)
            });
            if let Err(reason) = result {
                lock(&self.failure).get_or_insert(reason);
            }
            allocator::flush_thread();
        };
        let helpers = (threads - 1).min(pool.current_num_threads());
        let working = AtomicUsize::new(helpers);
        // A thread that stays awake would take the core of one that has work.
        let has_cores = threads <= machine::cores();
        let with_helpers = |meanwhile: &dyn Fn()| {
            let turn = self.turns.load(Relaxed) + 1;
            pool.in_place_scope(|scope| {
                for _ in 0..helpers {
                    scope.spawn(|_| {
                        member();
                        working.fetch_sub(1, Relaxed);
                    });
                }
                self.turns.store(turn, Relaxed);
                meanwhile();
                stay_awake_until(|| !has_cores || working.load(Relaxed) == 0);
            });
            for turns in std::iter::repeat_n(&self.turns, helpers).filter(|_| has_cores) {
                let turns = Arc::clone(turns);
                pool.spawn(move || stay_awake_until(|| turns.load(Relaxed) != turn));
            }
        };
        // Waiting for a helper that is at work is no sign of a busy machine.
        let idle_since = Cell::new(None);
        let own_share = || {
            member();
            idle_since.set((begun.load(Relaxed) <= helpers).then(Instant::now));
        };
        if rayon_core::current_thread_index().is_none() {
            with_helpers(&own_share);
        } else {
            // A thread of rayon's runs its own pool's other jobs while it waits for a scope, on
            // this search's clock and stack. So a plain thread does the waiting.
            thread::scope(|scope| {
                let _ = thread::Builder::new().spawn_scoped(scope, || with_helpers(&|| ()));
                own_share();
            });
        }
        if let Some(waited) = idle_since.get().map(|since| since.elapsed())
            && waited > LONGEST_ROUND / 2
        {
            *lock(&self.alone_until) = Some(Instant::now() + TIME_A_WAIT * waited);
        }
        let failure = lock(&self.failure).take();
        if let Some(payload) = lock(&panic).take() {
            resume_unwind(payload);
        }
        failure.map_or(Ok(()), Err)
    }

    /// How many threads so many `states` would keep busy, in a search that has `expanded` so many.
    pub fn threads_for(&self, pace: &Pace, states: u64, expanded: u64) -> u64 {
        let seconds = pace.times[0].min(pace.times[1]) * states as f64;
        let work = Duration::from_secs_f64(seconds.min(1e6));
        let busy = states.min(work.div_duration_f64(SHORTEST_ROUND) as u64);
        let is_small = (expanded as f64) < pace.best_rate * SMALL_SEARCH.as_secs_f64();
        // A helper that other programs keep off its core holds up a round for milliseconds, which
        // is far longer than the round itself.
        let is_too_late = || lock(&self.alone_until).is_some_and(|it| Instant::now() + work < it);
        match busy < 2 || is_small || is_too_late() {
            true => 1,
            false => busy,
        }
    }
}

/// The threads that help the one that began a search, and last as long as it does.
///
/// Starting them for each layer would not do: the system often queues a new thread behind its
/// parent for milliseconds, while it wakes a sleeping one on an idle core.
#[derive(Debug, Default)]
struct Helpers {
    pool: Option<ThreadPool>,
    handles: Vec<JoinHandle<()>>,
}

impl Helpers {
    /// Starts `count` threads, or as many as the system allows.
    fn start(count: usize) -> Self {
        let mut helpers = Self::default();
        if count == 0 {
            return helpers;
        }
        let builder = ThreadPoolBuilder::new().num_threads(count);
        let builder = builder.spawn_handler(|helper| {
            let handle = thread::Builder::new().spawn(|| helper.run())?;
            helpers.handles.push(handle);
            Ok(())
        });
        helpers.pool = builder.build().ok();
        if helpers.pool.is_some() {
            return helpers;
        }
        let allowed = helpers.handles.len().min(count - 1);
        drop(helpers);
        Self::start(allowed)
    }
}

impl Drop for Helpers {
    /// Waits for the threads to exit, so that the next search can take over their stacks.
    fn drop(&mut self) {
        self.pool = None;
        // They catch the panics of their work.
        self.handles.drain(..).for_each(|it| drop(it.join()));
    }
}

/// Waits a short while without sleeping, since waking a thread takes as long as a small round.
fn stay_awake_until(is_ready: impl Fn() -> bool) {
    let began = Instant::now();
    while !is_ready() && began.elapsed() < 4 * SHORTEST_ROUND {
        std::hint::spin_loop();
    }
}

/// How long one thread takes to expand a state, from which an engine knows when to use more.
#[derive(Default)]
pub(crate) struct Pace {
    /// The last two measurements, in seconds. The lesser counts, since a thread may have been
    /// paused during either.
    times: [f64; 2],
    /// The most states a second that any measurement has shown.
    best_rate: f64,
}

/// Less work than this does not repay waking a thread, and more gains nothing.
const SHORTEST_ROUND: Duration = Duration::from_micros(50);
const LONGEST_ROUND: Duration = Duration::from_millis(2);

/// A search that has done less is not worth starting a thread for.
const SMALL_SEARCH: Duration = Duration::from_millis(20);

impl Pace {
    pub fn record(&mut self, time: Duration, states: u64) {
        self.times = [time.as_secs_f64() / states.max(1) as f64, self.times[0]];
        // A coarse clock may show no time at all, which must not rule threads out for good.
        self.best_rate = self.best_rate.max(self.times[0].recip()).min(1e8);
    }

    /// The most states that `threads` should expand before they share what they have found.
    pub fn longest_round(&self, threads: usize) -> u64 {
        (LONGEST_ROUND.as_secs_f64() * threads as f64 / self.times[0]).min(1e6) as u64
    }
}

/// Locks a mutex even after a plug-in panicked while holding it: that panic is reported anyway.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
