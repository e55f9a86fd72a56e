//! Doing with a file all that the program would, short of a search. The fuzzer uses this too.

use puzzle_search::plugin::{self, Host, Plugin, Presentation};
use puzzle_search::puzzles::{blocks, checkers, corners, hanoi, permutation, sokoban, tiles};

/// Reads `file` as each shipped puzzle, and `moves` as its notation. Returns how many accept it.
pub fn every_puzzle(file: &[u8], moves: &str) -> usize {
    let puzzles = [
        as_puzzle::<corners::CornersConfig>,
        as_puzzle::<checkers::CheckersConfig>,
        as_puzzle::<tiles::TilesConfig>,
        as_puzzle::<hanoi::HanoiConfig>,
        as_puzzle::<permutation::PermutationConfig>,
        as_puzzle::<sokoban::SokobanConfig>,
        as_puzzle::<blocks::BlocksConfig>,
    ];
    puzzles
        .iter()
        .filter(|accepts| accepts(file, moves))
        .count()
}

fn as_puzzle<C: Plugin>(file: &[u8], moves: &str) -> bool {
    let built = plugin::load::<C>(file).and_then(|instances| {
        let mut instances = instances.into_iter().take(4);
        instances.try_for_each(|instance| instance.config.build(FirstSteps(moves)))
    });
    if let Err(error) = &built {
        assert!(!error.message().is_empty());
    }
    built.is_ok()
}

struct FirstSteps<'a>(&'a str);

impl Host for FirstSteps<'_> {
    type Output = ();

    fn accept<P: Presentation>(self, puzzle: P) {
        for start in puzzle.starts().into_iter().take(2) {
            let _ = (
                puzzle.draw(&start),
                puzzle.picture(&start),
                puzzle.is_dead_end(&start),
            );
            let _ = puzzle.read_moves(&start, self.0, &mut Vec::new());
            let mut first = None;
            puzzle.successors(&start, |played, next| {
                first = first.take().or(Some((played, next)))
            });
            if let Some((played, next)) = first {
                let written = puzzle
                    .write_moves(&[start.clone(), next], &[played])
                    .concat();
                let mut read = Vec::new();
                assert_eq!(
                    puzzle.read_moves(&start, &written, &mut read),
                    Ok(()),
                    "{written}"
                );
                assert!(!read.is_empty(), "{written}");
            }
        }
    }
}
