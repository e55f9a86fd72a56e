//! Costs and estimates that can turn out to be invalid, such as a negative cost or a NaN.
//!
//! An engine has no way to fail in the middle of a move. So the first fault is kept, and the search
//! asks for it when it ends.

use std::fmt::Debug;
use std::sync::OnceLock;

use super::{Cost, Costs, Estimator, Heuristic, Number};

pub(super) enum Fault {
    Cost(String),
    Estimate(String),
    /// The numbers outgrew an adapter's unit, which is no fault of the rules.
    UnitTooFine,
}

#[derive(Default)]
pub(super) struct Faults(OnceLock<Fault>);

impl Faults {
    #[inline(always)]
    pub fn first(&self) -> Option<&Fault> {
        self.0.get()
    }

    #[cold]
    pub fn refuse(&self, fault: impl FnOnce() -> Fault) {
        self.0.get_or_init(fault);
    }

    /// Passes on an estimate or a bound, and refuses one that is not finite.
    #[inline(always)]
    pub fn finite<T: Number>(&self, what: &str, state: &impl Debug, number: T) -> T {
        if !number.is_finite_number() {
            self.refuse(move || Fault::Estimate(not_finite(what, state, number.to_real())));
        }
        number
    }

    /// Makes a closure the costs that report these faults.
    #[inline(always)]
    pub fn costs<S, M>(&self, cost: impl Fn(&S, &M) -> Cost + Sync) -> impl Costs<S, M> {
        Checked(self, cost)
    }

    /// Makes a closure the heuristic that reports the faults of estimates.
    #[inline(always)]
    pub fn heuristic<S>(
        &self,
        is_consistent: bool,
        estimate: impl Fn(&S) -> Cost + Sync,
    ) -> impl Heuristic<S> {
        Checked(self, Estimator::new(is_consistent, estimate))
    }
}

pub(super) fn not_finite(what: &str, state: &dyn Debug, number: f64) -> String {
    format!("{what} {state:?} is {number}, not a finite number")
}

struct Checked<'a, T>(&'a Faults, T);

impl<S, M, F: Fn(&S, &M) -> Cost + Sync> Costs<S, M> for Checked<'_, F> {
    fn cost(&self, state: &S, played: &M) -> u32 {
        self.1(state, played).try_into().unwrap_or(u32::MAX)
    }

    #[inline(always)]
    fn wide_cost(&self, state: &S, played: &M) -> Cost {
        self.1(state, played)
    }

    fn fault(&self) -> Option<String> {
        match self.0.first()? {
            Fault::Cost(message) | Fault::Estimate(message) => Some(message.clone()),
            Fault::UnitTooFine => None,
        }
    }
}

impl<S, F: Fn(&S) -> Cost + Sync> Heuristic<S> for Checked<'_, Estimator<F>> {
    #[inline(always)]
    fn estimate(&self, state: &S) -> Cost {
        (self.1.estimate)(state)
    }

    fn is_consistent(&self) -> bool {
        self.1.is_consistent
    }

    fn fault(&self) -> Option<String> {
        match self.0.first()? {
            Fault::Estimate(message) => Some(message.clone()),
            _ => None,
        }
    }
}
