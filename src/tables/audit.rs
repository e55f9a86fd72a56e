//! Small tables, built afresh, on which `check` tests an abstraction's promises.

use super::build::{Keep, Request, build};
use super::database::plan_within;
use super::perimeter::{Filters, Reader};
use super::source::{DEFAULT_MEMORY, Source};
use crate::puzzle::abstraction::{Contents, Distances, Pattern, Plan};
use crate::puzzle::{Abstraction, Cost};
use crate::run::{Budget, Error, Halt};

/// The first of these that a puzzle has tables for is used, since small tables are quick to build.
const ROOMS: [u64; 3] = [1 << 18, 1 << 22, DEFAULT_MEMORY];

/// A perimeter is tested as far out as this many states.
const MOST_NEAR_STATES: u64 = 1 << 15;

pub(crate) fn smallest_plan<S>(abstraction: &dyn Abstraction<S>) -> Result<Option<Plan<S>>, Error> {
    for room in ROOMS {
        if let Some(plan) = plan_within(abstraction, room)? {
            return Ok(Some(plan));
        }
    }
    Ok(None)
}

pub(crate) struct SmallTables<'a> {
    pub patterns: &'a [Pattern],
    /// The tables as a search uses them, and with the greatest distance of each merged entry.
    pub least: Vec<Distances<'a>>,
    pub greatest: Vec<Distances<'a>>,
    perimeter: Option<Reader<'a>>,
}

impl SmallTables<'_> {
    /// Builds the tables of a plan that has `room`, and lends them to `test`.
    pub fn lend(
        patterns: &[Pattern],
        perimeter: Option<&Contents>,
        room: u64,
        budget: &Budget,
        test: &mut dyn FnMut(&SmallTables<'_>),
    ) -> Result<(), Halt> {
        let (mut lease, mut images) = (budget.lease_mapped(), Vec::new());
        for pattern in patterns {
            let mut keeping = |keep| {
                let request = Request {
                    pattern,
                    key: 0,
                    keep,
                    label: &pattern.name,
                };
                build(&request, budget, &mut lease)
            };
            let least = keeping(Keep::Least)?;
            let greatest = pattern.merge.as_ref().map(|_| keeping(Keep::Greatest));
            images.push((least, greatest.transpose()?));
        }
        let source = Source::silent(budget);
        let mut filters = perimeter.map(|it| Filters::new(it, room, &source));
        while let Some(filters) = &mut filters
            && let Some(next) = filters.next().filter(|it| it.states <= MOST_NEAR_STATES)
        {
            filters.deepen(&next)?;
        }
        let mut tables = SmallTables {
            patterns,
            least: Vec::new(),
            greatest: Vec::new(),
            perimeter: filters.as_ref().map(Filters::reader),
        };
        for (least, greatest) in &images {
            tables.least.push(least.distances());
            tables
                .greatest
                .push(greatest.as_ref().unwrap_or(least).distances());
        }
        test(&tables);
        Ok(())
    }

    /// What the perimeter proves of the state with this hash.
    pub fn beyond_perimeter(&self, hash: u64) -> Cost {
        self.perimeter.as_ref().map_or(0, |it| it.estimate(hash))
    }
}
