//! The front door: settings go in, an engine runs, a report comes out.

mod attempt;
mod guidance;
mod settings;
mod solve;

pub(crate) use settings::Starts;
pub(crate) use solve::Translation;

pub use settings::Search;
pub use solve::Solvable;
