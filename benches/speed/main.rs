//! The speed and memory table of `docs/performance.md`.
//!
//! ```text
//! PUZZLE_DATA=DIR cargo bench --bench speed -- [--rounds N] [--warm] [NAME…]
//! ```
//!
//! `DIR` holds `korf100.tsv`; without it the 15-puzzle races are left out. A `NAME` picks the races
//! whose names contain it.

mod everyday;
mod harness;
mod heap;
mod peers;
mod races;
mod specialist;

fn main() {
    let mut races = heap::races();
    races.extend(everyday::races());
    races.extend(races::all());
    harness::main(&races);
}
