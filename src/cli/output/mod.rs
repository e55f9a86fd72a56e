//! Text on its way out: to standard output, to standard error and to files.

pub mod csv;
pub mod dot;
pub mod file;
pub mod messages;
mod printer;
pub mod style;
pub mod units;

pub use printer::{Heading, Printable, Printer, json_line};
