//! Corrals: parts of the floor that boxes fence off from the player.
//!
//! A corral that must be opened some time can often be opened first, which spares a search every
//! other push. And whether it can be opened at all depends on few boxes, so a small search with
//! only those can prove a position lost.

use foldhash::HashSet;

use super::{Position, Sokoban};
use crate::puzzles::bits::Bits;
use crate::puzzles::grid::Direction;

/// Floor that the player cannot reach, with at least the boxes that touch it.
#[derive(Clone, Copy)]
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
    /// first.
    pub(super) fn urgent_boxes(
        &self,
        boxes: &Bits<WORDS>,
        region: &Bits<WORDS>,
    ) -> Option<Bits<WORDS>> {
        self.inward_fence(boxes, region, &self.targets)
    }

    /// The same, where only the targets in `wanted` are sure to need a box.
    fn inward_fence(
        &self,
        boxes: &Bits<WORDS>,
        region: &Bits<WORDS>,
        wanted: &Bits<WORDS>,
    ) -> Option<Bits<WORDS>> {
        let needs_work = |corral: &Corral<WORDS>| {
            corral.floor.intersects(wanted) || self.first_off_target(&corral.fence).is_some()
        };
        let corrals = self.corrals(boxes, region);
        let inward = corrals.filter_map(|corral| self.grow_until_inward(corral, boxes, region));
        let urgent = inward.filter(|(corral, _)| needs_work(corral));
        urgent
            .min_by_key(|&(_, pushes)| pushes)
            .map(|(corral, _)| corral.fence)
    }

    /// Whether the boxes around some corral could not all reach targets even with the rest gone.
    pub(super) fn has_lost_corral(&self, boxes: &Bits<WORDS>, region: &Bits<WORDS>) -> bool {
        let (mut judged, player) = (Bits::EMPTY, region.iter().next().unwrap_or(0));
        self.corrals(boxes, region).any(|mut corral| {
            if corral.floor.intersects(&judged) {
                return false;
            }
            // Whatever touches the corral and is out of reach too may help to hold it shut.
            let whole = corral.floor.union(&corral.fence);
            let whole = self.spread(whole, &self.floor.difference(region));
            (corral.floor, corral.fence) = (whole.difference(boxes), whole.intersection(boxes));
            judged = judged.union(&whole);
            let mut region = self.region(&corral.fence, player);
            let fence = Position {
                boxes: corral.fence,
                player: region.pop().unwrap_or(player) as u16,
            };
            self.verdicts.get_or_judge(fence, || self.is_lost(fence))
        })
    }

    /// Searches the pushes of a few boxes, lifting each off the board once it is out of the way.
    fn is_lost(&self, start: Position<WORDS>) -> bool {
        let region = self.region(&start.boxes, start.player.into());
        let zone = self.floor.difference(&region);
        let (mut waiting, mut seen) = (vec![(start.boxes, region)], HashSet::default());
        while let Some((boxes, region)) = waiting.pop() {
            if self.first_off_target(&boxes).is_none() || seen.len() > MOST_TRIED {
                return false;
            }
            let first = waiting.len();
            // A target that looks empty may hold a box that was lifted.
            let movers = self.inward_fence(&boxes, &region, &Bits::EMPTY);
            for from in movers.unwrap_or(boxes).iter() {
                for way in Direction::ALL {
                    let behind = self.level.next(from, way.opposite());
                    let Some(to) = self.vacant(&boxes, from, way) else {
                        continue;
                    };
                    let pushed = boxes.moved(from, to);
                    if !behind.is_some_and(|behind| region.contains(behind))
                        || self.dead.contains(to)
                        || self.freezes(pushed, to)
                    {
                        continue;
                    }
                    let region = self.region_after(&pushed, &region, from, to);
                    let shut = self.floor.difference(&region);
                    let held = self.spread(shut.difference(&pushed), &shut);
                    let left = pushed.intersection(&held);
                    if !left.intersects(&zone) {
                        return false;
                    }
                    let left = left.intersection(&zone.union(&self.neighbours(&zone)));
                    let region = if left == pushed {
                        region
                    } else {
                        self.region(&left, from)
                    };
                    if seen.insert((left, region.iter().next())) {
                        waiting.push((left, region));
                    }
                }
            }
            waiting[first..].sort_by_key(|(_, region)| region.iter().count());
        }
        true
    }

    fn corrals(
        &self,
        boxes: &Bits<WORDS>,
        region: &Bits<WORDS>,
    ) -> impl Iterator<Item = Corral<WORDS>> {
        let parts = self.regions(boxes.union(region));
        parts.map(|(_, floor)| self.fenced(floor, boxes))
    }

    fn fenced(&self, floor: Bits<WORDS>, boxes: &Bits<WORDS>) -> Corral<WORDS> {
        let fence = self.neighbours(&floor).intersection(boxes);
        Corral { floor, fence }
    }

    /// Takes in whatever blocks a push of the fence, until each first push that could ever be made
    /// goes inwards and is open now. Returns the corral with the number of those pushes.
    fn grow_until_inward(
        &self,
        mut corral: Corral<WORDS>,
        boxes: &Bits<WORDS>,
        region: &Bits<WORDS>,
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
                        corral.floor = corral.floor.union(&other.floor);
                        corral.fence = corral.fence.union(&other.fence);
                    }
                }
            }
            if (corral.floor, corral.fence) == (before.floor, before.fence) {
                return Some((corral, pushes));
            }
        }
    }
}
