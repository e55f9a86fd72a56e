//! From a config to a puzzle: numbering the labels, and deciding whether the goal is in reach.

use std::sync::Arc;

use super::chain::Chain;
use super::cosets::Cosets;
use super::layout::Drawing;
use super::mapping::{Mapping, identity, is_odd};
use super::moves::Moves;
use super::multinomial::Multinomial;
use super::pieces::{Identity, Pieces};
use super::rules::Ranks;
use super::{Arrangement, Label, Permutation, PermutationConfig};
use crate::config::InputError;

pub(super) fn build<const N: usize>(
    config: &PermutationConfig,
) -> Result<Permutation<N>, InputError> {
    let positions = config.checked_positions(N)?;
    let moves = config.checked_moves::<N>()?;
    let goal_labels = config.checked_goal()?;
    let drawing = Drawing::new(&config.layout, &config.start)?;

    let pieces = Pieces::new(&moves, positions);
    let first = pieces.identities(&number::<N, _>(&config.start, &goal_labels));
    let last = pieces.identities(&number::<N, _>(&goal_labels, &goal_labels));
    let are_distinct = number::<N, _>(&first, &first) == identity();
    let chain = are_distinct
        .then(|| Chain::new(&moves, positions, &base_order(&pieces.orbits), None))
        .flatten();

    let obstacle = stranded_label(&pieces.orbits, &config.start, &goal_labels)
        .or_else(|| broken_piece(&config.start, &first, &last))
        .or_else(|| {
            let task = are_distinct.then(|| number(&first, &last))?;
            outside_group(&task, &moves, chain.as_ref())
        });
    // Numbering by the goal lets every start share its tables. Where the goal is out of reach,
    // numbering by the start keeps the states within the group all the same.
    let (labels, home) = match obstacle {
        None => (goal_labels.clone(), &last),
        Some(_) => (config.start.clone(), &first),
    };
    let start = number(&first, home);
    let ranks = match &chain {
        Some(chain) => Cosets::new(chain, chain.levels.len()).map(Ranks::Cosets),
        None => Multinomial::new(&pieces.orbits, &start, |_| true).map(Ranks::Multinomial),
    };
    Ok(Permutation {
        moves: Arc::new(Moves::new(&moves, positions)),
        names: config.moves.iter().map(|(name, _)| name.clone()).collect(),
        labels,
        start: Arrangement(start),
        goal: obstacle.map_or_else(|| Ok(Arrangement(number(&last, &last))), Err),
        orbits: pieces.orbits,
        chain,
        ranks,
        drawing,
    })
}

/// The positions that can move, orbit by orbit. The last come first, since by custom they move
/// least, as at the bottom of a stack: ranks then change little, and tables hold the hard part.
pub(super) fn base_order(orbits: &[Vec<u8>]) -> Vec<u8> {
    let moving = orbits.iter().filter(|orbit| orbit.len() > 1);
    moving.flatten().rev().copied().collect()
}

/// Gives each label, as its byte, the first position that its like has in `home`.
fn number<const N: usize, T: PartialEq>(labels: &[T], home: &[T]) -> [u8; N] {
    let mut bytes = identity();
    for (byte, label) in bytes.iter_mut().zip(labels) {
        *byte = home.iter().position(|it| it == label).unwrap_or(0) as u8;
    }
    bytes
}

/// The first position whose item is commoner in `these` than in `those`.
fn surplus<T: PartialEq>(these: &[T], those: &[T]) -> Option<usize> {
    let count = |items: &[T], item: &T| items.iter().filter(|&other| other == item).count();
    (these.iter()).position(|item| count(these, item) > count(those, item))
}

fn stranded_label(orbits: &[Vec<u8>], start: &[Label], goal: &[Label]) -> Option<String> {
    orbits.iter().find_map(|orbit| {
        let within = |labels: &[Label]| -> Vec<Label> {
            let positions = orbit.iter().map(|&position| usize::from(position));
            positions.map(|at| labels[at].clone()).collect()
        };
        let position = orbit[surplus(&within(start), &within(goal))?];
        let label = &start[usize::from(position)];
        Some(format!(
            "no moves take the `{label}` at position {position} to where the goal needs it"
        ))
    })
}

fn broken_piece(labels: &[Label], start: &[Identity], goal: &[Identity]) -> Option<String> {
    let position = surplus(start, goal)?;
    let label = &labels[position];
    Some(format!(
        "the `{label}` at position {position} always moves together with the same other labels, \
         and the goal has no place for that piece"
    ))
}

fn outside_group<const N: usize>(
    task: &Mapping<N>,
    moves: &[Mapping<N>],
    chain: Option<&Chain<N>>,
) -> Option<String> {
    let reason = if is_odd(task) && !moves.iter().any(is_odd) {
        "the goal is an odd number of swaps from the start, but every move makes an even number"
    } else if chain.is_some_and(|chain| !chain.contains(task)) {
        "the rearrangement from the start to the goal is not in the group that the moves generate"
    } else {
        return None;
    };
    Some(reason.to_owned())
}
