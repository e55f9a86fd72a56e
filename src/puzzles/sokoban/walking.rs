//! Where the player can go without pushing.

use super::Sokoban;
use super::level::WALL;
use crate::puzzles::bits::Bits;

impl<const N: usize> Sokoban<N> {
    /// Calls `visit` with each square that the player can walk to and the steps that it takes,
    /// nearest first. Returns those squares.
    #[inline(always)]
    pub(super) fn walk(
        &self,
        boxes: &Bits<N>,
        player: usize,
        mut visit: impl FnMut(usize, u32),
    ) -> Bits<N> {
        let mut queue = [[0_u16; 64]; N];
        let queue = queue.as_flattened_mut();
        let mut closed = *boxes;
        closed.insert(player);
        queue[0] = player as u16;
        let (mut head, mut tail, mut steps) = (0, 1, 0);
        while head < tail {
            for place in std::mem::replace(&mut head, tail)..head {
                let square = usize::from(queue[place]);
                visit(square, steps);
                for next in self.level.neighbours[square] {
                    if next != WALL && !closed.contains(next.into()) {
                        closed.insert(next.into());
                        queue[tail] = next;
                        tail += 1;
                    }
                }
            }
            steps += 1;
        }
        closed.difference(boxes)
    }

    /// The squares that the player can walk to.
    pub(super) fn region(&self, boxes: &Bits<N>, player: usize) -> Bits<N> {
        self.walk(boxes, player, |_, _| {})
    }
}
