//! The front door: settings go in, an engine runs, a report comes out.

mod attempt;
mod explore;
mod guidance;
mod settings;
mod solvable;
mod solve;
mod views;

pub(crate) use solvable::Translation;
pub(crate) use solve::Starts;

pub use settings::Search;
pub use solvable::Solvable;
