//! A puzzle made of closures.
//!
//! The closures that engines call most often each get a type parameter, so that they are inlined.
//! The rest are boxed.

#![allow(clippy::type_complexity, reason = "the types are never written out")]

mod closures;
mod local;
mod rules;

use std::convert::identity;
use std::fmt::{self, Debug};
use std::hash::Hash;
use std::marker::PhantomData;
use std::mem::take;

use send_wrapper::SendWrapper;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::abstraction::Plan;
use super::dominance::ByKey;
use super::number::{CostAs, Number, RewardAs};
use super::symmetry::Representative;
use super::{
    Absent, Abstraction, Compact, Cost, Costs, Estimator, Features, Heuristic, Measures,
    NamedHeuristic, Packing, Puzzle, Ranking, Stages, Symmetry, forward, same_moves_as,
};
pub use closures::Step;
use closures::{
    Closures, Estimate, Forgets, Given, Named, Plans, Played, Predecessors, Priced, Undoing,
    Unweighted, Weighted,
};
pub(crate) use local::is_bound_to_this_thread;
use local::{Local, give_sign};
use rules::Rest;
pub(crate) use rules::{Earned, Rules};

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

fn only<N, G>(successors: N, is_goal: G) -> Closures<N, G> {
    (successors, is_goal, None, None, None, None)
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
    Problem<'_, S, Step<V>, Closures<Weighted<F>, G, Estimate<H>>, Absent, Absent, Earned<V>>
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
        let bound = Some(Estimate(bound));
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
        mut self,
        estimate: U,
    ) -> Problem<'a, S, M, Closures<N, G, Estimate<U>, B, D, F>, X, A, K> {
        self.rules.rest.is_consistent = false;
        self.map(|(n, g, _, b, d, f)| (n, g, Some(Estimate(estimate)), b, d, f))
    }

    /// As [`with_heuristic`](Self::with_heuristic), and promises that no move brings the estimate
    /// down by more than it costs, which [`Bae`](crate::engines::Bae) needs.
    pub fn with_consistent_heuristic<U: Fn(&S) -> E, E: Number>(
        self,
        estimate: U,
    ) -> Problem<'a, S, M, Closures<N, G, Estimate<U>, B, D, F>, X, A, K> {
        self.with_heuristic(estimate)
            .with(|rest| rest.is_consistent = true)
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
        self.reversible()
            .map(|(n, g, h, _, d, f)| (n, g, h, Some(Undoing), d, f))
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
    ) -> Problem<'a, S, M, Closures<Priced<N, T>, G, Estimate<U>, B, D, F>, X, A, Earned<V>> {
        self.map(|(n, g, _, b, d, f)| (Priced(n, reward), g, Some(Estimate(bound)), b, d, f))
    }
}

/// What any problem may be given.
impl<'a, S, M, C, X, A, K> Problem<'a, S, M, C, X, A, K> {
    /// Lets a solution begin from any of `starts`, in place of the one start.
    pub fn with_starts(self, starts: impl IntoIterator<Item = S>) -> Self {
        self.with(|rest| rest.starts = starts.into_iter().collect())
    }

    /// Stores states as the bytes that serde makes of them, as [`Compact`] tells.
    pub fn compact(self) -> Self
    where
        S: Debug + Serialize + DeserializeOwned,
    {
        self.with(|rest| rest.compact = Some(Compact::new()))
    }

    /// Says of which states no goal can be reached, as [`Puzzle::is_dead_end`] does.
    pub fn with_dead_ends(
        self,
        is_dead_end: impl Fn(&S) -> bool + Send + Sync + 'a,
    ) -> Problem<'a, S, M, C, Given, A, K> {
        self.with(|rest| rest.is_dead_end = Some(Box::new(is_dead_end)))
    }

    /// Gives any reason why there is no solution, as [`Puzzle::why_unsolvable`] does.
    pub fn unsolvable_because(self, reason: Option<String>) -> Self {
        self.with(|rest| rest.why_unsolvable = reason)
    }

    /// Tries only the moves for which `is_useful(state, played, next)` holds, with the promise of
    /// [`Puzzle::useful_successors`].
    pub fn with_pruning(
        self,
        is_useful: impl Fn(&S, &M, &S) -> bool + Send + Sync + 'a,
    ) -> Problem<'a, S, M, C, Given, A, K> {
        self.with(|rest| rest.is_useful = Some(Box::new(is_useful)))
    }

    /// Tries only the moves for which `is_useful(state, last, played)` holds, where `last` was the
    /// move into `state`, with the promise of [`Puzzle::successors_after`].
    pub fn with_pruning_after(
        self,
        is_useful: impl Fn(&S, &M, &M) -> bool + Send + Sync + 'a,
    ) -> Problem<'a, S, M, C, Given, A, K> {
        self.with(|rest| rest.is_useful_after = Some(Box::new(is_useful)))
    }

    /// As [`with_pruning_after`](Self::with_pruning_after), and in its place where a search follows
    /// whole paths. `is_useful` may write a summary of the path into the move, as
    /// [`Puzzle::successors_on_path`] tells.
    pub fn with_pruning_on_path(
        self,
        is_useful: impl Fn(&S, &M, &mut M) -> bool + Send + Sync + 'a,
    ) -> Problem<'a, S, M, C, Given, A, K> {
        self.with(|rest| rest.is_useful_on_path = Some(Box::new(is_useful)))
    }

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
    fn map<C2, X2, A2, K2>(
        self,
        change: impl FnOnce(C) -> C2,
    ) -> Problem<'a, S, M, C2, X2, A2, K2> {
        Problem::of(change(self.rules.closures), self.rules.rest)
    }

    /// As [`map`](Self::map), for a change to the parts that need no type parameter.
    fn with<Y, B>(
        mut self,
        set: impl FnOnce(&mut Rest<'a, S, M>),
    ) -> Problem<'a, S, M, C, Y, B, K> {
        set(&mut self.rules.rest);
        self.map(identity)
    }
}

/// What a problem of least cost may be given.
impl<'a, S, M, C, X, A, K: Number> Problem<'a, S, M, C, X, A, K> {
    /// Promises that every move can be undone by one move, as [`Puzzle::is_reversible`] does.
    pub fn reversible(self) -> Self {
        self.with(|rest| rest.is_reversible = true)
    }

    /// Makes the promise of [`Puzzle::is_one_way`].
    pub fn one_way(self) -> Self {
        self.with(|rest| rest.is_one_way = true)
    }

    /// Adds a [`Symmetry`], as the one state that stands for all that are like a state.
    pub fn with_representative(self, representative: impl Fn(&S) -> S + Send + Sync + 'a) -> Self {
        self.with_symmetry(Representative(representative))
    }

    /// Adds a [`Symmetry`] of any kind, such as [`Images`](crate::Images).
    pub fn with_symmetry(self, symmetry: impl Symmetry<S> + Send + 'a) -> Self {
        self.with(|rest| rest.symmetry = Some(Box::new(symmetry)))
    }

    /// Adds the symmetry of [`Puzzle::symmetry_for_exploring`].
    pub fn with_symmetry_for_exploring(self, symmetry: impl Symmetry<S> + Send + 'a) -> Self {
        self.with(|rest| rest.symmetry_for_exploring = Some(Box::new(symmetry)))
    }

    /// Adds [`Stages`], by which some solution is found where the best is out of reach.
    pub fn with_stages(
        self,
        stages: impl Stages<S> + Send + 'a,
    ) -> Problem<'a, S, M, C, Given, A, K> {
        self.with(|rest| rest.stages = Some(Box::new(stages)))
    }

    /// Adds a [`Ranking`], which lets breadth-first search use a few bits a state.
    pub fn with_ranking(
        self,
        ranking: impl Ranking<S> + Send + 'a,
    ) -> Problem<'a, S, M, C, Given, A, K> {
        self.with(|rest| rest.ranking = Some(Box::new(ranking)))
    }

    /// Adds a [`Packing`], which lets a search go to disk or to a cluster.
    pub fn with_packing(self, packing: impl Packing<S> + Send + 'a) -> Self {
        self.with(|rest| rest.packing = Some(Box::new(packing)))
    }

    /// Adds a text that stands for these very rules, with the promise of [`Puzzle::rules_id`].
    pub fn with_rules_id(self, id: impl Into<String>) -> Self {
        self.with(|rest| rest.rules_id = Some(id.into()))
    }
}

/// What a problem whose costs are integers may be given.
impl<'a, S, M, C, X, A> Problem<'a, S, M, C, X, A> {
    /// Adds a heuristic that is chosen by [its name](crate::HeuristicChoice::Named).
    pub fn with_named_heuristic<E: TryInto<Cost>>(
        self,
        name: &'static str,
        estimate: impl Fn(&S) -> E + Send + Sync + 'a,
    ) -> Problem<'a, S, M, C, Given, A> {
        let heuristic = Box::new(Estimator::new(false, estimate));
        self.with(|rest| rest.heuristics.push((name, heuristic)))
    }

    /// Adds a lower bound on the cost from the nearest start to a state, which no move takes up by
    /// more than it costs. With a consistent heuristic, it lets [`Bae`](crate::engines::Bae) search
    /// from both ends.
    pub fn with_heuristic_from_start<E: TryInto<Cost>>(
        self,
        estimate: impl Fn(&S) -> E + Send + Sync + 'a,
    ) -> Problem<'a, S, M, C, Given, A> {
        let heuristic = Box::new(Estimator::new(true, estimate));
        self.with(|rest| rest.heuristic_from_start = Some(heuristic))
    }

    /// Adds a heuristic that the library builds, from every goal and a closure that forgets part
    /// of a state. With several, the greatest estimate counts.
    ///
    /// Forgetting must never make a move illegal or dearer: see
    /// [`Forgetting`](crate::abstraction::Forgetting). If moves can be undone, say so with
    /// [`reversible`](Self::reversible), and a table that is too large is built near the goal.
    ///
    /// ```
    /// use puzzle_search::{Problem, solve};
    ///
    /// let flips = |stack: &Vec<u8>| {
    ///     let flip = |top| [stack[..top].iter().rev().copied().collect(), stack[top..].to_vec()];
    ///     Vec::from_iter((2..=8).map(|top| flip(top).concat()))
    /// };
    /// let goal = Vec::from_iter(0..8);
    /// let problem = Problem::new(vec![1, 3, 5, 7, 0, 2, 4, 6], flips, |stack| *stack == goal)
    ///     .with_abstraction([goal.clone()], |stack| stack.iter().map(|&it| it.min(4)).collect());
    /// assert_eq!(solve(&problem)?.cost(), Some(8));
    /// # Ok::<(), puzzle_search::Error>(())
    /// ```
    pub fn with_abstraction(
        self,
        goals: impl IntoIterator<Item = S>,
        forget: impl Fn(&S) -> S + Send + Sync + 'a,
    ) -> Problem<'a, S, M, C, X, Forgets> {
        self.with(|rest| rest.forgetting = take(&mut rest.forgetting).with(goals, forget))
    }

    /// As [`with_abstraction`](Self::with_abstraction), but the estimates of all such tables are
    /// added.
    ///
    /// `is_charged` gets the forgotten states before and after a move, and says whether this table
    /// pays for it. No two tables may pay for the same move.
    pub fn with_added_abstraction(
        mut self,
        goals: impl IntoIterator<Item = S>,
        forget: impl Fn(&S) -> S + Send + Sync + 'a,
        is_charged: impl Fn(&S, &S) -> bool + Send + Sync + 'a,
    ) -> Problem<'a, S, M, C, X, Forgets> {
        let earlier = take(&mut self.rules.rest.forgetting);
        self.with(|rest| rest.forgetting = earlier.with_added(goals, forget, is_charged))
    }

    /// Adds the tables of a [`Plan`], in place of any that forget.
    pub fn with_patterns(
        self,
        plan: impl Fn(&mut Plan<S>) + Send + Sync + 'a,
    ) -> Problem<'a, S, M, C, X, Plans> {
        self.with(|rest| rest.plan = Box::new(plan))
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
