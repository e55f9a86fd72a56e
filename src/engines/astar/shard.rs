//! One step of a best-first search, for the states whose hashes one shard is responsible for.
//!
//! A step has two halves. First open states are expanded, and their successors are posted to the
//! shards that they belong to. Then each shard opens its mail. During the first half no tree
//! changes, so every thread may read them all without a lock.
//!
//! A small, flat state is posted as it is, and the look-ups of a batch wait for memory together. A
//! heavy one is looked up at once, so that a repeat is freed by the thread that made it and is
//! never copied.

use super::open::{OpenList, Order, Ties};
use crate::puzzle::{Compact, Cost};
use crate::run::{Budget, Meter, StopReason};
use crate::store::{Form, Id, LeasedVec, State, StateList, Tree, hash_of, is_bulky};

/// What a best-first search is for.
pub(crate) trait Aim<S> {
    /// What to do with the state that has come first, which is `id` in `tree`.
    fn judge(&self, state: &S, id: Id, tree: &Tree<'_, S>) -> Verdict;

    /// Calls `visit` with each successor and the cost of the move to it.
    fn successors(&self, state: &S, visit: impl FnMut(S, Cost));

    /// The same with successors made in `scratch`, or `false` if they cannot be.
    fn successors_in_place(
        &self,
        state: &S,
        scratch: &mut Option<S>,
        visit: impl FnMut(&S, Cost),
    ) -> bool;

    /// The estimate for a state that is reached at `cost`, or `None` if it is not worth opening.
    fn estimate(&self, state: &S, cost: Cost) -> Option<Cost>;
}

pub(crate) enum Verdict {
    Goal,
    Expand,
    Skip,
}

/// How states are shared among shards. A state's *address* is its number in its shard's tree,
/// followed by the bits of the shard's own number.
#[derive(Clone, Copy)]
pub(super) struct Sharing {
    pub shards: u32,
    bits: u32,
}

impl Sharing {
    pub fn among(shards: usize) -> Self {
        Self {
            shards: shards as u32,
            bits: shards.next_power_of_two().ilog2(),
        }
    }

    /// It stirs the hash, whose plain bits place the state within its shard.
    #[inline(always)]
    pub fn shard_for(self, hash: u64) -> usize {
        let stirred = ((hash >> 32) as u32).wrapping_mul(0x85eb_ca6b);
        ((u64::from(stirred) * u64::from(self.shards)) >> 32) as usize
    }

    #[inline(always)]
    pub fn address(self, shard: usize, id: Id) -> Id {
        id << self.bits | shard as Id
    }

    #[inline(always)]
    pub fn locate(self, address: Id) -> (usize, Id) {
        let shard = address & ((1 << self.bits) - 1);
        (shard as usize, address >> self.bits)
    }

    /// How many states one shard can give an address.
    pub fn most_states(self) -> usize {
        (Id::MAX >> self.bits) as usize
    }
}

// Threads that wrote to one line of the cache would keep taking it from each other.
#[repr(align(128))]
pub(super) struct Shard<'a, S> {
    number: usize,
    sharing: Sharing,
    pub open: OpenList<'a>,
    /// A bit for each state that waits. One that is reached more cheaply while it waits is in the
    /// open list twice, and the bit tells the second time from the first.
    waiting: LeasedVec<'a, u64>,
    /// States taken from `open` whose successors are not all in it yet.
    pub batch: Vec<Id>,
    pub taken: u64,
    /// How many successors it has made.
    pub generated: u64,
    /// The highest priority that it has taken, as a lower bound.
    pub highest: Cost,
    /// The successors for each shard or, once they are delivered, from each shard.
    pub mail: Vec<Mail<'a, S>>,
    /// Heavy successors of one state, with their hashes and costs, while their slots are loaded.
    gathered: Vec<(S, u64, Cost)>,
    scratch: Option<S>,
    budget: &'a Budget,
}

#[repr(align(128))]
pub(super) struct Mail<'a, S> {
    flat: Vec<Successor<S>>,
    heavy: StateList<'a, S, Arrival>,
}

impl<S: State> Mail<'_, S> {
    pub fn len(&self) -> usize {
        self.flat.len() + self.heavy.len()
    }
}

struct Successor<S> {
    state: S,
    hash: u64,
    cost: Cost,
    parent: Id,
}

#[derive(Clone, Copy)]
struct Arrival {
    cost: Cost,
    estimate: Option<Cost>,
    parent: Id,
}

/// The most flat states that are expanded together.
const WIDEST_BATCH: usize = 64;

/// Flat successors whose slots are loaded together, when they come from another shard.
const OPENED_TOGETHER: usize = 128;

impl<'a, S: State> Shard<'a, S> {
    pub fn new(
        (number, sharing): (usize, Sharing),
        order: Order,
        compact: Option<Compact<S>>,
        budget: &'a Budget,
    ) -> Self {
        let mail = |_| Mail {
            flat: Vec::with_capacity(64),
            heavy: StateList::new(compact, budget),
        };
        Self {
            number,
            sharing,
            open: OpenList::new(order, budget),
            waiting: LeasedVec::new(budget),
            batch: Vec::with_capacity(WIDEST_BATCH),
            taken: 0,
            generated: 0,
            highest: 0,
            mail: (0..sharing.shards).map(mail).collect(),
            gathered: Vec::new(),
            scratch: None,
            budget,
        }
    }

    /// Fills the batch with states of the least priority, unless the open list is empty.
    #[inline(always)]
    pub fn take_batch(&mut self, tree: &Tree<'_, S>, is_guided: bool) -> Result<bool, StopReason> {
        let ties = Ties {
            matter: is_guided,
            cost_of: &|id| tree.cost(id),
            taken: self.taken,
            ordered_to: self.highest,
            budget: self.budget,
        };
        let widest = if tree.is_heavy() { 1 } else { WIDEST_BATCH };
        self.batch.clear();
        let Some(bound) = self.open.take(&mut self.batch, widest, &ties)? else {
            return Ok(false);
        };
        self.taken += self.batch.len() as u64;
        self.highest = self.highest.max(bound);
        Ok(true)
    }

    /// Whether `id` was waiting, which it now no longer is.
    #[inline(always)]
    pub fn stop_waiting(&mut self, id: Id) -> bool {
        let (word, bit) = (&mut self.waiting[id as usize / 64], 1 << (id % 64));
        let was_waiting = *word & bit != 0;
        *word &= !bit;
        was_waiting
    }

    /// Posts the successors of the batch, and returns the number of a goal in it, if there is one.
    #[inline(never)]
    pub fn expand_batch(
        &mut self,
        trees: &[Tree<'_, S>],
        aim: &impl Aim<S>,
        is_reversible: bool,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Id>, StopReason> {
        let (tree, sharing) = (&trees[self.number], self.sharing);
        // Where moves undo, one successor is the state before, which needs no look-up.
        let before = |id| {
            let (shard, id) = sharing.locate(is_reversible.then(|| tree.parent(id))??);
            Some((trees[shard].states(), id))
        };
        let is_large = tree.states().is_large();
        if is_large && self.batch.len() > 1 {
            self.batch.iter().for_each(|&id| tree.prefetch(id));
            let befores = self.batch.iter().filter_map(|&id| before(id));
            befores.for_each(|(states, id)| states.prefetch_entry(id));
        }
        let mut goal = None;
        for place in 0..self.batch.len() {
            let id = self.batch[place];
            if !self.stop_waiting(id) {
                continue;
            }
            let (state, cost) = (&*tree.states().state(id), tree.cost(id));
            match aim.judge(state, id, tree) {
                Verdict::Goal if sharing.shards == 1 => return Ok(Some(id)),
                // Another shard may hold a cheaper one, so the search may have to go on.
                Verdict::Goal => {
                    goal = goal.filter(|&it| tree.cost(it) <= cost).or(Some(id));
                    continue;
                }
                Verdict::Skip => continue,
                Verdict::Expand => meter.expand()?,
            }
            let parent = sharing.address(self.number, id);
            let mut generated = 0;
            if const { is_bulky::<S>() } && tree.is_heavy() {
                generated = self.post_heavy(trees, aim, (state, cost, parent))?;
            } else if const { !std::mem::needs_drop::<S>() } {
                let before = before(id).map(|(states, id)| &states.list().plain()[id as usize].0);
                let mail = &mut self.mail[..];
                aim.successors(
                    state,
                    #[inline(always)]
                    |state, step| {
                        generated += 1;
                        if before == Some(&state) {
                            return;
                        }
                        let hash = hash_of(&state);
                        if is_large && sharing.shards == 1 {
                            tree.states().prefetch_slot(hash);
                        }
                        mail[sharing.shard_for(hash)].flat.push(Successor {
                            state,
                            hash,
                            cost: cost + step,
                            parent,
                        });
                    },
                );
            }
            meter.generate(generated);
            self.generated += generated;
        }
        Ok(goal)
    }

    /// Posts those successors that are new or cheaper than before, and says how many there were in
    /// all.
    #[inline(always)]
    fn post_heavy(
        &mut self,
        trees: &[Tree<'_, S>],
        aim: &impl Aim<S>,
        (state, cost, parent): (&S, Cost, Id),
    ) -> Result<u64, StopReason> {
        let (sharing, mail) = (self.sharing, &mut self.mail);
        let mut post = |next: Form<'_, S>, hash: u64, cost: Cost| {
            let shard = sharing.shard_for(hash);
            let known = trees[shard].states().find_form(hash, &next);
            if known.is_some_and(|id| trees[shard].cost(id) <= cost) {
                return Ok(());
            }
            let arrival = Arrival {
                cost,
                estimate: next.get().and_then(|next| aim.estimate(next, cost)),
                parent,
            };
            mail[shard].heavy.push(hash, next, arrival)
        };
        let (mut generated, mut result) = (0, Ok(()));
        let was_in_place = aim.successors_in_place(state, &mut self.scratch, |next, step| {
            generated += 1;
            result = result.and_then(|()| post(Form::Borrowed(next), hash_of(next), cost + step));
        });
        if !was_in_place {
            aim.successors(state, |next, step| {
                let hash = hash_of(&next);
                trees[sharing.shard_for(hash)].states().prefetch_slot(hash);
                self.gathered.push((next, hash, cost + step));
            });
            generated = self.gathered.len() as u64;
            for &(_, hash, _) in &self.gathered {
                trees[sharing.shard_for(hash)].states().prefetch_match(hash);
            }
            let mut gathered = self.gathered.drain(..);
            result =
                gathered.try_for_each(|(next, hash, cost)| post(Form::Owned(next), hash, cost));
        }
        result.map(|()| generated)
    }

    /// Opens the successors in the mail that are new, or cheaper than before.
    #[inline(never)]
    pub fn open_mail(
        &mut self,
        tree: &mut Tree<'_, S>,
        aim: &impl Aim<S>,
    ) -> Result<(), StopReason> {
        let (open, waiting) = (&mut self.open, &mut self.waiting);
        let reopens = open.reopens();
        for mail in &mut self.mail {
            if const { is_bulky::<S>() } {
                mail.heavy.drain(|hash, state, arrival| {
                    let unused = tree.states().len() as Id;
                    let id = tree.relax(hash, state, arrival.cost, Some(arrival.parent))?;
                    match id
                        .filter(|&id| id == unused || reopens)
                        .zip(arrival.estimate)
                    {
                        Some((id, estimate)) => enqueue(open, waiting, id, arrival.cost, estimate),
                        None => Ok(()),
                    }
                })?;
            }
            while const { !std::mem::needs_drop::<S>() } && !mail.flat.is_empty() {
                let mut first = 0;
                if self.sharing.shards > 1 {
                    first = mail.flat.len().saturating_sub(OPENED_TOGETHER);
                    (mail.flat[first..].iter()).for_each(|it| tree.states().prefetch_slot(it.hash));
                }
                if tree.states().is_large() {
                    (mail.flat[first..].iter())
                        .for_each(|it| tree.states().prefetch_match(it.hash));
                }
                for next in mail.flat.drain(first..) {
                    let unused = tree.states().len() as Id;
                    let state = Form::Owned(next.state);
                    if let Some(id) = tree.relax(next.hash, state, next.cost, Some(next.parent))?
                        && (id == unused || reopens)
                        && let Some(estimate) = aim.estimate(&tree.states().state(id), next.cost)
                    {
                        enqueue(open, waiting, id, next.cost, estimate)?;
                    }
                }
            }
        }
        Ok(())
    }

    pub fn enqueue(&mut self, id: Id, cost: Cost, estimate: Cost) -> Result<(), StopReason> {
        enqueue(&mut self.open, &mut self.waiting, id, cost, estimate)
    }
}

#[inline(always)]
fn enqueue(
    open: &mut OpenList<'_>,
    waiting: &mut LeasedVec<'_, u64>,
    id: Id,
    cost: Cost,
    estimate: Cost,
) -> Result<(), StopReason> {
    let word = id as usize / 64;
    while word >= waiting.len() {
        waiting.push(0)?;
    }
    waiting[word] |= 1 << (id % 64);
    open.push(id, cost, estimate)
}
