//! The puzzle as the engines see it: its moves, its goal, and what it offers to speed a search.

use super::features::clearing_the_way;
use super::goals::Goals;
use super::{Blocks, Moves, Position, Shift};
use crate::packing::{LowBytes, Mapped};
use crate::puzzles::listed;
use crate::{Backward, Features, Heuristic, Packing, Puzzle, Reversed, offer};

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
        let (kind, goal) = self
            .named()
            .find(|(kind, goal)| !kind.range.contains(goal))?;
        let (letter, square) = (self.pieces[kind.slots.start].letter, self.square(goal));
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
        let row = |anchor: u8| usize::from(anchor) / self.layout.width;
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
        offer::consistent_heuristic(self, |position| self.to_goal.of(position, &self.kinds))
    }

    fn heuristic_from_start(&self) -> Option<impl Heuristic<Position>> {
        offer::consistent_heuristic(self, |position| self.from_start.of(position, &self.kinds))
    }

    fn features(&self) -> Option<impl Features<Position>> {
        Some(clearing_the_way(self))
    }

    fn backward(&self) -> Option<impl Backward<Position>> {
        let has_few_goals = self
            .has_few_goals
            .get_or_init(|| Goals::new(self).are_few());
        has_few_goals.then(|| Reversed::new(self, Goals::new(self)))
    }

    fn rules_id(&self) -> Option<String> {
        let moves = match self.moves {
            Moves::Step => "step",
            Moves::Slide => "slide",
            Moves::Path => "path",
            Moves::Lengthwise => "lengthwise",
        };
        let (width, height) = (self.layout.width, self.layout.height);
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
        Some(Mapped::new(
            anchors,
            |position: &Position| position.0,
            Position,
        ))
    }
}
