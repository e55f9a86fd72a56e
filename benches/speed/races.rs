//! What is raced against what.

use std::time::Duration;

use puzzle_search::engines::{AStar, Bae, Bfs, Bidirectional, DynEngine, Ida};
use puzzle_search::plugin::{self, Plugin};
use puzzle_search::puzzles::corners::{Corners, CornersConfig};
use puzzle_search::puzzles::hanoi::{Hanoi, HanoiConfig};
use puzzle_search::puzzles::permutation::{Permutation, PermutationConfig};
use puzzle_search::puzzles::tiles::{Tiles, TilesConfig};
use puzzle_search::{HeuristicChoice, Puzzle, Report, Search, SymmetryChoice};

use crate::harness::{Entrant, Race, Scoring, Work};
use crate::peers;
use crate::specialist::{self, Board};

pub fn all() -> Vec<Race> {
    let race = |name, scoring, entrants| Race {
        name,
        scoring,
        entrants,
    };
    let mut races = vec![
        race(
            "exhaust corners",
            Scoring::Time,
            vec![
                Entrant::new("pathfinding", || peers::exhaust(&corners())),
                Entrant::new("bfs", || exhaust(&corners(), 1)),
                Entrant::new("bfs, two threads", || exhaust(&corners(), 2)),
                Entrant::new("bfs, symmetry auto", || exhaust_by_default(&corners())),
                Entrant::new("bfs, three methods", || {
                    exhaust(&ThreeMethods(corners()), 1)
                }),
                Entrant::new("bfs, three methods, two threads", || {
                    exhaust(&ThreeMethods(corners()), 2)
                }),
            ],
        ),
        race(
            "solve corners",
            Scoring::Time,
            vec![
                Entrant::new("pathfinding", || peers::bfs(&corners())),
                Entrant::new("bfs", || solve(&corners(), &Bfs)),
                Entrant::new("bfs, three methods", || {
                    solve(&ThreeMethods(corners()), &Bfs)
                }),
            ],
        ),
        exhausting("exhaust hanoi 4x12", || hanoi(12)),
        exhausting("exhaust tiles 2x5", || tiles(&Vec::from_iter(0..10), 5)),
        exhausting("exhaust cube 2x2x2", cube),
        race(
            "solve hanoi 4x14",
            Scoring::Time,
            vec![
                Entrant::new("pathfinding", || peers::bidirectional(&hanoi(14))),
                Entrant::new("bidirectional", || solve(&hanoi(14), &Bidirectional)),
            ],
        ),
        race(
            "growth of hanoi",
            Scoring::Growth,
            vec![
                Entrant::new("12 discs", || exhaust(&hanoi(12), 1)),
                Entrant::new("14 discs", || exhaust(&hanoi(14), 1)),
                Entrant::new("10 discs, three methods", || {
                    exhaust(&ThreeMethods(hanoi(10)), 1)
                }),
                Entrant::new("12 discs, three methods", || {
                    exhaust(&ThreeMethods(hanoi(12)), 1)
                }),
            ],
        ),
        race(
            "growth of tiles",
            Scoring::Growth,
            vec![
                Entrant::new("3x3", || exhaust(&tiles(&Vec::from_iter(0..9), 3), 1)),
                Entrant::new("2x5", || exhaust(&tiles(&Vec::from_iter(0..10), 5), 1)),
                Entrant::new("3x4", || exhaust(&tiles(&Vec::from_iter(0..12), 4), 1)),
            ],
        ),
    ];
    if std::env::var_os("PUZZLE_DATA").is_some() {
        races.push(race(
            "ida on ten boards",
            Scoring::Rate,
            vec![
                Entrant::new("pathfinding", || ten_puzzles(peers::ida)),
                Entrant::new("specialist, recursive", || {
                    ten_boards(specialist::recursive)
                }),
                Entrant::new("specialist, batched", || ten_boards(specialist::batched)),
                Entrant::new("ida", || ten_puzzles(|tiles| deepen(tiles, 1))),
                Entrant::new("ida, two threads", || ten_puzzles(|tiles| deepen(tiles, 2))),
            ],
        ));
        races.push(race(
            "astar on ten boards",
            Scoring::Time,
            vec![
                Entrant::new("pathfinding", || ten_puzzles(peers::astar)),
                Entrant::new("astar", || ten_puzzles(|tiles| solve(tiles, &AStar))),
                Entrant::new("astar, two threads", || {
                    ten_puzzles(|tiles| solve_on(2, tiles, &AStar))
                }),
                Entrant::new("bae, two threads", || {
                    ten_puzzles(|tiles| solve_on(2, tiles, &Bae))
                }),
                Entrant::new("bae", || ten_puzzles(|tiles| solve(tiles, &Bae))),
            ],
        ));
    }
    races
}

fn exhausting<P: Puzzle<State: Copy> + 'static>(name: &'static str, puzzle: fn() -> P) -> Race {
    let entrants = vec![
        Entrant::new("pathfinding", move || peers::exhaust(&puzzle())),
        Entrant::new("bfs", move || exhaust(&puzzle(), 1)),
        Entrant::new("bfs, two threads", move || exhaust(&puzzle(), 2)),
        Entrant::new("bfs, symmetry auto", move || exhaust_by_default(&puzzle())),
    ];
    Race {
        name,
        scoring: Scoring::Time,
        entrants,
    }
}

/// Every limit is switched on, and none is reached. Symmetry is off, since the peer has none.
fn search(threads: usize) -> Search {
    Search::new()
        .threads(threads)
        .heuristic(HeuristicChoice::Basic)
        .symmetry(SymmetryChoice::Off)
        .time_limit(Duration::from_secs(3600))
        .memory_limit(16 << 30)
        .node_limit(1 << 50)
}

fn exhaust<P: Puzzle>(puzzle: &P, threads: usize) -> Work {
    exhaust_by(&search(threads), puzzle)
}

fn exhaust_by_default<P: Puzzle>(puzzle: &P) -> Work {
    exhaust_by(&search(1).symmetry(SymmetryChoice::Auto), puzzle)
}

fn exhaust_by<P: Puzzle>(search: &Search, puzzle: &P) -> Work {
    let states = search
        .explore(puzzle, &Bfs)
        .expect("an exploration")
        .states();
    Work {
        answer: states,
        nodes: states,
    }
}

fn solved<P: Puzzle>(puzzle: &P, engine: &dyn DynEngine<P>, threads: usize) -> (u64, Report<P>) {
    let report = search(threads).solve(puzzle, engine).expect("a report");
    (report.cost().expect("a solution"), report)
}

fn solve<P: Puzzle>(puzzle: &P, engine: &dyn DynEngine<P>) -> Work {
    solve_on(1, puzzle, engine)
}

fn solve_on<P: Puzzle>(threads: usize, puzzle: &P, engine: &dyn DynEngine<P>) -> Work {
    let (answer, report) = solved(puzzle, engine, threads);
    Work {
        answer,
        nodes: report.stats.expanded,
    }
}

fn deepen(tiles: &Tiles, threads: usize) -> Work {
    let (answer, report) = solved(tiles, &Ida, threads);
    Work {
        answer,
        nodes: report.stats.generated,
    }
}

/// A puzzle's rules with none of its capabilities.
struct ThreeMethods<P>(P);

impl<P: Puzzle> Puzzle for ThreeMethods<P> {
    type State = P::State;
    type Move = P::Move;

    fn starts(&self) -> impl IntoIterator<Item = P::State> {
        self.0.starts()
    }

    fn successors(&self, state: &P::State, visit: impl FnMut(P::Move, P::State)) {
        self.0.successors(state, visit);
    }

    fn is_goal(&self, state: &P::State) -> bool {
        self.0.is_goal(state)
    }
}

fn config<C: Plugin>(file: &[u8]) -> C {
    plugin::load(file).expect("a shipped file").remove(0).config
}

fn corners() -> Corners {
    let config: CornersConfig = config(include_bytes!("../../puzzles/corners/five-draughts.ron"));
    Corners::new(&config).expect("a shipped board")
}

fn cube() -> Permutation {
    let config: PermutationConfig = config(include_bytes!("../../puzzles/permutation/cube.ron"));
    Permutation::new(&config).expect("a shipped puzzle")
}

fn hanoi(discs: usize) -> Hanoi {
    Hanoi::new(&HanoiConfig::new(4, discs)).expect("a small tower")
}

fn tiles(board: &[u8], width: usize) -> Tiles {
    let goal = Vec::from_iter(0..board.len() as u8);
    let rows = |tiles: &[u8]| Vec::from_iter(tiles.chunks(width).map(<[u8]>::to_vec));
    Tiles::new(&TilesConfig::new(rows(board)).goal(rows(&goal))).expect("a board")
}

fn ten_puzzles(solve: impl Fn(&Tiles) -> Work) -> Work {
    ten_boards(|board| solve(&tiles(board, 4)))
}

fn ten_boards(solve: impl Fn(&Board) -> Work) -> Work {
    let folder = std::path::PathBuf::from(std::env::var_os("PUZZLE_DATA").expect("PUZZLE_DATA"));
    let table = std::fs::read_to_string(folder.join("korf100.tsv")).expect("Korf's boards");
    let board = |number: usize| {
        let tiles = table
            .lines()
            .nth(number)
            .and_then(|line| line.split('\t').nth(1));
        let mut tiles = tiles
            .expect("a board")
            .split(' ')
            .map(|tile| tile.parse().expect("a tile"));
        std::array::from_fn(|_| tiles.next().expect("16 tiles"))
    };
    [2, 4, 5, 6, 8, 13, 16, 18, 20, 23]
        .iter()
        .map(|&number| solve(&board(number)))
        .sum()
}
