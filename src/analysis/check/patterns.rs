//! The test of a puzzle's abstraction, which builds small tables and tries them on real moves.
//!
//! If no sum is above zero at a goal, and no move brings a sum down by more than it costs, then no
//! sum overestimates. A wrong look-up breaks that, and so do tables that both charge for one move.

use fixedbitset::FixedBitSet;

use super::examiner::{Examiner, Setback, Tested, require};
use super::graph::Node;
use super::rules::{LookUps, Pruning, Rules};
use crate::puzzle::Cost;
use crate::puzzle::abstraction::{Distances, Table};
use crate::run::{Error, Halt};
use crate::tables::SmallTables;

/// How many states are taken from each of: near a goal, near a start, and all over.
const STATES_OF_A_KIND: usize = 20_000;

type Entries = [(Table, u64)];

impl<R: Rules + ?Sized> Examiner<'_, R> {
    pub fn abstraction(&self) -> Tested {
        require(self.rules.offers().abstraction)?;
        let mut tested = Err(Setback::NotOffered);
        let mut test = |tables: &SmallTables<'_>, look_ups: &dyn LookUps| {
            // A merged entry says nothing of its ranks that reach no goal.
            let tests_moves = tables.patterns.iter().all(|it| it.merge.is_none())
                || (self.rules.offers().reversible && self.rules.why_unsolvable().is_none());
            let nodes = self.nodes_for_tables().into_iter();
            tested = self.each(nodes, |node| {
                self.looks_up(node, tables, look_ups, tests_moves)
            });
        };
        // A fault of the patterns themselves is shown at the start.
        let build = &mut |start| {
            let message = match self.rules.lend_tables(self.budget, &mut test) {
                Ok(()) => return Ok(()),
                Err(Halt::Stopped(reason)) => return Err(reason.into()),
                Err(Halt::Failed(Error::BrokenContract(fault))) => fault.to_string(),
                Err(Halt::Failed(other)) => other.to_string(),
            };
            Err(self.blame(start, message).into())
        };
        self.each_of(&mut self.reachable().take(1), build, false)?;
        tested
    }

    fn nodes_for_tables(&self) -> Vec<Node> {
        let near_a_goal = self.solvable().filter(|&node| self.is_reachable(node));
        let stride = self.from_start.order.len() / STATES_OF_A_KIND + 1;
        let mut nodes = Vec::from_iter(near_a_goal.take(STATES_OF_A_KIND));
        nodes.extend(self.reachable().take(STATES_OF_A_KIND));
        nodes.extend(self.reachable().step_by(stride));
        let mut chosen = FixedBitSet::with_capacity(self.graph.len());
        nodes.retain(|&node| !chosen.put(node as usize));
        nodes
    }

    fn looks_up(
        &self,
        node: Node,
        tables: &SmallTables<'_>,
        look_ups: &dyn LookUps,
        tests_moves: bool,
    ) -> Tested<()> {
        let blame = |message: String| Err(self.blame(node, message).into());
        let cheaper_than = |estimate| self.to_goal.of(node).filter(|&cost| estimate > cost);
        let beyond = tables.beyond_perimeter(look_ups.perimeter_hash(node));
        if let Some(cost) = cheaper_than(beyond) {
            return blame(format!(
                "the perimeter gives this state {beyond}, but {cost} solves it"
            ));
        }
        let sums = (0..).map_while(|sum| Some((sum, look_ups.follows_moves(sum)?)));
        for (sum, follows_moves) in sums {
            let entries = look_ups.entries(sum, node);
            let total = match add_up(&entries, &tables.least) {
                Ok(total) => total,
                Err((table, entry)) => return blame(describe_stray(tables, table, entry)),
            };
            if total > 0 && self.rules.is_goal(node) {
                return blame(format!(
                    "this state is a goal, but the tables give it {total}"
                ));
            }
            let steps =
                (follows_moves && tests_moves).then(|| self.rules.steps(node, Pruning::None));
            for step in steps.unwrap_or_default() {
                let (next, cost) = (look_ups.entries(sum, step.to), Cost::from(step.cost));
                if let Ok(after) = add_up(&next, &tables.greatest)
                    && total > after + cost
                {
                    let message = format!(
                        "the move {} from this state to the other state costs {cost}, but takes a \
                         sum of tables from {total} to {after} ({}): either a look-up is wrong, or \
                         the tables are not additive and need separate sums",
                        self.rules.describe(step.played),
                        describe_falls(tables, &entries, &next),
                    );
                    return self.blame_pair(node, step.to, message);
                }
            }
            if let Some(cost) = cheaper_than(total) {
                return blame(format!(
                    "the tables give this state {total}, but {cost} solves it"
                ));
            }
        }
        Ok(())
    }
}

/// Fails with an entry that is in no table.
fn add_up(entries: &Entries, tables: &[Distances<'_>]) -> Result<Cost, (Table, u64)> {
    let mut total = 0;
    for &(table, entry) in entries {
        let distance = tables.get(table.0).and_then(|it| it.get(entry));
        total += distance.ok_or((table, entry))?;
    }
    Ok(total)
}

fn describe_stray(tables: &SmallTables<'_>, table: Table, entry: u64) -> String {
    match tables.patterns.get(table.0) {
        Some(pattern) => format!(
            "this state is looked up at entry {entry} of `{}`, which has {} entries",
            pattern.name,
            pattern.entries()
        ),
        None => "this state is looked up in a table of another plan".to_owned(),
    }
}

/// What each table that falls gives the two states.
fn describe_falls(tables: &SmallTables<'_>, before: &Entries, after: &Entries) -> String {
    let mut falls = Vec::new();
    for (table, pattern) in tables.patterns.iter().enumerate() {
        let share = |entries: &Entries, distances: &[Distances<'_>]| -> Cost {
            let own = entries.iter().filter(|(it, _)| it.0 == table);
            own.filter_map(|&(_, entry)| distances[table].get(entry))
                .sum()
        };
        let (before, after) = (share(before, &tables.least), share(after, &tables.greatest));
        if before > after {
            falls.push(format!("`{}` from {before} to {after}", pattern.name));
        }
    }
    falls.join(", ")
}
