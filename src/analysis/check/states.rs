//! Tests that a state is one thing. Its moves and its hash depend on nothing else, and its rank and
//! its bytes give it back.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};

use hashbrown::HashSet;

use super::checker::{Checker, Fault, NotPassed, Tested, blame, offered, sorted_set};
use crate::analysis::space::{Space, Step};
use crate::store::{Id, hash_of};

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
        let earlier = &self.starts;
        let starts = space.starts();
        let are_equal = |(&one, &other)| space.are_equal(one, other);
        if starts.len() != earlier.len() || !starts.iter().zip(earlier).all(are_equal) {
            let message = "the starts differ from one call to the next";
            let start = *earlier.first().unwrap_or_else(|| &starts[0]);
            return Err(blame(start, None, message));
        }
        let message =
            "this state's successors, their order or their costs differ from one call to the next";
        self.each(self.expanded(), &|node| {
            let recorded = self.graph.outgoing(node);
            let steps = space.steps(node);
            let is_same = |(place, step): (usize, &Step)| {
                let edge = self.graph.edges[place];
                space.is_same_move(step.played, place)
                    && space.are_equal(step.to, edge.to)
                    && step.cost == edge.cost
            };
            let differs = recorded.len() != steps.len() || !recorded.zip(&steps).all(is_same);
            differs.then(|| blame(node, None, message))
        })
    }

    /// Equal states that hash apart became two nodes, which only comparing them can show.
    pub fn hashing(&self) -> Tested {
        let fault = "this state equals the other state, but they hash differently";
        let space = self.space;
        let stride = self.graph.len().div_ceil(COMPARED_WITH_ALL);
        self.each(self.graph.nodes(), &|node| {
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
            let mut others = rivals.chain(nearby).filter(|&other| other != node);
            Some(blame(node, Some(others.find(is_twin)?), fault))
        })
    }

    /// A search keeps one of two equal states, so it must not matter which.
    pub fn equality(&self) -> Tested {
        let stride = self.graph.edges.len() / MOVES_FOLLOWED + 1;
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
        let expected = sorted_set(edges.map(|edge| (Some(edge.to), edge.cost)));
        let steps = self.space.steps(state).into_iter();
        let found = sorted_set(steps.map(|it| (self.node_of(it.to), it.cost)));
        (expected != found).then_some("their successors or costs differ")
    }

    /// Compares each successor of every `stride`th state with the equal state that was met first,
    /// perhaps another way. `differ` says how they do.
    fn each_twin(&self, stride: usize, differ: &dyn Fn(Id, Id) -> Option<&'static str>) -> Tested {
        let expanded = self.reachable().filter(|&it| self.graph.is_expanded(it));
        self.each(expanded.step_by(stride), &|node| {
            let mut twins = self.graph.successors(node).zip(self.space.steps(node));
            twins.find_map(|(twin, step)| {
                let fault = differ(twin, step.to)?;
                let message = format!("this state equals the other state, but {fault}");
                Some(blame(twin, Some(step.to), message))
            })
        })
    }

    pub fn ranking(&self) -> Tested {
        let rank_of = offered(&self.puzzle.rank)?;
        let unrank = offered(&self.puzzle.unrank)?;
        self.encodes(rank_of, "they rank differently", &|state| {
            let (rank, size) = (rank_of(state), (self.puzzle.ranks)());
            if rank >= size {
                let message = format!("this state has rank {rank}, but the size is only {size}");
                return Some(blame(state, None, message));
            }
            let back = Some(unrank(rank)).filter(|&back| !self.space.are_equal(back, state))?;
            let message = match self.node_of(back).is_some() && rank_of(back) == rank {
                true => format!("this state and the other state share rank {rank}"),
                false => format!("this state has rank {rank}, which unranks to the other state"),
            };
            Some(blame(state, Some(back), message))
        })
    }

    pub fn packing(&self) -> Tested {
        let pack = offered(&self.puzzle.pack)?;
        let unpack = offered(&self.puzzle.unpack)?;
        let code = &|state| hash_of(&pack(state));
        self.encodes(code, "they pack differently", &|state| {
            let back = Some(unpack(pack(state))).filter(|&it| !self.space.are_equal(it, state))?;
            let fault = "which unpacks to the other state";
            let message = format!("this state packs as {:?}, {fault}", pack(state));
            Some(blame(state, Some(back), message))
        })
    }

    /// A field may be hidden from `Eq` and `Debug` too, and still matter to the rules.
    pub fn compact(&self) -> Tested {
        let bytes = offered(&self.puzzle.compact_bytes)?;
        let round_trip = offered(&self.puzzle.compact_round_trip)?;
        let differ = "their bytes differ, so they cannot go to disk or to a cluster";
        let changes = "this state comes back from its bytes as the other state";
        self.encodes(&|it| hash_of(&bytes(it)), differ, &|state| {
            let back = match round_trip(state) {
                Ok(back) => back,
                Err(message) => return Some(blame(state, None, message)),
            };
            let fault = self.difference(state, back)?;
            Some(blame(state, Some(back), format!("{changes}, but {fault}")))
        })
    }

    /// Tests that each state makes the `round_trip` through its code, so that no other can share
    /// that, and that equal states have one `code`, or else `differ`.
    fn encodes(
        &self,
        code: &dyn Fn(Id) -> u64,
        differ: &'static str,
        round_trip: &dyn Fn(Id) -> Fault,
    ) -> Tested {
        let mut codes = vec![0; self.graph.len()];
        let tested = self.try_each(self.reachable(), &mut |node| {
            codes[node as usize] = code(node);
            round_trip(node).map_or(Ok(()), Err)
        })?;
        // A panic in the way back or in the symmetry is left to the tests of those.
        let find = AssertUnwindSafe(|| self.find_out_of_reach());
        let find = || catch_unwind(find).unwrap_or(Ok(Vec::new()));
        for (state, met_by) in self.out_of_reach.get_or_init(find).clone()? {
            let mut tested = self.each([state].into_iter(), round_trip);
            if let Err(NotPassed::Broken(blame)) = &mut tested {
                blame.message += &format!("; no start may reach it, but {met_by} meets it");
            }
            tested?;
        }
        let differ = |twin: Id, other| (codes[twin as usize] != code(other)).then_some(differ);
        self.each_twin(1, &differ).and(Ok(tested))
    }

    /// The order of the moves is free.
    pub fn in_place(&self) -> Tested {
        let space = self.space;
        let steps_in_place = offered(&self.puzzle.steps_in_place)?;
        let first_not_among = |node, steps: &[Step], others: &[Step], is_missing| {
            steps.iter().find_map(|step| {
                let is_same = |it: &&Step| space.is_same_move(it.played, step.played);
                let mut namesakes = others.iter().filter(is_same).peekable();
                let elsewhere = "leads elsewhere when it is played in place";
                let fault = namesakes.peek().map_or(is_missing, |_| elsewhere);
                let is_among = namesakes.any(|it| space.are_equal(it.to, step.to));
                (!is_among).then(|| {
                    let played = (self.puzzle.describe_move)(step.played);
                    let message = format!("the move {played} to the other state {fault}");
                    blame(node, Some(step.to), message)
                })
            })
        };
        self.each(self.expanded(), &|node| {
            let legal = space.steps(node);
            let played = steps_in_place(node);
            let missing = "is not among the moves played in place";
            let invented = "is played in place, but is no successor's";
            first_not_among(node, &legal, &played, missing)
                .or_else(|| first_not_among(node, &played, &legal, invented))
        })
    }

    fn find_out_of_reach(&self) -> Tested<Vec<(Id, &'static str)>> {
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

        if let Some(represent) = &self.puzzle.representative {
            let stride = self.reachable().len() / STATES_OUT_OF_REACH + 1;
            for node in self.reachable().step_by(stride) {
                meter.expand()?;
                let state = space.number(represent(node))?;
                if !self.is_reachable(state) {
                    found.push((state, "a search up to symmetry"));
                }
            }
        }
        Ok(found)
    }
}
