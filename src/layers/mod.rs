//! The breadth-first sweep: one layer at a time, on every core.
//!
//! A sweep begins by hashing its states. If the puzzle can rank them, it moves to bit tables as
//! soon as it has seen enough states to pay for those, so that a small search of a huge space
//! stays small. Wide layers store no parents: the path is found afterwards, from the layers.

mod expansion;
mod gathered;
mod graph;
mod hashed;
mod ranked;
mod recent;
mod step;
mod sweep;
mod trail;

pub(crate) use expansion::{Paths, State};
pub(crate) use graph::{Backwards, Forwards};
pub(crate) use sweep::Sweep;
