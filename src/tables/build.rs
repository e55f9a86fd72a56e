//! Building a pattern's table: a sweep from its goals, whose distances are then packed.

use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32};

use super::file::{Header, Image};
use super::fingerprint::rank_out_of_range;
use super::sweep::{Cell, Cells, STRETCH, Sweep, queue_bytes};
use crate::puzzle::abstraction::{Merge, Pattern};
use crate::run::{Budget, Error, Halt, Lease};

/// The memory that building takes beside the table, unless distances pass a byte.
pub(super) fn working_bytes(pattern: &Pattern) -> u64 {
    let merged = pattern.merge.as_ref().map_or(0, |merge| merge.entries);
    let swept = pattern.ranks().saturating_add(queue_bytes(pattern.ranks()));
    swept.saturating_add(merged)
}

pub(super) struct Build<'a> {
    pub pattern: &'a Pattern,
    pub key: u128,
    /// Which distance an entry keeps, of the ranks that are merged into it. Only the least is a
    /// lower bound, but an audit compares that with the greatest.
    pub keeps_greatest: bool,
    /// What the progress bar says.
    pub label: &'a str,
    pub budget: &'a Budget,
}

impl<'a> Build<'a> {
    /// Sweeps with the narrowest cells that hold the distances. `lease` claims the table's memory.
    pub fn run(&self, lease: &mut Lease) -> Result<Image, Halt> {
        let pattern = self.pattern;
        let sweep = Sweep::new(pattern, self.label, self.budget);
        let mut bytes = Cells::<AtomicU8>::unreached(pattern.ranks(), self.budget)?;
        for goal in pattern.space.goals() {
            let cell = bytes.cells.get_mut(goal as usize);
            cell.ok_or_else(|| rank_out_of_range(pattern, goal))?.set(0);
        }
        let Some(distance) = sweep.settle(&bytes.cells, 0)? else {
            return self.pack(bytes, lease);
        };
        let shorts = bytes.widen::<AtomicU16>()?;
        let Some(distance) = sweep.settle(&shorts.cells, distance)? else {
            return self.pack(shorts, lease);
        };
        // Distances beyond even these are cut short, which leaves them lower bounds.
        let words = shorts.widen::<AtomicU32>()?;
        sweep.settle(&words.cells, distance)?;
        self.pack(words, lease)
    }

    fn merge<C: Cell>(&self, by_rank: Cells<'a, C>, merge: &Merge) -> Result<Cells<'a, C>, Halt> {
        let mut merged = Cells::<C>::unreached(merge.entries, self.budget)?;
        let mut stray = None;
        by_rank.for_each_reached(|rank, distance| {
            let entry = (merge.entry_of)(rank as u64);
            let Some(cell) = merged.cells.get_mut(entry as usize) else {
                return stray = Some((rank, entry));
            };
            cell.set(match cell.get() {
                held if self.keeps_greatest && held != C::UNREACHED => held.max(distance),
                held => held.min(distance),
            });
        })?;
        match stray {
            None => Ok(merged),
            Some((rank, entry)) => Err(Halt::Failed(Error::broken_contract(format!(
                "the pattern `{}` merges rank {rank} into entry {entry}, but has {} entries",
                self.pattern.name, merge.entries
            )))),
        }
    }

    fn pack<C: Cell>(&self, mut cells: Cells<'a, C>, lease: &mut Lease) -> Result<Image, Halt> {
        if let Some(merge) = &self.pattern.merge {
            cells = self.merge(cells, merge)?;
        }
        let mut greatest = 1;
        cells.for_each_reached(|_, distance| greatest = greatest.max(distance))?;
        let header = Header {
            bits: greatest.ilog2() + 1,
            entries: cells.cells.len() as u64,
            key: self.key,
            name: self.pattern.name.clone(),
        };
        let bits = header.bits as usize;
        let mut image = Image::new(header, lease)?;
        // A stretch is a whole number of bytes at any width.
        for (index, stretch) in cells.cells.chunks(STRETCH).enumerate() {
            self.budget.poll()?;
            let bytes = &mut image.distances_mut()[index * (STRETCH / 8 * bits)..];
            let (mut at, mut pending, mut pending_bits) = (0, 0u64, 0);
            for cell in stretch {
                // Where no goal can be reached any value is a lower bound, and this one is consistent.
                pending |= u64::from(cell.get().min(greatest)) << pending_bits;
                pending_bits += bits;
                bytes[at..at + 8].copy_from_slice(&pending.to_le_bytes());
                at += pending_bits / 8;
                pending >>= pending_bits / 8 * 8;
                pending_bits %= 8;
            }
        }
        image.seal(self.budget)?;
        Ok(image)
    }
}
