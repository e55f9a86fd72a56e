//! The results that both the commands and the pages show, with no trace of the puzzle's type.

pub mod compare;
pub mod path;
pub mod solve;
