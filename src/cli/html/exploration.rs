//! The page of an exploration: states by depth, and the farthest positions.

use askama::Template;

use super::{Board, Heading, charts, figures, page_title, render};
use crate::plugin::Presentation;
use crate::run::Exploration;

/// One instance's space.
#[derive(Clone, Debug)]
pub(crate) struct Explored {
    heading: Heading,
    space: Exploration<Board>,
}

impl Explored {
    pub fn of<P: Presentation>(
        heading: Heading,
        puzzle: &P,
        exploration: &Exploration<P::State>,
    ) -> Self {
        let farthest = exploration.farthest.iter();
        let space = Exploration {
            depths: exploration.depths.clone(),
            farthest: farthest.map(|state| Board::of(puzzle, state)).collect(),
            stopped: exploration.stopped,
            engine: exploration.engine.clone(),
            stats: exploration.stats,
        };
        Self { heading, space }
    }

    fn deepest(&self) -> usize {
        self.space.depths.len().saturating_sub(1)
    }
}

#[derive(Template)]
#[template(path = "explore.html")]
struct Page<'a> {
    title: String,
    instances: &'a [Explored],
}

pub(crate) fn explorations(instances: &[Explored]) -> String {
    let title = page_title(instances.iter().map(|instance| &instance.heading));
    render(&Page { title, instances })
}
