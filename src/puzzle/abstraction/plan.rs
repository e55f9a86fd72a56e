//! Which tables to build, how their distances combine, and how a look-up reads them.

use std::fmt;

use super::pattern::Pattern;
use super::perimeter::Perimeter;
use crate::puzzle::Cost;

/// The tables of one puzzle. A state's estimate is the greatest of the plan's [sums](Self::sum),
/// its [perimeter](Self::perimeter) and the puzzle's own heuristic.
pub struct Plan<S> {
    room: u64,
    pub(crate) patterns: Vec<Pattern>,
    pub(crate) sums: Vec<Box<LookUp<S>>>,
    /// For each sum, whether each real move is a move, or no move, in each of its look-ups.
    pub(crate) follow_moves: Vec<bool>,
    pub(crate) perimeter: Option<Perimeter<S>>,
    /// These two speak of all the tables together.
    pub(crate) entries: u64,
    pub(crate) is_consistent: bool,
}

pub(crate) type LookUp<S> = dyn Fn(&S, &mut Sum<'_>) + Send + Sync;

/// Names one of a [`Plan`]'s tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Table(pub(crate) usize);

impl<S> Plan<S> {
    pub(crate) fn new(room: u64) -> Self {
        Self {
            room,
            patterns: Vec::new(),
            sums: Vec::new(),
            follow_moves: Vec::new(),
            perimeter: None,
            entries: 0,
            is_consistent: true,
        }
    }

    /// How many entries the tables may have in all. A plan with more is not built.
    ///
    /// This is the memory for tables, at a byte an entry. An entry really takes the bits that its
    /// table's greatest distance needs, so use half as many where distances pass 255.
    pub fn room(&self) -> u64 {
        self.room
    }

    /// Asks for a table of the distances in `pattern`. Any number of look-ups may share it.
    pub fn table(&mut self, pattern: Pattern) -> Table {
        self.entries = self.entries.saturating_add(pattern.entries);
        self.is_consistent &= pattern.merge.is_none();
        self.patterns.push(pattern);
        Table(self.patterns.len() - 1)
    }

    /// Adds an estimate: the total of the distances that `look_up` [adds](Sum::add) for a state.
    ///
    /// A look-up must take each goal to a goal of its pattern, and each move to a move of its
    /// pattern or to none. Together, the look-ups of one sum must charge no more for a move than
    /// it really costs. Tables that would charge twice each get a sum of their own.
    pub fn sum(&mut self, look_up: impl Fn(&S, &mut Sum<'_>) + Send + Sync + 'static) {
        self.sums.push(Box::new(look_up));
        self.follow_moves.push(true);
    }

    /// Adds an estimate as [`sum`](Self::sum) does, promising only that it never overestimates.
    ///
    /// This allows looking up another state that is as far from the goal, such as the inverse of
    /// a permutation. The estimates are no longer consistent.
    pub fn admissible_sum(&mut self, look_up: impl Fn(&S, &mut Sum<'_>) + Send + Sync + 'static) {
        self.is_consistent = false;
        self.sums.push(Box::new(look_up));
        self.follow_moves.push(false);
    }

    /// Adds an estimate from the states near the goals, in place of any earlier one. It grows into
    /// the room that the patterns leave. The estimates are no longer consistent.
    pub fn perimeter(&mut self, perimeter: Perimeter<S>) {
        self.is_consistent = false;
        self.perimeter = Some(perimeter);
    }

    /// What one of the sums looks up for `state`. No table is read.
    pub(crate) fn entries_of(&self, number: usize, state: &S) -> Vec<(Table, u64)> {
        let mut sum = Sum::new(&[], 0);
        self.sums[number](state, &mut sum);
        sum.strays
    }
}

impl<S> fmt::Debug for Plan<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Plan")
            .field("room", &self.room)
            .field("patterns", &self.patterns)
            .field("perimeter", &self.perimeter)
            .finish_non_exhaustive()
    }
}

/// The running total of one state's look-ups.
#[derive(Debug)]
pub struct Sum<'a> {
    tables: &'a [Distances<'a>],
    pub(crate) total: Cost,
    /// Entries that are left out of the total, to be read later, for as long as there is room.
    pub(crate) postponed: Vec<Entry<'a>>,
    /// The look-ups that fell outside the tables.
    strays: Vec<(Table, u64)>,
}

impl<'a> Sum<'a> {
    /// A sum that postpones up to `room` entries.
    #[inline(always)]
    pub(crate) fn new(tables: &'a [Distances<'a>], room: usize) -> Self {
        Self {
            tables,
            total: 0,
            postponed: Vec::with_capacity(room),
            strays: Vec::new(),
        }
    }

    #[cold]
    fn add_stray(&mut self, table: Table, entry: u64) {
        self.strays.push((table, entry));
    }

    /// Adds the distance of the pattern's state that is ranked `entry`.
    ///
    /// An entry outside the table adds nothing, and `check` reports it.
    #[inline(always)]
    pub fn add(&mut self, table: Table, entry: u64) {
        match self.tables.get(table.0).and_then(|it| it.locate(entry)) {
            Some(entry) if self.postponed.len() < self.postponed.capacity() => {
                self.postponed.push(entry)
            }
            Some(entry) => self.total += entry.read(),
            None => self.add_stray(table, entry),
        }
    }
}

/// A built table: entries packed from the lowest bit of the first byte.
///
/// Every entry takes as many bits as the table's greatest distance needs. One unaligned load, a
/// shift and a mask read any width without a branch, so the last entry is followed by padding.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Distances<'a> {
    pub bytes: &'a [u8],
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
    pub word: &'a [u8; 8],
    shift: u32,
    mask: u32,
}

impl Entry<'_> {
    #[inline(always)]
    pub fn read(self) -> Cost {
        u64::from_le_bytes(*self.word) >> self.shift & u64::from(self.mask)
    }
}
