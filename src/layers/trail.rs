//! What a ranked sweep keeps of its old layers, to find its way back.

use fixedbitset::FixedBitSet;

use crate::run::{Budget, StopReason};
use crate::store::{LeasedVec, RankSet};

pub(super) struct Trail<'b> {
    /// Each state's depth modulo 3, in two bits a rank. Where every move can be undone, neighbours
    /// differ by at most one level, so that is enough to tell which of them is nearer the roots.
    pub labels: Option<[FixedBitSet; 2]>,
    /// Otherwise, the gaps between each layer's ranks, seven bits a byte: about a byte a state.
    gaps: LeasedVec<'b, u8>,
    ends: LeasedVec<'b, usize>,
}

const MORE: u8 = 0x80;

/// Two clear bits are left for the states not seen.
pub(super) fn label(depth: usize) -> [bool; 2] {
    [[true, false], [false, true], [true, true]][depth % 3]
}

impl<'b> Trail<'b> {
    pub fn new(is_reversible: bool, size: usize, budget: &'b Budget) -> Self {
        Self {
            labels: is_reversible.then(|| [(); 2].map(|()| RankSet::table(size))),
            gaps: LeasedVec::new(budget),
            ends: LeasedVec::new(budget),
        }
    }

    pub fn add_layer(&mut self, layer: &RankSet<'_>) -> Result<(), StopReason> {
        if let Some(labels) = &mut self.labels {
            let label = labels.iter_mut().zip(label(self.ends.len()));
            label
                .filter(|it| it.1)
                .for_each(|(bits, _)| layer.add_to(bits));
        } else {
            let mut previous = 0;
            layer.ranks().try_for_each(|rank| {
                let mut gap = rank - std::mem::replace(&mut previous, rank);
                while gap >= usize::from(MORE) {
                    self.gaps.push(gap as u8 | MORE)?;
                    gap >>= 7;
                }
                self.gaps.push(gap as u8)
            })?;
        }
        self.ends.push(self.gaps.len())
    }

    pub fn ranks_at(&self, depth: usize) -> impl Iterator<Item = usize> {
        let first = depth.checked_sub(1).map_or(0, |above| self.ends[above]);
        let gaps = self.gaps[first..self.ends[depth]].split_inclusive(|byte| byte & MORE == 0);
        gaps.scan(0, |rank, bytes| {
            let digits = bytes.iter().rev().map(|byte| usize::from(byte & !MORE));
            *rank += digits.fold(0, |gap, digit| gap << 7 | digit);
            Some(*rank)
        })
    }
}
