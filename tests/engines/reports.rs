//! A report says what ran.

use puzzle_search::analysis::check::check;
use puzzle_search::engines::*;
use puzzle_search::puzzles::hanoi::{Hanoi, HanoiConfig};
use puzzle_search::puzzles::tiles::{Tiles, TilesConfig};
use puzzle_search::*;

#[test]
fn auto_turns_to_a_leaner_engine_when_memory_runs_out_and_lists_each_stage() {
    let hanoi = Hanoi::new(&HanoiConfig::new(3, 10)).unwrap();
    let search = Search::new()
        .heuristic(HeuristicChoice::Basic)
        .memory_limit(400 << 10);
    let report = search.solve(&hanoi, &Auto).unwrap();
    assert_eq!((report.cost(), report.is_optimal()), (Some(1023), true));
    let (first, last) = (&report.stages[0], report.stages.last().unwrap());
    assert_eq!(
        (&*first.engine, first.heuristic),
        ("astar", HeuristicChoice::Basic)
    );
    assert_eq!(
        (&*last.engine, last.heuristic),
        ("bidirectional", HeuristicChoice::None)
    );
    assert_eq!(
        (&report.engine, report.heuristic),
        (&last.engine, last.heuristic)
    );
    let sum = |part: fn(&Stage) -> u64| report.stages.iter().map(part).sum::<u64>();
    assert_eq!(sum(|it| it.expanded), report.stats.expanded);
    assert_eq!(sum(|it| it.generated), report.stats.generated);
    let times = report.stages.iter().map(|it| it.elapsed);
    assert_eq!(times.sum::<std::time::Duration>(), report.stats.elapsed);
}

#[test]
fn bae_reports_no_heuristic_when_it_could_use_none() {
    let line = Problem::new(0, |&at: &i32| [at - 1, at + 1], |&at| at == 9)
        .with_heuristic(|at| at.abs_diff(9))
        .with_predecessors([9], |&at| [at - 1, at + 1]);
    let report = Search::new().solve(&line, &Bae).unwrap();
    assert_eq!(
        (report.cost(), report.heuristic),
        (Some(9), HeuristicChoice::None)
    );
}

#[test]
fn the_heuristics_of_tiles_give_the_textbooks_values_and_keep_their_promises() {
    let estimates = |config: TilesConfig| {
        let tiles = Tiles::new(&config).unwrap();
        let start = tiles.starts().into_iter().next().unwrap();
        let named = Vec::from_iter(tiles.heuristics());
        Vec::from_iter(
            named
                .iter()
                .map(|it| (it.name(), it.heuristic().estimate(&start))),
        )
    };
    let goal = [[0, 1, 2], [3, 4, 5], [6, 7, 8]];
    // Russell and Norvig's example, in which no two tiles are in each other's way.
    let example = TilesConfig::new([[7, 2, 4], [5, 0, 6], [8, 3, 1]]).goal(goal);
    assert_eq!(
        estimates(example),
        [("misplaced", 8), ("manhattan", 18), ("linear-conflict", 18)]
    );
    // Two of a reversed row's three tiles must step aside.
    let reversed = TilesConfig::new([[0, 1, 2], [5, 4, 3], [6, 7, 8]]).goal(goal);
    assert_eq!(
        estimates(reversed),
        [("misplaced", 2), ("manhattan", 4), ("linear-conflict", 8)]
    );

    for heavy in [false, true] {
        let mut config = TilesConfig::new([[1, 2, 3], [4, 5, 0]]);
        config.heavy = heavy;
        let report = check(&Tiles::new(&config).unwrap());
        assert!(report.passed() && report.coverage.whole, "{report}");
    }
}
