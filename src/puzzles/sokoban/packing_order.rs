//! An order in which the targets can be filled.
//!
//! It is found backwards. From the solved level, a box that can be pulled to a square where some
//! box starts is lifted off the board. When none can, one is pulled aside, which read forwards is
//! parking it until its target's turn comes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashSet;

use super::Sokoban;
use super::trips::Trip;
use crate::Cost;
use crate::puzzles::bits::Bits;

/// A level that is partly unpacked.
#[derive(Clone, Copy)]
struct Unpacking<const WORDS: usize> {
    boxes: Bits<WORDS>,
    player: usize,
    /// The starting squares that no box has been pulled to.
    sources: Bits<WORDS>,
    /// How many times a box has been pulled aside.
    parked: usize,
    /// How much the last step is to be preferred to its rivals.
    merit: Cost,
    /// The place of the unpacking before that step.
    fuller: Option<usize>,
}

/// The search settles for what it has after about a fifth of a second. A pull costs a unit for each
/// square that the player's walk may cover, and more in a wide state.
const MOST_WORK: usize = 25_000_000;

impl<const WORDS: usize> Sokoban<WORDS> {
    /// The squares that hold boxes at each stage, from all the targets down to as few as it can.
    pub(super) fn packing_order(&self) -> Vec<Bits<WORDS>> {
        let mut pulls_left = MOST_WORK / (self.level.squares() * (WORDS + 12) / 16).max(64);
        let (mut all, mut fresh) = (Vec::new(), self.solved_levels());
        let (mut open, mut seen) = (BinaryHeap::new(), HashSet::default());
        let mut emptiest = None;
        loop {
            for it in fresh.drain(..) {
                let (boxes, regions) = (it.boxes.len(), self.regions(it.boxes).count());
                let rank = (boxes, regions, it.parked, Reverse(it.merit), all.len());
                open.push(Reverse(rank));
                all.push(it);
            }
            let Some(Reverse((boxes, .., place))) = open.pop() else {
                break;
            };
            emptiest = Some(emptiest.unwrap_or((boxes, place)).min((boxes, place)));
            if boxes == 0 || pulls_left == 0 {
                break;
            }
            let mut unpacking = all[place];
            let region = self.region(unpacking.boxes, unpacking.player);
            if seen.insert((unpacking.boxes, region.first())) {
                unpacking.fuller = Some(place);
                fresh = self.unpack_one(&unpacking, region, &mut pulls_left);
            }
        }
        let places = std::iter::successors(emptiest.map(|(_, it)| it), |&it| all[it].fuller);
        let mut order = Vec::from_iter(places.map(|place| all[place].boxes));
        order.pop();
        order.push(self.targets);
        order.reverse();
        order
    }

    /// Every box on a target, with the player in each part of the floor that is left.
    fn solved_levels(&self) -> Vec<Unpacking<WORDS>> {
        let solved = |(player, _)| Unpacking {
            boxes: self.targets,
            player,
            sources: self.start.boxes,
            parked: 0,
            merit: 0,
            fuller: None,
        };
        self.regions(self.targets).map(solved).collect()
    }

    /// Each way to lift one box or, if there is none, to pull one aside.
    fn unpack_one(
        &self,
        now: &Unpacking<WORDS>,
        region: Bits<WORDS>,
        pulls_left: &mut usize,
    ) -> Vec<Unpacking<WORDS>> {
        let (mut lifted, mut parked, mut trips) = (Vec::new(), Vec::new(), Vec::new());
        for square in now.boxes.iter() {
            if *pulls_left == 0 {
                break;
            }
            let others = now.boxes - Bits::only(square);
            let unmoved = Trip::new(square, now.player, region, 0);
            self.list_trips(unmoved, others, true, &mut trips);
            *pulls_left = pulls_left.saturating_sub(trips.len());

            // The box that is packed last comes from farthest away.
            let sources_after = |trip: &Trip<_>| now.sources - Bits::only(trip.square);
            let mut ends = trips.iter().filter(|it| now.sources.contains(it.square));
            if let Some(trip) = ends.rfind(|it| self.could_come_from(&others, &sources_after(it))) {
                let is_parked = !self.targets.contains(square) && trip.cost > 0;
                lifted.push(Unpacking {
                    boxes: others,
                    player: trip.player,
                    sources: sources_after(trip),
                    merit: if is_parked { Cost::MAX } else { trip.cost },
                    ..*now
                });
            } else if lifted.is_empty() {
                let aside = trips[1..].iter().map(|trip| Unpacking {
                    boxes: now.boxes.moved(square, trip.square),
                    player: trip.player,
                    parked: now.parked + 1,
                    merit: trip.cost,
                    ..*now
                });
                parked.extend(aside.filter(|it| self.could_come_from(&it.boxes, &it.sources)));
                *pulls_left = pulls_left.saturating_sub(trips.len());
            }
        }
        if lifted.is_empty() { parked } else { lifted }
    }

    /// Whether each box, were it alone, could have come from a source of its own.
    fn could_come_from(&self, boxes: &Bits<WORDS>, sources: &Bits<WORDS>) -> bool {
        let starts = self.start.boxes.iter();
        let taken = starts.map(|square| !sources.contains(square));
        self.from_start.can_pair_squares(boxes.iter(), taken)
    }
}
