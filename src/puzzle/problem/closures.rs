//! The closures that have a type parameter in a [`Problem`](super::Problem), and the switches that
//! keep an engine from being compiled for a problem that has no use for it.
//!
//! These are public only because that type names them. The traits do not ask for `Sync`, so that a
//! problem can [stay on its thread](super::Problem::on_this_thread).

use std::fmt::{self, Debug};
use std::hash::{Hash, Hasher};

use crate::puzzle::dominance::ByKey;
use crate::puzzle::number::{Faults, Kept};
use crate::puzzle::offer::NOTHING;
use crate::puzzle::{
    Absent, Abstraction, Backward, Dominance, Features, Heuristic, InPlace, Number, Puzzle,
    Ranking, Reversed, Stages, forward,
};

/// The successors, the goal test, the heuristic, the way back, the dominance and the features. What
/// was not given is [`Absent`].
pub type Closures<N, G, H = Absent, B = Absent, D = Absent, F = Absent> =
    (N, G, Option<H>, Option<B>, Option<D>, Option<F>);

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

    /// A move whose cost does not fit is left out, as a fault.
    fn each(&self, state: &S, faults: &Faults, visit: impl FnMut(M, S));

    /// What a move costs, or earns.
    #[inline(always)]
    fn amount(&self, _: &S, _: &M) -> impl Number {
        1_u32
    }

    #[inline(always)]
    fn in_place(&self) -> Option<impl InPlace<S, M>> {
        NOTHING
    }
}

pub struct Unweighted<F>(pub(super) F);

impl<S, I: IntoIterator<Item = S>, F: Fn(&S) -> I> Successors<S, Step> for Unweighted<F> {
    #[inline(always)]
    fn each(&self, state: &S, _: &Faults, mut visit: impl FnMut(Step, S)) {
        let mut index = 0;
        self.0(state).into_iter().for_each(
            #[inline(always)]
            |next| {
                visit(Step { index, cost: 1 }, next);
                index += 1;
            },
        );
    }
}

pub struct Weighted<F>(pub(super) F);

impl<S: Debug, K: Kept, C: Number, I, F> Successors<S, Step<K>> for Weighted<F>
where
    I: IntoIterator<Item = (S, C)>,
    F: Fn(&S) -> I,
{
    const HAS_COSTS: bool = true;

    #[inline(always)]
    fn each(&self, state: &S, faults: &Faults, mut visit: impl FnMut(Step<K>, S)) {
        let mut index = 0;
        self.0(state).into_iter().for_each(
            #[inline(always)]
            |(next, cost)| {
                if let Some(cost) = faults.kept(state, cost) {
                    visit(Step { index, cost }, next);
                }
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
    fn each(&self, state: &S, _: &Faults, mut visit: impl FnMut(M, S)) {
        self.0(state).into_iter().for_each(
            #[inline(always)]
            |(played, next)| visit(played, next),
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
    fn each(&self, state: &S, _: &Faults, mut visit: impl FnMut(M, S)) {
        for played in self.0(state) {
            let mut next = state.clone();
            self.1(&mut next, &played);
            visit(played, next);
        }
    }

    #[inline(always)]
    fn in_place(&self) -> Option<impl InPlace<S, M>> {
        Some((&self.0, &self.1))
    }
}

/// Moves, and a closure that says what each costs or earns.
pub struct Priced<N, F>(pub(super) N, pub(super) F);

impl<S, M, C: Number, N: Successors<S, M>, F: Fn(&S, &M) -> C> Successors<S, M> for Priced<N, F> {
    const HAS_COSTS: bool = true;

    #[inline(always)]
    fn amount(&self, state: &S, played: &M) -> impl Number {
        self.1(state, played)
    }

    forward! {
        to self.0;
        fn each(&self, state: &S, faults: &Faults, visit: impl FnMut(M, S));
        fn in_place(&self) -> Option<impl InPlace<S, M>>;
    }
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
impl<F> Switch for Estimate<F> {}
impl<K, F> Switch for ByKey<K, F> {}
impl<F> Switch for Predecessors<F> {}
impl Switch for Undoing {}

/// A heuristic, or a bound on what can be earned.
pub trait Estimates<S>: Switch {
    fn estimate(&self, state: &S) -> impl Number;
}

pub struct Estimate<F>(pub(super) F);

impl<S, E: Number, F: Fn(&S) -> E> Estimates<S> for Estimate<F> {
    #[inline(always)]
    fn estimate(&self, state: &S) -> impl Number {
        self.0(state)
    }
}

impl<S> Estimates<S> for Absent {
    fn estimate(&self, _: &S) -> impl Number {
        0
    }
}

pub trait WayBack<S>: Switch {
    /// By default these are the successors.
    #[inline(always)]
    fn predecessors(&self, puzzle: &impl Puzzle<State = S>, state: &S, visit: impl FnMut(S)) {
        Reversed::new(puzzle, std::iter::empty()).predecessors(state, visit);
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
