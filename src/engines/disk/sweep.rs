//! The search itself, a layer at a time, and the way back from a goal.
//!
//! After each layer the processes tell each other what they found, so all take the same turn.
//! Wherever there is a choice the least state wins, which makes the result the same on any
//! number of threads and processes, resumed or not.

use super::folder::Folder;
use super::job::{Job, Results, Size};
use super::key::{Key, Serialized, State, Wide, order};
use super::layers::{Layers, Tally};
use super::runs::{Reader, SortedRun};
use super::shard::{Peers, Shard};
use crate::run::{Error, Halt, StopReason};

/// Searches this process's share of the states, in memory if there is no folder.
///
/// It is inline so that, like a generic engine, it is compiled only by a crate that uses it.
#[inline]
pub(crate) fn sweep(
    job: &Job<'_>,
    peers: &dyn Peers,
    folder: Option<&Folder>,
    results: &mut Results,
) -> Result<(), Halt> {
    let shard = Shard::new(job, peers, folder);
    match job.rules.width() {
        Some(0..=4) => sweep_keys::<u32>(&shard, results),
        Some(5..=8) => sweep_keys::<u64>(&shard, results),
        Some(9..=16) => sweep_keys::<u128>(&shard, results),
        Some(_) => sweep_keys::<Wide>(&shard, results),
        None => sweep_keys::<Serialized>(&shard, results),
    }
}

fn sweep_keys<K: Key>(shard: &Shard<'_>, results: &mut Results) -> Result<(), Halt> {
    let (job, budget) = (shard.job, shard.budget);
    let mut layers = Layers::new::<K>(shard);
    let saved = saved_depths(shard)?;
    let (mut last_size, mut stored) = (0, 0);
    let depth_limit = budget.depth_limit().map_or(u64::MAX, |limit| limit as u64);
    for depth in 0.. {
        let (layer, own) = match shard.folder {
            Some(folder) if depth < saved => layers.saved_layer::<K>(folder)?,
            // A process cannot see the others' counters run, so it must know beforehand.
            _ if shard.peers.count() > 1 && last_size > budget.nodes_left() => {
                return Err(StopReason::Nodes.into());
            }
            _ => layers.next_layer::<K>()?,
        };
        layers.push(layer, own.summary.states);
        let whole = Tally::of_all_processes(shard, own)?;
        last_size = whole.summary.states;
        if last_size == 0 {
            break;
        }
        if depth > depth_limit {
            return Err(StopReason::Depth.into());
        }
        stored += last_size;
        budget.record_stored(stored);

        if !job.solves {
            let (states, classes) = (whole.members, last_size);
            results.depths.push(Size { states, classes });
            results.farthest = whole.summary.examples.clone();
            budget.raise_lower_bound(depth);
        } else if let Some(goal) = whole.summary.goal {
            results.path = Some(trace_back::<K>(shard, &layers.runs(), goal)?);
            break;
        } else if !job.rules.has_costs() {
            budget.raise_lower_bound(depth + 1);
        }
        if depth == depth_limit && layers.surely_go_on::<K>(&whole.summary.examples)? {
            return Err(StopReason::Depth.into());
        }
    }
    Ok(())
}

/// How many layers every process finished in an earlier run.
fn saved_depths(shard: &Shard<'_>) -> Result<u64, Halt> {
    let own = shard.folder.map_or(Ok(0), Folder::depths)? as u64;
    let saved = shard.peers.gather(&own)?.into_iter().min().unwrap_or(0);
    if let (Some(folder), Some(depth)) = (shard.folder, saved.checked_sub(1)) {
        let mut note = format!("resuming from depth {depth} in {}", folder.path().display());
        if shard.job.rules_id.is_none() {
            note += ", after checking the saved layers, which `Puzzle::rules_id` would spare";
        }
        shard.budget.note(&note);
    }
    Ok(saved)
}

/// The states from a start to `goal`, which lies in the last of `layers`. No parents are stored:
/// a state's parent is the least state of the layer before that leads to it.
fn trace_back<K: Key>(
    shard: &Shard<'_>,
    layers: &[&SortedRun<'_>],
    goal: State,
) -> Result<Vec<State>, Halt> {
    let mut path = vec![goal];
    for layer in layers.iter().rev().skip(1) {
        let child = &path[path.len() - 1];
        let reader = Reader::<K>::new(shard, layer)?;
        let own = match possible_parents(shard, child)? {
            Some(parents) => first_among(reader, &parents)?,
            None => first_leading_to(shard, reader, &K::from_state(child))?,
        };
        let found = shard
            .peers
            .gather(&own.map(|key| key.to_state(shard.width)))?;
        let parents = found.into_iter().flatten();
        let Some(parent) = parents.min_by(order) else {
            let fault = "a state that was reached has no way back; `check` tests the predecessors";
            return Err(Error::broken_contract(fault).into());
        };
        path.push(parent);
    }
    path.reverse();
    Ok(path)
}

/// The states that lead to `child`, if the puzzle can tell.
fn possible_parents(shard: &Shard<'_>, child: &[u8]) -> Result<Option<Vec<State>>, Error> {
    if !shard.job.rules.is_reversible() {
        return shard.job.rules.predecessors(child);
    }
    let moves = shard.job.rules.moves(child)?;
    Ok(Some(moves.into_iter().map(|(state, _)| state).collect()))
}

fn first_among<K: Key>(mut layer: Reader<'_, K>, states: &[State]) -> Result<Option<K>, Halt> {
    let mut keys: Vec<K> = states.iter().map(|state| K::from_state(state)).collect();
    K::sort(&mut keys, &mut Vec::new());
    for key in keys {
        if layer.peek(Some(&key))?.binary_search(&key).is_ok() {
            return Ok(Some(key));
        }
    }
    Ok(None)
}

/// Without predecessors, the layer has to be expanded again.
fn first_leading_to<K: Key>(
    shard: &Shard<'_>,
    mut layer: Reader<'_, K>,
    child: &K,
) -> Result<Option<K>, Halt> {
    let (mut parents, mut children) = (shard.batch::<K>(), shard.batch::<K>());
    let mut any_leads_there = |keys: &[K]| {
        parents.fill(keys);
        children.clear();
        shard.job.rules.expand(&parents, &mut children)?;
        Ok::<_, Error>(children.slots().any(|slot| K::load(slot) == *child))
    };
    loop {
        shard.poll()?;
        let keys = layer.peek(None)?;
        let few = &keys[..keys.len().min(64)];
        if few.is_empty() || any_leads_there(few)? {
            for one in few.chunks(1) {
                if any_leads_there(one)? {
                    return Ok(Some(one[0].clone()));
                }
            }
            return Ok(None);
        }
        let count = few.len();
        layer.advance(count);
    }
}
