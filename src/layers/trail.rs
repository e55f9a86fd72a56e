//! What a ranked sweep keeps of its old layers, to find its way back.

use fixedbitset::FixedBitSet;

use crate::run::{Budget, Lease, StopReason};
use crate::store::{LeasedVec, RankSet};

pub(super) enum Trail<'b> {
    /// Each state's depth modulo 3, in two bits a rank.
    ///
    /// Where every move can be undone, neighbours differ by at most one level, so that is enough to
    /// tell which of them is nearer the roots.
    Labels {
        bits: [FixedBitSet; 2],
        layers: usize,
        _lease: Lease<'b>,
    },
    /// Each layer as the gaps between its ranks, seven bits a byte: a little over a byte a state.
    Lists {
        gaps: LeasedVec<'b, u8>,
        ends: LeasedVec<'b, usize>,
    },
}

const MORE: u8 = 0x80;

/// Two clear bits are left for the states not seen.
pub(super) fn label(depth: usize) -> [bool; 2] {
    [[true, false], [false, true], [true, true]][depth % 3]
}

/// The ranks at `depth` of a trail of lists.
pub(super) fn listed(gaps: &[u8], ends: &[usize], depth: usize) -> impl Iterator<Item = usize> {
    let first = depth.checked_sub(1).map_or(0, |above| ends[above]);
    let gaps = gaps[first..ends[depth]].split_inclusive(|byte| byte & MORE == 0);
    gaps.scan(0, |rank, bytes| {
        let digits = bytes.iter().rev().map(|byte| usize::from(byte & !MORE));
        *rank += digits.fold(0, |gap, digit| gap << 7 | digit);
        Some(*rank)
    })
}

impl<'b> Trail<'b> {
    /// Labels if every arrow has its opposite, and otherwise lists.
    pub fn new(is_symmetric: bool, size: usize, budget: &'b Budget) -> Result<Self, StopReason> {
        if !is_symmetric {
            let (gaps, ends) = (LeasedVec::new(budget), LeasedVec::new(budget));
            return Ok(Self::Lists { gaps, ends });
        }
        let mut lease = budget.lease();
        lease.resize(size as u64 / 4)?;
        Ok(Self::Labels {
            bits: [(); 2].map(|()| RankSet::table(size)),
            layers: 0,
            _lease: lease,
        })
    }

    pub fn add_layer(&mut self, layer: &RankSet<'_>) -> Result<(), StopReason> {
        match self {
            Self::Labels { bits, layers, .. } => {
                let set = bits.iter_mut().zip(label(*layers)).filter(|it| it.1);
                set.for_each(|(bits, _)| layer.add_to(bits));
                *layers += 1;
                Ok(())
            }
            Self::Lists { gaps, ends } => {
                let mut previous = 0;
                layer.ranks().try_for_each(|rank| {
                    let mut gap = rank - std::mem::replace(&mut previous, rank);
                    while gap >= usize::from(MORE) {
                        gaps.push(gap as u8 | MORE)?;
                        gap >>= 7;
                    }
                    gaps.push(gap as u8)
                })?;
                ends.push(gaps.len())
            }
        }
    }
}
