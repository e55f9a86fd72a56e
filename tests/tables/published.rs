//! Sliding tiles against published answers, which are read from the folder in `PUZZLE_DATA`.

use puzzle_search::engines::{Bfs, Ida};
use puzzle_search::puzzles::tiles::{Tiles, TilesConfig};
use puzzle_search::{HeuristicChoice, Search, Stats, plugin};

use crate::data::data;
use crate::tables::support::{Sandbox, board};

fn assert_depth_counts(height: usize, width: usize) -> Stats {
    let (table, name) = (
        data("depth-counts.tsv"),
        format!("sliding-{height}x{width}-corner"),
    );
    let row = table.lines().find(|line| line.starts_with(&name)).unwrap();
    let counts = row.rsplit('\t').next().unwrap().split(' ');
    let counts: Vec<u64> = counts.map(|count| count.parse().unwrap()).collect();
    let start: Vec<_> = (0..(width * height) as u8).collect();
    let tiles = Tiles::new(&board(width, &start)).unwrap();
    let exploration = Search::new().explore(&tiles, &Bfs).unwrap();
    assert_eq!(exploration.depths, counts);
    exploration.stats
}

/// Solves the boards with these numbers, read as a user's list would be, and returns the mean
/// nodes generated.
fn assert_korf_lengths(search: &Search, numbers: &[usize]) -> u64 {
    let table = data("korf100.tsv");
    let rows = table.lines().map(|line| line.rsplit_once('\t').unwrap());
    let (list, lengths): (Vec<_>, Vec<_>) = rows.unzip();
    let boards = plugin::load::<TilesConfig>(list.join("\n").as_bytes()).unwrap();
    assert_eq!(boards.len(), 100);
    let generated = numbers.iter().map(|&number| {
        let tiles = Tiles::new(&boards[number - 1].config).unwrap();
        let report = search.solve(&tiles, &Ida).unwrap();
        assert_eq!(
            report.cost(),
            lengths[number].parse().ok(),
            "board {number}"
        );
        assert!(report.is_optimal());
        report.stats.generated
    });
    generated.sum::<u64>() / numbers.len() as u64
}

fn all_boards() -> Vec<usize> {
    (1..=100).collect()
}

#[test]
#[ignore = "needs PUZZLE_DATA"]
fn the_3x3_and_2x5_puzzles_have_the_published_depth_counts() {
    assert_depth_counts(3, 3);
    assert_depth_counts(2, 5);
}

#[test]
#[ignore = "needs PUZZLE_DATA and a release build"]
fn long_the_3x4_puzzle_has_the_published_depth_counts_within_400_mib() {
    assert!(assert_depth_counts(3, 4).peak_bytes < 400 << 20);
}

#[test]
#[ignore = "needs PUZZLE_DATA"]
fn manhattan_distance_gives_korfs_lengths_for_his_easiest_boards() {
    let search = Search::new().heuristic(HeuristicChoice::Basic);
    assert_korf_lengths(&search, &[9, 12, 19, 30, 31, 42, 47, 48, 55, 79, 85, 94]);
}

#[test]
#[ignore = "needs PUZZLE_DATA and a release build"]
fn long_manhattan_distance_gives_all_of_korfs_lengths() {
    assert_korf_lengths(
        &Search::new().heuristic(HeuristicChoice::Basic),
        &all_boards(),
    );
}

#[test]
#[ignore = "needs PUZZLE_DATA"]
fn default_tables_give_all_of_korfs_lengths_in_700_000_nodes_a_board() {
    let sandbox = Sandbox::new();
    let mean = assert_korf_lengths(&sandbox.tables().threads(1), &all_boards());
    assert!(mean <= 700_000, "{mean}");
    let tables = sandbox.cache().list().unwrap();
    assert!(tables.iter().map(|table| table.bytes).sum::<u64>() <= 64 << 20);
}
