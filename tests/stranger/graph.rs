//! Any directed graph as a puzzle, even an infinite one. It is one type for many tests, so that the
//! searches are compiled once.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use puzzle_search::{Cost, Costs, Dominance, Heuristic, Puzzle, Symmetry, offer};

/// A name, where it leads and what it costs.
pub type Arrow = (u8, u32, u32);

pub struct Graph {
    pub starts: Vec<u32>,
    pub goals: Vec<u32>,
    pub arrows: Box<dyn Fn(u32) -> Vec<Arrow> + Send + Sync>,
    pub estimate: Box<dyn Fn(u32) -> Cost + Send + Sync>,
    pub has_costs: bool,
    pub has_useful_moves: bool,
    /// Whether each even node is symmetric to the next.
    pub is_mirrored: bool,
    pub dominance: Option<Box<dyn Dominance<u32> + Send>>,
    pub expansions: AtomicU64,
}

impl Graph {
    /// A weighted graph from node 0.
    pub fn new(goal: u32, arrows: impl Fn(u32) -> Vec<Arrow> + Send + Sync + 'static) -> Self {
        Self {
            starts: vec![0],
            goals: vec![goal],
            arrows: Box::new(arrows),
            estimate: Box::new(|_| 0),
            has_costs: true,
            has_useful_moves: true,
            is_mirrored: false,
            dominance: None,
            expansions: AtomicU64::new(0),
        }
    }
}

impl Puzzle for Graph {
    type State = u32;
    type Move = Arrow;

    fn starts(&self) -> impl IntoIterator<Item = u32> {
        self.starts.clone()
    }

    fn successors(&self, &node: &u32, mut visit: impl FnMut(Arrow, u32)) {
        self.expansions.fetch_add(1, Relaxed);
        for arrow in (self.arrows)(node) {
            visit(arrow, arrow.1);
        }
    }

    fn useful_successors(&self, node: &u32, visit: impl FnMut(Arrow, u32)) {
        if self.has_useful_moves {
            self.successors(node, visit);
        }
    }

    fn is_goal(&self, node: &u32) -> bool {
        self.goals.contains(node)
    }

    fn costs(&self) -> Option<impl Costs<u32, Arrow>> {
        offer::costs(self, |_, arrow| arrow.2).filter(|_| self.has_costs)
    }

    fn heuristic(&self) -> Option<impl Heuristic<u32>> {
        offer::heuristic(self, |&node| (self.estimate)(node))
    }

    fn symmetry(&self) -> Option<impl Symmetry<u32>> {
        offer::representative(self, |node| node & !1).filter(|_| self.is_mirrored)
    }

    fn dominance(&self) -> Option<impl Dominance<u32>> {
        self.dominance.as_deref()
    }
}
