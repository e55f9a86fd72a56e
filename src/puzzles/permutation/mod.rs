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
mod drawing;
mod encoding;
mod facelets;
mod group;
mod label;
mod mapping;
mod multinomial;
mod notation;
mod obstacles;
mod patterns;
mod perimeter;
mod pieces;
mod presentation;
mod pruning;
mod rules;
mod stages;
mod state;
mod subgroups;
mod symmetries;
mod tws;
mod words;

use std::sync::{Arc, OnceLock};

use crate::abstraction::Plan;
use crate::config::InputError;
use crate::puzzles::listed;
use crate::{Abstraction, Backward, Packing, Puzzle, Ranking, Stages, Symmetry};
pub use config::{NamedMoves, PermutationConfig};
use drawing::Drawing;
pub use drawing::Layout;
use group::Definition;
pub use label::Label;
use mapping::{MOST_POSITIONS, identity};
use notation::Notation;
use rules::{Direction, Rules};
use stages::{Method, Staged};
pub use state::{Arrangement, Move};
use symmetries::Symmetries;

/// A permutation puzzle whose states take `N` bytes, where `N` is at most 256 and best a power of
/// two. That holds `N` positions, or `N` pieces of positions that always move together.
#[derive(Clone, Debug)]
pub struct Permutation<const N: usize = 32> {
    rules: Arc<Rules<N>>,
    start_symmetries: Arc<OnceLock<Option<Symmetries>>>,
    method: Arc<OnceLock<Method>>,
    config: Arc<PermutationConfig>,
    drawing: Drawing,
    notation: Option<Arc<Notation>>,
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
        const {
            assert!(
                0 < N && N <= MOST_POSITIONS,
                "a state has from 1 to 256 bytes"
            )
        };
        let positions = definition.positions();
        if !definition.fits(N) {
            let cause = format!("there are {positions} positions, but the most is {N}");
            let mend = "build it with `Permutation::<256>::sized`";
            return Err(InputError::new(cause).at("start").help(mend));
        }
        Ok(Self {
            start_symmetries: Arc::default(),
            method: Arc::default(),
            rules: Arc::new(Rules::new(&definition)),
            config: Arc::new(definition.config.clone()),
            drawing: definition.drawing,
            notation: definition.notation.map(Arc::new),
        })
    }

    /// The label at each position of `state`.
    pub fn labels(&self, state: &Arrangement<N>) -> impl Iterator<Item = &Label> {
        let (encoding, labels) = (&self.rules.encoding, self.rules.labels());
        let bytes = encoding.expand(&state.0).into_iter().take(labels.len());
        bytes.filter_map(|byte| labels.get(usize::from(byte)))
    }

    /// The name that the config gives to a move, which is empty for one that it does not have.
    pub fn move_name(&self, played: Move) -> &str {
        let listed = self.config.moves.get(usize::from(played.index));
        listed.map_or("", |(name, _)| name)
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
        self.rules.play(Direction::Forward, state, None, visit);
    }

    #[inline(always)]
    fn is_goal(&self, state: &Arrangement<N>) -> bool {
        self.rules.goal.as_ref().is_ok_and(|goal| goal == state)
    }

    fn why_unsolvable(&self) -> Option<String> {
        self.rules.goal.as_ref().err().cloned()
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
        self.rules
            .play(Direction::Forward, state, Some(last), visit);
    }

    fn is_reversible(&self) -> bool {
        self.rules.moves.is_reversible
    }

    fn backward(&self) -> Option<impl Backward<Arrangement<N>>> {
        Some(&*self.rules)
    }

    fn ranking(&self) -> Option<impl Ranking<Arrangement<N>>> {
        (self.rules.size() > 0).then_some(&*self.rules)
    }

    fn packing(&self) -> Option<impl Packing<Arrangement<N>>> {
        Some(Labels(&self.rules))
    }

    fn rules_id(&self) -> Option<String> {
        let encoding = &self.rules.encoding;
        let labels =
            |state: &Arrangement<N>| listed(&encoding.expand(&state.0)[..encoding.positions()]);
        let start = labels(&self.rules.start);
        let goal = self.rules.goal.as_ref().map(labels).unwrap_or_default();
        let moves = self.rules.sources(Direction::Forward);
        let moves = Vec::from_iter(moves.into_iter().map(listed)).join(" ");
        Some(format!(
            "permutation 1 start {start} goal {goal} moves {moves}"
        ))
    }

    fn symmetry(&self) -> Option<impl Symmetry<Arrangement<N>>> {
        self.rules.goal_symmetries()
    }

    fn symmetry_for_exploring(&self) -> Option<impl Symmetry<Arrangement<N>>> {
        let find = || self.rules.symmetries_of(&self.rules.start);
        self.start_symmetries.get_or_init(find).as_ref()
    }

    fn stages(&self) -> Option<impl Stages<Arrangement<N>>> {
        Some(Staged {
            rules: &self.rules,
            goal: self.rules.goal.as_ref().ok()?,
            method: &self.method,
        })
    }

    fn abstraction(&self) -> Option<impl Abstraction<Arrangement<N>>> {
        Some(
            |plan: &mut Plan<Arrangement<N>>| match perimeter::if_best(&self.rules, plan.room()) {
                Some(perimeter) => plan.perimeter(perimeter),
                None => self.rules.choose_patterns(plan),
            },
        )
    }
}

/// Packs the label of every position, whichever way a state holds them. Work folders depend on it.
struct Labels<'a, const N: usize>(&'a Rules<N>);

/// Up to 16 positions, a label fits half a byte.
const MOST_NIBBLES: usize = 16;

impl<const N: usize> Packing<Arrangement<N>> for Labels<'_, N> {
    fn packed_len(&self) -> usize {
        match self.0.encoding.positions() {
            few @ ..=MOST_NIBBLES => few.div_ceil(2),
            many => many,
        }
    }

    #[inline]
    fn pack(&self, state: &Arrangement<N>, bytes: &mut [u8]) {
        let (encoding, expanded) = (&self.0.encoding, &mut None);
        let labels = match encoding.is_by_piece {
            true => &expanded.insert(encoding.expand(&state.0))[..encoding.positions()],
            false => &state.0[..encoding.positions()],
        };
        if labels.len() > MOST_NIBBLES {
            return bytes.copy_from_slice(labels);
        }
        for (position, label) in labels.iter().enumerate() {
            bytes[position / 2] |= label << (position % 2 * 4);
        }
    }

    #[inline]
    fn unpack(&self, bytes: &[u8]) -> Arrangement<N> {
        let (encoding, mut state) = (&self.0.encoding, Arrangement(identity()));
        match encoding.positions() {
            ..=MOST_NIBBLES => {
                encoding.write(&mut state.0, |at| bytes[at / 2] >> (at % 2 * 4) & 15)
            }
            many if !encoding.is_by_piece => state.0[..many].copy_from_slice(bytes),
            _ => encoding.write(&mut state.0, |at| bytes[at]),
        }
        state
    }
}
