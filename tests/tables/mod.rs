//! Pattern databases, and the two puzzles that they were made for.

mod auditing;
mod building;
mod caching;
mod choosing;
mod deepening;
mod hanoi;
mod published;
mod shipped;
mod staleness;
mod support;
mod tiles;
mod tiles_input;
