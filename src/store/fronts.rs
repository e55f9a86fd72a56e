//! For each key of a [`Dominance`], the states that no other dominates: its Pareto front.
//!
//! A front is kept in order of cost, so only the states before a new one can dominate it, and it
//! can dominate only those after. The nearest are the likeliest. Where one number decides which of
//! two states is better, they are the only ones, so a search looks no further than has paid so far.
//!
//! Ties need care. A state is as good as one that it reaches by a free move, such as waiting, and
//! yet its only way on may lead through there. So a tie is won only by a state that is at least as
//! deep. If a free move leads back to a shallower state, depth proves nothing, and that state is
//! expanded once more as *protected*: it loses no tie, and nor does what it reaches for free.

use std::borrow::Cow;
use std::ops::Range;

use super::{Id, LeasedVec, State, StateSet, Successor, hash_of};
use crate::puzzle::{Cost, Dominance};
use crate::run::{Budget, StopReason};

pub(crate) struct Fronts<'b> {
    by_key: StateSet<'b, u64, Front>,
    /// Each front has a run of these, and moves to the end when it outgrows that.
    labels: LeasedVec<'b, Label>,
    /// A search through a front ends after this many comparisons in vain.
    patience: usize,
    arrivals: usize,
}

#[derive(Clone, Copy, Default)]
struct Front {
    start: usize,
    len: u32,
    room: u32,
}

/// A state that has been reached.
#[derive(Clone, Copy)]
struct Label {
    /// With the [`offset`](Dominance::offset).
    cost: Cost,
    id: Id,
    depth: Depth,
}

/// The number of moves to a state.
pub(crate) type Depth = u32;

/// This bit of its depth makes a protected state deeper than any other.
const PROTECTED: Depth = 1 << 31;

const FIRST_PATIENCE: usize = 2;

impl<'b> Fronts<'b> {
    pub fn new(budget: &'b Budget) -> Self {
        Self {
            by_key: StateSet::new(budget),
            labels: LeasedVec::new(budget),
            patience: FIRST_PATIENCE,
            arrivals: 0,
        }
    }

    /// Forgets every state, and expects about as many keys again.
    pub fn clear(&mut self) -> Result<(), StopReason> {
        self.labels.clear();
        let keys = self.by_key.len();
        self.by_key.forget_first(keys, 2 * keys)
    }

    /// Starts loading the place of a key.
    #[inline(always)]
    pub fn prefetch(&self, key_hash: u64) {
        self.by_key.prefetch_slot(hash_of(&key_hash));
    }

    /// Adds a state as number `id` and returns its depth, unless it is dominated. Those that it
    /// dominates are shown to `evict`. A `parent` that is here too is given by its cost and depth.
    #[inline]
    pub fn admit<'s, S: State + 's>(
        &mut self,
        dominance: &impl Dominance<S>,
        new: &Successor<S>,
        id: Id,
        parent: Option<(Cost, Depth)>,
        state_of: impl Fn(Id) -> Cow<'s, S>,
        mut evict: impl FnMut(Id),
    ) -> Result<Option<Depth>, StopReason> {
        let offset = dominance.offset(&new.state);
        // Moves that earn and moves that lose may cancel out, so any of them may be as if free.
        let is_free = parent.is_some_and(|(cost, _)| cost == new.cost) || offset.is_some();
        let before = parent.map_or(0, |(_, depth)| depth);
        let mut label = Label {
            cost: new.cost.saturating_add(offset.unwrap_or(0)),
            id,
            depth: match is_free {
                true => before.saturating_add(1),
                false => (before & !PROTECTED) + 1,
            },
        };
        let hash = hash_of(&new.hash);
        let key = match self.by_key.find(hash, &new.hash) {
            Some(key) => key,
            None => self.by_key.add(hash, new.hash, Front::default())?,
        };
        let Front { start, len, .. } = *self.by_key.value(key);
        let front = &mut self.labels[start..][..len as usize];
        // The user's comparison may be strict, and a repeated state must still be dropped.
        let is_as_good = |one: &S, other: &S| dominance.dominates(one, other) || one == other;

        // Now and then the whole front is searched, which shows whether more patience would pay.
        self.arrivals += 1;
        let chance = hash_of(&self.arrivals) as usize;
        let patience = match chance & (front.len().next_power_of_two() - 1) {
            0 => front.len(),
            _ => self.patience,
        };
        let no_dearer = front.partition_point(|it| it.cost <= label.cost);
        for (misses, rival) in front[..no_dearer].iter().rev().take(patience).enumerate() {
            let state = state_of(rival.id);
            if is_as_good(&state, &new.state)
                && (!is_free || rival.wins_over_free(&mut label, || *state == new.state))
            {
                self.patience = self.patience.max(4 * misses);
                return Ok(None);
            }
        }

        let nearest = front[..no_dearer].iter().rev().take(patience);
        let first = no_dearer - nearest.take_while(|it| it.cost == label.cost).count();
        let mut spared = first;
        let mut seen = first;
        while seen < front.len() && spared < no_dearer + patience {
            let rival = front[seen];
            seen += 1;
            let is_beaten = label.may_drop(rival) && is_as_good(&new.state, &state_of(rival.id));
            if is_beaten {
                evict(rival.id);
            }
            // One that lost to a deeper state stays, so that a cycle of free moves is noticed.
            if !is_beaten || rival.cost == label.cost && rival.depth < label.depth {
                front[spared] = rival;
                spared += 1;
            }
        }
        // After its ties, where the next newcomer will look first.
        let place = first + front[first..spared].partition_point(|it| it.cost <= label.cost);
        self.insert(key, label, place, spared..seen)?;
        Ok(Some(label.depth))
    }

    /// Puts `label` at `place` in a front, and closes the `gap` that lies after there.
    #[inline]
    fn insert(
        &mut self,
        key: Id,
        label: Label,
        place: usize,
        gap: Range<usize>,
    ) -> Result<(), StopReason> {
        let front = self.by_key.value_mut(key);
        let len = front.len as usize;
        if gap.is_empty() && front.len == front.room {
            let end = self.labels.len();
            front.room = front.room.saturating_mul(2).max(1);
            self.labels.resize(end + front.room as usize, label)?;
            if len > 0 {
                self.labels.copy_within(front.start..front.start + len, end);
            }
            front.start = end;
        }
        let labels = &mut self.labels[front.start..];
        if gap.len() != 1 && gap.end < len {
            labels.copy_within(gap.end..len, gap.start + 1);
        }
        for at in (place..gap.start).rev() {
            labels[at + 1] = labels[at];
        }
        labels[place] = label;
        front.len = (len + 1 - gap.len()) as u32;
        Ok(())
    }
}

impl Label {
    /// Whether this state may drop one that it dominates, which has come by a free move. If the
    /// two are the same and it may not, the new one becomes protected.
    #[inline]
    fn wins_over_free(self, new: &mut Self, is_same: impl FnOnce() -> bool) -> bool {
        if self.may_drop(*new) {
            return true;
        }
        let is_same = is_same();
        if is_same {
            new.depth |= PROTECTED;
        }
        is_same && self.depth >= PROTECTED
    }

    #[inline]
    fn may_drop(self, other: Self) -> bool {
        self.cost < other.cost || other.depth < PROTECTED && self.depth >= other.depth
    }
}
