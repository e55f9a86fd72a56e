//! A set of ranks, a bit each, that many threads can add to.
//!
//! The bits come in blocks, and the set lists the blocks that hold any. Walking or clearing it
//! then takes time for what it holds, not for the size of the space.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Mutex, MutexGuard, PoisonError};

use fixedbitset::FixedBitSet;

use super::LeasedVec;
use crate::run::{Budget, StopReason, lock};

pub(crate) const WORD_BITS: usize = usize::BITS as usize;
const BLOCK_WORDS: usize = 16;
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

    #[inline(always)]
    pub fn words(&self) -> &[AtomicUsize] {
        &self.words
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

    /// The blocks that hold any rank, in order. No rank can be added while they are held.
    pub fn blocks(&self) -> MutexGuard<'_, LeasedVec<'b, u32>> {
        let mut listed = lock(&self.listed);
        listed.sort_unstable();
        listed
    }

    /// Appends the ranks of one block to `ranks`.
    #[inline]
    pub fn append_block(&self, block: u32, ranks: &mut Vec<usize>) {
        let (first, words) = self.block(block);
        // Many words are empty, and a mask of the others saves an unpredictable branch on each.
        let is_used = words.iter().rev().map(|word| word.load(Relaxed) != 0);
        let used = is_used.fold(0, |mask, is_used| mask << 1 | usize::from(is_used));
        for word in ones(0, used) {
            ranks.extend(ones(first + word, words[word].load(Relaxed)));
        }
    }

    /// The index of a block's first word, and its words.
    #[inline(always)]
    fn block(&self, block: u32) -> (usize, &[AtomicUsize; BLOCK_WORDS]) {
        (
            block as usize * BLOCK_WORDS,
            &self.words.as_chunks().0[block as usize],
        )
    }

    /// Each word of the blocks that hold any rank, with its index.
    pub fn used_words(&self) -> impl Iterator<Item = (usize, usize)> {
        let blocks = self.blocks();
        (0..blocks.len()).flat_map(move |place| {
            let (first, words) = self.block(blocks[place]);
            (first..).zip(words.iter().map(|word| word.load(Relaxed)))
        })
    }

    /// The ranks, in order.
    pub fn ranks(&self) -> impl Iterator<Item = usize> {
        self.used_words()
            .flat_map(|(index, word)| ones(index, word))
    }

    /// Adds every rank to `table`.
    pub fn add_to(&self, table: &mut FixedBitSet) {
        let table = table.as_mut_slice();
        for &block in self.blocks().iter() {
            let (first, words) = self.block(block);
            for (theirs, ours) in table[first..].iter_mut().zip(words) {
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
