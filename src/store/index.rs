//! The hash table of a [`StateSet`](super::StateSet). It holds only numbers, so it is compiled once
//! for every type of state.

use hashbrown::HashTable;

use super::Id;
use super::pages::{TablePages, prefetch};
use crate::run::{Budget, Lease, StopReason};

pub(super) struct Index<'b> {
    table: HashTable<Id, TablePages>,
    lease: Lease<'b>,
}

/// A slot is a number and a one-byte tag.
const SLOT_BYTES: usize = size_of::<Id>() + 1;

impl<'b> Index<'b> {
    pub fn new(budget: &'b Budget) -> Self {
        Self {
            table: HashTable::new_in(TablePages::default()),
            lease: budget.lease(),
        }
    }

    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.table.len() == self.table.capacity()
    }

    pub fn bytes(&self) -> u64 {
        self.lease.bytes()
    }

    #[inline(always)]
    pub fn find(&self, hash: u64, is_it: impl FnMut(&Id) -> bool) -> Option<Id> {
        self.table.find(hash, is_it).copied()
    }

    /// The first number whose tag matches, which is nearly always the one sought if that is here.
    #[inline(always)]
    pub fn likely_match(&self, hash: u64) -> Option<Id> {
        self.find(hash, |_| true)
    }

    /// Adds to an index that is not full, which therefore never asks for another entry's hash.
    #[inline]
    pub fn insert(&mut self, hash: u64, id: Id) {
        self.table.insert_unique(hash, id, |_| 0);
    }

    /// Starts loading the slots that `hash` leads to. It relies on hashbrown keeping its slots in
    /// reverse before their tags; under another layout it would only stop helping.
    #[inline(always)]
    pub fn prefetch(&self, hash: u64) {
        let slots = self.table.num_buckets();
        let slot = hash as usize & (slots - 1);
        let tags = self.table.allocator().address() + slots * size_of::<Id>();
        prefetch(tags + slot);
        prefetch(tags - (slot + 1) * size_of::<Id>());
    }

    /// Becomes empty, with room for more than `entries`. The old table is freed first, so that two
    /// never exist at once.
    pub fn clear_with_room_for(&mut self, entries: usize) -> Result<(), StopReason> {
        let slots = (entries / 7 * 8 + 8).next_power_of_two().max(32);
        if slots - 1 > Id::MAX as usize {
            return Err(StopReason::Memory);
        }
        self.lease.resize((slots * SLOT_BYTES) as u64)?;
        self.table = HashTable::new_in(TablePages::default());
        self.table
            .try_reserve(slots / 8 * 7, |_| 0)
            .map_err(|_| StopReason::Memory)
    }
}
