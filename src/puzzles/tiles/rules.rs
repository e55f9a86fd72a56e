//! The puzzle as the engines see it: its moves, its goal, and what it offers to speed a search.

use super::config::{MAX_SIDE, MAX_SQUARES, obstacle};
use super::position::weight;
use super::ranking::{Packer, Ranks};
use super::{Position, Slide, Tiles, patterns};
use crate::abstraction::Plan;
use crate::offer::{self, consistent_heuristic};
use crate::puzzles::grid::{Direction, Frame};
use crate::puzzles::listed;
use crate::{
    Abstraction, Backward, Cost, Costs, Features, Heuristic, NamedHeuristic, Packing, Puzzle,
    Ranking, Reversed,
};

impl<const WORDS: usize> Puzzle for Tiles<WORDS> {
    type State = Position<WORDS>;
    type Move = Slide;

    fn starts(&self) -> impl IntoIterator<Item = Self::State> {
        [self.start]
    }

    #[inline(always)]
    fn successors(&self, state: &Self::State, visit: impl FnMut(Slide, Self::State)) {
        self.routes.take(*state, None, visit);
    }

    #[inline(always)]
    fn successors_after(
        &self,
        state: &Self::State,
        last: &Slide,
        visit: impl FnMut(Slide, Self::State),
    ) {
        self.routes.take(*state, Some(*last), visit);
    }

    #[inline(always)]
    fn is_goal(&self, state: &Self::State) -> bool {
        state.distance() == 0
    }

    fn why_unsolvable(&self) -> Option<String> {
        let [start, goal] = [self.start, self.goal].map(|board| self.tiles(&board));
        obstacle(self.frame, &start, &goal)
    }

    fn is_reversible(&self) -> bool {
        true
    }

    #[inline(always)]
    fn costs(&self) -> Option<impl Costs<Self::State, Slide>> {
        self.heavy
            .then_some(|_: &Self::State, slide: &Slide| u32::from(slide.tile()))
    }

    #[inline(always)]
    fn heuristic(&self) -> Option<impl Heuristic<Self::State>> {
        consistent_heuristic(self, Position::distance)
    }

    /// The textbook's heuristics, for a user to choose by name.
    fn heuristics(&self) -> impl IntoIterator<Item = NamedHeuristic<'_, Self::State>> {
        let (frame, goal) = (self.frame, self.goal);
        let mut homes = [(0, 0); MAX_SQUARES];
        for square in 0..frame.squares() {
            homes[usize::from(goal.tile(square))] = frame.row_and_column(square);
        }
        let weight = move |tile: u8| Cost::from(weight(tile, self.heavy));
        let misplaced = move |position: &Self::State| -> Cost {
            let wrong = (0..frame.squares()).filter(|&it| position.tile(it) != goal.tile(it));
            wrong.map(|square| weight(position.tile(square))).sum()
        };
        let manhattan = |position: &Self::State| Cost::from(position.distance());
        let conflict = move |position: &Self::State| {
            let tile_at = |row, column| {
                let tile = position.tile(row * frame.width + column);
                (homes[usize::from(tile)], weight(tile))
            };
            let rows = (0..frame.height).map(|row| {
                let tiles = (0..frame.width).map(|column| tile_at(row, column));
                let own = tiles.filter(|(home, _)| home.0 == row);
                must_leave(own.map(|(home, weight)| (home.1, weight)))
            });
            let columns = (0..frame.width).map(|column| {
                let tiles = (0..frame.height).map(|row| tile_at(row, column));
                let own = tiles.filter(|(home, _)| home.1 == column);
                must_leave(own.map(|(home, weight)| (home.0, weight)))
            });
            manhattan(position) + 2 * rows.chain(columns).sum::<Cost>()
        };
        let named = [
            offer::named("misplaced", consistent_heuristic(self, misplaced)),
            offer::named("manhattan", consistent_heuristic(self, manhattan)),
            offer::named("linear-conflict", consistent_heuristic(self, conflict)),
        ];
        named.into_iter().flatten()
    }

    fn heuristic_from_start(&self) -> Option<impl Heuristic<Self::State>> {
        consistent_heuristic(self, |state| self.from_start.total(state))
    }

    fn features(&self) -> Option<impl Features<Self::State>> {
        Some(line_by_line(self))
    }

    fn backward(&self) -> Option<impl Backward<Self::State>> {
        // A goal of the other parity has no rank, and no start reaches it.
        let goal = self.why_unsolvable().is_none().then_some(self.goal);
        Some(Reversed::new(self, goal))
    }

    fn ranking(&self) -> Option<impl Ranking<Self::State>> {
        Ranks::new(self)
    }

    fn packing(&self) -> Option<impl Packing<Self::State>> {
        Some(Packer::new(self))
    }

    fn rules_id(&self) -> Option<String> {
        let Frame { width, height } = self.frame;
        let weights = if self.heavy { "heavy" } else { "plain" };
        let [start, goal] = [self.start, self.goal].map(|board| listed(self.tiles(&board)));
        let id = format!("tiles 1 {weights} {width}x{height} start {start} goal {goal}");
        Some(id)
    }

    fn abstraction(&self) -> Option<impl Abstraction<Self::State>> {
        Some(|plan: &mut Plan<Self::State>| patterns::plan(self, plan))
    }
}

/// The least weight of tiles that must step out of their line, and back, to let the others pass.
/// Each tile comes as its place in the goal and its weight, and those that stay must be in order.
fn must_leave(tiles: impl Iterator<Item = (usize, Cost)>) -> Cost {
    // For each place, the most weight that can stay if the last to stay belongs there.
    let (mut staying, mut total) = ([0; MAX_SIDE], 0);
    for (place, weight) in tiles {
        staying[place] = weight + staying[..place].iter().max().unwrap_or(&0);
        total += weight;
    }
    total - staying.iter().max().unwrap_or(&0)
}

/// A row or column of what is left of the board.
struct Line {
    squares: Vec<usize>,
    /// Each tile to bring in turn, and the square to bring it to.
    errands: Vec<(u8, usize)>,
}

/// Solving as a person does: one row or column at a time, starting farthest from the blank's home.
/// The solutions are long, but they come at once on a board of any size.
///
/// The features are the errands left, how far the next one's tile has to go, and how far the
/// blank is from it.
fn line_by_line<const WORDS: usize>(puzzle: &Tiles<WORDS>) -> impl Features<Position<WORDS>> {
    let (frame, goal) = (puzzle.frame, puzzle.goal);
    let lines = std::sync::OnceLock::new();
    move |position: &Position<WORDS>| {
        let lines = lines.get_or_init(|| peel(frame, goal.blank(), &|square| goal.tile(square)));
        let is_wrong = |&square: &usize| position.tile(square) != goal.tile(square);
        let Some(first) = lines.iter().position(|it| it.squares.iter().any(is_wrong)) else {
            return [0; 3];
        };
        let errands = &lines[first].errands;
        let is_due = |&(tile, square): &(u8, usize)| position.tile(square) != tile;
        let done = errands.iter().position(is_due).unwrap_or(errands.len() - 1);
        let (tile, to) = errands[done];
        let from = (0..frame.squares()).find(|&square| position.tile(square) == tile);
        let from = from.unwrap_or(to);
        let all: usize = lines[first..].iter().map(|line| line.errands.len()).sum();
        let to_go = frame.steps_between(from, to);
        let from_blank = frame.steps_between(position.blank(), from);
        [all - done, to_go, from_blank].map(|value| value as u32)
    }
}

/// Takes the shorter edge off the frame until only the blank's home is left.
fn peel(frame: Frame, blank: usize, owner: &dyn Fn(usize) -> u8) -> Vec<Line> {
    let mut left = Vec::from_iter(0..frame.squares());
    let mut lines = Vec::new();
    while left.len() > 1 {
        let beyond = |square, way| frame.next(square, way).filter(|next| left.contains(next));
        let reach = |way| std::iter::successors(Some(blank), |&it| beyond(it, way)).count();
        let edge = match Direction::ALL.map(reach) {
            [up, down, left, right] if up + down >= left + right && up > down => Direction::Up,
            [up, down, left, right] if up + down >= left + right => Direction::Down,
            [.., left, right] if left > right => Direction::Left,
            _ => Direction::Right,
        };
        let squares: Vec<_>;
        (squares, left) = left.iter().partition(|&&it| beyond(it, edge).is_none());
        let mut errands = Vec::from_iter(squares.iter().map(|&square| (owner(square), square)));
        // The last tile cannot enter its corner alone. The last two line up there, and turn in.
        if let [.., second_last, last] = squares[..]
            && let Some(beside_last) = frame.next(last, edge.opposite())
        {
            errands.truncate(squares.len() - 2);
            errands.push((owner(second_last), last));
            errands.push((owner(last), beside_last));
            errands.push((0, second_last));
        }
        lines.push(Line { squares, errands });
    }
    lines
}
