//! Random graphs with misleading features and incomplete leaps, against `pathfinding`'s Dijkstra.

use fastrand::Rng;
use puzzle_search::engines::{Anytime, Beam};
use puzzle_search::{Cost, Error, Report, Search};

use crate::graph::{Estimates, Graph};

/// A graph from node 0 to its last node, and its least cost.
fn random_graph(seed: u64, most_nodes: usize) -> (Graph, Option<Cost>) {
    let mut rng = Rng::with_seed(seed);
    let nodes = rng.usize(most_nodes / 4 + 2..most_nodes);
    let weighted = rng.bool();
    let reach = rng.choice([6, nodes / 20 + 6, nodes]).unwrap();
    let arrows = (0..rng.usize(2 * nodes..6 * nodes)).map(|_| {
        let tail = rng.usize(..nodes);
        let head = (tail + rng.usize(..=reach)).saturating_sub(reach / 3) % nodes;
        (tail, head, if weighted { rng.u32(..20) } else { 1 })
    });
    let mut graph = Graph::new(nodes, arrows);
    graph.weighted = weighted;
    graph.hides_predecessors = true;

    let distances = graph.distances_to_goals();
    let estimates = Estimates {
        values: Vec::from_iter(distances.iter().map(|it| rng.u64(..=it.unwrap_or(0)))),
        consistent: false,
    };
    let features = Vec::from_iter((0..nodes).map(|_| [3, 5, 70_000].map(|it| rng.u32(..it))));
    graph.estimates = rng.bool().then_some(estimates);
    graph.features = (rng.u8(..4) > 0).then_some(features);
    graph.has_leaps = rng.bool();
    (graph, distances[0])
}

fn graphs() -> impl Iterator<Item = (u64, Graph, Option<Cost>)> {
    let sizes = [(0..400, 12), (400..600, 300), (600..624, 20_000)];
    sizes.into_iter().flat_map(|(seeds, nodes)| {
        seeds.map(move |seed| {
            let (graph, least) = random_graph(seed, nodes);
            (seed, graph, least)
        })
    })
}

fn assert_claims_hold(report: &Report<Graph>, least: Option<Cost>, seed: u64) {
    assert!(report.lower_bound <= least.unwrap_or(Cost::MAX), "{seed}");
    assert!(!report.is_optimal() || report.cost() == least, "{seed}");
    assert!(!report.is_unsolvable() || least.is_none(), "{seed}");
}

#[test]
fn without_limits_anytime_ends_with_a_proof_whatever_the_features_say() {
    let mut solvable = 0;
    for (seed, graph, least) in graphs() {
        let search = Search::new().threads(1 + seed as usize % 3);
        let report = search.solve(&graph, &Anytime).unwrap();
        assert_eq!(report.cost(), least, "{seed}");
        assert!(report.is_optimal() || report.is_unsolvable(), "{seed}");
        assert_eq!(report.engine, "anytime");
        solvable += usize::from(least.is_some());
    }
    assert!((200..600).contains(&solvable), "{solvable}");
}

#[test]
fn at_any_limit_anytime_claims_only_what_is_true() {
    let mut unproved = 0;
    for (seed, graph, least) in graphs() {
        let mut rng = Rng::with_seed(seed);
        let size = graph.nodes() as u64;
        let (nodes, bytes) = (rng.u64(..3 * size), rng.u64(..1000 * size));
        let search = Search::new().node_limit(nodes).memory_limit(bytes);
        let report = search.solve(&graph, &Anytime).unwrap();
        assert_claims_hold(&report, least, seed);
        assert!(report.stats.expanded <= nodes, "{seed}");
        unproved += usize::from(report.cost().is_some() && !report.is_optimal());
    }
    assert!(unproved > 30, "{unproved}");
}

#[test]
fn a_beam_does_the_same_work_on_any_number_of_threads() {
    for (seed, graph, least) in graphs().skip(590) {
        let beam = Beam::new(1100.try_into().unwrap());
        let [one, three] = [1, 3].map(|it| Search::new().threads(it).solve(&graph, &beam).unwrap());
        assert_claims_hold(&three, least, seed);
        assert_eq!(one.cost(), three.cost(), "{seed}");
        assert_eq!(one.stats.expanded, three.stats.expanded, "{seed}");
    }
}

#[test]
fn a_beam_as_wide_as_the_space_is_breadth_first_search() {
    for (seed, graph, least) in graphs().filter(|(_, graph, _)| !graph.weighted) {
        let beam = Beam::new(graph.nodes().try_into().unwrap());
        let report = Search::new().solve(&graph, &beam).unwrap();
        assert_eq!(report.cost(), least, "{seed}");
        assert!(report.is_optimal() || report.is_unsolvable(), "{seed}");
    }
}

#[test]
fn a_route_that_breaks_the_rules_is_an_error_and_never_an_answer() {
    let mut line = Graph::new(3, [(0, 1, 1), (1, 2, 1)]).unweighted();
    line.hides_predecessors = true;
    line.features = Some(vec![[0; 3]; 3]);
    line.has_leaps = true;
    line.skips = true;
    let error: Error = Search::new().solve(&line, &Anytime).unwrap_err();
    assert!(error.to_string().contains("no move leads"), "{error}");
}
