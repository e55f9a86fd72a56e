//! Making instances: starts at an exact depth, the hardest ones, and those with one solution.
//!
//! A start's *depth* is the least cost of solving it. Where the states up to that depth fit in
//! memory, they are all visited from the goals backwards, and every start at the depth is equally
//! likely. Beyond that, random walks find starts and a solve proves the depth of each.
//!
//! ```
//! use puzzle_search::analysis::generate::Generate;
//! use puzzle_search::{Problem, Search};
//!
//! // Take one or two from a pile of 20 until it is empty.
//! let pile = Problem::new(20u8, |&n| (1..=n.min(2)).map(move |taken| n - taken), |&n| n == 0);
//! let hardest = Generate::hardest(&Search::new()).instances(10).run(&pile)?;
//!
//! let sample = &hardest.samples[0];
//! assert_eq!((sample.depth, sample.starts.len()), (10, 2));
//! # Ok::<(), puzzle_search::Error>(())
//! ```
//!
//! For a plug-in, `plugin::generate` gives the same starts as configs.

mod generator;
mod solver;
mod uniform;
mod walks;

use super::space::space_of;
use crate::puzzle::{Cost, Puzzle};
use crate::run::{Error, Halt, Stats, StopReason, View};
use generator::Generator;
use solver::Solver;

pub use generator::{Generate, Sample};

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
    /// Finds the starts.
    ///
    /// # Errors
    ///
    /// Fails if the puzzle is caught breaking its contract, or says that its own start is
    /// unsolvable, since its promises need then not hold for the states around its goal.
    pub fn run<P: Puzzle>(&self, puzzle: &P) -> Result<Generated<P::State>, Error> {
        self.collect(puzzle, &|start| (start.clone(), 0))
    }

    /// As [`run`](Self::run), but turns each start into text, such as its config, within the limits.
    ///
    /// # Errors
    ///
    /// As for [`run`](Self::run).
    pub fn write<P: Puzzle>(
        &self,
        puzzle: &P,
        write: &dyn Fn(&P::State) -> String,
    ) -> Result<Generated<String>, Error> {
        self.collect(puzzle, &|start| {
            let mut text = write(start);
            text.shrink_to_fit();
            let bytes = text.len();
            (text, bytes)
        })
    }

    fn collect<P: Puzzle, T>(
        &self,
        puzzle: &P,
        convert: &dyn Fn(&P::State) -> (T, usize),
    ) -> Result<Generated<T>, Error> {
        let budget = self.search.budget_for(puzzle);
        let view = View::plain(puzzle);
        let space = space_of(&view, puzzle.compact(), &budget);
        let convert = &|state| convert(&space.state(state));
        let generator = Generator::new(self, &space as &dyn Solver, convert, &budget);
        let generated = generate(generator, puzzle.why_unsolvable());
        budget.ask_for_fault(puzzle)?;
        generated
    }
}

/// Visits every state as far as memory allows, and walks for the depths beyond that.
fn generate<T>(
    mut generator: Generator<'_, impl Solver + ?Sized, T>,
    why_unsolvable: Option<String>,
) -> Result<Generated<T>, Error> {
    if let Some(reason) = why_unsolvable.filter(|_| generator.is_backwards) {
        let message =
            format!("other starts are made from one that can be solved, but here {reason}");
        return Err(Error::invalid(message));
    }
    let mut ending = generator.sample_uniformly();
    let can_walk_on = !generator.wants_hardest() && !generator.is_choosing;
    if can_walk_on && matches!(ending, Ok(()) | Err(Halt::Stopped(StopReason::Memory))) {
        ending = generator.sample_by_walks();
    }
    Ok(Generated {
        stopped: ending.err().map(Halt::stop_reason).transpose()?,
        samples: generator.samples,
        deepest: generator.deepest,
        stats: generator.budget.stats(),
    })
}
