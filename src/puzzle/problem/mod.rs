//! A puzzle made of closures.

mod builder;
mod closures;
mod rules;

pub use builder::Problem;
pub use closures::Step;
pub(crate) use rules::{Earned, Rules, is_bound_to_this_thread};
