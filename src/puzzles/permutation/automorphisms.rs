//! Finding the renumberings of the positions that turn every move into a move.
//!
//! The search is the usual one for graphs. Moves, positions and labels get colours, which are
//! refined by their neighbours' colours until nothing changes. Where several still look alike, one
//! is singled out, and each of its likes is tried in its place.

use foldhash::HashSet;

use super::mapping::{Alphabet, MOST_POSITIONS, Wide, resized, scatter};

/// With more moves than this, no symmetry is looked for.
const MOST_MOVES: usize = 1024;

/// The steps that the search may take: some tens of milliseconds' worth.
const MOST_WORK: usize = 1 << 22;

/// A colour for each move, then for each position, and then for each label.
type Colours = Vec<u64>;

/// Where each of those goes under one symmetry.
type Automorphism = Vec<usize>;

/// A group of at most `most` renumberings that also keep which labels of `centre` are equal, with
/// the identity first. Any two of them differ in what they do to the moves.
pub(super) fn find(moves: &Alphabet, centre: &Wide, most: usize) -> Option<Vec<Wide>> {
    let mut search = (moves.sources.len() <= MOST_MOVES).then(|| Search::new(moves, centre))?;
    let moves = search.moves.len();
    let levels = search.single_out_all()?;
    let mut generators = Vec::new();
    let mut group = search.closure(&generators, most)?;
    // Going up from the last level, the group so far keeps everything that was singled out before.
    for (depth, level) in levels.iter().enumerate().rev() {
        for like in level.likes(&level.before).filter(|&like| like < moves) {
            if group.iter().all(|it| it[level.chosen] != like)
                && let Some(found) = search.complete(&levels[depth..], &level.before, like)
            {
                generators.push(found);
                match search.closure(&generators, most) {
                    Some(larger) => group = larger,
                    None => drop(generators.pop()),
                }
            }
        }
    }
    let targets = |it: &[usize]| Vec::from_iter(it[moves..].iter().map(|at| (at - moves) as u8));
    Some(group.iter().map(|it| resized(&targets(it))).collect())
}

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
    /// The different ones.
    moves: Vec<&'a Wide>,
    positions: usize,
    /// Each move with two positions that it joins, and each label with its position twice, in order.
    links: Vec<[usize; 3]>,
    work: usize,
}

impl<'a> Search<'a> {
    fn new(all: &'a Alphabet, centre: &Wide) -> Self {
        let mut seen = HashSet::default();
        let moves = Vec::from_iter(all.sources.iter().filter(|&&it| seen.insert(it)));
        let (first, positions) = (moves.len(), all.positions);
        let mut links = Vec::new();
        for (index, sources) in moves.iter().enumerate() {
            let moving = (0..positions).filter(|&at| usize::from(sources[at]) != at);
            links.extend(moving.map(|at| [index, first + at, first + usize::from(sources[at])]));
        }
        for label in 0..positions {
            let alike = (0..positions).filter(|&at| usize::from(centre[at]) == label);
            links.extend(alike.map(|at| [first + positions + label, first + at, first + at]));
        }
        Self {
            moves,
            positions,
            links,
            work: 0,
        }
    }

    /// Every product of `generators`, unless there are more than `most`.
    fn closure(&self, generators: &[Automorphism], most: usize) -> Option<Vec<Automorphism>> {
        let moves = self.moves.len();
        let mut group = vec![Vec::from_iter(0..moves + self.positions)];
        for done in 0..=most {
            let Some(inner) = group.get(done).cloned() else {
                return Some(group);
            };
            for outer in generators {
                let product = Vec::from_iter(inner.iter().map(|&at| outer[at]));
                if group.iter().all(|it| it[..moves] != product[..moves]) {
                    group.push(product);
                }
            }
        }
        None
    }

    /// Singles out moves, and then positions, until none look alike.
    fn single_out_all(&mut self) -> Option<Vec<Level>> {
        let (moves, positions) = (self.moves.len(), self.positions);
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
            let mut later = HashSet::default();
            let has_a_like = |&at: &usize| !later.insert(colours[at]);
            let Some(chosen) = (0..moves + positions).rev().filter(has_a_like).min() else {
                return Some(levels);
            };
            if levels.is_empty() && chosen >= moves {
                return None;
            }
            let before = colours.clone();
            self.mark(chosen, &mut colours);
            let rounds = self.refine_fully(&mut colours)?;
            levels.push(Level {
                before,
                chosen,
                rounds,
                after: colours.clone(),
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
        self.work += self.moves.len() * self.positions / 4;
        for (colour, second) in colours.iter_mut().zip(&self.moves) {
            let mut seen = [false; MOST_POSITIONS];
            for mut at in 0..self.positions {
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
        while let now = HashSet::from_iter(colours.clone()).len()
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
    fn complete(&mut self, levels: &[Level], colours: &[u64], like: usize) -> Option<Automorphism> {
        let (level, deeper) = levels.split_first()?;
        let mut colours = self.single_out(level, colours, like)?;
        if let Some(next) = deeper.first().filter(|next| next.chosen < self.moves.len()) {
            let mut likes = next.likes(&colours);
            return likes.find_map(|like| self.complete(deeper, &colours, like));
        }
        // Once the moves are settled, a position settles its orbit and has no bearing on another.
        for next in deeper {
            let fitting = |like| self.single_out(next, &colours, like);
            let found = next.likes(&colours).find_map(fitting);
            colours = found?;
        }
        self.matching(&levels.last()?.after, &colours)
    }

    /// The colours with `like` singled out, if they then look as the level's own did.
    fn single_out(&mut self, level: &Level, colours: &[u64], like: usize) -> Option<Colours> {
        let mut colours = colours.to_vec();
        self.mark(like, &mut colours);
        (0..level.rounds).try_for_each(|_| self.refine(&mut colours))?;
        let total = |all: &Colours| all.iter().fold(0, |sum, &it| scatter(it).wrapping_add(sum));
        (total(&colours) == total(&level.after)).then_some(colours)
    }

    /// Takes everything in `from` to what has its colour in `to`, and tests that this is a symmetry.
    fn matching(&self, from: &Colours, to: &Colours) -> Option<Automorphism> {
        let place = |colour| to.iter().position(|it| it == colour);
        let images: Automorphism = from.iter().map(place).collect::<Option<_>>()?;
        let is_link = |link| self.links.binary_search(&link).is_ok();
        let mut moved = self.links.iter().map(|link| link.map(|at| images[at]));
        moved.all(is_link).then_some(images)
    }
}
