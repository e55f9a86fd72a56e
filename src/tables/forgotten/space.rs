//! One closure's table, which grows a little at a time.

use super::graph::{BATCH, Graph, Table};
use super::rules::Rules;
use crate::puzzle::{Cost, Puzzle};
use crate::run::{Error, Halt, StopReason};
use crate::store::{Id, StateSet, hash_of};

pub(super) struct Space<'a, P: Puzzle> {
    pub rules: Rules<'a, P>,
    states: StateSet<'a, P::State>,
    graph: Graph<'a>,
    pub can_grow: bool,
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
    pub fn new(rules: Rules<'a, P>, starts: &[P::State]) -> Result<Self, StopReason> {
        let Rules { puzzle, budget, .. } = rules;
        let mut states = StateSet::of(puzzle, budget);
        let mut graph = Graph::new(budget);
        let goals = puzzle.is_reversible().then_some(&rules.way.goals[..]);
        for root in goals.unwrap_or(starts) {
            graph.reach(states.number(rules.forget(root), ())?, 0)?;
        }
        Ok(Self {
            rules,
            states,
            graph,
            can_grow: true,
            table: Table::empty(budget),
            compares_states: false,
            has_unlisted_goal: false,
            size: 0,
        })
    }

    /// Expands about `allowance` more states, unless it comes to hold `room` or half the memory
    /// first, and returns how many it did.
    pub fn grow(&mut self, allowance: u64, room: u64) -> Result<u64, Halt> {
        let Rules { puzzle, budget, .. } = self.rules;
        let mut batch = Vec::new();
        let mut expanded = 0;
        // A space that has begun to close is nearly done, and worth far more whole.
        let when_closing = allowance.saturating_mul(2);
        while self.can_grow
            && (expanded < allowance || (self.graph.is_closing() && expanded < when_closing))
        {
            budget.poll()?;
            self.graph.take(&mut batch, room as usize / 8 + 1)?;
            self.expand(&batch)?;
            expanded += batch.len() as u64;
            self.size = self.states.len() as u64;
            let has_room = self.size < room && budget.has_room_for(budget.memory_limit() / 2);
            self.can_grow = has_room && !self.graph.is_whole();
        }
        self.tabulate()?;
        if self.can_grow {
            return Ok(expanded);
        }
        if !self.graph.is_whole() && !puzzle.is_reversible() {
            budget.note(
                "a table is too large to finish; if every move can be undone, say so, and it will \
                 be built near the goal",
            );
        }
        self.graph = Graph::new(budget);
        if !self.compares_states {
            self.states = StateSet::new(budget);
        }
        Ok(expanded)
    }

    fn expand(&mut self, batch: &[Id]) -> Result<(), Halt> {
        let Self { rules, graph, .. } = self;
        let mut moves = Vec::with_capacity(8 * BATCH);
        let mut parents = Vec::with_capacity(8 * BATCH);
        batch.iter().for_each(|&id| self.states.prefetch_entry(id));
        for &id in batch {
            let state = self.states.state(id);
            let is_accepted = rules.expand(&state, &mut moves);
            if is_accepted.map_err(Error::broken_contract)? {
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

    fn tabulate(&mut self) -> Result<(), StopReason> {
        let Self { rules, graph, .. } = self;
        for goal in rules.goals.states() {
            if let Some(id) = self.states.number_of(&goal) {
                graph.mark_goal(id);
            }
        }
        self.table = Table::empty(rules.budget);
        self.compares_states = false;
        let hash = |id| hash_of(&*self.states.state(id));
        if rules.puzzle.is_reversible() && (graph.is_whole() || !self.has_unlisted_goal) {
            let moves_cost_one = !rules.is_added() && rules.puzzle.costs().is_none();
            self.table = graph.table_from_goals(moves_cost_one.into(), &hash)?;
        } else if graph.is_whole() || graph.reaches_goal_and(rules.budget.lower_bound()) {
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
        self.table = Table::empty(self.rules.budget);
        self.states = StateSet::new(self.rules.budget);
    }
}
