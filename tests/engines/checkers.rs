//! Checkers against a naive solver, and on boards that only the Euler test can answer.

use fastrand::Rng;
use puzzle_search::engines::*;
use puzzle_search::puzzles::checkers::{Checkers, CheckersConfig};
use puzzle_search::{Cost, Report, Search, StopReason};

use crate::engines::every_engine;

type Board = Vec<Vec<u8>>;

const DIAGONALS: [(isize, isize); 4] = [(-1, -1), (-1, 1), (1, -1), (1, 1)];

fn checkers(board: &Board) -> Checkers {
    Checkers::new(&CheckersConfig::new(
        board.iter().map(|row| String::from_utf8_lossy(row)),
    ))
    .unwrap()
}

/// Tries every sequence of jumps, for a king that has been lifted off the board.
fn can_capture_all(board: &mut Board, row: isize, column: isize) -> bool {
    let jump = |(down, right): (isize, isize)| {
        let at = |steps: isize| {
            board
                .get((row + steps * down) as usize)?
                .get((column + steps * right) as usize)
                .copied()
        };
        if (at(1), at(2)) != (Some(b'W'), Some(b'.')) {
            return false;
        }
        let mut after = board.clone();
        after[(row + down) as usize][(column + right) as usize] = b'.';
        can_capture_all(&mut after, row + 2 * down, column + 2 * right)
    };
    !board.concat().contains(&b'W') || DIAGONALS.into_iter().any(jump)
}

/// For each king, its number of jumps if it can capture everything.
fn naive(board: &Board) -> Vec<Option<Cost>> {
    let (squares, width) = (board.concat(), board[0].len());
    let whites = squares.iter().filter(|&&square| square == b'W').count() as Cost;
    let kings = (0..squares.len()).filter(|&square| squares[square] == b'B');
    let jumps = |king: usize| {
        let mut lifted = board.clone();
        lifted[king / width][king % width] = b'.';
        can_capture_all(
            &mut lifted,
            (king / width) as isize,
            (king % width) as isize,
        )
        .then_some(whites)
    };
    kings.map(jumps).collect()
}

/// A king's random walk lays the white pieces, so that many boards can be won; then a few more
/// pieces of either colour may spoil it.
fn random_board(rng: &mut Rng) -> Board {
    let (height, width) = (rng.usize(1..=9), rng.usize(1..=9));
    let mut board = vec![vec![b'.'; width]; height];
    let (mut row, mut column) = (rng.usize(..height), rng.usize(..width));
    board[row][column] = b'B';
    for _ in 0..rng.usize(..30) {
        let (down, right) = DIAGONALS[rng.usize(..4)];
        let to = (
            row.wrapping_add_signed(2 * down),
            column.wrapping_add_signed(2 * right),
        );
        if to.0 < height && to.1 < width && board[row.midpoint(to.0)][column.midpoint(to.1)] == b'.'
        {
            board[row.midpoint(to.0)][column.midpoint(to.1)] = b'W';
            (row, column) = to;
        }
    }
    for _ in 0..rng.usize(..4) {
        board[rng.usize(..height)][rng.usize(..width)] = *rng.choice(b"BBW").unwrap();
    }
    board
}

/// Every piece that a king on the top row could jump, on a board of even side.
fn full_board(side: usize) -> Board {
    let square = |row, column| match (row, column) {
        (0, 2) => b'B',
        _ if row % 2 == 1 && column % 2 == 1 && row.max(column) < side - 1 => b'W',
        _ => b'.',
    };
    (0..side)
        .map(|row: usize| (0..side).map(|column| square(row, column)).collect())
        .collect()
}

#[test]
fn every_engine_finds_the_same_kings_as_a_naive_solver() {
    let mut wins = 0;
    for seed in 0..3000 {
        let board = random_board(&mut Rng::with_seed(seed));
        let expected = naive(&board);
        wins += expected.iter().filter(|jumps| **jumps > Some(3)).count();
        for engine in every_engine() {
            let reports = Search::new()
                .solve_each(&checkers(&board), &*engine)
                .unwrap();
            assert_eq!(
                Vec::from_iter(reports.iter().map(Report::cost)),
                expected,
                "seed {seed}"
            );
            assert!(reports.iter().all(|report| report.stop_reason().is_none()));
        }
    }
    assert!(wins > 50);
}

#[test]
fn a_king_may_land_on_the_square_it_left() {
    let rows = ["..B..", ".W.W.", ".....", ".W.W.", "....."];
    let checkers = Checkers::new(&CheckersConfig::new(rows)).unwrap();
    assert_eq!(puzzle_search::solve(&checkers).unwrap().cost(), Some(4));
}

#[test]
fn guided_engines_walk_straight_through_full_boards() {
    for (side, pieces) in [(26, 144), (82, 1600)] {
        for engine in [&Auto as &dyn DynEngine<_>, &Ida, &AStar] {
            let report = Search::new()
                .solve(&checkers(&full_board(side)), engine)
                .unwrap();
            assert_eq!(
                (report.cost(), report.stats.expanded),
                (Some(pieces), pieces)
            );
        }
    }
}

#[test]
fn blind_engines_stop_at_a_limit_on_a_full_board() {
    for engine in [&Bfs as &dyn DynEngine<_>, &Bidirectional] {
        let report = Search::new()
            .node_limit(5_000)
            .solve(&checkers(&full_board(26)), engine);
        assert_eq!(report.unwrap().stop_reason(), Some(StopReason::Nodes));
    }
}
