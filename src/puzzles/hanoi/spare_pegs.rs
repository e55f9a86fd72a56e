//! Pegs that neither the start nor the goal uses are alike, and can change places.

use super::towers::{Layout, Pegs, Towers};
use crate::Symmetry;

#[derive(Clone, Debug)]
pub(super) struct SparePegs {
    layout: Layout,
    pegs: Vec<u8>,
    is_spare: Pegs,
}

impl SparePegs {
    /// Returns `None` unless at least two pegs are not among `used`.
    pub fn new(layout: Layout, used: &[u8]) -> Option<Self> {
        let pegs = Vec::from_iter((0..layout.pegs as u8).filter(|peg| !used.contains(peg)));
        let is_spare = pegs.iter().map(|&peg| peg.into()).collect();
        (pegs.len() > 1).then_some(Self {
            layout,
            pegs,
            is_spare,
        })
    }

    /// The towers with the spare pegs taken in order, from the largest disc down, and how many of
    /// those pegs hold a disc.
    #[inline(always)]
    fn renamed<const WORDS: usize>(&self, towers: &Towers<WORDS>) -> (Towers<WORDS>, usize) {
        let (mut renamed, mut met, mut count) = (*towers, [0; 64], 0);
        for disc in (0..self.layout.discs).rev() {
            let peg = self.layout.peg(towers, disc);
            if self.is_spare.contains(peg.into()) {
                let place = met[..count]
                    .iter()
                    .position(|&it| it == peg)
                    .unwrap_or(count);
                met[place] = peg;
                count = count.max(place + 1);
                renamed = self.layout.moved(renamed, disc, peg, self.pegs[place]);
            }
        }
        (renamed, count)
    }
}

impl<const WORDS: usize> Symmetry<Towers<WORDS>> for SparePegs {
    fn representative(&self, towers: &Towers<WORDS>) -> Towers<WORDS> {
        self.renamed(towers).0
    }

    fn class_size(&self, towers: &Towers<WORDS>) -> Option<u64> {
        let mut choices = (1..=self.pegs.len() as u64)
            .rev()
            .take(self.renamed(towers).1);
        choices.try_fold(1, u64::checked_mul)
    }
}
