//! The cheapest known path to each state, as a link to its parent.

use super::pages::prefetch;
use super::{Form, Id, LeasedVec, State, StateSet};
use crate::puzzle::{Compact, Cost};
use crate::run::{Budget, StopReason};

/// Each has lines of the cache to itself, since threads write to neighbouring ones.
#[repr(align(128))]
pub(crate) struct Tree<'b, S> {
    /// Each with its parent.
    states: StateSet<'b, S, Id>,
    costs: NarrowVec<'b>,
}

pub(crate) const NO_PARENT: Id = Id::MAX;

/// The numbers from a root down to `last`, in any tree whose nodes know their `parent`.
pub(crate) fn path_from_root(last: Id, parent: &dyn Fn(Id) -> Option<Id>) -> Vec<Id> {
    let mut path = Vec::from_iter(std::iter::successors(Some(last), |&id| parent(id)));
    path.reverse();
    path
}

impl<'b, S: State> Tree<'b, S> {
    pub fn new(compact: Option<Compact<S>>, budget: &'b Budget) -> Self {
        Self {
            states: StateSet::with(compact, budget),
            costs: NarrowVec::new(budget),
        }
    }

    #[inline(always)]
    pub fn states(&self) -> &StateSet<'b, S, Id> {
        &self.states
    }

    #[inline(always)]
    pub fn cost(&self, id: Id) -> Cost {
        self.costs.get(id as usize)
    }

    #[inline(always)]
    pub fn parent(&self, id: Id) -> Option<Id> {
        Some(*self.states.value(id)).filter(|&parent| parent != NO_PARENT)
    }

    /// Starts loading a state, its parent's number and its cost.
    #[inline(always)]
    pub fn prefetch(&self, id: Id) {
        self.states.prefetch_entry(id);
        self.costs.prefetch(id as usize);
    }

    /// The same for the state that `hash` probably leads to, once its slot has arrived.
    #[inline(always)]
    pub fn prefetch_match(&self, hash: u64) {
        let likely = self.states.prefetch_match(hash);
        self.costs.prefetch(likely as usize);
    }

    /// Records a path to `state`, and returns the state's number if it is the cheapest so far.
    #[inline(always)]
    pub fn relax(
        &mut self,
        hash: u64,
        state: Form<'_, S>,
        cost: Cost,
        parent: Id,
    ) -> Result<Option<Id>, StopReason> {
        match self.states.find_form(hash, &state) {
            Some(id) if self.cost(id) <= cost => Ok(None),
            Some(id) => {
                self.costs.set(id as usize, cost)?;
                *self.states.value_mut(id) = parent;
                Ok(Some(id))
            }
            None => {
                self.costs.set(self.states.len(), cost)?;
                self.states.add_form(hash, state, parent).map(Some)
            }
        }
    }

    /// As [`relax`](Self::relax), and compiled only once, for all but the innermost loop.
    #[inline(never)]
    pub fn reach(
        &mut self,
        hash: u64,
        state: Form<'_, S>,
        cost: Cost,
        parent: Id,
    ) -> Result<Option<Id>, StopReason> {
        self.relax(hash, state, cost, parent)
    }

    /// Adds a state to a tree whose states are never looked up.
    #[inline(always)]
    pub fn append(&mut self, state: S, cost: Cost, parent: Id) -> Result<(), StopReason> {
        self.costs.set(self.states.len(), cost)?;
        self.states.append(state, parent)
    }

    pub fn reserve_table(&mut self, states: usize) -> Result<(), StopReason> {
        self.states.reserve_table(states)
    }
}

/// A vector of numbers, each in as few bytes as the largest needs.
struct NarrowVec<'b> {
    /// Little-endian numbers of `width` bytes, which is a power of two.
    bytes: LeasedVec<'b, u8>,
    width: usize,
    largest: u64,
}

impl<'b> NarrowVec<'b> {
    pub fn new(budget: &'b Budget) -> Self {
        Self {
            bytes: LeasedVec::new(budget),
            width: 1,
            largest: u8::MAX.into(),
        }
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> u64 {
        match self.width {
            1 => self.bytes[index].into(),
            2 => u16::from_le_bytes(self.bytes.as_chunks().0[index]).into(),
            4 => u32::from_le_bytes(self.bytes.as_chunks().0[index]).into(),
            _ => u64::from_le_bytes(self.bytes.as_chunks().0[index]),
        }
    }

    #[inline(always)]
    fn prefetch(&self, index: usize) {
        prefetch(self.bytes.as_ptr().addr() + index * self.width);
    }

    /// Grows, with zeros, if `index` is past the end.
    #[inline(always)]
    pub fn set(&mut self, index: usize, value: u64) -> Result<(), StopReason> {
        if value > self.largest || index * self.width >= self.bytes.len() {
            self.make_room(index, value)?;
        }
        match self.width {
            1 => self.bytes[index] = value as u8,
            2 => self.bytes.as_chunks_mut().0[index] = (value as u16).to_le_bytes(),
            4 => self.bytes.as_chunks_mut().0[index] = (value as u32).to_le_bytes(),
            _ => self.bytes.as_chunks_mut().0[index] = value.to_le_bytes(),
        }
        Ok(())
    }

    #[cold]
    fn make_room(&mut self, index: usize, value: u64) -> Result<(), StopReason> {
        let old = self.width;
        let new = old.max((value.max(1).ilog2() as usize / 8 + 1).next_power_of_two());
        let len = self.bytes.len() / old;
        self.bytes.resize(len.max(index + 256) * new, 0)?;
        if new > old {
            for at in (0..len).rev() {
                let number = self.get(at).to_le_bytes();
                self.bytes[at * new..][..new].copy_from_slice(&number[..new]);
            }
            (self.width, self.largest) = (new, u64::MAX >> (64 - 8 * new));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_survive_every_widening() {
        let budget = Budget::new(Default::default(), Default::default());
        let mut random = fastrand::Rng::with_seed(1);
        for bits_a_step in [1, 7, 21, 63] {
            let (mut narrow, mut plain) = (NarrowVec::new(&budget), Vec::new());
            for bits in (1..=64).step_by(bits_a_step) {
                for _ in 0..100 {
                    plain.resize(plain.len() + 1, 0);
                    for index in [plain.len() - 1, random.usize(..plain.len())] {
                        plain[index] = random.u64(..) >> (64 - bits);
                        narrow.set(index, plain[index]).unwrap();
                    }
                }
                assert!((0..plain.len()).all(|index| narrow.get(index) == plain[index]));
            }
        }
    }
}
