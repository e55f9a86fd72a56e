//! Moves that earn, and the search for the most.
//!
//! The bound at the start is the most that could be earned, and each move *loses* some of that: the
//! bound before it, less its reward, less the bound after it. A last move to an end state loses what
//! is left. So the solution that loses least earns most, and no loss is negative if each state
//! carries the least that any bound on the way has left to earn.

use std::collections::HashMap;
use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use super::adapter::{Adapter, Route, Sample, unit_for};
use super::number::{Checked, Convert, Fault, Faults, Kept, Number, Value, not_finite};
use super::{Compact, Cost, Costs, Dominance, Estimator, Features, Heuristic, Puzzle};

/// A puzzle whose moves earn. Solve it as [`Maximise`].
///
/// A solution may end at any goal, and may also pass through goals.
///
/// ```
/// use puzzle_search::{Maximise, Number, Puzzle, Rewards, solve};
///
/// /// Pick from a row of coins, but never two that are neighbours.
/// struct Coins(Vec<i64>);
///
/// impl Puzzle for Coins {
///     /// The first coin that may still be picked.
///     type State = usize;
///     type Move = usize;
///
///     fn starts(&self) -> impl IntoIterator<Item = usize> {
///         [0]
///     }
///     fn successors(&self, &first: &usize, mut visit: impl FnMut(usize, usize)) {
///         (first..self.0.len()).for_each(|coin| visit(coin, coin + 2));
///     }
///     fn is_goal(&self, _: &usize) -> bool {
///         true
///     }
/// }
///
/// impl Rewards for Coins {
///     type Value = i64;
///
///     fn reward(&self, _: &usize, &coin: &usize) -> i64 {
///         self.0[coin]
///     }
///     fn bound(&self, &first: &usize) -> impl Number {
///         self.0.iter().skip(first).sum::<i64>()
///     }
/// }
///
/// let report = solve(&Maximise(&Coins(vec![5, 1, 2, 10, 6, 2])))?;
/// assert_eq!(report.value(), Some(17));
/// assert_eq!(report.solution().unwrap().moves(), [0, 3, 5]);
/// # Ok::<(), puzzle_search::Error>(())
/// ```
pub trait Rewards: Puzzle {
    /// `i64` or `f64`.
    type Value: Value;

    /// What playing a legal move earns, which may be negative. A number that is not finite, or an
    /// integer beyond ±10¹⁵, fails the search.
    fn reward(&self, state: &Self::State, played: &Self::Move) -> Self::Value;

    /// At least the most that can still be earned between `state` and a goal. The lower it is, the
    /// faster the search.
    fn bound(&self, state: &Self::State) -> impl Number;
}

/// A puzzle, to be solved for the most of its [`Rewards`]. The search also uses its dead ends,
/// pruning, dominance, features and compact states.
#[derive(Debug)]
pub struct Maximise<'a, P>(pub &'a P);

/// A state, and the most that is left to earn, in units.
type Node<P> = (<P as Puzzle>::State, i64);

/// What is left to earn in the node before all starts, and in the node after all goals.
const BEGIN: i64 = i64::MAX;
const END: i64 = i64::MIN;

/// What is left to earn stays within this many units of 0, so that sums do not overflow.
const MOST_LEFT: i64 = 1 << 59;

/// The greatest integer reward, and the most that a real penalty counts for.
const MOST_REWARD: i64 = 1 << 50;

/// A typical real reward is this many bits of units, unless that would make a bound too many.
const TYPICAL_BITS: i32 = 40;
const BOUND_BITS: i32 = 57;

/// A unit that proves too fine is multiplied by this.
const COARSER: f64 = 65_536.0;

/// A real bound may be too low by this share, for the rounding errors of `f32`.
const FORGIVEN: f64 = 1e-6;

pub struct Losses<'a, P: Puzzle> {
    puzzle: &'a P,
    starts: Vec<P::State>,
    units_in_one: f64,
    /// The size of a usual reward.
    typical: f64,
    /// The greatest bound of a start.
    most: i64,
    /// By how many units a bound may be too low.
    forgiven: i64,
    /// After a fault there are no more successors.
    faults: Faults,
}

/// A move of the puzzle, or one that begins or ends a solution.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Loss<M> {
    played: Option<M>,
    units: Cost,
}

impl<'a, P: Rewards> Losses<'a, P> {
    const IS_REAL: bool = P::Value::IS_REAL;

    pub(crate) fn new(puzzle: &'a P) -> Self {
        let reward = |state: &_, played: &_| puzzle.reward(state, played).to_real();
        let sample = Sample::of(puzzle, usize::MAX, |it| puzzle.is_dead_end(it), reward);
        let typical = sample.typical();
        let starts = puzzle.starts().into_iter();
        let bounds = starts.map(|it| puzzle.bound(&it).to_real());
        let most = bounds.filter(|it| it.is_finite()).reduce(f64::max);
        let unit = match Self::IS_REAL {
            true => unit_for(typical, TYPICAL_BITS).max(unit_for(most.unwrap_or(0.0), BOUND_BITS)),
            false => 1.0,
        };
        let losses = Self::in_units(puzzle, unit, typical);
        if let Some(state) = sample.on_earning_cycle(unit) {
            let fault = || Fault::Estimate(earning_cycle(state));
            losses.faults.refuse(fault);
        }
        losses
    }

    fn in_units(puzzle: &'a P, unit: f64, typical: f64) -> Self {
        let mut losses = Self {
            puzzle,
            starts: Vec::from_iter(puzzle.starts()),
            units_in_one: unit.recip(),
            typical,
            most: 0,
            forgiven: 0,
            faults: Faults::default(),
        };
        let bounds = losses.starts.iter().map(|it| losses.bound_units(it));
        losses.most = bounds.max().unwrap_or(0);
        if Self::IS_REAL {
            losses.forgiven = (FORGIVEN * ((losses.most as f64).abs() + typical / unit)) as i64;
        }
        losses
    }

    /// Rewards are rounded down and bounds up, so that a true bound stays true and no cycle begins
    /// to earn.
    #[inline(always)]
    fn reward_units(&self, reward: P::Value) -> i64 {
        match Self::IS_REAL {
            true => (reward.to_real() * self.units_in_one).floor() as i64,
            false => reward.to_integer() as i64,
        }
    }

    #[inline(always)]
    fn bound_units(&self, state: &P::State) -> i64 {
        let bound = self.puzzle.bound(state);
        let bound = self.faults.finite("the bound for", state, bound);
        let most = i128::from(MOST_LEFT);
        match Self::IS_REAL {
            true => ((bound.to_real() * self.units_in_one).ceil() as i64).max(-MOST_LEFT),
            false => bound.to_integer().clamp(-most, most) as i64,
        }
    }

    /// Visits the successors of a node. `moves` gives those of its state.
    #[inline(always)]
    fn expand(
        &self,
        (state, left): &Node<P>,
        mut visit: impl FnMut(Loss<P::Move>, Node<P>),
        moves: impl FnOnce(&mut dyn FnMut(P::Move, P::State)),
    ) {
        if self.faults.first().is_some() || *left == END {
            return;
        }
        let mut arrive = |played, reward, left, next| {
            if let Some((units, next)) = self.arrival(left, reward, next) {
                visit(Loss { played, units }, next);
            }
        };
        if *left == BEGIN {
            let starts = self.starts.iter().cloned();
            return starts.for_each(|start| arrive(None, 0, self.most, start));
        }
        moves(&mut |played, next| {
            if let Some(reward) = self.checked_reward(state, &played) {
                arrive(Some(played), reward, *left, next);
            }
        });
        if self.puzzle.is_goal(state) {
            let units = (*left).max(0) as Cost;
            let played = None;
            visit(Loss { played, units }, (self.starts[0].clone(), END));
        }
    }

    #[inline(always)]
    fn checked_reward(&self, state: &P::State, played: &P::Move) -> Option<i64> {
        let reward = self.puzzle.reward(state, played);
        let units = self.reward_units(reward);
        if reward.is_finite_number()
            && (Self::IS_REAL || units.unsigned_abs() <= MOST_REWARD as u64)
        {
            return Some(units);
        }
        self.faults.refuse(move || {
            Fault::Cost(match Self::IS_REAL {
                true => not_finite("the reward of a move from", state, reward.to_real()),
                false => format!("a move from {state:?} earns {reward}, beyond ±{MOST_REWARD}"),
            })
        });
        None
    }

    /// What a move to `next` loses, and the node that it leads to.
    #[inline(always)]
    fn arrival(&self, left: i64, reward: i64, next: P::State) -> Option<(Cost, Node<P>)> {
        let unearned = left.saturating_sub(reward);
        let next_left = self.bound_units(&next).min(unearned);
        if next_left < -self.forgiven && self.puzzle.is_goal(&next) {
            self.faults.refuse(|| {
                Fault::Estimate(format!(
                    "a way to {next:?} earns more than the bound allowed, \
                     so the bound is too low or a cycle of moves earns"
                ))
            });
            return None;
        }
        if !(-2 * MOST_LEFT..=MOST_LEFT).contains(&next_left) {
            self.faults.refuse(|| match Self::IS_REAL {
                true => Fault::UnitTooFine,
                false => Fault::Estimate(format!(
                    "a way to {next:?} earns more than {MOST_LEFT}, as a cycle of moves may"
                )),
            });
            return None;
        }
        let most = MOST_REWARD + (left - next_left).max(0);
        let loss = unearned.saturating_sub(next_left).min(most);
        Some((loss as Cost, (next, next_left)))
    }
}

fn earning_cycle(state: &dyn std::fmt::Debug) -> String {
    format!("a cycle of moves through {state:?} earns, so no solution earns the most")
}

/// The user's state, in any node but the first and the last.
#[inline(always)]
fn own<S>((state, left): &(S, i64)) -> Option<&S> {
    (*left != BEGIN && *left != END).then_some(state)
}

impl<P: Rewards> Puzzle for Losses<'_, P> {
    type State = Node<P>;
    type Move = Loss<P::Move>;

    fn starts(&self) -> impl IntoIterator<Item = Node<P>> {
        let first = self.puzzle.starts().into_iter().next();
        first.map(|start| (start, BEGIN))
    }

    fn successors(&self, node: &Node<P>, visit: impl FnMut(Self::Move, Node<P>)) {
        self.expand(node, visit, |each| self.puzzle.successors(&node.0, each));
    }

    #[inline(always)]
    fn useful_successors(&self, node: &Node<P>, visit: impl FnMut(Self::Move, Node<P>)) {
        self.expand(node, visit, |each| {
            self.puzzle.useful_successors(&node.0, each);
        });
    }

    fn successors_after(
        &self,
        node: &Node<P>,
        last: &Self::Move,
        visit: impl FnMut(Self::Move, Node<P>),
    ) {
        self.expand(node, visit, |each| match &last.played {
            Some(last) => self.puzzle.successors_after(&node.0, last, each),
            None => self.puzzle.successors(&node.0, each),
        });
    }

    fn successors_on_path(
        &self,
        node: &Node<P>,
        last: &Self::Move,
        visit: impl FnMut(Self::Move, Node<P>),
    ) {
        self.expand(node, visit, |each| match &last.played {
            Some(last) => self.puzzle.successors_on_path(&node.0, last, each),
            None => self.puzzle.successors(&node.0, each),
        });
    }

    #[inline(always)]
    fn is_goal(&self, &(_, left): &Node<P>) -> bool {
        left == END
    }

    #[inline(always)]
    fn is_dead_end(&self, node: &Node<P>) -> bool {
        own(node).is_some_and(|state| self.puzzle.is_dead_end(state))
    }

    fn why_unsolvable(&self) -> Option<String> {
        self.puzzle.why_unsolvable()
    }

    #[inline(always)]
    fn costs(&self) -> Option<impl Costs<Node<P>, Self::Move>> {
        Some(Checked(&self.faults, |_: &_, loss: &Self::Move| loss.units))
    }

    /// The bound is already in the losses. Offering 0 tells `auto` that the search is guided.
    #[inline(always)]
    fn heuristic(&self) -> Option<impl Heuristic<Node<P>>> {
        Some(Checked(&self.faults, Estimator::new(true, |_: &_| 0_u64)))
    }

    fn compact(&self) -> Option<Compact<Node<P>>> {
        self.puzzle.compact()?.with_number.map(|make| make())
    }

    #[inline(always)]
    fn dominance(&self) -> Option<impl Dominance<Node<P>>> {
        Some(ByEarnings(self.puzzle.dominance()))
    }

    fn features(&self) -> Option<impl Features<Node<P>>> {
        let features = self.puzzle.features()?;
        Some(move |(state, _): &Node<P>| features.measure(state))
    }
}

/// The puzzle's dominance, or without one that a state dominates itself. That merges the nodes of
/// one state, which a loose bound sets apart.
struct ByEarnings<D>(Option<D>);

impl<S: Eq + std::hash::Hash, D: Dominance<S>> Dominance<(S, i64)> for ByEarnings<D> {
    #[inline(always)]
    fn key_hash(&self, (state, _): &(S, i64)) -> u64 {
        match &self.0 {
            Some(dominance) => dominance.key_hash(state),
            None => FixedState::default().hash_one(state),
        }
    }

    #[inline(always)]
    fn dominates(&self, node: &(S, i64), other: &(S, i64)) -> bool {
        match (own(node), own(other), &self.0) {
            (Some(a), Some(b), Some(dominance)) => dominance.dominates(a, b) || a == b,
            (Some(a), Some(b), None) => a == b,
            _ => node == other,
        }
    }

    /// What was lost and what is left add up to a constant, less what was earned.
    #[inline(always)]
    fn offset(&self, node: &(S, i64)) -> Option<Cost> {
        let left = own(node).map_or(0, |_| node.1);
        Some((left + 2 * MOST_LEFT) as Cost)
    }
}

impl<P: Rewards> Adapter for Losses<'_, P> {
    type OwnState = P::State;
    type OwnMove = P::Move;
    type Value = P::Value;

    const MAXIMISES: bool = true;
    const ADDED_MOVES: usize = 2;

    fn scale(&self) -> (f64, f64) {
        let unit = self.units_in_one.recip();
        (self.most as f64 * unit, -unit)
    }

    fn own_state((state, _): Node<P>) -> P::State {
        state
    }

    fn own_path(path: Route<Node<P>, Loss<P::Move>>) -> Route<P::State, P::Move> {
        let nodes = path.states.into_iter().filter(|node| own(node).is_some());
        Route {
            states: nodes.map(Self::own_state).collect(),
            moves: path.moves.into_iter().filter_map(|it| it.played).collect(),
        }
    }

    fn value(&self, path: &Route<P::State, P::Move>) -> Result<P::Value, String> {
        let mut units_at = HashMap::new();
        let (mut units, mut real) = (0_i128, 0.0);
        for (at, state) in path.states.iter().enumerate() {
            if units_at.insert(state, units).is_some_and(|it| it < units) {
                return Err(earning_cycle(state));
            }
            if let Some(played) = path.moves.get(at) {
                let reward = self.puzzle.reward(state, played);
                units += i128::from(self.reward_units(reward));
                real += reward.to_real();
            }
        }
        let value = match Self::IS_REAL {
            true => P::Value::of(real).filter(|_| real.is_finite()),
            false => i64::try_from(units).ok().and_then(P::Value::of),
        };
        value.ok_or_else(|| "the rewards of a solution add up to too large a number".into())
    }

    /// Rounding took less than a unit from each move of the best solution, and every state on it was
    /// expanded up to the first whose bound holds for the rest.
    fn bound(&self, lower_bound: Cost, expanded: u64) -> P::Value {
        let units = i128::from(self.most) - i128::from(lower_bound);
        let bound = match Self::IS_REAL {
            true => P::Value::of((units + i128::from(expanded)) as f64 / self.units_in_one),
            false => P::Value::of(units),
        };
        bound.expect("both types of value take any number")
    }

    fn magnitude(&self, path: &Route<P::State, P::Move>) -> f64 {
        let size = |(state, played)| self.puzzle.reward(state, played).to_real().abs();
        self.typical + path.steps().map(size).sum::<f64>()
    }

    fn rescaled(&self, cheapest: Option<(&Route<P::State, P::Move>, f64)>) -> Option<Self> {
        let is_too_dear =
            |(state, played)| self.reward_units(self.puzzle.reward(state, played)) < -MOST_REWARD;
        let is_too_fine = matches!(self.faults.first(), Some(Fault::UnitTooFine))
            || cheapest.is_some_and(|(path, _)| path.steps().any(is_too_dear));
        is_too_fine.then(|| Self::in_units(self.puzzle, COARSER / self.units_in_one, self.typical))
    }
}
