//! Expanding a layer whose states are dear to make, such as those that own memory.
//!
//! It goes in rounds. Threads expand some states and look their successors up, which needs no lock
//! since nothing is added meanwhile. A repeat is freed by the thread that made it, and never copied.
//! Then one thread adds the new states, which is a small part of the work.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::graph::Graph;
use crate::run::{Budget, Meter, Pace, StopReason};
use crate::store::{Form, Id, LeasedVec, State, StateList, StateSet, hash_of};

/// Says from a new state and its hash whether the sweep ends there.
pub(super) type IsTarget<'a, S> = dyn Fn(u64, &S) -> bool + Sync + 'a;

pub(super) struct Rounds<'r, 'a, S> {
    pub graph: &'a dyn Graph<S>,
    pub states: &'r mut StateSet<'a, S>,
    /// Each state's parent, if paths are wanted.
    pub parents: Option<&'r mut LeasedVec<'a, Id>>,
    pub is_target: &'r IsTarget<'r, S>,
    pub budget: &'a Budget,
}

/// What one thread has found in this round.
struct Finds<'a, S> {
    /// Each with its parent.
    news: StateList<'a, S, Id>,
    /// Whether the last of them is a target.
    has_target: bool,
    time: Duration,
    neighbours: Vec<S>,
    hashes: Vec<u64>,
    scratch: Option<S>,
}

/// How many new states ahead a slot is loaded.
const LOOKAHEAD: usize = 16;

/// A thread takes about one part in this many of its round at a time.
const TURNS_A_ROUND: usize = 32;

impl<'a, S: State> Rounds<'_, 'a, S> {
    /// Expands the states of `layer`, and returns the first new one that is a target.
    pub fn expand(&mut self, layer: Range<Id>, pace: &mut Pace) -> Result<Option<S>, StopReason> {
        let threads = self.budget.threads_for(pace, layer.len() as u64);
        let mut all = Vec::from_iter((0..threads).map(|_| self.no_finds()));
        let mut target = None;
        if let [finds] = &mut all[..] {
            let (began, mut meter) = (Instant::now(), self.budget.meter());
            for parent in layer.clone() {
                self.look_around(parent, finds, &mut meter)?;
                if let target @ Some(_) = self.add(finds)? {
                    return Ok(target);
                }
            }
            finds.time = began.elapsed();
        } else {
            let round = pace.longest_round(threads).max(threads as u64) as usize;
            let mut firsts = layer.clone().step_by(round);
            while let (None, Some(first)) = (&target, firsts.next()) {
                let end = layer.end.min(first.saturating_add(round as Id));
                self.look_around_together(first as usize..end as usize, &mut all)?;
                for finds in &mut all {
                    target = target.or(self.add(finds)?);
                }
            }
        }
        pace.record(all.iter().map(|it| it.time).sum(), layer.len() as u64);
        Ok(target)
    }

    fn no_finds(&self) -> Finds<'a, S> {
        Finds {
            news: StateList::new(self.graph.compact(), self.budget),
            has_target: false,
            time: Duration::ZERO,
            neighbours: Vec::new(),
            hashes: Vec::new(),
            scratch: None,
        }
    }

    fn look_around_together(
        &self,
        parents: Range<usize>,
        all: &mut [Finds<'a, S>],
    ) -> Result<(), StopReason> {
        let turn = parents.len().div_ceil(TURNS_A_ROUND * all.len());
        let next = AtomicUsize::new(parents.start);
        self.budget.share_out(all.len(), all.iter_mut(), |finds| {
            let (began, mut meter) = (Instant::now(), self.budget.meter());
            let turns = std::iter::repeat_with(|| next.fetch_add(turn, Relaxed));
            let ours = turns.flat_map(|first| first..first + turn);
            for parent in ours.take_while(|&parent| parent < parents.end) {
                self.look_around(parent as Id, finds, &mut meter)?;
                if finds.has_target {
                    next.store(parents.end, Relaxed);
                    break;
                }
            }
            finds.time += began.elapsed();
            Ok(())
        })
    }

    /// Notes the neighbours of `parent` that have not been seen.
    #[inline(never)]
    fn look_around(
        &self,
        parent: Id,
        finds: &mut Finds<'a, S>,
        meter: &mut Meter<'_>,
    ) -> Result<(), StopReason> {
        let (graph, states) = (self.graph, &*self.states);
        let state = &*states.state(parent);
        if graph.is_dead_end(state) {
            return Ok(());
        }
        meter.expand()?;
        let mut note = |hash: u64, next: Form<'_, S>| {
            meter.generate(1);
            if finds.has_target || states.find_form(hash, &next).is_some() {
                return Ok(());
            }
            finds.has_target = next.get().is_some_and(|next| (self.is_target)(hash, next));
            finds.news.push(hash, next, parent)
        };
        let mut result = Ok(());
        let mut note_borrowed = |next: &S| {
            result = result.and_then(|()| note(hash_of(next), Form::Borrowed(next)));
        };
        if graph.each_in_place(state, &mut finds.scratch, &mut note_borrowed) {
            return result;
        }
        graph.list_neighbours(state, &mut finds.neighbours);
        finds.hashes.clear();
        for next in &finds.neighbours {
            let hash = hash_of(next);
            states.prefetch_slot(hash);
            finds.hashes.push(hash);
        }
        (finds.hashes.iter()).for_each(|&hash| states.prefetch_match(hash));
        let mut neighbours = finds.neighbours.drain(..).zip(&finds.hashes);
        neighbours.try_for_each(|(next, &hash)| note(hash, Form::Owned(next)))
    }

    /// Adds what a thread has found, and returns its target if it has one.
    fn add(&mut self, finds: &mut Finds<'a, S>) -> Result<Option<S>, StopReason> {
        let Some(last) = finds.news.len().checked_sub(1) else {
            return Ok(None);
        };
        let target = (finds.has_target).then(|| finds.news.state(last as Id).into_owned());
        finds.hashes.clear();
        (finds.hashes).extend((LOOKAHEAD..=last).map(|place| finds.news.hash(place as Id)));
        let mut ahead = finds.hashes.iter();
        finds.news.drain(|hash, state, parent| {
            if let Some(&hash) = ahead.next() {
                self.states.prefetch_slot(hash);
            }
            if self.states.find_form(hash, &state).is_some() {
                return Ok(());
            }
            self.states.add_form(hash, state, ())?;
            (self.parents.as_mut()).map_or(Ok(()), |parents| parents.push(parent))
        })?;
        Ok(target)
    }
}
