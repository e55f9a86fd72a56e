//! Text on its way out: to standard output, to standard error and to files.

mod fields;
mod file;
pub mod messages;
mod printer;
pub mod style;
pub mod units;

pub use fields::{Fields, Json, List};
pub use file::{GRAPH, OutputFile, PAGE};
pub use messages::note;
pub use printer::{Heading, Printer, Record};
pub use style::{FAINT, HEADING, printable, printable_lines};
