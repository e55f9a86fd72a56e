//! Questions about a puzzle other than how to solve it.

pub(crate) mod cheapest;
pub mod check;
pub mod compare;
pub mod count;
pub(crate) mod distances;
mod explored;
pub mod generate;
mod graph;
pub(crate) mod space;
pub mod verify;
