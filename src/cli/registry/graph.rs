//! Walking a small space whole, for `explore --dot`.

use crate::cli::records::{DrawnState, StateGraph};
use crate::plugin::Presentation;
use crate::puzzle::transitions;
use crate::run::StopReason;
use crate::search::Search;
use crate::store::{Id, StateSet};

pub fn walk<P: Presentation>(
    puzzle: &P,
    starts: &[P::State],
    search: &Search,
    most: [usize; 2],
) -> Result<Option<StateGraph>, StopReason> {
    let budget = search.budget();
    let (mut seen, mut graph) = (StateSet::new(&budget), StateGraph::default());
    let add = |state: &P::State, depth, seen: &mut StateSet<_>, graph: &mut StateGraph| {
        budget.poll()?;
        if seen.insert(state.clone(), ())? {
            let (drawing, is_goal) = (puzzle.draw(state), puzzle.is_goal(state));
            graph.states.push(DrawnState {
                drawing,
                depth,
                is_goal,
            });
        }
        Ok(graph.states.len() <= most[0])
    };
    for start in starts {
        if !add(start, 0, &mut seen, &mut graph)? {
            return Ok(None);
        }
    }
    let mut from = 0;
    while from < seen.len() {
        let (state, depth) = (seen.state(from as Id).clone(), graph.states[from].depth + 1);
        let is_within = budget.depth_limit().is_none_or(|limit| depth <= limit);
        for step in transitions(puzzle, &state) {
            if is_within && !add(&step.next, depth, &mut seen, &mut graph)? {
                return Ok(None);
            }
            if let Some(to) = seen.number_of(&step.next) {
                let name = puzzle.write_move(&state, &step.played);
                graph.moves.push((from, name, to as usize));
            }
        }
        if graph.moves.len() > most[1] {
            return Ok(None);
        }
        from += 1;
    }
    Ok(Some(graph))
}
