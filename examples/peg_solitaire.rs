//! Counts the 187,636,299 positions of English peg solitaire, by visiting the 23,475,688 that differ
//! up to the board's eight symmetries.
//!
//! ```text
//! cargo run --release --example peg_solitaire [-- WORK_DIR]
//! ```
//!
//! With a folder it searches on disk. Stop it at any time then, and the same command goes on from
//! the last finished layer.

use std::process::ExitCode;

use puzzle_search::engines::{Bfs, DiskBfs};
use puzzle_search::{CountingAllocator, Images, Packing, Puzzle, Search, Symmetry, SymmetryChoice};

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

/// A bit for each peg. A row takes eight bits, so that no jump wraps round the edge.
type Pegs = u64;

const HOLES: Pegs = 0x1c_1c_7f_7f_7f_1c_1c;
const CENTRE: Pegs = 1 << 27;

/// The cross of 33 holes, full but for the centre, where the last peg must end.
pub struct PegSolitaire;

impl Puzzle for PegSolitaire {
    type State = Pegs;
    /// The three holes that a jump changes.
    type Move = Pegs;

    fn starts(&self) -> impl IntoIterator<Item = Pegs> {
        [HOLES & !CENTRE]
    }

    fn successors(&self, &pegs: &Pegs, mut visit: impl FnMut(Pegs, Pegs)) {
        let empty = HOLES & !pegs;
        for step in [1, 8] {
            // The first of three holes in a line, with a peg in the middle and at just one end.
            let one_end = pegs & empty >> (2 * step) | empty & pegs >> (2 * step);
            let mut lines = one_end & pegs >> step;
            while lines != 0 {
                let jump = (1 | 1 << step | 1 << (2 * step)) << lines.trailing_zeros();
                visit(jump, pegs ^ jump);
                lines &= lines - 1;
            }
        }
    }

    fn is_goal(&self, &pegs: &Pegs) -> bool {
        pegs == CENTRE
    }

    fn packing(&self) -> Option<impl Packing<Pegs>> {
        Some(HolesOnly)
    }

    /// Lets a search on disk go on without checking what it stored. Raise it if the rules change.
    fn rules_id(&self) -> Option<String> {
        Some("english peg solitaire 1".into())
    }

    /// Every jump takes a peg.
    fn is_one_way(&self) -> bool {
        true
    }

    fn symmetry(&self) -> Option<impl Symmetry<Pegs>> {
        Some(Images(|&pegs: &Pegs| {
            let upside_down = |pegs: Pegs| pegs.swap_bytes() >> 8;
            let half_turn = |pegs: Pegs| pegs.reverse_bits() >> 9;
            let [a, b] = [pegs, transposed(pegs)];
            [a, b, half_turn(a), half_turn(b)]
                .into_iter()
                .flat_map(move |it| [it, upside_down(it)])
        }))
    }
}

/// Swaps rows with columns, by swapping ever larger blocks across the diagonal.
fn transposed(mut pegs: Pegs) -> Pegs {
    for (block, by) in [
        (0x00aa_00aa_00aa_00aa, 7),
        (0x0000_cccc_0000_cccc, 14),
        (0xf0f0_f0f0, 28),
    ] {
        let differing = (pegs ^ pegs >> by) & block;
        pegs ^= differing | differing << by;
    }
    pegs
}

/// One bit a hole. States that lie close together as numbers compress best.
struct HolesOnly;

impl HolesOnly {
    /// The holes of each row, and how many bits below and beside them are not holes.
    const ROWS: [(Pegs, u32); 7] = [
        (0x1c, 2),
        (0x1c << 8, 7),
        (0x7f << 16, 10),
        (0x7f << 24, 11),
        (0x7f << 32, 12),
        (0x1c << 40, 15),
        (0x1c << 48, 20),
    ];
}

impl Packing<Pegs> for HolesOnly {
    fn packed_len(&self) -> usize {
        5
    }

    fn pack(&self, pegs: &Pegs, bytes: &mut [u8]) {
        let rows = Self::ROWS.map(|(row, skipped)| (pegs & row) >> skipped);
        bytes.copy_from_slice(&rows.iter().sum::<u64>().to_le_bytes()[..5]);
    }

    fn unpack(&self, bytes: &[u8]) -> Pegs {
        let mut word = [0; 8];
        word[..5].copy_from_slice(bytes);
        let bits = u64::from_le_bytes(word);
        Self::ROWS
            .iter()
            .map(|(row, skipped)| bits << skipped & row)
            .sum()
    }
}

fn main() -> ExitCode {
    let search = Search::new()
        .symmetry(SymmetryChoice::On)
        .memory_limit(256 << 20)
        .on_note(|note| eprintln!("{note}"));
    let explored = match std::env::args_os().nth(1) {
        Some(folder) => search.explore(&PegSolitaire, &DiskBfs::new().work_dir(folder)),
        None => search.explore(&PegSolitaire, &Bfs),
    };
    match explored {
        Ok(found) => {
            for (jumps, positions) in found.depths.iter().enumerate() {
                println!("{jumps:>2} jumps: {positions:>10}");
            }
            if let Some(reason) = found.stopped {
                eprintln!("stopped: {reason}");
                return ExitCode::from(3);
            }
            println!(
                "{} positions, {} up to symmetry, in {:.1?}",
                found.states(),
                found.classes.unwrap_or(0),
                found.stats.elapsed
            );
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(4)
        }
    }
}
