//! The rest of a puzzle, on the numbers of its `Space`: what a check tests and no other analysis
//! needs. The states and moves that these closures make are temporary.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::report::Contract;
use crate::analysis::space::{Move, Numbered, Step};
use crate::puzzle::abstraction::{Table, if_forgetting};
use crate::puzzle::{
    Abstraction, Cost, Costs, Dominance, Heuristic, Packing, Puzzle, Ranking, Symmetry, Transition,
    if_offered, play_each,
};
use crate::run::{Budget, Halt, View};
use crate::store::Id;
use crate::tables::{Fault, Rules, SmallTables, smallest_plan};

type Method<'a, A, T> = Box<dyn Fn(A) -> T + 'a>;

/// A method of a capability that the puzzle may lack.
type Offered<'a, A, T> = Option<Method<'a, A, T>>;

#[allow(clippy::type_complexity, reason = "each is one closure")]
pub(super) struct Capabilities<'a> {
    pub copy: Method<'a, Id, Id>,
    pub describe_move: Method<'a, Move, String>,
    pub why_unsolvable: Option<String>,
    pub is_one_way: bool,
    /// A number that the puzzle has refused so far, and the contract that this breaks.
    pub fault: Box<dyn Fn() -> Option<(Contract, String)> + 'a>,
    /// The steps of these two have no cost.
    pub pruned_steps: Box<dyn Fn(Id, Pruning) -> Vec<Step> + 'a>,
    pub steps_in_place: Offered<'a, Id, Vec<Step>>,
    /// The puzzle's own heuristic, and then each named one.
    pub heuristics: Vec<Estimator<'a>>,
    pub heuristic_from_start: Option<Estimator<'a>>,
    pub ranks: Box<dyn Fn() -> u64 + 'a>,
    pub rank: Offered<'a, Id, u64>,
    pub unrank: Offered<'a, u64, Id>,
    pub packed_len: usize,
    pub pack: Offered<'a, Id, Vec<u8>>,
    pub unpack: Offered<'a, Vec<u8>, Id>,
    pub compact_bytes: Offered<'a, Id, Result<Vec<u8>, String>>,
    /// The state that comes back from the bytes of a compact one, or why none does.
    pub compact_round_trip: Offered<'a, Id, Result<Id, String>>,
    pub representative: Offered<'a, Id, Id>,
    pub representative_for_exploring: Offered<'a, Id, Id>,
    pub class_size_for_exploring: Offered<'a, Id, Option<u64>>,
    pub key_hash_and_offset: Offered<'a, Id, (u64, Cost)>,
    pub dominates: Offered<'a, (Id, Id), bool>,
    /// Makes the abstraction ready, if there is one, and lends it to a test.
    pub lend_abstraction: Box<dyn Fn(&mut dyn FnMut(Lent<'_>)) -> Result<(), Halt> + 'a>,
}

/// Which of the puzzle's methods lists the moves worth trying.
#[derive(Clone, Copy)]
pub(super) enum Pruning {
    Useful,
    After(Move),
    OnPath(Move),
}

pub(super) struct Estimator<'a> {
    /// As a message speaks of it.
    pub name: String,
    pub is_consistent: bool,
    pub estimate: Method<'a, Id, Cost>,
}

pub(super) enum Lent<'a> {
    /// Tests, at one state, the closures that forget.
    Forgetting(&'a dyn Fn(Id) -> Option<Fault<Id>>),
    Tables(LookUps<'a>),
}

/// The puzzle's smallest tables, and where a state is looked up in them.
pub(super) struct LookUps<'a> {
    pub tables: &'a SmallTables<'a>,
    /// What each sum promises.
    pub follows_moves: &'a [bool],
    /// The entries that a sum adds up for a state.
    pub entries: &'a dyn Fn(usize, Id) -> Vec<(Table, u64)>,
    pub beyond_perimeter: &'a dyn Fn(Id) -> Cost,
}

/// Asks the puzzle for each of its capabilities.
pub(super) fn capabilities_of<'a, P: Puzzle, B>(
    space: &'a Numbered<'_, View<'_, P>, B>,
    budget: &'a Budget,
) -> Capabilities<'a> {
    let puzzle = space.puzzle.puzzle;
    let own = estimator(space, "the heuristic", puzzle.heuristic());
    let named = puzzle.heuristics().into_iter().map(|named| Estimator {
        name: format!("the heuristic `{}`", named.name()),
        is_consistent: named.heuristic().is_consistent(),
        estimate: Box::new(move |id| named.heuristic().estimate(&space.state(id))),
    });
    let from_start = puzzle.heuristic_from_start();
    let packed_len = || puzzle.packing().map_or(0, |it| it.packed_len());
    Capabilities {
        copy: Box::new(move |id| space.derive(id, Clone::clone)),
        describe_move: Box::new(move |played| format!("{:?}", space.played(played))),
        why_unsolvable: puzzle.why_unsolvable(),
        is_one_way: puzzle.is_one_way(),
        fault: Box::new(move || match puzzle.heuristic().and_then(|it| it.fault()) {
            Some(fault) => Some((Contract::Admissible, fault)),
            None => Some((Contract::Successors, puzzle.costs()?.fault()?)),
        }),
        pruned_steps: Box::new(move |id, pruning| {
            steps_of(space, id, &|state, take| match pruning {
                Pruning::Useful => puzzle.useful_successors(state, take),
                Pruning::After(last) => puzzle.successors_after(state, &space.played(last), take),
                Pruning::OnPath(it) => puzzle.successors_on_path(state, &space.played(it), take),
            })
        }),
        steps_in_place: method(puzzle.in_place(), move |rules, id| {
            steps_of(space, id, &|state, take| {
                play_each(rules, state, &mut None, |it, next| take(it, next.clone()));
            })
        }),
        heuristics: own.into_iter().chain(named).collect(),
        heuristic_from_start: estimator(space, "the heuristic from the start", from_start),
        ranks: Box::new(move || puzzle.ranking().map_or(0, |it| it.size())),
        rank: method(puzzle.ranking(), |it, id| it.rank(&space.state(id))),
        unrank: method(puzzle.ranking(), |it, rank| space.push(it.unrank(rank))),
        // A panic here is left to the test of packing.
        packed_len: catch_unwind(AssertUnwindSafe(packed_len)).unwrap_or(0),
        pack: method(puzzle.packing(), |packing, id| {
            let mut bytes = vec![0; packing.packed_len()];
            packing.pack(&space.state(id), &mut bytes);
            bytes
        }),
        unpack: method(puzzle.packing(), |it, bytes: Vec<u8>| {
            space.push(it.unpack(&bytes))
        }),
        compact_bytes: method(puzzle.compact(), |compact, id| {
            let mut bytes = Vec::new();
            compact.write(&space.state(id), &mut bytes).map(|()| bytes)
        }),
        compact_round_trip: method(puzzle.compact(), |compact, id| {
            let mut bytes = Vec::new();
            compact.test_round_trip(&space.state(id))?;
            compact.write(&space.state(id), &mut bytes)?;
            Ok(space.push(compact.read(&bytes)?))
        }),
        representative: method(puzzle.symmetry(), |symmetry, id| {
            space.derive(id, |state| symmetry.representative(state))
        }),
        representative_for_exploring: method(puzzle.symmetry_for_exploring(), |symmetry, id| {
            space.derive(id, |state| symmetry.representative(state))
        }),
        class_size_for_exploring: method(puzzle.symmetry_for_exploring(), |symmetry, id| {
            symmetry.class_size(&space.state(id))
        }),
        key_hash_and_offset: method(puzzle.dominance(), |it, id| {
            let state = space.state(id);
            (it.key_hash(&state), it.offset(&state).unwrap_or(0))
        }),
        dominates: method(puzzle.dominance(), |dominance, (one, other)| {
            dominance.dominates(&space.state(one), &space.state(other))
        }),
        lend_abstraction: Box::new(move |test| lend_abstraction(space, budget, test)),
    }
}

fn method<'a, C: 'a, A, T>(of: Option<C>, call: impl Fn(&C, A) -> T + 'a) -> Offered<'a, A, T> {
    if_offered(of, |it| Box::new(move |argument| call(&it, argument)) as _)
}

type Lister<'a, S, M> = dyn Fn(&S, &mut dyn FnMut(M, S)) + 'a;

fn steps_of<P: Puzzle, B>(
    space: &Numbered<'_, P, B>,
    state: Id,
    list: &Lister<'_, P::State, P::Move>,
) -> Vec<Step> {
    let mut listed = Vec::with_capacity(24);
    let cost = 0;
    list(&space.state(state), &mut |played, next| {
        listed.push(Transition { played, next, cost });
    });
    space.push_steps(&mut listed)
}

fn estimator<'a, P: Puzzle, B>(
    space: &'a Numbered<'_, P, B>,
    name: &str,
    heuristic: Option<impl Heuristic<P::State> + 'a>,
) -> Option<Estimator<'a>> {
    Some(Estimator {
        is_consistent: heuristic.as_ref()?.is_consistent(),
        estimate: method(heuristic, |it, id| it.estimate(&space.state(id)))?,
        name: name.to_owned(),
    })
}

fn lend_abstraction<P: Puzzle, B>(
    space: &Numbered<'_, View<'_, P>, B>,
    budget: &Budget,
    test: &mut dyn FnMut(Lent<'_>),
) -> Result<(), Halt> {
    let puzzle = space.puzzle.puzzle;
    let abstraction = puzzle.abstraction();
    let forgotten = if_forgetting(&abstraction, |forgetting| {
        let rules = Rules::all(puzzle, forgetting, budget)?;
        test(Lent::Forgetting(&|state| {
            let Fault { message, other } = Rules::test(&rules, &space.state(state)).err()?;
            let other = other.map(|it| space.push(it));
            Some(Fault { message, other })
        }));
        Ok(())
    });
    if let Some(lent) = forgotten {
        return lent;
    }
    let planned = if_offered(abstraction, |it| {
        smallest_plan(&it as &dyn Abstraction<P::State>)
    });
    let Some(plan) = planned.transpose()?.flatten() else {
        return Ok(());
    };
    let test = &mut |tables: &SmallTables<'_>| {
        test(Lent::Tables(LookUps {
            tables,
            follows_moves: &plan.follow_moves,
            entries: &|sum, state| plan.entries_of(sum, &space.state(state)),
            beyond_perimeter: &|state| tables.beyond_perimeter(&plan, &space.state(state)),
        }));
    };
    let perimeter = plan.perimeter.as_ref().map(|it| &it.contents);
    SmallTables::lend(&plan.patterns, perimeter, plan.room(), budget, test)
}
