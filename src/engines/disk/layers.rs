//! One process's share of the layers so far: making the next, or taking it up from an earlier run.
//!
//! The puzzle may have changed since that run, and no sample can show that it has not. So unless
//! a saved layer was made under the puzzle's `rules_id`, every move that made it is played again.

use std::sync::Arc;

use super::expand::{Purpose, Successors};
use super::folder::{Folder, Part, Summary};
use super::job::Kind;
use super::key::{Key, State, order};
use super::runs::{Reader, RunSet, SortedRun, Writer, merge};
use super::shard::Shard;
use crate::run::{Census, Halt};

/// A layer of fewer states takes about the memory of its file's name.
const WORTH_A_FILE: u64 = 16;
/// Old layers are merged early, as each run of them is read again at every depth.
const HISTORY_MERGE: u64 = 6;

pub(super) struct Layers<'a, K> {
    shard: &'a Shard<'a>,
    /// Those that are no longer needed are `None`.
    layers: Vec<Option<Arc<SortedRun<'a>>>>,
    /// How many states the last one holds.
    last_size: u64,
    /// The first `retired` layers, where a move may lead back to any of them.
    history: RunSet<'a, K>,
    retired: usize,
}

impl<'a, K: Key> Layers<'a, K> {
    pub fn new(shard: &'a Shard<'a>) -> Self {
        Self {
            shard,
            layers: Vec::new(),
            last_size: 0,
            history: RunSet::new(shard, HISTORY_MERGE),
            retired: 0,
        }
    }

    /// Every layer, if the search is for a goal.
    pub fn runs(&self) -> impl DoubleEndedIterator<Item = &SortedRun<'a>> {
        self.layers.iter().flatten().map(|run| &**run)
    }

    /// Makes the next layer, and returns what it holds in all processes together.
    pub fn add_next(&mut self) -> Result<Summary, Halt> {
        self.retire_old_layers()?;
        let successors = self.successors(Purpose::Search)?;
        let work = [self.last_size, successors.generated()];
        let is_wanted = |folder: &&Folder| folder.is_kept() || self.last_size >= WORTH_A_FILE;
        let (layer, own) = self.layer_of(successors, self.shard.folder.filter(is_wanted))?;
        self.add(layer, own, work)
    }

    /// Takes the next layer as an earlier run saved it, or fails if this puzzle would make another.
    pub fn add_saved(&mut self, folder: &Folder) -> Result<Summary, Halt> {
        let (shard, depth) = (self.shard, self.layers.len());
        let verify = |part| folder.verify(part, depth, shard.width, &|| shard.poll());
        let (path, mut own) = verify(Part::Layer)?;
        let layer = SortedRun::Layer(path);
        if !self.has_same_moves(&layer, &own)? {
            return Err(folder.outdated(depth, "moves").into());
        }
        // The dead-end test, the goal test and the sizes of classes may have changed too.
        if own.dead_ends > Some(0) {
            let dead_ends = SortedRun::Layer(verify(Part::DeadEnds)?.0);
            merge::<K>(shard, &[&dead_ends], &mut |keys| match shard
                .classify(keys)?
                .iter()
                .all(|&it| it == Kind::DeadEnd)
            {
                true => Ok(()),
                false => Err(folder.outdated(depth, "dead ends").into()),
            })?;
        }
        if shard.job.solves || shard.job.is_reduced {
            own = Summary::default();
            merge::<K>(shard, &[&layer], &mut |keys| {
                count(shard, keys, &shard.classify(keys)?, &mut own)
            })?;
        }
        self.add(layer, own, [0, 0])
    }

    fn add(&mut self, layer: SortedRun<'a>, own: Summary, work: [u64; 2]) -> Result<Summary, Halt> {
        self.layers.push(Some(Arc::new(layer)));
        self.last_size = own.states;
        add_up(self.shard, own, work)
    }

    /// Whether the moves from the last layer still lead to `saved`, by the cheapest proof at hand.
    fn has_same_moves(&mut self, saved: &SortedRun<'a>, summary: &Summary) -> Result<bool, Halt> {
        let shard = self.shard;
        let is_proved = match (summary.rules_id, summary.successors) {
            (Some(_), _) => summary.rules_id == shard.job.rules_id,
            (_, Some(_)) => summary.successors == self.successors(Purpose::Digest)?.digest(),
            // The first release recorded neither.
            (None, None) => false,
        };
        if !shard.peers.gather(&is_proved)?.contains(&false) {
            shard.peers.finish_depth(&mut |_| Ok(()))?;
            return Ok(true);
        }
        self.retire_old_layers()?;
        let (fresh, Summary { states, .. }) =
            self.layer_of(self.successors(Purpose::Repeat)?, None)?;
        let mut in_either = 0;
        merge::<K>(shard, &[&fresh, saved], &mut |keys| {
            in_either += keys.len() as u64;
            Ok(())
        })?;
        Ok(in_either == summary.states && in_either == states)
    }

    /// The successors of the last layer, or the starts if there is none.
    fn successors(&self, purpose: Purpose) -> Result<Successors<'a, K>, Halt> {
        let successors = Successors::new(self.shard, purpose);
        if let Some(Some(last)) = self.layers.last() {
            successors.expand(last, self.last_size)?;
        } else if purpose != Purpose::Digest {
            let starts = self.shard.job.starts.iter().map(|it| K::from_state(it));
            successors.send(&mut starts.collect(), &mut Vec::new())?;
        }
        Ok(successors)
    }

    /// Whether a few states of the last layer already lead to a new one, in any process. That
    /// spares making a layer past the depth limit only to see that it is not empty.
    pub fn surely_go_on(&mut self, few: &[State]) -> Result<bool, Halt> {
        self.retire_old_layers()?;
        let mut keys = Vec::new();
        for state in few {
            let moves = self.shard.job.rules.moves(state)?;
            keys.extend(moves.iter().map(|(next, _)| K::from_state(next)));
        }
        let successors = Successors::new(self.shard, Purpose::Search);
        successors.send(&mut keys, &mut Vec::new())?;
        let (_, own) = self.layer_of(successors, None)?;
        Ok(add_up(self.shard, own, [0, 0])?.states > 0)
    }

    /// Where every move can be undone, or none leads back, only the last two layers can hold a
    /// successor of the last. Otherwise the older ones join the history. Only a path needs them
    /// one by one.
    fn retire_old_layers(&mut self) -> Result<(), Halt> {
        let job = self.shard.job;
        let needs_history = !job.is_reversible && !job.is_one_way;
        while self.retired + 2 < self.layers.len() {
            let slot = &mut self.layers[self.retired];
            if let Some(layer) = slot.as_ref().filter(|_| needs_history) {
                self.history.push(Arc::clone(layer))?;
            }
            slot.take_if(|_| !job.solves);
            self.retired += 1;
        }
        Ok(())
    }

    /// The successors that are in no earlier layer, and no dead ends, saved if there is a `folder`.
    fn layer_of(
        &self,
        successors: Successors<'a, K>,
        folder: Option<&'a Folder>,
    ) -> Result<(SortedRun<'a>, Summary), Halt> {
        let (shard, depth) = (self.shard, self.layers.len());
        // Dead ends are saved too, so that a later run can tell whether they still are.
        let for_dead_ends = folder.filter(|folder| folder.is_kept() && shard.job.solves);
        let mut summary = Summary {
            rules_id: shard.job.rules_id,
            successors: successors.digest(),
            dead_ends: for_dead_ends.map(|_| 0),
            ..Summary::default()
        };
        let candidates = successors.finish()?;
        let writer = |folder: Option<&'a Folder>, part| {
            let draft = folder.map(|it| it.draft(part, depth)).transpose();
            draft.map(|draft| Writer::new(shard, draft))
        };
        let mut layer = writer(folder, Part::Layer)?;
        let mut dead_ends = writer(for_dead_ends, Part::DeadEnds)?;

        let mut earlier = self.history.runs();
        earlier.extend(self.layers[self.retired..].iter().flatten().map(|it| &**it));
        let mut earlier = Reader::all(shard, &earlier)?;
        let mut same_hash = Vec::new();
        merge(shard, &candidates.runs(), &mut |keys: &mut Vec<K>| {
            if K::IS_COMPACT {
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
                if let Some(saved) = &mut summary.dead_ends {
                    *saved += dead.len() as u64;
                    dead_ends.write(&dead)?;
                }
            }
            count(shard, keys, &kinds, &mut summary)?;
            layer.write(keys)
        })?;
        if summary.dead_ends > Some(0) {
            dead_ends.finish(&Summary::default())?;
        }
        Ok((layer.finish(&summary)?, summary))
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

/// Counts the next keys of a `layer`, with their kinds if the search is for a goal.
fn count<K: Key>(
    shard: &Shard<'_>,
    keys: &[K],
    kinds: &[Kind],
    layer: &mut Summary,
) -> Result<(), Halt> {
    let bytes_of = |key: &K| key.to_state(shard.width);
    if let Some(at) = kinds.iter().position(|&kind| kind == Kind::Goal) {
        layer.goal.get_or_insert(bytes_of(&keys[at]));
    }
    let wanted = Census::<()>::EXAMPLES - layer.examples.len();
    let examples = keys.iter().take(wanted).map(bytes_of);
    layer.examples.extend(examples);
    layer.states += keys.len() as u64;
    if shard.job.solves || !shard.job.is_reduced {
        layer.members = layer.states;
        return Ok(());
    }
    shard.in_batches(keys, &mut |batch| {
        let members = shard.job.rules.members(batch)?;
        layer.members = layer.members.saturating_add(members);
        Ok(())
    })
}

/// Adds up every process's share of a layer, and tells the budget how many states the others
/// expanded and generated, which for this one is `work`.
fn add_up(shard: &Shard<'_>, own: Summary, work: [u64; 2]) -> Result<Summary, Halt> {
    let budget = shard.job.budget;
    let work = [work[0], work[1], budget.own_peak_bytes()];
    let share = (work, own.states, own.members, own.examples, own.goal);
    let all = shard.peers.gather(&share)?;
    let others = |at: usize| all.iter().map(|share| share.0[at]).sum::<u64>() - work[at];
    budget.add_peer_work(others(0), others(1), others(2));
    let mut whole = Summary::default();
    for (_, states, members, examples, goal) in all {
        whole.states += states;
        whole.members = whole.members.saturating_add(members);
        whole.examples.extend(examples);
        whole.goal = whole.goal.into_iter().chain(goal).min_by(order);
    }
    whole.examples.sort_unstable_by(order);
    Ok(whole)
}
