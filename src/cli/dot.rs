//! A small space, walked whole and written in the language of Graphviz.

use std::fmt::Write;

use super::exit::{Exit, Failure};
use super::output::{printable, units};
use crate::analysis::space::{Move, Space};
use crate::run::{Budget, StopReason};
use crate::store::Id;

/// Graphviz could not lay out more.
const MOST_STATES: usize = 10_000;
const MOST_MOVES: usize = 100_000;

/// Every state and move within the depth limit. Starts are filled, and goals have a double border.
pub fn graph(
    title: &str,
    space: &dyn Space,
    starts: &[Id],
    draw: &dyn Fn(Id) -> String,
    write_move: &dyn Fn(Id, Move) -> String,
    budget: &Budget,
) -> Result<String, Failure> {
    for &start in starts {
        space.number(start).map_err(stopped)?;
    }
    let mut depths = vec![0; space.len()];
    let (mut nodes, mut edges) = (String::new(), String::new());
    let (mut meter, mut lease) = (budget.meter(), budget.lease());
    // Making text can be slow, and the file will hold a second copy of it.
    let mut check_limits = |moves, bytes| {
        if space.len() > MOST_STATES || moves > MOST_MOVES {
            let [states, moves] = [MOST_STATES, MOST_MOVES].map(|most| units::count(most as u64));
            let most = format!("{states} states and {moves} moves");
            let cause = format!("the space is too large for `--dot`, which draws up to {most}");
            let mend = "add `--depth-limit N` to draw the states nearest the start";
            return Err(Failure::usage(cause, mend));
        }
        lease.resize(2 * bytes as u64).map_err(stopped)?;
        budget.poll().map_err(stopped)
    };
    let (mut from, mut moves) = (0, 0);
    while let Some(&depth) = depths.get(from as usize) {
        let label = String::from_iter(draw(from).lines().map(|line| escaped(line) + "\\l"));
        let marks = match (depth == 0, space.is_goal(from)) {
            (true, true) => r#", xlabel="start and goal", style=filled, peripheries=2"#,
            (true, false) => r#", xlabel="start", style=filled"#,
            (false, true) => r#", xlabel="goal", peripheries=2"#,
            (false, false) => "",
        };
        let _ = writeln!(nodes, "  {from} [label=\"{label}\"{marks}];");
        check_limits(moves, nodes.len() + edges.len())?;
        meter.expand().map_err(stopped)?;
        space.release_all();
        for step in space.steps(from) {
            if budget.depth_limit().is_none_or(|limit| depth < limit) {
                space.number(step.to).map_err(stopped)?;
                depths.resize(space.len(), depth + 1);
            }
            let Some(to) = space.find(step.to) else {
                continue;
            };
            // Only the moves that go deeper place their states, so that each depth is a row.
            let place = match depths[to as usize] > depth {
                true => "",
                false => ", constraint=false, color=grey",
            };
            let name = escaped(&write_move(from, step.played));
            let _ = writeln!(edges, "  {from} -> {to} [label=\"{name}\"{place}];");
            moves += 1;
            check_limits(moves, nodes.len() + edges.len())?;
        }
        from += 1;
    }
    let fonts = "  node [shape=box, fontname=Courier];\n  edge [fontname=Courier];\n";
    let title = escaped(title);
    Ok(format!("digraph \"{title}\" {{\n{fonts}{nodes}{edges}}}"))
}

fn stopped(reason: StopReason) -> Failure {
    let cause = format!("drawing the graph stopped {}", units::stop(reason));
    Failure::new(Exit::from(reason), cause)
}

fn escaped(line: &str) -> String {
    printable(line)
        .replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('&', "&amp;")
}
