//! IDA* where it must decide about its table and its threads, on sliding tiles.

use puzzle_search::engines::*;
use puzzle_search::puzzles::tiles::{Tiles, TilesConfig};
use puzzle_search::{Heuristic, Puzzle};

use crate::engines::search_for;

/// A puzzle's rules, heuristic and pruning, without its own proof that it is unsolvable.
pub struct Unexplained<P>(pub P);

impl<P: Puzzle> Puzzle for Unexplained<P> {
    type State = P::State;
    type Move = P::Move;

    fn starts(&self) -> impl IntoIterator<Item = P::State> {
        self.0.starts()
    }

    fn successors(&self, state: &P::State, visit: impl FnMut(P::Move, P::State)) {
        self.0.successors(state, visit);
    }

    fn successors_after(
        &self,
        state: &P::State,
        last: &P::Move,
        visit: impl FnMut(P::Move, P::State),
    ) {
        self.0.successors_after(state, last, visit);
    }

    fn is_goal(&self, state: &P::State) -> bool {
        self.0.is_goal(state)
    }

    fn heuristic(&self) -> Option<impl Heuristic<P::State>> {
        self.0.heuristic()
    }
}

/// A board that `moves` random moves lead to from the usual goal.
fn scrambled(side: usize, moves: usize, seed: u64) -> TilesConfig {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut board = Vec::from_iter((1..(side * side) as u8).chain([0]));
    let mut blank = board.len() - 1;
    for _ in 0..moves {
        let is_next = |&to: &usize| {
            (to / side).abs_diff(blank / side) + (to % side).abs_diff(blank % side) == 1
        };
        let to = rng
            .choice(Vec::from_iter((0..board.len()).filter(is_next)))
            .unwrap();
        board.swap(blank, to);
        blank = to;
    }
    TilesConfig::new(board.chunks(side).map(<[u8]>::to_vec))
}

#[test]
fn ida_proves_the_wrong_half_of_the_8_puzzle_unsolvable() {
    let tiles =
        Unexplained(Tiles::new(&TilesConfig::new([[2, 1, 3], [4, 5, 6], [7, 8, 0]])).unwrap());
    assert!(
        search_for(&tiles)
            .solve(&tiles, &Ida)
            .unwrap()
            .is_unsolvable()
    );
}

#[test]
fn ida_agrees_with_astar_on_any_number_of_threads_and_with_heavy_tiles() {
    for seed in 0..12 {
        let heavy = seed % 3 == 0;
        let config = scrambled(4, if heavy { 70 } else { 110 }, seed).heavy(heavy);
        let tiles = Tiles::new(&config).unwrap();
        let search = search_for(&tiles);
        let least = search.solve(&tiles, &AStar).unwrap().cost();
        for threads in [1, 2, 5] {
            let report = search.clone().threads(threads).solve(&tiles, &Ida).unwrap();
            assert_eq!(
                (report.cost(), report.is_optimal()),
                (least, true),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn inexact_engines_solve_random_24_puzzles_and_claim_only_what_they_prove() {
    for seed in 0..3 {
        let tiles = Tiles::<4>::sized(&scrambled(5, 20_000, seed)).unwrap();
        let weighted = WeightedAStar::new(3.0).unwrap();
        for engine in [&weighted as &dyn DynEngine<_>, &Beam::default()] {
            let report = search_for(&tiles).solve(&tiles, engine).unwrap();
            assert!(report.cost().unwrap() > report.lower_bound && !report.is_optimal());
        }
    }
}
