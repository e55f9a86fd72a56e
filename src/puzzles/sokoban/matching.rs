//! A lower bound on pushes: the cheapest pairing of boxes with the squares that they must end on,
//! each box being pushed as if it were alone.
//!
//! The pairing runs for every state, so it is written here to use no heap.

use std::collections::VecDeque;

use super::level::Level;
use crate::Cost;
use crate::puzzles::direction::Direction;

/// Pairing takes cubic time. With more boxes than this, each just goes to its nearest end.
const MOST_PAIRED: usize = 64;

/// Whether boxes travel to the ends, or have come from them.
#[derive(Clone, Copy)]
pub(super) enum Travel {
    To,
    From,
}

#[derive(Clone, Debug)]
pub(super) struct Matching {
    /// The number of ends, or 0 if they are too many to pair.
    paired: usize,
    /// For each square, the pushes between it and each end.
    pushes: Vec<u16>,
    /// For each square, a bit for each end that it connects with.
    options: Vec<u64>,
    nearest: Vec<u16>,
    /// More than any real distance, in place of none.
    far: u16,
}

impl Matching {
    pub fn new(level: &Level, ends: &[usize], travel: Travel) -> Self {
        let (squares, far) = (level.squares(), level.squares() as u16);
        let paired = if ends.len() <= MOST_PAIRED {
            ends.len()
        } else {
            0
        };
        let (mut pushes, mut options) = (vec![0; squares * paired], vec![0; squares]);
        for end in 0..paired {
            let distances = distances(level, &ends[end..=end], travel, far);
            for (square, distance) in distances.into_iter().enumerate() {
                pushes[square * paired + end] = distance;
                options[square] |= u64::from(distance < far) << end;
            }
        }
        Self {
            paired,
            pushes,
            options,
            nearest: distances(level, ends, travel, far),
            far,
        }
    }

    /// Whether a lone box can travel between `square` and some end.
    pub fn connects(&self, square: usize) -> bool {
        self.nearest[square] < self.far
    }

    /// Whether each box might have an end of its own.
    pub fn can_pair(&self, boxes: impl Iterator<Item = usize>) -> bool {
        let mut pairing = Pairing {
            options_of_owner: [0; MOST_PAIRED],
            taken: 0,
        };
        let mut boxes = boxes.take(self.paired);
        boxes.all(|square| pairing.seat(self.options[square], &mut 0))
    }

    pub fn fewest_pushes(&self, boxes: impl Iterator<Item = usize>) -> Cost {
        match self.paired {
            0 => boxes.map(|square| Cost::from(self.nearest[square])).sum(),
            ..=16 => self.cheapest_pairing::<16>(boxes),
            _ => self.cheapest_pairing::<MOST_PAIRED>(boxes),
        }
    }

    /// The Hungarian method: each box in turn gets an end by a shortest augmenting path.
    fn cheapest_pairing<const MOST: usize>(&self, boxes: impl Iterator<Item = usize>) -> Cost {
        let ends = self.paired.min(MOST);
        let row = |square: usize| &self.pushes[square * ends..][..ends];
        let (mut owner, mut price) = ([None; MOST], [0_i32; MOST]);
        for square in boxes.take(ends) {
            let mut distance = [i32::MAX; MOST];
            let mut reached_from = [None; MOST];
            let mut settled = 0_u64;
            let (mut mover, mut via, mut base) = (square, None, 0);
            let mut end = loop {
                let mut closest = (i32::MAX, true, 0);
                for (end, &pushes) in row(mover).iter().enumerate() {
                    if settled >> end & 1 == 0 {
                        let through = base + i32::from(pushes) - price[end];
                        if through < distance[end] {
                            (distance[end], reached_from[end]) = (through, via);
                        }
                        closest = closest.min((distance[end], owner[end].is_some(), end));
                    }
                }
                let (least, _, end) = closest;
                let Some(displaced) = owner[end] else {
                    break end;
                };
                settled |= 1 << end;
                (mover, via) = (displaced, Some(end));
                base = least - (i32::from(row(displaced)[end]) - price[end]);
            };
            for passed in (0..ends).filter(|passed| settled >> passed & 1 == 1) {
                price[passed] += distance[passed] - distance[end];
            }
            while let Some(earlier) = reached_from[end] {
                owner[end] = owner[earlier];
                end = earlier;
            }
            owner[end] = Some(square);
        }
        let pushes = |end: usize| owner[end].map(|square| Cost::from(row(square)[end]));
        (0..ends).filter_map(pushes).sum()
    }
}

/// A pairing under way, in which a box is known only by the ends that it could take.
struct Pairing {
    options_of_owner: [u64; MOST_PAIRED],
    taken: u64,
}

impl Pairing {
    /// Gives a box one of its `options`, moving other boxes on if it must.
    fn seat(&mut self, options: u64, tried: &mut u64) -> bool {
        let free = options & !self.taken;
        if free != 0 {
            self.taken |= 1 << free.trailing_zeros();
            self.options_of_owner[free.trailing_zeros() as usize] = options;
            return true;
        }
        while options & !*tried != 0 {
            let end = (options & !*tried).trailing_zeros() as usize;
            *tried |= 1 << end;
            if self.seat(self.options_of_owner[end], tried) {
                self.options_of_owner[end] = options;
                return true;
            }
        }
        false
    }
}

/// The pushes of a lone box between each square and the nearest of `ends`.
fn distances(level: &Level, ends: &[usize], travel: Travel, far: u16) -> Vec<u16> {
    let mut distances = vec![far; level.squares()];
    ends.iter().for_each(|&end| distances[end] = 0);
    let mut frontier: VecDeque<_> = ends.iter().copied().collect();
    while let Some(square) = frontier.pop_front() {
        for way in Direction::ALL {
            let Some(next) = level.next(square, way) else {
                continue;
            };
            let pusher = match travel {
                Travel::To => level.next(next, way),
                Travel::From => level.next(square, way.opposite()),
            };
            if pusher.is_some() && distances[next] == far {
                distances[next] = distances[square] + 1;
                frontier.push_back(next);
            }
        }
    }
    distances
}
