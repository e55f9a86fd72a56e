//! Tests of what a puzzle claims about the way ahead: estimates, dead ends and unsolvability.

use super::examiner::{Examiner, Setback, Tested};
use super::graph::{Edge, Node};
use super::rules::{Estimate, Rules};
use crate::puzzle::Cost;

/// One of the puzzle's heuristics.
pub(super) struct Estimator {
    pub number: usize,
    /// Quoted, after a space, or empty for the puzzle's own.
    pub name: String,
    pub is_consistent: bool,
}

impl<R: Rules + ?Sized> Examiner<'_, R> {
    pub fn admissible(&self) -> Tested {
        self.each_heuristic(&mut |heuristic| {
            self.require_a_goal()?;
            self.each(self.solvable(), |node| {
                let estimate = self.rules.estimate(heuristic.number, node);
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
                return Err(Setback::NotOffered);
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
        let mut result = Err(Setback::NotOffered);
        for (number, &(kind, is_consistent)) in self.rules.offers().heuristics.iter().enumerate() {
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
                Err(Setback::NotOffered) => {}
                tested => result = Ok(tested?),
            }
        }
        result
    }

    pub fn heuristic_from_start(&self) -> Tested {
        let [ref others @ .., (Estimate::FromStart, is_consistent)] =
            self.rules.offers().heuristics[..]
        else {
            return Err(Setback::NotOffered);
        };
        let heuristic = others.len();
        let tested = self.each(self.reachable(), |node| {
            let estimate = self.rules.estimate(heuristic, node);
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
            if self.rules.is_dead_end(node) {
                let message = "this state is called a dead end, but it has a solution";
                return Err(self.blame_solvable(node, message).into());
            }
            Ok(())
        })
    }

    pub fn unsolvable(&self) -> Tested {
        let reason = self.rules.why_unsolvable().ok_or(Setback::NotOffered)?;
        self.each(self.survey.starts.iter().copied(), |node| {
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
            let is_live = !self.rules.is_dead_end(node);
            estimates.push(is_live.then(|| self.rules.estimate(heuristic, node)));
            Ok(())
        })?;
        let estimate = |node: Node| estimates[node as usize];
        self.each(self.expanded(), |node| {
            for &Edge { to, cost, .. } in self.graph.edges_from(node) {
                if let (Some(before), Some(after)) = (estimate(node), estimate(to))
                    && change(before, after) > Cost::from(cost)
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
