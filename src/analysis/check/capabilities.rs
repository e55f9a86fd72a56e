//! The rest of a puzzle, on the numbers of its `Space`: what a check tests and no other analysis
//! needs.
//!
//! The tests take any `C: Capabilities`, and are only ever given `dyn Capabilities`. So they are
//! compiled once in a program that checks puzzles, and not at all in one that does not.

use crate::analysis::space::{Move, Numbered, Step};
use crate::puzzle::abstraction::{Plan, Table, if_forgetting};
use crate::puzzle::play_each;
use crate::puzzle::{
    Abstraction, Cost, Dominance, Heuristic, Packing, Puzzle, Ranking, Symmetry, Transition,
    if_offered,
};
use crate::run::{Budget, Halt, StopReason};
use crate::store::Id;
use crate::tables::{Fault, Rules, SmallTables, smallest_plan};

/// Which of the puzzle's methods lists the moves worth trying.
#[derive(Clone, Copy)]
pub(super) enum Pruning {
    Useful,
    After(Move),
    OnPath(Move),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Estimate {
    Own,
    Named(&'static str),
    FromStart,
}

/// What a symmetry is offered for.
#[derive(Clone, Copy)]
pub(super) enum Purpose {
    Solving,
    Exploring,
}

/// Which capabilities the puzzle has.
pub(super) struct Offers {
    /// Each heuristic, and whether it is declared consistent.
    pub heuristics: Vec<(Estimate, bool)>,
    pub ranks: Option<u64>,
    pub packed_len: Option<usize>,
    /// For each [`Purpose`].
    pub symmetries: [bool; 2],
    pub abstraction: bool,
    pub one_way: bool,
    pub compact: bool,
    pub in_place: bool,
    pub dominance: bool,
}

/// A method for a capability is called only if that is offered. The states and moves that it gives
/// are temporary.
pub(super) trait Capabilities {
    fn offers(&self) -> &Offers;

    fn copy(&self, state: Id) -> Id;
    fn describe_move(&self, played: Move) -> String;
    fn why_unsolvable(&self) -> Option<String>;
    /// These steps have no cost.
    fn pruned_steps(&self, state: Id, pruning: Pruning) -> Vec<Step>;
    /// Nor have these.
    fn steps_in_place(&self, state: Id) -> Vec<Step>;

    /// `heuristic` is a place in [`Offers::heuristics`].
    fn estimate(&self, heuristic: usize, state: Id) -> Cost;
    fn rank(&self, state: Id) -> u64;
    fn unrank(&self, rank: u64) -> Id;
    fn pack(&self, state: Id, bytes: &mut [u8]);
    fn unpack(&self, bytes: &[u8]) -> Id;
    fn compact_bytes(&self, state: Id) -> Result<Vec<u8>, String>;
    /// What comes back from the compact bytes of `state`, unless that plainly differs from it.
    fn round_trip(&self, state: Id) -> Result<Id, String>;
    fn representative(&self, purpose: Purpose, state: Id) -> Id;
    fn class_size(&self, purpose: Purpose, state: Id) -> Option<u64>;
    /// The hash of its key for dominance, and its offset.
    fn key_and_offset(&self, state: Id) -> (u64, Cost);
    fn dominates(&self, state: Id, other: Id) -> bool;

    /// Builds the puzzle's smallest tables, if it has any, and lends them to `test`.
    fn lend_tables(&self, budget: &Budget, test: &mut TableTest<'_>) -> Result<(), Halt>;
    /// If the puzzle's abstraction is closures that forget, lends `work` the test of one state.
    fn lend_forgetting(
        &self,
        budget: &Budget,
        work: &mut ForgettingTest<'_>,
    ) -> Result<(), StopReason>;
}

pub(super) type ForgettingTest<'a> = dyn FnMut(&dyn Fn(Id) -> Option<Fault<Id>>) + 'a;

pub(super) type TableTest<'a> = dyn FnMut(&SmallTables<'_>, &dyn LookUps) + 'a;

/// Where a plan looks its states up.
pub(super) trait LookUps {
    /// Whether a sum promises to follow the moves, or `None` past the last sum.
    fn follows_moves(&self, sum: usize) -> Option<bool>;
    fn entries(&self, sum: usize, state: Id) -> Vec<(Table, u64)>;
    fn perimeter_hash(&self, state: Id) -> u64;
}

struct Offered<'a, 'b, P: Puzzle, B> {
    space: &'a Numbered<'b, P, B>,
    offers: Offers,
    heuristics: Vec<&'a dyn Heuristic<P::State>>,
    ranking: Option<&'a dyn Ranking<P::State>>,
    packing: Option<&'a dyn Packing<P::State>>,
    symmetries: [Option<&'a dyn Symmetry<P::State>>; 2],
    dominance: Option<&'a dyn Dominance<P::State>>,
}

/// Asks the puzzle of `space` for each capability once, and lends them all to `work`.
pub(super) fn with_capabilities<P: Puzzle, B, T>(
    space: &Numbered<'_, P, B>,
    work: impl FnOnce(&dyn Capabilities) -> T,
) -> T {
    let puzzle = space.puzzle;
    let own = puzzle.heuristic();
    let named = Vec::from_iter(puzzle.heuristics());
    let from_start = puzzle.heuristic_from_start();
    let ranking = puzzle.ranking();
    let packing = puzzle.packing();
    let solving = puzzle.symmetry();
    let exploring = puzzle.symmetry_for_exploring();
    let dominance = puzzle.dominance();

    let mut heuristics = Vec::new();
    let mut kinds = Vec::new();
    let mut offer = |kind, heuristic| {
        kinds.push((kind, <dyn Heuristic<_>>::is_consistent(heuristic)));
        heuristics.push(heuristic);
    };
    if let Some(own) = &own {
        offer(Estimate::Own, own);
    }
    for it in &named {
        offer(Estimate::Named(it.name()), it.heuristic());
    }
    if let Some(from_start) = &from_start {
        offer(Estimate::FromStart, from_start);
    }
    work(&Offered {
        space,
        offers: Offers {
            heuristics: kinds,
            ranks: ranking.as_ref().map(Ranking::size),
            packed_len: packing.as_ref().map(Packing::packed_len),
            symmetries: [solving.is_some(), exploring.is_some()],
            abstraction: puzzle.abstraction().is_some(),
            one_way: puzzle.is_one_way(),
            compact: puzzle.compact().is_some(),
            in_place: puzzle.in_place().is_some(),
            dominance: dominance.is_some(),
        },
        heuristics,
        ranking: ranking.as_ref().map(|it| it as _),
        packing: packing.as_ref().map(|it| it as _),
        dominance: dominance.as_ref().map(|it| it as _),
        symmetries: [
            solving.as_ref().map(|it| it as _),
            exploring.as_ref().map(|it| it as _),
        ],
    })
}

const OFFERED: &str = "a check asks only for what is offered";

impl<P: Puzzle, B> Capabilities for Offered<'_, '_, P, B> {
    fn offers(&self) -> &Offers {
        &self.offers
    }

    fn copy(&self, state: Id) -> Id {
        let copy = self.space.state(state).clone();
        self.space.push(copy)
    }

    fn describe_move(&self, played: Move) -> String {
        format!("{:?}", self.space.played(played))
    }

    fn why_unsolvable(&self) -> Option<String> {
        self.space.puzzle.why_unsolvable()
    }

    fn pruned_steps(&self, state: Id, pruning: Pruning) -> Vec<Step> {
        let space = self.space;
        let puzzle = space.puzzle;
        let mut list = Vec::new();
        let take: &mut dyn FnMut(_, _) = &mut |played, next| {
            list.push(Transition {
                played,
                next,
                cost: 0,
            });
        };
        let state = space.state(state);
        match pruning {
            Pruning::Useful => puzzle.useful_successors(&state, take),
            Pruning::After(last) => puzzle.successors_after(&state, &space.played(last), take),
            Pruning::OnPath(last) => puzzle.successors_on_path(&state, &space.played(last), take),
        }
        drop(state);
        space.push_steps(&mut list)
    }

    fn steps_in_place(&self, state: Id) -> Vec<Step> {
        let mut list = Vec::new();
        if_offered(self.space.puzzle.in_place(), |rules| {
            play_each(
                &rules,
                &*self.space.state(state),
                &mut None,
                |played, next| {
                    list.push(Transition {
                        played,
                        next: next.clone(),
                        cost: 0,
                    });
                },
            );
        });
        self.space.push_steps(&mut list)
    }

    fn estimate(&self, heuristic: usize, state: Id) -> Cost {
        self.heuristics[heuristic].estimate(&self.space.state(state))
    }

    fn rank(&self, state: Id) -> u64 {
        self.ranking.expect(OFFERED).rank(&self.space.state(state))
    }

    fn unrank(&self, rank: u64) -> Id {
        self.space.push(self.ranking.expect(OFFERED).unrank(rank))
    }

    fn pack(&self, state: Id, bytes: &mut [u8]) {
        self.packing
            .expect(OFFERED)
            .pack(&self.space.state(state), bytes);
    }

    fn unpack(&self, bytes: &[u8]) -> Id {
        self.space.push(self.packing.expect(OFFERED).unpack(bytes))
    }

    fn compact_bytes(&self, state: Id) -> Result<Vec<u8>, String> {
        let compact = self.space.puzzle.compact().expect(OFFERED);
        let mut bytes = Vec::new();
        compact.write(&self.space.state(state), &mut bytes)?;
        Ok(bytes)
    }

    fn round_trip(&self, state: Id) -> Result<Id, String> {
        let compact = self.space.puzzle.compact().expect(OFFERED);
        compact.test_round_trip(&self.space.state(state))?;
        Ok(self.space.push(compact.read(&self.compact_bytes(state)?)?))
    }

    fn representative(&self, purpose: Purpose, state: Id) -> Id {
        let symmetry = self.symmetries[purpose as usize].expect(OFFERED);
        let representative = symmetry.representative(&self.space.state(state));
        self.space.push(representative)
    }

    fn class_size(&self, purpose: Purpose, state: Id) -> Option<u64> {
        self.symmetries[purpose as usize]?.class_size(&self.space.state(state))
    }

    fn key_and_offset(&self, state: Id) -> (u64, Cost) {
        let dominance = self.dominance.expect(OFFERED);
        let state = self.space.state(state);
        (
            dominance.key_hash(&state),
            dominance.offset(&state).unwrap_or(0),
        )
    }

    fn dominates(&self, state: Id, other: Id) -> bool {
        let dominance = self.dominance.expect(OFFERED);
        dominance.dominates(&self.space.state(state), &self.space.state(other))
    }

    fn lend_tables(&self, budget: &Budget, test: &mut TableTest<'_>) -> Result<(), Halt> {
        let planned = if_offered(self.space.puzzle.abstraction(), |it| {
            smallest_plan(&it as &dyn Abstraction<_>)
        });
        let Some(plan) = planned.transpose()?.flatten() else {
            return Ok(());
        };
        let perimeter = plan.perimeter.as_ref().map(|it| &it.contents);
        let test = &mut |tables: &SmallTables<'_>| test(tables, &(&plan, self.space));
        SmallTables::lend(&plan.patterns, perimeter, plan.room(), budget, test)
    }

    fn lend_forgetting(
        &self,
        budget: &Budget,
        work: &mut ForgettingTest<'_>,
    ) -> Result<(), StopReason> {
        let space = self.space;
        let abstraction = space.puzzle.abstraction();
        let lent = if_forgetting(&abstraction, |forgetting| {
            let rules = Rules::all(space.puzzle, forgetting, budget)?;
            work(&|state| {
                let Fault { message, other } = Rules::test(&rules, &space.state(state)).err()?;
                let other = other.map(|it| space.push(it));
                Some(Fault { message, other })
            });
            Ok(())
        });
        lent.unwrap_or(Ok(()))
    }
}

impl<P: Puzzle, B> LookUps for (&Plan<P::State>, &Numbered<'_, P, B>) {
    fn follows_moves(&self, sum: usize) -> Option<bool> {
        Some(self.0.sums.get(sum)?.follows_moves)
    }

    fn entries(&self, sum: usize, state: Id) -> Vec<(Table, u64)> {
        self.0.sums[sum].list(&self.1.state(state))
    }

    fn perimeter_hash(&self, state: Id) -> u64 {
        let mut hash = [0];
        if let Some(perimeter) = &self.0.perimeter {
            (perimeter.hash_each)(std::slice::from_ref(&self.1.state(state)), &mut hash);
        }
        hash[0]
    }
}
