//! Positions from which the boxes can never all reach targets, and pushes that can wait.
//!
//! The main test is generous to the player: any box that can be pushed without a plain loss is
//! simply lifted off the board, which may let the player reach others. Those that remain will never
//! move, since the first to do so would have been lifted. They must be on targets already, and they
//! are walls to the rest.
//!
//! A *corral* is a part of the floor that boxes fence off from the player. Whether it can be opened
//! depends on few boxes, so a small search with only those can prove a position lost. And one that
//! must be opened some time can often be opened first, which spares a search every other push.

use std::sync::PoisonError;

use foldhash::HashSet;

use super::{Position, Sokoban};
use crate::puzzles::bits::Bits;
use crate::puzzles::grid::Direction;

/// Floor that the player cannot reach, with at least the boxes that touch it.
#[derive(Clone, Copy, PartialEq)]
struct Corral<const WORDS: usize> {
    floor: Bits<WORDS>,
    fence: Bits<WORDS>,
}

/// A corral that takes more positions than this to judge is taken to be harmless.
const MOST_TRIED: usize = 200;

impl<const WORDS: usize> Sokoban<WORDS> {
    pub(super) fn is_deadlocked(&self, position: &Position<WORDS>) -> bool {
        if !self.to_targets.can_pair(self.stances(position)) {
            return true;
        }
        let stuck = self.stuck_boxes(position);
        !stuck.is_empty() && (self.is_off_target(stuck) || self.is_cut_off(position.boxes, stuck))
    }

    pub(super) fn explain_deadlock(&self, position: &Position<WORDS>) -> Option<String> {
        let dead = (position.boxes & self.dead).first();
        if let Some(square) = dead.or_else(|| (self.stuck_boxes(position) - self.targets).first()) {
            let square = self.level.name(square);
            return Some(format!("the box on {square} can never reach a target"));
        }
        let reason = "the boxes cannot each reach a target of their own";
        self.is_deadlocked(position).then(|| reason.to_owned())
    }

    /// The boxes that no solution moves.
    fn stuck_boxes(&self, position: &Position<WORDS>) -> Bits<WORDS> {
        let mut stuck = position.boxes;
        let mut reach = self.region(stuck, position.player.into());
        loop {
            let before = stuck;
            for square in before.iter() {
                let can_push = |way| {
                    self.is_behind(&reach, square, way)
                        && self.safe_push(&stuck, square, way).is_some()
                };
                if Direction::ALL.into_iter().any(can_push) {
                    stuck.remove(square);
                    reach = reach | self.region(stuck | reach, square);
                }
            }
            if stuck == before {
                return stuck;
            }
        }
    }

    /// Where the box on `from` goes this way, unless that is blocked or is a plain loss.
    #[inline]
    pub(super) fn safe_push(
        &self,
        boxes: &Bits<WORDS>,
        from: usize,
        way: Direction,
    ) -> Option<usize> {
        let to = self.vacant(boxes, from, way)?;
        (!self.dead.contains(to) && !self.freezes(boxes.moved(from, to), to)).then_some(to)
    }

    /// Whether the box on `last` is frozen, wherever the player goes, along with one off target.
    pub(super) fn freezes(&self, mut frozen: Bits<WORDS>, last: usize) -> bool {
        let is_loose = |frozen: &Bits<WORDS>, square| {
            [Direction::Up, Direction::Left].into_iter().any(|way| {
                let ends = [way, way.opposite()].map(|way| self.vacant(frozen, square, way));
                matches!(ends, [Some(a), Some(b)] if !self.dead.contains(a) || !self.dead.contains(b))
            })
        };
        while !is_loose(&frozen, last) {
            let before = frozen;
            for square in before.iter() {
                if square != last && is_loose(&frozen, square) {
                    frozen.remove(square);
                }
            }
            if frozen == before {
                return self.is_off_target(frozen);
            }
        }
        false
    }

    /// Whether, with `walls` in the way, some target can be reached by none of the other boxes.
    fn is_cut_off(&self, boxes: Bits<WORDS>, walls: Bits<WORDS>) -> bool {
        let (mut reached, mut waiting) = (boxes, boxes - walls);
        while let Some(square) = waiting.pop() {
            for way in Direction::ALL {
                if let Some(next) = self.vacant(&walls, square, way)
                    && !reached.contains(next)
                    && self.vacant(&walls, square, way.opposite()).is_some()
                {
                    reached.insert(next);
                    waiting.insert(next);
                }
            }
        }
        !(self.targets - reached).is_empty()
    }

    /// Whether any of `boxes` is not on a target.
    pub(super) fn is_off_target(&self, boxes: Bits<WORDS>) -> bool {
        !(boxes - self.targets).is_empty()
    }

    /// Boxes of which some solution with the fewest pushes moves one first, if there are such.
    ///
    /// They fence a *PI-corral*: one that needs work, and whose fence can only be pushed inwards,
    /// by pushes that are all open to the player now. Such a push hinders no other, so it can go
    /// first. Only the targets in `wanted` are sure to need a box.
    pub(super) fn urgent_boxes(
        &self,
        boxes: Bits<WORDS>,
        region: Bits<WORDS>,
        wanted: Bits<WORDS>,
    ) -> Option<Bits<WORDS>> {
        let parts = self.regions(boxes | region);
        let corrals = parts.map(|(_, floor)| self.fenced(floor, boxes));
        let inward = corrals.filter_map(|corral| self.grow_until_inward(corral, boxes, region));
        let urgent = inward.filter(|(corral, _)| {
            corral.floor.intersects(&wanted) || self.is_off_target(corral.fence)
        });
        Some(urgent.min_by_key(|&(_, pushes)| pushes)?.0.fence)
    }

    /// Whether the boxes around some corral could not all reach targets even with the rest gone.
    pub(super) fn has_lost_corral(&self, position: &Position<WORDS>) -> bool {
        let (boxes, player) = (position.boxes, position.player.into());
        let region = self.region(boxes, player);
        let mut judged = Bits::EMPTY;
        self.regions(boxes | region).any(|(_, floor)| {
            if floor.intersects(&judged) {
                return false;
            }
            // Whatever touches the corral and is out of reach too may help to hold it shut.
            let whole = self.spread(floor | self.fenced(floor, boxes).fence, self.floor - region);
            judged = judged | whole;
            self.verdict(whole & boxes, self.region(whole & boxes, player))
        })
    }

    /// What [`is_lost`](Self::is_lost) says, from memory if it can.
    fn verdict(&self, fence: Bits<WORDS>, region: Bits<WORDS>) -> bool {
        let known = || self.verdicts.lock().unwrap_or_else(PoisonError::into_inner);
        let position = Position::within(fence, &region);
        if let Some(&verdict) = known().get(&position) {
            return verdict;
        }
        let verdict = self.is_lost(fence, region);
        let mut known = known();
        // As many as fill a table of about three megabytes.
        if known.len() >= (7 << 15) / WORDS {
            known.clear();
        }
        known.insert(position, verdict);
        verdict
    }

    /// Searches the pushes of a few boxes, lifting each off the board once it is out of the way.
    fn is_lost(&self, fence: Bits<WORDS>, region: Bits<WORDS>) -> bool {
        let zone = self.floor - region;
        let mut waiting = vec![(fence, region)];
        let mut seen = HashSet::default();
        while let Some((boxes, region)) = waiting.pop() {
            if !self.is_off_target(boxes) || seen.len() > MOST_TRIED {
                return false;
            }
            let first = waiting.len();
            // A target that looks empty may hold a box that was lifted.
            let movers = self.urgent_boxes(boxes, region, Bits::EMPTY);
            for from in movers.unwrap_or(boxes).iter() {
                let ways = Direction::ALL.into_iter();
                let ways = ways.filter(|&way| self.is_behind(&region, from, way));
                for to in ways.filter_map(|way| self.safe_push(&boxes, from, way)) {
                    let pushed = boxes.moved(from, to);
                    let mut region = self.region_after(pushed, region, from, to);
                    let shut = self.floor - region;
                    let held = pushed & self.spread(shut - pushed, shut);
                    if !held.intersects(&zone) {
                        return false;
                    }
                    let left = held & (zone | self.neighbours(zone));
                    if left != pushed {
                        region = self.region(left, from);
                    }
                    if seen.insert(Position::within(left, &region)) {
                        waiting.push((left, region));
                    }
                }
            }
            waiting[first..].sort_by_key(|(_, region)| region.len());
        }
        true
    }

    fn fenced(&self, floor: Bits<WORDS>, boxes: Bits<WORDS>) -> Corral<WORDS> {
        let fence = self.neighbours(floor) & boxes;
        Corral { floor, fence }
    }

    /// Takes in whatever blocks a push of the fence, until each first push that could ever be made
    /// goes inwards and is open now. Returns the corral with the number of those pushes.
    fn grow_until_inward(
        &self,
        mut corral: Corral<WORDS>,
        boxes: Bits<WORDS>,
        region: Bits<WORDS>,
    ) -> Option<(Corral<WORDS>, usize)> {
        loop {
            let (before, mut pushes) = (corral, 0);
            for from in before.fence.iter() {
                for way in Direction::ALL {
                    let ends =
                        [way.opposite(), way].map(|way| self.vacant(&corral.fence, from, way));
                    let [Some(behind), Some(to)] = ends else {
                        continue;
                    };
                    if corral.floor.contains(behind) || self.dead.contains(to) {
                        continue;
                    }
                    let obstacle = match (region.contains(behind), corral.floor.contains(to)) {
                        (true, true) => {
                            pushes += 1;
                            continue;
                        }
                        _ if self.freezes(corral.fence.moved(from, to), to) => continue,
                        (true, false) if region.contains(to) => return None,
                        (true, false) => to,
                        (false, _) => behind,
                    };
                    if boxes.contains(obstacle) {
                        corral.fence.insert(obstacle);
                    } else {
                        let other = self.fenced(self.region(boxes, obstacle), boxes);
                        corral.floor = corral.floor | other.floor;
                        corral.fence = corral.fence | other.fence;
                    }
                }
            }
            if corral == before {
                return Some((corral, pushes));
            }
        }
    }
}
