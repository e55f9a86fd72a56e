//! Everywhere that one box can be taken while the others stand still.

use super::config::Metric;
use super::{Position, Sokoban};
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
    /// The trip of a box that has not moved.
    pub fn at(square: usize, player: usize, region: Bits<WORDS>) -> Self {
        Self {
            square,
            player,
            region,
            cost: 0,
            before: 0,
        }
    }
}

impl<const WORDS: usize> Sokoban<WORDS> {
    /// Extends `trips` by pushes among the `others`, shortest first.
    fn push_everywhere(&self, others: &Bits<WORDS>, trips: &mut Vec<Trip<WORDS>>) {
        self.extend_trips(trips, |trip, way, is_new| {
            let behind = self.level.next(trip.square, way.opposite())?;
            let to = self.vacant(others, trip.square, way)?;
            if !trip.region.contains(behind)
                || self.dead.contains(to)
                || !is_new(to, way.opposite())
            {
                return None;
            }
            let boxes = others.moved(trip.square, to);
            let mut cost = trip.cost + 1;
            if self.metric == Metric::Moves {
                self.walk(
                    &boxes.moved(to, trip.square),
                    trip.player,
                    |square, steps| {
                        cost += Cost::from(if square == behind { steps } else { 0 });
                    },
                );
            }
            let region = self.region_after(&boxes, &trip.region, trip.square, to);
            Some((to, trip.square, region, cost))
        });
    }

    /// Extends `trips` by pulls among the `others`, shortest first.
    pub(super) fn pull_everywhere(&self, others: &Bits<WORDS>, trips: &mut Vec<Trip<WORDS>>) {
        self.extend_trips(trips, |trip, way, is_new| {
            let to = self.level.next(trip.square, way)?;
            let player = self.vacant(others, to, way)?;
            (trip.region.contains(to) && is_new(to, way)).then(|| {
                let region = self.region(&others.moved(trip.square, to), player);
                (to, player, region, trip.cost + 1)
            })
        });
    }

    /// A breadth-first search. `step` may ask whether a square and the player's side of it are new.
    #[inline(always)]
    fn extend_trips(
        &self,
        trips: &mut Vec<Trip<WORDS>>,
        step: impl Fn(
            &Trip<WORDS>,
            Direction,
            &dyn Fn(usize, Direction) -> bool,
        ) -> Option<(usize, usize, Bits<WORDS>, Cost)>,
    ) {
        let mut seen = [Bits::<WORDS>::EMPTY; 4];
        let see = |seen: &mut [Bits<WORDS>; 4], trip: &Trip<WORDS>| {
            for side in Direction::ALL {
                let beside = self.level.next(trip.square, side);
                if beside.is_some_and(|beside| trip.region.contains(beside)) {
                    seen[side as usize].insert(trip.square);
                }
            }
        };
        trips.iter().for_each(|trip| see(&mut seen, trip));
        let mut before = 0;
        while before < trips.len() && trips.len() < MOST_TRIPS {
            for way in Direction::ALL {
                let is_new = |square, side: Direction| !seen[side as usize].contains(square);
                if let Some((square, player, region, cost)) = step(&trips[before], way, &is_new) {
                    let trip = Trip {
                        square,
                        player,
                        region,
                        cost,
                        before,
                    };
                    see(&mut seen, &trip);
                    trips.push(trip);
                }
            }
            before += 1;
        }
    }

    /// Calls `visit` with the trips of each box worth moving, and the boxes that stay.
    fn each_box(
        &self,
        position: &Position<WORDS>,
        visit: &mut dyn FnMut(&[Trip<WORDS>], &Bits<WORDS>),
    ) {
        let (boxes, player) = (&position.boxes, position.player.into());
        let (region, mut trips) = (self.region(boxes, player), Vec::new());
        let movers = self.urgent_boxes(boxes, &region).unwrap_or(*boxes);
        for square in movers.iter() {
            let mut others = *boxes;
            others.remove(square);
            trips.clear();
            trips.push(Trip::at(square, player, region));
            self.push_everywhere(&others, &mut trips);
            visit(&trips, &others);
        }
    }

    fn after(&self, trip: &Trip<WORDS>, others: &Bits<WORDS>) -> Position<WORDS> {
        let mut boxes = *others;
        boxes.insert(trip.square);
        let first = trip
            .region
            .iter()
            .next()
            .filter(|_| self.metric == Metric::Pushes);
        let player = first.unwrap_or(trip.player) as u16;
        Position { boxes, player }
    }
}

/// Takes a box any distance as one step.
pub(super) struct LongPushes<'a, const WORDS: usize>(pub &'a Sokoban<WORDS>);

impl<const WORDS: usize> Leaps<Position<WORDS>> for LongPushes<'_, WORDS> {
    fn each_leap(&self, position: &Position<WORDS>, mut visit: impl FnMut(Position<WORDS>, Cost)) {
        self.0.each_box(position, &mut |trips, others| {
            for trip in &trips[1..] {
                let next = self.0.after(trip, others);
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
                if trip.cost < least && self.0.after(trip, others) == *to {
                    let back = std::iter::successors(Some(last), |&at| Some(trips[at].before));
                    let back = back.take_while(|&at| at > 0);
                    route = back.map(|at| self.0.after(&trips[at], others)).collect();
                    least = trip.cost;
                }
            }
        });
        route.reverse();
        route
    }
}
