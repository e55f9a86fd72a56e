//! A maze with keys and doors, after Advent of Code 2019, day 18: collect every key.

use std::collections::BTreeSet;

pub type Walker = ((usize, usize), BTreeSet<char>);

pub const START: Walker = ((1, 1), BTreeSet::new());

pub struct Maze {
    rows: Vec<Vec<char>>,
    keys: usize,
}

impl Maze {
    /// Each room opens to the one above it or on its left, and some to both.
    pub fn random(side: usize, keys: usize, seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut rows = vec![vec!['#'; 2 * side + 1]; 2 * side + 1];
        let mut rooms = Vec::new();
        for at in 0..side * side {
            let (y, x) = (at / side * 2 + 1, at % side * 2 + 1);
            let ways = random.u8(..9);
            rows[y][x] = '.';
            if y > 1 && (x == 1 || ways <= 4) {
                rows[y - 1][x] = '.';
            }
            if x > 1 && (y == 1 || ways >= 4) {
                rows[y][x - 1] = '.';
            }
            rooms.extend(Some((y, x)).filter(|_| x > 1 && y > 1));
        }
        random.shuffle(&mut rooms);
        for (thing, (y, x)) in ('a'..).take(keys).chain('A'..='C').zip(rooms) {
            rows[y][x] = thing;
        }
        Self { rows, keys }
    }

    pub fn successors(&self, &((y, x), ref keys): &Walker) -> Vec<Walker> {
        let mut all = Vec::new();
        for (y, x) in [(y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)] {
            let square = self.rows[y][x];
            let is_locked = square.is_uppercase() && !keys.contains(&square.to_ascii_lowercase());
            if square != '#' && !is_locked {
                let mut keys = keys.clone();
                keys.extend(Some(square).filter(char::is_ascii_lowercase));
                all.push(((y, x), keys));
            }
        }
        all
    }

    pub fn is_done(&self, (_, keys): &Walker) -> bool {
        keys.len() == self.keys
    }
}
