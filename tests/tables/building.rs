use std::sync::{Arc, Mutex};
use std::time::Duration;

use puzzle_search::abstraction::Pattern;
use puzzle_search::engines::{AStar, Ida};
use puzzle_search::puzzles::hanoi::{Hanoi, HanoiConfig};
use puzzle_search::{Cancel, Error, StopReason};

use crate::tables::support::{Graph, Planned, Sandbox, estimates};

fn random_graph(nodes: u64, costs: &[u32], seed: u64) -> Graph {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut edge = |from| {
        (
            from,
            random.u64(..nodes),
            costs[random.usize(..costs.len())],
        )
    };
    let edges: Vec<_> = (0..3 * nodes).map(|at| edge(at % nodes)).collect();
    Graph::new(nodes, edges.into_iter().chain([(1, 0, 1), (2, 0, 1)]))
}

fn assert_exact(graph: &Graph, threads: usize) {
    let (found, consistent) = estimates(&Sandbox::new().tables().threads(threads), graph);
    let distances = graph.distances();
    assert!(consistent && distances.len() > found.len() / 2);
    for (node, distance) in distances {
        assert_eq!(found[node as usize], distance, "node {node}");
    }
}

#[test]
fn tables_equal_dijkstra_for_any_costs_on_any_number_of_threads() {
    let costs: [&[u32]; _] = [&[1], &[0, 1, 1, 1], &[0, 0, 1], &[3, 90], &[0, 7, 40_000]];
    for (seed, costs) in (0..).zip(costs) {
        let graph = random_graph(40_000, costs, seed);
        assert_exact(&graph, 1);
        assert_exact(&graph, 4);
    }
}

#[test]
fn distances_at_the_edges_of_a_byte_and_of_two_are_exact() {
    for nodes in [2, 255, 256, 257, 65_535, 65_536, 65_537] {
        assert_exact(&Graph::chain(nodes, |_| 1), 2);
    }
}

#[test]
fn distances_past_32_bits_are_cut_short_and_still_give_the_optimum() {
    let graph = Graph::chain(4, |_| u32::MAX);
    let report = Sandbox::new().tables().solve(&graph, &AStar).unwrap();
    assert_eq!(report.cost(), Some(3 * u64::from(u32::MAX)));
    assert!(report.is_optimal());
}

#[test]
fn a_start_that_reaches_no_goal_is_still_proved_unsolvable() {
    let graph = Graph::new(4, [(3, 2, 1), (2, 3, 1), (1, 0, 5)]);
    assert!(
        Sandbox::new()
            .tables()
            .solve(&graph, &Ida)
            .unwrap()
            .is_unsolvable()
    );
}

#[test]
fn a_merged_entry_keeps_the_least_of_its_ranks() {
    let graph = Graph::chain(100, |_| 2);
    let puzzle = Planned::new(graph.clone(), |plan| {
        let tens = Pattern::new("tens", (), graph.clone()).merged(10, |rank| rank / 10);
        let table = plan.table(tens);
        plan.sum(move |node, sum| sum.add(table, node / 10));
    });
    let (found, consistent) = estimates(&Sandbox::new().tables(), &puzzle);
    assert!(found.into_iter().eq((0..100).map(|node| node / 10 * 20)));
    assert!(!consistent);
}

#[test]
fn look_ups_add_within_a_sum_and_the_greatest_sum_wins() {
    let puzzle = Planned::new(Graph::chain(50, |_| 10), |plan| {
        let ones = plan.table(Pattern::new("ones", (), Graph::chain(50, |_| 1)));
        let early = plan.table(Pattern::new("early", (), Graph::chain(11, |_| 9)));
        plan.sum(move |&node, sum| (0..3).for_each(|_| sum.add(ones, node)));
        plan.sum(move |&node, sum| sum.add(early, node.min(10)));
    });
    let (found, _) = estimates(&Sandbox::new().tables(), &puzzle);
    let expected = (0..50).map(|node: u64| (3 * node).max(9 * node.min(10)));
    assert!(found.into_iter().eq(expected));
}

#[test]
fn an_entry_takes_only_the_bits_that_it_needs() {
    let sandbox = Sandbox::new();
    estimates(
        &sandbox.tables(),
        &Graph::chain(8000, |node| u32::from(node % 1000 == 0)),
    );
    let [table] = &sandbox.cache().list().unwrap()[..] else {
        panic!("one table was planned");
    };
    assert_eq!(table.entries, 8000);
    assert!(
        (3000..3200).contains(&table.bytes),
        "distances up to 7 take 3 bits"
    );
}

#[test]
fn a_pattern_that_breaks_its_contract_is_an_error() {
    let graph = Graph::chain(1000, |_| 1);
    let fault = |pattern: &(dyn Fn() -> Pattern + Sync)| {
        let puzzle = Planned::new(graph.clone(), |plan| {
            let table = plan.table(pattern());
            plan.sum(move |_, sum| sum.add(table, 0));
        });
        match Sandbox::new().tables().solve(&puzzle, &AStar) {
            Err(Error::BrokenContract(fault)) => fault.to_string(),
            other => panic!("{other:?}"),
        }
    };
    let one_way = || Pattern::new("p", (), Planned::new(graph.clone(), |_| ()));
    assert!(fault(&one_way).contains("`backward`"));
    let overfull = || Pattern::new("p", (), graph.clone()).merged(10, |rank| rank);
    assert!(fault(&overfull).contains("has 10 entries"));
}

fn sixteen_discs() -> Hanoi {
    Hanoi::new(&HanoiConfig::new(4, 16)).unwrap()
}

#[test]
fn a_time_limit_stops_a_build_and_leaves_no_file() {
    let sandbox = Sandbox::new();
    let search = sandbox.tables().time_limit(Duration::from_millis(30));
    let report = search.solve(&sixteen_discs(), &AStar).unwrap();
    assert_eq!(report.stop_reason(), Some(StopReason::Time));
    assert_eq!(sandbox.cache().list().unwrap(), []);
}

#[test]
fn a_build_shows_its_progress_can_be_cancelled_and_expands_nothing() {
    let (sandbox, cancel, label) = (Sandbox::new(), Cancel::new(), Arc::new(Mutex::new(None)));
    let (switch, seen) = (cancel.clone(), Arc::clone(&label));
    let search = sandbox
        .tables()
        .cancel_with(&cancel)
        .on_progress(move |progress| {
            if let Some(task) = &progress.task {
                *seen.lock().unwrap() = Some((task.label.clone(), task.total));
                switch.cancel();
            }
        });
    let report = search.solve(&sixteen_discs(), &AStar).unwrap();
    assert_eq!(report.stop_reason(), Some(StopReason::Interrupted));
    assert_eq!(report.stats.expanded, 0);
    let expected = ("table 1 of 1: 13 discs on 4 pegs".to_owned(), 1 << 26);
    assert_eq!(*label.lock().unwrap(), Some(expected));
}

#[test]
fn tables_shrink_to_the_memory_limit_and_count_towards_the_peak() {
    let sandbox = Sandbox::new();
    let search = sandbox.tables().memory_limit(1 << 20).node_limit(10);
    let report = search.solve(&sixteen_discs(), &AStar).unwrap();
    assert_eq!(report.stop_reason(), Some(StopReason::Nodes));
    assert!(
        sandbox
            .notes()
            .contains("small enough for the memory limit")
    );
    let bytes = sandbox.cache().list().unwrap()[0].bytes;
    assert!((bytes..=1 << 20).contains(&report.stats.peak_bytes));
    let again = search.solve(&sixteen_discs(), &AStar).unwrap();
    assert!(again.stats.peak_bytes >= bytes);
}

#[test]
fn table_memory_buys_larger_tables() {
    for (memory, entries) in [(1023, 256), (1024, 1024), (100_000, 65_536)] {
        let sandbox = Sandbox::new();
        let search = sandbox.tables().table_memory(memory).node_limit(10);
        search.solve(&sixteen_discs(), &AStar).unwrap();
        assert_eq!(sandbox.cache().list().unwrap()[0].entries, entries);
    }
    let none = Sandbox::new()
        .tables()
        .table_memory(0)
        .solve(&sixteen_discs(), &AStar);
    assert!(matches!(none, Err(Error::Unsupported(why)) if why.contains("table memory")));
}
