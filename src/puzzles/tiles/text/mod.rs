//! Plain text: grids of numbers, or the literature's list of one square board a line.

mod grids;
mod headings;
mod list;
mod row;

use crate::config::{Grid, InputError, Instance, Instances, Text};

/// A start, and its goal unless the blank ends last.
type Boards = (Grid, Option<Grid>);

const BLANK_LAST: &str = "The file gives no goal, so the blank ends last. \
    `--set goal=BlankFirst` or `--set goal=Spiral` chooses another.";
const BLANK_FIRST: &str = "The file gives no goal, so the blank ends first, as in published lists. \
    `--set goal=BlankLast` or `--set goal=Spiral` chooses another.";

#[cfg_attr(not(feature = "cli"), inline)]
pub(super) fn read(text: &Text) -> Result<Instances<'_, Boards>, InputError> {
    let grids = grids::Grids::new(text.number_paragraphs()?);
    if grids.is_sized() || !list::is_list(&grids.lines) {
        let blocks = grids.blocks();
        let spans = blocks.iter().map(|block| grids.span(block));
        let pairs = headings::pair(text, spans, |_| "")?;
        let board = move |at: usize| grids.board(&blocks[at]);
        return Ok(with_goals(pairs, board, |start| {
            start
                .map(|start| (start, None))
                .assuming("goal", BLANK_LAST)
        }));
    }
    let list = list::List::new(grids.lines)?;
    let pairs = headings::pair(text, list.lines.iter().map(|&line| [line; 2]), list::label)?;
    let board = move |at: usize| list.board(at);
    Ok(with_goals(pairs, board, |start| {
        let side = start
            .config
            .numbers("board", usize::MAX)
            .map_or(0, |cells| cells.width());
        let goal = Grid::from_cells((0..side).map(|row| row * side..(row + 1) * side));
        start
            .map(|start| (start, Some(goal)))
            .assuming("goal", BLANK_FIRST)
    }))
}

fn with_goals<'a>(
    pairs: Vec<headings::Pair>,
    board: impl Fn(usize) -> Result<Instance<Grid>, InputError> + 'a,
    assume_goal: fn(Instance<Grid>) -> Instance<Boards>,
) -> Instances<'a, Boards> {
    Box::new(pairs.into_iter().map(move |(start, goal)| match goal {
        Some(goal) => board(start)?.try_map(|start| Ok((start, Some(board(goal)?.config)))),
        None => board(start).map(assume_goal),
    }))
}
