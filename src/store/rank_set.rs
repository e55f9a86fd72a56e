//! A set of ranks, a bit each.
//!
//! The bits come in blocks, and the set lists the blocks that hold any. Walking or clearing it
//! then takes time for what it holds, not for the size of the space. A set that will hold many
//! ranks for each block lists them all at once, and can then only be drained.
//!
//! The inner loops are free functions, each also compiled for the bit instructions of newer
//! processors.

use fixedbitset::FixedBitSet;
use multiversion::multiversion;

use super::LeasedVec;
use crate::run::{Budget, Error, StopReason};

const WORD_BITS: usize = usize::BITS as usize;
const BLOCK_WORDS: usize = 16;
const BLOCK_BITS: usize = BLOCK_WORDS * WORD_BITS;

/// Ranks are written this many at a time, needed or not, which spares most words a wrong guess.
const STRIDE: usize = 8;

/// A batch of ranks is read from this many places in turn.
const LANES: usize = 8;
const LANE_LEN: usize = 400;

/// Keeping the list for this many ranks takes as long as looking at one block.
const RANKS_PAYING_FOR_A_BLOCK: u64 = 4;

type Block = [usize; BLOCK_WORDS];
type Room = [usize; RankSet::ROOM_FOR_A_BLOCK];

pub(crate) struct RankSet<'b> {
    size: usize,
    blocks: LeasedVec<'b, Block>,
    is_listed: LeasedVec<'b, bool>,
    listed: LeasedVec<'b, u32>,
    budget: &'b Budget,
}

impl<'b> RankSet<'b> {
    pub const ROOM_FOR_A_BLOCK: usize = BLOCK_BITS + STRIDE;

    /// Ranks are inserted fastest in multiples of this many.
    pub const BATCH: usize = LANES * LANE_LEN;

    /// The memory that a set of ranks below `size` takes.
    pub fn bytes_for(size: u64) -> u64 {
        size.div_ceil(BLOCK_BITS as u64) * (BLOCK_BITS as u64 / 8 + 5)
    }

    /// An empty table that sets of this `size` can be added to.
    pub fn table(size: usize) -> FixedBitSet {
        FixedBitSet::with_capacity(size.next_multiple_of(BLOCK_BITS))
    }

    /// An empty set for ranks below `size`.
    pub fn new(size: usize, budget: &'b Budget) -> Result<Self, StopReason> {
        let count = size.div_ceil(BLOCK_BITS);
        u32::try_from(count).map_err(|_| StopReason::Memory)?;
        let mut set = Self {
            size,
            blocks: LeasedVec::new(budget),
            is_listed: LeasedVec::new(budget),
            listed: LeasedVec::new(budget),
            budget,
        };
        set.blocks.reserve(count)?;
        // Zeroing gigabytes takes seconds, which a time limit cannot wait for.
        for len in (0..count).step_by(1 << 16) {
            budget.poll()?;
            set.blocks
                .resize(count.min(len + (1 << 16)), Block::default())?;
        }
        set.is_listed.resize(count, false)?;
        set.listed.reserve(count)?;
        Ok(set)
    }

    /// Tells an empty set about how many ranks it will hold when it is next drained.
    pub fn prepare_for(&mut self, ranks: u64) {
        if ranks >= self.blocks.len() as u64 * RANKS_PAYING_FOR_A_BLOCK {
            (0..self.blocks.len()).for_each(|block| self.list(block));
        }
    }

    /// Adds `ranks`. One that is out of range fails the search, though not until it is drained if it
    /// lies in the spare end of the last block.
    pub fn insert_all(&mut self, ranks: &[u64]) -> Result<(), StopReason> {
        set_bits(ranks, self.blocks.as_flattened_mut()).map_err(|rank| self.refuse(rank))?;
        if self.listed.len() < self.blocks.len() {
            for &rank in ranks {
                self.list(rank as usize / BLOCK_BITS);
            }
        }
        Ok(())
    }

    fn refuse(&self, rank: u64) -> StopReason {
        let fault = format!("rank {rank} is not below the size, {}", self.size);
        self.budget.fail(Error::broken_contract(fault))
    }

    #[inline(always)]
    fn list(&mut self, block: usize) {
        if !self.is_listed[block] {
            std::hint::cold_path();
            self.is_listed[block] = true;
            self.listed.push_reserved(block as u32);
        }
    }

    /// Becomes empty. The ranks that `seen` lacks go to both it and `new`, and are counted.
    pub fn drain(&mut self, seen: &mut FixedBitSet, new: &mut Self) -> Result<u64, StopReason> {
        let first = self.size / WORD_BITS;
        let words = (first..).zip(self.blocks.as_flattened()[first..].iter().copied());
        if let Some(rank) = words.flat_map(ones).find(|&rank| rank >= self.size) {
            return Err(self.refuse(rank as u64));
        }
        Ok(drain(self, seen.as_mut_slice().as_chunks_mut().0, new))
    }

    /// Puts the blocks, and so the ranks, in order.
    pub fn sort(&mut self) {
        self.listed.sort_unstable();
    }

    /// The blocks that hold any rank.
    pub fn blocks(&self) -> &[u32] {
        &self.listed
    }

    /// Writes the ranks of one block at the start of `room`, and counts them.
    #[inline]
    pub fn write_block(&self, block: u32, room: &mut Room) -> usize {
        let block = block as usize;
        write_ranks(block * BLOCK_BITS, &self.blocks[block], room)
    }

    /// Each word of the listed blocks, with its index.
    fn words(&self) -> impl Iterator<Item = (usize, usize)> {
        let blocks = self.listed.iter().map(|&block| block as usize);
        blocks.flat_map(|block| (block * BLOCK_WORDS..).zip(self.blocks[block]))
    }

    pub fn ranks(&self) -> impl Iterator<Item = usize> {
        self.words().flat_map(ones)
    }

    /// Some rank that `table` holds too.
    pub fn shared_with(&self, table: &FixedBitSet) -> Option<usize> {
        let table = table.as_slice();
        self.words()
            .find_map(|(index, word)| ones((index, word & table.get(index)?)).next())
    }

    /// Adds every rank to `table`.
    pub fn add_to(&self, table: &mut FixedBitSet) {
        let table = table.as_mut_slice().as_chunks_mut().0;
        for &block in self.blocks() {
            add(&mut table[block as usize], &self.blocks[block as usize]);
        }
    }

    pub fn clear(&mut self) {
        for block in self.listed.drain() {
            self.blocks[block as usize] = Block::default();
            self.is_listed[block as usize] = false;
        }
    }
}

/// Fails with the first rank that does not fit.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn set_bits(ranks: &[u64], words: &mut [usize]) -> Result<(), u64> {
    // Neighbours in the list often share a word, and then each would wait for the one before.
    let (batches, rest) = ranks.as_chunks::<{ RankSet::BATCH }>();
    for batch in batches {
        for index in 0..LANE_LEN {
            for lane in 0..LANES {
                set_bit(batch[lane * LANE_LEN + index], words)?;
            }
        }
    }
    rest.iter().try_for_each(|&rank| set_bit(rank, words))
}

#[inline(always)]
fn set_bit(rank: u64, words: &mut [usize]) -> Result<(), u64> {
    let place = usize::try_from(rank).unwrap_or(usize::MAX);
    *words.get_mut(place / WORD_BITS).ok_or(rank)? |= 1 << (place % WORD_BITS);
    Ok(())
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn drain(marks: &mut RankSet<'_>, seen: &mut [Block], fresh: &mut RankSet<'_>) -> u64 {
    let mut count = 0;
    for block in marks.listed.drain().map(|block| block as usize) {
        marks.is_listed[block] = false;
        if marks.blocks[block].iter().fold(0, |any, word| any | word) == 0 {
            continue;
        }
        let mut unseen = std::mem::take(&mut marks.blocks[block]);
        let mut new = 0;
        for (unseen, seen) in unseen.iter_mut().zip(&mut seen[block]) {
            *unseen &= !*seen;
            *seen |= *unseen;
            new += u64::from(unseen.count_ones());
        }
        if new > 0 {
            count += new;
            add(&mut fresh.blocks[block], &unseen);
            fresh.list(block);
        }
    }
    count
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn write_ranks(first: usize, words: &Block, room: &mut Room) -> usize {
    let mut len = 0;
    // Many words are empty, and a mask of the others saves an unpredictable branch on each.
    let used = words
        .iter()
        .rfold(0, |mask, &word| mask << 1 | usize::from(word != 0));
    for index in ones((0, used)) {
        let (mut word, mut at) = (words[index % BLOCK_WORDS], len);
        len += word.count_ones() as usize;
        while word != 0 {
            for rank in &mut room[at..at + STRIDE] {
                *rank = first + index * WORD_BITS + word.trailing_zeros() as usize;
                word &= word.wrapping_sub(1);
            }
            at += STRIDE;
        }
    }
    len
}

#[inline(always)]
fn add(block: &mut Block, more: &Block) {
    (0..BLOCK_WORDS).for_each(|word| block[word] |= more[word]);
}

/// The ranks that the word at `index` holds.
#[inline(always)]
fn ones((index, mut word): (usize, usize)) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        (word != 0).then(|| {
            let bit = word.trailing_zeros() as usize;
            word &= word - 1;
            index * WORD_BITS + bit
        })
    })
}
