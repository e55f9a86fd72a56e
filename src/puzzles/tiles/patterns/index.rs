//! Finding a position's entry in every group's table at once.
//!
//! An entry is a sum of one term a tile. So several entries can lie side by side in a word, and
//! that word is a sum of one precomputed term for each byte of the position.

use super::super::Position;
use super::group;
use crate::abstraction::{Sum, Table};

pub(super) struct Index<const WORDS: usize> {
    words: Vec<Word>,
}

struct Word {
    /// For each byte of a position, a row with a term for each value.
    terms: Vec<u64>,
    fields: Vec<Field>,
}

struct Field {
    table: Table,
    shift: u32,
    mask: u64,
}

impl<const WORDS: usize> Index<WORDS> {
    const SQUARES_A_BYTE: usize = 8 / Position::<WORDS>::CELL_BITS;
    const ROW: usize = Position::<WORDS>::TILES.pow(Self::SQUARES_A_BYTE as u32);

    /// Each group is a table and its tiles. A tile on square `s` is looked up at `image[s]`.
    pub fn new(groups: impl Iterator<Item = (Table, Vec<u8>)>, image: &[usize]) -> Self {
        // For each word, what it gains when each tile moves on by one square.
        let mut strides: Vec<(Vec<u64>, Vec<Field>)> = Vec::new();
        let mut shift = u64::BITS;
        for (table, tiles) in groups {
            let entries = (image.len() as u64).pow(tiles.len() as u32);
            let mask = entries.next_power_of_two() - 1;
            if shift + mask.count_ones() > u64::BITS {
                strides.push((vec![0; Position::<WORDS>::TILES], Vec::new()));
                shift = 0;
            }
            let last = strides.len() - 1;
            let (by_tile, fields) = &mut strides[last];
            for (&tile, value) in tiles.iter().zip(group::place_values(image.len())) {
                by_tile[usize::from(tile)] = value << shift;
            }
            fields.push(Field { table, shift, mask });
            shift += mask.count_ones();
        }
        let words = strides.into_iter().map(|(by_tile, fields)| Word {
            terms: Self::terms(&by_tile, image),
            fields,
        });
        let words = words.collect();
        Self { words }
    }

    fn terms(strides: &[u64], image: &[usize]) -> Vec<u64> {
        let bytes = image.len().div_ceil(Self::SQUARES_A_BYTE).max(8);
        let mut terms = vec![0; bytes * Self::ROW];
        for (row, squares) in terms
            .chunks_mut(Self::ROW)
            .zip(image.chunks(Self::SQUARES_A_BYTE))
        {
            for (value, term) in row.iter_mut().enumerate() {
                for (cell, &square) in squares.iter().enumerate() {
                    let tile = value >> (cell * Position::<WORDS>::CELL_BITS);
                    *term += square as u64 * strides[tile % Position::<WORDS>::TILES];
                }
            }
        }
        terms
    }

    #[inline(always)]
    pub fn look_up(&self, position: &Position<WORDS>, sum: &mut Sum<'_>) {
        match &self.words[..] {
            // The 15-puzzle needs one word, and a loop would first copy its bytes out of registers.
            [only] => Self::add_entries(only, position, sum),
            words => words
                .iter()
                .for_each(|word| Self::add_entries(word, position, sum)),
        }
    }

    #[inline(always)]
    fn add_entries(Word { terms, fields }: &Word, position: &Position<WORDS>, sum: &mut Sum<'_>) {
        let bytes = position.cells().map(u64::to_le_bytes);
        // A length that the compiler knows lets it unroll the loop.
        let terms = if WORDS == 1 {
            &terms[..8 * Self::ROW]
        } else {
            terms
        };
        let rows = terms.chunks_exact(Self::ROW).zip(bytes.as_flattened());
        let word: u64 = rows
            .map(|(row, &byte)| row[usize::from(byte) % Self::ROW])
            .sum();
        for field in fields {
            sum.add(field.table, word >> field.shift & field.mask);
        }
    }
}
