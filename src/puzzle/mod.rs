//! The rules of a puzzle, and the optional capabilities that speed its search.
//!
//! Each capability is a small trait behind an accessor that defaults to `None`. An accessor
//! dispatches statically, may depend on the loaded board, and shows an engine what is on offer.

pub mod abstraction;
pub(crate) mod adapter;
mod backward;
mod capability;
mod compact;
mod costs;
mod dominance;
mod features;
mod heuristic;
mod in_place;
mod number;
pub mod offer;
pub mod packing;
mod problem;
pub mod ranking;
mod real_costs;
mod reversed;
mod rewards;
mod rules;
mod stages;
mod symmetry;

pub use abstraction::Abstraction;
pub(crate) use adapter::{Adapter, Route};
pub use backward::Backward;
pub(crate) use capability::{
    Absent, can_exist, for_references_and_absent, forward, if_listed, if_offered, if_offered_ref,
};
pub use compact::Compact;
pub(crate) use costs::move_cost;
pub use costs::{Cost, Costs};
pub use dominance::Dominance;
pub use features::{Features, Leaps, Measures};
pub(crate) use heuristic::{Estimator, Greatest};
pub use heuristic::{Heuristic, NamedHeuristic};
pub use in_place::InPlace;
pub(crate) use in_place::play_each;
pub use number::Number;
pub(crate) use number::{Convert, Value};
pub use packing::Packing;
pub(crate) use problem::{Earned, Rules, is_bound_to_this_thread};
pub use problem::{Problem, Step};
pub use ranking::Ranking;
pub(crate) use real_costs::Rounded;
pub use real_costs::{Minimise, RealCosts};
pub use reversed::Reversed;
pub(crate) use rewards::Losses;
pub use rewards::{Maximise, Rewards};
pub use rules::Puzzle;
pub(crate) use rules::{
    Transition, Transitions, cheapest, cost_between, list_transitions, same_moves_as, transitions,
};
pub use stages::Stages;
pub(crate) use symmetry::reduced;
pub use symmetry::{Images, Symmetry};
