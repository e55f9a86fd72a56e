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

mod deadlock;
mod features;
mod level;
mod matching;
mod plugin;
mod rules;
mod run_lengths;
mod text;

use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex, OnceLock};

use foldhash::HashMap;
use serde::Deserialize;

use crate::config::{Grid, InputError};
use crate::puzzles::bits::Bits;
use crate::puzzles::grid::Direction;
use level::{BOX, Force, Level, TARGET};
use matching::Matching;

/// A level, and what to count.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename = "Sokoban", deny_unknown_fields)]
#[non_exhaustive]
pub struct SokobanConfig {
    /// The level, in the characters of XSB.
    pub board: Grid,
    /// What a solution should have the fewest of.
    #[serde(default)]
    pub metric: Metric,
}

/// What a solution should have the fewest of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[non_exhaustive]
pub enum Metric {
    /// Pushes. Walking is free.
    #[default]
    Pushes,
    /// Steps of the player, pushing or not.
    Moves,
}

impl SokobanConfig {
    /// A level of these rows, top row first, to be solved in the fewest pushes.
    pub fn new(rows: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self::of(Grid::new(rows))
    }

    /// Chooses what to count.
    #[must_use]
    pub fn metric(mut self, metric: Metric) -> Self {
        self.metric = metric;
        self
    }

    fn of(board: Grid) -> Self {
        let metric = Metric::default();
        Self { board, metric }
    }
}

/// Where the boxes and the player are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position<const WORDS: usize = 4> {
    boxes: Bits<WORDS>,
    player: u16,
}

impl<const WORDS: usize> Position<WORDS> {
    #[inline(always)]
    fn new(boxes: Bits<WORDS>, player: usize) -> Self {
        let player = player as u16;
        Self { boxes, player }
    }

    /// With the player on the first square of `region`, which stands for them all.
    #[inline(always)]
    fn within(boxes: Bits<WORDS>, region: &Bits<WORDS>) -> Self {
        Self::new(boxes, region.first().unwrap_or(0))
    }
}

/// A push, with the walk before it. Pushes of one box in one direction are equal, whatever the walk.
#[derive(Clone, Copy, Debug, Eq)]
pub struct Push {
    /// The square of the box, where the player ends.
    from: u16,
    way: Direction,
    /// The player's steps, the push included. Only `Metric::Moves` counts them.
    steps: u32,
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
    to_targets: Matching,
    from_start: Matching,
    /// Whether each fence tried so far was lost. The same few come up again and again.
    verdicts: Arc<Mutex<HashMap<Position<WORDS>, bool>>>,
    strategy: OnceLock<Strategy<WORDS>>,
    /// Whether other starts are being made, in which the player need not have just pushed.
    may_start_anywhere: bool,
}

/// What is worked out once for a level, when its features are first needed.
#[derive(Clone, Debug)]
struct Strategy<const WORDS: usize> {
    /// From the solved level backwards. The last one's squares may be filled in any order.
    stages: Vec<Stage<WORDS>>,
    /// For each square, those from which a box must cross it to reach any target.
    behind: Vec<Bits<WORDS>>,
    /// The squares in or next to a passage one square wide.
    corridors: Bits<WORDS>,
}

#[derive(Clone, Debug)]
struct Stage<const WORDS: usize> {
    packed: Bits<WORDS>,
    /// The squares that the next box to be packed will cut off from all that are left to fill.
    cut_off: Bits<WORDS>,
    /// The pushes from each square to the next one to fill.
    pushes: Vec<u16>,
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
        Ok(Self::on(Level::read(&config.board, WORDS)?, config.metric))
    }

    fn on(level: Level, metric: Metric) -> Self {
        let squares = level.squares();
        let [boxes, targets] = [BOX, TARGET].map(|marks| Vec::from_iter(level.marked(marks)));
        let to_targets = Matching::new(&level, &targets, Force::Pull);
        let mut sokoban = Self {
            metric,
            from_start: Matching::new(&level, &boxes, Force::Push),
            start: Position::new(Bits::from_iter(boxes), 0),
            floor: (0..squares).collect(),
            targets: Bits::from_iter(targets),
            dead: Bits::those(squares, |square| !to_targets.connects(square)),
            to_targets,
            around: (0..squares).map(|it| level.around(it).collect()).collect(),
            verdicts: Arc::default(),
            strategy: OnceLock::new(),
            may_start_anywhere: false,
            level,
        };
        sokoban.start = sokoban.position(sokoban.start.boxes, sokoban.level.player);
        sokoban
    }

    /// The one position that stands for all those that the metric cannot tell from this one.
    #[inline]
    fn position(&self, boxes: Bits<WORDS>, player: usize) -> Position<WORDS> {
        match self.metric {
            Metric::Pushes => Position::within(boxes, &self.region(boxes, player)),
            Metric::Moves => Position::new(boxes, player),
        }
    }

    /// The next square this way, unless a wall or a box is there.
    #[inline(always)]
    fn vacant(&self, boxes: &Bits<WORDS>, square: usize, way: Direction) -> Option<usize> {
        let next = self.level.next(square, way);
        next.filter(|&next| !boxes.contains(next))
    }

    /// Whether a player who can walk in `region` can get behind `square`, to push this way.
    #[inline(always)]
    fn is_behind(&self, region: &Bits<WORDS>, square: usize, way: Direction) -> bool {
        let behind = self.level.next(square, way.opposite());
        behind.is_some_and(|behind| region.contains(behind))
    }

    #[inline(always)]
    fn stances(&self, position: &Position<WORDS>) -> impl Iterator<Item = usize> + Clone {
        let boxes = position.boxes.iter();
        boxes.map(|square| self.level.stance(square, position.player.into()))
    }
}
