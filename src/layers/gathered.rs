//! Successors that wait to be looked up together.

use super::graph::Graph;
use crate::run::{Meter, StopReason};

pub(super) struct Gathered<S> {
    slots: Vec<S>,
    len: usize,
    overflow: Vec<S>,
}

impl<S> Gathered<S> {
    pub fn new() -> Self {
        Self {
            slots: Vec::new(),
            len: 0,
            overflow: Vec::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Empties the buffer, and returns what it held.
    pub fn take(&mut self) -> &[S] {
        &self.slots[..std::mem::take(&mut self.len)]
    }

    /// Adds the neighbours of each of `states` that is not a dead end.
    #[inline(never)]
    pub fn expand(
        &mut self,
        graph: &dyn Graph<S>,
        mut states: &[S],
        meter: &mut Meter<'_>,
    ) -> Result<(), StopReason> {
        while !states.is_empty() {
            let allowed;
            (allowed, states) = states.split_at(meter.expand_up_to(states.len())?);
            let (added, dead_ends) =
                graph.gather(allowed, &mut self.slots[self.len..], &mut self.overflow);
            meter.refund(dead_ends);
            meter.generate(added as u64);
            self.slots.append(&mut self.overflow);
            graph.reduce_all(&mut self.slots[self.len..][..added]);
            self.len += added;
        }
        Ok(())
    }
}
