//! Layers of hashed states, for any puzzle.
//!
//! States lie in a list in breadth-first order, so a layer is one range of it. Narrow layers are
//! expanded by the textbook's loop, or in rounds if that is slow, and each state's parent is kept.
//! So are all layers of heavy states. Otherwise, from the first wide layer on, the states are split
//! by hash into shards, for threads to share, and parents are found again when they are needed.

use std::ops::Range;
use std::time::Instant;

use super::forms::{Layers, Paths, Wanted, poll_at_times};
use super::graph::Graph;
use super::rounds::Rounds;
use super::step::{Layer, Shard, expand_wide};
use crate::run::{Budget, Halt, Meter, Pace, StopReason};
use crate::store::{Id, LeasedVec, State, StateList, hash_of, shard_of};

pub(crate) struct Hashed<'a, S> {
    pub(super) graph: &'a dyn Graph<S>,
    pub(super) paths: Paths,
    pub(super) budget: &'a Budget,
    /// How many states the layers held that are no longer kept.
    pub(super) forgotten: u64,
    shards: Vec<Shard<'a, S>>,
    /// For each layer that is kept, the length of each shard when that layer was finished.
    ends: LeasedVec<'a, Id>,
    /// The parents of the first states, while there is one shard.
    parents: LeasedVec<'a, Id>,
    /// Counts the work for as long as every layer has been narrow.
    narrow_meter: Option<Meter<'a>>,
    successors: Vec<S>,
    pace: Pace,
}

/// From this many states, a layer repays the setting up of batches.
const WIDE_LAYER: u64 = 1024;

/// A search of fewer states does not read the clock to learn its pace.
const FEW_STATES: u64 = 32;

impl<'a, S: State> Hashed<'a, S> {
    pub fn new(
        graph: &'a dyn Graph<S>,
        roots: &mut dyn Iterator<Item = S>,
        paths: Paths,
        budget: &'a Budget,
    ) -> Result<Self, StopReason> {
        let mut layers = Self {
            graph,
            paths,
            budget,
            forgotten: 0,
            shards: vec![Shard::new(graph, budget)],
            ends: LeasedVec::new(budget),
            parents: LeasedVec::new(budget),
            narrow_meter: Some(budget.meter()),
            successors: Vec::with_capacity(16),
            pace: Pace::default(),
        };
        for (count, root) in roots.enumerate() {
            layers.shards[0].states.insert(root, ())?;
            poll_at_times(budget, count)?;
        }
        if paths == Paths::Wanted {
            layers.parents.resize(layers.stored() as usize, 0)?;
        }
        layers.finish_layer()?;
        Ok(layers)
    }

    pub fn layer_count(&self) -> usize {
        self.ends.len() / self.shards.len()
    }

    /// The first state at `depth` that `is_wanted` accepts.
    pub fn find_at(
        &self,
        depth: usize,
        is_wanted: &mut Wanted<'_, S>,
    ) -> Result<Option<S>, StopReason> {
        self.find_within(&|shard| self.range(shard, depth), is_wanted)
    }

    /// The same, in one range of each shard.
    fn find_within(
        &self,
        range_of: &dyn Fn(usize) -> Range<usize>,
        is_wanted: &mut Wanted<'_, S>,
    ) -> Result<Option<S>, StopReason> {
        for shard in 0..self.shards.len() {
            for id in range_of(shard) {
                let state = &*self.shards[shard].states.state(id as Id);
                if is_wanted(state) {
                    return Ok(Some(state.clone()));
                }
                poll_at_times(self.budget, id)?;
            }
        }
        Ok(None)
    }

    fn expand_in_rounds(&mut self, other: Option<&dyn Layers<S>>) -> Result<Option<S>, StopReason> {
        let (graph, layer) = (self.graph, self.range(0, self.layer_count() - 1));
        let mut rounds = Rounds {
            graph,
            states: &mut self.shards[0].states,
            parents: Some(&mut self.parents).filter(|_| self.paths == Paths::Wanted),
            other,
            budget: self.budget,
        };
        rounds.expand(layer.start as Id..layer.end as Id, &mut self.pace)
    }

    fn expand_narrow(&mut self, mut meter: Meter<'a>) -> Result<Option<S>, StopReason> {
        let layer = self.range(0, self.layer_count() - 1);
        let began = (self.stored() >= FEW_STATES).then(Instant::now);
        let (graph, states) = (self.graph, &mut self.shards[0].states);
        for parent in layer.start as Id..layer.end as Id {
            meter.expand()?;
            if !graph.list_neighbours(&states.state(parent), &mut self.successors) {
                meter.refund(1);
            }
            meter.generate(self.successors.len() as u64);
            if states.is_large() {
                (self.successors.iter()).for_each(|next| states.prefetch_slot(hash_of(next)));
            }
            let known = states.len();
            for next in self.successors.drain(..) {
                let hash = hash_of(&next);
                if states.find(hash, &next).is_none() {
                    states.add(hash, next, ())?;
                    if self.paths == Paths::Wanted {
                        self.parents.push(parent)?;
                    }
                }
            }
            if let Some(target) = graph.find_stored_target(&states.plain()[known..]) {
                return Ok(Some(target.clone()));
            }
        }
        self.narrow_meter = Some(meter);
        if let Some(began) = began {
            self.pace.record(began.elapsed(), layer.len() as u64);
        }
        Ok(None)
    }

    fn expand_wide(&mut self, threads: usize) -> Result<Option<S>, StopReason> {
        if threads > 1 && self.shards.len() == 1 {
            self.split((2 * self.budget.threads()).next_power_of_two().min(256))?;
        }
        let layer = self.layer(self.layer_count() - 1);
        expand_wide(
            self.graph,
            &mut self.shards,
            &layer,
            self.paths,
            threads,
            self.budget,
        )
    }

    /// Spreads the one shard over `count`, unless there is no room to copy it.
    #[cold]
    fn split(&mut self, count: usize) -> Result<(), StopReason> {
        let bytes = self.stored() * (size_of::<S>() as u64 + 16);
        if !self.budget.has_room_for(2 * bytes) {
            return Ok(());
        }
        let mut shards = Vec::from_iter((0..count).map(|_| Shard::new(self.graph, self.budget)));
        let mut ends = LeasedVec::new(self.budget);
        for depth in 0..self.layer_count() {
            self.budget.poll()?;
            for id in self.range(0, depth) {
                let state = &*self.shards[0].states.state(id as Id);
                let shard = &mut shards[shard_of(hash_of(state), count)];
                shard.states.insert(state.clone(), ())?;
            }
            for shard in &shards {
                ends.push(shard.states.len() as Id)?;
            }
        }
        // These layers have no batches of their own, so their parents may lie in any slice.
        for shard in &mut shards {
            shard.batches.push((shard.states.len() as Id, 0))?;
        }
        (self.shards, self.ends) = (shards, ends);
        self.parents = LeasedVec::new(self.budget);
        Ok(())
    }

    /// Keeps only the newest layer, where no arrow leads to an older one and no path is wanted.
    fn forget_if_one_way(&mut self) -> Result<(), StopReason> {
        let depth = self.layer_count() - 1;
        if self.paths == Paths::Wanted || depth == 0 || !self.graph.is_one_way() {
            return Ok(());
        }
        // Layers grow ever more slowly as a rule, so the table seldom has to double after this.
        let growth = (self.len_at(depth) as f64 / self.len_at(depth - 1).max(1) as f64).min(4.0);
        for shard in 0..self.shards.len() {
            let newest = self.range(shard, depth);
            self.forgotten += newest.start as u64;
            let expected = (newest.len() as f64 * growth * 1.05) as usize + 64;
            self.shards[shard]
                .states
                .forget_first(newest.start, expected)?;
        }
        self.ends.clear();
        self.finish_layer()
    }

    fn locate(&self, state: &S) -> Option<(usize, usize)> {
        let hash = hash_of(state);
        let shard = shard_of(hash, self.shards.len());
        Some((shard, self.shards[shard].states.find(hash, state)? as usize))
    }

    fn range(&self, shard: usize, depth: usize) -> Range<usize> {
        let end = |depth: usize| self.ends[depth * self.shards.len() + shard] as usize;
        depth.checked_sub(1).map_or(0, end)..end(depth)
    }

    fn layer(&self, depth: usize) -> Layer {
        Layer::new(self.shards.len(), &|shard| self.range(shard, depth))
    }

    fn len_at(&self, depth: usize) -> u64 {
        let lens = (0..self.shards.len()).map(|shard| self.range(shard, depth).len() as u64);
        lens.sum()
    }

    fn finish_layer(&mut self) -> Result<(), StopReason> {
        for shard in &self.shards {
            self.ends.push(shard.states.len() as Id)?;
        }
        Ok(())
    }
}

impl<S: State> Layers<S> for Hashed<'_, S> {
    fn advance(
        &mut self,
        threads: usize,
        other: Option<&dyn Layers<S>>,
    ) -> Result<Option<S>, Halt> {
        self.forget_if_one_way()?;
        let dear_threads = self.budget.threads_for(&self.pace, self.layer_len());
        let is_narrow = self.narrow_meter.is_some() && self.layer_len() < WIDE_LAYER;
        let in_rounds = self.shards[0].states.is_heavy() || (is_narrow && dear_threads > 1);
        let target = match self.narrow_meter.take_if(|_| !in_rounds) {
            _ if in_rounds => self.expand_in_rounds(other)?,
            _ if const { std::mem::needs_drop::<S>() } => unreachable!("such states are heavy"),
            Some(meter) if is_narrow => self.expand_narrow(meter)?,
            _ => self.expand_wide(threads.max(dear_threads))?,
        };
        if target.is_some() {
            return Ok(target);
        }
        self.finish_layer()?;
        // Rounds have looked for a meeting already.
        match other.filter(|_| !in_rounds) {
            Some(other) => Ok(self.find_newest(&mut |state| other.contains(state))?),
            None => Ok(None),
        }
    }

    fn stored(&self) -> u64 {
        self.shards.iter().map(|it| it.states.len() as u64).sum()
    }

    fn layer_len(&self) -> u64 {
        self.len_at(self.layer_count() - 1)
    }

    fn contains(&self, state: &S) -> bool {
        self.locate(state).is_some()
    }

    fn holds(&self, list: &StateList<'_, S, Id>, place: Id) -> bool {
        match &self.shards[..] {
            [only] => (only.states.find_form(list.hash(place), &list.form(place))).is_some(),
            _ => self.contains(&list.state(place)),
        }
    }

    fn prefetch(&self, hash: u64) {
        self.shards[0].states.prefetch_slot(hash);
    }

    fn parent(&self, child: &S, depth: usize) -> Result<Option<S>, StopReason> {
        let Some((shard, id)) = self.locate(child) else {
            return Ok(None);
        };
        if let Some(&parent) = self.parents.get(id) {
            return Ok(Some(self.shards[0].states.state(parent).into_owned()));
        }
        let list = &mut Vec::new();
        if self.graph.is_symmetric() {
            return Ok(self.graph.find_neighbour(child, list, &|state| {
                self.locate(state)
                    .is_some_and(|(shard, id)| self.range(shard, depth).contains(&id))
            }));
        }
        let layer = self.layer(depth);
        for slice in self.shards[shard].first_slice_for(id)..layer.slices {
            let leads_there =
                &mut |state: &S| self.graph.list_neighbours(state, list) && list.contains(child);
            if let Some(parent) =
                self.find_within(&|shard| layer.slice(slice, shard), leads_there)?
            {
                return Ok(Some(parent));
            }
        }
        Ok(None)
    }

    fn find_newest(&self, is_wanted: &mut Wanted<'_, S>) -> Result<Option<S>, StopReason> {
        self.find_at(self.layer_count() - 1, is_wanted)
    }
}
