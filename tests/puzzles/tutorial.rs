//! The tutorial shows the code of the examples, and each of its steps buys what it says.

#[path = "../../examples/tutorial/shelf.rs"]
mod shelf;

use puzzle_search::engines::{AStar, Bidirectional, DynEngine};
use puzzle_search::{HeuristicChoice, Search};

const TUTORIAL: &str = include_str!("../../docs/writing-a-puzzle.md");

const EXAMPLES: [&str; 4] = [
    include_str!("../../examples/tutorial/shelf.rs"),
    include_str!("../../examples/tutorial/config.rs"),
    include_str!("../../examples/tutorial/main.rs"),
    include_str!("../../examples/tutorial_library.rs"),
];

fn code_lines(text: &str) -> impl Iterator<Item = &str> {
    let is_code =
        |line: &&str| !(line.is_empty() || line.starts_with("//!") || line.starts_with("#[path"));
    text.lines().map(str::trim).filter(is_code)
}

#[test]
fn the_tutorial_shows_all_the_examples_code_and_no_other() {
    let blocks = TUTORIAL.split("```rust\n").skip(1);
    let blocks: Vec<_> = blocks
        .map(|rest| rest.split("```").next().unwrap())
        .collect();
    for block in &blocks {
        let is_drawn_from = |example: &&str| {
            let mut lines = code_lines(example);
            code_lines(block).all(|line| lines.any(|other| other == line))
        };
        assert!(EXAMPLES.iter().any(is_drawn_from), "{block}");
    }
    let mut shown: Vec<_> = blocks.into_iter().flat_map(code_lines).collect();
    let mut written: Vec<_> = EXAMPLES.into_iter().flat_map(code_lines).collect();
    shown.sort_unstable();
    written.sort_unstable();
    assert_eq!(shown, written);
}

#[test]
fn each_step_keeps_the_cost_and_saves_most_of_the_work() {
    let cache = tempfile::tempdir().unwrap();
    let start = [9, 4, 7, 0, 8, 2, 5, 1, 6, 3];
    let expanded = |engine: &dyn DynEngine<_>, heuristic| {
        let search = Search::new().heuristic(heuristic).cache_dir(cache.path());
        let report = search.solve(&shelf::Shelf { start }, engine).unwrap();
        assert!(report.is_optimal() && report.cost() == Some(9));
        report.stats.expanded
    };
    let blind = expanded(&AStar, HeuristicChoice::None);
    let guided = expanded(&AStar, HeuristicChoice::Basic);
    assert!(blind > 100 * guided);
    assert!(blind > 100 * expanded(&Bidirectional, HeuristicChoice::None));
    assert!(guided > 10 * expanded(&AStar, HeuristicChoice::Tables));
}
