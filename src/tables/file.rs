//! A table as bytes, which are the same in memory and on disk.
//!
//! Numbers are little-endian. A later version may change the layout only by raising [`VERSION`],
//! and still reading this one. A file is read and never mapped, so that whatever then happens to
//! it cannot reach a search.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;

use memmap2::MmapMut;
use xxhash_rust::xxh3::Xxh3Default;

use crate::puzzle::abstraction::Distances;
use crate::run::{Budget, Error, Halt, Lease, StopReason, lock};

const MAGIC: &[u8; 8] = b"PSTABLE\n";
const VERSION: u32 = 1;
const NAME_BYTES: usize = 88;
const HEADER_BYTES: usize = 40 + NAME_BYTES;
const CHECKSUM_BYTES: usize = 8;

/// Bytes that are read, summed or written between two looks at the limits.
pub(super) const PORTION: usize = 2 << 20;

/// Less than this is read sooner than a thread starts.
const BYTES_A_THREAD: usize = 8 << 20;

/// The smallest page of memory that any system has.
const PAGE: usize = 4096;

/// The two faults of a file that may be anything at all, and so is not ours to remove.
pub(super) const UNREADABLE: &str = "cannot be read";
pub(super) const NOT_A_TABLE: &str = "is not a table";

pub(super) struct Header {
    pub bits: u32,
    pub entries: u64,
    pub key: u128,
    pub name: String,
}

impl Header {
    /// A file's header, and all of its bytes to read. The error says what is wrong with the file.
    pub fn open(path: &Path) -> Result<(Self, impl Read), &'static str> {
        let mut file = File::open(path).map_err(|_| UNREADABLE)?;
        let length = file.metadata().map_err(|_| UNREADABLE)?.len();
        let mut bytes = [0; HEADER_BYTES];
        let present = length.min(HEADER_BYTES as u64) as usize;
        file.read_exact(&mut bytes[..present])
            .map_err(|_| UNREADABLE)?;
        if !bytes.starts_with(MAGIC) {
            return Err(NOT_A_TABLE);
        }
        let number = |from: usize, to: usize| {
            let digits = bytes[from..to].iter();
            digits.rfold(0, |number, &byte| number << 8 | u128::from(byte))
        };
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
        if !(1..=32).contains(&header.bits) || length != file_bytes(header.entries, header.bits) {
            return Err("has the wrong length");
        }
        Ok((header, Cursor::new(bytes).chain(file)))
    }
}

/// A word of padding follows the entries.
fn file_bytes(entries: u64, bits: u32) -> u64 {
    entries.saturating_mul(bits.into()) / 8 + (HEADER_BYTES + 8 + CHECKSUM_BYTES) as u64
}

/// A whole table. Its pages bypass the allocator, since it outlives the search that made it, and
/// must count towards the memory limit of each search that uses it.
pub(super) struct Image {
    pub map: MmapMut,
    entries: u64,
    bits: u32,
}

/// A table that was just made or read, with the claim on its memory.
pub(super) type Fresh<'a> = Result<(Image, Lease<'a>), Halt>;

impl Image {
    /// A table of zeros, to be written and then [sealed](Self::seal).
    pub fn zeroed<'a>(name: &str, entries: u64, bits: u32, budget: &'a Budget) -> Fresh<'a> {
        let length = file_bytes(entries, bits);
        let mut lease = budget.lease_mapped();
        lease.resize(length)?;
        let length = usize::try_from(length).map_err(|_| StopReason::Memory)?;
        let mut map = MmapMut::map_anon(length).map_err(|_| StopReason::Memory)?;
        // Only advice: look-ups are scattered, and large pages spare them a miss each.
        #[cfg(target_os = "linux")]
        map.advise(memmap2::Advice::HugePage).ok();
        let name = &name[..name.floor_char_boundary(NAME_BYTES)];
        map[..8].copy_from_slice(MAGIC);
        map[8..12].copy_from_slice(&VERSION.to_le_bytes());
        map[12..16].copy_from_slice(&bits.to_le_bytes());
        map[16..24].copy_from_slice(&entries.to_le_bytes());
        map[40..][..name.len()].copy_from_slice(name.as_bytes());
        Ok((Self { map, entries, bits }, lease))
    }

    /// Reads the table of this `key`. A failure says what is wrong with the file.
    ///
    /// Each portion gets its pages, is read, and is summed while it is still in the processor's
    /// cache. A thread locks the next step before it leaves the last, so the three steps overlap
    /// and yet the portions stay in order.
    pub fn read<'a>(path: &Path, key: u128, budget: &'a Budget) -> Fresh<'a> {
        let refuse = |fault: &str| Halt::Failed(Error::invalid(fault));
        let (header, file) = Header::open(path).map_err(refuse)?;
        if header.key != key {
            return Err(refuse("belongs to another pattern"));
        }
        let (mut image, lease) = Self::zeroed(&header.name, header.entries, header.bits, budget)?;
        let end = image.map.len() - CHECKSUM_BYTES;
        let (body, checksum) = image.map.split_at_mut(end);
        let portions = Mutex::new(body.chunks_mut(PORTION));
        let file = Mutex::new(file);
        let hasher = Mutex::new(Xxh3Default::new());
        budget.in_parallel(budget.threads().min(end / BYTES_A_THREAD).min(3), &|| {
            loop {
                budget.poll()?;
                let mut portions = lock(&portions);
                let Some(portion) = portions.next() else {
                    return Ok(());
                };
                portion.iter_mut().step_by(PAGE).for_each(|byte| *byte = 1);
                let mut file = lock(&file);
                drop(portions);
                // A failure shows below, when the checksum is read or compared.
                file.read_exact(portion).ok();
                let mut hasher = lock(&hasher);
                drop(file);
                hasher.update(portion);
            }
        })?;
        if lock(&file).read_exact(checksum).is_err() {
            return Err(refuse("is cut short"));
        } else if *checksum != lock(&hasher).digest().to_le_bytes() {
            return Err(refuse("fails its checksum"));
        }
        Ok((image, lease))
    }

    /// Writes the key and the checksum.
    pub fn seal(&mut self, key: u128, budget: &Budget) -> Result<(), StopReason> {
        self.map[24..40].copy_from_slice(&key.to_le_bytes());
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

    pub fn distances(&self) -> Distances<'_> {
        Distances::new(&self.map[HEADER_BYTES..], self.entries, self.bits)
    }

    pub fn distances_mut(&mut self) -> &mut [u8] {
        &mut self.map[HEADER_BYTES..]
    }

    /// The entries of a table that has a bit for each, 64 to a word.
    #[inline]
    pub fn words(&self) -> &[[u8; 8]] {
        &self.map[HEADER_BYTES..].as_chunks().0[..(self.entries / 64) as usize]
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
