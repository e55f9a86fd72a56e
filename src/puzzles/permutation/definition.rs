//! A config that has been checked, with what its moves tell of it: its pieces, its group, and
//! whether its goal is in reach. All of this is at a byte for each position, whatever a state holds.

use std::sync::Arc;

use super::alphabet::Alphabet;
use super::chain::Chain;
use super::config::PermutationConfig;
use super::drawing::Drawing;
use super::label::Label;
use super::mapping::{Wide, compose, cycles, identity};
use super::notation::Notation;
use super::pieces::{Identity, Pieces, number, surplus};
use super::state::{Encoding, FEW_POSITIONS};
use crate::config::InputError;

/// How many different faults are tried, in every combination, to say why a goal is out of reach.
const MOST_FAULTS: usize = 8;

#[derive(Debug)]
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
        let drawing = Drawing::new(&config.layout, &config.start)?;
        let notation = Notation::of(config, &moves)?;

        let pieces = Pieces::new(&moves);
        let [first, last] = [&config.start, &goal].map(|labels| pieces.identities(labels));
        let are_distinct = number(&first, &first) == identity();
        let chain = are_distinct.then(|| Chain::new(&moves, &pieces.moving(), None));
        let chain = chain.flatten();
        let obstacle = stranded_label(&pieces, &config.start, &goal)
            .or_else(|| broken_piece(&config.start, &first, &last))
            .or_else(|| {
                let task = are_distinct.then(|| number(&first, &last))?;
                outside_group(&task, &moves.sources, chain.as_ref(), &pieces)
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

    /// What each byte stands for. Several bytes may stand for one label.
    pub fn labels(&self) -> &[Label] {
        match self.obstacle {
            None => &self.goal,
            Some(_) => &self.config.start,
        }
    }

    /// How best to hold a state in `room` bytes, if it fits them.
    pub fn encoding(&self, room: usize) -> Option<Encoding> {
        let positions = self.moves.positions;
        let is_by_piece = positions > room.min(FEW_POSITIONS) && self.pieces.has_companions();
        let encoding = Encoding::new(&self.pieces, &self.home, is_by_piece);
        (positions <= room || (is_by_piece && encoding.slots.len() <= room)).then_some(encoding)
    }
}

fn stranded_label(pieces: &Pieces, start: &[Label], goal: &[Label]) -> Option<String> {
    pieces.orbits.iter().find_map(|orbit| {
        let [first, last] =
            [start, goal].map(|all| Vec::from_iter(orbit.iter().map(|&at| &all[usize::from(at)])));
        let position = orbit[surplus(&first, &last)?];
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

fn outside_group(
    task: &Wide,
    moves: &[Wide],
    chain: Option<&Chain>,
    pieces: &Pieces,
) -> Option<String> {
    let is_odd = |it: &Wide| cycles(it).iter().filter(|it| it.len() % 2 == 0).count() % 2 == 1;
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
