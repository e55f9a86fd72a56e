//! A pattern's key, from what it says and what it does.
//!
//! The key digests the pattern's name and rules, the moves into the states nearest the goals, and
//! those along a random walk from there. That keeps most tables apart, but proves nothing about
//! the moves that it misses. Stored tables are named by it, so changing it orphans them.

use std::any::TypeId;
use std::collections::{HashMap, HashSet};
use std::sync::{LazyLock, Mutex};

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
    let description = (
        pattern.code,
        pattern.name.clone(),
        pattern.rules,
        pattern.entries(),
    );
    let known = lock(&KNOWN).get(&description).copied();
    let found = known.map_or_else(|| fingerprint(pattern, budget), Ok)?;
    lock(&KNOWN).insert(description, found);
    Ok(found)
}

fn fingerprint(pattern: &Pattern, budget: &Budget) -> Result<Fingerprint, Halt> {
    let mut walk = Walk {
        pattern,
        budget,
        digest: Xxh3Default::new(),
        edges: Vec::new(),
        visits: 0,
        edges_seen: 0,
        next_poll: 0,
    };
    walk.digest.update(pattern.name.as_bytes());
    walk.digest.update(&pattern.rules.to_le_bytes());
    let mut near = pattern.space.goals();
    near.sort_unstable();
    near.dedup();
    for &number in [pattern.ranks(), pattern.entries()].iter().chain(&near) {
        walk.digest.update(&number.to_le_bytes());
    }
    near.truncate(STATES);
    let mut seen: HashSet<u64> = near.iter().copied().collect();
    let mut visited = 0;
    while visited < near.len() {
        let before = walk.visit(near[visited])?.iter().map(|edge| edge.from);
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
            rank = match walk.visit(rank)? {
                [] => near[pick(STATES)],
                edges => edges[pick(edges.len())].from,
            };
        }
    }
    Ok(Fingerprint {
        key: walk.digest.digest128(),
        branching: walk.edges_seen.div_ceil(walk.visits.max(1)),
        is_conclusive: pattern.is_determined_by_rules || near.len() < STATES,
    })
}

struct Walk<'a> {
    pattern: &'a Pattern,
    budget: &'a Budget,
    digest: Xxh3Default,
    edges: Vec<Edge>,
    visits: u64,
    edges_seen: u64,
    next_poll: u64,
}

impl Walk<'_> {
    fn visit(&mut self, rank: u64) -> Result<&[Edge], Halt> {
        if rank >= self.pattern.ranks() {
            return Err(rank_out_of_range(self.pattern, rank).into());
        }
        if self.visits + self.edges_seen >= self.next_poll {
            self.next_poll = self.visits + self.edges_seen + MOVES_A_POLL;
            self.budget.poll()?;
        }
        self.pattern.edges_into(&[rank], &mut self.edges);
        // The order of the moves changes no distance.
        self.edges
            .sort_unstable_by_key(|edge| (edge.from, edge.cost));
        self.visits += 1;
        self.edges_seen += self.edges.len() as u64;
        let merge = self.pattern.merge.as_ref();
        let entry = merge.map_or(rank, |merge| (merge.entry_of)(rank));
        let moves = self.edges.iter().map(|edge| [edge.from, edge.cost.into()]);
        for pair in [[entry, self.edges.len() as u64]].into_iter().chain(moves) {
            self.digest
                .update(pair.map(u64::to_le_bytes).as_flattened());
        }
        Ok(&self.edges)
    }
}

pub(super) fn rank_out_of_range(pattern: &Pattern, rank: u64) -> Error {
    let (name, size) = (&pattern.name, pattern.ranks());
    Error::broken_contract(format!(
        "the pattern `{name}` gives a state rank {rank}, but its ranking's size is {size}"
    ))
}
