//! A puzzle made of closures.

mod builder;
mod closures;
mod extras;
mod local;
mod moves;
mod rules;

pub use builder::Problem;
pub(crate) use local::is_bound_to_this_thread;
pub use moves::Step;
pub(crate) use rules::{Earned, Rules};
