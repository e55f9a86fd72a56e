//! Walking every path of the graph of optimal solutions, depth first.

use std::fmt;

use super::graph::{Edge, Graph, ROOT, mark};
use crate::puzzle::{Cost, Puzzle, transitions};
use crate::run::{Budget, Report, Solution, StopReason};
use crate::store::{Id, hash_of};

/// The optimal solutions, one at a time. If a limit ends the list early, the last item says so.
pub struct Listing<'a, P: Puzzle> {
    puzzle: &'a P,
    starts: &'a [P::State],
    report: &'a Report<P>,
    graph: Option<&'a Graph>,
    budget: Budget,
    /// For the root and each of `states`, the steps not yet taken, last first.
    untried: Vec<Vec<Step<P>>>,
    has_begun: bool,
    states: Vec<P::State>,
    moves: Vec<P::Move>,
}

/// A move as it was really played, or a start.
struct Step<P: Puzzle> {
    played: Option<P::Move>,
    state: P::State,
    /// Of the whole path so far.
    cost: Cost,
    node: Id,
}

/// Why a [`Listing`] ended before its last solution.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the list of solutions is cut short ({reason})")]
#[non_exhaustive]
pub struct Unlisted {
    /// The limit that was reached.
    pub reason: StopReason,
}

impl<'a, P: Puzzle> Listing<'a, P> {
    pub(super) fn new(
        puzzle: &'a P,
        starts: &'a [P::State],
        report: &'a Report<P>,
        graph: Option<&'a Graph>,
        budget: Budget,
    ) -> Self {
        Self {
            puzzle,
            starts,
            report,
            graph,
            budget,
            untried: vec![Vec::new()],
            has_begun: false,
            states: Vec::new(),
            moves: Vec::new(),
        }
    }

    fn advance(&mut self) -> Result<Option<Solution<P>>, StopReason> {
        self.report.stop_reason().map_or(Ok(()), Err)?;
        let Some(graph) = self.graph else {
            return Ok(None);
        };
        if !std::mem::replace(&mut self.has_begun, true) {
            self.untried[0] = self.steps(graph.edges_from(ROOT), 0)?;
        }
        while let Some(steps) = self.untried.last_mut() {
            let Some(step) = steps.pop() else {
                self.untried.pop();
                self.states.pop();
                self.moves.pop();
                continue;
            };
            self.moves.extend(step.played);
            self.states.push(step.state);
            self.untried
                .push(self.steps(graph.edges_from(step.node), step.cost)?);
            if graph.is_goal(step.node) {
                self.budget.poll()?;
                let (states, moves) = (self.states.clone(), self.moves.clone());
                return Ok(Some(Solution::played(states, moves, step.cost)));
            }
        }
        Ok(None)
    }

    /// Plays the edges from the last of the states, which costs `cost`.
    fn steps(&self, edges: &[Edge], cost: Cost) -> Result<Vec<Step<P>>, StopReason> {
        let mut offered = Vec::new();
        let mut offer = |played, state, cost| {
            offered.push(Some(Step {
                played,
                state,
                cost,
                node: ROOT,
            }))
        };
        match self.states.last() {
            None => self
                .starts
                .iter()
                .for_each(|start| offer(None, start.clone(), 0)),
            Some(state) => {
                for step in transitions(self.puzzle, state) {
                    offer(Some(step.played), step.next, cost + step.cost);
                }
            }
        }
        let mark_of = |step: &Step<P>| mark(hash_of(&step.state), step.cost);
        let mut steps = Vec::new();
        for edge in edges.iter().rev() {
            let fits = |place: usize| matches!(offered.get(place), Some(Some(step)) if mark_of(step) == edge.mark);
            let step = place_of(edge, offered.len(), &fits).and_then(|place| offered[place].take());
            // Only a puzzle that offers other moves the second time can lose one.
            steps.push(Step {
                node: edge.to,
                ..step.ok_or(StopReason::Incomplete)?
            });
        }
        Ok(steps)
    }
}

/// The search expanded an equal state, which may offer its moves in another order.
fn place_of(edge: &Edge, choices: usize, fits: &dyn Fn(usize) -> bool) -> Option<usize> {
    let mut places = [edge.choice as usize].into_iter().chain(0..choices);
    places.find(|&place| fits(place))
}

impl<P: Puzzle> Iterator for Listing<'_, P> {
    type Item = Result<Solution<P>, Unlisted>;

    fn next(&mut self) -> Option<Self::Item> {
        self.untried.first()?;
        let next = self.advance().map_err(|reason| {
            self.untried.clear();
            Unlisted { reason }
        });
        next.transpose()
    }
}

impl<P: Puzzle> fmt::Debug for Listing<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Listing").finish_non_exhaustive()
    }
}
