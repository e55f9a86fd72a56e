//! What a ranked sweep keeps of its old layers, to find its way back.

use fixedbitset::FixedBitSet;

use crate::run::{Budget, Lease, StopReason};
use crate::store::{LeasedVec, RankSet};

pub(super) enum Trail<'b> {
    Labels(Labels<'b>),
    Lists(Lists<'b>),
}

impl<'b> Trail<'b> {
    /// For graphs whose arrows all have opposites.
    pub fn labels(size: usize, budget: &'b Budget) -> Result<Self, StopReason> {
        let mut lease = budget.lease();
        lease.resize(size as u64 / 4)?;
        Ok(Self::Labels(Labels {
            bits: [(); 2].map(|()| RankSet::table(size)),
            layers: 0,
            _lease: lease,
        }))
    }

    /// For any graph.
    pub fn lists(budget: &'b Budget) -> Self {
        Self::Lists(Lists {
            gaps: LeasedVec::new(budget),
            ends: LeasedVec::new(budget),
        })
    }

    pub fn add_layer(&mut self, layer: &RankSet<'_>) -> Result<(), StopReason> {
        match self {
            Self::Labels(labels) => {
                labels.add_layer(layer);
                Ok(())
            }
            Self::Lists(lists) => lists.add_layer(layer),
        }
    }
}

/// Each state's depth modulo 3, in two bits a rank.
///
/// Where every move can be undone, neighbours differ by at most one level, so that is enough to
/// tell which of them is nearer the roots.
pub(super) struct Labels<'b> {
    bits: [FixedBitSet; 2],
    layers: usize,
    _lease: Lease<'b>,
}

impl Labels<'_> {
    pub fn may_lie_at(&self, rank: usize, depth: usize) -> bool {
        self.bits.each_ref().map(|bits| bits.contains(rank)) == label(depth)
    }

    fn add_layer(&mut self, layer: &RankSet<'_>) {
        for (bits, is_set) in self.bits.iter_mut().zip(label(self.layers)) {
            if is_set {
                layer.add_to(bits);
            }
        }
        self.layers += 1;
    }
}

/// Two clear bits are left for the states not seen.
fn label(depth: usize) -> [bool; 2] {
    [[true, false], [false, true], [true, true]][depth % 3]
}

/// Each layer as the gaps between its ranks, seven bits a byte: a little over a byte a state.
pub(super) struct Lists<'b> {
    gaps: LeasedVec<'b, u8>,
    ends: LeasedVec<'b, usize>,
}

const MORE: u8 = 0x80;

impl Lists<'_> {
    pub fn layer(&self, depth: usize) -> impl Iterator<Item = u64> {
        let first = depth.checked_sub(1).map_or(0, |above| self.ends[above]);
        let gaps = self.gaps[first..self.ends[depth]].split_inclusive(|byte| byte & MORE == 0);
        gaps.scan(0, |rank, bytes| {
            let digits = bytes.iter().rev().map(|byte| u64::from(byte & !MORE));
            *rank += digits.fold(0, |gap, digit| gap << 7 | digit);
            Some(*rank)
        })
    }

    fn add_layer(&mut self, layer: &RankSet<'_>) -> Result<(), StopReason> {
        let mut previous = 0;
        layer.ranks().try_for_each(|rank| {
            let mut gap = rank - std::mem::replace(&mut previous, rank);
            while gap >= usize::from(MORE) {
                self.gaps.push(gap as u8 | MORE)?;
                gap >>= 7;
            }
            self.gaps.push(gap as u8)
        })?;
        self.ends.push(self.gaps.len())
    }
}
