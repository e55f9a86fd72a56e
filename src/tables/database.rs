//! One puzzle's tables: planned to fit, fetched, and used as a heuristic.

use std::mem;
use std::sync::atomic::Ordering::Relaxed;

use super::build::{build_table, working_bytes};
use super::fingerprint::{Fingerprint, fingerprint_of};
use super::perimeter::Filters;
use super::source::{Held, Source};
use crate::puzzle::abstraction::{Distances, LookUp, Pattern, Perimeter, Plan, Sum};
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
    if let Some(Pattern { name, .. }) = plan.patterns.iter().find(|it| it.ranks == 0) {
        let fault = format!("the pattern `{name}` needs both `ranking` and `backward`");
        return Err(Error::broken_contract(fault));
    }
    let is_empty = plan.sums.is_empty() && plan.perimeter.is_none();
    Ok((!is_empty && plan.entries <= room).then_some(plan))
}

/// The tables that a search would use, whatever the type of its states.
pub(crate) struct Database<'a> {
    patterns: Vec<(Pattern, Fingerprint)>,
    /// One for each pattern, once they are fetched.
    tables: Vec<Held<'a>>,
    /// Unless the tables are at hand: about how many moves getting them ready would generate, and
    /// the key of the last to be built.
    pub to_build: Option<(u64, u128)>,
    /// It starts with no depth.
    pub perimeter: Option<Filters<'a>>,
    pub source: &'a Source<'a>,
}

impl<'a> Database<'a> {
    /// Plans the largest tables that both `memory` and the memory limit allow, and takes the plan's
    /// patterns. It is `None` if the puzzle offers none within `memory`, and stops if the search
    /// could hold none.
    pub fn plan<S>(
        abstraction: &dyn Abstraction<S>,
        memory: u64,
        source: &'a Source<'a>,
    ) -> Result<Option<(Plan<S>, Self)>, Halt> {
        let mut room = memory;
        while let Some(mut plan) = plan_within(abstraction, room)? {
            let (wanted, held) = (mem::take(&mut plan.patterns), plan.entries);
            if let Some(mut database) = Self::if_fits(wanted, held, source)? {
                source.are_shrunk.store(room < memory, Relaxed);
                let contents = plan.perimeter.as_ref().map(|it| &it.contents);
                database.perimeter = contents.map(|it| Filters::new(it, room - held, source));
                return Ok(Some((plan, database)));
            }
            room = held.checked_sub(held / 4 + 1).ok_or(StopReason::Memory)?;
        }
        match room < memory {
            true => Err(StopReason::Memory.into()),
            false => Ok(None),
        }
    }

    fn if_fits(wanted: Vec<Pattern>, held: u64, source: &'a Source) -> Result<Option<Self>, Halt> {
        let budget = source.budget;
        budget.poll()?;
        // The search needs memory too.
        if !budget.has_room_for(held.saturating_mul(2)) {
            return Ok(None);
        }
        let mut patterns = Vec::new();
        let mut to_build = None;
        let mut work = 0_u64;
        let mut working = 0;
        for pattern in wanted {
            let fingerprint = fingerprint_of(&pattern, budget)?;
            let is_missing = !source.has(fingerprint.key);
            if is_missing || !fingerprint.is_conclusive {
                working = working_bytes(&pattern).max(working);
                if is_missing || pattern.ranks > MOST_RANKS_REBUILT_AT_ONCE {
                    let moves = pattern.entries.saturating_mul(fingerprint.branching);
                    work = work.saturating_add(moves);
                    to_build = Some((work, fingerprint.key));
                }
            }
            patterns.push((pattern, fingerprint));
        }
        let fits = budget.has_room_for(held.saturating_add(working));
        Ok(fits.then_some(Self {
            patterns,
            tables: Vec::new(),
            to_build,
            perimeter: None,
            source,
        }))
    }

    /// Loads or builds the table of every pattern.
    pub fn fetch(&mut self) -> Result<(), Halt> {
        let source = self.source;
        let mut kept = Vec::from_iter(self.patterns.iter().map(|(_, it)| source.recall(it.key)));
        for (index, (pattern, fingerprint)) in self.patterns.iter().enumerate() {
            let label = format!("table {} of {}: {}", index + 1, kept.len(), pattern.name);
            let build = || build_table(pattern, &label, false, source.budget);
            // If it is built again, its memory is needed for the new one.
            kept[index] = None;
            let table = source.fetch(fingerprint.key, fingerprint.is_conclusive, &build)?;
            self.tables.push(table);
        }
        Ok(())
    }

    /// The greater of `own` and the estimate of the tables that have been fetched.
    pub fn heuristic<S, H>(&'a self, plan: &'a Plan<S>, own: Option<H>) -> Estimator<'a, S, H> {
        Estimator {
            plan,
            tables: self.tables.iter().map(|it| it.image.distances()).collect(),
            perimeter: self.perimeter.as_ref().zip(plan.perimeter.as_ref()),
            own,
        }
    }
}

/// Tables up to this size stay in the processor's caches, so a look-up does not wait.
const MOST_BYTES_CACHED: usize = 4 << 20;

/// Entries that wait for memory together.
const POSTPONED: usize = 64;

/// States that are sorted into those that need another sum and those that do not.
const BATCH: usize = 128;

/// A puzzle's tables as a heuristic.
pub(crate) struct Estimator<'a, S, H> {
    plan: &'a Plan<S>,
    tables: Vec<Distances<'a>>,
    perimeter: Option<(&'a Filters<'a>, &'a Perimeter<S>)>,
    own: Option<H>,
}

impl<S, H: Heuristic<S>> Heuristic<S> for Estimator<'_, S, H> {
    fn estimate(&self, state: &S) -> Cost {
        let own = self.own.as_ref().map_or(0, |own| own.estimate(state));
        let (mut estimate, mut sum) = ([own], Sum::new(&self.tables, 0));
        for look_up in &self.plan.sums {
            look_up(state, &mut sum);
            estimate[0] = mem::take(&mut sum.total).max(estimate[0]);
        }
        if let Some((filters, perimeter)) = self.perimeter {
            filters.raise(perimeter, std::slice::from_ref(state), &mut estimate);
        }
        estimate[0]
    }

    fn estimate_each(&self, states: &[S], estimates: &mut [Cost]) {
        self.estimate_enough(states, &[], estimates);
    }

    fn is_consistent(&self) -> bool {
        self.own.as_ref().is_none_or(H::is_consistent) && self.plan.is_consistent
    }
}

impl<S, H: Heuristic<S>> Greatest<S> for Estimator<'_, S, H> {
    fn estimate_enough(&self, states: &[S], enough: &[Cost], estimates: &mut [Cost]) {
        match &self.own {
            Some(own) => own.estimate_each(states, estimates),
            None => estimates.fill(0),
        }
        let bytes: usize = self.tables.iter().map(|table| table.bytes.len()).sum();
        let postpones = bytes > MOST_BYTES_CACHED && states.len() > 4;
        let room = if postpones { POSTPONED } else { 0 };
        let (mut sum, mut places) = (Sum::new(&self.tables, room), [0; BATCH]);
        for look_up in &self.plan.sums {
            for first in (0..states.len()).step_by(BATCH) {
                // Which states are settled cannot be predicted, so they are left out with no branch.
                let mut count = 0;
                let batch = &estimates[first..states.len().min(first + BATCH)];
                for (place, estimate) in (first..).zip(batch) {
                    places[count % BATCH] = place as u32;
                    count += usize::from(estimate < enough.get(place).unwrap_or(&Cost::MAX));
                }
                raise(&**look_up, &mut sum, states, &places[..count], estimates);
            }
        }
        if let Some((filters, perimeter)) = self.perimeter {
            filters.raise(perimeter, states, estimates);
        }
    }
}

/// Raises the estimates at `places` to their states' sums. The entries of one state are on their way
/// from memory while those of the next are worked out.
fn raise<S>(
    look_up: &LookUp<S>,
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
            look_up(&states[place as usize], sum);
            for entry in &sum.postponed[first..] {
                prefetch(entry.word.as_ptr().addr());
            }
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
