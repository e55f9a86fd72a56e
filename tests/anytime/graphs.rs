//! Random graphs with misleading features and incomplete leaps, against `pathfinding`'s Dijkstra.

use fastrand::Rng;
use pathfinding::prelude::dijkstra_all;
use puzzle_search::engines::{Anytime, Beam};
use puzzle_search::{Cost, Costs, Features, Heuristic, Leaps, Measures, Puzzle, offer};
use puzzle_search::{Error, Report, Search};

/// From node 0 to the last node.
#[derive(Default)]
struct Graph {
    arrows: Vec<Vec<(usize, u32)>>,
    is_weighted: bool,
    estimates: Option<Vec<Cost>>,
    features: Option<Vec<[u32; 3]>>,
    has_leaps: bool,
    /// Whether a leap's route leaves out the node that it passes.
    skips: bool,
}

impl Graph {
    /// A graph, and its least cost.
    fn random(seed: u64, most_nodes: usize) -> (Self, Option<Cost>) {
        let mut rng = Rng::with_seed(seed);
        let (nodes, is_weighted) = (rng.usize(most_nodes / 4 + 2..most_nodes), rng.bool());
        let reach = rng.choice([6, nodes / 20 + 6, nodes]).unwrap();
        let (mut arrows, mut reversed) = (vec![Vec::new(); nodes], vec![Vec::new(); nodes]);
        for _ in 0..rng.usize(2 * nodes..6 * nodes) {
            let tail = rng.usize(..nodes);
            let head = (tail + rng.usize(..=reach)).saturating_sub(reach / 3) % nodes;
            let cost = if is_weighted { rng.u32(..20) } else { 1 };
            arrows[tail].push((head, cost));
            reversed[head].push((tail, Cost::from(cost)));
        }
        let to_goal = dijkstra_all(&(nodes - 1), |&node| reversed[node].clone());
        let distance = |node| to_goal.get(&node).map(|&(_, distance)| distance);
        let estimate = |node| rng.u64(..=distance(node).unwrap_or(0));
        let estimates = Vec::from_iter((0..nodes).map(estimate));
        let features = Vec::from_iter((0..nodes).map(|_| [3, 5, 70_000].map(|it| rng.u32(..it))));
        let graph = Self {
            arrows,
            is_weighted,
            estimates: rng.bool().then_some(estimates),
            features: (rng.u8(..4) > 0).then_some(features),
            has_leaps: rng.bool(),
            skips: false,
        };
        (graph, distance(0))
    }

    /// Two arrows in a row, never through a multiple of 7, as `(middle, end, cost)`.
    fn double_steps(&self, node: usize) -> impl Iterator<Item = (usize, usize, Cost)> {
        let firsts = self.arrows[node].iter().filter(|arrow| arrow.0 % 7 != 0);
        firsts.flat_map(|&(middle, first)| {
            let seconds = self.arrows[middle].iter();
            seconds.map(move |&(end, second)| (middle, end, Cost::from(first + second)))
        })
    }
}

impl Puzzle for Graph {
    type State = usize;
    type Move = (usize, u32);

    fn starts(&self) -> impl IntoIterator<Item = usize> {
        [0]
    }

    fn successors(&self, &node: &usize, mut visit: impl FnMut(Self::Move, usize)) {
        self.arrows[node].iter().for_each(|&it| visit(it, it.0));
    }

    fn is_goal(&self, &node: &usize) -> bool {
        node == self.arrows.len() - 1
    }

    fn costs(&self) -> Option<impl Costs<usize, Self::Move>> {
        (self.is_weighted).then_some(|_: &usize, arrow: &Self::Move| arrow.1)
    }

    fn heuristic(&self) -> Option<impl Heuristic<usize>> {
        let estimates = self.estimates.as_ref()?;
        offer::heuristic(self, |&node| estimates[node])
    }

    fn features(&self) -> Option<impl Features<usize>> {
        self.features.is_some().then_some(Guide(self))
    }
}

struct Guide<'a>(&'a Graph);

impl Features<usize> for Guide<'_> {
    fn measure(&self, &node: &usize) -> Measures {
        let [first, second, hint] = self.0.features.as_ref().unwrap()[node];
        Measures::from([first, second]).with_hints([hint])
    }

    fn leaps(&self) -> Option<impl Leaps<usize>> {
        self.0.has_leaps.then_some(self)
    }
}

impl Leaps<usize> for Guide<'_> {
    fn each_leap(&self, &node: &usize, mut visit: impl FnMut(usize, Cost)) {
        (self.0.double_steps(node)).for_each(|(_, end, cost)| visit(end, cost));
    }

    fn route(&self, &from: &usize, &to: &usize) -> Vec<usize> {
        let steps = self.0.double_steps(from).filter(|step| step.1 == to);
        let (middle, ..) = steps.min_by_key(|step| step.2).unwrap();
        [middle, to][usize::from(self.0.skips)..].to_vec()
    }
}

fn graphs() -> impl Iterator<Item = (u64, Graph, Option<Cost>)> {
    let sizes = [(0..400, 12), (400..600, 300), (600..624, 20_000)];
    sizes.into_iter().flat_map(|(seeds, nodes)| {
        seeds.map(move |seed| {
            let (graph, least) = Graph::random(seed, nodes);
            (seed, graph, least)
        })
    })
}

fn assert_claims_hold(report: &Report<Graph>, least: Option<Cost>, seed: u64) {
    assert!(report.lower_bound <= least.unwrap_or(Cost::MAX), "{seed}");
    assert!(!report.is_optimal() || report.cost() == least, "{seed}");
    assert!(!report.is_unsolvable() || least.is_none(), "{seed}");
}

#[test]
fn without_limits_anytime_ends_with_a_proof_whatever_the_features_say() {
    let mut solvable = 0;
    for (seed, graph, least) in graphs() {
        let search = Search::new().threads(1 + seed as usize % 3);
        let report = search.solve(&graph, &Anytime).unwrap();
        assert_eq!(report.cost(), least, "{seed}");
        assert!(report.is_optimal() || report.is_unsolvable(), "{seed}");
        assert_eq!(report.engine, "anytime");
        solvable += usize::from(least.is_some());
    }
    assert!((200..600).contains(&solvable), "{solvable}");
}

#[test]
fn at_any_limit_anytime_claims_only_what_is_true() {
    let mut unproved = 0;
    for (seed, graph, least) in graphs() {
        let mut rng = Rng::with_seed(seed);
        let size = graph.arrows.len() as u64;
        let (nodes, bytes) = (rng.u64(..3 * size), rng.u64(..1000 * size));
        let search = Search::new().node_limit(nodes).memory_limit(bytes);
        let report = search.solve(&graph, &Anytime).unwrap();
        assert_claims_hold(&report, least, seed);
        assert!(report.stats.expanded <= nodes, "{seed}");
        unproved += usize::from(report.cost().is_some() && !report.is_optimal());
    }
    assert!(unproved > 30, "{unproved}");
}

#[test]
fn a_beam_does_the_same_work_on_any_number_of_threads() {
    for (seed, graph, least) in graphs().skip(590) {
        let beam = Beam::new(1100.try_into().unwrap());
        let [one, three] = [1, 3].map(|it| Search::new().threads(it).solve(&graph, &beam).unwrap());
        assert_claims_hold(&three, least, seed);
        assert_eq!(one.cost(), three.cost(), "{seed}");
        assert_eq!(one.stats.expanded, three.stats.expanded, "{seed}");
    }
}

#[test]
fn a_beam_as_wide_as_the_space_is_breadth_first_search() {
    for (seed, graph, least) in graphs().filter(|(_, graph, _)| !graph.is_weighted) {
        let beam = Beam::new(graph.arrows.len().try_into().unwrap());
        let report = Search::new().solve(&graph, &beam).unwrap();
        assert_eq!(report.cost(), least, "{seed}");
        assert!(report.is_optimal() || report.is_unsolvable(), "{seed}");
    }
}

#[test]
fn a_route_that_breaks_the_rules_is_an_error_and_never_an_answer() {
    let line = Graph {
        arrows: vec![vec![(1, 1)], vec![(2, 1)], vec![]],
        features: Some(vec![[0; 3]; 3]),
        has_leaps: true,
        skips: true,
        ..Graph::default()
    };
    let error: Error = Search::new().solve(&line, &Anytime).unwrap_err();
    assert!(error.to_string().contains("no move leads"), "{error}");
}
