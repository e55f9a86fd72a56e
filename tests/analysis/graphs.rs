//! Small puzzles whose answers are known by other means.

use puzzle_search::{Cost, Heuristic, Puzzle, offer};

use crate::graph::{Estimates, Graph};

/// A graph that offers nothing but its moves and their costs.
pub fn plain(starts: &[usize], edges: &[(usize, usize, u32)], goals: &[usize]) -> Graph {
    let ends = edges.iter().flat_map(|(from, to, _)| [from, to]);
    let last = ends.chain(starts).chain(goals).max().unwrap_or(&0);
    let mut graph = Graph::new(last + 1, edges.iter().copied());
    (graph.starts, graph.goals) = (starts.to_vec(), goals.to_vec());
    graph.hides_predecessors = true;
    graph
}

pub fn inconsistent(values: impl IntoIterator<Item = Cost>) -> Option<Estimates> {
    Some(Estimates {
        values: values.into_iter().collect(),
        consistent: false,
    })
}

/// The least cost from each of so many nodes to a goal, by Bellman and Ford's method.
pub fn distances(graph: &Graph, nodes: usize) -> Vec<Option<Cost>> {
    let at_goal = |node| graph.goals.contains(&node).then_some(0);
    let mut distances: Vec<_> = (0..nodes).map(at_goal).collect();
    for _ in 0..nodes {
        for &(from, to, cost) in &graph.arrows {
            let through = distances[to].map(|rest| rest + Cost::from(cost));
            distances[from] = through.into_iter().chain(distances[from]).min();
        }
    }
    distances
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
