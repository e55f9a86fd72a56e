//! Numbering arrangements whose labels repeat, by where some of the labels stand.
//!
//! Within an orbit, each label in turn chooses its positions out of those still free. That needs
//! nothing from the group but its orbits, and may leave numbers that no state has.

use super::mapping::image;
use crate::Ranking;
use crate::ranking::Combinations;

const IGNORED: u8 = u8::MAX;

#[derive(Clone, Debug)]
pub(super) struct Multinomial<const N: usize> {
    orbits: Vec<Orbit>,
    /// For each label, its turn to choose within its orbit.
    turn_of: [u8; N],
    /// Has, all over each orbit, the label that stands for those that do not choose.
    background: [u8; N],
    size: u64,
}

#[derive(Clone, Debug)]
struct Orbit {
    positions: Vec<u8>,
    choosers: Vec<Chooser>,
}

#[derive(Clone, Debug)]
struct Chooser {
    label: u8,
    choices: Combinations,
    weight: u64,
}

impl<const N: usize> Multinomial<N> {
    /// Numbers the arrangements of the labels of `sample`, telling apart only those that `matter`.
    /// No label may be in two orbits. Returns `None` if they do not fit a `u64`.
    pub fn new(orbits: &[Vec<u8>], sample: &[u8; N], matter: impl Fn(u8) -> bool) -> Option<Self> {
        let mut all = Self {
            orbits: Vec::new(),
            turn_of: [IGNORED; N],
            background: *sample,
            size: 1,
        };
        for positions in orbits {
            let mut labels: Vec<u8> = positions.iter().map(|&at| image(sample, at)).collect();
            labels.sort_unstable();
            // One label takes what the others leave: one that does not matter, or the commonest.
            let kinds = || labels.chunk_by(u8::eq).map(|run| (run[0], run.len()));
            let (filler, _) = kinds().max_by_key(|&(label, copies)| (!matter(label), copies))?;
            let (mut free, mut choosers) = (positions.len(), Vec::new());
            for (label, copies) in kinds().filter(|&(label, _)| label != filler && matter(label)) {
                let (choices, weight) = (Combinations::new(free, copies)?, all.size);
                all.size = weight.checked_mul(choices.count())?;
                all.turn_of[usize::from(label)] = choosers.len() as u8;
                free -= copies;
                choosers.push(Chooser {
                    label,
                    choices,
                    weight,
                });
            }
            for &position in positions {
                all.background[usize::from(position)] = filler;
            }
            if !choosers.is_empty() {
                let positions = positions.clone();
                all.orbits.push(Orbit {
                    positions,
                    choosers,
                });
            }
        }
        Some(all)
    }
}

impl<const N: usize> Ranking<[u8; N]> for Multinomial<N> {
    fn size(&self) -> u64 {
        self.size
    }

    fn rank(&self, labels: &[u8; N]) -> u64 {
        let mut rank = 0;
        // The labels still to choose, each with its turn and its index among the free positions.
        let mut waiting = [(0, 0); N];
        for orbit in &self.orbits {
            let mut count = 0;
            for (index, &position) in orbit.positions.iter().enumerate() {
                let turn = image(&self.turn_of, image(labels, position));
                waiting[count % N] = (turn, index as u8);
                count += usize::from(turn != IGNORED);
            }
            for (turn, chooser) in (0..).zip(&orbit.choosers) {
                let (mut chosen, mut taken) = ([0; N], 0);
                for next in 0..count {
                    let (its_turn, index) = waiting[next % N];
                    chosen[taken % N] = index;
                    waiting[(next - taken) % N] = (its_turn, index - taken as u8);
                    taken += usize::from(its_turn == turn);
                }
                count -= taken;
                let chosen = chosen[..taken].iter().map(|&index| usize::from(index));
                rank += chooser.weight * chooser.choices.rank_of(chosen);
            }
        }
        rank
    }

    fn unrank(&self, mut rank: u64) -> [u8; N] {
        let mut labels = self.background;
        for orbit in &self.orbits {
            let mut free = [0; N];
            free[..orbit.positions.len()].copy_from_slice(&orbit.positions);
            for Chooser { label, choices, .. } in &orbit.choosers {
                for index in choices.items(rank % choices.count()) {
                    labels[usize::from(free[index])] = *label;
                    free.copy_within(index + 1..orbit.positions.len(), index);
                }
                rank /= choices.count();
            }
        }
        labels
    }
}
