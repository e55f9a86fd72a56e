//! What a Sokoban player watches: boxes packed in order, an open floor, and boxes in the way.
//! The choice follows Shoham and Schaeffer (2020).

use super::trips::LongPushes;
use super::{Position, Sokoban, Stage, Strategy};
use crate::puzzles::bits::Bits;
use crate::puzzles::grid::{Direction, UNREACHABLE, distances};
use crate::{Features, Leaps, Measures};

pub(super) struct Signs<'a, const WORDS: usize>(pub &'a Sokoban<WORDS>);

impl<const WORDS: usize> Features<Position<WORDS>> for Signs<'_, WORDS> {
    fn measure(&self, position: &Position<WORDS>) -> Measures {
        let (sokoban, boxes) = (self.0, position.boxes);
        let strategy = sokoban.strategy.get_or_init(|| sokoban.strategy());

        let is_reached = |stage: &Stage<WORDS>| (stage.packed - boxes).is_empty();
        let stages_left = strategy.stages.iter().position(is_reached);
        let stages_left = stages_left.unwrap_or(strategy.stages.len() - 1);
        let stage = &strategy.stages[stages_left];
        let to_pack = stages_left as u32 + (stage.packed - boxes).len();

        let region = sokoban.region(boxes, position.player.into());
        let corrals = sokoban.regions(boxes | region).count() as u32;
        let out_of_reach = sokoban.floor - region - boxes;

        let loose = boxes - stage.packed;
        let is_in_the_way = |&square: &usize| strategy.behind[square].intersects(&loose);
        // A box that is pushed on before its turn clogs the way, and often cannot come back.
        let crowding = |square: usize| u32::from(NEAR.saturating_sub(stage.pushes[square]));
        Measures::from([to_pack, corrals, (loose & stage.cut_off).len()]).with_hints([
            loose.iter().filter(is_in_the_way).count() as u32,
            out_of_reach.len(),
            (loose & strategy.corridors).len(),
            loose.iter().map(crowding).sum(),
        ])
    }

    fn is_hopeless(&self, position: &Position<WORDS>) -> bool {
        self.0.has_lost_corral(position)
    }

    fn leaps(&self) -> Option<impl Leaps<Position<WORDS>>> {
        Some(LongPushes(self.0))
    }
}

/// A box that is more pushes than this from the next square to fill does not crowd it.
const NEAR: u16 = 100;

impl<const WORDS: usize> Sokoban<WORDS> {
    fn strategy(&self) -> Strategy<WORDS> {
        let (level, targets) = (&self.level, self.targets);
        let behind = |square| match (self.dead | targets).contains(square) {
            true => Bits::EMPTY,
            false => self.cut_off(targets, Bits::only(square)),
        };
        let is_in_room = |square| {
            let makes_a_block = |(up, across)| {
                let diagonal = level.next(square, up).and_then(|it| level.next(it, across));
                diagonal.and(level.next(square, across)).is_some()
            };
            let [up, down, left, right] = Direction::ALL;
            let corners = [(up, left), (up, right), (down, left), (down, right)];
            corners.into_iter().any(makes_a_block)
        };
        let narrow = Bits::those(level.squares(), |square| !is_in_room(square));
        Strategy {
            stages: self.packing_stages(),
            behind: (0..level.squares()).map(behind).collect(),
            corridors: (narrow | self.neighbours(narrow)) - targets,
        }
    }

    fn packing_stages(&self) -> Vec<Stage<WORDS>> {
        let (mut fuller, mut settled) = (self.targets, self.targets);
        let mut to_fill = Bits::EMPTY;
        let stage = |packed: Bits<WORDS>| {
            let next = fuller - packed;
            let stage = Stage {
                packed,
                cut_off: match to_fill.is_empty() {
                    true => Bits::EMPTY,
                    false => self.cut_off(to_fill, settled),
                },
                pushes: self.pushes_to(next, packed),
            };
            (fuller, settled) = (packed, settled & packed);
            to_fill = to_fill | next;
            stage
        };
        self.packing_order().into_iter().map(stage).collect()
    }

    /// The live squares from which no box could be pushed to any of `ends`, with `walls` in the way.
    fn cut_off(&self, ends: Bits<WORDS>, walls: Bits<WORDS>) -> Bits<WORDS> {
        let pushes = self.pushes_to(ends, walls);
        Bits::those(pushes.len(), |square| pushes[square] == UNREACHABLE) - walls - self.dead
    }

    /// The pushes from each square to the nearest of `ends`, for a player who can stand anywhere.
    fn pushes_to(&self, ends: Bits<WORDS>, walls: Bits<WORDS>) -> Vec<u16> {
        let pull = |square, way| {
            let next = self.vacant(&walls, square, way)?;
            self.vacant(&walls, next, way).and(Some(next))
        };
        distances(self.level.squares(), ends.iter(), |square| {
            Direction::ALL
                .into_iter()
                .filter_map(move |way| pull(square, way))
        })
    }
}
