//! Choosing what to build tables for: a perimeter where there is much symmetry, or else patterns.
//!
//! A perimeter stores one hash for a state, its images and their inverses, which on a cube is 96
//! states. A pattern follows a run of neighbouring labels, as many as its share of the room allows,
//! and forgets the rest. The next begins with the first label still unwatched. Every move counts in
//! every pattern, so the estimate is the greatest of their distances.

use std::sync::Arc;

use super::chain::Chain;
use super::definition::Definition;
use super::mapping::{MOST_POSITIONS, Mapping, identity, image, inverse, resized, shuffles};
use super::ranks::{Cosets, Multinomial, Ranks};
use super::rules::{Direction, Moves, Rules};
use super::state::{Arrangement, Move};
use crate::abstraction::{Pattern, Perimeter, Plan};
use crate::plugin::Shuffles;
use crate::{Backward, Puzzle, Ranking, Symmetry};

/// With fewer states to a hash, patterns give better estimates from the same memory.
const FEWEST_ALIKE: usize = 6;

/// Changes whenever the hash of a state does, since stored tables hold hashes.
const HASH_VERSION: u8 = 1;

/// Each table costs a cache miss for each state, and takes room from the others.
const MOST_TABLES: u64 = 4;

/// A table larger than this power of the space takes longer to build than its searches save.
const WORTHWHILE_POWER: f64 = 0.6;

/// Any table may still take this share of the room, so that more room buys larger tables.
const LEAST_SHARE: u64 = 16;

pub(super) fn choose<const N: usize>(rules: &Arc<Rules<N>>, plan: &mut Plan<Arrangement<N>>) {
    if rules.goal.is_none() {
        return;
    }
    let puzzle = &rules.definition;
    let states = Some(rules.size()).filter(|&size| size > 0);
    let fit_one_table = states.is_some_and(|states| states <= plan.room() / LEAST_SHARE);
    if !fit_one_table
        && (rules.goal_symmetries()).is_some_and(|it| it.states_a_hash >= FEWEST_ALIKE)
    {
        return plan.perimeter(perimeter(rules));
    }
    let worthwhile = states.map_or(u64::MAX, |it| (it as f64).powf(WORTHWHILE_POWER) as u64);
    let largest = worthwhile.max(plan.room() / LEAST_SHARE);
    let encoding = Arc::clone(&rules.encoding);
    if encoding.is_by_piece {
        let read = move |state: &Arrangement<N>| encoding.expand(&state.0);
        add_patterns::<MOST_POSITIONS, _>(puzzle, largest, plan, read);
    } else {
        add_patterns(puzzle, largest, plan, |state| state.0);
    }
}

fn perimeter<const N: usize>(rules: &Arc<Rules<N>>) -> Perimeter<Arrangement<N>> {
    let Definition { moves, home, .. } = &rules.definition;
    let name = format!("{} positions", moves.positions);
    let declared = (HASH_VERSION, moves.unpadded(), home);
    let shared = Arc::clone(rules);
    let hash =
        move |state: &Arrangement<N>| shared.goal_symmetries().map_or(0, |it| it.hash(&state.0));
    Perimeter::new(name, declared, FromGoal(Arc::clone(rules)), hash).determined_by_rules()
}

/// The puzzle played backwards from its goal.
struct FromGoal<const N: usize>(Arc<Rules<N>>);

impl<const N: usize> Puzzle for FromGoal<N> {
    type State = Arrangement<N>;
    type Move = Move;

    fn starts(&self) -> impl IntoIterator<Item = Arrangement<N>> {
        self.0.goal
    }

    fn successors(&self, state: &Arrangement<N>, visit: impl FnMut(Move, Arrangement<N>)) {
        self.0.play(Direction::Backward, state, None, visit);
    }

    #[inline(always)]
    fn successors_on_path(
        &self,
        state: &Arrangement<N>,
        last: &Move,
        visit: impl FnMut(Move, Arrangement<N>),
    ) {
        self.0.play(Direction::Backward, state, Some(last), visit);
    }

    fn is_goal(&self, _: &Arrangement<N>) -> bool {
        false
    }

    fn symmetry(&self) -> Option<impl Symmetry<Arrangement<N>>> {
        self.0.goal_symmetries()
    }
}

/// Adds patterns of at most `largest` entries, for states of which `read` gives every position.
fn add_patterns<const N: usize, S>(
    puzzle: &Definition,
    largest: u64,
    plan: &mut Plan<S>,
    read: impl Fn(&S) -> Mapping<N> + Clone + Send + Sync + 'static,
) {
    let moves = Arc::new(Moves::new(&puzzle.moves, shuffles));
    let positions = puzzle.moves.positions;
    let (mut views, mut unwatched) = (Vec::new(), Vec::new());
    for tables in 1..=MOST_TABLES {
        let room = largest.min(plan.room() / tables);
        unwatched = puzzle.pieces.moving();
        let next = |_| View::next(puzzle, &moves, &mut unwatched, room);
        views = (0..tables).map_while(next).collect();
        if unwatched.is_empty() {
            break;
        }
    }
    let is_exact = unwatched.is_empty() && views.len() == 1;
    for view in views {
        let (ranks, read) = (Arc::clone(&view.ranks), read.clone());
        let tracked = view.tracked.len();
        let (name, watched) = match tracked {
            0 => (format!("some labels of {positions}"), view.goal.to_vec()),
            _ => (
                format!("{tracked} labels of {positions}"),
                view.tracked.clone(),
            ),
        };
        let pattern = Pattern::new(name, (moves.forward.sources(), watched), view);
        let table = plan.table(pattern.determined_by_rules());
        if tracked == 0 {
            plan.sum(move |state, sum| sum.add(table, ranks.rank(&read(state))));
            continue;
        }
        // Where moves undo, a state is as far from the goal as its inverse is, and the same table
        // sees other labels there.
        if moves.is_reversible && !is_exact {
            let (ranks, read) = (ranks.clone(), read.clone());
            plan.admissible_sum(move |state, sum| sum.add(table, ranks.rank(&read(state))));
        }
        plan.sum(move |state, sum| sum.add(table, ranks.rank(&inverse(&read(state), positions))));
    }
}

/// The smaller puzzle of one pattern.
struct View<const N: usize> {
    moves: Arc<Moves<N>>,
    ranks: Arc<Ranks<N>>,
    /// If it follows a few labels, each one of a kind, a state gives their positions and is zero
    /// elsewhere. Otherwise it is the puzzle itself, with the forgotten labels of each orbit alike.
    tracked: Vec<u8>,
    goal: [u8; N],
}

impl<const N: usize> View<N> {
    /// The largest view within `room` that begins with the first of the `unwatched` positions of
    /// the goal, from which it removes those that it watches.
    fn next(
        puzzle: &Definition,
        moves: &Arc<Moves<N>>,
        unwatched: &mut Vec<u8>,
        room: u64,
    ) -> Option<Self> {
        let mut order = puzzle.pieces.moving();
        let first = order.iter().position(|it| unwatched.first() == Some(it))?;
        order.rotate_left(first);
        let rebase = |known| Chain::new(&puzzle.moves, &order, Some(known));
        let (ranks, tracked) = match puzzle.chain.as_ref().and_then(rebase) {
            Some(chain) => {
                let sizes = chain.levels.iter().scan(1u64, |size, level| {
                    *size = size.checked_mul(level.members.len() as u64)?;
                    Some(*size)
                });
                let depth = sizes.take_while(|&size| size <= room).count();
                unwatched.retain(|&position| !chain.decides(depth, position));
                let points = chain.levels[..depth].iter().map(|level| level.point);
                (Ranks::Cosets(Cosets::new(&chain, depth)?), points.collect())
            }
            None => (merging(puzzle, &order, unwatched, room)?, Vec::new()),
        };
        let mut view = Self {
            moves: Arc::clone(moves),
            ranks: Arc::new(ranks),
            tracked,
            goal: resized(&puzzle.home),
        };
        view.goal = view.unrank(view.rank(&view.goal));
        (view.size() > 1).then_some(view)
    }

    /// Where the tracked labels are once each position has gone where `mapping` says.
    #[inline(always)]
    fn carry(&self, state: &[u8; N], mapping: &Mapping<N>) -> [u8; N] {
        let mut next = [0; N];
        for &label in &self.tracked {
            next[usize::from(label) % N] = image(mapping, image(state, label));
        }
        next
    }

    /// Plays each of `moves`, whose targets are the sources of their `inverses`.
    #[inline(always)]
    fn play(
        &self,
        [moves, inverses]: [&Shuffles<N>; 2],
        state: &[u8; N],
        mut visit: impl FnMut(u16, [u8; N]),
    ) {
        if self.tracked.is_empty() {
            return moves.apply_each(&self.moves.all, state, visit);
        }
        for (played, targets) in (0..).zip(inverses.sources()) {
            visit(played, self.carry(state, targets));
        }
    }
}

/// Ranks by as many labels of the goal as `room` allows, taken in the `order` of their positions.
fn merging<const N: usize>(
    puzzle: &Definition,
    order: &[u8],
    unwatched: &mut Vec<u8>,
    room: u64,
) -> Option<Ranks<N>> {
    let Definition { pieces, home, .. } = puzzle;
    let (mut watched, mut too_large, mut best) = (Vec::new(), Vec::new(), None);
    for &position in order {
        let label = image(home, position);
        // Labels of one orbit that are equally common would make equally large tables.
        let copies = home.iter().filter(|&&it| it == label).count();
        let kind = (pieces.orbit_of(position), copies);
        if watched.contains(&label) || too_large.contains(&kind) {
            continue;
        }
        let matters = |other| other == label || watched.contains(&other);
        match Multinomial::new(&pieces.orbits, home, matters).map(Ranks::Multinomial) {
            Some(ranks) if ranks.size() <= room => {
                watched.push(label);
                best = Some(ranks);
            }
            _ => too_large.push(kind),
        }
    }
    // A view that misses the first label would be chosen again and again, unless that goes.
    watched.push(image(home, order[0]));
    unwatched.retain(|&at| !watched.contains(&image(home, at)));
    best
}

impl<const N: usize> Puzzle for View<N> {
    type State = [u8; N];
    type Move = u16;

    fn starts(&self) -> impl IntoIterator<Item = [u8; N]> {
        [self.goal]
    }

    fn successors(&self, state: &[u8; N], visit: impl FnMut(u16, [u8; N])) {
        self.play([&self.moves.forward, &self.moves.backward], state, visit);
    }

    fn is_goal(&self, state: &[u8; N]) -> bool {
        *state == self.goal
    }

    fn backward(&self) -> Option<impl Backward<[u8; N]>> {
        Some(self)
    }

    fn ranking(&self) -> Option<impl Ranking<[u8; N]>> {
        Some(self)
    }
}

impl<const N: usize> Backward<[u8; N]> for View<N> {
    fn goals(&self) -> impl IntoIterator<Item = [u8; N]> {
        [self.goal]
    }

    #[inline(always)]
    fn predecessors(&self, state: &[u8; N], mut visit: impl FnMut([u8; N])) {
        self.play(
            [&self.moves.backward, &self.moves.forward],
            state,
            #[inline(always)]
            |_, before| visit(before),
        );
    }
}

impl<const N: usize> Ranking<[u8; N]> for View<N> {
    fn size(&self) -> u64 {
        self.ranks.size()
    }

    #[inline(always)]
    fn rank(&self, state: &[u8; N]) -> u64 {
        self.ranks.rank(state)
    }

    #[inline(always)]
    fn unrank(&self, rank: u64) -> [u8; N] {
        let state = self.ranks.unrank(rank);
        match self.tracked.is_empty() {
            true => state,
            false => self.carry(&identity(), &state),
        }
    }
}
