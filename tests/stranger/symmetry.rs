//! Symmetry changes the work and never the answer, and `check` finds the promises that are false.

use puzzle_search::analysis::check::{Contract, check};
use puzzle_search::analysis::verify::verify;
use puzzle_search::engines::*;
use puzzle_search::*;

use crate::counters::{Counters, exact_engines, inexact_engines};

const CHOICES: [SymmetryChoice; 3] = [
    SymmetryChoice::Off,
    SymmetryChoice::Auto,
    SymmetryChoice::On,
];

fn symmetric(start: [u8; 3]) -> Counters {
    Counters {
        start,
        is_symmetric: true,
        class_size: Some(|size| size),
        ..Counters::default()
    }
}

fn assert_solves(search: &Search, counters: &Counters) {
    let least = Cost::from(15 - counters.start.iter().sum::<u8>());
    let exact = exact_engines().into_iter().map(|engine| (engine, true));
    for (engine, is_exact) in exact.chain(inexact_engines().into_iter().map(|it| (it, false))) {
        let report = search.solve(counters, &*engine).unwrap();
        let solution = report.solution().unwrap();
        let replay = verify(counters, solution.moves());
        assert!(replay.is_valid(), "{report:?}");
        let values = |states: &[_]| {
            Vec::from_iter(states.iter().map(|it: &crate::counters::State| it.values))
        };
        assert_eq!(values(&replay.states), values(solution.states()));
        assert!(
            !is_exact || (report.is_optimal() && replay.cost == least),
            "{report:?}"
        );
    }
}

#[test]
fn moves_are_legal_where_equality_ignores_the_order() {
    for start in [[1, 0, 5], [4, 2, 0], [0, 3, 1]] {
        let counters = Counters {
            start,
            ignores_order: true,
            ..Counters::default()
        };
        assert_solves(&Search::new(), &counters);
        assert!(check(&counters).passed());
    }
}

#[test]
fn every_engine_gives_legal_moves_and_the_same_cost_up_to_symmetry() {
    for choice in CHOICES {
        for start in [[0, 0, 0], [4, 2, 0], [5, 0, 0]] {
            assert_solves(&Search::new().symmetry(choice), &symmetric(start));
        }
    }
}

#[test]
fn symmetry_saves_work_and_the_report_says_that_it_was_used() {
    for engine in [&Bfs as &dyn DynEngine<_>, &Dijkstra, &Bidirectional] {
        let [off, auto, on] = CHOICES.map(|choice| {
            Search::new()
                .symmetry(choice)
                .solve(&symmetric([0; 3]), engine)
                .unwrap()
        });
        assert!(2 * on.stats.expanded < off.stats.expanded);
        assert_eq!(auto.stats.expanded, on.stats.expanded);
        assert_eq!(
            [off, auto, on].map(|it| it.stages[0].symmetry),
            [false, true, true]
        );
    }
}

#[test]
fn depth_counts_are_the_same_whether_or_not_classes_can_count_them() {
    for (start, class_size) in [([0; 3], true), ([0; 3], false), ([4, 2, 0], true)] {
        let mut counters = symmetric(start);
        counters.class_size = counters.class_size.filter(|_| class_size);
        let mut depths = Vec::new();
        for values in (0..216).map(|rank: u8| [rank % 6, rank / 6 % 6, rank / 36]) {
            let depth: u8 = (0..3).map(|at| values[at].abs_diff(start[at])).sum();
            depths.resize(depths.len().max(usize::from(depth) + 1), 0);
            depths[usize::from(depth)] += 1;
        }
        for engine in [&Auto as &dyn DynEngine<_>, &DiskBfs::new(), &PathfindingBfs] {
            for choice in CHOICES {
                let found = Search::new()
                    .symmetry(choice)
                    .explore(&counters, engine)
                    .unwrap();
                // Eight choose three ways to pick three of six values.
                let classes = (choice == SymmetryChoice::On).then_some(56);
                assert_eq!((&found.depths, found.classes), (&depths, classes));
            }
        }
    }
}

#[test]
fn a_puzzle_with_no_symmetry_is_refused_it() {
    let search = Search::new().symmetry(SymmetryChoice::On);
    let plain = Counters::default();
    assert!(matches!(
        search.solve(&plain, &Auto),
        Err(Error::Unsupported(_))
    ));
    assert!(matches!(
        search.explore(&plain, &Auto),
        Err(Error::Unsupported(_))
    ));
}

#[test]
fn check_shows_each_false_promise() {
    let sound = symmetric([0; 3]);
    let plain = Counters::default();
    let faults = [
        (
            Counters {
                useful_change: Some(-1),
                ..plain
            },
            Contract::Pruning,
            "cuts off every optimal",
        ),
        (
            Counters {
                goal: Some([5, 4, 0]),
                ..sound
            },
            Contract::Symmetry,
            "only one of them is a goal",
        ),
        (
            Counters {
                prices: Some([1, 2, 1]),
                ..sound
            },
            Contract::Symmetry,
            "at the same costs",
        ),
        (
            Counters {
                class_size: Some(|size| size.min(3)),
                ..sound
            },
            Contract::Symmetry,
            "hold 3 states, but 6",
        ),
        (
            Counters {
                class_size: Some(|size| size.max(1) + size / 6),
                ..sound
            },
            Contract::Symmetry,
            "hold 7 states",
        ),
        (
            Counters {
                ignores_order: true,
                prices: Some([1, 2, 1]),
                ..plain
            },
            Contract::Equality,
            "costs differ",
        ),
        (
            Counters {
                claims_one_way: true,
                ..plain
            },
            Contract::OneWay,
            "at depth 1",
        ),
        (
            Counters {
                ceiling: Some(4),
                unranked: 1,
                ..plain
            },
            Contract::Ranking,
            "back from the goals",
        ),
        (
            Counters {
                ceiling: Some(4),
                unranked: 1,
                ..plain
            },
            Contract::Packing,
            "back from the goals",
        ),
    ];
    for (counters, contract, words) in faults {
        let report = check(&counters);
        let mut failures = report.failures();
        assert!(
            failures.any(|(it, why)| it == contract && why.message.contains(words)),
            "{words}: {report}"
        );
    }
    let one_way = Counters {
        only_adds: true,
        claims_one_way: true,
        ..sound
    };
    for counters in [sound, symmetric([4, 2, 0]), one_way] {
        let report = check(&counters);
        assert!(report.passed(), "{report}");
    }
}

#[test]
fn check_names_both_suspects_where_a_heuristic_and_a_symmetry_disagree() {
    let steps = |&(a, b): &(u8, u8)| [((a + 1).min(3), b), (a, (b + 1).min(3))];
    let problem = Problem::new((0, 0), steps, |&it| it == (3, 3))
        .with_consistent_heuristic(|&(a, _)| 3 - a)
        .with_representative(|&(a, b)| (a.min(b), a.max(b)));
    let report = check(&problem);
    let [(Contract::Symmetry, why)] = Vec::from_iter(report.failures())[..] else {
        panic!("{report}");
    };
    for suspect in ["not really alike", "the heuristic must treat them alike"] {
        assert!(why.message.contains(suspect), "{report}");
    }
}

#[test]
fn a_named_heuristic_runs_and_a_wrong_name_gets_the_right_ones() {
    let with = |name| {
        let search = Search::new().heuristic(HeuristicChoice::Named(name));
        search.solve(&Counters::default(), &AStar)
    };
    let report = with("half").unwrap();
    assert_eq!(
        (report.cost(), report.heuristic.to_string()),
        (Some(15), "half".into())
    );
    assert!(report.stats.expanded > solve(&Counters::default()).unwrap().stats.expanded);
    assert!(with("hlaf").unwrap_err().to_string().contains("`half`"));
}

#[test]
fn useful_successors_prune_a_solve_and_never_a_visit() {
    let all = Counters {
        start: [2, 3, 1],
        ..Counters::default()
    };
    let pruned = Counters {
        useful_change: Some(1),
        ..all
    };
    assert!(check(&pruned).passed());
    assert_solves(&Search::new(), &pruned);
    let stored = |counters: Counters| {
        Search::new()
            .solve(&counters, &Dijkstra)
            .unwrap()
            .stats
            .stored
    };
    // Which of the states beyond the goal are stored depends on ties.
    assert!(stored(all) > 200);
    assert_eq!(stored(pruned), 4 * 3 * 5);
    assert_eq!(Search::new().distances(&pruned).unwrap().len(), 216);
}
