//! Problems whose states own heap memory, with the same closures for `pathfinding` and for us.

mod blocks;
mod lights;
mod maze;
mod tour;
mod water;

use std::time::Duration;

use pathfinding::prelude as peer;
use puzzle_search::engines::{AStar, Auto, Bfs, Bidirectional, DynEngine, Ida};
use puzzle_search::{Problem, Puzzle, Search};

use crate::harness::{Entrant, Race, Scoring, Work};

type Problems = fn(u64) -> Entrants;

/// Each with the seed of an instance that takes about a second.
const PROBLEMS: [(&str, Problems, u64); 5] = [
    ("water sort", water_sort, 3),
    ("blocks world", blocks_world, 5),
    ("salesman", salesman, 1),
    ("lights out", lights_out, 1),
    ("maze", maze_with_keys, 1),
];

struct Entrants {
    /// `pathfinding`, and then our default engine in each form.
    forms: Vec<Entrant>,
    /// Our default engine, and then those that it could have chosen.
    engines: Vec<Entrant>,
}

pub fn races() -> Vec<Race> {
    let mut races = Vec::new();
    for (name, entrants, seed) in PROBLEMS {
        races.push(Race {
            name: format!("heap: {name}").leak(),
            scoring: Scoring::Time,
            entrants: entrants(seed).forms,
        });
        races.extend((1..=8).map(|seed| Race {
            name: format!("choice: {name} {seed}").leak(),
            scoring: Scoring::Choice,
            entrants: entrants(seed).engines,
        }));
    }
    races
}

fn water_sort(seed: u64) -> Entrants {
    use water::*;
    let start = move || shuffled(22, seed);
    let problem = move || Problem::new(start(), successors, is_sorted).with_heuristic(estimate);
    let theirs = move || {
        let priced = |it: &Tubes| successors(it).into_iter().map(|next| (next, 1));
        cost(peer::astar(&start(), priced, estimate, is_sorted))
    };
    let mut entrants = entrants(theirs, problem, move || problem().compact());
    entrants
        .forms
        .push(ours("compact and in place", 1, move || {
            let problem = Problem::with_moves(start(), pours, pour, is_sorted);
            problem.with_heuristic(estimate).compact()
        }));
    entrants
}

fn blocks_world(seed: u64) -> Entrants {
    use blocks::*;
    let start = move || random(16, seed);
    let goal: &Towers = Box::leak(Box::new(random(16, seed + 100)));
    let (left, is_goal) = (move |it: &_| estimate(it, goal), move |it: &_| it == goal);
    let problem = move || Problem::new(start(), successors, is_goal).with_heuristic(left);
    let theirs = move || {
        let priced = |it: &Towers| successors(it).into_iter().map(|next| (next, 1));
        cost(peer::astar(&start(), priced, left, is_goal))
    };
    entrants(theirs, problem, move || problem().compact())
}

fn salesman(seed: u64) -> Entrants {
    let map: &tour::Map = Box::leak(Box::new(tour::Map::random(24, seed)));
    let (next, left) = (|it: &_| map.successors(it), |it: &_| map.estimate(it));
    let is_home = |(_, todo): &tour::Salesman| todo.is_empty();
    let problem = move || Problem::weighted(map.start(), next, is_home).with_heuristic(left);
    let theirs = move || cost(peer::astar(&map.start(), next, left, is_home));
    entrants(theirs, problem, move || problem().compact())
}

fn lights_out(seed: u64) -> Entrants {
    use lights::*;
    let start = move || scrambled(12, seed);
    let problem =
        move || Problem::new(start(), successors, is_dark).with_predecessors([dark()], successors);
    let theirs = move || {
        moves(peer::bfs_bidirectional(
            &start(),
            &dark(),
            successors,
            successors,
        ))
    };
    let mut entrants = entrants(theirs, problem, move || problem().compact());
    entrants
        .forms
        .push(ours("compact and in place", 1, move || {
            let problem = Problem::with_moves(start(), places, press, is_dark);
            problem
                .with_predecessors([dark()], successors)
                .reversible()
                .compact()
        }));
    entrants.forms.push(ours("packed by hand", 1, move || {
        let pressed = successors(&dark());
        let masks: [u32; 25] = std::array::from_fn(|place| packed(&pressed[place]));
        let next = move |&bits: &u32| masks.map(|mask| bits ^ mask);
        Problem::new(packed(&start()), next, |&bits| bits == 0).with_predecessors([0], next)
    }));
    entrants
}

fn maze_with_keys(seed: u64) -> Entrants {
    let maze: &maze::Maze = Box::leak(Box::new(maze::Maze::random(12, 14, seed)));
    let (next, is_done) = (|it: &_| maze.successors(it), |it: &_| maze.is_done(it));
    let problem = move || Problem::new(maze::START, next, is_done);
    let theirs = move || moves(peer::bfs(&maze::START, next, is_done));
    entrants(theirs, problem, move || problem().compact())
}

fn entrants<P: Puzzle + 'static, C: Puzzle>(
    theirs: impl Fn() -> u64 + 'static,
    problem: impl Fn() -> P + Copy + 'static,
    compact: impl Fn() -> C + Copy + 'static,
) -> Entrants {
    let engines: [&'static dyn DynEngine<P>; 5] = [&Auto, &AStar, &Ida, &Bfs, &Bidirectional];
    let with_engine = |engine: &'static dyn DynEngine<P>| {
        Entrant::new(engine.describe().name.leak(), move || {
            let search = Search::new().time_limit(Duration::from_secs(5));
            let report = search.threads(1).solve(&problem(), engine).ok();
            Work {
                answer: report
                    .is_some_and(|it| it.is_optimal() || it.is_unsolvable())
                    .into(),
                nodes: 1,
            }
        })
    };
    let theirs = move || Work {
        answer: theirs(),
        nodes: 1,
    };
    Entrants {
        forms: vec![
            Entrant::new("pathfinding", theirs),
            ours("as written", 1, problem),
            ours("compact", 1, compact),
            ours("compact, two threads", 2, compact),
        ],
        engines: engines.map(with_engine).into(),
    }
}

fn ours<P: Puzzle>(
    name: &'static str,
    threads: usize,
    problem: impl Fn() -> P + 'static,
) -> Entrant {
    Entrant::new(name, move || {
        let search = Search::new().threads(threads);
        let report = search.solve(&problem(), &Auto).expect("a report");
        Work {
            answer: report.cost().unwrap_or(0),
            nodes: report.stats.expanded,
        }
    })
}

fn cost<S>(found: Option<(Vec<S>, u32)>) -> u64 {
    found.map_or(0, |(_, cost)| cost.into())
}

fn moves<S>(path: Option<Vec<S>>) -> u64 {
    path.map_or(0, |path| path.len() as u64 - 1)
}
