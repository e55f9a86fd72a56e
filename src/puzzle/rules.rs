//! The one trait that every puzzle implements.

use std::fmt::Debug;
use std::hash::Hash;

use super::{
    Absent, Abstraction, Backward, Compact, Cost, Costs, Dominance, Features, Heuristic, InPlace,
    NamedHeuristic, Packing, Ranking, Stages, Symmetry, move_cost,
};

/// The rules of a puzzle: where it starts, how it moves and when it is solved.
///
/// Three methods are required, and the [crate's first example](crate) uses no others. Each of the
/// rest makes the engines faster or unlocks another, in return for a promise that the engines
/// trust. [`check`](mod@crate::analysis::check) tests those promises.
///
/// | To | Write |
/// |---|---|
/// | Give the rules | [`starts`](Self::starts), [`successors`](Self::successors), [`is_goal`](Self::is_goal), and any [`costs`](Self::costs) |
/// | Guide a search | [`heuristic`](Self::heuristic), [`heuristics`](Self::heuristics), [`abstraction`](Self::abstraction), [`features`](Self::features), [`stages`](Self::stages) |
/// | Search from both ends | [`backward`](Self::backward), [`heuristic_from_start`](Self::heuristic_from_start) |
/// | Skip states | [`dominance`](Self::dominance), [`is_dead_end`](Self::is_dead_end), [`why_unsolvable`](Self::why_unsolvable), [`symmetry`](Self::symmetry), [`symmetry_for_exploring`](Self::symmetry_for_exploring) |
/// | Skip moves | [`useful_successors`](Self::useful_successors), [`successors_after`](Self::successors_after), [`successors_on_path`](Self::successors_on_path) |
/// | Save memory | [`compact`](Self::compact), [`in_place`](Self::in_place), [`ranking`](Self::ranking), [`is_reversible`](Self::is_reversible), [`is_one_way`](Self::is_one_way) |
/// | Search on disk | [`packing`](Self::packing), [`rules_id`](Self::rules_id) |
///
/// [`offer`](crate::offer) turns a closure, or nothing, into what an optional method returns. For a
/// search with no struct at all, see [`Problem`](crate::Problem).
pub trait Puzzle: Send + Sync {
    /// A position. Small states that own no heap memory search fastest.
    type State: Clone + Eq + Hash + Debug + Send + Sync;

    /// What a solution is made of.
    type Move: Clone + Eq + Debug + Send + Sync;

    /// The states that a solution may begin from. Most puzzles have one.
    fn starts(&self) -> impl IntoIterator<Item = Self::State>;

    /// Calls `visit` with each legal move and the state that it leads to, the same way every time.
    fn successors(&self, state: &Self::State, visit: impl FnMut(Self::Move, Self::State));

    /// Whether `state` solves the puzzle.
    fn is_goal(&self, state: &Self::State) -> bool;

    /// Whether no goal can be reached from `state`. When in doubt, return `false`.
    fn is_dead_end(&self, state: &Self::State) -> bool {
        let _ = state;
        false
    }

    /// Why no goal can be reached from any start, where that is plain without a search.
    ///
    /// Giving a reason ends a solve at once as unsolvable.
    fn why_unsolvable(&self) -> Option<String> {
        None
    }

    /// The successors worth trying in `state`, however it was reached.
    ///
    /// Leave out any moves, as long as every solvable state keeps one optimal solution. Best-first
    /// searches prune this way. Exploring, counting and verifying never do.
    #[inline(always)]
    fn useful_successors(&self, state: &Self::State, visit: impl FnMut(Self::Move, Self::State)) {
        self.successors(state, visit);
    }

    /// The successors worth trying when `last` was the move into `state`.
    ///
    /// Leave out moves that undo `last` or merely reorder it, as long as every solvable state
    /// keeps one optimal solution. Only searches that remember no states prune this way.
    #[inline(always)]
    fn successors_after(
        &self,
        state: &Self::State,
        last: &Self::Move,
        visit: impl FnMut(Self::Move, Self::State),
    ) {
        let _ = last;
        self.successors(state, visit);
    }

    /// As [`successors_after`](Self::successors_after), for a search that follows whole paths and
    /// never merges them.
    ///
    /// `last` is the very value that the puzzle gave. So a move can carry a summary of the moves
    /// before it, which its `Eq` ignores, and longer sequences can be left out.
    #[inline(always)]
    fn successors_on_path(
        &self,
        state: &Self::State,
        last: &Self::Move,
        visit: impl FnMut(Self::Move, Self::State),
    ) {
        self.successors_after(state, last, visit);
    }

    /// Whether every move can be undone by one move, which lets a search keep less of its past.
    fn is_reversible(&self) -> bool {
        false
    }

    /// Whether no move leads to a state that is fewer moves from the starts, as when every move
    /// takes a piece off the board. Exploring then keeps only two depths in memory.
    fn is_one_way(&self) -> bool {
        false
    }

    /// What each move costs. Without it, every move costs 1.
    ///
    /// Write `offer::costs(self, |state, played| …)`. See [`offer`](crate::offer).
    fn costs(&self) -> Option<impl Costs<Self::State, Self::Move>> {
        None::<Absent>
    }

    /// A lower bound on the cost from a state to the nearest goal.
    ///
    /// Write `offer::heuristic(self, |state| …)`, or `offer::NOTHING`. See [`offer`](crate::offer).
    fn heuristic(&self) -> Option<impl Heuristic<Self::State>> {
        None::<Absent>
    }

    /// Heuristics that a user may choose by name, in place of [`heuristic`](Self::heuristic).
    fn heuristics(&self) -> impl IntoIterator<Item = NamedHeuristic<'_, Self::State>> {
        std::iter::empty()
    }

    /// A lower bound on the cost from the nearest start to a state, for searching backwards.
    ///
    /// It is consistent if no move takes it *up* by more than that move costs.
    fn heuristic_from_start(&self) -> Option<impl Heuristic<Self::State>> {
        None::<Absent>
    }

    /// The goals and the way back from them, for the engines that search from both ends.
    fn backward(&self) -> Option<impl Backward<Self::State>> {
        None::<Absent>
    }

    /// Whether states are stored as bytes, which suits those that own heap memory. They can then go
    /// to disk and to a cluster too. Write `offer::compact(self)`. In memory, a state of up to 64
    /// bytes that owns none is kept as it is.
    fn compact(&self) -> Option<Compact<Self::State>> {
        None
    }

    /// The same moves as [`successors`](Self::successors) gives, played on a state that is used
    /// again. Write `offer::in_place(self, |state| …, |state, played| …)`.
    ///
    /// Where states own heap memory, searches that store them use this in place of `successors`
    /// and [`useful_successors`](Self::useful_successors).
    fn in_place(&self) -> Option<impl InPlace<Self::State, Self::Move>> {
        None::<Absent>
    }

    /// Which states are at least as good as others. Write `offer::dominance(self, key, is_as_good)`.
    fn dominance(&self) -> Option<impl Dominance<Self::State>> {
        None::<Absent>
    }

    /// A number for each state, which lets breadth-first search use a few bits a state.
    fn ranking(&self) -> Option<impl Ranking<Self::State>> {
        None::<Absent>
    }

    /// A fixed run of bytes for each state, which lets a search go to disk or to a cluster.
    fn packing(&self) -> Option<impl Packing<Self::State>> {
        None::<Absent>
    }

    /// Ways to forget part of a state, from which the library builds a heuristic.
    ///
    /// Write `offer::abstraction(self, goals, |state| …)`. See [`abstraction`](crate::abstraction).
    fn abstraction(&self) -> Option<impl Abstraction<Self::State>> {
        None::<Absent>
    }

    /// Which states are alike, so that a search visits only one of each class.
    fn symmetry(&self) -> Option<impl Symmetry<Self::State>> {
        None::<Absent>
    }

    /// The symmetry to explore with, which need not keep the goals, and should keep the starts. A
    /// scrambled cube has one set of symmetries around its goal, and another around its start.
    fn symmetry_for_exploring(&self) -> Option<impl Symmetry<Self::State>> {
        self.symmetry()
    }

    /// A few small numbers for each state, which guide a search where no estimate does.
    fn features(&self) -> Option<impl Features<Self::State>> {
        None::<Absent>
    }

    /// A series of easier goals, by which some solution is found where the best is out of reach.
    fn stages(&self) -> Option<impl Stages<Self::State>> {
        None::<Absent>
    }

    /// A text that stands for these very rules, such as a version and the board.
    ///
    /// It promises that two puzzles with the same text have the same moves, goals, packing and
    /// symmetry. A search on disk then goes on at once, without checking the layers that it stored.
    fn rules_id(&self) -> Option<String> {
        None
    }
}

/// Forwards the methods of [`Puzzle`] that know nothing of costs to `self.$inner`,
/// whose states are `$S` and whose moves are `$M`.
macro_rules! same_moves_as {
    ($inner:ident, $S:ty, $M:ty) => {
        $crate::puzzle::forward! {
            to self.$inner;
            fn starts(&self) -> impl IntoIterator<Item = $S>;
            fn successors(&self, state: &$S, visit: impl FnMut($M, $S));
            fn useful_successors(&self, state: &$S, visit: impl FnMut($M, $S));
            fn successors_after(&self, state: &$S, last: &$M, visit: impl FnMut($M, $S));
            fn successors_on_path(&self, state: &$S, last: &$M, visit: impl FnMut($M, $S));
            fn is_goal(&self, state: &$S) -> bool;
            fn why_unsolvable(&self) -> Option<String>;
            fn is_reversible(&self) -> bool;
            fn is_one_way(&self) -> bool;
            fn backward(&self) -> Option<impl $crate::puzzle::Backward<$S>>;
            fn compact(&self) -> Option<$crate::puzzle::Compact<$S>>;
            fn in_place(&self) -> Option<impl $crate::puzzle::InPlace<$S, $M>>;
            fn dominance(&self) -> Option<impl $crate::puzzle::Dominance<$S>>;
            fn ranking(&self) -> Option<impl $crate::puzzle::Ranking<$S>>;
            fn packing(&self) -> Option<impl $crate::puzzle::Packing<$S>>;
            fn symmetry(&self) -> Option<impl $crate::puzzle::Symmetry<$S>>;
            fn symmetry_for_exploring(&self) -> Option<impl $crate::puzzle::Symmetry<$S>>;
            fn stages(&self) -> Option<impl $crate::puzzle::Stages<$S>>;
            fn rules_id(&self) -> Option<String>;
        }
    };
}

pub(crate) use same_moves_as;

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

/// The first of the cheapest moves that lead to a state that `is_wanted` accepts.
pub(crate) fn cheapest<S, M>(
    transitions: Vec<Transition<S, M>>,
    is_wanted: impl Fn(&S) -> bool,
) -> Option<Transition<S, M>> {
    let wanted = transitions.into_iter().filter(|it| is_wanted(&it.next));
    wanted.min_by_key(|it| it.cost)
}

/// What the cheapest move from one state to another costs, if there is one.
#[inline(never)]
pub(crate) fn cost_between<P: Puzzle>(puzzle: &P, from: &P::State, to: &P::State) -> Option<Cost> {
    Some(cheapest(transitions(puzzle, from), |next| next == to)?.cost)
}
