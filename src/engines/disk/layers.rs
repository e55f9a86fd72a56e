//! One process's share of the layers so far: making the next, or taking it up from an earlier run.
//!
//! The puzzle may have changed since that run, and no sample can show that it has not. So unless
//! its `rules_id` vouches for a saved layer, every move that made the layer is played again.

use std::sync::Arc;

use super::expand::{Purpose, Successors};
use super::folder::{Folder, Part, Summary};
use super::job::Kind;
use super::key::{Key, State, order};
use super::runs::{Reader, RunSet, Sink, SortedRun, Writer, merge, open_all};
use super::shard::Shard;
use crate::run::{Census, Error, Halt};

/// A layer of fewer states takes about the memory of its file's name.
const WORTH_A_FILE: u64 = 16;
/// Old layers are merged early, as each run of them is read again at every depth.
const HISTORY_MERGE: u64 = 6;

pub(super) struct Layers<'s, 'a> {
    shard: &'s Shard<'a>,
    /// Those that are no longer needed are `None`.
    layers: Vec<Option<Arc<SortedRun<'a>>>>,
    /// How many states the last one holds.
    last_size: u64,
    /// The first `retired` layers, where a move may lead back to any of them.
    history: RunSet<'a>,
    retired: usize,
}

impl<'s, 'a> Layers<'s, 'a> {
    pub fn new<K: Key>(shard: &'s Shard<'a>) -> Self {
        Self {
            shard,
            layers: Vec::new(),
            last_size: 0,
            history: RunSet::new::<K>(shard, HISTORY_MERGE),
            retired: 0,
        }
    }

    pub fn push(&mut self, layer: SortedRun<'a>, size: u64) {
        self.layers.push(Some(Arc::new(layer)));
        self.last_size = size;
    }

    /// Every layer, if the search is for a goal.
    pub fn runs(&self) -> Vec<&SortedRun<'a>> {
        self.layers.iter().flatten().map(|run| &**run).collect()
    }

    pub fn next_layer<K: Key>(&mut self) -> Result<(SortedRun<'a>, Tally), Halt> {
        let (shard, depth) = (self.shard, self.layers.len());
        self.retire_old_layers::<K>()?;
        let successors = self.successors::<K>(Purpose::Search)?;
        let mut tally = Tally::default();
        tally.summary.rules_id = shard.job.rules_id;
        tally.summary.successors = successors.digest();
        let (candidates, generated) = successors.finish::<K>()?;
        (tally.expanded, tally.generated) = (self.last_size, generated);

        let folder = shard.folder;
        let folder = folder.filter(|folder| folder.is_kept() || self.last_size >= WORTH_A_FILE);
        let Some(folder) = folder else {
            return Ok((self.unsaved_layer::<K>(&candidates, &mut tally)?, tally));
        };
        let mut layer = folder.draft(Part::Layer, depth)?;
        tally.summary.label = layer.label;
        let sink = &mut |bytes: &[u8]| layer.write(bytes);
        if folder.is_kept() && shard.job.solves {
            // Dead ends are saved too, so that a later run can tell whether they still are.
            let mut draft = folder.draft(Part::DeadEnds, depth)?;
            let trailer = Summary {
                label: draft.label,
                ..Summary::default()
            };
            let dead_sink = &mut |bytes: &[u8]| draft.write(bytes);
            let mut dead_ends = Writer::new(shard.width, dead_sink);
            tally.summary.dead_ends = Some(0);
            self.write_new::<K>(&candidates, &mut tally, sink, Some(&mut dead_ends))?;
            dead_ends.finish(Some(&trailer.to_bytes()))?;
            if tally.summary.dead_ends > Some(0) {
                draft.commit()?;
            }
        } else {
            self.write_new::<K>(&candidates, &mut tally, sink, None)?;
        }
        Ok((SortedRun::Layer(layer.commit()?), tally))
    }

    /// The next layer as an earlier run saved it, or an error if this puzzle would make another.
    pub fn saved_layer<K: Key>(&mut self, folder: &Folder) -> Result<(SortedRun<'a>, Tally), Halt> {
        let (shard, depth) = (self.shard, self.layers.len());
        let verify = |part| folder.verify(part, depth, shard.width, &|| shard.poll());
        let (path, summary) = verify(Part::Layer)?;
        let layer = SortedRun::Layer(path);
        if !self.has_same_moves::<K>(&layer, &summary)? {
            return Err(folder.outdated(depth, "moves").into());
        }
        // The dead-end test, the goal test and the sizes of classes may have changed too.
        if summary.dead_ends > Some(0) {
            let dead_ends = SortedRun::Layer(verify(Part::DeadEnds)?.0);
            merge::<K>(open_all(shard, &[&dead_ends])?, &mut |keys| match shard
                .classify(keys)?
                .iter()
                .all(|&it| it == Kind::DeadEnd)
            {
                true => Ok(()),
                false => Err(folder.outdated(depth, "dead ends").into()),
            })?;
        }
        let mut tally = Tally::default();
        if shard.job.solves || shard.job.counts_classes() {
            merge::<K>(open_all(shard, &[&layer])?, &mut |keys| {
                tally.add(shard, keys, &shard.classify(keys)?)
            })?;
        } else {
            (tally.members, tally.summary) = (summary.states, summary);
        }
        Ok((layer, tally))
    }

    /// Whether the moves from the last layer still lead to `saved`, by the cheapest proof at hand.
    fn has_same_moves<K: Key>(
        &mut self,
        saved: &SortedRun<'a>,
        summary: &Summary,
    ) -> Result<bool, Halt> {
        let (shard, job) = (self.shard, self.shard.job);
        let is_proved = match (summary.rules_id, summary.successors) {
            (Some(_), _) => summary.rules_id == job.rules_id,
            (_, Some(_)) => summary.successors == self.successors::<K>(Purpose::Digest)?.digest(),
            // Early versions recorded neither, and knew a puzzle by its identity.
            (None, None) => job.rules_id.is_some() && !job.identity.is_empty(),
        };
        if !shard.peers.gather(&is_proved)?.contains(&false) {
            shard.peers.finish_depth(&mut |_| Ok(()))?;
            return Ok(true);
        }
        self.retire_old_layers::<K>()?;
        let (candidates, _) = self.successors::<K>(Purpose::Repeat)?.finish::<K>()?;
        let mut tally = Tally::default();
        let fresh = self.unsaved_layer::<K>(&candidates, &mut tally)?;
        let mut in_either = 0;
        merge::<K>(open_all(shard, &[&fresh, saved])?, &mut |keys| {
            in_either += keys.len() as u64;
            Ok(())
        })?;
        Ok(in_either == summary.states && in_either == tally.summary.states)
    }

    /// The successors of the last layer, or the starts if there is none.
    fn successors<K: Key>(&self, purpose: Purpose) -> Result<Successors<'s, 'a>, Halt> {
        let successors = Successors::new::<K>(self.shard, purpose);
        if let Some(Some(last)) = self.layers.last() {
            successors.expand::<K>(last, self.last_size)?;
        } else if purpose != Purpose::Digest {
            let starts = self.shard.job.starts.iter().map(|it| K::from_state(it));
            successors.send(&mut starts.collect(), &mut Vec::new())?;
        }
        Ok(successors)
    }

    fn unsaved_layer<K: Key>(
        &self,
        candidates: &RunSet<'a>,
        tally: &mut Tally,
    ) -> Result<SortedRun<'a>, Halt> {
        let mut run = SortedRun::new(self.shard);
        let sink = &mut |bytes: &[u8]| run.append(self.shard, bytes);
        self.write_new::<K>(candidates, tally, sink, None)?;
        Ok(run)
    }

    /// Whether a few states of the last layer already lead to a new one, in any process. That
    /// spares making a layer past the depth limit only to see that it is not empty.
    pub fn surely_go_on<K: Key>(&mut self, few: &[State]) -> Result<bool, Halt> {
        let (shard, mut keys) = (self.shard, Vec::new());
        self.retire_old_layers::<K>()?;
        for state in few {
            let moves = shard.job.rules.moves(state)?;
            keys.extend(moves.iter().map(|(next, _)| K::from_state(next)));
        }
        let (successors, mut tally) = (
            Successors::new::<K>(shard, Purpose::Search),
            Tally::default(),
        );
        successors.send(&mut keys, &mut Vec::new())?;
        let (candidates, _) = successors.finish::<K>()?;
        self.write_new::<K>(&candidates, &mut tally, &mut |_| Ok(()), None)?;
        Ok(Tally::of_all_processes(shard, tally)?.summary.states > 0)
    }

    /// Where every move can be undone, or none leads back, only the last two layers can hold a
    /// successor of the last. Otherwise the older ones join the history. Only a path needs them
    /// one by one.
    fn retire_old_layers<K: Key>(&mut self) -> Result<(), Halt> {
        let job = self.shard.job;
        let needs_history = !job.rules.is_reversible() && !job.rules.is_one_way();
        while self.retired + 2 < self.layers.len() {
            let slot = &mut self.layers[self.retired];
            let layer = if job.solves {
                slot.clone()
            } else {
                slot.take()
            };
            if let Some(layer) = layer.filter(|_| needs_history) {
                self.history.push::<K>(self.shard, layer)?;
            }
            self.retired += 1;
        }
        Ok(())
    }

    /// Writes the candidates that are in no earlier layer, and no dead ends, as a layer.
    fn write_new<K: Key>(
        &self,
        candidates: &RunSet<'a>,
        tally: &mut Tally,
        sink: Sink<'_>,
        mut dead_ends: Option<&mut Writer<'_, K>>,
    ) -> Result<(), Halt> {
        let shard = self.shard;
        let recent = self.layers[self.retired..].iter().flatten();
        let earlier: Vec<_> = recent
            .map(|run| &**run)
            .chain(self.history.runs())
            .collect();
        let mut earlier = open_all::<K>(shard, &earlier)?;
        let mut writer = Writer::new(shard.width, sink);
        let mut same_hash = Vec::new();
        merge::<K>(open_all(shard, &candidates.runs())?, &mut |keys| {
            if K::MAY_BE_TWINS {
                keep_new_states(shard, keys, &mut earlier, &mut same_hash)?;
            } else {
                earlier.iter_mut().try_for_each(|it| it.remove_from(keys))?;
            }
            let mut kinds = shard.classify(keys)?;
            if kinds.contains(&Kind::DeadEnd) {
                let mut each = kinds.iter();
                let is_dead = |_: &mut K| each.next() == Some(&Kind::DeadEnd);
                let dead: Vec<K> = keys.extract_if(.., is_dead).collect();
                kinds.retain(|&kind| kind != Kind::DeadEnd);
                if let Some(writer) = &mut dead_ends {
                    *tally.summary.dead_ends.get_or_insert(0) += dead.len() as u64;
                    writer.write(&dead)?;
                }
            }
            tally.add(shard, keys, &kinds)?;
            writer.write(keys)
        })?;
        writer.finish(Some(&tally.summary.to_bytes()))
    }
}

/// Drops from ascending `keys` those that are in an `earlier` layer, and fails if one of the rest is
/// a known state in other bytes. `same_hash` carries the keys of the last hash to the next call.
fn keep_new_states<K: Key>(
    shard: &Shard<'_>,
    keys: &mut Vec<K>,
    earlier: &mut [Reader<'_, K>],
    same_hash: &mut Vec<K>,
) -> Result<(), Halt> {
    let bytes_of = |key: &K| key.to_state(shard.width);
    for key in std::mem::take(keys) {
        if same_hash.first().map(K::hash) != Some(key.hash()) {
            same_hash.clear();
            let least = key.least_twin();
            for layer in &mut *earlier {
                layer.take_same_hash(&least, same_hash)?;
            }
        }
        if same_hash.contains(&key) {
            continue;
        }
        if !same_hash.is_empty() {
            shard.poll()?;
            let others = Vec::from_iter(same_hash.iter().map(bytes_of));
            shard.job.rules.tell_apart(&bytes_of(&key), &others)?;
        }
        same_hash.push(key.clone());
        keys.push(key);
    }
    Ok(())
}

/// What a layer holds: its size, a few examples, and its least goal.
#[derive(Default)]
pub(super) struct Tally {
    /// The part that is saved with the layer.
    pub summary: Summary,
    /// How many states the layer stands for, which under symmetry is more than it holds.
    pub members: u64,
    /// The work that making the layer took.
    expanded: u64,
    generated: u64,
}

impl Tally {
    /// Counts the next of a layer's keys, with their kinds if the search is for a goal.
    fn add<K: Key>(&mut self, shard: &Shard<'_>, keys: &[K], kinds: &[Kind]) -> Result<(), Halt> {
        let summary = &mut self.summary;
        if let Some(at) = kinds.iter().position(|&kind| kind == Kind::Goal) {
            summary.goal.get_or_insert(keys[at].to_state(shard.width));
        }
        for key in keys
            .iter()
            .take(Census::<()>::EXAMPLES - summary.examples.len())
        {
            summary.examples.push(key.to_state(shard.width));
        }
        summary.states += keys.len() as u64;
        if shard.job.counts_classes() {
            let rules = shard.job.rules;
            return shard.in_batches(keys, &mut |batch| {
                self.members = self.members.saturating_add(rules.members(batch)?);
                Ok(())
            });
        }
        self.members = summary.states;
        Ok(())
    }

    /// Adds up every process's share of a layer, and counts the others' work.
    pub fn of_all_processes(shard: &Shard<'_>, own: Self) -> Result<Self, Halt> {
        let own_work = [own.expanded, own.generated, shard.budget.own_peak_bytes()];
        let share = (own.summary.to_json(), own.members, own_work);
        let all = shard.peers.gather(&share)?;
        let others = |at: usize| all.iter().map(|it| it.2[at]).sum::<u64>() - own_work[at];
        shard.budget.add_peer_work(others(0), others(1), others(2));
        let (mut whole, mut goals) = (Self::default(), Vec::new());
        for (json, members, _) in &all {
            let garbled = || Error::environment("a peer's summary is garbled");
            let mut summary = Summary::from_json(json).ok_or_else(garbled)?;
            whole.members = whole.members.saturating_add(*members);
            whole.summary.states += summary.states;
            whole.summary.examples.append(&mut summary.examples);
            goals.extend(summary.goal);
        }
        whole.summary.examples.sort_unstable_by(order);
        whole.summary.goal = goals.into_iter().min_by(order);
        Ok(whole)
    }
}
