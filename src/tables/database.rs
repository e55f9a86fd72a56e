//! One puzzle's tables: planned to fit, fetched, and used as a heuristic.

use std::mem;
use std::sync::atomic::Ordering::Relaxed;

use super::build::{Build, working_bytes};
use super::fingerprint::{Fingerprint, fingerprint_of};
use super::perimeter::Filters;
use super::source::{Held, Location, Source};
use crate::puzzle::abstraction::{Distances, Pattern, Plan, Sum, Term};
use crate::puzzle::{Abstraction, Cost, Greatest, Heuristic};
use crate::run::{Error, Halt, StopReason};
use crate::store::prefetch;

/// Up to this many ranks, building a table again takes hardly longer than its fingerprint does.
const MOST_RANKS_REBUILT_AT_ONCE: u64 = 1 << 18;

/// Asks `abstraction` for tables of `room` entries, and returns them if it kept within that.
pub(super) fn plan_within<S>(
    abstraction: &dyn Abstraction<S>,
    room: u64,
) -> Result<Option<Plan<S>>, Error> {
    let mut plan = Plan::new(room);
    abstraction.plan(&mut plan);
    if let Some(Pattern { name, .. }) = plan.patterns.iter().find(|it| it.ranks() == 0) {
        let fault = format!("the pattern `{name}` needs both `ranking` and `backward`");
        return Err(Error::broken_contract(fault));
    }
    let is_empty = plan.sums.is_empty() && plan.perimeter.is_none();
    Ok((!is_empty && entries(&plan.patterns) <= room).then_some(plan))
}

fn entries(patterns: &[Pattern]) -> u64 {
    let entries = patterns.iter().map(Pattern::entries);
    entries.fold(0, u64::saturating_add)
}

/// The tables that a search would use.
pub(crate) struct Database<'a, S> {
    /// Its patterns have moved to `patterns`, which need not be compiled for each type of state.
    plan: Plan<S>,
    pub patterns: Patterns<'a>,
    /// It starts with no depth.
    pub perimeter: Option<Filters<'a>>,
    /// Whether the tables' estimates will be consistent.
    pub is_consistent: bool,
}

impl<'a, S> Database<'a, S> {
    /// Plans the largest tables that both `memory` and the memory limit allow. It is `None` if the
    /// puzzle offers none within `memory`, and stops if the search could hold none.
    pub fn plan(
        abstraction: &dyn Abstraction<S>,
        memory: u64,
        source: &'a Source<'a>,
    ) -> Result<Option<Self>, Halt> {
        let mut room = memory;
        while let Some(mut plan) = plan_within(abstraction, room)? {
            source.budget.poll()?;
            let held = entries(&plan.patterns);
            let is_consistent = plan.is_consistent();
            if let Some(patterns) = Patterns::if_they_fit(mem::take(&mut plan.patterns), source)? {
                source.are_shrunk.store(room < memory, Relaxed);
                let perimeter = plan.perimeter.as_ref();
                return Ok(Some(Self {
                    perimeter: perimeter.map(|it| Filters::new(&it.contents, room - held, source)),
                    plan,
                    patterns,
                    is_consistent,
                }));
            }
            room = held.checked_sub(held / 4 + 1).ok_or(StopReason::Memory)?;
        }
        match room < memory {
            true => Err(StopReason::Memory.into()),
            false => Ok(None),
        }
    }

    /// The greater of `own` and the estimate of the tables that have been fetched.
    pub fn heuristic(&self, own: Option<impl Heuristic<S>>) -> impl Greatest<S> {
        let tables = self.patterns.tables.iter();
        Estimator {
            database: self,
            tables: tables.map(|table| table.image.distances()).collect(),
            own,
        }
    }

    #[inline]
    fn raise_by_perimeter(&self, states: &[S], estimates: &mut [Cost]) {
        if let (Some(filters), Some(perimeter)) = (&self.perimeter, &self.plan.perimeter) {
            filters.raise(&*perimeter.hash_each, states, estimates);
        }
    }
}

/// The patterns of a database, and their tables once those are fetched.
pub(crate) struct Patterns<'a> {
    list: Vec<(Pattern, Fingerprint)>,
    tables: Vec<Held<'a>>,
    source: &'a Source<'a>,
}

impl<'a> Patterns<'a> {
    fn if_they_fit(patterns: Vec<Pattern>, source: &'a Source<'a>) -> Result<Option<Self>, Halt> {
        let (held, budget) = (entries(&patterns), source.budget);
        // The search needs memory too.
        if !budget.has_room_for(held.saturating_mul(2)) {
            return Ok(None);
        }
        let mut list = Vec::new();
        let mut working = 0;
        for pattern in patterns {
            let fingerprint = fingerprint_of(&pattern, budget)?;
            if !fingerprint.is_conclusive || source.locate(fingerprint.key) == Location::Missing {
                working = working_bytes(&pattern).max(working);
            }
            list.push((pattern, fingerprint));
        }
        let fits = budget.has_room_for(held.saturating_add(working));
        Ok(fits.then_some(Self {
            list,
            tables: Vec::new(),
            source,
        }))
    }

    /// One key for all of them.
    pub fn key(&self) -> u128 {
        let keys = self.list.iter().map(|(_, it)| it.key);
        keys.fold(0, u128::wrapping_add)
    }

    /// About how many moves getting the tables ready would generate, or `None` if they are at hand.
    pub fn work_to_build(&self) -> Option<u64> {
        let is_missing = |key| self.source.locate(key) == Location::Missing;
        (self.list.iter())
            .filter(|it| is_slow_to_rebuild(it) || is_missing(it.1.key))
            .map(|(pattern, it)| pattern.entries().saturating_mul(it.branching))
            .reduce(u64::saturating_add)
    }

    /// Loads or builds the table of every pattern.
    pub fn fetch(&mut self) -> Result<(), Halt> {
        let source = self.source;
        let mut kept = Vec::from_iter(self.list.iter().map(|(_, it)| source.recall(it.key)));
        for (index, (pattern, fingerprint)) in self.list.iter().enumerate() {
            let label = format!("table {} of {}: {}", index + 1, kept.len(), pattern.name);
            let (key, is_conclusive) = (fingerprint.key, fingerprint.is_conclusive);
            let build = Build::new(pattern, key, &label, source.budget);
            // If it is built again, its memory is needed for the new one.
            kept[index] = None;
            let table = source.fetch(key, is_conclusive, &|lease| build.run(lease));
            self.tables.push(table?);
        }
        if self.list.iter().any(is_slow_to_rebuild) {
            source.forget_work_without(self.key());
        }
        Ok(())
    }
}

fn is_slow_to_rebuild((pattern, fingerprint): &(Pattern, Fingerprint)) -> bool {
    !fingerprint.is_conclusive && pattern.ranks() > MOST_RANKS_REBUILT_AT_ONCE
}

/// Tables up to this size stay in the processor's caches, so a look-up does not wait.
const MOST_BYTES_CACHED: usize = 4 << 20;

/// Entries that wait for memory together.
const POSTPONED: usize = 64;

/// States that are sorted into those that need another sum and those that do not.
const BATCH: usize = 128;

/// A puzzle's tables as a heuristic.
struct Estimator<'a, S, H> {
    database: &'a Database<'a, S>,
    tables: Vec<Distances<'a>>,
    own: Option<H>,
}

impl<S, H: Heuristic<S>> Heuristic<S> for Estimator<'_, S, H> {
    fn estimate(&self, state: &S) -> Cost {
        let own = self.own.as_ref().map_or(0, |own| own.estimate(state));
        let (mut estimate, mut sum) = ([own], Sum::new(&self.tables, 0));
        for term in &self.database.plan.sums {
            term.add_to(&mut sum, state);
            estimate[0] = mem::take(&mut sum.total).max(estimate[0]);
        }
        (self.database).raise_by_perimeter(std::slice::from_ref(state), &mut estimate);
        estimate[0]
    }

    fn estimate_each(&self, states: &[S], estimates: &mut [Cost]) {
        self.estimate_enough(states, &[], estimates);
    }

    fn is_consistent(&self) -> bool {
        self.own.as_ref().is_none_or(H::is_consistent) && self.database.is_consistent
    }
}

impl<S, H: Heuristic<S>> Greatest<S> for Estimator<'_, S, H> {
    fn estimate_enough(&self, states: &[S], enough: &[Cost], estimates: &mut [Cost]) {
        match &self.own {
            Some(own) => own.estimate_each(states, estimates),
            None => estimates.fill(0),
        }
        let are_large = self.tables.iter().map(Distances::bytes).sum::<usize>() > MOST_BYTES_CACHED;
        let postpones = are_large && states.len() > 4;
        let room = if postpones { POSTPONED } else { 0 };
        let (mut sum, mut places) = (Sum::new(&self.tables, room), [0; BATCH]);
        for term in &self.database.plan.sums {
            for first in (0..states.len()).step_by(BATCH) {
                // Which states are settled cannot be predicted, so they are left out with no branch.
                let mut count = 0;
                let batch = &estimates[first..states.len().min(first + BATCH)];
                for (place, estimate) in (first..).zip(batch) {
                    places[count % BATCH] = place as u32;
                    count += usize::from(estimate < enough.get(place).unwrap_or(&Cost::MAX));
                }
                raise(term, &mut sum, states, &places[..count], estimates);
            }
        }
        self.database.raise_by_perimeter(states, estimates);
    }
}

/// Raises the estimates at `places` to their states' sums. The entries of one state are on their way
/// from memory while those of the next are worked out.
fn raise<S>(
    term: &Term<S>,
    sum: &mut Sum<'_>,
    states: &[S],
    places: &[u32],
    estimates: &mut [Cost],
) {
    // For each state that waits, what it has added at once and where its postponed entries end.
    let (mut waiting, mut done) = ([(0, 0); POSTPONED / 4], 0);
    while done < places.len() {
        let mut count = 0;
        for &place in places[done..].iter().take(waiting.len()) {
            let first = sum.postponed.len();
            term.add_to(sum, &states[place as usize]);
            sum.postponed[first..]
                .iter()
                .for_each(|entry| prefetch(entry.address()));
            waiting[count] = (mem::take(&mut sum.total), sum.postponed.len());
            count += 1;
            if 2 * sum.postponed.len() - first > POSTPONED {
                break;
            }
        }
        let mut first = 0;
        for (&place, &(total, end)) in places[done..].iter().zip(&waiting[..count]) {
            let later: Cost = sum.postponed[first..end].iter().map(|it| it.read()).sum();
            let estimate = &mut estimates[place as usize];
            (*estimate, first) = ((total + later).max(*estimate), end);
        }
        sum.postponed.clear();
        done += count;
    }
}
