//! The `pathfinding` crate at its best: called directly, on the plug-in's own move generator, with
//! no allocation in it and no limits to check.

use std::cell::Cell;

use pathfinding::prelude as peer;
use puzzle_search::{Backward, Heuristic, Puzzle};

use crate::harness::Work;

/// Lends each state's successors from one buffer, and counts them.
struct Generator<'a, P: Puzzle> {
    puzzle: &'a P,
    start: P::State,
    buffer: [Cell<P::State>; 64],
    expanded: Cell<u64>,
    generated: Cell<u64>,
}

impl<'a, P: Puzzle<State: Copy>> Generator<'a, P> {
    fn new(puzzle: &'a P) -> Self {
        let start = puzzle.starts().into_iter().next().expect("a start");
        Self {
            puzzle,
            start,
            buffer: std::array::from_fn(|_| Cell::new(start)),
            expanded: Cell::new(0),
            generated: Cell::new(0),
        }
    }

    #[inline(always)]
    fn successors(&self, state: &P::State) -> impl ExactSizeIterator<Item = P::State> + use<'_, P> {
        let mut count = 0;
        self.puzzle.successors(
            state,
            #[inline(always)]
            |_, next| {
                self.buffer[count].set(next);
                count += 1;
            },
        );
        self.expanded.set(self.expanded.get() + 1);
        self.generated.set(self.generated.get() + count as u64);
        self.buffer[..count].iter().map(Cell::get)
    }
}

pub fn exhaust<P: Puzzle<State: Copy>>(puzzle: &P) -> Work {
    let moves = Generator::new(puzzle);
    assert!(peer::bfs(&moves.start, |state| moves.successors(state), |_| false).is_none());
    Work {
        answer: moves.expanded.get(),
        nodes: moves.expanded.get(),
    }
}

pub fn bfs<P: Puzzle<State: Copy>>(puzzle: &P) -> Work {
    let moves = Generator::new(puzzle);
    let path = peer::bfs(
        &moves.start,
        |state| moves.successors(state),
        |state| puzzle.is_goal(state),
    );
    Work {
        answer: path.expect("a solution").len() as u64 - 1,
        nodes: moves.expanded.get(),
    }
}

/// For a puzzle whose moves can all be undone.
pub fn bidirectional<P: Puzzle<State: Copy>>(puzzle: &P) -> Work {
    let moves = Generator::new(puzzle);
    let backward = puzzle.backward().expect("goals");
    let goal = backward.goals().into_iter().next().expect("a goal");
    let neighbours = |state: &P::State| moves.successors(state);
    let path = peer::bfs_bidirectional(&moves.start, &goal, neighbours, neighbours);
    Work {
        answer: path.expect("a solution").len() as u64 - 1,
        nodes: moves.expanded.get(),
    }
}

pub fn astar<P: Puzzle<State: Copy>>(puzzle: &P) -> Work {
    let (moves, heuristic) = (
        Generator::new(puzzle),
        puzzle.heuristic().expect("a heuristic"),
    );
    let found = peer::astar(
        &moves.start,
        |state| moves.successors(state).map(|next| (next, 1u8)),
        |state| heuristic.estimate(state) as u8,
        |state| puzzle.is_goal(state),
    );
    Work {
        answer: found.expect("a solution").1.into(),
        nodes: moves.expanded.get(),
    }
}

pub fn ida<P: Puzzle<State: Copy>>(puzzle: &P) -> Work {
    let (moves, heuristic) = (
        Generator::new(puzzle),
        puzzle.heuristic().expect("a heuristic"),
    );
    let found = peer::idastar(
        &moves.start,
        |state| moves.successors(state).map(|next| (next, 1u8)),
        |state| heuristic.estimate(state) as u8,
        |state| puzzle.is_goal(state),
    );
    // Each expansion makes the move back too, which the others never count.
    Work {
        answer: found.expect("a solution").1.into(),
        nodes: moves.generated.get() - moves.expanded.get(),
    }
}
