//! The puzzle's own moves on forgotten states, and the test that they mirror the real moves.
//!
//! No table overestimates if each goal is forgotten as a goal, and each real move is a move between
//! the forgotten states, or none, that is charged no more than it costs.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crate::puzzle::abstraction::{Forgetting, Way};
use crate::puzzle::{Cost, Puzzle, move_cost, transitions};
use crate::run::{Budget, Error, Halt};
use crate::store::StateSet;

/// A state with more moves than this is taken to have no end of them.
const MOST_MOVES: usize = 1 << 20;

/// Why a closure cannot be trusted.
pub(crate) struct Fault<S> {
    /// It speaks of "this state" and "the other state".
    pub message: String,
    pub other: Option<S>,
}

/// The smaller puzzle that one closure leaves.
pub(crate) struct Rules<'a, P: Puzzle> {
    pub(super) puzzle: &'a P,
    pub(super) budget: &'a Budget,
    pub(super) way: &'a Way<'a, P::State>,
    /// Which of the puzzle's closures this is, counting from 1.
    number: usize,
    pub(super) goals: StateSet<'a, P::State>,
    /// A move may bring back what was forgotten, so its result is forgotten again. That would be
    /// wrong for a closure such as `piece / 2`, which forgets more each time.
    forgets_again: bool,
}

/// Fails if the goals that were given for a closure are plainly wrong.
pub(super) fn test_lists<P: Puzzle>(puzzle: &P, ways: &[Way<'_, P::State>]) -> Result<(), Error> {
    for (way, number) in ways.iter().zip(1..) {
        let fault = match way.goals.iter().find(|goal| !puzzle.is_goal(goal)) {
            Some(stray) => format!("{stray:?}, which fails the goal test"),
            None if way.goals.is_empty() => "no goals".to_owned(),
            None => continue,
        };
        return Err(Error::broken_contract(format!(
            "abstraction {number} was given {fault}: list every goal, as it is before forgetting"
        )));
    }
    Ok(())
}

impl<'a, P: Puzzle> Rules<'a, P> {
    /// The rules for each of the closures.
    pub fn all(
        puzzle: &'a P,
        forgetting: &'a Forgetting<'a, P::State>,
        budget: &'a Budget,
    ) -> Result<Vec<Self>, Halt> {
        test_lists(puzzle, &forgetting.ways)?;
        let starts = Vec::from_iter(puzzle.starts());
        let mut all = Vec::new();
        for (way, number) in forgetting.ways.iter().zip(1..) {
            let mut goals = StateSet::new(budget);
            for goal in &way.goals {
                budget.poll()?;
                goals.insert((way.forget)(goal), ())?;
            }
            let mut known = way.goals.iter().chain(&starts).map(&way.forget);
            let is_idempotent = || known.all(|once| (way.forget)(&once) == once);
            all.push(Self {
                puzzle,
                budget,
                way,
                number,
                goals,
                forgets_again: catch_unwind(AssertUnwindSafe(is_idempotent)).unwrap_or(false),
            });
        }
        Ok(all)
    }

    #[inline(always)]
    pub(super) fn forget(&self, state: &P::State) -> P::State {
        (self.way.forget)(state)
    }

    pub(super) fn is_added(&self) -> bool {
        self.way.is_charged.is_some()
    }

    pub(super) fn lists(&self, forgotten: &P::State) -> bool {
        self.goals.number_of(forgotten).is_some()
    }

    /// Forgets the result of a move again, and says whether that changed it.
    #[inline(always)]
    pub(super) fn forget_again(&self, next: &mut P::State) -> bool {
        let again = self.forgets_again.then(|| self.forget(next));
        let changed = again.filter(|again| again != next);
        changed.map(|again| *next = again).is_some()
    }

    /// Whether this table pays for the move between two forgotten states.
    #[inline(always)]
    pub(super) fn pays(&self, from: &P::State, to: &P::State) -> bool {
        self.way.is_charged.as_ref().is_none_or(|it| it(from, to))
    }

    /// Appends the moves from a forgotten state, with their costs, and says whether the goal test
    /// accepts it. Such a state counts as a goal, in case the list left it out.
    #[inline(never)]
    pub(super) fn expand(
        &self,
        forgotten: &P::State,
        moves: &mut Vec<(P::State, u32)>,
    ) -> Result<bool, String> {
        let costs = self.puzzle.costs();
        let most = moves.len() + MOST_MOVES;
        let expand = || {
            self.puzzle.successors(forgotten, |played, next| {
                moves.push((next, move_cost(&costs, forgotten, &played) as u32));
                if moves.len() > most {
                    // Nothing else can stop `successors`.
                    resume_unwind(Box::new(()));
                }
            });
            self.puzzle.is_goal(forgotten)
        };
        catch_unwind(AssertUnwindSafe(expand)).map_err(|_| {
            let trouble = match moves.len() > most {
                true => "give no end of moves",
                false => "panic",
            };
            format!(
                "abstraction {} leads to the forgotten state {forgotten:?}, on which the rules \
                 {trouble}: keep whatever they need, such as the blank",
                self.number
            )
        })
    }

    /// Tests every closure on the real moves from `state`.
    pub fn test(
        all: impl IntoIterator<Item = &'a Self>,
        state: &P::State,
    ) -> Result<(), Fault<P::State>> {
        let fault = |message, other| Fault { message, other };
        let mut mirrors = Vec::new();
        for rules in all.into_iter().filter(|it| !it.puzzle.is_dead_end(state)) {
            mirrors.push(rules.mirror(state).map_err(|it| fault(it, None))?);
        }
        let Some(puzzle) = mirrors.first().map(|it| it.rules.puzzle) else {
            return Ok(());
        };
        for step in transitions(puzzle, state) {
            if !puzzle.is_dead_end(&step.next)
                && let Err(trouble) = Self::test_move(&mirrors, &step.next, step.cost)
            {
                let message = format!(
                    "the move {:?} leads from this state to the other state, but {trouble}",
                    step.played
                );
                return Err(fault(message, Some(step.next)));
            }
        }
        Ok(())
    }

    /// Fails if `state` is a goal and its table would not know.
    fn mirror(&self, state: &P::State) -> Result<Mirror<'_, P>, String> {
        let forgotten = self.forget(state);
        let mut moves = Vec::new();
        // A table that grows outwards from the listed goals may never come to another.
        let is_accepted = self.expand(&forgotten, &mut moves)? && !self.puzzle.is_reversible();
        if self.puzzle.is_goal(state) && !is_accepted && !self.lists(&forgotten) {
            return Err(format!(
                "this state is a goal, but abstraction {} forgets it as {forgotten:?}, unlike any \
                 of the goals that it was given: list every goal",
                self.number
            ));
        }
        for (next, charge) in &mut moves {
            self.forget_again(next);
            if !self.pays(&forgotten, next) {
                *charge = 0;
            }
        }
        Ok(Mirror {
            rules: self,
            from: forgotten,
            moves,
        })
    }

    fn test_move(mirrors: &[Mirror<'_, P>], next: &P::State, cost: Cost) -> Result<(), String> {
        let mut payers = Vec::new();
        let mut paid = 0;
        for Mirror { rules, from, moves } in mirrors {
            let number = rules.number;
            let to = rules.forget(next);
            if to == *from {
                continue;
            }
            let alike = moves.iter().filter(|(it, _)| *it == to);
            let charge = alike.map(|&(_, charge)| Cost::from(charge)).min();
            let Some(charge) = charge.filter(|&charge| charge <= cost) else {
                let trouble = match charge {
                    Some(charge) => format!("that move costs {charge}, and not {cost}"),
                    None => "no move joins those".to_owned(),
                };
                return Err(format!(
                    "abstraction {number} forgets them as {from:?} and {to:?}, and {trouble}: \
                     forgetting must never make a move illegal or dearer"
                ));
            };
            if rules.is_added() && charge > 0 {
                payers.push(number);
                paid += charge;
            }
        }
        if paid > cost {
            return Err(format!(
                "the added abstractions {payers:?} are each charged for it: charge only one"
            ));
        }
        Ok(())
    }
}

/// A real state as one closure leaves it, with the moves from there and what each is charged.
struct Mirror<'a, P: Puzzle> {
    rules: &'a Rules<'a, P>,
    from: P::State,
    moves: Vec<(P::State, u32)>,
}
