//! Every ready board under `puzzles/` passes `check` with its default settings.

use std::fs;
use std::path::Path;
use std::time::Instant;

use puzzle_search::analysis::check::check;
use puzzle_search::plugin::{self, Host, Plugin, Presentation};
use puzzle_search::puzzles::{blocks, checkers, corners, hanoi, permutation, sokoban, tiles};

use crate::puzzles::support::least_cost;

struct Checker<'a>(&'a Path);

impl Host for Checker<'_> {
    type Output = ();

    fn accept<P: Presentation + 'static>(self, puzzle: P) {
        let (file, began) = (self.0.display(), Instant::now());
        let report = check(&puzzle);
        println!("{file}: {} in {:.1?}", report.coverage, began.elapsed());
        assert!(report.passed(), "{file}: {report}");
    }
}

/// These take a minute or more each in a test build, so the quick tests check smaller samples.
const SLOWEST: [&str; 2] = [
    "puzzles/permutation/cube-3x3x3.ron",
    "puzzles/permutation/pyraminx.ron",
];

fn check_board<C: Plugin>(path: &Path) {
    for instance in plugin::load::<C>(&fs::read(path).unwrap()).unwrap() {
        instance.config.build(Checker(path)).unwrap();
    }
}

fn check_boards<C: Plugin>() {
    let folder = Path::new("puzzles").join(C::NAME);
    let files: Vec<_> = fs::read_dir(folder).unwrap().collect();
    assert!(!files.is_empty());
    for path in files.into_iter().map(|file| file.unwrap().path()) {
        if !SLOWEST.map(Path::new).contains(&&*path) {
            check_board::<C>(&path);
        }
    }
}

#[test]
#[ignore = "takes minutes unoptimised"]
fn long_the_slowest_boards_pass_the_default_check() {
    for file in SLOWEST {
        check_board::<permutation::PermutationConfig>(Path::new(file));
    }
}

#[test]
#[ignore = "takes a while unoptimised"]
fn the_ready_blocks_boards_pass_the_default_check() {
    check_boards::<blocks::BlocksConfig>();
}

#[test]
#[ignore = "takes a while unoptimised"]
fn the_ready_checkers_corners_and_hanoi_boards_pass_the_default_check() {
    check_boards::<checkers::CheckersConfig>();
    check_boards::<corners::CornersConfig>();
    check_boards::<hanoi::HanoiConfig>();
}

#[test]
#[ignore = "takes a while unoptimised"]
fn the_ready_permutation_boards_pass_the_default_check() {
    check_boards::<permutation::PermutationConfig>();
}

#[test]
#[ignore = "takes a while unoptimised"]
fn the_ready_sokoban_boards_pass_the_default_check() {
    check_boards::<sokoban::SokobanConfig>();
}

#[test]
#[ignore = "takes a while unoptimised"]
fn the_ready_tiles_boards_pass_the_default_check() {
    check_boards::<tiles::TilesConfig>();
}

#[test]
fn the_ready_sokoban_and_blocks_boards_have_solutions() {
    for file in fs::read_dir("puzzles/sokoban").unwrap() {
        let path = file.unwrap().path();
        let config = &plugin::load(&fs::read(&path).unwrap()).unwrap()[0].config;
        let cost = least_cost(&sokoban::Sokoban::new(config).unwrap());
        assert!(cost > Some(5), "{}: {cost:?}", path.display());
    }
    for file in fs::read_dir("puzzles/blocks").unwrap() {
        let path = file.unwrap().path();
        let config = &plugin::load(&fs::read(&path).unwrap()).unwrap()[0].config;
        let cost = least_cost(&blocks::Blocks::new(config).unwrap());
        assert!(cost > Some(5), "{}: {cost:?}", path.display());
    }
}
