//! Gathering rows into runs, and giving each run its title.

use super::lines::{Alphabet, Kind, Line};
use crate::config::error::fault;
use crate::config::prose::is_comment;
use crate::config::{Excerpt, InputError, Instance, Text};

const MOST_LINE_BYTES: usize = 64 << 10;

/// A run of rows.
pub(super) struct Paragraph<'a> {
    pub rows: Vec<Line<'a>>,
    /// The lines between the run before and this one.
    pub above: Box<[Line<'a>]>,
    pub title: Option<&'a str>,
}

impl<'a> Paragraph<'a> {
    pub fn excerpts(&self) -> impl Iterator<Item = Excerpt<'a>> + Clone {
        self.rows.iter().map(|row| row.excerpt)
    }

    /// `config`, with the title and the place of this run.
    pub fn instance<C>(&self, config: C) -> Instance<C> {
        let mut instance = Instance::new(config).at(self.rows[0].excerpt.place());
        instance.title = self.title.map(str::to_owned);
        instance
    }

    pub fn width(&self) -> usize {
        self.rows[0].width as usize
    }

    pub fn above(&self, kind: Kind) -> Option<Excerpt<'a>> {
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
pub(super) fn split<'a>(
    text: &'a Text,
    alphabet: Alphabet<'_>,
    mend: &str,
) -> Result<Vec<Paragraph<'a>>, InputError> {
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
    if rows().all(|row| row.width as usize == side)
        && paragraphs[1..].iter().all(Paragraph::has_no_heading)
    {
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
