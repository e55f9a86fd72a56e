//! Faults that other search tools have shipped, each tried on every engine that it could touch.

use std::sync::{Arc, Mutex};

use puzzle_search::engines::custom::{Engine, EngineInfo, Finding, Halt, Run};
use puzzle_search::engines::*;
use puzzle_search::{Cost, Error, HeuristicChoice, Puzzle, Search};

use crate::engines::{every_engine, fewest_moves_engines, least_cost_engines, search_for};
use crate::graph::{Estimates, Graph};

fn assert_least_cost(graph: &Graph, cost: Cost) {
    for engine in least_cost_engines()
        .into_iter()
        .chain([Box::new(PathfindingIda) as _])
    {
        let report = search_for(graph).solve(graph, &*engine).unwrap();
        assert_eq!(
            (report.cost(), report.is_optimal()),
            (Some(cost), true),
            "{}",
            report.engine
        );
    }
}

fn chain(moves: usize, cost: u32) -> Graph {
    Graph::new(moves + 1, (0..moves).map(|node| (node, node + 1, cost)))
}

#[test]
fn three_moves_of_the_largest_cost_add_up() {
    let graph = chain(3, u32::MAX);
    for engine in every_engine() {
        let report = Search::new().solve(&graph, &*engine).unwrap();
        assert_eq!(
            report.cost(),
            Some(3 * Cost::from(u32::MAX)),
            "{}",
            report.engine
        );
    }
}

#[test]
fn a_solution_of_200_000_moves_needs_no_deep_call_stack() {
    const MOVES: usize = 200_000;
    let blind = chain(MOVES, 1).unweighted();
    let mut guided = blind.clone();
    guided.rank_spacing = Some(1);
    guided.estimates = Some(Estimates {
        values: (0..=MOVES as Cost).rev().collect(),
        consistent: true,
    });
    let solve_all = move || {
        for graph in [&blind, &guided] {
            for engine in every_engine() {
                // Blind, it would take 200,000 iterations.
                if graph.estimates.is_some() || engine.describe().name != "pathfinding-ida" {
                    let report = search_for(graph).solve(graph, &*engine).unwrap();
                    assert_eq!(report.cost(), Some(MOVES as Cost), "{}", report.engine);
                }
            }
        }
    };
    let small_stack = std::thread::Builder::new().stack_size(256 << 10);
    small_stack.spawn(solve_all).unwrap().join().unwrap();
}

#[test]
fn zero_cost_cycles_hang_no_search() {
    let cycle = [(0, 1, 0), (1, 2, 0), (2, 0, 0), (1, 1, 0)];
    assert_least_cost(&Graph::new(4, cycle.into_iter().chain([(2, 3, 5)])), 5);
    let closed = Graph::new(4, cycle);
    for engine in every_engine() {
        assert!(
            Search::new()
                .solve(&closed, &*engine)
                .unwrap()
                .is_unsolvable()
        );
    }
}

#[test]
fn a_dear_direct_move_loses_to_a_cheap_detour() {
    let graph = Graph::new(4, [(0, 3, 10), (0, 1, 1), (1, 2, 1), (2, 3, 1)]);
    assert_least_cost(&graph, 3);
    for engine in fewest_moves_engines() {
        let report = Search::new().solve(&graph, &*engine).unwrap();
        assert_eq!((report.cost(), report.is_optimal()), (Some(10), false));
    }
}

#[test]
fn solutions_of_0_1_and_2_moves_replay_exactly() {
    for moves in 0..=2 {
        for graph in [chain(moves, 7), chain(moves, 7).unweighted()] {
            for engine in every_engine() {
                let report = Search::new().solve(&graph, &*engine).unwrap();
                let solution = report.solution().unwrap();
                assert_eq!(solution.states(), Vec::from_iter(0..=moves));
                assert_eq!(solution.moves(), Vec::from_iter(0..moves));
            }
        }
    }
}

#[test]
fn searching_from_both_ends_does_not_stop_at_the_first_meeting() {
    // Both sides reach node 1 first, but the way through 2 and 3 is cheaper.
    assert_least_cost(
        &Graph::new(5, [(0, 1, 5), (1, 4, 5), (0, 2, 3), (2, 3, 3), (3, 4, 3)]),
        9,
    );
}

#[test]
fn searching_from_both_ends_stops_when_one_side_runs_dry() {
    // The goal has no predecessor, and the start leads a long way.
    let mut graph = Graph::new(
        10_000,
        (0..9_000).flat_map(|node| [(node, node + 1, 1), (node, node + 2, 1)]),
    );
    for weighted in [false, true] {
        graph.weighted = weighted;
        let report = Search::new().solve(&graph, &Bidirectional).unwrap();
        assert!(report.is_unsolvable() && report.stats.expanded < 10);
    }
}

#[test]
fn an_admissible_but_inconsistent_heuristic_still_gives_the_optimum() {
    let mut graph = Graph::new(5, [(0, 1, 1), (0, 2, 1), (1, 3, 1), (2, 3, 2), (3, 4, 3)]);
    graph.estimates = Some(Estimates {
        values: vec![0, 4, 0, 0, 0],
        consistent: false,
    });
    assert_least_cost(&graph, 5);
}

#[test]
fn a_heuristic_seen_to_overestimate_is_reported_and_proves_nothing() {
    let mut graph = chain(3, 1);
    graph.estimates = Some(Estimates {
        values: vec![3, 9, 1, 0],
        consistent: false,
    });
    let notes = Arc::new(Mutex::new(Vec::new()));
    let heard = Arc::clone(&notes);
    let search = Search::new().on_note(move |note| heard.lock().unwrap().push(note.to_owned()));
    for engine in [&AStar as &dyn DynEngine<_>, &Ida] {
        let report = search.solve(&graph, engine).unwrap();
        assert_eq!((report.cost(), report.is_optimal()), (Some(3), false));
        assert!(
            notes
                .lock()
                .unwrap()
                .pop()
                .unwrap()
                .contains("overestimates")
        );
    }
}

/// Asks for a heuristic, and for every move to cost 1.
struct GuidedBfs;

impl Engine for GuidedBfs {
    fn info(&self) -> EngineInfo {
        let info = EngineInfo::new("guided-bfs", "");
        info.using_heuristic().counting_moves()
    }

    fn solve<P: Puzzle>(&self, run: &Run<'_, P>) -> Result<Finding<P::State>, Halt> {
        Bfs.solve(run)
    }
}

#[test]
fn estimates_are_held_against_real_costs_when_the_engine_counts_moves() {
    // The first solution has more moves than it costs.
    for (cost, estimate) in [(0, 0), (5, 5), (5, 6)] {
        let mut graph = Graph::new(4, [(0, 1, 0), (1, 2, 0), (2, 3, cost)]);
        graph.estimates = Some(Estimates {
            values: vec![0, 0, estimate, 0],
            consistent: false,
        });
        let notes = Arc::new(Mutex::new(String::new()));
        let heard = Arc::clone(&notes);
        let search = search_for(&graph).on_note(move |note| heard.lock().unwrap().push_str(note));
        let report = search.solve(&graph, &GuidedBfs).unwrap();
        assert_eq!(report.cost(), Some(cost.into()));
        let is_blamed = notes.lock().unwrap().contains("overestimates");
        assert_eq!(is_blamed, estimate > cost.into());
    }
}

#[test]
fn a_space_too_large_for_bit_tables_is_hashed() {
    let mut graph = chain(5_000, 1).unweighted();
    for (spacing, memory) in [(u64::MAX / 10_000, 1 << 30), (500, 500_000)] {
        graph.rank_spacing = Some(spacing);
        for engine in [&Bfs as &dyn DynEngine<_>, &Bidirectional] {
            let report = Search::new()
                .threads(1)
                .memory_limit(memory)
                .solve(&graph, engine);
            assert_eq!(report.unwrap().cost(), Some(5_000));
        }
    }
}

#[test]
fn a_false_promise_of_reversibility_is_an_error_not_a_wrong_path() {
    let mut graph = chain(3, 1).unweighted();
    graph.reversible = true;
    // Narrow layers keep their parents, and do not rely on the promise.
    assert_eq!(Search::new().solve(&graph, &Bfs).unwrap().cost(), Some(3));
    let fan = (1..5000).flat_map(|middle| [(0, middle, 1), (middle, 5000, 1)]);
    let mut graph = Graph::new(5001, fan).unweighted();
    graph.reversible = true;
    assert!(matches!(
        Search::new().solve(&graph, &Bfs),
        Err(Error::BrokenContract(_))
    ));
}

/// Counts up for ever, with nothing but the three required methods.
struct Counting;

impl Puzzle for Counting {
    type State = u32;
    type Move = ();

    fn starts(&self) -> impl IntoIterator<Item = u32> {
        [0]
    }

    fn successors(&self, &n: &u32, mut visit: impl FnMut((), u32)) {
        visit((), n + 1);
        visit((), n + 3);
    }

    fn is_goal(&self, &n: &u32) -> bool {
        n == 11
    }
}

#[test]
fn an_engine_that_lacks_what_it_needs_says_so_before_it_starts() {
    for engine in every_engine() {
        match Search::new().solve(&Counting, &*engine) {
            // Depth first, it always takes the first move.
            Ok(report) if report.engine == "dfs" => assert_eq!(report.cost(), Some(11)),
            Ok(report) => assert_eq!(report.cost(), Some(5)),
            Err(error) => {
                assert!(
                    engine.describe().name.contains("bidirectional")
                        || engine.describe().name == "bae"
                );
                assert!(matches!(error, Error::Unsupported(why) if why.contains("predecessors")));
            }
        }
    }
    let basic = Search::new().heuristic(HeuristicChoice::Basic);
    assert!(matches!(
        basic.solve(&Counting, &Ida),
        Err(Error::Unsupported(_))
    ));
    assert!(matches!(
        basic.explore(&Counting, &Ida),
        Err(Error::Unsupported(_))
    ));
}

#[test]
fn auto_names_the_engine_that_it_chose_and_says_why() {
    let chosen = |graph: &Graph| {
        let report = puzzle_search::solve(graph).unwrap();
        assert!(report.chosen_because.is_some());
        (report.engine, report.heuristic)
    };
    let mut graph = chain(3, 1);
    assert_eq!(
        chosen(&graph),
        ("bidirectional".into(), HeuristicChoice::None)
    );
    graph.estimates = Some(Estimates {
        values: vec![3, 2, 1, 0],
        consistent: true,
    });
    assert_eq!(chosen(&graph), ("astar".into(), HeuristicChoice::Basic));
    assert_eq!(puzzle_search::solve(&Counting).unwrap().engine, "bfs");
}

#[test]
fn a_weight_below_one_or_not_finite_is_refused() {
    for weight in [0.99, -1.0, f64::NAN, f64::INFINITY] {
        assert!(matches!(WeightedAStar::new(weight), Err(Error::Invalid(_))));
    }
}

/// The corridor makes `ida` raise its bound by leaps. One of them lands deep in the maze, finds
/// some solution there, and is given up as too long.
#[test]
fn a_solution_found_beyond_the_bound_does_not_hide_a_cheaper_one() {
    const WIDTH: usize = 300;
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let corridor = random.usize(20..120);
        let mut arrows = Vec::from_iter((0..corridor).map(|at| (at, at + 1, 1)));
        for at in corridor..corridor + 12 * WIDTH {
            let next_layer = at + WIDTH - (at - corridor) % WIDTH;
            let arrow = |_| (at, next_layer + random.usize(..WIDTH), random.u32(1..4));
            arrows.extend((0..4).map(arrow));
        }
        let mut graph = Graph::new(corridor + 13 * WIDTH, arrows);
        graph.goals = Vec::from_iter((0..20).map(|_| graph.nodes() - random.usize(1..4 * WIDTH)));
        let search = search_for(&graph).threads(1).node_limit(10_000_000);
        let report = search.solve(&graph, &Ida).unwrap();
        assert_eq!(report.cost(), graph.least(false), "seed {seed}");
    }
}
