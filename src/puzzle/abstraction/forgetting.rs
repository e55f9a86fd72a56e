//! An abstraction that is only a closure: the puzzle's own moves are played on what it leaves.

use std::fmt;

use crate::puzzle::Absent;

/// Closures that each forget part of a state, from which the library builds a heuristic.
///
/// It plays the puzzle's own moves on the forgotten states, and keeps their distances to a goal in
/// a table. That never overestimates if each real move is also a move between the forgotten states,
/// at no greater cost, or leaves the forgotten state as it is. A search tests this on some of the
/// moves that it meets, and fails if it is broken. [`check`](mod@crate::analysis::check) tests it on
/// all that it walks.
///
/// For one closure, [`offer::abstraction`](crate::offer::abstraction) is shorter.
///
/// ```
/// use puzzle_search::abstraction::Forgetting;
/// use puzzle_search::{Abstraction, Puzzle};
///
/// /// Four dials, each turned forwards one notch at a time until all show 0.
/// struct Lock;
///
/// impl Puzzle for Lock {
///     type State = [u8; 4];
///     type Move = usize;
///
///     fn abstraction(&self) -> Option<impl Abstraction<[u8; 4]>> {
///         // A move turns a dial of one pair only, so the pairs' distances add up.
///         let pairs = Forgetting::new()
///             .with_added([[0; 4]], |&[a, b, _, _]| [a, b, 0, 0], |from, to| from != to)
///             .with_added([[0; 4]], |&[_, _, c, d]| [0, 0, c, d], |from, to| from != to);
///         Some(pairs)
///     }
///     // …and the three required methods.
/// #   fn starts(&self) -> impl IntoIterator<Item = [u8; 4]> { [[1, 2, 3, 4]] }
/// #   fn is_goal(&self, dials: &[u8; 4]) -> bool { *dials == [0; 4] }
/// #   fn successors(&self, dials: &[u8; 4], mut visit: impl FnMut(usize, [u8; 4])) {
/// #       for dial in 0..4 {
/// #           let mut next = *dials;
/// #           next[dial] = (next[dial] + 1) % 10;
/// #           visit(dial, next);
/// #       }
/// #   }
/// }
///
/// # use puzzle_search::{HeuristicChoice, Search, engines::AStar};
/// let report = Search::new().heuristic(HeuristicChoice::Tables).solve(&Lock, &AStar)?;
/// assert_eq!((report.cost(), report.stats.expanded), (Some(30), 30));
/// # Ok::<(), puzzle_search::Error>(())
/// ```
#[must_use]
pub struct Forgetting<'a, S> {
    pub(crate) ways: Vec<Way<'a, S>>,
}

/// One way to forget, which gives one table.
pub(crate) struct Way<'a, S> {
    pub goals: Vec<S>,
    pub forget: Box<dyn Fn(&S) -> S + Send + Sync + 'a>,
    /// Only a table that is added to others has this.
    pub is_charged: Option<Box<IsCharged<'a, S>>>,
}

type IsCharged<'a, S> = dyn Fn(&S, &S) -> bool + Send + Sync + 'a;

impl<'a, S> Forgetting<'a, S> {
    /// No tables yet.
    pub fn new() -> Self {
        Self { ways: Vec::new() }
    }

    /// Asks for a table of the states that `forget` gives. With several, the greatest estimate
    /// counts.
    ///
    /// `goals` lists every goal, though of those that `forget` makes alike, one is enough. A search
    /// fails if the list is empty or holds a state that is no goal. It also fails if it finds a goal
    /// that was left out, but it cannot look everywhere.
    pub fn with(
        mut self,
        goals: impl IntoIterator<Item = S>,
        forget: impl Fn(&S) -> S + Send + Sync + 'a,
    ) -> Self {
        self.ways.push(Way {
            goals: goals.into_iter().collect(),
            forget: Box::new(forget),
            is_charged: None,
        });
        self
    }

    /// As [`with`](Self::with), but the estimates of all such tables are added.
    ///
    /// `is_charged` gets the forgotten states before and after a move, and says whether this table
    /// pays for it. No two tables may pay for the same move.
    pub fn with_added(
        mut self,
        goals: impl IntoIterator<Item = S>,
        forget: impl Fn(&S) -> S + Send + Sync + 'a,
        is_charged: impl Fn(&S, &S) -> bool + Send + Sync + 'a,
    ) -> Self {
        self.ways.push(Way {
            goals: goals.into_iter().collect(),
            forget: Box::new(forget),
            is_charged: Some(Box::new(is_charged)),
        });
        self
    }
}

impl<S> Default for Forgetting<'_, S> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S> fmt::Debug for Forgetting<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Forgetting")
            .field("tables", &self.ways.len())
            .finish_non_exhaustive()
    }
}

impl<S> From<Absent> for &Forgetting<'_, S> {
    fn from(absent: Absent) -> Self {
        match absent {}
    }
}
