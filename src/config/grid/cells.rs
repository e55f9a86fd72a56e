//! Making a rectangle of cells from a grid's rows, or saying why they are not one.

use std::ops::Index;

use super::row::{Row, Spot, Take};
use crate::config::spelling::counted;
use crate::config::{InputError, Place, Square};

/// A rectangle of at least one cell, read from a [`Grid`](super::Grid).
///
/// A cell's index counts row by row from the top left.
#[derive(Clone, Debug)]
pub struct Cells<T> {
    width: usize,
    values: Vec<T>,
    spots: Vec<Spot>,
    field: Place,
}

impl Cells<()> {
    pub(super) fn holding<T>(self, values: Vec<T>) -> Cells<T> {
        Cells {
            width: self.width,
            values,
            spots: self.spots,
            field: self.field,
        }
    }
}

impl<T> Cells<T> {
    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.values.len() / self.width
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
        Square::from_index(index, self.width, self.height())
    }

    /// The index of the cell that `square` names.
    ///
    /// # Errors
    ///
    /// Fails if the square is off the board. Give the error a place with [`InputError::at`].
    pub fn index_of(&self, square: Square) -> Result<usize, InputError> {
        square.index(self.width, self.height()).ok_or_else(|| {
            let last = self.square(self.width - 1);
            InputError::new(format!("`{square}` is off the board"))
                .help(format!("the squares run from `a1` to `{last}`"))
        })
    }

    /// Where a cell was written, for an error about it.
    pub fn place(&self, index: usize) -> Place {
        let spot = self.spots.get(index);
        spot.map_or_else(|| self.field.clone(), |spot| spot.place(&self.field))
    }
}

impl<T> Index<usize> for Cells<T> {
    type Output = T;

    fn index(&self, index: usize) -> &T {
        &self.values[index]
    }
}

/// Takes each cell in turn, or says what is wrong with it.
type Read<'r, W> = &'r mut dyn FnMut(W) -> Result<(), InputError>;

/// A grid's rows, of which there are some, and not too many. The cells that it makes have places,
/// and the caller keeps their values.
pub(super) struct Shape<'a> {
    rows: Vec<&'a Row>,
    field: Place,
    max_side: usize,
}

impl<'a> Shape<'a> {
    pub fn new(rows: &'a [Row], field: Place, max_side: usize) -> Result<Self, InputError> {
        let rows = rows.iter().filter(|row| !row.is_blank_line()).collect();
        let shape = Self {
            rows,
            field,
            max_side,
        };
        match shape.rows.len() {
            0 => Err(shape.empty()),
            height if height > max_side => Err(shape.too_large(max_side, counted(height, "row"))),
            _ => Ok(shape),
        }
    }

    /// A cell for each character but spaces and tabs.
    pub fn characters(self, read: Read<'_, char>) -> Result<Cells<()>, InputError> {
        if let [only] = self.rows[..]
            && only.has_two_words()
        {
            return Err(
                InputError::new("this could be one row, or several side by side")
                    .at(only.spot.place(&self.field))
                    .help("put each row on a line of its own"),
            );
        }
        self.rectangle("square", read, &|row, take| {
            row.each_character(&mut |c, spot| c.is_whitespace() || take(c, spot));
        })
    }

    /// A cell for each word.
    pub fn words(self, read: Read<'_, &'a str>) -> Result<Cells<()>, InputError> {
        self.rectangle("number", read, &Row::each_word)
    }

    /// A cell for each character, less the indent that all rows share. Spaces fill the short rows.
    pub fn padded(self, read: Read<'_, char>) -> Result<Cells<()>, InputError> {
        let texts: Vec<_> = self.rows.iter().map(|row| row.text()).collect();
        let lengths: Vec<_> = texts
            .iter()
            .map(|text| text.trim_end().chars().count())
            .collect();
        let indent = shared_indent(&texts);
        // In `"###⏎    #@#⏎    ###"` the quote hides the first row's indent.
        if matches!(&self.rows[0].spot, Spot::Block(bytes) if bytes.start == 0)
            && shared_indent(&texts[1..]) >= indent + 4
        {
            return Err(
                InputError::new("it is not clear how this row lines up with those below")
                    .at(self.rows[0].spot.place(&self.field))
                    .help("start it on the line after the opening quote"),
            );
        }
        let width = lengths.iter().max().map_or(0, |longest| longest - indent);
        if let Some(wide) = lengths
            .iter()
            .position(|&length| length > indent.saturating_add(self.max_side))
        {
            return Err(self.too_wide(wide));
        }
        let mut spots = Vec::new();
        for (number, row) in self.rows.iter().enumerate() {
            let mut cells = Vec::new();
            row.each_character(&mut |c, spot| {
                cells.push((c, spot));
                cells.len() < lengths[number]
            });
            cells.truncate(lengths[number]);
            cells.resize(indent + width, (' ', row.spot.clone()));
            for (c, spot) in cells.drain(indent..) {
                read(c).map_err(|error| self.in_cell(number, &spot, error))?;
                spots.push(spot);
            }
        }
        self.finish(width, spots)
    }

    fn rectangle<W>(
        self,
        noun: &str,
        read: Read<'_, W>,
        split: &dyn Fn(&'a Row, Take<'_, W>),
    ) -> Result<Cells<()>, InputError> {
        // A stray character explains a ragged row better than the row's length does.
        let (mut spots, mut widths) = (Vec::new(), Vec::new());
        for (number, row) in self.rows.iter().enumerate() {
            let (mut width, mut result) = (0, Ok(()));
            split(row, &mut |written, spot| {
                width += 1;
                if width <= self.max_side {
                    result = read(written).map_err(|error| self.in_cell(number, &spot, error));
                    spots.push(spot);
                }
                width <= self.max_side && result.is_ok()
            });
            result?;
            widths.push(width);
        }
        let width = self.common_width(noun, &widths)?;
        self.finish(width, spots)
    }

    fn common_width(&self, noun: &str, widths: &[usize]) -> Result<usize, InputError> {
        if let Some(wide) = widths.iter().position(|&width| width > self.max_side) {
            return Err(self.too_wide(wide));
        }
        let mut sorted = widths.to_vec();
        sorted.sort_unstable();
        let width = if widths.len() > 2 {
            sorted[sorted.len() / 2]
        } else {
            widths[0]
        };

        if let Some(odd) = widths.iter().position(|&other| other != width) {
            let usual = widths.iter().take_while(|&&other| other != width).count();
            let cause = format!(
                "row {} has {}, but row {} has {width}",
                odd + 1,
                counted(widths[odd], noun),
                usual + 1
            );
            let mend = match widths[odd].checked_sub(width) {
                Some(extra) => format!("remove {}", counted(extra, noun)),
                None => format!("add {}", counted(width - widths[odd], noun)),
            };
            let error = InputError::new(cause).at(self.rows[odd].spot.place(&self.field));
            return Err(self.unless_title(odd, error.help(mend)));
        }
        Ok(width)
    }

    fn in_cell(&self, row: usize, spot: &Spot, error: InputError) -> InputError {
        self.unless_title(row, error.at(spot.place(&self.field)))
    }

    fn finish(self, width: usize, spots: Vec<Spot>) -> Result<Cells<()>, InputError> {
        if width == 0 {
            return Err(self.empty());
        }
        Ok(Cells {
            width,
            values: Vec::new(),
            spots,
            field: self.field,
        })
    }

    /// Adds the other mend to an error in the first row of plain text, which may be a title.
    fn unless_title(&self, row: usize, error: InputError) -> InputError {
        match (row, &self.rows[row].spot, error.help_text()) {
            (0, Spot::Text(_), Some(mend)) => {
                let mend = format!("{mend}; if this line is a title, start it with `;`");
                error.help(mend)
            }
            _ => error,
        }
    }

    fn empty(&self) -> InputError {
        InputError::new("the board is empty")
            .at(self.field.clone())
            .help("list its rows, top row first")
    }

    fn too_wide(&self, row: usize) -> InputError {
        self.too_large(row, format!("more than {} columns", self.max_side))
    }

    fn too_large(&self, row: usize, size: String) -> InputError {
        let most = self.max_side;
        InputError::new(format!("the board is too large: it has {size}"))
            .at(self.rows[row].spot.place(&self.field))
            .help(format!("the limit is {most}x{most}"))
    }
}

/// How many characters of white space open every row alike, blank rows aside.
fn shared_indent(rows: &[String]) -> usize {
    let mut filled = rows.iter().filter(|row| !row.trim().is_empty());
    let Some(first) = filled.next() else {
        return 0;
    };
    let indent = || first.chars().take_while(|c| c.is_whitespace());
    let shared = |row: &String| {
        indent()
            .zip(row.chars())
            .take_while(|(a, b)| a == b)
            .count()
    };
    filled.map(shared).min().unwrap_or_else(|| indent().count())
}
