//! The first half of `docs/writing-a-puzzle.md`: one puzzle, solved by three engines.

#[path = "tutorial/shelf.rs"]
mod shelf;

use puzzle_search::Search;
use puzzle_search::engines::{AStar, Bfs, Bidirectional, DynEngine};

fn main() {
    let start = [9, 4, 7, 0, 8, 2, 5, 1, 6, 3];
    let shelf = shelf::Shelf { start };
    let search = Search::new().threads(1);
    let engines: [&dyn DynEngine<_>; 3] = [&Bfs, &AStar, &Bidirectional];
    for engine in engines {
        match search.solve(&shelf, engine) {
            Ok(report) => println!(
                "{}: cost {:?}, {} expanded, {} KiB",
                report.engine,
                report.cost(),
                report.stats.expanded,
                report.stats.peak_bytes / 1024,
            ),
            Err(error) => println!("{error}"),
        }
    }
}
