//! The open list of a best-first search: the states that wait, and the order in which they go.

use crate::engines::batch_width;
use crate::puzzle::Cost;
use crate::run::{Budget, HIGHEST_ESTIMATE, StopReason};
use crate::store::{BucketQueue, Id, Key, LeasedVec, RadixHeap};

/// A factor of at least 1, in units of `1 / ONE` and rounded down, so that bounds are exact.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Weight(u64);

impl Weight {
    pub const ONE: Self = Self(1 << 20);

    pub fn new(factor: f64) -> Self {
        Self((factor * Self::ONE.0 as f64) as u64)
    }

    #[inline(always)]
    fn times(self, estimate: Cost) -> Cost {
        let weighed = u128::from(estimate) * u128::from(self.0) / u128::from(Self::ONE.0);
        weighed.min(HIGHEST_ESTIMATE.into()) as Cost
    }

    fn divide(self, priority: Cost) -> Cost {
        (u128::from(priority) * u128::from(Self::ONE.0)).div_ceil(self.0.into()) as Cost
    }
}

pub(super) struct OpenList<'b> {
    order: Order,
    /// Holds the states of [`Order::Sum`] for as long as the sum does not fall, which a consistent
    /// heuristic never lets it.
    rising: RadixHeap<'b>,
    /// Holds all others, which go first.
    by_key: BucketQueue<'b>,
    len: u64,
    has_fallen: bool,
    /// The depth limit, where a solution within it need not come first.
    highest_sum: Cost,
    has_left_out: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Order {
    /// By cost plus estimate.
    Sum,
    /// By cost plus weighted estimate, and then by estimate.
    Weighted(Weight),
    /// By estimate, and then by cost.
    Greedy,
}

/// The order within one priority matters only if its states are more than one in this many of
/// those taken so far.
const SHARE_WORTH_ORDERING: u64 = 8;

impl<'b> OpenList<'b> {
    pub fn new(order: Order, budget: &'b Budget) -> Self {
        let limit = budget.depth_limit().filter(|_| order != Order::Sum);
        Self {
            order,
            rising: RadixHeap::new(budget),
            by_key: BucketQueue::new(budget),
            len: 0,
            has_fallen: false,
            highest_sum: limit.map_or(Cost::MAX, |moves| moves as Cost),
            has_left_out: false,
        }
    }

    /// Whether a state that is reached more cheaply is expanded again.
    #[inline(always)]
    pub fn reopens(&self) -> bool {
        self.order != Order::Greedy || self.highest_sum < Cost::MAX
    }

    /// Whether a move has lowered the estimate by more than it cost.
    pub fn has_fallen(&self) -> bool {
        self.has_fallen
    }

    /// Whether a state was refused because of the depth limit.
    pub fn has_left_out(&self) -> bool {
        self.has_left_out
    }

    #[inline(always)]
    pub fn push(&mut self, id: Id, cost: Cost, estimate: Cost) -> Result<(), StopReason> {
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
        let (priority, tie_break) = match self.order {
            Order::Sum => (cost + estimate, estimate),
            Order::Weighted(weight) => (cost + weight.times(estimate), estimate),
            Order::Greedy => (estimate, cost),
        };
        let key = Key {
            priority,
            tie_break,
        };
        self.by_key.push(key, id)
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    /// The least priority, and about how many states have it.
    #[inline(always)]
    pub fn least(&mut self) -> Result<Option<(Cost, usize)>, StopReason> {
        if let Some(key) = self.by_key.least_key() {
            return Ok(Some((key.priority, self.by_key.len())));
        }
        Ok((self.rising.least()?).map(|(priority, ids)| (priority, ids.len())))
    }

    /// Moves some states of the least priority into `batch`, and returns what that priority proves
    /// about the least cost.
    #[inline(always)]
    pub fn take(
        &mut self,
        batch: &mut Vec<Id>,
        widest: usize,
        ties: &Ties<'_>,
    ) -> Result<Option<Cost>, StopReason> {
        let mut width = batch_width(ties.taken, widest);
        if self.by_key.len() > 0 {
            return Ok(self.take_by_key(width, batch));
        }
        let Some((priority, ids)) = self.rising.least()? else {
            return Ok(None);
        };
        if !ties.matter || ids.len() as u64 <= ties.taken / SHARE_WORTH_ORDERING {
            width = widest;
        } else if priority > ties.ordered_to && ids.len() > 1 {
            put_deepest_last(ids, ties)?;
        }
        while batch.len() < width
            && let Some(id) = ids.pop()
        {
            batch.push(id);
        }
        self.len -= batch.len() as u64;
        Ok(Some(priority))
    }

    #[inline(never)]
    fn take_by_key(&mut self, width: usize, batch: &mut Vec<Id>) -> Option<Cost> {
        let queue = &mut self.by_key;
        let priority = queue.least_key()?.priority;
        while batch.len() < width
            && queue
                .least_key()
                .is_some_and(|key| key.priority == priority)
        {
            batch.push(queue.pop()?.1);
        }
        self.len -= batch.len() as u64;
        Some(match self.order {
            Order::Sum => priority,
            Order::Weighted(weight) => weight.divide(priority),
            Order::Greedy => 0,
        })
    }

    /// The least unweighted cost plus estimate of a weighted list, and `None` for any other.
    pub fn least_unweighted(&self) -> Option<Cost> {
        let Order::Weighted(weight) = self.order else {
            return None;
        };
        let sum = |key: Key| key.priority - weight.times(key.tie_break) + key.tie_break;
        Some(self.by_key.keys().map(sum).min().unwrap_or(Cost::MAX))
    }
}

/// What it takes to break ties in favour of the deepest state, which has the least still to go.
pub(super) struct Ties<'a> {
    /// Without a heuristic, states of one priority are equally deep.
    pub matter: bool,
    pub cost_of: &'a dyn Fn(Id) -> Cost,
    /// How many states have been taken so far.
    pub taken: u64,
    /// Priorities up to this one need no ordering.
    pub ordered_to: Cost,
    pub budget: &'a Budget,
}

/// A counting sort on the leading bits of the cost. It is stable, so that states which lie together
/// in memory are still expanded together.
#[inline(never)]
fn put_deepest_last(ids: &mut [Id], ties: &Ties<'_>) -> Result<(), StopReason> {
    const BINS: usize = 64;
    let costs = ids.iter().map(|&id| (ties.cost_of)(id));
    let (least, most) = costs.fold((Cost::MAX, 0), |(least, most), cost| {
        (cost.min(least), cost.max(most))
    });
    let shift = (most - least)
        .max(1)
        .ilog2()
        .saturating_sub(BINS.ilog2() - 1);
    let bin = |id: Id| (((ties.cost_of)(id) - least) >> shift) as usize % BINS;
    let mut unordered = LeasedVec::new(ties.budget);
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
        ties.budget.poll()?;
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
