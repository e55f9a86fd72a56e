//! What a file says, the goals that have names, and whether one board can become another.

use serde::{Deserialize, Deserializer};

use crate::config::{Cells, Grid, InputError, Legend};
use crate::puzzles::grid::Direction::{Down, Left, Right, Up};
use crate::puzzles::grid::Frame;
use crate::puzzles::refuse;

pub(super) const MAX_SIDE: usize = 8;
pub(super) const MAX_SQUARES: usize = MAX_SIDE * MAX_SIDE;

/// A board of sliding tiles, numbered from 1, with 0 for the blank.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename = "Tiles", deny_unknown_fields)]
#[non_exhaustive]
pub struct TilesConfig {
    /// The start, top row first.
    pub board: Grid,
    /// The goal, or a grid of one word that names it: `BlankLast`, which is the default,
    /// `BlankFirst` or `Spiral`.
    #[serde(default, deserialize_with = "board_or_name")]
    pub goal: Option<Grid>,
    /// Whether a move costs the number of its tile, instead of 1.
    #[serde(default)]
    pub heavy: bool,
}

/// A config that has passed its checks.
pub(super) struct Boards {
    pub frame: Frame,
    pub start: Vec<u8>,
    pub goal: Vec<u8>,
}

impl TilesConfig {
    /// A board of these rows, with the default goal and costs.
    pub fn new(rows: impl IntoIterator<Item = impl IntoIterator<Item = u8>>) -> Self {
        Self::of(Grid::from_cells(rows))
    }

    /// Sets the goal.
    #[must_use]
    pub fn goal(mut self, rows: impl IntoIterator<Item = impl IntoIterator<Item = u8>>) -> Self {
        self.goal = Some(Grid::from_cells(rows));
        self
    }

    /// Sets whether a move costs the number of its tile.
    #[must_use]
    pub fn heavy(mut self, heavy: bool) -> Self {
        self.heavy = heavy;
        self
    }

    pub(super) fn of(board: Grid) -> Self {
        Self {
            board,
            goal: None,
            heavy: false,
        }
    }

    pub(super) fn read(&self) -> Result<Boards, InputError> {
        let board = self.board.numbers("board", MAX_SIDE)?;
        let frame = Frame::of(&board);
        let start = each_tile_once(&board)?;
        let goal = match &self.goal {
            None => blank_last(frame),
            Some(goal) if let Some(tiles) = named(goal, frame)? => tiles,
            Some(goal) => {
                let goal = goal.numbers("goal", MAX_SIDE)?;
                if Frame::of(&goal) != frame {
                    let [goal, board] = [&goal, &board].map(shape);
                    let cause = format!("the goal is {goal}, but the board is {board}");
                    return refuse("goal", &cause, "give both the same rows and columns");
                }
                each_tile_once(&goal)?
            }
        };
        Ok(Boards { frame, start, goal })
    }
}

fn shape(cells: &Cells<u32>) -> String {
    format!("{}x{}", cells.height(), cells.width())
}

fn each_tile_once(cells: &Cells<u32>) -> Result<Vec<u8>, InputError> {
    let tiles = cells.as_slice();
    let squares = tiles.len() as u32;
    let name = |tile| match tile {
        0 => "the blank, 0,".to_owned(),
        _ => format!("tile {tile}"),
    };
    for (index, &tile) in tiles.iter().enumerate() {
        let cause = if tile >= squares {
            let (shape, last) = (shape(cells), squares - 1);
            format!("there is no tile {tile}: a {shape} board has the numbers 0 to {last}")
        } else if tiles[..index].contains(&tile) {
            format!("{} is repeated", name(tile))
        } else {
            continue;
        };
        let missing = (0..squares).find(|tile| !tiles.contains(tile));
        let mend = format!("{} is missing", name(missing.unwrap_or(0)));
        return refuse(cells.place(index), &cause, &mend);
    }
    Ok(tiles.iter().map(|&tile| tile as u8).collect())
}

/// A board or a bare name, which is kept as a grid of one word. In RON, only an untagged enum is
/// told a bare name, and it is told as a string.
#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "this is not a goal; write its rows, or `BlankLast`, `BlankFirst` or `Spiral`"
)]
pub(super) enum Goal {
    Either(Grid),
}

fn board_or_name<'de, D: Deserializer<'de>>(goal: D) -> Result<Option<Grid>, D::Error> {
    Ok(Option::deserialize(goal)?.map(|Goal::Either(grid)| grid))
}

const WORD: Legend<char> = Legend::new("a letter", |c| {
    (c.is_ascii_alphabetic() || c == '_' || c == '-').then_some(c)
});

/// The tiles of the goal that `goal` names, or `None` if it is not a name.
fn named(goal: &Grid, frame: Frame) -> Result<Option<Vec<u8>>, InputError> {
    let letters = goal.characters("goal", &WORD);
    let letters = letters.map_or(Vec::new(), Cells::into_vec);
    let name: String = letters.iter().filter(|c| c.is_alphabetic()).collect();
    Ok(Some(match name.to_lowercase().as_str() {
        "" => return Ok(None),
        "blanklast" => blank_last(frame),
        "blankfirst" => blank_first(frame),
        "spiral" => spiral(frame),
        _ => {
            let mend = "write `BlankLast`, `BlankFirst`, `Spiral` or the goal's rows";
            return refuse("goal", &format!("there is no goal called `{name}`"), mend);
        }
    }))
}

fn blank_last(frame: Frame) -> Vec<u8> {
    (1..frame.squares() as u8).chain([0]).collect()
}

pub(super) fn blank_first(frame: Frame) -> Vec<u8> {
    (0..frame.squares() as u8).collect()
}

/// From the top left, winding inwards clockwise, with the blank last.
pub(super) fn spiral(frame: Frame) -> Vec<u8> {
    let mut tiles = vec![0; frame.squares()];
    let (mut square, mut turns) = (0, 0);
    for tile in 1..frame.squares() as u8 {
        tiles[square] = tile;
        let ahead = |turns: usize| frame.next(square, [Right, Down, Left, Up][turns % 4]);
        turns += usize::from(ahead(turns).is_none_or(|next| tiles[next] != 0));
        square = ahead(turns).unwrap_or(square);
    }
    tiles
}

/// Whether the pairs of tiles out of order, and the rows above the blank if each changes their
/// number by an odd amount, come to an odd number.
///
/// Read the tiles row by row, skipping the blank. A move sideways keeps their order, and a move up
/// or down carries one tile past `width - 1` others. So no move changes this, and in a frame of at
/// least 2x2 that is the only obstacle.
pub(super) fn parity(frame: Frame, board: &[u8]) -> bool {
    let order = order(board);
    let later_and_smaller = |at: usize| order[at..].iter().filter(|&&t| t < order[at]).count();
    let inversions: usize = (0..order.len()).map(later_and_smaller).sum();
    let blank = board.iter().position(|&tile| tile == 0).unwrap_or(0);
    (inversions % 2 == 1) ^ blank_parity(frame, blank)
}

/// The blank's share of the [`parity`].
pub(super) fn blank_parity(frame: Frame, blank: usize) -> bool {
    (frame.width - 1) * (blank / frame.width) % 2 == 1
}

/// Why `start` cannot become `goal`, if it cannot.
pub(super) fn obstacle(frame: Frame, start: &[u8], goal: &[u8]) -> Option<String> {
    if frame.is_line() {
        let reason = "tiles in a single line cannot pass each other, and the goal has them in \
                      another order";
        return (order(start) != order(goal)).then(|| reason.to_owned());
    }
    let reason = "the board and the goal differ in parity, which no move changes; swapping any \
                  two numbered tiles would make it solvable";
    (parity(frame, start) != parity(frame, goal)).then(|| reason.to_owned())
}

fn order(board: &[u8]) -> Vec<u8> {
    board.iter().copied().filter(|&tile| tile != 0).collect()
}
