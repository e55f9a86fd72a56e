//! Sokoban: push every box on to a target.
//!
//! A move is a push together with the walk that leads to it. When only pushes count, all the
//! squares that the player can walk to are as good as each other, so a state keeps just the first.
//!
//! ```
//! use puzzle_search::plugin::Presentation;
//! use puzzle_search::puzzles::sokoban::{Sokoban, SokobanConfig};
//!
//! let level = Sokoban::new(&SokobanConfig::new(["#######", "#@ $ .#", "#######"]))?;
//! let report = puzzle_search::solve(&level)?;
//! let solution = report.solution().ok_or("no solution")?;
//! assert_eq!(solution.cost(), 2);
//! assert_eq!(level.write_moves(solution.states(), solution.moves()), ["rR", "R"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod config;
mod corral;
mod deadlock;
mod features;
mod learned;
mod level;
mod matching;
mod packing_order;
mod position;
mod presentation;
mod rules;
mod trips;
mod walking;

use std::sync::OnceLock;

use crate::config::InputError;
use crate::puzzles::bits::Bits;
use crate::puzzles::grid::Direction;
pub use config::{Metric, SokobanConfig};
use learned::{Strategy, Verdicts};
use level::{Level, Sides};
use matching::{Matching, Travel};
pub use position::{Position, Push};

/// The words of a state: enough for nearly every published level, and for the largest allowed.
const SMALL: usize = 4;
const LARGE: usize = 64;

/// A level with up to `64 * WORDS` squares of floor inside its walls.
#[derive(Clone, Debug)]
pub struct Sokoban<const WORDS: usize = 4> {
    level: Level,
    metric: Metric,
    start: Position<WORDS>,
    floor: Bits<WORDS>,
    targets: Bits<WORDS>,
    /// The squares from which no box can be pushed to any target.
    dead: Bits<WORDS>,
    /// The neighbours of each square.
    around: Vec<Bits<WORDS>>,
    sides: Sides,
    to_targets: Matching,
    from_start: Matching,
    stranded: Option<String>,
    verdicts: Verdicts<WORDS>,
    strategy: OnceLock<Strategy<WORDS>>,
    /// Whether other starts are being made, in which the player need not have just pushed.
    may_start_anywhere: bool,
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

    fn on(level: Level, metric: Metric) -> Result<Self, InputError> {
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
    fn position(&self, boxes: Bits<WORDS>, player: usize) -> Position<WORDS> {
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
    fn vacant(&self, boxes: &Bits<WORDS>, square: usize, way: Direction) -> Option<usize> {
        let next = self.level.next(square, way);
        next.filter(|&next| !boxes.contains(next))
    }

    #[inline(always)]
    fn stances(&self, position: &Position<WORDS>) -> impl Iterator<Item = usize> + Clone {
        let boxes = position.boxes.iter();
        boxes.map(|square| self.sides.stance(square, position.player.into()))
    }
}
