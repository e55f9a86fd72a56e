//! A board as it was written.
//!
//! Whether a space is a cell, or which characters are stray, depends on the puzzle. So a grid only
//! keeps pieces of text, each with its place, until the puzzle reads it.

use std::fmt;
use std::ops::Range;

use serde::de::{self, Deserialize, Deserializer, SeqAccess, Visitor};

use super::text::words;
use super::{Cells, Excerpt, InputError, Legend, Place};

/// A board as it was written, top row first. Use it as the type of a config's field.
///
/// In RON or JSON it is a list of rows, or one string with a row on each line. A row is a string,
/// or a list of cells. Read it with [`characters`](Self::characters) or
/// [`numbers`](Self::numbers), which check its shape and size.
#[derive(Clone, Debug, Default)]
pub struct Grid {
    rows: Vec<Row>,
}

#[derive(Clone, Debug)]
struct Row {
    /// The whole row as one part, or a part for each cell.
    parts: Vec<(String, Spot)>,
    spot: Spot,
}

/// Where a piece of a grid is, relative to the grid's field. Unlike a [`Place`], it owns nothing.
#[derive(Clone, Debug)]
pub(super) enum Spot {
    /// Bytes of plain text.
    Text(Range<usize>),
    /// Bytes of the one string that holds every row.
    Block(Range<usize>),
    /// An item of the list of rows, or some bytes of it.
    Row(usize, Option<Range<usize>>),
    /// An item of a row that is a list.
    Cell(usize, usize),
}

impl Spot {
    pub fn place(&self, field: &Place) -> Place {
        match self.clone() {
            Self::Text(bytes) => Place::in_text(bytes),
            Self::Block(bytes) => field.clone().slice(bytes),
            Self::Row(row, None) => field.clone().index(row),
            Self::Row(row, Some(bytes)) => field.clone().index(row).slice(bytes),
            Self::Cell(row, column) => field.clone().index(row).index(column),
        }
    }

    /// The spot of `length` bytes, `offset` bytes into what is here.
    fn narrow(&self, offset: usize, length: usize) -> Self {
        let from = |start: usize| start + offset..start + offset + length;
        match self {
            Self::Text(bytes) => Self::Text(from(bytes.start)),
            Self::Block(bytes) => Self::Block(from(bytes.start)),
            Self::Row(row, _) => Self::Row(*row, Some(from(0))),
            Self::Cell(..) => self.clone(),
        }
    }
}

impl Row {
    fn whole(text: impl Into<String>, spot: Spot) -> Self {
        Self {
            parts: vec![(text.into(), spot.clone())],
            spot,
        }
    }

    fn listed(row: usize, cells: impl IntoIterator<Item = String>) -> Self {
        let cells = cells.into_iter().enumerate();
        Self {
            parts: cells
                .map(|(column, cell)| (cell, Spot::Cell(row, column)))
                .collect(),
            spot: Spot::Row(row, None),
        }
    }

    fn is_blank(&self) -> bool {
        !self.parts.is_empty() && self.parts.iter().all(|(text, _)| text.trim().is_empty())
    }

    fn characters(&self) -> impl Iterator<Item = (char, Spot)> {
        self.parts.iter().flat_map(|(text, spot)| {
            let characters = text.char_indices();
            characters.map(move |(offset, c)| (c, spot.narrow(offset, c.len_utf8())))
        })
    }

    fn words(&self) -> impl Iterator<Item = (&str, Spot)> {
        self.parts.iter().flat_map(|(text, spot)| {
            words(text).map(move |(offset, word)| (word, spot.narrow(offset, word.len())))
        })
    }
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

    /// A grid whose cells are excerpts of plain text, such as the [`words`](Excerpt::words) of one
    /// line in chunks.
    pub fn from_words<'a>(rows: impl IntoIterator<Item = impl AsRef<[Excerpt<'a>]>>) -> Self {
        Self::of(rows.into_iter().map(|words| {
            let words = words.as_ref();
            let part = |word: &Excerpt<'_>| (word.as_str().to_owned(), Spot::Text(word.bytes()));
            let start = words.first().map_or(0, |word| word.bytes().start);
            let end = words.last().map_or(0, |word| word.bytes().end);
            Row {
                parts: words.iter().map(part).collect(),
                spot: Spot::Text(start..end.max(start)),
            }
        }))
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
        let field = field.into();
        let written = if legend.spaces_are_cells() {
            self.spaced_rectangle(&field, legend.max_side)?
        } else {
            self.rectangle(&field, legend.max_side, "square", |row| {
                row.characters().filter(|(c, _)| !c.is_whitespace())
            })?
        };
        written.read(|character| {
            legend.read(character).ok_or_else(|| {
                InputError::new(format!("{} is not a cell", describe(character)))
                    .help(format!("write {}", legend.expected))
            })
        })
    }

    /// Reads whole numbers that are apart by spaces or commas, with `_` or `.` for 0. `field` is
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
        let written = self.rectangle(&field.into(), max_side, "number", Row::words)?;
        written.read(super::text::number)
    }

    /// The rows that are not blank.
    fn filled_rows(&self, field: &Place, max_side: usize) -> Result<Vec<&Row>, InputError> {
        let rows: Vec<_> = self.rows.iter().filter(|row| !row.is_blank()).collect();
        match rows.get(max_side) {
            Some(extra) => Err(too_large(rows.len(), "rows", max_side).at(extra.spot.place(field))),
            None => Ok(rows),
        }
    }

    fn rectangle<'a, T, I: Iterator<Item = (T, Spot)>>(
        &'a self,
        field: &Place,
        max_side: usize,
        noun: &str,
        split: impl Fn(&'a Row) -> I,
    ) -> Result<Cells<T>, InputError> {
        let rows = self.filled_rows(field, max_side)?;
        let widths: Vec<_> = rows.iter().map(|row| split(row).count()).collect();
        let width = widths.first().copied().unwrap_or(0);
        if let Some(odd) = widths.iter().position(|&other| other != width) {
            let (count, row) = (widths[odd], odd + 1);
            let cause = format!("row {row} has {count} {noun}s, but row 1 has {width}");
            return Err(InputError::new(cause).at(rows[odd].spot.place(field)));
        }
        if width > max_side {
            return Err(too_large(width, "columns", max_side).at(rows[0].spot.place(field)));
        }
        Cells::collect(field, width, rows.into_iter().flat_map(split))
    }

    /// Cuts the indent that all rows share, and fills the short ones with spaces.
    fn spaced_rectangle(&self, field: &Place, max_side: usize) -> Result<Cells<char>, InputError> {
        let rows = self.filled_rows(field, max_side)?;
        let extent = |row: &&Row| {
            let marks = row.characters().enumerate();
            let mut marks = marks.filter_map(|(at, (c, _))| (!c.is_whitespace()).then_some(at));
            let first = marks.next()?;
            Some((first, marks.last().unwrap_or(first) + 1))
        };
        let extents = rows.iter().filter_map(extent);
        let (indent, end) = extents
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
            .unwrap_or_default();
        let width = end - indent;
        if width > max_side {
            return Err(too_large(width, "columns", max_side).at(rows[0].spot.place(field)));
        }
        let cells = rows.iter().flat_map(|row| {
            let padding = std::iter::repeat((' ', row.spot.clone()));
            row.characters().chain(padding).skip(indent).take(width)
        });
        Cells::collect(field, width, cells)
    }
}

impl<T> Cells<T> {
    fn collect(
        field: &Place,
        width: usize,
        cells: impl Iterator<Item = (T, Spot)>,
    ) -> Result<Self, InputError> {
        if width == 0 {
            let error = InputError::new("the board is empty").help("list its rows, top row first");
            return Err(error.at(field.clone()));
        }
        let (values, spots) = cells.unzip();
        Ok(Self {
            width,
            values,
            spots,
            field: field.clone(),
        })
    }

    fn read<U>(self, read: impl Fn(T) -> Result<U, InputError>) -> Result<Cells<U>, InputError> {
        let values = self.values.into_iter().zip(&self.spots);
        let values =
            values.map(|(cell, spot)| read(cell).map_err(|e| e.at(spot.place(&self.field))));
        Ok(Cells {
            width: self.width,
            values: values.collect::<Result<_, _>>()?,
            spots: self.spots,
            field: self.field,
        })
    }
}

fn too_large(count: usize, of: &str, most: usize) -> InputError {
    InputError::new(format!("the board has {count} {of}"))
        .help(format!("the limit is {most} rows and {most} columns"))
}

fn describe(character: char) -> String {
    format!("`{character}`")
}

/// One string, with a row on each line.
impl From<&str> for Grid {
    fn from(block: &str) -> Self {
        let mut start = 0;
        Self::of(block.split('\n').map(|line| {
            let bytes = start..start + line.len();
            start = bytes.end + 1;
            Row::whole(line, Spot::Block(bytes))
        }))
    }
}

impl<'de> Deserialize<'de> for Grid {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let rows = match Written::deserialize(deserializer)? {
            Written::Text(block) => return Ok(Self::from(block.as_str())),
            Written::List(rows) => rows.into_iter().enumerate(),
        };
        let rows = rows.map(|(row, written)| match written {
            Written::Text(text) => Ok(Row::whole(text, Spot::Row(row, None))),
            Written::List(cells) => {
                let cells = cells.into_iter().map(|cell| match cell {
                    Written::Text(text) => Ok(text),
                    Written::List(_) => Err(de::Error::custom("a cell cannot be a list")),
                });
                Ok(Row::listed(row, cells.collect::<Result<Vec<_>, _>>()?))
            }
        });
        Ok(Self {
            rows: rows.collect::<Result<_, D::Error>>()?,
        })
    }
}

enum Written {
    Text(String),
    List(Vec<Written>),
}

impl<'de> Deserialize<'de> for Written {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(WrittenVisitor)
    }
}

struct WrittenVisitor;

impl<'de> Visitor<'de> for WrittenVisitor {
    type Value = Written;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("rows in quotes, or lists of whole numbers")
    }

    fn visit_str<E>(self, text: &str) -> Result<Written, E> {
        Ok(Written::Text(text.to_owned()))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Written, E> {
        Ok(Written::Text(number.to_string()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Written, A::Error> {
        let items = std::iter::from_fn(|| items.next_element().transpose());
        items.collect::<Result<_, _>>().map(Written::List)
    }
}
