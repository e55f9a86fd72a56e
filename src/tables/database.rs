//! One puzzle's tables: planned to fit, fetched, and used as a heuristic.

use std::sync::Arc;

use super::build::{self, Keep, Request};
use super::file::Image;
use super::fingerprint::{Fingerprint, fingerprint_of};
use super::perimeter::{Deepening, Filters, Reader};
use super::source::{Location, Source};
use crate::puzzle::abstraction::{Distances, HashEach, Pattern, Plan, Sum, Term};
use crate::puzzle::{Abstraction, Cost, Greatest, Heuristic};
use crate::run::{Error, Halt, Lease};
use crate::store::prefetch;

/// Up to this many ranks, verifying a table takes hardly longer than its fingerprint does.
const MOST_RANKS_VERIFIED_AT_ONCE: u64 = 1 << 18;

/// Why a puzzle gets no tables.
pub(crate) enum Unfit {
    /// It offers none within the memory for tables.
    TableMemory,
    /// It offers none that the search has the memory to build and hold.
    MemoryLimit,
}

/// The tables that a search would use.
pub(crate) struct Database<'a, S> {
    plan: Plan<S>,
    source: &'a Source<'a>,
    /// One for each of the plan's patterns.
    fingerprints: Vec<Fingerprint>,
}

/// The patterns of a database, which need not be compiled for each type of state.
struct Patterns<'a> {
    patterns: &'a [Pattern],
    fingerprints: &'a [Fingerprint],
    source: &'a Source<'a>,
}

/// Asks `abstraction` for tables of `room` entries, and returns them if it kept within that.
pub(super) fn plan_within<S>(
    abstraction: &dyn Abstraction<S>,
    room: u64,
) -> Result<Option<Plan<S>>, Error> {
    let mut plan = Plan::new(room);
    abstraction.plan(&mut plan);
    check_are_ranked(&plan.patterns)?;
    let is_empty = plan.sums.is_empty() && plan.perimeter.is_none();
    Ok((!is_empty && entries(&plan.patterns) <= room).then_some(plan))
}

fn check_are_ranked(patterns: &[Pattern]) -> Result<(), Error> {
    let Some(Pattern { name, .. }) = patterns.iter().find(|it| it.ranks() == 0) else {
        return Ok(());
    };
    let fault = format!("the pattern `{name}` needs both `ranking` and `backward`");
    Err(Error::broken_contract(fault))
}

fn entries(patterns: &[Pattern]) -> u64 {
    let entries = patterns.iter().map(Pattern::entries);
    entries.fold(0, u64::saturating_add)
}

impl<'a, S> Database<'a, S> {
    /// Plans the largest tables that both `memory` and the memory limit allow.
    pub fn plan(
        abstraction: &dyn Abstraction<S>,
        memory: u64,
        source: &'a Source<'a>,
    ) -> Result<Result<Self, Unfit>, Halt> {
        let (mut room, mut unfit, budget) = (memory, Unfit::TableMemory, source.budget);
        while let Some(plan) = plan_within(abstraction, room)? {
            budget.poll()?;
            let held = entries(&plan.patterns);
            if let Some(fingerprints) = Patterns::fingerprints_if_they_fit(&plan.patterns, source)?
            {
                source.are_shrunk.set(room < memory);
                return Ok(Ok(Self {
                    plan,
                    source,
                    fingerprints,
                }));
            }
            unfit = Unfit::MemoryLimit;
            let Some(less) = held.checked_sub(held / 4 + 1) else {
                break;
            };
            room = less;
        }
        Ok(Err(unfit))
    }

    fn patterns(&self) -> Patterns<'_> {
        Patterns {
            patterns: &self.plan.patterns,
            fingerprints: &self.fingerprints,
            source: self.source,
        }
    }

    /// About how many moves getting the tables ready would generate, or `None` if they are at hand.
    pub fn work_to_build(&self) -> Option<u64> {
        self.patterns().work_to_build()
    }

    /// Whether the tables' estimates will be consistent.
    pub fn is_consistent(&self) -> bool {
        self.plan.is_consistent()
    }

    /// Adds to the work that this process has done without these tables, and returns the total.
    pub fn add_work_without(&self, work: u64) -> u64 {
        self.source.add_work_without(&self.patterns().keys(), work)
    }

    /// Loads or builds the table of every pattern. A perimeter starts with no depth.
    pub fn fetch(&self) -> Result<Tables<'_, S>, Halt> {
        let (source, (images, lease)) = (self.source, self.patterns().fetch()?);
        let room = self.plan.room() - entries(&self.plan.patterns);
        Ok(Tables {
            plan: &self.plan,
            images,
            filters: (self.plan.perimeter.as_ref())
                .map(|it| Filters::new(&it.contents, room, source)),
            _lease: lease,
        })
    }
}

impl<'a> Patterns<'a> {
    fn fingerprints_if_they_fit(
        patterns: &[Pattern],
        source: &Source<'_>,
    ) -> Result<Option<Vec<Fingerprint>>, Halt> {
        let (held, budget) = (entries(patterns), source.budget);
        // The search needs memory too.
        if !budget.has_room_for(held.saturating_mul(2)) {
            return Ok(None);
        }
        let mut fingerprints = Vec::new();
        for pattern in patterns {
            fingerprints.push(fingerprint_of(pattern, budget)?);
        }
        let all = Patterns {
            patterns,
            fingerprints: &fingerprints,
            source,
        };
        let working = all.unready().map(|(it, _)| build::working_bytes(it)).max();
        let fits = budget.has_room_for(held.saturating_add(working.unwrap_or(0)));
        Ok(fits.then_some(fingerprints))
    }

    fn each(&self) -> impl Iterator<Item = (&Pattern, &Fingerprint)> {
        self.patterns.iter().zip(self.fingerprints)
    }

    fn keys(&self) -> Vec<u128> {
        self.fingerprints.iter().map(|it| it.key).collect()
    }

    /// Those whose tables are not stored, or take about as long to verify as to build.
    fn unready(&self) -> impl Iterator<Item = (&Pattern, &Fingerprint)> {
        self.each().filter(|(pattern, it)| {
            is_slow_to_verify(pattern, it) || self.source.locate(it.key) == Location::Missing
        })
    }

    fn work_to_build(&self) -> Option<u64> {
        let works =
            (self.unready()).map(|(pattern, it)| pattern.entries().saturating_mul(it.branching));
        works.reduce(u64::saturating_add)
    }

    fn fetch(&self) -> Result<(Vec<Arc<Image>>, Lease<'a>), Halt> {
        let (source, budget) = (self.source, self.source.budget);
        let mut held: Vec<_> = self.each().map(|(_, it)| source.hold(it.key)).collect();
        let (mut lease, mut images) = (budget.lease_mapped(), Vec::new());
        for (index, (pattern, fingerprint)) in self.each().enumerate() {
            let request = Request {
                pattern,
                key: fingerprint.key,
                keep: Keep::Least,
                label: &format!("table {} of {}: {}", index + 1, held.len(), pattern.name),
            };
            let is_current = |stored: &Image| {
                Ok(fingerprint.is_conclusive || build::verify(&request, stored, budget)?)
            };
            let build = |lease: &mut Lease| build::build(&request, budget, lease);
            // If it proves stale, its memory is needed for the new one.
            held[index] = None;
            images.push(source.fetch(request.key, &mut lease, &is_current, &build)?);
        }
        if self
            .each()
            .any(|(pattern, it)| is_slow_to_verify(pattern, it))
        {
            source.forget_work_without(&self.keys());
        }
        Ok((images, lease))
    }
}

fn is_slow_to_verify(pattern: &Pattern, fingerprint: &Fingerprint) -> bool {
    !fingerprint.is_conclusive && pattern.ranks() > MOST_RANKS_VERIFIED_AT_ONCE
}

/// The tables that a search has in hand.
pub(crate) struct Tables<'a, S> {
    plan: &'a Plan<S>,
    images: Vec<Arc<Image>>,
    filters: Option<Filters<'a>>,
    _lease: Lease<'a>,
}

impl<S> Tables<'_, S> {
    /// The next step outwards of the perimeter, if there is one to take.
    pub fn next_deepening(&self) -> Option<Deepening> {
        self.filters.as_ref()?.next()
    }

    /// Adds to the states that this process has looked at for want of `next`, and returns the total.
    pub fn add_work_without(&self, next: &Deepening, states: u64) -> u64 {
        (self.filters.as_ref()).map_or(0, |filters| filters.add_work_without(next, states))
    }

    pub fn deepen(&mut self, next: &Deepening) -> Result<(), Halt> {
        (self.filters.as_mut()).map_or(Ok(()), |filters| filters.deepen(next))
    }

    /// The greater of their estimate and `own`.
    pub fn heuristic(&self, own: Option<impl Heuristic<S>>) -> impl Greatest<S> {
        Estimator {
            plan: self.plan,
            tables: self.images.iter().map(|image| image.distances()).collect(),
            perimeter: (self.filters.as_ref().zip(self.plan.perimeter.as_ref()))
                .map(|(filters, perimeter)| (filters.reader(), &*perimeter.hash_each)),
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
struct Estimator<'a, S, H> {
    plan: &'a Plan<S>,
    tables: Vec<Distances<'a>>,
    perimeter: Option<(Reader<'a>, &'a HashEach<S>)>,
    own: Option<H>,
}

impl<S, H: Heuristic<S>> Heuristic<S> for Estimator<'_, S, H> {
    fn estimate(&self, state: &S) -> Cost {
        let own = self.own.as_ref().map_or(0, |own| own.estimate(state));
        let (mut estimate, mut sum) = ([own], Sum::new(&self.tables, 0));
        for term in &self.plan.sums {
            term.add_to(&mut sum, state);
            estimate[0] = std::mem::take(&mut sum.total).max(estimate[0]);
        }
        if let Some((perimeter, hash_each)) = &self.perimeter {
            perimeter.raise(*hash_each, std::slice::from_ref(state), &mut estimate);
        }
        estimate[0]
    }

    fn estimate_each(&self, states: &[S], estimates: &mut [Cost]) {
        self.estimate_enough(states, &[], estimates);
    }

    fn is_consistent(&self) -> bool {
        self.own.as_ref().is_none_or(H::is_consistent) && self.plan.is_consistent()
    }
}

impl<S, H: Heuristic<S>> Greatest<S> for Estimator<'_, S, H> {
    fn estimate_enough(&self, states: &[S], enough: &[Cost], estimates: &mut [Cost]) {
        match &self.own {
            Some(own) => own.estimate_each(states, estimates),
            None => estimates.fill(0),
        }
        let are_large = self.tables.iter().map(Distances::bytes).sum::<usize>() > MOST_BYTES_CACHED;
        let room = if are_large && states.len() > 4 {
            POSTPONED
        } else {
            0
        };
        let (mut sum, mut places) = (Sum::new(&self.tables, room), [0; BATCH]);
        for term in &self.plan.sums {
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
        if let Some((perimeter, hash_each)) = &self.perimeter {
            perimeter.raise(*hash_each, states, estimates);
        }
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
            waiting[count] = (std::mem::take(&mut sum.total), sum.postponed.len());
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
