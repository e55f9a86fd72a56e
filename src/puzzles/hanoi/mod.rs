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

mod rules;
mod towers;

use serde::Deserialize;

use crate::config::{InputError, Place};
use crate::plugin::{
    Cell, Colour, Configs, Ground, Host, Picture, Piece, Plugin, Presentation, Shape,
};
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
            start: Towers::new(&layout, start),
            goal: Towers::new(&layout, goal),
            layout,
        })
    }

    /// The peg of each disc in `towers`, smallest disc first. Pegs count from 1.
    pub fn pegs(&self, towers: &Towers<WORDS>) -> Vec<usize> {
        let peg = |disc| usize::from(towers.peg(&self.layout, disc)) + 1;
        (0..self.layout.discs).map(peg).collect()
    }

    /// The discs on each peg, from the bottom up. Discs count from 1, the smallest.
    fn stacks(&self, towers: &Towers<WORDS>) -> Vec<Vec<usize>> {
        let mut stacks = vec![Vec::new(); self.layout.pegs];
        for (disc, peg) in self.pegs(towers).into_iter().enumerate().rev() {
            stacks[peg - 1].push(disc + 1);
        }
        stacks
    }
}

impl Plugin for HanoiConfig {
    const NAME: &'static str = "hanoi";
    const SUMMARY: &'static str = "The Towers of Hanoi, on three pegs or more";
    const EXAMPLE: &'static str = include_str!("../../../puzzles/hanoi/reve.ron");

    fn build<H: Host>(self, host: H) -> Result<H::Output, InputError> {
        Ok(match self.layout()?.words() {
            1 => host.accept(Hanoi::<1>::sized(&self)?),
            _ => host.accept(Hanoi::<8>::sized(&self)?),
        })
    }
}

/// Past this many columns, a picture draws each disc as one numbered square.
const WIDEST_PICTURE: usize = 80;

impl<const WORDS: usize> Presentation for Hanoi<WORDS> {
    fn draw(&self, towers: &Towers<WORDS>) -> String {
        let digits = self.layout.pegs.to_string().len();
        let line = |(stack, peg): (Vec<usize>, usize)| {
            let discs = String::from_iter(stack.iter().map(|disc| format!(" {disc}")));
            format!("{peg:>digits$} |{discs}")
        };
        Vec::from_iter(self.stacks(towers).into_iter().zip(1..).map(line)).join("\n")
    }

    fn configs(&self) -> Configs<'_, Self> {
        let (pegs, discs) = (self.layout.pegs, self.layout.discs);
        Configs::new(move |start| {
            let (start, goal) = (self.pegs(start), self.pegs(&self.goal));
            format!("Hanoi(pegs: {pegs}, discs: {discs}, start: {start:?}, goal: {goal:?})")
        })
    }

    fn picture(&self, towers: &Towers<WORDS>) -> Option<Picture> {
        let (pegs, discs) = (self.layout.pegs, self.layout.discs);
        let to_scale = pegs * 2 * discs <= WIDEST_PICTURE;
        let reach = |disc: usize| if to_scale { disc - 1 } else { 0 };
        let pitch = 2 * reach(discs) + 2;
        let stacks = self.stacks(towers);
        let tile = |disc: usize| {
            let colour = Colour::Series(disc as u32 - 1);
            Piece::new(Shape::Tile).group(disc as u32).colour(colour)
        };
        let cell = |row, column: usize| {
            let Some(level) = discs.checked_sub(row) else {
                return Cell::new(Ground::Wall);
            };
            let off_centre = (column % pitch).abs_diff(reach(discs));
            let disc = stacks[column / pitch].get(level).copied();
            let disc = disc.filter(|&disc| off_centre <= reach(disc));
            match off_centre {
                0 => Cell::new(Ground::Post).with(disc.map(|disc| tile(disc).label(disc))),
                _ => Cell::new(Ground::Outside).with(disc.map(tile)),
            }
        };
        Some(Picture::from_fn(pegs * pitch - 1, discs + 2, cell))
    }
}
