//! The closures that have a type parameter in a [`Problem`](super::Problem), and the switches that
//! keep an engine from being compiled for a problem that has no use for it.
//!
//! These are public only because that type names them. The traits do not ask for `Sync`, so that a
//! problem can [stay on its thread](super::Problem::on_this_thread).

use crate::puzzle::dominance::ByKey;
use crate::puzzle::offer::NOTHING;
use crate::puzzle::{
    Absent, Abstraction, Backward, Dominance, Estimator, Features, Heuristic, Number, Puzzle,
    Ranking, Stages,
};

/// The successors, the goal test, the heuristic, the way back, the dominance and the features. What
/// was not given is [`Absent`].
pub type Closures<N, G, H = Absent, B = Absent, D = Absent, F = Absent> =
    (N, G, Option<H>, Option<B>, Option<D>, Option<F>);

pub(super) fn only<N, G>(successors: N, is_goal: G) -> Closures<N, G> {
    (successors, is_goal, None, None, None, None)
}

macro_rules! switch {
    ($($name:ident: $capability:ident),*) => {
        /// Passes a capability on as it is. Only [`Absent`] passes on nothing, of a type that says so.
        pub trait Switch {
            const IS_ON: bool = true;

            fn list<T>(list: impl Iterator<Item = T>) -> impl Iterator<Item = T> {
                list
            }

            $(#[inline(always)]
            fn $name<S>(it: Option<impl $capability<S>>) -> Option<impl $capability<S>> {
                it
            })*
        }

        impl Switch for Absent {
            const IS_ON: bool = false;

            fn list<T>(_: impl Iterator<Item = T>) -> impl Iterator<Item = T> {
                std::iter::empty()
            }

            $(#[inline(always)]
            fn $name<S>(_: Option<impl $capability<S>>) -> Option<impl $capability<S>> {
                NOTHING
            })*
        }
    };
}

switch! {
    heuristic: Heuristic, backward: Backward, dominance: Dominance,
    ranking: Ranking, stages: Stages, features: Features
}

/// Says that a problem has some of the boxed closures that make work for engines.
pub enum Given {}

impl Switch for Given {}
impl<F> Switch for Estimator<F> {}
impl<K, F> Switch for ByKey<K, F> {}
impl<F> Switch for Predecessors<F> {}
impl Switch for Undoing {}

/// A heuristic, or a bound on what can be earned.
pub trait Estimates<S>: Switch {
    fn estimate(&self, state: &S) -> impl Number;

    fn is_consistent(&self) -> bool;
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
}

pub trait WayBack<S>: Switch {
    /// By default these are the successors.
    #[inline(always)]
    fn predecessors(&self, puzzle: &impl Puzzle<State = S>, state: &S, mut visit: impl FnMut(S)) {
        puzzle.successors(
            state,
            #[inline(always)]
            |_, neighbour| visit(neighbour),
        );
    }
}

/// The way back where every move can be undone.
pub struct Undoing;

impl<S> WayBack<S> for Undoing {}
impl<S> WayBack<S> for Absent {}

pub struct Predecessors<F>(pub(super) F);

impl<S, I: IntoIterator<Item = S>, F: Fn(&S) -> I> WayBack<S> for Predecessors<F> {
    #[inline(always)]
    fn predecessors(&self, _: &impl Puzzle<State = S>, state: &S, visit: impl FnMut(S)) {
        self.0(state).into_iter().for_each(visit);
    }
}

/// Chooses which abstraction a problem offers, so that only its kind of tables is compiled.
pub trait Tables {
    fn choose<S>(_: impl Abstraction<S>, _: impl Abstraction<S>) -> Option<impl Abstraction<S>> {
        NOTHING
    }
}

pub enum Forgets {}
pub enum Plans {}

impl Tables for Absent {}

impl Tables for Forgets {
    fn choose<S>(it: impl Abstraction<S>, _: impl Abstraction<S>) -> Option<impl Abstraction<S>> {
        Some(it)
    }
}

impl Tables for Plans {
    fn choose<S>(_: impl Abstraction<S>, it: impl Abstraction<S>) -> Option<impl Abstraction<S>> {
        Some(it)
    }
}
