//! Forgetting part of a state, so that the library can build a heuristic.
//!
//! What is left after forgetting is a smaller puzzle. The library solves all of it, and keeps each
//! distance in a table. Whatever solves the real puzzle solves the smaller one too, so a distance
//! in the table never overestimates.
//!
//! [`Forgetting`] needs one closure for that. A [`Pattern`] is the smaller puzzle written out, with
//! a ranking. Its tables are smaller and faster, and are kept between runs:
//!
//! ```
//! use puzzle_search::abstraction::{Pattern, Plan};
//! use puzzle_search::{Abstraction, Backward, Puzzle, Ranking, Reversed};
//!
//! /// A lock of `N` dials, each turned one notch at a time until all show 0.
//! struct Lock<const N: usize>([u8; N]);
//!
//! impl<const N: usize> Puzzle for Lock<N> {
//!     type State = [u8; N];
//!     type Move = (usize, u8);
//!
//!     fn abstraction(&self) -> Option<impl Abstraction<[u8; N]>> {
//!         Some(|plan: &mut Plan<[u8; N]>| {
//!             let pair = plan.table(Pattern::new("two dials", (), Lock([0; 2])));
//!             // A move turns a dial of one pair only, so the pairs' distances add up.
//!             plan.sum(move |dials, sum| {
//!                 for two in dials.chunks_exact(2) {
//!                     sum.add(pair, u64::from(two[0] + 10 * two[1]));
//!                 }
//!             });
//!         })
//!     }
//!     fn ranking(&self) -> Option<impl Ranking<[u8; N]>> {
//!         Some(std::array::from_fn::<_, N, _>(|_| 0..10u8))
//!     }
//!     fn backward(&self) -> Option<impl Backward<[u8; N]>> {
//!         Some(Reversed::new(self, [[0; N]]))
//!     }
//!     // …and the three required methods.
//! #   fn starts(&self) -> impl IntoIterator<Item = [u8; N]> { [self.0] }
//! #   fn is_goal(&self, dials: &[u8; N]) -> bool { *dials == [0; N] }
//! #   fn successors(&self, dials: &[u8; N], mut visit: impl FnMut((usize, u8), [u8; N])) {
//! #       for (dial, turn) in (0..N).flat_map(|dial| [(dial, 1), (dial, 9)]) {
//! #           let mut next = *dials;
//! #           next[dial] = (next[dial] + turn) % 10;
//! #           visit((dial, turn), next);
//! #       }
//! #   }
//! }
//!
//! # use puzzle_search::{HeuristicChoice, Search, engines::Ida};
//! # let folder = tempfile::tempdir()?;
//! let search = Search::new().heuristic(HeuristicChoice::Tables).cache_dir(folder.path());
//! let report = search.solve(&Lock([5, 4, 7, 5, 6, 3, 5, 5]), &Ida)?;
//! assert_eq!(report.cost(), Some(34));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod forgetting;
mod from_puzzle;
mod pattern;
mod perimeter;
mod plan;

use super::{Absent, if_offered, if_offered_ref};

pub use forgetting::Forgetting;
pub(crate) use forgetting::Way;
pub use pattern::Pattern;
pub(crate) use pattern::{Edge, Merge};
pub(crate) use perimeter::Contents;
pub use perimeter::Perimeter;
pub(crate) use plan::{Distances, LookUp};
pub use plan::{Plan, Sum, Table};

/// Chooses the patterns to build tables for, and how to look a state up in them.
///
/// A [`Forgetting`] will do, and so will any closure that takes a `&mut Plan<S>`. The
/// [module](self) has an example.
pub trait Abstraction<S>: Sync {
    /// Fills an empty `plan`, the same way every time, or leaves it empty if no table fits.
    ///
    /// This is called for each solve that may use tables, perhaps several times with less and
    /// less room, so it should be quick.
    fn plan(&self, plan: &mut Plan<S>);

    /// The closures to build tables from, in place of a plan.
    fn forgetting<'a>(&'a self) -> Option<impl Into<&'a Forgetting<'a, S>>>
    where
        Self: Sized,
        S: 'a,
    {
        None::<Absent>
    }
}

/// Does `work`, which is compiled only where the abstraction can be a [`Forgetting`].
#[inline(always)]
pub(crate) fn if_forgetting<'a, S: 'a, T>(
    abstraction: &'a Option<impl Abstraction<S>>,
    work: impl FnOnce(&'a Forgetting<'a, S>) -> T,
) -> Option<T> {
    if_offered_ref(abstraction, |it| {
        if_offered(it.forgetting(), |it| work(it.into()))
    })?
}

impl<S: Sync> Abstraction<S> for Forgetting<'_, S> {
    fn plan(&self, _: &mut Plan<S>) {}

    fn forgetting<'a>(&'a self) -> Option<impl Into<&'a Forgetting<'a, S>>>
    where
        S: 'a,
    {
        Some::<&'a Forgetting<'a, S>>(self)
    }
}

impl<S: Sync> Abstraction<S> for &Forgetting<'_, S> {
    fn plan(&self, _: &mut Plan<S>) {}

    fn forgetting<'a>(&'a self) -> Option<impl Into<&'a Forgetting<'a, S>>>
    where
        S: 'a,
    {
        Some::<&'a Forgetting<'a, S>>(self)
    }
}

impl<S, F: Fn(&mut Plan<S>) + Sync> Abstraction<S> for F {
    fn plan(&self, plan: &mut Plan<S>) {
        self(plan);
    }
}

impl<S> Abstraction<S> for Absent {
    fn plan(&self, _: &mut Plan<S>) {
        match *self {}
    }
}
