//! One puzzle's tables: planned to fit, fetched from wherever is quickest, and used as a heuristic.

use std::sync::Arc;

use super::build::{self, Keep, Order};
use super::file::Image;
use super::probe::{GLANCE, THOROUGH, probe};
use super::shelf::{self, Label};
use super::{Cache, TableSettings};
use crate::puzzle::abstraction::{Distances, Pattern, Plan};
use crate::puzzle::{Abstraction, Cost, Heuristic};
use crate::run::{Budget, Error, Halt, Lease};

/// Other puzzles' tables stay in memory up to this size, and a sixteenth of the memory limit.
const MOST_KEPT_ASIDE: u64 = 256 << 20;

/// Why a puzzle gets no tables.
pub(crate) enum Unfit {
    /// It offers none within the memory for tables.
    TableMemory,
    /// It offers none that the search has the memory to build and hold.
    MemoryLimit,
}

pub(crate) struct Database<'a, S> {
    plan: Plan<S>,
    budget: &'a Budget,
    cache: Option<Cache>,
    /// These two have an item for each of the plan's patterns.
    labels: Vec<Label>,
    branchings: Vec<u64>,
    was_shrunk: bool,
}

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
    Ok((!plan.sums.is_empty() && entries(&plan) <= room).then_some(plan))
}

fn entries<S>(plan: &Plan<S>) -> u64 {
    let entries = plan.patterns.iter().map(Pattern::entries);
    entries.fold(0, u64::saturating_add)
}

fn is_consistent<S>(plan: &Plan<S>) -> bool {
    plan.sums.iter().all(|sum| sum.follows_moves)
        && plan.patterns.iter().all(|pattern| pattern.merge.is_none())
}

impl<'a, S> Database<'a, S> {
    /// Plans the largest tables that both the settings and the memory limit allow.
    pub fn plan(
        abstraction: &dyn Abstraction<S>,
        settings: &TableSettings,
        budget: &'a Budget,
    ) -> Result<Result<Self, Unfit>, Halt> {
        let (mut room, mut unfit) = (settings.memory(), Unfit::TableMemory);
        while let Some(plan) = plan_within(abstraction, room)? {
            let held = entries(&plan);
            // The search needs memory too.
            if budget.has_room_for(held.saturating_mul(2)) {
                let mut database = Self::new(plan, settings.cache(), budget)?;
                database.was_shrunk = room < settings.memory();
                let working = database.missing()?.into_iter();
                let working = working.map(|at| build::working_bytes(&database.plan.patterns[at]));
                if budget.has_room_for(held.saturating_add(working.max().unwrap_or(0))) {
                    return Ok(Ok(database));
                }
            }
            unfit = Unfit::MemoryLimit;
            let Some(less) = held.checked_sub(held / 4 + 1) else {
                break;
            };
            room = less;
        }
        Ok(Err(unfit))
    }

    fn new(plan: Plan<S>, cache: Option<Cache>, budget: &'a Budget) -> Result<Self, Halt> {
        let (mut labels, mut branchings) = (Vec::new(), Vec::new());
        for pattern in &plan.patterns {
            let glance = probe(pattern, GLANCE, budget)?;
            branchings.push(glance.branching);
            labels.push(Label {
                cache: cache.clone(),
                code: pattern.code,
                glance: glance.key,
            });
        }
        Ok(Self {
            plan,
            budget,
            cache,
            labels,
            branchings,
            was_shrunk: false,
        })
    }

    fn key(&self, table: usize) -> Result<u128, Halt> {
        let (pattern, label) = (&self.plan.patterns[table], &self.labels[table]);
        shelf::key(label, || Ok(probe(pattern, THOROUGH, self.budget)?.key))
    }

    /// The tables that are neither in memory nor in the cache.
    fn missing(&self) -> Result<Vec<usize>, Halt> {
        let mut missing = Vec::new();
        for (table, label) in self.labels.iter().enumerate() {
            let is_at_hand = shelf::get(label).is_some()
                || match &self.cache {
                    Some(cache) => cache.path_of(self.key(table)?).is_file(),
                    None => false,
                };
            if !is_at_hand {
                missing.push(table);
            }
        }
        Ok(missing)
    }

    /// About how many moves building the missing tables would generate, or `None` if none is missing.
    pub fn work_to_build(&self) -> Result<Option<u64>, Halt> {
        let work = |at: usize| {
            self.plan.patterns[at]
                .entries()
                .saturating_mul(self.branchings[at])
        };
        Ok(self
            .missing()?
            .into_iter()
            .map(work)
            .reduce(u64::saturating_add))
    }

    /// Whether the tables' estimates will be consistent.
    pub fn is_consistent(&self) -> bool {
        is_consistent(&self.plan)
    }

    /// Adds to the work that this process has done without these tables, and returns the total.
    pub fn add_work_without(&self, work: u64) -> u64 {
        shelf::add_work_without(&self.labels, work)
    }

    /// Loads or builds every table, and hands `search` the greater of their estimate and `own`.
    pub fn with_heuristic<T>(
        &self,
        own: Option<impl Heuristic<S>>,
        search: impl FnOnce(&dyn Heuristic<S>) -> T,
    ) -> Result<T, Halt> {
        let aside = MOST_KEPT_ASIDE.min(self.budget.memory_limit() / 16);
        shelf::trim(&self.labels, aside);
        let mut lease = self.budget.lease_mapped();
        let images = self.fetch(&mut lease)?;
        let tables: Vec<_> = images.iter().map(|image| image.distances()).collect();
        Ok(search(&Estimator {
            plan: &self.plan,
            tables: &tables,
            own,
        }))
    }

    fn fetch(&self, lease: &mut Lease) -> Result<Vec<Arc<Image>>, Halt> {
        let (mut has_announced, mut has_warned) = (false, false);
        let mut images = Vec::new();
        for (table, label) in self.labels.iter().enumerate() {
            if let Some(image) = shelf::get(label) {
                lease.resize(lease.bytes() + image.header.file_bytes())?;
                images.push(image);
                continue;
            }
            let key = self.key(table)?;
            let cached = self
                .cache
                .as_ref()
                .map(|it| it.load(key, self.budget, lease));
            let image = match cached.transpose()?.flatten() {
                Some(image) => image,
                None => {
                    if !std::mem::replace(&mut has_announced, true) {
                        self.announce();
                    }
                    let image = self.build(table, key, lease)?;
                    if let Some(warning) = self.save(&image)?.filter(|_| !has_warned) {
                        self.budget.note(&warning);
                        has_warned = true;
                    }
                    image
                }
            };
            images.push(shelf::put(label, image));
        }
        Ok(images)
    }

    fn announce(&self) {
        let mut note = "building pattern databases".to_owned();
        if self.was_shrunk {
            note += ", small enough for the memory limit";
        }
        if let Some(cache) = &self.cache {
            note += &format!(", to be kept in {}", cache.folder().display());
        }
        self.budget.note(&note);
    }

    fn build(&self, table: usize, key: u128, lease: &mut Lease) -> Result<Image, Halt> {
        let (pattern, tables) = (&self.plan.patterns[table], self.labels.len());
        let order = Order {
            pattern,
            key,
            keep: Keep::Least,
            label: &format!("table {} of {tables}: {}", table + 1, pattern.name),
        };
        build::build(&order, self.budget, lease)
    }

    /// Returns a warning if the table could not be saved.
    fn save(&self, image: &Image) -> Result<Option<String>, Halt> {
        let cause = match &self.cache {
            None => Some("there is no cache folder".to_owned()),
            Some(cache) => cache
                .save(image, self.budget)?
                .err()
                .map(|error| format!("cannot write to {}: {error}", cache.folder().display())),
        };
        Ok(cause.map(|cause| format!("{cause}; the tables will last only for this run")))
    }
}

struct Estimator<'a, S, H> {
    plan: &'a Plan<S>,
    tables: &'a [Distances<'a>],
    own: Option<H>,
}

impl<S, H: Heuristic<S>> Heuristic<S> for Estimator<'_, S, H> {
    fn estimate(&self, state: &S) -> Cost {
        let own = self.own.as_ref().map_or(0, |own| own.estimate(state));
        let sums = self.plan.sums.iter();
        sums.fold(own, |best, sum| {
            best.max(sum.evaluate(state, self.tables).total)
        })
    }

    fn is_consistent(&self) -> bool {
        self.own.as_ref().is_none_or(H::is_consistent) && is_consistent(self.plan)
    }
}
