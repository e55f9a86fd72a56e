//! Cutting a grid's rows into a rectangle of cells, or saying why they are not one.

use std::ops::Range;

use crate::config::error::Result;
use crate::config::prose::IF_TITLE;
use crate::config::spelling::counted;
use crate::config::text::check_is_one_row;
use crate::config::{Excerpt, InputError, Place};

/// A list of boards has millions of cells, so a row keeps all of its own in one string.
#[derive(Clone, Debug)]
pub(super) struct Row {
    text: String,
    origin: Origin,
}

/// Where a row was written.
#[derive(Clone, Debug)]
pub(super) enum Origin {
    /// These bytes of plain text, which spell the row in some other way unless they are as long.
    Text(Range<usize>),
    /// A cell in each of these bytes of plain text.
    Words(Box<[Range<usize>]>),
    /// The one string that holds every row, from this byte on.
    Block(usize),
    /// This item of the list of rows, which is a string.
    Item(usize),
    /// This item of the list of rows, which is a list of cells.
    List(usize),
}

/// Follows each cell of a row whose cells were written apart.
const CELL_END: char = '\n';
/// As the bytes of a cell, these are the space that fills a short row. Its place is the whole row.
const NOWHERE: Range<usize> = 0..0;

impl Row {
    pub fn new(text: impl Into<String>, origin: Origin) -> Self {
        let text = text.into();
        Self { text, origin }
    }

    pub fn of_cells(cells: impl IntoIterator<Item = impl ToString>, origin: Origin) -> Self {
        let mut row = Self::new("", origin);
        cells.into_iter().for_each(|it| row.push(&it.to_string()));
        row
    }

    pub fn push(&mut self, cell: &str) {
        self.text += &cell.replace(CELL_END, " ");
        self.text.push(CELL_END);
    }

    /// Whether it is an empty line. An empty item of a list is not: someone wrote it.
    fn is_blank_line(&self) -> bool {
        !matches!(self.origin, Origin::Item(_) | Origin::List(_)) && self.text.trim().is_empty()
    }

    fn characters(&self) -> impl Iterator<Item = (Range<usize>, char)> {
        let has_cells = matches!(self.origin, Origin::Words(_) | Origin::List(_));
        let all = self.text.char_indices();
        let written = all.filter(move |&(_, c)| !has_cells || c != CELL_END);
        written.map(|(at, c)| (at..at + c.len_utf8(), c))
    }

    /// Where these `bytes` of its text were written.
    fn place(&self, field: Place, bytes: Range<usize>) -> Place {
        let is_whole = bytes == NOWHERE;
        let bytes = if is_whole { 0..self.text.len() } else { bytes };
        let from = |start: usize| start + bytes.start..start + bytes.end;
        let cell = self.text[..bytes.start].matches(CELL_END).count();
        match &self.origin {
            Origin::Text(all) if all.len() == self.text.len() => Place::in_text(from(all.start)),
            Origin::Text(all) => Place::in_text(all.clone()),
            Origin::Words(all) if is_whole => Place::in_text(all[0].start..all[all.len() - 1].end),
            Origin::Words(all) => Place::in_text(all[cell].clone()),
            Origin::Block(start) => field.slice(from(*start)),
            Origin::Item(row) | Origin::List(row) if is_whole => field.index(*row),
            Origin::Item(row) => field.index(*row).slice(from(0)),
            Origin::List(row) => field.index(*row).index(cell),
        }
    }
}

/// How a row is cut into cells.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cut {
    /// A cell for each character but spaces and tabs.
    Characters,
    /// A cell for each character, less the indent that all rows share. Spaces fill the short rows.
    Padded,
    /// A cell for each word.
    Numbers,
}

/// A grid's rows, of which there are some, and the bytes of each of their cells.
#[derive(Clone, Debug)]
pub(super) struct Layout {
    rows: Vec<Row>,
    pub cells: Vec<Vec<Range<usize>>>,
    pub field: Place,
    max_side: usize,
}

impl Layout {
    /// Shows each cell to `read`, which keeps its value or says what is wrong with it.
    pub fn new(
        rows: &[Row],
        field: Place,
        max_side: usize,
        cut: Cut,
        read: &mut dyn FnMut(&str) -> Result<()>,
    ) -> Result<Self> {
        let filled = rows.iter().filter(|row| !row.is_blank_line());
        let mut layout = Self {
            rows: filled.cloned().collect(),
            cells: Vec::new(),
            field,
            max_side,
        };
        if layout.rows.len() > max_side {
            return Err(layout.too_large(max_side, counted(layout.rows.len(), "row")));
        }
        layout.cells = layout.cut(cut)?;
        // A stray character explains a ragged row better than the row's length does.
        for (row, cells) in layout.cells.iter().enumerate() {
            for bytes in cells.iter().take(max_side) {
                let read = read(&layout.rows[row].text[bytes.clone()]);
                read.map_err(|it| layout.unless_title(row, it.at(layout.place(row, bytes))))?;
            }
        }
        layout.check_is_rectangle(cut)?;
        Ok(layout)
    }

    pub fn place(&self, row: usize, bytes: &Range<usize>) -> Place {
        self.rows[row].place(self.field.clone(), bytes.clone())
    }

    fn refuse(&self, row: usize, cause: impl Into<String>, mend: impl Into<String>) -> InputError {
        let error = InputError::new(cause).help(mend);
        error.at(self.place(row, &NOWHERE))
    }

    /// The cells of each row, up to one more than it may have.
    fn cut(&self, cut: Cut) -> Result<Vec<Vec<Range<usize>>>> {
        let most = self.max_side.saturating_add(1);
        if cut == Cut::Padded {
            return self.padded(most);
        }
        let mut all = Vec::new();
        for (number, row) in self.rows.iter().enumerate() {
            let words = Excerpt::whole(&row.text).words().map(Excerpt::bytes);
            all.push(if cut == Cut::Numbers {
                check_is_one_row(&row.text).map_err(|it| it.at(self.place(number, &NOWHERE)))?;
                words.take(most).collect()
            } else if self.rows.len() == 1 && words.filter(|word| word.len() > 1).count() > 1 {
                let cause = "this could be one row, or several side by side";
                return Err(self.refuse(0, cause, "put each row on a line of its own"));
            } else {
                let cells = row.characters().filter(|(_, c)| !c.is_whitespace());
                cells.map(|(bytes, _)| bytes).take(most).collect()
            });
        }
        Ok(all)
    }

    fn padded(&self, most: usize) -> Result<Vec<Vec<Range<usize>>>> {
        let text = |row: &Row| String::from_iter(row.characters().map(|(_, c)| c));
        let texts = Vec::from_iter(self.rows.iter().map(text));
        let indent = shared_indent(&texts);
        // In `"###⏎    #@#⏎    ###"` the quote hides the first row's indent.
        let first = self.rows.first().map(|row| &row.origin);
        if matches!(first, Some(Origin::Block(0))) && shared_indent(&texts[1..]) >= indent + 4 {
            let cause = "it is not clear how this row lines up with those below";
            return Err(self.refuse(0, cause, "start it on the line after the opening quote"));
        }
        let length = |text: &String| text.trim_end().chars().skip(indent).take(most).count();
        let width = texts.iter().map(length).max().unwrap_or(0);
        let rows = self.rows.iter().zip(&texts).map(|(row, text)| {
            let written = row.characters().skip(indent).take(length(text));
            let mut cells = Vec::from_iter(written.map(|(bytes, _)| bytes));
            cells.resize(width.min(self.max_side).max(cells.len()), NOWHERE);
            cells
        });
        Ok(rows.collect())
    }

    fn check_is_rectangle(&self, cut: Cut) -> Result<()> {
        let widths = Vec::from_iter(self.cells.iter().map(Vec::len));
        if let Some(wide) = widths.iter().position(|&width| width > self.max_side) {
            return Err(self.too_large(wide, format!("more than {} columns", self.max_side)));
        }
        if widths.iter().all(|&width| width == 0) {
            let error = InputError::new("the board is empty").at(self.field.clone());
            return Err(error.help("list its rows, top row first"));
        }
        let width = match widths.len() {
            1 | 2 => widths[0],
            height => *widths.clone().select_nth_unstable(height / 2).1,
        };
        let Some(odd) = widths.iter().position(|&other| other != width) else {
            return Ok(());
        };
        let usual = widths.iter().take_while(|&&other| other != width).count();
        let noun = match cut {
            Cut::Numbers => "number",
            _ => "square",
        };
        let (found, row, usual) = (counted(widths[odd], noun), odd + 1, usual + 1);
        let cause = format!("row {row} has {found}, but row {usual} has {width}");
        let mend = if widths[odd] > width { "remove" } else { "add" };
        let mend = format!("{mend} {}", counted(width.abs_diff(widths[odd]), noun));
        Err(self.unless_title(odd, self.refuse(odd, cause, mend)))
    }

    /// Adds the other mend to an error in the first row of plain text, which may be a title.
    fn unless_title(&self, row: usize, error: InputError) -> InputError {
        match (row, &self.rows[row].origin, error.help_text()) {
            (0, Origin::Text(_) | Origin::Words(_), Some(mend)) => {
                let mend = format!("{mend}; {IF_TITLE}");
                error.help(mend)
            }
            _ => error,
        }
    }

    fn too_large(&self, row: usize, size: String) -> InputError {
        let cause = format!("the board is too large: it has {size}");
        self.refuse(row, cause, format!("the limit is {0}x{0}", self.max_side))
    }
}

/// How many characters of white space open every row alike, blank rows aside.
fn shared_indent(rows: &[String]) -> usize {
    let filled = Vec::from_iter(rows.iter().filter(|row| !row.trim().is_empty()));
    let is_shared = |&(at, c): &(usize, char)| {
        c.is_whitespace() && filled.iter().all(|row| row[at..].starts_with(c))
    };
    let first = filled.first().map_or("", |row| row);
    first.char_indices().take_while(is_shared).count()
}
