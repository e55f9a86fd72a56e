//! Breadth-first search.

use crate::layers::{Graph, Paths, Sweep};
use crate::puzzle::{Cost, Puzzle};
use crate::run::{Census, Engine, EngineInfo, Finding, Halt, Run, least_gain};

/// Breadth-first search on every core: the fewest moves, and the engine behind exploring.
///
/// It hashes states, or takes a few bits for each if the puzzle has a
/// [`ranking`](Puzzle::ranking) whose tables fit. Where moves have costs, it does not claim that
/// the fewest moves cost the least.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bfs;

impl Engine for Bfs {
    fn info(&self) -> EngineInfo {
        EngineInfo::new("bfs", "Breadth-first search: the fewest moves")
            .exploring()
            .counting_classes()
            .going_by_depth()
    }

    fn solve<P: Puzzle>(&self, run: &Run<'_, P>) -> Result<Finding<P::State>, Halt> {
        let run = reduced_for_sweeping(run);
        let (puzzle, budget) = (run.puzzle(), run.budget());
        let (graph, ranking) = (Graph::forwards(run, Paths::Wanted), puzzle.ranking());
        let mut sweep = Sweep::new(&graph, &ranking, &mut run.starts().iter().cloned())?;
        while sweep.layer_len() > 0 {
            if puzzle.costs().is_none() {
                budget.raise_lower_bound(sweep.depth() as Cost + 1);
            }
            if run.depth_limit() == Some(sweep.depth()) {
                sweep.stop_if_deeper()?;
                break;
            }
            if let Some(path) = sweep.advance()? {
                return Ok(Finding::Path(path));
            }
        }
        Ok(Finding::Exhausted)
    }

    fn explore<P: Puzzle>(
        &self,
        run: &Run<'_, P>,
        census: &mut Census<P::State>,
    ) -> Result<(), Halt> {
        let run = reduced_for_sweeping(run);
        let (puzzle, budget) = (run.puzzle(), run.budget());
        let (graph, ranking) = (Graph::forwards(run, Paths::Unwanted), puzzle.ranking());
        let mut sweep = Sweep::new(&graph, &ranking, &mut run.starts().iter().cloned())?;
        while sweep.layer_len() > 0 {
            let (mut examples, mut states) = (Vec::new(), sweep.layer_len());
            // A limit can only make the list shorter.
            let _ = sweep.find_newest(&mut |state| {
                examples.push(state.clone());
                examples.len() == Census::<()>::EXAMPLES
            });
            if run.is_reduced() {
                states = 0;
                sweep.find_newest(&mut |state| {
                    states = run.class_size(state).saturating_add(states);
                    false
                })?;
            }
            census.add_classes(sweep.layer_len(), states, &mut examples.into_iter());
            if let Some(reason) = census.cut_short {
                return Err(reason.into());
            }
            budget.raise_lower_bound(sweep.depth() as Cost);
            if run.depth_limit() == Some(sweep.depth()) {
                return Ok(sweep.stop_if_deeper()?);
            }
            sweep.advance()?;
        }
        Ok(())
    }
}

pub(super) fn reduced_for_sweeping<'r, 'a, P: Puzzle>(run: &'r Run<'a, P>) -> &'r Run<'a, P> {
    run.reduced_if(match run.puzzle().ranking() {
        Some(_) => least_gain::RANKED,
        None => least_gain::HASHED,
    })
}
