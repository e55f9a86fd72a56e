//! States that own memory, stored as they are or as bytes, on one thread or several.

use std::collections::HashSet;
use std::hash::{Hash, Hasher};
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::{self, ThreadId};
use std::time::Duration;

use pathfinding::prelude::{bfs_reach, dijkstra, dijkstra_all};
use puzzle_search::engines::*;
use puzzle_search::*;
use serde::{Deserialize, Serialize};

static CLONES: AtomicU64 = AtomicU64::new(0);

/// A node of a graph, whose bytes vary in length.
#[derive(Debug, Default, Serialize, Deserialize)]
struct Node {
    number: usize,
    /// `Eq` ignores this, though its bytes differ.
    came_from: Vec<usize>,
    /// `Eq` heeds this, though its bytes do not.
    #[serde(skip)]
    has_key: bool,
    is_counted: bool,
}

impl Clone for Node {
    fn clone(&self) -> Self {
        CLONES.fetch_add(self.is_counted.into(), Relaxed);
        Self {
            came_from: self.came_from.clone(),
            ..*self
        }
    }
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        (self.number, self.has_key) == (other.number, other.has_key)
    }
}

impl Eq for Node {}

impl Hash for Node {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.number, self.has_key).hash(hasher);
    }
}

/// From node 0 to the last, where every arrow has its opposite.
#[derive(Default)]
struct Roads {
    arrows: Vec<Vec<(usize, u32)>>,
    has_costs: bool,
    estimates: Vec<u32>,
    is_consistent: bool,
    is_compact: bool,
    is_in_place: bool,
    is_counted: bool,
    key_at: Option<usize>,
    /// Makes each expansion so slow that threads are soon worthwhile.
    is_dear: bool,
    threads: Mutex<HashSet<ThreadId>>,
}

impl Roads {
    fn random(seed: u64, nodes: usize) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut roads = Self {
            arrows: vec![Vec::new(); nodes],
            has_costs: random.bool(),
            is_consistent: random.bool(),
            is_compact: random.bool(),
            is_in_place: random.bool(),
            ..Self::default()
        };
        let reach = random.choice([nodes / 8, nodes]).unwrap();
        for _ in 0..3 * nodes {
            let from = random.usize(..nodes);
            let to = (from + random.usize(..reach))
                .min(nodes - 2 + usize::from(!seed.is_multiple_of(8)));
            let cost = if roads.has_costs { random.u32(..30) } else { 1 };
            roads.arrows[from].push((to, cost));
            roads.arrows[to].push((from, cost));
        }
        let left = dijkstra_all(&(nodes - 1), |&at| roads.arrows[at].clone());
        for node in 0..nodes {
            let third = left.get(&node).map_or(0, |it| it.1 / 3);
            let least = if roads.is_consistent { third } else { 0 };
            roads.estimates.push(random.u32(least..=third));
        }
        roads
    }

    fn least_cost(&self) -> Option<Cost> {
        let is_goal = |&at: &usize| at == self.arrows.len() - 1;
        dijkstra(&0, |&at| self.arrows[at].clone(), is_goal).map(|it| it.1.into())
    }

    fn node(&self, number: usize) -> Node {
        Node {
            number,
            is_counted: self.is_counted,
            ..Node::default()
        }
    }

    fn moves(&self, node: &Node) -> Vec<(usize, u32)> {
        self.threads.lock().unwrap().insert(thread::current().id());
        if self.is_dear {
            thread::sleep(Duration::from_micros(60));
        }
        self.arrows[node.number].clone()
    }

    fn play(&self, node: &mut Node, to: usize) {
        node.came_from = vec![node.number; node.number % 3];
        node.number = to;
        node.has_key |= self.key_at == Some(to);
    }
}

impl Puzzle for Roads {
    type State = Node;
    type Move = (usize, u32);

    fn starts(&self) -> impl IntoIterator<Item = Node> {
        [self.node(0)]
    }

    fn successors(&self, node: &Node, mut visit: impl FnMut(Self::Move, Node)) {
        for arrow in self.moves(node) {
            let mut next = self.node(node.number);
            next.has_key = node.has_key;
            self.play(&mut next, arrow.0);
            visit(arrow, next);
        }
    }

    fn is_goal(&self, node: &Node) -> bool {
        node.number == self.arrows.len() - 1 && node.has_key == self.key_at.is_some()
    }

    fn costs(&self) -> Option<impl Costs<Node, Self::Move>> {
        offer::costs(self, |_, arrow| arrow.1).filter(|_| self.has_costs)
    }

    fn heuristic(&self) -> Option<impl Heuristic<Node>> {
        Some(self)
    }

    fn is_reversible(&self) -> bool {
        self.key_at.is_none()
    }

    fn backward(&self) -> Option<impl Backward<Node>> {
        Some(Reversed::new(self, [self.node(self.arrows.len() - 1)]))
    }

    fn compact(&self) -> Option<Compact<Node>> {
        offer::compact(self).filter(|_| self.is_compact)
    }

    fn in_place(&self) -> Option<impl InPlace<Node, Self::Move>> {
        offer::in_place(self, |at| self.moves(at), |at, to| self.play(at, to.0))
            .filter(|_| self.is_in_place)
    }
}

impl Heuristic<Node> for Roads {
    fn estimate(&self, node: &Node) -> Cost {
        self.estimates[node.number].into()
    }

    fn is_consistent(&self) -> bool {
        self.is_consistent
    }
}

const EXACT: [&dyn DynEngine<Roads>; 4] = [&AStar, &Dijkstra, &Bae, &Bidirectional];

#[test]
fn every_form_of_state_gives_the_least_cost_and_the_right_counts() {
    for seed in 0..100 {
        let (roads, search) = (Roads::random(seed, 60), Search::new());
        for engine in EXACT.into_iter().chain([&Auto as _, &Ida as _]) {
            let report = search.solve(&roads, engine).unwrap();
            assert_eq!(
                report.cost(),
                roads.least_cost(),
                "{seed} {}",
                report.engine
            );
        }
        let found = search.solve(&roads, &Dfs).unwrap().cost();
        assert_eq!(found.is_some(), roads.least_cost().is_some(), "{seed}");
        let reachable = bfs_reach(0, |&at| roads.arrows[at].iter().map(|it| it.0)).count();
        assert_eq!(
            search.explore(&roads, &Bfs).unwrap().states(),
            reachable as u64
        );
        assert_eq!(search.distances(&roads).unwrap().len(), reachable);
    }
}

#[test]
fn dear_successors_are_shared_among_threads_and_costs_bounds_and_limits_stay_exact() {
    let mut shared = HashSet::new();
    for seed in 0..16 {
        let mut roads = Roads::random(seed, 1500);
        roads.is_dear = true;
        let least = roads.least_cost();
        let search = Search::new().threads(2 + seed as usize % 4);
        let engines = EXACT
            .into_iter()
            .chain((!roads.has_costs).then_some(&Bfs as _));
        for engine in engines {
            let whole = search.solve(&roads, engine).unwrap();
            assert_eq!(whole.cost(), least, "{seed} {}", whole.engine);
            if roads.threads.lock().unwrap().drain().count() > 1 {
                shared.insert(whole.engine);
            }
            let limit = whole.stats.expanded * 2 / 3;
            let part = search
                .clone()
                .node_limit(limit)
                .solve(&roads, engine)
                .unwrap();
            assert!(part.stats.expanded <= limit);
            assert!(part.lower_bound <= least.unwrap_or(Cost::MAX), "{seed}");
            assert!(part.stop_reason().is_some() || part.cost() == least);
            roads.threads.lock().unwrap().clear();
        }
    }
    assert_eq!(shared.len(), 5, "{shared:?}");
}

#[test]
fn a_small_search_starts_no_thread() {
    let roads = Roads::random(1, 25);
    for engine in EXACT {
        Search::new().threads(4).solve(&roads, engine).unwrap();
    }
    assert_eq!(roads.threads.lock().unwrap().len(), 1);
}

#[test]
fn only_the_starts_and_the_solution_are_cloned() {
    let mut roads = Roads::random(1, 3000);
    (roads.is_counted, roads.is_compact, roads.is_in_place) = (true, false, false);
    for engine in [&Dijkstra as &dyn DynEngine<_>, &Bfs] {
        let report = Search::new().solve(&roads, engine).unwrap();
        let clones = CLONES.swap(0, Relaxed);
        assert!(report.stats.stored > 1000);
        assert!(clones <= 5 + 2 * report.solution().unwrap().states().len() as u64);
    }
}

#[test]
fn a_skipped_field_is_an_error_and_never_a_wrong_answer() {
    let mut errors = 0;
    for seed in 0..40 {
        let mut roads = Roads::random(seed, 300);
        (roads.key_at, roads.is_compact) = (Some(150), false);
        let right = Search::new().solve(&roads, &Dijkstra).unwrap().cost();
        roads.is_compact = true;
        for engine in [&AStar as &dyn DynEngine<_>, &Bfs, &Dfs] {
            match Search::new().solve(&roads, engine) {
                Ok(report) => assert!(right.is_none() && report.is_unsolvable(), "{seed}"),
                Err(error) => {
                    assert!(error.to_string().contains("from its bytes"), "{error}");
                    errors += 1;
                }
            }
        }
    }
    assert!(errors > 90, "{errors}");
}
