//! Layers of hashed states, for any puzzle.
//!
//! States lie in a list in breadth-first order, so a layer is one range of it. Narrow layers are
//! expanded by the textbook's loop, or in rounds if that is slow, and each state's parent is kept.
//! So are all layers of heavy states. Otherwise, from the first wide layer on, the states are split
//! by hash into shards, for threads to share, and parents are found again when they are needed.

use std::ops::Range;
use std::time::Instant;

use super::forms::{Found, Layers, Wanted, poll_at_times};
use super::graph::Graph;
use super::rounds::Rounds;
use super::step::{Shard, expand_wide, len_and_slices, slice_of};
use crate::run::{Meter, Pace, StopReason};
use crate::store::{Form, Id, State, StateList, hash_of, shard_of};

pub(crate) struct Hashed<'a, S> {
    pub(super) graph: &'a Graph<'a, S>,
    /// How many states the layers held that are no longer kept.
    pub(super) forgotten: u64,
    shards: Vec<Shard<'a, S>>,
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
        graph: &'a Graph<'a, S>,
        roots: &mut dyn Iterator<Item = S>,
    ) -> Result<Self, StopReason> {
        let mut shard = Shard::new(graph);
        for (count, root) in roots.enumerate() {
            shard.states.insert(root, ())?;
            poll_at_times(graph.budget, count)?;
        }
        if let Some(parents) = &mut shard.parents {
            parents.resize(shard.states.len(), 0)?;
        }
        shard.finish_layer()?;
        Ok(Self {
            graph,
            forgotten: 0,
            shards: vec![shard],
            narrow_meter: Some(graph.budget.meter()),
            successors: Vec::with_capacity(16),
            pace: Pace::default(),
        })
    }

    pub fn layer_count(&self) -> usize {
        self.shards[0].ends.len()
    }

    /// The first state that `is_wanted` accepts, in one range of each shard.
    pub(super) fn find_within(
        &self,
        range_of: &dyn Fn(&Shard<'a, S>) -> Range<Id>,
        is_wanted: &mut Wanted<'_, S>,
    ) -> Found<S> {
        for shard in &self.shards {
            for id in range_of(shard) {
                let state = &*shard.states.state(id);
                if is_wanted(state) {
                    return Ok(Some(state.clone()));
                }
                poll_at_times(self.graph.budget, id as usize)?;
            }
        }
        Ok(None)
    }

    fn expand_narrow(&mut self, mut meter: Meter<'a>) -> Found<S> {
        let began = (self.stored() >= FEW_STATES).then(Instant::now);
        let (graph, shard) = (self.graph, &mut self.shards[0]);
        for parent in shard.newest() {
            meter.expand()?;
            let states = &shard.states;
            if !graph.list_neighbours(&states.state(parent), &mut self.successors) {
                meter.refund(1);
            }
            meter.generate(self.successors.len() as u64);
            if states.is_large() {
                self.successors
                    .iter()
                    .for_each(|next| states.prefetch_slot(hash_of(next)));
            }
            let known = states.len();
            for next in self.successors.drain(..) {
                let hash = hash_of(&next);
                if shard.states.find(hash, &next).is_none() {
                    shard.add(hash, Form::Owned(next), parent)?;
                }
            }
            let added = &shard.states.plain()[known..];
            if let Some(target) = graph.arrows.find_stored_target(added) {
                return Ok(Some(target.clone()));
            }
        }
        self.narrow_meter = Some(meter);
        began.inspect(|began| self.pace.record(began.elapsed(), self.layer_len()));
        Ok(None)
    }

    fn expand_wide(&mut self, threads: usize) -> Found<S> {
        if threads > 1 && self.shards.len() == 1 {
            self.split()?;
        }
        expand_wide(self.graph, &mut self.shards, threads)
    }

    /// Spreads the one shard over many, unless there is no room to copy it.
    #[cold]
    fn split(&mut self) -> Result<(), StopReason> {
        let (old, budget) = (&self.shards[0], self.graph.budget);
        if !budget.has_room_for(2 * self.stored() * (size_of::<S>() as u64 + 16)) {
            return Ok(());
        }
        let count = (2 * budget.threads()).next_power_of_two().min(256);
        let mut shards = Vec::from_iter((0..count).map(|_| Shard::new(self.graph)));
        for depth in 0..self.layer_count() {
            budget.poll()?;
            for id in old.layer(depth) {
                let state = old.states.state(id).into_owned();
                let shard = &mut shards[shard_of(hash_of(&state), count)];
                shard.states.insert(state, ())?;
            }
            shards.iter_mut().try_for_each(Shard::finish_layer)?;
        }
        // These layers have no batches of their own, so their parents may lie in any slice.
        for shard in &mut shards {
            shard.batches.push((shard.states.len() as Id, 0))?;
        }
        self.shards = shards;
        Ok(())
    }

    /// Keeps only the newest layer, where no arrow leads to an older one and no path is wanted.
    fn forget_if_one_way(&mut self) -> Result<(), StopReason> {
        if self.graph.keeps_paths || self.layer_count() == 1 || !self.graph.is_one_way {
            return Ok(());
        }
        // Layers grow ever more slowly as a rule, so the table seldom has to double after this.
        let (len_before, _) = len_and_slices(&self.shards, self.layer_count() - 2);
        let growth = (self.layer_len() as f64 / len_before.max(1) as f64).min(4.0);
        for shard in &mut self.shards {
            let newest = shard.newest();
            self.forgotten += u64::from(newest.start);
            let expected = (newest.len() as f64 * growth * 1.05) as usize + 64;
            shard.states.forget_first(newest.start as usize, expected)?;
            shard.ends.clear();
            shard.finish_layer()?;
        }
        Ok(())
    }

    fn locate(&self, state: &S) -> Option<(&Shard<'a, S>, Id)> {
        let hash = hash_of(state);
        let shard = &self.shards[shard_of(hash, self.shards.len())];
        Some((shard, shard.states.find(hash, state)?))
    }
}

impl<S: State> Layers<S> for Hashed<'_, S> {
    fn advance(&mut self, threads: usize, other: Option<&dyn Layers<S>>) -> Found<S> {
        self.forget_if_one_way()?;
        let dear_threads = self.graph.budget.threads_for(&self.pace, self.layer_len());
        let is_narrow = self.narrow_meter.is_some() && self.layer_len() < WIDE_LAYER;
        let in_rounds = self.shards[0].states.is_heavy() || (is_narrow && dear_threads > 1);
        let target = match self.narrow_meter.take_if(|_| !in_rounds) {
            _ if in_rounds => Rounds {
                graph: self.graph,
                shard: &mut self.shards[0],
                other,
            }
            .expand(&mut self.pace)?,
            _ if const { std::mem::needs_drop::<S>() } => unreachable!("such states are heavy"),
            Some(meter) if is_narrow => self.expand_narrow(meter)?,
            _ => self.expand_wide(threads.max(dear_threads))?,
        };
        if target.is_some() {
            return Ok(target);
        }
        self.shards.iter_mut().try_for_each(Shard::finish_layer)?;
        // Rounds have looked for a meeting already.
        match other.filter(|_| !in_rounds) {
            Some(other) => self.find_newest(&mut |state| other.contains(state)),
            None => Ok(None),
        }
    }

    fn stored(&self) -> u64 {
        self.shards.iter().map(|it| it.states.len() as u64).sum()
    }

    fn layer_len(&self) -> u64 {
        self.shards.iter().map(|it| it.newest().len() as u64).sum()
    }

    fn contains(&self, state: &S) -> bool {
        self.locate(state).is_some()
    }

    fn holds(&self, list: &StateList<'_, S, Id>, place: Id) -> bool {
        match &self.shards[..] {
            [only] => only
                .states
                .find_form(list.hash(place), &list.form(place))
                .is_some(),
            _ => self.contains(&list.state(place)),
        }
    }

    fn prefetch(&self, hash: u64) {
        self.shards[0].states.prefetch_slot(hash);
    }

    fn parent(&self, child: &S, depth: usize) -> Found<S> {
        let Some((shard, id)) = self.locate(child) else {
            return Ok(None);
        };
        if let Some(&parent) = shard.parents.as_ref().and_then(|it| it.get(id as usize)) {
            return Ok(Some(shard.states.state(parent).into_owned()));
        }
        let (graph, list) = (self.graph, &mut Vec::new());
        if graph.is_reversible {
            return Ok(graph.find_neighbour(child, list, &|state| {
                self.locate(state)
                    .is_some_and(|(shard, id)| shard.layer(depth).contains(&id))
            }));
        }
        let leads_there = &mut |it: &S| graph.list_neighbours(it, list) && list.contains(child);
        let (_, slices) = len_and_slices(&self.shards, depth);
        let batch = shard.batches.partition_point(|&(end, _)| end <= id);
        let first_slice = shard.batches.get(batch).map_or(0, |it| it.1);
        for slice in first_slice..slices {
            let range_of = |shard: &Shard<'_, S>| slice_of(shard.layer(depth), slice, slices);
            if let Some(parent) = self.find_within(&range_of, leads_there)? {
                return Ok(Some(parent));
            }
        }
        Ok(None)
    }

    fn find_newest(&self, is_wanted: &mut Wanted<'_, S>) -> Found<S> {
        self.find_within(&Shard::newest, is_wanted)
    }
}
