//! A lower bound on pushes: the cheapest pairing of boxes with the squares that they must end on,
//! each box being pushed as if it were alone.

use super::assignment::{Assignment, MOST_PAIRED};
use super::level::Level;
use super::sides::{SIDES, Sides};
use crate::Cost;
use crate::puzzles::direction::{Direction, distances};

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
    /// For each stance, the pushes between it and each end.
    pushes: Vec<u16>,
    /// For each stance, a bit for each end that it connects with.
    options: Vec<u64>,
    nearest: Vec<u16>,
    /// More than any real distance, in place of none.
    far: u16,
    /// The estimate where a box has no end, which is no less than any real total. Nothing gets
    /// more, so the estimate stays consistent on the way into and out of such positions.
    lost: Cost,
}

impl Matching {
    pub fn new(level: &Level, sides: &Sides, ends: &[usize], travel: Travel) -> Self {
        let (stances, far) = (SIDES * level.squares(), (SIDES * level.squares()) as u16);
        let paired = if ends.len() <= MOST_PAIRED {
            ends.len()
        } else {
            0
        };
        let links = links(level, sides, travel);
        // A box may end with the player on any side, but starts with the player where they are.
        let stances_of = |ends: &[usize]| match travel {
            Travel::To => {
                Vec::from_iter(ends.iter().flat_map(|end| SIDES * end..SIDES * (end + 1)))
            }
            Travel::From => Vec::from_iter(ends.iter().map(|&end| sides.stance(end, level.player))),
        };
        // The pushes of a lone box between each stance and the nearest of `ends`.
        let pushes_from = |ends: &[usize]| {
            let pushes = distances(stances, stances_of(ends), |stance| {
                links[stance].iter().copied()
            });
            Vec::from_iter(pushes.into_iter().map(|pushes| pushes.min(far)))
        };
        let (mut pushes, mut options) = (vec![0; stances * paired], vec![0; stances]);
        for end in 0..paired {
            let distances = pushes_from(&ends[end..=end]);
            for (stance, distance) in distances.into_iter().enumerate() {
                pushes[stance * paired + end] = distance;
                options[stance] |= u64::from(distance < far) << end;
            }
        }
        let nearest = pushes_from(ends);
        let real = pushes
            .iter()
            .chain(&nearest)
            .filter(|&&pushes| pushes < far);
        let longest = Cost::from(real.copied().max().unwrap_or(0));
        Self {
            lost: (ends.len() as Cost * longest).max(far.into()),
            paired,
            pushes,
            options,
            nearest,
            far,
        }
    }

    /// Whether a lone box can travel between `square` and some end, from any side.
    pub fn connects(&self, square: usize) -> bool {
        let nearest = &self.nearest[SIDES * square..][..SIDES];
        nearest.iter().any(|&pushes| pushes < self.far)
    }

    /// Whether each box might have an end of its own.
    pub fn can_pair(&self, mut boxes: impl Iterator<Item = usize>) -> bool {
        if self.paired == 0 {
            return boxes.all(|stance| self.nearest[stance] < self.far);
        }
        let mut pairing = Pairing {
            options_of_owner: [0; MOST_PAIRED],
            taken: 0,
        };
        boxes.all(|stance| pairing.seat(self.options[stance], &mut 0))
    }

    /// Whether a box on each square might have an end of its own, of those not `taken`.
    pub fn can_pair_squares(
        &self,
        mut squares: impl Iterator<Item = usize>,
        taken: impl Iterator<Item = bool>,
    ) -> bool {
        if self.paired == 0 {
            return squares.all(|square| self.connects(square));
        }
        let mut pairing = Pairing {
            options_of_owner: [0; MOST_PAIRED],
            taken: taken
                .enumerate()
                .map(|(end, it)| u64::from(it) << end)
                .sum(),
        };
        squares.all(|square| {
            let sides = self.options[SIDES * square..][..SIDES].iter();
            pairing.seat(sides.fold(0, |all, side| all | side), &mut 0)
        })
    }

    /// Takes the stance of each box, and the assignment of some earlier position to start from.
    pub fn fewest_pushes(
        &self,
        boxes: impl Iterator<Item = usize> + Clone,
        earlier: &mut Assignment,
    ) -> Cost {
        match self.paired {
            // Most pushes lose a box outright, which spares the pairing.
            _ if boxes.clone().any(|stance| self.nearest[stance] == self.far) => self.lost,
            0 => boxes.map(|stance| Cost::from(self.nearest[stance])).sum(),
            ends => earlier.update(boxes, ends, &self.pushes).min(self.lost),
        }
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

/// For each stance, those that are one push further from the ends.
fn links(level: &Level, sides: &Sides, travel: Travel) -> Vec<Vec<usize>> {
    let mut links = vec![Vec::new(); SIDES * level.squares()];
    for square in 0..level.squares() {
        for way in Direction::ALL {
            if let Some(behind) = level.next(square, way.opposite())
                && let Some(ahead) = level.next(square, way)
            {
                let (before, after) = (sides.stance(square, behind), sides.stance(ahead, square));
                match travel {
                    Travel::To => links[after].push(before),
                    Travel::From => links[before].push(after),
                }
            }
        }
    }
    links
}
