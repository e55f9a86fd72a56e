//! A lower bound on pushes: the cheapest pairing of boxes with the squares that they must end on,
//! each box being pushed as if it were alone.

use super::level::{Level, SIDES, Sides};
use crate::Cost;
use crate::puzzles::grid::{Direction, distances};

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
        let is_pairable = ends.len() <= MOST_PAIRED;
        let paired = if is_pairable { ends.len() } else { 0 };
        let links = links(level, sides, travel);
        // A box may end with the player on any side, but starts with the player where they are.
        let stances_of = |&end: &usize| match travel {
            Travel::To => SIDES * end..=SIDES * end + SIDES - 1,
            Travel::From => sides.stance(end, level.player)..=sides.stance(end, level.player),
        };
        // The pushes of a lone box between each stance and the nearest of `ends`.
        let pushes_from = |ends: &[usize]| {
            let onward = |stance: usize| links[stance].iter().copied();
            let pushes = distances(stances, ends.iter().flat_map(stances_of), onward);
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
        let real = pushes.iter().chain(&nearest).filter(|&&it| it < far);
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
        match self.paired {
            0 => boxes.all(|stance| self.nearest[stance] < self.far),
            _ => Pairing::exists(boxes.map(|stance| self.options[stance]), 0),
        }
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
        let sides = |square| self.options[SIDES * square..][..SIDES].iter();
        let options = squares.map(|square| sides(square).fold(0, |all, side| all | side));
        let taken = taken.enumerate().map(|(end, it)| u64::from(it) << end);
        Pairing::exists(options, taken.sum())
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
    fn exists(mut options: impl Iterator<Item = u64>, taken: u64) -> bool {
        let mut pairing = Self {
            options_of_owner: [0; MOST_PAIRED],
            taken,
        };
        options.all(|options| pairing.seat(options, &mut 0))
    }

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

/// With more boxes than this, each just goes to its nearest end.
const MOST_PAIRED: usize = 64;

const NOBODY: u16 = u16::MAX;
const REMEMBERED: usize = 1024;

/// The cheapest way to give each box an end of its own, by the Hungarian method.
///
/// A search asks about one position after another that differ in a box or two. So the last answer
/// is kept, with the prices that prove it cheapest, and only the boxes that have moved are seated
/// again. That takes quadratic time, where starting afresh takes cubic.
pub(super) struct Assignment {
    /// The stance of the box that has each end.
    owners: [u16; MOST_PAIRED],
    /// No box would rather have another end, counting its pushes less the price.
    prices: [i32; MOST_PAIRED],
    /// The end that each stance had last. Stances that share a place here only lose time.
    last_ends: [u8; REMEMBERED],
}

impl Assignment {
    pub fn new() -> Self {
        Self {
            owners: [NOBODY; MOST_PAIRED],
            prices: [0; MOST_PAIRED],
            last_ends: [0; REMEMBERED],
        }
    }

    /// Seats boxes with these stances, and returns their total. `pushes` has a row for each stance,
    /// and a column for each of the `ends`.
    fn update(&mut self, boxes: impl Iterator<Item = usize>, ends: usize, pushes: &[u16]) -> Cost {
        let earlier = std::mem::replace(&mut self.owners, [NOBODY; MOST_PAIRED]);
        let (mut moved, mut count) = ([0; MOST_PAIRED], 0);
        for stance in boxes.take(ends).map(|stance| stance as u16) {
            let end = usize::from(self.last_ends[usize::from(stance) % REMEMBERED]);
            if earlier[end] == stance {
                self.owners[end] = stance;
            } else {
                (moved[count], count) = (stance, count + 1);
            }
        }
        let row = |stance: u16| &pushes[usize::from(stance) * ends..][..ends];
        for &stance in &moved[..count] {
            self.seat(stance, ends, row);
        }
        // Only their differences matter, and they would otherwise fall for ever.
        let base = self.prices[0];
        self.prices[..ends].iter_mut().for_each(|it| *it -= base);
        let seated = (0..ends).filter(|&end| self.owners[end] != NOBODY);
        let pushes = seated.map(|end| row(self.owners[end])[end]);
        pushes.map(Cost::from).sum()
    }

    /// Gives a box an end by the shortest augmenting path.
    #[inline(always)]
    fn seat<'a>(&mut self, stance: u16, ends: usize, row: impl Fn(u16) -> &'a [u16]) {
        let (owners, prices) = (&mut self.owners[..ends], &mut self.prices[..ends]);
        let (mut distances, mut reached_from) = ([i32::MAX; MOST_PAIRED], [-1; MOST_PAIRED]);
        let (distances, reached_from) = (&mut distances[..ends], &mut reached_from[..ends]);
        // What an end adds to its distance in the choice of the closest. Free ends win ties, the
        // low bits name the end, and one that is settled is never chosen again.
        let mut tags = [0; MOST_PAIRED];
        let tags = &mut tags[..ends];
        for end in 0..ends {
            tags[end] = i32::from(owners[end] != NOBODY) << 6 | end as i32;
        }
        let (mut mover, mut via, mut base) = (stance, -1, 0);
        let mut end = loop {
            let (pushes, mut closest) = (&row(mover)[..ends], i32::MAX);
            for end in 0..ends {
                let through = base + i32::from(pushes[end]) - prices[end];
                // A mask in place of a branch lets the compiler use vector instructions.
                let shorter = -i32::from(through < distances[end]);
                distances[end] = distances[end].min(through);
                reached_from[end] += (via - reached_from[end]) & shorter;
                closest = closest.min((distances[end] << 7) + tags[end]);
            }
            let end = (closest & 63) as usize;
            if owners[end] == NOBODY {
                break end;
            }
            tags[end] = SETTLED;
            (mover, via) = (owners[end], end as i32);
            base = distances[end] - (i32::from(row(mover)[end]) - prices[end]);
        };
        for passed in (0..ends).filter(|&passed| tags[passed] == SETTLED) {
            prices[passed] += distances[passed] - distances[end];
        }
        while let Ok(earlier) = usize::try_from(reached_from[end]) {
            owners[end] = owners[earlier];
            self.last_ends[usize::from(owners[end]) % REMEMBERED] = end as u8;
            end = earlier;
        }
        owners[end] = stance;
        self.last_ends[usize::from(stance) % REMEMBERED] = end as u8;
    }
}

/// Far above any distance, which is at most a few times the 16,384 stances of the largest level.
const SETTLED: i32 = 1 << 30;
