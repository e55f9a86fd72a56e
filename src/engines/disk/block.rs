//! The bytes of a sorted run, which are the same in memory, on disk and on the wire.
//!
//! A run is a series of frames, ended by an empty one. A frame is its length, a checksum seeded
//! with the checksum before, and a block of keys: the gaps from zero upwards, then the last key
//! in full, by which a reader skips the block undecoded. A body that fills the longest frame goes
//! on in the next.

use std::io::{self, ErrorKind, Read};

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::key::{Key, Width};

/// How many keys make a block.
pub(super) fn block_keys(width: Width) -> usize {
    (8192 / width.bytes.max(8)).max(1)
}

/// Only a compact state is ever long enough to fill it.
fn longest_frame(width: Width) -> usize {
    (1 << 16) + 32 * width.bytes
}

/// Turns ascending keys into a run.
pub(super) struct Encoder<K> {
    /// The finished frames, which the owner may take away at any time.
    pub bytes: Vec<u8>,
    block: Vec<u8>,
    room: usize,
    last: K,
    checksum: u64,
    width: Width,
}

impl<K: Key> Encoder<K> {
    pub fn new(width: Width) -> Self {
        Self {
            bytes: Vec::new(),
            block: Vec::new(),
            room: block_keys(width),
            last: zero(width),
            checksum: 0,
            width,
        }
    }

    #[inline(always)]
    pub fn push(&mut self, key: &K) {
        key.write_gap(&self.last, &mut self.block);
        self.last = key.clone();
        self.room = self.room.saturating_sub(key.weight());
        if self.room == 0 {
            self.end_block();
        }
    }

    #[cold]
    fn end_block(&mut self) {
        let mut block = std::mem::take(&mut self.block);
        let last = std::mem::replace(&mut self.last, zero(self.width)).to_state(self.width);
        block.extend(&last);
        if self.width.is_compact {
            block.extend((last.len() as u32).to_le_bytes());
        }
        self.frame(&block);
        block.clear();
        self.block = block;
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
        let full = body.chunks_exact(longest_frame(self.width));
        let last = full.remainder();
        for part in full.chain([last]) {
            self.checksum = xxh3_64_with_seed(part, self.checksum);
            self.bytes.extend((part.len() as u32).to_le_bytes());
            self.bytes.extend(self.checksum.to_le_bytes());
            self.bytes.extend(part);
        }
    }
}

fn zero<K: Key>(width: Width) -> K {
    K::from_state(&vec![0; width.bytes], width)
}

/// Adds the keys of a block to `keys`, unless they are all below `least`.
pub(super) fn decode<K: Key>(block: &[u8], width: Width, least: Option<&K>, keys: &mut Vec<K>) {
    let (block, length) = match block.split_last_chunk() {
        Some((rest, &length)) if width.is_compact => (rest, u32::from_le_bytes(length) as usize),
        _ => (block, width.bytes),
    };
    let (mut gaps, last) = block.split_at(block.len().saturating_sub(length));
    if least.is_some_and(|least| *least > K::from_state(last, width)) {
        return;
    }
    let mut key: K = zero(width);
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
    pub fn new(source: R, width: Width) -> Self {
        Self {
            source,
            body: Vec::new(),
            checksum: 0,
            longest: longest_frame(width),
        }
    }

    /// The next body, from as many frames as it fills.
    pub fn read(&mut self) -> io::Result<&[u8]> {
        self.body.clear();
        loop {
            let (mut length, mut checksum) = ([0; 4], [0; 8]);
            self.source.read_exact(&mut length)?;
            self.source.read_exact(&mut checksum)?;
            let length = u32::from_le_bytes(length) as usize;
            let start = self.body.len();
            self.body.resize(start + length.min(self.longest), 0);
            self.source.read_exact(&mut self.body[start..])?;
            self.checksum = xxh3_64_with_seed(&self.body[start..], self.checksum);
            if length > self.longest || self.checksum != u64::from_le_bytes(checksum) {
                return Err(ErrorKind::InvalidData.into());
            }
            if length < self.longest {
                return Ok(&self.body);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_body_of_any_length_is_read_back_whole() {
        let longest = longest_frame(Width::COMPACT);
        let lengths = [0, longest - 1, longest, longest + 1, 2 * longest, 7];
        let bodies = lengths.map(|length| Vec::from_iter((0..length).map(|at| at as u8)));
        let mut encoder = Encoder::<u32>::new(Width::COMPACT);
        bodies.iter().for_each(|body| encoder.frame(body));
        let mut frames = Frames::new(&encoder.bytes[..], Width::COMPACT);
        for body in &bodies {
            assert_eq!(frames.read().unwrap(), body);
        }
        assert!(frames.source.is_empty());
    }
}
