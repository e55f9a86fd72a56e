//! The engines and the tables on permutation puzzles.

use puzzle_search::analysis::check::Check;
use puzzle_search::analysis::compare::Compare;
use puzzle_search::engines::{AStar, Auto, Bfs, Bidirectional, Ida};
use puzzle_search::puzzles::permutation::{Permutation, PermutationConfig};
use puzzle_search::{HeuristicChoice, Search};

use super::groups::free_cube;
use super::random::{naive_distances, random_config};
use super::{pancakes, play, shipped};

fn with_tables(folder: &tempfile::TempDir, bytes: u64) -> Search {
    let search = Search::new().heuristic(HeuristicChoice::Tables);
    search.cache_dir(folder.path()).table_memory(bytes)
}

fn scrambled(config: PermutationConfig, moves: usize, seed: u64) -> PermutationConfig {
    let (mut random, mut config) = (fastrand::Rng::with_seed(seed), config);
    config.start = config.goal.clone().unwrap();
    for _ in 0..moves {
        config.start = play(&config.start, &random.choice(&config.moves).unwrap().1);
    }
    config
}

#[test]
#[ignore = "needs PUZZLE_DATA"]
fn the_cube_and_the_pancakes_have_their_published_depth_counts() {
    let table = crate::data::data("depth-counts.tsv");
    for (name, config) in [
        ("cube222-htm\t", shipped("cube")),
        ("pancake-8\t", shipped("pancakes")),
        ("pancake-9\t", pancakes(0..9)),
    ] {
        let row = table.lines().find(|row| row.starts_with(name)).unwrap();
        let published = row.rsplit('\t').next().unwrap().split(' ');
        let published: Vec<u64> = published.map(|count| count.parse().unwrap()).collect();
        let puzzle = Permutation::new(&config).unwrap();
        let explored = Search::new().explore(&puzzle, &Bfs).unwrap();
        assert_eq!(explored.depths, published, "{name}");
    }
}

#[test]
fn tables_of_any_size_give_the_naive_optimum_on_random_move_sets() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(6));
    let mut guided = 0;
    for _ in 0..300 {
        let config = random_config(&mut random, 1);
        let expected = naive_distances(&config).remove(config.goal.as_ref().unwrap());
        let puzzle = Permutation::new(&config).unwrap();
        let search = with_tables(&folder, [100, 300, 10_000][random.usize(..3)]).threads(1);
        let comparison = Compare::new(&search).run(&puzzle, &[&Bfs, &Bidirectional, &AStar, &Ida]);
        for row in comparison.unwrap().rows.iter().filter(|row| row.runs > 0) {
            assert_eq!(row.cost, expected, "{row:?} {config:?}");
            assert_eq!(row.optimal, expected.is_some());
            guided += usize::from(row.heuristic == HeuristicChoice::Tables && expected > Some(1));
        }
    }
    assert!(guided > 100, "{guided}");
}

#[test]
fn partial_tables_agree_with_blind_search_on_cubes_and_on_repeated_labels() {
    let (folder, blind) = (tempfile::tempdir().unwrap(), Search::new());
    let pairs = || (0..12).map(|position| position / 2);
    for config in [
        shipped("cube"),
        free_cube(),
        pancakes(pairs()).goal(pairs()),
    ] {
        for seed in 0..3 {
            let puzzle = Permutation::new(&scrambled(config.clone(), 100, seed)).unwrap();
            let report = with_tables(&folder, 400_000).solve(&puzzle, &Ida).unwrap();
            assert!(report.is_optimal());
            let expected = blind.solve(&puzzle, &Bidirectional).unwrap();
            assert_eq!(report.cost(), expected.cost());
        }
    }
}

#[test]
fn tables_serve_a_group_too_large_to_find() {
    let folder = tempfile::tempdir().unwrap();
    let ring = PermutationConfig::new(0..200)
        .with_move("turn", [Vec::from_iter(0..200)])
        .with_move("back", [Vec::from_iter((0..200).rev())]);
    let config = scrambled(
        ring.with_move("swap", [Vec::from_iter(0..2)]).goal(0..200),
        12,
        1,
    );
    let puzzle = Permutation::<256>::sized(&config).unwrap();
    let report = with_tables(&folder, 2_000).solve(&puzzle, &Ida).unwrap();
    let expected = Search::new().solve(&puzzle, &Bidirectional).unwrap();
    assert_eq!(report.cost(), expected.cost());
    assert_eq!(report.heuristic, HeuristicChoice::Tables);
}

#[test]
fn a_comparison_builds_its_tables_before_the_first_run_and_not_in_it() {
    let folder = tempfile::tempdir().unwrap();
    let puzzle = Permutation::new(&pancakes([4, 9, 1, 7, 3, 8, 0, 5, 2, 6])).unwrap();
    let search = with_tables(&folder, 100_000)
        .threads(1)
        .node_limit(1_000_000);
    let compare = Compare::new(&search).heuristics([HeuristicChoice::Auto]);
    let comparison = compare.run(&puzzle, &[&Ida, &Ida]).unwrap();
    let [first, second] = [0, 1].map(|index| &comparison.rows[index]);
    assert_eq!(first.heuristic, HeuristicChoice::Tables);
    assert!(first.optimal && !comparison.table_time.is_zero());
    assert_eq!(first.stats.expanded, second.stats.expanded);
    assert_eq!(first.stats.peak_bytes, second.stats.peak_bytes);
}

#[test]
fn check_finds_no_fault_in_the_shipped_files_or_in_random_move_sets() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(7));
    let check = Check::new()
        .sample_size(300)
        .within(&with_tables(&folder, 50_000));
    let files = ["cube", "pancakes", "topspin"].map(shipped);
    for config in files
        .into_iter()
        .chain((0..60).map(|_| random_config(&mut random, 1)))
    {
        let report = check.run(&Permutation::new(&config).unwrap());
        assert!(report.passed(), "{report:?} {config:?}");
    }
}

/// The fewest flips, by Helmert's bound: a flip parts at most one pair of ill-matched neighbours.
fn fewest_flips(stack: &[usize]) -> Option<u64> {
    let on_plate = [stack, &[stack.len()]].concat();
    let flips = |stack: &Vec<usize>| -> Vec<_> {
        let flipped = |top| stack[..top].iter().rev().chain(&stack[top..]).copied();
        let tops = 2..stack.len();
        tops.map(|top| (flipped(top).collect(), 1)).collect()
    };
    let gaps = |stack: &Vec<usize>| {
        let pairs = stack.windows(2);
        pairs.filter(|pair| pair[0].abs_diff(pair[1]) > 1).count() as u64
    };
    let found = pathfinding::prelude::idastar(&on_plate, flips, gaps, |stack| stack.is_sorted());
    found.map(|(_, cost)| cost)
}

#[test]
#[ignore = "builds the default tables"]
fn default_options_solve_a_cube_topspin_and_random_stacks_of_14_optimally() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(8));
    let search = Search::new().cache_dir(folder.path());
    let least_cost = |puzzle: &Permutation| {
        let report = search.solve(puzzle, &Auto).unwrap();
        report.cost().filter(|_| report.is_optimal())
    };
    for name in ["cube", "topspin"] {
        let puzzle = Permutation::new(&shipped(name)).unwrap();
        let blind = search.solve(&puzzle, &Bidirectional).unwrap();
        assert_eq!(least_cost(&puzzle), Some(blind.cost().unwrap()), "{name}");
    }
    let mut stack: Vec<_> = (0..14).collect();
    for _ in 0..10 {
        random.shuffle(&mut stack);
        let puzzle = Permutation::new(&pancakes(stack.clone())).unwrap();
        assert_eq!(least_cost(&puzzle), fewest_flips(&stack), "{stack:?}");
    }
}
