//! Closures as a puzzle's optional methods, with no types to write out.
//!
//! The compiler cannot work out the arguments of a bare `Some(|_, _| 2)`, and says that an
//! "implementation of `FnOnce` is not general enough". These functions take the puzzle too, and
//! learn the types from it.
//!
//! ```
//! use puzzle_search::{Costs, Heuristic, Puzzle, offer};
//!
//! /// Climb ten stairs, one or two at a time.
//! struct Stairs;
//!
//! impl Puzzle for Stairs {
//!     type State = u32;
//!     type Move = u32;
//!
//!     fn starts(&self) -> impl IntoIterator<Item = u32> {
//!         [0]
//!     }
//!     fn successors(&self, &at: &u32, mut visit: impl FnMut(u32, u32)) {
//!         (1..=2).filter(|up| at + up <= 10).for_each(|up| visit(up, at + up));
//!     }
//!     fn is_goal(&self, &at: &u32) -> bool {
//!         at == 10
//!     }
//!     fn costs(&self) -> Option<impl Costs<u32, u32>> {
//!         offer::costs(self, |_, up| up + 1)
//!     }
//!     fn heuristic(&self) -> Option<impl Heuristic<u32>> {
//!         offer::consistent_heuristic(self, |at| 10 - at)
//!     }
//!     fn heuristic_from_start(&self) -> Option<impl Heuristic<u32>> {
//!         offer::NOTHING
//!     }
//! }
//!
//! assert_eq!(puzzle_search::solve(&Stairs)?.cost(), Some(15));
//! # Ok::<(), puzzle_search::Error>(())
//! ```

use std::hash::Hash;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::abstraction::Forgetting;
use super::dominance::ByKey;
use super::symmetry::Representative;
use super::{Absent, Compact, Cost, Costs, Dominance, Estimator, Heuristic, InPlace, Puzzle};
use super::{NamedHeuristic, Symmetry};

/// `None`, with a type that suits every optional method.
pub const NOTHING: Option<Absent> = None;

/// For [`Puzzle::costs`]: what playing a move in a state costs.
#[inline(always)]
pub fn costs<P: Puzzle + ?Sized>(
    _puzzle: &P,
    cost: impl Fn(&P::State, &P::Move) -> u32 + Sync,
) -> Option<impl Costs<P::State, P::Move>> {
    Some(cost)
}

/// For [`Puzzle::heuristic`]: a lower bound, of any integer type. A negative one counts as 0.
#[inline(always)]
pub fn heuristic<P: Puzzle + ?Sized, E: TryInto<Cost>>(
    _puzzle: &P,
    estimate: impl Fn(&P::State) -> E + Sync,
) -> Option<impl Heuristic<P::State>> {
    Some(Estimator::new(false, estimate))
}

/// As [`heuristic`], for a lower bound that no move brings down by more than it costs.
#[inline(always)]
pub fn consistent_heuristic<P: Puzzle + ?Sized, E: TryInto<Cost>>(
    _puzzle: &P,
    estimate: impl Fn(&P::State) -> E + Sync,
) -> Option<impl Heuristic<P::State>> {
    Some(Estimator::new(true, estimate))
}

/// For [`Puzzle::heuristics`]: offers `heuristic` as `--heuristic NAME`. The names `auto`, `none`,
/// `basic` and `tables` are taken.
pub fn named<'a, S>(
    name: &'static str,
    heuristic: Option<impl Heuristic<S> + 'a>,
) -> Option<NamedHeuristic<'a, S>> {
    let heuristic = Box::new(heuristic?);
    Some(NamedHeuristic { name, heuristic })
}

/// For [`Puzzle::symmetry`]: the one state that stands for all that are like a state.
pub fn representative<P: Puzzle + ?Sized>(
    _puzzle: &P,
    representative: impl Fn(&P::State) -> P::State + Sync,
) -> Option<impl Symmetry<P::State>> {
    Some(Representative(representative))
}

/// For [`Puzzle::compact`]: states are stored as the bytes that serde makes of them.
pub fn compact<P>(_puzzle: &P) -> Option<Compact<P::State>>
where
    P: Puzzle<State: Serialize + DeserializeOwned> + ?Sized,
{
    Some(Compact::new())
}

/// For [`Puzzle::in_place`]: the legal moves in a state, and how one of them changes it.
#[inline(always)]
pub fn in_place<P: Puzzle + ?Sized, I: IntoIterator<Item = P::Move>>(
    _puzzle: &P,
    moves: impl Fn(&P::State) -> I,
    play: impl Fn(&mut P::State, &P::Move),
) -> Option<impl InPlace<P::State, P::Move>> {
    Some((moves, play))
}

/// For [`Puzzle::dominance`]: of two states with the same `key`, whether the first is at least as
/// good as the second from there on.
#[inline(always)]
pub fn dominance<P: Puzzle + ?Sized, K: Eq + Hash>(
    _puzzle: &P,
    key: impl Fn(&P::State) -> K + Sync,
    is_as_good: impl Fn(&P::State, &P::State) -> bool + Sync,
) -> Option<impl Dominance<P::State>> {
    Some(ByKey(key, is_as_good))
}

/// For [`Puzzle::abstraction`]: the goals, and a closure that forgets part of a state. For several
/// closures, use [`Forgetting`].
pub fn abstraction<'a, P: Puzzle + ?Sized>(
    _puzzle: &P,
    goals: impl IntoIterator<Item = P::State>,
    forget: impl Fn(&P::State) -> P::State + Send + Sync + 'a,
) -> Option<Forgetting<'a, P::State>> {
    Some(Forgetting::new().with(goals, forget))
}
