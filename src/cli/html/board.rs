//! A board through the steps of a solution.
//!
//! Each sprite is written once, with the steps at which it appears and vanishes. The script only
//! shows and hides, and the last move is whatever appeared or vanished at this step.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use askama::Template;

use super::sprite::{CELL, Sprite, sprites};
use crate::cli::records::path::{DrawingLimit, Path};
use crate::config::Square;
use crate::plugin::Picture;

/// A page is drawn up to this many moves, and this many cells or characters in all, so that browsers
/// open it.
const MOST_MOVES: usize = 10_000;
const MOST_CELLS: usize = 4 << 20;
/// A path that shows more different sprites than this is drawn no further.
const MOST_SPRITES: usize = 20_000;

/// One or more positions, drawn as markup.
pub(super) struct Board {
    pub markup: String,
    /// How many moves are drawn.
    pub moves: usize,
}

impl Board {
    pub fn of(path: &Path, limit: &DrawingLimit) -> Self {
        let mut pictures = path.pictures(limit).peekable();
        if pictures.peek().is_some() {
            return Self::of_pictures(pictures);
        }
        let texts = path.texts(limit).map(|text| (text.len(), vec![text]));
        let (frames, moves) = timeline(texts);
        let markup = TextBoard { frames }.to_string();
        Self { markup, moves }
    }

    fn of_pictures(pictures: impl Iterator<Item = Picture>) -> Self {
        let (mut columns, mut rows, mut has_names) = (0, 0, false);
        let (mut sprites, moves) = timeline(pictures.map(|picture| {
            (columns, rows) = (columns.max(picture.width()), rows.max(picture.height()));
            has_names |= picture.names_squares;
            (picture.cells().len(), sprites(&picture))
        }));
        sprites.sort_by_key(|sprite| sprite.item.look.is_piece);
        let mut kinds = HashMap::new();
        let kinds = sprites.iter().map(|Timed { item, .. }| {
            let next = kinds.len();
            *kinds.entry(&item.look).or_insert(next)
        });
        let margin = if has_names { CELL * 3 / 5 } else { 4 };
        let board = PictureBoard {
            kinds: kinds.collect(),
            sprites: &sprites,
            names: has_names.then(|| edge_names(columns, rows)),
            margin,
            width: columns * CELL + 2 * margin,
            height: rows * CELL + 2 * margin,
        };
        let markup = board.to_string();
        Self { markup, moves }
    }
}

/// Something that is on show for some of the steps.
struct Timed<T> {
    item: T,
    /// The steps at which it appears and vanishes, by turns.
    changes: Vec<usize>,
}

/// Everything that any step shows, in order of first appearance, and the last step that is drawn.
/// Each step comes after its size.
fn timeline<T: Clone + Eq + Hash>(
    steps: impl Iterator<Item = (usize, Vec<T>)>,
) -> (Vec<Timed<T>>, usize) {
    let mut all: Vec<Timed<T>> = Vec::new();
    let (mut numbers, mut shown) = (HashMap::new(), HashSet::new());
    let (mut last, mut cells) = (0, 0);
    for (step, (size, items)) in (0..=MOST_MOVES).zip(steps) {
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
        (shown, last, cells) = (now, step, cells + size);
        if cells > MOST_CELLS || all.len() > MOST_SPRITES {
            break;
        }
    }
    (all, last)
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
    names: Option<Vec<(isize, isize, String)>>,
    margin: usize,
    width: usize,
    height: usize,
}

#[derive(Template)]
#[template(path = "text.html")]
struct TextBoard {
    frames: Vec<Timed<String>>,
}
