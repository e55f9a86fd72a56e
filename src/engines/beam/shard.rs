//! The part of a beam that one thread works on at a time.
//!
//! Each stage is a short loop over a whole layer, so that the processor overlaps its waits for the
//! hash table and for the heuristic's tables.

use std::borrow::Cow;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use crate::puzzle::{Cost, Dominance, Heuristic, Puzzle, if_offered};
use crate::run::{Lease, Run, StopReason};
use crate::store::{Fronts, Id, LeasedVec, Sharing, StateSet, Successor, hash_of, shard_of};

/// A state's place in its layer, least first. The low bits come from its hash, and break ties.
pub(super) type Rank = u128;

/// The rank of a state that no beam keeps, however wide.
pub(super) const UNWANTED: Rank = Rank::MAX;

/// The settings of one beam.
#[derive(Clone, Copy)]
pub(in crate::engines) struct Sweep {
    pub width: usize,
    /// Whether states are ranked by their estimate alone. Where moves differ in cost, adding the
    /// cost so far fills a beam with cheap moves that lead nowhere.
    pub is_greedy: bool,
    /// Seek only solutions cheaper than this, and offer each that is cheaper than the last.
    pub ceiling: Option<Cost>,
}

impl Sweep {
    #[inline(always)]
    fn rank(self, cost: Cost, estimate: Cost, hash: u64) -> Rank {
        let (first, second) = match self.is_greedy {
            true => (estimate, cost),
            false => (cost + estimate, estimate),
        };
        Rank::from(first) << 64
            | Rank::from(second.min(u32::MAX.into()) << 32 | hash >> 8 & 0xffff_ffff)
    }
}

/// The cheapest way found to a state.
#[derive(Clone, Copy)]
pub(super) struct Way {
    pub cost: Cost,
    pub parent: Id,
}

/// What is known of a state that may be kept.
#[derive(Clone, Copy)]
struct Candidate {
    hash: u64,
    way: Way,
    /// Its number, if it was kept before.
    known: Option<Id>,
}

pub(super) struct Shard<'b, P: Puzzle> {
    run: &'b Run<'b, P>,
    number: usize,
    pub kept: StateSet<'b, P::State, Way>,
    /// The successors for each shard or, once they are delivered, from each shard.
    pub mail: Vec<LeasedVec<'b, Successor<P::State>>>,
    /// The cheapest goal of this layer.
    pub goal: Option<(P::State, Way)>,
    /// This layer's states, each once. The next three lists run beside this one.
    states: LeasedVec<'b, P::State>,
    candidates: LeasedVec<'b, Candidate>,
    estimates: LeasedVec<'b, Cost>,
    pub ranks: LeasedVec<'b, Rank>,
    places: HashTable<u32>,
    places_lease: Lease<'b>,
    fronts: Fronts<'b>,
    /// The mail that was not dominated when it was opened, and whether each has been since.
    undominated: LeasedVec<'b, Successor<P::State>>,
    is_evicted: LeasedVec<'b, bool>,
    /// Whether a state was left out that a solution may need, however wide the beam.
    pub has_left_out: bool,
    /// No solution through a state of this layer, or through an earlier one that was left
    /// unexpanded, costs less.
    pub lower_bound: Cost,
    least_dropped: Cost,
}

/// How many states ahead a slot is prefetched.
const LOOKAHEAD: usize = 12;
const STATES_A_POLL: usize = 256;

impl<'b, P: Puzzle> Shard<'b, P> {
    pub fn new(run: &'b Run<'b, P>, number: usize, shards: usize) -> Self {
        let budget = run.budget();
        Self {
            run,
            number,
            kept: StateSet::of(run.puzzle(), budget),
            mail: (0..shards).map(|_| LeasedVec::new(budget)).collect(),
            goal: None,
            states: LeasedVec::new(budget),
            candidates: LeasedVec::new(budget),
            estimates: LeasedVec::new(budget),
            ranks: LeasedVec::new(budget),
            places: HashTable::new(),
            places_lease: budget.lease(),
            fronts: Fronts::new(budget),
            undominated: LeasedVec::new(budget),
            is_evicted: LeasedVec::new(budget),
            has_left_out: false,
            lower_bound: Cost::MAX,
            least_dropped: Cost::MAX,
        }
    }

    pub fn mail_len(&self) -> usize {
        self.mail.iter().map(|bag| bag.len()).sum()
    }

    /// Turns the mail into ranked candidates, and notes any goal.
    pub fn rank(&mut self, sweep: Sweep) -> Result<(), StopReason> {
        let run = self.run;
        let is_pruned = if_offered(run.puzzle().dominance(), |it| self.drop_dominated(&it));
        let is_pruned = is_pruned.transpose()?.is_some();
        self.open_mail(is_pruned)?;
        let heuristic = run.heuristic();
        self.estimates.resize(self.states.len(), 0)?;
        let batches = self.states.chunks(STATES_A_POLL);
        for (states, estimates) in batches.zip(self.estimates.chunks_mut(STATES_A_POLL)) {
            if states.len() == STATES_A_POLL {
                run.budget().poll()?;
            }
            heuristic.estimate_each(states, estimates);
        }
        self.ranks.clear();
        self.ranks.reserve(self.states.len())?;
        self.lower_bound = self.least_dropped;
        for (candidate, &estimate) in self.candidates.iter().zip(self.estimates.iter()) {
            let Candidate { hash, way, known } = *candidate;
            self.lower_bound = self.lower_bound.min(way.cost + estimate);
            // Where any solution will do, a cheaper way is not worth a second expansion.
            let is_repeat = known
                .is_some_and(|id| sweep.ceiling.is_none() || self.kept.value(id).cost == way.cost);
            let is_cheap = sweep.ceiling.is_none_or(|it| way.cost + estimate < it);
            // What followed a repeat may have been dropped for the very state that now leads to it.
            self.has_left_out |= is_pruned && is_repeat && is_cheap;
            let is_wanted = is_cheap && !is_repeat;
            let rank = sweep.rank(way.cost, estimate, hash);
            self.ranks
                .push_reserved(if is_wanted { rank } else { UNWANTED });
        }
        Ok(())
    }

    /// Leaves in the mail only the states that no other in it dominates.
    fn drop_dominated(&mut self, dominance: &impl Dominance<P::State>) -> Result<(), StopReason> {
        let fronts = &mut self.fronts;
        fronts.clear()?;
        self.is_evicted.clear();
        for bag in &mut self.mail {
            while let Some(arrival) = bag.pop() {
                if bag.len() % STATES_A_POLL == STATES_A_POLL - 1 {
                    self.run.budget().poll()?;
                }
                if let Some(ahead) = bag.len().checked_sub(LOOKAHEAD) {
                    fronts.prefetch(bag[ahead].hash);
                }
                let id = self.undominated.len() as Id;
                let state_of = |id| Cow::Borrowed(&self.undominated[id as usize].state);
                let evict = |id| self.is_evicted[id as usize] = true;
                let admitted = fronts.admit(dominance, &arrival, id, None, state_of, evict)?;
                if admitted.is_some() {
                    self.undominated.push(arrival)?;
                    self.is_evicted.push(false)?;
                }
            }
        }
        for (mut arrival, &is_evicted) in self.undominated.drain().zip(&*self.is_evicted) {
            if !is_evicted {
                arrival.hash = hash_of(&arrival.state);
                self.mail[self.number].push(arrival)?;
            }
        }
        Ok(())
    }

    /// Keeps the cheapest way to each state in the mail that is worth having.
    fn open_mail(&mut self, keeps_ties: bool) -> Result<(), StopReason> {
        let (run, count) = (self.run, self.mail_len());
        if self.kept.len() + count >= Sharing::among(self.mail.len()).most_states() {
            return Err(StopReason::Memory);
        }
        self.states.clear();
        self.candidates.clear();
        self.places.clear();
        if count > self.places.capacity() {
            // A slot takes five bytes, and over half of them may be empty.
            self.places_lease.resize(12 * count as u64)?;
            self.places = HashTable::with_capacity(count);
        }
        let mut opened = 0;
        for bag in &mut self.mail {
            while let Some(next) = bag.pop() {
                let (state, hash, cost, parent) = (next.state, next.hash, next.cost, next.parent);
                let way = Way { cost, parent };
                opened += 1;
                if opened % STATES_A_POLL == 0 {
                    run.budget().poll()?;
                }
                if let Some(ahead) = bag.len().checked_sub(LOOKAHEAD) {
                    self.kept.prefetch_slot(bag[ahead].hash);
                }
                let known = self.kept.find(hash, &state);
                let known_cost = known.map(|id| self.kept.value(id).cost);
                if known_cost.is_some_and(|known| known + Cost::from(keeps_ties) <= cost) {
                    continue;
                }
                let is_it = |&place: &u32| self.states[place as usize] == state;
                // The table has room, so it never asks for another entry's hash.
                match self.places.entry(hash, is_it, |_| 0) {
                    Entry::Occupied(place) => {
                        let rival = &mut self.candidates[*place.get() as usize].way;
                        if cost < rival.cost {
                            *rival = way;
                        }
                    }
                    Entry::Vacant(_) if run.puzzle().is_goal(&state) => {
                        if self.goal.as_ref().is_none_or(|(_, best)| cost < best.cost) {
                            self.goal = Some((state, way));
                        }
                    }
                    Entry::Vacant(_) if run.puzzle().is_dead_end(&state) => {}
                    Entry::Vacant(place) => {
                        place.insert(self.states.len() as u32);
                        self.states.push(state)?;
                        self.candidates.push(Candidate { hash, way, known })?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Keeps the candidates that rank no worse than `cut`, and mails their successors.
    pub fn expand(&mut self, cut: Rank) -> Result<(), StopReason> {
        // A branch on each rank could not be predicted, so the chosen are first listed without one.
        let mut chosen = 0;
        for place in 0..self.ranks.len() {
            let is_chosen = self.ranks[place] <= cut;
            self.ranks[chosen] = place as Rank;
            chosen += usize::from(is_chosen);
            let bound = self.candidates[place].way.cost + self.estimates[place];
            let dropped = if is_chosen { Cost::MAX } else { bound };
            self.least_dropped = self.least_dropped.min(dropped);
        }
        let (run, sharing) = (self.run, Sharing::among(self.mail.len()));
        let (mut meter, cost_of) = (run.budget().meter(), run.costs());
        let dominance = run.puzzle().dominance();
        for turn in 0..chosen {
            meter.expand()?;
            if let Some(&ahead) = self.ranks[..chosen].get(turn + LOOKAHEAD) {
                self.kept
                    .prefetch_slot(self.candidates[ahead as usize].hash);
            }
            let place = self.ranks[turn] as usize;
            let state = &self.states[place];
            let Candidate { hash, way, known } = self.candidates[place];
            let id = known.map_or_else(|| self.kept.add(hash, state.clone(), way), Ok)?;
            *self.kept.value_mut(id) = way;
            let (address, mut sent) = (sharing.address(self.number, id), Ok(()));
            run.puzzle().useful_successors(
                state,
                #[inline(always)]
                |played, next| {
                    meter.generate(1);
                    let cost = way.cost + cost_of(state, &played);
                    let next = Successor::new(dominance.as_ref(), next, cost, address);
                    let receiver = shard_of(next.hash, self.mail.len());
                    sent = self.mail[receiver].push(next).and(sent);
                },
            );
            sent?;
        }
        Ok(())
    }
}
