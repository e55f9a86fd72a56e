//! Choosing what to build tables for: a perimeter where there is much symmetry, or else patterns.
//!
//! A perimeter stores one hash for a state, its images and their inverses, which on a cube is 96
//! states. A pattern follows a run of neighbouring labels, as many as its share of the room allows,
//! and forgets the rest. The next begins with the first label still unwatched. Every move counts in
//! every pattern, so the estimate is the greatest of their distances.

use std::sync::Arc;

use super::chain::Chain;
use super::definition::Definition;
use super::mapping::{copies, image, inverse, resized, shuffles};
use super::ranks::{Cosets, Multinomial, Ranks};
use super::rules::{Moves, Rules};
use super::state::{Arrangement, Move};
use crate::abstraction::{Pattern, Perimeter, Plan};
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
    let puzzle @ Definition { moves, home, .. } = &rules.definition;
    let states = rules.ranks.as_ref().map(|ranks| ranks.size());
    let fit_one_table = states.is_some_and(|states| states <= plan.room() / LEAST_SHARE);
    let states_a_hash = || rules.goal_symmetries().map_or(1, |it| it.states_a_hash);
    if !fit_one_table && states_a_hash() >= FEWEST_ALIKE {
        let name = format!("{} positions", moves.positions);
        let sources = Vec::from_iter(moves.sources.iter().map(|it| &it[..moves.positions]));
        let declared = (HASH_VERSION, sources, home);
        let shared = Arc::clone(rules);
        let hash =
            move |it: &Arrangement<N>| shared.goal_symmetries().map_or(0, |all| all.hash(&it.0));
        let perimeter = Perimeter::new(name, declared, FromGoal(Arc::clone(rules)), hash);
        return plan.perimeter(perimeter.determined_by_rules());
    }
    let worthwhile = states.map_or(u64::MAX, |it| (it as f64).powf(WORTHWHILE_POWER) as u64);
    let largest = worthwhile.max(plan.room() / LEAST_SHARE);
    let encoding = Arc::clone(&rules.encoding);
    if encoding.is_by_piece {
        let read = move |state: &Arrangement<N>| Arrangement(encoding.expand(&state.0));
        add_patterns(puzzle, largest, plan, read);
    } else {
        add_patterns(puzzle, largest, plan, |&state| state);
    }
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
        self.0.backward.play(state, None, visit);
    }

    #[inline(always)]
    fn successors_on_path(
        &self,
        state: &Arrangement<N>,
        last: &Move,
        visit: impl FnMut(Move, Arrangement<N>),
    ) {
        self.0.backward.play(state, Some(last), visit);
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
    read: impl Fn(&S) -> Arrangement<N> + Clone + Send + Sync + 'static,
) {
    let moves = Arc::new(Moves::both_ways(&puzzle.moves, shuffles));
    let positions = puzzle.moves.positions;
    let mut views: Vec<(Ranks<N>, _)> = Vec::new();
    let mut unwatched = Vec::new();
    for tables in 1..=MOST_TABLES {
        let room = largest.min(plan.room() / tables);
        unwatched = puzzle.pieces.moving();
        let next = |_| next_view(puzzle, &mut unwatched, room).filter(|it| it.0.size() > 1);
        views = (0..tables).map_while(next).collect();
        if unwatched.is_empty() {
            break;
        }
    }
    let is_exact = unwatched.is_empty() && views.len() == 1;
    for (ranks, tracked) in views {
        let (count, read) = (tracked.len(), read.clone());
        let goal = ranks.unrank(ranks.rank(&Arrangement(resized(&puzzle.home))));
        let (name, watched) = match count {
            0 => (format!("some labels of {positions}"), goal.0.to_vec()),
            _ => (format!("{count} labels of {positions}"), tracked.clone()),
        };
        let view = View {
            moves: Arc::clone(&moves),
            ranks: Arc::clone(&ranks),
            tracked,
            goal,
        };
        let pattern = Pattern::new(name, (moves[0].shuffles.sources(), watched), view);
        let table = plan.table(pattern.determined_by_rules());
        if count == 0 {
            plan.sum(move |state, sum| sum.add(table, ranks.rank(&read(state))));
            continue;
        }
        // Where moves undo, a state is as far from the goal as its inverse is, and the same table
        // sees other labels there.
        if puzzle.moves.is_reversible && !is_exact {
            let (ranks, read) = (ranks.clone(), read.clone());
            plan.admissible_sum(move |state, sum| sum.add(table, ranks.rank(&read(state))));
        }
        let invert = move |state: &S| Arrangement(inverse(&read(state).0, positions));
        plan.sum(move |state, sum| sum.add(table, ranks.rank(&invert(state))));
    }
}

/// The ranks and the tracked labels of the largest view within `room` that begins with the first
/// of the `unwatched` positions of the goal, from which it removes those that it watches.
fn next_view<const N: usize>(
    puzzle: &Definition,
    unwatched: &mut Vec<u8>,
    room: u64,
) -> Option<(Ranks<N>, Vec<u8>)> {
    let mut order = puzzle.pieces.moving();
    let first = order.iter().position(|it| unwatched.first() == Some(it))?;
    order.rotate_left(first);
    let rebase = |known| Chain::new(&puzzle.moves, &order, Some(known));
    if let Some(chain) = puzzle.chain.as_ref().and_then(rebase) {
        let fits = |&depth: &usize| chain.size(depth).is_some_and(|size| size <= room);
        let depth = (1..=chain.levels.len()).take_while(fits).count();
        unwatched.retain(|&position| !chain.decides(depth, position));
        let tracked = chain.levels[..depth].iter().map(|level| level.point);
        return Some((Arc::new(Cosets::new(&chain, depth)?), tracked.collect()));
    }
    // With no chain, a view tells apart as many labels of the goal as the room allows.
    let Definition { pieces, home, .. } = puzzle;
    let (mut watched, mut too_large, mut best) = (Vec::new(), Vec::new(), None);
    for &position in &order {
        let label = image(home, position);
        // Labels of one orbit that are equally common would make equally large tables.
        let kind = (pieces.orbit_of(position), copies(home, &label));
        if watched.contains(&label) || too_large.contains(&kind) {
            continue;
        }
        let matters = |other| other == label || watched.contains(&other);
        match Multinomial::new(&pieces.orbits, home, &matters) {
            Some(ranks) if ranks.size <= room => {
                watched.push(label);
                best = Some(ranks);
            }
            _ => too_large.push(kind),
        }
    }
    // A view that misses the first label would be chosen again and again, unless that goes.
    watched.push(image(home, order[0]));
    unwatched.retain(|&at| !watched.contains(&image(home, at)));
    Some((Arc::new(best?), Vec::new()))
}

/// The smaller puzzle of one pattern.
struct View<const N: usize> {
    moves: Arc<[Moves<N>; 2]>,
    ranks: Ranks<N>,
    /// If it follows a few labels, each one of a kind, a state gives their positions, and its other
    /// bytes mean nothing. Otherwise it is the puzzle with the forgotten labels of each orbit alike.
    tracked: Vec<u8>,
    goal: Arrangement<N>,
}

impl<const N: usize> View<N> {
    /// Plays each of `moves`, whose targets are the sources of their `inverses`.
    #[inline(always)]
    fn play(
        &self,
        [moves, inverses]: [&Moves<N>; 2],
        state: &Arrangement<N>,
        mut visit: impl FnMut(Move, Arrangement<N>),
    ) {
        if self.tracked.is_empty() {
            return moves.play(state, None, visit);
        }
        for (index, targets) in (0..).zip(inverses.shuffles.sources()) {
            let mut next = [0; N];
            for &label in &self.tracked {
                next[usize::from(label) % N] = image(targets, image(&state.0, label));
            }
            visit(Move { index, history: 0 }, Arrangement(next));
        }
    }
}

impl<const N: usize> Puzzle for View<N> {
    type State = Arrangement<N>;
    type Move = Move;

    fn starts(&self) -> impl IntoIterator<Item = Arrangement<N>> {
        [self.goal]
    }

    fn successors(&self, state: &Arrangement<N>, visit: impl FnMut(Move, Arrangement<N>)) {
        self.play(self.moves.each_ref(), state, visit);
    }

    fn is_goal(&self, state: &Arrangement<N>) -> bool {
        self.ranks.rank(state) == self.ranks.rank(&self.goal)
    }

    fn backward(&self) -> Option<impl Backward<Arrangement<N>>> {
        Some(self)
    }

    fn ranking(&self) -> Option<impl Ranking<Arrangement<N>>> {
        Some(&*self.ranks)
    }
}

impl<const N: usize> Backward<Arrangement<N>> for View<N> {
    fn goals(&self) -> impl IntoIterator<Item = Arrangement<N>> {
        [self.goal]
    }

    #[inline(always)]
    fn predecessors(&self, state: &Arrangement<N>, mut visit: impl FnMut(Arrangement<N>)) {
        self.play(
            [&self.moves[1], &self.moves[0]],
            state,
            #[inline(always)]
            |_, before| visit(before),
        );
    }
}
