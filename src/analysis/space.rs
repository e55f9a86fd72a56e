//! A puzzle whose states and moves are numbers, as in Fast Downward's `StateRegistry`.
//!
//! An analysis takes any `S: Space`, and is only ever given `dyn Space`. So it is compiled once in a
//! program that uses it, whatever the types of its puzzles, and not at all in one that does not.
//! Only [`Numbered`] knows a puzzle's type, and only it stores states.
//!
//! - A *numbered* state is stored once and for good. The numbers count up from 0, so they can
//!   index a table, and two numbered states are equal only if their numbers are.
//! - Each state or move that the puzzle makes is at first *temporary*: it lies on a stack until it
//!   is [released](Space::release). A temporary state has an [`Id`] too, which every method takes.
//!   So an analysis can look at a successor before it decides to [number](Space::number) it.

use std::cell::{Ref, RefCell};
use std::ops::Deref;

use crate::puzzle::{Backward, Compact, Cost, Puzzle, Transitions, list_transitions};
use crate::run::{Budget, StopReason};
use crate::store::{Form, Id, StateSet, hash_of};

/// A move's place on the stack of moves.
pub(crate) type Move = usize;

/// A move, where it leads and what it costs.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub played: Move,
    pub to: Id,
    pub cost: Cost,
}

/// How many temporary states and moves there are.
#[derive(Clone, Copy, Default)]
pub(crate) struct Mark {
    pub states: usize,
    pub moves: usize,
}

/// What a puzzle says of itself.
#[derive(Clone, Copy)]
pub(crate) struct Facts {
    pub state_bytes: usize,
    pub move_bytes: usize,
    pub has_costs: bool,
    pub has_backward: bool,
    pub is_reversible: bool,
}

pub(crate) trait Space {
    fn facts(&self) -> Facts;

    /// How many states are numbered.
    fn len(&self) -> usize;
    /// The number of the state that equals `state`, if there is one.
    fn find(&self, state: Id) -> Option<Id>;
    /// As [`find`](Self::find), but a state that is new gets the next number.
    fn number(&self, state: Id) -> Result<Id, StopReason>;
    /// Starts loading the memory that finding `state` will read.
    fn prefetch(&self, state: Id);
    /// Forgets the numbered states, and stores later ones as the puzzle asks.
    fn clear(&self);

    fn mark(&self) -> Mark;
    /// Drops the temporary states and moves that were made after `mark`.
    fn release(&self, mark: Mark);
    fn release_all(&self) {
        self.release(Mark::default());
    }

    fn hash(&self, state: Id) -> u64;
    fn are_equal(&self, one: Id, other: Id) -> bool;
    fn is_same_move(&self, one: Move, other: Move) -> bool;
    fn describe(&self, state: Id) -> String;

    fn starts(&self) -> Vec<Id>;
    fn steps(&self, state: Id) -> Vec<Step>;
    fn is_goal(&self, state: Id) -> bool;
    fn is_dead_end(&self, state: Id) -> bool;

    /// A puzzle with no way back lists no goals, and no predecessors.
    fn goals(&self) -> Box<dyn Iterator<Item = Id> + '_>;
    fn predecessors(&self, state: Id) -> Vec<Id>;
}

/// The least cost of a move between two states, if there is one.
pub(super) fn cost_between(space: &(impl Space + ?Sized), from: Id, to: Id) -> Option<Cost> {
    let mark = space.mark();
    let steps = space.steps(from).into_iter();
    let joining = steps.filter(|step| space.are_equal(step.to, to));
    let least = joining.map(|step| step.cost).min();
    space.release(mark);
    least
}

/// The [`Space`] of a puzzle `P`, whose way back is a `B`.
pub(crate) struct Numbered<'a, P: Puzzle, B> {
    pub puzzle: &'a P,
    backward: Option<B>,
    budget: &'a Budget,
    numbered: RefCell<StateSet<'a, P::State>>,
    /// Their ids count down from the highest, away from the numbers.
    temporary: RefCell<Vec<P::State>>,
    moves: RefCell<Vec<P::Move>>,
    /// Kept only to spare an allocation for each expansion.
    transitions: RefCell<Transitions<P>>,
}

/// A state of a [`Numbered`] space. Nothing can be added to the space while one is held.
pub(crate) enum StateRef<'a, S> {
    Plain(Ref<'a, S>),
    ReadBack(S),
}

impl<S> Deref for StateRef<'_, S> {
    type Target = S;

    fn deref(&self) -> &S {
        match self {
            Self::Plain(state) => state,
            Self::ReadBack(state) => state,
        }
    }
}

/// A space in which no state has a number yet, for a puzzle as an engine sees it. States are
/// stored as bytes if there is a `compact`.
pub(crate) fn space_of<'a, P: Puzzle>(
    puzzle: &'a P,
    compact: Option<Compact<P::State>>,
    budget: &'a Budget,
) -> Numbered<'a, P, impl Backward<P::State>> {
    Numbered {
        puzzle,
        backward: puzzle.backward(),
        budget,
        numbered: RefCell::new(StateSet::with(compact, budget)),
        temporary: RefCell::default(),
        moves: RefCell::default(),
        transitions: RefCell::default(),
    }
}

/// Between the numbers and the puzzle's own types.
impl<P: Puzzle, B> Numbered<'_, P, B> {
    #[inline(never)]
    pub fn state(&self, id: Id) -> StateRef<'_, P::State> {
        let numbered = self.numbered.borrow();
        if id as usize >= numbered.len() {
            let place = (Id::MAX - id) as usize;
            return StateRef::Plain(Ref::map(self.temporary.borrow(), |it| &it[place]));
        }
        match Ref::filter_map(numbered, |it| Some(&it.plain().get(id as usize)?.0)) {
            Ok(state) => StateRef::Plain(state),
            Err(numbered) => StateRef::ReadBack(numbered.state(id).into_owned()),
        }
    }

    pub fn played(&self, played: Move) -> Ref<'_, P::Move> {
        Ref::map(self.moves.borrow(), |moves| &moves[played])
    }

    /// Makes `state` a temporary state.
    #[inline(never)]
    pub fn push(&self, state: P::State) -> Id {
        let mut temporary = self.temporary.borrow_mut();
        let id = Id::MAX - temporary.len() as Id;
        temporary.push(state);
        id
    }

    /// Makes a temporary state from another.
    pub fn derive(&self, id: Id, make: impl FnOnce(&P::State) -> P::State) -> Id {
        let state = make(&self.state(id));
        self.push(state)
    }

    #[inline(never)]
    pub fn push_all(&self, states: Vec<P::State>) -> Vec<Id> {
        states.into_iter().map(|state| self.push(state)).collect()
    }

    /// Makes `transitions` temporary states and moves, and leaves the list empty.
    #[inline(never)]
    pub fn push_steps(&self, transitions: &mut Transitions<P>) -> Vec<Step> {
        let mut moves = self.moves.borrow_mut();
        let mut steps = Vec::with_capacity(transitions.len());
        for transition in transitions.drain(..) {
            steps.push(Step {
                played: moves.len(),
                to: self.push(transition.next),
                cost: transition.cost,
            });
            moves.push(transition.played);
        }
        steps
    }
}

impl<P: Puzzle, B: Backward<P::State>> Space for Numbered<'_, P, B> {
    fn facts(&self) -> Facts {
        Facts {
            state_bytes: size_of::<P::State>(),
            move_bytes: size_of::<P::Move>(),
            has_costs: self.puzzle.costs().is_some(),
            has_backward: self.backward.is_some(),
            is_reversible: self.puzzle.is_reversible(),
        }
    }

    fn len(&self) -> usize {
        self.numbered.borrow().len()
    }

    fn find(&self, state: Id) -> Option<Id> {
        self.numbered.borrow().number_of(&self.state(state))
    }

    fn number(&self, state: Id) -> Result<Id, StopReason> {
        let mut numbered = self.numbered.borrow_mut();
        let temporary = self.temporary.borrow();
        let Some(state) = temporary.get((Id::MAX - state) as usize) else {
            return Ok(state);
        };
        let hash = hash_of(state);
        match numbered.find(hash, state) {
            Some(number) => Ok(number),
            None => numbered.add_form(hash, Form::Borrowed(state), ()),
        }
    }

    fn prefetch(&self, state: Id) {
        self.numbered.borrow().prefetch_slot(self.hash(state));
    }

    fn clear(&self) {
        *self.numbered.borrow_mut() = StateSet::of(self.puzzle, self.budget);
    }

    fn mark(&self) -> Mark {
        Mark {
            states: self.temporary.borrow().len(),
            moves: self.moves.borrow().len(),
        }
    }

    fn release(&self, mark: Mark) {
        self.temporary.borrow_mut().truncate(mark.states);
        self.moves.borrow_mut().truncate(mark.moves);
    }

    fn hash(&self, state: Id) -> u64 {
        hash_of(&*self.state(state))
    }

    fn are_equal(&self, one: Id, other: Id) -> bool {
        *self.state(one) == *self.state(other)
    }

    fn is_same_move(&self, one: Move, other: Move) -> bool {
        let moves = self.moves.borrow();
        moves[one] == moves[other]
    }

    fn describe(&self, state: Id) -> String {
        format!("{:?}", *self.state(state))
    }

    fn starts(&self) -> Vec<Id> {
        self.push_all(Vec::from_iter(self.puzzle.starts()))
    }

    fn steps(&self, state: Id) -> Vec<Step> {
        let mut transitions = self.transitions.borrow_mut();
        list_transitions(self.puzzle, &self.state(state), &mut transitions);
        self.push_steps(&mut transitions)
    }

    fn is_goal(&self, state: Id) -> bool {
        self.puzzle.is_goal(&self.state(state))
    }

    fn is_dead_end(&self, state: Id) -> bool {
        self.puzzle.is_dead_end(&self.state(state))
    }

    fn goals(&self) -> Box<dyn Iterator<Item = Id> + '_> {
        let goals = self.backward.iter().flat_map(|it| it.goals());
        Box::new(goals.map(|goal| self.push(goal)))
    }

    fn predecessors(&self, state: Id) -> Vec<Id> {
        let mut found = Vec::with_capacity(16);
        if let Some(backward) = &self.backward {
            backward.predecessors(&self.state(state), |earlier| found.push(earlier));
        }
        self.push_all(found)
    }
}
