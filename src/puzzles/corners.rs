//! CornersGame: move a group of draughts from one corner of a board to the other.
//!
//! A draught steps onto a free square, or jumps one stone or draught. The draughts are alike, so a
//! state is a set of squares, and a few shifts find every move in one direction at once.
//!
//! ```
//! use puzzle_search::plugin::Presentation;
//! use puzzle_search::puzzles::corners::{Corners, CornersConfig};
//!
//! let rows = [".....s", "..s.r.", "r.....", ".srs..", "..r...", "......"];
//! let corners = Corners::new(&CornersConfig::new(rows))?;
//! let report = puzzle_search::solve(&corners)?;
//! let solution = report.solution().ok_or("no solution")?;
//! assert_eq!(solution.cost(), 19);
//! println!("{}", corners.write_moves(solution.states(), solution.moves()).join(" "));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use serde::Deserialize;

use crate::config::{Cells, Grid, InputError, Instance, Legend, Place, Setting, Square, Text};
use crate::packing::{LowBytes, Mapped};
use crate::plugin::{Cell, Configs, Ground, Host, Picture, Piece, Plugin, Presentation, Shape};
use crate::puzzles::bits::Bits;
use crate::puzzles::grid::{Direction, Frame, UNREACHABLE, distances, quoted};
use crate::puzzles::{listed, refuse};
use crate::ranking::Combinations;
use crate::{
    Backward, Cost, Heuristic, Images, Packing, Puzzle, Ranking, Reversed, Symmetry, offer,
};

/// A board of [`Corners`], as a file gives it.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename = "Corners", deny_unknown_fields)]
#[non_exhaustive]
pub struct CornersConfig {
    /// The rows, top first: `.` is free, `s` a stone and `r` a red flag.
    pub board: Grid,
    /// Where the draughts stand. The default is the 2x2 block at the bottom right.
    #[serde(default)]
    pub start: Option<Vec<Square>>,
    /// Where they must go, in any order. The default is the 2x2 block at the top left.
    #[serde(default)]
    pub target: Option<Vec<Square>>,
}

const LONGEST_SIDE: usize = 32;

const FREE: char = '.';
const STONE: char = 's';
const FLAG: char = 'r';

const LEGEND: Legend<char> = Legend::new(
    "`.` for a free square, `s` for a stone or `r` for a red flag",
    |mark| matches!(mark, FREE | STONE | FLAG).then_some(mark),
)
.max_side(LONGEST_SIDE);

impl CornersConfig {
    /// A board of these rows, with the usual four draughts.
    pub fn new(rows: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self::from_grid(Grid::new(rows))
    }

    /// Stands the draughts on `squares`.
    #[must_use]
    pub fn start(mut self, squares: impl IntoIterator<Item = Square>) -> Self {
        self.start = Some(squares.into_iter().collect());
        self
    }

    /// Sends the draughts to `squares`.
    #[must_use]
    pub fn target(mut self, squares: impl IntoIterator<Item = Square>) -> Self {
        self.target = Some(squares.into_iter().collect());
        self
    }

    fn from_grid(board: Grid) -> Self {
        Self {
            board,
            start: None,
            target: None,
        }
    }
}

/// A config that has been checked.
#[derive(Clone, Debug)]
struct Board {
    frame: Frame,
    terrain: Vec<char>,
    start: Vec<usize>,
    target: Vec<usize>,
}

impl Board {
    fn read(config: &CornersConfig) -> Result<Self, InputError> {
        let cells = config.board.characters("board", &LEGEND)?;
        let frame = Frame::of(&cells);
        let block = |corner| [0, 1, frame.width, frame.width + 1].map(|it| frame.name(corner + it));
        let read = |field, names: &Option<Vec<Square>>, corner: usize| match names {
            Some(names) => army(&cells, field, names),
            None if frame.is_line() => {
                let cause = format!("the board is too small for the usual 2x2 {field}");
                refuse("board", &cause, "name the squares in `start` and `target`")
            }
            None => army(&cells, field, &block(corner)),
        };
        let last_corner = frame.squares().saturating_sub(frame.width + 2);
        let start = read("start", &config.start, last_corner)?;
        let target = read("target", &config.target, 0)?;
        let (starts, targets) = (start.len(), target.len());
        if starts != targets {
            let plural = if starts == 1 { "" } else { "s" };
            let given = config.target.as_ref().map_or("start", |_| "target");
            let cause = format!("`start` has {starts} square{plural}, but `target` has {targets}");
            let mend = "give both, with one target square for each draught";
            return refuse(given, &cause, mend);
        }
        Ok(Self {
            frame,
            terrain: cells.into_vec(),
            start,
            target,
        })
    }

    /// For each square, the fewest moves that could bring a draught there from one of `army`.
    ///
    /// A jump covers two squares, so plain Manhattan distance would overestimate. This supposes
    /// that another draught, if there is one, always stands wherever a jump needs it.
    fn distances(&self, army: &[usize]) -> Vec<u16> {
        let landings = |square, way| {
            let next = self.frame.next(square, way);
            let is_hurdle = |mark| mark == STONE || mark == FREE && self.start.len() > 1;
            let jumped = next.filter(|&over| is_hurdle(self.terrain[over]));
            [next, jumped.and_then(|over| self.frame.next(over, way))]
        };
        distances(self.terrain.len(), army.iter().copied(), |square| {
            let landings = Direction::ALL.map(|way| landings(square, way));
            let landings = landings.into_iter().flatten().flatten();
            landings.filter(|&to| self.terrain[to] == FREE)
        })
    }

    /// Why the draughts cannot fill the target, if stones and flags alone keep them from it.
    fn why_cut_off(&self) -> Option<String> {
        self.start.iter().find_map(|&draught| {
            let distances = self.distances(&[draught]);
            let is_within_reach = |square: &&usize| distances[**square] != UNREACHABLE;
            let draughts = self.start.iter().filter(is_within_reach).count();
            let targets = self.target.iter().filter(is_within_reach).count();
            let name = self.frame.name(draught);
            (draughts > targets).then(|| match targets {
                0 => format!("stones and flags keep the draught on {name} from the target"),
                _ => format!(
                    "the part of the board around {name} holds {draughts} draughts, \
                     but only {targets} of the target squares"
                ),
            })
        })
    }

    /// Where each square goes, in each flip or turn that keeps the terrain and both armies.
    fn mirrors(&self) -> Vec<Vec<usize>> {
        let armies = [&self.start, &self.target];
        let contents = |square| (self.terrain[square], armies.map(|it| it.contains(&square)));
        let is_mirror = |image: &Vec<usize>| {
            let mut pairs = image.iter().enumerate();
            !image.is_sorted() && pairs.all(|(from, &to)| contents(from) == contents(to))
        };
        let images = (1..8).filter_map(|way| self.frame.image(way));
        images.filter(is_mirror).collect()
    }
}

/// The squares that `field` names, in order.
fn army(cells: &Cells<char>, field: &str, names: &[Square]) -> Result<Vec<usize>, InputError> {
    let mut squares = Vec::new();
    for (position, &name) in names.iter().enumerate() {
        let place = || Place::field(field).index(position);
        let square = cells.index_of(name).map_err(|error| error.at(place()))?;
        if squares.contains(&square) {
            let cause = format!("`{field}` names {name} twice");
            return refuse(place(), &cause, "a square holds one draught");
        }
        if let mark @ (STONE | FLAG) = cells[square] {
            let obstacle = if mark == STONE { "stone" } else { "red flag" };
            let cause = format!("a {obstacle} stands on the {field} square {name}");
            let mend = format!("put a `.` there, or name other squares in `{field}`");
            return refuse(cells.place(square), &cause, &mend);
        }
        squares.push(square);
    }
    squares.sort_unstable();
    Ok(squares)
}

/// A game of corners on a board of up to `64 * WORDS` squares.
#[derive(Clone, Debug)]
pub struct Corners<const WORDS: usize = 1> {
    board: Board,
    free: Bits<WORDS>,
    stones: Bits<WORDS>,
    /// For each direction, the squares that have a neighbour there.
    inland: [Bits<WORDS>; 4],
    target: Draughts<WORDS>,
    moves_to_target: Vec<u16>,
    moves_from_start: Vec<u16>,
    combinations: Option<Combinations>,
    mirrors: Vec<Vec<usize>>,
}

/// Where the draughts stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Draughts<const WORDS: usize = 1>(Bits<WORDS>);

/// One draught's step or jump.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Hop {
    from: u16,
    to: u16,
}

impl Corners {
    /// A game on a board of up to 64 squares.
    ///
    /// # Errors
    ///
    /// Fails if the config is wrong, or the board is larger: use [`sized`](Self::sized) then.
    pub fn new(config: &CornersConfig) -> Result<Self, InputError> {
        Self::sized(config)
    }
}

impl<const WORDS: usize> Corners<WORDS> {
    /// A game with a wider state. `Corners::<16>::sized` takes any board.
    ///
    /// # Errors
    ///
    /// Fails if the config is wrong, or the board has more than `64 * WORDS` squares.
    pub fn sized(config: &CornersConfig) -> Result<Self, InputError> {
        let board = Board::read(config)?;
        let (squares, most) = (board.terrain.len(), Bits::<WORDS>::CAPACITY);
        if squares > most {
            let cause = format!("the board has {squares} squares, and this type holds {most}");
            let mend = format!("build it with `Corners::<{}>::sized`", squares.div_ceil(64));
            return refuse("board", &cause, &mend);
        }
        Ok(Self::on(board))
    }

    fn on(board: Board) -> Self {
        let squares = board.terrain.len();
        let all = |terrain| Bits::those(squares, |square| board.terrain[square] == terrain);
        let inland = |way| Bits::those(squares, |square| board.frame.next(square, way).is_some());
        Self {
            free: all(FREE),
            stones: all(STONE),
            inland: Direction::ASCENDING.map(inland),
            target: Draughts(board.target.iter().copied().collect()),
            moves_to_target: board.distances(&board.target),
            moves_from_start: board.distances(&board.start),
            combinations: Combinations::new(squares, board.start.len()),
            mirrors: board.mirrors(),
            board,
        }
    }

    fn start(&self) -> Draughts<WORDS> {
        Draughts(self.board.start.iter().copied().collect())
    }

    /// Visits every move in one direction, where neighbours lie `offset` squares apart.
    #[inline(always)]
    fn hops(
        &self,
        draughts: Bits<WORDS>,
        inland: Bits<WORDS>,
        offset: isize,
        visit: &mut impl FnMut(Hop, Draughts<WORDS>),
    ) {
        let before = |squares: Bits<WORDS>| squares.seen_from(offset) & inland;
        let can_step = before(self.free - draughts);
        let can_jump = before((self.stones | draughts) & can_step);
        for from in ((can_step | can_jump) & draughts).iter() {
            let is_step = can_step.contains(from);
            let to = from.wrapping_add_signed(if is_step { offset } else { 2 * offset });
            let hop = Hop {
                from: from as u16,
                to: to as u16,
            };
            visit(hop, Draughts(draughts.moved(from, to)));
        }
    }
}

/// A move takes one draught one move nearer at best, so the sum is consistent.
#[inline(always)]
fn total_distance<const WORDS: usize>(draughts: &Draughts<WORDS>, distances: &[u16]) -> Cost {
    let squares = draughts.0.iter();
    squares.map(|square| Cost::from(distances[square])).sum()
}

impl<const WORDS: usize> Puzzle for Corners<WORDS> {
    type State = Draughts<WORDS>;
    type Move = Hop;

    fn starts(&self) -> impl IntoIterator<Item = Self::State> {
        [self.start()]
    }

    #[inline(always)]
    fn successors(&self, state: &Self::State, mut visit: impl FnMut(Hop, Self::State)) {
        let row = self.board.frame.width.clamp(1, 63) as isize;
        let [up, left, right, down] = self.inland;
        self.hops(state.0, up, -row, &mut visit);
        self.hops(state.0, left, -1, &mut visit);
        self.hops(state.0, right, 1, &mut visit);
        self.hops(state.0, down, row, &mut visit);
    }

    #[inline(always)]
    fn is_goal(&self, draughts: &Self::State) -> bool {
        *draughts == self.target
    }

    fn why_unsolvable(&self) -> Option<String> {
        self.board.why_cut_off()
    }

    fn is_reversible(&self) -> bool {
        true
    }

    fn heuristic(&self) -> Option<impl Heuristic<Self::State>> {
        offer::consistent_heuristic(self, |it| total_distance(it, &self.moves_to_target))
    }

    fn heuristic_from_start(&self) -> Option<impl Heuristic<Self::State>> {
        offer::consistent_heuristic(self, |it| total_distance(it, &self.moves_from_start))
    }

    fn backward(&self) -> Option<impl Backward<Self::State>> {
        Some(Reversed::new(self, [self.target]))
    }

    fn ranking(&self) -> Option<impl Ranking<Self::State>> {
        self.combinations.as_ref().map(Ranks)
    }

    fn packing(&self) -> Option<impl Packing<Self::State>> {
        let squares = LowBytes::for_bits(self.board.terrain.len());
        let words = |it: &Self::State| it.0.0;
        Some(Mapped::new(squares, words, |words| Draughts(Bits(words))))
    }

    fn rules_id(&self) -> Option<String> {
        let Frame { width, height } = self.board.frame;
        let sets = [self.free, self.stones, self.start().0, self.target.0];
        let [free, stones, start, target] = sets.map(|squares| listed(squares.iter()));
        Some(format!(
            "corners 1 {width}x{height} free {free} stones {stones} start {start} target {target}"
        ))
    }

    fn symmetry(&self) -> Option<impl Symmetry<Self::State>> {
        let images = Images(|&Draughts(squares): &Self::State| {
            let image = move |to: &Vec<usize>| Draughts(squares.iter().map(|it| to[it]).collect());
            self.mirrors.iter().map(image)
        });
        (!self.mirrors.is_empty()).then_some(images)
    }
}

/// A set of draughts as a number.
struct Ranks<'a>(&'a Combinations);

impl<const WORDS: usize> Ranking<Draughts<WORDS>> for Ranks<'_> {
    fn size(&self) -> u64 {
        self.0.count()
    }

    #[inline(always)]
    fn rank(&self, Draughts(draughts): &Draughts<WORDS>) -> u64 {
        match draughts.0[..] {
            [word] => self.0.rank(&word),
            _ => self.0.rank_of(draughts.iter()),
        }
    }

    #[inline(always)]
    fn unrank(&self, rank: u64) -> Draughts<WORDS> {
        Draughts(match WORDS {
            1 => Bits([self.0.unrank(rank); WORDS]),
            _ => self.0.items(rank).collect(),
        })
    }
}

impl Plugin for CornersConfig {
    const NAME: &'static str = "corners";
    const SUMMARY: &'static str = "CornersGame: step and jump draughts into the far corner";
    const EXAMPLE: &'static str = include_str!("../../puzzles/corners/stones.ron");

    fn from_text(text: &Text) -> Result<Vec<Instance<Self>>, InputError> {
        let grids = text.grids(&LEGEND)?.into_iter();
        Ok(grids.map(|grid| grid.map(Self::from_grid)).collect())
    }

    fn set(&mut self, setting: &Setting) -> Result<(), InputError> {
        match setting.field() {
            "board" => self.board = setting.read()?,
            "start" => self.start = setting.read()?,
            "target" => self.target = setting.read()?,
            _ => return Err(setting.refused()),
        }
        Ok(())
    }

    fn build<H: Host>(self, host: H) -> Result<H::Output, InputError> {
        let board = Board::read(&self)?;
        Ok(match board.terrain.len() {
            ..=64 => host.accept(Corners::<1>::on(board)),
            _ => host.accept(Corners::<{ LONGEST_SIDE * LONGEST_SIDE / 64 }>::on(board)),
        })
    }
}

impl<const WORDS: usize> Presentation for Corners<WORDS> {
    /// `O` is a draught, and `*` a target square that is still free.
    fn draw(&self, Draughts(draughts): &Self::State) -> String {
        let draw = |square| match self.board.terrain[square] {
            _ if draughts.contains(square) => 'O',
            _ if self.target.0.contains(square) => '*',
            terrain => terrain,
        };
        self.board.frame.draw_with_names(&draw)
    }

    fn configs(&self) -> Configs<'_, Self> {
        let Board { frame, terrain, .. } = &self.board;
        let rows = quoted(&frame.rows(&|square| terrain[square]));
        let names = |Draughts(squares): &Self::State| {
            Vec::from_iter(squares.iter().map(|square| frame.name(square).to_string()))
        };
        let write = move |start: &Self::State| {
            let (start, target) = (names(start), names(&self.target));
            format!(
                "Corners(\n    board: {rows},\n    start: {start:?},\n    target: {target:?},\n)"
            )
        };
        Configs::new(write).solved(|| {
            let mut solved = self.clone();
            solved.board.start.clone_from(&self.board.target);
            solved.moves_from_start.clone_from(&self.moves_to_target);
            solved
        })
    }

    fn picture(&self, Draughts(draughts): &Self::State) -> Option<Picture> {
        let picture = self.board.frame.picture(&|square| {
            let shape = match self.board.terrain[square] {
                STONE => Some(Shape::Stone),
                FLAG => Some(Shape::Flag),
                _ => draughts.contains(square).then_some(Shape::Disc),
            };
            let ground = match self.target.0.contains(square) {
                true => Ground::Target,
                false => Ground::Floor,
            };
            Cell::new(ground).with(shape.map(Piece::new))
        });
        Some(picture.with_square_names())
    }

    fn write_move(&self, _: &Self::State, hop: &Hop) -> String {
        let [from, to] = [hop.from, hop.to].map(|square| self.board.frame.name(square.into()));
        format!("{from}-{to}")
    }
}
