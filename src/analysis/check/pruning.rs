//! The tests that neither move pruning nor dominance loses the optimal solutions.
//!
//! What may follow a move depends on that move, so its test works on edges. An edge is *kept* if it
//! lies on an optimal solution and either ends at a goal or lets a kept edge follow. Every solvable
//! state needs one.

use fixedbitset::FixedBitSet;

use super::capabilities::Pruning;
use super::checker::{Checker, Tested, blame, blame_solvable, offered};
use crate::analysis::graph::{Dijkstra, Direction, Edge};
use crate::analysis::space::{Mark, Move, Space};
use crate::puzzle::Cost;
use crate::store::{Id, LeasedVec};

/// About how many moves have what follows them compared with the legal moves.
const MOVES_FOLLOWED: usize = 500_000;

/// About how many pairs are compared. A key may have so many states that all pairs would take hours.
const PAIRS: usize = 50_000_000;

const CUTS_OFF: &str = "pruning cuts off every optimal solution from this state";

impl<S: Space + ?Sized> Checker<'_, S> {
    pub fn pruning(&self) -> Tested {
        let per_state = MOVES_FOLLOWED.div_ceil(self.graph.len().max(1));
        self.try_each(self.expanded(), &mut |node| {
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
        self.try_each(certain.iter().copied(), &mut |node| {
            if moves_left == 0 || self.space.is_goal(node) {
                return Ok(());
            }
            let mut ends = Vec::from_iter(self.graph.outgoing(node).map(|edge| (edge, edge)));
            while let Some((edge, last)) = ends.pop() {
                let to = self.graph.edges[edge].to;
                if !self.is_optimal(edge) {
                    continue;
                } else if moves_left == 0 || self.space.is_goal(to) {
                    return Ok(());
                }
                moves_left -= 1;
                // The moves that were made after `last` have all been followed.
                let moves = mark.moves.max(last + 1);
                self.space.release(Mark { moves, ..mark });
                ends.extend(self.offered(to, Pruning::OnPath(last))?);
            }
            Err(blame_solvable(node, None, CUTS_OFF))
        })
    }

    fn keeps_a_solution(&self, certain: &[Id], knows_last_move: bool) -> Tested {
        let mut kept = FixedBitSet::with_capacity(self.graph.edges.len());
        let is_saved = |node, kept: &FixedBitSet| {
            self.graph.outgoing(node).any(|edge| kept[edge]) || self.space.is_goal(node)
        };
        // Nearest the goal first, one pass is enough unless some moves cost nothing.
        loop {
            let mut grew = false;
            self.try_each(certain.iter().copied(), &mut |node| {
                let firsts = match knows_last_move || !self.graph.is_expanded(node) {
                    true => Vec::from_iter(self.graph.outgoing(node).map(|edge| (edge, edge))),
                    false => self.offered(node, Pruning::Useful)?,
                };
                for (edge, _) in firsts {
                    let to = self.graph.edges[edge].to;
                    let is_kept = |&(next, _): &(usize, Move)| kept[next];
                    if !kept[edge]
                        && self.is_optimal(edge)
                        && is_saved(to, &kept)
                        && (!knows_last_move
                            || self.space.is_goal(to)
                            || self.offered(to, Pruning::After(edge))?.iter().any(is_kept))
                    {
                        kept.insert(edge);
                        grew = true;
                    }
                }
                Ok(())
            })?;
            let mut lost = certain.iter().filter(|&&node| !is_saved(node, &kept));
            let Some(&first) = lost.clone().next() else {
                return Ok(certain.len() as u64);
            };
            if !grew {
                let node = lost.find(|&&node| self.is_reachable(node));
                return Err(blame_solvable(*node.unwrap_or(&first), None, CUTS_OFF));
            }
        }
    }

    /// The edges from `node` that pruning offers, each with its move as pruning gave it.
    fn offered(&self, node: Id, pruning: Pruning) -> Tested<Vec<(usize, Move)>> {
        let Self { space, puzzle, .. } = *self;
        let states = space.mark().states;
        let legal = self.graph.outgoing(node);
        let mut offered = Vec::with_capacity(legal.len());
        let mut resume = legal.start;
        for step in (puzzle.pruned_steps)(node, pruning) {
            // Pruning usually keeps the order, so the match is just past the last one.
            let found = (resume..legal.end).chain(legal.start..resume).find(|&e| {
                space.is_same_move(e, step.played)
                    && space.are_equal(self.graph.edges[e].to, step.to)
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
                return Err(blame(node, Some(step.to), message));
            };
            resume = edge + 1;
            offered.push((edge, step.played));
        }
        let moves = usize::MAX;
        space.release(Mark { states, moves });
        Ok(offered)
    }

    fn is_optimal(&self, edge: usize) -> bool {
        let Edge { from, to, cost, .. } = self.graph.edges[edge];
        let onward = self.to_goal.cost(to);
        onward.is_some_and(|onward| Some(onward + cost) == self.to_goal.cost(from))
    }

    /// The solvable nodes all of whose optimal solutions were walked, nearest the goal first: those
    /// for which leaving the walked part must cost more.
    fn certain_nodes(&self) -> Tested<Vec<Id>> {
        let order = self.to_goal.closed.iter().copied();
        // Every state nearer a goal than this was expanded.
        let untraced = order.clone().find(|&node| !self.traced_back[node as usize]);
        let radius = untraced.and_then(|node| self.to_goal.cost(node));
        let escape = self.escapes(radius.unwrap_or(0))?;
        let cost_outside = |node| escape.cost(node).unwrap_or(Cost::MAX);
        let is_certain = |&node: &Id| self.to_goal.cost(node) < Some(cost_outside(node));
        Ok(order.filter(is_certain).collect())
    }

    /// What it costs to leave the walked part, and then `more`.
    fn escapes(&self, more: Cost) -> Tested<Dijkstra<'_>> {
        let is_exit = |&it: &Id| !self.graph.is_expanded(it) && self.to_goal.cost(it).is_none();
        let exits = Vec::from_iter(self.graph.nodes().filter(is_exit));
        Ok(self.graph.distances(Direction::Backwards, &exits, more)?)
    }

    /// A sample gives each state two bounds: the best solution within it, and the least that leaving
    /// it could cost. A state is surely worse than another if both are above the other's best solution.
    pub fn dominance(&self) -> Tested {
        let dominates = offered(&self.puzzle.dominates)?;
        let key_hash_and_offset = offered(&self.puzzle.key_hash_and_offset)?;
        self.require_a_goal()?;
        let escape = self.escapes(0)?;
        let place = |node, cost: Option<_>| {
            let (key_hash, offset) = key_hash_and_offset(node);
            let less_offset = |cost| i128::from(cost) - i128::from(offset);
            (key_hash, cost.map_or(i128::MAX, less_offset))
        };
        // By key, and then by the least that a solution can cost.
        let mut sorted = LeasedVec::new(self.budget);
        self.try_each(self.reachable(), &mut |node| {
            let bounds = [self.to_goal.cost(node), escape.cost(node)];
            Ok(sorted.push((place(node, bounds.into_iter().flatten().min()), node))?)
        })?;
        sorted.sort_unstable();

        let pairs_a_state = PAIRS.div_ceil(self.to_goal.closed.len().max(1));
        let is_solvable = |&node: &Id| self.to_goal.cost(node).is_some();
        self.each(self.reachable().filter(is_solvable), &|node| {
            let own = place(node, self.to_goal.cost(node));
            let first = sorted.partition_point(|&(place, _)| place <= own);
            let end = sorted.partition_point(|&((key_hash, _), _)| key_hash <= own.0);
            let stride = (end - first).div_ceil(pairs_a_state).max(1);
            let mut dearer = sorted[first..end].iter().step_by(stride);
            let &((_, least), worse) = dearer.find(|&&(_, other)| dominates((other, node)))?;
            let fault = match least {
                i128::MAX => "only this one has a solution",
                _ => "this one has a better solution",
            };
            let message = format!("the other state dominates this state, but {fault}");
            Some(blame_solvable(node, Some(worse), &message))
        })
    }
}
