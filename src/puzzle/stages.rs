//! A series of easier goals, for puzzles that are too deep to search in one go.

use std::hash::{BuildHasher, Hash};

use super::for_references_and_absent;

/// A way to solve a puzzle in stages, each with fewer kinds of step than the one before.
///
/// [`Anytime`](crate::engines::Anytime) takes a shortest way through each stage in turn, which
/// gives a first solution. It then tries more and more ways through the early stages, for a shorter
/// total. Stages promise nothing: every solution is replayed, and nothing is proved from them.
///
/// ```
/// use puzzle_search::{Problem, Search, Stages, engines::Anytime};
///
/// /// Eight dials must show 0. Turning one also turns all those after it.
/// struct Dials;
/// type Digits = [u8; 8];
///
/// fn turn(dials: &Digits, first: usize) -> Digits {
///     std::array::from_fn(|at| (dials[at] + u8::from(at >= first)) % 100)
/// }
///
/// /// Each stage sets one dial, and leaves those before it alone.
/// impl Stages<Digits> for Dials {
///     fn count(&self) -> usize {
///         8
///     }
///     fn steps(&self, stage: usize, dials: &Digits, visit: &mut dyn FnMut(Digits)) {
///         (stage..8).for_each(|first| visit(turn(dials, first)));
///     }
///     fn is_done(&self, stage: usize, dials: &Digits) -> bool {
///         dials[stage] == 0
///     }
///     fn key(&self, stage: usize, dials: &Digits) -> u64 {
///         dials[stage].into()
///     }
/// }
///
/// let turns = |dials: &Digits| Vec::from_iter((0..8).map(|first| turn(dials, first)));
/// let start = [90, 80, 70, 60, 50, 40, 30, 20];
/// let problem = Problem::new(start, turns, |dials| *dials == [0; 8]).with_stages(Dials);
/// assert_eq!(Search::new().node_limit(1000).solve(&problem, &Anytime)?.cost(), Some(80));
/// # Ok::<(), puzzle_search::Error>(())
/// ```
pub trait Stages<S>: Sync {
    /// How many stages there are. They are numbered from 0.
    fn count(&self) -> usize;

    /// Calls `visit` with the end of each step that `stage` allows, the same way every time. No
    /// step should undo an earlier stage.
    fn steps(&self, stage: usize, state: &S, visit: &mut dyn FnMut(S));

    /// Whether `state` has reached the goal of `stage`.
    fn is_done(&self, stage: usize, state: &S) -> bool;

    /// A number for the part of `state` that matters to `stage`. States with the same key are
    /// searched only once, so the more it forgets the faster the stage is.
    fn key(&self, stage: usize, state: &S) -> u64
    where
        S: Hash,
    {
        let _ = stage;
        foldhash::fast::FixedState::default().hash_one(state)
    }

    /// A solved state, to search each stage from both ends. Give one only if every step can be
    /// undone by a step, and all the states that finish a stage have the same key.
    fn goal(&self) -> Option<S> {
        None
    }

    /// Turns a start and the end of each step into that start and the state after each move. It may
    /// join steps, as where two stages meet. By default a step is one move.
    fn route(&self, path: Vec<S>) -> Vec<S> {
        path
    }

    /// The end of each step of some way to a goal, if the puzzle knows one without a search.
    /// It is asked at the start, and where each stage ends.
    fn finish(&self, state: &S) -> Option<Vec<S>> {
        let _ = state;
        None
    }

    /// Does a few microseconds of the work that [`finish`](Self::finish) needs, and says whether
    /// any is left. Each call counts as an expansion, so that the work keeps to the limits.
    fn prepare(&self) -> bool {
        false
    }
}

for_references_and_absent! {
    Stages<S>;
    fn count(&self) -> usize;
    fn steps(&self, stage: usize, state: &S, visit: &mut dyn FnMut(S));
    fn is_done(&self, stage: usize, state: &S) -> bool;
    fn key(&self, stage: usize, state: &S) -> u64 where S: Hash;
    fn goal(&self) -> Option<S>;
    fn route(&self, path: Vec<S>) -> Vec<S>;
    fn finish(&self, state: &S) -> Option<Vec<S>>;
    fn prepare(&self) -> bool;
}
