//! What a Sokoban player watches: boxes packed in order, an open floor, and boxes in the way.
//! The choice follows Shoham and Schaeffer (2020).

use super::learned::{Stage, Strategy};
use super::trips::LongPushes;
use super::{Position, Sokoban};
use crate::puzzles::bits::Bits;
use crate::puzzles::grid::{Direction, UNREACHABLE, distances};
use crate::{Features, Leaps, Measures};

pub(super) struct Signs<'a, const WORDS: usize>(pub &'a Sokoban<WORDS>);

impl<const WORDS: usize> Features<Position<WORDS>> for Signs<'_, WORDS> {
    fn measure(&self, position: &Position<WORDS>) -> Measures {
        let (sokoban, boxes) = (self.0, &position.boxes);
        let strategy = sokoban.strategy.get_or_init(|| Strategy::new(sokoban));
        let count = |squares: Bits<WORDS>| squares.iter().count() as u32;

        let is_reached = |stage: &Stage<WORDS>| stage.packed.difference(boxes) == Bits::EMPTY;
        let stages_left = strategy.stages.iter().position(is_reached);
        let stages_left = stages_left.unwrap_or(strategy.stages.len() - 1);
        let stage = &strategy.stages[stages_left];
        let to_pack = stages_left as u32 + count(stage.packed.difference(boxes));

        let region = sokoban.region(boxes, position.player.into());
        let corrals = sokoban.regions(boxes.union(&region)).count() as u32;
        let out_of_reach = sokoban.floor.difference(&region).difference(boxes);

        let loose = boxes.difference(&stage.packed);
        let is_in_the_way = |&square: &usize| strategy.behind[square].intersects(&loose);
        // A box that is pushed on before its turn clogs the way, and often cannot come back.
        let crowding = |square: usize| u32::from(NEAR.saturating_sub(stage.pushes[square]));
        Measures::from([to_pack, corrals, count(loose.intersection(&stage.cut_off))]).with_hints([
            loose.iter().filter(is_in_the_way).count() as u32,
            count(out_of_reach),
            count(loose.intersection(&strategy.corridors)),
            loose.iter().map(crowding).sum(),
        ])
    }

    fn is_hopeless(&self, position: &Position<WORDS>) -> bool {
        let region = self.0.region(&position.boxes, position.player.into());
        self.0.has_lost_corral(&position.boxes, &region)
    }

    fn leaps(&self) -> Option<impl Leaps<Position<WORDS>>> {
        Some(LongPushes(self.0))
    }
}

/// A box that is more pushes than this from the next square to fill does not crowd it.
const NEAR: u16 = 100;

impl<const WORDS: usize> Strategy<WORDS> {
    fn new(sokoban: &Sokoban<WORDS>) -> Self {
        let (level, targets) = (&sokoban.level, &sokoban.targets);
        let live = sokoban.floor.difference(&sokoban.dead);
        let is_idle = |square| !live.contains(square) || targets.contains(square);
        let behind = |square| match is_idle(square) {
            true => Bits::EMPTY,
            false => cut_off(sokoban, targets, &Bits::from_iter([square])),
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
        let narrow = Bits::from_iter((0..level.squares()).filter(|&square| !is_in_room(square)));
        Self {
            stages: stages(sokoban),
            behind: (0..level.squares()).map(behind).collect(),
            corridors: narrow
                .union(&sokoban.neighbours(&narrow))
                .difference(targets),
        }
    }
}

fn stages<const WORDS: usize>(sokoban: &Sokoban<WORDS>) -> Vec<Stage<WORDS>> {
    let (mut fuller, mut settled) = (sokoban.targets, sokoban.targets);
    let mut to_fill = Bits::EMPTY;
    let stage = |packed: Bits<WORDS>| {
        let next = fuller.difference(&packed);
        let stage = Stage {
            packed,
            cut_off: match to_fill == Bits::EMPTY {
                true => Bits::EMPTY,
                false => cut_off(sokoban, &to_fill, &settled),
            },
            pushes: pushes_to(sokoban, &next, &packed),
        };
        (fuller, settled) = (packed, settled.intersection(&packed));
        to_fill = to_fill.union(&next);
        stage
    };
    sokoban.packing_order().into_iter().map(stage).collect()
}

/// The live squares from which no box could be pushed to any of `ends`, with `walls` in the way.
fn cut_off<const WORDS: usize>(
    sokoban: &Sokoban<WORDS>,
    ends: &Bits<WORDS>,
    walls: &Bits<WORDS>,
) -> Bits<WORDS> {
    let pushes = pushes_to(sokoban, ends, walls);
    let squares = (0..pushes.len()).filter(|&square| pushes[square] == UNREACHABLE);
    Bits::from_iter(squares)
        .difference(walls)
        .difference(&sokoban.dead)
}

/// The pushes from each square to the nearest of `ends`, for a player who can stand anywhere.
fn pushes_to<const WORDS: usize>(
    sokoban: &Sokoban<WORDS>,
    ends: &Bits<WORDS>,
    walls: &Bits<WORDS>,
) -> Vec<u16> {
    distances(sokoban.level.squares(), ends.iter(), |square| {
        Direction::ALL.into_iter().filter_map(move |way| {
            let next = sokoban.vacant(walls, square, way)?;
            sokoban.vacant(walls, next, way).and(Some(next))
        })
    })
}
