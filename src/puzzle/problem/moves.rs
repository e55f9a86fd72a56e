//! The ways in which a [`Problem`](super::Problem) can be given its moves.

use std::fmt::{self, Debug};
use std::hash::{Hash, Hasher};

use crate::puzzle::number::{Kept, Number};
use crate::puzzle::offer::NOTHING;
use crate::puzzle::{InPlace, forward};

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

    #[inline(always)]
    fn in_place(&self) -> Option<impl InPlace<S, M>> {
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
        fn each(&self, state: &S, visit: impl FnMut(Option<M>, S));
        fn in_place(&self) -> Option<impl InPlace<S, M>>;
    }
}
