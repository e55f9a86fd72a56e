//! The tests that neither move pruning nor dominance loses the optimal solutions.
//!
//! What may follow a move depends on that move, so its test works on edges. An edge is *kept* if it
//! lies on an optimal solution and either ends at a goal or lets a kept edge follow. Every solvable
//! state needs one.

use fixedbitset::FixedBitSet;

use super::capabilities::Pruning;
use super::checker::{Checker, Tested, offered};
use crate::analysis::graph::{Direction, Edge};
use crate::analysis::space::{Mark, Move, Space};
use crate::store::{Id, LeasedVec};

/// About how many moves have what follows them compared with the legal moves.
const MOVES_FOLLOWED: usize = 500_000;

/// About how many pairs are compared. A key may have so many states that all pairs would take hours.
const PAIRS: usize = 50_000_000;

const CUTS_OFF: &str = "pruning cuts off every optimal solution from this state";

impl<S: Space + ?Sized> Checker<'_, S> {
    pub fn pruning(&self) -> Tested {
        let per_state = MOVES_FOLLOWED.div_ceil(self.graph.len().max(1));
        self.each(self.expanded(), &mut |node| {
            self.offered(node, Pruning::Useful)?;
            let mut ways_in = self.graph.incoming(node).take(per_state);
            ways_in.try_for_each(|edge| self.offered(node, Pruning::After(edge)).map(drop))
        })?;
        self.require_a_goal()?;

        let certain = self.certain_nodes()?;
        self.keeps_a_solution(&certain, true)?;
        self.keeps_a_path(&certain)?;
        self.keeps_a_solution(&certain, false)
    }

    /// A move may remember the moves before it, so this follows whole paths, and can afford that
    /// only from the states nearest a goal.
    fn keeps_a_path(&self, certain: &[Id]) -> Tested {
        let mark = self.space.mark();
        let mut moves_left = MOVES_FOLLOWED;
        let is_done = |node: Id| self.space.is_goal(node);
        self.each(certain.iter().copied(), &mut |node| {
            if moves_left == 0 || is_done(node) {
                return Ok(());
            }
            let firsts = self.graph.outgoing(node);
            let mut ends = Vec::from_iter(firsts.map(|e| (e, e)));
            while let Some((edge, last)) = ends.pop() {
                let to = self.graph.edges()[edge].to;
                if !self.is_optimal(edge) {
                    continue;
                } else if moves_left == 0 || is_done(to) {
                    return Ok(());
                }
                moves_left -= 1;
                // The moves that were made after `last` have all been followed.
                let moves = mark.moves.max(last + 1);
                self.space.release(Mark { moves, ..mark });
                ends.extend(self.offered(to, Pruning::OnPath(last))?);
            }
            self.blame_solvable(node, None, CUTS_OFF)
        })
    }

    fn keeps_a_solution(&self, certain: &[Id], knows_last_move: bool) -> Tested {
        let after = |edge| match knows_last_move {
            true => Pruning::After(edge),
            false => Pruning::Useful,
        };
        let mut goals = FixedBitSet::with_capacity(self.graph.len());
        goals.extend(self.sample.goals.iter().map(|&node| node as usize));
        let mut kept = FixedBitSet::with_capacity(self.graph.edges().len());
        // Nearest the goal first, one pass is enough unless some moves cost nothing.
        loop {
            let mut grew = false;
            self.each(certain.iter().copied(), &mut |node| {
                let firsts = match knows_last_move || !self.graph.is_expanded(node) {
                    true => Vec::from_iter(self.graph.outgoing(node).map(|edge| (edge, edge))),
                    false => self.offered(node, Pruning::Useful)?,
                };
                for (edge, _) in firsts {
                    let to = self.graph.edges()[edge].to;
                    let is_kept = |&(next, _): &(usize, Move)| kept[next];
                    if !kept[edge]
                        && self.is_optimal(edge)
                        && (goals[to as usize]
                            || self.offered(to, after(edge))?.iter().any(is_kept))
                    {
                        kept.insert(edge);
                        grew = true;
                    }
                }
                Ok(())
            })?;
            let is_lost = |&&node: &&Id| {
                !goals[node as usize] && !self.graph.outgoing(node).any(|edge| kept[edge])
            };
            let mut lost = certain.iter().filter(is_lost);
            let Some(&first) = lost.clone().next() else {
                return Ok(certain.len() as u64);
            };
            if !grew {
                let node = lost.find(|&&node| self.is_reachable(node));
                return self.blame_solvable(*node.unwrap_or(&first), None, CUTS_OFF);
            }
        }
    }

    /// The edges from `node` that pruning offers, each with its move as pruning gave it.
    fn offered(&self, node: Id, pruning: Pruning) -> Tested<Vec<(usize, Move)>> {
        let Self { space, puzzle, .. } = *self;
        let states = space.mark().states;
        let mut offered = Vec::new();
        let legal = self.graph.outgoing(node);
        let mut resume = legal.start;
        for step in (puzzle.pruned_steps)(node, pruning) {
            // Pruning usually keeps the order, so the match is just past the last one.
            let found = (resume..legal.end).chain(legal.start..resume).find(|&e| {
                space.is_same_move(e, step.played)
                    && space.are_equal(self.graph.edges()[e].to, step.to)
            });
            let Some(edge) = found else {
                let after = match pruning {
                    Pruning::After(last) | Pruning::OnPath(last) => {
                        format!("after {}, ", (puzzle.describe_move)(last))
                    }
                    Pruning::Useful => String::new(),
                };
                let message = format!(
                    "{after}pruning offers {} from this state to the other state, which is not \
                     among its successors",
                    (puzzle.describe_move)(step.played)
                );
                return self.blame(node, Some(step.to), &message);
            };
            resume = edge + 1;
            offered.push((edge, step.played));
        }
        let moves = usize::MAX;
        space.release(Mark { states, moves });
        Ok(offered)
    }

    fn is_optimal(&self, edge: usize) -> bool {
        let Edge { from, to, cost, .. } = self.graph.edges()[edge];
        let onward = self.to_goal.of(to);
        onward.is_some_and(|onward| Some(onward + cost) == self.to_goal.of(from))
    }

    /// The solvable nodes all of whose optimal solutions were walked, nearest the goal first: those
    /// for which leaving the walked part must cost more.
    fn certain_nodes(&self) -> Tested<Vec<Id>> {
        let order = self.to_goal.order.iter().copied();
        let mut traced = FixedBitSet::with_capacity(self.graph.len());
        traced.extend(self.sample.traced_back.iter().map(|&node| node as usize));
        // Every state nearer a goal than this was expanded.
        let radius = match order.clone().find(|&node| !traced[node as usize]) {
            Some(node) if self.sample.has_every_goal => self.to_goal.of(node).unwrap_or(0),
            _ => 0,
        };
        let unexpanded = |&node: &Id| !self.graph.is_expanded(node);
        let is_exit = |node: &Id| unexpanded(node) && self.to_goal.of(*node).is_none();
        let exits = Vec::from_iter(self.graph.nodes().filter(is_exit));
        let escape = self.graph.distances(Direction::Backwards, &exits, radius)?;
        let is_certain = |&node: &Id| {
            let outside = escape.of(node);
            outside.is_none() || self.to_goal.of(node) < outside
        };
        Ok(order.filter(is_certain).collect())
    }

    /// A sample gives each state two bounds: the best solution within it, and the least that leaving
    /// it could cost. A state is surely worse than another if both are above the other's best solution.
    pub fn dominance(&self) -> Tested {
        let dominance = offered(&self.puzzle.dominance)?;
        self.require_a_goal()?;
        let unexpanded = self.graph.nodes().filter(|&it| !self.graph.is_expanded(it));
        let exits = Vec::from_iter(unexpanded);
        let escape = self.graph.distances(Direction::Backwards, &exits, 0)?;
        let place = |node, cost: Option<_>| {
            let (key_hash, offset) = (dominance.key_hash_and_offset)(node);
            let less_offset = |cost| i128::from(cost) - i128::from(offset);
            (key_hash, cost.map_or(i128::MAX, less_offset))
        };
        // By key, and then by the least that a solution can cost.
        let mut sorted = LeasedVec::new(self.budget);
        self.each(self.reachable(), &mut |node| {
            let bounds = [self.to_goal.of(node), escape.of(node)];
            Ok(sorted.push((place(node, bounds.into_iter().flatten().min()), node))?)
        })?;
        sorted.sort_unstable();

        let pairs_a_state = PAIRS.div_ceil(self.to_goal.order.len().max(1));
        let is_solvable = |&node: &Id| self.to_goal.of(node).is_some();
        self.each(self.reachable().filter(is_solvable), &mut |node| {
            let own = place(node, self.to_goal.of(node));
            let first = sorted.partition_point(|&(place, _)| place <= own);
            let end = sorted.partition_point(|&((key_hash, _), _)| key_hash <= own.0);
            let stride = (end - first).div_ceil(pairs_a_state).max(1);
            for &((_, least), worse) in sorted[first..end].iter().step_by(stride) {
                if (dominance.dominates)(worse, node) {
                    let fault = match least {
                        i128::MAX => "only this one has a solution",
                        _ => "this one has a better solution",
                    };
                    let message = format!("the other state dominates this state, but {fault}");
                    return self.blame_solvable(node, Some(worse), &message);
                }
            }
            Ok(())
        })
    }
}
