//! A level with all that is worked out about it before any search, its states and its moves.

use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use super::config::{Metric, SokobanConfig};
use super::corral::Verdicts;
use super::features::Strategy;
use super::level::{Level, Sides};
use super::matching::{Matching, Travel};
use crate::config::InputError;
use crate::puzzles::bits::Bits;
use crate::puzzles::direction::Direction;

/// The words of a state: enough for nearly every published level, and for the largest allowed.
pub(super) const SMALL: usize = 4;
pub(super) const LARGE: usize = 64;

/// A level with up to `64 * WORDS` squares of floor inside its walls.
#[derive(Clone, Debug)]
pub struct Sokoban<const WORDS: usize = 4> {
    pub(super) level: Level,
    pub(super) metric: Metric,
    pub(super) start: Position<WORDS>,
    pub(super) floor: Bits<WORDS>,
    pub(super) targets: Bits<WORDS>,
    /// The squares from which no box can be pushed to any target.
    pub(super) dead: Bits<WORDS>,
    /// The neighbours of each square.
    pub(super) around: Vec<Bits<WORDS>>,
    pub(super) sides: Sides,
    pub(super) to_targets: Matching,
    pub(super) from_start: Matching,
    pub(super) stranded: Option<String>,
    pub(super) verdicts: Verdicts<WORDS>,
    pub(super) strategy: OnceLock<Strategy<WORDS>>,
    /// Whether other starts are being made, in which the player need not have just pushed.
    pub(super) may_start_anywhere: bool,
}

impl Sokoban {
    /// Reads a level of up to 256 squares of floor. For more, see [`sized`](Self::sized).
    ///
    /// # Errors
    ///
    /// Fails unless the level is walled in, with one player and a target for each box.
    pub fn new(config: &SokobanConfig) -> Result<Self, InputError> {
        Self::sized(config)
    }
}

impl<const WORDS: usize> Sokoban<WORDS> {
    /// Reads a level of up to `64 * WORDS` squares of floor.
    ///
    /// # Errors
    ///
    /// As for [`new`](Sokoban::new).
    pub fn sized(config: &SokobanConfig) -> Result<Self, InputError> {
        Self::on(Level::read(&config.board)?, config.metric)
    }

    pub(super) fn on(level: Level, metric: Metric) -> Result<Self, InputError> {
        let (squares, most) = (level.squares(), Bits::<WORDS>::CAPACITY);
        if squares > most {
            let mend = match squares.div_ceil(64) {
                words @ ..=LARGE => format!("build it with `Sokoban::<{words}>::sized`"),
                _ => "make the level smaller".to_owned(),
            };
            let cause =
                format!("the level has {squares} squares of floor, but the limit is {most}");
            return Err(InputError::new(cause).at(level.cells.place(0)).help(mend));
        }
        let boxes: Vec<_> = level.marked(|mark| mark.has_box).collect();
        let targets: Vec<_> = level.marked(|mark| mark.is_target).collect();
        let sides = Sides::new(&level);
        let to_targets = Matching::new(&level, &sides, &targets, Travel::To);
        let dead = (0..squares).filter(|&square| !to_targets.connects(square));
        let mut sokoban = Self {
            metric,
            start: Position {
                boxes: boxes.iter().copied().collect(),
                player: 0,
            },
            floor: (0..squares).collect(),
            targets: targets.iter().copied().collect(),
            dead: dead.collect(),
            to_targets,
            from_start: Matching::new(&level, &sides, &boxes, Travel::From),
            around: (0..squares).map(|s| level.around(s).collect()).collect(),
            sides,
            stranded: level.stranded(),
            verdicts: Verdicts::default(),
            strategy: OnceLock::new(),
            may_start_anywhere: false,
            level,
        };
        sokoban.start = sokoban.position(sokoban.start.boxes, sokoban.level.player);
        Ok(sokoban)
    }

    /// The one position that stands for all those that the metric cannot tell from this one.
    #[inline]
    pub(super) fn position(&self, boxes: Bits<WORDS>, player: usize) -> Position<WORDS> {
        let player = match self.metric {
            Metric::Pushes => self.region(&boxes, player).pop().unwrap_or(player),
            Metric::Moves => player,
        };
        Position {
            boxes,
            player: player as u16,
        }
    }

    /// The next square this way, unless a wall or a box is there.
    #[inline(always)]
    pub(super) fn vacant(
        &self,
        boxes: &Bits<WORDS>,
        square: usize,
        way: Direction,
    ) -> Option<usize> {
        let next = self.level.next(square, way);
        next.filter(|&next| !boxes.contains(next))
    }

    #[inline(always)]
    pub(super) fn stances(
        &self,
        position: &Position<WORDS>,
    ) -> impl Iterator<Item = usize> + Clone {
        let boxes = position.boxes.iter();
        boxes.map(|square| self.sides.stance(square, position.player.into()))
    }
}

/// Where the boxes and the player are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position<const WORDS: usize = 4> {
    pub(super) boxes: Bits<WORDS>,
    pub(super) player: u16,
}

/// A push, with the walk before it. Pushes of one box in one direction are equal, whatever the walk.
#[derive(Clone, Copy, Debug, Eq)]
pub struct Push {
    /// The square of the box, where the player ends.
    pub(super) from: u16,
    pub(super) way: Direction,
    /// The player's steps, the push included. Only `Metric::Moves` counts them.
    pub(super) steps: u32,
}

impl PartialEq for Push {
    fn eq(&self, other: &Self) -> bool {
        (self.from, self.way) == (other.from, other.way)
    }
}

impl Hash for Push {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.from, self.way).hash(hasher);
    }
}
