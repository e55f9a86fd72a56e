//! What a user writes first: the moves, and the other closures that engines call most often. Each
//! gets a type parameter, so that it is inlined.

#![allow(clippy::type_complexity, reason = "the types are never written out")]

use std::fmt::{self, Debug};
use std::hash::Hash;
use std::marker::PhantomData;

use send_wrapper::SendWrapper;

use super::closures::{Closures, Given, Predecessors, Undoing, only};
use super::local::{Local, give_sign};
use super::moves::{Named, Played, Priced, Step, Unweighted, Weighted};
use super::rules::{Earned, Rest, Rules};
use crate::puzzle::dominance::ByKey;
use crate::puzzle::number::{CostAs, Number, RewardAs};
use crate::puzzle::{
    Absent, Abstraction, Costs, Estimator, Features, Heuristic, Measures, NamedHeuristic, Puzzle,
    forward, same_moves_as,
};

/// A puzzle made of closures, for a search that needs no struct and no trait.
///
/// ```
/// use puzzle_search::{Problem, solve};
///
/// // From 1 to 100, where doubling costs 3 and adding one costs 1.
/// let steps = |&n: &u32| [(n * 2, 3), (n + 1, 1)].into_iter().filter(|&(n, _)| n <= 100);
/// let report = solve(&Problem::weighted(1, steps, |&n| n == 100))?;
///
/// assert_eq!(report.cost(), Some(18));
/// assert_eq!(report.solution().unwrap().states().last(), Some(&100));
/// # Ok::<(), puzzle_search::Error>(())
/// ```
///
/// With integer costs it is a [`Puzzle`], which every engine, limit and analysis takes. If the
/// compiler says that something in a closure "cannot be shared between threads safely", add
/// [`on_this_thread`](Self::on_this_thread).
///
/// The type parameters after the state and the move stand for the closures, and never need writing.
#[must_use]
pub struct Problem<'a, S, M, C, X = Absent, A = Absent, K = u32> {
    pub(crate) rules: Rules<'a, S, M, C, X, A, K>,
}

impl<'a, S, M, C, X, A, K> Problem<'a, S, M, C, X, A, K> {
    fn of(closures: C, rest: Rest<'a, S, M>) -> Self {
        let kinds = PhantomData;
        let rules = Rules {
            closures,
            rest,
            kinds,
        };
        Self { rules }
    }

    /// The same problem with other closures, and with whatever switches the caller returns.
    pub(super) fn map<C2, X2, A2, K2>(
        self,
        change: impl FnOnce(C) -> C2,
    ) -> Problem<'a, S, M, C2, X2, A2, K2> {
        Problem::of(change(self.rules.closures), self.rules.rest)
    }
}

impl<S, F, G: Fn(&S) -> bool> Problem<'_, S, Step, Closures<Unweighted<F>, G>> {
    /// A search from `start` in which every move costs 1. `successors` gives the states that one
    /// move leads to, as an array, a `Vec` or any iterator.
    pub fn new<I>(start: S, successors: F, is_goal: G) -> Self
    where
        F: Fn(&S) -> I,
        I: IntoIterator<Item = S>,
    {
        Self::of(only(Unweighted(successors), is_goal), Rest::new(start))
    }
}

impl<S, F, G, K> Problem<'_, S, Step<K>, Closures<Weighted<F>, G>, Absent, Absent, K> {
    /// A search from `start` in which `successors` gives pairs of a state and the cost of moving
    /// there. A cost may be any [`Number`]. One below 0, one that is not finite, or an integer above
    /// `u32::MAX` fails the search.
    pub fn weighted<I, C>(start: S, successors: F, is_goal: G) -> Self
    where
        F: Fn(&S) -> I,
        I: IntoIterator<Item = (S, C)>,
        C: CostAs<K>,
        G: Fn(&S) -> bool,
    {
        Self::of(only(Weighted(successors), is_goal), Rest::new(start))
    }
}

impl<S, F, G, H, V>
    Problem<'_, S, Step<V>, Closures<Weighted<F>, G, Estimator<H>>, Absent, Absent, Earned<V>>
{
    /// A search from `start` for the most, in which `successors` gives pairs of a state and what
    /// moving there earns. A solution may end at any goal. `bound` gives at least the most that can
    /// still be earned from a state. Both may be any [`Number`], as [`Rewards`](crate::Rewards) tells.
    ///
    /// ```
    /// use puzzle_search::{Problem, solve};
    ///
    /// // Pick from a row of coins, but never two that are neighbours.
    /// let coins = [5, 1, 2, 10, 6, 2];
    /// let picks = |&first: &usize| (first..coins.len()).map(|coin| (coin + 2, coins[coin]));
    /// let bound = |&first: &usize| coins.iter().skip(first).sum::<i32>();
    ///
    /// assert_eq!(solve(&Problem::maximising(0, picks, |_| true, bound))?.value(), Some(17));
    /// # Ok::<(), puzzle_search::Error>(())
    /// ```
    pub fn maximising<I, R, E>(start: S, successors: F, is_goal: G, bound: H) -> Self
    where
        F: Fn(&S) -> I,
        I: IntoIterator<Item = (S, R)>,
        R: RewardAs<V>,
        G: Fn(&S) -> bool,
        H: Fn(&S) -> E,
        E: Number,
    {
        let bound = Some(Estimator::new(false, bound));
        let closures = (Weighted(successors), is_goal, bound, None, None, None);
        Self::of(closures, Rest::new(start))
    }
}

impl<S, M, F, P, G: Fn(&S) -> bool> Problem<'_, S, M, Closures<Played<F, P>, G>> {
    /// A search from `start` in which `moves` gives the legal moves of a state, and `play` changes
    /// a state by one. The solution is in those moves. A search plays them on one state that it
    /// uses again, as [`InPlace`](crate::InPlace) tells.
    ///
    /// ```
    /// use puzzle_search::{Problem, solve};
    ///
    /// // Sort a stack of pancakes by flipping its top few.
    /// let flip = |stack: &mut Vec<u8>, &top: &usize| stack[..top].reverse();
    /// let pancakes = Problem::with_moves(vec![2, 3, 1], |_| 2..=3, flip, |it| it.is_sorted());
    ///
    /// assert_eq!(solve(&pancakes)?.solution().unwrap().moves(), [2, 3]);
    /// # Ok::<(), puzzle_search::Error>(())
    /// ```
    pub fn with_moves<I>(start: S, moves: F, play: P, is_goal: G) -> Self
    where
        F: Fn(&S) -> I,
        I: IntoIterator<Item = M>,
        P: Fn(&mut S, &M),
    {
        Self::of(only(Played(moves, play), is_goal), Rest::new(start))
    }
}

impl<S, M, F, G: Fn(&S) -> bool> Problem<'_, S, M, Closures<Named<F>, G>> {
    /// A search from `start` in which `successors` gives pairs of a move, such as a name, and the
    /// state that it leads to.
    pub fn with_named_moves<I>(start: S, successors: F, is_goal: G) -> Self
    where
        F: Fn(&S) -> I,
        I: IntoIterator<Item = (M, S)>,
    {
        Self::of(only(Named(successors), is_goal), Rest::new(start))
    }
}

impl<'a, S, M, N, G, H, B, D, F, X, A, K> Problem<'a, S, M, Closures<N, G, H, B, D, F>, X, A, K> {
    /// Says, of two states `a` and `b` with the same `key`, whether `a` is at least as good as `b`
    /// from there on. A search then drops `b` if it reached `a` at no greater cost.
    pub fn with_dominance<T: Eq + Hash, U: Fn(&S) -> T, V: Fn(&S, &S) -> bool>(
        self,
        key: U,
        is_as_good: V,
    ) -> Problem<'a, S, M, Closures<N, G, H, B, ByKey<U, V>, F>, X, A, K> {
        self.map(|(n, g, h, b, _, f)| (n, g, h, b, Some(ByKey(key, is_as_good)), f))
    }

    /// Adds [`Features`], as an array of up to four numbers for each state.
    pub fn with_features<T: Into<Measures>, U: Fn(&S) -> T + Sync>(
        self,
        measure: U,
    ) -> Problem<'a, S, M, Closures<N, G, H, B, D, U>, Given, A, K> {
        self.with_features_of(measure)
    }

    /// Adds [`Features`] of any kind, such as those that have [`Leaps`](crate::Leaps).
    pub fn with_features_of<U: Features<S>>(
        self,
        features: U,
    ) -> Problem<'a, S, M, Closures<N, G, H, B, D, U>, Given, A, K> {
        self.map(|(n, g, h, b, d, _)| (n, g, h, b, d, Some(features)))
    }

    /// Keeps every search on the calling thread, so that the successors, goal test, costs,
    /// heuristic and predecessors given so far may borrow a `Cell`, a `RefCell` or an `Rc`.
    ///
    /// ```
    /// use std::cell::RefCell;
    /// use puzzle_search::{Problem, solve};
    ///
    /// let asked = RefCell::new(Vec::new());
    /// let successors = |&n: &u32| {
    ///     asked.borrow_mut().push(n);
    ///     [n + 1]
    /// };
    /// let report = solve(&Problem::new(0, successors, |&n| n == 3).on_this_thread())?;
    /// assert_eq!(report.cost(), Some(3));
    /// assert!(asked.borrow().starts_with(&[0, 1, 2]));
    /// # Ok::<(), puzzle_search::Error>(())
    /// ```
    ///
    /// # Panics
    ///
    /// The result panics if you yourself use it or drop it on another thread.
    pub fn on_this_thread(
        mut self,
    ) -> Problem<'a, S, M, Local<N, impl Fn(&S) -> bool + Send + Sync, H, B, D, F>, X, A, K>
    where
        G: Fn(&S) -> bool,
    {
        self.rules.rest.is_bound_to_thread = true;
        give_sign();
        self.map(|(n, g, h, b, d, f)| {
            let is_goal = SendWrapper::new(g);
            let is_goal = move |state: &S| (*is_goal)(state);
            let (h, b) = (h.map(SendWrapper::new), b.map(SendWrapper::new));
            (SendWrapper::new(n), is_goal, h, b, d, f)
        })
    }
}

/// What a problem of least cost may be given.
impl<'a, S, M, N, G, H, B, D, F, X, A, K: Number>
    Problem<'a, S, M, Closures<N, G, H, B, D, F>, X, A, K>
{
    /// Adds a lower bound on the cost from a state to a goal, which may be any [`Number`]. A
    /// negative one counts as 0, and one that is not finite fails the search.
    pub fn with_heuristic<U: Fn(&S) -> E, E: Number>(
        self,
        estimate: U,
    ) -> Problem<'a, S, M, Closures<N, G, Estimator<U>, B, D, F>, X, A, K> {
        self.map(|(n, g, _, b, d, f)| (n, g, Some(Estimator::new(false, estimate)), b, d, f))
    }

    /// As [`with_heuristic`](Self::with_heuristic), and promises that no move brings the estimate
    /// down by more than it costs, which [`Bae`](crate::engines::Bae) needs.
    pub fn with_consistent_heuristic<U: Fn(&S) -> E, E: Number>(
        self,
        estimate: U,
    ) -> Problem<'a, S, M, Closures<N, G, Estimator<U>, B, D, F>, X, A, K> {
        self.map(|(n, g, _, b, d, f)| (n, g, Some(Estimator::new(true, estimate)), b, d, f))
    }

    /// Adds every goal, and the states that lead to a state, for searching from both ends.
    pub fn with_predecessors<U: Fn(&S) -> I, I: IntoIterator<Item = S>>(
        mut self,
        goals: impl IntoIterator<Item = S>,
        predecessors: U,
    ) -> Problem<'a, S, M, Closures<N, G, H, Predecessors<U>, D, F>, X, A, K> {
        self.rules.rest.goals = goals.into_iter().collect();
        self.map(|(n, g, h, _, d, f)| (n, g, h, Some(Predecessors(predecessors)), d, f))
    }

    /// As [`reversible`](Self::reversible), and adds every goal, for searching from both ends.
    pub fn reversible_with_goals(
        mut self,
        goals: impl IntoIterator<Item = S>,
    ) -> Problem<'a, S, M, Closures<N, G, H, Undoing, D, F>, X, A, K> {
        self.rules.rest.goals = goals.into_iter().collect();
        (self.reversible()).map(|(n, g, h, _, d, f)| (n, g, h, Some(Undoing), d, f))
    }
}

/// What a problem whose costs are integers may be given.
impl<'a, S, M, N, G, H, B, D, F, X, A> Problem<'a, S, M, Closures<N, G, H, B, D, F>, X, A> {
    /// Says what playing a move in a state costs, as for [`weighted`](Self::weighted).
    pub fn with_costs<U: Fn(&S, &M) -> C, C: CostAs<K>, K>(
        self,
        cost: U,
    ) -> Problem<'a, S, M, Closures<Priced<N, U>, G, H, B, D, F>, X, A, K> {
        self.map(|(n, g, h, b, d, f)| (Priced(n, cost), g, h, b, d, f))
    }

    /// Says what playing a move in a state earns, and how much more can be earned from a state, as
    /// for [`maximising`](Self::maximising).
    pub fn with_rewards<T: Fn(&S, &M) -> R, R: RewardAs<V>, V, U: Fn(&S) -> E, E: Number>(
        self,
        reward: T,
        bound: U,
    ) -> Problem<'a, S, M, Closures<Priced<N, T>, G, Estimator<U>, B, D, F>, X, A, Earned<V>> {
        let bound = Some(Estimator::new(false, bound));
        self.map(|(n, g, _, b, d, f)| (Priced(n, reward), g, bound, b, d, f))
    }
}

impl<'a, S, M, C, X, A> Puzzle for Problem<'a, S, M, C, X, A>
where
    S: Clone + Eq + Hash + Debug + Send + Sync,
    M: Clone + Eq + Debug + Send + Sync,
    Rules<'a, S, M, C, X, A, u32>: Puzzle<State = S, Move = M>,
{
    type State = S;
    type Move = M;

    same_moves_as!(rules, S, M);

    forward! {
        to self.rules;
        fn is_dead_end(&self, state: &S) -> bool;
        fn costs(&self) -> Option<impl Costs<S, M>>;
        fn heuristic(&self) -> Option<impl Heuristic<S>>;
        fn heuristics(&self) -> impl IntoIterator<Item = NamedHeuristic<'_, S>>;
        fn heuristic_from_start(&self) -> Option<impl Heuristic<S>>;
        fn abstraction(&self) -> Option<impl Abstraction<S>>;
        fn features(&self) -> Option<impl Features<S>>;
    }
}

impl<S: Debug, M, C, X, A, K> Debug for Problem<'_, S, M, C, X, A, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Problem")
            .field("starts", &self.rules.rest.starts)
            .finish_non_exhaustive()
    }
}
