//! Why a goal is out of reach, in words that say what to look for on the puzzle.

use super::chain::Chain;
use super::label::Label;
use super::mapping::{Mapping, compose, identity, is_odd};
use super::pieces::{Identity, Pieces};

/// How many different faults are tried, in every combination.
const MOST_FAULTS: usize = 8;

/// The first position whose item is commoner in `these` than in `those`.
pub(super) fn surplus<T: PartialEq>(these: &[T], those: &[T]) -> Option<usize> {
    let count = |items: &[T], item: &T| items.iter().filter(|&other| other == item).count();
    (these.iter()).position(|item| count(these, item) > count(those, item))
}

pub(super) fn stranded_label(
    orbits: &[Vec<u8>],
    start: &[Label],
    goal: &[Label],
) -> Option<String> {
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

pub(super) fn broken_piece(
    labels: &[Label],
    start: &[Identity],
    goal: &[Identity],
) -> Option<String> {
    let position = surplus(start, goal)?;
    let label = &labels[position];
    Some(format!(
        "the `{label}` at position {position} always moves together with the same other labels, \
         and the goal has no place for that piece"
    ))
}

pub(super) fn outside_group<const N: usize>(
    task: &Mapping<N>,
    moves: &[Mapping<N>],
    chain: Option<&Chain<N>>,
    pieces: &Pieces,
) -> Option<String> {
    let reason = if is_odd(task) && !moves.iter().any(is_odd) {
        "the goal is an odd number of swaps from the start, but every move makes an even number"
    } else if chain.is_some_and(|chain| !chain.contains(task)) {
        "the rearrangement from the start to the goal is not in the group that the moves generate"
    } else {
        return None;
    };
    Some(match chain.and_then(|chain| faults(task, chain, pieces)) {
        Some(faults) => format!("{faults}: {reason}"),
        None => reason.to_owned(),
    })
}

/// The fewest things that, done by hand, would bring `task` into the group.
fn faults<const N: usize>(task: &Mapping<N>, chain: &Chain<N>, pieces: &Pieces) -> Option<String> {
    let mut faults = Vec::new();
    for orbit in pieces.orbits.iter().filter(|orbit| orbit.len() > 1) {
        let (first, piece) = (orbit[0], pieces.piece(orbit[0]));
        let twist = match piece.len() {
            2 => "an edge is flipped",
            3 => "a corner is twisted",
            _ => "a piece is turned in its place",
        };
        for &turned in orbit[1..].iter().filter(|it| piece.contains(it)) {
            faults.extend(carrying(pieces, &[(first, turned)]).map(|it| (twist, it)));
        }
        if let Some(&other) = orbit.iter().find(|it| !piece.contains(it)) {
            let swap = carrying(pieces, &[(first, other), (other, first)]);
            faults.extend(swap.map(|it| ("two pieces are swapped", it)));
        }
    }
    faults.truncate(MOST_FAULTS);
    let chosen = |set: u32| {
        (0..)
            .zip(&faults)
            .filter(move |(bit, _)| set >> bit & 1 == 1)
    };
    let mends = |&set: &u32| {
        let apply = |task, (_, (_, fault)): (u32, &(_, _))| compose(&task, fault, chain.points);
        chain.contains(&chosen(set).fold(*task, apply))
    };
    let sets = (1..1 << faults.len()).filter(mends);
    let fewest = sets.min_by_key(|set| set.count_ones())?;
    Some(Vec::from_iter(chosen(fewest).map(|(_, (words, _))| *words)).join(" and "))
}

/// What takes the first position of each pair to the second, along with the rest of its piece.
fn carrying<const N: usize>(pieces: &Pieces, pairs: &[(u8, u8)]) -> Option<Mapping<N>> {
    let mut mapping = identity();
    for &(from, to) in pairs {
        for (&from, &to) in pieces.companions(from).iter().zip(pieces.companions(to)) {
            mapping[usize::from(from)] = to;
        }
    }
    let mut images = mapping;
    images.sort_unstable();
    (images == identity()).then_some(mapping)
}
