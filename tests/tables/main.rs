//! Pattern databases, and the two puzzles that they were made for.

mod auditing;
mod building;
mod caching;
mod choosing;
#[path = "../common/data.rs"]
mod data;
mod deepening;
mod hanoi;
mod published;
#[cfg(feature = "cli")]
mod shipped;
mod staleness;
mod support;
mod tiles;
mod tiles_input;
