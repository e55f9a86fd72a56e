//! A priority queue for many items and few priorities.
//!
//! Items of one key share a stack, and only the keys are kept in order. Costs may be of any size,
//! so a key finds its stack through a small hash table and not through an array.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::hash::Hash;

use foldhash::fast::FixedState;

use super::{Id, LeasedVec};
use crate::run::{Budget, Lease, StopReason};

/// Gives out the least key first, and of its items the newest.
pub(crate) struct BucketQueue<'b, K> {
    /// Each key that has items, with the number of its bucket.
    order: BinaryHeap<Reverse<(K, usize)>>,
    bucket_of: HashMap<K, usize, FixedState>,
    buckets: LeasedVec<'b, LeasedVec<'b, Id>>,
    unused_buckets: Vec<usize>,
    keys_lease: Lease<'b>,
    len: usize,
    budget: &'b Budget,
}

/// An emptied bucket up to this size keeps its memory, as it will soon be needed again.
const KEPT_BYTES: u64 = 4096;

impl<'b, K: Copy + Ord + Hash> BucketQueue<'b, K> {
    pub fn new(budget: &'b Budget) -> Self {
        Self {
            order: BinaryHeap::new(),
            bucket_of: HashMap::default(),
            buckets: LeasedVec::new(budget),
            unused_buckets: Vec::new(),
            keys_lease: budget.lease(),
            len: 0,
            budget,
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn least_key(&self) -> Option<K> {
        self.order.peek().map(|Reverse((key, _))| *key)
    }

    pub fn keys(&self) -> impl Iterator<Item = K> {
        self.order.iter().map(|Reverse((key, _))| *key)
    }

    #[inline(always)]
    pub fn push(&mut self, key: K, item: Id) -> Result<(), StopReason> {
        let bucket = match self.bucket_of.get(&key) {
            Some(&bucket) => bucket,
            None => self.open(key)?,
        };
        self.len += 1;
        self.buckets[bucket].push(item)
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<(K, Id)> {
        let &Reverse((key, bucket)) = self.order.peek()?;
        let item = self.buckets[bucket].pop()?;
        self.len -= 1;
        if self.buckets[bucket].is_empty() {
            self.close(key, bucket);
        }
        Some((key, item))
    }

    #[inline(never)]
    fn open(&mut self, key: K) -> Result<usize, StopReason> {
        let bucket = self.unused_buckets.pop().unwrap_or(self.buckets.len());
        if bucket == self.buckets.len() {
            // A key stands in the heap and in the table, and either may be about to double.
            let keys_bytes = (bucket + 1) * 4 * size_of::<(K, usize)>();
            self.keys_lease.resize(keys_bytes as u64)?;
            self.buckets.push(LeasedVec::new(self.budget))?;
        }
        self.bucket_of.insert(key, bucket);
        self.order.push(Reverse((key, bucket)));
        Ok(bucket)
    }

    #[inline(never)]
    fn close(&mut self, key: K, bucket: usize) {
        self.order.pop();
        self.bucket_of.remove(&key);
        if self.buckets[bucket].bytes() > KEPT_BYTES {
            self.buckets[bucket] = LeasedVec::new(self.budget);
        }
        self.unused_buckets.push(bucket);
    }
}
