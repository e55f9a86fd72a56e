//! Plain text: rows of data among titles, comments and blank lines, and where each board ends.
//!
//! A doubtful line is called a row, because a title taken for a row gives an error, while a row
//! taken for a title gives a wrong answer.

mod lines;
mod paragraphs;

use super::error::fault;
use super::prose::{self, BARS};
use super::spelling::{character, counted};
use super::text::check_is_one_row;
use super::{Excerpt, Grid, InputError, Instance, Legend, Text};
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
        let alphabet = Alphabet {
            is_cell: &is_cell,
            has_words: false,
            is_counted: false,
        };
        self.runs(alphabet, "write the puzzle's own characters")
    }

    /// As [`paragraphs`](Self::paragraphs), for lines of numbers.
    ///
    /// # Errors
    ///
    /// Fails if there are no numbers, or a line holds several rows separated by `;`.
    pub fn number_paragraphs(&self) -> Result<Vec<Instance<Vec<Excerpt<'_>>>>, InputError> {
        let alphabet = Alphabet {
            is_cell: &|c| c.is_ascii_digit() || matches!(c, '_' | '.' | ';') || BARS.contains(&c),
            has_words: true,
            is_counted: false,
        };
        let runs = self.runs(alphabet, "write rows of whole numbers")?;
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
        let alphabet = Alphabet {
            is_cell: &|character| legend.read(character).is_some(),
            has_words: false,
            is_counted: legend.counted,
        };
        let found = paragraphs::split(self, alphabet, &format!("write {}", legend.expected))?;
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

    fn runs<'a>(
        &'a self,
        alphabet: Alphabet<'_>,
        mend: &str,
    ) -> Result<Vec<Instance<Vec<Excerpt<'a>>>>, InputError> {
        let found = paragraphs::split(self, alphabet, mend)?;
        let run = |it: Paragraph<'a>| it.instance(it.excerpts().collect());
        Ok(found.into_iter().map(run).collect())
    }
}

fn boards(
    paragraphs: Vec<Paragraph<'_>>,
    spaces_are_cells: bool,
) -> Result<Vec<Instance<Grid>>, InputError> {
    let first = paragraphs[0].rows[0].excerpt.text;
    if first.trim_start().starts_with(is_punctuation) {
        return quoted_boards(&paragraphs);
    }
    if !spaces_are_cells {
        let lines = (paragraphs.iter()).flat_map(|it| it.excerpts().map(move |line| (it, line)));
        if lines.clone().all(|(_, line)| is_whole_board(line)) {
            let boards = lines.map(|(it, line)| board(it, line.words()).at(line.place()));
            return Ok(boards.collect());
        }
        for pair in paragraphs.windows(2) {
            check_apart(&pair[0], &pair[1])?;
        }
    }
    paragraphs.iter().try_for_each(check_count)?;
    let boards = paragraphs.into_iter().map(|it| board(&it, it.excerpts()));
    Ok(boards.collect())
}

fn board<'a>(within: &Paragraph<'_>, rows: impl Iterator<Item = Excerpt<'a>>) -> Instance<Grid> {
    within.instance(Grid::from_decoded(rows.map(|it| (it, it.text.to_owned()))))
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
    let cause = "this row could start a second board, or go on with the one above";
    let mend = "remove what parts the rows, or put a blank line and a title such as `; 2` between \
        boards";
    let line = lower.above(Kind::Prose).unwrap_or(lower.rows[0].excerpt);
    Err(fault(cause, line.bytes(), mend))
}

fn check_count(paragraph: &Paragraph<'_>) -> Result<(), InputError> {
    match paragraph.above(Kind::Count) {
        Some(count) if count.text.trim().parse() != Ok(paragraph.rows.len()) => {
            let rows = counted(paragraph.rows.len(), "row");
            let cause = format!("the board has {rows}, which is not the number given here");
            let mend = "correct the number, or add the missing rows";
            Err(fault(cause, count.bytes(), mend))
        }
        _ => Ok(()),
    }
}

/// Boards written as `{"..s", "r.."}`, on any number of lines.
fn quoted_boards(paragraphs: &[Paragraph<'_>]) -> Result<Vec<Instance<Grid>>, InputError> {
    const MEND: &str = "write each row in straight quotes, as in `{\"..\", \"..\"}`";
    let mut boards = Vec::new();
    let mut rows = Vec::new();
    let mut open: Option<Excerpt<'_>> = None;
    for paragraph in paragraphs {
        let mut finish = |rows: &mut Vec<Excerpt<'_>>, at: Excerpt<'_>| {
            boards.push(board(paragraph, rows.drain(..)).at(at.place()));
        };
        for mut rest in paragraph.excerpts() {
            while let Some(first) = rest.text.chars().next() {
                let mut length = first.len_utf8();
                let mark = rest.slice(0..length);
                match (first, open) {
                    ('"', _) => {
                        let cause = "the row's quote is never closed";
                        let end = rest.text[1..].find('"');
                        length = 2 + end.ok_or_else(|| fault(cause, rest.bytes(), MEND))?;
                        rows.push(rest.slice(1..length - 1));
                    }
                    ('{' | '[', None) if rows.is_empty() => open = Some(mark),
                    ('}' | ']', Some(_)) => finish(&mut rows, open.take().unwrap_or(mark)),
                    (',' | ' ' | '\t' | ';', _) => {}
                    _ => {
                        let cause = format!("{} is not a row in quotes", character(first));
                        return Err(fault(cause, mark.bytes(), MEND));
                    }
                }
                rest = rest.slice(length..rest.text.len());
            }
        }
        if let (None, Some(&first)) = (open, rows.first()) {
            finish(&mut rows, first);
        }
    }
    open.map_or(Ok(boards), |open| {
        let cause = format!("this `{}` is never closed", open.text);
        Err(fault(cause, open.bytes(), MEND))
    })
}
