//! Choosing the heuristic that a solve runs with.

use super::{Attempt, Search};
use crate::puzzle::Puzzle;
use crate::run::{Error, Guidance, HeuristicChoice, Outcome, Report};

pub(super) fn solve<P: Puzzle>(
    search: &Search,
    attempt: &Attempt<'_, P>,
) -> Result<Report<P>, Error> {
    let has_basic = attempt.puzzle.heuristic().is_some();
    let (choice, guidance) = match search.heuristic {
        _ if !attempt.info.uses_heuristic => (HeuristicChoice::None, Guidance::None),
        HeuristicChoice::Auto | HeuristicChoice::Basic if has_basic => {
            (HeuristicChoice::Basic, Guidance::Basic)
        }
        HeuristicChoice::Auto | HeuristicChoice::None => (HeuristicChoice::None, Guidance::None),
        missing => {
            return Err(Error::Unsupported(format!(
                "this puzzle offers no `{missing}` heuristic"
            )));
        }
    };
    match attempt.refutation() {
        Some(reason) => Ok(attempt.skip(Outcome::Unsolvable(reason), choice)),
        None => attempt.run(guidance),
    }
}
