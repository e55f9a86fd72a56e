//! Beam search: breadth-first, keeping only the most promising states of each layer.
//!
//! The states are divided among shards by their hashes. For each layer, every shard first ranks
//! the states that were sent to it, and then expands those that are among the best of all shards.
//! So threads share nothing but the cut, and keep the same states however many they are.
//!
//! Under a dominance they are divided by their keys, and a state is compared with those of its own
//! layer. Which of two equally good states is kept may then depend on the number of threads.

mod shard;

use std::num::NonZeroUsize;

use crate::puzzle::{Cost, Dominance, Puzzle};
use crate::run::{Engine, EngineInfo, Finding, Halt, Run, StopReason};
use crate::store::{LeasedVec, NO_PARENT, Sharing, Successor, exchange_mail, shard_of};
pub(super) use shard::Sweep;
use shard::{Rank, Shard, UNWANTED, Way};

/// Beam search on every core: some solution to an instance too large to solve optimally.
///
/// Each layer keeps the `width` states of least cost plus estimate, so a wider beam takes longer
/// and usually finds a cheaper solution. A beam that has dropped states and runs dry stops as
/// [`StopReason::Incomplete`]; one that dropped none has proved the puzzle unsolvable.
#[derive(Clone, Copy, Debug)]
pub struct Beam {
    width: NonZeroUsize,
}

impl Beam {
    /// A beam that keeps `width` states a layer.
    pub const fn new(width: NonZeroUsize) -> Self {
        Self { width }
    }
}

impl Default for Beam {
    /// A beam 1000 states wide.
    fn default() -> Self {
        Self::new(const { NonZeroUsize::new(1000).unwrap() })
    }
}

impl Engine for Beam {
    fn info(&self) -> EngineInfo {
        EngineInfo::new("beam", "Beam search: some solution, quickly, or none").using_heuristic()
    }

    fn solve<P: Puzzle>(&self, run: &Run<'_, P>) -> Result<Finding<P::State>, Halt> {
        let sweep = Sweep::for_any(run, self.width.get());
        match (sweep.run(run)?, run.best_path()) {
            (Some(Finding::Path(path)), _) | (_, Some(path)) => Ok(Finding::Path(path)),
            (finding, None) => Ok(finding.ok_or(StopReason::Incomplete)?),
        }
    }
}

/// Fewer states than this in a shard's layer do not repay handing it to a thread.
const STATES_A_SHARD: usize = 128;
/// Nor does a search of fewer expansions repay starting one.
const SMALL_SEARCH: u64 = 4096;
const SHARDS_A_THREAD: usize = 8;
const MOST_SHARDS: usize = 64;

impl Sweep {
    /// A beam for a first solution. Where moves earn, the first goal is only the first chance to
    /// stop, so it goes on and offers each better one.
    pub fn for_any<P: Puzzle>(run: &Run<'_, P>, width: usize) -> Self {
        let dominance = run.puzzle().dominance();
        let earns = dominance.is_some_and(|it| it.offset(&run.starts()[0]).is_some());
        Self {
            width,
            is_greedy: false,
            ceiling: earns.then(|| run.best_cost().unwrap_or(Cost::MAX)),
        }
    }

    /// Gives `None` if it drops states and runs dry. Exhaustion proves that there is no solution, or
    /// none cheaper than the best offered.
    pub fn run<P: Puzzle>(self, run: &Run<'_, P>) -> Result<Option<Finding<P::State>>, Halt> {
        let count = match self.width / STATES_A_SHARD {
            0 | 1 => 1,
            useful => useful.min(SHARDS_A_THREAD * run.budget().threads()),
        };
        let count = 1 << count.min(MOST_SHARDS).ilog2();
        let mut shards = Vec::from_iter((0..count).map(|at| Shard::new(run, at, count)));
        let dominance = run.puzzle().dominance();
        for start in run.starts() {
            let start = Successor::new(dominance.as_ref(), start.clone(), 0, NO_PARENT);
            shards[0].mail[shard_of(start.hash, count)].push(start)?;
        }
        let mut unoffered = None;
        let finding = self.search(run, &mut shards, &mut unoffered);
        if let Some(goal) = unoffered {
            run.offer(path_to(&shards, goal))?;
        }
        finding
    }

    /// A goal in every layer would take long to replay, so the best may be left `unoffered`.
    fn search<P: Puzzle>(
        mut self,
        run: &Run<'_, P>,
        shards: &mut [Shard<'_, P>],
        unoffered: &mut Option<(P::State, Way)>,
    ) -> Result<Option<Finding<P::State>>, Halt> {
        let budget = run.budget();
        let wants_any = self.ceiling.is_none();
        let mut depth = 0_usize;
        let mut next_offer = 0;
        let (mut ranks, mut dropped_any) = (LeasedVec::new(budget), false);
        loop {
            exchange_mail(shards, |shard| &mut shard.mail);
            let arrivals: usize = shards.iter().map(Shard::mail_len).sum();
            let threads = match shards.len() > 1 && budget.expanded() >= SMALL_SEARCH {
                true => shards.len().min(arrivals / STATES_A_SHARD),
                false => 1,
            };
            budget.share_out(threads, shards.iter_mut(), |shard| shard.rank(self))?;

            let (mut stored, mut bound) = (0, Cost::MAX);
            ranks.clear();
            for shard in &mut *shards {
                if let Some((state, way)) = shard.goal.take()
                    && self.ceiling.is_none_or(|ceiling| way.cost < ceiling)
                {
                    self.ceiling = Some(way.cost);
                    *unoffered = Some((state, way));
                }
                add_wanted(&shard.ranks, &mut ranks)?;
                dropped_any |= shard.has_left_out;
                stored += shard.kept.len() + shard.ranks.len();
                bound = bound.min(shard.lower_bound);
            }
            budget.record_stored(stored as u64);
            let bound = bound.min(self.ceiling.unwrap_or(Cost::MAX));
            if bound < Cost::MAX {
                budget.raise_lower_bound(bound);
            }
            depth += 1;
            if let Some(goal) = unoffered.take_if(|_| depth >= next_offer) {
                next_offer = depth + depth / 4;
                let path = path_to(shards, goal);
                if wants_any {
                    return Ok(Some(Finding::Path(path)));
                }
                run.offer(path)?;
            }
            if ranks.is_empty() || self.ceiling == Some(bound) {
                break;
            }

            dropped_any |= ranks.len() > self.width;
            // The worst rank that the beam keeps.
            let cut = match ranks.len() > self.width {
                true => *ranks.select_nth_unstable(self.width - 1).1,
                false => UNWANTED - 1,
            };
            budget.share_out(threads, shards.iter_mut(), |shard| shard.expand(cut))?;
        }
        Ok((!dropped_any).then_some(Finding::Exhausted))
    }
}

fn add_wanted(ranks: &[Rank], wanted: &mut LeasedVec<'_, Rank>) -> Result<(), StopReason> {
    wanted.reserve(ranks.len())?;
    let ranks = ranks.iter().filter(|&&rank| rank != UNWANTED);
    ranks.for_each(|&rank| wanted.push_reserved(rank));
    Ok(())
}

fn path_to<P: Puzzle>(shards: &[Shard<'_, P>], (goal, mut way): (P::State, Way)) -> Vec<P::State> {
    let mut path = vec![goal];
    while way.parent != NO_PARENT {
        let (shard, id) = Sharing::among(shards.len()).locate(way.parent);
        path.push(shards[shard].kept.state(id).into_owned());
        way = *shards[shard].kept.value(id);
    }
    path.reverse();
    path
}
