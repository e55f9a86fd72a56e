//! A vector that grows only within the memory limit.

use std::ops::{Deref, DerefMut};

use super::pages::prefer_huge_pages;
use crate::run::{Budget, Lease, StopReason, merge_freed_blocks};

pub(crate) struct LeasedVec<'b, T> {
    items: Vec<T>,
    lease: Lease<'b>,
}

/// Up to this size a vector doubles. Past it, spare room would waste too much of the limit.
const DOUBLING_BYTES: usize = 1 << 20;
const LEAST_BYTES: usize = 256;

/// The blocks that so many states own fit in a core's own cache.
const FREED_TOGETHER: usize = 64;

impl<'b, T> LeasedVec<'b, T> {
    pub fn new(budget: &'b Budget) -> Self {
        Self {
            items: Vec::new(),
            lease: budget.lease(),
        }
    }

    #[inline(always)]
    pub fn push(&mut self, item: T) -> Result<(), StopReason> {
        self.reserve(1)?;
        self.items.push(item);
        Ok(())
    }

    /// Pushes into room that [`reserve`](Self::reserve) has made.
    #[inline(always)]
    pub fn push_reserved(&mut self, item: T) {
        self.items.push(item);
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<T> {
        self.items.pop()
    }

    pub fn drain(&mut self) -> std::vec::Drain<'_, T> {
        self.items.drain(..)
    }

    pub fn clear(&mut self) {
        self.items.clear();
    }

    /// Frees the items, unless the limit would refuse `len` others in their place.
    pub fn discard_for(&mut self, len: usize) -> Result<(), StopReason> {
        self.lease.resize((len * size_of::<T>()) as u64)?;
        self.items = Vec::new();
        Ok(())
    }

    /// The items, which the limit then no longer counts.
    pub fn into_vec(mut self) -> Vec<T> {
        std::mem::take(&mut self.items)
    }

    /// Drops the first `count` items, and keeps their room.
    pub fn remove_first(&mut self, count: usize) {
        self.items.drain(..count);
    }

    #[inline(always)]
    pub fn bytes(&self) -> u64 {
        self.lease.bytes()
    }

    #[inline(always)]
    pub fn reserve(&mut self, more: usize) -> Result<(), StopReason> {
        if self.items.capacity() - self.items.len() >= more {
            return Ok(());
        }
        self.grow(more)
    }

    /// How many more bytes the next [`push`](Self::push) will take.
    pub fn growth_bytes(&self) -> u64 {
        let is_full = self.items.len() == self.items.capacity();
        (usize::from(is_full) * self.step() * size_of::<T>()) as u64
    }

    fn step(&self) -> usize {
        let len = self.items.len();
        if len * size_of::<T>() < DOUBLING_BYTES {
            len.max(LEAST_BYTES / size_of::<T>().max(1)).max(4)
        } else {
            len / 8
        }
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self, more: usize) -> Result<(), StopReason> {
        let (len, more) = (self.items.len(), more.max(self.step()));
        let bytes = len.saturating_add(more).saturating_mul(size_of::<T>());
        self.lease.resize(bytes as u64)?;
        self.items
            .try_reserve_exact(more)
            .map_err(|_| StopReason::Memory)?;
        prefer_huge_pages(self.items.as_ptr().addr(), bytes);
        Ok(())
    }
}

impl<T: Clone> LeasedVec<'_, T> {
    #[inline(always)]
    pub fn extend_from_slice(&mut self, items: &[T]) -> Result<(), StopReason> {
        self.reserve(items.len())?;
        self.items.extend_from_slice(items);
        Ok(())
    }

    pub fn resize(&mut self, len: usize, filler: T) -> Result<(), StopReason> {
        self.reserve(len.saturating_sub(self.len()))?;
        self.items.resize(len, filler);
        Ok(())
    }
}

impl<T> Drop for LeasedVec<'_, T> {
    fn drop(&mut self) {
        while const { std::mem::needs_drop::<T>() } && self.items.len() > FREED_TOGETHER {
            self.items.truncate(self.items.len() - FREED_TOGETHER);
            merge_freed_blocks();
        }
    }
}

impl<T> Deref for LeasedVec<'_, T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T> DerefMut for LeasedVec<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items
    }
}
