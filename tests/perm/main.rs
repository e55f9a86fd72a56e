//! Counting solutions, comparing engines, and the `permutation` puzzle.

mod compare;
mod count;
mod graphs;
mod permutation;
