//! The public instances, which are not ours to ship.

use std::path::Path;

/// A file from the folder that `PUZZLE_DATA` names.
pub fn data(name: &str) -> String {
    let folder = std::env::var_os("PUZZLE_DATA").expect("PUZZLE_DATA names the data folder");
    std::fs::read_to_string(Path::new(&folder).join(name)).unwrap()
}
