//! Small puzzles whose answers are known by other means.

use puzzle_search::{Cost, Costs, Heuristic, Puzzle, offer};

/// An explicit graph. A move is the index of its edge.
#[derive(Debug, Default)]
pub struct Graph {
    pub edges: Vec<(u8, u8, u32)>,
    pub starts: Vec<u8>,
    pub goals: Vec<u8>,
    pub estimates: Vec<Cost>,
}

impl Graph {
    pub fn new(starts: &[u8], edges: &[(u8, u8, u32)], goals: &[u8]) -> Self {
        Self {
            edges: edges.to_vec(),
            starts: starts.to_vec(),
            goals: goals.to_vec(),
            estimates: Vec::new(),
        }
    }

    /// The least cost from each node to a goal, by Bellman and Ford's method.
    pub fn distances(&self, nodes: u8) -> Vec<Option<Cost>> {
        let at_goal = |node| self.goals.contains(&node).then_some(0);
        let mut distances: Vec<_> = (0..nodes).map(at_goal).collect();
        for _ in 0..nodes {
            for &(from, to, cost) in &self.edges {
                let through = distances[usize::from(to)].map(|rest| rest + Cost::from(cost));
                let known = &mut distances[usize::from(from)];
                *known = through.into_iter().chain(*known).min();
            }
        }
        distances
    }
}

impl Puzzle for Graph {
    type State = u8;
    type Move = usize;

    fn starts(&self) -> impl IntoIterator<Item = u8> {
        self.starts.clone()
    }

    fn successors(&self, at: &u8, mut visit: impl FnMut(usize, u8)) {
        for (index, &(from, to, _)) in self.edges.iter().enumerate() {
            if from == *at {
                visit(index, to);
            }
        }
    }

    fn is_goal(&self, at: &u8) -> bool {
        self.goals.contains(at)
    }

    fn costs(&self) -> Option<impl Costs<u8, usize>> {
        Some(|_: &u8, edge: &usize| self.edges[*edge].2)
    }

    fn heuristic(&self) -> Option<impl Heuristic<u8>> {
        offer::heuristic(self, |at| self.estimates[usize::from(*at)])
            .filter(|_| !self.estimates.is_empty())
    }
}

/// A walk on the endless square lattice, from the origin to a given point.
pub struct Lattice(pub i32, pub i32);

impl Puzzle for Lattice {
    type State = (i32, i32);
    type Move = char;

    fn starts(&self) -> impl IntoIterator<Item = (i32, i32)> {
        [(0, 0)]
    }

    fn successors(&self, &(x, y): &(i32, i32), mut visit: impl FnMut(char, (i32, i32))) {
        visit('e', (x + 1, y));
        visit('n', (x, y + 1));
        visit('w', (x - 1, y));
        visit('s', (x, y - 1));
    }

    fn is_goal(&self, at: &(i32, i32)) -> bool {
        *at == (self.0, self.1)
    }

    fn heuristic(&self) -> Option<impl Heuristic<(i32, i32)>> {
        offer::consistent_heuristic(self, |&(x, y)| x.abs_diff(self.0) + y.abs_diff(self.1))
    }
}
