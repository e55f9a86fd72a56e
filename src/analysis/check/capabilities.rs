//! The rest of a puzzle, on the numbers of its `Space`: what a check tests and no other analysis
//! needs. The states and moves that these closures make are temporary.

use std::rc::Rc;

use super::report::Contract;
use crate::analysis::space::{Move, Numbered, Step};
use crate::puzzle::abstraction::{Table, if_forgetting};
use crate::puzzle::{
    Abstraction, Compact, Cost, Costs, Dominance, Heuristic, Packing, Puzzle, Ranking, Symmetry,
    Transition, if_offered, play_each,
};
use crate::run::{Budget, Halt, View};
use crate::store::Id;
use crate::tables::{Fault, Rules, SmallTables, smallest_plan};

type OfState<'a, T> = Box<dyn Fn(Id) -> T + 'a>;

#[allow(clippy::type_complexity, reason = "each is one closure")]
pub(super) struct Capabilities<'a> {
    pub copy: OfState<'a, Id>,
    pub describe_move: Box<dyn Fn(Move) -> String + 'a>,
    pub why_unsolvable: Option<String>,
    pub is_one_way: bool,
    /// A number that the puzzle has refused so far, and the contract that this breaks.
    pub fault: Box<dyn Fn() -> Option<(Contract, String)> + 'a>,
    /// The steps of these two have no cost.
    pub pruned_steps: Box<dyn Fn(Id, Pruning) -> Vec<Step> + 'a>,
    pub steps_in_place: Option<OfState<'a, Vec<Step>>>,
    pub heuristic: Option<Estimator<'a>>,
    pub named_heuristics: Vec<Estimator<'a>>,
    pub heuristic_from_start: Option<Estimator<'a>>,
    pub ranking: Option<Encoding<'a, u64>>,
    pub packing: Option<Encoding<'a, Vec<u8>>>,
    pub packed_len: usize,
    pub compact: Option<Encoding<'a, Result<Vec<u8>, String>>>,
    pub symmetry: Option<Classes<'a>>,
    pub symmetry_for_exploring: Option<Classes<'a>>,
    pub dominance: Option<Dominating<'a>>,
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
    pub estimate: OfState<'a, Cost>,
}

/// A way to write a state as a number or as bytes.
pub(super) struct Encoding<'a, Code> {
    pub encode: OfState<'a, Code>,
    /// The state that comes back from its code, or why none does.
    pub round_trip: OfState<'a, Result<Id, String>>,
}

pub(super) struct Classes<'a> {
    pub representative: OfState<'a, Id>,
    pub size: OfState<'a, Option<u64>>,
}

pub(super) struct Dominating<'a> {
    pub key_hash_and_offset: OfState<'a, (u64, Cost)>,
    pub dominates: Box<dyn Fn(Id, Id) -> bool + 'a>,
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
    pub follows_moves: Vec<bool>,
    /// The entries that a sum adds up for a state.
    pub entries: &'a dyn Fn(usize, Id) -> Vec<(Table, u64)>,
    pub perimeter_hash: &'a dyn Fn(Id) -> u64,
}

/// Asks the puzzle for each of its capabilities.
pub(super) fn capabilities_of<'a, P: Puzzle, B>(
    space: &'a Numbered<'_, View<'_, P>, B>,
    budget: &'a Budget,
) -> Capabilities<'a> {
    let puzzle = space.puzzle.puzzle;
    let named = puzzle.heuristics().into_iter().map(|named| Estimator {
        name: format!("the heuristic `{}`", named.name()),
        is_consistent: named.heuristic().is_consistent(),
        estimate: Box::new(move |id| named.heuristic().estimate(&space.state(id))),
    });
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
        steps_in_place: if_offered(puzzle.in_place(), |rules| -> OfState<'a, _> {
            Box::new(move |id| {
                steps_of(space, id, &|state, take| {
                    play_each(&rules, state, &mut None, |it, next| take(it, next.clone()));
                })
            })
        }),
        heuristic: if_offered(puzzle.heuristic(), |it| {
            estimator(space, "the heuristic", it)
        }),
        named_heuristics: named.collect(),
        heuristic_from_start: if_offered(puzzle.heuristic_from_start(), |it| {
            estimator(space, "the heuristic from the start", it)
        }),
        ranking: if_offered(puzzle.ranking(), |ranking| {
            encoding(space, ranking, Ranking::rank, |ranking, _, rank| {
                let size = ranking.size();
                let stray = || format!("this state has rank {rank}, but the size is only {size}");
                let state = (rank < size).then(|| ranking.unrank(rank));
                state.ok_or_else(stray)
            })
        }),
        packing: if_offered(puzzle.packing(), |packing| {
            encoding(space, packing, packed, |it, _, bytes| Ok(it.unpack(&bytes)))
        }),
        packed_len: puzzle.packing().map_or(0, |it| it.packed_len()),
        compact: puzzle.compact().map(|compact| {
            let write = |compact: &Compact<_>, state: &_| {
                let mut bytes = Vec::new();
                compact.write(state, &mut bytes).map(|()| bytes)
            };
            encoding(space, compact, write, |compact, state, bytes| {
                compact.test_round_trip(state)?;
                compact.read(&bytes?)
            })
        }),
        symmetry: if_offered(puzzle.symmetry(), |it| classes(space, Rc::new(it))),
        symmetry_for_exploring: if_offered(puzzle.symmetry_for_exploring(), |it| {
            classes(space, Rc::new(it))
        }),
        dominance: if_offered(puzzle.dominance(), |it| dominating(space, Rc::new(it))),
        lend_abstraction: Box::new(move |test| lend_abstraction(space, budget, test)),
    }
}

type Lister<'a, S, M> = dyn Fn(&S, &mut dyn FnMut(M, S)) + 'a;

fn steps_of<P: Puzzle, B>(
    space: &Numbered<'_, P, B>,
    state: Id,
    list: &Lister<'_, P::State, P::Move>,
) -> Vec<Step> {
    let mut listed = Vec::new();
    let cost = 0;
    list(&space.state(state), &mut |played, next| {
        listed.push(Transition { played, next, cost });
    });
    space.push_steps(&mut listed)
}

fn estimator<'a, P: Puzzle, B>(
    space: &'a Numbered<'_, P, B>,
    name: &str,
    heuristic: impl Heuristic<P::State> + 'a,
) -> Estimator<'a> {
    Estimator {
        name: name.to_owned(),
        is_consistent: heuristic.is_consistent(),
        estimate: Box::new(move |id| heuristic.estimate(&space.state(id))),
    }
}

fn encoding<'a, P: Puzzle, B, C: 'a, Code: 'a>(
    space: &'a Numbered<'_, P, B>,
    capability: C,
    encode: fn(&C, &P::State) -> Code,
    decode: impl Fn(&C, &P::State, Code) -> Result<P::State, String> + 'a,
) -> Encoding<'a, Code> {
    let encoder = Rc::new(capability);
    let decoder = Rc::clone(&encoder);
    Encoding {
        encode: Box::new(move |id| encode(&encoder, &space.state(id))),
        round_trip: Box::new(move |id| {
            let code = encode(&decoder, &space.state(id));
            let back = decode(&decoder, &space.state(id), code)?;
            Ok(space.push(back))
        }),
    }
}

fn packed<S>(packing: &impl Packing<S>, state: &S) -> Vec<u8> {
    let mut bytes = vec![0; packing.packed_len()];
    packing.pack(state, &mut bytes);
    bytes
}

fn classes<'a, P: Puzzle, B>(
    space: &'a Numbered<'_, P, B>,
    symmetry: Rc<dyn Symmetry<P::State> + 'a>,
) -> Classes<'a> {
    let sizes = Rc::clone(&symmetry);
    Classes {
        representative: Box::new(move |id| space.derive(id, |it| symmetry.representative(it))),
        size: Box::new(move |id| sizes.class_size(&space.state(id))),
    }
}

fn dominating<'a, P: Puzzle, B>(
    space: &'a Numbered<'_, P, B>,
    dominance: Rc<dyn Dominance<P::State> + 'a>,
) -> Dominating<'a> {
    let keys = Rc::clone(&dominance);
    Dominating {
        key_hash_and_offset: Box::new(move |id| {
            let state = space.state(id);
            (keys.key_hash(&state), keys.offset(&state).unwrap_or(0))
        }),
        dominates: Box::new(move |a, b| dominance.dominates(&space.state(a), &space.state(b))),
    }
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
            follows_moves: plan.sums.iter().map(|sum| sum.follows_moves).collect(),
            entries: &|sum, state| plan.sums[sum].list(&space.state(state)),
            perimeter_hash: &|state| {
                let mut hash = [0];
                if let Some(perimeter) = &plan.perimeter {
                    (perimeter.hash_each)(std::slice::from_ref(&space.state(state)), &mut hash);
                }
                hash[0]
            },
        }));
    };
    let perimeter = plan.perimeter.as_ref().map(|it| &it.contents);
    SmallTables::lend(&plan.patterns, perimeter, plan.room(), budget, test)
}
