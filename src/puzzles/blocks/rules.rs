//! The puzzle as the engines see it: its moves, its goal, and what it offers to speed a search.

use super::kind::{Bounds, Kind};
use super::layout::Mask;
use super::{Blocks, MOST_PIECES, Moves, Position, Shift};
use crate::packing::{LowBytes, Mapped};
use crate::puzzles::grid::{Direction, Frame};
use crate::puzzles::listed;
use crate::{Backward, Cost, Features, Heuristic, Measures, Packing, Puzzle, Reversed, offer};

impl Puzzle for Blocks {
    type State = Position;
    type Move = Shift;

    fn starts(&self) -> impl IntoIterator<Item = Position> {
        [self.start]
    }

    fn successors(&self, position: &Position, mut visit: impl FnMut(Shift, Position)) {
        self.shifts(position, &mut visit);
    }

    fn is_goal(&self, position: &Position) -> bool {
        self.named()
            .all(|(kind, goal)| position.0[kind.slots.start] == goal)
    }

    fn why_unsolvable(&self) -> Option<String> {
        let (kind, goal) = self.named().find(|(it, goal)| !it.range.contains(goal))?;
        let letter = self.pieces[kind.slots.start].letter;
        let square = self.layout.frame.name(goal.into());
        Some(format!(
            "`{letter}` could not reach {square} even on an empty board"
        ))
    }

    /// Never moves a piece again where one move could have done both.
    fn successors_after(
        &self,
        position: &Position,
        last: &Shift,
        mut visit: impl FnMut(Shift, Position),
    ) {
        let row = |anchor: u8| usize::from(anchor) / self.layout.frame.width;
        let is_level = |shift: &Shift| row(shift.from) == row(shift.to);
        self.successors(position, |shift, next| {
            let is_needless = shift.from == last.to
                && match self.moves {
                    Moves::Path | Moves::Lengthwise => true,
                    Moves::Slide => is_level(&shift) == is_level(last),
                    Moves::Step => shift.to == last.from,
                };
            if !is_needless {
                visit(shift, next);
            }
        });
    }

    fn is_reversible(&self) -> bool {
        true
    }

    fn heuristic(&self) -> Option<impl Heuristic<Position>> {
        offer::consistent_heuristic(self, |it| fewest_moves(self, &self.to_goal, it))
    }

    fn heuristic_from_start(&self) -> Option<impl Heuristic<Position>> {
        offer::consistent_heuristic(self, |it| fewest_moves(self, &self.from_start, it))
    }

    fn features(&self) -> Option<impl Features<Position>> {
        Some(clearing_the_way(self))
    }

    fn backward(&self) -> Option<impl Backward<Position>> {
        let goals = Goals::new(self);
        let are_few = self.has_few_goals.get_or_init(|| goals.clone().are_few());
        are_few.then(|| Reversed::new(self, goals))
    }

    fn rules_id(&self) -> Option<String> {
        let moves = format!("{:?}", self.moves).to_lowercase();
        let Frame { width, height } = self.layout.frame;
        let walls = listed(self.layout.walls.iter());
        let mut id = format!("blocks 1 {moves} {width}x{height} walls {walls}");
        for (slot, kind) in self.slots() {
            let cells = listed(kind.cells(self.start.0[slot]).iter());
            id += &format!(" piece {cells} goal {}", listed(kind.goal));
        }
        Some(id)
    }

    fn packing(&self) -> Option<impl Packing<Position>> {
        let anchors = LowBytes(self.pieces.len());
        Some(Mapped::new(anchors, |it: &Position| it.0, Position))
    }
}

/// A lower bound: the moves of each named piece as if it were alone, and one for each other piece
/// that stands where a named one must go.
#[inline]
fn fewest_moves(blocks: &Blocks, bounds: &[Bounds], position: &Position) -> Cost {
    let (mut moves, mut wanted) = (0, Mask::EMPTY);
    for (bounds, &anchor) in bounds.iter().zip(&position.0) {
        let (distance, cells) = bounds[usize::from(anchor)];
        moves += Cost::from(distance);
        wanted = wanted | cells;
    }
    for kind in &blocks.kinds[bounds.len()..] {
        for &anchor in &position.0[kind.slots.clone()] {
            moves += Cost::from(kind.cells(anchor).intersects(&wanted));
        }
    }
    moves
}

/// Signs of progress on a crowded board, where hundreds of moves may bring a named piece one cell
/// nearer and leave the estimate as it was.
///
/// The cells that the named pieces have yet to travel, and how much is in the way of the next
/// step. The hint is how far the empty cells are from where that step needs them.
fn clearing_the_way(blocks: &Blocks) -> impl Features<Position> {
    let named = blocks.named();
    let steps = Vec::from_iter(named.map(|(kind, goal)| kind.distances(goal, Moves::Step)));
    let frame = blocks.layout.frame;
    let floor = Mask::from_iter(0..frame.squares()) - blocks.layout.walls;
    move |position: &Position| {
        let occupied = blocks.occupied(position);
        let count = |cells: &Mask| (*cells & occupied).len();
        let (mut travel, mut needed) = (0, None);
        // The named pieces have the first slots.
        for (((kind, _), steps), &anchor) in blocks.named().zip(&steps).zip(&position.0) {
            let left = steps[usize::from(anchor)];
            let nearer = Direction::ALL
                .into_iter()
                .filter_map(|way| kind.step(anchor, way, &Mask::EMPTY))
                .filter(|&next| steps[usize::from(next)] < left);
            let fronts = nearer.map(|next| *kind.cells(next) - *kind.cells(anchor));
            needed = needed.or_else(|| fronts.min_by_key(count));
            travel += u32::from(left);
        }
        let needed = needed.unwrap_or(Mask::EMPTY);
        let distance = |cell| needed.iter().map(|to| frame.steps_between(cell, to)).min();
        let spread: usize = (floor - occupied).iter().filter_map(distance).sum();
        Measures::from([travel, count(&needed)]).with_hints([spread as u32])
    }
}

/// A board that takes more tries than this to list has too many goals to search back from.
const MOST_TRIES: u32 = 1 << 22;

/// Every way to fit the other pieces around the named ones, by backtracking over the slots.
#[derive(Clone)]
struct Goals<'a> {
    kinds: Vec<&'a Kind>,
    position: Position,
    /// For each slot being filled: the cells taken before it, and its next choice of anchor.
    stack: Vec<(Mask, usize)>,
    tries: u32,
}

impl<'a> Goals<'a> {
    fn new(blocks: &'a Blocks) -> Self {
        Self {
            kinds: blocks.slots().map(|(_, kind)| kind).collect(),
            position: Position([0; MOST_PIECES]),
            stack: vec![(Mask::EMPTY, 0)],
            tries: 0,
        }
    }

    fn are_few(mut self) -> bool {
        self.by_ref().for_each(drop);
        self.stack.is_empty()
    }
}

impl Iterator for Goals<'_> {
    type Item = Position;

    fn next(&mut self) -> Option<Position> {
        while self.tries < MOST_TRIES {
            self.tries += 1;
            let slot = self.stack.len().checked_sub(1)?;
            let ((taken, choice), kind) = (self.stack[slot], self.kinds[slot]);
            let Some(&anchor) = kind.range.get(choice) else {
                self.stack.pop();
                continue;
            };
            self.stack[slot].1 += 1;
            if kind.goal.is_some_and(|goal| goal != anchor) || kind.cells(anchor).intersects(&taken)
            {
                continue;
            }
            self.position.0[slot] = anchor;
            if slot + 1 == self.kinds.len() {
                return Some(self.position);
            }
            // Pieces that are alike stay in order.
            let is_alike = slot + 1 < kind.slots.end;
            let first = if is_alike { choice + 1 } else { 0 };
            self.stack.push((taken | *kind.cells(anchor), first));
        }
        None
    }
}
