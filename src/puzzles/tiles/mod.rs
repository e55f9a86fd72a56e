//! The `tiles` puzzle.
