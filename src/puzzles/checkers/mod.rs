//! The `checkers` puzzle.
