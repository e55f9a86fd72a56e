//! Tests that a state is one thing. Its moves and its hash depend on nothing else, and its rank and
//! its bytes give it back.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};

use hashbrown::HashSet;

use super::Counterexample;
use super::capabilities::{Capabilities, Purpose};
use super::checker::{Checker, NotPassed, Tested, describe, require};
use crate::analysis::space::Step;
use crate::store::Id;

/// This many of the first states are compared with each other, and this many others with all.
const COMPARED_IN_PAIRS: usize = 3000;
const COMPARED_WITH_ALL: usize = 32;

/// Each state is compared with this many of those that are two moves on.
const NEARBY: usize = 64;

/// About how many moves have the successors of their ends compared with those of an equal state.
const MOVES_FOLLOWED: usize = 100_000;

/// What is wrong with a state, and what it was turned into, if anything.
type Fault = Option<(String, Option<Id>)>;

/// How many states are tested that no start is known to reach.
const STATES_OUT_OF_REACH: usize = 20_000;

impl<C: Capabilities + ?Sized> Checker<'_, C> {
    pub fn successors(&self) -> Tested {
        let space = self.space;
        let earlier = &self.sample.starts;
        let starts = space.starts();
        let are_equal = |(&one, &other)| space.are_equal(one, other);
        if starts.len() != earlier.len() || !starts.iter().zip(earlier).all(are_equal) {
            let message = "the starts differ from one call to the next".to_owned();
            let start = *earlier.first().unwrap_or_else(|| &starts[0]);
            return Err(Counterexample::new(start, message).into());
        }
        self.each(self.expanded(), |node| {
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
            Err(self.blame(node, message).into())
        })
    }

    /// Equal states that hash apart became two nodes, which only comparing them can show.
    pub fn hashing(&self) -> Tested {
        let fault = "this state equals the other state, but they hash differently";
        let space = self.space;
        let stride = self.graph.len().div_ceil(COMPARED_WITH_ALL);
        self.each(self.graph.nodes(), |node| {
            let mut rivals = match node as usize {
                ..COMPARED_IN_PAIRS => 0..node,
                place if place.is_multiple_of(stride) => self.graph.nodes(),
                _ => 0..0,
            };
            let mut nearby = Vec::with_capacity(NEARBY + 1);
            for next in self.graph.successors(node) {
                nearby.extend(self.graph.successors(next).take(NEARBY - nearby.len()));
            }
            nearby.push(self.puzzle.copy(node));
            let hash = space.hash(node);
            let is_twin = |&other: &Id| space.are_equal(other, node) && space.hash(other) != hash;
            match rivals
                .find(is_twin)
                .or_else(|| nearby.into_iter().find(is_twin))
            {
                Some(twin) => self.blame_pair(node, twin, fault.to_owned()),
                None => Ok(()),
            }
        })
    }

    /// A search keeps one of two equal states, so it must not matter which.
    pub fn equality(&self) -> Tested {
        let stride = self.graph.edges().len() / MOVES_FOLLOWED + 1;
        self.each_twin(stride, &mut |twin, other| {
            let fault = if self.space.is_goal(twin) != self.space.is_goal(other) {
                "only one of them is a goal"
            } else if self.graph.is_expanded(twin) && !self.has_the_successors_of(twin, other) {
                "their successors or costs differ"
            } else {
                return None;
            };
            Some(fault)
        })
    }

    fn has_the_successors_of(&self, node: Id, state: Id) -> bool {
        let edges = self.graph.edges_from(node).iter();
        let mut expected = Vec::from_iter(edges.map(|edge| (Some(edge.to), edge.cost)));
        let mark = self.space.mark();
        let steps = self.space.steps(state);
        let mut found = Vec::from_iter(steps.iter().map(|it| (self.node_of(it.to), it.cost)));
        self.space.release(mark);
        for steps in [&mut expected, &mut found] {
            steps.sort_unstable();
            steps.dedup();
        }
        expected == found
    }

    /// Compares each successor of every `stride`th state with the equal state that was met first,
    /// perhaps another way. `differ` says how they do.
    fn each_twin(
        &self,
        stride: usize,
        differ: &mut dyn FnMut(Id, Id) -> Option<&'static str>,
    ) -> Tested {
        let expanded = self
            .reachable()
            .filter(|&node| self.graph.is_expanded(node));
        self.each(expanded.step_by(stride), |node| {
            for (twin, step) in self.graph.successors(node).zip(self.space.steps(node)) {
                if let Some(fault) = differ(twin, step.to) {
                    let message = format!("this state equals the other state, but {fault}");
                    return self.blame_pair(twin, step.to, message);
                }
            }
            Ok(())
        })
    }

    /// Ranks that round-trip are distinct, so nothing needs remembering.
    pub fn ranking(&self) -> Tested {
        let Self { space, puzzle, .. } = *self;
        let size = puzzle.offers().ranks.ok_or(NotPassed::NotOffered)?;
        let tested = self.each_state_met(&mut |state| {
            let rank = puzzle.rank(state);
            if rank >= size {
                let message = format!("this state has rank {rank}, but the size is only {size}");
                return Some((message, None));
            }
            let back = Some(puzzle.unrank(rank)).filter(|&back| !space.are_equal(back, state))?;
            let message = match self.node_of(back) {
                Some(_) if puzzle.rank(back) == rank => {
                    format!("this state and the other state share rank {rank}")
                }
                _ => format!("this state has rank {rank}, which unranks to the other state"),
            };
            Some((message, Some(back)))
        })?;
        self.each_twin(1, &mut |twin, other| {
            let differ = puzzle.rank(twin) != puzzle.rank(other);
            differ.then_some("they rank differently")
        })?;
        Ok(tested)
    }

    pub fn packing(&self) -> Tested {
        let Self { space, puzzle, .. } = *self;
        let len = puzzle.offers().packed_len.ok_or(NotPassed::NotOffered)?;
        let pack = |state, bytes: &mut Vec<u8>| {
            bytes.clear();
            bytes.resize(len, 0);
            puzzle.pack(state, bytes);
        };
        let (mut bytes, mut others) = (Vec::new(), Vec::new());
        let tested = self.each_state_met(&mut |state| {
            pack(state, &mut bytes);
            let back = Some(puzzle.unpack(&bytes)).filter(|&back| !space.are_equal(back, state))?;
            let message =
                format!("this state packs as {bytes:?}, which unpacks to the other state");
            Some((message, Some(back)))
        })?;
        self.each_twin(1, &mut |twin, other| {
            pack(twin, &mut bytes);
            pack(other, &mut others);
            (bytes != others).then_some("they pack differently")
        })?;
        Ok(tested)
    }

    /// States that come back from their bytes cannot share them with others.
    pub fn compact(&self) -> Tested {
        let Self { space, puzzle, .. } = *self;
        require(puzzle.offers().compact)?;
        let tested = self.each_state_met(&mut |state| {
            let back = match puzzle.round_trip(state) {
                Ok(back) => back,
                Err(fault) => return Some((fault, None)),
            };
            // A field may be hidden from `Eq` and `Debug` too, and still matter to the rules.
            let is_expanded = self.graph.nodes().contains(&state) && self.graph.is_expanded(state);
            let acts_alike = space.is_goal(back) == space.is_goal(state)
                && (!is_expanded || self.has_the_successors_of(state, back));
            let message = "this state comes back from its bytes as the other state, but their \
                           successors differ, or only one is a goal";
            (!acts_alike).then(|| (message.to_owned(), Some(back)))
        })?;
        self.each_twin(1, &mut |twin, other| {
            let differ = puzzle.compact_bytes(twin) != puzzle.compact_bytes(other);
            differ.then_some("their bytes differ, so they cannot go to disk or to a cluster")
        })?;
        Ok(tested)
    }

    /// The order of the moves is free.
    pub fn in_place(&self) -> Tested {
        let Self { space, puzzle, .. } = *self;
        require(puzzle.offers().in_place)?;
        self.each(self.expanded(), |node| {
            let offered = space.steps(node);
            let in_place = puzzle.steps_in_place(node);
            for (steps, others, is_missing) in [
                (
                    &offered,
                    &in_place,
                    "is not among the moves played in place",
                ),
                (
                    &in_place,
                    &offered,
                    "is played in place, but is no successor's",
                ),
            ] {
                for step in steps {
                    let is_same = |it: &&Step| space.is_same_move(it.played, step.played);
                    let mut namesakes = others.iter().filter(is_same).peekable();
                    let fault = match namesakes.peek() {
                        None => is_missing,
                        Some(_) => "leads elsewhere when it is played in place",
                    };
                    if !namesakes.any(|it| space.are_equal(it.to, step.to)) {
                        let played = puzzle.describe_move(step.played);
                        let message = format!("the move {played} to the other state {fault}");
                        return self.blame_pair(node, step.to, message);
                    }
                }
            }
            Ok(())
        })
    }

    /// Tests the reachable states, and then those that only symmetry or the way back leads to.
    fn each_state_met(&self, test: &mut dyn FnMut(Id) -> Fault) -> Tested {
        let tested = self.each(self.reachable(), |node| {
            test(node).map_or(Ok(()), |(message, other)| {
                let mut evidence = self.blame(node, message);
                evidence.other = other;
                Err(evidence.into())
            })
        })?;
        // A panic in the way back or in the symmetry is left to the tests of those.
        let others = catch_unwind(AssertUnwindSafe(|| self.states_out_of_reach()));
        let mut meter = self.budget.meter();
        for (state, met_by) in others.unwrap_or(Ok(Vec::new()))? {
            meter.expand()?;
            let fault = catch_unwind(AssertUnwindSafe(|| test(state)));
            if let Some((message, other)) = fault.unwrap_or_else(|it| Some((describe(&*it), None)))
            {
                let message = format!("{message}; no start may reach it, but {met_by} meets it");
                let mut evidence = Counterexample::new(state, message);
                evidence.other = other;
                return Err(evidence.into());
            }
        }
        Ok(tested)
    }

    /// Numbered states that no start is known to reach, each with the search that meets it.
    fn states_out_of_reach(&self) -> Tested<Vec<(Id, &'static str)>> {
        let space = self.space;
        let mark = space.mark();
        let mut meter = self.budget.meter();
        let mut found = Vec::new();

        let mut met = Vec::new();
        space.each_goal(&mut |goal| {
            met.push(goal);
            met.len() < STATES_OUT_OF_REACH / 2
        });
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

        if self.puzzle.offers().symmetries[Purpose::Solving as usize] {
            let stride = self.from_start.order.len() / STATES_OUT_OF_REACH + 1;
            for node in self.reachable().step_by(stride) {
                meter.expand()?;
                let state = self.class_of(Purpose::Solving, node)?;
                if !self.is_reachable(state) {
                    found.push((state, "a search up to symmetry"));
                }
            }
        }
        Ok(found)
    }
}
