//! States that are alike, so that a search need visit only one of them.

use super::for_references_and_absent;

/// Sorts states into classes whose members are alike, such as a position and its mirror image.
///
/// Members of a class are all goals or none, and their moves lead to the same classes at the same
/// costs. A heuristic that is declared consistent gives them the same estimate. The puzzle's other
/// methods must keep their promises for every member, also for one that no start reaches.
///
/// [`offer::representative`](crate::offer::representative) and [`Images`] make one from a closure:
///
/// ```
/// use puzzle_search::{Images, Problem, Search, SymmetryChoice, engines::Bfs};
///
/// // Two counters, which can change places.
/// let steps = |&(a, b): &(u8, u8)| [((a + 1) % 10, b), (a, (b + 1) % 10)];
/// let counters = Problem::new((0, 0), steps, |&counters| counters == (9, 9))
///     .with_symmetry(Images(|&(a, b): &(u8, u8)| [(b, a)]));
///
/// let found = Search::new().symmetry(SymmetryChoice::On).explore(&counters, &Bfs)?;
/// assert_eq!((found.states(), found.classes), (100, Some(55)));
/// # Ok::<(), puzzle_search::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    note = "write `puzzle_search::offer::representative(self, |state| ...)`"
)]
pub trait Symmetry<S>: Sync {
    /// One member of the class of `state`, the same for all its members.
    fn representative(&self, state: &S) -> S;

    /// Replaces each state by its representative. Engines call this where they have many at once,
    /// and there is seldom a reason to write it.
    fn reduce_all(&self, states: &mut [S]) {
        for state in states {
            *state = self.representative(state);
        }
    }

    /// How many states the class of `state` holds. Exploring needs this to count states without
    /// visiting them all.
    fn class_size(&self, state: &S) -> Option<u64> {
        let _ = state;
        None
    }
}

/// The representative of `state`, or with no symmetry the state itself.
#[inline(always)]
pub(crate) fn reduced<S>(symmetry: Option<&dyn Symmetry<S>>, state: S) -> S {
    match symmetry {
        Some(symmetry) => symmetry.representative(&state),
        None => state,
    }
}

for_references_and_absent! {
    Symmetry<S>;
    fn representative(&self, state: &S) -> S;
    fn reduce_all(&self, states: &mut [S]);
    fn class_size(&self, state: &S) -> Option<u64>;
}

/// A [`Symmetry`] from a closure that gives a state's representative, as by sorting alike pieces.
pub(super) struct Representative<F>(pub F);

impl<S, F: Fn(&S) -> S + Sync> Symmetry<S> for Representative<F> {
    #[inline(always)]
    fn representative(&self, state: &S) -> S {
        self.0(state)
    }
}

/// A [`Symmetry`] from a closure that gives a state's image under every symmetry, such as the
/// seven other ways to turn or flip a square board. Repeats, and the state itself, do no harm.
#[derive(Clone, Copy, Debug)]
pub struct Images<F>(pub F);

impl<S, I, F> Symmetry<S> for Images<F>
where
    S: Clone + Ord,
    I: IntoIterator<Item = S>,
    F: Fn(&S) -> I + Sync,
{
    #[inline(always)]
    fn representative(&self, state: &S) -> S {
        self.0(state).into_iter().fold(state.clone(), S::min)
    }

    fn class_size(&self, state: &S) -> Option<u64> {
        // Exploring asks this of every class, so the usual few images are told apart on the stack.
        let mut images = self.0(state).into_iter().fuse();
        let few: [_; 8] = std::array::from_fn(|_| images.next());
        let is_new = |image: &S, earlier: &[Option<S>]| {
            image != state && earlier.iter().flatten().all(|it| it != image)
        };
        let is_first = |&at: &usize| few[at].as_ref().is_some_and(|it| is_new(it, &few[..at]));
        let len = (0..few.len()).filter(is_first).count();
        let mut more = Vec::from_iter(images.filter(|image| is_new(image, &few)));
        more.sort_unstable();
        more.dedup();
        Some((1 + len + more.len()) as u64)
    }
}
