//! Replaying moves.

use std::cell::Cell;

use puzzle_search::analysis::verify::{Validity, verify};
use puzzle_search::{Costs, Puzzle};

thread_local! {
    static MOVES_PRICED: Cell<usize> = const { Cell::new(0) };
}

/// From 1 or 5, reach 12 by adding a divisor, which is also the cost.
struct Divisors;

impl Puzzle for Divisors {
    type State = u32;
    type Move = u32;

    fn starts(&self) -> impl IntoIterator<Item = u32> {
        [1, 5]
    }
    fn successors(&self, &n: &u32, mut visit: impl FnMut(u32, u32)) {
        (1..=n).filter(|d| n % d == 0).for_each(|d| visit(d, n + d));
    }
    fn is_goal(&self, &n: &u32) -> bool {
        n == 12
    }
    fn costs(&self) -> Option<impl Costs<u32, u32>> {
        Some(|_: &u32, added: &u32| {
            MOVES_PRICED.set(MOVES_PRICED.get() + 1);
            *added
        })
    }
}

#[test]
fn a_solution_from_any_start_is_valid() {
    let replay = verify(&Divisors, &[1, 6]);
    assert!(replay.is_valid());
    assert_eq!((replay.states, replay.cost), (vec![5, 6, 12], 7));
}

#[test]
fn only_the_moves_played_are_priced_and_no_start_is_tried_after_a_valid_one() {
    MOVES_PRICED.set(0);
    assert_eq!(verify(&Divisors, &[1, 2, 4, 4]).states, [1, 2, 4, 8, 12]);
    assert_eq!(MOVES_PRICED.get(), 4);
}

#[test]
fn the_first_illegal_move_is_named_from_the_start_that_goes_furthest() {
    let replay = verify(&Divisors, &[1, 1, 3, 4, 5]);
    assert_eq!(replay.validity, Validity::IllegalMove(3));
    assert_eq!(replay.states, [1, 2, 3, 6]);
}

#[test]
fn legal_moves_that_stop_short_or_run_past_the_goal_do_not_reach_it() {
    for moves in [&[][..], &[5], &[1, 6, 1]] {
        assert_eq!(verify(&Divisors, moves).validity, Validity::GoalNotReached);
    }
}
