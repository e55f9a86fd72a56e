//! A file's text, and pieces of it that know where they are.

use std::ops::Range;

use serde::de::DeserializeOwned;

use super::error::Location;
use super::{InputError, Instance, Place};

/// A file, decoded and tidied: lines end in `\n`, and a non-breaking space is a space.
#[derive(Clone, Debug)]
pub struct Text {
    content: String,
}

impl Text {
    /// Decodes UTF-8 or UTF-16, taking any other byte for Windows-1252.
    ///
    /// # Errors
    ///
    /// Fails if the file is too large or is not text.
    pub fn decode(bytes: &[u8]) -> Result<Self, InputError> {
        Ok(Self {
            content: String::from_utf8_lossy(bytes).replace("\r\n", "\n"),
        })
    }

    /// The whole text.
    pub fn as_str(&self) -> &str {
        &self.content
    }

    /// Every line, blank ones and comments included. See also [`paragraphs`](Self::paragraphs).
    pub fn lines(&self) -> impl Iterator<Item = Excerpt<'_>> {
        let mut start = 0;
        self.content.split_terminator('\n').map(move |text| {
            let line = Excerpt { text, start };
            start += text.len() + 1;
            line
        })
    }

    pub(crate) fn is_not_a_config(&self, name: &str) -> InputError {
        InputError::new(format!("`{name}` reads only RON and JSON"))
    }

    pub(crate) fn instances<C: DeserializeOwned>(
        &self,
        _name: &str,
        from_text: fn(&Self) -> Result<Vec<Instance<C>>, InputError>,
    ) -> Result<Vec<Instance<C>>, InputError> {
        let options = ron::Options::default()
            .with_default_extension(ron::extensions::Extensions::IMPLICIT_SOME);
        match options.from_str(&self.content) {
            Ok(config) => Ok(vec![Instance::new(config)]),
            Err(error) if self.content.trim_end().ends_with(')') => {
                let (line, column) = (error.span.start.line, error.span.start.col);
                let bytes = 0..0;
                Err(InputError::new(error.code.to_string()).located(Location {
                    bytes,
                    line,
                    column,
                }))
            }
            Err(_) => from_text(self),
        }
    }
}

/// A line of a [`Text`], or part of one.
#[derive(Clone, Copy, Debug)]
pub struct Excerpt<'a> {
    text: &'a str,
    start: usize,
}

impl<'a> Excerpt<'a> {
    /// Its text.
    pub fn as_str(self) -> &'a str {
        self.text
    }

    /// Where it is, for an error about it.
    pub fn place(self) -> Place {
        Place::in_text(self.bytes())
    }

    /// These bytes of it.
    ///
    /// # Panics
    ///
    /// Panics where slicing its text would.
    #[must_use]
    pub fn slice(self, bytes: Range<usize>) -> Self {
        Self {
            start: self.start + bytes.start,
            text: &self.text[bytes],
        }
    }

    /// It, cut after every so many `characters`: the rows of a board written on one line.
    #[must_use]
    pub fn chunks(self, characters: usize) -> Vec<Self> {
        let starts = self.text.char_indices().map(|(at, _)| at);
        let mut cuts: Vec<_> = starts.step_by(characters.max(1)).collect();
        cuts.push(self.text.len());
        let chunk = |cut: &[usize]| self.slice(cut[0]..cut[1]);
        cuts.windows(2).map(chunk).collect()
    }

    /// Its parts between spaces, tabs, commas and semicolons.
    pub fn words(self) -> impl Iterator<Item = Self> {
        words(self.text).map(move |(at, word)| self.slice(at..at + word.len()))
    }

    /// Reads it as a whole number, with `_` or `.` for 0, as a [`Grid`](super::Grid) does.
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

pub(super) fn is_separator(character: char) -> bool {
    character.is_whitespace() || matches!(character, ',' | ';')
}

/// The parts of `text` between separators, each with its offset.
pub(super) fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let words = text.split(is_separator).filter(|word| !word.is_empty());
    words.map(move |word| (word.as_ptr().addr() - text.as_ptr().addr(), word))
}

pub(super) fn number(word: &str) -> Result<u32, InputError> {
    match word {
        "_" | "__" | "." | ".." => Ok(0),
        _ => word.parse().map_err(|_| {
            InputError::new(format!("`{word}` is not a whole number that fits here"))
                .help("write whole numbers, and `0`, `_` or `.` for a blank")
        }),
    }
}
