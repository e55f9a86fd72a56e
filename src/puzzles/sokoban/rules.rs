//! The pushes, the pulls that undo them, and what the engines are offered.

use std::sync::Mutex;

use super::config::Metric;
use super::features::Signs;
use super::matching::{Assignment, Matching};
use super::{Position, Push, Sokoban};
use crate::packing::{LowBytes, Mapped, Plain};
use crate::plugin::Presentation;
use crate::puzzles::bits::Bits;
use crate::puzzles::grid::Direction;
use crate::{Backward, Costs, Features, Heuristic, Packing, Puzzle, offer};

impl<const WORDS: usize> Sokoban<WORDS> {
    /// Takes a `dyn` so that it is compiled once. A push costs far more than the call.
    ///
    /// If it `prunes`, it leaves out pushes that lose a box, and those that can wait for a corral.
    fn pushes(
        &self,
        position: &Position<WORDS>,
        prunes: bool,
        visit: &mut dyn FnMut(Push, Position<WORDS>),
    ) {
        let boxes = &position.boxes;
        let player = position.player.into();
        let region = (self.metric == Metric::Pushes).then(|| self.region(boxes, player));
        let mut push = |from: usize, way, steps| {
            let Some(to) = self.vacant(boxes, from, way) else {
                return;
            };
            let boxes = boxes.moved(from, to);
            if prunes && (self.dead.contains(to) || self.freezes(boxes, to)) {
                return;
            }
            let after = region.map(|before| self.region_after(&boxes, &before, from, to));
            let player = after.and_then(|mut after| after.pop()).unwrap_or(from) as u16;
            let from = from as u16;
            visit(Push { from, way, steps }, Position { boxes, player });
        };
        let Some(region) = region else {
            return self.walk(boxes, player, |square, steps| {
                for way in Direction::ALL {
                    match self.level.next(square, way) {
                        Some(from) if boxes.contains(from) => push(from, way, steps + 1),
                        _ => {}
                    }
                }
            });
        };
        let urgent = prunes.then(|| self.urgent_boxes(boxes, &region)).flatten();
        for from in urgent.unwrap_or(*boxes).iter() {
            for way in Direction::ALL {
                let behind = self.level.next(from, way.opposite());
                if behind.is_some_and(|behind| region.contains(behind)) {
                    push(from, way, 1);
                }
            }
        }
    }

    fn estimator<'a>(
        &'a self,
        matching: &'a Matching,
    ) -> Option<impl Heuristic<Position<WORDS>> + 'a> {
        let last = Mutex::new(Assignment::new());
        offer::consistent_heuristic(self, move |position: &Position<WORDS>| {
            let estimate =
                |earlier: &mut _| matching.fewest_pushes(self.stances(position), earlier);
            match last.try_lock() {
                _ if self.stranded.is_some() => 0,
                Ok(mut last) => estimate(&mut last),
                Err(_) => estimate(&mut Assignment::new()),
            }
        })
    }
}

impl<const WORDS: usize> Puzzle for Sokoban<WORDS> {
    type State = Position<WORDS>;
    type Move = Push;

    fn starts(&self) -> impl IntoIterator<Item = Position<WORDS>> {
        [self.start]
    }

    fn successors(&self, position: &Position<WORDS>, mut visit: impl FnMut(Push, Position<WORDS>)) {
        self.pushes(position, false, &mut visit);
    }

    fn useful_successors(
        &self,
        position: &Position<WORDS>,
        mut visit: impl FnMut(Push, Position<WORDS>),
    ) {
        self.pushes(position, true, &mut visit);
    }

    fn successors_after(
        &self,
        position: &Position<WORDS>,
        _: &Push,
        mut visit: impl FnMut(Push, Position<WORDS>),
    ) {
        self.pushes(position, true, &mut visit);
    }

    fn is_goal(&self, position: &Position<WORDS>) -> bool {
        position.boxes == self.targets && self.stranded.is_none()
    }

    fn is_dead_end(&self, position: &Position<WORDS>) -> bool {
        self.stranded.is_some() || self.is_deadlocked(position)
    }

    fn why_unsolvable(&self) -> Option<String> {
        let stranded = self.stranded.clone();
        stranded.or_else(|| self.explain_deadlock(&self.start))
    }

    fn costs(&self) -> Option<impl Costs<Position<WORDS>, Push>> {
        (self.metric == Metric::Moves).then_some(|_: &Position<WORDS>, push: &Push| push.steps)
    }

    fn heuristic(&self) -> Option<impl Heuristic<Position<WORDS>>> {
        self.estimator(&self.to_targets)
    }

    fn heuristic_from_start(&self) -> Option<impl Heuristic<Position<WORDS>>> {
        self.estimator(&self.from_start)
    }

    fn features(&self) -> Option<impl Features<Position<WORDS>>> {
        Some(Signs(self))
    }

    fn backward(&self) -> Option<impl Backward<Position<WORDS>>> {
        Some(Pulls(self))
    }

    fn rules_id(&self) -> Option<String> {
        let metric = match self.metric {
            Metric::Pushes => "pushes",
            Metric::Moves => "moves",
        };
        let starts = if self.may_start_anywhere {
            "any"
        } else {
            "one"
        };
        let level = self.draw(&self.start).replace('\n', "|");
        Some(format!("sokoban 1 {metric} starts {starts} {level}"))
    }

    fn packing(&self) -> Option<impl Packing<Position<WORDS>>> {
        Some(Mapped::new(
            (Plain, LowBytes::for_bits(self.level.squares())),
            |position: &Position<WORDS>| (position.player, position.boxes.0),
            |(player, boxes)| Position {
                boxes: Bits(boxes),
                player,
            },
        ))
    }
}

/// Sokoban backwards: the boxes start on the targets, and the player pulls them.
struct Pulls<'a, const WORDS: usize>(&'a Sokoban<WORDS>);

impl<const WORDS: usize> Pulls<'_, WORDS> {
    fn each_predecessor(&self, position: &Position<WORDS>, visit: &mut dyn FnMut(Position<WORDS>)) {
        let (boxes, player) = (&position.boxes, position.player.into());
        let stands = match self.0.metric {
            Metric::Pushes => self.0.region(boxes, player),
            Metric::Moves => Bits::from_iter([player]),
        };
        for square in stands.iter() {
            for (pulled, behind) in self.pulls(boxes, square) {
                // No push can bring a box to a square that none could reach alone.
                if self.0.may_start_anywhere || self.0.from_start.connects(square) {
                    self.placings(boxes.moved(pulled, square), behind, visit);
                }
            }
        }
    }

    /// Calls `visit` with each position that has these boxes and the player within a walk of
    /// `square`, leaving out those that neither a push nor the start could be.
    fn placings(&self, boxes: Bits<WORDS>, square: usize, visit: &mut dyn FnMut(Position<WORDS>)) {
        let sokoban = self.0;
        if sokoban.metric == Metric::Pushes {
            return visit(sokoban.position(boxes, square));
        }
        sokoban.walk(&boxes, square, |player, _| {
            let position = sokoban.position(boxes, player);
            let may_be_start = sokoban.may_start_anywhere || position == sokoban.start;
            if may_be_start || self.pulls(&boxes, player).next().is_some() {
                visit(position);
            }
        });
    }

    /// The pulls open to a player on `square`, as the box's square and the one backed on to.
    fn pulls(&self, boxes: &Bits<WORDS>, square: usize) -> impl Iterator<Item = (usize, usize)> {
        Direction::ALL.into_iter().filter_map(move |way| {
            let ahead = self.0.level.next(square, way);
            let pulled = ahead.filter(|&ahead| boxes.contains(ahead))?;
            Some((pulled, self.0.vacant(boxes, square, way.opposite())?))
        })
    }
}

impl<const WORDS: usize> Backward<Position<WORDS>> for Pulls<'_, WORDS> {
    fn goals(&self) -> impl IntoIterator<Item = Position<WORDS>> {
        let (sokoban, mut goals) = (self.0, Vec::new());
        if sokoban.stranded.is_none() {
            for (square, _) in sokoban.regions(sokoban.targets) {
                self.placings(sokoban.targets, square, &mut |goal| goals.push(goal));
            }
        }
        goals
    }

    fn predecessors(&self, position: &Position<WORDS>, mut visit: impl FnMut(Position<WORDS>)) {
        self.each_predecessor(position, &mut visit);
    }
}
