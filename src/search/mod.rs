//! The front door: settings go in, an engine runs, a report comes out.

mod attempt;
mod explore;
mod guidance;
mod settings;
mod solve;
mod starts;
mod states;
mod views;

pub use settings::Search;
pub use solve::solve;
pub(crate) use starts::Starts;
pub use states::{Distances, Visit};
