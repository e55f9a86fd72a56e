//! Shortening a solution by searching the states around it (Nakhost and Müller, 2010).

use crate::puzzle::{Cost, Puzzle, list_transitions};
use crate::run::{Run, StopReason};
use crate::store::{BucketQueue, Id, LeasedVec, StateSet};

/// The cheapest path among the states that `expansions` find around `path`, nearest first.
pub(super) fn shorten<P: Puzzle>(
    run: &Run<'_, P>,
    path: &[P::State],
    expansions: u64,
) -> Result<Option<Vec<P::State>>, StopReason> {
    let (puzzle, budget) = (run.puzzle(), run.budget());
    let (mut meter, mut steps) = (budget.meter(), Vec::new());
    let mut list_steps = |state: &P::State, steps: &mut Vec<_>| {
        meter.expand()?;
        list_transitions(puzzle, state, steps);
        meter.generate(steps.len() as u64);
        Ok(())
    };

    let mut around = StateSet::new(budget);
    for state in path {
        around.insert(state.clone(), ())?;
    }
    let mut expanded = 0;
    while expanded < around.len() && (around.len() as u64) < expansions {
        list_steps(around.state(expanded as Id), &mut steps)?;
        expanded += 1;
        for step in steps.drain(..) {
            if around.number_of(&step.next).is_none() && !puzzle.is_dead_end(&step.next) {
                around.insert(step.next, ())?;
            }
        }
    }
    budget.record_stored(around.len() as u64);

    // Each state's cost and parent.
    let mut ways = LeasedVec::<(Cost, Id)>::new(budget);
    ways.resize(around.len(), (Cost::MAX, 0))?;
    ways[0].0 = 0;
    let mut open = BucketQueue::<Cost>::new(budget);
    open.push(0, 0)?;
    while let Some((cost, mut id)) = open.pop() {
        if cost > ways[id as usize].0 {
            continue;
        }
        if puzzle.is_goal(around.state(id)) {
            let mut path = vec![around.state(id).clone()];
            while id != 0 {
                id = ways[id as usize].1;
                path.push(around.state(id).clone());
            }
            path.reverse();
            return Ok(Some(path));
        }
        list_steps(around.state(id), &mut steps)?;
        for step in &steps {
            if let Some(near) = around.number_of(&step.next)
                && cost + step.cost < ways[near as usize].0
            {
                ways[near as usize] = (cost + step.cost, id);
                open.push(cost + step.cost, near)?;
            }
        }
    }
    Ok(None)
}
