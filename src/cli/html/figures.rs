//! What the templates share. They pass their arguments by reference.

use std::time::Duration;

use crate::cli::output::style::printable_lines;
use crate::cli::output::{Heading, units};

pub(super) fn count(number: &u64) -> String {
    units::count(*number)
}

pub(super) fn time(time: &Duration) -> String {
    units::time(*time)
}

pub(super) fn bytes(bytes: &u64) -> String {
    units::bytes(*bytes)
}

/// The title of a page about so many instances.
pub(super) fn page_title(first: Option<&Heading>, instances: usize) -> String {
    match first.filter(|_| instances == 1) {
        Some(only) => only.title.as_ref().unwrap_or(&only.file).clone(),
        None => format!("{} instances", units::count(instances as u64)),
    }
}

/// A page may be written to a terminal, so it has no control characters.
pub(super) fn render(template: &impl askama::Template) -> String {
    printable_lines(&(template.render()).expect("nothing fails in writing to a string"))
}
