//! A puzzle as a sweep sees it: states and arrows, in either direction.
//!
//! A sweep asks for many neighbours at a time, through `dyn`. So it is compiled once for both
//! directions, and only the loops here are compiled for each.

use multiversion::multiversion;

use crate::puzzle::{Absent, Backward, Compact, Puzzle, Symmetry, if_offered, play_each};
use crate::run::{Budget, Meter, Run, StopReason};

/// Whether a sweep keeps what [`Sweep::path_to`](super::Sweep::path_to) needs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Paths {
    Wanted,
    Unwanted,
}

/// All that stays the same throughout a sweep.
pub(crate) struct Graph<'a, S> {
    pub(super) arrows: Box<dyn Arrows<S> + 'a>,
    /// The arrows do not apply it, since it is faster applied to many states at once.
    symmetry: Option<&'a dyn Symmetry<S>>,
    pub(super) compact: Option<Compact<S>>,
    /// Whether every arrow has its opposite.
    pub(super) is_reversible: bool,
    /// Whether no arrow leads to an earlier layer.
    pub(super) is_one_way: bool,
    pub(super) keeps_paths: bool,
    pub(super) budget: &'a Budget,
}

impl<'a, S: Clone> Graph<'a, S> {
    /// A puzzle's moves. Unless paths are wanted, it heeds neither goals nor dead ends.
    pub fn forwards<P: Puzzle<State = S>>(run: &Run<'a, P>, paths: Paths) -> Self {
        Self {
            arrows: Box::new(Moves {
                puzzle: run.puzzle_without_symmetry(),
                backward: None::<Absent>,
                solving: paths == Paths::Wanted,
                may_play_in_place: run.symmetry().is_none(),
            }),
            symmetry: run.symmetry(),
            compact: run.puzzle().compact(),
            is_reversible: run.puzzle().is_reversible(),
            is_one_way: run.puzzle().is_one_way(),
            keeps_paths: paths == Paths::Wanted,
            budget: run.budget(),
        }
    }

    /// A puzzle's moves, turned round.
    pub fn backwards(
        puzzle: &'a impl Puzzle<State = S>,
        backward: &'a impl Backward<S>,
        paths: Paths,
        budget: &'a Budget,
    ) -> Self {
        Self {
            arrows: Box::new(Moves {
                puzzle,
                backward: Some(backward),
                solving: false,
                may_play_in_place: puzzle.is_reversible(),
            }),
            symmetry: None,
            compact: puzzle.compact(),
            is_reversible: puzzle.is_reversible(),
            is_one_way: false,
            keeps_paths: paths == Paths::Wanted,
            budget,
        }
    }

    /// Replaces `list` with the neighbours of `state`, and says whether it was worth expanding.
    pub(super) fn list_neighbours(&self, state: &S, list: &mut Vec<S>) -> bool {
        list.clear();
        let was_live = self.arrows.push_neighbours(state, list);
        self.symmetry.inspect(|it| it.reduce_all(list));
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

/// The loops that the puzzle's own code is inlined into.
pub(super) trait Arrows<S>: Sync {
    /// Adds the neighbours of `state` to `list`, and says whether it was worth expanding.
    fn push_neighbours(&self, state: &S, list: &mut Vec<S>) -> bool;

    /// Writes the neighbours of each of `states` that is not a dead end into `slots`, and any that
    /// do not fit into `overflow`. Returns how many there are, and how many were dead ends.
    fn gather(&self, states: &[S], slots: &mut [S], overflow: &mut Vec<S>) -> (usize, usize);

    /// Shows `visit` each neighbour, made in `scratch`, and says whether `state` was worth
    /// expanding. Returns `None` if the puzzle cannot play in place.
    fn play(&self, state: &S, scratch: &mut Option<S>, visit: &mut dyn FnMut(&S)) -> Option<bool>;

    /// The first of some states that ends the sweep.
    fn find_target<'s>(&self, states: &'s [S]) -> Option<&'s S>;

    /// The same, among the entries of a set.
    fn find_stored_target<'s>(&self, entries: &'s [(S, ())]) -> Option<&'s S>;
}

struct Moves<'a, P, B> {
    puzzle: &'a P,
    /// The way back, in place of the moves.
    backward: Option<B>,
    /// Whether it heeds goals and dead ends.
    solving: bool,
    may_play_in_place: bool,
}

impl<P: Puzzle, B: Backward<P::State>> Moves<'_, P, B> {
    /// It is known when compiling, so each direction's loops hold nothing of the other's.
    const IS_FORWARDS: bool = size_of::<Option<B>>() == 0;

    #[inline(always)]
    fn is_live(&self, state: &P::State) -> bool {
        !(Self::IS_FORWARDS && self.solving && self.puzzle.is_dead_end(state))
    }

    /// Visits the neighbours of `state` if it is worth expanding, and says whether it was.
    #[inline(always)]
    fn follow(&self, state: &P::State, mut visit: impl FnMut(P::State)) -> bool {
        let is_live = self.is_live(state);
        if Self::IS_FORWARDS && is_live {
            self.puzzle.successors(
                state,
                #[inline(always)]
                |_, next| visit(next),
            );
        } else if let Some(backward) = &self.backward {
            backward.predecessors(state, visit);
        }
        is_live
    }
}

impl<S: Clone, P: Puzzle<State = S>, B: Backward<S>> Arrows<S> for Moves<'_, P, B> {
    fn push_neighbours(&self, state: &S, list: &mut Vec<S>) -> bool {
        self.follow(
            state,
            #[inline(always)]
            |next| list.push(next),
        )
    }

    fn gather(&self, states: &[S], slots: &mut [S], overflow: &mut Vec<S>) -> (usize, usize) {
        gather(self, states, slots, overflow)
    }

    fn play(&self, state: &S, scratch: &mut Option<S>, visit: &mut dyn FnMut(&S)) -> Option<bool> {
        let rules = self.puzzle.in_place().filter(|_| self.may_play_in_place);
        if_offered(rules, |rules| {
            let play = || play_each(&rules, state, scratch, |_, next| visit(next));
            self.is_live(state).then(play).is_some()
        })
    }

    fn find_target<'s>(&self, states: &'s [S]) -> Option<&'s S> {
        let states = (Self::IS_FORWARDS && self.solving).then_some(states)?;
        states.iter().find(|state| self.puzzle.is_goal(state))
    }

    fn find_stored_target<'s>(&self, entries: &'s [(S, ())]) -> Option<&'s S> {
        let entries = (Self::IS_FORWARDS && self.solving).then_some(entries)?;
        let mut states = entries.iter().map(|it| &it.0);
        states.find(|state| self.puzzle.is_goal(state))
    }
}

/// Slots are overwritten, not pushed, so that their count can stay in a register.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn gather<S, P: Puzzle<State = S>, B: Backward<S>>(
    moves: &Moves<'_, P, B>,
    states: &[S],
    slots: &mut [S],
    overflow: &mut Vec<S>,
) -> (usize, usize) {
    let (mut len, mut dead_ends) = (0, 0);
    for state in states {
        let was_live = moves.follow(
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
        graph: &Graph<'_, S>,
        mut states: &[S],
        meter: &mut Meter<'_>,
    ) -> Result<(), StopReason> {
        while !states.is_empty() {
            let allowed;
            (allowed, states) = states.split_at(meter.expand_up_to(states.len())?);
            let room = &mut self.slots[self.len..];
            let (added, dead_ends) = graph.arrows.gather(allowed, room, &mut self.overflow);
            meter.refund(dead_ends);
            meter.generate(added as u64);
            self.slots.append(&mut self.overflow);
            graph
                .symmetry
                .inspect(|it| it.reduce_all(&mut self.slots[self.len..][..added]));
            self.len += added;
        }
        Ok(())
    }
}
