//! Three counters from 0 to 5 that can change places, with whichever promises a test asks for.

use std::hash::{Hash, Hasher};

use puzzle_search::engines::*;
use puzzle_search::packing::{ByRank, Mapped};
use puzzle_search::*;

#[derive(Clone, Copy, Debug)]
pub struct State {
    pub values: [u8; 3],
    /// Whether `Eq` and `Hash` ignore the order, which is the first thing that people try.
    ignores_order: bool,
}

impl State {
    fn key(&self) -> [u8; 3] {
        if self.ignores_order {
            sorted(self.values)
        } else {
            self.values
        }
    }

    fn with(self, values: [u8; 3]) -> Self {
        Self { values, ..self }
    }
}

impl PartialEq for State {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for State {}

impl Hash for State {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.key().hash(hasher);
    }
}

fn sorted(mut values: [u8; 3]) -> [u8; 3] {
    values.sort_unstable();
    values
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Counters {
    pub start: [u8; 3],
    pub ignores_order: bool,
    pub is_symmetric: bool,
    /// What the symmetry says of a class's size, given the truth.
    pub class_size: Option<fn(u64) -> u64>,
    /// What a move of each counter costs.
    pub prices: Option<[u32; 3]>,
    /// The default is 5 on each.
    pub goal: Option<[u8; 3]>,
    pub only_adds: bool,
    /// Calls a move useful only if it changes a counter by this much.
    pub useful_change: Option<i8>,
    pub claims_one_way: bool,
    /// How many values of each counter its ranking and packing leave out, from the highest.
    pub unranked: u8,
    /// A counter never rises above this by itself, though the goal may.
    pub ceiling: Option<u8>,
}

impl Counters {
    fn state(&self, values: [u8; 3]) -> State {
        let ignores_order = self.ignores_order;
        State {
            values,
            ignores_order,
        }
    }

    fn goal(&self) -> [u8; 3] {
        self.goal.unwrap_or([5; 3])
    }

    fn steps(from: [u8; 3], to: [u8; 3]) -> u8 {
        from.iter().sum::<u8>().abs_diff(to.iter().sum())
    }
}

impl Puzzle for Counters {
    type State = State;
    type Move = (usize, i8);

    fn starts(&self) -> impl IntoIterator<Item = State> {
        [self.state(self.start)]
    }

    fn successors(&self, state: &State, mut visit: impl FnMut((usize, i8), State)) {
        for (counter, change) in (0..3).flat_map(|counter| [(counter, 1), (counter, -1)]) {
            let mut values = state.values;
            values[counter] = values[counter].wrapping_add_signed(change);
            if values.iter().all(|&it| it <= self.ceiling.unwrap_or(5))
                && (change > 0 || !self.only_adds)
            {
                visit((counter, change), state.with(values));
            }
        }
    }

    fn useful_successors(&self, state: &State, mut visit: impl FnMut((usize, i8), State)) {
        self.successors(state, |played, next| {
            if self.useful_change.is_none_or(|change| played.1 == change) {
                visit(played, next);
            }
        });
    }

    fn is_goal(&self, state: &State) -> bool {
        *state == self.state(self.goal())
    }

    fn is_one_way(&self) -> bool {
        self.claims_one_way
    }

    fn costs(&self) -> Option<impl Costs<State, Self::Move>> {
        let prices = self.prices?;
        offer::costs(self, move |_, &(counter, _)| prices[counter])
    }

    fn heuristic(&self) -> Option<impl Heuristic<State>> {
        offer::consistent_heuristic(self, |it| Self::steps(it.values, self.goal()))
    }

    fn heuristics(&self) -> impl IntoIterator<Item = NamedHeuristic<'_, State>> {
        let half = |it: &State| Cost::from(Self::steps(it.values, self.goal()) / 2);
        offer::named("half", offer::consistent_heuristic(self, half))
    }

    fn heuristic_from_start(&self) -> Option<impl Heuristic<State>> {
        let steps = |it: &State| {
            (0..3)
                .map(|at| it.values[at].abs_diff(self.start[at]))
                .sum::<u8>()
        };
        offer::consistent_heuristic(self, steps).filter(|_| !self.ignores_order)
    }

    fn backward(&self) -> Option<impl Backward<State>> {
        (!self.only_adds).then(|| Reversed::new(self, [self.state(self.goal())]))
    }

    fn ranking(&self) -> Option<impl Ranking<State>> {
        let values = std::array::from_fn(|_| 0..6 - self.unranked);
        Some(Mapped::new(values, State::key, |values| self.state(values)))
    }

    fn packing(&self) -> Option<impl Packing<State>> {
        ByRank::new(self.ranking()?)
    }

    fn symmetry(&self) -> Option<impl Symmetry<State>> {
        self.is_symmetric.then_some(self)
    }
}

impl Symmetry<State> for Counters {
    fn representative(&self, state: &State) -> State {
        state.with(sorted(state.values))
    }

    fn class_size(&self, state: &State) -> Option<u64> {
        let [a, b, c] = sorted(state.values);
        Some(self.class_size?(
            [1, 3, 6][usize::from(a != b) + usize::from(b != c)],
        ))
    }
}

/// The engines that find the least cost, where every move costs the same.
pub fn exact_engines() -> Vec<Box<dyn DynEngine<Counters>>> {
    vec![
        Box::new(Auto),
        Box::new(Bfs),
        Box::new(Bidirectional),
        Box::new(Ida),
        Box::new(AStar),
        Box::new(Dijkstra),
        Box::new(Bae),
        Box::new(DiskBfs::new()),
        Box::new(PathfindingBidirectional),
        Box::new(PathfindingAStar),
    ]
}

pub fn inexact_engines() -> Vec<Box<dyn DynEngine<Counters>>> {
    vec![Box::new(Dfs), Box::new(Greedy), Box::new(Beam::default())]
}
