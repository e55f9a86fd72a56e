//! The board without its draughts: how far one draught is from where it must go, and the ways to
//! flip or turn the board that change nothing of the game.

use crate::config::Square;
use crate::puzzles::bits::Bits;
use crate::puzzles::grid::{Direction, UNREACHABLE, distances};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Terrain {
    Free,
    Stone,
    Flag,
}

/// In the order that moves are tried.
pub(super) const DIRECTIONS: [Direction; 4] = [
    Direction::Up,
    Direction::Left,
    Direction::Right,
    Direction::Down,
];

/// Squares count row by row from the top left.
#[derive(Clone, Debug)]
pub(super) struct Board {
    pub width: usize,
    pub height: usize,
    pub terrain: Vec<Terrain>,
}

impl Board {
    pub fn name(&self, square: usize) -> Square {
        Square::from_index(square, self.width, self.height)
    }

    /// The next square in `direction`, if that is on the board.
    pub fn next(&self, square: usize, direction: Direction) -> Option<usize> {
        direction.step(square, self.width, self.height)
    }

    /// For each square, the fewest moves that could bring a draught there from one of `army`.
    ///
    /// A jump covers two squares, so plain Manhattan distance would overestimate. This supposes
    /// that another draught, if there is one, always stands wherever a jump needs it.
    pub fn distances(&self, army: &[usize], has_company: bool) -> Vec<u16> {
        let landing = |square, direction| {
            let next = self.next(square, direction);
            let jumped = next.filter(|&over| match self.terrain[over] {
                Terrain::Free => has_company,
                Terrain::Stone => true,
                Terrain::Flag => false,
            });
            [next, jumped.and_then(|over| self.next(over, direction))]
        };
        distances(self.terrain.len(), army.iter().copied(), |square| {
            let landings = DIRECTIONS.map(|way| landing(square, way)).into_iter();
            landings
                .flatten()
                .flatten()
                .filter(|&to| self.terrain[to] == Terrain::Free)
        })
    }

    /// Why the draughts cannot fill the target, if stones and flags alone keep them from it.
    pub fn why_cut_off(&self, start: &[usize], target: &[usize]) -> Option<String> {
        let mut unchecked = start.to_vec();
        while let Some(&draught) = unchecked.first() {
            let distances = self.distances(&[draught], start.len() > 1);
            let is_within_reach = |square: &&usize| distances[**square] != UNREACHABLE;
            let draughts = start.iter().filter(is_within_reach).count();
            let targets = target.iter().filter(is_within_reach).count();
            let name = self.name(draught);
            if targets == 0 {
                return Some(format!(
                    "stones and flags keep the draught on {name} from the target"
                ));
            }
            if draughts > targets {
                return Some(format!(
                    "the part of the board around {name} holds {draughts} draughts, \
                     but only {targets} of the target squares"
                ));
            }
            unchecked.retain(|square| !is_within_reach(&square));
        }
        None
    }
}

/// For each way to flip or turn the board, the square that each square goes to.
#[derive(Clone, Debug)]
pub(super) struct Mirrors(Vec<Vec<u16>>);

impl Mirrors {
    /// Those that keep the stones, the flags and each of `armies`, if there are any.
    pub fn of(board: &Board, armies: [&[usize]; 2]) -> Option<Self> {
        let (width, height) = (board.width, board.height);
        let squares = 0..width * height;
        // The bits of `way` flip the rows, flip the columns, and swap rows with columns.
        let image = |way: u8, square: usize| {
            let (row, column) = (square / width, square % width);
            let row = if way & 1 == 0 { row } else { height - 1 - row };
            let column = if way & 2 == 0 {
                column
            } else {
                width - 1 - column
            };
            if way & 4 == 0 {
                row * width + column
            } else {
                column * width + row
            }
        };
        let contents = |square| (board.terrain[square], armies.map(|it| it.contains(&square)));
        let ways = (1..if width == height { 8 } else { 4 }).filter(|&way| {
            squares.clone().any(|square| image(way, square) != square)
                && squares
                    .clone()
                    .all(|square| contents(image(way, square)) == contents(square))
        });
        let table = |way| Vec::from_iter(squares.clone().map(|square| image(way, square) as u16));
        Some(Self(ways.map(table).collect())).filter(|mirrors| !mirrors.0.is_empty())
    }

    #[inline(always)]
    pub fn images<const WORDS: usize>(
        &self,
        squares: Bits<WORDS>,
    ) -> impl Iterator<Item = Bits<WORDS>> {
        let image = move |to: &Vec<u16>| squares.iter().map(|square| to[square].into()).collect();
        self.0.iter().map(image)
    }
}
