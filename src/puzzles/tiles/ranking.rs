//! Numbering exactly the half of the boards that the start reaches.
//!
//! A rank is the blank's square, and then the order of the tiles, read without the blank. Boards
//! that are expanded in turn thus have the same moves, which the processor can predict.
//!
//! The order is its Lehmer code less the last two digits, which the parity fixes. The first digits
//! depend on the first tiles alone and the last digits on the last tiles alone, so each end is one
//! look-up, and only the tiles between are counted.

use std::sync::OnceLock;

use super::Tiles;
use super::config::{MAX_SQUARES, blank_parity, parity};
use super::position::{Manhattan, Position};
use crate::packing::ByRank;
use crate::ranking::Permutations;
use crate::{Packing, Ranking};

/// Nibble `i` holds `i`: the tiles in order, or how many are below each.
const IN_ORDER: u64 = 0xFEDC_BA98_7654_3210;

/// The head of the order is as long as it can be with no more than this many different heads.
const MOST_HEADS: usize = 8192;

/// The most tiles that a look-up covers at the tail of the order.
const TAIL: usize = 4;

/// Going from a rank, a look-up needs no entry for each choice of tiles, so it covers more.
const LONG_TAIL: usize = 6;
const LONG_TAIL_ORDERS: usize = 720;

pub(super) struct Ranks<'a, const WORDS: usize> {
    orders: &'static Orders,
    squares: u64,
    /// Bit `i` says whether the order is odd when the blank is on square `i`.
    odd_by_blank: u32,
    to_goal: &'a Manhattan<WORDS>,
}

impl<'a, const WORDS: usize> Ranks<'a, WORDS> {
    /// A line has too few states to need numbers, and a wide state far too many.
    pub fn new(puzzle: &'a Tiles<WORDS>) -> Option<Self> {
        static ORDERS: [OnceLock<Orders>; 16] = [const { OnceLock::new() }; 16];
        let (frame, squares) = (puzzle.frame, puzzle.frame.squares());
        if WORDS != 1 || frame.is_line() {
            return None;
        }
        let parity = parity(frame, &puzzle.tiles(&puzzle.start));
        let is_odd = |blank| parity ^ blank_parity(frame, blank);
        Some(Self {
            orders: ORDERS[squares - 1].get_or_init(|| Orders::new(squares - 1)),
            squares: squares as u64,
            odd_by_blank: (0..squares).map(|at| u32::from(is_odd(at)) << at).sum(),
            to_goal: &puzzle.to_goal,
        })
    }
}

impl<const WORDS: usize> Ranking<Position<WORDS>> for Ranks<'_, WORDS> {
    fn size(&self) -> u64 {
        self.orders.count.value * self.squares
    }

    #[inline(always)]
    fn rank(&self, position: &Position<WORDS>) -> u64 {
        let blank = position.blank() as u64;
        let order = without_nibble(position.cells()[0], blank);
        blank * self.orders.count.value + self.orders.rank(order)
    }

    #[inline(always)]
    fn unrank(&self, rank: u64) -> Position<WORDS> {
        let (blank, rank) = self.orders.count.divide(rank);
        let odd = self.odd_by_blank >> blank;
        let order = self.orders.unrank(rank, odd.into());
        let before = nibbles_below(blank);
        let cells = order & before | (order & !before) << 4;
        Position::from_cells([cells; WORDS], blank as usize, self.to_goal)
    }
}

/// Numbers the orders of one parity of the tiles from 1 up, held as nibbles from the lowest.
struct Orders {
    count: Divisor,
    head_bits: u32,
    head_mask: u64,
    /// For the nibbles of a head: its share of the rank, and the unused tiles below each tile.
    head_ranks: Vec<(u64, u64)>,
    /// For each head in turn: its nibbles, the unused tiles, and the sum of its digits.
    heads: Vec<(u64, u64, u64)>,
    head_weight: Divisor,
    middle_weights: Vec<Divisor>,
    /// For the nibbles of a tail, its share of the rank.
    tail_ranks: Box<[u8; 1 << (4 * TAIL)]>,
    /// The weights of the places between the head and the long tail.
    short_middle_weights: Vec<Divisor>,
    /// For each share of the rank and each parity, where the long tail's tiles are among those
    /// unused, in bits. Places past the last tile point at an empty nibble.
    long_tails: Box<[[u8; LONG_TAIL]; LONG_TAIL_ORDERS]>,
}

impl Orders {
    fn new(tiles: usize) -> Self {
        let tail = tiles.min(TAIL);
        let heads = |head: usize| (tiles - head + 1..=tiles).product::<usize>();
        let fits = |&head: &usize| heads(head) <= MOST_HEADS;
        let head = (0..=tiles - tail).rfind(fits).unwrap_or(0);
        let long_tail = (tiles - head).min(LONG_TAIL);
        let weight = |place: usize| Divisor::new((3..(tiles - place) as u64).product());
        let mut orders = Self {
            count: Divisor::new((3..=tiles as u64).product()),
            head_bits: 4 * head as u32,
            head_mask: nibbles_below(head as u64),
            head_ranks: vec![(0, 0); 1 << (4 * head)],
            heads: Vec::new(),
            head_weight: Divisor::new((3..=(tiles - head) as u64).product()),
            middle_weights: (head..tiles - tail).map(weight).collect(),
            tail_ranks: Box::new([0; _]),
            short_middle_weights: (head..tiles - long_tail).map(weight).collect(),
            long_tails: Box::new([[0; LONG_TAIL]; _]),
        };
        for_each_list(tiles, head, |list| {
            let (mut unused, mut below, mut digits) = (IN_ORDER >> 4, IN_ORDER << 4, 0);
            for &tile in list {
                let digit = take(&mut below, tile);
                unused = without_nibble(unused, digit);
                digits += digit;
            }
            let share = orders.heads.len() as u64 * orders.head_weight.value;
            orders.head_ranks[nibbles(list) as usize] = (share, below);
            orders.heads.push((nibbles(list), unused, digits));
        });
        for_each_list(tiles, tail, |list| {
            orders.tail_ranks[nibbles(list) as usize] = (lehmer_code(list).0 / 2) as u8;
        });
        for_each_list(long_tail, long_tail, |list| {
            let (code, digits) = lehmer_code(list);
            orders.long_tails[code / 2 * 2 + digits % 2] =
                std::array::from_fn(|place| 4 * list.get(place).map_or(15, |&tile| tile as u8 - 1));
        });
        orders
    }

    #[inline(always)]
    fn rank(&self, order: u64) -> u64 {
        let (mut rank, mut below) = self.head_ranks[(order & self.head_mask) as usize];
        let mut rest = order >> self.head_bits;
        for weight in &self.middle_weights {
            rank += take(&mut below, rest & 15) * weight.value;
            rest >>= 4;
        }
        rank + u64::from(self.tail_ranks[usize::from(rest as u16)])
    }

    /// The lowest bit of `odd` is the order's parity.
    #[inline(always)]
    fn unrank(&self, rank: u64, odd: u64) -> u64 {
        let (head, mut rank) = self.head_weight.divide(rank);
        let (mut order, mut unused, mut digits) = self.heads[head as usize];
        let mut bits = self.head_bits;
        for weight in &self.short_middle_weights {
            let digit;
            (digit, rank) = weight.divide(rank);
            order |= (unused >> (4 * digit) & 15) << bits;
            unused = without_nibble(unused, digit);
            digits += digit;
            bits += 4;
        }
        let shifts = &self.long_tails[(rank * 2 + ((digits ^ odd) & 1)) as usize];
        let prepend = |tail: u64, shift: &u8| tail << 4 | unused >> shift & 15;
        order | shifts.iter().rfold(0, prepend) << bits
    }
}

/// The place of `list` among the orders of its own tiles, and the sum of that code's digits.
fn lehmer_code(list: &[u64]) -> (usize, usize) {
    (0..list.len()).fold((0, 0), |(code, digits), place| {
        let rest = &list[place..];
        let digit = rest.iter().filter(|&&tile| tile < rest[0]).count();
        (code * rest.len() + digit, digits + digit)
    })
}

/// Visits every list of `length` different tiles, in dictionary order.
fn for_each_list(tiles: usize, length: usize, mut visit: impl FnMut(&[u64])) {
    if let Some(lists) = Permutations::new(tiles, length) {
        let list = |rank| Vec::from_iter(lists.items(rank).map(|item| u64::from(item) + 1));
        (0..lists.count()).for_each(|rank| visit(&list(rank)));
    }
}

/// How many unused tiles are below `tile`, which then counts as used.
#[inline(always)]
fn take(below: &mut u64, tile: u64) -> u64 {
    let digit = *below >> (4 * tile) & 15;
    *below = below.wrapping_sub(0x1111_1111_1111_1110 << (4 * tile));
    digit
}

fn nibbles(list: &[u64]) -> u64 {
    list.iter().rfold(0, |word, nibble| word << 4 | nibble)
}

#[inline(always)]
fn nibbles_below(index: u64) -> u64 {
    (1 << (4 * (index % 16))) - 1
}

#[inline(always)]
fn without_nibble(word: u64, index: u64) -> u64 {
    let below = nibbles_below(index);
    word & below | word >> 4 & !below
}

/// Divides by multiplying, which is exact for a divisor above 2 and a dividend below 2^63.
#[derive(Clone, Copy)]
struct Divisor {
    value: u64,
    reciprocal: u64,
    shift: u32,
}

impl Divisor {
    fn new(value: u64) -> Self {
        let shift = (value - 1).ilog2();
        let reciprocal = (1u128 << (64 + shift)).div_ceil(value.into()) as u64;
        Self {
            value,
            reciprocal,
            shift,
        }
    }

    #[inline(always)]
    fn divide(self, dividend: u64) -> (u64, u64) {
        let product = u128::from(dividend) * u128::from(self.reciprocal);
        let quotient = (product >> 64) as u64 >> self.shift;
        (quotient, dividend - quotient * self.value)
    }
}

/// A position as bytes: its rank if it has one, and otherwise a few bits a square.
pub(super) struct Packer<'a, const WORDS: usize> {
    puzzle: &'a Tiles<WORDS>,
    ranks: Option<ByRank<Ranks<'a, WORDS>>>,
    tile_bits: usize,
}

impl<'a, const WORDS: usize> Packer<'a, WORDS> {
    pub fn new(puzzle: &'a Tiles<WORDS>) -> Self {
        Self {
            puzzle,
            ranks: Ranks::new(puzzle).and_then(ByRank::new),
            tile_bits: puzzle.frame.squares().next_power_of_two().ilog2().max(1) as usize,
        }
    }
}

impl<const WORDS: usize> Packing<Position<WORDS>> for Packer<'_, WORDS> {
    fn packed_len(&self) -> usize {
        match &self.ranks {
            Some(ranks) => ranks.packed_len(),
            None => (self.tile_bits * self.puzzle.frame.squares()).div_ceil(8),
        }
    }

    #[inline]
    fn pack(&self, position: &Position<WORDS>, bytes: &mut [u8]) {
        if let Some(ranks) = &self.ranks {
            return ranks.pack(position, bytes);
        }
        for square in 0..self.puzzle.frame.squares() {
            let bit = square * self.tile_bits;
            let [low, high] = (u16::from(position.tile(square)) << (bit % 8)).to_le_bytes();
            bytes[bit / 8] |= low;
            if let Some(next) = bytes.get_mut(bit / 8 + 1) {
                *next |= high;
            }
        }
    }

    #[inline]
    fn unpack(&self, bytes: &[u8]) -> Position<WORDS> {
        if let Some(ranks) = &self.ranks {
            return ranks.unpack(bytes);
        }
        let tiles = &mut [0; MAX_SQUARES][..self.puzzle.frame.squares()];
        for (square, tile) in tiles.iter_mut().enumerate() {
            let bit = square * self.tile_bits;
            let pair = [bytes[bit / 8], bytes.get(bit / 8 + 1).copied().unwrap_or(0)];
            *tile = (u16::from_le_bytes(pair) >> (bit % 8)) as u8 % (1 << self.tile_bits);
        }
        Position::new(tiles, &self.puzzle.to_goal)
    }
}
