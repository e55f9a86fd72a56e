//! Each contract is tested with a puzzle broken in just that way, both whole and sampled.

use std::time::Duration;

use puzzle_search::analysis::check::{Check, CheckReport, Contract, Verdict, check};
use puzzle_search::analysis::verify::{Validity, verify, verify_from};
use puzzle_search::{Costs, Heuristic, Puzzle, Search, StopReason, offer};

use crate::analysis::faulty::{Fault, large, small};

fn broken<S, M>(report: &CheckReport<S, M>) -> Vec<Contract> {
    report.failures().map(|(contract, _)| contract).collect()
}

fn verdict<S, M>(report: &CheckReport<S, M>, wanted: Contract) -> &Verdict<S, M> {
    let mut verdicts = report.verdicts.iter();
    &verdicts.find(|(c, _)| *c == wanted).unwrap().1
}

fn sampling() -> Check {
    Check::new().sample_size(60_000)
}

/// The routes of each counterexample must replay.
fn assert_caught_in<P: Puzzle>(puzzle: &P, expected: &[Contract], words: &str) {
    let report = sampling().run(puzzle);
    assert!(!report.passed());
    assert_eq!(broken(&report), expected, "{report}");
    assert!(report.to_string().contains(words), "{report}");
    for (_, evidence) in report
        .failures()
        .filter(|(c, _)| *c != Contract::Successors)
    {
        if let Some(route) = &evidence.reached_by {
            assert_eq!(verify(puzzle, &route.moves).states, route.states);
            assert_eq!(route.states.last(), Some(&evidence.state));
        }
        if let Some(route) = &evidence.solved_by {
            assert!(verify_from(puzzle, evidence.state.clone(), &route.moves).is_valid());
        }
    }
}

fn assert_caught(fault: Fault, expected: &[Contract], words: &str) {
    assert_caught_in(&small(fault), expected, words);
    assert_caught_in(&large(fault), expected, words);
}

#[test]
fn a_sound_small_puzzle_passes_whole() {
    let report = check(&small(Fault::None));
    assert!(report.passed(), "{report}");
    assert_eq!(report.coverage.to_string(), "all 360 states");
    for contract in [
        Contract::Admissible,
        Contract::Pruning,
        Contract::Ranking,
        Contract::Symmetry,
    ] {
        assert!(matches!(verdict(&report, contract), Verdict::Passed(360)));
    }
}

#[test]
fn a_space_is_whole_up_to_exactly_the_sample_size() {
    let is_whole = |size| {
        let report = Check::new().sample_size(size).run(&small(Fault::None));
        assert!(report.passed(), "{report}");
        report.coverage.whole
    };
    assert_eq!([1, 10, 359, 360].map(is_whole), [false, false, false, true]);
}

#[test]
fn a_sound_large_puzzle_passes_a_sample_that_its_seed_decides() {
    let run = |seed| sampling().seed(seed).run(&large(Fault::None));
    let report = run(1);
    assert!(report.passed() && !report.coverage.whole, "{report}");
    assert!(matches!(verdict(&report, Contract::Pruning), Verdict::Passed(n) if *n > 500));
    assert_eq!(format!("{report:?}"), format!("{:?}", run(1)));
    assert_ne!(
        format!("{:?}", report.verdicts),
        format!("{:?}", run(2).verdicts)
    );
}

#[test]
fn successors_that_vary_are_caught() {
    assert_caught(Fault::SuccessorsVary, &[Contract::Successors], "differ");
}

#[test]
fn equal_states_that_hash_apart_are_caught() {
    assert_caught(Fault::HashSeesLastMove, &[Contract::Hashing], "differently");
}

#[test]
fn a_heuristic_that_counts_the_blank_is_caught_one_move_from_the_goal() {
    assert_caught(
        Fault::HeuristicCountsBlank,
        &[Contract::Admissible, Contract::Consistent],
        "estimates 2 for this state, but a solution from it costs 1",
    );
}

#[test]
fn an_admissible_heuristic_that_wrongly_claims_consistency_is_caught() {
    assert_caught(Fault::HeuristicJumps, &[Contract::Consistent], "falls");
}

#[test]
fn a_wrong_heuristic_from_the_start_is_caught() {
    let contract = [Contract::HeuristicFromStart];
    assert_caught(Fault::FromStartDoubled, &contract, "reaching it costs 1");
    assert_caught(Fault::FromStartJumps, &contract, "rises");
}

#[test]
fn a_dead_end_with_a_solution_is_caught() {
    assert_caught(Fault::LiveDeadEnd, &[Contract::DeadEnds], "solved by");
}

#[test]
fn a_solvable_puzzle_called_unsolvable_is_caught() {
    assert_caught(Fault::CalledUnsolvable, &[Contract::Unsolvable], "parity");
}

#[test]
fn pruning_that_loses_the_optimum_or_invents_a_move_is_caught() {
    assert_caught(Fault::PruningTooKeen, &[Contract::Pruning], "cuts off");
    assert_caught(Fault::PathPruningTooKeen, &[Contract::Pruning], "cuts off");
    assert_caught(Fault::PruningInvents, &[Contract::Pruning], "not among");
}

#[test]
fn a_move_that_cannot_be_undone_is_caught() {
    // Without that move, undoing the last one is still never optimal.
    assert_caught(Fault::OneWayMove, &[Contract::Reversible], "none leads");
}

#[test]
fn missing_and_invented_predecessors_are_caught() {
    let contract = [Contract::Predecessors];
    assert_caught(Fault::PredecessorMissing, &contract, "leave out");
    assert_caught(Fault::PredecessorInvented, &contract, "is listed");
}

#[test]
fn wrong_and_missing_goals_are_caught() {
    assert_caught(Fault::WrongGoalListed, &[Contract::Goals], "fails the goal");
    assert_caught(Fault::GoalNotListed, &[Contract::Goals], "not among");
}

#[test]
fn ranks_that_collide_overflow_or_do_not_round_trip_are_caught() {
    assert_caught(Fault::RanksCollide, &[Contract::Ranking], "share rank");
    assert_caught(Fault::RankOutOfRange, &[Contract::Ranking], "size is only");
    assert_caught(Fault::UnrankWrong, &[Contract::Ranking], "unranks to");
}

#[test]
fn packing_that_loses_or_adds_something_is_caught() {
    assert_caught(Fault::PackingLossy, &[Contract::Packing], "unpacks to");
    assert_caught(
        Fault::PackingSeesLastMove,
        &[Contract::Packing],
        "pack diff",
    );
}

#[test]
fn tables_that_charge_a_move_twice_or_are_looked_up_out_of_range_are_caught() {
    assert_caught(Fault::TablesChargeTwice, &[Contract::Abstraction], "FAILED");
    assert_caught(Fault::LookUpStrays, &[Contract::Abstraction], "FAILED");
}

#[test]
fn a_panic_is_reported_with_its_state_and_message() {
    assert_caught(Fault::UnrankPanics, &[Contract::Ranking], "no such rank");
    assert_caught(Fault::SuccessorsPanic, &[Contract::Successors], "is stuck");
    assert_caught(Fault::SizePanics, &[Contract::Ranking], "too many to count");
    assert_caught(Fault::PackedLenPanics, &[Contract::Packing], "too long");
}

#[test]
fn a_panic_with_no_state_to_blame_stops_the_check() {
    let report = check(&small(Fault::StartsPanic));
    assert!(!report.passed());
    assert_eq!(report.stopped, Some(StopReason::Incomplete));
    let verdict = verdict(&report, Contract::Successors);
    assert!(matches!(verdict, Verdict::Untested(why) if why.contains("no start was given")));
}

#[test]
fn a_representative_that_acts_otherwise_than_the_state_that_it_equals_is_caught() {
    let puzzle = small(Fault::MirrorLeavesBlank);
    assert_caught_in(&puzzle, &[Contract::Symmetry], "the same classes");
}

#[test]
fn a_check_that_meets_a_limit_says_so_and_does_not_pass() {
    let limits = [
        (Search::new().time_limit(Duration::ZERO), StopReason::Time),
        (Search::new().memory_limit(100_000), StopReason::Memory),
        (Search::new().node_limit(50_000), StopReason::Nodes),
    ];
    for (search, reason) in limits {
        let report = sampling().within(&search).run(&large(Fault::None));
        assert_eq!(report.stopped, Some(reason));
        assert!(!report.passed() && broken(&report).is_empty());
    }
}

/// Edges as `(from, to, cost)`, from 0 to the goal 9. Nothing may follow the `barred` edge.
struct Roads {
    edges: &'static [(u8, u8, u32)],
    estimate_at_start: u64,
    barred: Option<usize>,
}

impl Puzzle for Roads {
    type State = u8;
    type Move = usize;

    fn starts(&self) -> impl IntoIterator<Item = u8> {
        [0]
    }
    fn successors(&self, at: &u8, mut visit: impl FnMut(usize, u8)) {
        let edges = self.edges.iter().enumerate();
        edges
            .filter(|(_, edge)| edge.0 == *at)
            .for_each(|(road, edge)| visit(road, edge.1));
    }
    fn successors_after(&self, at: &u8, last: &usize, visit: impl FnMut(usize, u8)) {
        if self.barred != Some(*last) {
            self.successors(at, visit);
        }
    }
    fn is_goal(&self, at: &u8) -> bool {
        *at == 9
    }
    fn costs(&self) -> Option<impl Costs<u8, usize>> {
        Some(|_: &u8, road: &usize| self.edges[*road].2)
    }
    fn heuristic(&self) -> Option<impl Heuristic<u8>> {
        offer::heuristic(self, |at| self.estimate_at_start * u64::from(*at == 0))
    }
}

#[test]
fn true_distances_take_a_cheap_detour_through_a_free_cycle() {
    let roads = |estimate_at_start, barred| Roads {
        edges: &[(0, 9, 10), (0, 1, 0), (1, 0, 0), (1, 2, 1), (2, 9, 2)],
        estimate_at_start,
        barred,
    };
    assert!(check(&roads(3, None)).passed());
    assert!(check(&roads(3, Some(2))).passed());
    assert_eq!(broken(&check(&roads(4, None))), [Contract::Admissible]);
    assert_eq!(broken(&check(&roads(3, Some(1)))), [Contract::Pruning]);
    assert_eq!(verify(&roads(0, None), &[0]).validity, Validity::Valid);
}

/// Counts upwards for ever.
struct Endless;

impl Puzzle for Endless {
    type State = u64;
    type Move = ();

    fn starts(&self) -> impl IntoIterator<Item = u64> {
        [0]
    }
    fn successors(&self, at: &u64, mut visit: impl FnMut((), u64)) {
        visit((), at + 1);
    }
    fn is_goal(&self, _: &u64) -> bool {
        false
    }
    fn heuristic(&self) -> Option<impl Heuristic<u64>> {
        offer::heuristic(self, |_| 7)
    }
}

#[test]
fn a_sample_with_no_goal_does_not_vouch_for_the_heuristic() {
    let report = sampling().run(&Endless);
    assert!(report.passed() && !report.coverage.whole);
    let [admissible, ranking] = [Contract::Admissible, Contract::Ranking];
    assert!(matches!(verdict(&report, admissible), Verdict::Untested(_)));
    assert!(matches!(verdict(&report, ranking), Verdict::NotOffered));
}
