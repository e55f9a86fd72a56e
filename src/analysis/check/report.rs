//! The promises that a puzzle makes, and what a check found of them, as plain data.

use std::any::type_name;
use std::fmt::{self, Debug};

use crate::puzzle::{Route, Step};
use crate::run::StopReason;

/// A promise of the [`Puzzle`](crate::Puzzle) trait. It displays as a short name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Contract {
    /// The starts, successors and costs are the same every time.
    Successors,
    /// Equal states hash alike.
    Hashing,
    /// No heuristic, named or not, exceeds the true cost, and no bound on rewards is too low.
    Admissible,
    /// A heuristic that says it is consistent is.
    Consistent,
    /// The heuristic from the start is admissible, and consistent if it says so.
    HeuristicFromStart,
    /// No goal can be reached from a dead end.
    DeadEnds,
    /// A puzzle that calls itself unsolvable is.
    Unsolvable,
    /// Pruning invents no move, and keeps an optimal solution.
    Pruning,
    /// Moves that are declared reversible can be undone.
    Reversible,
    /// Predecessors mirror successors.
    Predecessors,
    /// The listed goals are goals, and every goal reached is listed.
    Goals,
    /// Ranks are distinct and in range, and round-trip.
    Ranking,
    /// Packing round-trips, and equal states pack alike.
    Packing,
    /// Look-ups in pattern databases follow the moves, and no sum of them charges a move twice.
    Abstraction,
    /// Equal states are both goals or neither, and have equal successors at the same costs.
    Equality,
    /// No move of a puzzle that is declared one-way leads to an earlier depth.
    OneWay,
    /// A state and its representative are alike, and classes have the sizes given.
    Symmetry,
    /// A compact state comes back from its bytes as it was, and equal states have the same bytes.
    Compact,
    /// The moves that are played in place are those of the successors, and lead to the same states.
    InPlace,
    /// A state has a solution at least as good as that of any state that it dominates.
    Dominance,
}

impl Contract {
    /// The promise in words, such as "equal states hash alike".
    pub fn promise(self) -> &'static str {
        self.words().1
    }

    /// What is wrong, for the contracts whose usual evidence gives costs, which are not the user's
    /// own numbers where they are real or moves earn.
    pub(super) fn fault_without_costs(self) -> Option<&'static str> {
        match self {
            Self::Admissible => Some("the estimate for this state is more than a solution costs"),
            Self::Pruning => Some("pruning invents a move from this state, or loses its best one"),
            _ => None,
        }
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Successors => ("successors", "successors are the same every time"),
            Self::Hashing => ("hashing", "equal states hash alike"),
            Self::Admissible => ("admissible", "the heuristic never overestimates"),
            Self::Consistent => (
                "consistent",
                "no move lowers the heuristic by more than it costs",
            ),
            Self::HeuristicFromStart => (
                "heuristic-from-start",
                "the heuristic from the start keeps its promises",
            ),
            Self::DeadEnds => ("dead-ends", "no dead end leads to a goal"),
            Self::Unsolvable => ("unsolvable", "a puzzle called unsolvable has no solution"),
            Self::Pruning => ("pruning", "move pruning keeps an optimal solution"),
            Self::Reversible => ("reversible", "every move can be undone"),
            Self::Predecessors => ("predecessors", "predecessors mirror successors"),
            Self::Goals => ("goals", "the listed goals agree with the goal test"),
            Self::Ranking => ("ranking", "ranks are distinct, in range and round-trip"),
            Self::Packing => ("packing", "packing round-trips"),
            Self::Abstraction => ("abstraction", "pattern databases never overestimate"),
            Self::Equality => ("equality", "equal states have equal successors"),
            Self::OneWay => ("one-way", "no move leads to an earlier depth"),
            Self::Symmetry => ("symmetry", "the states of a class are alike"),
            Self::Compact => ("compact", "a state's bytes stand for that state alone"),
            Self::InPlace => ("in-place", "moves played in place give the successors"),
            Self::Dominance => ("dominance", "a state is as good as those it dominates"),
        }
    }
}

impl fmt::Display for Contract {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.words().0)
    }
}

/// A verdict on each contract, for a puzzle with states `S` and moves `M`.
///
/// It displays as a few lines for a failed test, with states in their `Debug` form.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[must_use]
pub struct CheckReport<S, M> {
    /// How much of the space was walked.
    pub coverage: Coverage,
    /// Every contract, always in the same order.
    pub verdicts: Vec<(Contract, Verdict<S, M>)>,
    /// The limit that cut the check short, if one did.
    pub stopped: Option<StopReason>,
}

impl<S, M> CheckReport<S, M> {
    /// Whether the check ran to its end and found no fault. A contract may still be
    /// [untested](Verdict::Untested), as `admissible` is when a sample meets no goal.
    pub fn passed(&self) -> bool {
        self.stopped.is_none() && self.failures().next().is_none()
    }

    /// The broken contracts, each with its evidence.
    pub fn failures(&self) -> impl Iterator<Item = (Contract, &Counterexample<S, M>)> {
        let verdicts = self.verdicts.iter();
        verdicts.filter_map(|(contract, verdict)| match verdict {
            Verdict::Failed(evidence) => Some((*contract, &**evidence)),
            _ => None,
        })
    }
}

/// How much of a space a check walked. It displays as a phrase, such as "all 181440 states".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Coverage {
    /// How many states were met.
    pub states: u64,
    /// Whether those are all that the starts can reach, which makes a pass a proof, except for
    /// [`Contract::Hashing`], [`Contract::Abstraction`] and [`Contract::Dominance`]: a large space
    /// gives them a sample.
    pub whole: bool,
    /// The seed that chose the sample, if the space was not walked whole.
    pub seed: u64,
}

/// What became of one contract.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Verdict<S, M> {
    /// It held in each of this many states.
    Passed(u64),
    /// It is broken.
    Failed(Box<Counterexample<S, M>>),
    /// The puzzle does not make this promise.
    NotOffered,
    /// It could not be tested, for the reason given.
    Untested(String),
}

/// A state in which a contract breaks.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Counterexample<S, M> {
    /// What is wrong, in words that speak of "this state" and "the other state".
    pub message: String,
    /// "This state".
    pub state: S,
    /// "The other state", if the fault involves two.
    pub other: Option<S>,
    /// The way from a start to this state. A sample may know none, having come from a goal.
    pub reached_by: Option<Route<S, M>>,
    /// The way on from this state to a goal, if that is the evidence.
    pub solved_by: Option<Route<S, M>>,
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { states, seed, .. } = self;
        match (self.whole, states) {
            (true, 1) => write!(f, "the only state"),
            (true, _) => write!(f, "all {states} states"),
            (false, _) => write!(f, "a sample of {states} states (seed {seed})"),
        }
    }
}

impl<S: Debug, M: Debug> fmt::Display for CheckReport<S, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "checked {}", self.coverage)?;
        if let Some(reason) = self.stopped {
            write!(f, ", then stopped ({reason})")?;
        }
        for (contract, verdict) in &self.verdicts {
            let promise = contract.promise();
            match verdict {
                Verdict::Passed(_) => write!(f, "\nok: {promise}")?,
                Verdict::Failed(evidence) => write!(f, "\nFAILED: {promise}\n{evidence}")?,
                Verdict::Untested(reason) => write!(f, "\nuntested: {promise} ({reason})")?,
                Verdict::NotOffered => {}
            }
        }
        Ok(())
    }
}

impl<S: Debug, M: Debug> fmt::Display for Counterexample<S, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "  {}\n  this state: {:?}", self.message, self.state)?;
        if let Some(other) = &self.other {
            write!(f, "\n  the other state: {other:?}")?;
        }
        if let Some(route) = &self.reached_by {
            write!(f, "\n  reached by: {route}")?;
        }
        if let Some(route) = &self.solved_by {
            write!(f, "\n  solved by: {route}")?;
        }
        Ok(())
    }
}

impl<S: Debug, M: Debug> fmt::Display for Route<S, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A `Step` says nothing to a reader. `TypeId` would not do, since a move may borrow.
        let steps = [
            type_name::<Step>(),
            type_name::<Step<i64>>(),
            type_name::<Step<f64>>(),
        ];
        if steps.contains(&type_name::<M>()) {
            return f.write_str(&shortened(&self.states, |it| format!("{it:?}"), " -> "));
        }
        let moves = shortened(&self.moves, |it| format!("{it:?}"), ", ");
        write!(f, "[{moves}]")
    }
}

/// How many items are shown at each end of a long list.
const SHOWN_AT_EACH_END: usize = 4;

/// The items as `write` gives them, without the middle of a long list.
pub(crate) fn shortened<T>(items: &[T], write: fn(&T) -> String, between: &str) -> String {
    let joined = |items: &[T]| Vec::from_iter(items.iter().map(write)).join(between);
    let left_out = items.len().saturating_sub(2 * SHOWN_AT_EACH_END);
    if left_out <= SHOWN_AT_EACH_END {
        return joined(items);
    }
    let first = joined(&items[..SHOWN_AT_EACH_END]);
    let last = joined(&items[SHOWN_AT_EACH_END + left_out..]);
    format!("{first}{between}({left_out} more){between}{last}")
}
