//! The parts of a [`Problem`](super::Problem), as a puzzle.
//!
//! A problem with real costs or rewards must not be a `Puzzle` itself, or it would be solved with
//! no adapter. These rules always are one, for the adapter to wrap.

use std::fmt::Debug;
use std::hash::Hash;
use std::marker::PhantomData;

use super::closures::{Closures, Estimates, Successors, Switch, Tables, WayBack};
use super::local::give_sign;
use crate::puzzle::abstraction::{Forgetting, Plan};
use crate::puzzle::number::{Checked, Convert, Faults, Number};
use crate::puzzle::{
    Abstraction, Backward, Compact, Cost, Costs, Dominance, Estimator, Features, Heuristic,
    InPlace, Leaps, Measures, NamedHeuristic, Packing, Puzzle, Ranking, RealCosts, Rewards, Stages,
    Symmetry, Value, forward, offer,
};

/// `C` is the [`Closures`], `X` is the [`Switch`] for the extras, and `A` chooses the [`Tables`].
/// `K` is what a move costs, or [`Earned`].
pub struct Rules<'a, S, M, C, X, A, K> {
    pub(super) closures: C,
    pub(super) rest: Rest<'a, S, M>,
    pub(super) kinds: PhantomData<fn(X, A, K)>,
}

/// Says that moves earn values of the type `V`.
pub struct Earned<V>(V);

/// The parts that need no type parameter.
#[allow(clippy::type_complexity, reason = "each is written only here")]
pub(super) struct Rest<'a, S, M> {
    pub starts: Vec<S>,
    pub goals: Vec<S>,
    pub is_consistent: bool,
    pub is_one_way: bool,
    pub is_reversible: bool,
    pub is_bound_to_thread: bool,
    pub why_unsolvable: Option<String>,
    pub rules_id: Option<String>,
    pub compact: Option<Compact<S>>,
    pub symmetry: Option<Box<dyn Symmetry<S> + Send + 'a>>,
    pub symmetry_for_exploring: Option<Box<dyn Symmetry<S> + Send + 'a>>,
    pub packing: Option<Box<dyn Packing<S> + Send + 'a>>,
    pub forgetting: Forgetting<'a, S>,
    pub plan: Box<dyn Fn(&mut Plan<S>) + Send + Sync + 'a>,
    faults: Faults,
    // The extras, which count only once their switch is on.
    pub is_dead_end: Option<Box<dyn Fn(&S) -> bool + Send + Sync + 'a>>,
    pub is_useful: Option<Box<dyn Fn(&S, &M, &S) -> bool + Send + Sync + 'a>>,
    pub is_useful_after: Option<Box<dyn Fn(&S, &M, &M) -> bool + Send + Sync + 'a>>,
    pub is_useful_on_path: Option<Box<dyn Fn(&S, &M, &mut M) -> bool + Send + Sync + 'a>>,
    pub stages: Option<Box<dyn Stages<S> + Send + 'a>>,
    pub heuristics: Vec<(&'static str, Box<dyn Heuristic<S> + Send + 'a>)>,
    pub heuristic_from_start: Option<Box<dyn Heuristic<S> + Send + 'a>>,
    pub ranking: Option<Box<dyn Ranking<S> + Send + 'a>>,
}

impl<S, M> Rest<'_, S, M> {
    pub fn new(start: S) -> Self {
        Self {
            starts: vec![start],
            goals: Vec::new(),
            is_consistent: false,
            is_one_way: false,
            is_reversible: false,
            is_bound_to_thread: false,
            why_unsolvable: None,
            rules_id: None,
            compact: None,
            symmetry: None,
            symmetry_for_exploring: None,
            packing: None,
            forgetting: Forgetting::new(),
            plan: Box::new(|_| {}),
            faults: Faults::default(),
            is_dead_end: None,
            is_useful: None,
            is_useful_after: None,
            is_useful_on_path: None,
            stages: None,
            heuristics: Vec::new(),
            heuristic_from_start: None,
            ranking: None,
        }
    }
}

impl<S, M, N, G, H, B, D, F, X, A, K> Puzzle
    for Rules<'_, S, M, Closures<N, G, H, B, D, F>, X, A, K>
where
    S: Clone + Eq + Hash + Debug + Send + Sync,
    M: Clone + Eq + Debug + Send + Sync,
    N: Successors<S, M> + Send + Sync,
    G: Fn(&S) -> bool + Send + Sync,
    H: Estimates<S> + Send + Sync,
    B: WayBack<S> + Send + Sync,
    D: Dominance<S> + Switch + Send,
    F: Features<S> + Send,
    X: Switch,
    A: Tables,
{
    type State = S;
    type Move = M;

    fn starts(&self) -> impl IntoIterator<Item = S> {
        if self.rest.is_bound_to_thread {
            give_sign();
        }
        self.rest.starts.iter().cloned()
    }

    #[inline(always)]
    fn successors(&self, state: &S, visit: impl FnMut(M, S)) {
        let (moves, ..) = &self.closures;
        moves.each(state, &self.rest.faults, visit);
    }

    #[inline(always)]
    fn is_goal(&self, state: &S) -> bool {
        let (_, is_goal, ..) = &self.closures;
        is_goal(state)
    }

    #[inline(always)]
    fn is_dead_end(&self, state: &S) -> bool {
        X::IS_ON && self.rest.is_dead_end.as_ref().is_some_and(|it| it(state))
    }

    fn why_unsolvable(&self) -> Option<String> {
        self.rest.why_unsolvable.clone()
    }

    #[inline(always)]
    fn useful_successors(&self, state: &S, mut visit: impl FnMut(M, S)) {
        let is_useful = self.rest.is_useful.as_ref().filter(|_| X::IS_ON);
        self.successors(
            state,
            #[inline(always)]
            |played, next| {
                if is_useful.is_none_or(|it| it(state, &played, &next)) {
                    visit(played, next);
                }
            },
        );
    }

    #[inline(always)]
    fn successors_after(&self, state: &S, last: &M, mut visit: impl FnMut(M, S)) {
        let is_useful = self.rest.is_useful_after.as_ref().filter(|_| X::IS_ON);
        self.successors(
            state,
            #[inline(always)]
            |played, next| {
                if is_useful.is_none_or(|it| it(state, last, &played)) {
                    visit(played, next);
                }
            },
        );
    }

    #[inline(always)]
    fn successors_on_path(&self, state: &S, last: &M, mut visit: impl FnMut(M, S)) {
        match &self.rest.is_useful_on_path {
            Some(is_useful) if X::IS_ON => self.successors(state, |mut played, next| {
                if is_useful(state, last, &mut played) {
                    visit(played, next);
                }
            }),
            _ => self.successors_after(state, last, visit),
        }
    }

    #[inline(always)]
    fn is_reversible(&self) -> bool {
        self.rest.is_reversible
    }

    fn is_one_way(&self) -> bool {
        self.rest.is_one_way
    }

    #[inline(always)]
    fn costs(&self) -> Option<impl Costs<S, M>> {
        let (moves, ..) = &self.closures;
        let faults = &self.rest.faults;
        N::HAS_COSTS.then_some(Checked(
            faults,
            #[inline(always)]
            |state: &S, played: &M| {
                let cost = faults.kept::<u32>(state, moves.amount(state, played));
                cost.map_or(1, Cost::from)
            },
        ))
    }

    #[inline(always)]
    fn heuristic(&self) -> Option<impl Heuristic<S>> {
        let (_, _, heuristic, ..) = &self.closures;
        let heuristic = heuristic.as_ref()?;
        let faults = &self.rest.faults;
        let in_range = Estimator::new(
            self.rest.is_consistent,
            #[inline(always)]
            |state: &S| {
                let estimate = faults.finite("the estimate for", state, heuristic.estimate(state));
                // No cost is below 0, so that is as good a bound as any negative one.
                estimate.to_integer().clamp(0, Cost::MAX.into()) as Cost
            },
        );
        H::heuristic(Some(Checked(faults, in_range)))
    }

    fn heuristics(&self) -> impl IntoIterator<Item = NamedHeuristic<'_, S>> {
        let heuristics = self.rest.heuristics.iter();
        X::list(heuristics.filter_map(|(name, it)| offer::named(name, Some(&**it))))
    }

    fn heuristic_from_start(&self) -> Option<impl Heuristic<S>> {
        X::heuristic(self.rest.heuristic_from_start.as_deref())
    }

    fn backward(&self) -> Option<impl Backward<S>> {
        let (_, _, _, way, ..) = &self.closures;
        B::backward(way.as_ref().map(|way| Back(self, &self.rest.goals, way)))
    }

    fn compact(&self) -> Option<Compact<S>> {
        self.rest.compact
    }

    /// Searches that play in place prune nothing, and pruning saves more.
    #[inline(always)]
    fn in_place(&self) -> Option<impl InPlace<S, M>> {
        let (moves, ..) = &self.closures;
        let prunes = X::IS_ON && self.rest.is_useful.is_some();
        moves.in_place().filter(|_| !prunes)
    }

    #[inline(always)]
    fn dominance(&self) -> Option<impl Dominance<S>> {
        let (.., dominance, _) = &self.closures;
        D::dominance(dominance.as_ref())
    }

    fn ranking(&self) -> Option<impl Ranking<S>> {
        X::ranking(self.rest.ranking.as_deref())
    }

    fn packing(&self) -> Option<impl Packing<S>> {
        self.rest.packing.as_deref()
    }

    fn abstraction(&self) -> Option<impl Abstraction<S>> {
        A::choose(&self.rest.forgetting, &self.rest.plan)
    }

    fn symmetry(&self) -> Option<impl Symmetry<S>> {
        self.rest.symmetry.as_deref()
    }

    fn symmetry_for_exploring(&self) -> Option<impl Symmetry<S>> {
        let own = self.rest.symmetry_for_exploring.as_deref();
        own.or(self.rest.symmetry.as_deref())
    }

    fn stages(&self) -> Option<impl Stages<S>> {
        X::stages(self.rest.stages.as_deref())
    }

    fn features(&self) -> Option<impl Features<S>> {
        let (.., features) = &self.closures;
        X::features(features.as_ref().map(Borrowed))
    }

    fn rules_id(&self) -> Option<String> {
        self.rest.rules_id.clone()
    }
}

impl<S, M, N, G, H, B, D, F, X, A> RealCosts
    for Rules<'_, S, M, Closures<N, G, H, B, D, F>, X, A, f64>
where
    Self: Puzzle<State = S, Move = M>,
    N: Successors<S, M>,
    H: Estimates<S> + Sync,
{
    #[inline(always)]
    fn real_cost(&self, state: &S, played: &M) -> f64 {
        let (moves, ..) = &self.closures;
        moves.amount(state, played).to_real()
    }

    #[inline(always)]
    fn real_heuristic(&self) -> Option<impl Fn(&S) -> f64 + Sync> {
        let (_, _, heuristic, ..) = &self.closures;
        let heuristic = heuristic.as_ref()?;
        Some(move |state: &S| heuristic.estimate(state).to_real())
    }
}

impl<S, M, N, G, H, B, D, F, X, A, V: Value> Rewards
    for Rules<'_, S, M, Closures<N, G, H, B, D, F>, X, A, Earned<V>>
where
    Self: Puzzle<State = S, Move = M>,
    N: Successors<S, M>,
    H: Estimates<S>,
{
    type Value = V;

    #[inline(always)]
    fn reward(&self, state: &S, played: &M) -> V {
        let (moves, ..) = &self.closures;
        V::of(moves.amount(state, played)).expect("both types of value take any number")
    }

    #[inline(always)]
    fn bound(&self, state: &S) -> impl Number {
        let (_, _, bound, ..) = &self.closures;
        let bound = bound.as_ref().expect("rewards come with a bound");
        bound.estimate(state)
    }
}

/// A puzzle, its goals and the way back from them.
struct Back<'a, P: Puzzle, B>(&'a P, &'a [P::State], &'a B);

impl<P: Puzzle, B: WayBack<P::State> + Sync> Backward<P::State> for Back<'_, P, B> {
    fn goals(&self) -> impl IntoIterator<Item = P::State> {
        self.1.iter().cloned()
    }

    #[inline(always)]
    fn predecessors(&self, state: &P::State, visit: impl FnMut(P::State)) {
        self.2.predecessors(self.0, state, visit);
    }
}

/// A bare reference would clash with the features that every closure is.
struct Borrowed<'a, F>(&'a F);

impl<S, F: Features<S>> Features<S> for Borrowed<'_, F> {
    forward! {
        to self.0;
        fn measure(&self, state: &S) -> Measures;
        fn is_hopeless(&self, state: &S) -> bool;
        fn leaps(&self) -> Option<impl Leaps<S>>;
    }
}
