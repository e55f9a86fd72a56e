//! Small tables, built afresh, on which `check` tests an abstraction's promises.

use super::build::build_table;
use super::database::plan_within;
use super::perimeter::Filters;
use super::source::{DEFAULT_MEMORY, Source, TableSettings};
use crate::puzzle::abstraction::{Contents, Distances, Pattern, Plan};
use crate::puzzle::{Abstraction, Cost};
use crate::run::{Budget, Error, Halt};

/// The first of these that a puzzle has tables for is used, since small tables are quick to build.
const ROOMS: [u64; 3] = [1 << 18, 1 << 22, DEFAULT_MEMORY];

/// A perimeter is tested as far out as this many states.
const MOST_NEAR_STATES: u64 = 1 << 15;

pub(crate) fn smallest_plan<S>(abstraction: &dyn Abstraction<S>) -> Result<Option<Plan<S>>, Error> {
    let plan = |room| plan_within(abstraction, room).transpose();
    ROOMS.into_iter().find_map(plan).transpose()
}

pub(crate) struct SmallTables<'a> {
    pub patterns: &'a [Pattern],
    /// The tables as a search uses them, and with the greatest distance of each merged entry.
    pub least: Vec<Distances<'a>>,
    pub greatest: Vec<Distances<'a>>,
    perimeter: Option<Filters<'a>>,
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
        let mut built = Vec::new();
        for pattern in patterns {
            let build = |greatest| build_table(pattern, &pattern.name, greatest, budget);
            let least = build(false)?;
            let greatest = pattern.merge.as_ref().map(|_| build(true));
            built.push((least, greatest.transpose()?));
        }
        let source = Source::new(&TableSettings::default(), budget);
        let mut filters = perimeter.map(|it| Filters::new(it, room, &source));
        while let Some(filters) = &mut filters
            && let Some(mut next) = filters.next().filter(|it| it.states <= MOST_NEAR_STATES)
        {
            next.is_kept = false;
            filters.deepen(&next)?;
        }
        let least = built.iter().map(|(least, _)| least);
        let greatest = built.iter().map(|(least, it)| it.as_ref().unwrap_or(least));
        test(&SmallTables {
            patterns,
            least: least.map(|(image, _)| image.distances()).collect(),
            greatest: greatest.map(|(image, _)| image.distances()).collect(),
            perimeter: filters,
        });
        Ok(())
    }

    /// What the perimeter proves of `state`.
    pub fn beyond_perimeter<S>(&self, plan: &Plan<S>, state: &S) -> Cost {
        let mut estimate = [0];
        if let (Some(filters), Some(perimeter)) = (&self.perimeter, &plan.perimeter) {
            filters.raise(perimeter, std::slice::from_ref(state), &mut estimate);
        }
        estimate[0]
    }
}
