//! The next-best solutions, and the states and moves on any optimal one, against brute force.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering::Relaxed;

use pathfinding::prelude as peer;
use puzzle_search::analysis::count::optimal_solutions;
use puzzle_search::*;

use crate::graph::{Arrow, Graph};

/// A cost, a start and the moves from it.
type Listed = (Cost, u32, Vec<Arrow>);

/// Says that any state dominates any other.
struct Sweeping;

impl Dominance<u32> for Sweeping {
    fn key_hash(&self, _: &u32) -> u64 {
        0
    }

    fn dominates(&self, _: &u32, _: &u32) -> bool {
        true
    }
}

impl Graph {
    /// Its pruning and its dominance would lose solutions, so nothing may use them.
    fn treacherous(goal: u32, arrows: impl Fn(u32) -> Vec<Arrow> + Send + Sync + 'static) -> Self {
        Self {
            has_useful_moves: false,
            dominance: Some(Box::new(Sweeping)),
            ..Self::new(goal, arrows)
        }
    }

    /// It has loops, parallel and repeated moves, and an estimate that is not consistent.
    fn random(seed: u64, nodes: u32, costs: std::ops::Range<u32>) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut table = Vec::new();
        for _ in 0..nodes {
            let count = random.u8(..5);
            let arrow = |_| {
                (
                    random.u8(..2),
                    random.u32(..nodes),
                    random.u32(costs.clone()),
                )
            };
            table.push(Vec::from_iter((0..count).map(arrow)));
        }
        let mut graph = Self::treacherous(0, move |node| table[node as usize].clone());
        graph.starts = Vec::from_iter((0..random.u8(1..4)).map(|_| random.u32(..nodes)));
        graph.goals = Vec::from_iter((0..random.u8(1..3)).map(|_| random.u32(..nodes)));
        let estimate = |node| random.u64(..=graph.least_cost(node, &graph.goals).unwrap_or(99));
        let estimates = Vec::from_iter((0..nodes).map(estimate));
        graph.estimate = Box::new(move |node| estimates[node as usize]);
        graph
    }

    /// A square, from one corner to the other.
    fn grid(side: u32) -> Self {
        let mut grid = Self::treacherous(side * side - 1, move |at| {
            let (x, y) = (at % side, at / side);
            let nearby = [
                (x + 1, y),
                (x, y + 1),
                (x.wrapping_sub(1), y),
                (x, y.wrapping_sub(1)),
            ];
            let inside = nearby.into_iter().filter(|&(x, y)| x < side && y < side);
            inside.map(|(x, y)| (0, y * side + x, 1)).collect()
        });
        grid.has_costs = false;
        grid
    }

    fn steps(&self, node: u32) -> Vec<(u32, Cost)> {
        let arrows = (self.arrows)(node).into_iter();
        arrows.map(|(_, to, cost)| (to, cost.into())).collect()
    }

    fn least_cost(&self, from: u32, to: &[u32]) -> Option<Cost> {
        Some(peer::dijkstra(&from, |&node| self.steps(node), |node| to.contains(node))?.1)
    }

    fn every_solution(&self) -> BTreeSet<Listed> {
        let mut found = BTreeSet::new();
        let mut paths = Vec::from_iter(self.starts.iter().map(|&start| (0, start, Vec::new())));
        while let Some((cost, start, moves)) = paths.pop() {
            let at = moves.last().map_or(start, |last: &Arrow| last.1);
            if self.is_goal(&at) {
                found.insert((cost, start, moves));
                continue;
            }
            for arrow in (self.arrows)(at) {
                if arrow.1 != start && moves.iter().all(|earlier| earlier.1 != arrow.1) {
                    paths.push((
                        cost + Cost::from(arrow.2),
                        start,
                        [&moves[..], &[arrow]].concat(),
                    ));
                }
            }
        }
        found
    }

    fn costs_of_first(&self, count: usize) -> Vec<Cost> {
        let solutions = Search::new().cheapest_solutions(self).take(count);
        solutions.map(|it| it.unwrap().cost()).collect()
    }
}

#[test]
fn every_solution_without_a_repeated_state_comes_once_and_in_order() {
    let mut total = 0;
    for seed in 0..1000 {
        let graph = Graph::random(seed, 2 + seed as u32 % 11, 0..1 + seed as u32 % 5);
        let solutions = Search::new().cheapest_solutions(&graph).map(Result::unwrap);
        let mut listed =
            Vec::from_iter(solutions.map(|it| (it.cost(), *it.start(), it.moves().to_vec())));
        assert!(listed.is_sorted_by_key(|it| it.0), "seed {seed}");
        listed.sort();
        assert_eq!(
            listed,
            Vec::from_iter(graph.every_solution()),
            "seed {seed}"
        );
        total += listed.len();
    }
    assert!(total > 2000, "{total}");
}

#[test]
fn the_next_best_cost_what_those_of_yen_do() {
    for seed in 0..30 {
        let mut graph = Graph::random(seed, 60, 0..20);
        // `yen` knows one start, and one move between two states.
        graph.starts.truncate(1);
        let arrows = graph.arrows;
        graph.arrows = Box::new(move |node| {
            let mut arrows = arrows(node);
            arrows.sort_by_key(|it| (it.1, it.2));
            arrows.dedup_by_key(|it| it.1);
            arrows
        });
        // It takes ties before it has branched from them, so the end of its list may skip a path.
        let (start, is_goal) = (graph.starts[0], |it: &u32| graph.is_goal(it));
        let theirs = peer::yen(&start, |&it| graph.steps(it), is_goal, 60);
        let theirs = Vec::from_iter(theirs.into_iter().take(25).map(|(_, cost)| cost));
        assert_eq!(graph.costs_of_first(25), theirs, "seed {seed}");
    }
}

#[test]
fn an_infinite_space_is_searched_only_as_far_as_the_estimate_allows() {
    // From 1 the only way on is to the goal, so `yen` would look for another for ever.
    let mut graph = Graph::treacherous(2, |node| match node {
        0 => vec![(0, 1, 1), (0, 2, 3000), (0, 2, 5000)],
        1 => vec![(0, 2, 1), (0, 3, 1)],
        _ => vec![(0, node + 1, 1)],
    });
    assert_eq!(graph.costs_of_first(1), [2]);
    assert!(graph.expansions.swap(0, Relaxed) < 20);
    assert_eq!(graph.costs_of_first(3), [2, 3000, 5000]);
    assert!(graph.expansions.swap(0, Relaxed) > 4000);

    graph.estimate = Box::new(|node| if node > 2 { 1_000_000 } else { 0 });
    assert_eq!(graph.costs_of_first(3), [2, 3000, 5000]);
    assert!(graph.expansions.swap(0, Relaxed) < 100);

    let limited = Search::new().node_limit(2000).cheapest_solutions(&graph);
    let costs = Vec::from_iter(limited.map(|it| it.map(|it| it.cost())));
    assert_eq!(
        costs,
        [Ok(2), Ok(3000), Ok(5000), Err(StopReason::Nodes.into())]
    );
}

#[test]
fn a_list_that_a_limit_ends_says_so_last() {
    // Of the 184 ways across, 20 take 6 moves and 36 take 8.
    let grid = Graph::grid(4);
    assert_eq!(grid.costs_of_first(1000).len(), 184);
    let mut listed = Vec::from_iter(Search::new().depth_limit(9).cheapest_solutions(&grid));
    assert_eq!(listed.pop().unwrap().err(), Some(StopReason::Depth.into()));
    assert_eq!(listed.into_iter().flatten().count(), 56);

    let large = Graph::grid(30);
    let last = Search::new()
        .memory_limit(1 << 20)
        .cheapest_solutions(&large)
        .last();
    assert_eq!(last.unwrap().err(), Some(Halt::Stopped(StopReason::Memory)));
}

#[test]
fn the_states_and_moves_on_optimal_solutions_are_those_that_lose_nothing() {
    for seed in 0..300 {
        let nodes = 2 + seed as u32 % 14;
        let graph = Graph::random(seed, nodes, seed as u32 % 2..3);
        let to_goal = |node| graph.least_cost(node, &graph.goals);
        let from_start = |node| {
            let starts = graph.starts.iter();
            starts
                .filter_map(|&start| graph.least_cost(start, &[node]))
                .min()
        };
        let least = graph
            .starts
            .iter()
            .filter_map(|&start| to_goal(start))
            .min();
        let is_optimal = |from, cost: u32, to| {
            let total = || Some(from_start(from)? + Cost::from(cost) + to_goal(to)?);
            least.is_some() && total() == least
        };
        let states = Vec::from_iter((0..nodes).filter(|&node| is_optimal(node, 0, node)));
        let mut moves = BTreeSet::new();
        for from in 0..nodes {
            let arrows = (graph.arrows)(from).into_iter();
            let optimal = arrows.filter(|&(_, to, cost)| is_optimal(from, cost, to));
            moves.extend(optimal.map(|arrow| (from, arrow, arrow.1)));
        }

        let optimal = optimal_solutions(&Search::new(), &graph).unwrap();
        let mut found = (optimal.states().unwrap(), optimal.moves().unwrap());
        found.0.sort();
        found.1.sort();
        assert_eq!(found, (states, Vec::from_iter(moves)), "seed {seed}");
    }
}

#[test]
fn the_squares_of_billions_of_best_paths_are_found_without_walking_them() {
    // The goal lies 18 squares east and 18 south, in a larger field.
    let mut grid = Graph::grid(25);
    grid.goals = vec![18 * 25 + 18];
    let optimal = optimal_solutions(&Search::new(), &grid).unwrap();
    assert_eq!(optimal.count().unwrap().to_u128(), Some(9_075_135_300));
    assert_eq!(optimal.states().unwrap().len(), 19 * 19);
    assert_eq!(optimal.moves().unwrap().len(), 2 * 18 * 19);

    let stopped = optimal_solutions(&Search::new().node_limit(10), &grid).unwrap();
    assert_eq!(stopped.states().unwrap_err().reason, StopReason::Nodes);
}
