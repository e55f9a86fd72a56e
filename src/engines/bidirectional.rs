//! Breadth-first search from both ends.

use super::bae;
use super::bfs::reduced_for_sweeping;
use crate::layers::{Graph, Paths, Sweep};
use crate::puzzle::{Backward, Cost, Puzzle, if_offered};
use crate::run::{Engine, EngineInfo, Finding, Halt, Need, Run};

/// Searches from the starts and from the goals until the two meet, always growing the smaller side.
///
/// It needs [`Puzzle::backward`] and finds the least cost. Without costs it works a layer at a
/// time on every core, as [`Bfs`](super::Bfs) does. With them it is Dijkstra's algorithm from both
/// ends.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bidirectional;

impl Engine for Bidirectional {
    fn info(&self) -> EngineInfo {
        EngineInfo::new("bidirectional", "Search from both ends: the least cost")
            .needing(Need::Backward)
    }

    fn solve<P: Puzzle>(&self, run: &Run<'_, P>) -> Result<Finding<P::State>, Halt> {
        let run = reduced_for_sweeping(run);
        let puzzle = run.puzzle();
        let lack = || self.info().lacks(Need::Backward);
        let backward = puzzle.backward().ok_or_else(lack)?;
        let by_cost = if_offered(puzzle.costs(), |_| bae::search(run, &backward, None, None));
        by_cost.unwrap_or_else(|| by_layers(run, &backward))
    }
}

fn by_layers<P: Puzzle>(
    run: &Run<'_, P>,
    backward: &impl Backward<P::State>,
) -> Result<Finding<P::State>, Halt> {
    let (puzzle, budget) = (run.puzzle(), run.budget());
    let ranking = puzzle.ranking();
    let forwards = Graph::forwards(run, Paths::Wanted);
    let backwards = Graph::backwards(puzzle, backward, Paths::Wanted, budget);
    let mut ahead = Sweep::new(&forwards, &ranking, &mut run.starts().iter().cloned())?;
    let mut behind = Sweep::new(&backwards, &ranking, &mut backward.goals().into_iter())?;

    // The sides are compared after every layer, so they first meet in both their newest layers.
    while ahead.layer_len() > 0 && behind.layer_len() > 0 {
        budget.raise_lower_bound((ahead.depth() + behind.depth()) as Cost + 1);
        let goes_forwards = ahead.layer_len() <= behind.layer_len();
        let found = match goes_forwards {
            true => ahead.advance_towards(Some(&behind)),
            false => behind.advance_towards(Some(&ahead)),
        };
        budget.record_stored(ahead.stored() + behind.stored());
        let Some(half) = found? else { continue };
        let middle = half[half.len() - 1].clone();
        let (mut path, rest) = match goes_forwards {
            true if puzzle.is_goal(&middle) => (half, Vec::new()),
            true => (half, behind.path_to(middle)?),
            false => (ahead.path_to(middle)?, half),
        };
        path.extend(rest.into_iter().rev().skip(1));
        return Ok(Finding::Optimal(path));
    }
    Ok(Finding::Exhausted)
}
