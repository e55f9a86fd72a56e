//! The board without its draughts, and how far one draught is from where it must go.

use crate::config::Square;
use crate::puzzles::direction::{UNREACHABLE, distances};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Terrain {
    Free,
    Stone,
    Flag,
}

/// As steps of `(row, column)`.
pub(super) const DIRECTIONS: [(isize, isize); 4] = [(-1, 0), (0, -1), (0, 1), (1, 0)];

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

    /// The square `steps` away in `direction`, if that is on the board.
    pub fn ahead(&self, square: usize, direction: (isize, isize), steps: isize) -> Option<usize> {
        let row = (square / self.width).checked_add_signed(direction.0 * steps)?;
        let column = (square % self.width).checked_add_signed(direction.1 * steps)?;
        (row < self.height && column < self.width).then_some(row * self.width + column)
    }

    /// For each square, the fewest moves that could bring a draught there from one of `army`.
    ///
    /// A jump covers two squares, so plain Manhattan distance would overestimate. This supposes
    /// that another draught, if there is one, always stands wherever a jump needs it.
    pub fn distances(&self, army: &[usize], has_company: bool) -> Vec<u16> {
        let landings = |square, direction| {
            let step = self.ahead(square, direction, 1);
            let can_jump = step.is_some_and(|over| match self.terrain[over] {
                Terrain::Free => has_company,
                Terrain::Stone => true,
                Terrain::Flag => false,
            });
            [step, self.ahead(square, direction, 2).filter(|_| can_jump)]
        };
        distances(self.terrain.len(), army.iter().copied(), |square| {
            let all = DIRECTIONS
                .into_iter()
                .flat_map(move |direction| landings(square, direction));
            all.flatten()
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
