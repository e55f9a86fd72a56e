//! The puzzles that ship with the library, written against its public API alone.

pub mod blocks;
pub mod checkers;
pub mod corners;
pub mod hanoi;
pub mod permutation;
pub mod sokoban;
pub mod tiles;

mod bits;
mod grid;

use crate::config::{Excerpt, InputError, Instance, Place};

/// The items with commas between them, for a [`rules_id`](crate::Puzzle::rules_id). Work folders
/// keep that text, so raise the version in it whenever a puzzle's moves or packing change.
fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(",")
}

/// Refuses an input, saying where, what is wrong, and how to mend it.
fn refuse<T>(at: impl Into<Place>, cause: &str, mend: &str) -> Result<T, InputError> {
    Err(InputError::new(cause).at(at).help(mend))
}

/// What plain text gives from its `first` line on.
fn instance<C>(config: C, first: Excerpt<'_>, title: Option<&str>) -> Instance<C> {
    let mut instance = Instance::new(config).at(first.place());
    instance.title = title.map(str::to_owned);
    instance
}
