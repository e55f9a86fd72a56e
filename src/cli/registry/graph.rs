//! Walking a small space whole, for `explore --dot`.

use crate::analysis::space::{Move, Space, space_of};
use crate::cli::records::{DrawnState, StateGraph};
use crate::plugin::Presentation;
use crate::run::{Budget, Halt, Lease, StopReason};
use crate::search::Search;
use crate::store::Id;

/// Draws each state and names each move, unless there are more than the `most` of either.
pub fn walk<P: Presentation>(
    puzzle: &P,
    starts: &[P::State],
    search: &Search,
    most: [usize; 2],
) -> Result<Option<StateGraph>, Halt> {
    let budget = search.budget();
    let space = space_of(puzzle, &budget);
    let walk = Walk {
        space: &space,
        draw: &|state| puzzle.draw(&space.state(state)),
        write_move: &|state, played| puzzle.write_move(&space.state(state), &space.played(played)),
        budget: &budget,
        text_lease: budget.lease(),
        graph: StateGraph::default(),
    };
    let graph = walk.breadth_first(&space.push_all(starts.to_vec()), most);
    budget.ask_for_fault(puzzle)?;
    Ok(graph?)
}

struct Walk<'a> {
    space: &'a dyn Space,
    draw: &'a dyn Fn(Id) -> String,
    write_move: &'a dyn Fn(Id, Move) -> String,
    budget: &'a Budget,
    text_lease: Lease<'a>,
    graph: StateGraph,
}

impl Walk<'_> {
    fn breadth_first(
        mut self,
        starts: &[Id],
        [most_states, most_moves]: [usize; 2],
    ) -> Result<Option<StateGraph>, StopReason> {
        for &start in starts {
            self.add(start, 0)?;
            if self.graph.states.len() > most_states {
                return Ok(None);
            }
        }
        let mut meter = self.budget.meter();
        let mut from = 0;
        while let Some(state) = self.graph.states.get(from) {
            let depth = state.depth + 1;
            let is_within = self.budget.depth_limit().is_none_or(|limit| depth <= limit);
            meter.expand()?;
            self.space.release_all();
            for step in self.space.steps(from as Id) {
                if is_within {
                    self.add(step.to, depth)?;
                }
                if let Some(to) = self.space.find(step.to) {
                    let name = (self.write_move)(from as Id, step.played);
                    self.charge_for(&name)?;
                    self.graph.moves.push((from, name, to as usize));
                }
                if self.graph.states.len() > most_states || self.graph.moves.len() > most_moves {
                    return Ok(None);
                }
            }
            from += 1;
        }
        Ok(Some(self.graph))
    }

    /// Numbers and draws `state`, if it is new.
    fn add(&mut self, state: Id, depth: usize) -> Result<(), StopReason> {
        if self.space.number(state)? as usize == self.graph.states.len() {
            let drawing = (self.draw)(state);
            self.charge_for(&drawing)?;
            self.graph.states.push(DrawnState {
                drawing,
                depth,
                is_goal: self.space.is_goal(state),
            });
        }
        Ok(())
    }

    /// Making text can be slow, and the file will hold a second copy of it.
    fn charge_for(&mut self, text: &str) -> Result<(), StopReason> {
        let bytes = self.text_lease.bytes() + 2 * text.len() as u64;
        self.text_lease.resize(bytes)?;
        self.budget.poll()
    }
}
