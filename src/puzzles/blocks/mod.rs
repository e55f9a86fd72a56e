//! Sliding blocks, such as Klotski and Rush Hour.
//!
//! A position is one cell for each piece. Pieces that are alike keep theirs in order, so swapping
//! two of them makes no new position.
//!
//! ```
//! use puzzle_search::plugin::Presentation;
//! use puzzle_search::puzzles::blocks::{Blocks, BlocksConfig};
//!
//! let blocks = Blocks::new(&BlocksConfig::new(["AAB", "##."]).goal([".AA", "##."]))?;
//! let report = puzzle_search::solve(&blocks)?;
//! let solution = report.solution().ok_or("no solution")?;
//! assert_eq!(blocks.write_moves(solution.states(), solution.moves()), ["B:d", "A:r"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod config;
mod goals;
mod kind;
mod layout;
mod notation;
mod presentation;
mod progress;

use std::ops::Range;
use std::sync::OnceLock;

use crate::config::{InputError, Square};
use crate::packing::{LowBytes, Mapped};
use crate::puzzles::bits::Bits;
use crate::puzzles::listed;
use crate::{Backward, Features, Heuristic, Packing, Puzzle, Reversed, offer};
pub use config::{BlocksConfig, Moves};
use goals::Goals;
use kind::Kind;
use layout::{Block, Layout};
use progress::{Estimate, clearing_the_way};

/// A board of up to 256 cells and 26 pieces.
#[derive(Clone, Debug)]
pub struct Blocks {
    layout: Layout,
    moves: Moves,
    kinds: Vec<Kind>,
    /// The piece that starts in each slot.
    pieces: Vec<Block>,
    start: Position,
    to_goal: Estimate,
    from_start: Estimate,
    has_few_goals: OnceLock<bool>,
}

impl Blocks {
    /// Reads a board.
    ///
    /// # Errors
    ///
    /// Fails if the board is too large, a piece is in two parts, or the goal does not fit it.
    pub fn new(config: &BlocksConfig) -> Result<Self, InputError> {
        let layout = Layout::read(config)?;
        let (kinds, pieces) = kind::classify(&layout, config.moves);
        let anchor = |slot: usize| pieces.get(slot).map_or(0, |piece| piece.anchor as u8);
        let start = Position(std::array::from_fn(anchor));
        let (goal, home) = (|k: &Kind| k.goal, |k: &Kind| Some(anchor(k.slots.start)));
        Ok(Self {
            to_goal: Estimate::new(&kinds, config.moves, goal),
            from_start: Estimate::new(&kinds, config.moves, home),
            has_few_goals: OnceLock::new(),
            moves: config.moves,
            layout,
            kinds,
            pieces,
            start,
        })
    }

    /// Each slot, with its kind.
    fn slots(&self) -> impl Iterator<Item = (usize, &Kind)> {
        let kinds = self.kinds.iter();
        kinds.flat_map(|kind| kind.slots.clone().map(move |slot| (slot, kind)))
    }

    /// The kinds that the goal names, each with the anchor that it must reach.
    fn named(&self) -> impl Iterator<Item = (&Kind, u8)> {
        self.kinds.iter().map_while(|kind| Some((kind, kind.goal?)))
    }

    fn occupied(&self, position: &Position) -> Mask {
        self.slots().fold(Mask::EMPTY, |cells, (slot, kind)| {
            cells.union(kind.cells(position.0[slot]))
        })
    }

    /// Takes a `dyn` so that it is compiled once. A shift costs far more than the call.
    fn shifts(&self, position: &Position, visit: &mut dyn FnMut(Shift, Position)) {
        let occupied = self.occupied(position);
        for (slot, kind) in self.slots() {
            let from = position.0[slot];
            let others = occupied.difference(kind.cells(from));
            kind.destinations(from, &others, |to| {
                visit(
                    Shift { from, to },
                    position.with(kind.slots.clone(), slot, to),
                );
            });
        }
    }

    fn square(&self, anchor: u8) -> Square {
        Square::from_index(anchor.into(), self.layout.width, self.layout.height)
    }
}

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

/// A set of cells.
type Mask = Bits<4>;

/// One for each letter.
const MOST_PIECES: usize = 26;

/// Where the pieces are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position([u8; MOST_PIECES]);

/// One piece going from one place to another, by whichever route.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shift {
    from: u8,
    to: u8,
}

impl Position {
    /// This position, with the piece in `slot` moved to `anchor`, and those `alike` in order.
    #[inline(always)]
    fn with(mut self, alike: Range<usize>, slot: usize, anchor: u8) -> Self {
        self.0[slot] = anchor;
        self.0[alike].sort_unstable();
        self
    }
}
