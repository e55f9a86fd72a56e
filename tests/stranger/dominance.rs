//! Dominance: it never costs a search its answer, it saves work, and `check` finds a false one.

use std::num::NonZeroUsize;

use fastrand::Rng;
use puzzle_search::analysis::check::{Check, Contract, check};
use puzzle_search::engines::{
    AStar, Anytime, Auto, Beam, Bfs, Dijkstra, DynEngine, Greedy, WeightedAStar,
};
use puzzle_search::{Cost, Dominance, Search, StopReason, SymmetryChoice};

use crate::graph::Graph;

const UNSOLVABLE: Cost = 1 << 40;

/// Two mirror images of a graph. A state is twice its node, plus its side.
#[derive(Clone, Default)]
struct Network {
    /// Each leads to a node, at a cost. One that leads to an odd node changes sides.
    edges: Vec<Vec<(usize, u32)>>,
    goals: Vec<usize>,
    has_costs: bool,
    estimates: Vec<Cost>,
    keys: Vec<u64>,
    /// A node dominates another of its key if it has no more of either number.
    scores: Vec<[i64; 2]>,
    offsets: Option<Vec<Cost>>,
}

impl Network {
    /// Its dominance is true, and full of ties, free moves and cycles.
    fn random(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let len = random.usize(2..40);
        let has_costs = random.u8(..4) > 0;
        let costs = if has_costs {
            0..=random.u32(..4)
        } else {
            1..=1
        };
        let mut edges = |_| {
            let count = random.usize(1..4);
            Vec::from_iter((0..count).map(|_| (random.usize(..len), random.u32(costs.clone()))))
        };
        let mut graph = Self {
            edges: (0..len).map(&mut edges).collect(),
            goals: vec![len - 1],
            has_costs,
            ..Self::default()
        };
        let keys = random.u64(1..4);
        let noise = random.i64(1..4);
        let has_offsets = has_costs && random.u8(..3) == 0;
        graph.offsets = has_offsets.then(|| (0..len).map(|_| random.u64(..3)).collect());
        for (node, distance) in graph.distances().into_iter().enumerate() {
            let offset = graph.offset(&(2 * node as u32)).unwrap_or(0);
            graph.estimates.push(random.u64(..=distance.min(9)));
            graph.keys.push(random.u64(..keys));
            (graph.scores).push([distance as i64 - offset as i64, random.i64(0..noise)]);
        }
        graph
    }

    /// By Bellman and Ford.
    fn distances(&self) -> Vec<Cost> {
        let mut distances = vec![UNSOLVABLE; self.edges.len()];
        self.goals.iter().for_each(|&goal| distances[goal] = 0);
        for _ in 0..self.edges.len() {
            for (from, edges) in self.edges.iter().enumerate() {
                for &(to, cost) in edges {
                    distances[from] = distances[from].min(distances[to] + Cost::from(cost));
                }
            }
        }
        distances
    }

    /// A tour of `places` with windows of time, where to be earlier is better.
    fn tour(places: usize, seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let legs = Vec::from_iter((0..places * places).map(|_| random.u32(1..30)));
        let opens = Vec::from_iter((0..places).map(|_| random.u32(..10 * places as u32)));
        let mut vans = vec![((1_u64 << places) - 2, 0, 0)];
        let mut numbers = std::collections::HashMap::new();
        let mut graph = Self {
            has_costs: true,
            ..Self::default()
        };
        while let Some(&(todo, at, time)) = vans.get(graph.edges.len()) {
            let mut edges = Vec::new();
            for next in (0..places).filter(|next| todo >> next & 1 == 1) {
                let leg = legs[at * places + next];
                let van = (todo ^ 1 << next, next, opens[next].max(time + leg));
                if van.2 <= opens[next] + 70 {
                    let add = || {
                        vans.push(van);
                        vans.len() - 1
                    };
                    edges.push((*numbers.entry(van).or_insert_with(add), leg));
                }
            }
            if todo == 0 {
                graph.goals.push(graph.edges.len());
            }
            graph.edges.push(edges);
            graph.estimates.push(todo.count_ones().into());
            graph.keys.push(todo << 8 | at as u64);
            graph.scores.push([time.into(), 0]);
        }
        graph
    }

    fn without_dominance(mut self) -> Self {
        self.keys.clear();
        self
    }

    fn puzzle(&self) -> Graph {
        let (edges, estimates) = (self.edges.clone(), self.estimates.clone());
        let arrows = move |state: u32| {
            let to_state = |to: u32| 2 * to + (state + to) % 2;
            let arrow = |&(to, cost): &(usize, u32)| (0, to_state(to as u32), cost);
            edges[node_of(state)].iter().map(arrow).collect()
        };
        let sides = |&node: &usize| [0, 1].map(|side| 2 * node as u32 + side);
        Graph {
            starts: vec![1],
            goals: self.goals.iter().flat_map(sides).collect(),
            estimate: Box::new(move |state| estimates[node_of(state)]),
            has_costs: self.has_costs,
            is_mirrored: true,
            dominance: (!self.keys.is_empty()).then(|| Box::new(self.clone()) as _),
            ..Graph::new(0, arrows)
        }
    }
}

fn node_of(state: u32) -> usize {
    state as usize / 2
}

impl Dominance<u32> for Network {
    /// Some keys collide.
    fn key_hash(&self, &state: &u32) -> u64 {
        self.keys[node_of(state)].max(1)
    }

    fn dominates(&self, &state: &u32, &other: &u32) -> bool {
        let [one, other] = [state, other].map(node_of);
        let is_no_worse = |at: usize| self.scores[one][at] <= self.scores[other][at];
        self.keys[one] == self.keys[other] && is_no_worse(0) && is_no_worse(1)
    }

    fn offset(&self, &state: &u32) -> Option<Cost> {
        Some(self.offsets.as_ref()?[node_of(state)])
    }
}

fn least_cost(graph: &Network) -> Option<Cost> {
    Some(graph.distances()[0]).filter(|&cost| cost < UNSOLVABLE)
}

fn plain() -> Search {
    Search::new().threads(1).symmetry(SymmetryChoice::Off)
}

#[test]
fn a_true_dominance_never_changes_the_least_cost() {
    let exact: [&dyn DynEngine<Graph>; 4] = [&Auto, &AStar, &Dijkstra, &Anytime];
    for seed in 0..1500 {
        let graph = Network::random(seed);
        let least = least_cost(&graph);
        let symmetry = [SymmetryChoice::Off, SymmetryChoice::On][seed as usize % 2];
        for engine in exact {
            let report = plain()
                .symmetry(symmetry)
                .solve(&graph.puzzle(), engine)
                .unwrap();
            assert_eq!(report.cost(), least, "seed {seed}, {}", report.engine);
            assert!(report.is_optimal() || report.is_unsolvable(), "seed {seed}");
        }
    }
}

#[test]
fn the_inexact_engines_claim_only_what_is_true() {
    let weighted = WeightedAStar::new(2.0).unwrap();
    let [narrow, wide] = [2, 1000].map(|width| Beam::new(NonZeroUsize::new(width).unwrap()));
    for seed in 0..1500 {
        let graph = Network::random(seed);
        let least = least_cost(&graph);
        let solve = |engine: &dyn DynEngine<Graph>| {
            let report = plain().solve(&graph.puzzle(), engine).unwrap();
            assert!(
                least.is_none_or(|it| report.lower_bound <= it),
                "seed {seed}"
            );
            assert!(least.is_none() || !report.is_unsolvable(), "seed {seed}");
            report.cost()
        };
        assert_eq!(solve(&Greedy).is_some(), least.is_some(), "seed {seed}");
        assert!(solve(&weighted) <= least.map(|it| 2 * it), "seed {seed}");
        solve(&narrow);
        solve(&wide);
    }
}

#[test]
fn a_depth_limit_still_admits_every_solution_within_it() {
    let engines: [&dyn DynEngine<Graph>; 3] = [&Auto, &Greedy, &Anytime];
    for graph in (0..600).map(Network::random).filter(|it| !it.has_costs) {
        let Some(least @ 1..) = least_cost(&graph) else {
            continue;
        };
        for engine in engines {
            let solve = |limit| {
                plain()
                    .depth_limit(limit as usize)
                    .solve(&graph.puzzle(), engine)
                    .unwrap()
            };
            assert_eq!(solve(least).cost(), Some(least));
            assert_eq!(solve(least - 1).stop_reason(), Some(StopReason::Depth));
        }
    }
}

#[test]
fn a_tour_takes_fewer_expansions_and_exploring_as_many() {
    let wide = Beam::new(NonZeroUsize::new(100_000).unwrap());
    let engines: [&dyn DynEngine<Graph>; 3] = [&Auto, &Anytime, &wide];
    let pruned = Network::tour(9, 1).puzzle();
    let whole = Network::tour(9, 1).without_dominance().puzzle();
    for engine in engines {
        let [pruned, whole] = [&pruned, &whole].map(|it| plain().solve(it, engine).unwrap());
        assert!(whole.cost().is_some());
        assert_eq!(pruned.cost(), whole.cost());
        assert!(
            pruned.stats.expanded < whole.stats.expanded,
            "{}",
            whole.engine
        );
    }
    let [pruned, whole] = [&pruned, &whole].map(|it| plain().explore(it, &Bfs).unwrap());
    assert_eq!(pruned.depths, whole.depths);
}

#[test]
fn anytime_finds_a_solution_that_haste_would_miss() {
    // Each of 200 dear steps goes nearer the goal, and then nowhere. Only cheap steps get there.
    let (length, traps) = (50, 200);
    let mut graph = Network {
        has_costs: true,
        goals: vec![length],
        ..Network::default()
    };
    for node in 0..length {
        let traps = (1..=traps).map(|trap| (length + trap, 60));
        graph.edges.push(traps.chain([(node + 1, 2)]).collect());
        graph.estimates.push(1);
    }
    graph.edges.resize(length + 1 + traps, Vec::new());
    graph.estimates.resize(length + 1 + traps, 0);
    let report = plain()
        .node_limit(90)
        .solve(&graph.puzzle(), &Anytime)
        .unwrap();
    assert_eq!(report.cost(), Some(100));
}

#[test]
fn check_passes_a_true_dominance_and_shows_the_two_states_of_a_false_one() {
    let mut found = 0;
    // A cycle of free moves would make the test of pruning slow.
    let has_no_free_move = |it: &Network| it.edges.iter().flatten().all(|edge| edge.1 > 0);
    for mut graph in (0..300).map(Network::random).filter(has_no_free_move) {
        for size in [3, 10, 1000] {
            let report = Check::new().sample_size(size).run(&graph.puzzle());
            assert!(
                report.failures().all(|it| it.0 != Contract::Dominance),
                "{report}"
            );
        }
        let truth = graph.scores.clone();
        graph.scores.iter_mut().for_each(|it| it[0] = -it[0]);
        if let Some((_, evidence)) = check(&graph.puzzle())
            .failures()
            .find(|it| it.0 == Contract::Dominance)
        {
            let other = evidence.other.unwrap();
            assert!(graph.dominates(&other, &evidence.state));
            assert!(truth[node_of(other)][0] > truth[node_of(evidence.state)][0]);
            found += 1;
        } else {
            assert_eq!(
                plain().solve(&graph.puzzle(), &AStar).unwrap().cost(),
                least_cost(&graph)
            );
        }
    }
    assert!(found > 30, "{found}");
}
