//! Heuristics from closures that forget, on random machines whose answers a naive search gives.

use std::collections::{BTreeSet, HashSet};
use std::hash::{Hash, Hasher};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use puzzle_search::abstraction::Forgetting;
use puzzle_search::analysis::check::{Contract, check};
use puzzle_search::engines::{AStar, Auto, DynEngine, Ida};
use puzzle_search::*;

/// Its hash leaves the last dial out, which `Hash` allows.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Dials(Vec<u32>);

impl Hash for Dials {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0[..self.0.len() - 1].hash(hasher);
    }
}

type Successors = dyn Fn(&Dials) -> Vec<(Dials, u32)> + Send + Sync;

/// One type for every test, since each takes long to compile.
struct Machine {
    starts: Vec<Dials>,
    goals: Vec<Dials>,
    successors: Box<Successors>,
    has_costs: bool,
    is_reversible: bool,
    forgetting: Forgetting<'static, Dials>,
    asked: AtomicU64,
}

impl Puzzle for Machine {
    type State = Dials;
    /// Which successor it is, and its cost.
    type Move = (usize, u32);

    fn starts(&self) -> impl IntoIterator<Item = Dials> {
        self.starts.clone()
    }
    fn successors(&self, dials: &Dials, mut visit: impl FnMut((usize, u32), Dials)) {
        self.asked.fetch_add(1, Relaxed);
        for (index, (next, cost)) in (self.successors)(dials).into_iter().enumerate() {
            visit((index, cost), next);
        }
        if dials.0[0] == ENDLESS {
            for index in 0.. {
                visit((index, 1), Dials(Vec::new()));
            }
        }
    }
    fn is_goal(&self, dials: &Dials) -> bool {
        self.goals.contains(dials)
    }
    fn is_reversible(&self) -> bool {
        self.is_reversible
    }
    fn costs(&self) -> Option<impl Costs<Dials, (usize, u32)>> {
        offer::costs(self, |_, played| played.1).filter(|_| self.has_costs)
    }
    fn abstraction(&self) -> Option<impl Abstraction<Dials>> {
        Some(&self.forgetting)
    }
}

const ENDLESS: u32 = u32::MAX;

impl Machine {
    fn new(
        start: &[u32],
        goal: &[u32],
        successors: impl Fn(&Dials) -> Vec<(Dials, u32)> + Send + Sync + 'static,
    ) -> Self {
        Self {
            starts: vec![Dials(start.to_vec())],
            goals: vec![Dials(goal.to_vec())],
            successors: Box::new(successors),
            has_costs: false,
            is_reversible: false,
            forgetting: Forgetting::new(),
            asked: AtomicU64::new(0),
        }
    }

    fn forgetting(mut self, forget: impl Fn(&Dials) -> Dials + Send + Sync + 'static) -> Self {
        self.forgetting = self.forgetting.with(self.goals.clone(), forget);
        self
    }

    fn least_cost(&self, start: &Dials) -> Option<Cost> {
        let mut open = BTreeSet::from([(0, start.clone())]);
        let mut done = HashSet::new();
        while let Some((cost, dials)) = open.pop_first() {
            if self.goals.contains(&dials) {
                return Some(cost);
            }
            if done.insert(dials.clone()) {
                let moves = (self.successors)(&dials).into_iter();
                open.extend(moves.map(|(next, step)| (cost + Cost::from(step), next)));
            }
        }
        None
    }

    fn complaint(&self) -> String {
        let error = with_tables().solve(self, &AStar).unwrap_err();
        assert!(matches!(error, Error::BrokenContract(_)), "{error}");
        let report = check(self);
        let failures = Vec::from_iter(report.failures().map(|(contract, _)| contract));
        assert_eq!(failures, [Contract::Abstraction], "{report}");
        error.to_string()
    }
}

fn with_tables() -> Search {
    Search::new().threads(1).heuristic(HeuristicChoice::Tables)
}

fn set(dials: &Dials, dial: usize, value: u32) -> Dials {
    let mut next = dials.clone();
    next.0[dial] = value;
    next
}

fn keep(kept: &'static [usize]) -> impl Fn(&Dials) -> Dials + Copy {
    move |dials| {
        let value = |(dial, &value)| if kept.contains(&dial) { value } else { 0 };
        Dials(dials.0.iter().enumerate().map(value).collect())
    }
}

/// Three dials. A move takes one from a value to another, some only while another dial is not at a
/// certain value. That value is never 0, so a dial that is forgotten as 0 bars no move.
fn random_machine(seed: u64) -> Machine {
    let mut random = fastrand::Rng::with_seed(seed);
    let has_costs = random.bool();
    let is_reversible = random.bool();
    let mut rules = Vec::new();
    for _ in 0..random.usize(15..45) {
        let dial = random.usize(..3);
        let barred_by = ((dial + random.usize(1..3)) % 3, random.u32(1..9));
        let (from, to) = (random.u32(..6), random.u32(..6));
        let mut cost = || if has_costs { random.u32(..5).pow(2) } else { 1 };
        rules.push((dial, from, to, barred_by, cost()));
        if is_reversible {
            rules.push((dial, to, from, barred_by, cost()));
        }
    }
    let successors = move |dials: &Dials| {
        let legal = rules.iter().filter(|&&(dial, from, _, (other, value), _)| {
            dials.0[dial] == from && dials.0[other] != value
        });
        let play = |&(dial, _, to, _, cost)| (set(dials, dial, to), cost);
        legal.map(play).collect()
    };
    let mut some_dials = |count| {
        let dials = |_| Dials(Vec::from_iter((0..3).map(|_| random.u32(..6))));
        Vec::from_iter((0..count).map(dials))
    };
    Machine {
        starts: some_dials(3),
        goals: some_dials(1 + seed % 3),
        has_costs,
        is_reversible,
        ..Machine::new(&[], &[], successors)
    }
}

#[test]
fn tables_of_every_size_keep_the_least_cost() {
    let (mut blind, mut guided) = (0, 0);
    for seed in 0..60 {
        let mut machine = random_machine(seed);
        if seed % 2 == 0 {
            machine = machine.forgetting(keep(&[0, 2])).forgetting(keep(&[1, 2]));
        } else {
            for kept in [&[0, 2][..], &[1]] {
                let goals = machine.goals.clone();
                machine.forgetting = (machine.forgetting).with_added(goals, keep(kept), Dials::ne);
            }
        }
        let least = Vec::from_iter(machine.starts.iter().map(|it| machine.least_cost(it)));
        let solve = |search: Search, engine: &dyn DynEngine<_>| {
            let reports = search.solve_each(&machine, engine).unwrap();
            let costs = Vec::from_iter(reports.iter().map(Report::cost));
            assert_eq!(costs, least, "seed {seed}");
            let (solved, others): (Vec<_>, _) = reports.into_iter().partition(Report::is_optimal);
            assert!(others.iter().all(Report::is_unsolvable), "seed {seed}");
            solved.iter().map(|it| it.stats.expanded).sum::<u64>()
        };
        blind += solve(Search::new().heuristic(HeuristicChoice::None), &AStar);
        guided += solve(with_tables(), &AStar);
        solve(with_tables().table_memory(seed * 12), &AStar);
        if seed % 5 == 0 {
            solve(with_tables(), &Ida);
            assert!(check(&machine).passed(), "seed {seed}");
        }
    }
    assert!(2 * guided < blind, "{guided} against {blind}");
}

#[test]
fn a_closure_that_is_not_sound_never_gives_a_wrong_answer() {
    let mut refused = 0;
    for seed in 0..60 {
        let mut machine = random_machine(seed);
        machine.starts.truncate(1);
        let listed = machine.goals.clone();
        machine.forgetting = match seed % 3 {
            // At 3, the forgotten dial bars moves.
            0 => Forgetting::new().with(listed, |dials| set(dials, 1, 3)),
            1 => Forgetting::new().with(listed.into_iter().skip(1), keep(&[0, 1])),
            _ => Forgetting::new()
                .with_added(listed.clone(), keep(&[0, 1]), Dials::ne)
                .with_added(listed, keep(&[1, 2]), Dials::ne),
        };
        match with_tables().solve(&machine, &AStar) {
            Ok(report) => assert_eq!(report.cost(), machine.least_cost(&machine.starts[0])),
            Err(error) => {
                assert!(error.to_string().contains("this state: Dials"), "{error}");
                refused += 1;
            }
        }
    }
    assert!(refused > 30, "{refused}");
}

/// Walking a line from 0 to 9, while a second dial counts up to 2 whenever it likes.
fn line() -> Machine {
    Machine::new(&[0, 0], &[9, 2], |dials| {
        let [at, count] = dials.0[..] else {
            panic!("a dial is missing")
        };
        let moves = [
            set(dials, 0, at.min(8) + 1),
            set(dials, 1, count.min(1) + 1),
        ];
        moves.map(|next| (next, 1)).into()
    })
}

#[test]
fn each_fault_is_named_by_the_search_and_found_by_check() {
    let jumbled = line().forgetting(|dials| Dials(vec![dials.0[0] * 2, 0]));
    assert!(jumbled.complaint().contains("the move (0, 1) leads from"));
    let shortened = line().forgetting(|dials| Dials(vec![dials.0[0]]));
    assert!(shortened.complaint().contains("the rules panic"));
    let endless = line().forgetting(|dials| set(dials, 0, ENDLESS));
    assert!(endless.complaint().contains("no end of moves"));

    let mut unlisted = line().forgetting(keep(&[0]));
    unlisted.goals.push(Dials(vec![4, 1]));
    assert!(unlisted.complaint().contains("list every goal"));

    let mut twice = line();
    for kept in [&[0][..], &[0, 1]] {
        twice.forgetting =
            (twice.forgetting).with_added(twice.goals.clone(), keep(kept), Dials::ne);
    }
    assert!(twice.complaint().contains("[1, 2] are each charged"));
}

#[test]
fn a_forgetting_with_no_closures_leaves_the_search_blind() {
    let report = with_tables().solve(&line(), &AStar).unwrap();
    assert_eq!(report.cost(), Some(11));
    assert_eq!(report.heuristic, HeuristicChoice::None);
}

#[test]
fn a_goal_that_the_list_lacks_counts_if_the_goal_test_accepts_its_forgotten_state() {
    let mut machine = line().forgetting(keep(&[0]));
    machine.goals.push(Dials(vec![4, 0]));
    assert_eq!(
        with_tables().solve(&machine, &AStar).unwrap().cost(),
        Some(4)
    );
}

#[test]
fn a_short_cut_far_from_the_goal_is_not_missed_by_a_partial_table() {
    // Near the goal every move can be undone, so nothing there betrays the short cut.
    let machine = Machine::new(&[100, 0], &[0, 0], |dials| {
        let at = dials.0[0];
        let onwards = if at == 150 { 0 } else { at + 1 };
        [at.saturating_sub(1), onwards]
            .map(|to| (set(dials, 0, to), 1))
            .into()
    });
    let machine = machine.forgetting(Dials::clone);
    for states in [0, 20, 90, 120, 1000] {
        let report = with_tables()
            .table_memory(10 * states)
            .solve(&machine, &AStar);
        assert_eq!(report.unwrap().cost(), Some(51));
    }
}

/// Eight pancakes, and a last dial that never changes.
fn pancakes(start: [u32; 8]) -> Machine {
    let flips = |stack: &Dials| {
        let flip = |top| {
            let mut next = stack.clone();
            next.0[..top].reverse();
            (next, 1)
        };
        (2..=8).map(flip).collect()
    };
    let start = [&start[..], &[8]].concat();
    Machine::new(&start, &[0, 1, 2, 3, 4, 5, 6, 7, 8], flips)
}

const HARD: [u32; 8] = [1, 3, 5, 7, 0, 2, 4, 6];

fn relabel(label: fn(u32) -> u32) -> impl Fn(&Dials) -> Dials {
    move |stack| Dials(stack.0.iter().copied().map(label).collect())
}

#[test]
fn tables_are_built_once_and_only_for_a_search_that_is_long() {
    let search = Search::new().threads(1);
    let easy = pancakes([2, 1, 0, 3, 7, 6, 5, 4]).forgetting(|_| unreachable!());
    assert_eq!(search.solve(&easy, &Auto).unwrap().cost(), Some(4));

    // This closure forgets more each time that it is applied.
    let mut hard = pancakes(HARD).forgetting(relabel(|size| size / 2));
    hard.starts = vec![hard.starts[0].clone(); 2];
    let reports = search.solve_each(&hard, &AStar).unwrap();
    for report in &reports {
        assert!(report.is_optimal() && report.cost() == Some(8));
        assert_eq!(report.heuristic, HeuristicChoice::Tables);
    }
    assert_eq!(reports[1].stages.len(), 1);
    let expanded = reports[0].stats.expanded + reports[1].stats.expanded;
    let table = 2520;
    let hunt_for_goals = 1000;
    assert!(hard.asked.into_inner() - expanded < 2 * table + hunt_for_goals);
}

#[test]
fn a_table_that_does_not_pay_is_dropped() {
    let machine = pancakes(HARD).forgetting(relabel(|_| 0));
    let report = Search::new().threads(1).solve(&machine, &AStar).unwrap();
    assert_eq!(
        (report.cost(), report.heuristic),
        (Some(8), HeuristicChoice::None)
    );
}

#[test]
fn a_table_near_the_goal_saves_work_where_moves_can_be_undone() {
    let mut machine = pancakes([1, 3, 0, 2, 4, 7, 6, 5]).forgetting(Dials::clone);
    machine.is_reversible = true;
    let solve = |search: Search| search.solve(&machine, &AStar).unwrap();
    let blind = solve(Search::new().heuristic(HeuristicChoice::None));
    let guided = solve(with_tables().table_memory(20_000));
    assert_eq!(guided.cost(), blind.cost());
    assert!(10 * guided.stats.expanded < blind.stats.expanded);
}

#[test]
fn an_endless_forgotten_space_costs_in_proportion_and_obeys_the_limits() {
    // The last dial is the size of the board, and 0 lifts that bound.
    let walk = |dials: &Dials| {
        let fits = |&dial: &usize| dials.0[dial] + 1 != dials.0[2];
        let step = |dial: usize| (set(dials, dial, dials.0[dial] + 1), 1);
        (0..2).filter(fits).map(step).collect()
    };
    let machine = Machine::new(&[0, 0, 210], &[209, 209, 210], walk).forgetting(keep(&[0, 1]));
    let report = Search::new().threads(1).solve(&machine, &AStar).unwrap();
    assert!(report.is_optimal() && report.cost() == Some(418));
    assert!(machine.asked.load(Relaxed) < 6 * report.stats.expanded);

    let cancel = Cancel::new();
    cancel.cancel();
    let stopped = with_tables().cancel_with(&cancel).solve(&machine, &AStar);
    assert_eq!(
        stopped.unwrap().stop_reason(),
        Some(StopReason::Interrupted)
    );
}

#[test]
fn a_list_that_is_empty_or_holds_no_goal_is_refused_however_easy_the_instance() {
    for (listed, fault) in [
        (vec![], "was given no goals"),
        (vec![Dials(vec![9, 0])], "Dials([9, 0]), which fails"),
    ] {
        let mut machine = line();
        machine.forgetting = Forgetting::new().with(listed, keep(&[0]));
        assert!(machine.complaint().contains(fault));
        assert!(solve(&machine).unwrap_err().to_string().contains(fault));
    }
}

/// Nine beads, and a last dial that never changes. A move turns one of these stretches by a bead,
/// or reverses it. Only the sorted beads are listed as a goal.
fn beads(turns: &'static [(usize, usize)], flips: &'static [(usize, usize)]) -> Machine {
    let successors = move |beads: &Dials| {
        let after = |&(from, to): &(usize, usize), change: fn(&mut [u32])| {
            let mut next = beads.clone();
            change(&mut next.0[from..to]);
            (next, 1)
        };
        let turned = turns.iter().map(|it| after(it, |it| it.rotate_left(1)));
        let flipped = flips.iter().map(|it| after(it, <[_]>::reverse));
        turned.chain(flipped).collect()
    };
    let sorted = Vec::from_iter(0..10);
    Machine::new(&sorted, &sorted, successors)
        .forgetting(relabel(|bead| bead.min(4)))
        .forgetting(relabel(|bead| bead.max(4)))
}

#[test]
fn a_goal_that_is_left_out_in_a_common_way_is_found_before_it_misleads() {
    let ring = || beads(&[(0, 9)], &[(0, 4)]);
    let stack = || beads(&[], &[(0, 2), (0, 3), (0, 5), (0, 6), (0, 8), (0, 9)]);
    let loops = || beads(&[(0, 4), (2, 6), (3, 9)], &[]);
    let changed = |change: &dyn Fn(&mut [u32])| {
        let mut beads = Vec::from_iter(0..10);
        change(&mut beads[..9]);
        Dials(beads)
    };
    let turned = Vec::from_iter((1..9).map(|by| changed(&|it| it.rotate_left(by))));
    let mut last_four_free = Vec::new();
    for seed in 0..200 {
        last_four_free.push(changed(&|it| {
            fastrand::Rng::with_seed(seed).shuffle(&mut it[5..]);
        }));
    }
    let slips = [
        (ring(), turned),
        (ring(), vec![changed(&|it| it.rotate_left(5))]),
        (stack(), vec![changed(&<[_]>::reverse)]),
        (loops(), last_four_free),
    ];
    for (slip, (mut machine, unlisted)) in slips.into_iter().enumerate() {
        // Each start is one from which trusting the list would give a longer solution.
        let mut random = fastrand::Rng::with_seed(0);
        let mut start = unlisted[0].clone();
        loop {
            start = random.choice((machine.successors)(&start)).unwrap().0;
            machine.starts = vec![start.clone()];
            machine.goals.extend(unlisted.clone());
            let least = machine.least_cost(&start).unwrap();
            machine.goals.truncate(1);
            let blind = Search::new().heuristic(HeuristicChoice::None);
            let trusting = blind.depth_limit(least as usize).solve(&machine, &AStar);
            if least >= 5 && trusting.unwrap().cost().is_none() {
                break;
            }
        }
        machine.goals.extend(unlisted);
        for room in [2_000, 1 << 20] {
            let error = with_tables().table_memory(room).solve(&machine, &AStar);
            let error = error.expect_err(&format!("slip {slip}")).to_string();
            let names = |goal| error.contains(&format!("this state: {goal:?}"));
            assert!(machine.goals.iter().any(names), "slip {slip}: {error}");
        }
    }
}

/// A long road, where a second dial turns with each step. The listed goal is at its beginning.
fn road(start: u32) -> Machine {
    const NOTCHES: u32 = 40_007;
    let steps = |dials: &Dials| {
        let [at, notch] = dials.0[..] else { panic!() };
        let back = (at > 0).then(|| [at - 1, (notch + NOTCHES - 1) % NOTCHES]);
        let onwards = (at < 50_000).then(|| [at + 1, (notch + 1) % NOTCHES]);
        let next = back.into_iter().chain(onwards);
        next.map(|next| (Dials(next.into()), 1)).collect()
    };
    let mut machine = Machine::new(&[start, start + 7], &[0, 7], steps).forgetting(keep(&[0]));
    machine.is_reversible = true;
    machine
}

#[test]
fn an_unlisted_goal_that_the_search_makes_and_would_never_expand_is_an_error() {
    // It is a side turning, too far from both ends of the road for any sample.
    let mut machine = road(20_000);
    let steps = machine.successors;
    machine.successors = Box::new(move |dials| match dials.0[0] {
        60_000 => vec![(Dials(vec![10_000, 10_007]), 1)],
        10_000 => [steps(dials), vec![(Dials(vec![60_000, 1]), 1)]].concat(),
        _ => steps(dials),
    });
    machine.goals.push(Dials(vec![60_000, 1]));
    assert_eq!(machine.least_cost(&machine.starts[0]), Some(10_001));
    let error = with_tables().solve(&machine, &AStar).unwrap_err();
    assert!(error.to_string().contains("this state: Dials([60000, 1])"));
}

#[test]
fn a_partial_table_is_not_trusted_once_it_has_met_a_forgotten_goal_that_is_not_listed() {
    // No real move reaches the first of these, but the table does.
    let mut machine = road(20_050);
    machine.goals.push(Dials(vec![3, 0]));
    machine.goals.push(Dials(vec![40_000, 0]));
    assert_eq!(machine.least_cost(&machine.starts[0]), Some(19_950));
    let report = with_tables().table_memory(10_000).solve(&machine, &AStar);
    let error = report.unwrap_err().to_string();
    assert!(error.contains("this state: Dials([40000, 0])"), "{error}");
}

#[test]
fn a_listed_goal_that_cannot_be_reached_does_not_make_a_puzzle_unsolvable() {
    let mut machine = road(20_000);
    machine.goals = vec![Dials(vec![70_000, 0])];
    machine.forgetting = Forgetting::new().with(machine.goals.clone(), keep(&[0]));
    machine.goals.push(Dials(vec![0, 7]));
    for engine in [&Auto as &dyn DynEngine<_>, &AStar] {
        let report = with_tables().solve(&machine, engine).unwrap();
        assert_eq!(report.cost(), Some(20_000));
    }
}
