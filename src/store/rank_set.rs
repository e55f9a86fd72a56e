//! A set of ranks, a bit each.
//!
//! The bits come in blocks, and the set lists the blocks that hold any. Walking or clearing it
//! then takes time for what it holds, not for the size of the space. The inner loops are free
//! functions, each also compiled for the bit instructions of newer processors.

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

/// Looking a bit up is quicker than shifting by a variable, on plain x86-64.
static BIT: [u8; 8] = [1, 2, 4, 8, 16, 32, 64, 128];

type Block = [usize; BLOCK_WORDS];

/// A block as little-endian bytes.
type StoredBlock = [[u8; WORD_BITS / 8]; BLOCK_WORDS];

pub(crate) struct RankSet<'b> {
    size: usize,
    blocks: LeasedVec<'b, StoredBlock>,
    is_listed: LeasedVec<'b, bool>,
    /// The list is the first `listed_len` of these.
    listed: LeasedVec<'b, u32>,
    listed_len: usize,
}

/// A rank that is not below the size of its set.
pub(crate) struct Stray(pub u64);

impl<'b> RankSet<'b> {
    pub const ROOM_FOR_A_BLOCK: usize = ROOM_FOR_A_BLOCK;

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
            blocks.resize_with((blocks.len() + (1 << 16)).min(count), StoredBlock::default)?;
        }
        let mut is_listed = LeasedVec::new(budget);
        is_listed.resize_with(count, || false)?;
        let mut listed = LeasedVec::new(budget);
        listed.resize_with(count, || 0)?;
        Ok(Self {
            size,
            blocks,
            is_listed,
            listed,
            listed_len: 0,
        })
    }

    /// Adds `ranks`. Those in the spare end of the last block pass, until they are [`drained`].
    ///
    /// [`drained`]: Self::drain_unseen
    #[inline(always)]
    pub fn insert_all(&mut self, ranks: impl Iterator<Item = u64>) -> Result<(), Stray> {
        let (bytes, is_listed) = (
            self.blocks.as_flattened_mut().as_flattened_mut(),
            &mut self.is_listed,
        );
        insert_all(
            ranks,
            bytes,
            is_listed,
            &mut self.listed,
            &mut self.listed_len,
        )
    }

    /// Becomes empty. The ranks that `seen` lacks go to both it and `fresh`, and are counted.
    pub fn drain_unseen(&mut self, seen: &mut FixedBitSet, fresh: &mut Self) -> Result<u64, Stray> {
        let last = self.blocks.len().checked_sub(1);
        let last = last.filter(|&last| self.is_listed[last]);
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
        (block as usize * BLOCK_WORDS..).zip(words_of(&self.blocks[block as usize]))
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
            add(
                &mut table[block as usize],
                &words_of(&self.blocks[block as usize]),
            );
        }
    }

    pub fn clear(&mut self) {
        for &block in &self.listed[..self.listed_len] {
            self.blocks[block as usize] = StoredBlock::default();
            self.is_listed[block as usize] = false;
        }
        self.listed_len = 0;
    }
}

/// As arguments, the slices are known to be apart from whatever `ranks` reads.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn insert_all<I: Iterator<Item = u64>>(
    ranks: I,
    bytes: &mut [u8],
    is_listed: &mut [bool],
    listed: &mut [u32],
    listed_len: &mut usize,
) -> Result<(), Stray> {
    let bytes = &mut bytes[..is_listed.len() * (BLOCK_BITS / 8)];
    for rank in ranks {
        let place = usize::try_from(rank).unwrap_or(usize::MAX);
        let is_listed = is_listed.get_mut(place / BLOCK_BITS).ok_or(Stray(rank))?;
        // Successors often share a word, and then each would wait for the one before.
        bytes[place / 8] |= BIT[place % 8];
        if !*is_listed {
            std::hint::cold_path();
            *is_listed = true;
            listed[*listed_len] = (place / BLOCK_BITS) as u32;
            *listed_len += 1;
        }
    }
    Ok(())
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn drain_unseen(marks: &mut RankSet<'_>, seen: &mut [Block], fresh: &mut RankSet<'_>) -> u64 {
    let mut count = 0;
    for &block in &marks.listed[..std::mem::take(&mut marks.listed_len)] {
        let block = block as usize;
        let mut unseen = words_of(&std::mem::take(&mut marks.blocks[block]));
        marks.is_listed[block] = false;
        let mut new = 0;
        for (unseen, seen) in unseen.iter_mut().zip(&mut seen[block]) {
            *unseen &= !*seen;
            *seen |= *unseen;
            new += u64::from(unseen.count_ones());
        }
        if new == 0 {
            continue;
        }
        count += new;
        add(&mut unseen, &words_of(&fresh.blocks[block]));
        fresh.blocks[block] = unseen.map(usize::to_le_bytes);
        if !std::mem::replace(&mut fresh.is_listed[block], true) {
            fresh.listed[fresh.listed_len] = block as u32;
            fresh.listed_len += 1;
        }
    }
    count
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn write_ranks(first: usize, block: &StoredBlock, room: &mut [usize; ROOM_FOR_A_BLOCK]) -> usize {
    let (words, mut len) = (words_of(block), 0);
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
fn words_of(block: &StoredBlock) -> Block {
    block.map(usize::from_le_bytes)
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
