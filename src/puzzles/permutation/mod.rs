//! Puzzles defined by data alone: labels on positions, and moves that rearrange them.
//!
//! The moves generate a group, and what a specialist would work out by hand is read off it: which
//! positions travel together as one piece, which sequences of moves are never needed, whether the
//! goal can be reached at all, its symmetries, a number for each state, the tables to build, and
//! the stages in which to solve it.
//!
//! ```
//! use puzzle_search::puzzles::permutation::{Permutation, PermutationConfig};
//!
//! let pancakes = PermutationConfig::new([2, 0, 3, 1])
//!     .with_move("flip2", [[0, 1]])
//!     .with_move("flip3", [[0, 2]])
//!     .with_move("flip4", [[0, 3], [1, 2]]);
//! let report = puzzle_search::solve(&Permutation::new(&pancakes)?)?;
//! assert_eq!(report.cost(), Some(4));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod automorphisms;
mod chain;
mod config;
mod definition;
mod drawing;
mod facelets;
mod label;
mod mapping;
mod notation;
mod pieces;
mod presentation;
mod pruning;
mod ranks;
mod rules;
mod stages;
mod state;
mod symmetries;
mod tables;
mod triples;
mod tws;
mod words;

use std::fmt;
use std::sync::Arc;

use crate::abstraction::Plan;
use crate::config::InputError;
use crate::puzzles::listed;
use crate::{Abstraction, Backward, Packing, Puzzle, Ranking, Stages, Symmetry};
pub use config::{NamedMoves, PermutationConfig};
use definition::Definition;
pub use drawing::Layout;
pub use label::Label;
use mapping::MOST_POSITIONS;
use rules::Rules;
pub use state::{Arrangement, Move};

/// A permutation puzzle whose states take `N` bytes, where `N` is at most 256 and best a power of
/// two. That holds `N` positions, or `N` pieces of positions that always move together.
#[derive(Clone)]
pub struct Permutation<const N: usize = 32> {
    rules: Arc<Rules<N>>,
}

impl<const N: usize> fmt::Debug for Permutation<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Permutation({:?})", self.rules.definition.config)
    }
}

impl Permutation {
    /// Builds a puzzle of up to 32 positions or pieces. For more, see [`sized`](Self::sized).
    ///
    /// # Errors
    ///
    /// Fails if the config describes no valid puzzle, or one that is too large.
    pub fn new(config: &PermutationConfig) -> Result<Self, InputError> {
        Self::sized(config)
    }
}

impl<const N: usize> Permutation<N> {
    /// Builds a puzzle of up to `N` positions or pieces, as in `Permutation::<256>::sized(&config)`.
    ///
    /// # Errors
    ///
    /// Fails if the config describes no valid puzzle, or one that is too large.
    pub fn sized(config: &PermutationConfig) -> Result<Self, InputError> {
        Self::defined(Definition::new(config)?)
    }

    fn defined(definition: Definition) -> Result<Self, InputError> {
        const { assert!(0 < N && N <= MOST_POSITIONS, "a state has 1 to 256 bytes") };
        let Some(encoding) = definition.encoding(N) else {
            let positions = definition.moves.positions;
            let cause = format!("there are {positions} positions, but the most is {N}");
            let mend = "build it with `Permutation::<256>::sized`";
            return Err(InputError::new(cause).at("start").help(mend));
        };
        let rules = Arc::new(Rules::new(definition, Arc::new(encoding)));
        Ok(Self { rules })
    }

    /// The label at each position of `state`.
    pub fn labels(&self, state: &Arrangement<N>) -> impl Iterator<Item = &Label> {
        // A byte is a position of the goal, or of the start where the goal is out of reach.
        let Definition { config, goal, .. } = &self.rules.definition;
        let labels = self.rules.goal.map_or(&config.start, |_| goal);
        let bytes = self.rules.encoding.expand(&state.0);
        (0..labels.len()).filter_map(move |position| labels.get(usize::from(bytes[position])))
    }

    /// The name that the config gives to a move, which is empty for one that it does not have.
    pub fn move_name(&self, played: Move) -> &str {
        let moves = &self.rules.definition.config.moves;
        let entry = moves.get(usize::from(played.index));
        entry.map_or("", |(name, _)| name)
    }
}

impl<const N: usize> Puzzle for Permutation<N> {
    type State = Arrangement<N>;
    type Move = Move;

    fn starts(&self) -> impl IntoIterator<Item = Arrangement<N>> {
        [self.rules.start]
    }

    #[inline(always)]
    fn successors(&self, state: &Arrangement<N>, visit: impl FnMut(Move, Arrangement<N>)) {
        self.rules.forward.play(state, None, visit);
    }

    #[inline(always)]
    fn is_goal(&self, state: &Arrangement<N>) -> bool {
        self.rules.goal.as_ref() == Some(state)
    }

    fn why_unsolvable(&self) -> Option<String> {
        self.rules.definition.obstacle.clone()
    }

    #[inline(always)]
    fn successors_after(
        &self,
        state: &Arrangement<N>,
        last: &Move,
        visit: impl FnMut(Move, Arrangement<N>),
    ) {
        let index = last.index;
        self.successors_on_path(state, &Move { index, history: 0 }, visit);
    }

    #[inline(always)]
    fn successors_on_path(
        &self,
        state: &Arrangement<N>,
        last: &Move,
        visit: impl FnMut(Move, Arrangement<N>),
    ) {
        self.rules.forward.play(state, Some(last), visit);
    }

    fn is_reversible(&self) -> bool {
        self.rules.definition.moves.is_reversible
    }

    fn backward(&self) -> Option<impl Backward<Arrangement<N>>> {
        Some(&*self.rules)
    }

    fn ranking(&self) -> Option<impl Ranking<Arrangement<N>>> {
        self.rules.ranks.as_deref()
    }

    fn packing(&self) -> Option<impl Packing<Arrangement<N>>> {
        Some(&*self.rules.encoding)
    }

    fn rules_id(&self) -> Option<String> {
        let puzzle = &self.rules.definition;
        let labels = |all: &[u8]| listed(&all[..puzzle.moves.positions]);
        let start = labels(&puzzle.start);
        let goal = listed(self.rules.goal.map(|_| labels(&puzzle.home)));
        let moves = Vec::from_iter(puzzle.moves.sources.iter().map(|it| labels(it))).join(" ");
        let id = format!("permutation 1 start {start} goal {goal} moves {moves}");
        Some(id)
    }

    fn symmetry(&self) -> Option<impl Symmetry<Arrangement<N>>> {
        self.rules.goal_symmetries()
    }

    fn symmetry_for_exploring(&self) -> Option<impl Symmetry<Arrangement<N>>> {
        self.rules.start_symmetries()
    }

    fn stages(&self) -> Option<impl Stages<Arrangement<N>>> {
        self.rules.goal.and(Some(&*self.rules))
    }

    fn abstraction(&self) -> Option<impl Abstraction<Arrangement<N>>> {
        Some(|plan: &mut Plan<Arrangement<N>>| tables::choose(&self.rules, plan))
    }
}
