//! Layers as bit tables over ranks: three bits a rank, and no hashing.
//!
//! The table of states seen does not change during a layer, so threads share it freely. A layer
//! is walked in the order of its ranks, which keeps its successors close together in memory, and
//! the successors are sifted in batches, without a branch that depends on the table.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use fixedbitset::FixedBitSet;

use super::hashed::Hashed;
use super::trail::Trail;
use super::{Arrival, Graph, Paths, find_polling};
use crate::puzzle::Ranking;
use crate::run::{Budget, Error, Halt, Lease, Meter, StopReason};
use crate::store::{BLOCK_WORDS, RankSet, ones};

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

/// Successors that a thread gathers before it sifts them.
const GATHERED: usize = 1024;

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

    pub fn newest(&mut self) -> impl Iterator<Item = G::State> {
        self.newest
            .ranks()
            .map(|rank| self.ranking.unrank(rank as u64))
    }

    pub fn contains(&self, state: &G::State) -> bool {
        self.seen.contains(self.ranking.rank(state) as usize)
    }

    /// A state of the newest layer that `other` has seen too.
    pub fn meeting<H>(&mut self, other: &Ranked<'_, H, R>) -> Option<G::State> {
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

    /// Expands the newest layer. Also returns how many states that added, however it ended.
    pub fn advance(&mut self, threads: usize) -> (Result<Option<Arrival<G::State>>, Halt>, u64) {
        let (blocks, words) = self.newest.blocks();
        let step = Step {
            graph: self.graph,
            ranking: self.ranking,
            seen: &self.seen,
            next: &self.next,
            blocks,
            words,
            threads,
            next_block: AtomicUsize::new(0),
            added: AtomicU64::new(0),
            arrival: OnceLock::new(),
            stray_rank: OnceLock::new(),
        };
        let result = self
            .budget
            .in_parallel(threads, &|| step.work(&mut self.budget.meter()));
        let added = step.added.into_inner();
        let result = match (step.stray_rank.into_inner(), step.arrival.into_inner()) {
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
            (None, arrival) => Ok(arrival),
        };
        (result, added)
    }

    fn finish_layer(&mut self) -> Result<(), StopReason> {
        self.newest.clear();
        std::mem::swap(&mut self.newest, &mut self.next);
        self.newest.add_to(&mut self.seen);
        match &mut self.trail {
            Some(trail) => trail.add_layer(&mut self.newest),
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
    blocks: &'s [u32],
    words: &'s [AtomicUsize],
    threads: usize,
    next_block: AtomicUsize,
    added: AtomicU64,
    arrival: OnceLock<Arrival<G::State>>,
    stray_rank: OnceLock<usize>,
}

impl<G: Graph, R: Ranking<G::State>> Step<'_, '_, G, R> {
    fn work(&self, meter: &mut Meter<'_>) -> Result<(), StopReason> {
        let mut frontier = Vec::new();
        let mut successors = Vec::new();
        // Long runs keep threads apart in memory, and many runs keep them equally busy.
        let run = self.blocks.len().div_ceil(self.threads * 32);
        loop {
            let first = self.next_block.fetch_add(run, Relaxed);
            if first >= self.blocks.len() {
                break;
            }
            for &block in self.blocks[first..].iter().take(run) {
                let first_word = block as usize * BLOCK_WORDS;
                for (index, word) in (first_word..).zip(&self.words[first_word..][..BLOCK_WORDS]) {
                    frontier.extend(ones(index, word.load(Relaxed)));
                }
                if frontier.len() >= 64 {
                    self.expand(&mut frontier, &mut successors, meter)?;
                    if self.arrival.get().is_some() {
                        return Ok(());
                    }
                }
            }
        }
        self.expand(&mut frontier, &mut successors, meter)?;
        self.sift(&mut successors);
        Ok(())
    }

    #[inline(never)]
    fn expand(
        &self,
        frontier: &mut Vec<usize>,
        successors: &mut Vec<usize>,
        meter: &mut Meter<'_>,
    ) -> Result<(), StopReason> {
        let (graph, ranking) = (self.graph, self.ranking);
        for rank in frontier.drain(..) {
            let state = ranking.unrank(rank as u64);
            if graph.is_dead_end(&state) {
                continue;
            }
            meter.expand()?;
            let before = successors.len();
            graph.neighbours(
                &state,
                #[inline(always)]
                |next| {
                    successors.push(ranking.rank(&next) as usize);
                    if graph.is_target(&next) {
                        Arrival::record(&self.arrival, &state, next);
                    }
                },
            );
            meter.generate((successors.len() - before) as u64);
            if successors.len() >= GATHERED {
                self.sift(successors);
            }
        }
        Ok(())
    }

    /// Moves the ranks that are new into the next layer.
    fn sift(&self, ranks: &mut Vec<usize>) {
        match self.next.insert_unseen(ranks, self.seen, self.threads == 1) {
            Ok(added) => drop(self.added.fetch_add(added, Relaxed)),
            Err(stray) => drop(self.stray_rank.set(stray)),
        }
        ranks.clear();
    }
}
