//! Self-contained web pages: a solve to replay, a space by depth, and a comparison.
//!
//! Every word on a page goes through the template engine, which escapes it. The one script is
//! fixed and reads only numbers, so no name from a file can become markup or code.

mod board;
mod charts;
mod comparison;
mod page;
mod sprite;

pub(super) use comparison::ComparisonPage;
pub(super) use page::{ExploreSection, Page, SolveSection, render};
