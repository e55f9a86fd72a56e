//! Limits and counters for algorithms that have none.
//!
//! The only hold on them is the successor function. After a stop it yields nothing, and whatever
//! the algorithm then returns is thrown away. Their tables double without warning and cannot be
//! interrupted while they do, so the harness stops early enough to leave memory and time for that.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::time::{Duration, Instant};

use crate::run::{Budget, Lease, Meter, StopReason, heap_in_use};

/// What an algorithm remembers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Memory {
    EveryState,
    OnePath,
}

pub(super) struct Harness<'b, T> {
    /// Reused for every expansion, so that none allocates.
    successors: RefCell<VecDeque<T>>,
    watch: RefCell<Watch<'b>>,
    stop: Cell<Option<StopReason>>,
}

struct Watch<'b> {
    budget: &'b Budget,
    meter: Meter<'b>,
    memory: Memory,
    /// Stands in for the algorithm's tables when no allocator counts them.
    guess: Lease<'b>,
    expanded: u64,
    generated: u64,
    last_look: Instant,
    longest_pause: Duration,
}

const EXPANSIONS_A_LOOK: u64 = 64;

/// What a table holds for each state besides the state: its hash, parent, index and queue entry.
const ENTRY_OVERHEAD: usize = 48;

/// A pause this short may run past the time limit unnoticed.
const HARMLESS_PAUSE: Duration = Duration::from_millis(250);

impl<'b, T> Harness<'b, T> {
    pub fn new(budget: &'b Budget, memory: Memory) -> Self {
        Self {
            successors: RefCell::new(VecDeque::new()),
            watch: RefCell::new(Watch {
                budget,
                meter: budget.meter(),
                memory,
                guess: budget.lease(),
                expanded: 0,
                generated: 0,
                last_look: Instant::now(),
                longest_pause: Duration::ZERO,
            }),
            stop: Cell::new(None),
        }
    }

    #[inline(always)]
    pub fn has_stopped(&self) -> bool {
        self.stop.get().is_some()
    }

    /// The successors that `generate` adds, unless a limit is reached. It returns whether it
    /// expanded the state at all.
    #[inline(always)]
    pub fn expand(&self, generate: impl FnOnce(&mut VecDeque<T>) -> bool) -> Successors<'_, T> {
        let (mut successors, mut watch) = (self.successors.borrow_mut(), self.watch.borrow_mut());
        successors.clear();
        if !self.has_stopped() {
            match watch.allow_expansion(size_of::<T>()) {
                Err(reason) => self.stop.set(Some(reason)),
                Ok(()) if generate(&mut successors) => watch.count(successors.len() as u64),
                Ok(()) => watch.meter.refund(1),
            }
        }
        Successors(successors)
    }

    /// Says whether the algorithm's result can be trusted.
    pub fn finish(self) -> Result<(), StopReason> {
        let watch = self.watch.into_inner();
        if watch.memory == Memory::EveryState {
            // The algorithm does not tell how many more it stored.
            watch.budget.record_stored(watch.expanded);
        }
        self.stop.get().map_or(Ok(()), Err)
    }
}

impl Watch<'_> {
    #[inline(always)]
    fn allow_expansion(&mut self, state_bytes: usize) -> Result<(), StopReason> {
        if self.expanded % EXPANSIONS_A_LOOK == EXPANSIONS_A_LOOK - 1
            && self.memory == Memory::EveryState
        {
            self.leave_room_to_double(state_bytes)?;
        }
        self.meter.expand()
    }

    #[inline(always)]
    fn count(&mut self, successors: u64) {
        self.expanded += 1;
        self.generated += successors;
        self.meter.generate(successors);
    }

    #[cold]
    fn leave_room_to_double(&mut self, state_bytes: usize) -> Result<(), StopReason> {
        if heap_in_use() == 0 {
            self.guess
                .resize(self.generated * (state_bytes + ENTRY_OVERHEAD) as u64)?;
        }
        // While the entries double, the old index lives on beside the new one.
        if !self.budget.has_room_for(self.budget.held_bytes() / 5 * 6) {
            return Err(StopReason::Memory);
        }
        let Some(time_left) = self.budget.time_left() else {
            return Ok(());
        };
        let now = Instant::now();
        self.longest_pause = self.longest_pause.max(now - self.last_look);
        self.last_look = now;
        if 2 * self.longest_pause > time_left.saturating_add(HARMLESS_PAUSE) {
            return Err(StopReason::Time);
        }
        Ok(())
    }
}

/// One expansion's successors. The algorithms use them up before they ask for more.
pub(super) struct Successors<'h, T>(std::cell::RefMut<'h, VecDeque<T>>);

impl<T> Iterator for Successors<'_, T> {
    type Item = T;

    #[inline(always)]
    fn next(&mut self) -> Option<T> {
        self.0.pop_front()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.len(), Some(self.0.len()))
    }
}
