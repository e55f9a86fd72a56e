//! The way back where every move can be undone.

use super::{Backward, Puzzle};

/// [`Backward`] for a puzzle whose moves can all be undone, so that its successors are also its
/// predecessors. In [`Puzzle::backward`], write `Some(Reversed::new(self, [goal]))`.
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
