use std::time::Duration;

use puzzle_search::analysis::count::{Count, optimal_solutions, optimal_solutions_each};
use puzzle_search::{Cancel, Cost, HeuristicChoice, Puzzle, Search, StopReason};

use crate::analysis::graphs::{Lattice, distances, inconsistent, plain};
use crate::graph::Graph;

fn count(search: &Search, puzzle: &impl Puzzle) -> String {
    let optimal = optimal_solutions(search, puzzle).unwrap();
    optimal.count().unwrap().to_string()
}

const NODES: usize = 7;

/// Every optimal solution, by trying every edge; or `None` if one passes a node twice.
fn brute_force(graph: &Graph) -> Option<Vec<(usize, Vec<usize>)>> {
    let distances = distances(graph, NODES);
    let distance = |node: usize| distances[node];
    let least = graph.starts.iter().filter_map(|&at| distance(at)).min();
    let starts = graph.starts.iter().map(|&at| (at, at, 0, Vec::new()));
    let (mut walks, mut found) = (starts.collect::<Vec<_>>(), Vec::new());
    while let Some((start, at, spent, moves)) = walks.pop() {
        if least.is_none() || distance(at).map(|rest| spent + rest) != least {
            continue;
        }
        if moves.len() >= NODES {
            return None;
        }
        graph.successors(&at, |edge, to| {
            let spent = spent + Cost::from(graph.arrows[edge].2);
            walks.push((start, to, spent, [&moves[..], &[edge]].concat()));
        });
        if graph.is_goal(&at) {
            found.push((start, moves));
        }
    }
    found.sort();
    found.dedup();
    Some(found)
}

#[test]
fn counts_and_lists_match_brute_force_with_free_moves_and_inconsistent_estimates() {
    let mut random = fastrand::Rng::with_seed(1);
    let (mut endless, mut several) = (0, 0);
    for _ in 0..20_000 {
        let mut edges = Vec::new();
        for _ in 0..random.usize(4..24) {
            let cost = [0, 1, 1, 1, 2, 2, 3][random.usize(..7)];
            edges.push((random.usize(..NODES), random.usize(..NODES), cost));
        }
        let starts = Vec::from_iter((0..random.u8(1..4)).map(|_| random.usize(..3)));
        let goals = [(); 2].map(|()| random.usize(2..NODES));
        let mut graph = plain(&starts, &edges, &goals);
        let distances = distances(&graph, NODES).into_iter();
        graph.estimates = inconsistent(distances.map(|d| random.u64(..=d.unwrap_or(9))));

        let optimal = optimal_solutions(&Search::new(), &graph).unwrap();
        let Some(expected) = brute_force(&graph) else {
            assert_eq!(
                optimal.count().unwrap().to_string(),
                "infinite",
                "{graph:?}"
            );
            assert!(optimal.list().is_err());
            assert!(optimal.report().is_optimal());
            endless += 1;
            continue;
        };
        let total = Count::from(expected.len() as u128);
        assert_eq!(optimal.count(), Some(total), "{graph:?}");
        let listed = optimal.list().unwrap().map(Result::unwrap);
        let listed = listed.inspect(|it| assert_eq!(Some(it.cost()), optimal.report().cost()));
        let mut listed: Vec<_> = (listed.map(|it| (it.states()[0], it.moves().to_vec()))).collect();
        listed.sort();
        assert_eq!(listed, expected, "{graph:?}");
        several += usize::from(expected.len() > 2);
    }
    assert!(endless > 200 && several > 200, "{endless} and {several}");
}

#[test]
fn lattice_paths_are_a_binomial_coefficient_far_beyond_64_bits() {
    // C(200, 100)
    let expected = "90548514656103281165404177077484163874504589675413336841320";
    assert_eq!(count(&Search::new(), &Lattice(100, 100)), expected);
    let blind = Search::new().heuristic(HeuristicChoice::None);
    assert_eq!(count(&blind, &Lattice(100, -100)), expected);
}

#[test]
fn the_heuristic_keeps_the_search_to_the_states_that_matter() {
    let optimal = optimal_solutions(&Search::new(), &Lattice(30, 20)).unwrap();
    assert_eq!(optimal.report().stats.expanded, 31 * 21 - 1);
    assert_eq!(optimal.count().unwrap().to_u128(), Some(47_129_212_243_960));
}

#[test]
fn a_solution_of_200_000_moves_needs_no_deep_stack() {
    let optimal = optimal_solutions(&Search::new(), &Lattice(200_000, 0)).unwrap();
    let listed: Vec<_> = optimal.list().unwrap().map(Result::unwrap).collect();
    assert_eq!(listed.len(), 1);
    assert_eq!(listed[0].moves().len(), 200_000);
}

#[test]
fn a_free_cycle_off_every_optimal_path_changes_nothing() {
    let edges = [(0, 1, 0), (1, 2, 0), (2, 1, 0), (2, 3, 5), (0, 3, 1)];
    assert_eq!(count(&Search::new(), &plain(&[0], &edges, &[3])), "1");
}

#[test]
fn a_move_or_a_start_that_is_offered_twice_makes_one_solution() {
    // It offers the move of one step twice, and the same step again under another name.
    let repetitive = Counters {
        starts: &[[0, 0], [0, 0]],
        moves: |[at, _]| Vec::from(['a', 'a', 'b'].map(|name| (name, [at + 1, 0]))),
        goal: [2, 0],
    };
    let optimal = optimal_solutions(&Search::new(), &repetitive).unwrap();
    let listed = optimal.list().unwrap();
    let listed = Vec::from_iter(listed.map(|it| String::from_iter(it.unwrap().moves())));
    assert_eq!(listed, ["aa", "ab", "ba", "bb"]);
    assert_eq!(optimal.count(), Some(Count::from(4)));
}

#[test]
fn an_inflated_heuristic_never_counts_a_solvable_puzzle_as_zero() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..5000 {
        let edge = |_| {
            (
                random.usize(..NODES),
                random.usize(..NODES),
                random.u32(1..9),
            )
        };
        let edges = Vec::from_iter((0..16).map(edge));
        let mut graph = plain(&[0], &edges, &[NODES - 1]);
        graph.estimates = inconsistent((1..NODES).map(|_| random.u64(..30)).chain([0]));
        let optimal = optimal_solutions(&Search::new(), &graph).unwrap();
        let is_solvable = distances(&graph, NODES)[0].is_some();
        assert_eq!(optimal.report().solution().is_some(), is_solvable);
        assert_eq!(optimal.count() != Some(Count::from(0)), is_solvable);
    }
}

#[test]
fn each_start_is_counted_at_its_own_least_cost() {
    let edges = [(0, 3, 1), (2, 3, 4), (2, 3, 4), (2, 3, 5)];
    let graph = plain(&[0, 1, 2], &edges, &[3]);
    let each = optimal_solutions_each(&Search::new(), &graph).unwrap();
    let counts: Vec<_> = each.iter().map(|it| it.count().unwrap()).collect();
    assert_eq!(counts, [1, 0, 2].map(Count::from));
    assert_eq!(counts.into_iter().sum::<Count>(), Count::from(3));
    let first = each[2].list().unwrap().next().unwrap().unwrap();
    assert_eq!((first.states(), first.cost()), (&[2, 3][..], 4));
}

#[test]
fn a_start_beyond_the_depth_limit_leaves_nothing_to_the_next() {
    let arrows = [(0, 1, 1), (0, 1, 2), (1, 2, 1), (1, 2, 2)];
    let mut graph = Graph::new(3, arrows).unweighted();
    graph.starts = vec![0, 1];
    let each = optimal_solutions_each(&Search::new().depth_limit(1), &graph).unwrap();
    let counts = Vec::from_iter(each.iter().map(|it| it.count()));
    assert_eq!(counts, [None, Some(Count::from(2))]);
}

#[test]
fn every_limit_stops_the_count_and_leaves_it_unknown() {
    let blind = || Search::new().heuristic(HeuristicChoice::None);
    let soon = Duration::from_millis(20);
    for (search, reason) in [
        (blind().node_limit(1000), StopReason::Nodes),
        (blind().memory_limit(1 << 20), StopReason::Memory),
        (blind().time_limit(soon), StopReason::Time),
    ] {
        let optimal = optimal_solutions(&search, &Lattice(1 << 20, 0)).unwrap();
        assert_eq!(optimal.report().stop_reason(), Some(reason));
        assert_eq!(optimal.count(), None);
        let listed: Vec<_> = optimal.list().unwrap().collect();
        assert!(matches!(listed[..], [Err(cut)] if cut.reason == reason));
    }
}

#[test]
fn a_list_too_long_to_finish_streams_and_can_be_cancelled() {
    let cancel = Cancel::new();
    let search = Search::new().cancel_with(&cancel);
    let optimal = optimal_solutions(&search, &Lattice(50, 50)).unwrap();
    let mut listing = optimal.list().unwrap();
    assert!(listing.by_ref().take(100).all(|solution| solution.is_ok()));
    cancel.cancel();
    let cut = listing.next().unwrap().unwrap_err();
    assert_eq!(cut.reason, StopReason::Interrupted);
    assert!(listing.next().is_none());
}

/// Two counters, whose order `Eq` and `Hash` ignore.
struct Counters {
    starts: &'static [Pair],
    moves: fn(Pair) -> Vec<(char, Pair)>,
    goal: Pair,
}

type Pair = [u8; 2];

#[derive(Clone, Copy, Debug, Eq)]
struct Unordered(Pair);

impl Unordered {
    fn sorted(&self) -> Pair {
        let [a, b] = self.0;
        [a.min(b), a.max(b)]
    }
}

impl PartialEq for Unordered {
    fn eq(&self, other: &Self) -> bool {
        self.sorted() == other.sorted()
    }
}

/// Counts from 9 up hash alike.
impl std::hash::Hash for Unordered {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        self.sorted().map(|count| count.min(9)).hash(hasher);
    }
}

impl Puzzle for Counters {
    type State = Unordered;
    type Move = char;

    fn starts(&self) -> impl IntoIterator<Item = Unordered> {
        self.starts.iter().copied().map(Unordered)
    }

    fn successors(&self, state: &Unordered, mut visit: impl FnMut(char, Unordered)) {
        for (name, next) in (self.moves)(state.0) {
            visit(name, Unordered(next));
        }
    }

    fn is_goal(&self, state: &Unordered) -> bool {
        *state == Unordered(self.goal)
    }
}

#[test]
fn listed_moves_are_played_from_the_real_start_whatever_eq_ignores() {
    let counters = Counters {
        starts: &[[1, 0]],
        moves: |[a, b]| {
            let mut moves = vec![('a', [a + 1, b]), ('b', [a, b + 1])];
            moves.retain(|(_, next)| !next.contains(&4));
            moves
        },
        goal: [3, 3],
    };
    let optimal = optimal_solutions(&Search::new(), &counters).unwrap();
    let moves = optimal
        .list()
        .unwrap()
        .map(|solution| solution.unwrap().moves().to_vec());
    let mut listed = Vec::from_iter(moves);
    listed.sort();
    // Every order of two moves of the first counter and three of the second.
    let orders = (0..32_u32).filter(|bits| bits.count_ones() == 3);
    let moves =
        |bits: u32| Vec::from_iter((0..5).rev().map(|at| ['a', 'b'][(bits >> at & 1) as usize]));
    assert_eq!(listed, Vec::from_iter(orders.map(moves)));
    assert_eq!(optimal.count(), Some(Count::from(10)));
}

#[test]
fn a_list_that_mistakes_siblings_which_hash_alike_says_that_it_is_incomplete() {
    // Two equal states offer the goal and a dead end, in opposite orders.
    let counters = Counters {
        starts: &[[0, 0]],
        moves: |pair| match pair {
            [0, 0] => vec![('a', [1, 0]), ('b', [0, 1])],
            [1, 0] => vec![('a', [10, 10]), ('b', [20, 20])],
            [0, 1] => vec![('a', [20, 20]), ('b', [10, 10])],
            _ => vec![],
        },
        goal: [10, 10],
    };
    let optimal = optimal_solutions(&Search::new(), &counters).unwrap();
    assert_eq!(optimal.count(), Some(Count::from(2)));
    let mut listed = optimal.list().unwrap();
    assert_eq!(listed.next().unwrap().unwrap().moves(), ['a', 'a']);
    let cut = listed.next().unwrap().unwrap_err();
    assert_eq!(cut.reason, StopReason::Incomplete);
    assert!(listed.next().is_none());
}
