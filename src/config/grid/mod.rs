//! A board as it was written.
//!
//! Whether a space is a cell, or which characters are stray, depends on the puzzle. So a grid only
//! keeps pieces of text, each with its place, until the puzzle reads it.

mod row;
mod shape;
mod written;

use super::spelling::character;
use super::{Cells, Excerpt, InputError, Legend, Place, excerpt};
use row::Row;
pub(super) use row::Spot;
use shape::Shape;

/// A board as it was written, top row first. Use it as the type of a config's field.
///
/// In RON or JSON it is a list of rows, or one string with a row on each line. A row is a string,
/// or a list of cells. Read it with [`characters`](Self::characters) or
/// [`numbers`](Self::numbers), which check its shape and size.
#[derive(Clone, Debug, Default)]
pub struct Grid {
    rows: Vec<Row>,
}

impl Grid {
    /// A grid of these rows.
    pub fn new(rows: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let rows = rows.into_iter().enumerate();
        Self::of(rows.map(|(row, text)| Row::whole(text, Spot::Row(row, None))))
    }

    /// A grid of rows that are lists of cells, such as numbers.
    pub fn from_cells(
        rows: impl IntoIterator<Item = impl IntoIterator<Item = impl ToString>>,
    ) -> Self {
        let rows = rows.into_iter().enumerate();
        Self::of(
            rows.map(|(row, cells)| {
                Row::listed(row, cells.into_iter().map(|cell| cell.to_string()))
            }),
        )
    }

    /// A grid with a row for each excerpt of plain text, which keeps their places.
    pub fn from_excerpts<'a>(rows: impl IntoIterator<Item = Excerpt<'a>>) -> Self {
        let rows = rows.into_iter();
        Self::of(rows.map(|row| Row::whole(row.as_str(), Spot::Text(row.bytes()))))
    }

    /// A grid whose rows were decoded from excerpts of plain text, as run lengths are. An error
    /// about a cell points at the whole excerpt, unless that is as long as the row.
    pub fn from_decoded<'a>(rows: impl IntoIterator<Item = (Excerpt<'a>, String)>) -> Self {
        Self::of(rows.into_iter().map(|(source, row)| {
            let is_aligned = source.as_str().len() == row.len();
            let spot = if is_aligned {
                Spot::Text
            } else {
                Spot::Decoded
            };
            Row::whole(row, spot(source.bytes()))
        }))
    }

    /// A grid whose cells are excerpts of plain text, such as the [`words`](Excerpt::words) of one
    /// line in chunks.
    pub fn from_words<'a>(rows: impl IntoIterator<Item = impl AsRef<[Excerpt<'a>]>>) -> Self {
        Self::of(rows.into_iter().map(|words| Row::of_words(words.as_ref())))
    }

    fn of(rows: impl Iterator<Item = Row>) -> Self {
        Self {
            rows: rows.collect(),
        }
    }

    /// Reads a cell from each character. `field` is the grid's place in the config.
    ///
    /// # Errors
    ///
    /// Fails if the grid is empty, ragged or too large, or holds a character not in the legend.
    pub fn characters<T>(
        &self,
        field: impl Into<Place>,
        legend: &Legend<T>,
    ) -> Result<Cells<T>, InputError> {
        let shape = Shape::new(&self.rows, field.into(), legend.max_side)?;
        let mut values = Vec::new();
        let read = &mut |cell| {
            values.push(
                legend
                    .read(cell)
                    .ok_or_else(|| not_a_cell(cell, legend.expected))?,
            );
            Ok(())
        };
        let cells = match legend.spaces_are_cells() {
            true => shape.padded(read)?,
            false => shape.characters(read)?,
        };
        Ok(cells.holding(values))
    }

    /// Reads whole numbers that are separated by spaces or commas, with `_` or `.` for 0. `field` is
    /// the grid's place in the config.
    ///
    /// # Errors
    ///
    /// Fails if the grid is empty or ragged, has more than `max_side` rows or columns, or holds
    /// anything else.
    pub fn numbers(
        &self,
        field: impl Into<Place>,
        max_side: usize,
    ) -> Result<Cells<u32>, InputError> {
        let field = field.into();
        for row in &self.rows {
            excerpt::check_is_one_row(&row.text())
                .map_err(|error| error.at(row.spot.place(&field)))?;
        }
        let (shape, mut values) = (Shape::new(&self.rows, field, max_side)?, Vec::new());
        let cells = shape.words(&mut |word| excerpt::number(word).map(|it| values.push(it)))?;
        Ok(cells.holding(values))
    }
}

fn not_a_cell(cell: char, expected: &str) -> InputError {
    InputError::new(format!("{} is not a cell of this puzzle", character(cell)))
        .help(format!("write {expected}"))
}

/// One string, with a row on each line.
impl From<&str> for Grid {
    fn from(block: &str) -> Self {
        let mut start = 0;
        Self::of(block.split('\n').map(|line| {
            let bytes = start..start + line.len();
            start = bytes.end + 1;
            Row::whole(line.trim_end_matches('\r'), Spot::Block(bytes))
        }))
    }
}
