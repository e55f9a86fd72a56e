//! The `search` program: the library's command line, with the shipped puzzles.

use std::process::ExitCode;

use puzzle_search::CountingAllocator;
use puzzle_search::cli::Program;
use puzzle_search::puzzles::{blocks, checkers, corners, hanoi, permutation, sokoban, tiles};

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

fn main() -> ExitCode {
    Program::new("search")
        .puzzle::<corners::CornersConfig>()
        .puzzle::<checkers::CheckersConfig>()
        .puzzle::<tiles::TilesConfig>()
        .puzzle::<hanoi::HanoiConfig>()
        .puzzle::<permutation::PermutationConfig>()
        .puzzle::<sokoban::SokobanConfig>()
        .puzzle::<blocks::BlocksConfig>()
        .run()
}
