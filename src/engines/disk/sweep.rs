//! The search itself, a layer at a time, and the way back from a goal.
//!
//! After each layer the processes tell each other what they found, so all take the same turn.
//! Wherever there is a choice the least state wins, which makes the result the same on any
//! number of threads and processes, resumed or not.

use super::codec::encode;
use super::folder::{Folder, Summary};
use super::job::{Batch, Job};
use super::key::{Key, Serialized, State, Wide, order};
use super::layers::Layers;
use super::runs::Reader;
use super::shard::Shard;
use crate::puzzle::Puzzle;
use crate::run::{Census, EngineInfo, Error, Finding, Halt, Need, Run, StopReason};

/// The work of one process, once it has its folder and its peers.
pub(crate) type Sweep<'a> = &'a mut dyn FnMut(&Shard<'_>) -> Result<(), Halt>;

/// Finds a job its folder and its peers, and sweeps there.
type Host<'a> = &'a dyn Fn(&Job<'_>, Sweep<'_>) -> Result<(), Halt>;

/// What both engines offer. They use symmetry only if told to, since it decides which work folder
/// they resume and which peers they accept.
pub(crate) fn info(name: &str, summary: &str) -> EngineInfo {
    EngineInfo::new(name, summary)
        .needing(Need::Packing)
        .exploring()
        .counting_classes()
        .going_by_depth()
}

/// Explores if there is a `census` to take, and otherwise seeks a goal.
pub(crate) fn search<P: Puzzle>(
    host: Host<'_>,
    run: &Run<'_, P>,
    mut census: Option<&mut Census<P::State>>,
) -> Result<Finding<P::State>, Halt> {
    let rules = encode(run)?;
    let job = rules.job(census.is_none())?;
    let sweep = match job.width {
        Some(0..=4) => sweep::<u32>,
        Some(5..=8) => sweep::<u64>,
        Some(9..=16) => sweep::<u128>,
        Some(_) => sweep::<Wide>,
        None => sweep::<Serialized>,
    };
    let mut count = |layer: &Summary| {
        if let Some(census) = &mut census {
            let mut examples = rules.read_all(&layer.examples)?.into_iter();
            census.add_classes(layer.states, layer.members, &mut examples);
        }
        Ok(())
    };
    let mut path = None;
    host(&job, &mut |shard| {
        path = sweep(shard, &mut count)?;
        Ok(())
    })?;
    Ok(match path {
        None => Finding::Exhausted,
        Some(path) if job.has_costs => Finding::Path(rules.read_all(&path)?),
        Some(path) => Finding::Optimal(rules.read_all(&path)?),
    })
}

/// Searches this process's share of the states. Returns the path to the nearest goal, if it seeks
/// one, and otherwise has each whole layer counted.
fn sweep<K: Key>(
    shard: &Shard<'_>,
    count: &mut dyn FnMut(&Summary) -> Result<(), Error>,
) -> Result<Option<Vec<State>>, Halt> {
    let (job, budget) = (shard.job, shard.job.budget);
    let mut layers = Layers::<K>::new(shard);
    let saved = saved_depths(shard)?;
    let (mut last_size, mut stored) = (0, 0);
    let depth_limit = budget.depth_limit().map_or(u64::MAX, |limit| limit as u64);
    for depth in 0.. {
        let layer = match shard.folder {
            Some(folder) if depth < saved => layers.add_saved(folder)?,
            // A process cannot see the others' counters run, so it must know beforehand.
            _ if shard.peers.count() > 1 && last_size > budget.nodes_left() => {
                return Err(StopReason::Nodes.into());
            }
            _ => layers.add_next()?,
        };
        last_size = layer.states;
        if last_size == 0 {
            break;
        }
        if depth > depth_limit {
            return Err(StopReason::Depth.into());
        }
        stored += last_size;
        budget.record_stored(stored);

        if !job.solves {
            count(&layer)?;
            budget.raise_lower_bound(depth);
        } else if let Some(goal) = layer.goal {
            return trace_back(shard, &layers, goal).map(Some);
        } else if !job.has_costs {
            budget.raise_lower_bound(depth + 1);
        }
        if depth == depth_limit && layers.surely_go_on(&layer.examples)? {
            return Err(StopReason::Depth.into());
        }
    }
    Ok(None)
}

/// How many layers every process finished in an earlier run.
fn saved_depths(shard: &Shard<'_>) -> Result<u64, Halt> {
    let own = shard.folder.map_or(Ok(0), Folder::depths)?;
    let saved = shard.peers.gather(&own)?.into_iter().min().unwrap_or(0);
    if let (Some(folder), Some(depth)) = (shard.folder, saved.checked_sub(1)) {
        let mut note = format!("resuming from depth {depth} in {}", folder.path.display());
        if shard.job.rules_id.is_none() {
            note += ", after checking the saved layers, which `Puzzle::rules_id` would spare";
        }
        shard.job.budget.note(&note);
    }
    Ok(saved)
}

/// The states from a start to `goal`, which lies in the last of `layers`. No parents are stored:
/// a state's parent is the least state of the layer before that leads to it.
fn trace_back<K: Key>(
    shard: &Shard<'_>,
    layers: &Layers<'_, K>,
    goal: State,
) -> Result<Vec<State>, Halt> {
    let mut path = vec![goal];
    for layer in layers.runs().rev().skip(1) {
        let child = &path[path.len() - 1];
        let reader = Reader::<K>::new(shard, layer)?;
        let own = match shard.job.rules.predecessors(child)? {
            Some(parents) => first_among(reader, &parents)?,
            None => first_leading_to(shard, reader, &K::from_state(child))?,
        };
        let own = own.map(|key| key.to_state(shard.width));
        let parents = shard.peers.gather(&own)?.into_iter().flatten();
        let fault = "a state that was reached has no way back; `check` tests the predecessors";
        let parent = parents.min_by(order);
        path.push(parent.ok_or_else(|| Error::broken_contract(fault))?);
    }
    path.reverse();
    Ok(path)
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
    let [mut parents, mut children] = [shard.width; 2].map(Batch::new::<K>);
    let mut any_leads_there = |keys: &[K]| {
        shard.poll()?;
        parents.fill(keys);
        children.clear();
        shard.job.rules.expand(&parents, &mut children)?;
        Ok::<_, Halt>(children.slots().any(|slot| K::load(slot) == *child))
    };
    while let block @ [_, ..] = layer.next_block()? {
        for few in block.chunks(64) {
            if any_leads_there(few)? {
                for one in few.chunks(1) {
                    if any_leads_there(one)? {
                        return Ok(Some(one[0].clone()));
                    }
                }
            }
        }
    }
    Ok(None)
}
