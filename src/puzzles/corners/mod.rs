//! The `corners` puzzle.
