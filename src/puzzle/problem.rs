//! A puzzle made of closures.

use std::cell::Cell;
use std::fmt::{self, Debug};
use std::hash::Hash;
use std::sync::OnceLock;

use send_wrapper::SendWrapper;

use super::closures::{Estimates, Local, Predecessors, Successors, Unweighted, WayBack, Weighted};
use super::{
    Absent, Backward, Cost, Costs, Estimator, Heuristic, Packing, Puzzle, Representative, Symmetry,
};

/// A [`Puzzle`] made of closures, for a search that needs no struct and no trait.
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
/// Every engine, limit and analysis takes one. If the compiler says that something in a closure
/// "cannot be shared between threads safely", add [`on_this_thread`](Self::on_this_thread).
///
/// The type parameters after the state stand for the closures, and never need writing.
#[must_use]
pub struct Problem<'a, S, N, G, H = Absent, B = Absent> {
    successors: N,
    is_goal: G,
    heuristic: Option<H>,
    backward: Option<B>,
    rest: Rest<'a, S>,
}

/// The parts that need no type parameter.
struct Rest<'a, S> {
    starts: Vec<S>,
    is_one_way: bool,
    is_bound_to_thread: bool,
    symmetry: Option<Box<dyn Symmetry<S> + Send + 'a>>,
    packing: Option<Box<dyn Packing<S> + Send + 'a>>,
    fault: OnceLock<String>,
}

/// A move of a [`Problem`]: one of the successors that its closure gave.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    index: u32,
    cost: u32,
}

impl Step {
    /// Which successor it is, counting from 0.
    pub fn index(self) -> usize {
        self.index as usize
    }

    /// What it costs.
    pub fn cost(self) -> u32 {
        self.cost
    }
}

impl<S, F, G: Fn(&S) -> bool> Problem<'_, S, Unweighted<F>, G> {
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

impl<S, F, G: Fn(&S) -> bool> Problem<'_, S, Weighted<F>, G> {
    /// A search from `start` in which `successors` gives pairs of a state and the cost of moving
    /// there. A cost may be of any integer type. One below 0 or above `u32::MAX` fails the search.
    pub fn weighted<I, C>(start: S, successors: F, is_goal: G) -> Self
    where
        F: Fn(&S) -> I,
        I: IntoIterator<Item = (S, C)>,
        C: TryInto<u32>,
    {
        Self::of(start, Weighted(successors), is_goal)
    }
}

impl<S, N, G> Problem<'_, S, N, G> {
    fn of(start: S, successors: N, is_goal: G) -> Self {
        Self {
            successors,
            is_goal,
            heuristic: None,
            backward: None,
            rest: Rest {
                starts: vec![start],
                is_one_way: false,
                is_bound_to_thread: false,
                symmetry: None,
                packing: None,
                fault: OnceLock::new(),
            },
        }
    }
}

impl<'a, S, N, G, H, B> Problem<'a, S, N, G, H, B> {
    /// Lets a solution begin from any of `starts`, in place of the one start.
    pub fn with_starts(mut self, starts: impl IntoIterator<Item = S>) -> Self {
        self.rest.starts = starts.into_iter().collect();
        self
    }

    /// Adds a lower bound on the cost from a state to a goal, of any integer type.
    pub fn with_heuristic<F, E>(self, estimate: F) -> Problem<'a, S, N, G, Estimator<F>, B>
    where
        F: Fn(&S) -> E,
        E: TryInto<Cost>,
    {
        self.map(|n, g, _, b| (n, g, Some(Estimator::new(false, estimate)), b))
    }

    /// As [`with_heuristic`](Self::with_heuristic), and promises that no move brings the estimate
    /// down by more than it costs, which [`Bae`](crate::engines::Bae) needs.
    pub fn with_consistent_heuristic<F, E>(
        self,
        estimate: F,
    ) -> Problem<'a, S, N, G, Estimator<F>, B>
    where
        F: Fn(&S) -> E,
        E: TryInto<Cost>,
    {
        self.map(|n, g, _, b| (n, g, Some(Estimator::new(true, estimate)), b))
    }

    /// Adds every goal, and the states that lead to a state, for searching from both ends.
    pub fn with_predecessors<F, I>(
        self,
        goals: impl IntoIterator<Item = S>,
        predecessors: F,
    ) -> Problem<'a, S, N, G, H, Predecessors<S, F>>
    where
        F: Fn(&S) -> I,
        I: IntoIterator<Item = S>,
    {
        let backward = Predecessors(goals.into_iter().collect(), predecessors);
        self.map(|n, g, h, _| (n, g, h, Some(backward)))
    }

    /// Adds a [`Symmetry`], as the one state that stands for all that are like a state.
    pub fn with_representative(self, representative: impl Fn(&S) -> S + Send + Sync + 'a) -> Self {
        self.with_symmetry(Representative(representative))
    }

    /// Adds a [`Symmetry`] of any kind, such as [`Images`](super::Images).
    pub fn with_symmetry(mut self, symmetry: impl Symmetry<S> + Send + 'a) -> Self {
        self.rest.symmetry = Some(Box::new(symmetry));
        self
    }

    /// Adds a [`Packing`], which lets a search go to disk or to a cluster.
    pub fn with_packing(mut self, packing: impl Packing<S> + Send + 'a) -> Self {
        self.rest.packing = Some(Box::new(packing));
        self
    }

    /// Makes the promise of [`Puzzle::is_one_way`].
    pub fn one_way(mut self) -> Self {
        self.rest.is_one_way = true;
        self
    }

    /// Keeps every search on the calling thread, so that the closures given so far may borrow a
    /// `Cell`, a `RefCell` or an `Rc`.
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
    #[allow(clippy::type_complexity, reason = "it is never written out")]
    pub fn on_this_thread(
        mut self,
    ) -> Problem<'a, S, Local<N>, impl Fn(&S) -> bool + Send + Sync, Local<H>, Local<B>>
    where
        G: Fn(&S) -> bool,
    {
        self.rest.is_bound_to_thread = true;
        IS_BOUND.set(Some(false));
        self.map(|n, g, h, b| {
            let is_goal = SendWrapper::new(g);
            let is_goal = move |state: &S| (*is_goal)(state);
            (Local::new(n), is_goal, h.map(Local::new), b.map(Local::new))
        })
    }

    fn map<N2, G2, H2, B2>(
        self,
        change: impl FnOnce(N, G, Option<H>, Option<B>) -> (N2, G2, Option<H2>, Option<B2>),
    ) -> Problem<'a, S, N2, G2, H2, B2> {
        let (successors, is_goal, heuristic, backward) =
            change(self.successors, self.is_goal, self.heuristic, self.backward);
        Problem {
            successors,
            is_goal,
            heuristic,
            backward,
            rest: self.rest,
        }
    }
}

impl<S, N, G, H, B> Puzzle for Problem<'_, S, N, G, H, B>
where
    S: Clone + Eq + Hash + Debug + Send + Sync,
    N: Successors<S> + Send + Sync,
    G: Fn(&S) -> bool + Send + Sync,
    H: Estimates<S> + Send + Sync,
    B: WayBack<S> + Send + Sync,
{
    type State = S;
    type Move = Step;

    fn starts(&self) -> impl IntoIterator<Item = S> {
        if self.rest.is_bound_to_thread {
            IS_BOUND.set(Some(true));
        }
        self.rest.starts.iter().cloned()
    }

    #[inline(always)]
    fn successors(&self, state: &S, mut visit: impl FnMut(Step, S)) {
        let mut index = 0;
        self.successors.each(
            state,
            #[inline(always)]
            |next, cost| {
                match cost {
                    Some(cost) => visit(Step { index, cost }, next),
                    None => self.rest.refuse_cost(state),
                }
                index += 1;
            },
        );
    }

    #[inline(always)]
    fn is_goal(&self, state: &S) -> bool {
        (self.is_goal)(state)
    }

    fn is_one_way(&self) -> bool {
        self.rest.is_one_way
    }

    #[inline(always)]
    fn costs(&self) -> Option<impl Costs<S, Step>> {
        N::HAS_COSTS.then_some(StepCosts(&self.rest.fault))
    }

    #[inline(always)]
    fn heuristic(&self) -> Option<impl Heuristic<S>> {
        self.heuristic.as_ref().map(H::offered)
    }

    fn backward(&self) -> Option<impl Backward<S>> {
        self.backward.as_ref().map(B::offered)
    }

    fn packing(&self) -> Option<impl Packing<S>> {
        self.rest.packing.as_deref()
    }

    fn symmetry(&self) -> Option<impl Symmetry<S>> {
        self.rest.symmetry.as_deref()
    }
}

struct StepCosts<'a>(&'a OnceLock<String>);

impl<S> Costs<S, Step> for StepCosts<'_> {
    #[inline(always)]
    fn cost(&self, _: &S, step: &Step) -> u32 {
        step.cost
    }

    fn fault(&self) -> Option<String> {
        self.0.get().cloned()
    }
}

thread_local! {
    /// Whether a problem that is bound to this thread has just listed its starts, or `None` if no
    /// problem ever was bound to it.
    static IS_BOUND: Cell<Option<bool>> = const { Cell::new(None) };
}

/// Whether `puzzle` is a problem [bound to this thread](Problem::on_this_thread), or wraps one.
pub(crate) fn is_bound_to_this_thread(puzzle: &impl Puzzle) -> bool {
    IS_BOUND.get().is_some() && {
        IS_BOUND.set(Some(false));
        drop(puzzle.starts());
        IS_BOUND.get() == Some(true)
    }
}

impl<S: Debug> Rest<'_, S> {
    #[cold]
    fn refuse_cost(&self, state: &S) {
        let most = u32::MAX;
        let fault = || format!("a move from {state:?} costs less than 0 or more than {most}");
        self.fault.get_or_init(fault);
    }
}

impl<S: Debug, N, G, H, B> Debug for Problem<'_, S, N, G, H, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Problem")
            .field("starts", &self.rest.starts)
            .finish_non_exhaustive()
    }
}
