//! Text on its way out: to standard output, to standard error and to files.

mod fields;
pub mod file;
pub mod messages;
mod printer;
pub mod style;
pub mod units;

pub use fields::{Fields, Json, List};
pub use printer::{Heading, Lines, Printer, Record};
