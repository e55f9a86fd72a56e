//! An outside engine: depth-first search, one move deeper each time.

use puzzle_search::engines::custom::{Engine, EngineInfo, Finding, Halt, Meter, Run};
use puzzle_search::{Puzzle, StopReason};

pub struct Deepening;

impl Engine for Deepening {
    fn info(&self) -> EngineInfo {
        EngineInfo::new("deepening", "Iterative deepening: the fewest moves")
    }

    fn solve<P: Puzzle>(&self, run: &Run<'_, P>) -> Result<Finding<P::State>, Halt> {
        let mut meter = run.budget().meter();
        let mut depth = 0;
        loop {
            for start in run.starts() {
                let mut path = vec![start.clone()];
                if extend(run.puzzle(), &mut path, depth, &mut meter)? {
                    return Ok(Finding::Path(path));
                }
            }
            depth += 1;
            if run.puzzle().costs().is_none() {
                run.budget().raise_lower_bound(depth);
            }
        }
    }
}

/// Extends `path` to a goal by at most `moves` moves, or leaves it as it was.
fn extend<P: Puzzle>(
    puzzle: &P,
    path: &mut Vec<P::State>,
    moves: u64,
    meter: &mut Meter<'_>,
) -> Result<bool, StopReason> {
    let state = &path[path.len() - 1];
    if moves == 0 {
        return Ok(puzzle.is_goal(state));
    }
    meter.expand()?;
    let mut successors = Vec::new();
    puzzle.successors(state, |_, next| successors.push(next));
    meter.generate(successors.len() as u64);
    for next in successors {
        path.push(next);
        if extend(puzzle, path, moves - 1, meter)? {
            return Ok(true);
        }
        path.pop();
    }
    Ok(false)
}
