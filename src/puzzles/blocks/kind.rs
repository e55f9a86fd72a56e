//! Pieces that can stand in for each other, and everywhere that one of them can go.

use std::cmp::Reverse;
use std::ops::Range;

use super::config::{Block, Layout, Mask, Moves};
use crate::puzzles::grid::{Direction, UNREACHABLE, distances};

/// A place where a piece fits.
#[derive(Clone, Copy, Debug)]
struct Spot {
    cells: Mask,
    /// The anchor one cell further in each direction, if the piece may go there.
    next: [Option<u8>; 4],
}

/// Pieces of one shape that roam the same part of the board, or one piece that the goal names.
#[derive(Clone, Debug)]
pub(super) struct Kind {
    /// Where a position keeps these pieces' anchors, smallest first.
    pub slots: Range<usize>,
    /// The anchors that one could reach on an empty board, smallest first.
    pub range: Vec<u8>,
    /// The anchor that the piece must reach, if it is named.
    pub goal: Option<u8>,
    spots: Box<[Spot; Mask::CAPACITY]>,
}

/// For each anchor of a piece: the moves left, and the cells that it must yet cover.
pub(super) type Bounds = Vec<(u8, Mask)>;

impl Kind {
    /// The kind of `block`, with no slots yet.
    fn new(layout: &Layout, block: &Block, moves: Moves) -> Self {
        let covers = Vec::from_iter((0..Mask::CAPACITY).map(|anchor| layout.cover(block, anchor)));
        let step = |anchor: usize, way: Direction| {
            let is_allowed =
                moves != Moves::Lengthwise || block.is_upright() == Some(way.is_vertical());
            covers[anchor].filter(|_| is_allowed)?;
            let next = layout.frame.next(anchor, way)?;
            covers[next].map(|_| next as u8)
        };
        let spot = |anchor: usize| Spot {
            cells: covers[anchor].unwrap_or(Mask::EMPTY),
            next: Direction::ALL.map(|way| step(anchor, way)),
        };
        let mut kind = Self {
            slots: 0..0,
            range: Vec::new(),
            goal: block.goal.map(|anchor| anchor as u8),
            spots: Box::new(std::array::from_fn(spot)),
        };
        let steps = kind.distances(block.anchor as u8, Moves::Step);
        let is_reached = |&anchor: &u8| steps[usize::from(anchor)] != UNREACHABLE;
        kind.range = (0..=u8::MAX).filter(is_reached).collect();
        kind
    }

    #[inline(always)]
    pub fn cells(&self, anchor: u8) -> &Mask {
        &self.spots[usize::from(anchor)].cells
    }

    /// The anchor one cell further, if the piece may go there among the `others`.
    #[inline(always)]
    pub fn step(&self, anchor: u8, way: Direction, others: &Mask) -> Option<u8> {
        let next = self.spots[usize::from(anchor)].next[way as usize];
        next.filter(|&next| !self.cells(next).intersects(others))
    }

    /// Calls `visit` with each anchor that one move can take a piece to among the `others`.
    #[inline(always)]
    pub fn destinations(&self, from: u8, moves: Moves, others: &Mask, mut visit: impl FnMut(u8)) {
        if moves == Moves::Path {
            return self.roam(from, others, visit);
        }
        for way in Direction::ALL {
            let mut at = from;
            while let Some(next) = self.step(at, way, others) {
                visit(next);
                at = next;
                if moves == Moves::Step {
                    break;
                }
            }
        }
    }

    /// The moves between `origin` and each anchor, for a piece alone on the board.
    pub fn distances(&self, origin: u8, moves: Moves) -> Vec<u16> {
        distances(Mask::CAPACITY, [origin.into()], |anchor| {
            let mut next = Vec::new();
            self.destinations(anchor as u8, moves, &Mask::EMPTY, |to| next.push(to));
            next.into_iter().map(usize::from)
        })
    }

    /// What it takes to travel to `end`, alone on the board.
    pub fn bounds(&self, end: u8, moves: Moves) -> Bounds {
        let bound = |(distance, anchor): (u16, u8)| {
            // With only one way to go, it must cover the cells between as well.
            let passed = match moves {
                Moves::Lengthwise => end.min(anchor)..=end.max(anchor),
                _ => end..=end,
            };
            let passed = self.range.iter().filter(|at| passed.contains(at));
            let cells = passed.fold(Mask::EMPTY, |cells, &at| cells | *self.cells(at));
            u8::try_from(distance).map_or((0, Mask::EMPTY), |distance| (distance, cells))
        };
        let distances = self.distances(end, moves).into_iter();
        distances.zip(0..=u8::MAX).map(bound).collect()
    }

    /// Calls `visit` with each other anchor that some route reaches.
    #[inline(always)]
    fn roam(&self, from: u8, others: &Mask, mut visit: impl FnMut(u8)) {
        let mut seen = Mask::only(from.into());
        let mut waiting = seen;
        while let Some(anchor) = waiting.pop() {
            for way in Direction::ALL {
                if let Some(next) = self.step(anchor as u8, way, others)
                    && !seen.contains(next.into())
                {
                    seen.insert(next.into());
                    waiting.insert(next.into());
                    visit(next);
                }
            }
        }
    }
}

/// Sorts the pieces into kinds, the named first and then the largest. Returns the kinds, and the
/// piece in each slot.
pub(super) fn classify(layout: &Layout, moves: Moves) -> (Vec<Kind>, Vec<Block>) {
    let mut waiting = layout.blocks.clone();
    waiting.sort_unstable_by_key(|it| (it.goal.is_none(), Reverse(it.shape.len()), it.anchor));
    let (mut kinds, mut slots) = (Vec::new(), Vec::new());
    while let Some(first) = waiting.first().cloned() {
        let mut kind = Kind::new(layout, &first, moves);
        kind.slots.start = slots.len();
        slots.extend(waiting.extract_if(.., |block| match first.goal {
            Some(_) => block.letter == first.letter,
            None => block.shape == first.shape && kind.range.contains(&(block.anchor as u8)),
        }));
        kind.slots.end = slots.len();
        kinds.push(kind);
    }
    (kinds, slots)
}
