//! What the ways of sampling share: the request, what is left of it, and proofs by solving.

use std::collections::VecDeque;

use super::solver::Solver;
use crate::analysis::graph::Direction;
use crate::analysis::space::{Facts, Space};
use crate::puzzle::Cost;
use crate::run::{Budget, Error, Halt, Lease, StopReason, Task};
use crate::search::Search;
use crate::store::Id;

/// Distinct starts of one least cost.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sample<T> {
    /// The least cost of solving each.
    pub depth: Cost,
    /// The starts, in random order.
    pub starts: Vec<T>,
    /// How many states lie at this depth, each of which was equally likely to be chosen. It is
    /// `None` if they were too many to count, so that random walks found the starts.
    pub population: Option<u64>,
}

#[derive(Clone, Debug)]
pub(super) struct Request {
    /// Shallowest first, or `None` for the greatest that there is.
    pub depths: Option<Vec<Cost>>,
    pub instances: usize,
    pub seed: u64,
    pub unique: bool,
    pub only_reachable: bool,
    pub search: Search,
}

/// Stores a state as the caller wants it, and says how many bytes that took.
pub(super) type Store<'a> = dyn FnMut(Id) -> usize + 'a;

pub(super) struct Generator<'a> {
    pub request: &'a Request,
    pub space: &'a dyn Space,
    pub solver: &'a dyn Solver,
    pub facts: Facts,
    pub direction: Direction,
    pub budget: &'a Budget,
    /// The depths that have no sample yet.
    pub pending: VecDeque<Cost>,
    pub deepest: Option<Cost>,
    /// Whether a stop now would leave a sample short of starts that exist.
    pub is_choosing: bool,
    /// These only count their starts, which went to `store`.
    pub samples: Vec<Sample<()>>,
    store: &'a mut Store<'a>,
    stored: Lease<'a>,
}

/// The most memory that is spent on counting unless the user allows more, since filling all of a
/// large machine would take far longer than walking does.
const USUAL_ROOM: u64 = 1 << 30;

impl<'a> Generator<'a> {
    pub fn new(
        request: &'a Request,
        space: &'a dyn Space,
        solver: &'a dyn Solver,
        store: &'a mut Store<'a>,
        budget: &'a Budget,
    ) -> Self {
        let facts = space.facts();
        Self {
            request,
            space,
            solver,
            facts,
            direction: match facts.has_backward && !request.only_reachable {
                true => Direction::Backwards,
                false => Direction::Forwards,
            },
            budget,
            pending: request.depths.iter().flatten().copied().collect(),
            deepest: None,
            is_choosing: false,
            samples: Vec::new(),
            store,
            stored: budget.lease(),
        }
    }

    pub fn wants_hardest(&self) -> bool {
        self.request.depths.is_none()
    }

    /// The memory to count states in. It is rounded, so that the way of sampling does not depend on
    /// what else the process holds.
    pub fn room(&self) -> u64 {
        let limit = self.budget.memory_limit().max(1);
        let room = self
            .request
            .search
            .limits
            .memory
            .map_or(USUAL_ROOM, |_| limit);
        1 << room.min(limit).ilog2()
    }

    /// Each depth has random numbers of its own.
    pub fn seed_for(&self, depth: Cost) -> u64 {
        xxhash_rust::xxh3::xxh3_64_with_seed(&depth.to_le_bytes(), self.request.seed)
    }

    /// Empties the space, and numbers the states to begin from: the starts or the goals.
    pub fn number_origins(&self) -> Result<(), StopReason> {
        let space = self.space;
        let number = |state| space.number(state).and_then(|_| self.budget.poll());
        space.clear();
        if self.direction == Direction::Forwards {
            return space.starts().into_iter().try_for_each(number);
        }
        for goal in space.goals() {
            number(goal)?;
            space.release_all();
        }
        Ok(())
    }

    /// The temporary states that are one move farther from the origins than the numbered `state`,
    /// each with the cost of that move. A dead end has no moves.
    pub fn neighbours(&self, state: Id) -> Result<Vec<(Id, Cost)>, Error> {
        let space = self.space;
        space.release_all();
        if self.direction == Direction::Backwards {
            let with_cost = |earlier| Ok((earlier, self.cost_between(earlier, state)?));
            return space
                .predecessors(state)
                .into_iter()
                .map(with_cost)
                .collect();
        }
        if space.is_dead_end(state) {
            return Ok(Vec::new());
        }
        let steps = space.steps(state).into_iter();
        Ok(steps.map(|step| (step.to, step.cost)).collect())
    }

    fn cost_between(&self, from: Id, to: Id) -> Result<Cost, Error> {
        if !self.facts.has_costs {
            return Ok(1);
        }
        let space = self.space;
        let mark = space.mark();
        let steps = space.steps(from).into_iter();
        let joining = steps.filter(|step| space.are_equal(step.to, to));
        let least = joining.map(|step| step.cost).min();
        space.release(mark);
        least.ok_or_else(|| {
            let [to, from] = [to, from].map(|state| space.describe(state));
            Error::broken_contract(format!("no move leads to {to} from its predecessor {from}"))
        })
    }

    /// Begins the sample of the first pending depth, or of the greatest.
    pub fn open_sample(&mut self, depth: Cost, population: Option<u64>) {
        self.pending.pop_front();
        self.is_choosing = population != Some(0);
        self.samples.push(Sample {
            depth,
            starts: Vec::new(),
            population,
        });
    }

    /// Gives each pending depth an empty sample, once no state is left to lie there.
    pub fn close_pending(&mut self) {
        while let Some(&depth) = self.pending.front() {
            self.open_sample(depth, Some(0));
        }
    }

    pub fn is_sample_full(&self) -> bool {
        let is_full = |sample: &Sample<()>| sample.starts.len() == self.request.instances;
        self.samples.last().is_none_or(is_full)
    }

    /// Adds `state` to the newest sample. A config can be far larger than its state and slow to
    /// write, so the limits cover this too.
    pub fn keep(&mut self, state: Id) -> Result<(), StopReason> {
        self.budget.poll()?;
        let bytes = (self.store)(state) as u64;
        self.stored.resize(self.stored.bytes() + bytes)?;
        if let Some(sample) = self.samples.last_mut() {
            sample.starts.push(());
        }
        Ok(())
    }

    /// Makes sure of a depth that was measured back from so many `goals`.
    ///
    /// The way back may leave out states that the puzzle's own start never reaches, and so make a
    /// depth seem greater. Only where all moves can be undone from a single goal is it surely whole.
    pub fn confirm(&self, state: Id, depth: Cost, goals: u64) -> Result<(), Halt> {
        let is_sure =
            self.direction == Direction::Forwards || (self.facts.is_reversible && goals == 1);
        if is_sure || self.solve(state, false)?.0 == Some(depth) {
            return Ok(());
        }
        Err(Halt::Failed(Error::unsupported(
            "this puzzle's goals and predecessors do not give the true depth of every state; \
             its plug-in can generate `among_reachable`",
        )))
    }

    /// The least cost from `state`, and, if it `counts`, whether only one solution has that cost.
    pub fn solve(&self, state: Id, counts: bool) -> Result<(Option<Cost>, bool), Halt> {
        let budget = self.budget;
        let task = self.samples.last().map(|sample| Task {
            label: format!("starts at depth {}", sample.depth),
            done: sample.starts.len() as u64,
            total: self.request.instances as u64,
        });
        budget.show_task(
            task.as_ref()
                .map(|it| (it.label.as_str(), it.done, it.total)),
        );
        let polled = budget.poll();
        budget.show_task(None);
        polled?;

        let mut search = self.request.search.clone();
        let limits = &mut search.limits;
        limits.time = budget.time_left();
        limits.nodes = limits.nodes.map(|_| budget.nodes_left());
        limits.memory = limits.memory.map(|_| budget.spare_bytes());
        if let (Some(show), Some(task)) = (search.observers.progress.take(), task) {
            let before = budget.stats().elapsed;
            search = search.on_progress(move |progress| {
                let mut progress = progress.clone();
                progress.stats.elapsed += before;
                progress.task.get_or_insert_with(|| task.clone());
                show(&progress);
            });
        }
        let proof = self.solver.solve(state, &search, counts)?;
        budget.add_peer_work(proof.stats.expanded, proof.stats.generated, 0);
        Ok((proof.depth?, proof.is_unique))
    }
}
