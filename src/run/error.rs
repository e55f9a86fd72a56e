//! The ways in which a search can fail to give an outcome.

use super::StopReason;

/// Why a search could not run, or could not be trusted. Reaching a limit is not an error.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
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

/// Why an engine returns early. `?` makes one from either cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Halt {
    /// A limit was reached, or the engine gave up.
    #[error("the search stopped: {0}")]
    Stopped(StopReason),
    /// The search failed.
    #[error(transparent)]
    Failed(#[from] Error),
}

impl From<StopReason> for Halt {
    fn from(reason: StopReason) -> Self {
        Self::Stopped(reason)
    }
}
