//! Tests that ranks and bytes give the state back, for every state that an engine can meet.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::Counterexample;
use super::examiner::{Examiner, Setback, Tested, describe};
use super::graph::Node;
use super::rules::{Distinct, Purpose, Rules};

/// What is wrong with a state, and what it was turned into, if anything.
type Fault = Option<(String, Option<Node>)>;

/// How many states are tested that no start is known to reach.
const STATES_OUT_OF_REACH: usize = 20_000;

impl<R: Rules + ?Sized> Examiner<'_, R> {
    /// Ranks that round-trip are distinct, so nothing needs remembering.
    pub fn ranking(&self) -> Tested {
        let (rules, size) = (
            self.rules,
            self.rules.offers().ranks.ok_or(Setback::NotOffered)?,
        );
        let tested = self.each_state_met(&mut |state| {
            let rank = rules.rank(state);
            if rank >= size {
                let message = format!("this state has rank {rank}, but the size is only {size}");
                return Some((message, None));
            }
            let back = Some(rules.unrank(rank)).filter(|&back| !rules.are_equal(back, state))?;
            let message = match self.survey.find(back) {
                Some(_) if rules.rank(back) == rank => {
                    format!("this state and the other state share rank {rank}")
                }
                _ => format!("this state has rank {rank}, which unranks to the other state"),
            };
            Some((message, Some(back)))
        })?;
        self.each_twin(1, &mut |twin, other| {
            let differ = rules.rank(twin) != rules.rank(other);
            differ.then_some("they rank differently")
        })?;
        Ok(tested)
    }

    pub fn packing(&self) -> Tested {
        let (rules, len) = (
            self.rules,
            self.rules.offers().packed_len.ok_or(Setback::NotOffered)?,
        );
        let pack = |state, bytes: &mut Vec<u8>| {
            bytes.clear();
            bytes.resize(len, 0);
            rules.pack(state, bytes);
        };
        let (mut bytes, mut others) = (Vec::new(), Vec::new());
        let tested = self.each_state_met(&mut |state| {
            pack(state, &mut bytes);
            let back = Some(rules.unpack(&bytes)).filter(|&back| !rules.are_equal(back, state))?;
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

    /// Tests the reachable states, and then those that only symmetry or the way back leads to.
    fn each_state_met(&self, test: &mut dyn FnMut(Node) -> Fault) -> Tested {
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

    fn states_out_of_reach(&self) -> Tested<Vec<(Node, &'static str)>> {
        let is_reached = |state| (self.survey.find(state)).is_some_and(|it| self.is_reachable(it));
        let (rules, mut found, mut meter) = (self.rules, Vec::new(), self.budget.meter());
        if rules.offers().backward {
            let (mut seen, mut frontier) = (Distinct::default(), VecDeque::new());
            rules.each_goal(&mut |goal| {
                seen.add(rules, goal);
                frontier.push_back(goal);
                frontier.len() < STATES_OUT_OF_REACH / 2
            });
            let most_seen = self.graph.len() + STATES_OUT_OF_REACH;
            while found.len() < STATES_OUT_OF_REACH
                && let Some(state) = frontier.pop_front()
            {
                meter.expand()?;
                let mut kept = rules.mark();
                for earlier in rules.predecessors(state) {
                    if seen.len() < most_seen && seen.find(rules, earlier).is_none() {
                        rules.swap(kept.states as Node, earlier);
                        frontier.push_back(seen.add(rules, kept.states as Node));
                        kept.states += 1;
                    }
                }
                rules.release(kept);
                if !is_reached(state) {
                    found.push((state, "a search back from the goals"));
                }
            }
        }
        if rules.offers().symmetries[Purpose::Solving as usize] {
            let stride = self.from_start.order.len() / STATES_OUT_OF_REACH + 1;
            for node in self.reachable().step_by(stride) {
                meter.expand()?;
                let state = rules.representative(Purpose::Solving, node);
                if !is_reached(state) {
                    found.push((state, "a search up to symmetry"));
                }
            }
        }
        Ok(found)
    }
}
