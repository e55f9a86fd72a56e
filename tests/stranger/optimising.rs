//! Real costs and rewards, against Bellman and Ford's method and against trying every choice.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use puzzle_search::analysis::check::{Check, Contract, check};
use puzzle_search::engines::*;
use puzzle_search::*;

/// Nodes are numbered from 0, and a move is the place of an arrow in its node's list.
#[derive(Clone, Default)]
struct Graph<V> {
    arrows: Vec<Vec<(usize, V)>>,
    starts: Vec<usize>,
    goals: Vec<usize>,
    /// Estimates or bounds.
    guesses: Vec<f64>,
}

impl<V: Number> Puzzle for Graph<V> {
    type State = usize;
    type Move = usize;

    fn starts(&self) -> impl IntoIterator<Item = usize> {
        self.starts.clone()
    }
    fn successors(&self, &node: &usize, mut visit: impl FnMut(usize, usize)) {
        let arrows = self.arrows[node].iter().enumerate();
        arrows.for_each(|(place, &(to, _))| visit(place, to));
    }
    fn is_goal(&self, node: &usize) -> bool {
        self.goals.contains(node)
    }
    fn backward(&self) -> Option<impl Backward<usize>> {
        Some(self)
    }
}

impl<V: Number> Backward<usize> for Graph<V> {
    fn goals(&self) -> impl IntoIterator<Item = usize> {
        self.goals.clone()
    }
    fn predecessors(&self, &node: &usize, visit: impl FnMut(usize)) {
        let leads_here = |&from: &usize| self.arrows[from].iter().any(|it| it.0 == node);
        (0..self.arrows.len()).filter(leads_here).for_each(visit);
    }
}

impl RealCosts for Graph<f64> {
    fn real_cost(&self, &node: &usize, &place: &usize) -> f64 {
        self.arrows[node][place].1
    }
    fn real_heuristic(&self) -> Option<impl Fn(&usize) -> f64 + Sync> {
        Some(|&node: &usize| self.guesses[node])
    }
}

impl Rewards for Graph<f64> {
    type Value = f64;

    fn reward(&self, &node: &usize, &place: &usize) -> f64 {
        self.arrows[node][place].1
    }
    fn bound(&self, &node: &usize) -> impl Number {
        self.guesses[node]
    }
}

impl Graph<f64> {
    fn random(random: &mut fastrand::Rng, mut amount: impl FnMut(usize, usize) -> f64) -> Self {
        let nodes = random.usize(2..25);
        let mut some_nodes =
            |most| Vec::from_iter((0..random.u8(1..=most)).map(|_| random.usize(..nodes)));
        let mut arrows_from = |from| {
            some_nodes(4)
                .iter()
                .map(|&to| (to, amount(from, to)))
                .collect()
        };
        Self {
            arrows: (0..nodes).map(&mut arrows_from).collect(),
            starts: some_nodes(2),
            goals: some_nodes(3),
            guesses: vec![0.0; nodes],
        }
    }

    fn line(amounts: &[f64], guess: f64) -> Self {
        let arrows = amounts
            .iter()
            .zip(1..)
            .map(|(&amount, to)| vec![(to, amount)]);
        Self {
            arrows: arrows.chain([vec![]]).collect(),
            starts: vec![0],
            goals: vec![amounts.len()],
            guesses: vec![guess; amounts.len() + 1],
        }
    }

    /// The best sum from each node to a goal, where `better` is the least or the greatest.
    fn best_sums(&self, better: fn(f64, f64) -> f64) -> Vec<Option<f64>> {
        let nodes = 0..self.arrows.len();
        let mut sums = vec![None; nodes.len()];
        for node in nodes.clone().cycle().take(nodes.len().pow(2)) {
            let onwards = self.arrows[node]
                .iter()
                .filter_map(|&(to, it)| Some(it + sums[to]?));
            sums[node] = onwards
                .chain(self.is_goal(&node).then_some(0.0))
                .reduce(better);
        }
        sums
    }

    /// Tests what every engine reports against the true `best`. `sign` is 1 to minimise.
    fn assert_true(&self, report: &ValueReport<usize, usize, f64>, best: Option<f64>, sign: f64) {
        let Some(best) = best else {
            return assert!(report.best.is_none(), "{report}");
        };
        let amounts = self.arrows.iter().flatten().map(|arrow| arrow.1.abs());
        let noise = 1e-14 * if sign > 0.0 { best } else { amounts.sum() };
        assert!(sign * (report.bound - best) <= noise, "{best}: {report}");
        let Some(solution) = report.solution() else {
            return assert!(report.stop_reason().is_some(), "{report}");
        };
        let (mut node, mut sum) = (solution.states()[0], 0.0);
        assert!(self.starts.contains(&node));
        for (&place, &next) in solution.moves().iter().zip(&solution.states()[1..]) {
            sum += self.arrows[node][place].1;
            node = self.arrows[node][place].0;
            assert_eq!(node, next);
        }
        assert!(self.is_goal(&node) && sum == solution.value());
        if let Some(tolerance) = report.tolerance() {
            assert!((sum - best).abs() <= tolerance + noise, "{best}: {report}");
            assert!(tolerance <= 1e7 * noise, "{best}: {report}");
        }
    }
}

/// Each with whether it proves the best.
fn engines<P: Puzzle>() -> Vec<(Box<dyn DynEngine<P>>, bool)> {
    vec![
        (Box::new(Auto), true),
        (Box::new(AStar), true),
        (Box::new(Dijkstra), true),
        (Box::new(Ida), true),
        (Box::new(Anytime), true),
        (Box::new(WeightedAStar::new(2.0).unwrap()), false),
        (Box::new(Greedy), false),
        (Box::new(Beam::default()), false),
        (Box::new(Bfs), false),
        (Box::new(Dfs), false),
        (Box::new(Iddfs), false),
    ]
}

fn assert_every_engine_is_true<T>(graph: &Graph<f64>, problem: &T, best: Option<f64>, sign: f64)
where
    T: Solvable<Report = ValueReport<usize, usize, f64>>,
{
    for (engine, proves) in engines() {
        // Without dominance, each way round a cycle is a new state until it meets a loose bound.
        let may_circle = sign < 0.0 && engine.describe().name == "ida";
        let search = Search::new()
            .threads(1)
            .node_limit(if proves && !may_circle { 100_000 } else { 1000 });
        let report = search.solve(problem, &*engine).unwrap();
        graph.assert_true(&report, best, sign);
        if proves && !(may_circle && report.stop_reason().is_some()) {
            assert_eq!(report.is_optimal(), best.is_some(), "{best:?}: {report}");
            assert_eq!(report.is_unsolvable(), best.is_none());
        }
    }
}

#[test]
fn real_costs_of_any_size_give_the_least_to_within_the_tolerance() {
    let sizes = [
        [1.0, 1.0],
        [1e-9, 1e-9],
        [1e12, 1e12],
        [1e-9, 1e12],
        [0.0, 1e-200],
    ];
    for seed in 0..100 {
        let mut random = fastrand::Rng::with_seed(seed);
        let size = sizes[seed as usize % sizes.len()];
        let mut graph = Graph::random(&mut random.fork(), |_, _| {
            random.f64() * size[random.usize(..2)]
        });
        let least = graph.best_sums(f64::min);
        // Estimates that are exact, and estimates that are not consistent.
        let mut guess = |it: &Option<f64>| it.unwrap_or(0.0) * (2.0 * random.f64()).min(1.0);
        graph.guesses = least.iter().map(&mut guess).collect();
        let best = graph
            .starts
            .iter()
            .filter_map(|&it| least[it])
            .reduce(f64::min);
        let problem = Minimise(&graph);
        assert_every_engine_is_true(&graph, &problem, best, 1.0);
        for engine in [&Bidirectional as &dyn DynEngine<_>, &Bae] {
            let report = Search::new().solve(&problem, engine).unwrap();
            graph.assert_true(&report, best, 1.0);
            assert_eq!(report.is_optimal(), best.is_some(), "{report}");
        }
        assert!(
            seed >= 20 || check(&problem).passed(),
            "{}",
            check(&problem)
        );
    }
}

#[test]
fn real_rewards_give_the_most_under_any_true_bound() {
    for seed in 0..100 {
        let mut random = fastrand::Rng::with_seed(seed);
        let size = [1.0, 1e-9, 1e12][seed as usize % 3];
        // A move earns the height that it falls, less a toll, so no cycle earns.
        let heights = Vec::from_iter((0..25).map(|_| 3.0 * random.f64()));
        let mut graph = Graph::random(&mut random.fork(), |from, to| {
            size * (heights[from] - heights[to] - 1e-3 - random.f64().powi(4))
        });
        let most = graph.best_sums(f64::max);
        let slack = [0.0, 1.0, 1000.0, 0.01][seed as usize % 4];
        let mut guess = |it: &Option<f64>| it.unwrap_or(0.0) + size * slack * random.f64();
        graph.guesses = most.iter().map(&mut guess).collect();
        let best = graph
            .starts
            .iter()
            .filter_map(|&it| most[it])
            .reduce(f64::max);
        assert_every_engine_is_true(&graph, &Maximise(&graph), best, -1.0);
        assert!(
            seed >= 12
                || Check::new()
                    .sample_size(500)
                    .run(&Maximise(&graph))
                    .passed()
        );
    }
}

#[test]
fn a_penalty_far_above_the_other_rewards_is_avoided_or_counted_in_full() {
    let mut graph = Graph::line(&[0.3, 0.1, 0.7, 0.2], 2.0);
    graph.arrows[0].push((4, -1e12));
    let report = solve(&Maximise(&graph)).unwrap();
    assert!(report.tolerance().unwrap() < 1e-9 && report.value() > Some(1.29));

    graph.arrows[3] = vec![(4, -1e12 - 5.0)];
    let report = solve(&Maximise(&graph)).unwrap();
    assert_eq!((report.value(), report.is_optimal()), (Some(-1e12), true));
}

fn refusal(problem: &impl Solvable<Report: std::fmt::Display>) -> String {
    match solve(problem) {
        Ok(report) => panic!("{report}"),
        Err(error) => error.to_string(),
    }
}

#[test]
fn a_number_that_is_not_finite_fails_the_search() {
    for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        let amounts = Graph::line(&[1.0, bad], 5.0);
        let guesses = Graph::line(&[1.0, 1.0], bad);
        for (error, what) in [
            (refusal(&Minimise(&amounts)), "the cost of a move from 1"),
            (refusal(&Minimise(&guesses)), "the estimate for 0"),
            (refusal(&Maximise(&amounts)), "the reward of a move from 1"),
            (refusal(&Maximise(&guesses)), "the bound for 0"),
        ] {
            assert!(
                error.contains(&format!("{what} is {bad}, not a finite")),
                "{error}"
            );
        }
        assert!(!check(&Minimise(&amounts)).passed());
        let problem = Problem::weighted(0, |&n| [(n + 1, -1)], |_| false).with_heuristic(|_| bad);
        problem.successors(&0, |_, _| {});
        assert!(problem.costs().unwrap().fault().is_some());
        assert_eq!(problem.heuristic().unwrap().fault(), None);
    }
    let error = refusal(&Minimise(&Graph::line(&[-0.5], 0.0)));
    assert!(error.contains("is -0.5, which is less than 0"), "{error}");
}

#[test]
fn a_cycle_that_earns_is_never_optimal_however_far_it_lies() {
    for (len, bound) in [(3, 0.0), (3, 1e15), (300, 7.0), (300, 1000.0)] {
        let mut graph = Graph::line(&vec![0.0; len], bound);
        graph.arrows[len].push((len - 2, 1.0));
        let error = refusal(&Maximise(&graph));
        assert!(error.contains("a cycle of moves"), "{error}");
    }
}

#[test]
fn a_cycle_that_earns_nothing_is_no_fault() {
    let mut graph = Graph::line(&[0.1, 0.2], 50.0);
    graph.arrows[1].push((0, -0.1));
    graph.arrows[2].push((1, -0.2));
    let report = solve(&Maximise(&graph)).unwrap();
    assert_eq!(
        (report.value(), report.is_optimal()),
        (Some(0.1 + 0.2), true)
    );
}

#[test]
fn a_false_bound_or_estimate_is_shown_in_the_states_of_the_user() {
    let graph = Graph::line(&[2.0; 30], 59.0);
    assert!(refusal(&Maximise(&graph)).contains("the bound is too low"));
    let report = check(&Maximise(&graph));
    let broken = Vec::from_iter(report.failures().map(|(contract, _)| contract));
    assert_eq!(broken, [Contract::Admissible]);
    assert!(report.to_string().contains("bound is too low"), "{report}");
    assert!(!solve(&Minimise(&graph)).unwrap().is_optimal());
    let report = check(&Minimise(&graph));
    assert_eq!(report.failures().next().unwrap().0, Contract::Admissible);
}

/// The next item, and the room that is left.
type Sack = (usize, u32);

/// Items have a weight and a value.
fn knapsack(
    items: &[(u32, i32)],
    room: u32,
    is_loose: bool,
    is_compact: bool,
) -> impl Solvable<State = Sack, Move = bool, Report = ValueReport<Sack, bool, i64>> {
    let choices = |&(item, room): &Sack| match items.get(item) {
        Some(&(weight, _)) if weight <= room => vec![true, false],
        Some(_) => vec![false],
        None => vec![],
    };
    let choose = |sack: &mut Sack, &takes: &bool| {
        *sack = (sack.0 + 1, sack.1 - u32::from(takes) * items[sack.0].0);
    };
    let value = |&(item, _): &Sack, &takes: &bool| i32::from(takes) * items[item].1;
    let bound = move |&(item, _): &Sack| match is_loose {
        true => i64::MAX,
        false => items[item..].iter().map(|it| i64::from(it.1.max(0))).sum(),
    };
    let problem = Problem::with_moves((0, room), choices, choose, |_| true)
        .with_rewards(value, bound)
        .with_dominance(|sack| sack.0, |a, b| a.1 >= b.1);
    if is_compact {
        problem.compact()
    } else {
        problem
    }
}

#[test]
fn a_knapsack_earns_what_the_best_subset_does() {
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let items = Vec::from_iter((0..9).map(|_| (random.u32(1..20), random.i32(-5..30))));
        let room = random.u32(..60);
        let load = |takes: &dyn Fn(usize) -> bool| {
            let taken = (0..9).filter(|&item| takes(item)).map(|item| items[item]);
            taken.fold((0, 0), |sum, it| (sum.0 + it.0, sum.1 + i64::from(it.1)))
        };
        let loads = (0..1 << 9).map(|set| load(&|item| set >> item & 1 == 1));
        let most = loads
            .filter(|it| it.0 <= room)
            .map(|it| it.1)
            .max()
            .unwrap();

        let problem = knapsack(&items, room, seed % 4 == 0, seed % 3 == 0);
        for (engine, proves) in engines() {
            let report = Search::new().threads(1).solve(&problem, &*engine).unwrap();
            let solution = report.solution().unwrap();
            let (weight, value) = load(&|item| solution.moves().get(item) == Some(&true));
            assert_eq!(solution.states().last().unwrap().1, room - weight);
            assert!(value == solution.value() && value <= most && most <= report.bound);
            assert_eq!(report.gap(), Some(report.bound - value));
            assert!(!proves || report.tolerance() == Some(0), "{report}");
        }
        assert!(seed >= 8 || check(&problem).passed(), "{}", check(&problem));
    }
}

#[test]
fn a_false_dominance_among_rewards_is_shown_with_its_two_states() {
    let steps = |&node: &u8| match node {
        0 => vec![(1, 0), (2, 0)],
        1 => vec![(3, 4)],
        2 => vec![(3, 5)],
        _ => vec![],
    };
    let problem = Problem::maximising(0, steps, |&node| node == 3, |&node| 9 - node)
        .with_dominance(|node| node.div_ceil(2), |a, b| a <= b);
    let report = check(&problem);
    let (contract, evidence) = report.failures().next().unwrap();
    assert_eq!(
        (contract, evidence.state, evidence.other),
        (Contract::Dominance, 2, Some(1))
    );
    assert!(report.to_string().contains("solved by: 2 -> 3"), "{report}");
}

#[test]
fn a_search_that_stops_speaks_of_what_is_earned() {
    let mut random = fastrand::Rng::with_seed(1);
    let items = Vec::from_iter((0..300).map(|_| (random.u32(1..99_999), random.i32(1..99_999))));
    let all = items.iter().map(|it| f64::from(it.1)).sum::<f64>();
    let (seen, cancel) = (Arc::new(Mutex::new(None)), Cancel::new());
    let search = Search::new().threads(1).cancel_with(&cancel);
    let shared = Arc::clone(&seen);
    let search = search
        .time_limit(Duration::from_secs(60))
        .on_progress(move |now| {
            if let (Some(value), Some(gap)) = (now.value, now.gap()) {
                *shared.lock().unwrap() = Some((value, gap, now.bound));
                cancel.cancel();
            }
        });
    let problem = knapsack(&items, 5_000_000, false, false);
    let report = search.solve(&problem, &Anytime).unwrap();
    let (value, gap, bound) = seen.lock().unwrap().unwrap();
    assert!(value <= report.value().unwrap() as f64 && value + gap == bound);
    assert!(report.bound as f64 <= bound && bound <= all && !report.is_optimal());

    let report = Search::new()
        .node_limit(20_000)
        .solve(&problem, &Auto)
        .unwrap();
    let best = report.best.as_ref().unwrap().value();
    assert!(
        report.value().is_none() && best as f64 > all / 3.0,
        "{report}"
    );
    let sentence = format!(
        "that earns {best}, and none earns more than {} (",
        report.bound
    );
    assert!(report.to_string().contains(&sentence), "{report}");
}

#[test]
fn closures_may_give_literals_of_any_type() {
    let halves = Problem::weighted(0, |&n| [(n + 1, 0.5), (n + 2, 1.25)], |&n| n == 4);
    let report = Search::new()
        .solve(&halves.with_heuristic(|_| 0), &AStar)
        .unwrap();
    let sentence = "Found a solution of 4 moves that costs 2, which is optimal (astar, ";
    assert!(report.to_string().starts_with(sentence), "{report}");

    let steps = |&n: &u8| (n < 3).then_some((n + 1, 1.5_f32));
    let problem = Problem::maximising(0, steps, |_| true, |&n| 2 * (3 - n));
    assert_eq!(
        Search::new().solve(&problem, &AStar).unwrap().value(),
        Some(4.5)
    );
}
