//! What moves cost, and a state's moves as a list with their costs.

use super::Puzzle;

/// The total cost of some moves. One move costs a `u32`, so no real sum overflows.
pub type Cost = u64;

/// What a move costs. Zero is allowed.
///
/// Any closure of the right shape will do. [`offer::costs`](crate::offer::costs) spares it the types
/// of its arguments:
///
/// ```
/// # use puzzle_search::{Costs, Puzzle, offer};
/// # struct Stairs;
/// # impl Puzzle for Stairs {
/// #     type State = u32;
/// #     type Move = u32;
/// #     fn starts(&self) -> impl IntoIterator<Item = u32> { [0] }
/// #     fn successors(&self, at: &u32, mut visit: impl FnMut(u32, u32)) { visit(1, at + 1) }
/// #     fn is_goal(&self, at: &u32) -> bool { *at == 3 }
/// fn costs(&self) -> Option<impl Costs<u32, u32>> {
///     offer::costs(self, |_, steps| steps * steps)
/// }
/// # }
/// ```
#[diagnostic::on_unimplemented(
    note = "write `puzzle_search::offer::costs(self, |state, played| ...)`, giving a `u32`"
)]
pub trait Costs<S, M>: Sync {
    /// The cost of playing the legal move `played` in `state`.
    fn cost(&self, state: &S, played: &M) -> u32;
}

impl<S, M, F: Fn(&S, &M) -> u32 + Sync> Costs<S, M> for F {
    #[inline(always)]
    fn cost(&self, state: &S, played: &M) -> u32 {
        self(state, played)
    }
}

/// A legal move, where it leads and what it costs.
pub(crate) struct Transition<S, M> {
    pub played: M,
    pub next: S,
    pub cost: Cost,
}

pub(crate) type Transitions<P> = Vec<Transition<<P as Puzzle>::State, <P as Puzzle>::Move>>;

/// The moves from `state`, in the puzzle's order.
///
/// Each call to [`Puzzle::successors`] compiles another copy of the puzzle's move generator. Only
/// the innermost loops are worth one, and all other code shares the copy here.
pub(crate) fn transitions<P: Puzzle>(puzzle: &P, state: &P::State) -> Transitions<P> {
    let mut list = Vec::with_capacity(24);
    list_transitions(puzzle, state, &mut list);
    list
}

/// As [`transitions`], into a list that is used again.
#[inline(never)]
pub(crate) fn list_transitions<P: Puzzle>(puzzle: &P, state: &P::State, list: &mut Transitions<P>) {
    let costs = puzzle.costs();
    list.clear();
    puzzle.successors(state, |played, next| {
        let cost = move_cost(&costs, state, &played);
        list.push(Transition { played, next, cost });
    });
}

/// The cost of playing `played` in `state`, whether or not the puzzle has costs.
#[inline(always)]
pub(crate) fn move_cost<S, M>(costs: &Option<impl Costs<S, M>>, state: &S, played: &M) -> Cost {
    match costs {
        Some(costs) => costs.cost(state, played).into(),
        None => 1,
    }
}

/// The first of the cheapest moves that lead to a state that `is_wanted` accepts.
pub(crate) fn cheapest<S, M>(
    transitions: Vec<Transition<S, M>>,
    is_wanted: impl Fn(&S) -> bool,
) -> Option<Transition<S, M>> {
    let mut cheapest: Option<Transition<S, M>> = None;
    for it in transitions {
        if cheapest.as_ref().is_none_or(|least| it.cost < least.cost) && is_wanted(&it.next) {
            cheapest = Some(it);
        }
    }
    cheapest
}

/// What the cheapest move from one state to another costs, if there is one.
#[inline(never)]
pub(crate) fn cost_between<P: Puzzle>(puzzle: &P, from: &P::State, to: &P::State) -> Option<Cost> {
    Some(cheapest(transitions(puzzle, from), |next| next == to)?.cost)
}
