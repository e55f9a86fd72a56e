//! The front door: settings go in, an engine runs, a report comes out.

mod attempt;
mod explore;
mod guidance;
mod settings;
mod solve;
mod states;
mod views;

pub(crate) use solve::Starts;
pub use solve::solve;
pub use states::{Distances, Visit};

pub use settings::Search;
