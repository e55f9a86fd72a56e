//! Tests that a state is one thing. Its moves and its hash depend on nothing else, and its rank and
//! its bytes give it back.

use std::collections::{BTreeSet, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};

use hashbrown::HashSet;

use super::capabilities::Encoding;
use super::checker::{Checker, NotPassed, Tested, offered};
use crate::analysis::space::{Space, Step};
use crate::store::Id;

/// This many of the first states are compared with each other, and this many others with all.
const COMPARED_IN_PAIRS: usize = 3000;
const COMPARED_WITH_ALL: usize = 32;

/// Each state is compared with this many of those that are two moves on.
const NEARBY: usize = 64;

/// About how many moves have the successors of their ends compared with those of an equal state.
const MOVES_FOLLOWED: usize = 100_000;

/// How many states are tested that no start is known to reach.
const STATES_OUT_OF_REACH: usize = 20_000;

impl<S: Space + ?Sized> Checker<'_, S> {
    pub fn successors(&self) -> Tested {
        let space = self.space;
        let earlier = &self.sample.starts;
        let starts = space.starts();
        let are_equal = |(&one, &other)| space.are_equal(one, other);
        if starts.len() != earlier.len() || !starts.iter().zip(earlier).all(are_equal) {
            let message = "the starts differ from one call to the next";
            let start = *earlier.first().unwrap_or_else(|| &starts[0]);
            return self.blame(start, None, message);
        }
        self.each(self.expanded(), &mut |node| {
            let recorded = self.graph.outgoing(node);
            let steps = space.steps(node);
            let is_same = |(place, step): (usize, &Step)| {
                let edge = self.graph.edges()[place];
                space.is_same_move(step.played, place)
                    && space.are_equal(step.to, edge.to)
                    && step.cost == edge.cost
            };
            if recorded.len() == steps.len() && recorded.zip(&steps).all(is_same) {
                return Ok(());
            }
            let message = "this state's successors, their order or their costs differ from one \
                           call to the next";
            self.blame(node, None, message)
        })
    }

    /// Equal states that hash apart became two nodes, which only comparing them can show.
    pub fn hashing(&self) -> Tested {
        let fault = "this state equals the other state, but they hash differently";
        let space = self.space;
        let stride = self.graph.len().div_ceil(COMPARED_WITH_ALL);
        self.each(self.graph.nodes(), &mut |node| {
            let rivals = match node as usize {
                ..COMPARED_IN_PAIRS => 0..node,
                place if place.is_multiple_of(stride) => self.graph.nodes(),
                _ => 0..0,
            };
            let mut nearby = Vec::with_capacity(NEARBY + 1);
            for next in self.graph.successors(node) {
                nearby.extend(self.graph.successors(next).take(NEARBY - nearby.len()));
            }
            nearby.push((self.puzzle.copy)(node));
            let hash = space.hash(node);
            let is_twin = |&other: &Id| space.are_equal(other, node) && space.hash(other) != hash;
            let twin = rivals.chain(nearby).find(is_twin);
            self.blame_for(node, twin, fault)
        })
    }

    /// A search keeps one of two equal states, so it must not matter which.
    pub fn equality(&self) -> Tested {
        let stride = self.graph.edges().len() / MOVES_FOLLOWED + 1;
        self.each_twin(stride, &|twin, other| self.difference(twin, other))
    }

    /// How `state` acts otherwise than `node`, if it does.
    fn difference(&self, node: Id, state: Id) -> Option<&'static str> {
        if self.space.is_goal(node) != self.space.is_goal(state) {
            return Some("only one of them is a goal");
        } else if !self.graph.is_expanded(node) {
            return None;
        }
        let edges = self.graph.edges_from(node).iter();
        let expected = BTreeSet::from_iter(edges.map(|edge| (Some(edge.to), edge.cost)));
        let steps = self.space.steps(state).into_iter();
        let found = BTreeSet::from_iter(steps.map(|it| (self.node_of(it.to), it.cost)));
        (expected != found).then_some("their successors or costs differ")
    }

    /// Compares each successor of every `stride`th state with the equal state that was met first,
    /// perhaps another way. `differ` says how they do.
    fn each_twin(&self, stride: usize, differ: &dyn Fn(Id, Id) -> Option<&'static str>) -> Tested {
        let expanded = self.reachable().filter(|&it| self.graph.is_expanded(it));
        self.each(expanded.step_by(stride), &mut |node| {
            for (twin, step) in self.graph.successors(node).zip(self.space.steps(node)) {
                if let Some(fault) = differ(twin, step.to) {
                    let message = format!("this state equals the other state, but {fault}");
                    return self.blame(twin, Some(step.to), &message);
                }
            }
            Ok(())
        })
    }

    pub fn ranking(&self) -> Tested {
        let ranking = offered(&self.puzzle.ranking)?;
        self.encodes(ranking, "they rank differently", &|state, back| {
            if self.space.are_equal(back, state) {
                return None;
            }
            let rank = (ranking.encode)(state);
            Some(match self.node_of(back) {
                Some(_) if (ranking.encode)(back) == rank => {
                    format!("this state and the other state share rank {rank}")
                }
                _ => format!("this state has rank {rank}, which unranks to the other state"),
            })
        })
    }

    pub fn packing(&self) -> Tested {
        let packing = offered(&self.puzzle.packing)?;
        self.encodes(packing, "they pack differently", &|state, back| {
            (!self.space.are_equal(back, state)).then(|| {
                let bytes = (packing.encode)(state);
                format!("this state packs as {bytes:?}, which unpacks to the other state")
            })
        })
    }

    /// A field may be hidden from `Eq` and `Debug` too, and still matter to the rules.
    pub fn compact(&self) -> Tested {
        let differ = "their bytes differ, so they cannot go to disk or to a cluster";
        self.encodes(offered(&self.puzzle.compact)?, differ, &|state, back| {
            let fault = self.difference(state, back)?;
            Some(format!(
                "this state comes back from its bytes as the other state, but {fault}"
            ))
        })
    }

    /// Tests that each state comes back from its code, so that no other can share that, and that
    /// equal states have one code, or else `differ`. `fault` judges what comes back.
    fn encodes<Code: PartialEq>(
        &self,
        Encoding { encode, round_trip }: &Encoding<'_, Code>,
        differ: &'static str,
        fault: &dyn Fn(Id, Id) -> Option<String>,
    ) -> Tested {
        let test = &mut |state| match round_trip(state) {
            Ok(back) => fault(state, back).map_or(Ok(()), |it| self.blame(state, Some(back), &it)),
            Err(message) => self.blame(state, None, &message),
        };
        let tested = self.each(self.reachable(), test)?;
        // A panic in the way back or in the symmetry is left to the tests of those.
        let others = catch_unwind(AssertUnwindSafe(|| self.states_out_of_reach()));
        for (state, met_by) in others.unwrap_or(Ok(Vec::new()))? {
            let mut tested = self.each([state], test);
            if let Err(NotPassed::Broken(evidence)) = &mut tested {
                evidence.message += &format!("; no start may reach it, but {met_by} meets it");
            }
            tested?;
        }
        self.each_twin(1, &|twin, other| {
            (encode(twin) != encode(other)).then_some(differ)
        })?;
        Ok(tested)
    }

    /// The order of the moves is free.
    pub fn in_place(&self) -> Tested {
        let space = self.space;
        let steps_in_place = offered(&self.puzzle.steps_in_place)?;
        let are_among = |node, steps: &[Step], others: &[Step], is_missing| {
            for step in steps {
                let is_same = |it: &&Step| space.is_same_move(it.played, step.played);
                let mut namesakes = others.iter().filter(is_same).peekable();
                let fault = match namesakes.peek() {
                    None => is_missing,
                    Some(_) => "leads elsewhere when it is played in place",
                };
                if !namesakes.any(|it| space.are_equal(it.to, step.to)) {
                    let played = (self.puzzle.describe_move)(step.played);
                    let message = format!("the move {played} to the other state {fault}");
                    return self.blame(node, Some(step.to), &message);
                }
            }
            Ok(())
        };
        self.each(self.expanded(), &mut |node| {
            let legal = space.steps(node);
            let played = steps_in_place(node);
            let missing = "is not among the moves played in place";
            are_among(node, &legal, &played, missing)?;
            let invented = "is played in place, but is no successor's";
            are_among(node, &played, &legal, invented)
        })
    }

    /// Numbered states that no start is known to reach, each with the search that meets it.
    fn states_out_of_reach(&self) -> Tested<Vec<(Id, &'static str)>> {
        let space = self.space;
        let mark = space.mark();
        let mut meter = self.budget.meter();
        let mut found = Vec::new();

        let mut met = Vec::from_iter(space.goals().take(STATES_OUT_OF_REACH / 2));
        let most_seen = self.graph.len() + STATES_OUT_OF_REACH;
        let mut seen = HashSet::new();
        let mut frontier = VecDeque::new();
        while found.len() < STATES_OUT_OF_REACH {
            for state in met.into_iter().take(most_seen - seen.len()) {
                let state = space.number(state)?;
                frontier.extend(seen.insert(state).then_some(state));
            }
            space.release(mark);
            let Some(state) = frontier.pop_front() else {
                break;
            };
            meter.expand()?;
            met = space.predecessors(state);
            if !self.is_reachable(state) {
                found.push((state, "a search back from the goals"));
            }
        }

        if let Some(classes) = &self.puzzle.symmetry {
            let stride = self.from_start.order.len() / STATES_OUT_OF_REACH + 1;
            for node in self.reachable().step_by(stride) {
                meter.expand()?;
                let state = self.class_of(classes, node)?;
                if !self.is_reachable(state) {
                    found.push((state, "a search up to symmetry"));
                }
            }
        }
        Ok(found)
    }
}
