//! Random graphs as puzzles, with a naive search to say what the answers are.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use puzzle_search::{Backward, Costs, Packing, Puzzle, Symmetry};

#[derive(Clone)]
pub struct Graph {
    pub edges: Vec<Vec<u32>>,
    pub starts: Vec<u32>,
    pub goals: Vec<u32>,
    pub dead_ends: HashSet<u32>,
    /// The length of a packed state, from 4 up.
    pub width: usize,
    pub reversible: bool,
    pub lists_predecessors: bool,
    pub has_costs: bool,
    pub is_mirrored: bool,
    pub is_one_way: bool,
    /// The puzzle panics when it expands this node.
    pub trap: Option<u32>,
    pub rules_id: Option<String>,
    /// How often it has been asked for successors.
    pub calls: Arc<AtomicU64>,
}

impl Graph {
    pub fn new(edges: Vec<Vec<u32>>) -> Self {
        Self {
            starts: vec![0],
            goals: vec![edges.len() as u32 - 1],
            edges,
            dead_ends: HashSet::new(),
            width: 4,
            reversible: false,
            lists_predecessors: false,
            has_costs: false,
            is_mirrored: false,
            is_one_way: false,
            trap: None,
            rules_id: None,
            calls: Arc::default(),
        }
    }

    /// Each node has up to `moves` one-way edges, and the start has at least one.
    pub fn directed(seed: u64, nodes: u32, moves: usize) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let edges = (0..nodes).map(|node| {
            let count = if node == 0 {
                moves
            } else {
                random.usize(0..=moves)
            };
            (0..count).map(|_| random.u32(0..nodes)).collect()
        });
        Self::new(edges.collect())
    }

    pub fn undirected(seed: u64, nodes: u32, moves: usize) -> Self {
        let mut graph = Self::directed(seed, nodes, moves);
        for (from, targets) in graph.edges.clone().into_iter().enumerate() {
            for to in targets {
                graph.edges[to as usize].push(from as u32);
            }
        }
        graph.reversible = true;
        graph
    }

    /// One of many shapes, by the seed.
    pub fn any(seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let (nodes, moves) = (random.u32(1..3000), random.usize(1..6));
        let mut graph = match random.bool() {
            true => Self::directed(seed, nodes, moves),
            false => Self::undirected(seed, nodes, moves),
        };
        let mut some = |most| -> Vec<u32> {
            let count = random.usize(1..=most);
            (0..count).map(|_| random.u32(0..nodes)).collect()
        };
        (graph.starts, graph.goals) = (some(3), some(2));
        graph.width = [4, 5, 8, 9, 16, 17, 70][seed as usize % 7];
        graph.lists_predecessors = random.bool();
        graph
    }

    /// Adds the [`mirror`] image of every edge and goal. The number of nodes must be even.
    pub fn mirrored(mut self) -> Self {
        for (from, targets) in (0..).zip(self.edges.clone()) {
            self.edges[mirror(from) as usize].extend(targets.into_iter().map(mirror));
        }
        self.goals
            .extend(self.goals.clone().into_iter().map(mirror));
        self.is_mirrored = true;
        self
    }

    /// The nodes at each depth.
    pub fn layers(&self) -> Vec<HashSet<u32>> {
        let mut seen = HashSet::new();
        let mut layers = Vec::new();
        let mut layer: HashSet<u32> = self.starts.iter().copied().collect();
        while !layer.is_empty() {
            seen.extend(layer.iter().copied());
            let next = layer.iter().flat_map(|&node| &self.edges[node as usize]);
            let next = next.copied().filter(|node| !seen.contains(node)).collect();
            layers.push(std::mem::replace(&mut layer, next));
        }
        layers
    }

    pub fn depths(&self) -> Vec<u64> {
        self.layers()
            .iter()
            .map(|layer| layer.len() as u64)
            .collect()
    }

    pub fn fewest_moves(&self) -> Option<u64> {
        let has_goal = |layer: &HashSet<u32>| self.goals.iter().any(|goal| layer.contains(goal));
        self.layers()
            .iter()
            .position(has_goal)
            .map(|depth| depth as u64)
    }

    /// Moves the goal as far from the starts as it can go.
    pub fn with_far_goal(mut self) -> Self {
        self.goals = self
            .layers()
            .pop()
            .unwrap()
            .into_iter()
            .min()
            .into_iter()
            .collect();
        self
    }
}

impl Puzzle for Graph {
    type State = u32;
    type Move = u32;

    fn starts(&self) -> impl IntoIterator<Item = u32> {
        self.starts.clone()
    }

    fn successors(&self, &node: &u32, mut visit: impl FnMut(u32, u32)) {
        assert_ne!(Some(node), self.trap, "the puzzle fell into its trap");
        self.calls.fetch_add(1, Ordering::Relaxed);
        self.edges[node as usize]
            .iter()
            .for_each(|&to| visit(to, to));
    }

    fn is_goal(&self, node: &u32) -> bool {
        self.goals.contains(node)
    }

    fn is_dead_end(&self, node: &u32) -> bool {
        self.dead_ends.contains(node)
    }

    fn rules_id(&self) -> Option<String> {
        self.rules_id.clone()
    }

    fn is_reversible(&self) -> bool {
        self.reversible
    }

    fn is_one_way(&self) -> bool {
        self.is_one_way
    }

    fn symmetry(&self) -> Option<impl Symmetry<u32>> {
        self.is_mirrored.then_some(self)
    }

    fn costs(&self) -> Option<impl Costs<u32, u32>> {
        self.has_costs
            .then_some(|from: &u32, to: &u32| from.abs_diff(*to).pow(2))
    }

    fn backward(&self) -> Option<impl Backward<u32>> {
        self.lists_predecessors.then_some(self)
    }

    fn packing(&self) -> Option<impl Packing<u32>> {
        Some(self)
    }
}

/// The first 100 nodes are their own images, and the rest come in pairs.
pub fn mirror(node: u32) -> u32 {
    node ^ u32::from(node >= 100)
}

impl Symmetry<u32> for Graph {
    fn representative(&self, &node: &u32) -> u32 {
        node.min(mirror(node))
    }

    fn class_size(&self, &node: &u32) -> Option<u64> {
        Some(1 + u64::from(mirror(node) != node))
    }
}

impl Backward<u32> for Graph {
    fn goals(&self) -> impl IntoIterator<Item = u32> {
        self.goals.clone()
    }

    fn predecessors(&self, node: &u32, visit: impl FnMut(u32)) {
        let nodes = 0..self.edges.len() as u32;
        nodes
            .filter(|&from| self.edges[from as usize].contains(node))
            .for_each(visit);
    }
}

/// Scatters the nodes over every byte. The two factors are inverses modulo 2^32.
impl Packing<u32> for Graph {
    fn packed_len(&self) -> usize {
        self.width
    }

    fn pack(&self, node: &u32, bytes: &mut [u8]) {
        assert!(bytes.len() == self.width && bytes.iter().all(|&byte| byte == 0));
        let mut word = *node;
        for chunk in bytes.chunks_mut(4) {
            word = word.wrapping_mul(0x9e37_79b9);
            chunk.copy_from_slice(&word.to_le_bytes()[..chunk.len()]);
        }
    }

    fn unpack(&self, bytes: &[u8]) -> u32 {
        u32::from_le_bytes(*bytes.first_chunk().unwrap()).wrapping_mul(0x144c_bc89)
    }
}
