//! What `disk-bfs` answers.

use puzzle_search::engines::DiskBfs;
use puzzle_search::{Error, Packing, Puzzle, Search, StopReason};

use crate::scale::graph::Graph;

#[test]
fn graphs_of_every_shape_and_width_get_the_naive_answers() {
    let mut solved = 0;
    for seed in 0..70 {
        let graph = Graph::any(seed);
        let found = Search::new().explore(&graph, &DiskBfs::new()).unwrap();
        assert_eq!(
            (found.depths, found.stopped),
            (graph.depths(), None),
            "seed {seed}"
        );
        let deepest = graph.layers().pop().unwrap();
        assert_eq!(found.farthest.len(), deepest.len().min(4));
        assert!(found.farthest.iter().all(|node| deepest.contains(node)));

        let report = Search::new().solve(&graph, &DiskBfs::new()).unwrap();
        assert_eq!(report.cost(), graph.fewest_moves(), "seed {seed}");
        assert!(report.is_optimal() != report.is_unsolvable());
        solved += u32::from(report.is_optimal());
    }
    assert!((20..65).contains(&solved), "both outcomes must be common");
}

#[test]
fn a_space_many_times_the_memory_limit_is_searched_within_it() {
    const LIMIT: u64 = 1 << 20;
    for (graph, width) in [
        (Graph::directed(1, 300_000, 6), 16),
        (Graph::undirected(2, 40_000, 4), 100),
    ] {
        let graph = Graph { width, ..graph };
        let search = Search::new().memory_limit(LIMIT);
        let found = search.explore(&graph, &DiskBfs::new()).unwrap();
        assert_eq!(found.depths, graph.depths());
        assert!(found.states() * width as u64 > 3 * LIMIT);
        assert!(found.stats.peak_bytes <= LIMIT);
    }
}

#[test]
fn the_moves_and_the_counters_are_the_same_on_any_number_of_threads() {
    let graph = Graph::directed(3, 150_000, 8).with_far_goal();
    let [one, four] = [1, 4].map(|threads| {
        let report = Search::new()
            .threads(threads)
            .solve(&graph, &DiskBfs::new());
        let report = report.unwrap();
        assert_eq!(report.cost(), graph.fewest_moves());
        let moves = report.solution().unwrap().moves().to_vec();
        (moves, report.stats.expanded, report.stats.generated)
    });
    assert_eq!(one, four);
}

#[test]
fn a_one_way_ring_of_many_layers_is_gone_round_once() {
    const LENGTH: u32 = 1100;
    let ring = Graph::new(
        (0..LENGTH)
            .map(|at| vec![(at + 1) % LENGTH, at / 2])
            .collect(),
    );
    let found = Search::new().explore(&ring, &DiskBfs::new()).unwrap();
    assert_eq!(found.depths, [1; LENGTH as usize]);
    let report = Search::new().solve(&ring, &DiskBfs::new()).unwrap();
    assert_eq!(report.cost(), Some(u64::from(LENGTH) - 1));
}

#[test]
fn with_costs_the_fewest_moves_are_not_called_optimal() {
    let mut graph = Graph::new(vec![vec![1, 3], vec![2], vec![3], vec![]]);
    graph.has_costs = true;
    let report = Search::new().solve(&graph, &DiskBfs::new()).unwrap();
    assert_eq!((report.cost(), report.is_optimal()), (Some(9), false));
}

#[test]
fn solving_skips_dead_ends_and_exploring_does_not() {
    let mut graph = Graph::new(vec![vec![1, 3], vec![2], vec![], vec![4], vec![5], vec![]]);
    graph.dead_ends.insert(1);
    let report = Search::new().solve(&graph, &DiskBfs::new()).unwrap();
    assert_eq!((report.cost(), report.stats.stored), (Some(3), 4));
    let found = Search::new().explore(&graph, &DiskBfs::new()).unwrap();
    assert_eq!(found.depths, [1, 2, 2, 1]);
}

#[test]
fn a_stop_keeps_the_finished_depths_and_a_true_lower_bound() {
    let graph = Graph::undirected(4, 5000, 3).with_far_goal();
    let search = Search::new().node_limit(500);
    let found = search.explore(&graph, &DiskBfs::new()).unwrap();
    assert_eq!(found.stopped, Some(StopReason::Nodes));
    assert!(found.depths.len() > 2 && graph.depths().starts_with(&found.depths));
    let report = search.solve(&graph, &DiskBfs::new()).unwrap();
    assert_eq!(report.stop_reason(), Some(StopReason::Nodes));
    assert_eq!(report.lower_bound, found.depths.len() as u64);

    let starved = Search::new()
        .memory_limit(1000)
        .solve(&graph, &DiskBfs::new());
    assert_eq!(starved.unwrap().stop_reason(), Some(StopReason::Memory));
}

#[test]
fn a_depth_limit_stops_a_search_unless_the_space_ends_there() {
    for seed in 0..14 {
        let graph = Graph::any(seed);
        let depths = graph.depths();
        for limit in 0..=depths.len() {
            let search = Search::new().depth_limit(limit);
            let found = search.explore(&graph, &DiskBfs::new()).unwrap();
            let is_cut = limit + 1 < depths.len();
            assert_eq!(found.depths, depths[..depths.len().min(limit + 1)]);
            assert_eq!(found.stopped, is_cut.then_some(StopReason::Depth));

            let report = search.solve(&graph, &DiskBfs::new()).unwrap();
            let within = graph.fewest_moves().filter(|&moves| moves <= limit as u64);
            assert_eq!(report.cost(), within, "seed {seed}");
            if is_cut && within.is_none() {
                assert_eq!(report.stop_reason(), Some(StopReason::Depth));
            }
        }
    }
}

#[test]
fn a_puzzle_whose_moves_never_lead_back_is_counted_rightly() {
    let mut graph = Graph::directed(5, 3000, 4);
    let layers = graph.layers();
    let depth = |node| layers.iter().position(|layer| layer.contains(&node));
    for (from, targets) in (0..).zip(&mut graph.edges) {
        targets.retain(|&to| depth(to) > depth(from));
    }
    graph.is_one_way = true;
    let found = Search::new().explore(&graph, &DiskBfs::new()).unwrap();
    assert_eq!(found.depths, graph.depths());
}

#[test]
fn a_false_promise_that_moves_undo_is_caught() {
    let mut ring = Graph::new(vec![vec![1], vec![2], vec![3], vec![0]]);
    ring.reversible = true;
    let error = Search::new().explore(&ring, &DiskBfs::new()).unwrap_err();
    assert!(matches!(error, Error::BrokenContract(_)), "{error}");
}

/// Counts up to its number, and packs into so many bytes.
struct Counter(u32, usize);

impl Puzzle for Counter {
    type State = u32;
    type Move = ();

    fn starts(&self) -> impl IntoIterator<Item = u32> {
        [0]
    }

    fn successors(&self, &at: &u32, mut visit: impl FnMut((), u32)) {
        visit((), (at + 7).min(self.0));
    }

    fn is_goal(&self, &at: &u32) -> bool {
        at == self.0
    }

    fn packing(&self) -> Option<impl Packing<u32>> {
        Some(self)
    }
}

impl Packing<u32> for Counter {
    fn packed_len(&self) -> usize {
        self.1
    }

    fn pack(&self, at: &u32, bytes: &mut [u8]) {
        bytes
            .iter_mut()
            .zip(at.to_le_bytes())
            .for_each(|(to, from)| *to = from);
    }

    fn unpack(&self, bytes: &[u8]) -> u32 {
        bytes
            .iter()
            .take(4)
            .rfold(0, |at, &byte| at << 8 | u32::from(byte))
    }
}

#[test]
fn states_of_no_bytes_one_byte_and_very_many_are_searched() {
    for (counter, cost) in [
        (Counter(0, 0), 0),
        (Counter(70, 1), 10),
        (Counter(70, 20_000), 10),
    ] {
        let report = Search::new().solve(&counter, &DiskBfs::new()).unwrap();
        assert_eq!(report.cost(), Some(cost));
    }
}

#[test]
fn a_packing_that_loses_part_of_a_state_is_caught() {
    let error = Search::new()
        .solve(&Counter(700, 1), &DiskBfs::new())
        .unwrap_err();
    assert!(error.to_string().contains("turn 259 into 3"), "{error}");
}

#[test]
#[ignore = "searches 200,000 layers"]
fn a_solution_of_200_000_moves_needs_no_deep_call_stack() {
    const MOVES: u32 = 200_000;
    let neighbours = |at: u32| vec![at.saturating_sub(1), (at + 1).min(MOVES)];
    let mut line = Graph::new((0..=MOVES).map(neighbours).collect());
    line.reversible = true;
    let report = Search::new().solve(&line, &DiskBfs::new()).unwrap();
    assert_eq!(report.cost(), Some(MOVES.into()));
}

#[test]
fn a_depth_limit_holds_where_only_the_last_state_of_its_layer_leads_on() {
    let mut edges = vec![Vec::new(); 22];
    (edges[0], edges[20]) = (Vec::from_iter(1..=20), vec![21]);
    let (graph, search) = (Graph::new(edges), Search::new().depth_limit(1));
    let found = search.explore(&graph, &DiskBfs::new()).unwrap();
    assert_eq!(found.depths, [1, 20]);
    assert_eq!(found.stopped, Some(StopReason::Depth));
}
