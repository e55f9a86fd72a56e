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
mod presentation;
mod spare_pegs;
mod towers;

use crate::abstraction::Plan;
use crate::config::InputError;
use crate::packing::{LowBytes, Mapped};
use crate::puzzles::listed;
use crate::{
    Abstraction, Backward, Cost, Heuristic, Packing, Puzzle, Ranking, Reversed, Symmetry, offer,
};
pub use config::HanoiConfig;
use spare_pegs::SparePegs;
use towers::{Layout, Pegs, on_any_pegs, on_four_pegs};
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

impl<const WORDS: usize> Puzzle for Hanoi<WORDS> {
    type State = Towers<WORDS>;
    type Move = Transfer;

    fn starts(&self) -> impl IntoIterator<Item = Self::State> {
        [self.start]
    }

    #[inline(always)]
    fn successors(&self, towers: &Self::State, visit: impl FnMut(Transfer, Self::State)) {
        if WORDS == 1 && self.layout.pegs == 4 {
            on_four_pegs(&self.layout, *towers, visit);
        } else {
            on_any_pegs(&self.layout, *towers, visit);
        }
    }

    #[inline(always)]
    fn successors_after(
        &self,
        towers: &Self::State,
        last: &Transfer,
        mut visit: impl FnMut(Transfer, Self::State),
    ) {
        // One move does whatever two moves of the same disc do.
        self.successors(towers, |played, next| {
            if played.from() != last.to() {
                visit(played, next);
            }
        });
    }

    #[inline(always)]
    fn is_goal(&self, towers: &Self::State) -> bool {
        *towers == self.goal
    }

    fn is_reversible(&self) -> bool {
        true
    }

    fn heuristic(&self) -> Option<impl Heuristic<Self::State>> {
        offer::consistent_heuristic(self, |it| moves_between(&self.layout, it, &self.goal))
    }

    fn heuristic_from_start(&self) -> Option<impl Heuristic<Self::State>> {
        offer::consistent_heuristic(self, |it| moves_between(&self.layout, it, &self.start))
    }

    fn backward(&self) -> Option<impl Backward<Self::State>> {
        Some(Reversed::new(self, [self.goal]))
    }

    fn ranking(&self) -> Option<impl Ranking<Self::State>> {
        self.layout.states().map(|_| self.layout)
    }

    fn packing(&self) -> Option<impl Packing<Self::State>> {
        let discs = LowBytes::for_bits(self.layout.bits_in_use());
        Some(Mapped::new(discs, |it: &Self::State| it.0, Towers))
    }

    fn rules_id(&self) -> Option<String> {
        let [start, goal] = [self.start, self.goal].map(|towers| listed(self.pegs(&towers)));
        let pegs = self.layout.pegs;
        Some(format!("hanoi 1 pegs {pegs} start {start} goal {goal}"))
    }

    fn symmetry(&self) -> Option<impl Symmetry<Self::State>> {
        self.spare_pegs.as_ref()
    }

    fn abstraction(&self) -> Option<impl Abstraction<Self::State>> {
        Some(|plan: &mut Plan<Self::State>| groups::plan(self, plan))
    }
}

/// The basic heuristic: how often each disc must move at least.
///
/// A disc off its peg moves once. A disc on its peg moves twice if a larger one has to leave that
/// peg or come to it. This is weak, as it must be without tables: real solutions are exponential.
#[inline]
fn moves_between<const WORDS: usize>(
    layout: &Layout,
    towers: &Towers<WORDS>,
    target: &Towers<WORDS>,
) -> Cost {
    let mut disturbed = Pegs::EMPTY;
    let mut moves = 0;
    for disc in (0..layout.discs).rev() {
        let peg = usize::from(layout.peg(towers, disc));
        let home = usize::from(layout.peg(target, disc));
        if peg != home {
            moves += 1;
            disturbed.insert(peg);
            disturbed.insert(home);
        } else if disturbed.contains(peg) {
            moves += 2;
        }
    }
    moves
}
