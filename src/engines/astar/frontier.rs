//! The states of one best-first search, on one thread or on many.
//!
//! A search begins as one shard, which expands a batch at a time. Once a small share of its open
//! states is enough work for threads, it divides its states among one shard for each, as HDA* does
//! (Kishimoto, Fukunaga and Botea, 2009). It then goes in rounds. Between two rounds no successor
//! is in the mail, so the least priority of all shards is an exact bound. A state that was expanded
//! too early is opened again, as with a heuristic that is not consistent.

use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use super::open::Order;
use super::shard::{Aim, Shard, Sharing};
use crate::puzzle::{Compact, Cost, Puzzle};
use crate::run::{Budget, Meter, Pace, Run, StopReason, lock};
use crate::store::{Id, LeasedVec, State, Tree, hash_of};

pub(crate) struct Frontier<'a, S> {
    trees: Vec<Tree<'a, S>>,
    shards: Vec<Shard<'a, S>>,
    sharing: Sharing,
    order: Order,
    compact: Option<Compact<S>>,
    is_guided: bool,
    is_reversible: bool,
    /// The cost and address of the cheapest goal that has been taken.
    goal: Option<(Cost, Id)>,
    /// The highest priority that was ever the least.
    bound: Cost,
    has_fallen: bool,
    pace: Pace,
    /// When the pace was last measured, and how many states had been taken.
    measured: (Instant, u64),
    /// How many states the first shard will have taken when that is due again.
    due: u64,
    /// About how many moves a solution has.
    moves: u64,
    budget: &'a Budget,
}

pub(crate) enum Progress {
    Going,
    AtGoal,
    Exhausted,
}

/// A round takes at most one in this many open states, so that few are expanded too early.
const OPEN_STATES_A_TAKEN: u64 = 8;

/// A heuristic that leads straight to the goal gains only one move a round. Rounds are so short
/// that such a run adds at most one part in this many to the work.
const WORK_A_WASTE: u64 = 3;

const MOST_SHARDS: usize = 64;

impl<'a, S: State> Frontier<'a, S> {
    pub fn new<P: Puzzle<State = S>>(run: &Run<'a, P>, order: Order) -> Self {
        let (compact, budget) = (run.puzzle().compact(), run.budget());
        let sharing = Sharing::among(1);
        Self {
            trees: vec![Tree::new(compact, budget)],
            shards: vec![Shard::new((0, sharing), order, compact, budget)],
            sharing,
            order,
            compact,
            is_guided: run.is_guided(),
            is_reversible: run.puzzle().is_reversible(),
            goal: None,
            bound: 0,
            has_fallen: false,
            pace: Pace::default(),
            measured: (Instant::now(), 0),
            due: 64,
            moves: 1,
            budget,
        }
    }

    /// Opens a state to begin from, and returns its estimate if it is worth opening.
    pub fn add_root(&mut self, root: S, aim: &impl Aim<S>) -> Result<Option<Cost>, StopReason> {
        let estimate = aim.estimate(&root, 0);
        if let Some((id, estimate)) = self.trees[0].reach(root, 0, None)?.zip(estimate) {
            self.shards[0].enqueue(id, 0, estimate)?;
        }
        Ok(estimate)
    }

    /// Expands some open states of the least priority, on as many threads as are worthwhile.
    #[inline(always)]
    pub fn step(
        &mut self,
        aim: &(impl Aim<S> + Sync),
        meter: &mut Meter<'a>,
    ) -> Result<Progress, StopReason> {
        if self.shards[0].taken >= self.due {
            self.measure_pace(meter)?;
        }
        match self.shards.len() {
            1 => self.step_alone(aim, meter),
            _ => self.round(aim),
        }
    }

    /// As [`step`](Self::step), for a frontier that never takes that one.
    #[inline(always)]
    pub fn step_alone(
        &mut self,
        aim: &impl Aim<S>,
        meter: &mut Meter<'_>,
    ) -> Result<Progress, StopReason> {
        let shard = &mut self.shards[0];
        if !shard.take_batch(&self.trees[0], self.is_guided)? {
            return match shard.open.has_left_out() {
                true => Err(StopReason::Depth),
                false => Ok(Progress::Exhausted),
            };
        }
        self.bound = shard.highest;
        if let Some(goal) = shard.expand_batch(&self.trees, aim, self.is_reversible, meter)? {
            self.goal = Some((self.trees[0].cost(goal), goal));
            return Ok(Progress::AtGoal);
        }
        shard.open_mail(&mut self.trees[0], aim)?;
        Ok(Progress::Going)
    }

    #[inline(never)]
    fn round(&mut self, aim: &(impl Aim<S> + Sync)) -> Result<Progress, StopReason> {
        let least = self.least_priority()?;
        let ceiling = self.goal.map_or(Cost::MAX, |(cost, _)| cost);
        let Some(least) = least.filter(|&least| least < ceiling) else {
            return Ok(self.goal.map_or(Progress::Exhausted, |_| Progress::AtGoal));
        };
        self.bound = self.bound.max(least);
        let (quota, budget) = (self.round_size(), self.budget);
        let threads = budget.threads_for(&self.pace, quota).min(self.shards.len());
        let (trees, sharing) = (&self.trees, self.sharing);
        let (taken, goal) = (AtomicU64::new(0), Mutex::new(self.goal));
        let (is_guided, is_reversible) = (self.is_guided, self.is_reversible);
        // Where threads are fewer than shards, or one is late, the others must leave it a share.
        let most_a_shard = (2 * quota).div_ceil(u64::from(sharing.shards) + 1);
        let shards = self.shards.iter_mut().enumerate();
        budget.share_out(threads, shards, |(number, shard)| {
            let (mut meter, before) = (budget.meter(), shard.taken);
            while let Some((priority, len)) = shard.open.least()?
                && priority < ceiling
                // Many states of a higher priority are likely never to be needed.
                && (priority == least || len as u64 <= quota)
                && shard.take_batch(&trees[number], is_guided)?
            {
                if let Some(id) = shard.expand_batch(trees, aim, is_reversible, &mut meter)? {
                    let found = (trees[number].cost(id), sharing.address(number, id));
                    let mut goal = lock(&goal);
                    *goal = Some(goal.map_or(found, |known| known.min(found)));
                    break;
                }
                if taken.fetch_add(shard.batch.len() as u64, Relaxed) >= quota
                    || shard.taken - before >= most_a_shard
                {
                    break;
                }
            }
            Ok(())
        })?;
        self.goal = *lock(&goal);

        // All tables grow in the same round, or each would keep the other threads waiting in turn.
        let room = self.deliver();
        if room >= sharing.most_states() {
            return Err(StopReason::Memory);
        }
        let shards = self.shards.iter_mut().zip(&mut self.trees);
        budget.share_out(threads, shards, |(shard, tree)| {
            tree.reserve_table(room)?;
            shard.open_mail(tree, aim)
        })?;
        Ok(Progress::Going)
    }

    /// Hands each shard the mail that the others have for it. Returns the most states that any may
    /// then come to hold.
    fn deliver(&mut self) -> usize {
        let mut room = 0;
        for receiver in 0..self.shards.len() {
            let (shard, later) = self.shards[receiver..].split_at_mut(1);
            for (sender, other) in (receiver + 1..).zip(later) {
                std::mem::swap(&mut other.mail[receiver], &mut shard[0].mail[sender]);
            }
            let arrivals: usize = shard[0].mail.iter().map(|mail| mail.len()).sum();
            room = room.max(self.trees[receiver].states().len() + arrivals);
        }
        room
    }

    /// How many states to expand before the next delivery.
    fn round_size(&self) -> u64 {
        let by_work = self.taken() / (WORK_A_WASTE * self.moves);
        let by_open = self.open_len() / OPEN_STATES_A_TAKEN;
        (self.pace.longest_round(self.shards.len())).min(by_work.min(by_open))
    }

    #[cold]
    fn measure_pace(&mut self, meter: &mut Meter<'a>) -> Result<(), StopReason> {
        let (now, taken) = (Instant::now(), self.taken());
        let (then, taken_then) = std::mem::replace(&mut self.measured, (now, taken));
        self.due = self.shards[0].taken / 2 * 3 + 64;
        if self.shards.len() == 1 {
            self.pace.record(now - then, taken - taken_then);
        }
        if self.order != Order::Sum || self.budget.threads_for(&self.pace, taken) == 1 {
            return Ok(());
        }
        if self.is_guided {
            let newest = self.trees[0].states().len().saturating_sub(1) as Id;
            let moves = self
                .addresses_to_root(self.sharing.address(0, newest))
                .count();
            let share_of_way = self.trees[0].cost(newest) as f64 / self.bound as f64;
            self.moves = (moves as f64 / share_of_way.clamp(0.1, 1.0)).max(1.0) as u64;
        }
        if self.shards.len() == 1
            && self.budget.threads_for(&self.pace, self.round_size()) > 1
            && self.budget.has_room_for(self.budget.held_bytes())
        {
            // Each shard draws its own expansions from now on.
            *meter = self.budget.meter();
            self.split(self.budget.threads().min(MOST_SHARDS))?;
        }
        Ok(())
    }

    /// Divides the one shard among `count`.
    #[cold]
    fn split(&mut self, count: usize) -> Result<(), StopReason> {
        let (compact, budget, sharing) = (self.compact, self.budget, Sharing::among(count));
        let new_shard = |number| Shard::new((number, sharing), self.order, compact, budget);
        let mut shards = Vec::from_iter((0..count).map(new_shard));
        let mut trees = Vec::from_iter((0..count).map(|_| Tree::new(compact, budget)));
        let (old, tree) = (&mut self.shards[0], &mut self.trees[0]);
        let (mut addresses, mut lens) = (LeasedVec::new(budget), vec![0; count]);
        for id in 0..tree.states().len() as Id {
            let shard = sharing.shard_for(tree.states().list().hash(id));
            addresses.push(sharing.address(shard, lens[shard]))?;
            lens[shard] += 1;
        }
        for shard in &mut shards {
            (shard.taken, shard.generated) =
                (old.taken / count as u64, old.generated / count as u64);
        }
        self.has_fallen = old.open.has_fallen();
        while let Some((priority, _)) = old.open.least()?
            && old.take_batch(tree, false)?
        {
            while let Some(id) = old.batch.pop() {
                if old.stop_waiting(id) {
                    let (shard, new_id) = sharing.locate(addresses[id as usize]);
                    shards[shard].enqueue(new_id, tree.cost(id), priority - tree.cost(id))?;
                }
            }
        }
        for (tree, &len) in trees.iter_mut().zip(&lens) {
            tree.reserve_table(len as usize)?;
        }
        std::mem::replace(tree, Tree::new(compact, budget)).dismantle(
            &mut |hash, state, cost, parent| {
                let parent = parent.map(|id| addresses[id as usize]);
                trees[sharing.shard_for(hash)].add(hash, state, cost, parent)
            },
        )?;
        self.due = 2 * shards[0].taken;
        (self.trees, self.shards, self.sharing) = (trees, shards, sharing);
        Ok(())
    }

    /// The least priority of the open states, if there are any.
    pub fn least_priority(&mut self) -> Result<Option<Cost>, StopReason> {
        let mut least = None;
        for shard in &mut self.shards {
            if let Some((priority, _)) = shard.open.least()? {
                least = Some(priority.min(least.unwrap_or(priority)));
            }
        }
        Ok(least)
    }

    /// The least unweighted sum of a weighted search, and `None` for any other.
    pub fn least_unweighted(&self, aim: &impl Aim<S>) -> Option<Cost> {
        let (shard, tree) = (&self.shards[0], &self.trees[0]);
        let least = shard.open.least_unweighted()?;
        let sum = |&id: &Id| Some(tree.cost(id) + aim.estimate(&tree.states().state(id), 0)?);
        Some(shard.batch.iter().filter_map(sum).fold(least, Cost::min))
    }

    /// What the priorities have proved about the least cost.
    #[inline(always)]
    pub fn bound(&self) -> Cost {
        self.bound
    }

    #[inline(always)]
    pub fn taken(&self) -> u64 {
        self.shards.iter().map(|shard| shard.taken).sum()
    }

    /// About how many successors it has made, apart from those that only undo a move.
    pub fn looked_up(&self) -> u64 {
        let generated: u64 = self.shards.iter().map(|shard| shard.generated).sum();
        generated.saturating_sub(self.taken() * u64::from(self.is_reversible))
    }

    pub fn stored(&self) -> u64 {
        self.trees.iter().map(|it| it.states().len() as u64).sum()
    }

    pub fn open_len(&self) -> u64 {
        self.shards.iter().map(|shard| shard.open.len()).sum()
    }

    /// Whether a move was seen to lower the estimate by more than it cost.
    pub fn has_fallen(&self) -> bool {
        match &self.shards[..] {
            [only] => only.open.has_fallen(),
            _ => self.has_fallen,
        }
    }

    /// The address of `state` and its least cost so far, if it has been reached.
    #[inline]
    pub fn find(&self, state: &S) -> Option<(Id, Cost)> {
        let hash = hash_of(state);
        let shard = self.sharing.shard_for(hash);
        let id = self.trees[shard].states().find(hash, state)?;
        Some((self.sharing.address(shard, id), self.trees[shard].cost(id)))
    }

    /// The states from a root to the goal, once the search is [at it](Progress::AtGoal).
    pub fn path_to_goal(&self) -> Vec<S> {
        (self.goal).map_or_else(Vec::new, |(_, address)| self.path_to(address))
    }

    /// The states from a root to the one at `address`.
    pub fn path_to(&self, address: Id) -> Vec<S> {
        let state = |(shard, id): (usize, Id)| self.trees[shard].states().state(id).into_owned();
        let mut path = Vec::from_iter(self.addresses_to_root(address).map(state));
        path.reverse();
        path
    }

    fn addresses_to_root(&self, address: Id) -> impl Iterator<Item = (usize, Id)> {
        std::iter::successors(Some(self.sharing.locate(address)), |&(shard, id)| {
            Some(self.sharing.locate(self.trees[shard].parent(id)?))
        })
    }
}
