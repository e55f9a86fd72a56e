//! Layers as bit tables over ranks: three bits a rank, and no hashing.
//!
//! The table of states seen does not change during a layer, so threads share it freely. A layer
//! is walked in the order of its ranks, which keeps its successors close together in memory, and
//! the successors are sifted in batches, without a branch that depends on the table.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use fixedbitset::FixedBitSet;

use super::gathered::Gathered;
use super::hashed::Hashed;
use super::trail::Trail;
use super::{Expansion, Graph, Paths, find_polling};
use crate::puzzle::Ranking;
use crate::run::{Budget, Error, Halt, Lease, Meter, StopReason};
use crate::store::{RankSet, WORD_BITS, ones};

pub(super) struct Ranked<'a, G, R> {
    graph: &'a G,
    ranking: &'a R,
    budget: &'a Budget,
    seen: FixedBitSet,
    newest: RankSet<'a>,
    next: RankSet<'a>,
    trail: Option<Trail<'a>>,
    _seen_lease: Lease<'a>,
}

/// Enough states to keep the loops long, and few enough that their successors stay in the cache.
const EXPANDED_TOGETHER: usize = 64;

impl<'a, G: Graph, R: Ranking<G::State>> Ranked<'a, G, R> {
    /// Takes over the layers of `hashed`, or returns `None` if the tables do not fit.
    pub fn from_hashed(
        graph: &'a G,
        ranking: &'a R,
        hashed: &Hashed<'a, G>,
        paths: Paths,
        budget: &'a Budget,
    ) -> Result<Option<Self>, Halt> {
        let table_bytes = RankSet::bytes_for(ranking.size());
        let labels_depths = paths == Paths::Wanted && graph.is_symmetric();
        let tables = if labels_depths { 5 } else { 3 };
        let Ok(size) = usize::try_from(ranking.size()) else {
            return Ok(None);
        };
        if !budget.has_room_for(table_bytes.saturating_mul(tables)) {
            return Ok(None);
        }
        let mut seen_lease = budget.lease();
        seen_lease.resize(table_bytes)?;
        let mut ranked = Self {
            graph,
            ranking,
            budget,
            seen: FixedBitSet::with_capacity(size),
            newest: RankSet::new(size, budget)?,
            next: RankSet::new(size, budget)?,
            trail: match paths {
                Paths::Wanted if labels_depths => Some(Trail::labels(size, budget)?),
                Paths::Wanted => Some(Trail::lists(budget)),
                Paths::Unwanted => None,
            },
            _seen_lease: seen_lease,
        };
        for depth in 0..hashed.layer_count() {
            // These first states also test the ranking, which could not fail visibly later.
            let is_misranked = |state: &&G::State| {
                let rank = ranking.rank(state);
                if rank >= ranking.size() || ranking.unrank(rank) != **state {
                    return true;
                }
                ranked.next.insert_all(&[rank as usize], true);
                false
            };
            if let Some(state) = find_polling(hashed.layer(depth), is_misranked, budget)? {
                let fault = format!("the rank of {state:?} is out of range or does not round-trip");
                return Err(Error::BrokenContract(fault).into());
            }
            ranked.finish_layer()?;
        }
        Ok(Some(ranked))
    }

    pub fn newest(&self) -> impl Iterator<Item = G::State> {
        self.newest
            .ranks()
            .map(|rank| self.ranking.unrank(rank as u64))
    }

    pub fn contains(&self, state: &G::State) -> bool {
        self.seen.contains(self.ranking.rank(state) as usize)
    }

    /// A state of the newest layer that `other` has seen too.
    pub fn meeting<H>(&self, other: &Ranked<'_, H, R>) -> Option<G::State> {
        let theirs = other.seen.as_slice();
        let shared = |(index, word)| ones(index, word & theirs.get(index)?).next();
        let rank = self.newest.used_words().find_map(shared)?;
        Some(self.ranking.unrank(rank as u64))
    }

    /// A state at `depth` with an arrow to `child`.
    pub fn parent(&self, child: &G::State, depth: usize) -> Result<Option<G::State>, StopReason> {
        match &self.trail {
            Some(Trail::Labels(labels)) => Ok(self.graph.find_neighbour(child, |state| {
                labels.may_lie_at(self.ranking.rank(state) as usize, depth)
            })),
            Some(Trail::Lists(lists)) => {
                let layer = lists.layer(depth).map(|rank| self.ranking.unrank(rank));
                find_polling(
                    layer,
                    |state| self.graph.has_arrow(state, child),
                    self.budget,
                )
            }
            None => Ok(None),
        }
    }

    /// Expands the newest layer.
    pub fn advance(&mut self, threads: usize) -> Expansion<G::State> {
        let blocks = self.newest.blocks();
        let step = Step {
            graph: self.graph,
            ranking: self.ranking,
            seen: &self.seen,
            next: &self.next,
            newest: &self.newest,
            blocks: &blocks,
            threads,
            next_run: AtomicUsize::new(0),
            added: AtomicU64::new(0),
            target: OnceLock::new(),
            stray_rank: OnceLock::new(),
        };
        let result = self
            .budget
            .in_parallel(threads, &|| step.work(&mut self.budget.meter()));
        let Step {
            added,
            stray_rank,
            target,
            ..
        } = step;
        drop(blocks);
        let added = added.into_inner();
        let target = match (stray_rank.into_inner(), target.into_inner()) {
            (Some(rank), _) => {
                let size = self.ranking.size();
                Err(
                    Error::BrokenContract(format!("rank {rank} is not below the size, {size}"))
                        .into(),
                )
            }
            (None, None) => match result.and_then(|()| self.finish_layer()) {
                Ok(()) => Ok(None),
                Err(reason) => Err(reason.into()),
            },
            (None, target) => Ok(target),
        };
        Expansion { added, target }
    }

    fn finish_layer(&mut self) -> Result<(), StopReason> {
        self.newest.clear();
        std::mem::swap(&mut self.newest, &mut self.next);
        self.newest.add_to(&mut self.seen);
        match &mut self.trail {
            Some(trail) => trail.add_layer(&self.newest),
            None => Ok(()),
        }
    }
}

/// The expansion of one layer, shared by its threads.
struct Step<'s, 'b, G: Graph, R> {
    graph: &'s G,
    ranking: &'s R,
    seen: &'s FixedBitSet,
    next: &'s RankSet<'b>,
    newest: &'s RankSet<'b>,
    blocks: &'s [u32],
    threads: usize,
    next_run: AtomicUsize,
    added: AtomicU64,
    target: OnceLock<G::State>,
    stray_rank: OnceLock<u64>,
}

impl<G: Graph, R: Ranking<G::State>> Step<'_, '_, G, R> {
    fn work(&self, meter: &mut Meter<'_>) -> Result<(), StopReason> {
        let (mut ranks, mut states, mut successors) = (Vec::new(), Vec::new(), Gathered::new());
        let (mut unseen, mut added) = (Vec::new(), 0);
        // Long runs keep threads apart in memory, and many runs keep them equally busy.
        let run_len = self.blocks.len().div_ceil(self.threads * 32);
        let claim = || {
            self.blocks
                .chunks(run_len.max(1))
                .nth(self.next_run.fetch_add(1, Relaxed))
        };
        let mut blocks = std::iter::from_fn(claim).flatten().peekable();
        let mut work = || {
            while blocks.peek().is_some() && self.target.get().is_none() {
                ranks.clear();
                while let Some(&block) = blocks.next_if(|_| ranks.len() < EXPANDED_TOGETHER) {
                    self.newest.append_block(block, &mut ranks);
                }
                for few in ranks.chunks(2 * EXPANDED_TOGETHER) {
                    states.clear();
                    states.extend(few.iter().map(|&rank| self.ranking.unrank(rank as u64)));
                    successors.expand(self.graph, &states, meter)?;
                    added += self.sift(successors.take(), &mut unseen);
                }
            }
            Ok(())
        };
        let result = work();
        self.added.fetch_add(added, Relaxed);
        result
    }

    /// Adds the states that are new to the next layer, and says how many they were.
    #[inline(never)]
    fn sift(&self, states: &[G::State], unseen: &mut Vec<usize>) -> u64 {
        if unseen.len() < states.len() {
            unseen.resize(states.len(), 0);
        }
        let (size, seen) = (self.seen.len() as u64, self.seen.as_slice());
        let (ranking, next, unseen) = (
            self.ranking,
            &self.next.words()[..seen.len()],
            &mut unseen[..],
        );
        // Whether a rank is new cannot be predicted, so arithmetic keeps it, not a branch.
        let mut kept = 0;
        for state in states {
            let rank = ranking.rank(state);
            if rank >= size {
                self.stray_rank.get_or_init(|| rank);
                return 0;
            }
            let (word, bit) = (rank as usize / WORD_BITS, rank as usize % WORD_BITS);
            unseen[kept] = rank as usize;
            kept += !(seen[word] | next[word].load(Relaxed)) >> bit & 1;
        }
        if let Some(target) = states.iter().find(|state| self.graph.is_target(state)) {
            self.target.get_or_init(|| target.clone());
        }
        self.next.insert_all(&unseen[..kept], self.threads == 1)
    }
}
