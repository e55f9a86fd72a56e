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

use super::{Id, LeasedVec, State, StateSet, hash_of};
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

#[derive(Clone, Copy)]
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

/// The number of moves to a state. A protected state counts as deeper than any other.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Depth(u32);

impl Depth {
    const PROTECTED: u32 = 1 << 31;

    fn is_protected(self) -> bool {
        self.0 >= Self::PROTECTED
    }

    fn after_move(self, is_free: bool) -> Self {
        match is_free {
            true => Self(self.0.saturating_add(1)),
            false => Self((self.0 & !Self::PROTECTED) + 1),
        }
    }
}

/// A state that asks for a place in its front.
pub(crate) struct Newcomer<'a, S> {
    pub state: &'a S,
    pub key_hash: u64,
    /// The number that it will have.
    pub id: Id,
    pub cost: Cost,
    /// The depth of the state before, and whether the move from there was free.
    pub after: (Depth, bool),
}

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

    /// Adds a state and returns its depth, unless it is dominated. Those that it dominates are
    /// shown to `evict`.
    #[inline]
    pub fn admit<'s, S: State + 's>(
        &mut self,
        dominance: &impl Dominance<S>,
        new: Newcomer<'_, S>,
        state_of: impl Fn(Id) -> Cow<'s, S>,
        mut evict: impl FnMut(Id),
    ) -> Result<Option<Depth>, StopReason> {
        let offset = dominance.offset(new.state);
        // Moves that earn and moves that lose may cancel out, so any of them may be as if free.
        let is_free = new.after.1 || offset.is_some();
        let mut label = Label {
            cost: new.cost.saturating_add(offset.unwrap_or(0)),
            id: new.id,
            depth: new.after.0.after_move(is_free),
        };
        let key = self.number_of_key(new.key_hash)?;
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
            if is_as_good(&state, new.state)
                && (!is_free || rival.wins_over_free(&mut label, || *state == *new.state))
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
            let is_beaten = label.may_evict(rival) && is_as_good(new.state, &state_of(rival.id));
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

    #[inline]
    fn number_of_key(&mut self, key_hash: u64) -> Result<Id, StopReason> {
        let hash = hash_of(&key_hash);
        let empty = Front {
            start: 0,
            len: 0,
            room: 0,
        };
        match self.by_key.find(hash, &key_hash) {
            Some(key) => Ok(key),
            None => self.by_key.add(hash, key_hash, empty),
        }
    }

    /// Puts `label` at `place` in a front, and closes the `gap` that lies after there.
    #[inline]
    fn insert(
        &mut self,
        key: Id,
        label: Label,
        place: usize,
        gap: std::ops::Range<usize>,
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
        if self.cost < new.cost || !new.depth.is_protected() && self.depth >= new.depth {
            return true;
        }
        let is_same = is_same();
        if is_same {
            new.depth.0 |= Depth::PROTECTED;
        }
        is_same && self.depth.is_protected()
    }

    #[inline]
    fn may_evict(self, old: Self) -> bool {
        self.cost < old.cost || !old.depth.is_protected() && self.depth >= old.depth
    }
}
