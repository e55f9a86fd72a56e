//! What the puzzles share that stand in for one with real costs or with rewards.
//!
//! Engines add whole numbers and look for the least sum. An adapter poses the user's problem to them
//! in those terms, and turns their answer back.

use std::collections::HashMap;
use std::hash::Hash;

use super::number::Value;
use super::{Cost, Puzzle};

pub trait Adapter: Puzzle + Sized {
    type OwnState;
    type OwnMove;
    type Value: Value;

    const MAXIMISES: bool;

    /// How many moves of its own the adapter adds to every solution.
    const ADDED_MOVES: usize;

    /// The value that a cost of 0 stands for, and what each unit of cost adds to it.
    fn scale(&self) -> (f64, f64);

    fn own_state(state: Self::State) -> Self::OwnState;

    /// The user's part of a path.
    fn own_path(path: Route<Self::State, Self::Move>) -> OwnPath<Self>;

    /// The sum of the user's own numbers along a solution, or why it cannot be trusted.
    fn value(&self, path: &OwnPath<Self>) -> Result<Self::Value, String>;

    /// The value that no solution beats, once so many expansions have proved `lower_bound`.
    fn bound(&self, lower_bound: Cost, expanded: u64) -> Self::Value;

    /// The size of number beside which a gap is small or large, for a solution.
    fn magnitude(&self, path: &OwnPath<Self>) -> f64;

    /// An adapter with a better unit, if the search should be run again. `cheapest` is the solution
    /// that was proved cheapest in this one's units, with the gap that this leaves.
    fn rescaled(&self, cheapest: Option<(&OwnPath<Self>, f64)>) -> Option<Self>;
}

pub type OwnPath<A> = Route<<A as Adapter>::OwnState, <A as Adapter>::OwnMove>;

/// Some moves and the states that they pass through. It displays as its moves, or as its states if
/// the moves have no names, and leaves out the middle of a long list.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Route<S, M> {
    /// The first state, and then the state after each move.
    pub states: Vec<S>,
    /// The moves, in order.
    pub moves: Vec<M>,
}

impl<S, M> Route<S, M> {
    /// Each move, with the state in which it is played.
    pub(super) fn steps(&self) -> impl Iterator<Item = (&S, &M)> {
        self.states.iter().zip(&self.moves)
    }
}

/// The least power of two in which `number` is at most `2^bits` units. Dividing by it is exact.
pub(super) fn unit_for(number: f64, bits: i32) -> f64 {
    let exponent = number.abs().log2().ceil() - f64::from(bits);
    2_f64.powi(exponent.max(f64::MIN_EXP.into()) as i32)
}

/// The states nearest the starts and their moves, from which an adapter chooses its unit.
pub(super) struct Sample<S> {
    states: Vec<S>,
    /// Where a move begins, where it ends if that is in the sample, and what it costs or earns.
    moves: Vec<(usize, Option<usize>, f64)>,
}

const SAMPLED_STATES: usize = 100;

impl<S: Clone + Eq + Hash> Sample<S> {
    /// Stops at `enough` amounts other than 0, and expands no state at which a search `stops`.
    pub fn of<P: Puzzle<State = S>>(
        puzzle: &P,
        enough: usize,
        stops: impl Fn(&S) -> bool,
        amount: impl Fn(&S, &P::Move) -> f64,
    ) -> Self {
        let mut states = Vec::from_iter(puzzle.starts().into_iter().take(SAMPLED_STATES));
        let mut numbers = HashMap::<_, _>::from_iter(states.iter().cloned().zip(0..));
        let mut moves = Vec::new();
        let mut sized = 0;
        for from in 0.. {
            let Some(state) = states.get(from).filter(|_| sized < enough).cloned() else {
                break;
            };
            if stops(&state) {
                continue;
            }
            puzzle.successors(&state, |played, next| {
                if states.len() < SAMPLED_STATES && !numbers.contains_key(&next) {
                    numbers.insert(next.clone(), states.len());
                    states.push(next.clone());
                }
                let amount = amount(&state, &played);
                sized += usize::from(amount.is_normal());
                moves.push((from, numbers.get(&next).copied(), amount));
            });
        }
        moves.retain(|(_, _, amount)| amount.is_finite());
        Self { states, moves }
    }

    /// The median size of the amounts other than 0, or 1 if there are none.
    pub fn typical(&self) -> f64 {
        let sizes = self.moves.iter().map(|(_, _, amount)| amount.abs());
        let mut sizes = Vec::from_iter(sizes.filter(|it| it.is_normal()));
        sizes.sort_unstable_by(f64::total_cmp);
        sizes.get(sizes.len() / 2).copied().unwrap_or(1.0)
    }

    /// By Bellman and Ford's method: earnings still grow after a round for each state only if a
    /// cycle earns, and going back as many moves from there ends on it.
    pub fn on_earning_cycle(&self, unit: f64) -> Option<&S> {
        let len = self.states.len();
        let mut earned = vec![0_i128; len];
        let mut parents = vec![0; len];
        let mut last_grown = None;
        for _ in 0..=len {
            last_grown = None;
            for &(from, to, amount) in &self.moves {
                let sum = earned[from] + i128::from((amount / unit).floor() as i64);
                if let Some(to) = to.filter(|&to| sum > earned[to]) {
                    earned[to] = sum;
                    parents[to] = from;
                    last_grown = Some(to);
                }
            }
            last_grown?;
        }
        Some(&self.states[(0..len).fold(last_grown?, |at, _| parents[at])])
    }
}
