use std::sync::Mutex;
use std::time::Duration;

use puzzle_search::analysis::compare::{Compare, DepthRow, Status, Summary};
use puzzle_search::engines::custom::{Engine, EngineInfo, Finding, Halt, Need, Run};
use puzzle_search::{HeuristicChoice, Puzzle, Search, StopReason, SymmetryChoice};

use crate::analysis::graphs::{Lattice, plain};

/// Follows the move of a given index, or the last, until it reaches a goal, and then says that the
/// path is optimal or, if it is stuck, that there is none. It signs a log on each run.
struct Walker<'a> {
    info: EngineInfo,
    choice: usize,
    log: &'a Mutex<String>,
}

fn walker<'a>(name: &str, choice: usize, log: &'a Mutex<String>) -> Walker<'a> {
    let info = EngineInfo::new(name, "");
    Walker { info, choice, log }
}

impl Engine for Walker<'_> {
    fn info(&self) -> EngineInfo {
        self.info.clone()
    }

    fn solve<P: Puzzle>(&self, run: &Run<'_, P>) -> Result<Finding<P::State>, Halt> {
        self.log.lock().unwrap().push_str(&self.info.name);
        let mut meter = run.budget().meter();
        let mut path = vec![run.starts()[0].clone()];
        while let Some(at) = path.last().filter(|at| !run.puzzle().is_goal(at)) {
            meter.expand()?;
            let mut choices = Vec::new();
            run.puzzle().successors(at, |_, next| choices.push(next));
            choices.truncate(self.choice + 1);
            match choices.pop() {
                Some(next) => path.push(next),
                None => return Ok(Finding::Exhausted),
            }
        }
        Ok(Finding::Optimal(path))
    }
}

#[test]
fn repeats_take_turns_and_leave_out_whoever_stopped_or_cannot_run() {
    let log = Mutex::default();
    let mut needy = walker("d", 0, &log);
    needy.info = needy.info.needing(Need::Ranking);
    let (east, north) = (walker("a", 0, &log), walker("b", 1, &log));
    let compare = Compare::new(&Search::new().node_limit(50)).repeat(3);
    let rows = (compare.run(&Lattice(5, 0), &[&east, &north, &east, &needy]))
        .unwrap()
        .rows;

    assert_eq!(*log.lock().unwrap(), "abaaaaa");
    let labels: Vec<_> = rows.iter().map(|row| (&*row.label, row.runs)).collect();
    assert_eq!(labels, [("a", 3), ("b", 1), ("a #2", 3), ("d", 0)]);
    assert_eq!((rows[0].cost, rows[0].stats.expanded), (Some(5), 5));
    assert!((rows[0].fastest..=rows[0].slowest).contains(&rows[0].stats.elapsed));
    assert_eq!(rows[1].status, Status::Stopped(StopReason::Nodes));
    assert_eq!(rows[3].status.to_string(), "unsupported");
    assert!(rows[3].status.reason().unwrap().contains("ranking"));
}

#[test]
fn only_engines_that_use_a_heuristic_get_a_row_for_each() {
    use HeuristicChoice::{Basic, None, Tables};
    let log = Mutex::default();
    let mut guided = walker("guided", 0, &log);
    guided.info = guided.info.using_heuristic();
    let compare = Compare::new(&Search::new()).heuristics([None, Basic, Tables, Basic]);
    let comparison = compare.run(&Lattice(2, 0), &[&walker("blind", 0, &log), &guided]);
    let rows = comparison.unwrap().rows;
    let rows: Vec<_> = (rows.iter().map(|r| (&*r.label, r.heuristic, r.cost))).collect();
    let expected = [
        ("blind", None, Some(2)),
        ("guided (none)", None, Some(2)),
        ("guided (basic)", Basic, Some(2)),
        ("guided (tables)", Tables, Option::None),
    ];
    assert_eq!(rows, expected);
}

#[test]
fn the_default_limit_applies_only_when_nothing_else_would_end_a_run() {
    let default_of = |search| Compare::new(&search).default_limit();
    let ten_seconds = Some(Duration::from_secs(10));
    assert_eq!(default_of(Search::new().memory_limit(1 << 30)), ten_seconds);
    assert_eq!(default_of(Search::new().node_limit(5)), None);
    assert_eq!(default_of(Search::new().time_limit(Duration::MAX)), None);
}

#[test]
fn a_dearer_optimum_and_a_false_proof_of_no_solution_are_both_disagreements() {
    let log = Mutex::default();
    let graph = plain(&[0], &[(0, 3, 1), (0, 1, 1), (0, 2, 1), (1, 3, 1)], &[3]);
    let [a, b, c] = [("a", 0), ("b", 1), ("c", 2)].map(|(name, edge)| walker(name, edge, &log));
    let compare = Compare::new(&Search::new()).repeat(2);
    let found = compare.run(&graph, &[&c, &b, &a]).unwrap().disagreements;
    let sentences: Vec<_> = found.iter().map(ToString::to_string).collect();
    let expected = [
        "`a` found a solution of cost 1, but `c` claims that there is none",
        "`a` found a solution of cost 1, but `b` claims that none costs less than 2",
    ];
    assert_eq!(sentences, expected);
    assert_eq!(compare.run(&graph, &[&a, &a]).unwrap().disagreements, []);
}

#[test]
fn starts_solved_separately_make_one_row_and_are_checked_one_by_one() {
    let log = Mutex::default();
    let edges = [(0, 4, 1), (1, 4, 7), (1, 3, 1)];
    let graph = plain(&[2, 0, 1], &edges, &[4]);
    let (a, b) = (walker("a", 0, &log), walker("b", 1, &log));
    let comparison = Compare::new(&Search::new())
        .each_start(true)
        .run(&graph, &[&a, &b])
        .unwrap();
    let row = &comparison.rows[0];
    assert_eq!((row.cost, row.optimal), (Some(1), true));
    assert_eq!(row.stats.expanded, 3);
    assert_eq!(comparison.disagreements.len(), 1);
    let disputed = &comparison.disagreements[0];
    assert_eq!((disputed.cost, disputed.claimed_least), (7, None));
    assert_eq!(comparison.rows[1].cost, Some(1));
}

#[test]
fn the_summary_takes_geometric_means_over_the_instances_that_both_solved() {
    // The first edge goes straight to the goal, and the second round a free detour.
    let detour = |steps: usize| {
        let mut edges = vec![(0, steps, 0)];
        edges.extend((0..steps).map(|at| (at, at + 1, 0)));
        plain(&[0], &edges, &[steps])
    };
    let log = Mutex::default();
    let mut needy = walker("needy", 0, &log);
    needy.info = needy.info.needing(Need::Packing);
    let (quick, slow) = (walker("quick", 0, &log), walker("slow", 1, &log));
    let compare = Compare::new(&Search::new().node_limit(20));
    let run = |steps| compare.run(&detour(steps), &[&slow, &quick, &needy]);
    let summary = Summary::of(&[2, 8, 100].map(|steps| run(steps).unwrap()));

    assert_eq!((summary.instances, summary.standings[0].both), (3, 2));
    let solved: Vec<_> = summary.standings.iter().map(|it| it.solved).collect();
    assert_eq!(solved, [2, 3, 0]);
    let ratio = |index: usize| summary.standings[index].expanded;
    assert!((ratio(0).unwrap() - 4.0).abs() < 1e-9);
    assert_eq!((ratio(1), ratio(2)), (Some(1.0), None));
}

#[test]
fn a_weak_engine_takes_no_instance_from_the_others_and_dear_solutions_show() {
    // The edges lead to the goal in one dear step, along a chain, and round a loop if it is long.
    let graph = |steps: usize| {
        let mut edges = vec![(0, steps, 3 * steps as u32)];
        edges.extend((0..steps).map(|at| (at, at + 1, 1)));
        edges.push((0, if steps > 2 { 0 } else { 1 }, 1));
        plain(&[0], &edges, &[steps])
    };
    let log = Mutex::default();
    let [hasty, sound, weak] =
        [("hasty", 0), ("sound", 1), ("weak", 2)].map(|(name, edge)| walker(name, edge, &log));
    let compare = Compare::new(&Search::new().node_limit(100));
    let all = [2, 8, 32].map(|steps| {
        compare
            .run(&graph(steps), &[&weak, &sound, &hasty])
            .unwrap()
    });

    let summary = Summary::of(&all);
    assert_eq!(summary.baseline.as_deref(), Some("sound"));
    let versus = &summary.standings;
    assert_eq!([0, 1, 2].map(|it| versus[it].both), [1, 3, 3]);
    assert!((versus[2].expanded.unwrap() - 1.0 / 8.0).abs() < 1e-9);
    let costs = [1, 2].map(|it| summary.standings[it].mean_cost.unwrap());
    assert_eq!(costs, [1.0, 3.0]);
    let other = &Summary::against("weak", &all).standings[2];
    assert!(other.both == 1 && (other.expanded.unwrap() - 0.5).abs() < 1e-9);

    let rows = DepthRow::tabulate([(9, &all[1]), (9, &all[2]), (2, &all[0])]);
    let expanded = |row: &DepthRow| (row.depth, row.solved, row.mean_expanded);
    let expected = [(9, 0, None), (9, 2, Some(20.0)), (9, 2, Some(1.0))];
    assert_eq!(Vec::from_iter(rows[3..].iter().map(expanded)), expected);
}

#[test]
fn the_depth_limit_and_the_symmetry_of_the_search_hold_for_every_run() {
    use puzzle_search::engines::{Bfs, Dfs};
    let compare = |search| Compare::new(&search).run(&Lattice(3, 0), &[&Bfs, &Dfs]);
    for row in compare(Search::new().depth_limit(2)).unwrap().rows {
        assert_eq!(row.status, Status::Stopped(StopReason::Depth));
    }
    assert!(compare(Search::new().symmetry(SymmetryChoice::On)).is_err());
}
