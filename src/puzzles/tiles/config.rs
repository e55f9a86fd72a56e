//! What a file says, the goals that have names, and the checks on both.

use serde::{Deserialize, Deserializer};

use super::frame::{Frame, MAX_SIDE};
use crate::config::{Cells, Grid, InputError, Legend};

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
    pub heavy: bool,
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
        let (width, height) = (board.width(), board.height());
        let start = each_tile_once(&board)?;
        let frame = Frame { width, height };
        let goal = match &self.goal {
            None => blank_last(&frame),
            Some(goal) if let Some(tiles) = named(goal, &frame)? => tiles,
            Some(goal) => {
                let goal = goal.numbers("goal", MAX_SIDE)?;
                let (rows, columns) = (goal.height(), goal.width());
                if (rows, columns) != (height, width) {
                    let cause =
                        format!("the goal is {rows}x{columns}, but the board is {height}x{width}");
                    let mend = "give both the same rows and columns";
                    return Err(InputError::new(cause).at("goal").help(mend));
                }
                each_tile_once(&goal)?
            }
        };
        Ok(Boards {
            frame,
            start,
            goal,
            heavy: self.heavy,
        })
    }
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
            let (height, width, last) = (cells.height(), cells.width(), squares - 1);
            format!("there is no tile {tile}: a {height}x{width} board has the numbers 0 to {last}")
        } else if tiles[..index].contains(&tile) {
            format!("{} is repeated", name(tile))
        } else {
            continue;
        };
        let missing = (0..squares).find(|tile| !tiles.contains(tile));
        let mend = format!("{} is missing", name(missing.unwrap_or(0)));
        return Err(InputError::new(cause).at(cells.place(index)).help(mend));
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

impl Goal {
    pub fn into_grid(self) -> Grid {
        let Self::Either(grid) = self;
        grid
    }
}

fn board_or_name<'de, D: Deserializer<'de>>(goal: D) -> Result<Option<Grid>, D::Error> {
    Ok(Option::deserialize(goal)?.map(Goal::into_grid))
}

const WORD: Legend<char> = Legend::new("a letter", |c| {
    (c.is_ascii_alphabetic() || c == '_' || c == '-').then_some(c)
});

/// The tiles of the goal that `goal` names, or `None` if it is not a name.
fn named(goal: &Grid, frame: &Frame) -> Result<Option<Vec<u8>>, InputError> {
    let letters = goal
        .characters("goal", &WORD)
        .map_or(Vec::new(), |word| word.into_vec());
    let name: String = letters.iter().filter(|c| c.is_alphabetic()).collect();
    Ok(Some(match name.to_lowercase().as_str() {
        "" => return Ok(None),
        "blanklast" => blank_last(frame),
        "blankfirst" => blank_first(frame),
        "spiral" => spiral(frame),
        _ => {
            return Err(InputError::new(format!("there is no goal called `{name}`"))
                .at("goal")
                .help("write `BlankLast`, `BlankFirst`, `Spiral` or the goal's rows"));
        }
    }))
}

fn blank_last(frame: &Frame) -> Vec<u8> {
    (1..frame.squares() as u8).chain([0]).collect()
}

pub(super) fn blank_first(frame: &Frame) -> Vec<u8> {
    (0..frame.squares() as u8).collect()
}

/// From the top left, winding inwards clockwise, with the blank last.
pub(super) fn spiral(frame: &Frame) -> Vec<u8> {
    let mut tiles = vec![0; frame.squares()];
    let (mut row, mut column, mut down, mut right) = (0_usize, 0_usize, 0_isize, 1_isize);
    for tile in 1..frame.squares() as u8 {
        tiles[row * frame.width + column] = tile;
        let step = |down, right| {
            (
                row.wrapping_add_signed(down),
                column.wrapping_add_signed(right),
            )
        };
        let (y, x) = step(down, right);
        if y >= frame.height || x >= frame.width || tiles[y * frame.width + x] != 0 {
            (down, right) = (right, -down);
        }
        (row, column) = step(down, right);
    }
    tiles
}
