//! The walks, the pushes, the pulls that undo them, and what the engines are offered.

use std::sync::Mutex;

use super::features::Signs;
use super::matching::{Assignment, Matching};
use super::{Metric, Position, Push, Sokoban};
use crate::packing::{LowBytes, Mapped, Plain};
use crate::plugin::Presentation;
use crate::puzzles::bits::Bits;
use crate::puzzles::grid::Direction;
use crate::{Backward, Costs, Features, Heuristic, Packing, Puzzle, offer};

impl<const WORDS: usize> Sokoban<WORDS> {
    /// Spreads `from` some squares over the `open` ones, until those reached are `enough`, or are
    /// all that there are. Calls `visit` with each square and the steps to it, nearest first.
    #[inline(always)]
    fn flood(
        &self,
        from: Bits<WORDS>,
        open: Bits<WORDS>,
        mut visit: impl FnMut(usize, u32),
        enough: impl Fn(Bits<WORDS>) -> bool,
    ) -> Bits<WORDS> {
        let (mut reached, mut layer, mut steps) = (from, from, 0);
        while !layer.is_empty() && !enough(reached) {
            let mut next = Bits::EMPTY;
            for square in layer.iter() {
                visit(square, steps);
                next.insert_all(&self.around[square]);
            }
            layer = (next & open) - reached;
            reached.insert_all(&layer);
            steps += 1;
        }
        reached
    }

    /// Calls `visit` with each square that the player can walk to, and the steps that it takes.
    #[inline(always)]
    pub(super) fn walk(&self, boxes: Bits<WORDS>, player: usize, visit: impl FnMut(usize, u32)) {
        self.flood(Bits::only(player), self.floor - boxes, visit, |_| false);
    }

    /// `squares`, and all that is joined to them `within` a part of the floor.
    pub(super) fn spread(&self, squares: Bits<WORDS>, within: Bits<WORDS>) -> Bits<WORDS> {
        self.flood(squares, within, |_, _| {}, |_| false)
    }

    /// The squares that the player can walk to.
    #[inline]
    pub(super) fn region(&self, boxes: Bits<WORDS>, player: usize) -> Bits<WORDS> {
        self.spread(Bits::only(player), self.floor - boxes)
    }

    /// The parts that the boxes cut the floor into, each with its first square.
    #[inline]
    pub(super) fn regions(&self, boxes: Bits<WORDS>) -> impl Iterator<Item = (usize, Bits<WORDS>)> {
        let mut unreached = self.floor - boxes;
        std::iter::from_fn(move || {
            let first = unreached.first()?;
            let region = self.region(boxes, first);
            unreached = unreached - region;
            Some((first, region))
        })
    }

    /// The squares next to any of `squares`.
    #[inline(always)]
    pub(super) fn neighbours(&self, squares: Bits<WORDS>) -> Bits<WORDS> {
        let mut all = Bits::EMPTY;
        for square in squares.iter() {
            all.insert_all(&self.around[square]);
        }
        all
    }

    /// The region of a player who was in `before`, and has pushed a box `from` a square `to` the
    /// next. A box seldom cuts a region in two, and a few steps around it show that it has not.
    #[inline]
    pub(super) fn region_after(
        &self,
        boxes: Bits<WORDS>,
        before: Bits<WORDS>,
        from: usize,
        to: usize,
    ) -> Bits<WORDS> {
        if before.contains(to) {
            let parted = self.around[to] - boxes;
            let is_rejoined = |reached| (parted - reached).is_empty();
            let reached = self.flood(Bits::only(from), self.floor - boxes, |_, _| {}, is_rejoined);
            if !is_rejoined(reached) {
                return reached;
            }
        }
        (before - boxes) | self.region(boxes | before, from)
    }

    /// Takes a `dyn` so that it is compiled once. A push costs far more than the call.
    ///
    /// If it `prunes`, it leaves out pushes that lose a box, and those that can wait for a corral.
    fn pushes(
        &self,
        position: &Position<WORDS>,
        prunes: bool,
        visit: &mut dyn FnMut(Push, Position<WORDS>),
    ) {
        let (boxes, player) = (position.boxes, position.player.into());
        let region = (self.metric == Metric::Pushes).then(|| self.region(boxes, player));
        let mut push = |from: usize, way, steps| {
            let to = match prunes {
                true => self.safe_push(&boxes, from, way),
                false => self.vacant(&boxes, from, way),
            };
            let Some(to) = to else { return };
            let boxes = boxes.moved(from, to);
            let next = match region {
                Some(it) => Position::within(boxes, &self.region_after(boxes, it, from, to)),
                None => Position::new(boxes, from),
            };
            let from = from as u16;
            visit(Push { from, way, steps }, next);
        };
        let Some(region) = region else {
            return self.walk(boxes, player, |square, steps| {
                let ahead = Direction::each(|way| Some((self.level.next(square, way)?, way)));
                for (from, way) in ahead.filter(|&(from, _)| boxes.contains(from)) {
                    push(from, way, steps + 1);
                }
            });
        };
        let urgent = prunes.then(|| self.urgent_boxes(boxes, region, self.targets));
        for from in urgent.flatten().unwrap_or(boxes).iter() {
            for way in Direction::ALL {
                if self.is_behind(&region, from, way) {
                    push(from, way, 1);
                }
            }
        }
    }

    fn estimator<'a>(&'a self, ends: &'a Matching) -> Option<impl Heuristic<Position<WORDS>>> {
        let last = Mutex::new(Assignment::new());
        offer::consistent_heuristic(self, move |position: &Position<WORDS>| {
            let estimate = |earlier: &mut _| ends.fewest_pushes(self.stances(position), earlier);
            match last.try_lock() {
                _ if self.level.stranded.is_some() => 0,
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

    fn useful_successors(&self, state: &Self::State, mut visit: impl FnMut(Push, Self::State)) {
        self.pushes(state, true, &mut visit);
    }

    fn successors_after(&self, it: &Self::State, _: &Push, visit: impl FnMut(Push, Self::State)) {
        self.useful_successors(it, visit);
    }

    fn is_goal(&self, position: &Position<WORDS>) -> bool {
        position.boxes == self.targets && self.level.stranded.is_none()
    }

    fn is_dead_end(&self, position: &Position<WORDS>) -> bool {
        self.level.stranded.is_some() || self.is_deadlocked(position)
    }

    fn why_unsolvable(&self) -> Option<String> {
        let stranded = self.level.stranded.clone();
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
        let metric = format!("{:?}", self.metric).to_lowercase();
        let starts = match self.may_start_anywhere {
            true => "any",
            false => "one",
        };
        let level = self.draw(&self.start).replace('\n', "|");
        Some(format!("sokoban 1 {metric} starts {starts} {level}"))
    }

    fn packing(&self) -> Option<impl Packing<Position<WORDS>>> {
        Some(Mapped::new(
            (Plain, LowBytes::for_bits(self.level.squares())),
            |position: &Position<WORDS>| (position.player, position.boxes.0),
            |(player, boxes): (u16, _)| Position::new(Bits(boxes), player.into()),
        ))
    }
}

/// Sokoban backwards: the boxes start on the targets, and the player pulls them.
struct Pulls<'a, const WORDS: usize>(&'a Sokoban<WORDS>);

impl<const WORDS: usize> Pulls<'_, WORDS> {
    fn each_predecessor(&self, position: &Position<WORDS>, visit: &mut dyn FnMut(Position<WORDS>)) {
        let (boxes, player) = (position.boxes, position.player.into());
        let stands = match self.0.metric {
            Metric::Pushes => self.0.region(boxes, player),
            Metric::Moves => Bits::only(player),
        };
        for square in stands.iter() {
            for (pulled, behind) in self.pulls(&boxes, square) {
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
        sokoban.walk(boxes, square, |player, _| {
            let position = sokoban.position(boxes, player);
            let may_be_start = sokoban.may_start_anywhere || position == sokoban.start;
            if may_be_start || self.pulls(&boxes, player).next().is_some() {
                visit(position);
            }
        });
    }

    /// The pulls open to a player on `square`, as the box's square and the one backed on to.
    fn pulls(&self, boxes: &Bits<WORDS>, square: usize) -> impl Iterator<Item = (usize, usize)> {
        Direction::each(move |way| {
            let ahead = self.0.level.next(square, way);
            let pulled = ahead.filter(|&ahead| boxes.contains(ahead))?;
            Some((pulled, self.0.vacant(boxes, square, way.opposite())?))
        })
    }
}

impl<const WORDS: usize> Backward<Position<WORDS>> for Pulls<'_, WORDS> {
    fn goals(&self) -> impl IntoIterator<Item = Position<WORDS>> {
        let (sokoban, mut goals) = (self.0, Vec::new());
        if sokoban.level.stranded.is_none() {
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
