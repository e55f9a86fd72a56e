//! The library as a stranger meets it: closures, one-line capabilities, and symmetry.

mod building_blocks;
mod closures;
mod counters;
mod dominance;
mod forgetting;
mod graph;
mod heap_states;
mod hosting;
mod inflated;
mod next_best;
mod on_disk;
mod optimising;
mod problems;
mod symmetry;
