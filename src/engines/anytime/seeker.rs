//! The half of anytime search that looks for solutions, and leaves proofs to others.

use std::time::Instant;

use super::feature_search;
use super::stages::Staged;
use crate::engines::beam::Sweep;
use crate::engines::{Try, within};
use crate::puzzle::{Cost, Features, Puzzle, if_offered, list_transitions};
use crate::run::{Budget, EngineInfo, Finding, Halt, Run, StopReason};
use crate::store::{BucketQueue, Id, LeasedVec, StateSet, path_from_root};

/// The expansions of the first try, and how many times more each later one gets.
const FIRST_EFFORT: u64 = 4096;
const GROWTH: u64 = 4;

pub(super) fn info() -> EngineInfo {
    let summary = "A solution soon, then better ones, and at last the least cost";
    EngineInfo::new("anytime", summary)
        .using_heuristic()
        .anytime()
}

/// Offers the cheapest solution that it can find in what is left of the limits, and tries no proof.
pub(in crate::engines) fn settle_for_any<P: Puzzle>(run: &Run<'_, P>) -> Result<(), Halt> {
    run.hand_over(&info(), Some("the exact search reached a limit"));
    let mut seeker = Seeker::new(run);
    while !is_proved(run) && seeker.round()? {}
    Ok(())
}

/// Looks for a first solution, and then for cheaper ones.
pub(super) struct Seeker<'a, P: Puzzle> {
    run: &'a Run<'a, P>,
    staged: Staged<'a, P::State>,
    effort: u64,
    /// The width of the next beam to try where a greedy one runs dry.
    careful_width: usize,
    improver: Improver,
}

impl<'a, P: Puzzle> Seeker<'a, P> {
    pub fn new(run: &'a Run<'a, P>) -> Self {
        Self {
            run,
            staged: Staged::new(),
            effort: FIRST_EFFORT,
            careful_width: 1,
            improver: Improver {
                width: 4,
                has_improved: true,
                others_share: 1.0,
                ..Improver::default()
            },
        }
    }

    /// Runs one round, with more work than the last. Says whether another would be of use.
    pub fn round(&mut self) -> Result<bool, Halt> {
        let run = self.run;
        let staged = if_offered(run.puzzle().stages(), |it| self.staged.round(run, &it));
        let can_stages_go_on = staged.transpose()? == Some(true);
        let can_others_go_on = match run.best_cost() {
            Some(_) => self.improver.round(run)?,
            None => self.find_any()?,
        };
        Ok(can_stages_go_on || can_others_go_on)
    }

    /// Searches by features, if there are any, and then with beams.
    fn find_any(&mut self) -> Result<bool, Halt> {
        let (run, mut effort) = (self.run, self.effort);
        self.effort = effort.saturating_mul(GROWTH);
        let by_features = |features| feature_search::search(run, &features, None, effort);
        match if_offered(run.puzzle().features(), by_features).transpose()? {
            Some(Try::Done(true)) => return Ok(true),
            Some(Try::Unfinished) => effort /= 16,
            _ => {}
        }
        // The beam grows both wider and longer, since either may be what it lacks.
        let greedy = Sweep {
            width: (effort.isqrt() / 4).max(1) as usize,
            is_greedy: true,
            ceiling: None,
        };
        // Where most paths die, haste is what kills them, and only width helps.
        let beams = || {
            // Where moves earn there are no estimates to be greedy for.
            let mut finding = match Sweep::for_any(run, 1).ceiling {
                Some(_) => None,
                None => greedy.run(run)?,
            };
            while finding.is_none() && (self.careful_width as u64) < effort {
                finding = Sweep::for_any(run, self.careful_width).run(run)?;
                self.careful_width = self.careful_width.saturating_mul(2);
            }
            Ok(finding)
        };
        Ok(match within(run.budget(), effort, beams)? {
            Try::Done(Some(Finding::Path(path))) => run.offer(path).map(|_| true)?,
            Try::Done(None) | Try::Unfinished => true,
            Try::Done(Some(_)) | Try::OutOfMemory => false,
        })
    }
}

/// Looks for a cheaper solution than the best so far, in rounds of growing effort.
#[derive(Default)]
struct Improver {
    /// The width of the last round's beam.
    width: u64,
    /// A beam expects at least this many layers.
    length: u64,
    /// What that beam took for each unit of its width.
    expansions_a_width: f64,
    seconds_a_width: f64,
    has_improved: bool,
    is_greedy: bool,
    /// The effort of each other method, over that of the beam. It falls while beams do well.
    others_share: f64,
}

/// A beam may go this many times deeper than the best solution, as cheap moves may be many.
const LONGEST_BEAM: u64 = 4;

const LEAST_SHARE: f64 = 1.0 / 64.0;
const MOST_SHARE: f64 = 2.0;

/// A wider beam is slower, and must not be cut off just short of its goal.
const SAFE_SHARE_OF_TIME: f64 = 0.75;
const SAFE_SHARE_OF_NODES: f64 = 0.97;

/// A round that would take this much of what the limits leave takes it all, since one wide beam
/// beats two that share the work.
const LAST_ROUND: f64 = 1.0 / 6.0;

impl Improver {
    /// Runs one round. Says whether a wider beam may yet end within the limits.
    pub fn round<P: Puzzle>(&mut self, run: &Run<'_, P>) -> Result<bool, Halt> {
        let (budget, best) = (run.budget(), run.best_cost());
        let Some(width) = self.next_width(budget) else {
            return Ok(false);
        };
        let sweep = Sweep {
            width: usize::try_from(width).unwrap_or(usize::MAX),
            is_greedy: self.is_greedy,
            ceiling: best,
        };
        let (began, expanded) = (Instant::now(), budget.expanded());
        let length = self.length.max(best_path(run).len() as u64);
        let most = width.saturating_mul(LONGEST_BEAM).saturating_mul(length);
        let swept = within(budget, most, || sweep.run(run))?;
        self.expansions_a_width = (budget.expanded() - expanded) as f64 / width as f64;
        self.seconds_a_width = began.elapsed().as_secs_f64() / width as f64;

        let has_beam_won = run.best_cost() != best;
        // Under a dominance, paths seldom meet in the very same state, so shortcuts find little.
        let relies_on_beams = run.puzzle().dominance().is_some();
        // Where a solution may end anywhere, the best so far says little of how deep to go.
        let is_too_short = relies_on_beams && matches!(swept, Try::Unfinished);
        if is_too_short {
            self.length = length.saturating_mul(LONGEST_BEAM);
        }
        if !(is_too_short && has_beam_won) {
            self.width = width;
        }
        self.is_greedy ^= !has_beam_won && !relies_on_beams && run.puzzle().costs().is_some();
        let do_beams_lead = has_beam_won || relies_on_beams;
        self.others_share *= if do_beams_lead { 0.25 } else { 2.0 };
        self.others_share = self.others_share.clamp(LEAST_SHARE, MOST_SHARE);
        let effort = (self.others_share * width as f64 * best_path(run).len() as f64) as u64;
        if_offered(run.puzzle().features(), |it| by_features(run, &it, effort)).transpose()?;
        if effort > best_path(run).len() as u64 && !is_proved(run) {
            within(budget, u64::MAX, || by_shortcuts(run, effort))?;
        }
        self.has_improved = run.best_cost() != best;
        Ok(!matches!(swept, Try::OutOfMemory))
    }

    fn next_width(&self, budget: &Budget) -> Option<u64> {
        let growth = if self.has_improved { 4 } else { 2 };
        let wanted = self.width.saturating_mul(growth);
        let left = budget.time_left();
        let seconds = left.map_or(f64::INFINITY, |left| left.as_secs_f64());
        let by_time = SAFE_SHARE_OF_TIME * seconds / self.seconds_a_width;
        let by_nodes = SAFE_SHARE_OF_NODES * budget.nodes_left() as f64 / self.expansions_a_width;
        let affordable = by_time.min(by_nodes) / (1.0 + 2.0 * self.others_share);
        let is_last = wanted as f64 >= LAST_ROUND * affordable;
        Some(if is_last { affordable as u64 } else { wanted }).filter(|&width| width > self.width)
    }
}

pub(super) fn is_proved<P: Puzzle>(run: &Run<'_, P>) -> bool {
    run.best_cost()
        .is_some_and(|best| best <= run.budget().lower_bound())
}

pub(super) fn best_path<P: Puzzle>(run: &Run<'_, P>) -> Vec<P::State> {
    run.best_path().unwrap_or_default()
}

const AIMS: u64 = 4;

/// Aims first at the lower bound, where the heuristic prunes the most, and then halves the gap.
fn by_features<P: Puzzle>(
    run: &Run<'_, P>,
    features: &impl Features<P::State>,
    effort: u64,
) -> Result<(), Halt> {
    let budget = run.budget();
    let (mut too_low, mut aim) = (budget.lower_bound(), budget.lower_bound());
    for _ in 0..AIMS {
        if run.best_cost().is_none_or(|best| best <= aim) {
            break;
        }
        let tried = feature_search::search(run, features, Some(aim + 1), effort / (2 * AIMS))?;
        if tried != Try::Done(true) {
            too_low = aim + 1;
        }
        aim = too_low.midpoint(run.best_cost().unwrap_or(0));
    }
    Ok(())
}

/// Offers the cheapest path among so many `states` around the best one, found nearest first
/// (Nakhost and Müller, 2010).
fn by_shortcuts<P: Puzzle>(run: &Run<'_, P>, states: u64) -> Result<(), Halt> {
    let (puzzle, budget) = (run.puzzle(), run.budget());
    let mut meter = budget.meter();
    let mut steps = Vec::new();
    let mut list_steps = |state: &P::State, steps: &mut Vec<_>| {
        meter.expand()?;
        list_transitions(puzzle, state, steps);
        meter.generate(steps.len() as u64);
        Ok::<_, StopReason>(())
    };

    let mut around = StateSet::of(puzzle, budget);
    for state in best_path(run) {
        around.insert(state, ())?;
    }
    let mut expanded = 0;
    while expanded < around.len() && (around.len() as u64) < states {
        list_steps(&around.state(expanded as Id), &mut steps)?;
        expanded += 1;
        for step in steps.drain(..) {
            if around.number_of(&step.next).is_none() && !puzzle.is_dead_end(&step.next) {
                around.insert(step.next, ())?;
            }
        }
    }
    budget.record_stored(around.len() as u64);

    // Each state's cost and parent.
    let mut ways = LeasedVec::new(budget);
    ways.resize(around.len(), (Cost::MAX, None))?;
    ways[0].0 = 0;
    let mut open = BucketQueue::new(budget);
    open.push(0, 0)?;
    while let Some((cost, id)) = open.pop() {
        if cost > ways[id as usize].0 {
            continue;
        }
        if puzzle.is_goal(&around.state(id)) {
            let path = path_from_root(id, &|id| ways[id as usize].1).into_iter();
            run.offer(path.map(|id| around.state(id).into_owned()).collect())?;
            break;
        }
        list_steps(&around.state(id), &mut steps)?;
        for step in &steps {
            if let Some(near) = around.number_of(&step.next)
                && cost + step.cost < ways[near as usize].0
            {
                ways[near as usize] = (cost + step.cost, Some(id));
                open.push(cost + step.cost, near)?;
            }
        }
    }
    Ok(())
}
