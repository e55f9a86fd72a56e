//! A stored table is never used for rules that have changed, however far from the goal.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use puzzle_search::abstraction::{Pattern, Perimeter, Plan};
use puzzle_search::engines::AStar;
use puzzle_search::{Abstraction, Backward, HeuristicChoice, Puzzle, Ranking, Reversed};

use crate::tables::support::{Graph, Planned, Sandbox, estimates};

const SIDE: u32 = 1024;

/// The row of the wall's second door. Neither the type nor the value of a `Grid` shows it.
static DOOR: AtomicU32 = AtomicU32::new(SIDE - 1);

/// From one top corner to the other, through a wall that is always open in row 523.
struct Grid;

impl Puzzle for Grid {
    type State = (u32, u32);
    type Move = (u32, u32);

    fn starts(&self) -> impl IntoIterator<Item = (u32, u32)> {
        [(0, 0)]
    }
    fn successors(&self, &(x, y): &(u32, u32), mut visit: impl FnMut((u32, u32), (u32, u32))) {
        for (x, y) in [
            (x + 1, y),
            (x, y + 1),
            (x.wrapping_sub(1), y),
            (x, y.wrapping_sub(1)),
        ] {
            let is_wall = x == SIDE / 2 && y != 523 && y != DOOR.load(Relaxed);
            if x < SIDE && y < SIDE && !is_wall {
                visit((x, y), (x, y));
            }
        }
    }
    fn is_goal(&self, &at: &(u32, u32)) -> bool {
        at == (SIDE - 1, 0)
    }
    fn backward(&self) -> Option<impl Backward<(u32, u32)>> {
        Some(Reversed::new(self, [(SIDE - 1, 0)]))
    }
    fn ranking(&self) -> Option<impl Ranking<(u32, u32)>> {
        Some((0..SIDE, 0..SIDE))
    }
    fn abstraction(&self) -> Option<impl Abstraction<(u32, u32)>> {
        Some(|plan: &mut Plan<(u32, u32)>| {
            let table = plan.table(Pattern::new("grid", (), Grid));
            plan.sum(move |at, sum| sum.add(table, (0..SIDE, 0..SIDE).rank(at)));
        })
    }
}

#[test]
fn a_door_that_opens_far_from_the_goal_shortens_the_solution() {
    let before = Sandbox::new();
    let report = before.tables().solve(&Grid, &AStar).unwrap();
    assert_eq!(report.cost(), Some(1023 + 2 * 523));

    DOOR.store(500, Relaxed);
    let after = Sandbox::copy_of(before.folder());
    let report = after.auto().solve(&Grid, &AStar).unwrap();
    assert_eq!(report.cost(), Some(1023 + 2 * 500));
    assert_eq!(report.heuristic, HeuristicChoice::Tables);
    assert_eq!(after.cache().list().unwrap().len(), 1, "the key missed it");
}

const NODES: u64 = 40_000;

/// A chain in which node 30,000, which no key samples, has these moves.
fn chain_with(moves: &[(u64, u32)]) -> Graph {
    let others = (1..NODES).filter(|&node| node != 30_000);
    let own = moves.iter().map(|&(to, cost)| (30_000, to, cost));
    Graph::new(NODES, others.map(|node| (node, node - 1, 1)).chain(own))
}

#[test]
fn a_table_is_kept_while_its_distances_hold_and_rebuilt_once_they_do_not() {
    for ranks_an_entry in [1, 10] {
        let sandbox = Sandbox::new();
        let edits: [(&[_], bool); _] = [
            (&[(29_999, 3)], true),
            (&[(29_999, 3)], false),
            (&[(29_999, 3), (29_998, 9)], false),
            (&[(29_999, 2)], true),
            (&[(29_999, 2), (25_000, 1)], true),
            (&[(29_999, 2)], true),
            (&[(29_999, 0)], true),
        ];
        for (moves, is_built) in edits {
            let graph = chain_with(moves);
            let puzzle = Planned::new(graph.clone(), |plan| {
                let pattern = Pattern::new("chain", (), graph.clone());
                let table = plan.table(match ranks_an_entry {
                    1 => pattern,
                    _ => pattern.merged(NODES / 10, |rank| rank / 10),
                });
                plan.sum(move |node, sum| sum.add(table, node / ranks_an_entry));
            });
            let distances = graph.distances();
            let least = |node| distances[&(node - node % ranks_an_entry)];
            let found = estimates(&sandbox.tables(), &puzzle).0;
            assert!(found.into_iter().eq((0..NODES).map(least)), "{moves:?}");
            assert_eq!(sandbox.notes().contains("building"), is_built, "{moves:?}");
        }
        assert_eq!(sandbox.cache().list().unwrap().len(), 1);
    }
}

#[test]
fn a_table_that_holds_a_state_which_is_gone_is_rebuilt() {
    let sandbox = Sandbox::new();
    let graph = |spur: Option<_>| {
        let chain = (1..NODES).filter(|&node| node != 30_000);
        let edges = chain.map(|node| (node, node - 1 - u64::from(node == 30_001), 1));
        Graph::new(NODES, edges.chain(spur))
    };
    sandbox
        .tables()
        .solve(&graph(Some((30_000, 29_999, 1))), &AStar)
        .unwrap();
    let mut without = graph(None);
    without.gap = Some(30_000);
    let report = sandbox.tables().solve(&without, &AStar).unwrap();
    assert_eq!(report.cost(), Some(NODES - 2));
}

/// A graph played backwards from its goal.
struct FromGoal(Graph);

impl Puzzle for FromGoal {
    type State = u64;
    type Move = u64;

    fn starts(&self) -> impl IntoIterator<Item = u64> {
        [0]
    }
    fn successors(&self, node: &u64, mut visit: impl FnMut(u64, u64)) {
        self.0.predecessors(node, |before| visit(before, before));
    }
    fn is_goal(&self, _: &u64) -> bool {
        false
    }
}

#[test]
fn a_perimeter_takes_in_a_state_that_a_new_move_brings_nearer() {
    // A tree of eight levels below the goal, whose last leaf gains a move to the fifth level.
    let (nodes, sandbox) = (87_381, Sandbox::new());
    let mut files = Vec::new();
    for short_cut in [None, Some((nodes - 1, 1000, 1))] {
        let tree = (1..nodes).map(|node| (node, (node - 1) / 4, 1));
        let graph = Graph::new(nodes, tree.chain(short_cut));
        let puzzle = Planned::new(graph.clone(), |plan| {
            plan.perimeter(Perimeter::new(
                "tree",
                (),
                FromGoal(graph.clone()),
                |&node| node,
            ));
        });
        let (found, distances) = (estimates(&sandbox.tables(), &puzzle).0, graph.distances());
        assert!((0..nodes).all(|node| found[node as usize] <= distances[&node]));
        assert_eq!(found[nodes as usize - 1] > 6, short_cut.is_none());
        files.push(sandbox.cache().list().unwrap());
    }
    assert!(
        !files[0].is_empty() && files[0] == files[1],
        "the key missed it"
    );
}
