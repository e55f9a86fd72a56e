//! One process's share of the layers so far: making the next, or taking it up from an earlier run.
//!
//! The puzzle may have changed since that run, and no sample can show that it has not. So unless
//! a saved layer was made under the puzzle's `rules_id`, every move that made it is played again.

use std::sync::Arc;

use super::expand::{Purpose, Successors};
use super::folder::{DEAD_ENDS, Folder, LAYER, Summary};
use super::job::{Batch, Job, Kind};
use super::key::{Key, State, order};
use super::runs::{Reader, RunSet, SortedRun, Writer, merge};
use crate::run::{Census, Halt, Stats};

/// A layer of fewer states takes about the memory of its file's name.
const WORTH_A_FILE: u64 = 16;
/// Old layers are merged early, as each run of them is read again at every depth.
const HISTORY_MERGE: u64 = 6;

type Layer<'a> = (Arc<SortedRun<'a>>, Summary);

pub(super) struct Layers<'a, K> {
    job: &'a Job<'a>,
    /// That of the next layer.
    depth: usize,
    /// The last few, and how many states the very last holds.
    recent: Vec<Arc<SortedRun<'a>>>,
    last_size: u64,
    /// Those before them, where a move may lead back to any.
    history: RunSet<'a, K>,
    /// Every one, if the search is for a goal. Only a path needs them one by one.
    pub all: Vec<Arc<SortedRun<'a>>>,
}

impl<'a, K: Key> Layers<'a, K> {
    pub fn new(job: &'a Job<'a>) -> Self {
        Self {
            job,
            depth: 0,
            recent: Vec::new(),
            last_size: 0,
            history: RunSet::new(job, HISTORY_MERGE),
            all: Vec::new(),
        }
    }

    /// Adds the next layer, and returns what it holds in all processes together. It is made,
    /// unless an earlier run `saved` it.
    pub fn add_next(&mut self, saved: Option<&Folder>) -> Result<Summary, Halt> {
        let before = self.job.budget.stats();
        let (layer, own) = if let Some(folder) = saved {
            self.take_up(folder)?
        } else {
            let is_wanted = |folder: &&Folder| folder.is_kept() || self.last_size >= WORTH_A_FILE;
            let folder = self.job.folder.filter(is_wanted);
            self.make(Purpose::Search, folder)?
        };
        if self.job.solves {
            self.all.push(Arc::clone(&layer));
        }
        self.recent.push(layer);
        self.last_size = own.states;
        self.depth += 1;
        add_up(self.job, own, &before)
    }

    /// Whether a few states of the last layer already lead to a new one, in any process. That
    /// spares making a layer past the depth limit only to see that it is not empty.
    pub fn surely_go_on(&mut self, few: &[State]) -> Result<bool, Halt> {
        self.retire_old_layers()?;
        let successors = Successors::new(self.job, Purpose::Search);
        for state in few {
            successors.add(&self.job.successors(state)?)?;
        }
        let (_, own) = self.layer_of(successors, None)?;
        Ok(self.job.gather(&(own.states > 0))?.contains(&true))
    }

    fn make(&mut self, purpose: Purpose, folder: Option<&'a Folder>) -> Result<Layer<'a>, Halt> {
        self.retire_old_layers()?;
        self.layer_of(self.successors(purpose)?, folder)
    }

    /// The next layer as an earlier run saved it. Fails if this puzzle would make another.
    fn take_up(&mut self, folder: &Folder) -> Result<Layer<'a>, Halt> {
        let (job, depth) = (self.job, self.depth);
        let verify = |part| {
            let (path, summary) = folder.verify(part, depth, job.width, &|| job.poll())?;
            Ok::<_, Halt>((Arc::new(SortedRun::Layer(path)), summary))
        };
        let (layer, mut own) = verify(LAYER)?;
        if !self.has_same_moves(&layer, &own)? {
            return Err(folder.outdated(depth, "moves").into());
        }
        // The dead-end test, the goal test and the sizes of classes may have changed too.
        let count_again = |run| {
            let mut summary = Summary::default();
            let count = &mut |keys: &mut Vec<K>| sift(job, keys, &mut summary).map(drop);
            merge(job, &[run], count).map(|()| summary)
        };
        if own.dead_ends > Some(0) && count_again(verify(DEAD_ENDS)?.0)?.states > 0 {
            return Err(folder.outdated(depth, "dead ends").into());
        }
        if job.solves || job.is_reduced {
            // States that have become dead ends are still in the file, and will be expanded.
            let states = own.states;
            own = count_again(Arc::clone(&layer))?;
            own.states = states;
        }
        Ok((layer, own))
    }

    /// Whether the moves from the last layer still lead to `saved`, by the cheapest proof at hand.
    fn has_same_moves(&mut self, saved: &Arc<SortedRun<'a>>, own: &Summary) -> Result<bool, Halt> {
        let is_proved = match (own.rules_id, own.successors) {
            (Some(_), _) => own.rules_id == self.job.rules_id,
            (_, Some(_)) => own.successors == self.successors(Purpose::Digest)?.digest(),
            // The first release recorded neither.
            (None, None) => false,
        };
        if !self.job.gather(&is_proved)?.contains(&false) {
            return Ok(true);
        }
        let (fresh, Summary { states, .. }) = self.make(Purpose::Repeat, None)?;
        let mut in_either = 0;
        merge::<K>(self.job, &[fresh, Arc::clone(saved)], &mut |keys| {
            in_either += keys.len() as u64;
            Ok(())
        })?;
        Ok(in_either == own.states && in_either == states)
    }

    /// The successors of the last layer, or the starts if there is none.
    fn successors(&self, purpose: Purpose) -> Result<Successors<'a, K>, Halt> {
        let successors = Successors::new(self.job, purpose);
        match self.recent.last() {
            Some(last) => successors.expand(last, self.last_size)?,
            None if purpose == Purpose::Digest => {}
            None => successors.add(self.job.starts)?,
        }
        Ok(successors)
    }

    /// Where every move can be undone, or none leads back, only the last two layers can hold a
    /// successor of the last. Otherwise the older ones join the history.
    fn retire_old_layers(&mut self) -> Result<(), Halt> {
        let mut old = self.recent.drain(..self.recent.len().saturating_sub(2));
        if self.job.is_reversible || self.job.is_one_way {
            return Ok(());
        }
        old.try_for_each(|layer| self.history.push(layer))
    }

    /// The successors that are in no earlier layer, and no dead ends, saved if there is a `folder`.
    fn layer_of(
        &self,
        successors: Successors<'a, K>,
        folder: Option<&'a Folder>,
    ) -> Result<Layer<'a>, Halt> {
        let job = self.job;
        // Dead ends are saved too, so that a later run can tell whether they still are.
        let for_dead_ends = folder.filter(|folder| folder.is_kept() && job.solves);
        let mut summary = Summary {
            rules_id: job.rules_id,
            successors: successors.digest(),
            dead_ends: for_dead_ends.map(|_| 0),
            ..Summary::default()
        };
        let candidates = successors.finish()?;
        let writer = |folder: Option<&'a Folder>, part| {
            let draft = folder.map(|it| it.draft(part, self.depth)).transpose();
            draft.map(|draft| Writer::new(job, draft))
        };
        let mut layer = writer(folder, LAYER)?;
        let mut dead_ends = writer(for_dead_ends, DEAD_ENDS)?;

        let earlier = [&self.history.runs[..], &self.recent].concat();
        let mut earlier = Reader::all(job, &earlier)?;
        let mut same_hash = Vec::new();
        merge(job, &candidates, &mut |keys: &mut Vec<K>| {
            if job.width.is_compact {
                keep_new_states(job, keys, &mut earlier, &mut same_hash)?;
            } else {
                earlier.iter_mut().try_for_each(|it| it.remove_from(keys))?;
            }
            let dead = sift(job, keys, &mut summary)?;
            if let Some(saved) = &mut summary.dead_ends {
                *saved += dead.len() as u64;
                dead_ends.write(&dead)?;
            }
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
    job: &Job<'_>,
    keys: &mut Vec<K>,
    earlier: &mut [Reader<'_, K>],
    same_hash: &mut Vec<K>,
) -> Result<(), Halt> {
    let bytes_of = |key: &K| key.to_state(job.width);
    for key in std::mem::take(keys) {
        if same_hash.first().map(K::hash) != Some(key.hash()) {
            same_hash.clear();
            let least = key.least_with_its_hash();
            for layer in &mut *earlier {
                layer.take_same_hash(&least, same_hash)?;
            }
        }
        if same_hash.contains(&key) {
            continue;
        }
        if !same_hash.is_empty() {
            job.poll()?;
            let others = Vec::from_iter(same_hash.iter().map(bytes_of));
            job.rules.tell_apart(&bytes_of(&key), &others)?;
        }
        same_hash.push(key.clone());
        keys.push(key);
    }
    Ok(())
}

/// Counts the next `keys` of a `layer`. A search for a goal takes the dead ends out, and returns them.
fn sift<K: Key>(job: &Job<'_>, keys: &mut Vec<K>, layer: &mut Summary) -> Result<Vec<K>, Halt> {
    let mut kinds = Vec::new();
    let mut batch = Batch::new(job.width);
    // The puzzle is shown a few at a time, since it may think hard about each.
    for few in keys.chunks(128).filter(|_| job.solves || job.is_reduced) {
        job.poll()?;
        let few = batch.fill(few);
        match job.solves {
            true => kinds.extend(job.rules.classify(few)?),
            false => layer.members = layer.members.saturating_add(job.rules.members(few)?),
        }
    }
    if let Some(at) = kinds.iter().position(|&kind| kind == Kind::Goal) {
        layer.goal.get_or_insert(keys[at].to_state(job.width));
    }
    let mut dead = Vec::new();
    if kinds.contains(&Kind::DeadEnd) {
        let mut kinds = kinds.into_iter();
        dead.extend(keys.extract_if(.., |_| kinds.next() == Some(Kind::DeadEnd)));
    }
    let wanted = Census::<()>::EXAMPLES - layer.examples.len();
    let examples = keys.iter().take(wanted).map(|key| key.to_state(job.width));
    layer.examples.extend(examples);
    layer.states += keys.len() as u64;
    if !job.is_reduced {
        layer.members = layer.states;
    }
    Ok(dead)
}

/// Adds up every process's share of a layer, and tells the budget what the others did since `before`.
fn add_up(job: &Job<'_>, own: Summary, before: &Stats) -> Result<Summary, Halt> {
    let now = job.budget.stats();
    let expanded = now.expanded.saturating_sub(before.expanded);
    let generated = now.generated - before.generated;
    let work = [expanded, generated, job.budget.own_peak_bytes()];
    let all = job.gather(&(work, own.states, own.members, own.examples, own.goal))?;
    let others = |at: usize| all.iter().map(|share| share.0[at]).sum::<u64>() - work[at];
    job.budget.add_peer_work(others(0), others(1), others(2));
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
