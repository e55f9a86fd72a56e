//! Choosing what to build tables for.
//!
//! A pattern follows a run of neighbouring labels, as many as its share of the room allows, and
//! forgets the rest. The next begins with the first label still unwatched. Every move counts in
//! every pattern, so the estimate is the greatest of their distances.

use std::sync::Arc;

use super::chain::{Chain, Cosets};
use super::group::{Group, Moves, base_order};
use super::mapping::{Mapping, identity, image, inverse};
use super::multinomial::Multinomial;
use crate::abstraction::{Pattern, Plan};
use crate::{Backward, Puzzle, Ranking};

/// Each table costs a cache miss for each state, and takes room from the others.
const MOST_TABLES: u64 = 4;

/// A table larger than this power of the space takes longer to build than its searches save.
const WORTHWHILE_POWER: f64 = 0.6;

/// Any table may still take this share of the room, so that more room buys larger tables.
const LEAST_SHARE: u64 = 16;

/// Whether one table within `room` can hold the distance of every state.
pub(super) fn fit_one_table<const N: usize>(group: &Group<N>, room: u64) -> bool {
    (group.ranks.as_ref()).is_some_and(|ranks| ranks.size() <= room / LEAST_SHARE)
}

/// Fills `plan`, for states from which `read` gives the byte at each position.
pub(super) fn choose<const N: usize, S>(
    group: &Group<N>,
    plan: &mut Plan<S>,
    read: impl Fn(&S) -> Mapping<N> + Clone + Send + Sync + 'static,
) {
    let Ok(goal) = &group.goal else { return };
    let space = (group.ranks.as_ref()).map_or(f64::INFINITY, |ranks| ranks.size() as f64);
    let worthwhile = (space.powf(WORTHWHILE_POWER) as u64).max(plan.room() / LEAST_SHARE);
    for tables in 1..=MOST_TABLES {
        let room = worthwhile.min(plan.room() / tables);
        let mut unwatched = base_order(&group.orbits);
        let views: Vec<_> = (0..tables)
            .map_while(|_| View::next(group, goal, &mut unwatched, room))
            .collect();
        if unwatched.is_empty() || tables == MOST_TABLES {
            let is_exact = unwatched.is_empty() && views.len() == 1;
            for view in views {
                view.add_to(plan, &group.moves, goal, is_exact, read.clone());
            }
            return;
        }
    }
}

/// The labels that one pattern follows.
enum View<const N: usize> {
    Tracked(Cosets<N>),
    Merged(Multinomial<N>),
}

impl<const N: usize> View<N> {
    /// The largest view within `room` that begins with the first of the `unwatched` positions of
    /// the goal, from which it removes those that it watches.
    fn next(group: &Group<N>, goal: &[u8; N], unwatched: &mut Vec<u8>, room: u64) -> Option<Self> {
        let first = *unwatched.first()?;
        let mut order = base_order(&group.orbits);
        let start = order.iter().position(|&position| position == first)?;
        order.rotate_left(start);

        let Moves { positions, .. } = *group.moves;
        let moves = group.moves.forward.sources();
        let rebase = |known| Chain::new(moves, positions, &order, Some(known));
        if let Some(chain) = group.chain.as_ref().and_then(rebase) {
            let sizes = chain.levels.iter().scan(1u64, |size, level| {
                *size = size.checked_mul(level.members.len() as u64)?;
                Some(*size)
            });
            let depth = sizes.take_while(|&size| size <= room).count();
            unwatched.retain(|&position| !chain.decides(depth, position));
            return Cosets::new(&chain, depth)
                .filter(|_| depth > 0)
                .map(Self::Tracked);
        }

        let (mut watched, mut best) = (Vec::new(), None);
        let (mut tried, mut too_large) = ([false; N], Vec::new());
        for &position in &order {
            let label = image(goal, position);
            // Labels of one orbit that are equally common would make equally large tables.
            let orbit = group.orbits.iter().position(|it| it.contains(&position));
            let kind = (orbit, goal.iter().filter(|&&it| it == label).count());
            if std::mem::replace(&mut tried[usize::from(label)], true) || too_large.contains(&kind)
            {
                continue;
            }
            let matters = |other| other == label || watched.contains(&other);
            match Multinomial::new(&group.orbits, goal, matters).filter(|it| it.size() <= room) {
                Some(ranks) => {
                    watched.push(label);
                    best = Some(ranks);
                }
                None => too_large.push(kind),
            }
        }
        // A view that misses the first label would be chosen again and again, unless that goes.
        let skipped = image(goal, first);
        unwatched.retain(|&at| image(goal, at) != skipped && !watched.contains(&image(goal, at)));
        best.filter(|ranks| ranks.size() > 1).map(Self::Merged)
    }

    fn add_to<S>(
        self,
        plan: &mut Plan<S>,
        moves: &Arc<Moves<N>>,
        goal: &[u8; N],
        is_exact: bool,
        read: impl Fn(&S) -> Mapping<N> + Clone + Send + Sync + 'static,
    ) {
        let (sources, positions) = (moves.forward.sources(), moves.positions);
        match self {
            Self::Tracked(ranks) => {
                let (points, ranks) = (ranks.points().collect::<Vec<_>>(), Arc::new(ranks));
                let name = format!("{} labels of {positions}", points.len());
                let pattern = Tracked {
                    moves: moves.clone(),
                    ranks: ranks.clone(),
                    points: points.clone(),
                };
                let pattern = Pattern::new(name, (sources, points), pattern);
                let table = plan.table(pattern.determined_by_rules());
                // Where moves undo, a state is as far from the goal as its inverse is, and the
                // same table sees other labels there.
                if moves.is_reversible && !is_exact {
                    let (ranks, read) = (ranks.clone(), read.clone());
                    plan.admissible_sum(move |state, sum| sum.add(table, ranks.rank(&read(state))));
                }
                plan.sum(move |state, sum| {
                    sum.add(table, ranks.rank(&inverse(&read(state), positions)));
                });
            }
            Self::Merged(ranks) => {
                let (goal, ranks) = (ranks.unrank(ranks.rank(goal)), Arc::new(ranks));
                let pattern = Merged {
                    moves: moves.clone(),
                    ranks: ranks.clone(),
                    goal,
                };
                let name = format!("some labels of {positions}");
                let pattern = Pattern::new(name, (sources, goal), pattern);
                let table = plan.table(pattern.determined_by_rules());
                plan.sum(move |state, sum| sum.add(table, ranks.rank(&read(state))));
            }
        }
    }
}

/// The smaller puzzle that follows a few labels, each one of a kind. A state gives the position of
/// each of `points`, and is zero elsewhere.
struct Tracked<const N: usize> {
    moves: Arc<Moves<N>>,
    ranks: Arc<Cosets<N>>,
    points: Vec<u8>,
}

impl<const N: usize> Tracked<N> {
    /// Where the labels are once each position has gone where `mapping` says.
    #[inline(always)]
    fn carry(&self, state: &[u8; N], mapping: &Mapping<N>) -> [u8; N] {
        let mut next = [0; N];
        for &label in &self.points {
            next[usize::from(label) % N] = image(mapping, image(state, label));
        }
        next
    }

    fn goal(&self) -> [u8; N] {
        self.carry(&identity(), &identity())
    }
}

impl<const N: usize> Puzzle for Tracked<N> {
    type State = [u8; N];
    type Move = u16;

    fn starts(&self) -> impl IntoIterator<Item = [u8; N]> {
        [self.goal()]
    }

    fn successors(&self, state: &[u8; N], mut visit: impl FnMut(u16, [u8; N])) {
        // A move's targets are the sources of its inverse.
        for (played, targets) in (0..).zip(self.moves.backward.sources()) {
            visit(played, self.carry(state, targets));
        }
    }

    fn is_goal(&self, state: &[u8; N]) -> bool {
        *state == self.goal()
    }

    fn is_reversible(&self) -> bool {
        self.moves.is_reversible
    }

    fn backward(&self) -> Option<impl Backward<[u8; N]>> {
        Some(self)
    }

    fn ranking(&self) -> Option<impl Ranking<[u8; N]>> {
        Some(self)
    }
}

impl<const N: usize> Backward<[u8; N]> for Tracked<N> {
    fn goals(&self) -> impl IntoIterator<Item = [u8; N]> {
        [self.goal()]
    }

    #[inline(always)]
    fn predecessors(&self, state: &[u8; N], mut visit: impl FnMut([u8; N])) {
        for sources in self.moves.forward.sources() {
            visit(self.carry(state, sources));
        }
    }
}

impl<const N: usize> Ranking<[u8; N]> for Tracked<N> {
    fn size(&self) -> u64 {
        self.ranks.size()
    }

    #[inline(always)]
    fn rank(&self, state: &[u8; N]) -> u64 {
        self.ranks.rank(state)
    }

    #[inline(always)]
    fn unrank(&self, rank: u64) -> [u8; N] {
        self.carry(&identity(), &self.ranks.unrank(rank))
    }
}

/// The puzzle itself, with the forgotten labels of each orbit made alike.
struct Merged<const N: usize> {
    moves: Arc<Moves<N>>,
    ranks: Arc<Multinomial<N>>,
    goal: [u8; N],
}

impl<const N: usize> Puzzle for Merged<N> {
    type State = [u8; N];
    type Move = u16;

    fn starts(&self) -> impl IntoIterator<Item = [u8; N]> {
        [self.goal]
    }

    fn successors(&self, state: &[u8; N], visit: impl FnMut(u16, [u8; N])) {
        (self.moves.forward).apply_each(&self.moves.all, state, visit);
    }

    fn is_goal(&self, state: &[u8; N]) -> bool {
        *state == self.goal
    }

    fn is_reversible(&self) -> bool {
        self.moves.is_reversible
    }

    fn backward(&self) -> Option<impl Backward<[u8; N]>> {
        Some(self)
    }

    fn ranking(&self) -> Option<impl Ranking<[u8; N]>> {
        Some(&*self.ranks)
    }
}

impl<const N: usize> Backward<[u8; N]> for Merged<N> {
    fn goals(&self) -> impl IntoIterator<Item = [u8; N]> {
        [self.goal]
    }

    #[inline(always)]
    fn predecessors(&self, state: &[u8; N], mut visit: impl FnMut([u8; N])) {
        (self.moves.backward).apply_each(&self.moves.all, state, |_, before| visit(before));
    }
}
