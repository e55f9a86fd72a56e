//! What a layer holds: its size, a few examples, and its least goal.

use serde::{Deserialize, Serialize};

use super::folder::Summary;
use super::key::{Key, order};
use super::rules::Kind;
use super::shard::Shard;
use crate::run::{Census, Halt};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Tally {
    /// The part that is saved with the layer.
    pub summary: Summary,
    /// How many states the layer stands for, which under symmetry is more than it holds.
    pub members: u64,
    /// The work that making the layer took.
    pub expanded: u64,
    pub generated: u64,
    peak_bytes: u64,
}

impl Tally {
    /// Counts the next of a layer's keys, with their kinds if the search is for a goal.
    pub fn add<K: Key>(
        &mut self,
        shard: &Shard<'_>,
        keys: &[K],
        kinds: &[Kind],
    ) -> Result<(), Halt> {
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
                self.members = self.members.saturating_add(rules.members(batch));
            });
        }
        self.members = summary.states;
        Ok(())
    }

    /// Adds up every process's share of a layer, and counts the others' work.
    #[cfg_attr(not(feature = "cli"), inline)]
    pub fn of_all_processes(shard: &Shard<'_>, mut own: Self) -> Result<Self, Halt> {
        own.peak_bytes = shard.budget.own_peak_bytes();
        let mut all = shard.peers.gather(&own)?;
        let others = |count: fn(&Self) -> u64| all.iter().map(count).sum::<u64>() - count(&own);
        shard.budget.add_peer_work(
            others(|share| share.expanded),
            others(|share| share.generated),
            others(|share| share.peak_bytes),
        );
        let (mut whole, mut goals) = (Self::default(), Vec::new());
        for share in &mut all {
            whole.members = whole.members.saturating_add(share.members);
            whole.summary.states += share.summary.states;
            whole.summary.examples.append(&mut share.summary.examples);
            goals.extend(share.summary.goal.take());
        }
        whole.summary.examples.sort_unstable_by(order);
        whole.summary.goal = goals.into_iter().min_by(order);
        Ok(whole)
    }
}
