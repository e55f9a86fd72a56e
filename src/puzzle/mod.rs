//! The rules of a puzzle, and the optional capabilities that speed its search.
//!
//! Each capability is a small trait behind an accessor that defaults to `None`. An accessor
//! dispatches statically, may depend on the loaded board, and shows an engine what is on offer.

mod absent;
pub mod abstraction;
mod backward;
mod compact;
mod costs;
mod dominance;
mod features;
mod forward;
mod heuristic;
mod in_place;
mod number;
pub mod offer;
pub mod packing;
mod problem;
pub mod ranking;
mod reversed;
mod rules;
mod shuffle;
mod stages;
mod symmetry;

pub use absent::Absent;
pub(crate) use absent::{can_exist, if_listed, if_offered, if_offered_ref};
pub use abstraction::Abstraction;
pub use backward::Backward;
pub use compact::Compact;
pub use costs::{Cost, Costs};
pub use dominance::Dominance;
pub use features::*;
pub(crate) use forward::same_moves_as;
pub(crate) use heuristic::{Estimator, Greatest};
pub use heuristic::{Heuristic, NamedHeuristic};
pub use in_place::InPlace;
pub(crate) use in_place::play_each;
pub use number::Number;
pub use packing::Packing;
pub(crate) use problem::is_bound_to_this_thread;
pub use problem::{Problem, Step};
pub use ranking::Ranking;
pub use reversed::Reversed;
pub use rules::Puzzle;
pub(crate) use rules::{
    Transition, Transitions, cheapest, cost_between, list_transitions, move_cost, transitions,
};
pub use shuffle::Shuffles;
pub use stages::Stages;
pub(crate) use symmetry::reduced;
pub use symmetry::{Images, Representative, Symmetry};
