//! Every engine against `pathfinding`'s Dijkstra, on seeded random graphs with random capabilities.

use std::num::NonZeroUsize;

use fastrand::Rng;
use puzzle_search::engines::*;
use puzzle_search::{Cost, Report, StopReason};

use crate::engines::{every_engine, fewest_moves_engines, least_cost_engines, search_for};
use crate::graph::{Estimates, Graph};

fn random_graph(seed: u64, most_nodes: usize) -> Graph {
    let mut rng = Rng::with_seed(seed);
    let nodes = rng.usize(most_nodes.div_ceil(40)..=most_nodes);
    let costs = rng
        .choice([0..=1, 0..=9, 1..=3, 1..=1000, u32::MAX - 5..=u32::MAX])
        .unwrap();
    // Arrows that reach only nearby make long paths, and those that reach anywhere make wide layers.
    let reach = rng.choice([4, nodes / 30 + 4, nodes]).unwrap();
    let reversible = rng.bool();
    let mut arrows = Vec::new();
    for _ in 0..rng.usize(nodes / 2..=4 * nodes) {
        let tail = rng.usize(..nodes);
        let head = (tail + nodes + rng.usize(..=reach) - (reach / 3).min(nodes)) % nodes;
        arrows.push((tail, head, rng.u32(costs.clone())));
        arrows.extend(reversible.then(|| (head, tail, rng.u32(costs.clone()))));
    }
    let mut graph = Graph::new(nodes, arrows);
    graph.starts = (0..rng.usize(1..=3)).map(|_| rng.usize(..nodes)).collect();
    graph.goals = (0..rng.usize(0..=3)).map(|_| rng.usize(..nodes)).collect();
    graph.weighted = rng.bool();
    graph.reversible = reversible;
    graph.prunes = rng.bool();
    graph.rank_spacing = rng.choice([None, Some(1), Some(150)]).unwrap();
    let to_goals = graph.distances_to_goals();
    let dead = (0..nodes).filter(|&node| to_goals[node].is_none() && rng.u8(..4) == 0);
    graph.dead_ends = dead.take(20).collect();
    graph.estimates = estimates(&to_goals, &mut rng);
    graph.estimates_from_start = estimates(&graph.distances_from_starts(false), &mut rng);
    graph
}

/// None, a consistent share of the truth, or a different share at every node.
fn estimates(truth: &[Option<Cost>], rng: &mut Rng) -> Option<Estimates> {
    let consistent = rng.choice([None, Some(true), Some(false)])??;
    let (share, hopeless) = (rng.u64(1..=4), rng.choice([1 << 50, Cost::MAX])?);
    let estimate = |distance: &Option<Cost>| match (consistent, *distance) {
        (true, None) => hopeless,
        (true, Some(distance)) => distance * share / 4,
        (false, None) => rng.u64(..100),
        (false, Some(distance)) => rng.u64(..=distance),
    };
    Some(Estimates {
        values: truth.iter().map(estimate).collect(),
        consistent,
    })
}

/// Small graphs in numbers, and a few large enough for threads.
fn graphs() -> impl Iterator<Item = (u64, Graph)> {
    let sizes = [(0..1500, 12), (1500..2100, 200), (2100..2116, 60_000)];
    sizes
        .into_iter()
        .flat_map(|(seeds, nodes)| seeds.map(move |seed| (seed, random_graph(seed, nodes))))
}

fn assert_claims_hold(report: &Report<Graph>, least: Option<Cost>, seed: u64) {
    let context = format!("{} on graph {seed}", report.engine);
    assert!(
        report.lower_bound <= least.unwrap_or(Cost::MAX),
        "{context}"
    );
    assert!(!report.is_optimal() || report.cost() == least, "{context}");
    assert!(!report.is_unsolvable() || least.is_none(), "{context}");
}

#[test]
fn optimal_engines_match_dijkstra_on_any_number_of_threads() {
    for (seed, graph) in graphs() {
        let least = graph.least(false);
        for engine in least_cost_engines() {
            let search = search_for(&graph).threads(1 + seed as usize % 4);
            let report = search.solve(&graph, &*engine).unwrap();
            assert_eq!(report.cost(), least, "{} on graph {seed}", report.engine);
            assert!(
                report.is_optimal() || report.is_unsolvable(),
                "{} on graph {seed}",
                report.engine
            );
        }
    }
}

#[test]
fn breadth_first_engines_find_the_fewest_moves_and_claim_no_more() {
    for (seed, graph) in graphs() {
        let (fewest, least) = (graph.least(true), graph.least(false));
        for engine in fewest_moves_engines() {
            let search = search_for(&graph).threads(1 + seed as usize % 4);
            let report = search.solve(&graph, &*engine).unwrap();
            let moves = report
                .solution()
                .map(|solution| solution.moves().len() as Cost);
            assert_eq!(moves, fewest, "{} on graph {seed}", report.engine);
            assert!(graph.weighted || report.is_optimal() || report.is_unsolvable());
            assert_claims_hold(&report, least, seed);
        }
    }
}

#[test]
fn exploring_counts_every_depth_on_any_number_of_threads() {
    for (seed, graph) in graphs() {
        let distances = graph.distances_from_starts(true);
        let mut depths = vec![
            0;
            distances
                .iter()
                .flatten()
                .max()
                .map_or(0, |&depth| depth as usize + 1)
        ];
        distances
            .iter()
            .flatten()
            .for_each(|&depth| depths[depth as usize] += 1);
        let engines: [(&dyn DynEngine<Graph>, _); 3] =
            [(&Bfs, 1), (&Auto, 3), (&PathfindingBfs, 1)];
        for (engine, threads) in engines {
            let found = search_for(&graph)
                .threads(threads)
                .explore(&graph, engine)
                .unwrap();
            assert_eq!(
                (&found.depths, found.stopped),
                (&depths, None),
                "graph {seed}"
            );
            assert_eq!(found.stats.expanded, found.states(), "graph {seed}");
            let is_deepest = |&node: &usize| distances[node] == Some(depths.len() as Cost - 1);
            assert!(!found.farthest.is_empty() && found.farthest.iter().all(is_deepest));
        }
    }
}

#[test]
fn weighted_astar_stays_within_its_weight_and_its_proved_bound() {
    for (seed, graph) in graphs() {
        let least = graph.least(false);
        let engine = WeightedAStar::new(1.5).unwrap();
        let report = search_for(&graph).solve(&graph, &engine).unwrap();
        assert_claims_hold(&report, least, seed);
        assert_eq!(report.cost().is_some(), least.is_some());
        assert!(
            2 * report.cost().unwrap_or(0) <= 3 * report.lower_bound,
            "graph {seed}"
        );
    }
}

#[test]
fn a_narrow_beam_may_run_dry_but_claims_nothing_false() {
    let mut ran_dry = 0;
    for (seed, graph) in graphs() {
        let engine = Beam::new(NonZeroUsize::new(2).unwrap());
        let report = search_for(&graph).solve(&graph, &engine).unwrap();
        assert_claims_hold(&report, graph.least(false), seed);
        ran_dry += usize::from(report.stop_reason() == Some(StopReason::Incomplete));
    }
    assert!(ran_dry > 0);
}

#[test]
fn no_engine_claims_anything_false_wherever_a_limit_stops_it() {
    for (seed, graph) in graphs().take(2100) {
        let least = graph.least(false);
        let mut rng = Rng::with_seed(seed);
        for engine in every_engine() {
            let (nodes, bytes) = (rng.u64(..4 * graph.nodes() as u64), rng.u64(..20_000));
            let search = search_for(&graph).node_limit(nodes).memory_limit(bytes);
            let report = search.solve(&graph, &*engine).unwrap();
            assert_claims_hold(&report, least, seed);
            assert!(
                report.stats.expanded <= nodes,
                "{} on graph {seed}",
                report.engine
            );
        }
    }
}
