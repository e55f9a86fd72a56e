use pathfinding::prelude::{bfs_reach, dijkstra};
use puzzle_search::analysis::check::Check;
use puzzle_search::engines::{AStar, Bae, Bfs, Bidirectional, DynEngine, Ida};
use puzzle_search::plugin::Presentation;
use puzzle_search::puzzles::tiles::{Position, Tiles};
use puzzle_search::{Heuristic, HeuristicChoice, Packing, Puzzle, Ranking, Search};

use crate::tables::support::*;

fn basic() -> Search {
    Search::new().heuristic(HeuristicChoice::Basic)
}

#[test]
fn the_fast_state_takes_twelve_bytes() {
    assert_eq!(size_of::<Position>(), 12);
}

#[test]
fn small_boards_cost_what_a_naive_solver_says_or_are_unsolvable_at_once() {
    let (mut random, sandbox) = (fastrand::Rng::with_seed(1), Sandbox::new());
    let engines: [&dyn DynEngine<Tiles>; _] = [&Ida, &AStar, &Bae, &Bidirectional];
    let mut solvable = 0;
    for (width, height) in [(1, 2), (3, 1), (1, 4), (2, 2), (2, 3), (3, 2)].repeat(12) {
        let [start, goal] = [(); 2].map(|()| shuffled(width * height, &mut random));
        let heavy = random.bool();
        let cost = |(next, tile): (Vec<u8>, u8)| (next, if heavy { tile.into() } else { 1u64 });
        let next = |tiles: &Vec<u8>| slides(width, tiles).into_iter().map(cost);
        let expected = dijkstra(&start, next, |tiles| *tiles == goal).map(|(_, cost)| cost);
        let tiles = Tiles::new(&board_with_goal(width, &start, &goal).heavy(heavy)).unwrap();
        assert_eq!(
            tiles.why_unsolvable().is_none(),
            expected.is_some(),
            "{start:?} {goal:?}"
        );
        solvable += usize::from(expected.is_some());
        for engine in engines {
            for search in [basic(), sandbox.tables()] {
                assert_eq!(search.solve(&tiles, engine).unwrap().cost(), expected);
            }
        }
    }
    assert!((20..60).contains(&solvable));
}

/// Follows a random walk, comparing the puzzle with the plain rules at each step.
fn assert_follows_the_rules<const WORDS: usize>(width: usize, height: usize) {
    let mut random = fastrand::Rng::with_seed((8 * width + height) as u64);
    let [mut plain, goal] = [(); 2].map(|()| shuffled(width * height, &mut random));
    let heavy = random.bool();
    let tiles = Tiles::<WORDS>::sized(&board_with_goal(width, &plain, &goal).heavy(heavy)).unwrap();
    let manhattan = |board: &[u8], target: &[u8]| -> u64 {
        let term = |(at, &tile): (usize, &u8)| {
            let home = target.iter().position(|&other| other == tile).unwrap();
            let steps = (at / width).abs_diff(home / width) + (at % width).abs_diff(home % width);
            steps as u64 * u64::from(if heavy { tile } else { tile.min(1) })
        };
        board.iter().enumerate().map(term).sum()
    };
    let (first, packing) = (plain.clone(), tiles.packing().unwrap());
    let mut state = tiles.starts().into_iter().next().unwrap();
    for _ in 0..if width * height > 1 { 300 } else { 0 } {
        let mut next = Vec::new();
        tiles.successors(&state, |slide, after| next.push((slide, after)));
        let seen = next
            .iter()
            .map(|(slide, after)| (tiles.tiles(after), slide.tile()));
        assert_eq!(seen.collect::<Vec<_>>(), slides(width, &plain));

        let (last, after) = random.choice(next).unwrap();
        (state, plain) = (after, tiles.tiles(&after));
        let mut onward = Vec::new();
        tiles.successors_after(&state, &last, |slide, after| {
            onward.push((tiles.tiles(&after), slide.tile()));
        });
        let mut expected = slides(width, &plain);
        expected.retain(|&(_, tile)| tile != last.tile());
        assert_eq!(onward, expected);

        let mut bytes = vec![0; packing.packed_len()];
        packing.pack(&state, &mut bytes);
        let unranked = tiles.ranking().map(|ranking| {
            assert!(ranking.rank(&state) < ranking.size());
            ranking.unrank(ranking.rank(&state))
        });
        for copy in [state, packing.unpack(&bytes)].iter().chain(&unranked) {
            assert_eq!(*copy, state);
            assert_eq!(
                tiles.heuristic().unwrap().estimate(copy),
                manhattan(&plain, &goal)
            );
        }
        let from_start = tiles.heuristic_from_start().unwrap().estimate(&state);
        assert_eq!(from_start, manhattan(&plain, &first));
    }
}

#[test]
fn every_rectangle_moves_estimates_ranks_and_packs_as_the_rules_say() {
    for (width, height) in (1..=8).flat_map(|width| (1..=8).map(move |height| (width, height))) {
        assert_follows_the_rules::<8>(width, height);
        if width * height <= 16 {
            assert_follows_the_rules::<1>(width, height);
        }
    }
    assert_follows_the_rules::<4>(5, 5);
}

#[test]
fn the_ranking_has_no_number_to_spare() {
    let tiles = Tiles::new(&board(4, &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11])).unwrap();
    assert_eq!(tiles.ranking().unwrap().size(), 239_500_800);
    assert_eq!(tiles.packing().unwrap().packed_len(), 4);
}

#[test]
fn a_board_of_either_parity_and_a_line_can_be_explored() {
    let boards: [(usize, &[u8]); _] = [
        (2, &[1, 2, 3, 4, 5, 6, 7, 0]),
        (2, &[2, 1, 3, 4, 5, 6, 7, 0]),
        (3, &[2, 1, 3, 4, 5, 0]),
        (5, &[3, 1, 0, 2, 4]),
        (1, &[2, 0, 1]),
        (1, &[0]),
    ];
    for (width, start) in boards {
        let next = |tiles: &Vec<u8>| slides(width, tiles).into_iter().map(|(next, _)| next);
        let tiles = Tiles::new(&board(width, start)).unwrap();
        let states = Search::new().explore(&tiles, &Bfs).unwrap().states();
        assert_eq!(states, bfs_reach(start.to_vec(), next).count() as u64);
    }
}

#[test]
fn tables_never_overestimate_and_beat_manhattan_distance_for_any_goal_and_cost() {
    let cases: [(usize, &[u8], bool); _] = [
        (3, &[1, 2, 3, 4, 5, 6, 7, 8, 0], false),
        (3, &[5, 2, 0, 8, 1, 7, 3, 4, 6], false),
        (3, &[4, 0, 3, 8, 1, 7, 2, 5, 6], false),
        (4, &[7, 2, 0, 4, 1, 3, 5, 6], false),
        (2, &[7, 2, 5, 4, 1, 0, 3, 6], true),
    ];
    for (width, goal, heavy) in cases {
        let start = &slides(width, goal)[0].0;
        let tiles = Tiles::new(&board_with_goal(width, start, goal).heavy(heavy)).unwrap();
        let (found, _) = estimates(&Sandbox::new().tables(), &tiles);
        let (manhattan, _) = estimates(&basic(), &tiles);
        let truth = true_distances(&tiles);
        assert!(
            found
                .iter()
                .zip(&truth)
                .all(|(found, truth)| found <= truth),
            "{goal:?}"
        );
        assert!(found.iter().sum::<u64>() > manhattan.iter().sum::<u64>() * 11 / 10);
    }
}

#[test]
fn a_board_and_its_mirror_image_get_the_same_estimate() {
    let goal = [0, 1, 2, 3, 4, 5, 6, 7, 8];
    let tiles = Tiles::new(&board_with_goal(3, &slides(3, &goal)[0].0, &goal)).unwrap();
    let (found, _) = estimates(&Sandbox::new().tables(), &tiles);
    let ranking = tiles.ranking().unwrap();
    for rank in (0..ranking.size()).step_by(997) {
        let plain = tiles.tiles(&ranking.unrank(rank));
        let flip = |at: u8| at % 3 * 3 + at / 3;
        let mirror = goal.map(|square| flip(plain[usize::from(flip(square))]));
        let mirror = Tiles::new(&board(3, &mirror)).unwrap();
        let mirror = mirror.starts().into_iter().next().unwrap();
        assert_eq!(found[rank as usize], found[ranking.rank(&mirror) as usize]);
    }
}

#[test]
fn tables_and_manhattan_distance_agree_on_large_boards() {
    let mut random = fastrand::Rng::with_seed(2);
    for (width, height, heavy) in [(5, 5, false), (3, 6, true), (8, 8, false), (7, 5, false)] {
        let goal = shuffled(width * height, &mut random);
        let start = scrambled(width, &goal, 30, &mut random);
        let config = board_with_goal(width, &start, &goal).heavy(heavy);
        let tiles = Tiles::<8>::sized(&config).unwrap();
        let sandbox = Sandbox::new();
        let report = sandbox
            .tables()
            .table_memory(200_000)
            .solve(&tiles, &AStar)
            .unwrap();
        assert!(report.is_optimal());
        assert_eq!(report.cost(), basic().solve(&tiles, &AStar).unwrap().cost());
    }
}

#[test]
fn tiles_keep_every_contract() {
    let check = Check::new().sample_size(3000);
    let fifteen: Vec<_> = (0..16).rev().collect();
    let configs = [
        board(3, &[4, 1, 3, 0, 2, 5]),
        board(3, &[1, 4, 3, 0, 2, 5]),
        board(1, &[1, 0, 2, 3]),
        board(3, &[8, 6, 7, 2, 5, 4, 3, 0, 1]).heavy(true),
        board_with_goal(4, &slides(4, &fifteen)[0].0, &fifteen),
    ];
    for config in configs {
        let report = check.run(&Tiles::new(&config).unwrap());
        assert!(report.passed(), "{report}");
    }
    let wide: Vec<_> = (1..25).chain([0]).collect();
    let report = check.run(&Tiles::<8>::sized(&board(5, &wide)).unwrap());
    assert!(report.passed(), "{report}");
}

#[test]
fn a_board_is_drawn_in_columns_and_a_move_is_its_tile() {
    let tiles = Tiles::new(&board(4, &[1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 10, 11])).unwrap();
    let report = basic().solve(&tiles, &Ida).unwrap();
    let solution = report.solution().unwrap();
    assert_eq!(
        tiles.draw(solution.start()),
        " 1  2  3  4\n 5  6  7  8\n 9  . 10 11"
    );
    assert_eq!(
        tiles.write_moves(solution.states(), solution.moves()),
        ["10", "11"]
    );
    let picture = tiles.picture(solution.start()).unwrap();
    assert_eq!(picture.cells()[9].piece, None);
    assert_eq!(picture.cells()[10].piece.as_ref().unwrap().label, "10");
}
