//! The `hanoi` puzzle.
