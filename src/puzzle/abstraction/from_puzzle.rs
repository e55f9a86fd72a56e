//! Making a pattern or a perimeter of a [`Puzzle`], whose type is then forgotten.

use std::hash::Hash;
use std::sync::Arc;

use foldhash::HashSet;
use xxhash_rust::xxh3::Xxh3Default;

use super::pattern::{Edge, Pattern, Space};
use super::perimeter::{Contents, Outward, Perimeter, Walk};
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
        let size = puzzle.backward().and(puzzle.ranking()).map(|it| it.size());
        Self {
            name: name.into(),
            rules: digest(rules),
            is_determined_by_rules: false,
            space: Box::new(puzzle),
            ranks: size.unwrap_or(0),
            entries: size.unwrap_or(0),
            merge: None,
            undirected: false,
        }
    }
}

/// The same in every process.
fn digest(rules: impl Hash) -> u128 {
    let mut digest = Xxh3Default::new();
    rules.hash(&mut digest);
    digest.digest128()
}

impl<P: Puzzle + 'static> Space for P {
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
                bytes_a_state: 6 * size_of::<S>() as u64 + 4,
                outward: spread,
            },
        }
    }
}

/// The states nearest the goals are found breadth first, one of each class. From the last of those
/// layers, depth-first walks reach the rest in no memory.
struct Spread<P, H> {
    outward: P,
    hash: H,
}

impl<P: Puzzle, H: Fn(&P::State) -> u64 + Send + Sync> Outward for Spread<P, H> {
    fn core(&self, depth: u32, most: usize, go_on: &dyn Fn() -> bool) -> (usize, Box<Walk<'_>>) {
        let mut known = HashSet::default();
        let goals = self.outward.starts().into_iter();
        let mut states = Vec::from_iter(goals.map(|goal| self.representative(goal)));
        states.retain(|goal| known.insert(goal.clone()));
        // Where the last layer begins in `states`, and how far the walks go from it.
        let (mut outermost, mut left) = (0, depth);
        while left > 0 {
            let end = states.len();
            let is_whole = (outermost..end).all(|index| {
                self.outward.successors(&states[index].clone(), |_, next| {
                    let class = self.representative(next);
                    if states.len() <= most && known.insert(class.clone()) {
                        states.push(class);
                    }
                });
                states.len() <= most && (index % 16 != 0 || go_on())
            });
            if !is_whole {
                states.drain(end..).for_each(|it| _ = known.remove(&it));
                break;
            }
            (outermost, left) = (end, left - 1);
        }
        let len = states.len();
        let walk: Box<Walk> = Box::new(move |range, take| {
            let mut batch = Batch {
                hashes: Vec::with_capacity(BATCH),
                take,
                is_wanted: true,
            };
            for (index, state) in range.clone().zip(&states[range]) {
                batch.push((self.hash)(state));
                if index < outermost || left == 0 || !batch.is_wanted {
                    continue;
                }
                self.outward.successors(state, |played, next| {
                    if batch.is_wanted && !known.contains(&self.representative(next.clone())) {
                        self.visit(&next, &played, left - 1, &mut batch);
                    }
                });
            }
            batch.hand_over();
        });
        (len, walk)
    }
}

impl<P: Puzzle, H: Fn(&P::State) -> u64> Spread<P, H> {
    fn representative(&self, state: P::State) -> P::State {
        match self.outward.symmetry() {
            Some(symmetry) => symmetry.representative(&state),
            None => state,
        }
    }

    /// Hashes `state`, which was reached by `last`, and everything within `left` moves of it.
    #[inline(always)]
    fn visit(&self, state: &P::State, last: &P::Move, left: u32, batch: &mut Batch) {
        batch.push((self.hash)(state));
        if left > 0 && batch.is_wanted {
            self.descend(state, last, left - 1, batch);
        }
    }

    fn descend(&self, state: &P::State, last: &P::Move, left: u32, batch: &mut Batch) {
        let visit = |played, next| self.visit(&next, &played, left, batch);
        self.outward.successors_on_path(state, last, visit);
    }
}

/// Hashes that are handed over at a time.
const BATCH: usize = 256;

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
