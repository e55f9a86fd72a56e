//! A file's text, and the pieces of it that know where they are.

use std::ops::Range;

use super::error::{Location, Step};
use super::prose::{BARS, is_comment};
use super::spelling::{quoted, same_name};
use super::{InputError, Place, Setting, decode, structured};

/// A longer line, such as a whole file of JSON, is pointed at but not shown.
const LONGEST_QUOTE: usize = 4000;

/// A file, decoded and tidied: lines end in `\n`, and a non-breaking space is a space.
///
/// The strings and characters of RON and JSON are not tidied, but for their line ends.
#[derive(Clone, Debug)]
pub struct Text {
    content: String,
    /// Where its RON or JSON begins, or `None` if it is plain text.
    pub(super) opening: Option<usize>,
    /// Plain text before it was tidied, if that changed it. It may yet prove to be one RON value.
    pub(super) typed: Option<String>,
    pub(super) settings: Vec<Setting>,
}

impl Text {
    /// Decodes a file in the encoding that its byte-order mark gives, or else in the likeliest.
    ///
    /// # Errors
    ///
    /// Fails if the file is not text, or has more than 16 MiB or 500,000 lines.
    pub fn decode(bytes: &[u8]) -> Result<Self, InputError> {
        let (typed, mut content) = decode::decode(bytes)?;
        let opening = structured::opening(&content);
        let mut typed = Some(typed).filter(|typed| *typed != content);
        if let Some(start) = opening
            && let Some(typed) = typed.take()
        {
            content = structured::with_exact_literals(&content, start, &typed);
        }
        Ok(Self {
            content,
            opening,
            typed,
            settings: Vec::new(),
        })
    }

    /// Sets these fields on every instance that is read from it. Of two for one field, the last wins.
    #[must_use]
    pub fn with_settings(mut self, settings: &[Setting]) -> Self {
        self.settings.extend_from_slice(settings);
        self
    }

    /// The whole text.
    pub fn as_str(&self) -> &str {
        &self.content
    }

    /// These bytes of it, or `None` if they pass its end or split a character.
    pub fn get(&self, bytes: Range<usize>) -> Option<Excerpt<'_>> {
        Excerpt::whole(&self.content).get(bytes)
    }

    /// Every line, blank ones and comments included. See also [`paragraphs`](Self::paragraphs).
    pub fn lines(&self) -> impl Iterator<Item = Excerpt<'_>> {
        let whole = Excerpt::whole(&self.content);
        let lines = self.content.split_terminator('\n');
        lines.map(move |line| whole.part(line))
    }

    /// The lines that are neither blank nor, whatever the puzzle, comments.
    pub(super) fn significant_lines(&self) -> impl Iterator<Item = Excerpt<'_>> {
        self.lines().filter(|line| {
            let line = line.text.trim_start();
            // In some puzzles a `#` is a wall.
            !line.is_empty() && (line.starts_with('#') || !is_comment(line))
        })
    }

    /// Whether a setting gives `field`, which may decide what the text leaves open.
    pub fn is_set(&self, field: &str) -> bool {
        self.settings.iter().any(|it| same_name(it.field(), field))
    }

    /// Finds the line and column of an error from [`Plugin::build`](crate::plugin::Plugin::build),
    /// given the place of the instance that was being built.
    pub fn locate(&self, error: InputError, instance: &Place) -> InputError {
        let place = error.place().unwrap_or(instance);
        if let Some(Step::Key(field)) = place.path.first().cloned()
            && self.is_set(&field)
        {
            return error.in_setting(&field);
        }
        let bytes = place.bytes.clone().or_else(|| {
            let around = instance.bytes.clone()?;
            let find = |_| structured::locate(&self.content, around.clone(), place);
            self.opening.and_then(find).or(Some(around))
        });
        // A plug-in may have taken its place from some other text.
        let Some(bytes) = bytes.filter(|bytes| self.content.get(bytes.clone()).is_some()) else {
            return error;
        };
        let before = &self.content[..bytes.start];
        let line_start = before.rfind('\n').map_or(0, |end| end + 1);
        let line = self.content[line_start..].lines().next().unwrap_or("");
        error.located(Location {
            line: before.matches('\n').count() + 1,
            column: before[line_start..].chars().count() + 1,
            text: (line.len() <= LONGEST_QUOTE).then(|| line.to_owned()),
            bytes: bytes.start - line_start..(bytes.end - line_start).min(line.len()),
        })
    }

    /// The error of a puzzle that has no plain text.
    pub(crate) fn is_not_a_config(&self, name: &str) -> InputError {
        let first = self.significant_lines().next();
        InputError::new(format!("`{name}` reads RON or JSON, and this is neither"))
            .at(first.map(Excerpt::place).unwrap_or_default())
            .help(format!("write `{name}(field: value, …)`"))
    }
}

/// A line of a [`Text`], or part of one.
#[derive(Clone, Copy, Debug)]
pub struct Excerpt<'a> {
    pub(super) text: &'a str,
    pub(super) start: usize,
}

impl<'a> Excerpt<'a> {
    pub(super) fn whole(text: &'a str) -> Self {
        Self { text, start: 0 }
    }

    /// Its text.
    pub fn as_str(self) -> &'a str {
        self.text
    }

    /// Where it is, for an error about it.
    pub fn place(self) -> Place {
        Place::in_text(self.bytes())
    }

    /// How many bytes of the text come before it.
    pub fn offset(self) -> usize {
        self.start
    }

    /// These bytes of it, or `None` if they pass its end or split a character.
    pub fn get(self, bytes: Range<usize>) -> Option<Self> {
        self.text.get(bytes).map(|text| self.part(text))
    }

    /// The excerpt of `text`, which must be borrowed from its own.
    pub(super) fn part(self, text: &'a str) -> Self {
        let start = self.start + (text.as_ptr().addr() - self.text.as_ptr().addr());
        Self { text, start }
    }

    /// It, cut after every so many `characters`: the rows of a board written on one line.
    #[must_use]
    pub fn chunks(self, characters: usize) -> Vec<Self> {
        let starts = self.text.char_indices().map(|(at, _)| at);
        let mut cuts: Vec<_> = starts.step_by(characters.max(1)).collect();
        cuts.push(self.text.len());
        let chunk = |cut: &[usize]| self.part(&self.text[cut[0]..cut[1]]);
        cuts.windows(2).map(chunk).collect()
    }

    /// Its parts between spaces, tabs, commas, semicolons and the bars of a table.
    pub fn words(self) -> impl Iterator<Item = Self> {
        words(self.text).map(move |word| self.part(word))
    }

    /// Reads it as a whole number, with `_`, `.` or `x` for 0, as a [`Grid`](super::Grid) does.
    ///
    /// # Errors
    ///
    /// Fails, with its place, if it is anything else.
    pub fn number(self) -> Result<u32, InputError> {
        number(self.text).map_err(|error| error.at(self.place()))
    }

    pub(super) fn bytes(self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }
}

pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_separator = |c: char| c.is_whitespace() || c == ',' || c == ';' || BARS.contains(&c);
    text.split(is_separator).filter(|word| !word.is_empty())
}

/// Refuses `1 2; 3 0` and `"1 2", "3 0"`, where a line holds more than one row.
pub(super) fn check_is_one_row(text: &str) -> Result<(), InputError> {
    let numbers = |part| words(part).filter(|word| number(word).is_ok()).count();
    let lists = text.split([';', '"']).filter(|&part| numbers(part) > 1);
    if lists.count() < 2 {
        return Ok(());
    }
    Err(InputError::new("this line holds several rows").help("put each row on a line of its own"))
}

pub(super) fn number(word: &str) -> Result<u32, InputError> {
    if matches!(word, "_" | "__" | "." | ".." | "x" | "X") {
        return Ok(0);
    }
    let digits = word.strip_suffix(".0").unwrap_or(word);
    digits.parse().map_err(|_| {
        let fault = match word.bytes().all(|byte| byte.is_ascii_digit()) {
            true => "too large",
            false => "not a whole number",
        };
        let mend = match word.contains(['[', ']']) {
            true => "leave out the brackets, and put each row on a line of its own",
            false => "write whole numbers, and `0`, `_`, `.` or `x` for a blank",
        };
        InputError::new(format!("{} is {fault}", quoted(word))).help(mend)
    })
}
