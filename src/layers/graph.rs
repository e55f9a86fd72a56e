//! A puzzle as a sweep sees it: states and arrows, in either direction.
//!
//! A sweep asks for many neighbours at a time, through `dyn`. So it is compiled once for both
//! directions, and only the loops here are compiled for each.

use multiversion::multiversion;

use crate::puzzle::{Backward, Compact, Puzzle, Symmetry, if_offered, play_each};
use crate::run::{Meter, Run, StopReason};

/// The loops of a graph, which follow from its [`Arrows`].
pub(crate) trait Neighbours<S> {
    /// Adds the neighbours of `state` to `list`, and says whether it was worth expanding.
    fn push_neighbours(&self, state: &S, list: &mut Vec<S>) -> bool;

    /// Writes the neighbours of each of `states` that is not a dead end into `slots`, and any that
    /// do not fit into `overflow`. Returns how many there are, and how many were dead ends.
    fn gather(&self, states: &[S], slots: &mut [S], overflow: &mut Vec<S>) -> (usize, usize);
}

pub(crate) trait Graph<S>: Neighbours<S> + Sync {
    /// Shows `visit` each neighbour, made in `scratch`, and says whether `state` was worth
    /// expanding. Returns `None` if the puzzle cannot play in place.
    fn each_in_place(
        &self,
        state: &S,
        scratch: &mut Option<S>,
        visit: &mut dyn FnMut(&S),
    ) -> Option<bool>;

    fn compact(&self) -> Option<Compact<S>>;

    /// Replaces gathered states by their representatives, if the sweep goes by symmetry.
    fn reduce_all(&self, _: &mut [S]) {}

    /// Whether every arrow has its opposite.
    fn is_symmetric(&self) -> bool;

    /// Whether no arrow leads to an earlier layer.
    fn is_one_way(&self) -> bool {
        false
    }

    /// The first of some states that ends the sweep.
    fn find_target<'s>(&self, _: &'s [S]) -> Option<&'s S> {
        None
    }

    /// The same, among the entries of a set.
    fn find_stored_target<'s>(&self, _: &'s [(S, ())]) -> Option<&'s S> {
        None
    }
}

impl<S> dyn Graph<S> + '_ {
    /// Replaces `list` with the neighbours of `state`, and says whether it was worth expanding.
    pub(super) fn list_neighbours(&self, state: &S, list: &mut Vec<S>) -> bool {
        list.clear();
        let was_live = self.push_neighbours(state, list);
        self.reduce_all(list);
        was_live
    }

    /// The first neighbour that `is_wanted` accepts. `list` is room to work in.
    pub(super) fn find_neighbour(
        &self,
        state: &S,
        list: &mut Vec<S>,
        is_wanted: &dyn Fn(&S) -> bool,
    ) -> Option<S> {
        self.list_neighbours(state, list);
        let place = list.iter().position(is_wanted)?;
        Some(list.swap_remove(place))
    }
}

/// A puzzle's moves.
pub(crate) struct Forwards<'a, P: Puzzle> {
    /// The puzzle before symmetry, which is faster applied to many states at once.
    puzzle: &'a P,
    symmetry: Option<&'a dyn Symmetry<P::State>>,
    is_one_way: bool,
    /// Exploring heeds neither goals nor dead ends.
    solving: bool,
}

impl<'a, P: Puzzle> Forwards<'a, P> {
    /// The moves alone, with no goals, dead ends or symmetry.
    pub fn of(puzzle: &'a P) -> Self {
        Self {
            puzzle,
            symmetry: None,
            is_one_way: false,
            solving: false,
        }
    }

    pub fn solving(run: &Run<'a, P>) -> Self {
        Self {
            puzzle: run.puzzle_without_symmetry(),
            symmetry: run.symmetry(),
            is_one_way: run.puzzle().is_one_way(),
            solving: true,
        }
    }

    pub fn exploring(run: &Run<'a, P>) -> Self {
        Self {
            solving: false,
            ..Self::solving(run)
        }
    }

    #[inline(always)]
    fn is_live(&self, state: &P::State) -> bool {
        !(self.solving && self.puzzle.is_dead_end(state))
    }
}

impl<P: Puzzle> Graph<P::State> for Forwards<'_, P> {
    fn each_in_place(
        &self,
        state: &P::State,
        scratch: &mut Option<P::State>,
        visit: &mut dyn FnMut(&P::State),
    ) -> Option<bool> {
        let rules = self.puzzle.in_place().filter(|_| self.symmetry.is_none());
        if_offered(rules, |rules| {
            let play = || play_each(&rules, state, scratch, |_, next| visit(next));
            self.is_live(state).then(play).is_some()
        })
    }

    fn compact(&self) -> Option<Compact<P::State>> {
        self.puzzle.compact()
    }

    fn reduce_all(&self, states: &mut [P::State]) {
        if let Some(symmetry) = self.symmetry {
            symmetry.reduce_all(states);
        }
    }

    fn is_symmetric(&self) -> bool {
        self.puzzle.is_reversible()
    }

    fn is_one_way(&self) -> bool {
        self.is_one_way
    }

    fn find_target<'s>(&self, states: &'s [P::State]) -> Option<&'s P::State> {
        let mut states = self.solving.then_some(states)?.iter();
        states.find(|state| self.puzzle.is_goal(state))
    }

    fn find_stored_target<'s>(&self, entries: &'s [(P::State, ())]) -> Option<&'s P::State> {
        let mut entries = self.solving.then_some(entries)?.iter();
        Some(&entries.find(|(state, ())| self.puzzle.is_goal(state))?.0)
    }
}

/// A puzzle's moves, turned round.
pub(crate) struct Backwards<'a, S, B> {
    pub backward: &'a B,
    pub forwards: &'a dyn Graph<S>,
}

impl<S, B: Backward<S>> Graph<S> for Backwards<'_, S, B> {
    fn each_in_place(
        &self,
        state: &S,
        scratch: &mut Option<S>,
        visit: &mut dyn FnMut(&S),
    ) -> Option<bool> {
        (self.is_symmetric()).then(|| self.forwards.each_in_place(state, scratch, visit))?
    }

    fn compact(&self) -> Option<Compact<S>> {
        self.forwards.compact()
    }

    fn is_symmetric(&self) -> bool {
        self.forwards.is_symmetric()
    }
}

/// The part of a graph that is inlined into its loops.
trait Arrows<S> {
    /// Visits the neighbours of `state` if it is worth expanding, and says whether it was.
    fn arrows(&self, state: &S, visit: impl FnMut(S)) -> bool;
}

impl<P: Puzzle> Arrows<P::State> for Forwards<'_, P> {
    #[inline(always)]
    fn arrows(&self, state: &P::State, mut visit: impl FnMut(P::State)) -> bool {
        if !self.is_live(state) {
            return false;
        }
        self.puzzle.successors(
            state,
            #[inline(always)]
            |_, next| visit(next),
        );
        true
    }
}

impl<S, B: Backward<S>> Arrows<S> for Backwards<'_, S, B> {
    #[inline(always)]
    fn arrows(&self, state: &S, visit: impl FnMut(S)) -> bool {
        self.backward.predecessors(state, visit);
        true
    }
}

impl<S, G: Arrows<S>> Neighbours<S> for G {
    fn push_neighbours(&self, state: &S, list: &mut Vec<S>) -> bool {
        self.arrows(
            state,
            #[inline(always)]
            |next| list.push(next),
        )
    }

    fn gather(&self, states: &[S], slots: &mut [S], overflow: &mut Vec<S>) -> (usize, usize) {
        gather(self, states, slots, overflow)
    }
}

/// Slots are overwritten, not pushed, so that their count can stay in a register.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn gather<S, G: Arrows<S>>(
    graph: &G,
    states: &[S],
    slots: &mut [S],
    overflow: &mut Vec<S>,
) -> (usize, usize) {
    let (mut len, mut dead_ends) = (0, 0);
    for state in states {
        let was_live = graph.arrows(
            state,
            #[inline(always)]
            |next| {
                match slots.get_mut(len) {
                    Some(slot) => *slot = next,
                    None => spill(overflow, next),
                }
                len += 1;
            },
        );
        dead_ends += usize::from(!was_live);
    }
    (len, dead_ends)
}

#[cold]
#[inline(never)]
fn spill<S>(overflow: &mut Vec<S>, state: S) {
    overflow.push(state);
}

/// Successors that wait to be looked up together.
pub(super) struct Gathered<S> {
    slots: Vec<S>,
    pub len: usize,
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
