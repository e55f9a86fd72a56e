//! Errors as serde raises them, which learn their place on the way out of the tree.

use std::fmt::Display;
use std::ops::Range;

use serde::de::{Error, Expected, Unexpected};

use super::tree::Node;
use crate::config::spelling::{quoted, suggest};
use crate::config::{InputError, Place};

pub(super) type Result<T, E = DataError> = std::result::Result<T, E>;

pub(super) fn fault(cause: impl Display, bytes: Range<usize>, mend: impl Display) -> InputError {
    let error = InputError::new(cause.to_string()).help(mend.to_string());
    error.at(Place::in_text(bytes))
}

/// Each is displayed as `cause; mend`, as an [`InputError`] is.
#[derive(Debug, thiserror::Error)]
pub(super) enum DataError {
    /// What should stand in place of the value.
    #[error("expected {0}")]
    Expected(String),
    #[error("the field `{0}` is missing; add `{0}`")]
    Missing(&'static str),
    #[error("the field `{0}` is repeated; remove one of them")]
    Repeated(&'static str),
    #[error("{0}")]
    Other(String),
    #[error("{0}")]
    Placed(InputError),
}

pub(super) fn expected(what_and_mend: &str) -> DataError {
    DataError::Expected(what_and_mend.to_owned())
}

impl DataError {
    /// Blames `node`, unless something inside it already has the blame.
    pub fn at(self, node: &Node<'_>) -> Self {
        let mut error = match self {
            Self::Missing(_) => self.about(&Node::leaf(")", node.bytes().end.saturating_sub(1))),
            _ => self.about(node),
        };
        if node.is_setting && error.place().is_some() {
            error = error.in_setting(node.key.as_deref().unwrap_or(node).text);
        }
        Self::Placed(error)
    }

    pub fn about(self, node: &Node<'_>) -> InputError {
        let (message, found) = (self.to_string(), node.first_token());
        let (cause, mend) = message.split_once("; ").unwrap_or((&message, "correct it"));
        let cause = match self {
            Self::Placed(error) => return error,
            Self::Expected(_) => &format!("{cause}, but found {}", quoted(found)),
            _ => cause,
        };
        fault(cause, node.start..node.start + found.len(), mend)
    }
}

impl Error for DataError {
    fn custom<T: Display>(message: T) -> Self {
        Self::Other(message.to_string())
    }

    fn invalid_type(found: Unexpected<'_>, what: &dyn Expected) -> Self {
        Self::invalid_value(found, what)
    }

    fn invalid_value(_: Unexpected<'_>, what: &dyn Expected) -> Self {
        Self::Expected(format!("{what}; write {what}"))
    }

    fn unknown_variant(name: &str, known: &'static [&'static str]) -> Self {
        let (name, mend) = (quoted(name), suggest(name, known));
        Self::Other(format!("unknown value {name}; {mend}"))
    }

    fn unknown_field(name: &str, known: &'static [&'static str]) -> Self {
        let (name, mend) = (quoted(name), suggest(name, known));
        Self::Other(format!("unknown field {name}; {mend}"))
    }

    fn missing_field(field: &'static str) -> Self {
        Self::Missing(field)
    }

    fn duplicate_field(field: &'static str) -> Self {
        Self::Repeated(field)
    }
}

impl From<ron::Error> for DataError {
    fn from(error: ron::Error) -> Self {
        match error {
            ron::Error::InvalidValueForType { expected, .. } => Self::Expected(expected),
            other => Self::custom(other),
        }
    }
}
