//! A table as bytes, which are the same in memory and on disk.
//!
//! Numbers are little-endian. A later version may change the layout only by raising [`VERSION`],
//! and still reading this one. A file is read and never mapped, so that whatever then happens to
//! it cannot reach a search.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;
use std::sync::atomic::AtomicU64;

use memmap2::MmapMut;
use xxhash_rust::xxh3::Xxh3Default;

use crate::puzzle::abstraction::Distances;
use crate::run::{Budget, Error, Halt, Lease, StopReason};

const MAGIC: &[u8; 8] = b"PSTABLE\n";
const VERSION: u32 = 1;
const NAME_BYTES: usize = 88;
const HEADER_BYTES: usize = 40 + NAME_BYTES;
const CHECKSUM_BYTES: usize = 8;

/// Bytes that are read, summed or written between two looks at the limits.
pub(super) const PORTION: usize = 4 << 20;

#[derive(Clone, Debug)]
pub(super) struct Header {
    pub bits: u32,
    pub entries: u64,
    pub key: u128,
    pub name: String,
}

impl Header {
    /// A file's header, and all of its bytes to read. The error says what is wrong with the file.
    pub fn open(path: &Path) -> Result<(Self, impl Read), &'static str> {
        let mut file = File::open(path).map_err(|_| "cannot be read")?;
        let mut bytes = [0; HEADER_BYTES];
        file.read_exact(&mut bytes).map_err(|_| "is cut short")?;
        let length = file.metadata().map_or(0, |metadata| metadata.len());
        let number = |from: usize, to: usize| {
            let digits = bytes[from..to].iter();
            digits.rfold(0, |number, &byte| number << 8 | u128::from(byte))
        };
        if !bytes.starts_with(MAGIC) {
            return Err("is not a table");
        }
        if number(8, 12) != VERSION.into() {
            return Err("is in another version's format");
        }
        let name = String::from_utf8_lossy(&bytes[40..]);
        let header = Self {
            bits: number(12, 16) as u32,
            entries: number(16, 24) as u64,
            key: number(24, 40),
            name: name.replace(char::is_control, ""),
        };
        if !(1..=32).contains(&header.bits) || length != header.file_bytes() {
            return Err("has the wrong length");
        }
        Ok((header, Cursor::new(bytes).chain(file)))
    }

    fn to_bytes(&self) -> Vec<u8> {
        let name = &self.name[..self.name.floor_char_boundary(NAME_BYTES)];
        let fields: [&[u8]; _] = [
            MAGIC,
            &VERSION.to_le_bytes(),
            &self.bits.to_le_bytes(),
            &self.entries.to_le_bytes(),
            &self.key.to_le_bytes(),
            name.as_bytes(),
        ];
        fields.concat()
    }

    pub fn file_bytes(&self) -> u64 {
        Distances::bytes_for(self.entries, self.bits) + (HEADER_BYTES + CHECKSUM_BYTES) as u64
    }
}

/// A whole table. Its pages bypass the allocator, since it outlives the search that made it, and
/// must count towards the memory limit of each search that uses it.
pub(super) struct Image {
    pub header: Header,
    map: MmapMut,
}

impl Image {
    /// A table of zeros, to be written and then [sealed](Self::seal). `lease` claims its memory.
    pub fn new(header: Header, lease: &mut Lease) -> Result<Self, StopReason> {
        lease.resize(header.file_bytes())?;
        let length = usize::try_from(header.file_bytes()).map_err(|_| StopReason::Memory)?;
        let mut map = MmapMut::map_anon(length).map_err(|_| StopReason::Memory)?;
        // Only advice: look-ups are scattered, and large pages spare them a miss each.
        #[cfg(target_os = "linux")]
        map.advise(memmap2::Advice::HugePage).ok();
        let bytes = header.to_bytes();
        map[..bytes.len()].copy_from_slice(&bytes);
        Ok(Self { header, map })
    }

    /// Reads the table of this `key`. A failure says what is wrong with the file.
    pub fn read(path: &Path, key: u128, budget: &Budget, lease: &mut Lease) -> Result<Self, Halt> {
        let refuse = |fault: &str| Halt::Failed(Error::invalid(fault));
        let (header, mut file) = Header::open(path).map_err(refuse)?;
        if header.key != key {
            return Err(refuse("belongs to another pattern"));
        }
        let mut image = Self::new(header, lease)?;
        for portion in image.map.chunks_mut(PORTION) {
            budget.poll()?;
            (file.read_exact(portion)).map_err(|_| refuse("is cut short"))?;
        }
        let stored = image.checksum();
        image.seal(budget)?;
        match image.checksum() == stored {
            true => Ok(image),
            false => Err(refuse("fails its checksum")),
        }
    }

    /// Writes the checksum.
    pub fn seal(&mut self, budget: &Budget) -> Result<(), StopReason> {
        let end = self.map.len() - CHECKSUM_BYTES;
        let mut hasher = Xxh3Default::new();
        for portion in self.map[..end].chunks(PORTION) {
            budget.poll()?;
            hasher.update(portion);
        }
        self.map[end..].copy_from_slice(&hasher.digest().to_le_bytes());
        Ok(())
    }

    pub fn checksum(&self) -> Option<[u8; CHECKSUM_BYTES]> {
        self.map.last_chunk().copied()
    }

    pub fn bytes(&self) -> &[u8] {
        &self.map
    }

    pub fn distances(&self) -> Distances<'_> {
        let Header { entries, bits, .. } = self.header;
        Distances::new(&self.map[HEADER_BYTES..], entries, bits)
    }

    pub fn distances_mut(&mut self) -> &mut [u8] {
        &mut self.map[HEADER_BYTES..]
    }

    /// The entries of a table that has a bit for each, 64 to a word.
    #[inline]
    pub fn words(&self) -> &[[u8; 8]] {
        &self.map[HEADER_BYTES..].as_chunks().0[..(self.header.entries / 64) as usize]
    }

    /// The same words, for several threads to write at once.
    pub fn shared_words(&mut self) -> &[AtomicU64] {
        let count = self.words().len();
        let bytes = &mut self.map[HEADER_BYTES..][..count * 8];
        // SAFETY: a mapping begins on a page and the header is whole words, so they are aligned.
        // Any bytes are a valid word, and the borrow keeps every other access away.
        unsafe { std::slice::from_raw_parts(bytes.as_mut_ptr().cast::<AtomicU64>(), count) }
    }
}

/// Whether a file begins as a table does, however unfinished or damaged the rest is.
pub(super) fn begins_as_table(path: &Path) -> bool {
    let mut first = [0; MAGIC.len()];
    let read = File::open(path).and_then(|mut file| file.read_exact(&mut first));
    read.is_ok() && first == *MAGIC
}
