//! The only part of a check that knows the puzzle's type, and so is compiled for each one.

use std::cell::RefCell;
use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use super::graph::Node;
use super::rules::{
    Estimate, LookUps, Mark, Move, Offers, Pruning, Purpose, Rules, Step, TableTest,
};
use super::{CheckReport, Counterexample, Route, Verdict};
use crate::puzzle::abstraction::{Plan, Table};
use crate::puzzle::{
    Abstraction, Backward, Cost, Heuristic, Packing, Puzzle, Ranking, Symmetry, Transition,
    if_offered, transitions,
};
use crate::run::{Budget, Halt};
use crate::tables::{SmallTables, smallest_plan};

struct Numbered<'a, P: Puzzle, B> {
    puzzle: &'a P,
    offers: Offers,
    heuristics: Vec<&'a dyn Heuristic<P::State>>,
    backward: Option<B>,
    ranking: Option<&'a dyn Ranking<P::State>>,
    packing: Option<&'a dyn Packing<P::State>>,
    symmetries: [Option<&'a dyn Symmetry<P::State>>; 2],
    states: RefCell<Vec<P::State>>,
    moves: RefCell<Vec<P::Move>>,
}

/// Runs `check` on `puzzle` as numbers, and turns those in its report back into states and moves.
pub(super) fn by_numbers<P: Puzzle>(
    puzzle: &P,
    check: impl FnOnce(&dyn Rules) -> CheckReport<Node, Move>,
) -> CheckReport<P::State, P::Move> {
    let (own, named) = (puzzle.heuristic(), Vec::from_iter(puzzle.heuristics()));
    let (back, ranking, packing) = (
        puzzle.heuristic_from_start(),
        puzzle.ranking(),
        puzzle.packing(),
    );
    let (solving, exploring) = (puzzle.symmetry(), puzzle.symmetry_for_exploring());
    let (mut heuristics, mut kinds) = (Vec::new(), Vec::new());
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
    if let Some(back) = &back {
        offer(Estimate::FromStart, back);
    }
    let backward = puzzle.backward();
    let numbered = Numbered {
        puzzle,
        offers: Offers {
            state_bytes: size_of::<P::State>(),
            move_bytes: size_of::<P::Move>(),
            heuristics: kinds,
            ranks: ranking.as_ref().map(Ranking::size),
            packed_len: packing.as_ref().map(Packing::packed_len),
            symmetries: [solving.is_some(), exploring.is_some()],
            backward: backward.is_some(),
            abstraction: puzzle.abstraction().is_some(),
            reversible: puzzle.is_reversible(),
            one_way: puzzle.is_one_way(),
        },
        heuristics,
        backward,
        ranking: ranking.as_ref().map(|it| it as _),
        packing: packing.as_ref().map(|it| it as _),
        symmetries: [
            solving.as_ref().map(|it| it as _),
            exploring.as_ref().map(|it| it as _),
        ],
        states: RefCell::default(),
        moves: RefCell::default(),
    };
    let report = check(&numbered);
    with_real_evidence(report, &numbered.states.borrow(), &numbered.moves.borrow())
}

fn with_real_evidence<S: Clone, M: Clone>(
    report: CheckReport<Node, Move>,
    states: &[S],
    moves: &[M],
) -> CheckReport<S, M> {
    let state = |node: Node| states[node as usize].clone();
    let route = |numbers: Route<Node, Move>| {
        let mut route = Route {
            states: vec![state(numbers.states[0])],
            moves: Vec::new(),
        };
        for step in 0..numbers.moves.len() {
            route.moves.push(moves[numbers.moves[step]].clone());
            route.states.push(state(numbers.states[step + 1]));
        }
        route
    };
    let mut verdicts = Vec::new();
    for (contract, verdict) in report.verdicts {
        let verdict = match verdict {
            Verdict::Passed(states) => Verdict::Passed(states),
            Verdict::NotOffered => Verdict::NotOffered,
            Verdict::Untested(reason) => Verdict::Untested(reason),
            Verdict::Failed(evidence) => Verdict::Failed(Box::new(Counterexample {
                message: evidence.message,
                state: state(evidence.state),
                other: evidence.other.map(state),
                reached_by: evidence.reached_by.map(route),
                solved_by: evidence.solved_by.map(route),
            })),
        };
        verdicts.push((contract, verdict));
    }
    CheckReport {
        coverage: report.coverage,
        verdicts,
        stopped: report.stopped,
    }
}

impl<P: Puzzle, B> Numbered<'_, P, B> {
    #[inline(never)]
    fn state(&self, node: Node) -> std::cell::Ref<'_, P::State> {
        std::cell::Ref::map(self.states.borrow(), |states| &states[node as usize])
    }

    #[inline(never)]
    fn push(&self, state: P::State) -> Node {
        let mut states = self.states.borrow_mut();
        states.push(state);
        states.len() as Node - 1
    }

    #[inline(never)]
    fn push_all(&self, states: Vec<P::State>) -> Vec<Node> {
        let mut nodes = Vec::with_capacity(states.len());
        for state in states {
            nodes.push(self.push(state));
        }
        nodes
    }
}

const OFFERED: &str = "a check asks only for what is offered";

impl<P: Puzzle, B: Backward<P::State>> Rules for Numbered<'_, P, B> {
    fn offers(&self) -> &Offers {
        &self.offers
    }

    fn mark(&self) -> Mark {
        Mark {
            states: self.states.borrow().len(),
            moves: self.moves.borrow().len(),
        }
    }

    fn release(&self, mark: Mark) {
        self.states.borrow_mut().truncate(mark.states);
        self.moves.borrow_mut().truncate(mark.moves);
    }

    fn swap(&self, one: Node, other: Node) {
        self.states.borrow_mut().swap(one as usize, other as usize);
    }

    fn copy(&self, state: Node) -> Node {
        let copy = self.state(state).clone();
        self.push(copy)
    }

    fn hash(&self, state: Node) -> u64 {
        FixedState::default().hash_one(&*self.state(state))
    }

    fn are_equal(&self, one: Node, other: Node) -> bool {
        let states = self.states.borrow();
        states[one as usize] == states[other as usize]
    }

    fn is_same_move(&self, one: Move, other: Move) -> bool {
        let moves = self.moves.borrow();
        moves[one] == moves[other]
    }

    fn describe(&self, played: Move) -> String {
        format!("{:?}", self.moves.borrow()[played])
    }

    fn starts(&self) -> Vec<Node> {
        self.push_all(Vec::from_iter(self.puzzle.starts()))
    }

    fn steps(&self, state: Node, pruning: Pruning) -> Vec<Step> {
        let mut list = Vec::new();
        {
            let (puzzle, state, moves) = (self.puzzle, &*self.state(state), self.moves.borrow());
            let take: &mut dyn FnMut(_, _) = &mut |played, next| {
                list.push(Transition {
                    played,
                    next,
                    cost: 0,
                });
            };
            match pruning {
                Pruning::None => list = transitions(puzzle, state),
                Pruning::Useful => puzzle.useful_successors(state, take),
                Pruning::After(last) => puzzle.successors_after(state, &moves[last], take),
                Pruning::OnPath(last) => puzzle.successors_on_path(state, &moves[last], take),
            }
        }
        let (mut moves, mut steps) = (self.moves.borrow_mut(), Vec::with_capacity(list.len()));
        for it in list {
            steps.push(Step {
                played: moves.len(),
                to: self.push(it.next),
                cost: it.cost as u32,
            });
            moves.push(it.played);
        }
        steps
    }

    fn is_goal(&self, state: Node) -> bool {
        self.puzzle.is_goal(&self.state(state))
    }

    fn is_dead_end(&self, state: Node) -> bool {
        self.puzzle.is_dead_end(&self.state(state))
    }

    fn why_unsolvable(&self) -> Option<String> {
        self.puzzle.why_unsolvable()
    }

    fn estimate(&self, heuristic: usize, state: Node) -> Cost {
        self.heuristics[heuristic].estimate(&self.state(state))
    }

    fn each_goal(&self, take: &mut dyn FnMut(Node) -> bool) -> bool {
        for goal in self.backward.as_ref().expect(OFFERED).goals() {
            if !take(self.push(goal)) {
                return false;
            }
        }
        true
    }

    fn predecessors(&self, state: Node) -> Vec<Node> {
        let (backward, mut list) = (self.backward.as_ref().expect(OFFERED), Vec::new());
        backward.predecessors(&self.state(state), |earlier| list.push(earlier));
        self.push_all(list)
    }

    fn rank(&self, state: Node) -> u64 {
        self.ranking.expect(OFFERED).rank(&self.state(state))
    }

    fn unrank(&self, rank: u64) -> Node {
        self.push(self.ranking.expect(OFFERED).unrank(rank))
    }

    fn pack(&self, state: Node, bytes: &mut [u8]) {
        self.packing.expect(OFFERED).pack(&self.state(state), bytes);
    }

    fn unpack(&self, bytes: &[u8]) -> Node {
        self.push(self.packing.expect(OFFERED).unpack(bytes))
    }

    fn representative(&self, purpose: Purpose, state: Node) -> Node {
        let symmetry = self.symmetries[purpose as usize].expect(OFFERED);
        let representative = symmetry.representative(&self.state(state));
        self.push(representative)
    }

    fn class_size(&self, purpose: Purpose, state: Node) -> Option<u64> {
        self.symmetries[purpose as usize]?.class_size(&self.state(state))
    }

    fn lend_tables(&self, budget: &Budget, test: &mut TableTest<'_>) -> Result<(), Halt> {
        let planned = if_offered(self.puzzle.abstraction(), |it| {
            smallest_plan(&it as &dyn Abstraction<_>)
        });
        let Some(plan) = planned.transpose()?.flatten() else {
            return Ok(());
        };
        let perimeter = plan.perimeter.as_ref().map(|it| &it.contents);
        let test = &mut |tables: &SmallTables<'_>| test(tables, &(&plan, &self.states));
        SmallTables::lend(&plan.patterns, perimeter, plan.room(), budget, test)
    }
}

impl<S> LookUps for (&Plan<S>, &RefCell<Vec<S>>) {
    fn follows_moves(&self, sum: usize) -> Option<bool> {
        Some(self.0.sums.get(sum)?.follows_moves)
    }

    fn entries(&self, sum: usize, state: Node) -> Vec<(Table, u64)> {
        self.0.sums[sum].list(&self.1.borrow()[state as usize])
    }

    fn perimeter_hash(&self, state: Node) -> u64 {
        let mut hash = [0];
        if let Some(perimeter) = &self.0.perimeter {
            (perimeter.hash_each)(&self.1.borrow()[state as usize..][..1], &mut hash);
        }
        hash[0]
    }
}
