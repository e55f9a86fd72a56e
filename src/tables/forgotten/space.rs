//! One closure's table, which grows a little at a time.

use super::graph::{BATCH, Graph, Table};
use super::rules::Rules;
use crate::puzzle::{Cost, Puzzle};
use crate::run::{Budget, Error, Halt, StopReason};
use crate::store::{Id, StateSet, hash_of};

pub(super) struct Space<'a, P: Puzzle> {
    budget: &'a Budget,
    states: StateSet<'a, P::State>,
    /// `None` once the table has stopped growing.
    graph: Option<Graph<'a>>,
    pub table: Table<'a>,
    /// Whether a look-up must find the very state. One that is not in the table could share a hash
    /// with one that is further from the goal.
    compares_states: bool,
    /// Whether the goal test has accepted a state that the list lacks, so that there may be others.
    has_unlisted_goal: bool,
    /// How many states have been met.
    pub size: u64,
}

impl<'a, P: Puzzle> Space<'a, P> {
    /// Where moves can be undone, a table grows from the goals. Otherwise it must hold all that the
    /// starts can reach, since any of those may have a short cut to a goal.
    pub fn new(
        rules: &Rules<'a, P>,
        starts: &[P::State],
        budget: &'a Budget,
    ) -> Result<Self, StopReason> {
        let mut states = StateSet::of(rules.puzzle, budget);
        let mut graph = Graph::new(budget);
        if rules.puzzle.is_reversible() {
            for goal in rules.goals.states() {
                graph.reach(states.number(goal.into_owned(), ())?, 0)?;
            }
        } else {
            for start in starts {
                graph.reach(states.number(rules.forget(start), ())?, 0)?;
            }
        }
        Ok(Self {
            budget,
            states,
            graph: Some(graph),
            table: Table::empty(budget),
            compares_states: false,
            has_unlisted_goal: false,
            size: 0,
        })
    }

    pub fn can_grow(&self) -> bool {
        self.graph.is_some()
    }

    /// Expands about `allowance` more states, unless it comes to hold `room` or half the memory
    /// first, and returns how many it did. The search has proved `bound`.
    pub fn grow(
        &mut self,
        rules: &Rules<'a, P>,
        allowance: u64,
        room: u64,
        bound: Cost,
    ) -> Result<u64, Halt> {
        let Some(mut graph) = self.graph.take() else {
            return Ok(0);
        };
        let mut batch = Vec::new();
        let mut expanded = 0;
        let mut is_full = false;
        // A space that has begun to close is nearly done, and worth far more whole.
        let is_allowed = |expanded: u64, graph: &Graph<'_>| {
            expanded < allowance || (graph.is_closing() && expanded / 2 < allowance)
        };
        while is_allowed(expanded, &graph) && !graph.is_whole() && !is_full {
            self.budget.poll()?;
            graph.take(&mut batch, BATCH.min(room as usize / 8 + 1))?;
            self.expand(rules, &mut graph, &batch)?;
            expanded += batch.len() as u64;
            self.size = self.states.len() as u64;
            is_full =
                self.size >= room || !self.budget.has_room_for(self.budget.memory_limit() / 2);
        }
        for goal in rules.goals.states() {
            if let Some(id) = self.states.number_of(&goal) {
                graph.mark_goal(id);
            }
        }
        self.tabulate(rules, &graph, bound)?;
        if is_full && !graph.is_whole() && !rules.puzzle.is_reversible() {
            self.budget.note(
                "a table is too large to finish; if every move can be undone, say so, and it will \
                 be built near the goal",
            );
        }
        if !graph.is_whole() && !is_full {
            self.graph = Some(graph);
        } else if !self.compares_states {
            self.states = StateSet::new(self.budget);
        }
        Ok(expanded)
    }

    fn expand(
        &mut self,
        rules: &Rules<'a, P>,
        graph: &mut Graph<'a>,
        batch: &[Id],
    ) -> Result<(), Halt> {
        let mut moves = Vec::with_capacity(8 * BATCH);
        let mut parents = Vec::with_capacity(8 * BATCH);
        batch.iter().for_each(|&id| self.states.prefetch_entry(id));
        for &id in batch {
            let state = self.states.state(id);
            let is_accepted = (rules.expand(&state, &mut moves)).map_err(Error::broken_contract)?;
            if is_accepted {
                graph.mark_goal(id);
                self.has_unlisted_goal |= !rules.lists(&state);
            }
            for (next, _) in &moves[parents.len()..] {
                let hash = hash_of(next);
                self.states.prefetch_slot(hash);
                parents.push((id, hash, None));
            }
        }
        if self.states.is_large() {
            for &(_, hash, _) in &parents {
                self.states.prefetch_match(hash);
            }
        }
        // A loop that does nothing else lets several comparisons wait for memory at once.
        for ((next, _), (_, hash, known)) in moves.iter().zip(&mut parents) {
            *known = self.states.find(*hash, next);
            graph.prefetch(known.unwrap_or(0));
        }
        for ((mut next, cost), (from, mut hash, known)) in moves.into_iter().zip(parents) {
            let mut known = known.or_else(|| self.states.find(hash, &next));
            // A state that is here already has nothing left to forget.
            if known.is_none() && rules.forget_again(&mut next) {
                hash = hash_of(&next);
                known = self.states.find(hash, &next);
            }
            if known == Some(from) {
                continue;
            }
            let is_free = rules.is_added() && !rules.pays(&self.states.state(from), &next);
            let to = match known {
                Some(known) => known,
                None => self.states.add(hash, next, ())?,
            };
            graph.add_move(from, to, if is_free { 0 } else { cost })?;
        }
        Ok(())
    }

    fn tabulate(
        &mut self,
        rules: &Rules<'a, P>,
        graph: &Graph<'a>,
        bound: Cost,
    ) -> Result<(), StopReason> {
        self.table = Table::empty(self.budget);
        self.compares_states = false;
        let hash = |id| hash_of(&*self.states.state(id));
        if rules.puzzle.is_reversible() && (graph.is_whole() || !self.has_unlisted_goal) {
            self.table = graph.table_from_goals(rules.least_charge(), &hash)?;
        } else if graph.is_whole() || graph.reaches_goal_and(bound) {
            // Short of that, it would know only how far a state is from its own edge.
            self.table = graph.table_from_starts(&hash)?;
            // No start need reach the representative of a class.
            self.compares_states = !graph.is_whole() || rules.puzzle.symmetry().is_some();
        }
        Ok(())
    }

    #[inline(always)]
    pub fn distance(&self, hash: u64, forgotten: &P::State) -> Cost {
        if self.compares_states && self.states.number_of(forgotten).is_none() {
            return 0;
        }
        self.table.get(hash).into()
    }

    /// Frees a table that has stopped growing and is of no use.
    pub fn discard(&mut self) {
        self.table = Table::empty(self.budget);
        self.states = StateSet::new(self.budget);
    }
}
