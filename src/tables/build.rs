//! Building a pattern's table: Dijkstra's algorithm backwards from its goals, on every core.
//!
//! Each rank has a cell that holds the least distance found so far, and all the states at one
//! distance are expanded together. Cells start as single bytes, and are widened only if some
//! distance outgrows them.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU16, AtomicU32, AtomicU64, AtomicUsize};

use super::file::{Fresh, Image};
use super::fingerprint::rank_out_of_range;
use crate::puzzle::abstraction::{Edge, Merge, Pattern};
use crate::run::{Budget, Error, Halt, StopReason, lock};
use crate::store::LeasedVec;

/// Ranks in a block, and blocks that a thread takes at a time.
const BLOCK: usize = 128;
const SHARE: usize = 32;

/// The most states that are expanded between two looks at the limits, and about the most moves.
const BATCH: usize = 128;
const MOVES_A_BATCH: usize = 1 << 14;

/// Cells that are copied or read between two looks at the limits.
const STRETCH: usize = 1 << 20;

trait Cell: Sync + Sized {
    /// The value of a rank that no goal has been reached from.
    const UNREACHED: u32;

    type Wider: Cell;

    fn new(distance: u32) -> Self;
    fn get(&self) -> u32;
    /// Whether this call was the one that brought the cell down to `distance`.
    fn lower(&self, distance: u32) -> bool;
}

macro_rules! cells {
    ($($atomic:ident of $plain:ident then $wider:ident),*) => {$(
        impl Cell for $atomic {
            const UNREACHED: u32 = $plain::MAX as u32;

            type Wider = $wider;

            #[inline(always)]
            fn new(distance: u32) -> Self {
                $atomic::new(distance as $plain)
            }
            #[inline(always)]
            fn get(&self) -> u32 {
                self.load(SeqCst).into()
            }
            #[inline(always)]
            fn lower(&self, distance: u32) -> bool {
                u32::from(self.fetch_min(distance as $plain, SeqCst)) > distance
            }
        }
    )*};
}
// Distances beyond even the widest are cut short, which leaves them lower bounds.
cells! {
    AtomicU8 of u8 then AtomicU16,
    AtomicU16 of u16 then AtomicU32,
    AtomicU32 of u32 then AtomicU32
}

/// A block of the queue nearly always takes at most its `due`, and a place in each of two lists.
fn queue_bytes(ranks: u64) -> u64 {
    ranks / BLOCK as u64 * 32
}

/// The memory that building takes beside the table, unless distances pass a byte.
pub(super) fn working_bytes(pattern: &Pattern) -> u64 {
    let merged = pattern.merge.as_ref().map_or(0, |_| pattern.entries);
    let swept = pattern.ranks.saturating_add(queue_bytes(pattern.ranks));
    swept.saturating_add(merged)
}

/// Builds a table under a progress bar that says `label`.
///
/// Of the ranks that are merged into an entry, only the least distance is a lower bound. An audit
/// compares that with a table that `keeps_greatest`.
pub(super) fn build_table<'a>(
    pattern: &Pattern,
    label: &str,
    keeps_greatest: bool,
    budget: &'a Budget,
) -> Fresh<'a> {
    let build = Build {
        pattern,
        label,
        keeps_greatest,
        budget,
        expanded: AtomicU64::new(0),
    };
    let cells = build.unreached::<AtomicU8>(pattern.ranks)?;
    for goal in pattern.space.goals() {
        let stray = || rank_out_of_range(pattern, goal);
        cells.get(goal as usize).ok_or_else(stray)?.lower(0);
    }
    let table = build.finish(cells, 0);
    budget.show_task(None);
    table
}

struct Build<'a, 'p> {
    pattern: &'p Pattern,
    label: &'p str,
    keeps_greatest: bool,
    budget: &'a Budget,
    expanded: AtomicU64,
}

impl<'a> Build<'a, '_> {
    fn unreached<C: Cell>(&self, count: u64) -> Result<LeasedVec<'a, C>, StopReason> {
        let count = usize::try_from(count).map_err(|_| StopReason::Memory)?;
        let mut cells = LeasedVec::new(self.budget);
        cells.reserve(count)?;
        while cells.len() < count {
            self.budget.poll()?;
            for _ in 0..STRETCH.min(count - cells.len()) {
                cells.push_reserved(C::new(C::UNREACHED));
            }
        }
        Ok(cells)
    }

    /// Calls `visit` with the index and the distance of each cell that has one.
    fn scan<C: Cell>(&self, cells: &[C], mut visit: impl FnMut(usize, u32)) -> Result<(), Halt> {
        for (stretch, cells) in cells.chunks(STRETCH).enumerate() {
            self.budget.poll()?;
            for (distance, index) in cells.iter().map(C::get).zip(stretch * STRETCH..) {
                if distance != C::UNREACHED {
                    visit(index, distance);
                }
            }
        }
        Ok(())
    }

    /// Goes on from the distance `first`, in the narrowest cells that hold the distances.
    fn finish<C: Cell>(&self, mut cells: LeasedVec<'a, C>, first: u32) -> Fresh<'a> {
        if let Some(distance) = self.settle(&cells, first)? {
            let mut wide = self.unreached::<C::Wider>(self.pattern.ranks)?;
            self.scan(&cells, |rank, distance| wide[rank] = Cell::new(distance))?;
            drop(cells);
            return self.finish(wide, distance);
        }
        if let Some(entry_of) = &self.pattern.merge {
            cells = self.merge(&cells, entry_of)?;
        }
        self.pack(&cells)
    }

    /// Expands every state at `first` or beyond. If the cells prove too narrow, it returns the
    /// distance to go on from.
    fn settle<C: Cell>(&self, cells: &[C], first: u32) -> Result<Option<u32>, Halt> {
        let mut for_queue = self.budget.lease();
        for_queue.resize(queue_bytes(self.pattern.ranks))?;
        let queue = BlockQueue::new(cells.len().div_ceil(BLOCK), first);
        while let Some((distance, blocks)) = queue.next() {
            let level = Level {
                build: self,
                cells,
                queue: &queue,
                distance,
                taken: AtomicUsize::new(0),
                outgrown: AtomicBool::new(false),
                stray_rank: AtomicU64::new(0),
            };
            let threads = self.budget.threads().min(blocks.len() / (2 * SHARE));
            self.budget.in_parallel(threads, &|| level.work(&blocks))?;
            match level.stray_rank.into_inner() {
                0 if level.outgrown.into_inner() => return Ok(Some(distance)),
                0 => {}
                rank => return Err(rank_out_of_range(self.pattern, rank).into()),
            }
        }
        Ok(None)
    }

    fn count_expanded(&self, states: u64) {
        let total = self.pattern.entries;
        let done = total.min(self.expanded.fetch_add(states, Relaxed) + states);
        self.budget.show_task(Some((self.label, done, total)));
    }

    fn merge<C: Cell>(&self, by_rank: &[C], entry_of: &Merge) -> Result<LeasedVec<'a, C>, Halt> {
        let Pattern { name, entries, .. } = self.pattern;
        let mut merged = self.unreached::<C>(*entries)?;
        let mut stray = None;
        self.scan(by_rank, |rank, distance| {
            let entry = entry_of(rank as u64);
            let Some(cell) = merged.get_mut(entry as usize) else {
                return stray = Some((rank, entry));
            };
            *cell = C::new(match cell.get() {
                held if self.keeps_greatest && held != C::UNREACHED => held.max(distance),
                held => held.min(distance),
            });
        })?;
        match stray {
            None => Ok(merged),
            Some((rank, entry)) => Err(Halt::Failed(Error::broken_contract(format!(
                "the pattern `{name}` merges rank {rank} into entry {entry}, but has {entries} entries"
            )))),
        }
    }

    fn pack<C: Cell>(&self, cells: &[C]) -> Fresh<'a> {
        let mut greatest = 1;
        self.scan(cells, |_, distance| greatest = greatest.max(distance))?;
        let bits = greatest.ilog2() as usize + 1;
        let Pattern { name, entries, .. } = self.pattern;
        let (mut image, lease) = Image::zeroed(name, *entries, bits as u32, self.budget)?;
        // A stretch is a whole number of bytes at any width.
        for (index, stretch) in cells.chunks(STRETCH).enumerate() {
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
        Ok((image, lease))
    }
}

/// The expansion of every state at one distance.
struct Level<'a, C> {
    build: &'a Build<'a, 'a>,
    cells: &'a [C],
    queue: &'a BlockQueue,
    distance: u32,
    /// How many shares of the blocks have been handed out.
    taken: AtomicUsize,
    outgrown: AtomicBool,
    /// A rank beyond the last cell, or 0.
    stray_rank: AtomicU64,
}

impl<C: Cell> Level<'_, C> {
    fn work(&self, blocks: &[usize]) -> Result<(), StopReason> {
        let (mut ranks, mut edges, mut unqueued) = (Vec::new(), Vec::new(), Vec::new());
        let mut batch = 1;
        while let Some(share) = blocks.chunks(SHARE).nth(self.taken.fetch_add(1, Relaxed)) {
            self.build.budget.poll()?;
            for &block in share {
                if self.queue.claim(block, self.distance) {
                    self.scan(block, &mut ranks, &mut unqueued);
                }
            }
            if !ranks.is_empty() {
                self.build.count_expanded(ranks.len() as u64);
            }
            while !ranks.is_empty() {
                let rest = ranks.len().saturating_sub(batch);
                self.build.pattern.edges_into(&ranks[rest..], &mut edges);
                batch = (MOVES_A_BATCH * (ranks.len() - rest) / (edges.len() + 1)).clamp(1, BATCH);
                ranks.truncate(rest);
                self.relax(&mut edges, &mut ranks, &mut unqueued);
                self.build.budget.poll()?;
            }
            self.queue.submit(&mut unqueued);
        }
        Ok(())
    }

    /// Collects the block's states at this distance, and schedules it for its next.
    fn scan(&self, block: usize, ranks: &mut Vec<u64>, unqueued: &mut Unqueued) {
        let first = block * BLOCK;
        let cells = &self.cells[first..self.cells.len().min(first + BLOCK)];
        let (mut found, mut count) = ([0u8; BLOCK], 0);
        let beyond = self.distance + 1;
        let mut least_further = C::UNREACHED - beyond;
        for (offset, cell) in cells.iter().enumerate() {
            let distance = cell.get();
            found[count % BLOCK] = offset as u8;
            count += usize::from(distance == self.distance);
            // Nearer cells wrap around to something large.
            least_further = least_further.min(distance.wrapping_sub(beyond));
        }
        let rank_at = |&offset: &u8| (first + usize::from(offset)) as u64;
        ranks.extend(found[..count].iter().map(rank_at));
        if beyond + least_further != C::UNREACHED {
            self.queue.schedule(block, beyond + least_further, unqueued);
        }
    }

    /// Lowers the cells that `edges` come from. Those that get this very distance, by a free
    /// move, join `ranks`.
    fn relax(&self, edges: &mut [Edge], ranks: &mut Vec<u64>, unqueued: &mut Unqueued) {
        let distance_by = |edge: Edge| self.distance.saturating_add(edge.cost).min(u32::MAX - 1);
        // Sifting first, with no branch, lets the cache misses overlap.
        let mut kept = 0;
        for index in 0..edges.len() {
            let edge = edges[index];
            let Some(cell) = self.cells.get(edge.from as usize) else {
                return self.stray_rank.store(edge.from, Relaxed);
            };
            edges[kept] = edge;
            kept += usize::from(cell.get() > distance_by(edge).min(C::UNREACHED - 1));
        }
        for &edge in &edges[..kept] {
            let (rank, distance) = (edge.from as usize, distance_by(edge));
            if distance >= C::UNREACHED {
                self.outgrown.store(true, Relaxed);
            } else if self.cells[rank].lower(distance) {
                if distance == self.distance {
                    ranks.push(edge.from);
                } else {
                    self.queue.schedule(rank / BLOCK, distance, unqueued);
                }
            }
        }
    }
}

const NEVER: u32 = u32::MAX;

/// Which blocks of ranks hold states at which distance.
///
/// A queue of states would outgrow the table, and scanning the whole table for each distance would
/// crawl where distances run to thousands. A queue of blocks is small, and still hands out states
/// in the order of their ranks, which is kind to the processor's caches.
struct BlockQueue {
    /// For each block, no state in it that awaits expansion is nearer than this.
    due: Vec<AtomicU32>,
    blocks_by_distance: Mutex<BTreeMap<u32, Vec<usize>>>,
}

/// Distances and blocks that one thread has yet to [`submit`](BlockQueue::submit).
type Unqueued = Vec<(u32, usize)>;

impl BlockQueue {
    /// A queue with every block due at `distance`.
    fn new(blocks: usize, distance: u32) -> Self {
        let mut blocks_by_distance = BTreeMap::new();
        blocks_by_distance.insert(distance, (0..blocks).collect());
        Self {
            due: (0..blocks).map(|_| AtomicU32::new(distance)).collect(),
            blocks_by_distance: Mutex::new(blocks_by_distance),
        }
    }

    /// Makes sure that `block` is scanned at `distance` or before. Call it after writing the state,
    /// so that a scan under way either sees the state or leaves the block due.
    #[inline]
    fn schedule(&self, block: usize, distance: u32, unqueued: &mut Unqueued) {
        let due = &self.due[block];
        if due.load(SeqCst) > distance && due.fetch_min(distance, SeqCst) > distance {
            unqueued.push((distance, block));
        }
    }

    fn submit(&self, unqueued: &mut Unqueued) {
        let mut blocks_by_distance = lock(&self.blocks_by_distance);
        for (distance, block) in unqueued.drain(..) {
            blocks_by_distance.entry(distance).or_default().push(block);
        }
    }

    /// The least distance that is due, and its blocks in order.
    fn next(&self) -> Option<(u32, Vec<usize>)> {
        let (distance, mut blocks) = lock(&self.blocks_by_distance).pop_first()?;
        blocks.sort_unstable();
        Some((distance, blocks))
    }

    /// Takes `block` off the queue if it is still due at `distance`. The caller must then scan
    /// it, and schedule it again for the nearest state that is left.
    fn claim(&self, block: usize, distance: u32) -> bool {
        let due = &self.due[block];
        due.compare_exchange(distance, NEVER, SeqCst, SeqCst)
            .is_ok()
    }
}
