use std::collections::{BTreeSet, HashMap};

use proptest::prelude::*;
use puzzle_search::analysis::count::{Count, optimal_solutions};
use puzzle_search::analysis::generate::{Generate, Generated};
use puzzle_search::puzzles::tiles::{Tiles, TilesConfig};
use puzzle_search::{Cancel, Cost, Puzzle, Search, StopReason};

use crate::analysis::graphs::{Lattice, distances, plain};

const NODES: usize = 8;

fn starts_of(generated: &Generated<usize>) -> BTreeSet<(Cost, usize)> {
    let samples = generated.samples.iter();
    let starts = samples.flat_map(|it| it.starts.iter().map(|&start| (it.depth, start)));
    starts.collect()
}

proptest! {
    /// Free moves, parallel edges and cycles included.
    #[test]
    fn the_starts_of_a_random_graph_are_those_that_bellman_and_ford_find(
        edges in prop::collection::vec((0..NODES, 0..NODES, 0..4u32), 0..20),
        goals in prop::collection::vec(0..NODES, 0..3),
    ) {
        let graph = plain(&[0], &edges, &goals);
        let turned = Vec::from_iter(edges.iter().map(|&(from, to, cost)| (to, from, cost)));
        let from_start = distances(&plain(&[], &turned, &[0]), NODES);
        let to_goal = distances(&graph, NODES);
        let solvable = (0..NODES).filter(|&it| from_start[it].is_some());
        let all = BTreeSet::from_iter(solvable.filter_map(|it| Some((to_goal[it]?, it))));
        let deepest = all.last().map(|&(depth, _)| depth);
        let search = Search::new();

        let every_depth = Generate::at_depths(&search, 0..30).instances(100);
        let generated = every_depth.run(&graph).unwrap();
        prop_assert_eq!(&starts_of(&generated), &all);
        prop_assert_eq!((generated.samples.len(), generated.deepest), (30, deepest));

        let hardest = Generate::hardest(&search).instances(100).run(&graph).unwrap();
        let farthest = all.iter().copied().filter(|&(depth, _)| Some(depth) == deepest);
        prop_assert_eq!(starts_of(&hardest), farthest.collect());

        let unique = all.iter().copied().filter(|&(_, start)| {
            let from_there = plain(&[start], &edges, &goals);
            optimal_solutions(&search, &from_there).unwrap().count() == Some(Count::from(1))
        });
        prop_assert_eq!(starts_of(&every_depth.unique(true).run(&graph).unwrap()), unique.collect());
    }
}

fn eight() -> Tiles {
    Tiles::new(&TilesConfig::new([[1, 2, 3], [4, 5, 6], [7, 8, 0]])).unwrap()
}

#[test]
fn the_populations_of_the_8_puzzle_are_the_published_ones() {
    // OEIS A089473.
    let published = [(0, 1), (5, 20), (20, 16_993), (31, 2), (32, 0)];
    let wanted = Generate::at_depths(&Search::new(), published.map(|it| it.0)).instances(30);
    for unique in [false, true] {
        let generated = wanted.clone().unique(unique).run(&eight()).unwrap();
        let found = generated.samples.iter();
        let found = Vec::from_iter(found.map(|it| (it.depth, it.population.unwrap())));
        assert_eq!((found, generated.deepest), (published.into(), Some(31)));
    }
}

#[test]
fn every_start_of_a_depth_is_chosen_about_as_often() {
    for unique in [false, true] {
        let (tiles, mut times) = (eight(), HashMap::<_, u32>::new());
        for seed in 0..2000 {
            let wanted = Generate::at_depths(&Search::new(), [5]).unique(unique);
            let generated = wanted.seed(seed).run(&tiles).unwrap();
            *times.entry(generated.samples[0].starts[0]).or_default() += 1;
        }
        assert_eq!(times.len(), 20);
        // With 19 degrees of freedom, chance passes 44 once in a thousand tries.
        let chi_square: u32 = times.values().map(|it| it.abs_diff(100).pow(2)).sum();
        assert!(chi_square / 100 < 44, "{times:?}");
    }
}

#[test]
fn walks_find_exact_depths_in_an_endless_space_from_either_side() {
    let search = Search::new().memory_limit(1 << 20);
    let wanted = Generate::at_depths(&search, [3, 30]).instances(10);
    let generated = wanted.run(&Lattice(5, 4)).unwrap();
    assert_eq!(generated.stopped, None);
    for sample in &generated.samples {
        let distinct = BTreeSet::from_iter(&sample.starts);
        assert_eq!((distinct.len(), sample.population), (10, None));
        for &(x, y) in distinct {
            assert_eq!(Cost::from(x.abs_diff(5) + y.abs_diff(4)), sample.depth);
        }
    }

    // Only the four points in line with the goal have one shortest way to it.
    let wanted = Generate::at_depths(&search, [2]).instances(5).unique(true);
    let generated = wanted.run(&Lattice(1, 0)).unwrap();
    let starts = BTreeSet::from_iter(generated.samples[0].starts.iter().copied());
    assert_eq!(starts, BTreeSet::from([(-1, 0), (3, 0), (1, 2), (1, -2)]));
    assert_eq!(generated.stopped, Some(StopReason::Incomplete));
}

#[test]
fn every_limit_stops_it() {
    let cancel = Cancel::new();
    cancel.cancel();
    let no_time = std::time::Duration::ZERO;
    for (search, reason) in [
        (Search::new().node_limit(1000), StopReason::Nodes),
        (Search::new().time_limit(no_time), StopReason::Time),
        (Search::new().memory_limit(1 << 20), StopReason::Memory),
        (Search::new().cancel_with(&cancel), StopReason::Interrupted),
    ] {
        let generated = Generate::hardest(&search).run(&Lattice(1, 1)).unwrap();
        assert_eq!(
            (generated.stopped, generated.samples),
            (Some(reason), vec![])
        );
    }

    // The solves that prove depths share the node limit.
    let search = Search::new().memory_limit(1 << 20).node_limit(30_000);
    let wanted = Generate::at_depths(&search, [300]).instances(1000);
    let generated = wanted.run(&Lattice(1, 1)).unwrap();
    assert_eq!(generated.stopped, Some(StopReason::Nodes));
    assert!(generated.stats.expanded <= 30_000);
}

#[test]
fn the_limits_cover_the_writing_of_configs() {
    let write = |_: &(i32, i32)| "x".repeat(100_000);
    let within = |search: Search| {
        let wanted = Generate::at_depths(&search, [20]).instances(50);
        let generated = wanted.write(&Lattice(0, 0), &write).unwrap();
        (generated.stopped, generated.samples[0].starts.len())
    };
    assert_eq!(within(Search::new().memory_limit(16 << 20)), (None, 50));
    let (stopped, written) = within(Search::new().memory_limit(2 << 20));
    assert_eq!(stopped, Some(StopReason::Memory));
    assert!((1..=20).contains(&written), "{written}");

    let cancel = Cancel::new();
    let wanted = Generate::at_depths(&Search::new().cancel_with(&cancel), [5]).instances(20);
    let generated = wanted.write(&eight(), &|_| {
        cancel.cancel();
        String::new()
    });
    let generated = generated.unwrap();
    assert_eq!(generated.stopped, Some(StopReason::Interrupted));
    assert_eq!(generated.samples[0].starts.len(), 1);
}

#[test]
fn the_states_at_the_last_depth_are_not_expanded() {
    let wanted = Generate::at_depths(&Search::new(), [5]).instances(0);
    let generated = wanted.unique(true).run(&eight()).unwrap();
    // The depths from 0 to 4, by OEIS A089473.
    assert_eq!(generated.stats.expanded, 1 + 2 + 4 + 8 + 16);
}

#[test]
fn an_unsolvable_start_is_refused_unless_the_plug_in_can_replace_it() {
    let odd = Tiles::new(&TilesConfig::new([[2, 1], [3, 0]])).unwrap();
    assert!(odd.why_unsolvable().is_some());
    let hardest = Generate::hardest(&Search::new());
    assert!(hardest.run(&odd).is_err());
    let generated = puzzle_search::plugin::generate(&odd, &hardest).unwrap();
    let config = "Tiles(board: [[0, 3], [2, 1]], goal: [[1, 2], [3, 0]])";
    assert_eq!(generated.samples[0].starts, [config]);
}
