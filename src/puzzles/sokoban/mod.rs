//! The `sokoban` puzzle.
