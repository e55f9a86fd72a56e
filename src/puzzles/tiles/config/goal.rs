//! Goals that a config gives by name.

use serde::{Deserialize, Deserializer};

use crate::config::{Grid, InputError, Legend};
use crate::puzzles::tiles::frame::Frame;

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

pub(super) fn board_or_name<'de, D: Deserializer<'de>>(goal: D) -> Result<Option<Grid>, D::Error> {
    Ok(Option::deserialize(goal)?.map(Goal::into_grid))
}

const WORD: Legend<char> = Legend::new("a letter", |c| {
    (c.is_ascii_alphabetic() || c == '_' || c == '-').then_some(c)
});

/// The tiles of the goal that `goal` names, or `None` if it is not a name.
pub(super) fn named(goal: &Grid, frame: &Frame) -> Result<Option<Vec<u8>>, InputError> {
    let letters = goal
        .characters("goal", &WORD)
        .map_or(Vec::new(), |word| word.into_vec());
    let name: String = letters.iter().filter(|c| c.is_alphabetic()).collect();
    Ok(Some(match name.to_lowercase().as_str() {
        "" => return Ok(None),
        "blanklast" => blank_last(frame),
        "blankfirst" => (0..frame.squares() as u8).collect(),
        "spiral" => spiral(frame),
        _ => {
            return Err(InputError::new(format!("there is no goal called `{name}`"))
                .at("goal")
                .help("write `BlankLast`, `BlankFirst`, `Spiral` or the goal's rows"));
        }
    }))
}

pub(super) fn blank_last(frame: &Frame) -> Vec<u8> {
    (1..frame.squares() as u8).chain([0]).collect()
}

/// From the top left, winding inwards clockwise, with the blank last.
fn spiral(frame: &Frame) -> Vec<u8> {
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
