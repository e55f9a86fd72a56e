//! Two IDA* solvers for the 15-puzzle alone, whose goal has the blank first. They check no limits.
//!
//! One is the literature's: recursive, moving tiles in place. The other borrows the engine's own
//! batches, to show what being generic costs.

use crate::harness::Work;

pub type Board = [u8; 16];

const NOWHERE: u8 = 16;

/// For each square of the blank and the square that it came from, where it can go: a count, and
/// then the squares.
static ONWARD: [[[u8; 5]; 32]; 16] = {
    let mut table = [[[0; 5]; 32]; 16];
    let mut index = 0;
    while index < 16 * 32 * 16 {
        let (blank, back, to) = (index / 512, index / 16 % 32, index % 16);
        if to != back && distance(blank, to) == 1 {
            let list = &mut table[blank][back];
            list[0] += 1;
            list[list[0] as usize] = to as u8;
        }
        index += 1;
    }
    table
};

/// For each square of the blank, square of a tile and tile, how sliding it changes the distance.
static CHANGE: [[[i8; 16]; 16]; 16] = {
    let mut table = [[[0; 16]; 16]; 16];
    let mut index = 0;
    while index < 16 * 16 * 16 {
        let (blank, from, tile) = (index / 256, index / 16 % 16, index % 16);
        table[blank][from][tile] = distance(tile, blank) as i8 - distance(tile, from) as i8;
        index += 1;
    }
    table
};

const fn distance(a: usize, b: usize) -> u8 {
    ((a / 4).abs_diff(b / 4) + (a % 4).abs_diff(b % 4)) as u8
}

fn manhattan(board: &Board) -> u8 {
    let tiles = board.iter().enumerate().filter(|(_, tile)| **tile != 0);
    tiles
        .map(|(square, &tile)| distance(square, tile.into()))
        .sum()
}

/// Raises the bound until `search`, which is given the blank's square, finds the goal.
fn deepen(board: &Board, mut search: impl FnMut(u8, u8, &mut u64) -> bool) -> Work {
    let blank = board.iter().position(|&tile| tile == 0).expect("a blank") as u8;
    let (mut bound, mut nodes) = (manhattan(board), 0);
    while !search(blank, bound, &mut nodes) {
        bound += 2;
    }
    Work {
        answer: bound.into(),
        nodes,
    }
}

pub fn recursive(board: &Board) -> Work {
    fn dive(
        board: &mut Board,
        blank: u8,
        back: u8,
        estimate: u8,
        moves_left: u8,
        nodes: &mut u64,
    ) -> bool {
        if estimate == 0 {
            return true;
        }
        let (here, onward) = (
            usize::from(blank & 15),
            &ONWARD[usize::from(blank & 15)][usize::from(back & 31)],
        );
        for &to in onward[1..].iter().take(onward[0].into()) {
            *nodes += 1;
            let there = usize::from(to & 15);
            let tile = board[there];
            let estimate =
                estimate.wrapping_add_signed(CHANGE[here][there][usize::from(tile & 15)]);
            if estimate < moves_left {
                board[here] = tile;
                if dive(board, to, blank, estimate, moves_left - 1, nodes) {
                    return true;
                }
                board[there] = tile;
            }
        }
        false
    }
    deepen(board, |blank, bound, nodes| {
        dive(
            &mut board.clone(),
            blank,
            NOWHERE,
            manhattan(board),
            bound,
            nodes,
        )
    })
}

#[derive(Clone, Copy, Default)]
struct Node {
    tiles: u64,
    blank: u8,
    back: u8,
    estimate: u8,
    /// Its parent's place in the level above, from which the path could be read.
    parent: u16,
}

const BATCH: usize = 256;
const LEVEL: usize = 1024;

pub fn batched(board: &Board) -> Work {
    let tiles = board
        .iter()
        .rev()
        .fold(0, |tiles, &tile| tiles << 4 | u64::from(tile));
    deepen(board, |blank, bound, nodes| {
        let mut levels = vec![[Node::default(); LEVEL]; usize::from(bound) + 2];
        levels[0][0] = Node {
            tiles,
            blank,
            back: NOWHERE,
            estimate: manhattan(board),
            parent: 0,
        };
        let mut pending = Vec::new();
        pending.push(0..1);
        while let Some(depth) = pending.len().checked_sub(1) {
            let level = &mut pending[depth];
            let batch = level.start..level.end.min(level.start + BATCH);
            level.start = batch.end;
            if batch.is_empty() {
                pending.pop();
                continue;
            }
            let (above, below) = levels.split_at_mut(depth + 1);
            let (moves_left, mut kept) = (bound - depth as u8, 0);
            for (node, parent) in above[depth][batch.clone()].iter().zip(batch) {
                if node.estimate == 0 {
                    std::hint::black_box(node.parent);
                    return true;
                }
                let here = usize::from(node.blank & 15);
                let onward = &ONWARD[here][usize::from(node.back & 31)];
                *nodes += u64::from(onward[0]);
                for &to in onward[1..].iter().take(onward[0].into()) {
                    let there = usize::from(to & 15);
                    let tile = node.tiles >> (4 * there) & 15;
                    let estimate = node
                        .estimate
                        .wrapping_add_signed(CHANGE[here][there][tile as usize]);
                    below[0][kept % LEVEL] = Node {
                        tiles: node.tiles ^ tile << (4 * there) ^ tile << (4 * here),
                        blank: to,
                        back: node.blank,
                        estimate,
                        parent: parent as u16,
                    };
                    kept += usize::from(estimate < moves_left);
                }
            }
            pending.push(0..kept);
        }
        false
    })
}
