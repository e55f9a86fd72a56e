use std::time::Duration;

use puzzle_search::HeuristicChoice::{Basic, Tables};
use puzzle_search::engines::{AStar, Bae, Bfs, Ida};
use puzzle_search::puzzles::corners::{Corners, CornersConfig};
use puzzle_search::puzzles::hanoi::{Hanoi, HanoiConfig};
use puzzle_search::puzzles::tiles::Tiles;
use puzzle_search::{Cancel, Error, Heuristic, Puzzle, Search, StopReason};

use crate::tables::support::{Sandbox, board};

fn discs(count: usize) -> Hanoi {
    Hanoi::new(&HanoiConfig::new(4, count)).unwrap()
}

#[test]
fn an_easy_instance_never_waits_for_a_table() {
    let sandbox = Sandbox::new();
    let tiles = Tiles::new(&board(3, &[8, 6, 7, 2, 5, 4, 3, 0, 1])).unwrap();
    let report = sandbox.auto().solve(&tiles, &Ida).unwrap();
    assert_eq!((report.cost(), report.heuristic), (Some(31), Basic));
    assert_eq!(sandbox.notes(), "");
    assert_eq!(sandbox.cache().list().unwrap(), []);
}

#[test]
fn a_hard_instance_builds_tables_and_says_so_and_the_next_uses_them_at_once() {
    let sandbox = Sandbox::new();
    let cold = sandbox.auto().solve(&discs(10), &AStar).unwrap();
    assert_eq!((cold.cost(), cold.heuristic), (Some(49), Tables));
    assert!(cold.is_optimal() && sandbox.notes().starts_with("building"));
    let later = Sandbox::copy_of(sandbox.folder());
    let warm = later.auto().solve(&discs(10), &AStar).unwrap();
    assert_eq!((warm.cost(), warm.heuristic), (Some(49), Tables));
    assert!(warm.stats.expanded < cold.stats.expanded / 2);
    assert_eq!(later.notes(), "");
}

#[test]
fn a_long_list_of_easy_instances_builds_tables_in_the_end() {
    let sandbox = Sandbox::new();
    let solve = |_| sandbox.auto().solve(&discs(8), &AStar).unwrap();
    let reports: Vec<_> = (0..12).map(solve).collect();
    assert!(reports.iter().all(|report| report.cost() == Some(33)));
    assert_eq!(
        (reports[0].heuristic, reports[11].heuristic),
        (Basic, Tables)
    );
}

#[test]
fn running_out_of_memory_without_tables_leads_to_trying_with() {
    let sandbox = Sandbox::new();
    let search = sandbox.auto().memory_limit(1 << 20);
    let basic = search
        .clone()
        .heuristic(Basic)
        .solve(&discs(9), &AStar)
        .unwrap();
    assert_eq!(basic.stop_reason(), Some(StopReason::Memory));
    assert_eq!(search.solve(&discs(9), &AStar).unwrap().cost(), Some(41));
}

#[test]
fn the_node_limit_covers_every_trial() {
    for limit in [100, 5_000, 20_000] {
        let sandbox = Sandbox::new();
        let report = sandbox
            .auto()
            .node_limit(limit)
            .solve(&discs(12), &AStar)
            .unwrap();
        assert_eq!(report.stop_reason(), Some(StopReason::Nodes));
        assert!(report.stats.expanded <= limit);
        assert_eq!(sandbox.notes(), "");
    }
}

#[test]
fn no_build_begins_that_the_time_limit_would_cut_off() {
    let sandbox = Sandbox::new();
    let search = sandbox.auto().time_limit(Duration::from_millis(300));
    let report = search.solve(&discs(16), &AStar).unwrap();
    assert_eq!(
        (report.stop_reason(), report.heuristic),
        (Some(StopReason::Time), Basic)
    );
}

#[test]
fn a_stop_while_tables_are_built_keeps_what_was_proved() {
    let stopped_by_building = |search: Search| {
        let cancel = Cancel::new();
        let search = search
            .cancel_with(&cancel)
            .on_note(move |_| cancel.cancel());
        let report = search.solve(&discs(10), &AStar).unwrap();
        assert_eq!(report.stop_reason(), Some(StopReason::Interrupted));
        report.lower_bound
    };
    let (puzzle, sandbox) = (discs(10), Sandbox::new());
    let start = puzzle.starts().into_iter().next().unwrap();
    let own = puzzle.heuristic().unwrap().estimate(&start);
    assert_eq!(stopped_by_building(sandbox.tables()), own);
    let searched = sandbox.auto().heuristic(Basic).node_limit(5_000);
    let proved = searched.solve(&puzzle, &AStar).unwrap().lower_bound;
    assert!(proved > own && (proved..=49).contains(&stopped_by_building(sandbox.auto())));
}

#[test]
fn nothing_is_built_for_a_blind_engine_or_a_plainly_unsolvable_board() {
    let sandbox = Sandbox::new();
    assert_eq!(
        sandbox.tables().solve(&discs(5), &Bfs).unwrap().cost(),
        Some(13)
    );
    let swapped = Tiles::new(&board(3, &[2, 1, 3, 4, 5, 6, 7, 8, 0])).unwrap();
    assert!(
        sandbox
            .tables()
            .solve(&swapped, &Ida)
            .unwrap()
            .is_unsolvable()
    );
    assert_eq!(sandbox.cache().list().unwrap(), []);
}

#[test]
fn asking_for_tables_of_a_puzzle_with_no_abstraction_is_refused() {
    let corners = Corners::new(&CornersConfig::new(["......"; 6])).unwrap();
    let result = Sandbox::new().tables().solve(&corners, &AStar);
    assert!(matches!(result, Err(Error::Unsupported(_))));
}

#[test]
fn an_engine_that_would_ignore_the_tables_is_not_given_them() {
    let sandbox = Sandbox::new();
    let hard = [0, 12, 9, 13, 15, 11, 10, 14, 3, 7, 2, 5, 4, 8, 6, 1];
    let tiles = Tiles::new(&board(4, &hard)).unwrap();
    let search = sandbox.auto().table_memory(1 << 16).node_limit(400_000);
    assert_eq!(search.solve(&tiles, &Bae).unwrap().heuristic, Basic);
    assert_eq!(sandbox.notes(), "");
    let insisting = search.clone().heuristic(Tables).node_limit(100);
    assert_eq!(insisting.solve(&tiles, &Bae).unwrap().heuristic, Basic);
    assert!(sandbox.notes().contains("not consistent"));
    assert_eq!(sandbox.cache().list().unwrap(), []);
    assert_eq!(search.solve(&tiles, &AStar).unwrap().heuristic, Tables);
}
