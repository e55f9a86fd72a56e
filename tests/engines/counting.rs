//! `expanded` and `generated` mean the same in every engine, on graphs that leave it no choice.

use puzzle_search::engines::*;

use crate::engines::{Engines, every_engine, search_for};
use crate::graph::{Estimates, Graph};

/// Those that need only one round when the estimates are exact.
fn single_pass_engines() -> Engines<Graph> {
    let mut all = every_engine();
    all.retain(|engine| engine.describe().name != "iddfs");
    all
}

fn counts(graph: &Graph, engine: &dyn DynEngine<Graph>) -> (u64, u64) {
    let stats = search_for(graph).solve(graph, engine).unwrap().stats;
    (stats.expanded, stats.generated)
}

/// The engines that count otherwise than `expected`, with their counts.
fn dissenters(
    graph: &Graph,
    engines: Engines<Graph>,
    is_expected: impl Fn((u64, u64)) -> bool,
) -> Vec<(String, (u64, u64))> {
    let all = engines.iter();
    let all = all.map(|engine| (engine.describe().name, counts(graph, &**engine)));
    all.filter(|&(_, counts)| !is_expected(counts)).collect()
}

fn with_exact_estimates(mut graph: Graph) -> Graph {
    let distances = graph.distances_to_goals().into_iter();
    graph.estimates = Some(Estimates {
        values: distances.map(|it| it.unwrap_or(100)).collect(),
        consistent: true,
    });
    graph
}

/// Six nodes in a row. Each has two arrows to the next, and one to itself.
fn chain() -> Graph {
    let onward = (0..5).flat_map(|at| [(at, at + 1, 1); 2]);
    let mut arrows = Vec::from_iter(onward.chain((0..6).map(|at| (at, at, 1))));
    arrows.sort_by_key(|&(tail, head, _)| tail == head);
    Graph::new(6, arrows).unweighted()
}

#[test]
fn repeats_are_generated_but_the_start_is_not_and_the_goal_is_not_expanded() {
    let graph = with_exact_estimates(chain());
    assert_eq!(
        dissenters(&graph, single_pass_engines(), |it| it == (5, 15)),
        []
    );
}

#[test]
fn a_dead_end_is_generated_but_not_expanded() {
    let mut graph = Graph::new(5, [(0, 1, 1), (0, 2, 1), (1, 3, 1), (2, 1, 1), (2, 4, 1)]);
    graph.dead_ends = vec![1];
    let graph = with_exact_estimates(graph.unweighted());
    let mut forwards = single_pass_engines();
    forwards.retain(|engine| engine.describe().needs.is_empty());
    assert_eq!(dissenters(&graph, forwards, |it| it == (2, 4)), []);
}

#[test]
fn the_state_that_a_move_came_from_is_generated_again() {
    let ring = (0..12).flat_map(|at| [(at, (at + 1) % 12, 1), (at, (at + 11) % 12, 1)]);
    let mut graph = Graph::new(12, ring).unweighted();
    (graph.goals, graph.reversible) = (vec![5], true);
    let is_twice = |(expanded, generated)| expanded >= 5 && generated == 2 * expanded;
    assert_eq!(dissenters(&graph, every_engine(), is_twice), []);
}

#[test]
fn deepening_counts_a_state_again_in_each_round() {
    let graph = Graph::new(6, (0..5).map(|at| (at, at + 1, 1))).unweighted();
    // The round that looks d moves ahead expands d states.
    let blind: Engines<_> = vec![Box::new(Iddfs), Box::new(Ida)];
    assert_eq!(dissenters(&graph, blind, |it| it == (15, 15)), []);
    // This one learns its next bound by expanding the states at this one, though never the goal.
    assert_eq!(counts(&graph, &PathfindingIda), (20, 20));
}
