//! Making instances: starts at an exact depth, the hardest ones, and those with one solution.
//!
//! A start's *depth* is the least cost of solving it. Where the states up to that depth fit in
//! memory, they are all visited from the goals backwards, and every start at the depth is equally
//! likely. Beyond that, random walks find starts and a solve proves the depth of each.
//!
//! ```
//! use puzzle_search::Search;
//! use puzzle_search::analysis::generate::Generate;
//! use puzzle_search::puzzles::tiles::{Tiles, TilesConfig};
//!
//! let tiles = Tiles::new(&TilesConfig::new([[1, 2, 3], [4, 5, 6], [7, 8, 0]]))?;
//! let hardest = Generate::hardest(&Search::new()).instances(10).run(&tiles)?;
//!
//! let sample = &hardest.samples[0];
//! assert_eq!((sample.depth, sample.starts.len()), (31, 2));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`plugin::generate`](crate::plugin::generate) gives the same starts as configs.

mod distances;
mod forecast;
mod generator;
mod numbered;
mod ranks;
mod sample;
mod space;
mod walks;

use crate::puzzle::{Cost, Puzzle};
use crate::run::{Budget, Error, Halt, Stats, StopReason};
use crate::search::Search;
use generator::{Generator, Request};
use numbered::NumberedSpace;
use space::{Space, Way};

pub use sample::Sample;

/// What to generate. One value serves any number of puzzles.
#[derive(Clone, Debug)]
#[must_use]
pub struct Generate {
    search: Search,
    request: Request,
    only_reachable: bool,
}

/// The starts that were found, as states or as configs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Generated<T> {
    /// One for each depth that was reached, shallowest first. Unless the work was
    /// [`stopped`](Self::stopped), one with fewer starts than were asked for holds all that exist.
    pub samples: Vec<Sample<T>>,
    /// The greatest depth of any start, if every state was visited.
    pub deepest: Option<Cost>,
    /// Why the work ended early. It is [`StopReason::Incomplete`] if walks found nothing new.
    pub stopped: Option<StopReason>,
    /// The work done.
    pub stats: Stats,
}

impl Generate {
    /// One start at each of `depths`. The time, memory and node limits of `search` cover all the
    /// work together, and its depth limit plays no part.
    pub fn at_depths(search: &Search, depths: impl IntoIterator<Item = Cost>) -> Self {
        let mut depths = Vec::from_iter(depths);
        depths.sort_unstable();
        depths.dedup();
        let mut generate = Self::hardest(search);
        generate.request.depths = Some(depths);
        generate
    }

    /// One of the starts that are farthest from a goal. Finding them visits every state.
    pub fn hardest(search: &Search) -> Self {
        let mut search = search.clone();
        search.limits.depth = None;
        Self {
            search,
            request: Request {
                depths: None,
                instances: 1,
                seed: 0,
                unique: false,
            },
            only_reachable: false,
        }
    }

    /// Asks for this many distinct starts at each depth.
    pub fn instances(mut self, count: usize) -> Self {
        self.request.instances = count;
        self
    }

    /// Chooses other starts. The same seed gives the same ones on any number of threads.
    pub fn seed(mut self, seed: u64) -> Self {
        self.request.seed = seed;
        self
    }

    /// Whether to keep only the starts that have exactly one optimal solution.
    pub fn unique(mut self, only_unique: bool) -> Self {
        self.request.unique = only_unique;
        self
    }

    /// Chooses among the states that the puzzle's own starts can reach, in place of all that can
    /// reach a goal. A puzzle with no [`backward`](Puzzle::backward) is always treated so.
    pub fn among_reachable(mut self) -> Self {
        self.only_reachable = true;
        self
    }

    /// Finds the starts.
    ///
    /// # Errors
    ///
    /// Fails if the puzzle is caught breaking its contract, or says that its own start is
    /// unsolvable, since its promises need then not hold for the states around its goal.
    pub fn run<P: Puzzle>(&self, puzzle: &P) -> Result<Generated<P::State>, Error> {
        let budget = self.search.budget_for(puzzle);
        let way = match self.only_reachable || puzzle.backward().is_none() {
            true => Way::Forwards,
            false => Way::Backwards,
        };
        if let (Way::Backwards, Some(reason)) = (way, puzzle.why_unsolvable()) {
            return Err(Error::invalid(format!(
                "other starts are made from one that can be solved, but here {reason}"
            )));
        }
        let mut space = NumberedSpace::new(puzzle, &budget);
        let ending = self.fill(&mut space, way, &budget);
        if let Some(fault) = puzzle.fault() {
            return Err(Error::broken_contract(fault));
        }
        let (deepest, stopped) = ending?;
        Ok(Generated {
            samples: space.samples,
            deepest,
            stopped,
            stats: budget.stats(),
        })
    }

    /// Returns the greatest depth if that became known, and why the work stopped if it did.
    fn fill(
        &self,
        space: &mut dyn Space,
        way: Way,
        budget: &Budget,
    ) -> Result<(Option<Cost>, Option<StopReason>), Error> {
        let mut generator = Generator::new(&self.request, &self.search, space, way, budget);
        let counted = match ranks::are_of_use(&generator) {
            true => ranks::sample(&mut generator),
            false => distances::sample(&mut generator),
        };
        let can_walk_on = !generator.wants_hardest() && !generator.is_choosing;
        let ending = match counted {
            Ok(()) | Err(Halt::Stopped(StopReason::Memory)) if can_walk_on => {
                walks::sample(&mut generator)
            }
            ending => ending,
        };
        match ending {
            Ok(()) => Ok((generator.deepest, None)),
            Err(Halt::Stopped(reason)) => Ok((generator.deepest, Some(reason))),
            Err(Halt::Failed(error)) => Err(error),
        }
    }
}

impl<T> Generated<T> {
    /// Turns each start into something else, such as its config.
    pub fn map<U>(self, mut convert: impl FnMut(T) -> U) -> Generated<U> {
        let mut samples = Vec::new();
        for sample in self.samples {
            let mut starts = Vec::new();
            for start in sample.starts {
                starts.push(convert(start));
            }
            samples.push(Sample {
                depth: sample.depth,
                population: sample.population,
                starts,
            });
        }
        Generated {
            samples,
            deepest: self.deepest,
            stopped: self.stopped,
            stats: self.stats,
        }
    }
}
