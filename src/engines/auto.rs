//! Choosing an engine.

use super::{AStar, Bfs, Bidirectional, Ida};
use crate::puzzle::Puzzle;
use crate::run::{
    Census, Delegate, Engine, EngineInfo, Finding, Halt, HeuristicChoice, Run, StopReason,
};

/// Chooses an engine that finds the least cost, from what the puzzle offers. The report names the
/// engine that ran, and says why.
///
/// With a heuristic it starts [`Ida`], turns to [`AStar`] if many paths lead to the same states,
/// and turns back if that runs out of memory. Without one it runs [`Bidirectional`] if there are
/// predecessors, and otherwise [`Bfs`], or [`AStar`] where moves have costs.
#[derive(Clone, Copy, Debug, Default)]
pub struct Auto;

#[derive(Clone, Copy)]
enum Choice {
    Ida,
    Bidirectional,
    Bfs,
    Dijkstra,
    AStarForRepeats,
    IdaForMemory,
    BfsToExplore,
}

impl Choice {
    fn first<P: Puzzle>(puzzle: &P, heuristic: HeuristicChoice) -> Self {
        if heuristic != HeuristicChoice::None {
            Self::Ida
        } else if puzzle.backward().is_some() {
            Self::Bidirectional
        } else if puzzle.costs().is_none() {
            Self::Bfs
        } else {
            Self::Dijkstra
        }
    }

    fn explained(self) -> Delegate {
        let (engine, because) = match self {
            Self::Ida => (Ida.info(), "there is a heuristic"),
            Self::Bidirectional => (
                Bidirectional.info(),
                "there are predecessors and no heuristic",
            ),
            Self::Bfs => (Bfs.info(), "there is no heuristic and no predecessors"),
            Self::Dijkstra => (AStar.info(), "moves have costs, and there is no heuristic"),
            Self::AStarForRepeats => (AStar.info(), "there is a heuristic, and many paths meet"),
            Self::IdaForMemory => (Ida.info(), "`astar` ran out of memory"),
            Self::BfsToExplore => (Bfs.info(), "it explores in memory"),
        };
        Delegate { engine, because }
    }
}

impl Auto {
    /// The engine that a solve would begin with.
    pub(crate) fn first_choice<P: Puzzle>(puzzle: &P, heuristic: HeuristicChoice) -> Delegate {
        Choice::first(puzzle, heuristic).explained()
    }
}

impl Engine for Auto {
    fn info(&self) -> EngineInfo {
        let summary = "Chooses from what the puzzle offers: the least cost";
        let mut info = EngineInfo::new("auto", summary)
            .using_heuristic()
            .exploring();
        info.chooses = true;
        info
    }

    fn solve<P: Puzzle>(&self, run: &Run<'_, P>) -> Result<Finding<P::State>, Halt> {
        let mut choice = Choice::first(run.puzzle(), run.heuristic_choice());
        loop {
            run.hand_over(choice.explained());
            choice = match choice {
                Choice::Ida => match Ida::solve_if_tree_like(run)? {
                    Some(finding) => return Ok(finding),
                    None => Choice::AStarForRepeats,
                },
                Choice::AStarForRepeats => match AStar.solve(run) {
                    Err(Halt::Stopped(StopReason::Memory)) => Choice::IdaForMemory,
                    result => return result,
                },
                Choice::IdaForMemory => return Ida.solve(run),
                Choice::Bidirectional => return Bidirectional.solve(run),
                Choice::Bfs | Choice::BfsToExplore => return Bfs.solve(run),
                Choice::Dijkstra => return AStar.solve(run),
            };
        }
    }

    fn explore<P: Puzzle>(
        &self,
        run: &Run<'_, P>,
        census: &mut Census<P::State>,
    ) -> Result<(), Halt> {
        run.hand_over(Choice::BfsToExplore.explained());
        Bfs.explore(run, census)
    }
}
