//! What a Sokoban player watches: boxes packed in order, an open floor, and boxes in the way.
//! The choice follows Shoham and Schaeffer (2020), as does taking a box any distance in one step.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashSet;

use super::level::Force;
use super::{Metric, Position, Sokoban, Stage, Strategy};
use crate::puzzles::bits::Bits;
use crate::puzzles::grid::{DIAGONALS, Direction, UNREACHABLE, distances};
use crate::{Cost, Features, Leaps, Measures};

pub(super) struct Signs<'a, const WORDS: usize>(pub &'a Sokoban<WORDS>);

impl<const WORDS: usize> Features<Position<WORDS>> for Signs<'_, WORDS> {
    fn measure(&self, position: &Position<WORDS>) -> Measures {
        let (sokoban, boxes) = (self.0, position.boxes);
        let strategy = sokoban.strategy.get_or_init(|| sokoban.strategy());

        let is_reached = |stage: &Stage<WORDS>| (stage.packed - boxes).is_empty();
        let stages_left = strategy.stages.iter().position(is_reached);
        let stages_left = stages_left.unwrap_or(strategy.stages.len() - 1);
        let stage = &strategy.stages[stages_left];
        let to_pack = stages_left as u32 + (stage.packed - boxes).len();

        let region = sokoban.region(boxes, position.player.into());
        let corrals = sokoban.regions(boxes | region).count() as u32;
        let out_of_reach = sokoban.floor - region - boxes;

        let loose = boxes - stage.packed;
        let is_in_the_way = |&square: &usize| strategy.behind[square].intersects(&loose);
        // A box that is pushed on before its turn clogs the way, and often cannot come back.
        let crowding = |square: usize| u32::from(NEAR.saturating_sub(stage.pushes[square]));
        Measures::from([to_pack, corrals, (loose & stage.cut_off).len()]).with_hints([
            loose.iter().filter(is_in_the_way).count() as u32,
            out_of_reach.len(),
            (loose & strategy.corridors).len(),
            loose.iter().map(crowding).sum(),
        ])
    }

    fn is_hopeless(&self, position: &Position<WORDS>) -> bool {
        self.0.has_lost_corral(position)
    }

    fn leaps(&self) -> Option<impl Leaps<Position<WORDS>>> {
        Some(self)
    }
}

impl<const WORDS: usize> Leaps<Position<WORDS>> for Signs<'_, WORDS> {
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

/// A box that is more pushes than this from the next square to fill does not crowd it.
const NEAR: u16 = 100;

impl<const WORDS: usize> Sokoban<WORDS> {
    fn strategy(&self) -> Strategy<WORDS> {
        let (level, targets) = (&self.level, self.targets);
        let behind = |square| match (self.dead | targets).contains(square) {
            true => Bits::EMPTY,
            false => self.cut_off(targets, Bits::only(square)),
        };
        let block = |square, (up, across)| {
            let diagonal = level.next(level.next(square, up)?, across);
            diagonal.and(level.next(square, across))
        };
        let is_narrow = |square| DIAGONALS.iter().all(|&way| block(square, way).is_none());
        let narrow = Bits::those(level.squares(), is_narrow);
        Strategy {
            stages: self.packing_stages(),
            behind: (0..level.squares()).map(behind).collect(),
            corridors: (narrow | self.neighbours(narrow)) - targets,
        }
    }

    fn packing_stages(&self) -> Vec<Stage<WORDS>> {
        let (mut fuller, mut settled) = (self.targets, self.targets);
        let mut to_fill = Bits::EMPTY;
        let stage = |packed: Bits<WORDS>| {
            let next = fuller - packed;
            let stage = Stage {
                packed,
                cut_off: match to_fill.is_empty() {
                    true => Bits::EMPTY,
                    false => self.cut_off(to_fill, settled),
                },
                pushes: self.pushes_to(next, packed),
            };
            (fuller, settled) = (packed, settled & packed);
            to_fill = to_fill | next;
            stage
        };
        self.packing_order().into_iter().map(stage).collect()
    }

    /// The live squares from which no box could be pushed to any of `ends`, with `walls` in the way.
    fn cut_off(&self, ends: Bits<WORDS>, walls: Bits<WORDS>) -> Bits<WORDS> {
        let pushes = self.pushes_to(ends, walls);
        Bits::those(pushes.len(), |square| pushes[square] == UNREACHABLE) - walls - self.dead
    }

    /// The pushes from each square to the nearest of `ends`, for a player who can stand anywhere.
    fn pushes_to(&self, ends: Bits<WORDS>, walls: Bits<WORDS>) -> Vec<u16> {
        let pull = |square, way| {
            let next = self.vacant(&walls, square, way)?;
            self.vacant(&walls, next, way).and(Some(next))
        };
        let pulls = |square| Direction::each(move |way| pull(square, way));
        distances(self.level.squares(), ends.iter(), pulls)
    }
}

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
    /// An order in which the targets can be filled: the squares that hold boxes at each stage, from
    /// all the targets down to as few as it can.
    ///
    /// It is found backwards. From the solved level, a box that can be pulled to a square where some
    /// box starts is lifted off the board. When none can, one is pulled aside, which read forwards is
    /// parking it until its target's turn comes.
    fn packing_order(&self) -> Vec<Bits<WORDS>> {
        let mut pulls_left = MOST_WORK / (self.level.squares() * (WORDS + 12) / 16).max(64);
        // The player may have ended in any part of the floor that the boxes leave.
        let solved = self.regions(self.targets).map(|(player, _)| Unpacking {
            boxes: self.targets,
            player,
            sources: self.start.boxes,
            parked: 0,
            merit: 0,
            fuller: None,
        });
        let (mut all, mut fresh) = (Vec::new(), Vec::from_iter(solved));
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
            self.list_trips(unmoved, others, Force::Pull, &mut trips);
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

/// A box's way to one square, with the player on one side of it.
#[derive(Clone, Copy)]
struct Trip<const WORDS: usize> {
    square: usize,
    player: usize,
    /// Where the player can then walk.
    region: Bits<WORDS>,
    cost: Cost,
    /// The trip that is one push or pull shorter.
    before: usize,
}

/// On a huge floor, a box goes only to the nearest squares in one step.
const MOST_TRIPS: usize = 512;

impl<const WORDS: usize> Trip<WORDS> {
    fn new(square: usize, player: usize, region: Bits<WORDS>, cost: Cost) -> Self {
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
    fn list_trips(
        &self,
        first: Trip<WORDS>,
        others: Bits<WORDS>,
        force: Force,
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
                let from = trip.square;
                let Some([stand, to, player]) = self.level.shift(from, way, force) else {
                    continue;
                };
                let (facing, is_blocked) = match force {
                    Force::Push => (way, others.contains(to) || self.dead.contains(to)),
                    Force::Pull => (way.opposite(), others.contains(player)),
                };
                let is_seen = seen[facing as usize].contains(to);
                if is_blocked || is_seen || !trip.region.contains(stand) {
                    continue;
                }
                let mut cost = trip.cost + 1;
                if force == Force::Push && self.metric == Metric::Moves {
                    self.walk(others | Bits::only(from), trip.player, |square, steps| {
                        cost += Cost::from(if square == stand { steps } else { 0 });
                    });
                }
                let boxes = others | Bits::only(to);
                let region = match force {
                    Force::Push => self.region_after(boxes, trip.region, from, to),
                    Force::Pull => self.region(boxes, player),
                };
                let longer = Trip::new(to, player, region, cost);
                trips.push(see(&mut seen, Trip { before, ..longer }));
            }
            before += 1;
        }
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
            self.list_trips(unmoved, others, Force::Push, &mut trips);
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
