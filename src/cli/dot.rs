//! A small space, walked whole and written in the language of Graphviz.

use std::fmt::Write;

use super::exit::{Exit, Failure};
use super::output::style::printable;
use super::output::units;
use crate::analysis::space::{Move, Space};
use crate::run::{Budget, Lease, StopReason};
use crate::store::Id;

/// Graphviz could not lay out more.
const MOST_STATES: usize = 10_000;
const MOST_MOVES: usize = 100_000;

/// A puzzle whose states and moves are numbers, and how to write them.
pub struct Drawable<'a> {
    pub space: &'a dyn Space,
    pub draw: &'a dyn Fn(Id) -> String,
    pub write_move: &'a dyn Fn(Id, Move) -> String,
}

struct Walk<'a> {
    puzzle: Drawable<'a>,
    budget: &'a Budget,
    text_lease: Lease<'a>,
    /// The depth of each state, by its number.
    depths: Vec<usize>,
    nodes: String,
    edges: String,
}

/// Every state and move within the depth limit. Starts are filled, and goals have a double border.
pub fn graph(
    title: &str,
    puzzle: Drawable<'_>,
    starts: &[Id],
    budget: &Budget,
) -> Result<String, Failure> {
    let mut walk = Walk {
        puzzle,
        budget,
        text_lease: budget.lease(),
        depths: Vec::new(),
        nodes: String::new(),
        edges: String::new(),
    };
    walk.breadth_first(starts)?;
    let fonts = "  node [shape=box, fontname=Courier];\n  edge [fontname=Courier];\n";
    let (title, Walk { nodes, edges, .. }) = (escaped(title), walk);
    Ok(format!("digraph \"{title}\" {{\n{fonts}{nodes}{edges}}}\n"))
}

impl Walk<'_> {
    fn breadth_first(&mut self, starts: &[Id]) -> Result<(), Failure> {
        starts.iter().try_for_each(|&start| self.add(start, 0))?;
        let space = self.puzzle.space;
        let mut meter = self.budget.meter();
        let (mut from, mut moves) = (0, 0);
        while let Some(&depth) = self.depths.get(from as usize) {
            meter.expand().map_err(stopped)?;
            space.release_all();
            for step in space.steps(from) {
                if self.budget.depth_limit().is_none_or(|limit| depth < limit) {
                    self.add(step.to, depth + 1)?;
                }
                let Some(to) = space.find(step.to) else {
                    continue;
                };
                // Only the moves that go deeper place their states, so that each depth is a row.
                let place = match self.depths[to as usize] > depth {
                    true => "",
                    false => ", constraint=false, color=grey",
                };
                let name = escaped(&(self.puzzle.write_move)(from, step.played));
                let _ = writeln!(self.edges, "  {from} -> {to} [label=\"{name}\"{place}];");
                moves += 1;
                self.check_limits(moves > MOST_MOVES)?;
            }
            from += 1;
        }
        Ok(())
    }

    /// Numbers and draws `state`, if it is new.
    fn add(&mut self, state: Id, depth: usize) -> Result<(), Failure> {
        let Drawable { space, draw, .. } = self.puzzle;
        let number = space.number(state).map_err(stopped)? as usize;
        if number < self.depths.len() {
            return Ok(());
        }
        self.depths.push(depth);
        let label = String::from_iter(draw(state).lines().map(|line| escaped(line) + "\\l"));
        let marks = match (depth == 0, space.is_goal(state)) {
            (true, true) => r#", xlabel="start and goal", style=filled, peripheries=2"#,
            (true, false) => r#", xlabel="start", style=filled"#,
            (false, true) => r#", xlabel="goal", peripheries=2"#,
            (false, false) => "",
        };
        let _ = writeln!(self.nodes, "  {number} [label=\"{label}\"{marks}];");
        self.check_limits(self.depths.len() > MOST_STATES)
    }

    /// Making text can be slow, and the file will hold a second copy of it.
    fn check_limits(&mut self, is_too_large: bool) -> Result<(), Failure> {
        if is_too_large {
            let [states, moves] = [MOST_STATES, MOST_MOVES].map(|most| units::count(most as u64));
            return Err(Failure::usage(
                format!(
                    "the space is too large for `--dot`, which draws up to {states} states and {moves} moves"
                ),
                "add `--depth-limit N` to draw the states nearest the start",
            ));
        }
        let bytes = 2 * (self.nodes.len() + self.edges.len()) as u64;
        self.text_lease.resize(bytes).map_err(stopped)?;
        self.budget.poll().map_err(stopped)
    }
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
