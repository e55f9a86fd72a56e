//! One puzzle's tables: planned to fit, fetched, and used as a heuristic.

use std::sync::Arc;

use super::build::{self, Keep, Request};
use super::estimator::Estimator;
use super::file::Image;
use super::fingerprint::Fingerprint;
use super::loaded;
use super::perimeter::{Deepening, Filters};
use super::source::{Source, Whereabouts};
use crate::puzzle::abstraction::{Pattern, Plan};
use crate::puzzle::{Abstraction, Greatest, Heuristic};
use crate::run::{Error, Halt, Lease};

/// Up to this many ranks, building a table again takes hardly longer than its fingerprint does.
const MOST_RANKS_CONFIRMED: u64 = 1 << 18;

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

    /// About how many moves building the missing tables would generate, or `None` if none is missing.
    pub fn work_to_build(&self) -> Option<u64> {
        self.patterns().work_to_build()
    }

    /// Whether the tables' estimates will be consistent.
    pub fn is_consistent(&self) -> bool {
        self.plan.is_consistent()
    }

    /// Adds to the work that this process has done without these tables, and returns the total.
    pub fn add_work_without(&self, work: u64) -> u64 {
        self.patterns().add_work_without(work)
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
            fingerprints.push(loaded::fingerprint_of(pattern, budget)?);
        }
        let all = Patterns {
            patterns,
            fingerprints: &fingerprints,
            source,
        };
        let working = all.missing().map(|(it, _)| build::working_bytes(it)).max();
        let fits = budget.has_room_for(held.saturating_add(working.unwrap_or(0)));
        Ok(fits.then_some(fingerprints))
    }

    fn each(&self) -> impl Iterator<Item = (&Pattern, &Fingerprint)> {
        self.patterns.iter().zip(self.fingerprints)
    }

    /// Those whose tables are neither in memory nor in the cache.
    fn missing(&self) -> impl Iterator<Item = (&Pattern, &Fingerprint)> {
        (self.each()).filter(|(_, it)| self.source.locate(it.key) == Whereabouts::Missing)
    }

    fn work_to_build(&self) -> Option<u64> {
        let works =
            (self.missing()).map(|(pattern, it)| pattern.entries().saturating_mul(it.branching));
        works.reduce(u64::saturating_add)
    }

    fn add_work_without(&self, work: u64) -> u64 {
        let keys = self.fingerprints.iter().map(|it| it.key);
        self.source.add_work_without(keys, work)
    }

    fn fetch(&self) -> Result<(Vec<Arc<Image>>, Lease<'a>), Halt> {
        let (source, count) = (self.source, self.fingerprints.len());
        let _held: Vec<_> = self.each().map(|(_, it)| source.hold(it.key)).collect();
        let (mut lease, mut images) = (source.budget.lease_mapped(), Vec::new());
        for (number, (pattern, fingerprint)) in (1..).zip(self.each()) {
            let request = Request {
                pattern,
                key: fingerprint.key,
                keep: Keep::Least,
                label: &format!("table {number} of {count}: {}", pattern.name),
            };
            let build = |lease: &mut Lease| build::build(&request, source.budget, lease);
            let is_key_enough = pattern.is_determined_by_rules || fingerprint.is_exhaustive;
            images.push(
                match !is_key_enough && pattern.ranks() <= MOST_RANKS_CONFIRMED {
                    true => source.confirm(request.key, &mut lease, &build)?,
                    false => source.fetch(request.key, &mut lease, &build)?,
                },
            );
        }
        Ok((images, lease))
    }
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
