//! Tests of what a puzzle claims about the way ahead: estimates, pattern databases, dead ends and
//! unsolvability.

use fixedbitset::FixedBitSet;

use super::capabilities::{Estimator, Lent, LookUps};
use super::checker::{Checker, Fault, NotPassed, Tested, blame, blame_solvable, offered};
use crate::analysis::graph::Direction::{self, Backwards, Forwards};
use crate::analysis::graph::Edge;
use crate::analysis::space::Space;
use crate::puzzle::Cost;
use crate::puzzle::abstraction::{Distances, Table};
use crate::run::{Error, Halt};
use crate::store::Id;
use crate::tables::SmallTables;

/// How many states are taken from each of: near a goal, near a start, and all over.
const STATES_OF_A_KIND: usize = 20_000;

type Entries = [(Table, u64)];

impl<S: Space + ?Sized> Checker<'_, S> {
    pub fn admissible(&self) -> Tested {
        let mut tested = Err(NotPassed::NotOffered);
        for heuristic in &self.puzzle.heuristics {
            self.require_a_goal()?;
            tested = Ok(self.never_overestimates(heuristic, Backwards)?);
        }
        tested
    }

    pub fn consistent(&self) -> Tested {
        let mut tested = Err(NotPassed::NotOffered);
        for heuristic in self.puzzle.heuristics.iter().filter(|it| it.is_consistent) {
            tested = Ok(self.changes_slowly(heuristic, Backwards)?);
        }
        tested
    }

    pub fn heuristic_from_start(&self) -> Tested {
        let heuristic = offered(&self.puzzle.heuristic_from_start)?;
        let tested = self.never_overestimates(heuristic, Forwards)?;
        if heuristic.is_consistent {
            self.changes_slowly(heuristic, Forwards)?;
        }
        Ok(tested)
    }

    pub fn dead_ends(&self) -> Tested {
        self.require_a_goal()?;
        let message = "this state is called a dead end, but it has a solution";
        self.each(self.solvable(), &|node| {
            let is_dead = self.space.is_dead_end(node);
            is_dead.then(|| blame_solvable(node, None, message))
        })
    }

    pub fn unsolvable(&self) -> Tested {
        let reason = offered(&self.puzzle.why_unsolvable)?;
        let message = format!("the puzzle is called unsolvable ({reason}), but it has a solution");
        self.each(self.starts.iter().copied(), &|node| {
            let cost = self.to_goal.cost(node);
            cost.map(|_| blame_solvable(node, None, &message))
        })
    }

    /// Compares the estimates with the distances that were measured in `direction`.
    fn never_overestimates(&self, heuristic: &Estimator<'_>, direction: Direction) -> Tested {
        let (nodes, distances): (Vec<Id>, _) = match direction {
            Forwards => (self.reachable().collect(), &self.from_start),
            Backwards => (self.solvable().collect(), &self.to_goal),
        };
        self.each(nodes.into_iter(), &|node| {
            let estimate = (heuristic.estimate)(node);
            let cost = distances.cost(node).filter(|&cost| cost < estimate)?;
            let claim = format!("{} estimates {estimate} for this state", heuristic.name);
            let message = |what| format!("{claim}, but {what} costs {cost}");
            Some(match direction {
                Forwards => blame(node, None, message("reaching it")),
                Backwards => blame_solvable(node, None, &message("a solution from it")),
            })
        })
    }

    /// Tests that an estimate of the distance in `direction` grows by no more than a move costs.
    /// Any estimate will do for a dead end, so those are left out.
    fn changes_slowly(&self, heuristic: &Estimator<'_>, direction: Direction) -> Tested {
        let mut estimates = Vec::with_capacity(self.graph.len());
        self.try_each(self.graph.nodes(), &mut |node| {
            let is_live = !self.space.is_dead_end(node);
            estimates.push(is_live.then(|| (heuristic.estimate)(node)));
            Ok(())
        })?;
        let fault_along = |&Edge { from, to, cost, .. }: &Edge| {
            let (before, after) = estimates[from as usize].zip(estimates[to as usize])?;
            let (verb, change) = match direction {
                Forwards => ("rises", after.saturating_sub(before)),
                Backwards => ("falls", before.saturating_sub(after)),
            };
            (change > cost).then(|| {
                let message = format!(
                    "{} {verb} from {before} in this state to {after} in the other state, but the \
                     move between them costs {cost}",
                    heuristic.name
                );
                blame(from, Some(to), message)
            })
        };
        self.each(self.expanded(), &|node| {
            self.graph.edges_from(node).iter().find_map(&fault_along)
        })
    }

    /// Builds small tables and tries them on real moves.
    ///
    /// If no sum is above zero at a goal, and no move brings a sum down by more than it costs, then
    /// no sum overestimates. A wrong look-up breaks that, and so do tables that both charge for one
    /// move.
    pub fn abstraction(&self) -> Tested {
        let test = |lent: Lent<'_>| match lent {
            Lent::Tables(it) => {
                self.each(self.nodes_for_tables(), &|node| self.looks_up(node, &it))
            }
            // Closures that forget need no tables to be tested, so every state is.
            Lent::Forgetting(fault_at) => self.each(self.reachable(), &|node| {
                fault_at(node).map(|it| blame(node, it.other, it.message))
            }),
        };
        let mut tested = Err(NotPassed::NotOffered);
        // A fault of the patterns themselves is shown at the start.
        self.try_each(self.reachable().take(1), &mut |start| {
            let message = match (self.puzzle.lend_abstraction)(&mut |lent| tested = test(lent)) {
                Ok(()) => return tested.clone().map(drop),
                Err(Halt::Stopped(reason)) => return Err(reason.into()),
                Err(Halt::Failed(Error::BrokenContract(fault))) => fault,
                Err(Halt::Failed(other)) => other.to_string(),
            };
            Err(blame(start, None, message))
        })?;
        tested
    }

    fn nodes_for_tables(&self) -> impl Iterator<Item = Id> {
        let near_a_goal = self.solvable().filter(|&node| self.is_reachable(node));
        let stride = self.reachable().len() / STATES_OF_A_KIND + 1;
        let mut nodes = Vec::from_iter(near_a_goal.take(STATES_OF_A_KIND));
        nodes.extend(self.reachable().take(STATES_OF_A_KIND));
        nodes.extend(self.reachable().step_by(stride));
        let mut chosen = FixedBitSet::with_capacity(self.graph.len());
        nodes.retain(|&node| !chosen.put(node as usize));
        nodes.into_iter()
    }

    fn looks_up(&self, node: Id, look_ups: &LookUps<'_>) -> Fault {
        let tables = look_ups.tables;
        // A merged entry says nothing of its ranks that reach no goal.
        let tests_moves = tables.patterns.iter().all(|it| it.merge.is_none())
            || (self.space.facts().is_reversible && self.puzzle.why_unsolvable.is_none());
        let fail = |message: String| Some(blame(node, None, message));
        let excess = |who, estimate| {
            let cost = self.to_goal.cost(node).filter(|&cost| cost < estimate)?;
            fail(format!("{who} this state {estimate}, but {cost} solves it"))
        };
        let beyond = (look_ups.beyond_perimeter)(node);
        let steps = tests_moves.then(|| self.space.steps(node));
        let fault_of_sum = |(sum, &follows_moves): (usize, &bool)| {
            let entries = (look_ups.entries)(sum, node);
            let total = match add_up(&entries, &tables.least) {
                Ok(total) => total,
                Err((table, entry)) => return fail(describe_stray(tables, table, entry)),
            };
            if total > 0 && self.space.is_goal(node) {
                let message = format!("this state is a goal, but the tables give it {total}");
                return fail(message);
            }
            for step in steps.iter().flatten().filter(|_| follows_moves) {
                let (next, cost) = ((look_ups.entries)(sum, step.to), step.cost);
                if let Ok(after) = add_up(&next, &tables.greatest)
                    && total > after + cost
                {
                    let message = format!(
                        "the move {} from this state to the other state costs {cost}, but takes a \
                         sum of tables from {total} to {after} ({}): either a look-up is wrong, or \
                         the tables are not additive and need separate sums",
                        (self.puzzle.describe_move)(step.played),
                        describe_falls(tables, &entries, &next),
                    );
                    return Some(blame(node, Some(step.to), message));
                }
            }
            excess("the tables give", total)
        };
        let mut sums = look_ups.follows_moves.iter().enumerate();
        excess("the perimeter gives", beyond).or_else(|| sums.find_map(fault_of_sum))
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
            pattern.name, pattern.entries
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
            own.filter_map(|it| distances[table].get(it.1)).sum()
        };
        let (before, after) = (share(before, &tables.least), share(after, &tables.greatest));
        if before > after {
            falls.push(format!("`{}` from {before} to {after}", pattern.name));
        }
    }
    falls.join(", ")
}
