//! What the tests of Sokoban and sliding blocks share.

use puzzle_search::analysis::check::check;
use puzzle_search::analysis::verify::{Replay, verify};
use puzzle_search::engines::{AStar, Bae, Bfs, Bidirectional, DynEngine};
use puzzle_search::plugin::{BadMove, Presentation};
use puzzle_search::{Cost, Report, Search};

/// Reads a solution as `search verify` does.
pub fn replay<P: Presentation>(puzzle: &P, text: &str) -> Result<Replay<P::State>, BadMove> {
    let (start, mut moves) = (puzzle.starts().into_iter().next().unwrap(), Vec::new());
    puzzle.read_moves(&start, text, &mut moves)?;
    Ok(verify(puzzle, &moves))
}

/// The solution in the puzzle's notation, having made sure that it reads back at the same cost.
pub fn written<P: Presentation>(puzzle: &P, report: &Report<P>) -> Option<String> {
    let solution = report.solution()?;
    let words = puzzle.write_moves(solution.states(), solution.moves());
    let text = words.join(" ");
    let replay = replay(puzzle, &text).unwrap();
    assert!(replay.is_valid(), "{text}");
    assert_eq!(replay.cost, solution.cost(), "{text}");
    Some(text)
}

/// The least cost by the default engine, or `None` if the puzzle is proved unsolvable.
pub fn least_cost<P: Presentation>(puzzle: &P) -> Option<Cost> {
    let report = puzzle_search::solve(puzzle).unwrap();
    assert!(report.is_optimal() || report.is_unsolvable(), "{report:?}");
    written(puzzle, &report);
    report.cost()
}

/// Holds `puzzle` to every contract, and engines that use different capabilities to `expected`.
pub fn assert_sound<P: Presentation>(puzzle: &P, expected: Option<Cost>) {
    let board = puzzle.draw(&puzzle.starts().into_iter().next().unwrap());
    let report = check(puzzle);
    assert!(report.passed(), "{board}\n{report}");
    let engines: [&dyn DynEngine<P>; 4] = [&Bfs, &Bidirectional, &AStar, &Bae];
    // Breadth-first search finds the fewest moves, whatever they cost.
    for &engine in &engines[usize::from(puzzle.costs().is_some())..] {
        let report = Search::new().threads(1).solve(puzzle, engine).unwrap();
        assert_eq!(report.cost(), expected, "{}\n{board}", report.engine);
        written(puzzle, &report);
    }
}
