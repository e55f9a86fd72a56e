//! Corrals: parts of the floor that boxes fence off from the player.
//!
//! A corral that must be opened some time can often be opened first, which spares a search every
//! other push. And whether it can be opened at all depends on few boxes, so a small search with
//! only those can prove a position lost.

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
        let corrals = self.corrals(boxes, region);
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
        self.corrals(boxes, region).any(|corral| {
            if corral.floor.intersects(&judged) {
                return false;
            }
            // Whatever touches the corral and is out of reach too may help to hold it shut.
            let whole = self.spread(corral.floor | corral.fence, self.floor - region);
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

    fn corrals(
        &self,
        boxes: Bits<WORDS>,
        region: Bits<WORDS>,
    ) -> impl Iterator<Item = Corral<WORDS>> {
        let parts = self.regions(boxes | region);
        parts.map(move |(_, floor)| self.fenced(floor, boxes))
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
