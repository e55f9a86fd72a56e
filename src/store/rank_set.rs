//! A set of ranks, a bit each, that many threads can add to.
//!
//! The bits come in blocks, and the set lists the blocks that hold any. Walking or clearing it
//! then takes time for what it holds, not for the size of the space.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Mutex, PoisonError};

use fixedbitset::FixedBitSet;

use super::LeasedVec;
use crate::run::{Budget, StopReason, lock};

const WORD_BITS: usize = usize::BITS as usize;
pub(crate) const BLOCK_WORDS: usize = 16;
const BLOCK_BITS: usize = BLOCK_WORDS * WORD_BITS;

pub(crate) struct RankSet<'b> {
    words: LeasedVec<'b, AtomicUsize>,
    is_listed: LeasedVec<'b, AtomicBool>,
    listed: Mutex<LeasedVec<'b, u32>>,
}

impl<'b> RankSet<'b> {
    /// The memory that a set of ranks below `size` takes.
    pub fn bytes_for(size: u64) -> u64 {
        size.div_ceil(BLOCK_BITS as u64) * (BLOCK_BITS as u64 / 8 + 5)
    }

    /// An empty set for ranks below `size`.
    pub fn new(size: usize, budget: &'b Budget) -> Result<Self, StopReason> {
        let blocks = size.div_ceil(BLOCK_BITS);
        u32::try_from(blocks).map_err(|_| StopReason::Memory)?;
        let mut words = LeasedVec::new(budget);
        words.reserve(blocks * BLOCK_WORDS)?;
        // Zeroing gigabytes takes seconds, which a time limit cannot wait for.
        while words.len() < blocks * BLOCK_WORDS {
            budget.poll()?;
            let len = (words.len() + (1 << 20)).min(blocks * BLOCK_WORDS);
            words.resize_with(len, AtomicUsize::default)?;
        }
        let mut is_listed = LeasedVec::new(budget);
        is_listed.resize_with(blocks, AtomicBool::default)?;
        let mut listed = LeasedVec::new(budget);
        listed.reserve(blocks)?;
        Ok(Self {
            words,
            is_listed,
            listed: Mutex::new(listed),
        })
    }

    /// Adds those of `ranks` that are not in `seen`, and says how many were new, or which rank
    /// is out of range. It leaves `ranks` in disorder.
    pub fn insert_unseen(
        &self,
        ranks: &mut [usize],
        seen: &FixedBitSet,
        alone: bool,
    ) -> Result<u64, usize> {
        let size = seen.len();
        let seen = seen.as_slice();
        let words = &self.words[..seen.len()];
        // Whether a rank is new cannot be predicted, so arithmetic keeps it, not a branch.
        let mut kept = 0;
        for index in 0..ranks.len() {
            let rank = ranks[index];
            if rank >= size {
                return Err(rank);
            }
            let known = seen[rank / WORD_BITS] | words[rank / WORD_BITS].load(Relaxed);
            ranks[kept] = rank;
            kept += !known >> (rank % WORD_BITS) & 1;
        }
        Ok(self.insert_all(&ranks[..kept], alone))
    }

    /// Adds `ranks`, which must be in range, and says how many were new. A thread that is `alone`
    /// with the set does without atomic instructions.
    #[inline]
    pub fn insert_all(&self, ranks: &[usize], alone: bool) -> u64 {
        let (words, is_listed) = (&*self.words, &*self.is_listed);
        let mut added = 0;
        for &rank in ranks {
            let (word, bit) = (&words[rank / WORD_BITS], 1 << (rank % WORD_BITS));
            let before = if alone {
                let before = word.load(Relaxed);
                word.store(before | bit, Relaxed);
                before & bit
            } else {
                word.fetch_or(bit, Relaxed) & bit
            };
            added += u64::from(before == 0);
            if !is_listed[rank / BLOCK_BITS].load(Relaxed) {
                self.list(rank / BLOCK_BITS);
            }
        }
        added
    }

    #[cold]
    fn list(&self, block: usize) {
        if !self.is_listed[block].swap(true, Relaxed) {
            lock(&self.listed).push_reserved(block as u32);
        }
    }

    /// The blocks that hold any rank, in order, and all the words.
    pub fn blocks(&mut self) -> (&[u32], &[AtomicUsize]) {
        let listed = self
            .listed
            .get_mut()
            .unwrap_or_else(PoisonError::into_inner);
        listed.sort_unstable();
        (listed, &self.words)
    }

    /// Each word of those blocks, with its index.
    pub fn used_words(&mut self) -> impl Iterator<Item = (usize, usize)> {
        let (blocks, words) = self.blocks();
        blocks.iter().flat_map(move |&block| {
            let first = block as usize * BLOCK_WORDS;
            (first..).zip(
                words[first..first + BLOCK_WORDS]
                    .iter()
                    .map(|word| word.load(Relaxed)),
            )
        })
    }

    /// The ranks, in order.
    pub fn ranks(&mut self) -> impl Iterator<Item = usize> {
        self.used_words()
            .flat_map(|(index, word)| ones(index, word))
    }

    /// Adds every rank to `table`.
    pub fn add_to(&mut self, table: &mut FixedBitSet) {
        let (blocks, words) = self.blocks();
        let table = table.as_mut_slice();
        for &block in blocks {
            let first = block as usize * BLOCK_WORDS;
            for (theirs, ours) in table[first..]
                .iter_mut()
                .zip(&words[first..][..BLOCK_WORDS])
            {
                *theirs |= ours.load(Relaxed);
            }
        }
    }

    pub fn clear(&mut self) {
        let listed = self
            .listed
            .get_mut()
            .unwrap_or_else(PoisonError::into_inner);
        for &block in listed.iter() {
            let block = block as usize;
            self.words[block * BLOCK_WORDS..][..BLOCK_WORDS].fill_with(AtomicUsize::default);
            *self.is_listed[block].get_mut() = false;
        }
        listed.truncate(0);
    }
}

/// The ranks that the word at `index` holds.
#[inline(always)]
pub(crate) fn ones(index: usize, mut word: usize) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        (word != 0).then(|| {
            let bit = word.trailing_zeros() as usize;
            word &= word - 1;
            index * WORD_BITS + bit
        })
    })
}
