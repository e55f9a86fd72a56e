//! Everywhere that one box can be taken while the others stand still.

use super::{Metric, Position, Sokoban};
use crate::puzzles::bits::Bits;
use crate::puzzles::grid::Direction;
use crate::{Cost, Leaps};

/// A box's way to one square, with the player on one side of it.
#[derive(Clone, Copy)]
pub(super) struct Trip<const WORDS: usize> {
    pub square: usize,
    pub player: usize,
    /// Where the player can then walk.
    pub region: Bits<WORDS>,
    pub cost: Cost,
    /// The trip that is one push or pull shorter.
    before: usize,
}

/// On a huge floor, a box goes only to the nearest squares in one step.
const MOST_TRIPS: usize = 512;

impl<const WORDS: usize> Trip<WORDS> {
    pub fn new(square: usize, player: usize, region: Bits<WORDS>, cost: Cost) -> Self {
        Self {
            square,
            player,
            region,
            cost,
            before: 0,
        }
    }
}

impl<const WORDS: usize> Sokoban<WORDS> {
    /// Fills `trips` with `first` and those that it leads to among the `others`, shortest first.
    /// The player either `pulls` the box or pushes it.
    pub(super) fn list_trips(
        &self,
        first: Trip<WORDS>,
        others: Bits<WORDS>,
        pulls: bool,
        trips: &mut Vec<Trip<WORDS>>,
    ) {
        // For each way, the squares where the player could already have pushed the box that way.
        let mut seen = [Bits::<WORDS>::EMPTY; 4];
        let see = |seen: &mut [Bits<WORDS>; 4], trip: Trip<WORDS>| {
            for way in Direction::ALL {
                if self.is_behind(&trip.region, trip.square, way) {
                    seen[way as usize].insert(trip.square);
                }
            }
            trip
        };
        trips.clear();
        trips.push(see(&mut seen, first));
        let mut before = 0;
        while before < trips.len() && trips.len() < MOST_TRIPS {
            for way in Direction::ALL {
                let trip = &trips[before];
                let longer = match pulls {
                    true => self.pulled(trip, &others, way, &seen[way.opposite() as usize]),
                    false => self.pushed(trip, &others, way, &seen[way as usize]),
                };
                trips.extend(longer.map(|trip| see(&mut seen, Trip { before, ..trip })));
            }
            before += 1;
        }
    }

    /// The trip that is one push longer, unless it ends on a square that has been `seen`.
    #[inline(always)]
    fn pushed(
        &self,
        trip: &Trip<WORDS>,
        others: &Bits<WORDS>,
        way: Direction,
        seen: &Bits<WORDS>,
    ) -> Option<Trip<WORDS>> {
        let from = trip.square;
        let behind = self.level.next(from, way.opposite())?;
        let to = self.vacant(others, from, way)?;
        if !trip.region.contains(behind) || self.dead.contains(to) || seen.contains(to) {
            return None;
        }
        let mut cost = trip.cost + 1;
        if self.metric == Metric::Moves {
            self.walk(*others | Bits::only(from), trip.player, |square, steps| {
                cost += Cost::from(if square == behind { steps } else { 0 });
            });
        }
        let region = self.region_after(*others | Bits::only(to), trip.region, from, to);
        Some(Trip::new(to, from, region, cost))
    }

    /// The same for a pull.
    #[inline(always)]
    fn pulled(
        &self,
        trip: &Trip<WORDS>,
        others: &Bits<WORDS>,
        way: Direction,
        seen: &Bits<WORDS>,
    ) -> Option<Trip<WORDS>> {
        let to = self.level.next(trip.square, way)?;
        let player = self.vacant(others, to, way)?;
        (trip.region.contains(to) && !seen.contains(to)).then(|| {
            let region = self.region(*others | Bits::only(to), player);
            Trip::new(to, player, region, trip.cost + 1)
        })
    }

    /// Calls `visit` with the trips of each box worth moving, and the boxes that stay.
    fn each_box(&self, from: &Position<WORDS>, visit: &mut dyn FnMut(&[Trip<WORDS>], Bits<WORDS>)) {
        let (boxes, player) = (from.boxes, from.player.into());
        let region = self.region(boxes, player);
        let movers = self.urgent_boxes(boxes, region, self.targets);
        let mut trips = Vec::new();
        for square in movers.unwrap_or(boxes).iter() {
            let others = boxes - Bits::only(square);
            let unmoved = Trip::new(square, player, region, 0);
            self.list_trips(unmoved, others, false, &mut trips);
            visit(&trips, others);
        }
    }

    fn after_trip(&self, trip: &Trip<WORDS>, others: Bits<WORDS>) -> Position<WORDS> {
        let boxes = others | Bits::only(trip.square);
        match self.metric {
            Metric::Pushes => Position::within(boxes, &trip.region),
            Metric::Moves => Position::new(boxes, trip.player),
        }
    }
}

/// Takes a box any distance as one step.
pub(super) struct LongPushes<'a, const WORDS: usize>(pub &'a Sokoban<WORDS>);

impl<const WORDS: usize> Leaps<Position<WORDS>> for LongPushes<'_, WORDS> {
    fn each_leap(&self, position: &Position<WORDS>, mut visit: impl FnMut(Position<WORDS>, Cost)) {
        self.0.each_box(position, &mut |trips, others| {
            for trip in &trips[1..] {
                let next = self.0.after_trip(trip, others);
                if !self.0.freezes(next.boxes, trip.square) {
                    visit(next, trip.cost);
                }
            }
        });
    }

    fn route(&self, from: &Position<WORDS>, to: &Position<WORDS>) -> Vec<Position<WORDS>> {
        let (mut least, mut route) = (Cost::MAX, Vec::new());
        self.0.each_box(from, &mut |trips, others| {
            for (last, trip) in trips.iter().enumerate().skip(1) {
                if trip.cost < least && self.0.after_trip(trip, others) == *to {
                    let back = std::iter::successors(Some(last), |&at| Some(trips[at].before));
                    let back = back.take_while(|&at| at > 0);
                    route = Vec::from_iter(back.map(|at| self.0.after_trip(&trips[at], others)));
                    least = trip.cost;
                }
            }
        });
        route.reverse();
        route
    }
}
