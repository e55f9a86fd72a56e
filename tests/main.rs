//! Most tests are one program, so that each engine is compiled only once for each shipped puzzle.

mod analysis;
mod anytime;
mod cli;
mod data;
mod engines;
mod graph;
mod puzzles;
mod scale;
mod tables;
