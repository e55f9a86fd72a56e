//! The reachable states themselves, nearest first.

use std::fmt;
use std::hash::Hash;
use std::ops::ControlFlow;

use hashbrown::HashTable;

use crate::engines::Dijkstra;
use crate::puzzle::{Cost, Puzzle};
use crate::run::{Budget, Error, Guidance, Run, Stats, StopReason};
use crate::search::Search;
use crate::store::{Id, LeasedVec, Tree, hash_of};

/// How a [`Search::visit`] ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Visit<T> {
    /// What the visitor broke off with, if it did.
    pub found: Option<T>,
    /// The limit that was reached, if one was.
    pub stopped: Option<StopReason>,
    /// The work done.
    pub stats: Stats,
}

/// The least cost from the starts to each state, from [`Search::distances`].
#[derive(Clone)]
pub struct Distances<S> {
    /// Nearest first, each with the place of the state before it, or its own if it is a start.
    reached: Vec<(S, Cost, Id)>,
    places: HashTable<Id>,
    stopped: Option<StopReason>,
}

impl Search {
    /// Shows `visitor` every state that legal moves reach, with its least cost from the starts,
    /// nearest first. Goals and dead ends play no part. The visitor ends the search by breaking.
    ///
    /// ```
    /// use std::ops::ControlFlow::{Break, Continue};
    /// use puzzle_search::{Problem, Search};
    ///
    /// let numbers = Problem::new(1u64, |&n| [n * 2, n * 3], |_| false);
    /// let visit = Search::new().visit(&numbers, |&n, moves| match n > 100 {
    ///     true => Break(moves),
    ///     false => Continue(()),
    /// })?;
    /// assert_eq!(visit.found, Some(5));
    /// # Ok::<(), puzzle_search::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if the puzzle is caught breaking its contract, or has costs and there is a depth limit.
    pub fn visit<P: Puzzle, T>(
        &self,
        puzzle: &P,
        mut visitor: impl FnMut(&P::State, Cost) -> ControlFlow<T>,
    ) -> Result<Visit<T>, Error> {
        let (budget, mut found) = (self.budget_for(puzzle), None);
        let stopped = walk(puzzle, &budget, &mut |state, id, tree| {
            found = visitor(state, tree.cost(id)).break_value();
            Ok(found.is_none())
        })?;
        let stats = budget.stats();
        Ok(Visit {
            found,
            stopped,
            stats,
        })
    }

    /// The least cost from the starts to every state that legal moves reach. If a limit stops the
    /// search, the result says so and holds the nearest states.
    ///
    /// ```
    /// use puzzle_search::{Problem, Search};
    ///
    /// let clock = Problem::weighted(0, |&hour| [((hour + 1) % 12, 2), ((hour + 5) % 12, 3)], |_| false);
    /// let distances = Search::new().distances(&clock)?;
    /// assert_eq!((distances.len(), distances.get(&10)), (12, Some(6)));
    /// assert_eq!(distances.path_to(&10), Some(vec![0, 5, 10]));
    /// # Ok::<(), puzzle_search::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`visit`](Self::visit).
    pub fn distances<P: Puzzle>(&self, puzzle: &P) -> Result<Distances<P::State>, Error> {
        let budget = self.budget_for(puzzle);
        let (mut reached, mut place_of) = (LeasedVec::new(&budget), LeasedVec::new(&budget));
        let stopped = walk(puzzle, &budget, &mut |state, id, tree| {
            place_of.resize(tree.states().len(), 0)?;
            place_of[id as usize] = reached.len() as Id;
            let before = place_of[tree.parent(id).unwrap_or(id) as usize];
            reached.push((state.clone(), tree.cost(id), before))?;
            Ok(true)
        })?;
        let reached = reached.into_vec();
        let hash_at = |&place: &Id| hash_of(&reached[place as usize].0);
        let mut places = HashTable::with_capacity(reached.len());
        for place in 0..reached.len() as Id {
            places.insert_unique(hash_at(&place), place, hash_at);
        }
        Ok(Distances {
            reached,
            places,
            stopped,
        })
    }
}

/// Says whether to go on.
type Visitor<'v, S> = dyn FnMut(&S, Id, &Tree<'_, S>) -> Result<bool, StopReason> + 'v;

/// Returns the limit that was reached, if one was.
fn walk<P: Puzzle>(
    puzzle: &P,
    budget: &Budget,
    visitor: &mut Visitor<'_, P::State>,
) -> Result<Option<StopReason>, Error> {
    let deepest = budget
        .depth_limit()
        .map_or(Cost::MAX, |depth| depth as Cost);
    if budget.depth_limit().is_some() && puzzle.costs().is_some() {
        let message = "this puzzle's moves have costs, so its states do not come by depth";
        return Err(Error::unsupported(message));
    }
    let (starts, mut stopped) = (Vec::from_iter(puzzle.starts()), None);
    let run = Run::new(puzzle, &starts, Guidance::None, budget);
    let walked = Dijkstra::visit(&run, &mut |state, id, tree| {
        let goes_on = match tree.cost(id) > deepest {
            true => Err(StopReason::Depth),
            false => visitor(state, id, tree),
        };
        stopped = goes_on.err();
        match goes_on {
            Ok(true) => ControlFlow::Continue(()),
            _ => ControlFlow::Break(()),
        }
    });
    budget.ask_for_fault(puzzle)?;
    Ok(walked.err().or(stopped))
}

impl<S: Clone + Eq + Hash> Distances<S> {
    /// The least cost to `state`, if it was reached.
    pub fn get(&self, state: &S) -> Option<Cost> {
        Some(self.reached[self.place_of(state)?].1)
    }

    /// The states of a cheapest path from a start to `state`, if it was reached.
    pub fn path_to(&self, state: &S) -> Option<Vec<S>> {
        let before =
            |&place: &usize| Some(self.reached[place].2 as usize).filter(|&it| it != place);
        let places = std::iter::successors(Some(self.place_of(state)?), before);
        let mut path = Vec::from_iter(places.map(|place| self.reached[place].0.clone()));
        path.reverse();
        Some(path)
    }

    fn place_of(&self, state: &S) -> Option<usize> {
        let is_it = |&place: &Id| self.reached[place as usize].0 == *state;
        Some(*self.places.find(hash_of(state), is_it)? as usize)
    }
}

impl<S> Distances<S> {
    /// Each state with its least cost, nearest first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&S, Cost)> + ExactSizeIterator {
        self.reached.iter().map(|(state, cost, _)| (state, *cost))
    }

    /// How many states were reached, the starts included.
    pub fn len(&self) -> usize {
        self.reached.len()
    }

    /// Whether no state was reached.
    pub fn is_empty(&self) -> bool {
        self.reached.is_empty()
    }

    /// Why farther states may be missing, or `None` if every reachable state is here.
    pub fn stopped(&self) -> Option<StopReason> {
        self.stopped
    }
}

impl<S: fmt::Debug> fmt::Debug for Distances<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}
