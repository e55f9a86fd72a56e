mod cubers;
mod files;
mod groups;
mod random;
mod searching;
mod stages;
mod twisty;
mod tws;

use puzzle_search::Puzzle;
use puzzle_search::plugin;
use puzzle_search::puzzles::permutation::{Arrangement, Permutation, PermutationConfig};

fn parse(text: &str) -> PermutationConfig {
    plugin::load(text.as_bytes()).unwrap().remove(0).config
}

fn shipped(name: &str) -> PermutationConfig {
    let root = env!("CARGO_MANIFEST_DIR");
    parse(&std::fs::read_to_string(format!("{root}/puzzles/permutation/{name}.ron")).unwrap())
}

fn pancakes(stack: impl IntoIterator<Item = usize>) -> PermutationConfig {
    let config = PermutationConfig::new(stack);
    (2..=config.start.len()).fold(config, |config, top| {
        config.with_move(format!("flip{top}"), (0..top / 2).map(|i| [i, top - 1 - i]))
    })
}

fn start_of<const N: usize>(puzzle: &Permutation<N>) -> Arrangement<N> {
    puzzle.starts().into_iter().next().unwrap()
}

/// Plays a move as the manual words it.
fn play<T: Clone>(labels: &[T], cycles: &[Vec<usize>]) -> Vec<T> {
    let mut next = labels.to_vec();
    for cycle in cycles {
        for (index, &from) in cycle.iter().enumerate() {
            next[cycle[(index + 1) % cycle.len()]] = labels[from].clone();
        }
    }
    next
}

/// The config with the start that these moves lead to from its own.
fn after(mut config: PermutationConfig, moves: &str) -> PermutationConfig {
    for name in moves.split_whitespace() {
        let (_, cycles) = config.moves.iter().find(|(it, _)| it == name).unwrap();
        config.start = play(&config.start, cycles);
    }
    config
}
