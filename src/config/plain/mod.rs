//! Plain text: rows of data among titles, comments and blank lines, and where each board ends.
//!
//! A doubtful line is called a row, because a title taken for a row gives an error, while a row
//! taken for a title gives a wrong answer.

mod lines;

use super::error::{Result, fault};
use super::prose::{self, BARS, is_comment};
use super::spelling::{character, counted};
use super::text::check_is_one_row;
use super::{Excerpt, Grid, InputError, Instance, Legend, Text};
use lines::{Alphabet, Kind, Line, is_punctuation};

const MOST_LINE_BYTES: usize = 64 << 10;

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
    ) -> Result<Vec<Instance<Vec<Excerpt<'_>>>>> {
        let mend = "write the puzzle's own characters";
        split(self, Alphabet::of(&is_cell), mend).map(runs)
    }

    /// As [`paragraphs`](Self::paragraphs), for lines of numbers.
    ///
    /// # Errors
    ///
    /// Fails if there are no numbers, or a line holds several rows separated by `;`.
    pub fn number_paragraphs(&self) -> Result<Vec<Instance<Vec<Excerpt<'_>>>>> {
        let is_cell = |c: char| c.is_ascii_digit() || "_.;".contains(c) || BARS.contains(&c);
        let mut alphabet = Alphabet::of(&is_cell);
        alphabet.has_words = true;
        let runs = runs(split(self, alphabet, "write rows of whole numbers")?);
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
    pub fn grids<T>(&self, legend: &Legend<T>) -> Result<Vec<Instance<Grid>>> {
        let is_cell = |character| legend.read(character).is_some();
        let mut alphabet = Alphabet::of(&is_cell);
        alphabet.is_counted = legend.counted;
        let found = split(self, alphabet, &format!("write {}", legend.expected))?;
        boards(found, is_cell(' '))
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
}

fn runs(paragraphs: Vec<Paragraph<'_>>) -> Vec<Instance<Vec<Excerpt<'_>>>> {
    let all = paragraphs.into_iter();
    all.map(|it| it.instance(it.excerpts().collect())).collect()
}

/// A run of rows.
struct Paragraph<'a> {
    rows: Vec<Line<'a>>,
    /// The lines between the run before and this one.
    above: Box<[Line<'a>]>,
    title: Option<&'a str>,
}

impl<'a> Paragraph<'a> {
    fn excerpts(&self) -> impl Iterator<Item = Excerpt<'a>> + Clone {
        self.rows.iter().map(|row| row.excerpt)
    }

    /// `config`, with the title and the place of this run.
    fn instance<C>(&self, config: C) -> Instance<C> {
        let mut instance = Instance::new(config).at(self.rows[0].excerpt.place());
        instance.title = self.title.map(str::to_owned);
        instance
    }

    fn width(&self) -> usize {
        self.rows[0].width as usize
    }

    fn above(&self, kind: Kind) -> Option<Excerpt<'a>> {
        let nearest = self.above.iter().rfind(|line| line.kind == kind);
        nearest.map(|line| line.excerpt)
    }

    /// Whether only blank lines and comments part it from the run before.
    fn has_no_heading(&self) -> bool {
        let is_aside = |line: &Line<'_>| {
            line.kind == Kind::Blank || is_comment(line.excerpt.text.trim_start())
        };
        self.above.iter().all(is_aside)
    }
}

/// The runs of rows in `text`, of which there is at least one.
fn split<'a>(text: &'a Text, alphabet: Alphabet<'_>, mend: &str) -> Result<Vec<Paragraph<'a>>> {
    if let Some(long) = text.lines().find(|it| it.text.len() > MOST_LINE_BYTES) {
        let limit = MOST_LINE_BYTES >> 10;
        let cause = format!("the line is longer than the limit of {limit} KiB");
        let mend = "put each row on a line of its own";
        return Err(fault(cause, long.bytes(), mend));
    }
    let lines = alphabet.judge(text);
    let is_row = |line: &Line<'_>| line.kind == Kind::Row;
    let is_double_spaced = !lines.windows(2).any(|pair| pair.iter().all(is_row));
    let mut paragraphs: Vec<Paragraph<'_>> = Vec::new();
    let mut gap: &[Line<'_>] = &[];
    for run in lines.chunk_by(|upper, lower| is_row(upper) == is_row(lower)) {
        let is_joined = is_double_spaced && matches!(gap, [only] if only.kind == Kind::Blank);
        match paragraphs.last_mut() {
            _ if !is_row(&run[0]) => {}
            Some(last) if is_joined => last.rows.extend(run),
            _ => paragraphs.push(Paragraph {
                rows: run.into(),
                above: gap.into(),
                title: None,
            }),
        }
        gap = if is_row(&run[0]) { &[] } else { run };
    }
    if paragraphs.is_empty() {
        let first = text.significant_lines().next();
        let error = InputError::new("no line is a row of this puzzle").help(mend);
        return Err(error.at(first.map(Excerpt::place).unwrap_or_default()));
    }
    mend_square(&mut paragraphs);
    give_titles(&mut paragraphs, gap);
    Ok(paragraphs)
}

/// Joins the runs if together they are one square board, with gaps in it.
fn mend_square(paragraphs: &mut Vec<Paragraph<'_>>) {
    let rows = || paragraphs.iter().flat_map(|paragraph| &paragraph.rows);
    let side = rows().count();
    let is_square = rows().all(|row| row.width as usize == side);
    if is_square && paragraphs[1..].iter().all(Paragraph::has_no_heading) {
        paragraphs[0].rows = rows().copied().collect();
        paragraphs.truncate(1);
    }
}

/// A title stands above its board, or else, throughout the file, right under it.
fn give_titles<'a>(paragraphs: &mut [Paragraph<'a>], tail: &[Line<'a>]) {
    let words = |line: &Line<'a>| {
        let words = line.excerpt.text.trim_start();
        let words = words.trim_start_matches([';', '#', '%', '/']).trim();
        let has_words = words.contains(char::is_alphanumeric) && !words.starts_with("```");
        (line.kind == Kind::Prose && has_words).then_some(words)
    };
    let under = |gap: &[Line<'a>]| {
        let attached = gap.iter().take_while(|line| line.kind == Kind::Prose);
        let mut attached = attached.filter_map(words);
        let labelled = attached.clone().find_map(labelled_title);
        labelled.or_else(|| attached.find(|words| !words.contains(':')))
    };
    let titles_follow = under(tail).is_some();
    for at in 0..paragraphs.len() {
        paragraphs[at].title = if titles_follow
            && (paragraphs.len() > 1 || paragraphs[at].above(Kind::Prose).is_none())
        {
            under(paragraphs.get(at + 1).map_or(tail, |next| &next.above))
        } else {
            let mut above = paragraphs[at].above.iter().rev().filter_map(words);
            let labelled = above.clone().find_map(labelled_title);
            labelled.or_else(|| above.next())
        };
    }
}

/// The title in a line such as `Title: Original 1`.
fn labelled_title(line: &str) -> Option<&str> {
    let (label, title) = line.split_once(':')?;
    label.eq_ignore_ascii_case("title").then(|| title.trim())
}

fn boards(paragraphs: Vec<Paragraph<'_>>, spaces_are_cells: bool) -> Result<Vec<Instance<Grid>>> {
    let first = paragraphs[0].rows[0].excerpt.text;
    if first.trim_start().starts_with(is_punctuation) {
        return quoted_boards(&paragraphs);
    }
    if !spaces_are_cells {
        let all = paragraphs.iter();
        let lines = all.flat_map(|it| it.excerpts().map(move |line| (it, line)));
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
fn check_apart(upper: &Paragraph<'_>, lower: &Paragraph<'_>) -> Result<()> {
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

fn check_count(paragraph: &Paragraph<'_>) -> Result<()> {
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
fn quoted_boards(paragraphs: &[Paragraph<'_>]) -> Result<Vec<Instance<Grid>>> {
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
                let mark = rest.part(&rest.text[..length]);
                match (first, open) {
                    ('"', _) => {
                        let cause = "the row's quote is never closed";
                        let end = rest.text[1..].find('"');
                        length = 2 + end.ok_or_else(|| fault(cause, rest.bytes(), MEND))?;
                        rows.push(rest.part(&rest.text[1..length - 1]));
                    }
                    ('{' | '[', None) if rows.is_empty() => open = Some(mark),
                    ('}' | ']', Some(_)) => finish(&mut rows, open.take().unwrap_or(mark)),
                    (',' | ' ' | '\t' | ';', _) => {}
                    _ => {
                        let cause = format!("{} is not a row in quotes", character(first));
                        return Err(fault(cause, mark.bytes(), MEND));
                    }
                }
                rest = rest.part(&rest.text[length..]);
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
