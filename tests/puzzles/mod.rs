//! Sokoban, sliding blocks, permutations, the tutorial's puzzle, and every ready board.

mod blocks;
mod boards;
mod permutation;
mod sokoban;
mod support;
mod tutorial;
