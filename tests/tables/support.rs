//! Puzzles whose tables can be checked entry by entry, and a search that keeps its notes.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex};

use puzzle_search::abstraction::{Pattern, Plan};
use puzzle_search::engines::custom::{Engine, EngineInfo, Finding, Halt, Run};
use puzzle_search::puzzles::tiles::TilesConfig;
use puzzle_search::tables::Cache;
use puzzle_search::{Abstraction, Backward, Cost, Costs, Heuristic, HeuristicChoice, Puzzle};
use puzzle_search::{Ranking, Search, StopReason};
use tempfile::TempDir;

/// A directed graph from its last node to node 0, which is also its own pattern. So its table
/// must hold the true distances.
#[derive(Clone)]
pub struct Graph {
    out: Arc<Vec<Vec<(u64, u32)>>>,
    into: Arc<Vec<Vec<(u64, u32)>>>,
    /// A rank that belongs to no state, and must never be unranked.
    pub gap: Option<u64>,
}

impl Graph {
    pub fn new(nodes: u64, edges: impl IntoIterator<Item = (u64, u64, u32)>) -> Self {
        let mut out = vec![Vec::new(); nodes as usize];
        let mut into = out.clone();
        for (from, to, cost) in edges {
            out[from as usize].push((to, cost));
            into[to as usize].push((from, cost));
        }
        let (out, into) = (Arc::new(out), Arc::new(into));
        Self {
            out,
            into,
            gap: None,
        }
    }

    /// Each node leads to the one before it.
    pub fn chain(nodes: u64, cost: impl Fn(u64) -> u32) -> Self {
        Self::new(nodes, (1..nodes).map(|node| (node, node - 1, cost(node))))
    }

    /// By `pathfinding`, for the nodes that reach the goal.
    pub fn distances(&self) -> HashMap<u64, Cost> {
        let before = |&node: &u64| {
            let edges = self.into[node as usize].iter();
            edges.map(|&(from, cost)| (from, Cost::from(cost)))
        };
        let tree = pathfinding::prelude::dijkstra_all(&0, before).into_iter();
        let distances = tree.map(|(node, (_, distance))| (node, distance));
        distances.chain([(0, 0)]).collect()
    }
}

impl Puzzle for Graph {
    type State = u64;
    type Move = (u64, u32);

    fn starts(&self) -> impl IntoIterator<Item = u64> {
        [self.size() - 1]
    }
    fn successors(&self, &node: &u64, mut visit: impl FnMut((u64, u32), u64)) {
        for &edge in &self.out[node as usize] {
            visit(edge, edge.0);
        }
    }
    fn is_goal(&self, &node: &u64) -> bool {
        node == 0
    }
    fn costs(&self) -> Option<impl Costs<u64, (u64, u32)>> {
        Some(|_: &u64, edge: &(u64, u32)| edge.1)
    }
    fn backward(&self) -> Option<impl Backward<u64>> {
        Some(self)
    }
    fn ranking(&self) -> Option<impl Ranking<u64>> {
        Some(self)
    }
    fn abstraction(&self) -> Option<impl Abstraction<u64>> {
        Some(|plan: &mut Plan<u64>| {
            // The rules are left out on purpose: only their moves tell two graphs apart.
            let table = plan.table(Pattern::new("graph", (), self.clone()));
            plan.sum(move |&node, sum| sum.add(table, node));
        })
    }
}

impl Backward<u64> for Graph {
    fn goals(&self) -> impl IntoIterator<Item = u64> {
        [0]
    }
    fn predecessors(&self, &node: &u64, visit: impl FnMut(u64)) {
        self.into[node as usize]
            .iter()
            .map(|edge| edge.0)
            .for_each(visit);
    }
}

impl Ranking<u64> for Graph {
    fn size(&self) -> u64 {
        self.out.len() as u64
    }
    fn rank(&self, &node: &u64) -> u64 {
        node
    }
    fn unrank(&self, rank: u64) -> u64 {
        assert_ne!(Some(rank), self.gap);
        rank
    }
}

/// A graph with a plan of the test's choosing.
pub struct Planned<'a>(Graph, Box<Planning<'a>>);

type Planning<'a> = dyn Fn(&mut Plan<u64>) + Send + Sync + 'a;

impl<'a> Planned<'a> {
    /// The plan is boxed, so that the search is compiled once for all of them.
    pub fn new(graph: Graph, plan: impl Fn(&mut Plan<u64>) + Send + Sync + 'a) -> Self {
        Self(graph, Box::new(plan))
    }
}

impl Puzzle for Planned<'_> {
    type State = u64;
    type Move = (u64, u32);

    fn starts(&self) -> impl IntoIterator<Item = u64> {
        self.0.starts()
    }
    fn successors(&self, node: &u64, visit: impl FnMut((u64, u32), u64)) {
        self.0.successors(node, visit);
    }
    fn is_goal(&self, node: &u64) -> bool {
        self.0.is_goal(node)
    }
    fn costs(&self) -> Option<impl Costs<u64, (u64, u32)>> {
        self.0.costs()
    }
    fn ranking(&self) -> Option<impl Ranking<u64>> {
        self.0.ranking()
    }
    fn abstraction(&self) -> Option<impl Abstraction<u64>> {
        Some(&self.1)
    }
}

/// An engine that only reads the heuristic, for every rank.
struct Reader<'a> {
    first: &'a (dyn Fn() + Sync),
    found: Mutex<(Vec<Cost>, bool)>,
}

impl Engine for Reader<'_> {
    fn info(&self) -> EngineInfo {
        EngineInfo::new("reader", "").using_heuristic()
    }

    fn solve<P: Puzzle>(&self, run: &Run<'_, P>) -> Result<Finding<P::State>, Halt> {
        (self.first)();
        let (ranking, heuristic) = (run.puzzle().ranking().unwrap(), run.heuristic());
        let estimates = (0..ranking.size()).map(|rank| heuristic.estimate(&ranking.unrank(rank)));
        *self.found.lock().unwrap() = (estimates.collect(), heuristic.is_consistent());
        Err(StopReason::Incomplete.into())
    }
}

/// The estimate of each rank, and whether the heuristic claims to be consistent.
pub fn estimates<P: Puzzle>(search: &Search, puzzle: &P) -> (Vec<Cost>, bool) {
    estimates_after(&|| {}, search, puzzle)
}

/// The same, where `first` happens once the search has its tables.
pub fn estimates_after<P: Puzzle>(
    first: &(dyn Fn() + Sync),
    search: &Search,
    puzzle: &P,
) -> (Vec<Cost>, bool) {
    let found = Mutex::default();
    let reader = Reader { first, found };
    let report = search.solve(puzzle, &reader).unwrap();
    assert_eq!(report.stop_reason(), Some(StopReason::Incomplete));
    reader.found.into_inner().unwrap()
}

/// The true distance of each rank of a puzzle whose moves undo at equal cost, by `pathfinding`.
pub fn true_distances<P: Puzzle>(puzzle: &P) -> Vec<Cost> {
    let (ranking, costs) = (puzzle.ranking().unwrap(), puzzle.costs());
    let backward = puzzle.backward().unwrap();
    let goal = backward.goals().into_iter().next().unwrap();
    let tree = pathfinding::prelude::dijkstra_all(&goal, |state| {
        let mut next = Vec::new();
        puzzle.successors(state, |played, after| {
            let cost = costs.as_ref().map_or(1, |it| it.cost(state, &played));
            next.push((after, Cost::from(cost)));
        });
        next
    });
    let mut distances = vec![0; ranking.size() as usize];
    assert_eq!(tree.len() + 1, distances.len(), "a rank for each state");
    for (state, (_, distance)) in tree {
        distances[ranking.rank(&state) as usize] = distance;
    }
    distances
}

/// A temporary cache, and the notes of the searches that use it.
pub struct Sandbox {
    folder: TempDir,
    notes: Arc<Mutex<Vec<String>>>,
}

impl Sandbox {
    pub fn new() -> Self {
        Self {
            folder: tempfile::tempdir().unwrap(),
            notes: Arc::default(),
        }
    }

    /// Another folder with the same files, which the process has not loaded yet.
    pub fn copy_of(folder: &Path) -> Self {
        let copy = Self::new();
        for table in Cache::new(folder).list().unwrap() {
            let name = table.path.file_name().unwrap();
            std::fs::copy(&table.path, copy.folder().join(name)).unwrap();
        }
        copy
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn cache(&self) -> Cache {
        Cache::new(self.folder())
    }

    pub fn auto(&self) -> Search {
        let notes = Arc::clone(&self.notes);
        let keep = move |note: &str| notes.lock().unwrap().push(note.to_owned());
        Search::new().cache_dir(self.folder()).on_note(keep)
    }

    pub fn tables(&self) -> Search {
        self.auto().heuristic(HeuristicChoice::Tables)
    }

    /// The notes since the last call, a line each.
    pub fn notes(&self) -> String {
        std::mem::take(&mut *self.notes.lock().unwrap()).join("\n")
    }
}

/// A board from its tiles, row by row.
pub fn board(width: usize, tiles: &[u8]) -> TilesConfig {
    TilesConfig::new(tiles.chunks(width).map(<[u8]>::to_vec))
}

pub fn board_with_goal(width: usize, tiles: &[u8], goal: &[u8]) -> TilesConfig {
    board(width, tiles).goal(goal.chunks(width).map(<[u8]>::to_vec))
}

pub fn shuffled(squares: usize, random: &mut fastrand::Rng) -> Vec<u8> {
    let mut tiles: Vec<_> = (0..squares as u8).collect();
    random.shuffle(&mut tiles);
    tiles
}

/// The boards one move away, each with the tile that slides, by the rules and nothing clever.
pub fn slides(width: usize, tiles: &[u8]) -> Vec<(Vec<u8>, u8)> {
    let blank = tiles.iter().position(|&tile| tile == 0).unwrap();
    let steps =
        |at: usize| (at / width).abs_diff(blank / width) + (at % width).abs_diff(blank % width);
    let slide = |square| {
        let mut next = tiles.to_vec();
        next.swap(blank, square);
        (next, tiles[square])
    };
    (0..tiles.len())
        .filter(|&square| steps(square) == 1)
        .map(slide)
        .collect()
}

/// The end of a random walk that never steps straight back.
pub fn scrambled(width: usize, from: &[u8], moves: usize, random: &mut fastrand::Rng) -> Vec<u8> {
    let start = (from.to_vec(), 0);
    let step = |(tiles, last): (Vec<u8>, u8), _| {
        let mut next = slides(width, &tiles);
        next.retain(|&(_, tile)| tile != last);
        random.choice(next).unwrap_or((tiles, 0))
    };
    (0..moves).fold(start, step).0
}
