//! What a user writes: closures go in one by one, and each that engines call often gets a type
//! parameter, so that it is inlined.

#![allow(clippy::type_complexity, reason = "the types are never written out")]

use std::fmt::{self, Debug};
use std::hash::Hash;
use std::marker::PhantomData;

use send_wrapper::SendWrapper;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::closures::{
    Compared, Compares, Estimates, Extras, Given, Goals, Local, Named, Played, Predecessors,
    Priced, Step, Successors, Unweighted, WayBack, Weighted,
};
use super::rules::{Earned, Rest, Rules};
use crate::puzzle::number::{CostAs, Number, RewardAs};
use crate::puzzle::{
    Absent, Abstraction, Compact, Cost, Costs, Estimator, Features, Heuristic, Measures,
    NamedHeuristic, Packing, Puzzle, Ranking, Representative, Stages, Symmetry, same_moves_as,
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
pub struct Problem<'a, S, M, N, G, H = Absent, B = Absent, D = Absent, X = Absent, K = u32> {
    pub(crate) rules: Rules<'a, S, M, N, G, H, B, D, X, K>,
}

impl<S, F, G: Fn(&S) -> bool> Problem<'_, S, Step, Unweighted<F>, G> {
    /// A search from `start` in which every move costs 1. `successors` gives the states that one
    /// move leads to, as an array, a `Vec` or any iterator.
    pub fn new<I>(start: S, successors: F, is_goal: G) -> Self
    where
        F: Fn(&S) -> I,
        I: IntoIterator<Item = S>,
    {
        Self::of(start, Unweighted(successors), is_goal)
    }
}

impl<S, F, G, K> Problem<'_, S, Step<K>, Weighted<F>, G, Absent, Absent, Absent, Absent, K> {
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
        Self::of(start, Weighted(successors), is_goal)
    }
}

impl<S, F, G, H, V>
    Problem<'_, S, Step<V>, Weighted<F>, G, Estimator<H>, Absent, Absent, Absent, Earned<V>>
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
        let mut problem = Self::of(start, Weighted(successors), is_goal);
        problem.rules.heuristic = Some(Estimator::new(false, bound));
        problem
    }
}

impl<S, M, F, P, G: Fn(&S) -> bool> Problem<'_, S, M, Played<F, P>, G> {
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
        Self::of(start, Played(moves, play), is_goal)
    }
}

impl<S, M, F, G: Fn(&S) -> bool> Problem<'_, S, M, Named<F>, G> {
    /// A search from `start` in which `successors` gives pairs of a move, such as a name, and the
    /// state that it leads to.
    pub fn with_named_moves<I>(start: S, successors: F, is_goal: G) -> Self
    where
        F: Fn(&S) -> I,
        I: IntoIterator<Item = (M, S)>,
    {
        Self::of(start, Named(successors), is_goal)
    }
}

impl<S, M, N, G, H, K> Problem<'_, S, M, N, G, H, Absent, Absent, Absent, K> {
    fn of(start: S, successors: N, is_goal: G) -> Self {
        let rules = Rules {
            successors,
            is_goal,
            heuristic: None,
            backward: None,
            dominance: None,
            kinds: PhantomData,
            rest: Rest::new(start),
        };
        Self { rules }
    }
}

/// What any problem may be given.
impl<'a, S, M, N, G, H, B, D, X, K> Problem<'a, S, M, N, G, H, B, D, X, K> {
    /// Lets a solution begin from any of `starts`, in place of the one start.
    pub fn with_starts(mut self, starts: impl IntoIterator<Item = S>) -> Self {
        self.rules.rest.starts = starts.into_iter().collect();
        self
    }

    /// Stores states as the bytes that serde makes of them, as [`Compact`] tells.
    pub fn compact(mut self) -> Self
    where
        S: Debug + Serialize + DeserializeOwned,
    {
        self.rules.rest.compact = Some(Compact::new());
        self
    }

    /// Says, of two states `a` and `b` with the same `key`, whether `a` is at least as good as `b`
    /// from there on. A search then drops `b` if it reached `a` at no greater cost.
    pub fn with_dominance<T, F, E>(
        self,
        key: F,
        is_as_good: E,
    ) -> Problem<'a, S, M, N, G, H, B, Compared<F, E>, X, K>
    where
        T: Eq + Hash,
        F: Fn(&S) -> T,
        E: Fn(&S, &S) -> bool,
    {
        self.map(|n, g, h, b, _| (n, g, h, b, Some(Compared(key, is_as_good))))
    }

    /// Says of which states no goal can be reached, as [`Puzzle::is_dead_end`] does.
    pub fn with_dead_ends(
        mut self,
        is_dead_end: impl Fn(&S) -> bool + Send + Sync + 'a,
    ) -> Problem<'a, S, M, N, G, H, B, D, Given, K> {
        self.rules.rest.is_dead_end = Some(Box::new(is_dead_end));
        self.retyped()
    }

    /// Gives any reason why there is no solution, as [`Puzzle::why_unsolvable`] does.
    pub fn unsolvable_because(mut self, reason: Option<String>) -> Self {
        self.rules.rest.why_unsolvable = reason;
        self
    }

    /// Tries only the moves for which `is_useful(state, played, next)` holds, with the promise of
    /// [`Puzzle::useful_successors`].
    pub fn with_pruning(
        mut self,
        is_useful: impl Fn(&S, &M, &S) -> bool + Send + Sync + 'a,
    ) -> Problem<'a, S, M, N, G, H, B, D, Given, K> {
        self.rules.rest.is_useful = Some(Box::new(is_useful));
        self.retyped()
    }

    /// Tries only the moves for which `is_useful(state, last, played)` holds, where `last` was the
    /// move into `state`, with the promise of [`Puzzle::successors_after`].
    pub fn with_pruning_after(
        mut self,
        is_useful: impl Fn(&S, &M, &M) -> bool + Send + Sync + 'a,
    ) -> Problem<'a, S, M, N, G, H, B, D, Given, K> {
        self.rules.rest.is_useful_after = Some(Box::new(is_useful));
        self.retyped()
    }

    /// Adds [`Features`], as an array of up to four numbers for each state.
    pub fn with_features<T: Into<Measures>>(
        mut self,
        measure: impl Fn(&S) -> T + Send + Sync + 'a,
    ) -> Problem<'a, S, M, N, G, H, B, D, Given, K> {
        self.rules.rest.features = Some(Box::new(move |state| measure(state).into()));
        self.retyped()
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
    ) -> Problem<'a, S, M, Local<N>, impl Fn(&S) -> bool + Send + Sync, Local<H>, Local<B>, D, X, K>
    where
        G: Fn(&S) -> bool,
    {
        self.rules.rest.bind_to_this_thread();
        self.map(|n, g, h, b, d| {
            let is_goal = SendWrapper::new(g);
            let is_goal = move |state: &S| (*is_goal)(state);
            let (h, b) = (h.map(Local::new), b.map(Local::new));
            (Local::new(n), is_goal, h, b, d)
        })
    }

    fn retyped<X2>(self) -> Problem<'a, S, M, N, G, H, B, D, X2, K> {
        self.map(|n, g, h, b, d| (n, g, h, b, d))
    }

    fn map<N2, G2, H2, B2, D2, X2, K2>(
        self,
        change: impl FnOnce(
            N,
            G,
            Option<H>,
            Option<B>,
            Option<D>,
        ) -> (N2, G2, Option<H2>, Option<B2>, Option<D2>),
    ) -> Problem<'a, S, M, N2, G2, H2, B2, D2, X2, K2> {
        let old = self.rules;
        let (successors, is_goal, heuristic, backward, dominance) = change(
            old.successors,
            old.is_goal,
            old.heuristic,
            old.backward,
            old.dominance,
        );
        let rules = Rules {
            successors,
            is_goal,
            heuristic,
            backward,
            dominance,
            kinds: PhantomData,
            rest: old.rest,
        };
        Problem { rules }
    }
}

/// What a problem of least cost may be given.
impl<'a, S, M, N, G, H, B, D, X, K: Number> Problem<'a, S, M, N, G, H, B, D, X, K> {
    /// Adds a lower bound on the cost from a state to a goal, which may be any [`Number`]. A
    /// negative one counts as 0, and one that is not finite fails the search.
    pub fn with_heuristic<F: Fn(&S) -> E, E: Number>(
        self,
        estimate: F,
    ) -> Problem<'a, S, M, N, G, Estimator<F>, B, D, X, K> {
        self.map(|n, g, _, b, d| (n, g, Some(Estimator::new(false, estimate)), b, d))
    }

    /// As [`with_heuristic`](Self::with_heuristic), and promises that no move brings the estimate
    /// down by more than it costs, which [`Bae`](crate::engines::Bae) needs.
    pub fn with_consistent_heuristic<F: Fn(&S) -> E, E: Number>(
        self,
        estimate: F,
    ) -> Problem<'a, S, M, N, G, Estimator<F>, B, D, X, K> {
        self.map(|n, g, _, b, d| (n, g, Some(Estimator::new(true, estimate)), b, d))
    }

    /// Adds every goal, and the states that lead to a state, for searching from both ends.
    pub fn with_predecessors<F: Fn(&S) -> I, I: IntoIterator<Item = S>>(
        self,
        goals: impl IntoIterator<Item = S>,
        predecessors: F,
    ) -> Problem<'a, S, M, N, G, H, Predecessors<S, F>, D, X, K> {
        let backward = Predecessors(goals.into_iter().collect(), predecessors);
        self.map(|n, g, h, _, d| (n, g, h, Some(backward), d))
    }

    /// Promises that every move can be undone by one move, as [`Puzzle::is_reversible`] does.
    pub fn reversible(mut self) -> Self {
        self.rules.rest.is_reversible = true;
        self
    }

    /// As [`reversible`](Self::reversible), and adds every goal, for searching from both ends.
    pub fn reversible_with_goals(
        self,
        goals: impl IntoIterator<Item = S>,
    ) -> Problem<'a, S, M, N, G, H, Goals<S>, D, X, K> {
        let goals = Goals(goals.into_iter().collect());
        (self.reversible()).map(|n, g, h, _, d| (n, g, h, Some(goals), d))
    }

    /// Makes the promise of [`Puzzle::is_one_way`].
    pub fn one_way(mut self) -> Self {
        self.rules.rest.is_one_way = true;
        self
    }

    /// Adds a [`Symmetry`], as the one state that stands for all that are like a state.
    pub fn with_representative(self, representative: impl Fn(&S) -> S + Send + Sync + 'a) -> Self {
        self.with_symmetry(Representative(representative))
    }

    /// Adds a [`Symmetry`] of any kind, such as [`Images`](crate::Images).
    pub fn with_symmetry(mut self, symmetry: impl Symmetry<S> + Send + 'a) -> Self {
        self.rules.rest.symmetry = Some(Box::new(symmetry));
        self
    }

    /// Adds the symmetry of [`Puzzle::symmetry_for_exploring`].
    pub fn with_symmetry_for_exploring(mut self, symmetry: impl Symmetry<S> + Send + 'a) -> Self {
        self.rules.rest.symmetry_for_exploring = Some(Box::new(symmetry));
        self
    }

    /// Adds [`Stages`], by which some solution is found where the best is out of reach.
    pub fn with_stages(
        mut self,
        stages: impl Stages<S> + Send + 'a,
    ) -> Problem<'a, S, M, N, G, H, B, D, Given, K> {
        self.rules.rest.stages = Some(Box::new(stages));
        self.retyped()
    }

    /// Adds a [`Ranking`], which lets breadth-first search use a few bits a state.
    pub fn with_ranking(
        mut self,
        ranking: impl Ranking<S> + Send + 'a,
    ) -> Problem<'a, S, M, N, G, H, B, D, Given, K> {
        self.rules.rest.ranking = Some(Box::new(ranking));
        self.retyped()
    }

    /// Adds a [`Packing`], which lets a search go to disk or to a cluster.
    pub fn with_packing(mut self, packing: impl Packing<S> + Send + 'a) -> Self {
        self.rules.rest.packing = Some(Box::new(packing));
        self
    }

    /// Adds a text that stands for these very rules, with the promise of [`Puzzle::rules_id`].
    pub fn with_rules_id(mut self, id: impl Into<String>) -> Self {
        self.rules.rest.rules_id = Some(id.into());
        self
    }
}

/// What a problem whose costs are integers may be given.
impl<'a, S, M, N, G, H, B, D, X> Problem<'a, S, M, N, G, H, B, D, X> {
    /// Says what playing a move in a state costs, as for [`weighted`](Self::weighted).
    pub fn with_costs<F: Fn(&S, &M) -> C, C: CostAs<K>, K>(
        self,
        cost: F,
    ) -> Problem<'a, S, M, Priced<N, F>, G, H, B, D, X, K> {
        self.map(|n, g, h, b, d| (Priced(n, cost), g, h, b, d))
    }

    /// Says what playing a move in a state earns, and how much more can be earned from a state, as
    /// for [`maximising`](Self::maximising).
    pub fn with_rewards<F: Fn(&S, &M) -> R, R: RewardAs<V>, V, U: Fn(&S) -> E, E: Number>(
        self,
        reward: F,
        bound: U,
    ) -> Problem<'a, S, M, Priced<N, F>, G, Estimator<U>, B, D, X, Earned<V>> {
        let bound = Some(Estimator::new(false, bound));
        self.map(|n, g, _, b, d| (Priced(n, reward), g, bound, b, d))
    }

    /// Adds a heuristic that is chosen by [its name](crate::HeuristicChoice::Named).
    pub fn with_named_heuristic<E: TryInto<Cost>>(
        mut self,
        name: &'static str,
        estimate: impl Fn(&S) -> E + Send + Sync + 'a,
    ) -> Problem<'a, S, M, N, G, H, B, D, Given> {
        let heuristic = Box::new(Estimator::new(false, estimate));
        self.rules.rest.heuristics.push((name, heuristic));
        self.retyped()
    }

    /// Adds a lower bound on the cost from the nearest start to a state, which no move takes up by
    /// more than it costs. With a consistent heuristic, it lets [`Bae`](crate::engines::Bae) search
    /// from both ends.
    pub fn with_heuristic_from_start<E: TryInto<Cost>>(
        mut self,
        estimate: impl Fn(&S) -> E + Send + Sync + 'a,
    ) -> Problem<'a, S, M, N, G, H, B, D, Given> {
        self.rules.rest.heuristic_from_start = Some(Box::new(Estimator::new(true, estimate)));
        self.retyped()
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
        mut self,
        goals: impl IntoIterator<Item = S>,
        forget: impl Fn(&S) -> S + Send + Sync + 'a,
    ) -> Problem<'a, S, M, N, G, H, B, D, Given> {
        let earlier = self.rules.rest.abstraction.take().unwrap_or_default();
        self.rules.rest.abstraction = Some(earlier.with(goals, forget));
        self.retyped()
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
    ) -> Problem<'a, S, M, N, G, H, B, D, Given> {
        let earlier = self.rules.rest.abstraction.take().unwrap_or_default();
        self.rules.rest.abstraction = Some(earlier.with_added(goals, forget, is_charged));
        self.retyped()
    }
}

impl<'a, S, M, N, G, H, B, D, X> Puzzle for Problem<'a, S, M, N, G, H, B, D, X>
where
    S: Clone + Eq + Hash + Debug + Send + Sync,
    M: Clone + Eq + Debug + Send + Sync,
    N: Successors<S, M> + Send + Sync,
    G: Fn(&S) -> bool + Send + Sync,
    H: Estimates<S> + Send + Sync,
    B: WayBack<S> + Send + Sync,
    D: Compares<S> + Send + Sync,
    X: Extras,
{
    type State = S;
    type Move = M;

    same_moves_as!(rules);

    #[inline(always)]
    fn is_dead_end(&self, state: &S) -> bool {
        self.rules.is_dead_end(state)
    }

    #[inline(always)]
    fn costs(&self) -> Option<impl Costs<S, M>> {
        self.rules.costs()
    }

    #[inline(always)]
    fn heuristic(&self) -> Option<impl Heuristic<S>> {
        self.rules.heuristic()
    }

    fn heuristics(&self) -> impl IntoIterator<Item = NamedHeuristic<'_, S>> {
        self.rules.heuristics()
    }

    fn heuristic_from_start(&self) -> Option<impl Heuristic<S>> {
        self.rules.heuristic_from_start()
    }

    fn abstraction(&self) -> Option<impl Abstraction<S>> {
        self.rules.abstraction()
    }

    fn features(&self) -> Option<impl Features<S>> {
        self.rules.features()
    }
}

impl<S: Debug, M, N, G, H, B, D, X, K> Debug for Problem<'_, S, M, N, G, H, B, D, X, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Problem")
            .field("starts", &self.rules.rest.starts)
            .finish_non_exhaustive()
    }
}
