//! Puzzles that are too deep for an exact search still get a solution.

use puzzle_search::Search;
use puzzle_search::engines::{Anytime, Auto};
use puzzle_search::puzzles::permutation::{Permutation, PermutationConfig};
use puzzle_search::{HeuristicChoice, StopReason};

use super::{after, pancakes, play, shipped};

fn shuffled(mut config: PermutationConfig) -> PermutationConfig {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        config.start = play(&config.start, &random.choice(&*config.moves).unwrap().1);
    }
    config
}

fn within(expansions: u64) -> Search {
    let search = Search::new().threads(1).node_limit(expansions);
    search.heuristic(HeuristicChoice::None)
}

/// The length of the solution that `anytime` finds, which is played on the config's own labels.
fn length(config: &PermutationConfig, expansions: u64) -> usize {
    let puzzle = Permutation::new(config).unwrap();
    let report = within(expansions).solve(&puzzle, &Anytime).unwrap();
    let solution = report.solution().expect("some solution");
    assert!(report.lower_bound < solution.cost(), "stages prove nothing");
    let names = Vec::from_iter(solution.moves().iter().map(|&it| puzzle.move_name(it)));
    let mut goal = config.start.clone();
    goal.sort();
    let end = after(config.clone(), &names.join(" ")).start;
    assert_eq!(end, config.goal.clone().unwrap_or(goal));
    names.len()
}

/// Kociemba's two phases take at most 12 and 18 moves, and no table of words gets near that.
#[test]
fn a_shuffled_cube_is_solved_in_two_phases() {
    assert!(length(&shuffled(shipped("cube-3x3x3")), 800_000) <= 26);
}

#[test]
fn the_reserve_of_auto_finds_a_solution_and_calls_it_no_answer() {
    let puzzle = Permutation::new(&shuffled(pancakes(0..20))).unwrap();
    let report = within(60_000).solve(&puzzle, &Auto).unwrap();
    assert_eq!(report.stop_reason(), Some(StopReason::Nodes));
    assert!(report.best.is_some());
}

#[test]
fn moves_need_no_inverses() {
    let mut clockwise = shipped("cube-3x3x3");
    clockwise.moves.retain(|(name, _)| name.len() == 1);
    length(&shuffled(clockwise), 20_000);
    let ring = PermutationConfig::new(0..20).with_move("turn", [Vec::from_iter(0..20)]);
    length(&shuffled(ring.with_move("swap", [[0, 1]])), 40_000);
}

#[test]
fn labels_may_be_alike() {
    let mut config = pancakes(0..30);
    config.start = (0..30).map(|at| (at / 3).into()).collect();
    length(&shuffled(config), 20_000);
}

#[test]
fn two_moves_that_stir_everything_are_enough() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut config = PermutationConfig::new(0..32);
    for name in ["a", "b"] {
        let mut images = Vec::from_iter(0..32);
        random.shuffle(&mut images);
        let back = (0..32).map(|at| images.iter().position(|&it| it == at).unwrap());
        config = config.with_images(format!("{name}'"), back);
        config = config.with_images(name, images);
    }
    length(&shuffled(config), 100_000);
}
