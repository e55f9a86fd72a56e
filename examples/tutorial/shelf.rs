//! The rules of the puzzle that `docs/writing-a-puzzle.md` builds.

use puzzle_search::*;

pub const PLACES: u8 = 10;

/// The place of each book. Book 0 belongs in place 0, and so on.
type Places = [u8; PLACES as usize];

const SORTED: Places = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9];

/// Sort the books on a shelf. A move reverses four neighbouring places.
pub struct Shelf {
    pub start: Places,
}

impl Puzzle for Shelf {
    type State = Places;
    /// The first of the four places.
    type Move = u8;

    fn starts(&self) -> impl IntoIterator<Item = Places> {
        [self.start]
    }

    fn successors(&self, places: &Places, mut visit: impl FnMut(u8, Places)) {
        for first in 0..=PLACES - 4 {
            let turn = |place: u8| match place.wrapping_sub(first) {
                offset @ 0..4 => first + 3 - offset,
                _ => place,
            };
            visit(first, places.map(turn));
        }
    }

    fn is_goal(&self, places: &Places) -> bool {
        *places == SORTED
    }

    fn heuristic(&self) -> Option<impl Heuristic<Places>> {
        offer::consistent_heuristic(self, |places| {
            let distances = (0..).zip(places).map(|(home, at)| at.abs_diff(home));
            // A move carries its four books 3 + 1 + 1 + 3 places in all.
            distances.sum::<u8>().div_ceil(8)
        })
    }

    fn is_reversible(&self) -> bool {
        true
    }

    fn backward(&self) -> Option<impl Backward<Places>> {
        Some(Reversed::new(self, [SORTED]))
    }

    fn ranking(&self) -> Option<impl Ranking<Places>> {
        ranking::Permutations::new(PLACES.into(), SORTED.len())
    }

    fn abstraction(&self) -> Option<impl Abstraction<Places>> {
        offer::abstraction(self, [SORTED], |places| {
            let mut watched = *places;
            watched[6..].fill(PLACES); // off the shelf, where no move reaches
            watched
        })
    }

    fn features(&self) -> Option<impl Features<Places>> {
        Some(|places: &Places| {
            let misplaced = (0..).zip(places).find(|&(home, at)| *at != home);
            let (home, &at) = misplaced.unwrap_or((PLACES, &PLACES));
            [PLACES - home, at.abs_diff(home)].map(u32::from)
        })
    }
}

#[test]
fn the_shelf_keeps_its_promises() {
    let start = [9, 4, 7, 0, 8, 2, 5, 1, 6, 3];
    let report = analysis::check::check(&Shelf { start });
    assert!(report.passed(), "{report}");
}
