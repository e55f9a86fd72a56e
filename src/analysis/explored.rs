//! The part of a space that holds every solution below some cost, in which solutions are counted
//! and listed.
//!
//! It is what A* has expanded, with the moves kept. A solution that leaves it must pass through an
//! open state, and so costs at least the least priority of those.

use std::sync::Mutex;

use super::graph::{Dijkstra, Graph};
use super::space::{Space, Step, space_of};
use crate::puzzle::{Cost, Heuristic, Puzzle};
use crate::run::{Budget, Engine, EngineInfo, Error, Finding, Halt, Meter, Report, Run};
use crate::run::{StopReason, SymmetryChoice, lock};
use crate::search::{Search, Starts};
use crate::store::{Id, LeasedVec};

/// Which solutions are wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wanted {
    /// Only the cheapest ways into a state are kept, and a free move may go on past a goal.
    Optimal,
    /// Every move is kept, and no edge ever changes. A path ends at its first goal.
    All,
}

pub(super) struct Explored<'a, S: ?Sized> {
    pub space: &'a S,
    pub budget: &'a Budget,
    pub graph: Graph<'a>,
    pub tree: Dijkstra<'a>,
    /// For each edge, the place of its move among those that the puzzle offered.
    pub places: LeasedVec<'a, u32>,
    /// The first nodes are the starts. This has the place and the temporary state of each.
    pub starts: Vec<(usize, Id)>,
    /// In ascending order.
    pub goals: LeasedVec<'a, Id>,
    /// The least cost of a goal so far, or the highest number.
    pub cheapest: Cost,
    /// The depth limit, as a cost.
    pub dearest: Cost,
    wanted: Wanted,
    estimate: &'a dyn Fn(Id) -> Cost,
}

impl<'a, S: Space + ?Sized> Explored<'a, S> {
    fn new(
        space: &'a S,
        starts: Vec<Id>,
        estimate: &'a dyn Fn(Id) -> Cost,
        wanted: Wanted,
        budget: &'a Budget,
    ) -> Result<Self, StopReason> {
        let mut explored = Self {
            space,
            budget,
            graph: Graph::new(budget),
            tree: Dijkstra::new(budget),
            places: LeasedVec::new(budget),
            starts: Vec::new(),
            goals: LeasedVec::new(budget),
            cheapest: Cost::MAX,
            dearest: budget.depth_limit().map_or(Cost::MAX, |it| it as Cost),
            wanted,
            estimate,
        };
        for (place, start) in starts.into_iter().enumerate() {
            explored.reach(start, 0, None)?;
            // A start that is listed twice makes no second solution.
            if space.len() > explored.starts.len() {
                explored.starts.push((place, start));
            }
        }
        Ok(explored)
    }

    pub fn is_goal(&self, node: Id) -> bool {
        self.goals.binary_search(&node).is_ok()
    }

    /// The least cost of `node` so far.
    pub fn cost(&self, node: Id) -> Cost {
        self.tree.cost(node).unwrap_or(Cost::MAX)
    }

    /// Expands an open state whose priority is at most `most`, if there is one. Returns the least
    /// cost at which one of its moves reaches a goal, or the highest number.
    pub fn expand_next(
        &mut self,
        most: Cost,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Cost>, StopReason> {
        while let Some((bound, node)) = self.tree.pop(most)? {
            self.budget.raise_lower_bound(bound.min(self.cheapest));
            let passes_goals = || self.wanted == Wanted::Optimal && self.space.facts().has_costs;
            if self.is_goal(node) && !passes_goals() {
                continue;
            }
            meter.expand()?;
            let mark = self.space.mark();
            let steps = self.space.steps(node);
            meter.generate(steps.len() as u64);
            let to_a_goal = self.expand(node, &steps)?;
            self.space.release(mark);
            self.budget.record_stored(self.space.len() as u64);
            return Ok(Some(to_a_goal));
        }
        Ok(None)
    }

    fn expand(&mut self, node: Id, steps: &[Step]) -> Result<Cost, StopReason> {
        // An inconsistent estimate may bring a state back, at a lower cost.
        let adds_edges = self.wanted == Wanted::Optimal || !self.graph.is_expanded(node);
        if adds_edges {
            self.graph.begin_expansion(node);
        }
        steps.iter().for_each(|step| self.space.prefetch(step.to));
        let mut to_a_goal = Cost::MAX;
        for (place, step) in steps.iter().enumerate() {
            let cost = self.cost(node) + step.cost;
            let edge = adds_edges.then_some(self.places.len());
            let Some(to) = self.reach(step.to, cost, edge)? else {
                continue;
            };
            if adds_edges && !self.repeats(node, to, step, steps) {
                self.graph.add_edge(node, to, step.cost)?;
                self.places.push(place as u32)?;
            }
            if self.is_goal(to) {
                to_a_goal = to_a_goal.min(cost);
            }
        }
        Ok(to_a_goal)
    }

    /// Opens `state` if `cost` is its least so far. Returns its node, unless no wanted solution can
    /// come this way.
    fn reach(
        &mut self,
        state: Id,
        cost: Cost,
        edge: Option<usize>,
    ) -> Result<Option<Id>, StopReason> {
        let wants_all = self.wanted == Wanted::All;
        let known = match wants_all {
            true => Some(self.number(state)?),
            false => self.space.find(state),
        };
        if let Some(node) = known.filter(|&node| self.cost(node) <= cost) {
            return Ok((wants_all || self.cost(node) == cost).then_some(node));
        }
        let is_too_dear = |total| known.is_none() && total > self.cheapest;
        if is_too_dear(cost) {
            return Ok(None);
        }
        let estimate = (self.estimate)(state);
        if is_too_dear(cost.saturating_add(estimate)) || self.space.is_dead_end(state) {
            return Ok(None);
        }
        let node = known.map_or_else(|| self.number(state), Ok)?;
        if self.is_goal(node) {
            self.cheapest = self.cheapest.min(cost);
        }
        self.tree.reach(node, cost, edge, estimate)?;
        Ok(Some(node))
    }

    fn number(&mut self, state: Id) -> Result<Id, StopReason> {
        let node = self.space.number(state)?;
        if node as usize == self.graph.len() {
            self.graph.grow_to(node as usize + 1)?;
            if self.space.is_goal(state) {
                self.goals.push(node)?;
            }
        }
        Ok(node)
    }

    /// Whether `step` was offered before among the `steps` of `from`, and so makes no more solutions.
    fn repeats(&self, from: Id, to: Id, step: &Step, steps: &[Step]) -> bool {
        let own = self.graph.outgoing(from);
        let parallel = self.graph.incoming(to).take_while(|it| own.contains(it));
        let mut rivals = parallel.map(|edge| steps[self.places[edge] as usize]);
        rivals.any(|it| it.cost == step.cost && self.space.is_same_move(it.played, step.played))
    }
}

/// Explores as far as it needs, and returns the states of a cheapest solution if there is one.
type Work<'a> = dyn FnMut(Explored<'_, dyn Space + '_>) -> Cheapest + Send + 'a;

pub(super) type Cheapest = Result<Option<Vec<Id>>, StopReason>;

/// Does `work` for each search from `starts`. It runs as an engine, and so gets its heuristic and
/// its limits as any other does, which may take several tries.
pub(super) fn explore<P: Puzzle>(
    search: &Search,
    puzzle: &P,
    starts: &Starts<'_, P>,
    wanted: Wanted,
    work: &mut Work<'_>,
) -> Result<Vec<Report<P>>, Error> {
    // Solutions that mirror each other are all wanted.
    let search = search.clone().symmetry(SymmetryChoice::Off);
    let work = Mutex::new(work as &mut Work<'_>);
    search.solve_from(puzzle, starts, &Explorer { wanted, work })
}

struct Explorer<'a> {
    wanted: Wanted,
    work: Mutex<&'a mut Work<'a>>,
}

impl Engine for Explorer<'_> {
    fn info(&self) -> EngineInfo {
        let info = match self.wanted {
            Wanted::Optimal => EngineInfo::new("count", "Finds every optimal solution"),
            Wanted::All => EngineInfo::new("yen", "Finds the next-best solutions"),
        };
        info.using_heuristic().finding_several()
    }

    fn solve<P: Puzzle>(&self, run: &Run<'_, P>) -> Result<Finding<P::State>, Halt> {
        let budget = run.budget();
        let space = space_of(run.puzzle(), run.puzzle().compact(), budget);
        let heuristic = run.heuristic();
        let estimate = |state| heuristic.estimate(&space.state(state));
        let starts = space.push_all(run.starts().to_vec());
        let explored = Explored::new(&space as &dyn Space, starts, &estimate, self.wanted, budget)?;
        let Some(cheapest) = lock(&self.work)(explored)? else {
            return Ok(Finding::Exhausted);
        };
        let states = cheapest.into_iter().map(|id| space.state(id).clone());
        Ok(Finding::Optimal(states.collect()))
    }
}
