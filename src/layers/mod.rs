//! The breadth-first sweep: one layer at a time, on every core.
//!
//! A sweep begins by hashing its states. If the puzzle can rank them, it moves to bit tables as
//! soon as it has seen enough states to pay for those, so that a small search of a huge space
//! stays small. Wide layers store no parents: the path is found afterwards, from the layers.

mod forms;
mod graph;
mod hashed;
mod ranked;
mod rounds;
mod step;
mod trail;

use crate::puzzle::{Ranking, if_offered_ref};
use crate::run::{Error, Halt, StopReason};
use crate::store::State;
use forms::{Found, Layers, Wanted};
pub(crate) use graph::{Graph, Paths};
use hashed::Hashed;
use ranked::{AnyLayers, Ranks};

/// The layers of one search, in whichever form suits them now.
pub(crate) struct Sweep<'a, S> {
    graph: &'a Graph<'a, S>,
    ranks: Option<&'a dyn Ranks<S>>,
    form: Form<'a, S>,
    depth: usize,
    layer_len: u64,
}

enum Form<'a, S> {
    Hashed(Hashed<'a, S>),
    Ranked(AnyLayers<'a, S>),
}

/// Hashing one state takes about as long as zeroing the tables for this many ranks.
const RANKS_PAID_BY_A_STATE: u64 = 512;

/// Fewer states than this take less time than starting a thread does.
const STATES_A_THREAD: u64 = 2048;

impl<'a, S: State> Sweep<'a, S> {
    /// A sweep whose first layer is `roots`.
    pub fn new(
        graph: &'a Graph<'a, S>,
        ranking: &'a Option<impl Ranking<S>>,
        roots: &mut dyn Iterator<Item = S>,
    ) -> Result<Self, Halt> {
        let hashed = Hashed::new(graph, roots)?;
        let layer_len = hashed.layer_len();
        graph.budget.record_stored(layer_len);
        Ok(Self {
            graph,
            ranks: if_offered_ref(ranking, |ranking| ranking as &dyn Ranks<S>),
            form: Form::Hashed(hashed),
            depth: 0,
            layer_len,
        })
    }

    fn layers(&self) -> &dyn Layers<S> {
        match &self.form {
            Form::Hashed(hashed) => hashed,
            Form::Ranked(ranked) => &**ranked,
        }
    }

    /// The distance of the newest layer from the roots.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// How many states the newest layer holds. The sweep is over when that is none.
    pub fn layer_len(&self) -> u64 {
        self.layer_len
    }

    pub fn stored(&self) -> u64 {
        self.layers().stored()
    }

    /// Makes the next layer, unless it meets a target first: then it returns the path there, and
    /// the sweep is over.
    pub fn advance(&mut self) -> Result<Option<Vec<S>>, Halt> {
        self.advance_towards(None)
    }

    /// The same, where the states that `other` has seen are targets too.
    pub fn advance_towards(&mut self, other: Option<&Self>) -> Result<Option<Vec<S>>, Halt> {
        let other = other.map(Self::layers);
        self.rank_if_worthwhile()?;
        let threads = match self.layer_len / STATES_A_THREAD {
            0 | 1 => 1,
            shares => self.graph.budget.threads().min(shares as usize),
        };
        let target = match &mut self.form {
            Form::Hashed(hashed) => hashed.advance(threads, other),
            Form::Ranked(ranked) => ranked.advance(threads, other),
        };
        self.graph.budget.record_stored(self.stored());
        self.depth += 1;
        self.layer_len = self.layers().layer_len();
        target?.map(|target| self.path_to(target)).transpose()
    }

    /// The first state of the newest layer that `is_wanted` accepts.
    pub fn find_newest(&self, is_wanted: &mut Wanted<'_, S>) -> Found<S> {
        self.layers().find_newest(is_wanted)
    }

    /// Stops at the depth limit, unless the newest layer is the last. It does not make the next
    /// layer, which may be many times larger than all before it.
    pub fn stop_if_deeper(&self) -> Result<(), StopReason> {
        let (graph, list) = (self.graph, &mut Vec::new());
        let is_new = |next: &S| !self.layers().contains(next);
        let leads_on = &mut |state: &S| graph.find_neighbour(state, list, &is_new).is_some();
        self.find_newest(leads_on)?
            .map_or(Ok(()), |_| Err(StopReason::Depth))
    }

    /// The states from a root to `state`, which must be in the newest layer.
    pub fn path_to(&self, state: S) -> Result<Vec<S>, Halt> {
        let mut path = vec![state];
        for depth in (0..self.depth).rev() {
            let child = &path[path.len() - 1];
            let parent = self.layers().parent(child, depth)?;
            path.push(parent.ok_or_else(|| {
                Error::broken_contract(format!(
                    "there is no way back from {child:?}, so a move declared reversible is not, \
                     or successors or ranks are unreliable"
                ))
            })?);
        }
        path.reverse();
        Ok(path)
    }

    fn rank_if_worthwhile(&mut self) -> Result<(), Halt> {
        let (Form::Hashed(hashed), Some(ranks)) = (&self.form, self.ranks) else {
            return Ok(());
        };
        let seen = hashed.forgotten + hashed.stored();
        if seen.saturating_mul(RANKS_PAID_BY_A_STATE) < ranks.size() {
            return Ok(());
        }
        match ranks.take_over(hashed)? {
            Some(ranked) => self.form = Form::Ranked(ranked),
            None => self.ranks = None,
        }
        Ok(())
    }
}
