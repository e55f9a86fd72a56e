//! Tests of `check`, `verify`, Sokoban, sliding blocks and the tutorial.

mod check;
mod faulty;
mod verify;
