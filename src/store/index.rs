//! The hash table of a [`StateSet`](super::StateSet). It holds only numbers, so it is compiled once
//! for every type of state.
//!
//! A slot keeps a state's number, and in the bits that the number leaves free, some of its hash.
//! So a look-up waits for one line of the cache here, and nearly always compares one state at most.

use super::LeasedVec;
use super::pages::{LARGE_BLOCK, prefetch};
use crate::run::{Budget, StopReason, release_free_memory};

/// A state's place in the order of arrival.
pub(crate) type Id = u32;

pub(super) struct Index<'b> {
    /// A full group overflows into the next.
    groups: LeasedVec<'b, Group>,
    /// The bits of a slot that hold a hash. The others hold a number plus one, or zero if empty.
    tag_mask: u32,
    /// How many entries it can hold.
    pub room: usize,
    budget: &'b Budget,
}

/// Slots that are searched at once, and filled from the first.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct Group([u32; SLOTS]);

const SLOTS: usize = 8;

/// How many entries five groups take, which leaves a fifth of their slots empty.
const ENTRIES_IN_FIVE: usize = 4 * SLOTS;

/// Enough entries to wait for their slots together.
const REBUILT_TOGETHER: usize = 128;

impl Group {
    #[inline(always)]
    fn is_full(&self) -> bool {
        self.0[SLOTS - 1] != 0
    }

    /// A bit for each slot that equals `wanted` in the bits of `mask`.
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn matching(&self, wanted: u32, mask: u32) -> u32 {
        use std::arch::x86_64::*;
        // SAFETY: every x86-64 processor has SSE2, and any 32 bytes are two vectors.
        unsafe {
            let (wanted, mask) = (_mm_set1_epi32(wanted as i32), _mm_set1_epi32(mask as i32));
            let [low, high] = std::mem::transmute::<[u32; SLOTS], [__m128i; 2]>(self.0);
            let low = _mm_cmpeq_epi32(_mm_and_si128(low, mask), wanted);
            let high = _mm_cmpeq_epi32(_mm_and_si128(high, mask), wanted);
            let bytes = _mm_packs_epi16(_mm_packs_epi32(low, high), _mm_setzero_si128());
            _mm_movemask_epi8(bytes) as u32
        }
    }

    #[cfg(not(target_arch = "x86_64"))]
    #[inline(always)]
    fn matching(&self, wanted: u32, mask: u32) -> u32 {
        let is_match = |at: usize| u32::from(self.0[at] & mask == wanted) << at;
        (0..SLOTS).map(is_match).sum()
    }
}

impl<'b> Index<'b> {
    pub fn new(budget: &'b Budget) -> Self {
        Self {
            groups: LeasedVec::new(budget),
            tag_mask: 0,
            room: 0,
            budget,
        }
    }

    #[inline(always)]
    pub fn bytes(&self) -> u64 {
        self.groups.bytes()
    }

    #[inline(always)]
    fn home(&self, hash: u64) -> usize {
        (((hash >> 32) * self.groups.len() as u64) >> 32) as usize
    }

    #[inline(always)]
    fn after(&self, group: usize) -> usize {
        let next = group + 1;
        if next < self.groups.len() { next } else { 0 }
    }

    #[inline(always)]
    fn id_in(&self, group: &Group, matches: u32) -> Id {
        (group.0[matches.trailing_zeros() as usize % SLOTS] & !self.tag_mask).wrapping_sub(1)
    }

    /// The first number with this hash that `is_it` accepts. It may be asked about `Id::MAX`, which
    /// stands for an empty slot.
    #[inline(always)]
    pub fn find(&self, hash: u64, mut is_it: impl FnMut(Id) -> bool) -> Option<Id> {
        let mut at = self.home(hash);
        loop {
            let group = self.groups.get(at)?;
            let mut matches = group.matching(hash as u32 & self.tag_mask, self.tag_mask);
            while matches != 0 {
                let id = self.id_in(group, matches);
                if is_it(id) {
                    return Some(id);
                }
                matches &= matches - 1;
            }
            if !group.is_full() {
                return None;
            }
            at = self.after(at);
        }
    }

    /// The number that a look-up would try first, or 0. It is found without a branch, since
    /// whether there is one cannot be predicted.
    #[inline(always)]
    pub fn likely_match(&self, hash: u64) -> Id {
        self.groups.get(self.home(hash)).map_or(0, |group| {
            let matches = group.matching(hash as u32 & self.tag_mask, self.tag_mask);
            std::hint::select_unpredictable(matches != 0, self.id_in(group, matches), 0)
        })
    }

    /// Adds a number below `room`.
    #[inline(always)]
    pub fn insert(&mut self, hash: u64, id: Id) {
        let mut at = self.home(hash);
        while self.groups[at].is_full() {
            at = self.after(at);
        }
        let group = &mut self.groups[at];
        let empty = group.matching(0, u32::MAX).trailing_zeros() as usize;
        group.0[empty % SLOTS] = hash as u32 & self.tag_mask | (id + 1);
    }

    /// Starts loading the slots that `hash` leads to.
    #[inline(always)]
    pub fn prefetch(&self, hash: u64) {
        prefetch(self.groups.as_ptr().addr() + self.home(hash) * size_of::<Group>());
    }

    /// Once those have arrived, starts loading the slots that they overflow into, if they are full.
    #[inline(always)]
    pub fn prefetch_overflow(&self, hash: u64) {
        let home = self.home(hash);
        let is_full = self.groups.get(home).is_some_and(Group::is_full);
        prefetch(self.groups.as_ptr().addr() + (home + usize::from(is_full)) * size_of::<Group>());
    }

    /// Begins anew with room for `entries`, and adds the numbers below `len`, whose hashes
    /// `hash_from` writes. The old table is freed first, so that two never exist at once. If the
    /// limit refuses the new one, the old one stays.
    pub fn rebuild(
        &mut self,
        entries: usize,
        len: usize,
        hash_from: &dyn Fn(Id, &mut [u64]),
    ) -> Result<(), StopReason> {
        let groups = entries.saturating_mul(5).div_ceil(ENTRIES_IN_FIVE);
        let room = groups * ENTRIES_IN_FIVE / 5;
        let room = Id::try_from(room).map_err(|_| StopReason::Memory)?;
        self.groups.discard_for(groups)?;
        self.room = 0;
        if groups * size_of::<Group>() >= LARGE_BLOCK {
            // Growing vectors have left holes, which no limit counts.
            release_free_memory();
        }
        self.groups.resize(groups, Group([0; SLOTS]))?;
        self.tag_mask = !(u32::MAX >> room.max(1).leading_zeros());
        self.room = room as usize;
        let mut hashes = [0; REBUILT_TOGETHER];
        for first in (0..len).step_by(REBUILT_TOGETHER) {
            if first % (1 << 16) == 1 << 15 {
                self.budget.poll()?;
            }
            let hashes = &mut hashes[..REBUILT_TOGETHER.min(len - first)];
            hash_from(first as Id, hashes);
            hashes.iter().for_each(|&hash| self.prefetch(hash));
            for (id, &hash) in (first as Id..).zip(&*hashes) {
                self.insert(hash, id);
            }
        }
        Ok(())
    }
}
