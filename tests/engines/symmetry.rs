//! The symmetries of the shipped puzzles, against counts by Burnside's lemma.

use puzzle_search::engines::Bfs;
use puzzle_search::puzzles::corners::{Corners, CornersConfig};
use puzzle_search::puzzles::hanoi::{Hanoi, HanoiConfig};
use puzzle_search::{Search, StopReason, SymmetryChoice};

#[test]
fn corners_has_a_mirror_image_only_where_the_board_has_one() {
    let classes = |rows: [&str; 4]| {
        let corners = Corners::new(&CornersConfig::new(rows)).unwrap();
        let found = Search::new()
            .symmetry(SymmetryChoice::On)
            .explore(&corners, &Bfs)
            .ok()?;
        Some((found.states(), found.classes?))
    };
    // Of 16 choose 4 sets of squares, 1 + 6 * 6 + 15 are their own mirror image.
    assert_eq!(classes(["...."; 4]), Some((1820, (1820 + 52) / 2)));
    assert_eq!(classes(["...s", "....", "....", "...."]), None);
}

#[test]
fn the_spare_pegs_of_hanoi_change_places() {
    let explore = |config: HanoiConfig| {
        let search = Search::new().symmetry(SymmetryChoice::On);
        let found = search.explore(&Hanoi::new(&config).unwrap(), &Bfs).ok()?;
        Some((found.states(), found.classes?))
    };
    // By Burnside's lemma: a swap of two pegs keeps the states that use neither.
    assert_eq!(
        explore(HanoiConfig::new(4, 6)),
        Some((4096, (4096 + 64) / 2))
    );
    assert_eq!(
        explore(HanoiConfig::new(5, 5)),
        Some((3125, (3125 + 3 * 243 + 2 * 32) / 6))
    );
    assert_eq!(explore(HanoiConfig::new(3, 4)), None);
    assert_eq!(explore(HanoiConfig::new(4, 2).start([1, 2])), None);
}

#[test]
fn a_count_too_large_for_its_type_stops_the_exploration() {
    let hanoi = Hanoi::<8>::sized(&HanoiConfig::new(255, 10)).unwrap();
    let found = Search::new()
        .symmetry(SymmetryChoice::On)
        .explore(&hanoi, &Bfs)
        .unwrap();
    assert_eq!(
        (&found.depths[..2], found.stopped),
        (&[1, 254][..], Some(StopReason::Incomplete))
    );
}
