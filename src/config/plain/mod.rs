//! Plain text: rows of data among titles, comments and blank lines, and where each board ends.
//!
//! A doubtful line is called a row, because a title taken for a row gives an error, while a row
//! taken for a title gives a wrong answer.

mod lines;
mod paragraphs;

use super::spelling::{character, counted};
use super::text::check_is_one_row;
use super::{Excerpt, Grid, InputError, Instance, Legend, Text, prose};
use lines::{Alphabet, Kind, is_punctuation};
use paragraphs::Paragraph;

impl Text {
    /// The runs of lines that hold data, each with its title, where `is_cell` says which
    /// characters data is made of. Blank lines, titles and comments end a run.
    ///
    /// A line that is mostly cells, or has the shape of the row beside it, is data. So a mistyped
    /// row is kept, for its reader to refuse.
    ///
    /// # Errors
    ///
    /// Fails if there is no data.
    pub fn paragraphs(
        &self,
        is_cell: impl Fn(char) -> bool,
    ) -> Result<Vec<Instance<Vec<Excerpt<'_>>>>, InputError> {
        self.runs(
            &Alphabet::characters(&is_cell),
            "write the puzzle's own characters",
        )
    }

    /// As [`paragraphs`](Self::paragraphs), for lines of numbers.
    ///
    /// # Errors
    ///
    /// Fails if there are no numbers, or a line holds several rows separated by `;`.
    pub fn number_paragraphs(&self) -> Result<Vec<Instance<Vec<Excerpt<'_>>>>, InputError> {
        let runs = self.runs(&Alphabet::numbers(), "write rows of whole numbers")?;
        for line in runs.iter().flat_map(|run| &run.config) {
            check_is_one_row(line.text).map_err(|error| error.at(line.place()))?;
        }
        Ok(runs)
    }

    /// The boards of characters in the text, each with its title.
    ///
    /// A board is its rows, one a line; or its rows in quotes, as in `{"..s", "r.."}`.
    ///
    /// ```
    /// use puzzle_search::config::{Legend, Text};
    ///
    /// const MAZE: Legend<bool> = Legend::new("`.` or `x`", |c| ".x".find(c).map(|at| at == 1));
    ///
    /// let boards = Text::decode(b"Small maze\n.x.\n...\n")?.grids(&MAZE)?;
    /// assert_eq!(boards[0].title.as_deref(), Some("Small maze"));
    /// assert_eq!(boards[0].config.characters("board", &MAZE)?.width(), 3);
    /// # Ok::<(), puzzle_search::config::InputError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if there is no board, or if it is not clear where one ends. The cells are checked
    /// when the grid is read.
    pub fn grids<T>(&self, legend: &Legend<T>) -> Result<Vec<Instance<Grid>>, InputError> {
        let is_cell = |character| legend.read(character).is_some();
        let alphabet = Alphabet::characters(&is_cell).counted(legend.counted);
        let found = paragraphs::split(self, &alphabet, &format!("write {}", legend.expected))?;
        boards(found, legend.spaces_are_cells())
    }

    /// Which of the lines that a reader would skip are neither comments nor plain words, but look
    /// like a board in some other characters. Lines count from 0.
    ///
    /// A reader of its own takes these for rows, so that they are read, or refused with their real
    /// cause, and no board is lost. [`grids`](Self::grids) and the paragraphs do so already.
    pub fn drawn_lines(&self, is_skipped: impl Fn(usize) -> bool) -> Vec<usize> {
        let lines = self.lines().enumerate();
        prose::drawings(&mut lines.map(|(at, line)| (line.text, is_skipped(at))))
    }

    fn runs(
        &self,
        alphabet: &Alphabet<'_>,
        mend: &str,
    ) -> Result<Vec<Instance<Vec<Excerpt<'_>>>>, InputError> {
        let found = paragraphs::split(self, alphabet, mend)?;
        Ok(found.into_iter().map(Paragraph::into_instance).collect())
    }
}

fn boards(
    paragraphs: Vec<Paragraph<'_>>,
    spaces_are_cells: bool,
) -> Result<Vec<Instance<Grid>>, InputError> {
    if paragraphs[0].rows[0]
        .excerpt
        .text
        .trim_start()
        .starts_with(is_punctuation)
    {
        return quoted_boards(&paragraphs);
    }
    if !spaces_are_cells {
        if paragraphs
            .iter()
            .flat_map(|paragraph| &paragraph.rows)
            .all(|row| is_whole_board(row.excerpt))
        {
            let boards = paragraphs.iter().flat_map(|paragraph| {
                paragraph.rows.iter().map(|row| {
                    paragraph
                        .instance(Grid::from_excerpts(row.excerpt.words()))
                        .at(row.excerpt.place())
                })
            });
            return Ok(boards.collect());
        }
        paragraphs
            .windows(2)
            .try_for_each(|pair| check_apart(&pair[0], &pair[1]))?;
    }
    paragraphs.iter().try_for_each(check_count)?;
    let boards = paragraphs.into_iter().map(Paragraph::into_instance);
    Ok(boards.map(|rows| rows.map(Grid::from_excerpts)).collect())
}

/// Whether a line holds the rows of a square board side by side, as in `..s r.. ...`.
fn is_whole_board(line: Excerpt<'_>) -> bool {
    let side = line.words().count();
    side > 2 && line.words().all(|row| row.text.chars().count() == side)
}

/// Refuses two runs of rows that could as well be one board.
fn check_apart(upper: &Paragraph<'_>, lower: &Paragraph<'_>) -> Result<(), InputError> {
    let is_square = |paragraph: &Paragraph<'_>| paragraph.rows.len() == paragraph.width();
    let is_headed = lower.above(Kind::Count).is_some()
        || (lower.above(Kind::Prose).is_some() && lower.above(Kind::Blank).is_some());
    let could_be_one =
        upper.width() == lower.width() || upper.rows.len() == 1 || lower.rows.len() == 1;
    if is_headed || !could_be_one || (is_square(upper) && is_square(lower)) {
        return Ok(());
    }
    Err(InputError::new("this row could start a second board, or go on with the one above")
        .at(lower.above(Kind::Prose).unwrap_or(lower.rows[0].excerpt).place())
        .help("remove what parts the rows, or put a blank line and a title such as `; 2` between boards"))
}

fn check_count(paragraph: &Paragraph<'_>) -> Result<(), InputError> {
    match paragraph.above(Kind::Count) {
        Some(count) if count.text.trim().parse() != Ok(paragraph.rows.len()) => {
            let rows = counted(paragraph.rows.len(), "row");
            Err(InputError::new(format!(
                "the board has {rows}, which is not the number given here"
            ))
            .at(count.place())
            .help("correct the number, or add the missing rows"))
        }
        _ => Ok(()),
    }
}

/// Boards written as `{"..s", "r.."}`, on any number of lines.
fn quoted_boards(paragraphs: &[Paragraph<'_>]) -> Result<Vec<Instance<Grid>>, InputError> {
    let mut boards = Vec::new();
    let mut rows = Vec::new();
    let mut open: Option<Excerpt<'_>> = None;
    for paragraph in paragraphs {
        let mut finish = |rows: &mut Vec<Excerpt<'_>>, at: Excerpt<'_>| {
            boards.push(
                paragraph
                    .instance(Grid::from_excerpts(rows.drain(..)))
                    .at(at.place()),
            );
        };
        for line in &paragraph.rows {
            let mut rest = line.excerpt;
            while let Some(first) = rest.text.chars().next() {
                let mut length = first.len_utf8();
                let mark = rest.slice(0..length);
                match (first, open) {
                    ('"', _) => {
                        let row = quoted_row(rest)?;
                        length = row.text.len() + 2;
                        rows.push(row);
                    }
                    ('{' | '[', None) if rows.is_empty() => open = Some(mark),
                    ('}' | ']', Some(_)) => finish(&mut rows, open.take().unwrap_or(mark)),
                    (',' | ' ' | '\t' | ';', _) => {}
                    _ => {
                        let cause = format!("{} is not a row in quotes", character(first));
                        return Err(InputError::new(cause).at(mark.place()).help(QUOTE_ROWS));
                    }
                }
                rest = rest.slice(length..rest.text.len());
            }
        }
        if let (None, Some(&first)) = (open, rows.first()) {
            finish(&mut rows, first);
        }
    }
    match open {
        Some(open) => Err(
            InputError::new(format!("this `{}` is never closed", open.text))
                .at(open.place())
                .help(QUOTE_ROWS),
        ),
        None => Ok(boards),
    }
}

const QUOTE_ROWS: &str = "write each row in straight quotes, as in `{\"..\", \"..\"}`";

/// The row whose opening quote begins `rest`.
fn quoted_row(rest: Excerpt<'_>) -> Result<Excerpt<'_>, InputError> {
    let length = rest.text[1..].find('"').ok_or_else(|| {
        InputError::new("the row's quote is never closed")
            .at(rest.place())
            .help(QUOTE_ROWS)
    })?;
    Ok(rest.slice(1..1 + length))
}
