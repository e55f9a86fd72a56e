//! The whole program, for one puzzle and with one more engine.

mod deepening;
mod knight;

fn main() -> std::process::ExitCode {
    puzzle_search::cli::Program::new("outside")
        .puzzle::<knight::Knight>()
        .engine(deepening::Deepening)
        .run()
}
