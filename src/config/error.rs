//! What is wrong with an input, where, and how to mend it.

use std::fmt;
use std::ops::Range;

pub(super) type Result<T, E = InputError> = std::result::Result<T, E>;

/// What is wrong with a file or a config: the cause, the place and the mend.
///
/// ```
/// use puzzle_search::config::{InputError, Place};
///
/// let error = InputError::new("peg 7 does not exist")
///     .at(Place::field("start").index(2))
///     .help("pegs count from 1 to 4");
/// assert_eq!(error.to_string(), "start[2]: peg 7 does not exist; pegs count from 1 to 4");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InputError(Box<Details>);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Details {
    cause: String,
    mend: Option<String>,
    place: Option<Place>,
    location: Option<Location>,
}

/// A place, once it has been found in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Location {
    pub line: usize,
    pub column: usize,
    /// The line, unless it is too long to show, and the bytes of it that are wrong.
    pub text: Option<String>,
    pub bytes: Range<usize>,
}

impl InputError {
    /// An error with this cause, which reads best in lower case and with no full stop.
    pub fn new(cause: impl Into<String>) -> Self {
        Self(Box::new(Details {
            cause: cause.into(),
            ..Details::default()
        }))
    }

    /// Says where the fault is. A string names a field of the config.
    #[must_use]
    pub fn at(mut self, place: impl Into<Place>) -> Self {
        self.0.place = Some(place.into());
        self
    }

    /// Says how to mend the fault.
    #[must_use]
    pub fn help(mut self, mend: impl Into<String>) -> Self {
        self.0.mend = Some(mend.into());
        self
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.0.cause
    }

    /// How to mend it, if that is known.
    pub fn help_text(&self) -> Option<&str> {
        self.0.mend.as_deref()
    }

    /// Where it is, if that is known.
    pub fn place(&self) -> Option<&Place> {
        self.0.place.as_ref()
    }

    /// The line and the column, both counted from 1, of an error that came from loading a file.
    pub fn line_and_column(&self) -> Option<(usize, usize)> {
        self.location().map(|found| (found.line, found.column))
    }

    pub(crate) fn location(&self) -> Option<&Location> {
        self.0.location.as_ref()
    }

    /// The same fault in the value that a setting gives `field`, which has no place in the file.
    pub(super) fn in_setting(mut self, field: &str) -> Self {
        self.0.cause = format!("cannot set `{field}`: {}", self.0.cause);
        self.0.place = None;
        self
    }

    pub(super) fn located(mut self, location: Location) -> Self {
        self.0.location = Some(location);
        self
    }
}

/// An error about these bytes of the text.
pub(super) fn fault(cause: impl Into<String>, bytes: Range<usize>, mend: &str) -> InputError {
    InputError::new(cause).at(Place::in_text(bytes)).help(mend)
}

impl fmt::Display for InputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.line_and_column(), self.place()) {
            (Some((line, column)), _) => write!(f, "line {line}, column {column}: ")?,
            (None, Some(place)) if !place.path.is_empty() => write!(f, "{place}: ")?,
            (None, _) => {}
        }
        f.write_str(self.message())?;
        self.help_text()
            .map_or(Ok(()), |mend| write!(f, "; {mend}"))
    }
}

impl std::error::Error for InputError {}

/// Lets one function load a puzzle and solve it, with `?` after both.
///
/// ```
/// use puzzle_search::{Error, config::InputError};
///
/// let error = Error::from(InputError::new("there are no pegs"));
/// assert_eq!(error, Error::invalid("there are no pegs"));
/// ```
impl From<InputError> for crate::Error {
    fn from(error: InputError) -> Self {
        Self::invalid(error.to_string())
    }
}

/// Where something is: a path into a config, or a piece of plain text.
///
/// The loader turns it into a line and column. If the file leaves out what the path names, the
/// error points at the nearest thing around it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Place {
    pub(super) path: Vec<Step>,
    /// Bytes of the string that the path leads to.
    pub(super) within: Option<Range<usize>>,
    /// Bytes of the whole text. These win over the path.
    pub(super) bytes: Option<Range<usize>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Step {
    Key(String),
    Index(usize),
}

impl Place {
    /// A field of the config.
    pub fn field(name: impl Into<String>) -> Self {
        Self::default().key(name)
    }

    /// An item of the list that is here, counting from 0.
    #[must_use]
    pub fn index(mut self, index: usize) -> Self {
        self.path.push(Step::Index(index));
        self
    }

    /// An entry of the map, or a field of the struct, that is here.
    #[must_use]
    pub fn key(mut self, key: impl Into<String>) -> Self {
        self.path.push(Step::Key(key.into()));
        self
    }

    /// These bytes of the string that is here.
    pub(super) fn slice(mut self, bytes: Range<usize>) -> Self {
        self.within = Some(bytes);
        self
    }

    pub(super) fn in_text(bytes: Range<usize>) -> Self {
        Self {
            bytes: Some(bytes),
            ..Self::default()
        }
    }
}

impl From<&str> for Place {
    fn from(field: &str) -> Self {
        Self::field(field)
    }
}

/// The path alone, as in `moves.flip2[0]`.
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (depth, step) in self.path.iter().enumerate() {
            match step {
                Step::Key(key) if depth == 0 => f.write_str(key)?,
                Step::Key(key) => write!(f, ".{key}")?,
                Step::Index(index) => write!(f, "[{index}]")?,
            }
        }
        Ok(())
    }
}
