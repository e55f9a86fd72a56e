//! A table as bytes, which are the same in memory and on disk.
//!
//! Numbers are little-endian. A later version may change the layout only by raising [`VERSION`],
//! and still reading this one. A file is read and never mapped, so that whatever then happens to
//! it cannot reach a search.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::atomic::AtomicU64;

use memmap2::MmapMut;
use xxhash_rust::xxh3::Xxh3Default;

use crate::puzzle::abstraction::Distances;
use crate::run::{Budget, StopReason};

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
    /// The header of a file of `length` bytes, or what is wrong with the file.
    fn parse(bytes: &[u8; HEADER_BYTES], length: u64) -> Result<Self, &'static str> {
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
        Ok(header)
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

/// A table that is being written.
pub(super) struct Draft {
    header: Header,
    map: MmapMut,
}

impl Draft {
    pub fn new(header: Header) -> Result<Self, StopReason> {
        let mut map = pages_for(&header)?;
        let bytes = header.to_bytes();
        map[..bytes.len()].copy_from_slice(&bytes);
        Ok(Self { header, map })
    }

    pub fn distances_mut(&mut self) -> &mut [u8] {
        &mut self.map[HEADER_BYTES..]
    }

    /// The entries, 64 to a word if each is a bit, for several threads to write at once.
    pub fn words(&mut self) -> &[AtomicU64] {
        let count = (self.header.entries * u64::from(self.header.bits) / 64) as usize;
        let bytes = &mut self.map[HEADER_BYTES..][..count * 8];
        // SAFETY: a mapping begins on a page and the header is whole words, so they are aligned.
        // Any bytes are a valid word, and the borrow keeps every other access away.
        unsafe { std::slice::from_raw_parts(bytes.as_mut_ptr().cast::<AtomicU64>(), count) }
    }

    pub fn seal(mut self, budget: &Budget) -> Result<Image, StopReason> {
        let end = self.map.len() - CHECKSUM_BYTES;
        let sum = checksum(&self.map[..end], budget)?;
        self.map[end..].copy_from_slice(&sum);
        let Self { header, map } = self;
        Ok(Image { header, map })
    }
}

/// A whole table.
pub(super) struct Image {
    pub header: Header,
    map: MmapMut,
}

impl Image {
    pub fn bytes(&self) -> &[u8] {
        &self.map
    }

    /// The entries, 64 to a word if each is a bit.
    pub fn words(&self) -> &[[u8; 8]] {
        let count = (self.header.entries * u64::from(self.header.bits) / 64) as usize;
        &self.map[HEADER_BYTES..].as_chunks().0[..count]
    }

    pub fn distances(&self) -> Distances<'_> {
        let Header { entries, bits, .. } = self.header;
        Distances::new(&self.map[HEADER_BYTES..], entries, bits)
    }
}

/// A file whose header has been read.
pub(super) struct TableFile {
    pub header: Header,
    header_bytes: [u8; HEADER_BYTES],
    rest: File,
}

impl TableFile {
    /// The error says what is wrong with the file.
    pub fn open(path: &Path) -> Result<Self, &'static str> {
        let mut file = File::open(path).map_err(|_| "cannot be read")?;
        let mut bytes = [0; HEADER_BYTES];
        file.read_exact(&mut bytes).map_err(|_| "is cut short")?;
        let length = file.metadata().map_or(0, |metadata| metadata.len());
        Ok(Self {
            header: Header::parse(&bytes, length)?,
            header_bytes: bytes,
            rest: file,
        })
    }

    /// The inner error says what is wrong with the file.
    pub fn read(mut self, budget: &Budget) -> Result<Result<Image, &'static str>, StopReason> {
        let mut map = pages_for(&self.header)?;
        map[..HEADER_BYTES].copy_from_slice(&self.header_bytes);
        for portion in map[HEADER_BYTES..].chunks_mut(PORTION) {
            budget.poll()?;
            if self.rest.read_exact(portion).is_err() {
                return Ok(Err("is cut short"));
            }
        }
        let (body, sum) = map.split_at(map.len() - CHECKSUM_BYTES);
        if checksum(body, budget)? != sum {
            return Ok(Err("fails its checksum"));
        }
        let header = self.header;
        Ok(Ok(Image { header, map }))
    }
}

/// Whether a file begins as a table does, however unfinished or damaged the rest is.
pub(super) fn begins_as_table(path: &Path) -> bool {
    let mut first = [0; MAGIC.len()];
    let read = File::open(path).and_then(|mut file| file.read_exact(&mut first));
    read.is_ok() && first == *MAGIC
}

/// Zeros for a whole table. They bypass the allocator, since a table outlives the search that made
/// it, and must count towards the memory limit of each search that uses it.
fn pages_for(header: &Header) -> Result<MmapMut, StopReason> {
    let length = usize::try_from(header.file_bytes()).map_err(|_| StopReason::Memory)?;
    let map = MmapMut::map_anon(length).map_err(|_| StopReason::Memory)?;
    // Only advice: look-ups are scattered, and large pages spare them a miss each.
    #[cfg(target_os = "linux")]
    map.advise(memmap2::Advice::HugePage).ok();
    Ok(map)
}

fn checksum(bytes: &[u8], budget: &Budget) -> Result<[u8; CHECKSUM_BYTES], StopReason> {
    let mut hasher = Xxh3Default::new();
    for portion in bytes.chunks(PORTION) {
        budget.poll()?;
        hasher.update(portion);
    }
    Ok(hasher.digest().to_le_bytes())
}
