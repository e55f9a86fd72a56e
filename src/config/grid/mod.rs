//! A board as it was written.
//!
//! Whether a space is a cell, or which characters are stray, depends on the puzzle. So a grid only
//! keeps pieces of text, each with its place, until the puzzle reads it with a legend.

mod cells;
mod row;

use std::fmt;

use serde::de::{
    Deserialize, DeserializeSeed, Deserializer, Error, SeqAccess, Unexpected, Visitor,
};

use super::spelling::character;
use super::{Excerpt, InputError, Place, decode, limits, text};
pub use cells::Cells;
use cells::Shape;
use row::{Row, Spot};

/// A board as it was written, top row first. Use it as the type of a config's field.
///
/// In RON or JSON it is a list of rows, or one string with a row on each line. A row is a string,
/// or a list of cells. Read it with [`characters`](Self::characters) or
/// [`numbers`](Self::numbers), which check its shape and size.
#[derive(Clone, Debug, Default)]
pub struct Grid {
    rows: Vec<Row>,
    fault: Option<InputError>,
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
    pub(super) fn from_excerpts<'a>(rows: impl IntoIterator<Item = Excerpt<'a>>) -> Self {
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

    /// A grid that gives `fault` when it is read. It keeps the place of one bad board in a
    /// collection, so that the others can still be solved.
    pub fn unreadable(fault: InputError) -> Self {
        Self {
            rows: Vec::new(),
            fault: Some(fault),
        }
    }

    fn shape(&self, field: Place, max_side: usize) -> Result<Shape<'_>, InputError> {
        match &self.fault {
            Some(fault) => Err(fault.clone()),
            None => Shape::new(&self.rows, field, max_side),
        }
    }

    fn of(rows: impl Iterator<Item = Row>) -> Self {
        Self {
            rows: rows.collect(),
            fault: None,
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
        let shape = self.shape(field.into(), legend.max_side)?;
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

    /// Reads whole numbers that are separated by spaces or commas, with `_`, `.` or `x` for 0.
    /// `field` is the grid's place in the config.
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
            text::check_is_one_row(&row.text())
                .map_err(|error| error.at(row.spot.place(&field)))?;
        }
        let shape = self.shape(field, max_side)?;
        let mut values = Vec::new();
        let cells = shape.words(&mut |word| text::number(word).map(|it| values.push(it)))?;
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

/// What the characters of a board mean, and how large the board may be.
///
/// By default, cells may be separated by spaces or tabs, a letter may be in the other case, and every
/// row must have the same length.
///
/// ```
/// use puzzle_search::config::{Grid, Legend};
///
/// const LIGHTS: Legend<bool> = Legend::new("`.` for off or `x` for on", |cell| match cell {
///     '.' => Some(false),
///     'x' => Some(true),
///     _ => None,
/// })
/// .max_side(8);
///
/// let cells = Grid::new(["x . .", ". X ."]).characters("board", &LIGHTS)?;
/// assert_eq!((cells.width(), cells.height()), (3, 2));
/// assert_eq!(cells.as_slice(), [true, false, false, false, true, false]);
/// # Ok::<(), puzzle_search::config::InputError>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Legend<T> {
    pub(super) expected: &'static str,
    meaning: fn(char) -> Option<T>,
    max_side: usize,
    pub(super) counted: bool,
    exact_case: bool,
}

impl<T> Legend<T> {
    /// `meaning` reads one character, and `expected` lists the characters for error messages.
    ///
    /// If `meaning` accepts a space, then spaces are cells, as in Sokoban. Rows may then differ in
    /// length, and the short ones are filled with spaces.
    pub const fn new(expected: &'static str, meaning: fn(char) -> Option<T>) -> Self {
        Self {
            expected,
            meaning,
            max_side: limits::BOARD_SIDE,
            counted: false,
            exact_case: false,
        }
    }

    /// Refuses a board with more than `cells` rows or columns. The default is 1024.
    #[must_use]
    pub const fn max_side(mut self, cells: usize) -> Self {
        self.max_side = cells;
        self
    }

    /// Refuses a letter in the other case, for boards where case has a meaning.
    #[must_use]
    pub const fn exact_case(mut self) -> Self {
        self.exact_case = true;
        self
    }

    /// In plain text, takes a lone number above a board for its number of rows, and checks it.
    #[must_use]
    pub const fn counted(mut self) -> Self {
        self.counted = true;
        self
    }

    pub(super) fn read(&self, character: char) -> Option<T> {
        (self.meaning)(character).or_else(|| match character {
            _ if self.exact_case => None,
            'a'..='z' => (self.meaning)(character.to_ascii_uppercase()),
            'A'..='Z' => (self.meaning)(character.to_ascii_lowercase()),
            _ => None,
        })
    }

    pub(super) fn spaces_are_cells(&self) -> bool {
        (self.meaning)(' ').is_some()
    }
}

/// One visitor takes every form, since an `untagged` enum would lose the place of an error.
impl<'de> Deserialize<'de> for Grid {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(match Level::Grid.deserialize(deserializer)? {
            Written::Text(block) => Self::from(block.as_str()),
            Written::List(rows) => {
                Self::of(
                    rows.into_iter()
                        .enumerate()
                        .map(|(row, written)| match written {
                            Written::Text(text) => Row::whole(text, Spot::Row(row, None)),
                            Written::List(cells) => {
                                Row::listed(row, cells.into_iter().map(Written::into_text))
                            }
                        }),
                )
            }
        })
    }
}

enum Written {
    Text(String),
    List(Vec<Written>),
}

impl Written {
    fn into_text(self) -> String {
        match self {
            Self::Text(text) => text,
            Self::List(items) => items.into_iter().map(Self::into_text).collect(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Level {
    Grid,
    Row,
    Cell,
}

impl<'de> DeserializeSeed<'de> for Level {
    type Value = Written;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Written, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Level {
    type Value = Written;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Grid => "a list of rows, or one string with a row on each line",
            Self::Row => "a row in quotes, or a list of its cells",
            Self::Cell => "a whole number, `_`, or a cell in quotes",
        })
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Written, E> {
        // A board forgives what pasting does to it, though other strings are kept as they are.
        let text = decode::tidy(&text.replace("\r\n", "\n"));
        if self != Self::Grid && text.trim().contains('\n') {
            return Err(E::custom(
                "this row has a line break in it; give each row its own quotes",
            ));
        }
        // Escaped line breaks are not lines of the file.
        if text.matches('\n').nth(limits::LINES).is_some() {
            return Err(E::custom(format!(
                "the board is too large; no string may hold more than {} lines",
                limits::LINES
            )));
        }
        Ok(Written::Text(text))
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Written, E> {
        match self {
            Self::Cell => Ok(Written::Text(number.to_string())),
            // A flat list of numbers would otherwise pass for a board of one column.
            _ => Err(E::invalid_type(Unexpected::Unsigned(number), &self)),
        }
    }

    /// Numerical libraries write whole numbers as `8.0`.
    fn visit_f64<E: Error>(self, number: f64) -> Result<Written, E> {
        match self {
            Self::Cell if f64::from(number as u32) == number => self.visit_u64(number as u64),
            _ => Err(E::invalid_type(Unexpected::Float(number), &self)),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Written, A::Error> {
        let inner = match self {
            Self::Grid => Self::Row,
            Self::Row => Self::Cell,
            Self::Cell => return Err(Error::invalid_type(Unexpected::Seq, &self)),
        };
        let items = std::iter::from_fn(|| items.next_element_seed(inner).transpose());
        items.collect::<Result<_, _>>().map(Written::List)
    }
}
