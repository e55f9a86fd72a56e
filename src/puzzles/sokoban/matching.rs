//! A lower bound on pushes: the cheapest pairing of boxes with the squares that they must end on,
//! each box being pushed as if it were alone.

use super::level::{Force, Level, SIDES};
use crate::Cost;
use crate::puzzles::grid::{Direction, distances};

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
    /// `force` takes a box away from the `ends`: it is pulled off a target, and pushed off a start.
    pub fn new(level: &Level, ends: &[usize], force: Force) -> Self {
        let stances = SIDES * level.squares();
        let far = stances as u16;
        let is_pairable = ends.len() <= MOST_PAIRED;
        let paired = if is_pairable { ends.len() } else { 0 };
        // A box may end with the player on any side, but starts with the player where they are.
        let stances_of = |&end: &usize| match force {
            Force::Pull => SIDES * end..=SIDES * end + SIDES - 1,
            Force::Push => level.stance(end, level.player)..=level.stance(end, level.player),
        };
        let further = |stance: usize, way| {
            let [stand, to, player] = level.shift(stance / SIDES, way, force)?;
            (level.stance(stance / SIDES, stand) == stance).then(|| level.stance(to, player))
        };
        // The pushes of a lone box between each stance and the nearest of `ends`.
        let pushes_from = |ends: &[usize]| {
            let onward = |stance| Direction::each(move |way| further(stance, way));
            let pushes = distances(stances, ends.iter().flat_map(stances_of), onward);
            Vec::from_iter(pushes.into_iter().map(|pushes| pushes.min(far)))
        };
        let (mut pushes, mut options) = (vec![0; stances * paired], vec![0; stances]);
        for end in 0..paired {
            for (stance, distance) in pushes_from(&ends[end..=end]).into_iter().enumerate() {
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
            _ => can_seat(boxes.map(|stance| self.options[stance]), 0),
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
        can_seat(options, taken.sum())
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

/// Whether each box can have one of the ends that are its `options`, and not `taken`.
fn can_seat(mut options: impl Iterator<Item = u64>, mut taken: u64) -> bool {
    let mut owners = [0; MOST_PAIRED];
    options.all(|options| seat(options, &mut owners, &mut taken, &mut 0))
}

/// Gives a box an end, moving other boxes on if it must. An owner is known only by its options.
fn seat(options: u64, owners: &mut [u64; MOST_PAIRED], taken: &mut u64, tried: &mut u64) -> bool {
    let free = options & !*taken;
    if free != 0 {
        *taken |= 1 << free.trailing_zeros();
        owners[free.trailing_zeros() as usize] = options;
        return true;
    }
    while options & !*tried != 0 {
        let end = (options & !*tried).trailing_zeros() as usize;
        *tried |= 1 << end;
        if seat(owners[end], owners, taken, tried) {
            owners[end] = options;
            return true;
        }
    }
    false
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
