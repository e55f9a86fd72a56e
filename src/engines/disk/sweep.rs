//! The search itself, a layer at a time.
//!
//! After each layer the processes tell each other what they found, so all take the same turn.
//! Wherever there is a choice the least state wins, which makes the result the same on any
//! number of threads and processes, resumed or not.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::expand::Successors;
use super::folder::Summary;
use super::job::{Aim, Job, State};
use super::key::{Key, order};
use super::merge::{Pile, merge, open_all};
use super::path::trace_back;
use super::rules::Kind;
use super::runs::{SortedRun, Writer};
use super::shard::{Shard, fill};
use crate::run::{Halt, StopReason};

/// How many states of each layer are kept to be shown.
const EXAMPLES: usize = 4;
/// A layer of fewer states takes about the memory of its file's name.
const WORTH_A_FILE: u64 = 16;
/// Old layers are merged early, as each run of them is read again at every depth.
const HISTORY_MERGE: u64 = 6;

/// What one process tells the others about a layer.
#[derive(Serialize, Deserialize)]
struct News {
    summary: Summary,
    expanded: u64,
    generated: u64,
    peak_bytes: u64,
}

struct Sweep<'s, 'a> {
    shard: &'s Shard<'a>,
    solves: bool,
    /// This process's share of each depth. Those that are no longer needed are `None`.
    layers: Vec<Option<Arc<SortedRun<'a>>>>,
    /// The first `piled` layers, where a move may lead back to any of them.
    history: Pile<'a>,
    piled: usize,
}

pub(super) fn sweep<K: Key>(shard: &Shard<'_>, job: &mut Job<'_>) -> Result<(), Halt> {
    let budget = shard.budget;
    let mut sweep = Sweep {
        shard,
        solves: job.solves(),
        layers: Vec::new(),
        history: Pile::new::<K>(shard, HISTORY_MERGE),
        piled: 0,
    };
    let mut saved = saved_layers(shard)?.into_iter();
    let (mut own_states, mut all_states, mut stored) = (0, 0, 0);
    loop {
        let depth = sweep.layers.len() as u64;
        let (layer, news) = match saved.next() {
            Some((layer, summary)) => (layer, News::of(shard, summary, 0, 0)),
            // A process cannot see the others' counters run, so it must know beforehand.
            None if shard.peers.count() > 1 && all_states > budget.nodes_left() => {
                return Err(StopReason::Nodes.into());
            }
            None => sweep.next_layer::<K>(&job.starts, own_states)?,
        };
        sweep.layers.push(Some(Arc::new(layer)));
        own_states = news.summary.states;
        let whole = share(shard, &news)?;
        all_states = whole.states;
        stored += all_states;
        budget.record_stored(stored);

        match (&mut job.aim, whole.goal) {
            _ if all_states == 0 => return Ok(()),
            (Aim::Explore(tally), _) => {
                tally(all_states, &whole.examples);
                budget.raise_lower_bound(depth);
            }
            (Aim::Solve(path), Some(goal)) => {
                let layers = sweep.layers.iter().flatten().map(|layer| &**layer);
                **path = Some(trace_back::<K>(shard, &layers.collect::<Vec<_>>(), goal)?);
                return Ok(());
            }
            (Aim::Solve(_), None) if shard.rules.has_costs() => {}
            (Aim::Solve(_), None) => budget.raise_lower_bound(depth + 1),
        }
    }
}

/// The layers that every process finished in an earlier run.
fn saved_layers<'a>(shard: &Shard<'a>) -> Result<Vec<(SortedRun<'a>, Summary)>, Halt> {
    let mut saved = match shard.folder {
        Some(folder) => folder.saved_layers(shard.width, &|| shard.poll())?,
        None => Vec::new(),
    };
    let common = shard.gather(&saved.len())?.into_iter().min().unwrap_or(0);
    saved.truncate(common);
    if let (Some(folder), Some(depth)) = (shard.folder, common.checked_sub(1)) {
        let path = folder.path().display();
        let note = format!("resuming from depth {depth} in {path}");
        shard.budget.note(&note);
    }
    let layers = saved.into_iter();
    Ok(layers
        .map(|(path, summary)| (SortedRun::Layer(path), summary))
        .collect())
}

/// Trades news with the other processes, counts their work, and sums up the whole layer.
fn share(shard: &Shard<'_>, own: &News) -> Result<Summary, Halt> {
    let mut all = shard.gather(own)?;
    let others = |count: fn(&News) -> u64| all.iter().map(count).sum::<u64>() - count(own);
    shard.budget.add_peer_work(
        others(|news| news.expanded),
        others(|news| news.generated),
        others(|news| news.peak_bytes),
    );
    let mut whole = Summary::default();
    let mut goals = Vec::new();
    for News { summary, .. } in &mut all {
        whole.states += summary.states;
        whole.examples.append(&mut summary.examples);
        goals.extend(summary.goal.take());
    }
    whole.examples.sort_unstable_by(order);
    whole.goal = goals.into_iter().min_by(order);
    Ok(whole)
}

impl News {
    fn of(shard: &Shard<'_>, summary: Summary, expanded: u64, generated: u64) -> Self {
        Self {
            summary,
            expanded,
            generated,
            peak_bytes: shard.budget.own_peak_bytes(),
        }
    }
}

impl<'a> Sweep<'_, 'a> {
    /// Makes this process's share of the next depth. Its share of the last has `states` states.
    fn next_layer<K: Key>(
        &mut self,
        starts: &[State],
        states: u64,
    ) -> Result<(SortedRun<'a>, News), Halt> {
        let shard = self.shard;
        self.update_history::<K>()?;
        let successors = Successors::new::<K>(shard);
        if let Some(Some(last)) = self.layers.last() {
            successors.expand::<K>(last, states)?;
        } else {
            let mut starts = starts.iter().map(|start| K::from_state(start)).collect();
            successors.send(&mut starts, &mut Vec::new())?;
        }
        let (candidates, generated) = successors.finish::<K>()?;

        let folder = shard.folder;
        let folder = folder.filter(|folder| folder.is_kept() || states >= WORTH_A_FILE);
        let (layer, summary) = if let Some(folder) = folder {
            let mut draft = folder.draft(self.layers.len())?;
            let label = draft.label();
            let summary = self.sift::<K>(&candidates, label, &mut |bytes| draft.write(bytes))?;
            (SortedRun::Layer(draft.commit()?), summary)
        } else {
            let mut run = SortedRun::new(shard);
            let summary = self.sift::<K>(&candidates, 0, &mut |bytes| run.append(shard, bytes))?;
            (run, summary)
        };
        Ok((layer, News::of(shard, summary, states, generated)))
    }

    /// Where every move can be undone, only the last two layers can hold a successor of the last.
    /// Otherwise the older ones go on the pile. Only a path needs them one by one.
    fn update_history<K: Key>(&mut self) -> Result<(), Halt> {
        while self.piled + 2 < self.layers.len() {
            let slot = &mut self.layers[self.piled];
            let layer = if self.solves {
                slot.clone()
            } else {
                slot.take()
            };
            if let Some(layer) = layer.filter(|_| !self.shard.rules.is_reversible()) {
                self.history.push::<K>(self.shard, layer)?;
            }
            self.piled += 1;
        }
        Ok(())
    }

    /// Writes the candidates that are new, and no dead ends, as a layer.
    fn sift<K: Key>(
        &self,
        candidates: &Pile<'a>,
        label: u64,
        sink: &mut dyn FnMut(&[u8]) -> Result<(), Halt>,
    ) -> Result<Summary, Halt> {
        let shard = self.shard;
        let recent = self.layers[self.piled..].iter().flatten().map(|run| &**run);
        let mut earlier = open_all::<K>(shard, recent.chain(self.history.runs()))?;
        let mut writer = Writer::new(shard.width, sink);
        let mut summary = Summary {
            label,
            ..Summary::default()
        };
        merge::<K>(open_all(shard, candidates.runs())?, &mut |keys| {
            for layer in &mut earlier {
                layer.remove_from(keys)?;
            }
            if self.solves {
                let goal = judge(shard, keys)?;
                summary.goal = summary.goal.take().or(goal);
            }
            summary.states += keys.len() as u64;
            let examples = keys.iter().take(EXAMPLES - summary.examples.len());
            summary
                .examples
                .extend(examples.map(|key| key.to_state(shard.width)));
            writer.write(keys)
        })?;
        writer.finish(Some(&summary.to_bytes()))?;
        Ok(summary)
    }
}

/// Drops the dead ends from `keys`, and returns the first goal.
fn judge<K: Key>(shard: &Shard<'_>, keys: &mut Vec<K>) -> Result<Option<State>, Halt> {
    let (mut batch, mut kinds) = (shard.batch::<K>(), Vec::with_capacity(keys.len()));
    // A puzzle may think hard about each state.
    for few in keys.chunks(128) {
        shard.poll()?;
        fill(&mut batch, few);
        shard.rules.classify(&batch, &mut kinds);
    }
    let goal = kinds.iter().position(|&kind| kind == Kind::Goal);
    let goal = goal.map(|at| keys[at].to_state(shard.width));
    let mut kinds = kinds.into_iter();
    keys.retain(|_| kinds.next() != Some(Kind::DeadEnd));
    Ok(goal)
}
