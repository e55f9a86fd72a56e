//! A built table, as a look-up reads it.
//!
//! Every entry takes as many bits as the table's greatest distance needs. One unaligned load, a
//! shift and a mask read any width without a branch.

use crate::puzzle::Cost;

/// Entries of equal width, packed from the lowest bit of the first byte.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Distances<'a> {
    bytes: &'a [u8],
    entries: u64,
    bits: u64,
    mask: u32,
}

impl<'a> Distances<'a> {
    pub fn new(bytes: &'a [u8], entries: u64, bits: u32) -> Self {
        Self {
            bytes,
            entries,
            bits: bits.into(),
            mask: ((1_u64 << bits) - 1) as u32,
        }
    }

    /// The size of a table, with the padding that lets its last entry be read as a whole word.
    pub fn bytes_for(entries: u64, bits: u32) -> u64 {
        entries.saturating_mul(bits.into()) / 8 + 8
    }

    pub fn bytes(&self) -> usize {
        self.bytes.len()
    }

    /// Finds an entry, and does not read it yet.
    #[inline(always)]
    pub fn locate(&self, entry: u64) -> Option<Entry<'a>> {
        if entry >= self.entries {
            return None;
        }
        let bit = entry * self.bits;
        let byte = (bit / 8) as usize;
        Some(Entry {
            word: self.bytes.get(byte..byte + 8)?.first_chunk()?,
            shift: (bit % 8) as u32,
            mask: self.mask,
        })
    }

    #[inline(always)]
    pub fn get(&self, entry: u64) -> Option<Cost> {
        self.locate(entry).map(Entry::read)
    }
}

/// Where a distance lies in memory.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry<'a> {
    word: &'a [u8; 8],
    shift: u32,
    mask: u32,
}

impl Entry<'_> {
    #[inline(always)]
    pub fn address(self) -> usize {
        self.word.as_ptr().addr()
    }

    #[inline(always)]
    pub fn read(self) -> Cost {
        u64::from_le_bytes(*self.word) >> self.shift & u64::from(self.mask)
    }
}
