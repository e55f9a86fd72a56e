//! Pointing into a config without holding its text.

use std::fmt;
use std::ops::Range;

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
    #[must_use]
    pub fn slice(mut self, bytes: Range<usize>) -> Self {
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
