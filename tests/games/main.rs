//! Tests of `check`, `verify`, Sokoban, sliding blocks and the tutorial.

mod blocks;
mod boards;
mod check;
mod faulty;
mod sokoban;
mod support;
mod tutorial;
mod verify;
