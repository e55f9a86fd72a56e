//! What a sliding-block file holds, and which car must leave where it gives no goal.

use serde::Deserialize;

use crate::config::{Cells, Grid, Legend};

/// A board, its goal, and what counts as one move.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename = "Blocks", deny_unknown_fields)]
#[non_exhaustive]
pub struct BlocksConfig {
    /// A capital letter for each piece, `.` or `o` for an empty cell, and `#` or `x` for a wall.
    pub board: Grid,
    /// Where some of the pieces must end. Only [`Moves::Lengthwise`] has a default, which is
    /// that the red car reaches the right edge.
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
        Self::of(Grid::new(rows), Moves::default())
    }

    pub(super) fn of(board: Grid, moves: Moves) -> Self {
        let goal = None;
        Self { board, goal, moves }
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

/// The car that must reach the right edge. It lies in the row of the exit, under any letter, though
/// Fogleman's database calls it `A`. ThinkFun's cards call it `X`, and have an `A` too.
pub(super) struct RedCar {
    pub letter: char,
    /// Another car that could be meant.
    pub rival: Option<char>,
    /// Whether nothing on the board decides between them.
    pub is_doubtful: bool,
}

const ANY: Legend<char> = Legend::new("any cell", |cell| (!cell.is_whitespace()).then_some(cell));

/// The third row of the usual six, counted from 0.
pub(super) fn exit_row(side: usize) -> usize {
    (side - 1) / 2
}

impl RedCar {
    pub fn of(board: &Grid) -> Self {
        let (letters, is_doubtful) = match board.characters("board", &ANY) {
            Ok(board) => candidates(&board),
            Err(_) => (Vec::new(), false),
        };
        Self {
            letter: letters.first().copied().unwrap_or('A'),
            rival: letters.get(1).copied(),
            is_doubtful,
        }
    }
}

/// The cars that could be the red one, the likeliest first, and whether that is only a guess.
fn candidates(board: &Cells<char>) -> (Vec<char>, bool) {
    let side = Some(board.width()).filter(|&width| width == board.height());
    let is_standard = side == Some(6);
    let is_at_exit = |&car: &char| side.is_some() && lane(board, car) == side.map(exit_row);
    let names = if is_standard { ['X', 'A'] } else { ['A', 'X'] };
    let mut named = Vec::from_iter(names.into_iter().filter(|&car| lane(board, car).is_some()));
    let others = ('B'..='Z').filter(|&car| car != 'X').filter(is_at_exit);
    let others = Vec::from_iter(others);
    if named.iter().any(is_at_exit) {
        named.sort_by_key(|car| !is_at_exit(car));
        return (named, false);
    }
    // Only the usual board is sure to have its exit there.
    let (likelier, rest) = match is_standard && !others.is_empty() {
        true => (others, named),
        false => (named, others),
    };
    let is_decided = is_standard && likelier.len() == 1;
    let all = [likelier, rest].concat();
    let is_doubtful = !is_decided && all.len() > 1;
    (all, is_doubtful)
}

/// The top row of a piece that is wider than it is tall.
fn lane(board: &Cells<char>, letter: char) -> Option<usize> {
    let cells = || (0..board.as_slice().len()).filter(|&cell| board[cell] == letter);
    let columns = || cells().map(|cell| cell % board.width());
    let top = cells().next()? / board.width();
    let bottom = cells().next_back()? / board.width();
    (columns().max()? - columns().min()? > bottom - top).then_some(top)
}
