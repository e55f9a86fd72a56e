//! What each command found out about one instance, with no trace of the puzzle's type, and how that
//! reads in each format.
//!
//! A record serialises as its JSON. Its positions are drawn only as they are written.

mod check;
pub mod compare;
mod explore;
mod generate;
mod path;
mod solve;
mod verify;

pub use super::output::Heading;
pub use check::{CheckRecord, Evidence, Finding};
pub use explore::{DrawnState, ExploreRecord, StateGraph};
pub use generate::GenerateRecord;
pub use path::{DrawingLimit, Path, Positions, Trail};
pub use solve::{ListedSolution, SolveRecord};
pub use verify::{Replayed, VerifyRecord};
