//! A set of ranks, a bit each.
//!
//! The bits come in blocks, and the set lists the blocks that hold any. Walking or clearing it
//! then takes time for what it holds, not for the size of the space. A set that will hold many
//! ranks for each block does without the list, and can then only be drained.
//!
//! The inner loops are free functions, each also compiled for the bit instructions of newer
//! processors.

use fixedbitset::FixedBitSet;
use multiversion::multiversion;

use super::LeasedVec;
use crate::run::{Budget, StopReason};

const WORD_BITS: usize = usize::BITS as usize;
const BLOCK_WORDS: usize = 16;
const BLOCK_BITS: usize = BLOCK_WORDS * WORD_BITS;

/// Ranks are written this many at a time, needed or not, which spares most words a wrong guess.
const STRIDE: usize = 8;
const ROOM_FOR_A_BLOCK: usize = BLOCK_BITS + STRIDE;

/// A batch of ranks is read from this many places in turn.
const LANES: usize = 8;
const LANE_LEN: usize = 400;

/// Keeping the list for this many ranks takes as long as looking at one block.
const RANKS_PAYING_FOR_A_BLOCK: u64 = 4;

type Block = [usize; BLOCK_WORDS];

pub(crate) struct RankSet<'b> {
    size: usize,
    blocks: LeasedVec<'b, Block>,
    is_listed: LeasedVec<'b, bool>,
    /// The list is the first `listed_len` of these.
    listed: LeasedVec<'b, u32>,
    listed_len: usize,
    /// Whether `insert_all` keeps the list. If not, draining looks at every block.
    keeps_list: bool,
}

/// A rank that is not below the size of its set.
pub(crate) struct Stray(pub u64);

impl<'b> RankSet<'b> {
    pub const ROOM_FOR_A_BLOCK: usize = ROOM_FOR_A_BLOCK;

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
        let mut blocks = LeasedVec::new(budget);
        blocks.reserve(count)?;
        // Zeroing gigabytes takes seconds, which a time limit cannot wait for.
        while blocks.len() < count {
            budget.poll()?;
            blocks.resize((blocks.len() + (1 << 16)).min(count), Block::default())?;
        }
        let mut is_listed = LeasedVec::new(budget);
        is_listed.resize(count, false)?;
        let mut listed = LeasedVec::new(budget);
        listed.resize(count, 0)?;
        Ok(Self {
            size,
            blocks,
            is_listed,
            listed,
            listed_len: 0,
            keeps_list: true,
        })
    }

    /// Tells an empty set about how many ranks it will hold when it is next drained.
    pub fn prepare_for(&mut self, ranks: u64) {
        self.keeps_list = ranks < self.blocks.len() as u64 * RANKS_PAYING_FOR_A_BLOCK;
    }

    /// Adds `ranks`. Those in the spare end of the last block pass, until they are [`drained`].
    ///
    /// [`drained`]: Self::drain_unseen
    pub fn insert_all(&mut self, ranks: &[u64]) -> Result<(), Stray> {
        set_bits(ranks, self.blocks.as_flattened_mut())?;
        if self.keeps_list {
            for &rank in ranks {
                self.list(rank as usize / BLOCK_BITS);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn list(&mut self, block: usize) {
        if !self.is_listed[block] {
            std::hint::cold_path();
            self.is_listed[block] = true;
            self.listed[self.listed_len] = block as u32;
            self.listed_len += 1;
        }
    }

    /// Becomes empty. The ranks that `seen` lacks go to both it and `fresh`, and are counted.
    pub fn drain_unseen(&mut self, seen: &mut FixedBitSet, fresh: &mut Self) -> Result<u64, Stray> {
        let last = self.blocks.len().checked_sub(1);
        let words = last.into_iter().flat_map(|last| self.words(last as u32));
        if let Some(rank) = words.flat_map(ones).find(|&rank| rank >= self.size) {
            return Err(Stray(rank as u64));
        }
        Ok(drain_unseen(
            self,
            seen.as_mut_slice().as_chunks_mut().0,
            fresh,
        ))
    }

    /// Puts the blocks, and so the ranks, in order.
    pub fn sort(&mut self) {
        self.listed[..self.listed_len].sort_unstable();
    }

    /// The blocks that hold any rank.
    pub fn blocks(&self) -> &[u32] {
        &self.listed[..self.listed_len]
    }

    /// Writes the ranks of one block at the start of `room`, and counts them.
    #[inline]
    pub fn write_block(&self, block: u32, room: &mut [usize; ROOM_FOR_A_BLOCK]) -> usize {
        write_ranks(
            block as usize * BLOCK_BITS,
            &self.blocks[block as usize],
            room,
        )
    }

    /// Each word of a block, with its index.
    fn words(&self, block: u32) -> impl Iterator<Item = (usize, usize)> {
        (block as usize * BLOCK_WORDS..).zip(self.blocks[block as usize])
    }

    pub fn ranks(&self) -> impl Iterator<Item = usize> {
        let words = self.blocks().iter().flat_map(|&block| self.words(block));
        words.flat_map(ones)
    }

    /// Some rank that `table` holds too.
    pub fn shared_with(&self, table: &FixedBitSet) -> Option<usize> {
        let mut words = self.blocks().iter().flat_map(|&block| self.words(block));
        words.find_map(|(index, word)| ones((index, word & table.as_slice().get(index)?)).next())
    }

    /// Adds every rank to `table`.
    pub fn add_to(&self, table: &mut FixedBitSet) {
        let table = table.as_mut_slice().as_chunks_mut().0;
        for &block in &self.listed[..self.listed_len] {
            add(&mut table[block as usize], &self.blocks[block as usize]);
        }
    }

    pub fn clear(&mut self) {
        for &block in &self.listed[..self.listed_len] {
            self.blocks[block as usize] = Block::default();
            self.is_listed[block as usize] = false;
        }
        self.listed_len = 0;
    }
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn set_bits(ranks: &[u64], words: &mut [usize]) -> Result<(), Stray> {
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
fn set_bit(rank: u64, words: &mut [usize]) -> Result<(), Stray> {
    let place = usize::try_from(rank).unwrap_or(usize::MAX);
    *words.get_mut(place / WORD_BITS).ok_or(Stray(rank))? |= 1 << (place % WORD_BITS);
    Ok(())
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn drain_unseen(marks: &mut RankSet<'_>, seen: &mut [Block], fresh: &mut RankSet<'_>) -> u64 {
    let mut count = 0;
    let listed_len = std::mem::take(&mut marks.listed_len);
    let candidates = if marks.keeps_list {
        listed_len
    } else {
        marks.blocks.len()
    };
    for index in 0..candidates {
        let block = if marks.keeps_list {
            marks.listed[index] as usize
        } else {
            index
        };
        if marks.blocks[block].iter().fold(0, |any, word| any | word) == 0 {
            continue;
        }
        let mut unseen = std::mem::take(&mut marks.blocks[block]);
        marks.is_listed[block] = false;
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
fn write_ranks(first: usize, words: &Block, room: &mut [usize; ROOM_FOR_A_BLOCK]) -> usize {
    let mut len = 0;
    // Many words are empty, and a mask of the others saves an unpredictable branch on each.
    let used = (words.iter()).rfold(0, |mask, &word| mask << 1 | usize::from(word != 0));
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
