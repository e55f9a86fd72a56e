//! Corners against its published answers and a naive solver.

use std::collections::BTreeSet;

use fastrand::Rng;
use pathfinding::prelude::bfs;
use puzzle_search::config::Square;
use puzzle_search::engines::*;
use puzzle_search::puzzles::corners::{Corners, CornersConfig};
use puzzle_search::{Cost, HeuristicChoice, Puzzle, StopReason};

use crate::engines::large_spaces::Unexplained;
use crate::engines::{fewest_moves_engines, least_cost_engines, search_for};

type Army = BTreeSet<(isize, isize)>;

/// The rules as they are written, on rows and columns.
fn naive(rows: &[String], start: &Army, target: &Army) -> Option<Cost> {
    let at = |(row, column): (isize, isize)| rows.get(row as usize)?.chars().nth(column as usize);
    let successors = |army: &Army| {
        let is_free = |square| at(square) == Some('.') && !army.contains(&square);
        let mut armies = Vec::new();
        for &(row, column) in army {
            for (down, right) in [(0, 1), (1, 0), (0, -1), (-1, 0)] {
                let (next, behind) = (
                    (row + down, column + right),
                    (row + 2 * down, column + 2 * right),
                );
                let can_jump = (at(next) == Some('s') || army.contains(&next)) && is_free(behind);
                for to in is_free(next)
                    .then_some(next)
                    .into_iter()
                    .chain(can_jump.then_some(behind))
                {
                    armies.push(
                        army.iter()
                            .map(|&it| if it == (row, column) { to } else { it })
                            .collect(),
                    );
                }
            }
        }
        armies
    };
    bfs(start, successors, |army| army == target).map(|path| path.len() as Cost - 1)
}

fn assert_every_engine_gives<P: Puzzle>(
    corners: &P,
    cost: Option<Cost>,
    board: &[impl std::fmt::Debug],
) {
    for engine in least_cost_engines()
        .into_iter()
        .chain(fewest_moves_engines())
    {
        let report = search_for(corners).solve(corners, &*engine).unwrap();
        assert_eq!(report.cost(), cost, "{} on {board:?}", report.engine);
        assert!(report.is_optimal() || report.is_unsolvable());
    }
}

#[test]
fn topcoders_four_examples_have_their_answers() {
    let examples = [
        ("...... ...... ...... ...... ...... ......", Some(16)),
        (".....s ..s.r. r..... .srs.. ..r... ......", Some(19)),
        ("...... ...... ....ss ....ss ...r.. ...r..", None),
        ("...s.r ..r.s. rr.s.. ..s.rr s.rr.. .s.s..", Some(54)),
    ];
    for (rows, cost) in examples {
        let corners = Corners::new(&CornersConfig::new(rows.split(' '))).unwrap();
        assert_every_engine_gives(&corners, cost, &[rows]);
        let blind = search_for(&corners).heuristic(HeuristicChoice::None);
        assert_eq!(blind.solve(&corners, &Ida).unwrap().cost(), cost);
    }
}

#[test]
fn random_boards_and_armies_agree_with_a_naive_solver() {
    let mut solvable = 0;
    for seed in 0..150 {
        let mut rng = Rng::with_seed(seed);
        let sizes = [
            (1, 9, 3),
            (9, 1, 3),
            (4, 4, 5),
            (5, 5, 3),
            (8, 8, 2),
            (2, 32, 2),
            (9, 8, 2),
            (32, 32, 1),
        ];
        let (height, width, most) = sizes[seed as usize % sizes.len()];
        let mut army = |size| {
            Army::from_iter(
                rng.choose_multiple(0..width * height, size)
                    .iter()
                    .map(|it| (it / width, it % width)),
            )
        };
        let size = most - seed as usize / 8 % 2;
        let (start, target) = (army(size), army(size));
        let mut cell = |square| match start.contains(&square) || target.contains(&square) {
            true => '.',
            false => rng.choice(['.', '.', '.', '.', 's', 's', 'r']).unwrap(),
        };
        let rows = Vec::from_iter(
            (0..height).map(|row| String::from_iter((0..width).map(|column| cell((row, column))))),
        );
        let name = |&(row, column): &(isize, isize)| {
            Square::new(column as usize, (height - 1 - row) as usize)
        };
        let config = CornersConfig::new(&rows)
            .start(start.iter().map(name))
            .target(target.iter().map(name));

        let cost = naive(&rows, &start, &target);
        solvable += usize::from(cost.is_some());
        match Corners::new(&config) {
            Ok(corners) => assert_every_engine_gives(&corners, cost, &rows),
            Err(_) => {
                assert_every_engine_gives(&Corners::<16>::sized(&config).unwrap(), cost, &rows)
            }
        }
    }
    assert!((30..140).contains(&solvable));
}

#[test]
fn ida_ends_on_four_draughts_shut_in_a_room() {
    let rows = ["......", "......", "..rrrr", "..r...", "..r...", "..r..."];
    let corners = Corners::new(&CornersConfig::new(rows)).unwrap();
    assert!(
        corners
            .why_unsolvable()
            .unwrap()
            .contains("stones and flags keep the draught")
    );
    let corners = Unexplained(corners);
    for choice in [HeuristicChoice::None, HeuristicChoice::Basic] {
        let search = search_for(&corners).heuristic(choice).node_limit(100_000);
        assert!(search.solve(&corners, &Ida).unwrap().is_unsolvable());
        assert_eq!(
            search
                .solve(&corners, &PathfindingIda)
                .unwrap()
                .stop_reason(),
            Some(StopReason::Nodes)
        );
    }
}

#[test]
fn ida_stays_optimal_when_its_table_is_too_small() {
    let corners = Corners::new(&CornersConfig::new([
        ".....s", "..s.r.", "r.....", ".srs..", "..r...", "......",
    ]))
    .unwrap();
    let search = search_for(&corners).threads(1);
    let needed = search.solve(&corners, &Ida).unwrap().stats;
    let report = search
        .memory_limit(needed.peak_bytes)
        .solve(&corners, &Ida)
        .unwrap();
    assert!(report.stats.stored < needed.stored);
    assert_eq!((report.cost(), report.is_optimal()), (Some(19), true));
}

#[test]
fn a_wrong_army_is_refused_by_name() {
    let squares =
        |names: &str| Vec::from_iter(names.split(' ').map(|name| name.parse::<Square>().unwrap()));
    let empty = || CornersConfig::new(["......"; 6]);
    let faults = [
        (
            CornersConfig::new(["......", "......", "......", "......", "......", ".....s"]),
            "a stone stands on the start square f1",
        ),
        (empty().start(squares("a1 b1 a1 c1")), "names a1 twice"),
        (empty().target(squares("a1 b1 c1 g1")), "g1"),
        (empty().start(squares("a1")), "`target` has 4"),
        (CornersConfig::new(["...."]), "too small"),
        (CornersConfig::new(["........."; 9]), "Corners::<2>::sized"),
    ];
    for (config, fault) in faults {
        let error = Corners::new(&config).unwrap_err().to_string();
        assert!(error.contains(fault), "{error}");
    }
}

#[test]
fn auto_turns_to_both_ends_when_the_search_is_long() {
    let file = include_bytes!("../../puzzles/corners/five-draughts.ron");
    let config = puzzle_search::plugin::load(file).unwrap().remove(0).config;
    let corners = Corners::new(&config).unwrap();
    let report = puzzle_search::solve(&corners).unwrap();
    assert!(report.is_optimal() && report.engine == "bae");
    let by_astar = search_for(&corners)
        .solve(&corners, &puzzle_search::engines::AStar)
        .unwrap();
    assert_eq!(report.cost(), by_astar.cost());
    assert!(report.stats.expanded < by_astar.stats.expanded / 2);
}
