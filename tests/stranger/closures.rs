//! Searches from closures, against `pathfinding` on the same closures.

use std::cell::RefCell;
use std::ops::ControlFlow::{Break, Continue};

use pathfinding::prelude as peer;
use puzzle_search::abstraction::Pattern;
use puzzle_search::analysis::check::{Contract, check};
use puzzle_search::analysis::verify::verify;
use puzzle_search::engines::*;
use puzzle_search::packing::Plain;
use puzzle_search::*;

use crate::problems::Unweighted;

type Steps = dyn Fn(&u32) -> Vec<(u32, i64)> + Sync;

/// From each node below `nodes`, some arrows to anywhere at costs of up to `dearest`.
fn random_arrows(seed: u64, nodes: u32, dearest: i64) -> impl Fn(&u32) -> Vec<(u32, i64)> {
    move |&node| {
        let mut random = fastrand::Rng::with_seed(seed << 32 | u64::from(node));
        let arrows = 0..random.u8(1..5);
        arrows
            .map(|_| (random.u32(..nodes), random.i64(0..=dearest)))
            .collect()
    }
}

/// One type for every test, so that the engines are compiled once.
fn weighted(steps: &Steps, goal: u32) -> impl Puzzle<State = u32> {
    Problem::weighted(0, steps, move |&node| node == goal).with_packing(Plain)
}

fn unweighted(steps: &Steps, goal: u32, is_one_way: bool) -> impl Puzzle<State = u32> {
    let heads = |node: &u32| steps(node).into_iter().map(|(head, _)| head).collect();
    let mut parts = Unweighted::new(0, heads, move |&node| node == goal).guided_by(|_| -1);
    parts.is_one_way = is_one_way;
    parts.problem()
}

#[test]
fn the_least_costs_and_their_paths_are_those_of_dijkstra_all() {
    for (seed, dearest) in [1, 9, 1000, 1 << 31].into_iter().enumerate() {
        let steps = random_arrows(seed as u64, 3000, dearest);
        let (expected, problem) = (peer::dijkstra_all(&0, &steps), weighted(&steps, 7));
        let distances = Search::new().distances(&problem).unwrap();
        assert_eq!(
            (distances.len(), distances.stopped()),
            (expected.len() + 1, None)
        );
        assert!(distances.iter().map(|(_, cost)| cost).is_sorted());
        for (node, &(_, cost)) in &expected {
            assert_eq!(distances.get(node), Some(cost as Cost));
            let path = distances.path_to(node).unwrap();
            let step = |pair: &[u32]| {
                steps(&pair[0])
                    .iter()
                    .filter(|it| it.0 == pair[1])
                    .map(|it| it.1)
                    .min()
            };
            assert_eq!(path.windows(2).map(step).sum::<Option<i64>>(), Some(cost));
        }
        let report = solve(&problem).unwrap();
        assert_eq!(
            (report.cost(), distances.get(&3000)),
            (distances.get(&7), None)
        );
        assert!(
            report
                .solution()
                .is_none_or(|it| verify(&problem, it.moves()).cost == it.cost())
        );
        assert!(check(&problem).passed());
    }
}

#[test]
fn a_visitor_or_a_limit_stops_an_endless_space() {
    let steps = |&node: &u32| vec![(node + 1, 2), (node + 2, 5)];
    let problem = weighted(&steps, u32::MAX);
    let visit = Search::new().visit(&problem, |&node, cost| {
        if node == 10 {
            Break(cost)
        } else {
            Continue(())
        }
    });
    let visit = visit.unwrap();
    assert_eq!(
        (visit.found, visit.stopped, visit.stats.expanded),
        (Some(20), None, 10)
    );

    let nearest = Search::new().node_limit(50).distances(&problem).unwrap();
    assert_eq!(nearest.stopped(), Some(StopReason::Nodes));
    assert!(
        nearest.len() >= 50
            && nearest
                .iter()
                .all(|(&node, cost)| cost == 2 * Cost::from(node))
    );
    let nearest = Search::new()
        .memory_limit(1 << 20)
        .distances(&problem)
        .unwrap();
    assert_eq!(nearest.stopped(), Some(StopReason::Memory));
    let nearest = Search::new()
        .depth_limit(3)
        .distances(&unweighted(&steps, 0, false))
        .unwrap();
    assert_eq!(
        (nearest.len(), nearest.stopped()),
        (7, Some(StopReason::Depth))
    );
}

#[test]
fn a_cost_that_does_not_fit_fails_the_search_and_the_check() {
    for cost in [-1, 1 << 32] {
        let steps = move |&node: &u32| vec![((node + 1) % 5, cost)];
        let error = solve(&weighted(&steps, 3)).unwrap_err().to_string();
        assert!(
            error.contains("a move from 0 costs less than 0 or more than"),
            "{error}"
        );
        assert!(Search::new().explore(&weighted(&steps, 3), &Bfs).is_err());
        assert!(!check(&weighted(&steps, 3)).passed());
    }
}

#[test]
fn a_closure_that_borrows_a_refcell_is_searched_on_one_thread() {
    let (steps, calls) = (random_arrows(5, 100_000, 1), RefCell::new(0));
    let heads = |node: &u32| {
        *calls.borrow_mut() += 1;
        steps(node).into_iter().map(|(head, _)| head)
    };
    let problem = Problem::new(0, heads, |_| false).on_this_thread();
    let found = Search::new().threads(4).explore(&problem, &Bfs).unwrap();
    assert_eq!(found.states(), calls.take());
    assert_eq!(found.states(), peer::bfs_reach(0, heads).count() as u64);
    assert!(found.depths.iter().any(|&states| states > 10_000));
}

#[test]
fn a_depth_limit_keeps_every_solution_within_it_and_no_other() {
    for seed in 0..60 {
        let steps = random_arrows(seed, 60, 9);
        let heads = |node: &u32| steps(node).into_iter().map(|(head, _)| head);
        let Some(path) = peer::bfs(&0, heads, |&node| node == 7) else {
            continue;
        };
        let (fewest, problem) = (path.len() - 1, unweighted(&steps, 7, false));
        for engine in [&Auto as &dyn DynEngine<_>, &Bfs, &Dfs, &Iddfs, &Ida, &AStar] {
            let within = |moves| {
                Search::new()
                    .depth_limit(moves)
                    .solve(&problem, engine)
                    .unwrap()
            };
            assert_eq!(within(fewest).cost(), Some(fewest as Cost), "graph {seed}");
            assert_eq!(
                within(fewest - 1).stop_reason(),
                Some(StopReason::Depth),
                "graph {seed}"
            );
        }
        let (problem, search) = (weighted(&steps, 7), Search::new().depth_limit(fewest));
        assert!(matches!(
            search.solve(&problem, &Auto),
            Err(Error::Unsupported(_))
        ));
        let least = solve(&problem).unwrap().cost().unwrap();
        for engine in [&Bfs as &dyn DynEngine<_>, &Dfs, &Iddfs] {
            let report = search.solve(&problem, engine).unwrap();
            assert_eq!(report.solution().unwrap().moves().len(), fewest);
            assert!(report.lower_bound <= least, "{report:?}");
        }
    }
}

#[test]
fn exploring_to_a_depth_stops_only_if_the_space_goes_on() {
    let steps = |&node: &u32| vec![((node + 1) % 4, 1)];
    for engine in [&Bfs as &dyn DynEngine<_>, &DiskBfs::new(), &PathfindingBfs] {
        for (limit, stopped) in [(0, true), (2, true), (3, false), (9, false)] {
            let search = Search::new().depth_limit(limit);
            let found = search.explore(&weighted(&steps, 0), engine).unwrap();
            assert_eq!(found.depths, vec![1; limit.min(3) + 1]);
            assert_eq!(found.stopped, stopped.then_some(StopReason::Depth));
        }
    }
}

#[test]
fn a_one_way_puzzle_is_explored_in_two_layers() {
    const WIDTH: u32 = 8_000;
    // A move may also stay at its depth.
    let steps = |&node: &u32| {
        let (row, column) = (node / WIDTH, node % WIDTH);
        let below = (0..3).map(|it| ((row + 1) * WIDTH + (3 * column + it) % WIDTH, 1));
        below.filter(|_| row < 40).chain([(node, 1)]).collect()
    };
    let expected = Vec::from_iter((0..=40).map(|depth| 3u64.pow(depth).min(WIDTH.into())));
    for threads in [1, 3] {
        let found = Search::new()
            .threads(threads)
            .explore(&unweighted(&steps, 0, true), &Auto)
            .unwrap();
        assert_eq!(
            (&found.depths, found.stats.stored),
            (&expected, 2 * u64::from(WIDTH))
        );
    }
}

type Dials = [u8; 3];

/// Turn a dial up or down. All must show 4.
fn turns(_: &Dials) -> [(usize, i8); 6] {
    [(0, 1), (0, -1), (1, 1), (1, -1), (2, 1), (2, -1)]
}

fn turn(dials: &mut Dials, &(dial, by): &(usize, i8)) {
    dials[dial] = (dials[dial] + 10).wrapping_add_signed(by) % 10;
}

fn turns_between(from: &Dials, to: Dials) -> u8 {
    let apart = (0..3).map(|dial| from[dial].abs_diff(to[dial]));
    apart.map(|apart| apart.min(10 - apart)).sum()
}

/// With the contract `broken`, if one is given.
fn dials(broken: Option<Contract>) -> impl Puzzle<State = Dials, Move = (usize, i8)> {
    let breaks = move |contract| broken == Some(contract);
    let away = move |dials: &Dials| turns_between(dials, [4; 3]);
    Problem::with_moves([0, 1, 2], turns, turn, |&dials| dials == [4; 3])
        .with_costs(|_, _| 2)
        .with_consistent_heuristic(move |dials| f32::from(away(dials)) * 2.0)
        .with_named_heuristic("half", move |it| {
            away(it) + u8::from(breaks(Contract::Admissible))
        })
        .with_heuristic_from_start(move |dials| {
            turns_between(dials, [0, 1, 2])
                * if breaks(Contract::HeuristicFromStart) {
                    3
                } else {
                    2
                }
        })
        .reversible_with_goals([[4; 3]].into_iter().filter(|_| !breaks(Contract::Goals)))
        .with_dead_ends(move |dials| breaks(Contract::DeadEnds) && dials[2] == 7)
        .with_pruning(move |dials, _, next| (away(next) < away(dials)) != breaks(Contract::Pruning))
        .with_pruning_after(|_, last, played| *played != (last.0, -last.1))
        .unsolvable_because(breaks(Contract::Unsolvable).then(|| "it is stuck".into()))
        .with_features(move |dials| [away(dials).into()])
        .with_ranking([0..10, 0..10, 0..10])
        .with_rules_id("dials 1")
}

#[test]
fn each_closure_of_a_problem_reaches_the_engines_and_the_check() {
    let problem = dials(None);
    let report = check(&problem);
    assert!(report.passed(), "{report}");
    assert!(report.to_string().contains("ok: every move can be undone"));
    assert!(report.to_string().contains("ok: ranks are distinct"));
    assert!(problem.features().is_some() && problem.rules_id().unwrap() == "dials 1");
    let mut after_turning = 0;
    problem.successors_after(&[0; 3], &(0, 1), |_, _| after_turning += 1);
    assert_eq!(after_turning, 5);

    for engine in [&AStar as &dyn DynEngine<_>, &Bidirectional, &Bae] {
        let report = Search::new().solve(&problem, engine).unwrap();
        let mut moves = report.solution().unwrap().moves().to_vec();
        moves.sort_unstable();
        assert_eq!(
            moves,
            [vec![(0, 1); 4], vec![(1, 1); 3], vec![(2, 1); 2]].concat()
        );
        let sentence = "Found a solution of 9 moves that costs 18, which is optimal (";
        assert!(report.to_string().starts_with(sentence), "{report}");
    }
    for contract in [
        Contract::Admissible,
        Contract::HeuristicFromStart,
        Contract::Goals,
        Contract::DeadEnds,
        Contract::Pruning,
        Contract::Unsolvable,
    ] {
        let report = check(&dials(Some(contract)));
        assert!(report.failures().any(|it| it.0 == contract), "{report}");
    }
}

#[test]
fn a_move_can_carry_a_summary_of_its_path() {
    // The second number counts the turns in a row of one dial, and a third is left out.
    let problem = Problem::with_named_moves(0, |&n| [((0, 1), n), ((1, 1), n)], |_| false)
        .with_pruning_after(|_, _, played| played.0 == 1)
        .with_pruning_on_path(|_, last, played| {
            played.1 += if played.0 == last.0 { last.1 } else { 0 };
            played.1 < 3
        });
    let on_path = |last| {
        let mut moves = Vec::new();
        problem.successors_on_path(&0, &last, |played, _| moves.push(played));
        moves
    };
    assert_eq!(on_path((0, 1)), [(0, 2), (1, 1)]);
    assert_eq!(on_path((0, 2)), [(1, 1)]);
}

#[test]
fn a_problem_passes_on_features_of_any_kind() {
    struct Odd;
    impl Features<u32> for Odd {
        fn measure(&self, &n: &u32) -> Measures {
            [n].into()
        }
        fn is_hopeless(&self, n: &u32) -> bool {
            n % 2 == 1
        }
    }
    let problem = Problem::new(0, |&n| [n + 1], |_| false).with_features_of(Odd);
    let features = problem.features().unwrap();
    assert!(features.is_hopeless(&3) && !features.is_hopeless(&4));
    assert_eq!(features.measure(&7), [7].into());
}

#[test]
fn a_problem_can_be_the_pattern_of_a_problem() {
    let problem = Problem::with_moves([0, 1, 2], turns, turn, |&dials| dials == [4; 3])
        .with_patterns(|plan| {
            let dial = Problem::new(4_u8, |&at| [(at + 1) % 10, (at + 9) % 10], |&at| at == 4);
            let dial = dial.reversible_with_goals([4]).with_ranking(0..10);
            let table = plan.table(Pattern::new("one dial", (), dial));
            plan.sum(move |dials, sum| dials.iter().for_each(|&at| sum.add(table, at.into())));
        });
    let folder = tempfile::tempdir().unwrap();
    let search = Search::new().heuristic(HeuristicChoice::Tables);
    let report = search.cache_dir(folder.path()).solve(&problem, &AStar);
    let report = report.unwrap();
    assert_eq!((report.cost(), report.stats.expanded), (Some(9), 9));
}

/// Engines are compiled only for a capability whose type can hold something.
#[test]
fn a_problem_has_room_only_for_what_it_was_given() {
    let problem = || Problem::new(0, |&n| [n + 1], |_| false);
    let pruned = problem().with_dead_ends(|_| false);
    assert_eq!(size_of_val(&pruned.abstraction()), 0);
    assert_eq!(size_of_val(&pruned.heuristic()), 0);
    assert_eq!(size_of_val(&pruned.backward()), 0);
    assert_eq!(size_of_val(&pruned.dominance()), 0);
    assert_eq!(size_of_val(&pruned.in_place()), 0);
    let forgetful = problem().with_abstraction([0], |&n| n);
    assert!(forgetful.abstraction().is_some());
    assert_eq!(size_of_val(&forgetful.ranking()), 0);
}

#[test]
fn a_report_says_in_a_sentence_why_there_is_no_solution() {
    let endless = |&node: &u32| vec![(node + 1, 2)];
    let report = Search::new()
        .node_limit(5)
        .solve(&weighted(&endless, 99), &Auto);
    let sentence = report.unwrap().to_string();
    assert!(
        sentence.starts_with("Stopped (nodes) with no solution, and none costs less than 10 (")
    );
    let sentence = solve(&weighted(&|_| vec![], 1)).unwrap().to_string();
    assert!(sentence.starts_with("There is no solution: no sequence of moves reaches a goal ("));
}

#[test]
fn a_check_shows_the_ends_of_a_long_path_by_its_states_or_its_named_moves() {
    let next = |&n: &u32| (n < 100).then_some(n + 1);
    let problem = Problem::new(0, next, |&n| n == 100);
    let report =
        check(&problem.with_heuristic(|&n| if n == 90 { f64::from(n) } else { 0.0 })).to_string();
    let ends = "reached by: 0 -> 1 -> 2 -> 3 -> (83 more) -> 87 -> 88 -> 89 -> 90\n";
    assert!(report.contains(ends), "{report}");

    let named = Problem::with_named_moves(0, |n| next(n).map(|n| ('+', n)), |&n| n == 100);
    let report = check(&named.with_heuristic(|&n| if n == 98 { 3 } else { 0 })).to_string();
    assert!(report.contains("'+', (90 more), '+'") && report.contains("solved by: ['+', '+']"));
}

#[test]
fn an_estimate_that_is_not_a_number_fails_a_search_with_no_costs() {
    let problem = Problem::new(0_u8, |&n| [n + 1], |&n| n == 3).with_heuristic(|_| f32::NAN);
    let error = Search::new()
        .solve(&problem, &AStar)
        .unwrap_err()
        .to_string();
    assert!(error.contains("the estimate for 0 is NaN"), "{error}");
}
