//! Lower bounds on the cost that remains.

use std::fmt;

use super::{Cost, for_references_and_absent};

/// An estimate that never exceeds the true least cost, and so is *admissible*.
///
/// [`offer::heuristic`](crate::offer::heuristic) makes one from a closure. Implement the trait only
/// to estimate many states at once.
#[diagnostic::on_unimplemented(
    note = "write `puzzle_search::offer::heuristic(self, |state| ...)`, giving any integer type"
)]
pub trait Heuristic<S>: Sync {
    /// A lower bound for `state`. Any value will do where there is no solution.
    fn estimate(&self, state: &S) -> Cost;

    /// Writes an estimate for each of `states`. Override it where look-ups can overlap their waits
    /// for memory.
    #[inline(always)]
    fn estimate_each(&self, states: &[S], estimates: &mut [Cost]) {
        for (estimate, state) in estimates.iter_mut().zip(states) {
            *estimate = self.estimate(state);
        }
    }

    /// Whether no move brings the estimate down by more than that move costs.
    fn is_consistent(&self) -> bool {
        false
    }

    /// Why some state had no valid estimate, as for [`Costs::fault`](super::Costs::fault).
    fn fault(&self) -> Option<String> {
        None
    }
}

for_references_and_absent! {
    Heuristic<S>;
    fn estimate(&self, state: &S) -> Cost;
    fn estimate_each(&self, states: &[S], estimates: &mut [Cost]);
    fn is_consistent(&self) -> bool;
    fn fault(&self) -> Option<String>;
}

/// A heuristic that is the greatest of several estimates, and so need not always work out all.
pub(crate) trait Greatest<S>: Heuristic<S> {
    /// As [`estimate_each`](Heuristic::estimate_each), but it may stop short for any state at a
    /// value that is at least `enough` for that state.
    fn estimate_enough(&self, states: &[S], enough: &[Cost], estimates: &mut [Cost]);
}

/// A closure as a [`Heuristic`].
pub(crate) struct Estimator<F> {
    estimate: F,
    is_consistent: bool,
}

impl<F> Estimator<F> {
    #[inline(always)]
    pub(crate) fn new(is_consistent: bool, estimate: F) -> Self {
        Self {
            estimate,
            is_consistent,
        }
    }
}

impl<S, E: TryInto<Cost>, F: Fn(&S) -> E + Sync> Heuristic<S> for Estimator<F> {
    /// No cost is below 0, so that is as good a bound as any negative one.
    #[inline(always)]
    fn estimate(&self, state: &S) -> Cost {
        (self.estimate)(state).try_into().unwrap_or(0)
    }

    fn is_consistent(&self) -> bool {
        self.is_consistent
    }
}

/// One of a puzzle's [`heuristics`](crate::Puzzle::heuristics), which a user chooses by its name.
/// [`offer::named`](crate::offer::named) makes one.
pub struct NamedHeuristic<'a, S> {
    pub(super) name: &'static str,
    pub(super) heuristic: Box<dyn Heuristic<S> + 'a>,
}

impl<S> NamedHeuristic<'_, S> {
    /// The value of `--heuristic`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The estimates.
    pub fn heuristic(&self) -> &dyn Heuristic<S> {
        &*self.heuristic
    }
}

impl<S> fmt::Debug for NamedHeuristic<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("NamedHeuristic").field(&self.name).finish()
    }
}
