//! The loop of every best-first search: take the first open states, and open their successors.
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

use super::open::{OpenList, Order};
use super::shard::{Aim, Shard, Visitor};
use crate::engines::least_estimate;
use crate::puzzle::{Cost, Heuristic, Puzzle};
use crate::run::{Finding, Meter, Pace, Run, StopReason, lock};
use crate::store::{
    Id, LeasedVec, NO_PARENT, Sharing, Tree, exchange_mail, hash_of, path_from_root,
};

pub(crate) struct BestFirst<'a, P: Puzzle> {
    run: &'a Run<'a, P>,
    order: Order,
    trees: Vec<Tree<'a, P::State>>,
    shards: Vec<Shard<'a, P>>,
    sharing: Sharing,
    /// The cost and address of the cheapest goal that has been taken.
    goal: Option<(Cost, Id)>,
    /// The highest priority that was ever the least, and what that proves about the least cost.
    pub bound: Cost,
    /// How many times the bound has risen.
    pub rises: u64,
    /// Whether a move was seen to lower the estimate by more than it cost.
    pub has_fallen: bool,
    pace: Pace,
    /// When the pace was last measured, and how many states had been taken.
    measured: (Instant, u64),
    /// How many states the first shard will have taken when that is due again.
    due: u64,
    /// About how many moves a solution has.
    moves: u64,
}

/// A round takes at most one in this many open states, so that few are expanded too early.
const OPEN_STATES_A_TAKEN: u64 = 8;

/// A heuristic that leads straight to the goal gains only one move a round. Rounds are so short
/// that such a run adds at most one part in this many to the work.
const WORK_A_WASTE: u64 = 3;

const MOST_SHARDS: usize = 64;

impl<'a, P: Puzzle> BestFirst<'a, P> {
    /// A search from the run's starts for a goal, under the puzzle's dominance if it has one.
    pub fn new(run: &'a Run<'a, P>, order: Order) -> Result<Self, StopReason> {
        let mut search = Self::empty(run, order);
        search.add_starts(&Aim::Goal)?;
        if run.puzzle().dominance().is_some() {
            // States that are compared must lie in one shard.
            search.due = u64::MAX;
        }
        run.budget().raise_lower_bound(least_estimate(run));
        Ok(search)
    }

    /// A search with no states yet.
    pub fn empty(run: &'a Run<'a, P>, order: Order) -> Self {
        let sharing = Sharing::among(1);
        let open = OpenList::new(order, run.is_guided(), run.budget());
        Self {
            run,
            order,
            trees: vec![Tree::new(run.puzzle().compact(), run.budget())],
            shards: vec![Shard::new(run, open, sharing, 0)],
            sharing,
            goal: None,
            bound: 0,
            rises: 0,
            has_fallen: false,
            pace: Pace::default(),
            measured: (Instant::now(), 0),
            due: 64,
            moves: 1,
        }
    }

    pub fn add_starts(&mut self, aim: &Aim<'_, P::State>) -> Result<(), StopReason> {
        let mut starts = self.run.starts().iter();
        starts.try_for_each(|start| self.add_root(start.clone(), aim))
    }

    pub fn add_root(&mut self, root: P::State, aim: &Aim<'_, P::State>) -> Result<(), StopReason> {
        self.shards[0].add_root(&mut self.trees[0], root, aim)
    }

    /// Searches to the end.
    pub fn finish(&mut self) -> Result<Finding<P::State>, StopReason> {
        Ok(self.go_on_to(u64::MAX)?.unwrap_or(Finding::Exhausted))
    }

    /// Searches until about `states` have been taken in all. After `None` it can go on, and after
    /// an error it cannot.
    pub fn go_on_to(&mut self, states: u64) -> Result<Option<Finding<P::State>>, StopReason> {
        let goes_on = self.search(states);
        self.report();
        // Some open state lies on a cheapest path, so the least unweighted sum is a lower bound.
        let (tree, heuristic) = (&self.trees[0], self.run.heuristic());
        let sum_of = |id| tree.cost(id) + heuristic.estimate(&tree.states().state(id));
        if let Some(least) = self.shards[0].open.least_unweighted(&sum_of) {
            self.run.budget().raise_lower_bound(least);
        }
        Ok((!goes_on?).then(|| match self.goal {
            None => Finding::Exhausted,
            Some((_, goal)) if self.order == Order::Sum => Finding::Optimal(self.path_to(goal)),
            Some((_, goal)) => Finding::Path(self.path_to(goal)),
        }))
    }

    #[inline(never)]
    fn search(&mut self, states: u64) -> Result<bool, StopReason> {
        let mut meter = self.run.budget().meter();
        let has_depth_limit = self.run.depth_limit().is_some();
        let mut next_report = 0;
        while let taken = self.taken()
            && taken < states
        {
            // Writing to the budget is slow, and costs of many sizes raise the bound at every state.
            if taken >= next_report || has_depth_limit {
                self.report();
                next_report = taken + 64;
            }
            let bound = self.bound;
            if !self.step(&Aim::Goal, &mut meter)? {
                return Ok(false);
            }
            self.rises += u64::from(self.bound > bound);
        }
        Ok(true)
    }

    pub(super) fn report(&self) {
        self.run.budget().raise_lower_bound(self.bound);
        self.run.budget().record_stored(self.stored());
    }

    /// Expands some open states of the least priority, on as many threads as are worthwhile. Says
    /// whether the search goes on.
    #[inline(always)]
    pub fn step(
        &mut self,
        aim: &Aim<'_, P::State>,
        meter: &mut Meter<'a>,
    ) -> Result<bool, StopReason> {
        if self.shards[0].open.taken >= self.due {
            self.measure_pace(meter)?;
        }
        match self.shards.len() {
            1 => self.step_alone(aim, None, meter),
            _ => self.round(aim),
        }
    }

    #[inline(always)]
    pub(super) fn step_alone(
        &mut self,
        aim: &Aim<'_, P::State>,
        visitor: Option<&mut Visitor<'_, P::State>>,
        meter: &mut Meter<'_>,
    ) -> Result<bool, StopReason> {
        let shard = &mut self.shards[0];
        if !shard.take_batch(&self.trees[0], aim)? {
            return match shard.open.has_left_out {
                true => Err(StopReason::Depth),
                false => Ok(false),
            };
        }
        self.bound = shard.open.bound;
        if let Some(goal) = shard.expand_batch(&self.trees, aim, visitor, meter)? {
            self.goal = Some((self.trees[0].cost(goal), goal));
            return Ok(false);
        }
        shard.open_mail(&mut self.trees[0], aim)?;
        self.has_fallen = shard.open.has_fallen;
        Ok(true)
    }

    #[inline(never)]
    fn round(&mut self, aim: &Aim<'_, P::State>) -> Result<bool, StopReason> {
        let ceiling = self.goal.map_or(Cost::MAX, |(cost, _)| cost);
        let Some(least) = self.least_priority()?.filter(|&least| least < ceiling) else {
            return Ok(false);
        };
        self.bound = self.bound.max(least);
        let (quota, budget) = (self.round_size(), self.run.budget());
        let threads = budget.threads_for(&self.pace, quota).min(self.shards.len());
        let (trees, sharing) = (&self.trees, self.sharing);
        let (taken, goal) = (AtomicU64::new(0), Mutex::new(self.goal));
        // Where threads are fewer than shards, or one is late, the others must leave it a share.
        let most_a_shard = (2 * quota).div_ceil(u64::from(sharing.shards) + 1);
        let shards = self.shards.iter_mut().enumerate();
        budget.share_out(threads, shards, |(number, shard)| {
            let (mut meter, before) = (budget.meter(), shard.open.taken);
            while let Some((priority, len)) = shard.open.least()?
                && priority < ceiling
                // Many states of a higher priority are likely never to be needed.
                && (priority == least || len as u64 <= quota)
                && shard.take_batch(&trees[number], aim)?
            {
                if let Some(id) = shard.expand_batch(trees, aim, None, &mut meter)? {
                    let found = (trees[number].cost(id), sharing.address(number, id));
                    let mut goal = lock(&goal);
                    *goal = Some(goal.map_or(found, |known| known.min(found)));
                    break;
                }
                if taken.fetch_add(shard.open.batch.len() as u64, Relaxed) >= quota
                    || shard.open.taken - before >= most_a_shard
                {
                    break;
                }
            }
            Ok(())
        })?;
        self.goal = *lock(&goal);

        exchange_mail(&mut self.shards, |shard| &mut shard.mail);
        // All tables grow in the same round, or each would keep the other threads waiting in turn.
        let shards = self.shards.iter().zip(&self.trees);
        let lens = shards.map(|(shard, tree)| shard.mail_len() + tree.states().len());
        let room = lens.fold(0, usize::max);
        if room >= sharing.most_states() {
            return Err(StopReason::Memory);
        }
        let shards = self.shards.iter_mut().zip(&mut self.trees);
        budget.share_out(threads, shards, |(shard, tree)| {
            tree.reserve_table(room)?;
            shard.open_mail(tree, aim)
        })?;
        Ok(true)
    }

    /// How many states to expand before the mail is next exchanged.
    fn round_size(&self) -> u64 {
        let by_work = self.taken() / (WORK_A_WASTE * self.moves);
        let by_open = self.open_len() / OPEN_STATES_A_TAKEN;
        let by_time = self.pace.longest_round(self.shards.len());
        by_time.min(by_work).min(by_open)
    }

    #[cold]
    fn measure_pace(&mut self, meter: &mut Meter<'a>) -> Result<(), StopReason> {
        let budget = self.run.budget();
        let (now, taken) = (Instant::now(), self.taken());
        let (then, taken_then) = std::mem::replace(&mut self.measured, (now, taken));
        self.due = self.shards[0].open.taken / 2 * 3 + 64;
        if self.shards.len() == 1 {
            self.pace.record(now - then, taken - taken_then);
        }
        if self.order != Order::Sum || budget.threads_for(&self.pace, taken) == 1 {
            return Ok(());
        }
        if self.run.is_guided() {
            let newest = self.trees[0].states().len().saturating_sub(1) as Id;
            let moves = self.addresses_to(self.sharing.address(0, newest)).len();
            let share_of_way = self.trees[0].cost(newest) as f64 / self.bound as f64;
            self.moves = (moves as f64 / share_of_way.clamp(0.1, 1.0)).max(1.0) as u64;
        }
        if self.shards.len() == 1
            && budget.threads_for(&self.pace, self.round_size()) > 1
            && budget.has_room_for(budget.held_bytes())
        {
            // Each shard draws its own expansions from now on.
            *meter = budget.meter();
            self.split(budget.threads().min(MOST_SHARDS))?;
        }
        Ok(())
    }

    /// Divides the one shard among `count`.
    #[cold]
    fn split(&mut self, count: usize) -> Result<(), StopReason> {
        let (run, sharing) = (self.run, Sharing::among(count));
        let (old, tree) = (&mut self.shards[0], &self.trees[0]);
        let states = tree.states();
        let (mut addresses, mut lens) = (LeasedVec::new(run.budget()), vec![0; count]);
        for id in 0..states.len() as Id {
            let shard = sharing.shard_for(states.hash(id));
            addresses.push(sharing.address(shard, lens[shard]))?;
            lens[shard] += 1;
        }
        let lists = old.open.split(sharing, &addresses, &|id| tree.cost(id))?;
        let (mut shards, mut trees) = (Vec::new(), Vec::new());
        for (number, open) in lists.into_iter().enumerate() {
            shards.push(Shard::new(run, open, sharing, number));
            trees.push(Tree::new(run.puzzle().compact(), run.budget()));
            trees[number].reserve_table(lens[number] as usize)?;
        }
        shards[0].generated = old.generated;
        let address_of = |id: Id| addresses[id as usize];
        for id in 0..states.len() as Id {
            let parent = tree.parent(id).map_or(NO_PARENT, address_of);
            let (shard, _) = sharing.locate(address_of(id));
            trees[shard].reach(states.hash(id), states.form(id), tree.cost(id), parent)?;
        }
        self.due = 2 * shards[0].open.taken;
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

    #[inline(always)]
    pub fn taken(&self) -> u64 {
        match &self.shards[..] {
            [only] => only.open.taken,
            all => all.iter().map(|shard| shard.open.taken).sum(),
        }
    }

    /// About how many successors it has made, apart from those that only undo a move.
    pub fn looked_up(&self) -> u64 {
        let generated: u64 = self.shards.iter().map(|shard| shard.generated).sum();
        generated.saturating_sub(self.taken() * u64::from(self.run.puzzle().is_reversible()))
    }

    pub fn stored(&self) -> u64 {
        self.trees.iter().map(|it| it.states().len() as u64).sum()
    }

    pub fn open_len(&self) -> u64 {
        self.shards.iter().map(|shard| shard.open.len).sum()
    }

    /// The address of `state` and its least cost so far, if it has been reached.
    #[inline]
    pub fn find(&self, state: &P::State) -> Option<(Id, Cost)> {
        let hash = hash_of(state);
        let shard = self.sharing.shard_for(hash);
        let id = self.trees[shard].states().find(hash, state)?;
        Some((self.sharing.address(shard, id), self.trees[shard].cost(id)))
    }

    /// The states from a root to the one at `address`.
    pub fn path_to(&self, address: Id) -> Vec<P::State> {
        let state = |&address: &Id| {
            let (shard, id) = self.sharing.locate(address);
            self.trees[shard].states().state(id).into_owned()
        };
        self.addresses_to(address).iter().map(state).collect()
    }

    fn addresses_to(&self, address: Id) -> Vec<Id> {
        path_from_root(address, &|address| {
            let (shard, id) = self.sharing.locate(address);
            self.trees[shard].parent(id)
        })
    }
}
