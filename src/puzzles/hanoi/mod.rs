//! The Towers of Hanoi, with any number of pegs, start and goal.
//!
//! The discs on a peg can stand in only one order, so a state is just each disc's peg. With four
//! pegs that is two bits a disc, and the state is its own rank.
//!
//! ```
//! use puzzle_search::puzzles::hanoi::{Hanoi, HanoiConfig};
//!
//! let hanoi = Hanoi::new(&HanoiConfig::new(4, 6))?;
//! assert_eq!(puzzle_search::solve(&hanoi)?.cost(), Some(17));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod config;
mod groups;
mod plugin;
mod presentation;
mod rules;
mod spare_pegs;
mod towers;

use crate::config::InputError;
pub use config::HanoiConfig;
use spare_pegs::SparePegs;
use towers::Layout;
pub use towers::{Towers, Transfer};

/// A Hanoi puzzle whose states take `WORDS` words.
///
/// One word holds 32 discs on up to 4 pegs, 21 on up to 8, or 16 on up to 16. Eight words hold
/// any puzzle.
#[derive(Clone, Debug)]
pub struct Hanoi<const WORDS: usize = 1> {
    layout: Layout,
    start: Towers<WORDS>,
    goal: Towers<WORDS>,
    spare_pegs: Option<SparePegs>,
}

impl Hanoi {
    /// Builds a puzzle whose state is one word.
    ///
    /// # Errors
    ///
    /// As for [`sized`](Self::sized).
    pub fn new(config: &HanoiConfig) -> Result<Self, InputError> {
        Self::sized(config)
    }
}

impl<const WORDS: usize> Hanoi<WORDS> {
    /// Builds a puzzle with a state of this width.
    ///
    /// # Errors
    ///
    /// Fails if there are too few or too many pegs or discs, if the start or the goal does not
    /// give each disc a peg, or if the discs do not fit.
    pub fn sized(config: &HanoiConfig) -> Result<Self, InputError> {
        let (layout, start, goal) = config.read()?;
        if layout.words() > WORDS {
            let (discs, pegs) = (layout.discs, layout.pegs);
            let cause = format!("{discs} discs on {pegs} pegs do not fit this state");
            return Err(InputError::new(cause)
                .at("discs")
                .help("use `Hanoi::<8>::sized`"));
        }
        Ok(Self {
            spare_pegs: SparePegs::new(layout, &[&start[..], &goal].concat()),
            start: layout.towers(start),
            goal: layout.towers(goal),
            layout,
        })
    }

    /// The peg of each disc in `towers`, smallest disc first. Pegs count from 1.
    pub fn pegs(&self, towers: &Towers<WORDS>) -> Vec<usize> {
        let pegs = self.layout.pegs_of(towers);
        pegs.map(|peg| usize::from(peg) + 1).collect()
    }
}
