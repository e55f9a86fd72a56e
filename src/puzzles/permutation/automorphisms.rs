//! Finding the renumberings of the positions that turn every move into a move.
//!
//! The search is the usual one for graphs. Moves, positions and labels get colours, which are
//! refined by their neighbours' colours until nothing changes. Where several still look alike, one
//! is singled out, and each of its likes is tried in its place.

use std::collections::{HashMap, HashSet};

use super::mapping::{MOST_POSITIONS, Wide, compose, identity, image, scatter};

/// With more moves than this, no symmetry is looked for.
const MOST_MOVES: usize = 1024;

/// The steps that the search may take: some tens of milliseconds' worth.
const MOST_WORK: usize = 1 << 22;

/// One symmetry: where each position goes, and each move.
#[derive(Clone)]
struct Automorphism {
    positions: Wide,
    moves: Vec<u16>,
}

/// A group of at most `most` renumberings that also keep which labels of `centre` are equal, with
/// the identity first. Any two of them differ in what they do to the moves.
pub(super) fn find(moves: &[&[u8]], centre: &[u8], most: usize) -> Vec<Wide> {
    if moves.len() > MOST_MOVES {
        return vec![identity()];
    }
    let mut seen = HashSet::new();
    let moves = Vec::from_iter(moves.iter().copied().filter(|&it| seen.insert(it)));
    let mut search = Search::new(&moves, centre);
    let mut generators = Vec::new();
    let mut group = closure(&generators, moves.len(), most).unwrap_or_default();
    let levels = search.single_out_all().unwrap_or_default();
    // Going up from the last level, the group so far keeps everything that was singled out before.
    for (depth, level) in levels.iter().enumerate().rev() {
        for like in level.likes(&level.before) {
            let is_known = |it: &Automorphism| usize::from(it.moves[level.chosen]) == like;
            if like >= moves.len() || group.iter().any(is_known) {
                continue;
            }
            generators.extend(search.complete(&levels[depth..], &level.before, like));
            match closure(&generators, moves.len(), most) {
                Some(larger) => group = larger,
                None => drop(generators.pop()),
            }
        }
    }
    group.into_iter().map(|it| it.positions).collect()
}

/// Every product of `generators`, unless there are more than `most`.
fn closure(generators: &[Automorphism], moves: usize, most: usize) -> Option<Vec<Automorphism>> {
    let mut group = vec![Automorphism {
        positions: identity(),
        moves: (0..moves as u16).collect(),
    }];
    let (mut seen, mut done) = (HashSet::from([group[0].moves.clone()]), 0);
    while let Some(inner) = group.get(done).cloned() {
        done += 1;
        for outer in generators {
            let moves = Vec::from_iter(inner.moves.iter().map(|&it| outer.moves[usize::from(it)]));
            if seen.insert(moves.clone()) {
                let positions = compose(&outer.positions, &inner.positions, MOST_POSITIONS);
                group.push(Automorphism { positions, moves });
            }
        }
        if group.len() > most {
            return None;
        }
    }
    Some(group)
}

/// A colour for each move, then for each position, and then for each label.
type Colours = Vec<u64>;

/// One step towards colours that are all different.
struct Level {
    before: Colours,
    chosen: usize,
    rounds: usize,
    after: Colours,
}

impl Level {
    /// What has, in `colours`, the colour that the chosen one had.
    fn likes(&self, colours: &[u64]) -> impl Iterator<Item = usize> {
        (0..colours.len()).filter(|&at| colours[at] == self.before[self.chosen])
    }
}

struct Search<'a> {
    moves: &'a [&'a [u8]],
    centre: &'a [u8],
    /// Each move with two positions that it joins, and each label with its position twice.
    links: Vec<[usize; 3]>,
    work: usize,
}

impl<'a> Search<'a> {
    fn new(moves: &'a [&'a [u8]], centre: &'a [u8]) -> Self {
        let (first_position, first_label) = (moves.len(), moves.len() + centre.len());
        let mut links = Vec::new();
        for (position, &label) in centre.iter().enumerate() {
            let at = first_position + position;
            links.push([first_label + usize::from(label), at, at]);
            let sources = moves.iter().map(|it| usize::from(it[position]));
            let moving = sources.enumerate().filter(|&(_, from)| from != position);
            links.extend(moving.map(|(index, from)| [index, at, first_position + from]));
        }
        Self {
            moves,
            centre,
            links,
            work: 0,
        }
    }

    /// Singles out moves, and then positions, until none look alike.
    fn single_out_all(&mut self) -> Option<Vec<Level>> {
        let (moves, positions) = (self.moves.len(), self.centre.len());
        // A position that never moves might as well stay where it is.
        let colour = |at: usize| match at.checked_sub(moves) {
            None => 0,
            Some(label) if label >= positions => 1,
            Some(at) if self.moves.iter().any(|it| usize::from(it[at]) != at) => 2,
            Some(still) => 3 + still as u64,
        };
        let mut colours = Vec::from_iter((0..moves + 2 * positions).map(colour));
        self.refine_fully(&mut colours)?;
        let mut levels = Vec::new();
        loop {
            let counts = counts(&colours);
            let Some(chosen) = (0..moves + positions).find(|&at| counts[&colours[at]] > 1) else {
                return Some(levels);
            };
            if levels.is_empty() && chosen >= moves {
                return None;
            }
            let before = colours.clone();
            self.mark(chosen, &mut colours);
            let rounds = self.refine_fully(&mut colours)?;
            let after = colours.clone();
            levels.push(Level {
                before,
                chosen,
                rounds,
                after,
            });
        }
    }

    /// Gives `chosen` a colour of its own. If it is a move, every move is also coloured by the cycles
    /// of their product, which tells a turn from its powers long before the positions could.
    fn mark(&mut self, chosen: usize, colours: &mut Colours) {
        colours[chosen] = scatter(colours[chosen]);
        let Some(first) = self.moves.get(chosen) else {
            return;
        };
        self.work += self.moves.len() * first.len() / 4;
        for (colour, second) in colours.iter_mut().zip(self.moves) {
            let mut seen = [false; MOST_POSITIONS];
            for mut at in 0..first.len() {
                let mut length = 0;
                while !std::mem::replace(&mut seen[at], true) {
                    (at, length) = (first[usize::from(second[at])].into(), length + 1);
                }
                *colour = colour.wrapping_add(scatter(length));
            }
        }
    }

    /// Refines until no colour splits, and returns how many rounds that took.
    fn refine_fully(&mut self, colours: &mut Colours) -> Option<usize> {
        let (mut kinds, mut rounds) = (0, 0);
        while let now = counts(colours).len()
            && now > kinds
        {
            self.refine(colours)?;
            (kinds, rounds) = (now, rounds + 1);
        }
        Some(rounds)
    }

    fn refine(&mut self, colours: &mut Colours) -> Option<()> {
        self.work += self.links.len() + colours.len();
        if self.work > MOST_WORK {
            return None;
        }
        let mut next = Vec::from_iter(colours.iter().map(|&colour| scatter(!colour)));
        for link in &self.links {
            let whole = link.iter().fold(0, |sum, &at| scatter(sum ^ colours[at]));
            for (role, &at) in (0..).zip(link) {
                next[at] = next[at].wrapping_add(whole.rotate_left(21 * role));
            }
        }
        *colours = next;
        Some(())
    }

    /// A symmetry that puts `like` in the place of the first level's choice, if there is one.
    fn complete(
        &mut self,
        levels: &[Level],
        colours: &Colours,
        like: usize,
    ) -> Option<Automorphism> {
        let (level, deeper) = levels.split_first()?;
        let mut colours = self.single_out(level, colours, like)?;
        if let Some(next) = deeper.first().filter(|next| next.chosen < self.moves.len()) {
            return (next.likes(&colours)).find_map(|like| self.complete(deeper, &colours, like));
        }
        // Once the moves are settled, a position settles its orbit and has no bearing on another.
        for next in deeper {
            let fitting =
                (next.likes(&colours)).find_map(|like| self.single_out(next, &colours, like));
            colours = fitting?;
        }
        self.matching(&levels.last()?.after, &colours)
    }

    /// The colours with `like` singled out, if they then look as the level's own did.
    fn single_out(&mut self, level: &Level, colours: &Colours, like: usize) -> Option<Colours> {
        let mut colours = colours.clone();
        self.mark(like, &mut colours);
        (0..level.rounds).try_for_each(|_| self.refine(&mut colours))?;
        let total = |all: &Colours| all.iter().fold(0, |sum, &it| scatter(it).wrapping_add(sum));
        (total(&colours) == total(&level.after)).then_some(colours)
    }

    /// Takes everything in `from` to what has its colour in `to`, and tests that this is a symmetry.
    fn matching(&self, from: &Colours, to: &Colours) -> Option<Automorphism> {
        let (moves, count) = (self.moves.len(), self.centre.len());
        let places: HashMap<_, _> = to[..moves + count].iter().zip(0usize..).collect();
        let place = |at: usize| places.get(&from[at]).copied();
        let mut positions = identity();
        for (position, target) in positions[..count].iter_mut().enumerate() {
            *target = place(moves + position)?.checked_sub(moves)? as u8;
        }
        let images = (0..moves).map(|at| place(at).filter(|&it| it < moves).map(|it| it as u16));
        let images: Vec<u16> = images.collect::<Option<_>>()?;
        let moved = |at: usize| usize::from(positions[at]);
        let keeps_move = |(sources, &twin): (&&[u8], &u16)| {
            let twin = self.moves[usize::from(twin)];
            (0..count).all(|at| twin[moved(at)] == image(&positions, sources[at]))
        };
        let keeps_label = |at: usize| {
            let first_alike = self.centre.iter().position(|&it| it == self.centre[at]);
            first_alike.is_some_and(|first| self.centre[moved(first)] == self.centre[moved(at)])
        };
        let is_symmetry =
            self.moves.iter().zip(&images).all(keeps_move) && (0..count).all(keeps_label);
        is_symmetry.then_some(Automorphism {
            positions,
            moves: images,
        })
    }
}

fn counts(colours: &[u64]) -> HashMap<u64, u32, foldhash::fast::RandomState> {
    let mut counts = HashMap::default();
    for &colour in colours {
        *counts.entry(colour).or_default() += 1;
    }
    counts
}
