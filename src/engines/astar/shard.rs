//! One step of a best-first search, for the states whose hashes one shard is responsible for.
//!
//! A step has two halves. First open states are expanded, and their successors are posted to the
//! shards that they belong to. Then each shard opens its mail. During the first half no tree
//! changes, so every thread may read them all without a lock.
//!
//! A small, flat state is posted as it is, and the look-ups of a batch wait for memory together. A
//! heavy one is looked up at once, so that a repeat is freed by the thread that made it and is
//! never copied.
//!
//! Under a dominance, states are found by their keys and the tree needs no table. One that is
//! reached again more cheaply dominates its earlier self, and is stored anew.

use std::ops::ControlFlow;

use super::open::OpenList;
use crate::puzzle::{Cost, Dominance, Heuristic, Puzzle, if_offered, play_each};
use crate::run::{Meter, Run, StopReason};
use crate::store::{Depth, Form, Fronts, Id, LeasedVec, Sharing, StateList, Successor, Tree};
use crate::store::{NO_PARENT, hash_of, is_bulky};

/// What a search is for. It is a setting, so that the loops are compiled once for a puzzle.
pub(crate) enum Aim<'a, S> {
    /// A goal, by the run's heuristic and the puzzle's dominance.
    Goal,
    /// Every state, heeding neither goals nor dead ends.
    Everywhere(&'a Arrows<'a, S>),
    /// To meet a search from the goals.
    Forwards(&'a Estimate<'a, S>),
    /// To meet a search from the starts.
    Backwards(&'a Estimate<'a, S>, &'a Arrows<'a, S>),
}

/// Lists a state's neighbours with the cost of the move to each, in place of the useful moves.
type Arrows<'a, S> = dyn Fn(&S, &mut Vec<(S, Cost)>) + Sync + 'a;

/// The estimate for a state that is reached at some cost, or `None` if it is not worth opening.
type Estimate<'a, S> = dyn Fn(&S, Cost) -> Option<Cost> + Sync + 'a;

/// Sees each state as it is taken, with its number and the tree of paths, and may end the search.
pub(crate) type Visitor<'v, S> = dyn FnMut(&S, Id, &Tree<'_, S>) -> ControlFlow<()> + 'v;

impl<S> Aim<'_, S> {
    /// Calls `visit` with each neighbour and the cost of the move to it. `list` is room to work in.
    #[inline(always)]
    fn neighbours<P: Puzzle<State = S>>(
        &self,
        run: &Run<'_, P>,
        state: &S,
        list: &mut Vec<(S, Cost)>,
        mut visit: impl FnMut(S, Cost),
    ) {
        if let Self::Everywhere(arrows) | Self::Backwards(_, arrows) = self {
            arrows(state, list);
            for (next, step) in list.drain(..) {
                visit(next, step);
            }
        } else {
            let cost_of = run.costs();
            run.puzzle().useful_successors(
                state,
                #[inline(always)]
                |played, next| visit(next, cost_of(state, &played)),
            );
        }
    }

    #[inline(always)]
    fn estimate(&self, heuristic: &impl Heuristic<S>, state: &S, cost: Cost) -> Option<Cost> {
        match self {
            Self::Forwards(estimate) | Self::Backwards(estimate, _) => estimate(state, cost),
            Self::Goal | Self::Everywhere(_) => Some(heuristic.estimate(state)),
        }
    }
}

// Threads that wrote to one line of the cache would keep taking it from each other.
#[repr(align(128))]
pub(super) struct Shard<'a, P: Puzzle> {
    run: &'a Run<'a, P>,
    number: usize,
    sharing: Sharing,
    pub open: OpenList<'a>,
    /// How many successors it has made.
    pub generated: u64,
    /// The successors for each shard or, once they are exchanged, from each shard.
    pub mail: Vec<Mail<'a, P::State>>,
    /// Under a dominance, the states of each key and the depth of each state.
    fronts: Fronts<'a>,
    depths: LeasedVec<'a, Depth>,
    listed: Vec<(P::State, Cost)>,
    /// Heavy successors of one state, with their hashes and costs, while their slots are loaded.
    gathered: Vec<(P::State, u64, Cost)>,
    scratch: Option<P::State>,
}

#[repr(align(128))]
pub(super) struct Mail<'a, S> {
    flat: Vec<Successor<S>>,
    heavy: StateList<'a, S, Arrival>,
}

#[derive(Clone, Copy)]
struct Arrival {
    cost: Cost,
    estimate: Option<Cost>,
    parent: Id,
}

/// The most states that are expanded together, so that their waits for memory overlap.
const WIDEST_BATCH: usize = 64;
const WIDEST_BATCH_WITH_DOMINANCE: usize = 16;

/// Flat successors whose slots are loaded together, when they come from another shard.
const OPENED_TOGETHER: usize = 128;

impl<'a, P: Puzzle> Shard<'a, P> {
    #[inline(never)]
    pub fn new(run: &'a Run<'a, P>, open: OpenList<'a>, sharing: Sharing, number: usize) -> Self {
        let mail = |_| Mail {
            flat: Vec::with_capacity(64),
            heavy: StateList::new(run.puzzle().compact(), run.budget()),
        };
        Self {
            run,
            number,
            sharing,
            open,
            generated: 0,
            mail: (0..sharing.shards).map(mail).collect(),
            fronts: Fronts::new(run.budget()),
            depths: LeasedVec::new(run.budget()),
            listed: Vec::new(),
            gathered: Vec::new(),
            scratch: None,
        }
    }

    #[inline(always)]
    fn dominance(&self, aim: &Aim<'_, P::State>) -> Option<impl Dominance<P::State> + use<'a, P>> {
        let seeks_goal = matches!(aim, Aim::Goal);
        self.run.puzzle().dominance().filter(|_| seeks_goal)
    }

    pub fn add_root(
        &mut self,
        tree: &mut Tree<'_, P::State>,
        root: P::State,
        aim: &Aim<'_, P::State>,
    ) -> Result<(), StopReason> {
        if let Some(dominance) = self.dominance(aim) {
            let root = Successor::new(Some(&dominance), root, 0, NO_PARENT);
            self.mail[0].flat.push(root);
            return self.open_mail(tree, aim);
        }
        let estimate = aim.estimate(&self.run.heuristic(), &root, 0);
        let id = tree.reach(hash_of(&root), Form::Owned(root), 0, NO_PARENT)?;
        id.zip(estimate)
            .map_or(Ok(()), |(id, estimate)| self.open.push(id, 0, estimate))
    }

    pub fn mail_len(&self) -> usize {
        let lens = self.mail.iter().map(|it| it.flat.len() + it.heavy.len());
        lens.sum()
    }

    /// Fills the batch with states of the least priority, unless the open list is empty.
    #[inline(always)]
    pub fn take_batch(
        &mut self,
        tree: &Tree<'_, P::State>,
        aim: &Aim<'_, P::State>,
    ) -> Result<bool, StopReason> {
        let widest = match self.dominance(aim) {
            Some(_) => WIDEST_BATCH_WITH_DOMINANCE,
            None if tree.states().is_heavy() => 1,
            None => WIDEST_BATCH,
        };
        self.open.take_batch(widest, &|id| tree.cost(id))
    }

    /// Posts the successors of the batch, and returns the number of a goal in it, if there is one.
    #[inline(never)]
    pub fn expand_batch(
        &mut self,
        trees: &[Tree<'_, P::State>],
        aim: &Aim<'_, P::State>,
        mut visitor: Option<&mut Visitor<'_, P::State>>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Id>, StopReason> {
        let (tree, sharing, puzzle) = (&trees[self.number], self.sharing, self.run.puzzle());
        // Where moves undo, one successor is the state before, which needs no look-up.
        let is_reversible = puzzle.is_reversible();
        let before = |id| {
            let (shard, id) = sharing.locate(is_reversible.then(|| tree.parent(id))??);
            Some((trees[shard].states(), id))
        };
        let is_large = tree.states().is_large();
        if is_large && self.open.batch.len() > 1 {
            self.open.batch.iter().for_each(|&id| tree.prefetch(id));
            let befores = self.open.batch.iter().filter_map(|&id| before(id));
            befores.for_each(|(states, id)| states.prefetch_entry(id));
        }
        let mut goal = None;
        for place in 0..self.open.batch.len() {
            let id = self.open.batch[place];
            if !self.open.stop_waiting(id) {
                continue;
            }
            let (state, cost) = (&*tree.states().state(id), tree.cost(id));
            let is_goal = match aim {
                Aim::Goal | Aim::Forwards(_) if puzzle.is_dead_end(state) => continue,
                Aim::Goal => puzzle.is_goal(state),
                _ => visitor
                    .as_mut()
                    .is_some_and(|visit| visit(state, id, tree).is_break()),
            };
            if is_goal && sharing.shards == 1 {
                return Ok(Some(id));
            } else if is_goal {
                // Another shard may hold a cheaper one, so the search may have to go on.
                goal = goal.filter(|&it| tree.cost(it) <= cost).or(Some(id));
                continue;
            }
            meter.expand()?;
            let parent = sharing.address(self.number, id);
            let mut generated = 0;
            let dominance = self.dominance(aim);
            let post_by_key = |it| self.post_by_key(&it, (state, cost, parent));
            if let Some(count) = if_offered(dominance, post_by_key) {
                generated = count;
            } else if const { is_bulky::<P::State>() } && tree.states().is_heavy() {
                generated = self.post_heavy(trees, aim, (state, cost, parent))?;
            } else if const { !std::mem::needs_drop::<P::State>() } {
                let before = before(id).map(|(states, id)| &states.plain()[id as usize].0);
                let mail = &mut self.mail[..];
                aim.neighbours(
                    self.run,
                    state,
                    &mut self.listed,
                    #[inline(always)]
                    |state, step| {
                        generated += 1;
                        if before == Some(&state) {
                            return;
                        }
                        let hash = hash_of(&state);
                        if is_large && sharing.shards == 1 {
                            tree.states().prefetch_slot(hash);
                        }
                        mail[sharing.shard_for(hash)].flat.push(Successor {
                            state,
                            hash,
                            cost: cost + step,
                            parent,
                        });
                    },
                );
            }
            meter.generate(generated);
            self.generated += generated;
        }
        Ok(goal)
    }

    /// Posts every successor, and says how many there were.
    #[inline(always)]
    fn post_by_key(
        &mut self,
        dominance: &impl Dominance<P::State>,
        (state, cost, parent): (&P::State, Cost, Id),
    ) -> u64 {
        let (mail, cost_of) = (&mut self.mail[0].flat, self.run.costs());
        let before = mail.len();
        self.run.puzzle().useful_successors(
            state,
            #[inline(always)]
            |played, next| {
                let cost = cost + cost_of(state, &played);
                let next = Successor::new(Some(dominance), next, cost, parent);
                self.fronts.prefetch(next.hash);
                mail.push(next);
            },
        );
        (mail.len() - before) as u64
    }

    /// Posts those successors that are new or cheaper than before, and says how many there were in
    /// all.
    #[inline(always)]
    fn post_heavy(
        &mut self,
        trees: &[Tree<'_, P::State>],
        aim: &Aim<'_, P::State>,
        (state, cost, parent): (&P::State, Cost, Id),
    ) -> Result<u64, StopReason> {
        let (run, sharing, mail) = (self.run, self.sharing, &mut self.mail);
        let heuristic = run.heuristic();
        let mut post = |next: Form<'_, P::State>, hash: u64, cost: Cost| {
            let shard = sharing.shard_for(hash);
            let known = trees[shard].states().find_form(hash, &next);
            if known.is_some_and(|id| trees[shard].cost(id) <= cost) {
                return Ok(());
            }
            let arrival = Arrival {
                cost,
                estimate: next.get().and_then(|it| aim.estimate(&heuristic, it, cost)),
                parent,
            };
            mail[shard].heavy.push(hash, next, arrival)
        };
        let goes_forwards = !matches!(aim, Aim::Backwards(..));
        let in_place = run.puzzle().in_place().filter(|_| goes_forwards);
        let posted = if_offered(in_place, |rules| {
            let (mut generated, cost_of) = (Ok(0), run.costs());
            play_each(&rules, state, &mut self.scratch, |played, next| {
                let cost = cost + cost_of(state, &played);
                let (hash, next) = (hash_of(next), Form::Borrowed(next));
                let post = |count| post(next, hash, cost).map(|()| count + 1);
                generated = generated.and_then(post);
            });
            generated
        });
        if let Some(generated) = posted {
            return generated;
        }
        aim.neighbours(run, state, &mut self.listed, |next, step| {
            let hash = hash_of(&next);
            trees[sharing.shard_for(hash)].states().prefetch_slot(hash);
            self.gathered.push((next, hash, cost + step));
        });
        let generated = self.gathered.len() as u64;
        for &(_, hash, _) in &self.gathered {
            trees[sharing.shard_for(hash)].prefetch_match(hash);
        }
        for (next, hash, cost) in self.gathered.drain(..) {
            post(Form::Owned(next), hash, cost)?;
        }
        Ok(generated)
    }

    /// Opens the successors in the mail that are new, or cheaper than before.
    #[inline(never)]
    pub fn open_mail(
        &mut self,
        tree: &mut Tree<'_, P::State>,
        aim: &Aim<'_, P::State>,
    ) -> Result<(), StopReason> {
        let dominance = self.dominance(aim);
        if let Some(result) = if_offered(dominance, |it| self.open_undominated(tree, &it)) {
            return result;
        }
        let (heuristic, reopens) = (self.run.heuristic(), self.open.reopens());
        for mail in &mut self.mail {
            if const { is_bulky::<P::State>() } {
                mail.heavy.drain(|hash, state, arrival| {
                    let unused = tree.states().len() as Id;
                    if let Some(id) = tree.relax(hash, state, arrival.cost, arrival.parent)?
                        && (id == unused || reopens)
                        && let Some(estimate) = arrival.estimate
                    {
                        self.open.push(id, arrival.cost, estimate)?;
                    }
                    Ok(())
                })?;
            }
            while const { !std::mem::needs_drop::<P::State>() } && !mail.flat.is_empty() {
                let mut first = 0;
                if self.sharing.shards > 1 {
                    first = mail.flat.len().saturating_sub(OPENED_TOGETHER);
                    let hashes = mail.flat[first..].iter().map(|it| it.hash);
                    hashes.for_each(|hash| tree.states().prefetch_slot(hash));
                }
                if tree.states().is_large() {
                    let hashes = mail.flat[first..].iter().map(|it| it.hash);
                    hashes.for_each(|hash| tree.prefetch_match(hash));
                }
                for next in mail.flat.drain(first..) {
                    let unused = tree.states().len() as Id;
                    let state = Form::Owned(next.state);
                    if let Some(id) = tree.relax(next.hash, state, next.cost, next.parent)?
                        && (id == unused || reopens)
                        && let state = &tree.states().state(id)
                        && let Some(estimate) = aim.estimate(&heuristic, state, next.cost)
                    {
                        self.open.push(id, next.cost, estimate)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn open_undominated(
        &mut self,
        tree: &mut Tree<'_, P::State>,
        dominance: &impl Dominance<P::State>,
    ) -> Result<(), StopReason> {
        let (fronts, heuristic) = (&mut self.fronts, self.run.heuristic());
        for next in self.mail[0].flat.drain(..) {
            let id = Id::try_from(self.depths.len()).map_err(|_| StopReason::Memory)?;
            let depth_before = self.depths.get(next.parent as usize);
            let parent = depth_before.map(|&depth| (tree.cost(next.parent), depth));
            let state_of = |id| tree.states().state(id);
            let evict = |id| _ = self.open.stop_waiting(id);
            if let Some(depth) = fronts.admit(dominance, &next, id, parent, state_of, evict)? {
                self.depths.push(depth)?;
                self.open
                    .push(id, next.cost, heuristic.estimate(&next.state))?;
                tree.append(next.state, next.cost, next.parent)?;
            }
        }
        Ok(())
    }
}
