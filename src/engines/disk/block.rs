//! The bytes of a sorted run, which are the same in memory, on disk and on the wire.
//!
//! A run is a series of frames, ended by an empty one. A frame is its length, a checksum seeded
//! with the checksum before, and a block of keys: the gaps from zero upwards, then the last key
//! in full, by which a reader skips the block undecoded.

use std::io::{self, ErrorKind, Read};

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::key::Key;

/// How many keys make a block.
pub(super) fn block_keys(width: usize) -> usize {
    (8192 / width.max(8)).max(1)
}

/// Turns ascending keys into a run.
pub(super) struct Encoder<K> {
    /// The finished frames, which the owner may take away at any time.
    pub bytes: Vec<u8>,
    block: Vec<u8>,
    room: usize,
    last: K,
    checksum: u64,
    width: usize,
}

impl<K: Key> Encoder<K> {
    pub fn new(width: usize) -> Self {
        Self {
            bytes: Vec::new(),
            block: Vec::new(),
            room: block_keys(width),
            last: K::zero(width),
            checksum: 0,
            width,
        }
    }

    #[inline(always)]
    pub fn push(&mut self, key: &K) {
        key.write_gap(&self.last, &mut self.block);
        self.last = key.clone();
        self.room -= 1;
        if self.room == 0 {
            self.end_block();
        }
    }

    #[cold]
    fn end_block(&mut self) {
        let mut block = std::mem::take(&mut self.block);
        block.extend(self.last.to_state(self.width));
        self.frame(&block);
        block.clear();
        (self.block, self.last) = (block, K::zero(self.width));
        self.room = block_keys(self.width);
    }

    /// Ends the run.
    pub fn finish(&mut self) {
        if !self.block.is_empty() {
            self.end_block();
        }
        self.frame(&[]);
    }

    pub fn frame(&mut self, body: &[u8]) {
        self.checksum = xxh3_64_with_seed(body, self.checksum);
        self.bytes.extend((body.len() as u32).to_le_bytes());
        self.bytes.extend(self.checksum.to_le_bytes());
        self.bytes.extend(body);
    }
}

/// The last key of a block.
pub(super) fn last_key<K: Key>(block: &[u8], width: usize) -> K {
    K::from_state(&block[block.len().saturating_sub(width)..])
}

pub(super) fn decode<K: Key>(block: &[u8], width: usize, keys: &mut Vec<K>) {
    let mut gaps = &block[..block.len().saturating_sub(width)];
    let mut key = K::zero(width);
    while !gaps.is_empty() {
        key = key.read_gap(&mut gaps);
        keys.push(key.clone());
    }
}

/// Reads frames, and checks each.
pub(super) struct Frames<R> {
    pub source: R,
    body: Vec<u8>,
    checksum: u64,
    /// Keeps a damaged length from taking all memory.
    longest: usize,
}

impl<R: Read> Frames<R> {
    pub fn new(source: R, width: usize) -> Self {
        Self {
            source,
            body: Vec::new(),
            checksum: 0,
            longest: (1 << 16) + 32 * width,
        }
    }

    /// The body of the next frame.
    pub fn read(&mut self) -> io::Result<&[u8]> {
        let (mut length, mut checksum) = ([0; 4], [0; 8]);
        self.source.read_exact(&mut length)?;
        self.source.read_exact(&mut checksum)?;
        let length = u32::from_le_bytes(length) as usize;
        if length > self.longest {
            return Err(ErrorKind::InvalidData.into());
        }
        self.body.resize(length, 0);
        self.source.read_exact(&mut self.body)?;
        self.checksum = xxh3_64_with_seed(&self.body, self.checksum);
        if self.checksum != u64::from_le_bytes(checksum) {
            return Err(ErrorKind::InvalidData.into());
        }
        Ok(&self.body)
    }
}
