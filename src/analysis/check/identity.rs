//! Tests that a state is one thing: its moves, hash, rank and bytes depend on nothing else.

use super::Counterexample;
use super::examiner::{Examiner, Setback, Tested};
use super::graph::Node;
use super::survey::{hash_of, successors};
use crate::puzzle::{Cost, Packing, Puzzle, Ranking, move_cost};

/// This many of the first states are compared with each other, and this many others with all.
const COMPARED_IN_PAIRS: usize = 3000;
const COMPARED_WITH_ALL: usize = 32;

impl<P: Puzzle> Examiner<'_, P> {
    pub fn successors(&self) -> Tested<P> {
        let starts: Vec<_> = self.puzzle.starts().into_iter().collect();
        let earlier = self.survey.starts.iter().map(|&node| self.state(node));
        if !earlier.clone().eq(&starts)
            && let Some(start) = earlier.chain(&starts).next()
        {
            let message = "the starts differ from one call to the next".to_owned();
            return Err(Counterexample::new(start.clone(), message).into());
        }
        let costs = self.puzzle.costs();
        self.each(self.expanded(), |node, state| {
            let mut recorded = self.graph.outgoing(node);
            let mut same = true;
            successors(self.puzzle, state, &mut |played, next| {
                same &= recorded.next().is_some_and(|place| {
                    let edge = self.graph.edges[place];
                    played == self.survey.moves[place]
                        && next == *self.state(edge.to)
                        && move_cost(&costs, state, &played) == Cost::from(edge.cost)
                });
            });
            if same && recorded.is_empty() {
                return Ok(());
            }
            let message = "this state's successors, their order or their costs differ from one \
                           call to the next";
            Err(self.blame(node, message).into())
        })
    }

    /// Equal states that hash apart became two nodes, which only comparing them can show.
    pub fn hashing(&self) -> Tested<P> {
        let fault = "this state equals the other state, but they hash differently";
        let states = &self.survey.states;
        let stride = states.len().div_ceil(COMPARED_WITH_ALL);
        self.each(self.graph.nodes(), |node, state| {
            let place = node as usize;
            let rivals = match place {
                ..COMPARED_IN_PAIRS => &states[..place],
                _ if place.is_multiple_of(stride) => &states[..],
                _ => &[],
            };
            let copy = state.clone();
            let two_moves_on = self.neighbours(node).flat_map(|next| self.neighbours(next));
            let nearby = two_moves_on.take(64).map(|near| self.state(near));
            let mut others = rivals.iter().chain(nearby).chain([&copy]);
            let hash = hash_of(state);
            match others.find(|&other| other == state && hash_of(other) != hash) {
                Some(twin) => self.blame_pair(node, twin, fault.to_owned()),
                None => Ok(()),
            }
        })
    }

    /// Ranks that round-trip are distinct, so nothing needs remembering.
    pub fn ranking(&self) -> Tested<P> {
        let ranking = self.puzzle.ranking().ok_or(Setback::NotOffered)?;
        let ranking: &dyn Ranking<P::State> = &ranking;
        let size = ranking.size();
        let tested = self.each(self.reachable(), |node, state| {
            let rank = ranking.rank(state);
            if rank >= size {
                let message = format!("this state has rank {rank}, but the size is only {size}");
                return Err(self.blame(node, message).into());
            }
            let back = ranking.unrank(rank);
            if back == *state {
                return Ok(());
            }
            let message = match self.survey.find(&back) {
                Some(_) if ranking.rank(&back) == rank => {
                    format!("this state and the other state share rank {rank}")
                }
                _ => format!("this state has rank {rank}, which unranks to the other state"),
            };
            self.blame_pair(node, &back, message)
        })?;
        self.equal_states_agree("rank", &mut |a, b| ranking.rank(a) == ranking.rank(b))?;
        Ok(tested)
    }

    pub fn packing(&self) -> Tested<P> {
        let packing = self.puzzle.packing().ok_or(Setback::NotOffered)?;
        let packing: &dyn Packing<P::State> = &packing;
        let pack = |state: &P::State, bytes: &mut Vec<u8>| {
            bytes.clear();
            bytes.resize(packing.packed_len(), 0);
            packing.pack(state, bytes);
        };
        let (mut bytes, mut others) = (Vec::new(), Vec::new());
        let tested = self.each(self.reachable(), |node, state| {
            pack(state, &mut bytes);
            let back = packing.unpack(&bytes);
            if back == *state {
                return Ok(());
            }
            let message =
                format!("this state packs as {bytes:?}, which unpacks to the other state");
            self.blame_pair(node, &back, message)
        })?;
        self.equal_states_agree("pack", &mut |a, b| {
            pack(a, &mut bytes);
            pack(b, &mut others);
            bytes == others
        })?;
        Ok(tested)
    }

    /// Compares each successor with the equal state that was met first, perhaps another way.
    fn equal_states_agree(
        &self,
        verb: &str,
        agree: &mut dyn FnMut(&P::State, &P::State) -> bool,
    ) -> Tested<P> {
        self.each(self.reachable(), |node, state| {
            let mut recorded = self.neighbours(node);
            let mut result = Ok(());
            if self.graph.is_expanded(node) {
                successors(self.puzzle, state, &mut |_, next| {
                    if let Some(twin) = recorded.next()
                        && result.is_ok()
                        && !agree(self.state(twin), &next)
                    {
                        let message = format!(
                            "this state equals the other state, but they {verb} differently"
                        );
                        result = self.blame_pair(twin, &next, message);
                    }
                });
            }
            result
        })
    }

    fn neighbours(&self, node: Node) -> impl Iterator<Item = Node> {
        self.graph.edges_from(node).iter().map(|edge| edge.to)
    }
}
