//! The puzzle as the engines see it: its moves, its goal, and what it offers to speed a search.

use super::Hanoi;
use super::towers::{Layout, Pegs, Towers, Transfer};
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
            towers.on_four_pegs(&self.layout, visit);
        } else {
            towers.on_any_pegs(&self.layout, visit);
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
        offer::consistent_heuristic(self, |it| self.moves_between(it, &self.goal))
    }

    fn heuristic_from_start(&self) -> Option<impl Heuristic<Self::State>> {
        offer::consistent_heuristic(self, |it| self.moves_between(it, &self.start))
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
        Some(|plan: &mut Plan<Self::State>| self.plan_groups(plan))
    }
}

/// A group leaves out at least this many discs: a table of them all would be the whole search.
const LEFT_OUT: usize = 2;

impl<const WORDS: usize> Hanoi<WORDS> {
    /// The basic heuristic: how often each disc must move at least.
    ///
    /// A disc off its peg moves once. One on its peg moves twice if a larger one has to leave that
    /// peg or come to it. This is weak, as it must be without tables: solutions are exponential.
    #[inline]
    fn moves_between(&self, towers: &Towers<WORDS>, target: &Towers<WORDS>) -> Cost {
        let mut disturbed = Pegs::EMPTY;
        let mut moves = 0;
        for disc in (0..self.layout.discs).rev() {
            let peg = usize::from(towers.peg(&self.layout, disc));
            let home = usize::from(target.peg(&self.layout, disc));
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

    /// Additive pattern databases over groups of discs.
    ///
    /// A group on its own is a smaller Hanoi puzzle, and a move takes a disc of one group only, so
    /// the groups' distances add up. Only the order of the sizes matters, so groups with the same
    /// goal share a table. A smaller group can use it too, as if the missing large discs were home.
    fn plan_groups(&self, plan: &mut Plan<Towers<WORDS>>) {
        let layout = self.layout;
        let Layout { pegs, discs, .. } = layout;
        let goal = Vec::from_iter((0..discs).map(|disc| self.goal.peg(&layout, disc)));
        // On three pegs distances pass 255 at nine discs, and so take more than a byte.
        let room = plan.room() / if pegs == 3 { 2 } else { 1 };
        let fits = |&size: &usize| {
            let entries = |goal: &[u8]| Layout::new(pegs, goal.len()).states();
            let spend = |left: u64, goal: &&[u8]| left.checked_sub(entries(goal)?);
            let goals = distinct_goals(&goal, size);
            goals.iter().try_fold(room, spend).is_some()
        };
        let largest = discs.saturating_sub(LEFT_OUT).clamp(1, layout.per_word);
        let Some(size) = (1..=largest).rfind(fits) else {
            return;
        };
        let goals = distinct_goals(&goal, size);
        let tables = Vec::from_iter(goals.iter().map(|goal| plan.table(pattern(pegs, goal))));
        let look_up = |group: &[usize]| {
            let group = group[0]..group[0] + group.len();
            let own = &goal[group.clone()];
            let shared = goals.iter().position(|other| other.starts_with(own))?;
            // What the table's other discs add to the rank when they are home.
            let others = goals[shared].iter().zip(0..).skip(group.len());
            let terms = others.map(|(&peg, disc)| u64::from(peg) * (pegs as u64).pow(disc));
            Some((tables[shared], group, terms.sum::<u64>()))
        };
        let all = Vec::from_iter(0..discs);
        let from_largest: Option<Vec<_>> = all.rchunks(size).map(look_up).collect();
        let from_smallest: Option<Vec<_>> = all.chunks(size).map(look_up).collect();
        let other_groups = from_smallest.filter(|_| !discs.is_multiple_of(size));
        for look_ups in from_largest.into_iter().chain(other_groups) {
            plan.sum(move |towers, sum| {
                for (table, group, rest) in &look_ups {
                    sum.add(*table, towers.rank_of(&layout, group.clone()) + rest);
                }
            });
        }
    }
}

/// The goals that need a table. The large discs are the hard ones, so they get a whole group.
fn distinct_goals(goal: &[u8], size: usize) -> Vec<&[u8]> {
    let mut goals: Vec<&[u8]> = Vec::new();
    for own in goal.rchunks(size) {
        if !goals.iter().any(|other| other.starts_with(own)) {
            goals.push(own);
        }
    }
    goals
}

fn pattern(pegs: usize, goal: &[u8]) -> Pattern {
    let layout = Layout::new(pegs, goal.len());
    let name = format!("{} discs on {pegs} pegs", goal.len());
    let towers = Towers::new(&layout, goal.iter().copied());
    let alone = Hanoi::<1> {
        spare_pegs: None,
        layout,
        start: towers,
        goal: towers,
    };
    Pattern::new(name, (pegs, goal), alone).determined_by_rules()
}
