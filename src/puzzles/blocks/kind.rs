//! Pieces that can stand in for each other, and everywhere that one of them can go.

use std::ops::Range;

use super::config::Moves;
use super::layout::{Block, Layout};
use super::position::Mask;
use crate::puzzles::grid::{Direction, distances};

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
    moves: Moves,
}

impl Kind {
    /// The kind of `block`, with no slots yet.
    pub fn new(layout: &Layout, block: &Block, moves: Moves) -> Self {
        let (width, height) = (layout.width, layout.height);
        let covers: Vec<_> = (0..Mask::CAPACITY)
            .map(|anchor| layout.cover(&block.shape, anchor))
            .collect();
        let step = |anchor, way: Direction| {
            let is_allowed =
                moves != Moves::Lengthwise || block.is_upright() == Some(way.is_vertical());
            covers
                .get::<usize>(anchor)?
                .as_ref()
                .filter(|_| is_allowed)?;
            let next = way.step(anchor, width, height)?;
            covers[next].map(|_| next as u8)
        };
        let spot = |anchor: usize| Spot {
            cells: covers[anchor].unwrap_or(Mask::EMPTY),
            next: Direction::ALL.map(|way| step(anchor, way)),
        };
        let mut kind = Self {
            slots: 0..0,
            range: vec![block.anchor as u8],
            goal: block.goal.map(|anchor| anchor as u8),
            spots: Box::new(std::array::from_fn(spot)),
            moves,
        };
        let mut range = kind.range.clone();
        kind.roam(range[0], &Mask::EMPTY, |anchor| range.push(anchor));
        range.sort_unstable();
        kind.range = range;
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
    pub fn destinations(&self, from: u8, others: &Mask, mut visit: impl FnMut(u8)) {
        if self.moves == Moves::Path {
            return self.roam(from, others, visit);
        }
        for way in Direction::ALL {
            let mut at = from;
            while let Some(next) = self.step(at, way, others) {
                visit(next);
                at = next;
                if self.moves == Moves::Step {
                    break;
                }
            }
        }
    }

    /// The moves between `origin` and each anchor, for a piece alone on the board.
    pub fn distances(&self, origin: u8) -> Vec<u16> {
        distances(Mask::CAPACITY, [origin.into()], |anchor| {
            let mut next = Vec::new();
            self.destinations(anchor as u8, &Mask::EMPTY, |to| next.push(to.into()));
            next
        })
    }

    /// Calls `visit` with each other anchor that some route reaches.
    #[inline(always)]
    fn roam(&self, from: u8, others: &Mask, mut visit: impl FnMut(u8)) {
        let mut seen = Mask::from_iter([from.into()]);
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
    let mut blocks = layout.blocks.clone();
    blocks.sort_by_key(|b| (b.goal.is_none(), std::cmp::Reverse(b.shape.len()), b.anchor));
    let mut groups: Vec<(Kind, Vec<Block>)> = Vec::new();
    for block in blocks {
        let is_alike = |(kind, members): &&mut (Kind, Vec<Block>)| {
            kind.goal.is_none()
                && block.goal.is_none()
                && members[0].shape == block.shape
                && kind.range.contains(&(block.anchor as u8))
        };
        match groups.iter_mut().find(is_alike) {
            Some((_, members)) => members.push(block),
            None => groups.push((Kind::new(layout, &block, moves), vec![block])),
        }
    }
    let (mut kinds, mut slots) = (Vec::new(), Vec::new());
    for (mut kind, members) in groups {
        kind.slots = slots.len()..slots.len() + members.len();
        slots.extend(members);
        kinds.push(kind);
    }
    (kinds, slots)
}
