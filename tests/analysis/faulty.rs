//! A sliding-tile puzzle with every capability, any one of which can be broken on purpose.

use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicU32, Ordering};

use puzzle_search::abstraction::{Pattern, Plan};
use puzzle_search::ranking::Permutations;
use puzzle_search::{
    Abstraction, Backward, Cost, Heuristic, Packing, Puzzle, Ranking, Reversed, Symmetry, offer,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    None,
    StartsPanic,
    SuccessorsVary,
    SuccessorsPanic,
    HashSeesLastMove,
    HeuristicCountsBlank,
    HeuristicJumps,
    FromStartDoubled,
    FromStartJumps,
    LiveDeadEnd,
    CalledUnsolvable,
    PruningTooKeen,
    PruningInvents,
    PathPruningTooKeen,
    OneWayMove,
    PredecessorMissing,
    PredecessorInvented,
    WrongGoalListed,
    GoalNotListed,
    RanksCollide,
    RankOutOfRange,
    UnrankWrong,
    UnrankPanics,
    SizePanics,
    PackedLenPanics,
    PackingLossy,
    PackingSeesLastMove,
    TablesChargeTwice,
    LookUpStrays,
    MirrorLeavesBlank,
}

/// The tile in each cell. Equality ignores the cell of the blank, and the tile that moved last.
#[derive(Clone, Copy, Debug, Eq)]
pub struct Board<const N: usize> {
    pub tiles: [u8; N],
    blank: u8,
    last: u8,
    hashes_last: bool,
}

impl<const N: usize> PartialEq for Board<N> {
    fn eq(&self, other: &Self) -> bool {
        self.tiles == other.tiles
    }
}

impl<const N: usize> Hash for Board<N> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.tiles, self.hashes_last.then_some(self.last)).hash(hasher);
    }
}

/// `N` cells in rows of `width`. The goal is 0, 1, 2…, with 0 for the blank.
pub struct Tiles<const N: usize> {
    fault: Fault,
    width: usize,
    start: [u8; N],
    orders: Permutations,
    calls: AtomicU32,
}

/// 360 states.
pub fn small(fault: Fault) -> Tiles<6> {
    Tiles::new(fault, 3, [3, 4, 5, 0, 1, 2])
}

/// Ten million million states.
pub fn large(fault: Fault) -> Tiles<16> {
    let start = [14, 13, 15, 7, 11, 12, 9, 5, 6, 0, 2, 1, 4, 8, 10, 3];
    Tiles::new(fault, 4, start)
}

impl<const N: usize> Tiles<N> {
    fn new(fault: Fault, width: usize, start: [u8; N]) -> Self {
        Self {
            fault,
            width,
            start,
            orders: Permutations::new(N, N).unwrap(),
            calls: AtomicU32::new(0),
        }
    }

    fn board(&self, tiles: [u8; N]) -> Board<N> {
        Board {
            tiles,
            blank: cell_of(&tiles, 0) as u8,
            last: 0,
            hashes_last: self.fault == Fault::HashSeesLastMove,
        }
    }

    fn goal() -> [u8; N] {
        std::array::from_fn(|cell| cell as u8)
    }

    fn apart(&self, a: usize, b: usize) -> usize {
        (a / self.width).abs_diff(b / self.width) + (a % self.width).abs_diff(b % self.width)
    }

    fn manhattan(&self, from: &[u8; N], to: &[u8; N], first_tile: u8) -> Cost {
        let distance = |tile| self.apart(cell_of(from, tile), cell_of(to, tile)) as Cost;
        (first_tile..N as u8).map(distance).sum()
    }

    fn slides(&self, board: &Board<N>, mut visit: impl FnMut(u8, Board<N>)) {
        let blank = usize::from(board.blank);
        for cell in (0..N).filter(|&cell| self.apart(cell, blank) == 1) {
            let mut next = *board;
            next.tiles.swap(cell, blank);
            next.blank = cell as u8;
            next.last = board.tiles[cell];
            visit(next.last, next);
        }
    }

    /// Whether the move into `next` is the one that a one-way board forbids.
    fn is_barred(&self, played: u8, next: &Board<N>) -> bool {
        self.fault == Fault::OneWayMove && played == 2 && next.tiles[..2] == [0, 2]
    }
}

fn cell_of(tiles: &[u8], tile: u8) -> usize {
    tiles.iter().position(|&other| other == tile).unwrap()
}

impl<const N: usize> Puzzle for Tiles<N> {
    type State = Board<N>;
    type Move = u8;

    fn starts(&self) -> impl IntoIterator<Item = Board<N>> {
        assert!(self.fault != Fault::StartsPanic, "no start was given");
        [self.board(self.start)]
    }

    fn successors(&self, board: &Board<N>, mut visit: impl FnMut(u8, Board<N>)) {
        assert!(
            self.fault != Fault::SuccessorsPanic || board.tiles[0] != 1,
            "tile 1 is stuck"
        );
        self.slides(board, |played, next| {
            let forgotten = self.fault == Fault::SuccessorsVary
                && self.calls.fetch_add(1, Ordering::Relaxed) % 101 == 100;
            if !forgotten && !self.is_barred(played, &next) {
                visit(played, next);
            }
        });
    }

    fn is_goal(&self, board: &Board<N>) -> bool {
        board.tiles == Self::goal()
    }

    fn is_dead_end(&self, board: &Board<N>) -> bool {
        self.fault == Fault::LiveDeadEnd && board.tiles[..2] == [2, 1]
    }

    fn why_unsolvable(&self) -> Option<String> {
        (self.fault == Fault::CalledUnsolvable).then(|| "the parity is odd".to_owned())
    }

    fn successors_after(&self, board: &Board<N>, &last: &u8, mut visit: impl FnMut(u8, Board<N>)) {
        self.successors(board, |played, next| match self.fault {
            // Treats moves as if they commuted.
            Fault::PruningTooKeen if played < last => {}
            Fault::PruningInvents if played == last => visit(played, *board),
            _ if played == last => {}
            _ => visit(played, next),
        });
    }

    fn successors_on_path(&self, board: &Board<N>, last: &u8, mut visit: impl FnMut(u8, Board<N>)) {
        self.successors_after(board, last, |played, next| {
            if self.fault != Fault::PathPruningTooKeen || played > *last {
                visit(played, next);
            }
        });
    }

    fn is_reversible(&self) -> bool {
        true
    }

    fn heuristic(&self) -> Option<impl Heuristic<Board<N>>> {
        offer::consistent_heuristic(self, |board| match self.fault {
            Fault::HeuristicCountsBlank => self.manhattan(&board.tiles, &Self::goal(), 0),
            Fault::HeuristicJumps if board.tiles[0] == 0 => 0,
            _ => self.manhattan(&board.tiles, &Self::goal(), 1),
        })
    }

    fn heuristic_from_start(&self) -> Option<impl Heuristic<Board<N>>> {
        offer::consistent_heuristic(self, |board| {
            let distance = self.manhattan(&self.start, &board.tiles, 1);
            match self.fault {
                Fault::FromStartDoubled => 2 * distance,
                Fault::FromStartJumps if board.tiles[0] == 0 => 0,
                _ => distance,
            }
        })
    }

    fn backward(&self) -> Option<impl Backward<Board<N>>> {
        Some(self)
    }

    fn ranking(&self) -> Option<impl Ranking<Board<N>>> {
        Some(self)
    }

    fn packing(&self) -> Option<impl Packing<Board<N>>> {
        Some(self)
    }

    /// A board and its mirror image have the same moves, though not the same goal.
    fn symmetry_for_exploring(&self) -> Option<impl Symmetry<Board<N>>> {
        let mirror = offer::representative(self, |board| {
            let mut image = board.tiles;
            image.chunks_mut(self.width).for_each(<[u8]>::reverse);
            let tiles = image.min(board.tiles);
            match self.fault {
                Fault::MirrorLeavesBlank => Board { tiles, ..*board },
                _ => self.board(tiles),
            }
        });
        // Only the small board reaches its mirror images.
        mirror.filter(|_| N == 6 && matches!(self.fault, Fault::None | Fault::MirrorLeavesBlank))
    }

    fn abstraction(&self) -> Option<impl Abstraction<Board<N>>> {
        let (fault, width) = (self.fault, self.width);
        Some(move |plan: &mut Plan<Board<N>>| {
            let rows = plan.table(Pattern::new("rows", (), Ladder));
            plan.sum(move |board, sum| {
                // Tiles 1 and 2 belong in the top row.
                let row = |tile| (cell_of(&board.tiles, tile) / width) as u64;
                sum.add(rows, row(1));
                match fault {
                    Fault::TablesChargeTwice => sum.add(rows, row(1)),
                    Fault::LookUpStrays => sum.add(rows, 4 * row(2)),
                    _ => sum.add(rows, row(2)),
                }
            });
        })
    }
}

/// The row of one tile, out of four.
struct Ladder;

impl Puzzle for Ladder {
    type State = [u8; 1];
    type Move = u8;

    fn starts(&self) -> impl IntoIterator<Item = [u8; 1]> {
        [[0]]
    }

    fn successors(&self, &[row]: &[u8; 1], mut visit: impl FnMut(u8, [u8; 1])) {
        let nearby = (0..4_u8).filter(|next| next.abs_diff(row) == 1);
        nearby.for_each(|next| visit(next, [next]));
    }

    fn is_goal(&self, row: &[u8; 1]) -> bool {
        *row == [0]
    }

    fn backward(&self) -> Option<impl Backward<[u8; 1]>> {
        Some(Reversed::new(self, [[0]]))
    }

    fn ranking(&self) -> Option<impl Ranking<[u8; 1]>> {
        Some([0..=3])
    }
}

impl<const N: usize> Backward<Board<N>> for Tiles<N> {
    fn goals(&self) -> impl IntoIterator<Item = Board<N>> {
        let listed = match self.fault {
            Fault::WrongGoalListed => vec![Self::goal(), self.start],
            Fault::GoalNotListed => vec![],
            _ => vec![Self::goal()],
        };
        listed.into_iter().map(|tiles| self.board(tiles))
    }

    fn predecessors(&self, board: &Board<N>, mut visit: impl FnMut(Board<N>)) {
        if self.fault == Fault::PredecessorInvented && board.tiles[0] == 1 {
            visit(*board);
        }
        self.slides(board, |played, earlier| {
            let missing = self.fault == Fault::PredecessorMissing && played == 4;
            if !missing && !self.is_barred(played, board) {
                visit(earlier);
            }
        });
    }
}

impl<const N: usize> Ranking<Board<N>> for Tiles<N> {
    fn size(&self) -> u64 {
        match self.fault {
            Fault::SizePanics => panic!("too many to count"),
            Fault::RankOutOfRange => self.orders.count() / 2,
            _ => self.orders.count(),
        }
    }

    fn rank(&self, board: &Board<N>) -> u64 {
        let rank = self.orders.rank(&board.tiles);
        match self.fault {
            Fault::RanksCollide if board.tiles[0] == 1 => self.orders.rank(&self.start),
            _ => rank,
        }
    }

    fn unrank(&self, rank: u64) -> Board<N> {
        let mut tiles: [u8; N] = self.orders.unrank(rank);
        match self.fault {
            Fault::UnrankWrong if tiles[0] == 1 => tiles.swap(1, 2),
            Fault::UnrankPanics if tiles[0] == 1 => panic!("no such rank"),
            _ => {}
        }
        self.board(tiles)
    }
}

impl<const N: usize> Packing<Board<N>> for Tiles<N> {
    fn packed_len(&self) -> usize {
        assert!(self.fault != Fault::PackedLenPanics, "too long to pack");
        N + 1
    }

    fn pack(&self, board: &Board<N>, bytes: &mut [u8]) {
        bytes[..N].copy_from_slice(&board.tiles);
        match self.fault {
            Fault::PackingLossy => bytes[0] &= 3,
            Fault::PackingSeesLastMove => bytes[N] = board.last,
            _ => {}
        }
    }

    fn unpack(&self, bytes: &[u8]) -> Board<N> {
        self.board(bytes[..N].try_into().unwrap())
    }
}
