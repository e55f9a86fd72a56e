//! Gathering rows into runs, and giving each run its title.

use super::lines::{Alphabet, Kind, Line};
use crate::config::prose::is_comment;
use crate::config::{Excerpt, InputError, Instance, Place, Text, limits};

/// A run of rows.
pub(super) struct Paragraph<'a> {
    pub rows: Vec<Line<'a>>,
    /// The lines between the run before and this one.
    pub above: Box<[Line<'a>]>,
    pub title: Option<&'a str>,
}

impl<'a> Paragraph<'a> {
    pub fn into_instance(self) -> Instance<Vec<Excerpt<'a>>> {
        self.instance(self.rows.iter().map(|row| row.excerpt).collect())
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
        let mut nearest_first = self.above.iter().rev();
        nearest_first
            .find(|line| line.kind == kind)
            .map(|line| line.excerpt)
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
    alphabet: &Alphabet<'_>,
    mend: &str,
) -> Result<Vec<Paragraph<'a>>, InputError> {
    if let Some(long) = text
        .lines()
        .find(|line| line.text.len() > limits::PLAIN_LINE_BYTES)
    {
        let limit = limits::PLAIN_LINE_BYTES >> 10;
        return Err(
            InputError::new(format!("the line is longer than the limit of {limit} KiB"))
                .at(long.place())
                .help("put each row on a line of its own"),
        );
    }
    let lines = alphabet.judge(text);
    let is_double_spaced = !lines
        .windows(2)
        .any(|pair| pair.iter().all(|line| line.kind == Kind::Row));
    let mut paragraphs: Vec<Paragraph<'_>> = Vec::new();
    let mut gap: Vec<Line<'_>> = Vec::new();
    for line in lines {
        // A file may hold so many short runs that their spare room would fill the memory.
        if let Some(last) = paragraphs
            .last_mut()
            .filter(|_| line.kind != Kind::Row && !is_double_spaced)
        {
            last.rows.shrink_to_fit();
        }
        let is_joined = match gap.as_slice() {
            [] => true,
            [only] => is_double_spaced && only.kind == Kind::Blank,
            _ => false,
        };
        match paragraphs.last_mut() {
            _ if line.kind != Kind::Row => gap.push(line),
            Some(last) if is_joined => {
                gap.clear();
                last.rows.push(line);
            }
            _ => paragraphs.push(Paragraph {
                rows: vec![line],
                above: gap.drain(..).as_slice().into(),
                title: None,
            }),
        }
    }
    if paragraphs.is_empty() {
        let first = text.significant_lines().next();
        let place = first.map_or_else(Place::default, Excerpt::place);
        return Err(InputError::new("no line is a row of this puzzle")
            .at(place)
            .help(mend));
    }
    mend_square(&mut paragraphs);
    give_titles(&mut paragraphs, &gap);
    Ok(paragraphs)
}

/// Joins the runs if together they are one square board, with gaps in it.
fn mend_square(paragraphs: &mut Vec<Paragraph<'_>>) {
    let rows = || paragraphs.iter().flat_map(|paragraph| &paragraph.rows);
    let side = rows().count();
    if rows().all(|row| row.width as usize == side)
        && paragraphs[1..].iter().all(Paragraph::has_no_heading)
    {
        let rest: Vec<_> = paragraphs
            .drain(1..)
            .flat_map(|paragraph| paragraph.rows)
            .collect();
        paragraphs[0].rows.extend(rest);
    }
}

/// A title stands above its board, or else, throughout the file, right under it.
fn give_titles<'a>(paragraphs: &mut [Paragraph<'a>], tail: &[Line<'a>]) {
    let words = |line: &Line<'a>| {
        let words = line
            .excerpt
            .text
            .trim()
            .trim_start_matches([';', '#', '%', '/'])
            .trim();
        let has_words = words.contains(char::is_alphanumeric) && !words.starts_with("```");
        (line.kind == Kind::Prose && has_words).then_some(words)
    };
    let under = |gap: &[Line<'a>]| {
        let mut attached = gap
            .iter()
            .take_while(|line| line.kind == Kind::Prose)
            .filter_map(words);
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
            above
                .clone()
                .find_map(labelled_title)
                .or_else(|| above.next())
        };
    }
}

/// The title in a line such as `Title: Original 1`.
fn labelled_title(line: &str) -> Option<&str> {
    let (label, title) = line.split_once(':')?;
    label.eq_ignore_ascii_case("title").then(|| title.trim())
}
