//! Self-contained web pages: a solve to replay, a space by depth, and a comparison.
//!
//! Every word on a page goes through the template engine, which escapes it. The one script is
//! fixed and reads only numbers, so no name from a file can become markup or code.

mod board;
mod charts;
mod comparison;
mod exploration;
mod figures;
mod solution;
mod sprite;

pub(crate) use board::{Board, Replay};
pub(crate) use comparison::{Compared, comparisons};
pub(crate) use exploration::{Explored, explorations};
pub(crate) use solution::{Solved, solutions};

/// Which instance a part of a page is about.
#[derive(Clone, Debug)]
pub(crate) struct Heading {
    pub file: String,
    pub instance: usize,
    pub title: Option<String>,
    pub puzzle: String,
}

/// The title of a page about these instances.
fn page_title<'a>(mut headings: impl ExactSizeIterator<Item = &'a Heading>) -> String {
    match (headings.len(), headings.next()) {
        (1, Some(only)) => only.title.as_ref().unwrap_or(&only.file).clone(),
        (instances, _) => format!("{instances} instances"),
    }
}

fn render(template: &impl askama::Template) -> String {
    (template.render()).expect("nothing fails in writing to a string")
}
