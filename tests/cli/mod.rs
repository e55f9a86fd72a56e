//! The loader, and the program as a script or a person meets it.

mod exercise;
mod loader;
mod loader_moves;
mod loader_serde;
mod loader_settings;
mod loader_sokoban;
mod manual;
mod mutations;
mod pages;

mod program;
