//! The parts of a [`Problem`](super::Problem), as a puzzle.

use std::cell::Cell;
use std::fmt::Debug;
use std::hash::Hash;
use std::marker::PhantomData;
use std::sync::OnceLock;

use super::closures::{Compares, Estimates, Extras, Successors, WayBack};
use crate::puzzle::abstraction::Forgetting;
use crate::puzzle::number::{Convert, Kept, Number};
use crate::puzzle::{
    Abstraction, Backward, Compact, Cost, Costs, Dominance, Features, Heuristic, InPlace, Measures,
    NamedHeuristic, Packing, Puzzle, Ranking, RealCosts, Rewards, Stages, Symmetry, Value,
};

pub struct Rules<'a, S, M, N, G, H, B, D, X, K> {
    pub(super) successors: N,
    pub(super) is_goal: G,
    pub(super) heuristic: Option<H>,
    pub(super) backward: Option<B>,
    pub(super) dominance: Option<D>,
    pub(super) kinds: PhantomData<fn() -> (X, K)>,
    pub(super) rest: Rest<'a, S, M>,
}

/// Says that moves earn values of the type `V`.
pub struct Earned<V>(V);

/// What moves cost or earn.
pub trait Kind {
    /// Whether the rules offer it as their own costs, with no adapter.
    const IS_WHOLE: bool = false;
}

impl Kind for u32 {
    const IS_WHOLE: bool = true;
}

impl Kind for f64 {}

impl<V> Kind for Earned<V> {}

/// The parts that need no type parameter.
#[allow(clippy::type_complexity, reason = "each is written only here")]
pub(super) struct Rest<'a, S, M> {
    pub starts: Vec<S>,
    pub is_one_way: bool,
    pub is_reversible: bool,
    pub is_bound_to_thread: bool,
    pub why_unsolvable: Option<String>,
    pub rules_id: Option<String>,
    pub compact: Option<Compact<S>>,
    pub symmetry: Option<Box<dyn Symmetry<S> + Send + 'a>>,
    pub symmetry_for_exploring: Option<Box<dyn Symmetry<S> + Send + 'a>>,
    pub packing: Option<Box<dyn Packing<S> + Send + 'a>>,
    // These count only once the type says that extras are given.
    pub is_dead_end: Option<Box<dyn Fn(&S) -> bool + Send + Sync + 'a>>,
    pub is_useful: Option<Box<dyn Fn(&S, &M, &S) -> bool + Send + Sync + 'a>>,
    pub is_useful_after: Option<Box<dyn Fn(&S, &M, &M) -> bool + Send + Sync + 'a>>,
    pub features: Option<Box<dyn Fn(&S) -> Measures + Send + Sync + 'a>>,
    pub stages: Option<Box<dyn Stages<S> + Send + 'a>>,
    pub heuristics: Vec<(&'static str, Box<dyn Heuristic<S> + Send + 'a>)>,
    pub heuristic_from_start: Option<Box<dyn Heuristic<S> + Send + 'a>>,
    pub ranking: Option<Box<dyn Ranking<S> + Send + 'a>>,
    pub abstraction: Option<Forgetting<'a, S>>,
    fault: OnceLock<String>,
}

impl<S, M> Rest<'_, S, M> {
    pub fn new(start: S) -> Self {
        Self {
            starts: vec![start],
            is_one_way: false,
            is_reversible: false,
            is_bound_to_thread: false,
            why_unsolvable: None,
            rules_id: None,
            compact: None,
            symmetry: None,
            symmetry_for_exploring: None,
            packing: None,
            is_dead_end: None,
            is_useful: None,
            is_useful_after: None,
            features: None,
            stages: None,
            heuristics: Vec::new(),
            heuristic_from_start: None,
            ranking: None,
            abstraction: None,
            fault: OnceLock::new(),
        }
    }

    pub fn bind_to_this_thread(&mut self) {
        self.is_bound_to_thread = true;
        IS_BOUND.set(Some(false));
    }
}

impl<S, M, N, G, H, B, D, X, K> Puzzle for Rules<'_, S, M, N, G, H, B, D, X, K>
where
    S: Clone + Eq + Hash + Debug + Send + Sync,
    M: Clone + Eq + Debug + Send + Sync,
    N: Successors<S, M> + Send + Sync,
    G: Fn(&S) -> bool + Send + Sync,
    H: Estimates<S> + Send + Sync,
    B: WayBack<S> + Send + Sync,
    D: Compares<S> + Send + Sync,
    X: Extras,
    K: Kind,
{
    type State = S;
    type Move = M;

    fn starts(&self) -> impl IntoIterator<Item = S> {
        if self.rest.is_bound_to_thread {
            IS_BOUND.set(Some(true));
        }
        self.rest.starts.iter().cloned()
    }

    #[inline(always)]
    fn successors(&self, state: &S, mut visit: impl FnMut(M, S)) {
        self.successors.each(
            state,
            #[inline(always)]
            |played, next| match played {
                Some(played) => visit(played, next),
                None => refuse_cost(&self.rest.fault, state),
            },
        );
    }

    #[inline(always)]
    fn is_goal(&self, state: &S) -> bool {
        (self.is_goal)(state)
    }

    #[inline(always)]
    fn is_dead_end(&self, state: &S) -> bool {
        X::ARE_GIVEN && self.rest.is_dead_end.as_ref().is_some_and(|it| it(state))
    }

    fn why_unsolvable(&self) -> Option<String> {
        self.rest.why_unsolvable.clone()
    }

    #[inline(always)]
    fn useful_successors(&self, state: &S, mut visit: impl FnMut(M, S)) {
        let is_useful = self.rest.is_useful.as_ref().filter(|_| X::ARE_GIVEN);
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
        let is_useful = self.rest.is_useful_after.as_ref().filter(|_| X::ARE_GIVEN);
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
    fn is_reversible(&self) -> bool {
        self.rest.is_reversible
    }

    fn is_one_way(&self) -> bool {
        self.rest.is_one_way
    }

    #[inline(always)]
    fn costs(&self) -> Option<impl Costs<S, M>> {
        (N::HAS_COSTS && K::IS_WHOLE).then_some(Checked(&self.successors, &self.rest.fault))
    }

    #[inline(always)]
    fn heuristic(&self) -> Option<impl Heuristic<S>> {
        let heuristic = self.heuristic.as_ref();
        H::offer(heuristic.map(|it| Checked(it, &self.rest.fault)))
    }

    fn heuristics(&self) -> impl IntoIterator<Item = NamedHeuristic<'_, S>> {
        let heuristics = self.rest.heuristics.iter();
        X::list(heuristics.map(|(name, it)| NamedHeuristic::new(name, &**it)))
    }

    fn heuristic_from_start(&self) -> Option<impl Heuristic<S>> {
        X::heuristic(self.rest.heuristic_from_start.as_deref())
    }

    fn backward(&self) -> Option<impl Backward<S>> {
        B::offer(self.backward.as_ref().map(|it| Back(it, self)))
    }

    fn compact(&self) -> Option<Compact<S>> {
        self.rest.compact
    }

    /// Searches that play in place prune nothing, and pruning saves more.
    #[inline(always)]
    fn in_place(&self) -> Option<impl InPlace<S, M>> {
        let prunes = X::ARE_GIVEN && self.rest.is_useful.is_some();
        N::offer((!prunes).then_some(Checked(&self.successors, &self.rest.fault)))
    }

    #[inline(always)]
    fn dominance(&self) -> Option<impl Dominance<S>> {
        self.dominance.as_ref().map(D::offered)
    }

    fn ranking(&self) -> Option<impl Ranking<S>> {
        X::ranking(self.rest.ranking.as_deref())
    }

    fn packing(&self) -> Option<impl Packing<S>> {
        self.rest.packing.as_deref()
    }

    fn abstraction(&self) -> Option<impl Abstraction<S>> {
        X::abstraction(self.rest.abstraction.as_ref())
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
        X::features(self.rest.features.as_deref())
    }

    fn rules_id(&self) -> Option<String> {
        self.rest.rules_id.clone()
    }
}

impl<S, M, N, G, H, B, D, X> RealCosts for Rules<'_, S, M, N, G, H, B, D, X, f64>
where
    Self: Puzzle<State = S, Move = M>,
    N: Successors<S, M>,
    H: Estimates<S> + Sync,
{
    #[inline(always)]
    fn real_cost(&self, state: &S, played: &M) -> f64 {
        self.successors.amount(state, played).to_real()
    }

    #[inline(always)]
    fn real_heuristic(&self) -> Option<impl Fn(&S) -> f64 + Sync> {
        let heuristic = self.heuristic.as_ref()?;
        Some(move |state: &S| heuristic.estimate(state).to_real())
    }
}

impl<S, M, N, G, H, B, D, X, V> Rewards for Rules<'_, S, M, N, G, H, B, D, X, Earned<V>>
where
    Self: Puzzle<State = S, Move = M>,
    N: Successors<S, M>,
    H: Estimates<S>,
    V: Value,
{
    type Value = V;

    #[inline(always)]
    fn reward(&self, state: &S, played: &M) -> V {
        V::of(self.successors.amount(state, played)).expect("both types of value take any number")
    }

    #[inline(always)]
    fn bound(&self, state: &S) -> impl Number {
        let bound = self.heuristic.as_ref();
        bound.expect("rewards come with a bound").estimate(state)
    }
}

/// Closures, and where to say that one gave a number that will not do.
struct Checked<'a, T>(&'a T, &'a OnceLock<String>);

impl<S: Debug, M, N: Successors<S, M> + Sync> Costs<S, M> for Checked<'_, N> {
    #[inline(always)]
    fn cost(&self, state: &S, played: &M) -> u32 {
        u32::of(self.0.amount(state, played)).unwrap_or_else(|| {
            refuse_cost(self.1, state);
            1
        })
    }

    fn fault(&self) -> Option<String> {
        self.1.get().cloned()
    }
}

impl<S, M, N: Successors<S, M> + Sync> InPlace<S, M> for Checked<'_, N> {
    #[inline(always)]
    fn moves(&self, state: &S, visit: impl FnMut(M)) {
        self.0.moves(state, visit);
    }

    #[inline(always)]
    fn play(&self, state: &mut S, played: &M) {
        self.0.play(state, played);
    }
}

impl<S: Debug, H: Estimates<S> + Sync> Heuristic<S> for Checked<'_, H> {
    /// No cost is below 0, so that is as good a bound as any negative one.
    #[inline(always)]
    fn estimate(&self, state: &S) -> Cost {
        let estimate = self.0.estimate(state);
        if !estimate.is_finite_number() {
            refuse_estimate(self.1, state, estimate.to_real());
        }
        estimate.to_integer().clamp(0, Cost::MAX.into()) as Cost
    }

    fn is_consistent(&self) -> bool {
        self.0.is_consistent()
    }

    fn fault(&self) -> Option<String> {
        self.1.get().cloned()
    }
}

#[cold]
fn refuse_cost(fault: &OnceLock<String>, state: &dyn Debug) {
    let most = u32::MAX;
    fault.get_or_init(|| format!("a move from {state:?} costs less than 0 or more than {most}"));
}

#[cold]
fn refuse_estimate(fault: &OnceLock<String>, state: &dyn Debug, estimate: f64) {
    fault.get_or_init(|| format!("the estimate for {state:?} is {estimate}, not a finite number"));
}

struct Back<'a, B, P>(&'a B, &'a P);

impl<B: WayBack<P::State> + Sync, P: Puzzle> Backward<P::State> for Back<'_, B, P> {
    fn goals(&self) -> impl IntoIterator<Item = P::State> {
        self.0.goals().iter().cloned()
    }

    #[inline(always)]
    fn predecessors(&self, state: &P::State, visit: impl FnMut(P::State)) {
        self.0.predecessors(self.1, state, visit);
    }
}

thread_local! {
    /// Whether a problem that is bound to this thread has just listed its starts, or `None` if no
    /// problem ever was bound to it.
    static IS_BOUND: Cell<Option<bool>> = const { Cell::new(None) };
}

/// Whether `puzzle` is a problem [bound to this thread](super::Problem::on_this_thread), or wraps one.
pub(crate) fn is_bound_to_this_thread(puzzle: &impl Puzzle) -> bool {
    IS_BOUND.get().is_some() && {
        IS_BOUND.set(Some(false));
        drop(puzzle.starts());
        IS_BOUND.get() == Some(true)
    }
}
