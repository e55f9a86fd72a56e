//! A config that has been checked, with what its moves tell of it: its pieces, its group, and
//! whether its goal is in reach. All of this is at a byte for each position, whatever a state holds.

use std::sync::Arc;

use super::chain::Chain;
use super::config::PermutationConfig;
use super::drawing::Drawing;
use super::label::Label;
use super::mapping::{Alphabet, Wide, compose, cycles, identity};
use super::notation::Notation;
use super::pieces::{Pieces, number, surplus};
use super::state::{Encoding, FEW_POSITIONS};
use crate::config::InputError;

/// How many different faults are tried, in every combination, to say why a goal is out of reach.
const MOST_FAULTS: usize = 8;

pub(super) struct Definition {
    pub config: PermutationConfig,
    pub goal: Vec<Label>,
    pub moves: Arc<Alphabet>,
    pub drawing: Drawing,
    pub notation: Option<Notation>,
    pub pieces: Pieces,
    /// The group, if it was quick to find and no two pieces are alike.
    pub chain: Option<Chain>,
    /// Why the goal cannot be reached, in words that say what to look for on the puzzle.
    pub obstacle: Option<String>,
    /// The start, with each label as the first position that its like has in `home`.
    pub start: Wide,
    /// The goal, so that every start shares its tables. Where that is out of reach it is the start,
    /// which keeps the states within the group all the same.
    pub home: Wide,
}

impl Definition {
    pub fn new(config: &PermutationConfig) -> Result<Self, InputError> {
        let moves = Arc::new(config.checked_moves()?);
        let goal = config.checked_goal()?;
        let drawing = Drawing::new(&config.layout, moves.positions)?;
        let notation = config.has_notation().then(|| Notation::new(config, &moves));
        let notation = notation.transpose()?;

        let pieces = Pieces::new(&moves);
        let [first, last] = [&config.start, &goal].map(|labels| pieces.identities(labels));
        let are_distinct = number(&first, &first) == identity();
        let chain = are_distinct.then(|| Chain::new(&moves, &pieces.moving(), None));
        let chain = chain.flatten();
        let obstacle = misplaced_label(&pieces, &config.start, &goal).or_else(|| {
            let task = are_distinct.then(|| number(&first, &last))?;
            let reason = outside_group(&task, &moves.sources, chain.as_ref())?;
            let faults = chain.as_ref().and_then(|it| faults(&task, it, &pieces));
            Some(faults.map_or(reason.to_owned(), |faults| format!("{faults}: {reason}")))
        });
        let home = if obstacle.is_none() { &last } else { &first };
        Ok(Self {
            config: config.clone(),
            start: number(&first, home),
            home: number(home, home),
            goal,
            moves,
            drawing,
            notation,
            pieces,
            chain,
            obstacle,
        })
    }

    /// How best to hold a state in `room` bytes, if it fits them.
    pub fn encoding(&self, room: usize) -> Option<Encoding> {
        let positions = self.moves.positions;
        let has_companions = |&position: &u8| self.pieces.piece(position).len() > 1;
        let is_by_piece =
            positions > room.min(FEW_POSITIONS) && self.pieces.moving().iter().any(has_companions);
        let encoding = Encoding::new(&self.pieces, &self.home, is_by_piece);
        (positions <= room || (is_by_piece && encoding.slots.len() <= room)).then_some(encoding)
    }
}

/// Why some label of `start` can never get to a place that wants it.
fn misplaced_label(pieces: &Pieces, start: &[Label], goal: &[Label]) -> Option<String> {
    for orbit in &pieces.orbits {
        let [first, last] =
            [start, goal].map(|all| Vec::from_iter(orbit.iter().map(|&at| &all[usize::from(at)])));
        if let Some(index) = surplus(&first, &last) {
            let (label, position) = (first[index], orbit[index]);
            return Some(format!(
                "no moves take the `{label}` at position {position} to where the goal needs it"
            ));
        }
    }
    let position = surplus(&pieces.identities(start), &pieces.identities(goal))?;
    let label = &start[position];
    Some(format!(
        "the `{label}` at position {position} always moves together with the same other labels, \
         and the goal has no place for that piece"
    ))
}

/// Why no moves make the rearrangement `task`, as far as that is known.
fn outside_group(task: &Wide, moves: &[Wide], chain: Option<&Chain>) -> Option<&'static str> {
    let is_odd = |it: &Wide| cycles(it).iter().filter(|it| it.len() % 2 == 0).count() % 2 == 1;
    Some(if is_odd(task) && !moves.iter().any(is_odd) {
        "the goal is an odd number of swaps from the start, but every move makes an even number"
    } else if !chain?.contains(task) {
        "the rearrangement from the start to the goal is not in the group that the moves generate"
    } else {
        return None;
    })
}

/// The fewest things that, done by hand, would bring `task` into the group.
fn faults(task: &Wide, chain: &Chain, pieces: &Pieces) -> Option<String> {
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
        let bits = (0..faults.len()).filter(move |bit| set >> bit & 1 == 1);
        bits.map(|bit| &faults[bit])
    };
    let apply = |task, (_, fault): &(_, _)| compose(&task, fault, chain.points);
    let mends = |&set: &u32| chain.contains(&chosen(set).fold(*task, apply));
    let sets = (1..1 << faults.len()).filter(mends);
    let fewest = sets.min_by_key(|set| set.count_ones())?;
    Some(Vec::from_iter(chosen(fewest).map(|(words, _)| *words)).join(" and "))
}

/// What takes the first position of each pair to the second, along with the rest of its piece.
fn carrying(pieces: &Pieces, pairs: &[(u8, u8)]) -> Option<Wide> {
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
