//! What the ways of sampling share: the request, what is left of it, and proofs by solving.

use std::collections::VecDeque;

use super::solver::Solver;
use crate::analysis::space::{Space, cost_between};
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

/// What to generate. One value serves any number of puzzles.
#[derive(Clone, Debug)]
#[must_use]
pub struct Generate {
    /// Shallowest first, or `None` for the greatest that there is.
    depths: Option<Vec<Cost>>,
    pub(super) instances: usize,
    seed: u64,
    pub(super) unique: bool,
    only_reachable: bool,
    pub(super) search: Search,
}

impl Generate {
    /// One start at each of `depths`. The time, memory and node limits of `search` cover all the
    /// work together, and its depth limit plays no part.
    pub fn at_depths(search: &Search, depths: impl IntoIterator<Item = Cost>) -> Self {
        let mut depths = Vec::from_iter(depths);
        depths.sort_unstable();
        depths.dedup();
        Self {
            depths: Some(depths),
            ..Self::hardest(search)
        }
    }

    /// One of the starts that are farthest from a goal. Finding them visits every state.
    pub fn hardest(search: &Search) -> Self {
        let mut search = search.clone();
        search.limits.depth = None;
        Self {
            depths: None,
            instances: 1,
            seed: 0,
            unique: false,
            only_reachable: false,
            search,
        }
    }

    /// Asks for this many distinct starts at each depth.
    pub fn instances(mut self, count: usize) -> Self {
        self.instances = count;
        self
    }

    /// Chooses other starts. The same seed gives the same ones on any number of threads.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Whether to keep only the starts that have exactly one optimal solution.
    pub fn unique(mut self, only_unique: bool) -> Self {
        self.unique = only_unique;
        self
    }

    /// Chooses among the states that the puzzle's own starts can reach, in place of all that can
    /// reach a goal. A puzzle with no [`backward`](crate::Puzzle::backward) is always treated so.
    pub fn among_reachable(mut self) -> Self {
        self.only_reachable = true;
        self
    }
}

/// Gives what to keep of a start, and how many bytes that holds on the heap.
pub(super) type Convert<'a, T> = &'a dyn Fn(Id) -> (T, usize);

pub(super) struct Generator<'a, S: ?Sized, T> {
    pub request: &'a Generate,
    pub space: &'a S,
    /// Whether it begins at the goals, and not at the starts.
    pub is_backwards: bool,
    pub budget: &'a Budget,
    /// The depths that have no sample yet.
    pub pending: VecDeque<Cost>,
    pub deepest: Option<Cost>,
    /// Whether a stop now would leave a sample short of starts that exist.
    pub is_choosing: bool,
    pub samples: Vec<Sample<T>>,
    convert: Convert<'a, T>,
    stored: Lease<'a>,
}

/// The most memory that is spent on counting unless the user allows more, since filling all of a
/// large machine would take far longer than walking does.
const USUAL_ROOM: u64 = 1 << 30;

impl<'a, S: Solver + ?Sized, T> Generator<'a, S, T> {
    pub fn new(
        request: &'a Generate,
        space: &'a S,
        convert: Convert<'a, T>,
        budget: &'a Budget,
    ) -> Self {
        Self {
            request,
            space,
            is_backwards: space.facts().has_backward && !request.only_reachable,
            budget,
            pending: request.depths.iter().flatten().copied().collect(),
            deepest: None,
            is_choosing: false,
            samples: Vec::new(),
            convert,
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
        let allowed = self.request.search.limits.memory;
        let room = allowed.map_or(USUAL_ROOM, |_| limit);
        1 << room.min(limit).ilog2()
    }

    /// Each depth has random numbers of its own.
    pub fn seed_for(&self, depth: Cost) -> u64 {
        xxhash_rust::xxh3::xxh3_64_with_seed(&depth.to_le_bytes(), self.request.seed)
    }

    /// Empties the space, and numbers the states to begin from: the starts or the goals.
    pub fn number_origins(&self) -> Result<(), StopReason> {
        let space = self.space;
        space.clear();
        let origins = match self.is_backwards {
            true => space.goals(),
            false => Box::new(space.starts().into_iter()),
        };
        let mark = space.mark();
        for origin in origins {
            space.number(origin)?;
            space.release(mark);
            self.budget.poll()?;
        }
        Ok(())
    }

    /// Begins the sample of the first pending depth, or of the greatest.
    pub fn open_sample(&mut self, depth: Cost, population: Option<u64>) {
        self.pending.pop_front();
        self.samples.push(Sample {
            depth,
            starts: Vec::new(),
            population,
        });
    }

    pub fn is_sample_full(&self) -> bool {
        let is_full = |sample: &Sample<T>| sample.starts.len() == self.request.instances;
        self.samples.last().is_none_or(is_full)
    }

    /// Adds `state` to the newest sample. A config can be far larger than its state and slow to
    /// write, so the limits cover this too.
    pub fn keep(&mut self, state: Id) -> Result<(), StopReason> {
        self.budget.poll()?;
        let (start, heap_bytes) = (self.convert)(state);
        let bytes = (size_of::<T>() + heap_bytes) as u64;
        self.stored.resize(self.stored.bytes() + bytes)?;
        if let Some(sample) = self.samples.last_mut() {
            sample.starts.push(start);
        }
        Ok(())
    }

    /// Makes sure of a depth that was measured back from so many `goals`.
    ///
    /// The way back may leave out states that the puzzle's own start never reaches, and so make a
    /// depth seem greater. Only where all moves can be undone from a single goal is it surely whole.
    pub fn confirm(&self, state: Id, depth: Cost, goals: u64) -> Result<(), Halt> {
        let is_whole = self.space.facts().is_reversible && goals == 1;
        if !self.is_backwards || is_whole || self.solve(state, false)?.0 == Some(depth) {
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
        budget.show_task(task.as_ref().map(|it| (&*it.label, it.done, it.total)));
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
        let (result, is_unique) = self.space.solve(state, &search, counts)?;
        budget.add_peer_work(result.stats.expanded, result.stats.generated, 0);
        result.stop_reason().map_or(Ok(()), Err)?;
        Ok((result.cost, is_unique))
    }
}

/// The predecessors of the numbered `state`, as temporary states, each with the cost of its move.
pub(super) fn ways_into(
    space: &(impl Space + ?Sized),
    state: Id,
) -> Result<Vec<(Id, Cost)>, Error> {
    space.release_all();
    let has_costs = space.facts().has_costs;
    let with_cost = |earlier| {
        let cost = match has_costs {
            true => cost_between(space, earlier, state),
            false => Some(1),
        };
        cost.map(|cost| (earlier, cost)).ok_or_else(|| {
            let [to, from] = [state, earlier].map(|it| space.describe(it));
            Error::broken_contract(format!("no move leads to {to} from its predecessor {from}"))
        })
    };
    let earlier = space.predecessors(state);
    earlier.into_iter().map(with_cost).collect()
}
