//! The names of squares.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::InputError;

/// A square named as in chess: `a1` is the bottom left, and columns run `a`…`z`, `aa`, `ab`….
///
/// [`Cells`](super::Cells) converts between squares and the cells of a board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Square {
    column: usize,
    rank: usize,
}

impl Square {
    /// The square in `column` from the left and `rank` from the bottom, both counted from 0.
    pub const fn new(column: usize, rank: usize) -> Self {
        Self { column, rank }
    }

    /// The square of cell `index`, on a board whose cells count row by row from the top left.
    /// Cells past the end count as in the bottom row.
    pub fn from_index(index: usize, width: usize, height: usize) -> Self {
        let (row, column) = (index / width.max(1), index % width.max(1));
        Self::new(column, height.saturating_sub(row).saturating_sub(1))
    }

    /// How many columns lie to its left.
    pub const fn column(self) -> usize {
        self.column
    }

    /// How many rows lie below it.
    pub const fn rank(self) -> usize {
        self.rank
    }

    fn parse(name: &str) -> Option<Self> {
        let (letters, digits) = name.split_at(name.find(|c: char| !c.is_ascii_alphabetic())?);
        let column = letters.bytes().try_fold(0_usize, |column, letter| {
            let digit = usize::from(letter.to_ascii_lowercase() - b'a') + 1;
            column.checked_mul(26)?.checked_add(digit)
        })?;
        let rank: usize = digits.parse().ok().filter(|_| !digits.starts_with('+'))?;
        Some(Self::new(column.checked_sub(1)?, rank.checked_sub(1)?))
    }
}

impl fmt::Display for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut name = (self.rank as u128 + 1).to_string();
        let mut rest = Some(self.column);
        while let Some(column) = rest {
            name.insert(0, char::from(b'a' + (column % 26) as u8));
            rest = (column / 26).checked_sub(1);
        }
        f.pad(&name)
    }
}

impl FromStr for Square {
    type Err = InputError;

    fn from_str(name: &str) -> Result<Self, InputError> {
        Self::parse(name.trim()).ok_or_else(|| {
            InputError::new(format!("`{name}` is not the name of a square"))
                .help("write the column's letter and then the row's number; `a1` is bottom left")
        })
    }
}

impl Serialize for Square {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Square {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        name.parse().map_err(de::Error::custom)
    }
}
