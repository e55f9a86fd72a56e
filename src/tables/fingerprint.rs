//! A pattern's key, from what it says and what it does.
//!
//! The key digests the pattern's name and rules, the moves into the states nearest the goals, and
//! those along a random walk from there. That keeps most tables apart, but proves nothing about
//! the moves that it misses. Stored tables are named by it, so changing it orphans them.

use std::any::{Any, TypeId};
use std::sync::{LazyLock, Mutex};

use hashbrown::{HashMap, HashSet};
use xxhash_rust::xxh3::Xxh3Default;

use crate::puzzle::abstraction::{Edge, Pattern};
use crate::run::{Budget, Error, Halt, lock};

/// How many states are visited near the goals, and again on the walk.
const STATES: usize = 8192;

/// Moves that are digested between two looks at the limits.
const MOVES_A_POLL: u64 = 1024;

#[derive(Clone, Copy)]
pub(super) struct Fingerprint {
    pub key: u128,
    /// How many moves lead into a typical state.
    pub branching: u64,
    /// Whether any table with this key is the right one: either the author says so, or the key
    /// digests every move.
    pub is_conclusive: bool,
}

/// A pattern's type, which stands for its code, with its name, its rules and its entries.
type Description = (TypeId, String, u128, u64);

static KNOWN: LazyLock<Mutex<HashMap<Description, Fingerprint>>> = LazyLock::new(Mutex::default);

/// The pattern's fingerprint, which is taken afresh unless its rules are known to decide it.
pub(super) fn fingerprint_of(pattern: &Pattern, budget: &Budget) -> Result<Fingerprint, Halt> {
    if !pattern.is_determined_by_rules {
        return fingerprint(pattern, budget);
    }
    let code = <dyn Any>::type_id(&*pattern.space);
    let description = (code, pattern.name.clone(), pattern.rules, pattern.entries);
    let known = lock(&KNOWN).get(&description).copied();
    let found = known.map_or_else(|| fingerprint(pattern, budget), Ok)?;
    lock(&KNOWN).insert(description, found);
    Ok(found)
}

fn fingerprint(pattern: &Pattern, budget: &Budget) -> Result<Fingerprint, Halt> {
    let mut digest = Xxh3Default::new();
    digest.update(pattern.name.as_bytes());
    digest.update(&pattern.rules.to_le_bytes());
    let mut near = pattern.space.goals();
    near.sort_unstable();
    near.dedup();
    for &number in [pattern.ranks, pattern.entries].iter().chain(&near) {
        digest.update(&number.to_le_bytes());
    }
    let (mut visits, mut moves, mut next_poll) = (0, 0, 0);
    let mut visit = |rank: u64, edges: &mut Vec<Edge>| -> Result<(), Halt> {
        if rank >= pattern.ranks {
            return Err(rank_out_of_range(pattern, rank).into());
        }
        if visits + moves >= next_poll {
            next_poll = visits + moves + MOVES_A_POLL;
            budget.poll()?;
        }
        pattern.edges_into(&[rank], edges);
        // The order of the moves changes no distance.
        edges.sort_unstable_by_key(|edge| (edge.from, edge.cost));
        visits += 1;
        moves += edges.len() as u64;
        let entry = pattern.merge.as_ref().map_or(rank, |merge| merge(rank));
        let pairs = edges.iter().map(|edge| [edge.from, edge.cost.into()]);
        for pair in [[entry, edges.len() as u64]].into_iter().chain(pairs) {
            digest.update(pair.map(u64::to_le_bytes).as_flattened());
        }
        Ok(())
    };

    near.truncate(STATES);
    let mut edges = Vec::new();
    let mut seen: HashSet<u64> = near.iter().copied().collect();
    let mut visited = 0;
    while visited < near.len() {
        visit(near[visited], &mut edges)?;
        let before = edges.iter().map(|edge| edge.from);
        let unseen = before.filter(|&rank| seen.insert(rank));
        near.extend(unseen.take(STATES - near.len()));
        visited += 1;
    }
    // If there were no more states than that, every move is in the digest already.
    if near.len() == STATES {
        let (mut rank, mut random) = (near[STATES - 1], 1u64);
        for _ in 0..STATES {
            // Knuth's MMIX generator: a crate's own could change its stream.
            random = random
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1);
            let pick = |count: usize| (random >> 33) as usize % count;
            visit(rank, &mut edges)?;
            rank = match &edges[..] {
                [] => near[pick(STATES)],
                edges => edges[pick(edges.len())].from,
            };
        }
    }
    Ok(Fingerprint {
        key: digest.digest128(),
        branching: moves.div_ceil(visits.max(1)),
        is_conclusive: pattern.is_determined_by_rules || near.len() < STATES,
    })
}

pub(super) fn rank_out_of_range(pattern: &Pattern, rank: u64) -> Error {
    let (name, size) = (&pattern.name, pattern.ranks);
    Error::broken_contract(format!(
        "the pattern `{name}` gives a state rank {rank}, but its ranking's size is {size}"
    ))
}
