//! The program that `docs/writing-a-puzzle.md` ends with.

mod config;
mod shelf;

use puzzle_search::{CountingAllocator, cli::Program};

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

fn main() -> std::process::ExitCode {
    Program::new("shelf").puzzle::<config::ShelfConfig>().run()
}
