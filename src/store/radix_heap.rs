//! A priority queue whose least priority never falls (Ahuja, Mehlhorn, Orlin and Tarjan, 1990).
//!
//! Priorities are read as digits of six bits. An item waits at the level of the highest digit in
//! which it differs from the least priority, and moves down when its bucket comes first. So small
//! costs need no comparisons at all, and large ones a few moves an item.

use super::{Id, LeasedVec};
use crate::puzzle::Cost;
use crate::run::{Budget, StopReason};

const DIGIT_BITS: u32 = 6;
const DIGITS: usize = 1 << DIGIT_BITS;

/// An emptied bucket up to this size keeps its memory, as it will soon be needed again.
const KEPT_BYTES: u64 = 16 << 10;

pub(crate) struct RadixHeap<'b> {
    least: Cost,
    /// The items that differ from `least` in the last digit at most, which says their priority.
    lowest: Level<'b, Id>,
    higher: Vec<Level<'b, (Cost, Id)>>,
    budget: &'b Budget,
}

struct Level<'b, T> {
    /// A bit for each bucket that may hold items.
    used: u64,
    buckets: Box<[LeasedVec<'b, T>; DIGITS]>,
}

impl<'b, T> Level<'b, T> {
    fn new(budget: &'b Budget) -> Self {
        let buckets = Box::new(std::array::from_fn(|_| LeasedVec::new(budget)));
        Self { used: 0, buckets }
    }

    #[inline(always)]
    fn push(&mut self, digits: Cost, item: T) -> Result<(), StopReason> {
        let digit = digits as usize % DIGITS;
        self.used |= 1 << digit;
        self.buckets[digit].push(item)
    }

    /// Gives an emptied bucket's memory to one that will soon be needed, if that has none. It saves
    /// a small search most of its allocations.
    #[inline(always)]
    fn pass_on_room(&mut self, digit: usize) {
        let last = self.used.checked_ilog2().map_or(digit, |it| it as usize);
        let soon = (last + 1) % DIGITS;
        if self.buckets[soon].bytes() == 0 {
            self.buckets.swap(digit, soon);
        }
    }

    /// Notes that a bucket has been emptied.
    #[inline(always)]
    fn close(&mut self, digit: usize, budget: &'b Budget) {
        self.used &= !(1 << digit);
        if self.buckets[digit].bytes() > KEPT_BYTES {
            self.buckets[digit] = LeasedVec::new(budget);
        }
    }
}

impl<'b> RadixHeap<'b> {
    pub fn new(budget: &'b Budget) -> Self {
        Self {
            least: 0,
            lowest: Level::new(budget),
            higher: Vec::new(),
            budget,
        }
    }

    /// Whether `priority` is at least the last that came out.
    #[inline(always)]
    pub fn admits(&self, priority: Cost) -> bool {
        priority >= self.least
    }

    /// Adds an item whose priority it [`admits`](Self::admits).
    #[inline(always)]
    pub fn push(&mut self, priority: Cost, item: Id) -> Result<(), StopReason> {
        let differing = priority ^ self.least;
        if differing < DIGITS as Cost {
            return self.lowest.push(priority, item);
        }
        let level = differing.ilog2() / DIGIT_BITS;
        if self.higher.len() < level as usize {
            self.add_levels(level as usize);
        }
        self.higher[level as usize - 1].push(priority >> (level * DIGIT_BITS), (priority, item))
    }

    /// The least priority and its items, newest last, for the caller to take from or reorder.
    #[inline(always)]
    pub fn least(&mut self) -> Result<Option<(Cost, &mut LeasedVec<'b, Id>)>, StopReason> {
        let mut digit = self.least as usize % DIGITS;
        if self.lowest.buckets[digit].is_empty() {
            self.lowest.close(digit, self.budget);
            self.lowest.pass_on_room(digit);
            if self.lowest.used == 0 && !self.move_down()? {
                return Ok(None);
            }
            digit = self.lowest.used.trailing_zeros() as usize % DIGITS;
            self.least = self.least & !(DIGITS as Cost - 1) | digit as Cost;
        }
        Ok(Some((self.least, &mut self.lowest.buckets[digit])))
    }

    /// Spreads the first bucket of the higher levels over those below, if there is one.
    #[inline(never)]
    fn move_down(&mut self) -> Result<bool, StopReason> {
        let Some(level) = self.higher.iter().position(|level| level.used != 0) else {
            return Ok(false);
        };
        let digit = self.higher[level].used.trailing_zeros() as usize % DIGITS;
        let items = self.higher[level].buckets[digit].iter();
        let priorities = items.map(|&(priority, _)| priority);
        self.least = priorities.min().unwrap_or(self.least);
        for place in 0..self.higher[level].buckets[digit].len() {
            let (priority, item) = self.higher[level].buckets[digit][place];
            self.push(priority, item)?;
        }
        self.higher[level].buckets[digit].clear();
        self.higher[level].close(digit, self.budget);
        Ok(true)
    }

    #[cold]
    fn add_levels(&mut self, levels: usize) {
        self.higher.resize_with(levels, || Level::new(self.budget));
    }
}

#[cfg(test)]
mod tests {
    use std::cmp::Reverse;
    use std::collections::BinaryHeap;

    use super::*;

    #[test]
    fn priorities_come_out_as_from_a_binary_heap() {
        let budget = Budget::new(Default::default(), Default::default());
        let mut random = fastrand::Rng::with_seed(1);
        for widest_step in [1, 9, 70, 5000, 1 << 20, 1 << 50] {
            let (mut radix, mut binary) = (RadixHeap::new(&budget), BinaryHeap::new());
            let (mut priorities, mut least) = (Vec::new(), 0);
            for round in 0..3000 {
                for _ in 0..if round < 1000 { random.u8(1..3) } else { 0 } {
                    let priority = least + random.u64(..=widest_step);
                    radix.push(priority, priorities.len() as Id).unwrap();
                    binary.push(Reverse(priority));
                    priorities.push(priority);
                }
                let popped = radix.least().unwrap().map(|(priority, items)| {
                    assert_eq!(priorities[items.pop().unwrap() as usize], priority);
                    least = priority;
                    Reverse(priority)
                });
                assert_eq!(popped, binary.pop());
            }
        }
    }
}
