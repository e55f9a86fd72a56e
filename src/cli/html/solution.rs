//! The page of a solve: each solution on its board, to play, step and scrub.

use askama::Template;

use super::{Board, Heading, Replay, figures, page_title, render};
use crate::run::{HeuristicChoice, Stats};

/// One instance's result.
#[derive(Clone, Debug)]
pub(crate) struct Solved {
    pub heading: Heading,
    /// The outcome in a line.
    pub verdict: String,
    pub engine: String,
    pub heuristic: HeuristicChoice,
    pub stats: Stats,
    /// Shown if there is nothing to replay.
    pub start: Option<Board>,
    pub replays: Vec<Replay>,
}

#[derive(Template)]
#[template(path = "solve.html")]
struct Page<'a> {
    title: String,
    instances: &'a [Solved],
}

pub(crate) fn solutions(instances: &[Solved]) -> String {
    let title = page_title(instances.iter().map(|instance| &instance.heading));
    render(&Page { title, instances })
}
