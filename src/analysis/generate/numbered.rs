//! The only part of generating that knows the puzzle's type, and so is compiled for each one.

use super::sample::Sample;
use super::space::{Layers, Proof, Space, Step, Traits, Way};
use crate::analysis::count::{self, Count};
use crate::engines::Auto;
use crate::layers::{Backwards, Paths, State, Sweep};
use crate::puzzle::{Backward, Cost, Puzzle, Ranking, cost_between, transitions};
use crate::run::{Budget, Error, Halt, Report, StopReason, View};
use crate::search::{Search, Starts};
use crate::store::{Id, StateSet, hash_of};

pub(super) struct NumberedSpace<'a, P: Puzzle> {
    puzzle: &'a P,
    budget: &'a Budget,
    states: StateSet<'a, P::State>,
    /// The neighbours of the state that was expanded last.
    neighbours: Vec<(P::State, Cost)>,
    pub samples: Vec<Sample<P::State>>,
}

impl<'a, P: Puzzle> NumberedSpace<'a, P> {
    pub fn new(puzzle: &'a P, budget: &'a Budget) -> Self {
        Self {
            puzzle,
            budget,
            states: StateSet::new(budget),
            neighbours: Vec::new(),
            samples: Vec::new(),
        }
    }

    fn find_successors(&mut self, state: Id) {
        let state = self.states.state(state);
        if self.puzzle.is_dead_end(state) {
            return;
        }
        let steps = transitions(self.puzzle, state);
        for (place, step) in steps.iter().enumerate() {
            // A move that is offered twice makes no second solution.
            let mut earlier = steps[..place].iter();
            if !earlier.any(|it| it.played == step.played && it.next == step.next) {
                self.neighbours.push((step.next.clone(), step.cost));
            }
        }
    }

    fn find_predecessors(&mut self, state: Id) -> Result<(), Error> {
        let (puzzle, state) = (self.puzzle, self.states.state(state));
        if let Some(backward) = puzzle.backward() {
            backward.predecessors(state, |previous| self.neighbours.push((previous, 1)));
        }
        if puzzle.costs().is_some() {
            for (previous, cost) in &mut self.neighbours {
                *cost = cost_between(puzzle, previous, state).ok_or_else(|| {
                    Error::broken_contract(format!(
                        "no move leads to {state:?} from its predecessor {previous:?}"
                    ))
                })?;
            }
        }
        Ok(())
    }
}

impl<P: Puzzle> Space for NumberedSpace<'_, P> {
    fn traits(&self) -> Traits {
        Traits {
            state_bytes: size_of::<P::State>() as u64,
            has_costs: self.puzzle.costs().is_some(),
            is_reversible: self.puzzle.is_reversible(),
            ranks: self.puzzle.ranking().map(|ranking| ranking.size()),
        }
    }

    fn len(&self) -> usize {
        self.states.len()
    }

    fn clear(&mut self) {
        self.states = StateSet::new(self.budget);
    }

    fn add_origins(&mut self, way: Way) -> Result<(), StopReason> {
        let add = |state| {
            self.states
                .number(state, ())
                .and_then(|_| self.budget.poll())
        };
        match self.puzzle.backward().filter(|_| way == Way::Backwards) {
            Some(backward) => backward.goals().into_iter().try_for_each(add),
            None => self.puzzle.starts().into_iter().try_for_each(add),
        }
    }

    fn add_rank(&mut self, rank: u64) -> Result<Id, StopReason> {
        let ranking = self.puzzle.ranking().ok_or(StopReason::Incomplete)?;
        self.states.number(ranking.unrank(rank), ())
    }

    fn is_goal(&self, state: Id) -> bool {
        self.puzzle.is_goal(self.states.state(state))
    }

    fn expand(&mut self, state: Id, way: Way, steps: &mut Vec<Step>) -> Result<(), Halt> {
        steps.clear();
        match way {
            Way::Forwards => self.find_successors(state),
            Way::Backwards => self.find_predecessors(state)?,
        }
        for (neighbour, _) in &self.neighbours {
            self.states.prefetch_slot(hash_of(neighbour));
        }
        for (neighbour, cost) in self.neighbours.drain(..) {
            steps.push((self.states.number(neighbour, ())?, cost));
        }
        Ok(())
    }

    /// These are the types that `bidirectional` sweeps with, so the sweep is not compiled again.
    fn sweep(&self, work: &mut dyn FnMut(&mut dyn Layers) -> Result<(), Halt>) -> Result<(), Halt> {
        let puzzle = &View {
            puzzle: self.puzzle,
            symmetry: None,
            counts_moves: false,
            keeps_starts: false,
        };
        let (backward, ranking) = (&puzzle.backward(), &puzzle.ranking());
        let (Some(backward), Some(ranks)) = (backward, ranking) else {
            return Err(StopReason::Incomplete.into());
        };
        let graph = Backwards {
            backward,
            is_reversible: puzzle.is_reversible(),
        };
        let goals = &mut backward.goals().into_iter();
        let sweep = Sweep::new(&graph, ranking, goals, Paths::Unwanted, self.budget)?;
        work(&mut (sweep, ranks))
    }

    fn solve(&self, state: Id, search: &Search, counts: bool) -> Result<Proof, Error> {
        let start = std::slice::from_ref(self.states.state(state));
        let proof = |report: &Report<P>, is_unique| Proof {
            depth: report.stop_reason().map_or(Ok(report.cost()), Err),
            is_unique,
            stats: report.stats,
        };
        let starts = Starts {
            others: Some(start),
            separately: false,
        };
        if !counts {
            return Ok(proof(
                &search.solve_from(self.puzzle, &starts, &Auto)?[0],
                false,
            ));
        }
        let all = &count::optimal_solutions_from(search, self.puzzle, &starts)?[0];
        Ok(proof(all.report(), all.count() == Some(Count::from(1))))
    }

    fn open_sample(&mut self, depth: Cost, population: Option<u64>) {
        self.samples.push(Sample {
            depth,
            starts: Vec::new(),
            population,
        });
    }

    fn keep(&mut self, state: Id) {
        if let Some(sample) = self.samples.last_mut() {
            sample.starts.push(self.states.state(state).clone());
        }
    }
}

impl<S: State, R: Ranking<S>> Layers for (Sweep<'_, S>, &R) {
    fn layer_len(&self) -> u64 {
        self.0.layer_len()
    }

    fn is_last(&self) -> Result<bool, StopReason> {
        match self.0.stop_if_deeper() {
            Err(StopReason::Depth) => Ok(false),
            ending => ending.map(|()| true),
        }
    }

    fn each_rank(&self, visit: &mut dyn FnMut(u64)) -> Result<(), StopReason> {
        let never = &mut |state: &S| {
            visit(self.1.rank(state));
            false
        };
        self.0.find_newest(never).map(drop)
    }

    fn advance(&mut self) -> Result<(), Halt> {
        self.0.advance().map(drop)
    }
}
