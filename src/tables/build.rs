//! Building a pattern's table, and verifying a stored one against the pattern's moves.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use super::file::{Draft, Header, Image};
use super::sweep::{self, Cell, Cells, STRETCH, Swept};
use crate::puzzle::Cost;
use crate::puzzle::abstraction::{Distances, Merge, Pattern};
use crate::run::{Budget, Error, Halt, Lease, StopReason};

/// Ranks that a thread verifies at a time, and moves that it compares together.
const RANKS_A_TURN: u64 = 4096;
const MOVES_A_BATCH: usize = 1024;

/// Which distance an entry keeps, of the ranks that are merged into it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keep {
    Least,
    /// No lower bound, but what an audit compares the least with.
    Greatest,
}

pub(super) struct Request<'a> {
    pub pattern: &'a Pattern,
    pub key: u128,
    pub keep: Keep,
    /// What the progress bar says.
    pub label: &'a str,
}

/// The memory that building takes beside the table, unless distances pass a byte.
pub(super) fn working_bytes(pattern: &Pattern) -> u64 {
    let merged = pattern.merge.as_ref().map_or(0, |merge| merge.entries);
    sweep::working_bytes(pattern.ranks()).saturating_add(merged)
}

/// Builds the table, and adds its size to `lease`.
pub(super) fn build(request: &Request, budget: &Budget, lease: &mut Lease) -> Result<Image, Halt> {
    let image =
        sweep::sweep(request.pattern, request.label, budget).and_then(|swept| match swept {
            Swept::Bytes(cells) => pack(cells, request, budget, lease),
            Swept::Shorts(cells) => pack(cells, request, budget, lease),
            Swept::Words(cells) => pack(cells, request, budget, lease),
        });
    budget.show_task(None);
    image
}

fn merge<'a, C: Cell>(
    by_rank: Cells<'a, C>,
    merge: &Merge,
    request: &Request,
    budget: &'a Budget,
) -> Result<Cells<'a, C>, Halt> {
    let mut merged = Cells::<C>::unreached(merge.entries, budget)?;
    let mut stray = None;
    by_rank.for_each_reached(budget, |rank, distance| {
        let entry = (merge.entry_of)(rank as u64);
        let Some(cell) = merged.cells.get_mut(entry as usize) else {
            return stray = Some((rank, entry));
        };
        cell.set(match (request.keep, cell.get()) {
            (Keep::Greatest, held) if held != C::UNREACHED => held.max(distance),
            (_, held) => held.min(distance),
        });
    })?;
    match stray {
        None => Ok(merged),
        Some((rank, entry)) => Err(Halt::Failed(Error::broken_contract(format!(
            "the pattern `{}` merges rank {rank} into entry {entry}, but has {} entries",
            request.pattern.name, merge.entries
        )))),
    }
}

fn pack<'a, C: Cell>(
    mut cells: Cells<'a, C>,
    request: &Request,
    budget: &'a Budget,
    lease: &mut Lease,
) -> Result<Image, Halt> {
    if let Some(how) = &request.pattern.merge {
        cells = merge(cells, how, request, budget)?;
    }
    let mut greatest = 1;
    cells.for_each_reached(budget, |_, distance| greatest = greatest.max(distance))?;
    let header = Header {
        bits: greatest.ilog2() + 1,
        entries: cells.cells.len() as u64,
        key: request.key,
        name: request.pattern.name.clone(),
    };
    lease.resize(lease.bytes() + header.file_bytes())?;
    let bits = header.bits as usize;
    let mut draft = Draft::new(header)?;
    // A stretch is a whole number of bytes at any width.
    for (index, stretch) in cells.cells.chunks(STRETCH).enumerate() {
        budget.poll()?;
        let bytes = &mut draft.distances_mut()[index * (STRETCH / 8 * bits)..];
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
    Ok(draft.seal(budget)?)
}

/// Whether `stored` is still the table of the pattern, whose moves may have changed since.
pub(super) fn verify(request: &Request, stored: &Image, budget: &Budget) -> Result<bool, Halt> {
    // A merged table no longer holds the distances that the moves could be compared with.
    if request.pattern.merge.is_some() {
        return Ok(build(request, budget, &mut budget.lease_mapped())?.bytes() == stored.bytes());
    }
    // A stale table can hold the rank of what is no state any more, on which a puzzle may panic.
    let verdict = catch_unwind(AssertUnwindSafe(|| {
        agrees_with_moves(request, stored.distances(), budget)
    }));
    budget.show_task(None);
    Ok(verdict.unwrap_or(Ok(false))?)
}

/// No estimate is too high if the goals are at 0, and no move lowers a distance by more than it
/// costs. Each distance must also be attained by some move, or a new table would be better.
fn agrees_with_moves(
    request: &Request,
    table: Distances<'_>,
    budget: &Budget,
) -> Result<bool, StopReason> {
    let (pattern, ranks) = (request.pattern, request.pattern.ranks());
    let distance = |rank| table.get(rank).unwrap_or(Cost::MAX);
    let stretches = || {
        let firsts = (0..ranks).step_by(STRETCH);
        firsts.map(|first| first..ranks.min(first + STRETCH as u64))
    };
    // This value also stands for "unreached", and no move into it can be too cheap.
    let mut greatest = 1;
    for stretch in stretches() {
        budget.poll()?;
        greatest = stretch.map(distance).fold(greatest, Cost::max);
    }

    let mut lease = budget.lease();
    lease.resize(ranks / 8)?;
    let attained = Vec::from_iter((0..ranks.div_ceil(64)).map(|_| AtomicU64::new(0)));
    let is_attained =
        |rank: u64| attained[rank as usize / 64].load(Relaxed) >> (rank % 64) & 1 == 1;
    let is_stale = AtomicBool::new(false);
    let compare = |(rank, offered): (u64, Cost)| {
        if distance(rank) > offered {
            is_stale.store(true, Relaxed);
        } else if distance(rank) == offered && !is_attained(rank) {
            attained[rank as usize / 64].fetch_or(1 << (rank % 64), Relaxed);
        }
    };
    for goal in pattern.space.goals() {
        compare((goal, 0));
    }

    let taken = AtomicU64::new(0);
    let threads = budget.threads().min((ranks / RANKS_A_TURN / 16) as usize);
    budget.in_parallel(threads, &|| {
        let (mut edges, mut offers) = (Vec::new(), Vec::new());
        while let first = taken.fetch_add(RANKS_A_TURN, Relaxed)
            && first < ranks
            && !is_stale.load(Relaxed)
        {
            budget.poll()?;
            budget.show_task(Some((request.label, first, ranks)));
            for rank in first..ranks.min(first + RANKS_A_TURN) {
                let to_goal = distance(rank);
                if to_goal < greatest {
                    pattern.edges_into(&[rank], &mut edges);
                    offers
                        .extend((edges.iter()).map(|it| (it.from, to_goal + Cost::from(it.cost))));
                }
                // Comparing many at once lets the cache misses overlap.
                if offers.len() >= MOVES_A_BATCH {
                    budget.poll()?;
                    offers.drain(..).for_each(compare);
                }
            }
        }
        offers.into_iter().for_each(compare);
        Ok(())
    })?;

    for mut stretch in stretches() {
        budget.poll()?;
        if stretch.any(|rank| distance(rank) < greatest && !is_attained(rank)) {
            return Ok(false);
        }
    }
    Ok(!is_stale.into_inner())
}
