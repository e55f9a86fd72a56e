//! What a sliding-block file holds.

use serde::Deserialize;

use super::Blocks;
use crate::config::{Excerpt, Grid, InputError, Instance, Text};
use crate::plugin::{Host, Plugin};

/// A board, its goal, and what counts as one move.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename = "Blocks", deny_unknown_fields)]
#[non_exhaustive]
pub struct BlocksConfig {
    /// A capital letter for each piece, `.` or `o` for an empty cell, and `#` or `x` for a wall.
    pub board: Grid,
    /// Where some of the pieces must end. Only [`Moves::Lengthwise`] has a default, which is
    /// that `A` reaches the right edge.
    #[serde(default)]
    pub goal: Option<Grid>,
    /// What counts as one move.
    #[serde(default)]
    pub moves: Moves,
}

/// What counts as one move. It always moves one piece.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[non_exhaustive]
pub enum Moves {
    /// Any route, corners included.
    #[default]
    Path,
    /// Any distance in one direction.
    Slide,
    /// One cell.
    Step,
    /// Any distance along the piece's length, as in Rush Hour.
    Lengthwise,
}

impl BlocksConfig {
    /// A board of these rows, top row first, on which a piece may take any route.
    pub fn new(rows: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            board: Grid::new(rows),
            goal: None,
            moves: Moves::default(),
        }
    }

    /// Says where the pieces that `rows` name must end.
    #[must_use]
    pub fn goal(mut self, rows: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.goal = Some(Grid::new(rows));
        self
    }

    /// Chooses what counts as one move.
    #[must_use]
    pub fn moves(mut self, moves: Moves) -> Self {
        self.moves = moves;
        self
    }
}

impl Plugin for BlocksConfig {
    const NAME: &'static str = "blocks";
    const SUMMARY: &'static str = "Sliding blocks, such as Klotski and Rush Hour";
    const EXAMPLE: &'static str = include_str!("../../../puzzles/blocks/klotski.ron");

    fn from_text(text: &Text) -> Result<Vec<Instance<Self>>, InputError> {
        let is_cell = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || ".ox#_".contains(c);
        let mut instances = Vec::new();
        for paragraph in text.paragraphs(is_cell)? {
            let (titles, boards): (Vec<_>, Vec<_>) =
                paragraph.config.into_iter().partition(is_title);
            let shouted = titles.first().map(|line| line.as_str().trim().to_owned());
            let title = shouted.or(paragraph.title).filter(|_| boards.len() == 1);
            for line in boards {
                let mut instance = Instance::new(rush_hour(line)?).at(line.place());
                instance.title.clone_from(&title);
                instances.push(instance);
            }
        }
        if instances.is_empty() {
            return Err(InputError::new("there is no board").help(PLAIN_TEXT));
        }
        Ok(instances)
    }

    fn build<H: Host>(self, host: H) -> Result<H::Output, InputError> {
        Ok(host.accept(Blocks::new(&self)?))
    }
}

const SIDE: usize = 6;

const PLAIN_TEXT: &str =
    "write a Rush Hour board as its 36 cells on one line, and any other as RON";

/// A title in capitals is made of cells too, but has no empty cell or wall, and short words.
fn is_title(line: &Excerpt<'_>) -> bool {
    let text = line.as_str();
    !text.contains(['.', 'o', 'x', '#', '_'])
        && text.matches(char::is_alphanumeric).count() < 5 * SIDE
        && line.words().all(|word| word.as_str().len() < 3 * SIDE)
}

/// Reads a line of Michael Fogleman's Rush Hour database: the cells, perhaps between two numbers.
fn rush_hour(line: Excerpt<'_>) -> Result<BlocksConfig, InputError> {
    let is_number = |word: &Excerpt<'_>| word.as_str().bytes().all(|byte| byte.is_ascii_digit());
    let words = || line.words().filter(|word| !is_number(word));
    let count: usize = words().map(|word| word.as_str().chars().count()).sum();
    if count != SIDE * SIDE {
        let cause = format!("this board has {count} cells");
        return Err(InputError::new(cause).at(line.place()).help(PLAIN_TEXT));
    }
    let cells: Vec<_> = words().flat_map(|word| word.chunks(1)).collect();
    Ok(BlocksConfig {
        board: Grid::from_words(cells.chunks(SIDE)),
        goal: None,
        moves: Moves::Lengthwise,
    })
}
