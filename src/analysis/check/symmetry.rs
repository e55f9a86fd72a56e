//! The test that a search loses nothing by going on from a state's representative.

use hashbrown::HashMap;

use super::examiner::{Examiner, Setback, Tested};
use super::graph::Node;
use super::rules::{Distinct, Pruning, Purpose, Rules};

impl<R: Rules + ?Sized> Examiner<'_, R> {
    pub fn symmetry(&self) -> Tested {
        let [solves, explores] = self.rules.offers().symmetries;
        let mut tested = None;
        if solves {
            tested = Some(self.keeps_moves(Purpose::Solving)?);
            self.keeps_the_way_ahead()?;
        }
        if explores {
            tested = tested.or(Some(self.keeps_moves(Purpose::Exploring)?));
            self.sizes_classes()?;
        }
        tested.ok_or(Setback::NotOffered)
    }

    /// Runs `differ` on each reachable state and its representative. It says how they do.
    fn each_representative(
        &self,
        purpose: Purpose,
        differ: &mut dyn FnMut(Node, Node) -> Option<String>,
    ) -> Tested {
        self.each(self.reachable(), |node| {
            let other = self.rules.representative(purpose, node);
            if !self.rules.are_equal(node, other)
                && let Some(fault) = differ(node, other)
            {
                let message = format!("the other state represents this state, but {fault}");
                return self.blame_pair(node, other, message);
            }
            Ok(())
        })
    }

    fn keeps_moves(&self, purpose: Purpose) -> Tested {
        let rules = self.rules;
        let steps_from = |state, classes: &mut Distinct| {
            let mut steps = Vec::new();
            for step in rules.steps(state, Pruning::None) {
                let class = classes.add(rules, rules.representative(purpose, step.to));
                steps.push((Some(class), step.cost));
            }
            steps.sort_unstable();
            steps.dedup();
            steps
        };
        self.each_representative(purpose, &mut |node, other| {
            if !rules.are_equal(rules.representative(purpose, other), other) {
                return Some("it has yet another representative".to_owned());
            }
            let classes = &mut Distinct::default();
            let differ = self.graph.is_expanded(node)
                && steps_from(node, classes) != steps_from(other, classes);
            differ
                .then(|| "their moves do not lead to the same classes at the same costs".to_owned())
        })
    }

    fn keeps_the_way_ahead(&self) -> Tested<()> {
        let rules = self.rules;
        self.each_representative(Purpose::Solving, &mut |node, other| {
            let fault = if rules.is_goal(node) != rules.is_goal(other) {
                "only one of them is a goal"
            } else if self.to_goal.of(node).is_some() && rules.is_dead_end(other) {
                "it is called a dead end, and this state has a solution"
            } else if rules.offers().backward && self.misses_a_way_in(node, other) {
                "its predecessors leave out a class that leads to this state"
            } else {
                return None;
            };
            Some(fault.to_owned())
        })?;
        let estimated = self.each_heuristic(&mut |heuristic| {
            self.each_representative(Purpose::Solving, &mut |node, other| {
                let (name, cost) = (&heuristic.name, self.to_goal.of(node)?);
                let [ours, theirs] = [node, other].map(|it| rules.estimate(heuristic.number, it));
                let evidence = if theirs > cost && ours <= cost {
                    format!("a solution from this state costs {cost}")
                } else if heuristic.is_consistent && ours != theirs {
                    format!("{ours} for this state")
                } else {
                    return None;
                };
                // A sample may lack the goals or the moves that would say which is at fault.
                Some(format!(
                    "the heuristic{name} estimates {theirs} for it, and {evidence}; either the \
                     two are not really alike, or the heuristic must treat them alike"
                ))
            })
        });
        match estimated {
            Err(Setback::NotOffered) => Ok(()),
            estimated => estimated.map(drop),
        }
    }

    /// Whether a class leads to `node` that is not among the predecessors of `representative`.
    fn misses_a_way_in(&self, node: Node, representative: Node) -> bool {
        let (rules, mut earlier) = (self.rules, Distinct::default());
        let class = |state| rules.representative(Purpose::Solving, state);
        for state in rules.predecessors(representative) {
            earlier.add(rules, class(state));
        }
        let mut sources = self
            .incoming
            .to(node)
            .map(|edge| self.graph.edges[edge].from);
        sources.any(|from| self.is_reachable(from) && earlier.find(rules, class(from)).is_none())
    }

    /// No class has more members than it says. Where the walk was whole and the starts fill their
    /// classes, so must all the states.
    fn sizes_classes(&self) -> Tested {
        let (rules, purpose) = (self.rules, Purpose::Exploring);
        let (mut classes, mut class_of) = (Distinct::default(), vec![0; self.graph.len()]);
        // For each class, how many states and how many starts it has.
        let mut members = HashMap::<Node, [u64; 2]>::new();
        let mut is_start = vec![false; self.graph.len()];
        self.survey
            .starts
            .iter()
            .for_each(|&start| is_start[start as usize] = true);
        let count = &mut |node| {
            let class = classes.add(rules, rules.representative(purpose, node));
            let [states, starts] = members.entry(class).or_default();
            *states += 1;
            *starts += u64::from(is_start[node as usize]);
            class_of[node as usize] = class;
            Ok(())
        };
        self.each_of(&mut self.reachable(), count, false)?;
        let is_filled = |(&class, &[_, starts]): (&Node, &[u64; 2])| {
            starts == 0 || rules.class_size(purpose, class) == Some(starts)
        };
        let has_all = self.whole && members.iter().all(is_filled);
        self.each(self.reachable(), |node| {
            let class = class_of[node as usize];
            let [met, _] = members[&class];
            match rules.class_size(purpose, class) {
                Some(size) if met > size || (has_all && met < size) => {
                    let message = format!(
                        "this state's class is said to hold {size} states, but {met} were reached"
                    );
                    Err(self.blame(node, message).into())
                }
                _ => Ok(()),
            }
        })
    }
}
