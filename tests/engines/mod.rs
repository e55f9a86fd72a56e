//! The in-memory engines, against independent answers and the faults that other tools have shipped.

mod checkers;
mod corners;
mod counting;
mod large_spaces;
mod limits;
#[cfg(target_os = "linux")]
mod process_memory;
mod random_graphs;
mod rankings;
mod reports;
mod symmetry;
mod traps;

use puzzle_search::engines::*;
use puzzle_search::{HeuristicChoice, Puzzle, Search};

type Engines<P> = Vec<Box<dyn DynEngine<P>>>;

/// Settings that never build a table, and so never touch a cache folder.
fn search_for<P: Puzzle>(puzzle: &P) -> Search {
    Search::new().heuristic(match puzzle.heuristic() {
        Some(_) => HeuristicChoice::Basic,
        None => HeuristicChoice::None,
    })
}

/// The engines that promise the least cost, and end on any finite puzzle.
fn least_cost_engines<P: Puzzle>() -> Engines<P> {
    vec![
        Box::new(Auto),
        Box::new(Anytime),
        Box::new(Bidirectional),
        Box::new(Ida),
        Box::new(AStar),
        Box::new(Dijkstra),
        Box::new(Bae),
        Box::new(PathfindingAStar),
    ]
}

fn fewest_moves_engines<P: Puzzle>() -> Engines<P> {
    vec![
        Box::new(Bfs),
        Box::new(PathfindingBfs),
        Box::new(PathfindingBidirectional),
    ]
}

fn every_engine<P: Puzzle>() -> Engines<P> {
    let others: Engines<P> = vec![
        Box::new(PathfindingIda),
        Box::new(WeightedAStar::new(2.0).unwrap()),
        Box::new(Beam::default()),
        Box::new(Greedy),
        Box::new(Dfs),
        Box::new(Iddfs),
    ];
    [least_cost_engines(), fewest_moves_engines(), others]
        .into_iter()
        .flatten()
        .collect()
}
