//! A board as it was written.
//!
//! Whether a space is a cell, or which characters are stray, depends on the puzzle. So a grid only
//! keeps pieces of text, each with its place, until the puzzle reads it with a legend.

mod layout;

use std::fmt;
use std::ops::Index;

use serde::de::{
    Deserialize, DeserializeSeed, Deserializer, Error, SeqAccess, Unexpected, Visitor,
};

use super::decode::{MOST_LINES, tidy};
use super::error::Result;
use super::spelling::character;
use super::{Excerpt, InputError, Place, Square, text};
use layout::{Cut, Layout, Origin, Row};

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
        Self::of(rows.map(|(row, text)| Row::new(text, Origin::Item(row))))
    }

    /// A grid of rows that are lists of cells, such as numbers.
    pub fn from_cells(
        rows: impl IntoIterator<Item = impl IntoIterator<Item = impl ToString>>,
    ) -> Self {
        let rows = rows.into_iter().enumerate();
        Self::of(rows.map(|(row, cells)| Row::of_cells(cells, Origin::List(row))))
    }

    /// A grid whose rows were decoded from excerpts of plain text, as run lengths are. An error
    /// about a cell points at the whole excerpt, unless that is as long as the row.
    pub fn from_decoded<'a>(rows: impl IntoIterator<Item = (Excerpt<'a>, String)>) -> Self {
        let rows = rows.into_iter();
        Self::of(rows.map(|(source, row)| Row::new(row, Origin::Text(source.bytes()))))
    }

    /// A grid whose cells are excerpts of plain text, such as the [`words`](Excerpt::words) of one
    /// line in chunks.
    pub fn from_words<'a>(rows: impl IntoIterator<Item = impl AsRef<[Excerpt<'a>]>>) -> Self {
        Self::of(rows.into_iter().map(|row| {
            let words = row.as_ref().iter();
            let origin = Origin::Words(words.clone().map(|word| word.bytes()).collect());
            Row::of_cells(words.map(|word| word.text), origin)
        }))
    }

    /// A grid that gives `fault` when it is read. It keeps the place of one bad board in a
    /// collection, so that the others can still be solved.
    pub fn unreadable(fault: InputError) -> Self {
        Self {
            rows: Vec::new(),
            fault: Some(fault),
        }
    }

    fn of(rows: impl Iterator<Item = Row>) -> Self {
        let rows = rows.collect();
        Self { rows, fault: None }
    }

    /// Reads a cell from each character. `field` is the grid's place in the config.
    ///
    /// # Errors
    ///
    /// Fails if the grid is empty, ragged or too large, or holds a character not in the legend.
    pub fn characters<T>(&self, field: impl Into<Place>, legend: &Legend<T>) -> Result<Cells<T>> {
        let cut = match legend.read(' ') {
            Some(_) => Cut::Padded,
            None => Cut::Characters,
        };
        self.read(field.into(), legend.max_side, cut, &|cell| {
            let cell = cell.chars().next().unwrap_or(' ');
            legend.read(cell).ok_or_else(|| {
                InputError::new(format!("{} is not a cell of this puzzle", character(cell)))
                    .help(format!("write {}", legend.expected))
            })
        })
    }

    /// Reads whole numbers that are separated by spaces or commas, with `_`, `.` or `x` for 0.
    /// `field` is the grid's place in the config.
    ///
    /// # Errors
    ///
    /// Fails if the grid is empty or ragged, has more than `max_side` rows or columns, or holds
    /// anything else.
    pub fn numbers(&self, field: impl Into<Place>, max_side: usize) -> Result<Cells<u32>> {
        self.read(field.into(), max_side, Cut::Numbers, &text::number)
    }

    fn read<T>(
        &self,
        field: Place,
        max_side: usize,
        cut: Cut,
        meaning: &dyn Fn(&str) -> Result<T>,
    ) -> Result<Cells<T>> {
        self.fault.clone().map_or(Ok(()), Err)?;
        let mut values = Vec::new();
        let keep = &mut |cell: &str| meaning(cell).map(|value| values.push(value));
        let layout = Layout::new(&self.rows, field, max_side, cut, keep)?;
        Ok(Cells { values, layout })
    }
}

/// One string, with a row on each line.
impl From<&str> for Grid {
    fn from(block: &str) -> Self {
        Self::of(block.split('\n').map(|line| {
            let origin = Origin::Block(Excerpt::whole(block).part(line).start);
            Row::new(line.trim_end_matches('\r'), origin)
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
            max_side: 1024,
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
}

/// A rectangle of at least one cell, read from a [`Grid`].
///
/// A cell's index counts row by row from the top left.
#[derive(Clone, Debug)]
pub struct Cells<T> {
    values: Vec<T>,
    layout: Layout,
}

impl<T> Cells<T> {
    /// The number of columns.
    pub fn width(&self) -> usize {
        self.layout.cells[0].len()
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.values.len() / self.width()
    }

    /// The cells, by index.
    pub fn as_slice(&self) -> &[T] {
        &self.values
    }

    /// The cells, by index, without their places.
    pub fn into_vec(self) -> Vec<T> {
        self.values
    }

    /// The name of a cell, as [`Square::from_index`] gives it.
    pub fn square(&self, index: usize) -> Square {
        Square::from_index(index, self.width(), self.height())
    }

    /// The index of the cell that `square` names.
    ///
    /// # Errors
    ///
    /// Fails if the square is off the board. Give the error a place with [`InputError::at`].
    pub fn index_of(&self, square: Square) -> Result<usize> {
        if square.column() < self.width() && square.rank() < self.height() {
            return Ok((self.height() - 1 - square.rank()) * self.width() + square.column());
        }
        let last = self.square(self.width() - 1);
        Err(InputError::new(format!("`{square}` is off the board"))
            .help(format!("the squares run from `a1` to `{last}`")))
    }

    /// Where a cell was written, for an error about it.
    pub fn place(&self, index: usize) -> Place {
        let (row, column) = (index / self.width(), index % self.width());
        match self.layout.cells.get(row) {
            Some(cells) => self.layout.place(row, &cells[column]),
            None => self.layout.field.clone(),
        }
    }
}

impl<T> Index<usize> for Cells<T> {
    type Output = T;

    fn index(&self, index: usize) -> &T {
        &self.values[index]
    }
}

/// One visitor takes every form, since an `untagged` enum would lose the place of an error.
impl<'de> Deserialize<'de> for Grid {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut grid = Self::default();
        Filler(&mut grid, Level::Grid).deserialize(deserializer)?;
        Ok(grid)
    }
}

/// Adds to a grid whatever is written at one level of it.
struct Filler<'a>(&'a mut Grid, Level);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Level {
    Grid,
    Row,
    Cell,
}

impl<'de> DeserializeSeed<'de> for Filler<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Filler<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.1 {
            Level::Grid => "a list of rows, or one string with a row on each line",
            Level::Row => "a row in quotes, or a list of its cells",
            Level::Cell => "a whole number, `_`, or a cell in quotes",
        })
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<(), E> {
        let Self(grid, level) = self;
        // A board forgives what pasting does to it, though other strings are kept as they are.
        let text = tidy(&text.replace("\r\n", "\n"));
        if level != Level::Grid && text.trim().contains('\n') {
            let fault = "this row has a line break in it; give each row its own quotes";
            return Err(E::custom(fault));
        }
        // Escaped line breaks are not lines of the file.
        if text.matches('\n').nth(MOST_LINES).is_some() {
            let fault =
                format!("the board is too large; no string may hold more than {MOST_LINES} lines");
            return Err(E::custom(fault));
        }
        let rows = &mut grid.rows;
        match (level, rows.last_mut()) {
            (Level::Grid, _) => *grid = Grid::from(&*text),
            (Level::Cell, Some(row)) => row.push(&text),
            _ => rows.push(Row::new(text, Origin::Item(rows.len()))),
        }
        Ok(())
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<(), E> {
        match self.1 {
            Level::Cell => self.visit_str(&number.to_string()),
            // A flat list of numbers would otherwise pass for a board of one column.
            _ => Err(E::invalid_type(Unexpected::Unsigned(number), &self)),
        }
    }

    /// Numerical libraries write whole numbers as `8.0`.
    fn visit_f64<E: Error>(self, number: f64) -> Result<(), E> {
        match f64::from(number as u32) == number {
            true => self.visit_u64(number as u64),
            false => Err(E::invalid_type(Unexpected::Float(number), &self)),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let inner = match self.1 {
            Level::Grid => Level::Row,
            Level::Row => Level::Cell,
            Level::Cell => return Err(Error::invalid_type(Unexpected::Seq, &self)),
        };
        let Self(grid, level) = self;
        if level == Level::Row {
            grid.rows.push(Row::new("", Origin::List(grid.rows.len())));
        }
        while items.next_element_seed(Filler(grid, inner))?.is_some() {}
        Ok(())
    }
}
