//! The reachable states themselves, nearest first.

use std::borrow::Cow;
use std::fmt;
use std::hash::Hash;
use std::ops::ControlFlow;
use std::sync::OnceLock;

use hashbrown::HashTable;

use crate::engines::Dijkstra;
use crate::puzzle::{Compact, Cost, Puzzle};
use crate::run::{Budget, Error, Guidance, Journal, Run, Stats, StopReason};
use crate::search::Search;
use crate::store::{Form, Id, LeasedVec, Tree, hash_of, path_from_root};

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
    /// Nearest first, each cost with the place of the state before, or its own if it is a start.
    reached: Vec<(Cost, Id)>,
    /// Compact states are read into it only when all are asked for.
    states: OnceLock<Vec<S>>,
    compact: Option<Compact<S>>,
    bytes: Vec<u8>,
    /// Where the bytes of each compact state begin.
    offsets: Vec<usize>,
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
        let budget = self.budget_for(puzzle);
        let mut found = None;
        let stopped = walk(puzzle, &budget, &mut |state, id, tree| {
            found = visitor(state, tree.cost(id)).break_value();
            Ok(found.is_none())
        })?;
        Ok(Visit {
            found,
            stopped,
            stats: budget.stats(),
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
        let mut reached = LeasedVec::new(&budget);
        let mut place_of = LeasedVec::new(&budget);
        let mut states = LeasedVec::new(&budget);
        let mut bytes = LeasedVec::new(&budget);
        let mut offsets = LeasedVec::new(&budget);
        let stopped = walk(puzzle, &budget, &mut |state, id, tree| {
            place_of.resize(tree.states().len(), 0)?;
            place_of[id as usize] = reached.len() as Id;
            let before = place_of[tree.parent(id).unwrap_or(id) as usize];
            match tree.states().form(id) {
                Form::Bytes(own) => {
                    offsets.push(bytes.len())?;
                    bytes.extend_from_slice(own)?;
                }
                _ => states.push(state.clone())?,
            }
            reached.push((tree.cost(id), before))?;
            Ok(true)
        })?;
        let compact = puzzle.compact().filter(|_| !offsets.is_empty());
        let mut distances = Distances {
            reached: reached.into_vec(),
            states: match compact {
                Some(_) => OnceLock::new(),
                None => states.into_vec().into(),
            },
            compact,
            bytes: bytes.into_vec(),
            offsets: offsets.into_vec(),
            places: HashTable::new(),
            stopped,
        };
        let hash_at = |&place: &Id| hash_of(&*distances.state(place));
        let mut places = HashTable::with_capacity(distances.len());
        for place in 0..distances.len() as Id {
            places.insert_unique(hash_at(&place), place, hash_at);
        }
        distances.places = places;
        Ok(distances)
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
    let deepest = budget.depth_limit();
    if deepest.is_some() && puzzle.costs().is_some() {
        let message = "this puzzle's moves have costs, so its states do not come by depth";
        return Err(Error::unsupported(message));
    }
    let (starts, mut stopped) = (Vec::from_iter(puzzle.starts()), None);
    let journal = Journal::new(budget.stats());
    let run = Run::new(puzzle, &starts, Guidance::None, budget, &journal);
    let walked = Dijkstra::visit(&run, &mut |state, id, tree| {
        let goes_on = match deepest.is_some_and(|limit| tree.cost(id) > limit as Cost) {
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
        Some(self.reached[self.place_of(state)? as usize].0)
    }

    /// The states of a cheapest path from a start to `state`, if it was reached.
    pub fn path_to(&self, state: &S) -> Option<Vec<S>> {
        let before = |place: Id| Some(self.reached[place as usize].1).filter(|&it| it != place);
        let places = path_from_root(self.place_of(state)?, &before).into_iter();
        Some(places.map(|it| self.state(it).into_owned()).collect())
    }

    fn place_of(&self, state: &S) -> Option<Id> {
        let is_it = |&place: &Id| *self.state(place) == *state;
        self.places.find(hash_of(state), is_it).copied()
    }

    fn state(&self, place: Id) -> Cow<'_, S> {
        match self.states.get() {
            Some(states) => Cow::Borrowed(&states[place as usize]),
            None => Cow::Owned(self.read(place as usize)),
        }
    }
}

impl<S> Distances<S> {
    fn read(&self, place: usize) -> S {
        let bytes = &self.bytes[self.offsets[place]..];
        let state = self.compact.and_then(|compact| compact.read(bytes).ok());
        state.expect("the search has read these bytes once")
    }

    /// Each state with its least cost, nearest first. Compact states take their full room from then
    /// on.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&S, Cost)> + ExactSizeIterator {
        let read_all = || Vec::from_iter((0..self.len()).map(|place| self.read(place)));
        let states = self.states.get_or_init(read_all).iter();
        states.zip(self.reached.iter().map(|&(cost, _)| cost))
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
