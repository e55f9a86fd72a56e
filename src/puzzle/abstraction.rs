//! Forgetting part of a state.

use super::Absent;

/// Ways to forget part of a state.
pub trait Abstraction<S>: Sync {}

impl<S> Abstraction<S> for Absent {}
