//! The ways in which a search can end without an answer.

use std::fmt;

/// Why a search could not run, or could not be trusted. Reaching a limit is not an error.
///
/// The messages are for people to read, and their wording may change in any release.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "cluster", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Error {
    /// The engine or heuristic needs something that the puzzle does not offer.
    #[error("{0}")]
    Unsupported(String),

    /// A setting is wrong, or names a file or folder that cannot be used.
    #[error("{0}")]
    Invalid(String),

    /// The puzzle broke one of the promises of the [`Puzzle`](crate::Puzzle) trait.
    #[error("the puzzle breaks its contract: {0}")]
    BrokenContract(String),

    /// The world outside failed, as with a full disk or a lost peer.
    #[error("{0}")]
    Environment(String),
}

impl Error {
    /// An [`Error::Unsupported`] with this message.
    pub fn unsupported(message: impl Into<String>) -> Self {
        Self::Unsupported(message.into())
    }

    /// An [`Error::Invalid`] with this message.
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::Invalid(message.into())
    }

    /// An [`Error::BrokenContract`] with this message.
    pub fn broken_contract(message: impl Into<String>) -> Self {
        Self::BrokenContract(message.into())
    }

    /// An [`Error::Environment`] with this message.
    pub fn environment(message: impl Into<String>) -> Self {
        Self::Environment(message.into())
    }
}

/// Why an engine returns early. `?` makes one from either cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "cluster", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Halt {
    /// A limit was reached, or the engine gave up.
    #[error("the search stopped: {0}")]
    Stopped(StopReason),
    /// The search failed.
    #[error(transparent)]
    Failed(#[from] Error),
}

impl Halt {
    /// Passes a failure on as an error, which a stop is not.
    pub(crate) fn stop_reason(self) -> Result<StopReason, Error> {
        match self {
            Self::Stopped(reason) => Ok(reason),
            Self::Failed(error) => Err(error),
        }
    }
}

impl From<StopReason> for Halt {
    fn from(reason: StopReason) -> Self {
        Self::Stopped(reason)
    }
}

/// Why a search stopped before an answer. It displays as the `reason` of a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "cluster", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum StopReason {
    /// The time limit was reached.
    Time,
    /// Going on would pass the memory limit.
    Memory,
    /// The node limit was reached.
    Nodes,
    /// The search was cancelled.
    Interrupted,
    /// The engine skips states by design, and ran out of the others.
    Incomplete,
    /// The depth limit was reached.
    Depth,
}

impl fmt::Display for StopReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Time => "time",
            Self::Memory => "memory",
            Self::Nodes => "nodes",
            Self::Interrupted => "interrupted",
            Self::Incomplete => "incomplete",
            Self::Depth => "depth",
        })
    }
}
