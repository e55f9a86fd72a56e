//! The puzzle at a byte for each position: its moves, their group, its ranks, and whether the goal
//! is in reach.

use std::collections::HashSet;
use std::sync::Arc;

use foldhash::fast::RandomState;

use super::chain::{Chain, Cosets};
use super::config::PermutationConfig;
use super::drawing::Drawing;
use super::encoding::Encoding;
use super::label::Label;
use super::mapping::{Mapping, Wide, identity, inverse, resized, shuffles};
use super::multinomial::Multinomial;
use super::notation::Notation;
use super::obstacles::{broken_piece, outside_group, stranded_label};
use super::pieces::{Identity, Pieces};
use crate::config::InputError;
use crate::{Ranking, Shuffles};

/// Up to this many positions, a byte for each is as fast as a byte for each piece.
pub(super) const FEW_POSITIONS: usize = 32;

/// A config that has been checked, before the size of its states is chosen.
pub(super) struct Definition<'a> {
    pub config: &'a PermutationConfig,
    /// For each move, the position that each position takes its label from.
    pub moves: Vec<Wide>,
    pub goal: Vec<Label>,
    pub drawing: Drawing,
    pub notation: Option<Notation>,
    pub pieces: Pieces,
    /// What tells apart the labels of the start, and those of the goal.
    pub first: Vec<Identity>,
    pub last: Vec<Identity>,
}

impl<'a> Definition<'a> {
    pub fn new(config: &'a PermutationConfig) -> Result<Self, InputError> {
        let positions = config.checked_positions()?;
        let moves = config.checked_moves()?;
        let goal = config.checked_goal()?;
        let pieces = Pieces::new(&moves, positions);
        Ok(Self {
            config,
            drawing: Drawing::new(&config.layout, &config.start)?,
            notation: Notation::of(config, &moves)?,
            first: pieces.identities(&number(&config.start, &goal)),
            last: pieces.identities(&number(&goal, &goal)),
            moves,
            goal,
            pieces,
        })
    }

    pub fn positions(&self) -> usize {
        self.first.len()
    }

    /// Whether a state of `room` bytes should have a byte for each piece, and not each position.
    pub fn is_by_piece(&self, room: usize) -> bool {
        self.positions() > room.min(FEW_POSITIONS) && self.pieces.has_companions()
    }

    /// Whether `room` bytes hold a state.
    pub fn fits(&self, room: usize) -> bool {
        let by_piece = || Encoding::new(&self.pieces, &number(&self.first, &self.first), true);
        self.positions() <= room || (self.is_by_piece(room) && by_piece().slots.len() <= room)
    }
}

/// Gives each label, as its byte, the first position that its like has in `home`.
pub(super) fn number<T: PartialEq>(labels: &[T], home: &[T]) -> Wide {
    let mut bytes = identity();
    for (byte, label) in bytes.iter_mut().zip(labels) {
        *byte = home.iter().position(|it| it == label).unwrap_or(0) as u8;
    }
    bytes
}

#[derive(Debug)]
pub(super) struct Group<const N: usize> {
    pub moves: Arc<Moves<N>>,
    /// What each byte stands for. Several bytes may stand for one label.
    pub labels: Vec<Label>,
    pub start: Mapping<N>,
    /// The goal, or why it cannot be reached.
    pub goal: Result<Mapping<N>, String>,
    /// The positions that the moves can exchange with each other.
    pub orbits: Vec<Vec<u8>>,
    /// The group, if it was quick to find and each byte is the position where it belongs.
    pub chain: Option<Chain<N>>,
    pub ranks: Option<Ranks<N>>,
}

impl<const N: usize> Group<N> {
    pub fn new(definition: &Definition) -> Self {
        let Definition { first, last, .. } = definition;
        let (start_labels, orbits) = (&definition.config.start, &definition.pieces.orbits);
        let sources = definition.moves.iter().map(|wide| resized(wide));
        let moves = Arc::new(Moves::new(sources.collect(), definition.positions()));
        let sources = moves.forward.sources();

        let are_distinct = number(first, first) == identity();
        let chain = are_distinct
            .then(|| Chain::new(sources, moves.positions, &base_order(orbits), None))
            .flatten();
        let obstacle = stranded_label(orbits, start_labels, &definition.goal)
            .or_else(|| broken_piece(start_labels, first, last))
            .or_else(|| {
                let task = are_distinct.then(|| resized(&number(first, last)))?;
                outside_group(&task, sources, chain.as_ref(), &definition.pieces)
            });
        // Numbering by the goal lets every start share its tables. Where the goal is out of reach,
        // numbering by the start keeps the states within the group all the same.
        let (labels, home) = match obstacle {
            None => (&definition.goal, last),
            Some(_) => (start_labels, first),
        };
        let start = resized(&number(first, home));
        let ranks = match &chain {
            Some(chain) => Cosets::new(chain, chain.levels.len()).map(Ranks::Cosets),
            None => Multinomial::new(orbits, &start, |_| true).map(Ranks::Multinomial),
        };
        Self {
            moves,
            labels: labels.clone(),
            start,
            goal: obstacle.map_or_else(|| Ok(resized(&number(last, last))), Err),
            orbits: orbits.clone(),
            chain,
            ranks,
        }
    }
}

/// The positions that can move, orbit by orbit. The last come first, since by custom they move
/// least, as at the bottom of a stack: ranks then change little, and tables hold the hard part.
pub(super) fn base_order(orbits: &[Vec<u8>]) -> Vec<u8> {
    let moving = orbits.iter().filter(|orbit| orbit.len() > 1);
    moving.flatten().rev().copied().collect()
}

/// The best numbering that the puzzle allows.
#[derive(Clone, Debug)]
pub(super) enum Ranks<const N: usize> {
    Cosets(Cosets<N>),
    Multinomial(Multinomial<N>),
}

impl<const N: usize> Ranking<Mapping<N>> for Ranks<N> {
    fn size(&self) -> u64 {
        match self {
            Self::Cosets(ranks) => ranks.size(),
            Self::Multinomial(ranks) => ranks.size(),
        }
    }

    #[inline(always)]
    fn rank(&self, state: &Mapping<N>) -> u64 {
        match self {
            Self::Cosets(ranks) => ranks.rank(state),
            Self::Multinomial(ranks) => ranks.rank(state),
        }
    }

    #[inline(always)]
    fn unrank(&self, rank: u64) -> Mapping<N> {
        match self {
            Self::Cosets(ranks) => ranks.unrank(rank),
            Self::Multinomial(ranks) => ranks.unrank(rank),
        }
    }
}

/// The moves and their inverses, as shuffles of a state's bytes.
#[derive(Debug)]
pub(super) struct Moves<const N: usize> {
    pub positions: usize,
    pub forward: Shuffles<N>,
    pub backward: Shuffles<N>,
    pub all: Vec<u16>,
    pub is_reversible: bool,
}

impl<const N: usize> Moves<N> {
    pub fn new(sources: Vec<Mapping<N>>, positions: usize) -> Self {
        let backward = shuffles(sources.iter().map(|mapping| inverse(mapping, positions)));
        let listed: HashSet<_, RandomState> = sources.iter().collect();
        Self {
            positions,
            all: (0..sources.len() as u16).collect(),
            is_reversible: backward.sources().iter().all(|undo| listed.contains(undo)),
            backward,
            forward: shuffles(sources),
        }
    }
}
