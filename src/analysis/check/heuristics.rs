//! Tests of what a puzzle claims about the way ahead: estimates, pattern databases, dead ends and
//! unsolvability.

use fixedbitset::FixedBitSet;

use super::capabilities::{Capabilities, Estimate, ForgettingTest, LookUps, TableTest};
use super::checker::{Checker, NotPassed, Tested, require};
use crate::analysis::graph::Edge;
use crate::puzzle::Cost;
use crate::puzzle::abstraction::{Distances, Table};
use crate::run::{Error, Halt};
use crate::store::Id;
use crate::tables::{Fault, SmallTables};

/// One of the puzzle's heuristics.
pub(super) struct Estimator {
    pub number: usize,
    /// Quoted, after a space, or empty for the puzzle's own.
    pub name: String,
    pub is_consistent: bool,
}

impl<C: Capabilities + ?Sized> Checker<'_, C> {
    pub fn admissible(&self) -> Tested {
        self.each_heuristic(&mut |heuristic| {
            self.require_a_goal()?;
            self.each(self.solvable(), |node| {
                let estimate = self.puzzle.estimate(heuristic.number, node);
                match self.to_goal.of(node) {
                    Some(cost) if estimate > cost => {
                        let message = format!(
                            "the heuristic{} estimates {estimate} for this state, but a solution \
                             from it costs {cost}",
                            heuristic.name
                        );
                        Err(self.blame_solvable(node, message).into())
                    }
                    _ => Ok(()),
                }
            })
        })
    }

    pub fn consistent(&self) -> Tested {
        self.each_heuristic(&mut |heuristic| {
            if !heuristic.is_consistent {
                return Err(NotPassed::NotOffered);
            }
            let verb = match heuristic.name.as_str() {
                "" => "falls".to_owned(),
                name => format!("of{name} falls"),
            };
            self.changes_slowly(heuristic.number, &verb, Cost::saturating_sub)
        })
    }

    /// Tests the puzzle's own heuristic and each named one.
    pub fn each_heuristic(&self, test: &mut dyn FnMut(&Estimator) -> Tested) -> Tested {
        let mut result = Err(NotPassed::NotOffered);
        for (number, &(kind, is_consistent)) in self.puzzle.offers().heuristics.iter().enumerate() {
            let name = match kind {
                Estimate::Own => String::new(),
                Estimate::Named(name) => format!(" `{name}`"),
                Estimate::FromStart => continue,
            };
            match test(&Estimator {
                number,
                name,
                is_consistent,
            }) {
                Err(NotPassed::NotOffered) => {}
                tested => result = Ok(tested?),
            }
        }
        result
    }

    pub fn heuristic_from_start(&self) -> Tested {
        let [ref others @ .., (Estimate::FromStart, is_consistent)] =
            self.puzzle.offers().heuristics[..]
        else {
            return Err(NotPassed::NotOffered);
        };
        let heuristic = others.len();
        let tested = self.each(self.reachable(), |node| {
            let estimate = self.puzzle.estimate(heuristic, node);
            match self.from_start.of(node) {
                Some(cost) if estimate > cost => {
                    let message = format!(
                        "the heuristic from the start estimates {estimate} for this state, but \
                         reaching it costs {cost}"
                    );
                    Err(self.blame(node, message).into())
                }
                _ => Ok(()),
            }
        })?;
        if is_consistent {
            self.changes_slowly(heuristic, "rises", |before, after| {
                after.saturating_sub(before)
            })?;
        }
        Ok(tested)
    }

    pub fn dead_ends(&self) -> Tested {
        self.require_a_goal()?;
        self.each(self.solvable(), |node| {
            if self.space.is_dead_end(node) {
                let message = "this state is called a dead end, but it has a solution";
                return Err(self.blame_solvable(node, message).into());
            }
            Ok(())
        })
    }

    pub fn unsolvable(&self) -> Tested {
        let reason = self.puzzle.why_unsolvable().ok_or(NotPassed::NotOffered)?;
        self.each(self.sample.starts.iter().copied(), |node| {
            if self.to_goal.of(node).is_some() {
                let message =
                    format!("the puzzle is called unsolvable ({reason}), but it has a solution");
                return Err(self.blame_solvable(node, message).into());
            }
            Ok(())
        })
    }

    /// Tests that no move makes a `change` in the estimate greater than its cost. Any estimate
    /// will do for a dead end, so those are left out.
    fn changes_slowly(
        &self,
        heuristic: usize,
        verb: &str,
        change: fn(Cost, Cost) -> Cost,
    ) -> Tested {
        let mut estimates = Vec::with_capacity(self.graph.len());
        self.each(self.graph.nodes(), |node| {
            let is_live = !self.space.is_dead_end(node);
            estimates.push(is_live.then(|| self.puzzle.estimate(heuristic, node)));
            Ok(())
        })?;
        let estimate = |node: Id| estimates[node as usize];
        self.each(self.expanded(), |node| {
            for &Edge { to, cost, .. } in self.graph.edges_from(node) {
                if let (Some(before), Some(after)) = (estimate(node), estimate(to))
                    && change(before, after) > cost
                {
                    let message = format!(
                        "the estimate {verb} from {before} in this state to {after} in the other \
                         state, but the move between them costs {cost}"
                    );
                    return self.blame_pair(node, to, message);
                }
            }
            Ok(())
        })
    }
}

/// How many states are taken from each of: near a goal, near a start, and all over.
const STATES_OF_A_KIND: usize = 20_000;

type Entries = [(Table, u64)];

impl<C: Capabilities + ?Sized> Checker<'_, C> {
    /// Builds small tables and tries them on real moves.
    ///
    /// If no sum is above zero at a goal, and no move brings a sum down by more than it costs, then
    /// no sum overestimates. A wrong look-up breaks that, and so do tables that both charge for one
    /// move.
    pub fn abstraction(&self) -> Tested {
        require(self.puzzle.offers().abstraction)?;
        let mut states = None;
        // A fault of the patterns themselves is shown at the start.
        self.each(self.reachable().take(1), |start| {
            let mut tested = Err(NotPassed::NotOffered);
            let test: &mut ForgettingTest<'_> = &mut |it| tested = self.test_forgetting(it);
            self.puzzle.lend_forgetting(self.budget, test)?;
            let test: &mut TableTest<'_> =
                &mut |tables, look_ups| tested = self.test_tables(tables, look_ups);
            let message = match self.puzzle.lend_tables(self.budget, test) {
                Ok(()) => return tested.map(|count| states = Some(count)),
                Err(Halt::Stopped(reason)) => return Err(reason.into()),
                Err(Halt::Failed(Error::BrokenContract(fault))) => fault.to_string(),
                Err(Halt::Failed(other)) => other.to_string(),
            };
            Err(self.blame(start, message).into())
        })?;
        states.ok_or(NotPassed::NotOffered)
    }

    /// Closures that forget need no tables to be tested, so every state is.
    fn test_forgetting(&self, fault_at: &dyn Fn(Id) -> Option<Fault<Id>>) -> Tested {
        self.each(self.reachable(), |node| {
            let Some(Fault { message, other }) = fault_at(node) else {
                return Ok(());
            };
            let mut evidence = self.blame(node, message);
            evidence.other = other;
            Err(evidence.into())
        })
    }

    fn test_tables(&self, tables: &SmallTables<'_>, look_ups: &dyn LookUps) -> Tested {
        // A merged entry says nothing of its ranks that reach no goal.
        let tests_moves = tables.patterns.iter().all(|it| it.merge.is_none())
            || (self.space.facts().is_reversible && self.puzzle.why_unsolvable().is_none());
        self.each(self.nodes_for_tables().into_iter(), |node| {
            self.looks_up(node, tables, look_ups, tests_moves)
        })
    }

    fn nodes_for_tables(&self) -> Vec<Id> {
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
        node: Id,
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
            if total > 0 && self.space.is_goal(node) {
                return blame(format!(
                    "this state is a goal, but the tables give it {total}"
                ));
            }
            let steps = (follows_moves && tests_moves).then(|| self.space.steps(node));
            for step in steps.unwrap_or_default() {
                let (next, cost) = (look_ups.entries(sum, step.to), step.cost);
                if let Ok(after) = add_up(&next, &tables.greatest)
                    && total > after + cost
                {
                    let message = format!(
                        "the move {} from this state to the other state costs {cost}, but takes a \
                         sum of tables from {total} to {after} ({}): either a look-up is wrong, or \
                         the tables are not additive and need separate sums",
                        self.puzzle.describe_move(step.played),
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
