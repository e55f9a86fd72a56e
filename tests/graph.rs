//! Any directed graph as a puzzle, with whichever capabilities a test asks for.

use pathfinding::prelude::dijkstra_all;
use puzzle_search::{Backward, Cost, Costs, Features, Heuristic, Leaps, Measures, Puzzle, Ranking};

#[derive(Clone, Debug, Default)]
pub struct Graph {
    /// Each as `(tail, head, cost)`.
    pub arrows: Vec<(usize, usize, u32)>,
    /// For each node, the places of its arrows in that list.
    exits: Vec<Vec<usize>>,
    tails: Vec<Vec<usize>>,
    pub starts: Vec<usize>,
    pub goals: Vec<usize>,
    pub weighted: bool,
    pub reversible: bool,
    /// How far apart the ranks lie, or `None` for no ranking.
    pub rank_spacing: Option<u64>,
    pub estimates: Option<Estimates>,
    pub estimates_from_start: Option<Estimates>,
    pub dead_ends: Vec<usize>,
    /// Whether to skip the move back.
    pub prunes: bool,
    pub hides_predecessors: bool,
    /// For each node, two features and a hint.
    pub features: Option<Vec<[u32; 3]>>,
    pub has_leaps: bool,
    /// Whether a leap's route leaves out the node that it passes.
    pub skips: bool,
}

#[derive(Clone, Debug)]
pub struct Estimates {
    pub values: Vec<Cost>,
    pub consistent: bool,
}

impl Graph {
    /// A weighted graph from node 0 to its last node.
    pub fn new(nodes: usize, arrows: impl IntoIterator<Item = (usize, usize, u32)>) -> Self {
        let mut graph = Self {
            arrows: arrows.into_iter().collect(),
            exits: vec![Vec::new(); nodes],
            tails: vec![Vec::new(); nodes],
            starts: vec![0],
            goals: vec![nodes - 1],
            weighted: true,
            ..Self::default()
        };
        for (arrow, &(tail, head, _)) in graph.arrows.iter().enumerate() {
            graph.exits[tail].push(arrow);
            graph.tails[head].push(tail);
        }
        graph
    }

    pub fn unweighted(self) -> Self {
        Self {
            weighted: false,
            ..self
        }
    }

    pub fn nodes(&self) -> usize {
        self.exits.len()
    }

    /// Each as `(head, cost)`.
    fn arrows_from(&self, tail: usize) -> impl Iterator<Item = (usize, u32)> {
        let arrows = self.exits[tail].iter().map(|&arrow| self.arrows[arrow]);
        arrows.map(|(_, head, cost)| (head, cost))
    }

    /// By `pathfinding`'s Dijkstra: each node's distance from the starts, in moves or in cost.
    pub fn distances_from_starts(&self, in_moves: bool) -> Vec<Option<Cost>> {
        self.distances(&self.starts, in_moves, |tail| {
            self.arrows_from(tail).collect()
        })
    }

    pub fn distances_to_goals(&self) -> Vec<Option<Cost>> {
        self.distances(&self.goals, false, |head| {
            let from = |&tail: &usize| {
                let arrows = self.arrows_from(tail).filter(move |arrow| arrow.0 == head);
                arrows.map(move |(_, cost)| (tail, cost))
            };
            self.tails[head].iter().flat_map(from).collect()
        })
    }

    pub fn least(&self, in_moves: bool) -> Option<Cost> {
        let distances = self.distances_from_starts(in_moves);
        self.goals.iter().filter_map(|&goal| distances[goal]).min()
    }

    /// Two arrows in a row, never through a multiple of 7, as `(middle, end, cost)`.
    fn double_steps(&self, node: usize) -> impl Iterator<Item = (usize, usize, Cost)> {
        let firsts = self.arrows_from(node).filter(|arrow| arrow.0 % 7 != 0);
        firsts.flat_map(|(middle, first)| {
            let seconds = self.arrows_from(middle);
            seconds.map(move |(end, second)| (middle, end, Cost::from(first + second)))
        })
    }

    fn distances(
        &self,
        roots: &[usize],
        in_moves: bool,
        arrows: impl Fn(usize) -> Vec<(usize, u32)>,
    ) -> Vec<Option<Cost>> {
        let price = |cost| {
            if self.weighted && !in_moves {
                Cost::from(cost)
            } else {
                1
            }
        };
        let reached = dijkstra_all(&None, |node: &Option<usize>| match *node {
            None => Vec::from_iter(roots.iter().map(|&root| (Some(root), 0))),
            Some(node) => Vec::from_iter(
                arrows(node)
                    .into_iter()
                    .map(|(to, cost)| (Some(to), price(cost))),
            ),
        });
        (0..self.nodes())
            .map(|node| Some(reached.get(&Some(node))?.1))
            .collect()
    }
}

impl Puzzle for Graph {
    type State = usize;
    /// The arrow's place in the list.
    type Move = usize;

    fn starts(&self) -> impl IntoIterator<Item = usize> {
        self.starts.clone()
    }

    fn successors(&self, &tail: &usize, mut visit: impl FnMut(Self::Move, usize)) {
        for &arrow in &self.exits[tail] {
            visit(arrow, self.arrows[arrow].1);
        }
    }

    fn successors_after(
        &self,
        node: &usize,
        last: &Self::Move,
        mut visit: impl FnMut(Self::Move, usize),
    ) {
        self.successors(node, |arrow, head| {
            if !self.prunes || head != self.arrows[*last].0 {
                visit(arrow, head);
            }
        });
    }

    fn is_goal(&self, node: &usize) -> bool {
        self.goals.contains(node)
    }

    fn is_dead_end(&self, node: &usize) -> bool {
        self.dead_ends.contains(node)
    }

    fn is_reversible(&self) -> bool {
        self.reversible
    }

    fn costs(&self) -> Option<impl Costs<usize, Self::Move>> {
        self.weighted
            .then_some(|_: &usize, &arrow: &usize| self.arrows[arrow].2)
    }

    fn heuristic(&self) -> Option<impl Heuristic<usize>> {
        self.estimates.as_ref()
    }

    fn heuristic_from_start(&self) -> Option<impl Heuristic<usize>> {
        self.estimates_from_start.as_ref()
    }

    fn backward(&self) -> Option<impl Backward<usize>> {
        (!self.hides_predecessors).then_some(self)
    }

    fn features(&self) -> Option<impl Features<usize>> {
        self.features.is_some().then_some(self)
    }

    fn ranking(&self) -> Option<impl Ranking<usize>> {
        self.rank_spacing.map(|spacing| Spaced {
            spacing,
            nodes: self.nodes() as u64,
        })
    }
}

impl Heuristic<usize> for Estimates {
    fn estimate(&self, &node: &usize) -> Cost {
        self.values[node]
    }

    fn is_consistent(&self) -> bool {
        self.consistent
    }
}

impl Backward<usize> for Graph {
    fn goals(&self) -> impl IntoIterator<Item = usize> {
        self.goals.clone()
    }

    fn predecessors(&self, &head: &usize, visit: impl FnMut(usize)) {
        self.tails[head].iter().copied().for_each(visit);
    }
}

impl Features<usize> for &Graph {
    fn measure(&self, &node: &usize) -> Measures {
        let [first, second, hint] = self.features.as_ref().unwrap()[node];
        Measures::from([first, second]).with_hints([hint])
    }

    fn leaps(&self) -> Option<impl Leaps<usize>> {
        self.has_leaps.then_some(*self)
    }
}

impl Leaps<usize> for &Graph {
    fn each_leap(&self, &node: &usize, mut visit: impl FnMut(usize, Cost)) {
        (self.double_steps(node)).for_each(|(_, end, cost)| visit(end, cost));
    }

    fn route(&self, &from: &usize, &to: &usize) -> Vec<usize> {
        let steps = self.double_steps(from).filter(|step| step.1 == to);
        let (middle, ..) = steps.min_by_key(|step| step.2).unwrap();
        [middle, to][usize::from(self.skips)..].to_vec()
    }
}

struct Spaced {
    spacing: u64,
    nodes: u64,
}

impl Ranking<usize> for Spaced {
    fn size(&self) -> u64 {
        self.nodes * self.spacing
    }

    fn rank(&self, &node: &usize) -> u64 {
        node as u64 * self.spacing
    }

    fn unrank(&self, rank: u64) -> usize {
        (rank / self.spacing) as usize
    }
}
