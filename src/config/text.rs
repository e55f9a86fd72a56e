//! A file's text: where its lines are, which format it is in, and where a place falls in it.

use serde::de::DeserializeOwned;

use super::error::Location;
use super::structured::{self, Document, Names};
use super::{Excerpt, InputError, Instance, Place, decode, limits};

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
    /// Fails if the file is not text, or has more than 16 MiB or 500,000 lines.
    pub fn decode(bytes: &[u8]) -> Result<Self, InputError> {
        decode::decode(bytes).map(|content| Self { content })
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

    /// The configs in the text: through serde if it is RON or JSON, and else through `from_text`.
    pub(crate) fn instances<C: DeserializeOwned>(
        &self,
        name: &'static str,
        from_text: fn(&Self) -> Result<Vec<Instance<C>>, InputError>,
    ) -> Result<Vec<Instance<C>>, InputError> {
        let names = Names::of::<C>(name);
        // The first field is taken to be the board, which a line may well announce.
        let settings = names.fields.get(1..).unwrap_or_default();
        let instances = self.document().and_then(|document| match document {
            Some(document) => document.instances(names),
            None => from_text(self).and_then(|instances| {
                super::plain::check_sets_no_field(self, name, settings).map(|()| instances)
            }),
        });
        match instances {
            Ok(instances) if instances.is_empty() => Err(holds_nothing()),
            Ok(instances) => Ok(instances),
            Err(error) => Err(self.locate(error, &Place::default())),
        }
    }

    /// The puzzle that the text names, if it names one.
    #[cfg(feature = "cli")]
    pub(crate) fn puzzle_name(&self) -> Result<Option<Excerpt<'_>>, InputError> {
        Ok(self.document()?.and_then(|document| document.name()))
    }

    /// What the text says, whatever its comments and blank lines.
    #[cfg(feature = "cli")]
    pub(crate) fn gist(&self) -> String {
        match self.document() {
            Ok(Some(document)) => document.gist(),
            _ => super::plain::gist(self),
        }
    }

    /// Finds the line and column of an error about the instance that is at `instance`.
    pub(crate) fn locate(&self, error: InputError, instance: &Place) -> InputError {
        let place = error.place().unwrap_or(instance);
        let bytes = place.bytes.clone().or_else(|| {
            let around = instance.bytes.clone()?;
            let is_structured = structured::opening(self).is_some();
            Some(if is_structured {
                structured::find(&self.content, around, place)
            } else {
                around
            })
        });
        // A plug-in may have taken its place from some other text.
        let Some(bytes) = bytes.filter(|bytes| self.content.get(bytes.clone()).is_some()) else {
            return error;
        };
        let before = &self.content[..bytes.start];
        let line_start = before.rfind('\n').map_or(0, |end| end + 1);
        error.located(Location {
            bytes,
            line: before.matches('\n').count() + 1,
            column: before[line_start..].chars().count() + 1,
        })
    }

    /// The error of a puzzle that has no plain text.
    pub(crate) fn is_not_a_config(&self, name: &str) -> InputError {
        let first = super::plain::significant_lines(self).next();
        InputError::new(format!("`{name}` reads RON or JSON, and this is neither"))
            .at(first.map(Excerpt::place).unwrap_or_default())
            .help(format!("write `{name}(field: value, …)`"))
    }

    /// The RON or JSON in the text, or `None` if it is plain text within the limits.
    fn document(&self) -> Result<Option<Document<'_>>, InputError> {
        if let Some(start) = structured::opening(self) {
            return Document::scan(&self.content, start).map(Some);
        }
        if super::plain::significant_lines(self).next().is_none() {
            return Err(holds_nothing());
        }
        match self
            .lines()
            .find(|line| line.text.len() > limits::PLAIN_LINE_BYTES)
        {
            Some(long) => {
                let limit = limits::PLAIN_LINE_BYTES >> 10;
                Err(
                    InputError::new(format!("the line is longer than the limit of {limit} KiB"))
                        .at(long.place())
                        .help("put each row on a line of its own"),
                )
            }
            None => Ok(None),
        }
    }
}

fn holds_nothing() -> InputError {
    InputError::new("the file is empty, or holds only comments")
        .help("put a board or a config in it")
}
