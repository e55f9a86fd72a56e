//! The search itself, a layer at a time.
//!
//! After each layer the processes tell each other what they found, so all take the same turn.
//! Wherever there is a choice the least state wins, which makes the result the same on any
//! number of threads and processes, resumed or not.

use super::folder::Folder;
use super::job::{Job, Results, Size};
use super::key::{Key, Wide};
use super::layers::Layers;
use super::path::trace_back;
use super::peers::Peers;
use super::resume::saved_layers;
use super::shard::Shard;
use super::tally::Tally;
use crate::run::{Halt, StopReason};

/// Searches this process's share of the states, in memory if there is no folder.
#[cfg_attr(not(feature = "cli"), inline)]
pub(crate) fn sweep(
    job: &Job<'_>,
    peers: &dyn Peers,
    folder: Option<&Folder>,
    results: &mut Results,
) -> Result<(), Halt> {
    let shard = Shard::new(job, peers, folder);
    match shard.width {
        0..=4 => sweep_keys::<u32>(&shard, results),
        5..=8 => sweep_keys::<u64>(&shard, results),
        9..=16 => sweep_keys::<u128>(&shard, results),
        _ => sweep_keys::<Wide>(&shard, results),
    }
}

fn sweep_keys<K: Key>(shard: &Shard<'_>, results: &mut Results) -> Result<(), Halt> {
    let (job, budget) = (shard.job, shard.budget);
    let mut layers = Layers::new::<K>(shard);
    let mut saved = saved_layers::<K>(shard)?.into_iter();
    let (mut last_size, mut stored) = (0, 0);
    let depth_limit = budget.depth_limit().map_or(u64::MAX, |limit| limit as u64);
    for depth in 0.. {
        let (layer, own) = match saved.next() {
            Some(saved) => shard.peers.finish_depth(&mut |_| Ok(())).map(|()| saved)?,
            // A process cannot see the others' counters run, so it must know beforehand.
            None if shard.peers.count() > 1 && last_size > budget.nodes_left() => {
                return Err(StopReason::Nodes.into());
            }
            None => layers.next_layer::<K>()?,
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
