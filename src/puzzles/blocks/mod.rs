//! The `blocks` puzzle.
