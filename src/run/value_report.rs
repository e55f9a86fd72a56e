//! What a solve reports where moves earn, or cost real numbers.

use std::fmt;

use super::report::{Ending, write_work};
use super::{Stage, Stats, StopReason};
use crate::puzzle::{Number, Path};

/// The outcome of a solve in the problem's own numbers: what a solution earns, or what it costs if
/// costs are real. `V` is `i64` or `f64`. It displays as a sentence.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ValueReport<S, M, V> {
    /// The best solution found, even by a search that stopped.
    pub best: Option<ValueSolution<S, M, V>>,
    /// No solution earns more than this, or costs less.
    pub bound: V,
    /// The engine that ran last, which is never `auto`.
    pub engine: String,
    /// The work done, by all of the [`stages`](Self::stages) together.
    pub stats: Stats,
    /// Each engine that ran, in order, with its share of the work.
    pub stages: Vec<Stage>,
    pub(crate) ending: Ending,
    pub(crate) maximises: bool,
}

impl<S, M, V: Number> ValueReport<S, M, V> {
    /// The solution, if the search ended with one. See also [`best`](Self::best).
    pub fn solution(&self) -> Option<&ValueSolution<S, M, V>> {
        let is_solved = matches!(self.ending, Ending::Optimal | Ending::Solved);
        self.best.as_ref().filter(|_| is_solved)
    }

    /// What the solution earns or costs, if the search ended with one.
    pub fn value(&self) -> Option<V> {
        self.solution().map(ValueSolution::value)
    }

    /// By how much, at most, some solution beats the [`best`](Self::best) one found.
    pub fn gap(&self) -> Option<V> {
        Some(self.best.as_ref()?.value.distance_to(self.bound))
    }

    /// Whether a solution was found and proved best, to within the [`tolerance`](Self::tolerance).
    pub fn is_optimal(&self) -> bool {
        self.ending == Ending::Optimal
    }

    /// The gap that rounding leaves in a solution that [is optimal](Self::is_optimal). It is 0 for
    /// integers. For real numbers it is usually about a billionth of the value.
    pub fn tolerance(&self) -> Option<V> {
        self.gap().filter(|_| self.is_optimal())
    }

    /// Whether the search proved that there is no solution.
    pub fn is_unsolvable(&self) -> bool {
        matches!(self.ending, Ending::Unsolvable(_))
    }

    /// Why the search stopped before an answer, if it did.
    pub fn stop_reason(&self) -> Option<StopReason> {
        match self.ending {
            Ending::Stopped(reason) => Some(reason),
            _ => None,
        }
    }
}

impl<S, M> ValueReport<S, M, f64> {
    /// The [`value`](Self::value), by the name that it has where moves cost.
    pub fn cost(&self) -> Option<f64> {
        self.value()
    }
}

impl<S, M, V: Number> fmt::Display for ValueReport<S, M, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let found = self.best.as_ref().map(|it| (it.value, it.moves().len()));
        (self.ending).write(f, self.maximises, found, self.bound)?;
        if let Some(tolerance) = self.tolerance().map(V::to_real).filter(|&it| it > 0.0) {
            write!(f, " to within {tolerance:.1e}")?;
        }
        write_work(f, &self.engine, &self.stats)
    }
}

/// Legal moves from a start to a goal, and what they earn or cost.
#[derive(Clone, Debug)]
pub struct ValueSolution<S, M, V> {
    pub(crate) value: V,
    pub(crate) path: Path<S, M>,
}

impl<S, M, V: Copy> ValueSolution<S, M, V> {
    /// The sum of the moves' own rewards or costs.
    pub fn value(&self) -> V {
        self.value
    }

    /// The moves, in order.
    pub fn moves(&self) -> &[M] {
        &self.path.moves
    }

    /// The start, and then the state after each move.
    pub fn states(&self) -> &[S] {
        &self.path.states
    }
}
