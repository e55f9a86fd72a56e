//! Signs of progress, for puzzles where an estimate of the distance is a poor guide.

use super::{Absent, Cost, for_references_and_absent};

/// A few small numbers that say how a state is getting on, each the smaller the better.
///
/// A search that follows one number sticks wherever progress needs that number to get worse first.
/// [`Anytime`](crate::engines::Anytime) instead groups the states whose features are equal, and
/// gives each group its turn. Features promise nothing: poor ones only make a search slow, and
/// nothing is ever proved from them.
///
/// A closure that returns an array of up to four numbers, the most important first, will do:
///
/// ```
/// use puzzle_search::{Problem, Search, engines::Anytime};
///
/// // Fetch the key from square -40 of an endless corridor, and take it to the door on square 40.
/// let steps = |&(at, has_key): &(i32, bool)| [at - 1, at + 1].map(|to| (to, has_key || to == -40));
/// let corridor = Problem::new((0, false), steps, |&state| state == (40, true))
///     .with_features(|&(at, has_key)| {
///         [u32::from(!has_key), at.abs_diff(if has_key { 40 } else { -40 })]
///     });
///
/// assert_eq!(Search::new().solve(&corridor, &Anytime)?.cost(), Some(120));
/// # Ok::<(), puzzle_search::Error>(())
/// ```
pub trait Features<S>: Sync {
    /// The features of `state`.
    fn measure(&self, state: &S) -> Measures;

    /// Whether `state` is not worth going on from. This is for a test that is too slow or too
    /// unsure for [`is_dead_end`](crate::Puzzle::is_dead_end), which is asked first.
    fn is_hopeless(&self, state: &S) -> bool {
        let _ = state;
        false
    }

    /// Longer steps for the search to take in place of single moves.
    fn leaps(&self) -> Option<impl Leaps<S>> {
        None::<Absent>
    }
}

impl<S, M: Into<Measures>, F: Fn(&S) -> M + Sync> Features<S> for F {
    fn measure(&self, state: &S) -> Measures {
        self(state).into()
    }
}

impl<S> Features<S> for Absent {
    fn measure(&self, _: &S) -> Measures {
        match *self {}
    }
}

/// The features of one state, and any hints. The less of two is the more promising.
///
/// ```
/// use puzzle_search::Measures;
///
/// let (boxes_left, regions, distance) = (3, 1, 57);
/// let measures = Measures::from([boxes_left, regions]).with_hints([distance]);
/// assert!(measures < Measures::from([4, 1]));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Measures {
    features: [u16; MOST],
    hints: [u16; MOST],
}

const MOST: usize = 4;

impl<const N: usize> From<[u32; N]> for Measures {
    /// Takes up to four features, the most important first. Values past 65,535 count as that.
    fn from(features: [u32; N]) -> Self {
        Self {
            features: narrowed(features),
            hints: [0; MOST],
        }
    }
}

impl Measures {
    pub(crate) const LEN: usize = 2 * MOST;

    /// Adds up to four hints. The search favours a step that lowers a hint, as it does for a
    /// feature, but hints make no groups. So a number with many values is better as a hint.
    #[must_use]
    pub fn with_hints<const N: usize>(mut self, hints: [u32; N]) -> Self {
        self.hints = narrowed(hints);
        self
    }

    /// What the states of one group share.
    pub(crate) fn group(self) -> [u16; MOST] {
        self.features
    }

    /// The features, and then the hints.
    pub(crate) fn get(self, index: usize) -> u16 {
        [self.features, self.hints][index / MOST][index % MOST]
    }
}

fn narrowed<const N: usize>(values: [u32; N]) -> [u16; MOST] {
    const { assert!(N <= MOST, "give at most four features and four hints") };
    let narrow = |&value: &u32| u16::try_from(value).unwrap_or(u16::MAX);
    std::array::from_fn(|index| values.get(index).map_or(0, narrow))
}

/// Several moves taken as one step, such as pushing one box across a room.
///
/// Leaps may leave out any move that seems useless, even at the risk of losing every solution,
/// since nothing is proved from them. They promise only that each route is legal and costs what
/// was said.
pub trait Leaps<S>: Sync {
    /// Calls `visit` with the end of each leap from `state`, and the total cost of its moves.
    fn each_leap(&self, state: &S, visit: impl FnMut(S, Cost));

    /// The state after each move of the cheapest leap between two states, ending with `to`.
    fn route(&self, from: &S, to: &S) -> Vec<S>;
}

for_references_and_absent! {
    Leaps<S>;
    fn each_leap(&self, state: &S, visit: impl FnMut(S, Cost));
    fn route(&self, from: &S, to: &S) -> Vec<S>;
}
