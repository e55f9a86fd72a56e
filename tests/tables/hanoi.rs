use pathfinding::prelude::bfs;
use puzzle_search::analysis::check::Check;
use puzzle_search::engines::{AStar, Bae, Bfs, Bidirectional, DynEngine, Ida};
use puzzle_search::plugin::Presentation;
use puzzle_search::puzzles::hanoi::{Hanoi, HanoiConfig};
use puzzle_search::{HeuristicChoice, Packing, Puzzle, Ranking, Search};

use crate::tables::support::{Sandbox, estimates, true_distances};

/// The placings one move away, each with its move, by the rules and nothing clever.
fn transfers(pegs: usize, discs: &[usize]) -> Vec<(Vec<usize>, String)> {
    let mut next = Vec::new();
    for (disc, &from) in discs.iter().enumerate() {
        let is_clear = |peg| !discs[..disc].contains(&peg);
        for to in (1..=pegs).filter(|&to| to != from && is_clear(from) && is_clear(to)) {
            let mut after = discs.to_vec();
            after[disc] = to;
            next.push((after, format!("{from}-{to}")));
        }
    }
    next.sort();
    next
}

fn random_config(pegs: usize, discs: usize, random: &mut fastrand::Rng) -> HanoiConfig {
    let mut placing = || {
        (0..discs)
            .map(|_| random.usize(1..=pegs))
            .collect::<Vec<_>>()
    };
    HanoiConfig::new(pegs, discs)
        .start(placing())
        .goal(placing())
}

fn assert_follows_the_rules<const WORDS: usize>(pegs: usize, discs: usize) {
    let mut random = fastrand::Rng::with_seed(0);
    for _ in 0..40 {
        // Using few of the pegs leaves some empty, and some tops deep.
        let mut config = random_config(random.usize(1..=pegs), discs, &mut random);
        config.pegs = pegs;
        let hanoi = Hanoi::<WORDS>::sized(&config).unwrap();
        let start = hanoi.starts().into_iter().next().unwrap();
        let (mut next, packing) = (Vec::new(), hanoi.packing().unwrap());
        hanoi.successors(&start, |played, after| {
            next.push((hanoi.pegs(&after), played.to_string()));
            let mut bytes = vec![0; packing.packed_len()];
            packing.pack(&after, &mut bytes);
            assert_eq!(packing.unpack(&bytes), after);
            if let Some(ranking) = hanoi.ranking() {
                assert!(ranking.rank(&after) < ranking.size());
                assert_eq!(ranking.unrank(ranking.rank(&after)), after);
            }
        });
        next.sort();
        assert_eq!(next, transfers(pegs, &config.start.unwrap()));
    }
}

#[test]
fn any_number_of_pegs_moves_ranks_and_packs_as_the_rules_say() {
    for (pegs, discs) in [
        (3, 1),
        (3, 32),
        (4, 1),
        (4, 7),
        (4, 31),
        (4, 32),
        (5, 21),
        (8, 21),
    ] {
        assert_follows_the_rules::<1>(pegs, discs);
    }
    for (pegs, discs) in [(3, 40), (3, 64), (4, 33), (5, 64), (17, 13), (255, 3)] {
        assert_follows_the_rules::<8>(pegs, discs);
    }
}

#[test]
fn any_start_and_goal_cost_what_a_naive_solver_says() {
    let (mut random, sandbox) = (fastrand::Rng::with_seed(3), Sandbox::new());
    let engines: [&dyn DynEngine<Hanoi>; _] = [&Ida, &AStar, &Bae, &Bidirectional, &Bfs];
    for (pegs, discs) in [(3, 1), (3, 6), (4, 2), (4, 5), (5, 4), (9, 3)].repeat(4) {
        let config = random_config(pegs, discs, &mut random);
        let next = |discs: &Vec<usize>| transfers(pegs, discs).into_iter().map(|(next, _)| next);
        let is_goal = |discs: &Vec<usize>| Some(discs) == config.goal.as_ref();
        let moves = bfs(config.start.as_ref().unwrap(), next, is_goal)
            .unwrap()
            .len()
            - 1;
        let hanoi = Hanoi::new(&config).unwrap();
        for engine in engines {
            for search in [
                Search::new().heuristic(HeuristicChoice::Basic),
                sandbox.tables(),
            ] {
                assert_eq!(
                    search.solve(&hanoi, engine).unwrap().cost(),
                    Some(moves as u64)
                );
            }
        }
    }
}

#[test]
fn three_pegs_double_with_each_disc_and_four_follow_frame_and_stewart() {
    let sandbox = Sandbox::new();
    for (pegs, discs, moves) in [(3, 11, 2047), (4, 10, 49), (4, 11, 65)] {
        let hanoi = Hanoi::new(&HanoiConfig::new(pegs, discs)).unwrap();
        assert_eq!(
            sandbox.tables().solve(&hanoi, &AStar).unwrap().cost(),
            Some(moves)
        );
    }
}

#[test]
#[ignore = "takes a minute and a few GiB"]
fn long_sixteen_discs_on_four_pegs_take_161_moves() {
    let hanoi = Hanoi::new(&HanoiConfig::new(4, 16)).unwrap();
    let report = Sandbox::new().tables().solve(&hanoi, &AStar).unwrap();
    assert_eq!((report.cost(), report.is_optimal()), (Some(161), true));
}

#[test]
fn groups_of_any_size_never_overestimate_for_any_goal() {
    let mut random = fastrand::Rng::with_seed(4);
    for (pegs, discs) in [(3, 8), (4, 7), (5, 5)] {
        let stacked = HanoiConfig::new(pegs, discs);
        let alternating = stacked.clone().goal((0..discs).map(|disc| 2 + disc % 2));
        for config in [
            stacked,
            alternating,
            random_config(pegs, discs, &mut random),
        ] {
            let hanoi = Hanoi::new(&config).unwrap();
            let truth = true_distances(&hanoi);
            for memory in [60, 300, 5000] {
                let sandbox = Sandbox::new();
                let (found, consistent) = estimates(&sandbox.tables().table_memory(memory), &hanoi);
                assert!(consistent);
                assert!(
                    found
                        .iter()
                        .zip(&truth)
                        .all(|(found, truth)| found <= truth)
                );
            }
        }
    }
}

#[test]
fn hanoi_keeps_every_contract() {
    let mut random = fastrand::Rng::with_seed(5);
    for (pegs, discs) in [(3, 6), (4, 5), (6, 4), (4, 20)] {
        let hanoi = Hanoi::new(&random_config(pegs, discs, &mut random)).unwrap();
        let report = Check::new().sample_size(3000).run(&hanoi);
        assert!(report.passed(), "{report}");
    }
}

#[test]
fn a_wrong_config_is_refused_with_its_cause() {
    let cases = [
        (HanoiConfig::new(2, 3), "pegs: the number of pegs is 2"),
        (HanoiConfig::new(3, 0), "discs: the number of discs is 0"),
        (HanoiConfig::new(3, usize::MAX), "from 1 to 64 discs"),
        (HanoiConfig::new(3, 2).start([1]), "`start` has length 1"),
        (
            HanoiConfig::new(3, 2).goal([1, 0]),
            "goal[1]: there is no peg 0",
        ),
        (
            HanoiConfig::new(3, 2).start([4, 1]),
            "start[0]: there is no peg 4",
        ),
        (HanoiConfig::new(4, 33), "sized"),
    ];
    for (config, cause) in cases {
        let error = Hanoi::new(&config).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn pegs_are_drawn_from_the_bottom_up_and_discs_to_scale() {
    let hanoi = Hanoi::new(&HanoiConfig::new(3, 3).start([1, 3, 1])).unwrap();
    let start = hanoi.starts().into_iter().next().unwrap();
    assert_eq!(hanoi.draw(&start), "1 | 3 1\n2 |\n3 | 2");
    let picture = hanoi.picture(&start).unwrap();
    let pieces = picture
        .cells()
        .iter()
        .filter_map(|cell| cell.piece.as_ref());
    let groups: Vec<_> = pieces.map(|piece| piece.group.unwrap()).collect();
    assert_eq!(groups, [1, 3, 3, 3, 3, 3, 2, 2, 2]);
}
