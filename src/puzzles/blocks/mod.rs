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
mod kind;
mod plugin;
mod text;

use std::sync::OnceLock;

use crate::config::InputError;
use crate::packing::{LowBytes, Mapped};
use crate::puzzles::grid::{Direction, Frame};
use crate::puzzles::listed;
use crate::{Backward, Cost, Features, Heuristic, Measures, Packing, Puzzle, Reversed, offer};
use config::{Block, Layout, Mask};
pub use config::{BlocksConfig, Moves};
use kind::{Bounds, Kind};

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

/// A board of up to 256 cells and 26 pieces.
#[derive(Clone, Debug)]
pub struct Blocks {
    layout: Layout,
    moves: Moves,
    kinds: Vec<Kind>,
    /// The piece that starts in each slot.
    pieces: Vec<Block>,
    start: Position,
    /// One for each named piece, and those have the first slots.
    to_goal: Vec<Bounds>,
    from_start: Vec<Bounds>,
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
        let named = kinds.iter().map_while(|kind| Some((kind, kind.goal?)));
        let to_goal = |(kind, goal): (&Kind, u8)| kind.bounds(goal, config.moves);
        let home = |(kind, _): (&Kind, u8)| kind.bounds(anchor(kind.slots.start), config.moves);
        Ok(Self {
            to_goal: named.clone().map(to_goal).collect(),
            from_start: named.map(home).collect(),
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
        let cover = |cells, (slot, kind): (usize, &Kind)| cells | *kind.cells(position.0[slot]);
        self.slots().fold(Mask::EMPTY, cover)
    }

    /// Takes a `dyn` so that it is compiled once. A shift costs far more than the call.
    fn shifts(&self, position: &Position, visit: &mut dyn FnMut(Shift, Position)) {
        let occupied = self.occupied(position);
        for (slot, kind) in self.slots() {
            let from = position.0[slot];
            kind.destinations(from, self.moves, &(occupied - *kind.cells(from)), |to| {
                let mut next = *position;
                next.0[slot] = to;
                next.0[kind.slots.clone()].sort_unstable();
                visit(Shift { from, to }, next);
            });
        }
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
        let (kind, goal) = self.named().find(|(it, goal)| !it.range.contains(goal))?;
        let letter = self.pieces[kind.slots.start].letter;
        let square = self.layout.frame.name(goal.into());
        let reason = format!("`{letter}` could not reach {square} even on an empty board");
        Some(reason)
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
        let are_few = || tries_at_goals(self).nth(MOST_TRIES).is_none();
        let goals = Reversed::new(self, tries_at_goals(self).flatten());
        self.has_few_goals.get_or_init(are_few).then_some(goals)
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
            let onward = Direction::each(|way| kind.step(anchor, way, &Mask::EMPTY));
            let nearer = onward.filter(|&next| steps[usize::from(next)] < left);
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
const MOST_TRIES: usize = 1 << 22;

/// Fits the other pieces around the named ones in every way, by backtracking over the slots. Each
/// try gives the goal that it completes, if any.
fn tries_at_goals(blocks: &Blocks) -> impl Iterator<Item = Option<Position>> + Clone {
    let kinds = Vec::from_iter(blocks.slots().map(|(_, kind)| kind));
    let mut position = Position([0; MOST_PIECES]);
    // For each slot being filled: the cells taken before it, and its next choice of anchor.
    let mut stack = vec![(Mask::EMPTY, 0)];
    std::iter::from_fn(move || {
        let (taken, choice) = stack.pop()?;
        let (slot, kind) = (stack.len(), kinds[stack.len()]);
        let Some(&anchor) = kind.range.get(choice) else {
            return Some(None);
        };
        stack.push((taken, choice + 1));
        position.0[slot] = anchor;
        let cells = kind.cells(anchor);
        let fits = kind.goal.is_none_or(|goal| goal == anchor) && !cells.intersects(&taken);
        let is_last = slot + 1 == kinds.len();
        if fits && !is_last {
            // Pieces that are alike stay in order.
            let is_alike = slot + 1 < kind.slots.end;
            stack.push((taken | *cells, if is_alike { choice + 1 } else { 0 }));
        }
        Some((fits && is_last).then_some(position))
    })
}
