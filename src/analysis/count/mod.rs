//! Counting and listing the optimal solutions.
//!
//! A solution is a start and a sequence of moves from it that ends on a goal, so two different
//! moves between the same states make two solutions. One search finds every cheapest way into
//! each state that the heuristic cannot rule out. The ways that lead on to a goal form a small
//! graph, whose paths are counted without being walked.
//!
//! ```
//! use puzzle_search::Search;
//! use puzzle_search::analysis::count::optimal_solutions;
//! use puzzle_search::puzzles::corners::{Corners, CornersConfig};
//!
//! let corners = Corners::new(&CornersConfig::new(["....."; 5]))?;
//! let optimal = optimal_solutions(&Search::new(), &corners)?;
//! println!("{} solutions", optimal.count().expect("no limit was reached"));
//!
//! for solution in optimal.list()?.take(3) {
//!     assert_eq!(Some(solution?.moves().len() as u64), optimal.report().cost());
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod graph;
mod listing;
mod natural;
mod number;
mod space;
mod survey;

use std::fmt;

use crate::puzzle::Puzzle;
use crate::run::{Error, Guidance, Outcome, Report, Run, SymmetryChoice, View};
use crate::search::{Search, Starts};
use graph::Graph;
use survey::Survey;

pub use listing::{Listing, Unlisted};
pub use number::Count;

/// Finds every optimal solution from any of the puzzle's starts, within the limits of `search`
/// and guided by its heuristic.
///
/// # Errors
///
/// As for [`Search::solve`].
pub fn optimal_solutions<'a, P: Puzzle>(
    search: &Search,
    puzzle: &'a P,
) -> Result<OptimalSolutions<'a, P>, Error> {
    Ok(optimal_solutions_from(search, puzzle, &Starts::own(false))?.remove(0))
}

/// Finds the optimal solutions from each start in turn, as [`Search::solve_each`] does.
///
/// # Errors
///
/// As for [`Search::solve`].
pub fn optimal_solutions_each<'a, P: Puzzle>(
    search: &Search,
    puzzle: &'a P,
) -> Result<Vec<OptimalSolutions<'a, P>>, Error> {
    optimal_solutions_from(search, puzzle, &Starts::own(true))
}

/// The optimal solutions from all the starts together, or from each.
pub(crate) fn optimal_solutions_from<'a, P: Puzzle>(
    search: &Search,
    puzzle: &'a P,
    starts: &Starts<'_, P>,
) -> Result<Vec<OptimalSolutions<'a, P>>, Error> {
    // Solutions that mirror each other are all counted.
    let (search, survey) = (
        search.clone().symmetry(SymmetryChoice::Off),
        Survey::default(),
    );
    let (states, mut each) = (starts.to_vec(puzzle), Vec::new());
    for report in search.solve_from(puzzle, starts, &survey)? {
        let from = starts.of_search(each.len(), &states);
        each.push(OptimalSolutions::new(
            &search,
            puzzle,
            from.to_vec(),
            report,
            &survey,
        ));
    }
    puzzle
        .fault()
        .map_or(Ok(each), |fault| Err(Error::broken_contract(fault)))
}

/// All the optimal solutions of a puzzle, in far less room than a list of them would take.
pub struct OptimalSolutions<'a, P: Puzzle> {
    puzzle: &'a P,
    /// Has what is left of the time limit.
    search: Search,
    starts: Vec<P::State>,
    /// `None` unless the puzzle was solved.
    graph: Option<Graph>,
    report: Report<P>,
}

impl<'a, P: Puzzle> OptimalSolutions<'a, P> {
    fn new(
        search: &Search,
        puzzle: &'a P,
        starts: Vec<P::State>,
        mut report: Report<P>,
        survey: &Survey,
    ) -> Self {
        let mut search = search.clone();
        if let Some(time) = &mut search.limits.time {
            *time = time.saturating_sub(report.stats.elapsed);
        }
        // No engine runs when a start is a goal, but other starts and free moves may tie with it.
        let graph = if starts.iter().any(|start| puzzle.is_goal(start)) {
            let budget = search.budget_for(puzzle);
            // An engine is handed a view, so the search is compiled for one already.
            let view = View {
                puzzle,
                symmetry: None,
                counts_moves: false,
                keeps_starts: false,
            };
            let surveyed = survey::search(&Run::new(&view, &starts, Guidance::None, &budget));
            surveyed.map_or_else(
                |reason| {
                    report.outcome = Outcome::Stopped(reason);
                    None
                },
                |found| found.map(|(_, graph)| graph),
            )
        } else {
            report.solution().and_then(|_| survey.next_graph())
        };
        Self {
            puzzle,
            search,
            starts,
            graph,
            report,
        }
    }

    /// The search that found them: one of the solutions or why there is none, and the work done.
    pub fn report(&self) -> &Report<P> {
        &self.report
    }

    /// How many there are, or `None` if the search stopped at a limit.
    pub fn count(&self) -> Option<Count> {
        match (&self.report.outcome, &self.graph) {
            (Outcome::Stopped(_), _) => None,
            (_, Some(graph)) => Some(graph.count.clone()),
            (_, None) => Some(Count::from(0)),
        }
    }

    /// Yields them one at a time, in the order in which the puzzle offers its starts and moves.
    /// The listing has what the search left of the time limit.
    ///
    /// # Errors
    ///
    /// Fails if there are infinitely many.
    pub fn list(&self) -> Result<Listing<'_, P>, Error> {
        if self.count().is_some_and(|count| count.is_infinite()) {
            return Err(Error::unsupported(
                "the optimal solutions cannot be listed: a cycle of moves that cost nothing lies \
                 on one, so there are infinitely many",
            ));
        }
        let (graph, budget) = (self.graph.as_ref(), self.search.budget());
        Ok(Listing::new(
            self.puzzle,
            &self.starts,
            &self.report,
            graph,
            budget,
        ))
    }
}

impl<P: Puzzle> fmt::Debug for OptimalSolutions<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OptimalSolutions")
            .field("count", &self.count())
            .field("report", &self.report)
            .finish_non_exhaustive()
    }
}
