//! The open list of a best-first search: the states that wait, and the order in which they go.

use crate::engines::batch_width;
use crate::puzzle::Cost;
use crate::run::{Budget, HIGHEST_ESTIMATE, StopReason};
use crate::store::{BucketQueue, Id, LeasedVec, RadixHeap, Sharing};

pub(super) struct OpenList<'b> {
    order: Order,
    /// Holds the states of [`Order::Sum`] for as long as the sum does not fall, which a consistent
    /// heuristic never lets it.
    rising: RadixHeap<'b>,
    /// Holds all others, which go first.
    by_key: BucketQueue<'b, Key>,
    /// A bit for each state that waits. One that is reached more cheaply while it waits is in the
    /// list twice, and the bit tells the second time from the first.
    waiting: LeasedVec<'b, u64>,
    pub len: u64,
    /// The states that were taken last.
    pub batch: Vec<Id>,
    /// How many have been taken in all.
    pub taken: u64,
    /// What the highest priority taken proves about the least cost.
    pub bound: Cost,
    /// Whether a move has lowered the estimate by more than it cost.
    pub has_fallen: bool,
    /// The depth limit, where a solution within it need not come first.
    highest_sum: Cost,
    /// Whether a state was refused because of that limit.
    pub has_left_out: bool,
    /// Without a heuristic, states of one priority are equally deep.
    is_guided: bool,
    budget: &'b Budget,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    /// By cost plus estimate.
    Sum,
    /// By cost plus weighted estimate, and then by estimate.
    Weighted(u64),
    /// By estimate, and then by cost.
    Greedy,
}

/// A weight is a whole number of parts in this many, rounded down, so that bounds are exact.
const UNIT: u64 = 1 << 20;

impl Order {
    pub(super) fn weighted(factor: f64) -> Self {
        match (factor * UNIT as f64) as u64 {
            UNIT => Self::Sum,
            weight => Self::Weighted(weight),
        }
    }
}

#[inline(always)]
fn weigh(estimate: Cost, weight: u64) -> Cost {
    let weighed = u128::from(estimate) * u128::from(weight) / u128::from(UNIT);
    weighed.min(HIGHEST_ESTIMATE.into()) as Cost
}

/// A priority, and what decides between equal ones.
type Key = (Cost, Cost);

/// The order within one priority matters only if its states are more than one in this many of
/// those taken so far.
const SHARE_WORTH_ORDERING: u64 = 8;

impl<'b> OpenList<'b> {
    pub fn new(order: Order, is_guided: bool, budget: &'b Budget) -> Self {
        let limit = budget.depth_limit().filter(|_| order != Order::Sum);
        Self {
            order,
            rising: RadixHeap::new(budget),
            by_key: BucketQueue::new(budget),
            waiting: LeasedVec::new(budget),
            len: 0,
            batch: Vec::with_capacity(64),
            taken: 0,
            bound: 0,
            has_fallen: false,
            highest_sum: limit.map_or(Cost::MAX, |moves| moves as Cost),
            has_left_out: false,
            is_guided,
            budget,
        }
    }

    /// Whether a state that is reached more cheaply is expanded again.
    #[inline(always)]
    pub fn reopens(&self) -> bool {
        self.order != Order::Greedy || self.highest_sum < Cost::MAX
    }

    /// Whether `id` was waiting, which it now no longer is.
    #[inline(always)]
    pub fn stop_waiting(&mut self, id: Id) -> bool {
        let (word, bit) = (&mut self.waiting[id as usize / 64], 1 << (id % 64));
        let was_waiting = *word & bit != 0;
        *word &= !bit;
        was_waiting
    }

    #[inline(always)]
    pub fn push(&mut self, id: Id, cost: Cost, estimate: Cost) -> Result<(), StopReason> {
        let word = id as usize / 64;
        while word >= self.waiting.len() {
            self.waiting.push(0)?;
        }
        self.waiting[word] |= 1 << (id % 64);
        self.len += 1;
        match self.order {
            Order::Sum if self.rising.admits(cost + estimate) => {
                self.rising.push(cost + estimate, id)
            }
            _ => self.push_by_key(id, cost, estimate),
        }
    }

    #[inline(never)]
    fn push_by_key(&mut self, id: Id, cost: Cost, estimate: Cost) -> Result<(), StopReason> {
        if cost + estimate > self.highest_sum {
            self.has_left_out = true;
            return Ok(());
        }
        self.has_fallen = self.order == Order::Sum;
        let key = match self.order {
            Order::Sum => (cost + estimate, estimate),
            Order::Weighted(weight) => (cost + weigh(estimate, weight), estimate),
            Order::Greedy => (estimate, cost),
        };
        self.by_key.push(key, id)
    }

    /// The least priority, and about how many states have it.
    pub fn least(&mut self) -> Result<Option<(Cost, usize)>, StopReason> {
        if let Some((priority, _)) = self.by_key.least_key() {
            return Ok(Some((priority, self.by_key.len())));
        }
        let least = self.rising.least()?;
        Ok(least.map(|(priority, ids)| (priority, ids.len())))
    }

    /// Fills the batch with states of the least priority, unless there are none. Ties go to the
    /// deepest state, which has the least still to go.
    #[inline(always)]
    pub fn take_batch(
        &mut self,
        widest: usize,
        cost_of: &dyn Fn(Id) -> Cost,
    ) -> Result<bool, StopReason> {
        let mut width = batch_width(self.taken, widest);
        self.batch.clear();
        if let Some((priority, _)) = self.by_key.least_key() {
            self.take_by_key(priority, width);
        } else if let Some((priority, ids)) = self.rising.least()? {
            if !self.is_guided || ids.len() as u64 <= self.taken / SHARE_WORTH_ORDERING {
                width = widest;
            } else if priority > self.bound && ids.len() > 1 {
                put_deepest_last(ids, cost_of, self.budget)?;
            }
            while self.batch.len() < width
                && let Some(id) = ids.pop()
            {
                self.batch.push(id);
            }
            self.bound = self.bound.max(priority);
        }
        self.len -= self.batch.len() as u64;
        self.taken += self.batch.len() as u64;
        Ok(!self.batch.is_empty())
    }

    #[inline(never)]
    fn take_by_key(&mut self, priority: Cost, width: usize) {
        while self.batch.len() < width
            && self.by_key.least_key().is_some_and(|it| it.0 == priority)
            && let Some((_, id)) = self.by_key.pop()
        {
            self.batch.push(id);
        }
        self.bound = self.bound.max(match self.order {
            Order::Sum => priority,
            Order::Weighted(weight) => {
                (u128::from(priority) * u128::from(UNIT)).div_ceil(weight.into()) as Cost
            }
            Order::Greedy => 0,
        });
    }

    /// Empties a list of [`Order::Sum`] into one for each shard, by its states' new `addresses`.
    pub fn split(
        &mut self,
        sharing: Sharing,
        addresses: &[Id],
        cost_of: &dyn Fn(Id) -> Cost,
    ) -> Result<Vec<Self>, StopReason> {
        let list = |_| Self {
            taken: self.taken / u64::from(sharing.shards),
            ..Self::new(self.order, self.is_guided, self.budget)
        };
        let mut lists = Vec::from_iter((0..sharing.shards).map(list));
        while let Some((priority, _)) = self.least()?
            && self.take_batch(usize::MAX, &|_| 0)?
        {
            while let Some(id) = self.batch.pop() {
                if self.stop_waiting(id) {
                    let (shard, new_id) = sharing.locate(addresses[id as usize]);
                    lists[shard].push(new_id, cost_of(id), priority - cost_of(id))?;
                }
            }
        }
        Ok(lists)
    }

    /// The least unweighted cost plus estimate in a weighted list and its batch.
    pub fn least_unweighted(&self, sum_of: &dyn Fn(Id) -> Cost) -> Option<Cost> {
        let Order::Weighted(weight) = self.order else {
            return None;
        };
        let sum = |(priority, estimate)| priority - weigh(estimate, weight) + estimate;
        let taken = self.batch.iter().map(|&id| sum_of(id));
        self.by_key.keys().map(sum).chain(taken).min()
    }
}

/// A counting sort on the leading bits of the cost. It is stable, so that states which lie together
/// in memory are still expanded together.
#[inline(never)]
fn put_deepest_last(
    ids: &mut [Id],
    cost_of: &dyn Fn(Id) -> Cost,
    budget: &Budget,
) -> Result<(), StopReason> {
    const BINS: usize = 64;
    let costs = ids.iter().map(|&id| cost_of(id));
    let (least, most) = costs.fold((Cost::MAX, 0), |(least, most), cost| {
        (cost.min(least), cost.max(most))
    });
    let widest = (most - least).max(1).ilog2();
    let shift = widest.saturating_sub(BINS.ilog2() - 1);
    let bin = |id: Id| ((cost_of(id) - least) >> shift) as usize % BINS;
    let mut unordered = LeasedVec::new(budget);
    // The order only saves time, so it gives way to the memory limit.
    if least == most || unordered.reserve(ids.len()).is_err() {
        return Ok(());
    }
    let mut places = [0; BINS + 1];
    for &id in &*ids {
        unordered.push_reserved(id);
        places[bin(id) + 1] += 1;
    }
    if ids.len() > 1 << 16 {
        budget.poll()?;
    }
    for bin in 1..BINS {
        places[bin] += places[bin - 1];
    }
    for &id in &*unordered {
        let place = &mut places[bin(id)];
        ids[*place] = id;
        *place += 1;
    }
    Ok(())
}
