//! The closures of a [`Problem`](super::Problem), as the capabilities that they stand for.
//!
//! These are public only because that type names them. The traits do not ask for `Sync`, so that
//! [`Local`] can wrap a closure that lacks it. What a problem was not given is typed [`Absent`], so
//! that no engine is compiled for it.

use std::fmt::{self, Debug};
use std::hash::{Hash, Hasher};

use send_wrapper::SendWrapper;

use crate::puzzle::dominance::ByKey;
use crate::puzzle::number::{Kept, Number};
use crate::puzzle::offer::NOTHING;
use crate::puzzle::{
    Absent, Abstraction, Backward, Dominance, Estimator, Features, Heuristic, InPlace, Puzzle,
    Ranking, Reversed, Stages,
};

/// A move of a [`Problem`](crate::Problem) whose moves have no names: one of the successors that
/// its closure gave. It shows as its index, such as `#0`.
#[derive(Clone, Copy)]
pub struct Step<C = u32> {
    index: u32,
    cost: C,
}

impl<C> Step<C> {
    /// Which successor it is, counting from 0.
    pub fn index(self) -> usize {
        self.index as usize
    }

    /// What it costs, or earns.
    pub fn cost(self) -> C {
        self.cost
    }
}

impl<C> PartialEq for Step<C> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl<C> Eq for Step<C> {}

impl<C> Hash for Step<C> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.index.hash(hasher);
    }
}

impl<C> Debug for Step<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", self.index)
    }
}

pub trait Successors<S, M> {
    const HAS_COSTS: bool = false;

    /// A move is `None` if its cost does not fit.
    fn each(&self, state: &S, visit: impl FnMut(Option<M>, S));

    /// What a move costs, or earns.
    #[inline(always)]
    fn amount(&self, _: &S, _: &M) -> impl Number {
        1_u32
    }

    /// Never asked, unless [`offer`](Self::offer) passes something on.
    fn moves(&self, _: &S, _: impl FnMut(M)) {}

    fn play(&self, _: &mut S, _: &M) {}

    /// Passes on the capability that was made of `moves` and `play`, if there are those.
    #[inline(always)]
    fn offer(_: Option<impl InPlace<S, M>>) -> Option<impl InPlace<S, M>> {
        NOTHING
    }
}

pub struct Unweighted<F>(pub(super) F);

impl<S, I: IntoIterator<Item = S>, F: Fn(&S) -> I> Successors<S, Step> for Unweighted<F> {
    #[inline(always)]
    fn each(&self, state: &S, mut visit: impl FnMut(Option<Step>, S)) {
        let mut index = 0;
        self.0(state).into_iter().for_each(
            #[inline(always)]
            |next| {
                visit(Some(Step { index, cost: 1 }), next);
                index += 1;
            },
        );
    }
}

pub struct Weighted<F>(pub(super) F);

impl<S, K, C, I, F> Successors<S, Step<K>> for Weighted<F>
where
    K: Kept,
    C: Number,
    I: IntoIterator<Item = (S, C)>,
    F: Fn(&S) -> I,
{
    const HAS_COSTS: bool = true;

    #[inline(always)]
    fn each(&self, state: &S, mut visit: impl FnMut(Option<Step<K>>, S)) {
        let mut index = 0;
        self.0(state).into_iter().for_each(
            #[inline(always)]
            |(next, cost)| {
                visit(K::of(cost).map(|cost| Step { index, cost }), next);
                index += 1;
            },
        );
    }

    #[inline(always)]
    fn amount(&self, _: &S, step: &Step<K>) -> impl Number {
        step.cost
    }
}

/// Gives each move with the state that it leads to.
pub struct Named<F>(pub(super) F);

impl<S, M, I: IntoIterator<Item = (M, S)>, F: Fn(&S) -> I> Successors<S, M> for Named<F> {
    #[inline(always)]
    fn each(&self, state: &S, mut visit: impl FnMut(Option<M>, S)) {
        self.0(state).into_iter().for_each(
            #[inline(always)]
            |(played, next)| visit(Some(played), next),
        );
    }
}

/// One closure lists the moves, and the other plays one.
pub struct Played<F, P>(pub(super) F, pub(super) P);

impl<S, M, I, F, P> Successors<S, M> for Played<F, P>
where
    S: Clone,
    I: IntoIterator<Item = M>,
    F: Fn(&S) -> I,
    P: Fn(&mut S, &M),
{
    #[inline(always)]
    fn each(&self, state: &S, mut visit: impl FnMut(Option<M>, S)) {
        for played in self.0(state) {
            let mut next = state.clone();
            self.1(&mut next, &played);
            visit(Some(played), next);
        }
    }

    #[inline(always)]
    fn moves(&self, state: &S, visit: impl FnMut(M)) {
        self.0(state).into_iter().for_each(visit);
    }

    #[inline(always)]
    fn play(&self, state: &mut S, played: &M) {
        self.1(state, played);
    }

    #[inline(always)]
    fn offer(in_place: Option<impl InPlace<S, M>>) -> Option<impl InPlace<S, M>> {
        in_place
    }
}

/// Moves, and a closure that says what each costs or earns.
pub struct Priced<N, F>(pub(super) N, pub(super) F);

impl<S, M, C, N, F> Successors<S, M> for Priced<N, F>
where
    C: Number,
    N: Successors<S, M>,
    F: Fn(&S, &M) -> C,
{
    const HAS_COSTS: bool = true;

    #[inline(always)]
    fn each(&self, state: &S, visit: impl FnMut(Option<M>, S)) {
        self.0.each(state, visit);
    }

    #[inline(always)]
    fn amount(&self, state: &S, played: &M) -> impl Number {
        self.1(state, played)
    }

    #[inline(always)]
    fn moves(&self, state: &S, visit: impl FnMut(M)) {
        self.0.moves(state, visit);
    }

    #[inline(always)]
    fn play(&self, state: &mut S, played: &M) {
        self.0.play(state, played);
    }

    #[inline(always)]
    fn offer(in_place: Option<impl InPlace<S, M>>) -> Option<impl InPlace<S, M>> {
        N::offer(in_place)
    }
}

/// A heuristic, or a bound on what can be earned.
pub trait Estimates<S> {
    fn estimate(&self, state: &S) -> impl Number;

    fn is_consistent(&self) -> bool;

    /// Passes on the heuristic that was made of these estimates.
    #[inline(always)]
    fn offer(heuristic: Option<impl Heuristic<S>>) -> Option<impl Heuristic<S>> {
        heuristic
    }
}

impl<S, E: Number, F: Fn(&S) -> E> Estimates<S> for Estimator<F> {
    #[inline(always)]
    fn estimate(&self, state: &S) -> impl Number {
        (self.estimate)(state)
    }

    fn is_consistent(&self) -> bool {
        self.is_consistent
    }
}

impl<S> Estimates<S> for Absent {
    fn estimate(&self, _: &S) -> impl Number {
        0
    }

    fn is_consistent(&self) -> bool {
        match *self {}
    }

    fn offer(_: Option<impl Heuristic<S>>) -> Option<impl Heuristic<S>> {
        NOTHING
    }
}

pub trait WayBack<S> {
    fn goals(&self) -> &[S];

    fn predecessors(&self, puzzle: &impl Puzzle<State = S>, state: &S, visit: impl FnMut(S));

    /// Passes on the capability that was made of this.
    fn offer(backward: Option<impl Backward<S>>) -> Option<impl Backward<S>> {
        backward
    }
}

/// The goals, and a closure.
pub struct Predecessors<S, F>(pub(super) Vec<S>, pub(super) F);

impl<S, I: IntoIterator<Item = S>, F: Fn(&S) -> I> WayBack<S> for Predecessors<S, F> {
    fn goals(&self) -> &[S] {
        &self.0
    }

    #[inline(always)]
    fn predecessors(&self, _: &impl Puzzle<State = S>, state: &S, visit: impl FnMut(S)) {
        self.1(state).into_iter().for_each(visit);
    }
}

/// The goals of a problem whose successors are also its predecessors.
pub struct Goals<S>(pub(super) Vec<S>);

impl<S: Clone + Sync> WayBack<S> for Goals<S> {
    fn goals(&self) -> &[S] {
        &self.0
    }

    #[inline(always)]
    fn predecessors(&self, puzzle: &impl Puzzle<State = S>, state: &S, visit: impl FnMut(S)) {
        Reversed::new(puzzle, []).predecessors(state, visit);
    }
}

impl<S> WayBack<S> for Absent {
    fn goals(&self) -> &[S] {
        match *self {}
    }

    fn predecessors(&self, _: &impl Puzzle<State = S>, _: &S, _: impl FnMut(S)) {
        match *self {}
    }

    fn offer(_: Option<impl Backward<S>>) -> Option<impl Backward<S>> {
        NOTHING
    }
}

pub trait Compares<S> {
    fn offered(&self) -> impl Dominance<S>;
}

/// A key and a comparison.
pub struct Compared<K, F>(pub(super) K, pub(super) F);

impl<S, T, K, F> Compares<S> for Compared<K, F>
where
    T: Eq + Hash,
    K: Fn(&S) -> T + Sync,
    F: Fn(&S, &S) -> bool + Sync,
{
    #[inline(always)]
    fn offered(&self) -> impl Dominance<S> {
        ByKey(&self.0, &self.1)
    }
}

impl<S> Compares<S> for Absent {
    fn offered(&self) -> impl Dominance<S> {
        *self
    }
}

/// Whether a problem may have any of the boxed closures that make work for engines. It passes each
/// on as it is, or as nothing.
pub trait Extras {
    const ARE_GIVEN: bool = false;

    fn heuristic<S>(_: Option<impl Heuristic<S>>) -> Option<impl Heuristic<S>> {
        NOTHING
    }

    fn list<T>(_: impl Iterator<Item = T>) -> impl Iterator<Item = T> {
        std::iter::empty()
    }

    fn ranking<S>(_: Option<impl Ranking<S>>) -> Option<impl Ranking<S>> {
        NOTHING
    }

    fn abstraction<S>(_: Option<impl Abstraction<S>>) -> Option<impl Abstraction<S>> {
        NOTHING
    }

    fn stages<S>(_: Option<impl Stages<S>>) -> Option<impl Stages<S>> {
        NOTHING
    }

    fn features<S>(_: Option<impl Features<S>>) -> Option<impl Features<S>> {
        NOTHING
    }
}

impl Extras for Absent {}

pub enum Given {}

impl Extras for Given {
    const ARE_GIVEN: bool = true;

    fn heuristic<S>(heuristic: Option<impl Heuristic<S>>) -> Option<impl Heuristic<S>> {
        heuristic
    }

    fn list<T>(list: impl Iterator<Item = T>) -> impl Iterator<Item = T> {
        list
    }

    fn ranking<S>(ranking: Option<impl Ranking<S>>) -> Option<impl Ranking<S>> {
        ranking
    }

    fn abstraction<S>(abstraction: Option<impl Abstraction<S>>) -> Option<impl Abstraction<S>> {
        abstraction
    }

    fn stages<S>(stages: Option<impl Stages<S>>) -> Option<impl Stages<S>> {
        stages
    }

    fn features<S>(features: Option<impl Features<S>>) -> Option<impl Features<S>> {
        features
    }
}

/// Something that only the thread that wrapped it may touch.
pub struct Local<T>(SendWrapper<T>);

impl<T> Local<T> {
    pub(super) fn new(inner: T) -> Self {
        Self(SendWrapper::new(inner))
    }
}

impl<S, M, T: Successors<S, M>> Successors<S, M> for Local<T> {
    const HAS_COSTS: bool = T::HAS_COSTS;

    #[inline(always)]
    fn each(&self, state: &S, visit: impl FnMut(Option<M>, S)) {
        self.0.each(state, visit);
    }

    #[inline(always)]
    fn amount(&self, state: &S, played: &M) -> impl Number {
        self.0.amount(state, played)
    }
}

impl<S, T: Estimates<S>> Estimates<S> for Local<T> {
    #[inline(always)]
    fn estimate(&self, state: &S) -> impl Number {
        self.0.estimate(state)
    }

    fn is_consistent(&self) -> bool {
        self.0.is_consistent()
    }
}

impl<S, T: WayBack<S>> WayBack<S> for Local<T> {
    fn goals(&self) -> &[S] {
        self.0.goals()
    }

    #[inline(always)]
    fn predecessors(&self, puzzle: &impl Puzzle<State = S>, state: &S, visit: impl FnMut(S)) {
        self.0.predecessors(puzzle, state, visit);
    }
}
