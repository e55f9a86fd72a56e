//! The way back where every move can be undone.

use super::{Backward, Puzzle};

/// [`Backward`] for a puzzle whose moves can all be undone, so that its successors are also its
/// predecessors.
///
/// ```
/// # use puzzle_search::{Backward, Puzzle, Reversed};
/// # struct Line;
/// # impl Puzzle for Line {
/// #     type State = i32;
/// #     type Move = i32;
/// #     fn starts(&self) -> impl IntoIterator<Item = i32> { [0] }
/// #     fn successors(&self, at: &i32, mut visit: impl FnMut(i32, i32)) {
/// #         visit(1, at + 1);
/// #         visit(-1, at - 1);
/// #     }
/// #     fn is_goal(&self, at: &i32) -> bool { *at == 10 }
/// fn backward(&self) -> Option<impl Backward<i32>> {
///     Some(Reversed::new(self, [10]))
/// }
/// # }
/// ```
#[derive(Debug)]
pub struct Reversed<'a, P, G> {
    puzzle: &'a P,
    goals: G,
}

impl<'a, P, G> Reversed<'a, P, G>
where
    P: Puzzle,
    G: IntoIterator<Item = P::State> + Clone + Sync,
{
    /// Searches `puzzle` backwards from `goals`.
    pub fn new(puzzle: &'a P, goals: G) -> Self {
        Self { puzzle, goals }
    }
}

impl<P, G> Backward<P::State> for Reversed<'_, P, G>
where
    P: Puzzle,
    G: IntoIterator<Item = P::State> + Clone + Sync,
{
    fn goals(&self) -> impl IntoIterator<Item = P::State> {
        self.goals.clone()
    }

    #[inline(always)]
    fn predecessors(&self, state: &P::State, mut visit: impl FnMut(P::State)) {
        self.puzzle.successors(
            state,
            #[inline(always)]
            |_, neighbour| visit(neighbour),
        );
    }
}
