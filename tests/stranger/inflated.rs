//! Heuristics that overestimate on purpose, and searches that do not go by the least cost.

use puzzle_search::engines::*;
use puzzle_search::{Puzzle, Search, StopReason, solve};

use crate::problems::Unweighted;

type Point = (i32, i32);

/// The steps on a square of `side` points, some of which are walls.
fn steps(side: i32, walls_in_100: u8, seed: u64) -> impl Fn(&Point) -> Vec<Point> + Clone {
    let mut random = fastrand::Rng::with_seed(seed);
    let is_free = Vec::from_iter((0..side * side).map(|_| random.u8(..100) >= walls_in_100));
    move |&(x, y)| {
        let is_inside = |at: i32| (0..side).contains(&at);
        let near = [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)].into_iter();
        near.filter(|&(x, y)| is_inside(x) && is_inside(y) && is_free[(y * side + x) as usize])
            .collect()
    }
}

fn distance(from: &Point, to: Point) -> i32 {
    (from.0 - to.0).abs() + (from.1 - to.1).abs()
}

/// Its estimate is the distance times `weight`. Points are numbered, as other tests' states are.
fn maze<'a>(
    start: Point,
    steps: impl Fn(&Point) -> Vec<Point> + Send + Sync + 'a,
    goal: Point,
    weight: i32,
) -> impl Puzzle<State = u32> + 'a {
    let number = |(x, y): Point| (1000 * y + x) as u32;
    let point = |at: u32| (at as i32 % 1000, at as i32 / 1000);
    let steps = move |&at: &u32| steps(&point(at)).into_iter().map(number).collect();
    Unweighted::new(number(start), steps, move |&at| point(at) == goal)
        .guided_by(move |&at| weight * distance(&point(at), goal))
        .problem()
}

#[test]
fn twice_the_distance_leads_straight_across_an_empty_grid() {
    let problem = maze((0, 0), steps(50, 0, 0), (49, 49), 2);
    let report = solve(&problem).unwrap();
    assert_eq!((report.cost(), report.stats.expanded), (Some(98), 98));
    assert!(!report.is_optimal());
}

#[test]
fn an_inflated_heuristic_gives_paths_about_as_short_as_the_textbooks() {
    let (mut ours, mut theirs) = (0, 0);
    for seed in 0..40 {
        let next = steps(120, 30, seed);
        let is_goal = |&at: &Point| at == (110, 110);
        let estimate = |at: &Point| 2 * distance(at, (110, 110));
        let priced = |at: &Point| next(at).into_iter().map(|to| (to, 1));
        let found = pathfinding::prelude::astar(&(9, 9), priced, estimate, is_goal);
        let report = solve(&maze((9, 9), &next, (110, 110), 2)).unwrap();
        assert_eq!(report.cost().is_some(), found.is_some());
        ours += report.cost().unwrap_or(0);
        theirs += found.map_or(0, |(_, cost)| cost as u64);
    }
    assert!(theirs > 0 && ours * 100 <= theirs * 103, "{ours} {theirs}");
}

#[test]
fn weighted_and_greedy_searches_find_a_solution_within_a_depth_limit_if_there_is_one() {
    for seed in 0..60 {
        let next = steps(30, 28, seed);
        let is_goal = |&at: &Point| at == (27, 27);
        let Some(path) = pathfinding::prelude::bfs(&(2, 2), &next, is_goal) else {
            continue;
        };
        let problem = maze((2, 2), &next, (27, 27), 1);
        let moves = path.len() - 1;
        for engine in [
            &WeightedAStar::new(3.0).unwrap() as &dyn DynEngine<_>,
            &Greedy,
        ] {
            let within = |limit| {
                Search::new()
                    .depth_limit(limit)
                    .solve(&problem, engine)
                    .unwrap()
            };
            assert_eq!(within(moves).cost(), Some(moves as u64));
            let short = within(moves - 1);
            assert_eq!(short.stop_reason(), Some(StopReason::Depth));
            assert!(short.lower_bound <= moves as u64);
        }
    }
}
