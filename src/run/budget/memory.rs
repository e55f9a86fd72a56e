//! The memory limit.
//!
//! Stores claim their memory before they grow. What no store knows of, such as the `Vec` inside a
//! state, is *unclaimed*. The counting allocator sees that too. Without it, the system is asked now
//! and then how much the process has grown.

use std::cell::Cell;
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::team::lock;
use crate::run::{Limits, StopReason, allocator, machine};

#[derive(Debug, Default)]
pub(super) struct Memory {
    /// `None` is most of what the process can get.
    limit: Option<u64>,
    asks_system: bool,
    pub claimed: AtomicU64,
    /// Claims on pages that come straight from the system, which no allocator sees.
    pub mapped: AtomicU64,
    /// What the allocator had counted when the search began, which is 0 if it is not installed.
    heap_at_start: u64,
    /// What the system said at the last look, less the claims of that time.
    unclaimed: AtomicU64,
    growth: Mutex<Option<Growth>>,
    peak: AtomicU64,
    /// The sum of the peaks of the other processes of a cluster.
    pub peers_peak: AtomicU64,
}

/// The claims of all the searches in this process.
static ALL_CLAIMS: AtomicU64 = AtomicU64::new(0);

/// Any process can get this much, so small searches never pay for asking the system.
const SURELY_AVAILABLE: u64 = 8 << 20;

/// Low guesses at how fast memory is freed, in a few large blocks and in many small ones.
const CLAIMED_BYTES_A_SECOND: f64 = 16e9;
const UNCLAIMED_BYTES_A_SECOND: f64 = 1e9;

impl Memory {
    pub fn new(limits: &Limits) -> Self {
        let mut memory = Self::default();
        memory.heap_at_start = allocator::restart_peak();
        memory.limit = limits.memory;
        memory.asks_system = limits.states_own_memory && memory.heap_at_start == 0;
        memory
    }

    fn unclaimed(&self) -> u64 {
        let heap = allocator::heap_in_use().saturating_sub(self.heap_at_start);
        let counted = heap.saturating_sub(self.claimed.load(Relaxed));
        counted.max(self.unclaimed.load(Relaxed))
    }

    pub fn held(&self) -> u64 {
        self.claimed.load(Relaxed) + self.mapped.load(Relaxed) + self.unclaimed()
    }

    fn record_peak(&self) {
        let heap = allocator::heap_peak().saturating_sub(self.heap_at_start);
        let held = heap.max(self.held());
        // Reading is much cheaper than an atomic write.
        if held > self.peak.load(Relaxed) {
            self.peak.fetch_max(held, Relaxed);
        }
    }

    /// How long it will take to free what is held, which a time limit must leave time for.
    pub fn time_to_free(&self) -> Duration {
        let claimed = self.claimed.load(Relaxed);
        // The process does not shrink when states are freed, but the claims of their stores do.
        let most_claimed = lock(&self.growth).as_ref().map_or(0, |it| it.most_claimed);
        let share_in_use = (claimed as f64 / most_claimed as f64).min(1.0);
        let unclaimed = self.unclaimed() as f64 * share_in_use;
        Duration::from_secs_f64(
            claimed as f64 / CLAIMED_BYTES_A_SECOND + unclaimed / UNCLAIMED_BYTES_A_SECOND,
        )
    }

    pub fn lease<'a>(&'a self, account: &'a AtomicU64) -> Lease<'a> {
        Lease {
            memory: self,
            account,
            bytes: 0,
        }
    }

    /// Whether `bytes` more would stay within the memory limit.
    pub fn has_room_for(&self, bytes: u64) -> bool {
        let fits = || {
            let total = self.held().saturating_add(bytes);
            (self.limit.is_none() && total <= SURELY_AVAILABLE) || total <= self.limit()
        };
        fits() || (self.forget_freed_states() && fits())
    }

    pub fn limit(&self) -> u64 {
        match self.limit {
            Some(limit) => limit.min(machine::highest_memory_limit()),
            None => machine::default_memory_limit(),
        }
    }

    /// The most memory that this process has held.
    pub fn peak(&self) -> u64 {
        self.record_peak();
        self.peak.load(Relaxed)
    }

    /// Brings the count of unclaimed memory up to date, if it comes from the system and is due.
    #[inline]
    pub fn watch_growth(&self, began: Instant, now: Instant) {
        if self.asks_system && now >= LAST_LOOK.get().at.unwrap_or(began).max(began) + LOOK_EVERY {
            self.look_at_growth(now);
        }
    }

    #[cold]
    fn look_at_growth(&self, now: Instant) {
        let mut growth = lock(&self.growth);
        let claimed = self.claimed.load(Relaxed);
        let own_claims = claimed + self.mapped.load(Relaxed);
        let other_claims = ALL_CLAIMS.load(Relaxed).saturating_sub(own_claims);
        let growth = growth.get_or_insert_with(|| Growth::begin(now, self.limit(), other_claims));
        growth.most_claimed = growth.most_claimed.max(claimed);
        let (of_process, own) = growth.measure(now, other_claims);
        // The default limit protects the process, whichever thread makes it grow.
        let bytes = self.limit.map_or(of_process, |_| own);
        self.unclaimed
            .store(bytes.saturating_sub(own_claims), Relaxed);
        self.record_peak();
    }

    /// If most stores have been dropped, has the allocator give the memory of their states back to
    /// the system, and looks again.
    #[cold]
    fn forget_freed_states(&self) -> bool {
        let claimed = self.claimed.load(Relaxed);
        match &mut *lock(&self.growth) {
            Some(growth) if claimed < growth.most_claimed / 2 => growth.most_claimed = claimed,
            _ => return false,
        }
        allocator::release_free_memory();
        self.look_at_growth(Instant::now());
        true
    }
}

/// A store's claim on the memory limit, given back when dropped.
///
/// Claiming before allocating is what keeps a search within its limit while a table doubles.
#[derive(Debug)]
pub struct Lease<'a> {
    memory: &'a Memory,
    account: &'a AtomicU64,
    bytes: u64,
}

impl Lease<'_> {
    /// Changes the claim to `bytes`, unless growing to that would pass the limit.
    pub fn resize(&mut self, bytes: u64) -> Result<(), StopReason> {
        if bytes <= self.bytes {
            self.memory.record_peak();
        } else if !self.memory.has_room_for(bytes - self.bytes) {
            return Err(StopReason::Memory);
        }
        let change = bytes.wrapping_sub(self.bytes);
        self.account.fetch_add(change, Relaxed);
        ALL_CLAIMS.fetch_add(change, Relaxed);
        self.bytes = bytes;
        Ok(())
    }

    /// The size of the claim.
    #[inline]
    pub fn bytes(&self) -> u64 {
        self.bytes
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        if self.bytes > 0 {
            self.resize(0).ok();
        }
    }
}

/// How the process has grown since a search first looked. A shorter search never looks at all.
#[derive(Debug)]
struct Growth {
    since: Instant,
    resident_at_start: u64,
    faults_at_start: u64,
    other_claims_at_start: u64,
    /// The bytes of the page faults of this search's own threads.
    own_faults: u64,
    most_claimed: u64,
}

/// What finished searches have freed, and the allocator may still keep.
static LEFT_BEHIND: AtomicU64 = AtomicU64::new(0);

impl Drop for Memory {
    fn drop(&mut self) {
        if let unclaimed @ 1.. = *self.unclaimed.get_mut() {
            LEFT_BEHIND.fetch_add(unclaimed, Relaxed);
        }
    }
}

/// A thread allocates a few megabytes at most in this time.
const LOOK_EVERY: Duration = Duration::from_millis(1);

#[derive(Clone, Copy)]
struct Look {
    at: Option<Instant>,
    faults: u64,
}

thread_local! {
    static LAST_LOOK: Cell<Look> = const { Cell::new(Look { at: None, faults: 0 }) };
}

impl Growth {
    fn begin(now: Instant, limit: u64, other_claims: u64) -> Self {
        // Filling what earlier searches freed would not show as growth, so each search would take
        // the process a whole limit higher.
        if LEFT_BEHIND.load(Relaxed) > limit / 16 {
            LEFT_BEHIND.store(0, Relaxed);
            allocator::release_free_memory();
        }
        Self {
            since: now,
            resident_at_start: machine::anonymous_bytes().unwrap_or(0),
            faults_at_start: allocator::faulted_bytes().of_process,
            other_claims_at_start: other_claims,
            own_faults: 0,
            most_claimed: 0,
        }
    }

    /// The growth so far, and the part of it that is not owed to the program's other threads.
    fn measure(&mut self, now: Instant, other_claims: u64) -> (u64, u64) {
        let faults = allocator::faulted_bytes();
        let last = LAST_LOOK.replace(Look {
            at: Some(now),
            faults: faults.of_thread,
        });
        if last.at >= Some(self.since) {
            self.own_faults += faults.of_thread - last.faults;
        }
        let resident = machine::anonymous_bytes().unwrap_or(0);
        let grown = resident.saturating_sub(self.resident_at_start);
        let faulted = (faults.of_process - self.faults_at_start).saturating_sub(self.own_faults);
        // The large stores of other searches lie on huge pages, which take only one fault each.
        let others = faulted + other_claims.saturating_sub(self.other_claims_at_start);
        // Others may have freed what they took, or never touched what they claimed.
        let own = grown.saturating_sub(others).max(grown.min(self.own_faults));
        (grown, own)
    }
}
