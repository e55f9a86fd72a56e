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

mod plugin;
mod rules;
mod towers;

use serde::Deserialize;

use crate::config::{InputError, Place};
use crate::puzzles::refuse;
use towers::{Layout, SparePegs};
pub use towers::{Towers, Transfer};

/// Some discs on some pegs. Pegs count from 1.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename = "Hanoi", deny_unknown_fields)]
#[non_exhaustive]
pub struct HanoiConfig {
    /// How many pegs there are, from 3 to 255.
    pub pegs: usize,
    /// How many discs there are, from 1 to 64.
    pub discs: usize,
    /// Each disc's peg at the start, smallest disc first. The default is the first peg.
    #[serde(default)]
    pub start: Option<Vec<usize>>,
    /// Each disc's peg in the goal, smallest disc first. The default is the last peg.
    #[serde(default)]
    pub goal: Option<Vec<usize>>,
}

impl HanoiConfig {
    /// Takes every disc from the first peg to the last.
    pub fn new(pegs: usize, discs: usize) -> Self {
        Self {
            pegs,
            discs,
            start: None,
            goal: None,
        }
    }

    /// Sets each disc's peg at the start, smallest disc first.
    #[must_use]
    pub fn start(mut self, pegs: impl IntoIterator<Item = usize>) -> Self {
        self.start = Some(pegs.into_iter().collect());
        self
    }

    /// Sets each disc's peg in the goal, smallest disc first.
    #[must_use]
    pub fn goal(mut self, pegs: impl IntoIterator<Item = usize>) -> Self {
        self.goal = Some(pegs.into_iter().collect());
        self
    }

    fn layout(&self) -> Result<Layout, InputError> {
        let counts = [("pegs", self.pegs, 3, 255), ("discs", self.discs, 1, 64)];
        for (field, count, least, most) in counts {
            if !(least..=most).contains(&count) {
                let cause = format!("the number of {field} is {count}");
                let mend = format!("use from {least} to {most} {field}");
                return refuse(field, &cause, &mend);
            }
        }
        Ok(Layout::new(self.pegs, self.discs))
    }

    /// The pegs that `field` lists, counted from 0.
    fn placing(&self, field: &str, pegs: &[usize]) -> Result<Vec<u8>, InputError> {
        let (count, discs) = (pegs.len(), self.discs);
        if count != discs {
            let cause = format!("`{field}` has length {count}, but `discs` is {discs}");
            return refuse(field, &cause, "list each disc's peg, smallest disc first");
        }
        if let Some(disc) = pegs.iter().position(|&peg| peg == 0 || peg > self.pegs) {
            let cause = format!("there is no peg {}", pegs[disc]);
            let mend = format!("pegs count from 1 to {}", self.pegs);
            return refuse(Place::field(field).index(disc), &cause, &mend);
        }
        Ok(pegs.iter().map(|peg| (peg - 1) as u8).collect())
    }
}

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
        let layout = config.layout()?;
        let Layout { pegs, discs, .. } = layout;
        let start = config.placing("start", config.start.as_ref().unwrap_or(&vec![1; discs]))?;
        let goal = config.placing("goal", config.goal.as_ref().unwrap_or(&vec![pegs; discs]))?;
        if layout.words() > WORDS {
            let cause = format!("{discs} discs on {pegs} pegs do not fit this state");
            return refuse("discs", &cause, "use `Hanoi::<8>::sized`");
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
