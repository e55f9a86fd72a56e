//! What else a [`Problem`] may be given. These parts are boxed, so its closures keep their types.

use std::convert::identity;
use std::fmt::Debug;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::builder::Problem;
use super::closures::{Forgets, Given, Plans};
#[cfg(doc)]
use crate::puzzle::Puzzle;
use crate::puzzle::abstraction::Plan;
use crate::puzzle::symmetry::Representative;
use crate::puzzle::{Compact, Cost, Estimator, Number, Packing, Ranking, Stages, Symmetry};

/// What any problem may be given.
impl<'a, S, M, C, X, A, K> Problem<'a, S, M, C, X, A, K> {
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

    /// Says of which states no goal can be reached, as [`Puzzle::is_dead_end`] does.
    pub fn with_dead_ends(
        mut self,
        is_dead_end: impl Fn(&S) -> bool + Send + Sync + 'a,
    ) -> Problem<'a, S, M, C, Given, A, K> {
        self.rules.rest.is_dead_end = Some(Box::new(is_dead_end));
        self.map(identity)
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
    ) -> Problem<'a, S, M, C, Given, A, K> {
        self.rules.rest.is_useful = Some(Box::new(is_useful));
        self.map(identity)
    }

    /// Tries only the moves for which `is_useful(state, last, played)` holds, where `last` was the
    /// move into `state`, with the promise of [`Puzzle::successors_after`].
    pub fn with_pruning_after(
        mut self,
        is_useful: impl Fn(&S, &M, &M) -> bool + Send + Sync + 'a,
    ) -> Problem<'a, S, M, C, Given, A, K> {
        self.rules.rest.is_useful_after = Some(Box::new(is_useful));
        self.map(identity)
    }

    /// As [`with_pruning_after`](Self::with_pruning_after), and in its place where a search follows
    /// whole paths. `is_useful` may write a summary of the path into the move, as
    /// [`Puzzle::successors_on_path`] tells.
    pub fn with_pruning_on_path(
        mut self,
        is_useful: impl Fn(&S, &M, &mut M) -> bool + Send + Sync + 'a,
    ) -> Problem<'a, S, M, C, Given, A, K> {
        self.rules.rest.is_useful_on_path = Some(Box::new(is_useful));
        self.map(identity)
    }
}

/// What a problem of least cost may be given.
impl<'a, S, M, C, X, A, K: Number> Problem<'a, S, M, C, X, A, K> {
    /// Promises that every move can be undone by one move, as [`Puzzle::is_reversible`] does.
    pub fn reversible(mut self) -> Self {
        self.rules.rest.is_reversible = true;
        self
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
    ) -> Problem<'a, S, M, C, Given, A, K> {
        self.rules.rest.stages = Some(Box::new(stages));
        self.map(identity)
    }

    /// Adds a [`Ranking`], which lets breadth-first search use a few bits a state.
    pub fn with_ranking(
        mut self,
        ranking: impl Ranking<S> + Send + 'a,
    ) -> Problem<'a, S, M, C, Given, A, K> {
        self.rules.rest.ranking = Some(Box::new(ranking));
        self.map(identity)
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
impl<'a, S, M, C, X, A> Problem<'a, S, M, C, X, A> {
    /// Adds a heuristic that is chosen by [its name](crate::HeuristicChoice::Named).
    pub fn with_named_heuristic<E: TryInto<Cost>>(
        mut self,
        name: &'static str,
        estimate: impl Fn(&S) -> E + Send + Sync + 'a,
    ) -> Problem<'a, S, M, C, Given, A> {
        let heuristic = Box::new(Estimator::new(false, estimate));
        self.rules.rest.heuristics.push((name, heuristic));
        self.map(identity)
    }

    /// Adds a lower bound on the cost from the nearest start to a state, which no move takes up by
    /// more than it costs. With a consistent heuristic, it lets [`Bae`](crate::engines::Bae) search
    /// from both ends.
    pub fn with_heuristic_from_start<E: TryInto<Cost>>(
        mut self,
        estimate: impl Fn(&S) -> E + Send + Sync + 'a,
    ) -> Problem<'a, S, M, C, Given, A> {
        self.rules.rest.heuristic_from_start = Some(Box::new(Estimator::new(true, estimate)));
        self.map(identity)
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
    ) -> Problem<'a, S, M, C, X, Forgets> {
        self.rules.rest.forgetting = self.rules.rest.forgetting.with(goals, forget);
        self.map(identity)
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
        self.rules.rest.forgetting = self
            .rules
            .rest
            .forgetting
            .with_added(goals, forget, is_charged);
        self.map(identity)
    }

    /// Adds the tables of a [`Plan`], in place of any that forget.
    pub fn with_patterns(
        mut self,
        plan: impl Fn(&mut Plan<S>) + Send + Sync + 'a,
    ) -> Problem<'a, S, M, C, X, Plans> {
        self.rules.rest.plan = Box::new(plan);
        self.map(identity)
    }
}
