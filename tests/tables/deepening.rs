//! What iterative deepening counts.

use puzzle_search::engines::Iddfs;
use puzzle_search::puzzles::tiles::Tiles;
use puzzle_search::{Search, StopReason};

use crate::tables::support::{board, slides};

/// The textbook's depth-limited search, which never slides a tile straight back. It adds to the
/// expanded and the generated, and never finds the goal.
fn limited(tiles: &[u8], last: u8, limit: usize, counts: &mut (u64, u64)) {
    if limit > 0 {
        counts.0 += 1;
        for (next, tile) in slides(3, tiles).into_iter().filter(|it| it.1 != last) {
            counts.1 += 1;
            limited(&next, tile, limit - 1, counts);
        }
    }
}

#[test]
fn iddfs_counts_what_the_textbook_does() {
    let hardest = [8, 6, 7, 2, 5, 4, 3, 0, 1];
    let (tiles, mut counts) = (Tiles::new(&board(3, &hardest)).unwrap(), (0, 0));
    for limit in 0..=18 {
        limited(&hardest, 0, limit, &mut counts);
        let report = Search::new()
            .depth_limit(limit)
            .solve(&tiles, &Iddfs)
            .unwrap();
        assert_eq!((report.stats.expanded, report.stats.generated), counts);
        assert_eq!(report.stop_reason(), Some(StopReason::Depth));
        assert_eq!(report.lower_bound, limit as u64 + 1);
    }
}
