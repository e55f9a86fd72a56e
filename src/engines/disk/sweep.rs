//! The search itself, a layer at a time, and the way back from a goal.
//!
//! After each layer the processes tell each other what they found, so all take the same turn.
//! Wherever there is a choice the least state wins, which makes the result the same on any
//! number of threads and processes, resumed or not.

use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use super::codec;
use super::folder::{Folder, Summary};
use super::job::{Alone, Batch, Job};
use super::key::{Key, State, Wide, order};
use super::layers::Layers;
use super::runs::{Reader, SortedRun};
use crate::puzzle::Puzzle;
use crate::run::{Census, EngineInfo, Error, Finding, Halt, Need, Run, StopReason};

/// The work of one process, once it has its folder and its peers.
pub(crate) type Sweep<'a> = &'a mut dyn FnMut(&Job<'_>) -> Result<(), Halt>;

/// Finds a job its folder and its peers, and sweeps there.
type Host<'a> = &'a dyn Fn(Job<'_>, Sweep<'_>) -> Result<(), Halt>;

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
    let rules = codec::encode(run)?;
    let puzzle = run.puzzle();
    let job = Job {
        budget: run.budget(),
        rules: &rules,
        starts: &rules.write_all(run.starts())?,
        width: rules.width(),
        rules_id: puzzle.rules_id().map(|id| xxh3_64(id.as_bytes())),
        solves: census.is_none(),
        is_reversible: puzzle.is_reversible(),
        is_one_way: puzzle.is_one_way(),
        has_costs: puzzle.costs().is_some(),
        is_reduced: run.is_reduced(),
        folder: None,
        process: 0,
        processes: 1,
        peers: &Alone,
    };
    let sweep = match job.width.slot() {
        4 => sweep::<u32>,
        8 => sweep::<u64>,
        16 => sweep::<u128>,
        _ => sweep::<Wide>,
    };
    let mut count = |layer: &Summary| {
        if let Some(census) = &mut census {
            let mut examples = rules.read_all(&layer.examples)?.into_iter();
            census.add_classes(layer.states, layer.members, &mut examples);
        }
        Ok(())
    };
    let mut path = None;
    host(job, &mut |job| {
        path = sweep(job, &mut count)?;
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
    job: &Job<'_>,
    count: &mut dyn FnMut(&Summary) -> Result<(), Error>,
) -> Result<Option<Vec<State>>, Halt> {
    let budget = job.budget;
    let mut layers = Layers::<K>::new(job);
    let saved = saved_depths(job)?;
    let (mut last_size, mut stored) = (0, 0);
    let depth_limit = budget.depth_limit().map_or(u64::MAX, |limit| limit as u64);
    for depth in 0.. {
        // A process cannot see the others' counters run, so it must know beforehand.
        if depth >= saved && job.processes > 1 && last_size > budget.nodes_left() {
            return Err(StopReason::Nodes.into());
        }
        let layer = layers.add_next(job.folder.filter(|_| depth < saved))?;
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
            return trace_back::<K>(job, &layers.all, goal).map(Some);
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
fn saved_depths(job: &Job<'_>) -> Result<u64, Halt> {
    let own = job.folder.map_or(Ok(0), Folder::depths)?;
    let saved = job.gather(&own)?.into_iter().min().unwrap_or(0);
    if let (Some(folder), Some(depth)) = (job.folder, saved.checked_sub(1)) {
        let mut note = format!("resuming from depth {depth} in {}", folder.path.display());
        if job.rules_id.is_none() {
            note += ", after checking the saved layers, which `Puzzle::rules_id` would spare";
        }
        job.budget.note(&note);
    }
    Ok(saved)
}

/// The states from a start to `goal`, which lies in the last of `layers`. No parents are stored:
/// a state's parent is the least state of the layer before that leads to it.
fn trace_back<K: Key>(
    job: &Job<'_>,
    layers: &[Arc<SortedRun<'_>>],
    goal: State,
) -> Result<Vec<State>, Halt> {
    let mut path = vec![goal];
    for layer in layers.iter().rev().skip(1) {
        let own = least_parent::<K>(job, layer, &path[path.len() - 1])?;
        let parents = job.gather(&own.map(|key| key.to_state(job.width)))?;
        let fault = "a state that was reached has no way back; `check` tests the predecessors";
        let parent = parents.into_iter().flatten().min_by(order);
        path.push(parent.ok_or_else(|| Error::broken_contract(fault))?);
    }
    path.reverse();
    Ok(path)
}

fn least_parent<K: Key>(job: &Job, layer: &SortedRun, child: &[u8]) -> Result<Option<K>, Halt> {
    let mut layer = Reader::<K>::new(job, layer)?;
    let parents = match job.is_reversible {
        true => Some(job.successors(child)?),
        false => job.rules.predecessors(child)?,
    };
    if let Some(mut parents) = parents {
        parents.sort_unstable_by(order);
        for key in parents.iter().map(|it| K::from_state(it, job.width)) {
            if layer.peek(Some(&key))?.binary_search(&key).is_ok() {
                return Ok(Some(key));
            }
        }
        return Ok(None);
    }

    // Without predecessors, the layer has to be expanded again.
    let child = K::from_state(child, job.width);
    let [mut parents, mut children] = [job.width; 2].map(Batch::new);
    let mut any_leads_there = |keys: &[K]| {
        job.poll()?;
        job.rules.expand(parents.fill(keys), &mut children)?;
        Ok::<_, Halt>(children.slots().any(|it| K::load(it, job.width) == child))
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
