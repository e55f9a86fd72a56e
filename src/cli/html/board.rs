//! A board through the steps of a solution.
//!
//! Each sprite is written once, with the steps at which it appears and vanishes. The script only
//! shows and hides, and the last move is whatever appeared or vanished at this step.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use askama::Template;

use super::render;
use super::sprite::{CELL, Sprite, sprites};
use crate::config::Square;
use crate::plugin::{Picture, Presentation};
use crate::puzzle::Cost;

/// A page is drawn up to this many moves, and this many cells in all, so that browsers open it.
const MOST_MOVES: usize = 10_000;
const MOST_CELLS: usize = 4 << 20;

/// One or more positions, drawn as markup.
#[derive(Clone, Debug)]
pub(crate) struct Board {
    pub(super) markup: String,
}

/// A solution to step through.
#[derive(Clone, Debug)]
pub(crate) struct Replay {
    pub(super) board: Board,
    pub(super) start: Option<String>,
    pub(super) cost: Cost,
    /// The moves that are drawn.
    pub(super) moves: Vec<String>,
    pub(super) undrawn: u64,
}

impl Board {
    pub fn of<P: Presentation>(puzzle: &P, state: &P::State) -> Self {
        Self::along(puzzle, std::slice::from_ref(state), &[])
    }

    fn along<P: Presentation>(puzzle: &P, states: &[P::State], moves: &[P::Move]) -> Self {
        match puzzle.picture_path(states, moves) {
            Some(pictures) => Self::of_pictures(&pictures),
            None => Self::of_texts(puzzle.draw_path(states, moves)),
        }
    }

    fn of_texts(texts: Vec<String>) -> Self {
        let frames = cast(texts.into_iter().map(|text| vec![text]));
        let markup = render(&TextBoard { frames });
        Self { markup }
    }

    fn of_pictures(pictures: &[Picture]) -> Self {
        let columns = pictures.iter().map(Picture::width).max().unwrap_or(0);
        let rows = pictures.iter().map(Picture::height).max().unwrap_or(0);
        let mut sprites = cast(pictures.iter().map(sprites));
        sprites.sort_by_key(|sprite| sprite.item.look.is_piece);
        let mut kinds = HashMap::new();
        let kinds = sprites.iter().map(|Timed { item, .. }| {
            let next = kinds.len();
            *kinds.entry(&item.look).or_insert(next)
        });
        let has_names = pictures.iter().any(Picture::has_square_names);
        let margin = if has_names { CELL * 3 / 5 } else { 4 };
        let markup = render(&PictureBoard {
            kinds: kinds.collect(),
            sprites: &sprites,
            names: if has_names {
                edge_names(columns, rows)
            } else {
                Vec::new()
            },
            margin,
            width: columns * CELL + 2 * margin,
            height: rows * CELL + 2 * margin,
        });
        Self { markup }
    }
}

impl Replay {
    /// `states` holds the start, and then the state after each move.
    pub fn of<P: Presentation>(
        puzzle: &P,
        states: &[P::State],
        moves: &[P::Move],
        cost: Cost,
    ) -> Self {
        let cells = puzzle.picture(&states[0]).map_or(0, |it| it.cells().len());
        let drawn = moves.len().min(MOST_MOVES).min(MOST_CELLS / cells.max(1));
        let (states, drawn_moves) = (&states[..=drawn], &moves[..drawn]);
        Self {
            board: Board::along(puzzle, states, drawn_moves),
            start: puzzle.start_name(&states[0]),
            cost,
            moves: puzzle.write_moves(states, drawn_moves),
            undrawn: (moves.len() - drawn) as u64,
        }
    }
}

/// Something that is on show for some of the steps.
struct Timed<T> {
    item: T,
    /// The steps at which it appears and vanishes, by turns.
    changes: Vec<usize>,
}

impl<T> Timed<T> {
    fn steps(&self) -> String {
        let steps: Vec<_> = self.changes.iter().map(usize::to_string).collect();
        steps.join(" ")
    }

    fn opens(&self) -> bool {
        self.changes[0] == 0
    }
}

/// Everything that any step shows, in order of first appearance.
fn cast<T: Clone + Eq + Hash>(steps: impl Iterator<Item = Vec<T>>) -> Vec<Timed<T>> {
    let mut all: Vec<Timed<T>> = Vec::new();
    let (mut numbers, mut shown) = (HashMap::new(), HashSet::new());
    for (step, items) in steps.enumerate() {
        let number_of = |item| {
            *numbers.entry(item).or_insert_with_key(|item: &T| {
                let (item, changes) = (item.clone(), Vec::new());
                all.push(Timed { item, changes });
                all.len() - 1
            })
        };
        let now: HashSet<usize> = items.into_iter().map(number_of).collect();
        for &changed in now.symmetric_difference(&shown) {
            all[changed].changes.push(step);
        }
        shown = now;
    }
    all
}

/// The letters below the columns and the numbers beside the rows, each with its place.
fn edge_names(columns: usize, rows: usize) -> Vec<(isize, isize, String)> {
    let middle = |index: usize| (index * CELL + CELL / 2) as isize;
    let letters = (0..columns).map(|column| {
        let square = Square::new(column, 0).to_string();
        let letters = square.trim_end_matches('1').to_owned();
        (middle(column), (rows * CELL + 12) as isize, letters)
    });
    let numbers = (0..rows).map(|row| (-12, middle(row), (rows - row).to_string()));
    letters.chain(numbers).collect()
}

#[derive(Template)]
#[template(path = "picture.html")]
struct PictureBoard<'a> {
    sprites: &'a [Timed<Sprite>],
    /// Sprites of one kind may be the same piece in different places.
    kinds: Vec<usize>,
    names: Vec<(isize, isize, String)>,
    margin: usize,
    width: usize,
    height: usize,
}

#[derive(Template)]
#[template(path = "text.html")]
struct TextBoard {
    frames: Vec<Timed<String>>,
}
