//! The front door: settings go in, an engine runs, a report comes out.

mod attempt;
mod guidance;
mod settings;
mod solvable;
mod solve;

pub(crate) use settings::Starts;
pub(crate) use solvable::Translation;

pub use settings::Search;
pub use solvable::Solvable;
