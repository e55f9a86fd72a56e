//! One thread's counters.
//!
//! A meter draws expansions from the budget in batches and looks at the clock only between them.
//! A batch grows until it lasts about a millisecond, so a fast puzzle pays nothing for its limits
//! and a slow one still stops on time.

use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::Budget;
use crate::run::StopReason;

/// Counts one thread's work, and tells it when to stop.
#[derive(Debug)]
pub struct Meter<'a> {
    budget: &'a Budget,
    /// Expansions drawn from the budget and not yet used.
    credit: u64,
    generated: u64,
    batch: u64,
    last_look: Instant,
}

const BATCH_TIME: Duration = Duration::from_micros(500);
const LARGEST_BATCH: u64 = 4096;

impl Budget {
    /// A counter for one thread.
    pub fn meter(&self) -> Meter<'_> {
        Meter {
            budget: self,
            credit: 0,
            generated: 0,
            batch: 1,
            last_look: Instant::now(),
        }
    }
}

impl Meter<'_> {
    /// Counts an expansion that is about to happen, unless a limit forbids it.
    #[inline(always)]
    pub fn expand(&mut self) -> Result<(), StopReason> {
        self.expand_up_to(1).map(drop)
    }

    /// Counts from one to `wanted` expansions that are about to happen, and says how many.
    #[inline(always)]
    pub fn expand_up_to(&mut self, wanted: usize) -> Result<usize, StopReason> {
        if self.credit == 0 {
            self.renew()?;
        }
        let granted = self.credit.min(wanted as u64);
        self.credit -= granted;
        Ok(granted as usize)
    }

    /// Takes back expansions that were counted and then did not happen.
    #[inline(always)]
    pub fn refund(&mut self, unused: usize) {
        self.credit += unused as u64;
    }

    /// Counts successors produced.
    #[inline(always)]
    pub fn generate(&mut self, successors: u64) {
        self.generated += successors;
    }

    #[cold]
    #[inline(never)]
    fn renew(&mut self) -> Result<(), StopReason> {
        let budget = self.budget;
        let generated = std::mem::take(&mut self.generated);
        budget.generated.fetch_add(generated, Relaxed);
        let now = Instant::now();
        self.batch = match now - self.last_look {
            lasted if lasted < BATCH_TIME / 32 => (self.batch * 4).min(LARGEST_BATCH),
            lasted if lasted < BATCH_TIME => (self.batch * 2).min(LARGEST_BATCH),
            _ => self.batch.div_ceil(2),
        };
        self.last_look = now;
        budget.poll_at(now)?;
        let limit = budget.node_limit.load(Relaxed);
        // Batches shrink towards the limit, so that no thread stops while another sits on many.
        let share = |used: u64| self.batch.min((limit - used).div_ceil(256));
        let draw = |used| (used < limit).then(|| used + share(used));
        let used = budget.expanded.fetch_update(Relaxed, Relaxed, draw);
        self.credit = used.map(share).map_err(|_| StopReason::Nodes)?;
        Ok(())
    }
}

impl Drop for Meter<'_> {
    fn drop(&mut self) {
        self.budget.expanded.fetch_sub(self.credit, Relaxed);
        self.budget.generated.fetch_add(self.generated, Relaxed);
    }
}
