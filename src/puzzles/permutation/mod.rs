//! The `permutation` puzzle.
