//! Making a pattern or a perimeter of a [`Puzzle`], whose type is then forgotten.

use std::any::Any;
use std::collections::HashSet;
use std::hash::Hash;
use std::ops::Range;
use std::sync::Arc;

use foldhash::fast::RandomState;

use super::pattern::{Edge, Pattern, Space, digest};
use super::perimeter::{Contents, Core, Outward, Perimeter};
use crate::puzzle::{Backward, Costs, Puzzle, Ranking, Symmetry, cost_between};

impl Pattern {
    /// A table of the least cost from each state of `puzzle` to a goal, indexed by rank.
    ///
    /// `puzzle` must offer [`ranking`](Puzzle::ranking) and [`backward`](Puzzle::backward), and
    /// may have [`costs`](Puzzle::costs), zero included. Its starts are ignored, so its goals and
    /// predecessors must cover every state that will be looked up.
    ///
    /// `name` is a few words for progress bars and for listing the cache. `rules` is the data that
    /// the distances depend on, such as the board and the goal, but not the start. It keeps the
    /// tables of different boards apart in the cache. A stored table is worked out again
    /// before it is used, unless the pattern is [`determined_by_rules`](Self::determined_by_rules).
    pub fn new(name: impl Into<String>, rules: impl Hash, puzzle: impl Puzzle + 'static) -> Self {
        Self {
            name: name.into(),
            rules: digest(rules),
            is_determined_by_rules: false,
            code: puzzle.type_id(),
            space: Box::new(puzzle),
            merge: None,
            undirected: false,
        }
    }
}

impl<P: Puzzle> Space for P {
    fn size(&self) -> Option<u64> {
        self.backward()
            .and(self.ranking())
            .map(|ranks| ranks.size())
    }

    fn goals(&self) -> Vec<u64> {
        let (Some(ranking), Some(backward)) = (self.ranking(), self.backward()) else {
            return Vec::new();
        };
        let goals = backward.goals().into_iter();
        goals.map(|goal| ranking.rank(&goal)).collect()
    }

    fn edges_into(&self, ranks: &[u64], undirected: bool, edges: &mut Vec<Edge>) {
        let (Some(ranking), Some(backward)) = (self.ranking(), self.backward()) else {
            return;
        };
        let costs = self.costs();
        for &rank in ranks {
            let state = ranking.unrank(rank);
            match &costs {
                None => backward.predecessors(
                    &state,
                    #[inline(always)]
                    |before| {
                        let from = ranking.rank(&before);
                        edges.push(Edge { from, cost: 1 });
                    },
                ),
                Some(costs) if undirected => self.successors(&state, |played, before| {
                    let (from, cost) = (ranking.rank(&before), costs.cost(&state, &played));
                    edges.push(Edge { from, cost });
                }),
                Some(_) => backward.predecessors(&state, |before| {
                    if let Some(cost) = cost_between(self, &before, &state) {
                        let (from, cost) = (ranking.rank(&before), cost as u32);
                        edges.push(Edge { from, cost });
                    }
                }),
            }
        }
    }
}

impl<S: 'static> Perimeter<S> {
    /// The perimeter that `outward` spreads: the real puzzle played backwards, which starts from
    /// the goals, and whose moves undo the real ones. Every real move must cost at least 1.
    ///
    /// `hash` must be the same in every process. If `outward` has a [`symmetry`](Puzzle::symmetry),
    /// it must be the same for all the states of a class. If `outward`
    /// [prunes moves](Puzzle::successors_on_path), it must keep a shortest path between any two states.
    ///
    /// `name` is a word or two for progress bars and for listing the cache. `rules` is the data
    /// that the distances and the hashes depend on, as for a [`Pattern`](Pattern::new).
    pub fn new(
        name: impl Into<String>,
        rules: impl Hash,
        outward: impl Puzzle<State = S> + 'static,
        hash: impl Fn(&S) -> u64 + Send + Sync + 'static,
    ) -> Self {
        let spread = Arc::new(Spread { outward, hash });
        let shared = Arc::clone(&spread);
        Self {
            hash_each: Box::new(move |states, hashes| {
                for (hash, state) in hashes.iter_mut().zip(states) {
                    *hash = (shared.hash)(state);
                }
            }),
            contents: Contents {
                name: name.into(),
                rules: digest(rules),
                is_determined_by_rules: false,
                outward: spread,
            },
        }
    }
}

struct Spread<P, H> {
    outward: P,
    hash: H,
}

impl<P: Puzzle, H> Spread<P, H> {
    fn representative(&self, state: P::State) -> P::State {
        match self.outward.symmetry() {
            Some(symmetry) => symmetry.representative(&state),
            None => state,
        }
    }
}

impl<P: Puzzle, H: Fn(&P::State) -> u64 + Send + Sync> Outward for Spread<P, H> {
    fn bytes_a_state(&self) -> u64 {
        6 * size_of::<P::State>() as u64 + 4
    }

    fn core(&self, depth: u32, most: usize, go_on: &dyn Fn() -> bool) -> Box<dyn Core + '_> {
        let mut core = Layers {
            spread: self,
            states: Vec::new(),
            known: HashSet::default(),
            outermost: 0,
            moves_left: depth,
        };
        for goal in self.outward.starts() {
            core.add(goal);
        }
        while core.moves_left > 0 && core.add_layer(most, go_on) {}
        Box::new(core)
    }
}

/// The states nearest the goals, found breadth first, one of each class. From the last of these
/// layers, depth-first walks reach the rest in no memory.
struct Layers<'a, P: Puzzle, H> {
    spread: &'a Spread<P, H>,
    states: Vec<P::State>,
    known: HashSet<P::State, RandomState>,
    /// Where the last layer begins in `states`, and how far the walks go from it.
    outermost: usize,
    moves_left: u32,
}

/// Hashes that are handed over at a time.
const BATCH: usize = 256;

impl<P: Puzzle, H: Fn(&P::State) -> u64> Layers<'_, P, H> {
    fn add(&mut self, state: P::State) {
        let state = self.spread.representative(state);
        if self.known.insert(state.clone()) {
            self.states.push(state);
        }
    }

    /// Adds all of the next layer, or none of it.
    fn add_layer(&mut self, most: usize, go_on: &dyn Fn() -> bool) -> bool {
        let end = self.states.len();
        for index in self.outermost..end {
            let state = self.states[index].clone();
            self.spread.outward.successors(&state, |_, next| {
                if self.states.len() <= most {
                    self.add(next);
                }
            });
            if self.states.len() > most || (index % 16 == 0 && !go_on()) {
                for state in self.states.drain(end..) {
                    self.known.remove(&state);
                }
                return false;
            }
        }
        (self.outermost, self.moves_left) = (end, self.moves_left - 1);
        true
    }

    /// Hashes everything within `left` moves of `state`, which was reached by `last`.
    fn descend(&self, state: &P::State, last: &P::Move, left: u32, batch: &mut Batch) {
        let Spread { outward, hash } = self.spread;
        outward.successors_on_path(state, last, |played, next| {
            batch.push(hash(&next));
            if left > 1 && batch.is_wanted {
                self.descend(&next, &played, left - 1, batch);
            }
        });
    }
}

impl<P: Puzzle, H: Fn(&P::State) -> u64 + Sync> Core for Layers<'_, P, H> {
    fn len(&self) -> usize {
        self.states.len()
    }

    fn walk(&self, states: Range<usize>, take: &mut dyn FnMut(&[u64]) -> bool) {
        let mut batch = Batch {
            hashes: Vec::with_capacity(BATCH),
            take,
            is_wanted: true,
        };
        for (index, state) in states.clone().zip(&self.states[states]) {
            batch.push((self.spread.hash)(state));
            if index < self.outermost || self.moves_left == 0 || !batch.is_wanted {
                continue;
            }
            self.spread.outward.successors(state, |played, next| {
                let class = || self.spread.representative(next.clone());
                if batch.is_wanted && !self.known.contains(&class()) {
                    batch.push((self.spread.hash)(&next));
                    if self.moves_left > 1 {
                        self.descend(&next, &played, self.moves_left - 1, &mut batch);
                    }
                }
            });
        }
        batch.hand_over();
    }
}

struct Batch<'a> {
    hashes: Vec<u64>,
    take: &'a mut dyn FnMut(&[u64]) -> bool,
    is_wanted: bool,
}

impl Batch<'_> {
    #[inline(always)]
    fn push(&mut self, hash: u64) {
        self.hashes.push(hash);
        if self.hashes.len() == BATCH {
            self.hand_over();
        }
    }

    fn hand_over(&mut self) {
        self.is_wanted = self.is_wanted && (self.take)(&self.hashes);
        self.hashes.clear();
    }
}
