//! Replaying anyone's solution against the rules.
//!
//! ```
//! use puzzle_search::analysis::verify::{Validity, verify};
//! use puzzle_search::puzzles::hanoi::{Hanoi, HanoiConfig};
//!
//! let hanoi = Hanoi::new(&HanoiConfig::new(3, 3))?;
//! let report = puzzle_search::solve(&hanoi)?;
//! let moves = report.solution().unwrap().moves();
//!
//! assert!(verify(&hanoi, moves).is_valid());
//! assert_eq!(verify(&hanoi, &moves[..6]).validity, Validity::GoalNotReached);
//! assert_eq!(verify(&hanoi, &[moves[0], moves[0]]).validity, Validity::IllegalMove(1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use crate::puzzle::{Cost, Puzzle, move_cost};

/// How far some moves went, and whether they solve the puzzle.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[must_use]
pub struct Replay<S> {
    /// Whether the moves are a solution.
    pub validity: Validity,
    /// The start, and then the state after each legal move. Empty if the puzzle has no start.
    pub states: Vec<S>,
    /// What the legal moves cost.
    pub cost: Cost,
}

/// Whether some moves are a solution.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Validity {
    /// Every move is legal, and the last state is a goal.
    Valid,
    /// The move at this index, counted from 0, is the first that cannot be played.
    IllegalMove(usize),
    /// Every move is legal, but the last state is not a goal.
    GoalNotReached,
}

impl<S> Replay<S> {
    /// Whether the moves are a solution.
    pub fn is_valid(&self) -> bool {
        self.validity == Validity::Valid
    }
}

/// Plays `moves` from each of the puzzle's starts. It returns a valid replay if there is one, and
/// otherwise the one that went furthest.
pub fn verify<P: Puzzle>(puzzle: &P, moves: &[P::Move]) -> Replay<P::State> {
    let mut furthest = Replay {
        validity: Validity::GoalNotReached,
        states: Vec::new(),
        cost: 0,
    };
    for start in puzzle.starts() {
        let replay = verify_from(puzzle, start, moves);
        if replay.is_valid() {
            return replay;
        } else if replay.states.len() > furthest.states.len() {
            furthest = replay;
        }
    }
    furthest
}

/// Plays `moves` from `start`. Dead ends and pruning play no part: any legal move will do.
#[inline(never)]
pub fn verify_from<P: Puzzle>(puzzle: &P, start: P::State, moves: &[P::Move]) -> Replay<P::State> {
    let costs = puzzle.costs();
    let mut states = vec![start];
    let mut cost = 0;
    for (index, played) in moves.iter().enumerate() {
        let mut reached = None;
        puzzle.successors(&states[index], |legal, next| {
            if reached.is_none() && legal == *played {
                reached = Some(next);
            }
        });
        let Some(next) = reached else { break };
        // An equal move may cost more, as a push does after a longer walk.
        cost += move_cost(&costs, &states[index], played);
        states.push(next);
    }
    let legal = states.len() - 1;
    let validity = if legal < moves.len() {
        Validity::IllegalMove(legal)
    } else if puzzle.is_goal(&states[legal]) {
        Validity::Valid
    } else {
        Validity::GoalNotReached
    };
    Replay {
        validity,
        states,
        cost,
    }
}
