//! The puzzle as the engines see it: its moves, its goal, and what it offers to speed a search.

use std::ops::Range;

use super::Hanoi;
use super::towers::{Layout, Pegs, Towers, Transfer, on_any_pegs, on_four_pegs};
use crate::abstraction::{Pattern, Plan};
use crate::packing::{LowBytes, Mapped};
use crate::puzzles::listed;
use crate::{
    Abstraction, Backward, Cost, Heuristic, Packing, Puzzle, Ranking, Reversed, Symmetry, offer,
};

impl<const WORDS: usize> Puzzle for Hanoi<WORDS> {
    type State = Towers<WORDS>;
    type Move = Transfer;

    fn starts(&self) -> impl IntoIterator<Item = Self::State> {
        [self.start]
    }

    #[inline(always)]
    fn successors(&self, towers: &Self::State, visit: impl FnMut(Transfer, Self::State)) {
        if WORDS == 1 && self.layout.pegs == 4 {
            on_four_pegs(&self.layout, *towers, visit);
        } else {
            on_any_pegs(&self.layout, *towers, visit);
        }
    }

    #[inline(always)]
    fn successors_after(
        &self,
        towers: &Self::State,
        last: &Transfer,
        mut visit: impl FnMut(Transfer, Self::State),
    ) {
        // One move does whatever two moves of the same disc do.
        self.successors(towers, |played, next| {
            if played.from != last.to {
                visit(played, next);
            }
        });
    }

    #[inline(always)]
    fn is_goal(&self, towers: &Self::State) -> bool {
        *towers == self.goal
    }

    fn is_reversible(&self) -> bool {
        true
    }

    fn heuristic(&self) -> Option<impl Heuristic<Self::State>> {
        offer::consistent_heuristic(self, |it| moves_between(&self.layout, it, &self.goal))
    }

    fn heuristic_from_start(&self) -> Option<impl Heuristic<Self::State>> {
        offer::consistent_heuristic(self, |it| moves_between(&self.layout, it, &self.start))
    }

    fn backward(&self) -> Option<impl Backward<Self::State>> {
        Some(Reversed::new(self, [self.goal]))
    }

    fn ranking(&self) -> Option<impl Ranking<Self::State>> {
        self.layout.states().map(|_| self.layout)
    }

    fn packing(&self) -> Option<impl Packing<Self::State>> {
        let discs = LowBytes::for_bits(self.layout.bits_in_use());
        Some(Mapped::new(discs, |it: &Self::State| it.0, Towers))
    }

    fn rules_id(&self) -> Option<String> {
        let [start, goal] = [self.start, self.goal].map(|towers| listed(self.pegs(&towers)));
        let pegs = self.layout.pegs;
        Some(format!("hanoi 1 pegs {pegs} start {start} goal {goal}"))
    }

    fn symmetry(&self) -> Option<impl Symmetry<Self::State>> {
        self.spare_pegs.as_ref()
    }

    fn abstraction(&self) -> Option<impl Abstraction<Self::State>> {
        Some(|plan: &mut Plan<Self::State>| plan_groups(self, plan))
    }
}

/// The basic heuristic: how often each disc must move at least.
///
/// A disc off its peg moves once. A disc on its peg moves twice if a larger one has to leave that
/// peg or come to it. This is weak, as it must be without tables: real solutions are exponential.
#[inline]
fn moves_between<const WORDS: usize>(
    layout: &Layout,
    towers: &Towers<WORDS>,
    target: &Towers<WORDS>,
) -> Cost {
    let mut disturbed = Pegs::EMPTY;
    let mut moves = 0;
    for disc in (0..layout.discs).rev() {
        let peg = usize::from(layout.peg(towers, disc));
        let home = usize::from(layout.peg(target, disc));
        if peg != home {
            moves += 1;
            disturbed.insert(peg);
            disturbed.insert(home);
        } else if disturbed.contains(peg) {
            moves += 2;
        }
    }
    moves
}

/// A group leaves out at least this many discs: a table of them all would be the whole search.
const LEFT_OUT: usize = 2;

/// Additive pattern databases over groups of discs.
///
/// A group on its own is a smaller Hanoi puzzle, and a move takes a disc of one group only, so the
/// groups' distances add up. Only the order of the sizes matters, so groups with the same goal
/// share a table. A smaller group can use it too, as if the missing large discs were home already.
fn plan_groups<const WORDS: usize>(puzzle: &Hanoi<WORDS>, plan: &mut Plan<Towers<WORDS>>) {
    let layout = puzzle.layout;
    let goal: Vec<_> = layout.pegs_of(&puzzle.goal).collect();
    // On three pegs distances pass 255 at nine discs, and so take more than a byte.
    let room = plan.room() / if layout.pegs == 3 { 2 } else { 1 };
    let fits = |goals: &[&[u8]]| {
        let entries = |goal: &[u8]| Layout::new(layout.pegs, goal.len()).states();
        let add = |total: u64, goal: &&[u8]| total.checked_add(entries(goal)?);
        (goals.iter().try_fold(0, add)).is_some_and(|total| total <= room)
    };
    let largest = layout.discs.saturating_sub(LEFT_OUT);
    let sizes = 1..=largest.clamp(1, layout.per_word);
    let choice = sizes.rev().find_map(|size| {
        // The large discs are the hard ones, so they get a whole group.
        let ends = (1..=layout.discs).rev().step_by(size);
        let groups: Vec<_> = ends.map(|end| end.saturating_sub(size)..end).collect();
        let goals = distinct_goals(&goal, &groups);
        fits(&goals).then_some((size, groups, goals))
    });
    let Some((size, from_largest, goals)) = choice else {
        return;
    };
    let table = |goal: &&[u8]| plan.table(pattern(layout.pegs, goal));
    let tables: Vec<_> = goals.iter().map(table).collect();
    let starts = (0..layout.discs).step_by(size);
    let from_smallest = starts.map(|start| start..layout.discs.min(start + size));
    let mut partitions = vec![from_largest];
    if !layout.discs.is_multiple_of(size) {
        partitions.push(from_smallest.collect());
    }
    for groups in partitions {
        let look_up = |discs: Range<usize>| {
            let own = &goal[discs.clone()];
            let shared = goals.iter().position(|other| other.starts_with(own))?;
            // What the table's other discs add to the rank when they are home.
            let others = goals[shared].iter().zip(0..).skip(discs.len());
            let terms = others.map(|(&peg, disc)| u64::from(peg) * (layout.pegs as u64).pow(disc));
            Some((tables[shared], discs, terms.sum::<u64>()))
        };
        if let Some(look_ups) = groups.into_iter().map(look_up).collect::<Option<Vec<_>>>() {
            plan.sum(move |towers, sum| {
                for (table, discs, rest) in &look_ups {
                    sum.add(*table, layout.rank_of(towers, discs.clone()) + rest);
                }
            });
        }
    }
}

/// The goals that need a table, given that no group is larger than one before it.
fn distinct_goals<'a>(goal: &'a [u8], groups: &[Range<usize>]) -> Vec<&'a [u8]> {
    let mut goals: Vec<&[u8]> = Vec::new();
    for discs in groups {
        let own = &goal[discs.clone()];
        if !goals.iter().any(|other| other.starts_with(own)) {
            goals.push(own);
        }
    }
    goals
}

fn pattern(pegs: usize, goal: &[u8]) -> Pattern {
    let layout = Layout::new(pegs, goal.len());
    let name = format!("{} discs on {pegs} pegs", goal.len());
    let towers = layout.towers(goal.iter().copied());
    let alone = Hanoi::<1> {
        spare_pegs: None,
        layout,
        start: towers,
        goal: towers,
    };
    Pattern::new(name, (pegs, goal), alone).determined_by_rules()
}
