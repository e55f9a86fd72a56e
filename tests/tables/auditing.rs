use puzzle_search::abstraction::{Pattern, Plan};
use puzzle_search::analysis::check::check;

use crate::tables::support::{Graph, Planned};

/// Ten nodes in a row, with moves that cost 2.
fn fault(plan: impl Fn(&mut Plan<u64>) + Send + Sync) -> Option<String> {
    let report = check(&Planned::new(Graph::chain(10, |_| 2), plan));
    let fault = report.failures().next();
    fault.map(|(_, evidence)| evidence.message.clone())
}

fn row(name: &str, cost: u32) -> Pattern {
    Pattern::new(name, (), Graph::chain(10, |_| cost))
}

fn two_tables(plan: &mut Plan<u64>, costs: [u32; 2]) {
    let tables = [
        plan.table(row("a", costs[0])),
        plan.table(row("b", costs[1])),
    ];
    plan.sum(move |&node, sum| tables.iter().for_each(|&table| sum.add(table, node)));
}

#[test]
fn tables_that_share_out_the_cost_of_a_move_pass() {
    assert_eq!(fault(|plan| two_tables(plan, [1, 1])), None);
    assert_eq!(fault(|plan| two_tables(plan, [0, 2])), None);
}

#[test]
fn tables_that_both_charge_for_a_move_are_caught_and_named() {
    let message = fault(|plan| two_tables(plan, [2, 1])).unwrap();
    assert!(message.contains("not additive"), "{message}");
    assert!(
        message.contains("`a` from 2 to 0, `b` from 1 to 0"),
        "{message}"
    );
}

#[test]
fn a_look_up_outside_its_table_is_caught() {
    let message = fault(|plan| {
        let table = plan.table(row("a", 1));
        plan.sum(move |&node, sum| sum.add(table, node * 2));
    });
    assert!(message.unwrap().contains("entry 10 of `a`"));
}

#[test]
fn a_goal_that_is_not_the_patterns_goal_is_caught() {
    let message = fault(|plan| {
        let table = plan.table(row("a", 1));
        plan.sum(move |&node, sum| sum.add(table, node.max(1)));
    });
    assert!(message.unwrap().contains("is a goal"));
}

#[test]
fn an_admissible_sum_may_jump_but_not_overestimate() {
    let odd_only = |cost| {
        fault(move |plan| {
            let table = plan.table(row("a", cost));
            plan.admissible_sum(move |&node, sum| sum.add(table, node % 2 * node));
        })
    };
    assert_eq!(odd_only(2), None);
    assert!(odd_only(3).unwrap().contains("state 3, but 2"));
}
