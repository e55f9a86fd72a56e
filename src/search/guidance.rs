//! Choosing the heuristic that a solve runs with.
//!
//! Whether tables repay their building is known only afterwards. So `auto` searches without them
//! until that has cost about as much as building would, over all the instances of the process, and
//! then builds. A perimeter is deepened by the same rule. It counts work and not time, so that the
//! same run makes the same choice on any machine.
//!
//! What a closure's table will cost is not known either. So searching and building take turns, each
//! longer than the last.

use std::time::{Duration, Instant};

use super::attempt::Attempt;
use crate::puzzle::{Abstraction, Heuristic, NamedHeuristic, Puzzle, if_offered, transitions};
use crate::run::{
    Budget, Error, Guidance, HIGHEST_ESTIMATE, Halt, HeuristicChoice, Outcome, Report, Stats,
    StopReason,
};
use crate::tables::{Database, Forgotten, Source, TableSettings};

/// An instance that takes fewer expansions is over before cached tables could be opened.
const TRIVIAL: u64 = 5_000;

/// Stages need no tables, and would begin again after each was built.
const FOR_STAGES: u64 = 1_000_000;

/// The work that is done without tables however small they are: about a twentieth of a second.
/// A unit of work is one move generated while building.
const LEAST_PATIENCE: u64 = 4_000_000;

/// What a move costs a search that stores its states, in those units.
const WORK_TO_STORE: u64 = 8;

/// What looking a state up in a perimeter, or entering one, costs in those units.
const WORK_TO_HASH: u64 = 4;

/// A perimeter is deepened at once if that is worth fewer states than this: about a millisecond.
const FEWEST_STATES_WORTH_A_TRIAL: u64 = 20_000;

/// A low guess at the speed of building, to leave time for the search under a time limit.
const WORK_A_SECOND: u64 = 40_000_000;

/// The moves that a search makes before a closure's tables are begun: a few milliseconds' worth,
/// of states that own heap memory and of others.
const FIRST_TURN_ON_HEAP: u64 = 40_000;
const FIRST_TURN: u64 = 400_000;

/// The forgotten states to expand for each real one, and for each of the first few starts.
const BUILT_FOR_AN_EXPANSION: u64 = 4;
const MOST_STARTS_COUNTED: usize = 4;

const OUTGROWN: &str = "the tables outgrew the memory limit, so the search goes on without";

pub(super) fn solve<P: Puzzle>(
    choice: HeuristicChoice,
    settings: &TableSettings,
    attempt: &Attempt<'_, P>,
    forgotten: Option<&mut Forgotten<'_, P>>,
) -> Result<Report<P>, Error> {
    use HeuristicChoice::{Auto, Basic, Named, Tables};
    let puzzle = attempt.puzzle;
    let abstraction = puzzle.abstraction();
    let has_basic = puzzle.heuristic().is_some();
    let named;
    let own = match choice {
        _ if !attempt.info.uses_heuristic => Guidance::None,
        Named(name) => {
            named = find_named(puzzle, name)?;
            Guidance::Named(name, named.heuristic())
        }
        Basic if !has_basic => return Err(not_offered("basic", &[])),
        Tables if abstraction.is_none() => return Err(not_offered("tables", &[])),
        Auto | Basic | Tables if has_basic => Guidance::Basic,
        _ => Guidance::None,
    };
    let wants_tables = attempt.info.uses_heuristic && matches!(choice, Auto | Tables);
    let insists = wants_tables && choice == Tables;
    if let Some(reason) = attempt.refutation() {
        let heuristic = if insists { Tables } else { own.choice() };
        return attempt.skip(Outcome::Unsolvable(reason), heuristic);
    }
    let guide = Guide {
        attempt,
        budget: attempt.budget,
        settings,
        own,
    };
    let report = if_offered(abstraction.filter(|_| wants_tables), |it| {
        let forgetting = if_offered(it.forgetting(), |_| {
            forgotten.map(|tables| guide.by_forgetting(tables, insists))
        });
        forgetting.flatten().unwrap_or_else(|| match insists {
            true => guide.insist_on_tables(&it),
            false => guide.build_when_worthwhile(&it),
        })
    });
    let report = report.unwrap_or_else(|| guide.without_tables());
    report.or_else(|halt| match halt {
        Halt::Stopped(reason) => {
            guide.raise_bound_without_searching();
            attempt.skip(Outcome::Stopped(reason), Tables)
        }
        Halt::Failed(error) => Err(error),
    })
}

fn find_named<'a, P: Puzzle>(
    puzzle: &'a P,
    name: &str,
) -> Result<NamedHeuristic<'a, P::State>, Error> {
    let all = Vec::from_iter(puzzle.heuristics());
    let names = Vec::from_iter(all.iter().map(NamedHeuristic::name));
    let found = all.into_iter().find(|it| it.name() == name);
    found.ok_or_else(|| not_offered(name, &names))
}

fn not_offered(name: &str, names: &[&str]) -> Error {
    let others = match names {
        [] => String::new(),
        _ => format!("; it names `{}`", names.join("`, `")),
    };
    Error::unsupported(format!("this puzzle offers no `{name}` heuristic{others}"))
}

/// Its methods halt as stopped only while they are getting tables ready.
struct Guide<'a, P: Puzzle> {
    attempt: &'a Attempt<'a, P>,
    budget: &'a Budget,
    settings: &'a TableSettings,
    /// What a search without tables uses.
    own: Guidance<'a, P::State>,
}

impl<P: Puzzle> Guide<'_, P> {
    fn without_tables(&self) -> Result<Report<P>, Halt> {
        Ok(self.attempt.solve(self.own)?)
    }

    fn without_inconsistent_tables(&self) -> Result<Report<P>, Halt> {
        let engine = &self.attempt.info.name;
        self.budget.note(&format!(
            "this puzzle's tables are not consistent, so `{engine}` goes on without them"
        ));
        self.without_tables()
    }

    fn insist_on_tables(&self, abstraction: &dyn Abstraction<P::State>) -> Result<Report<P>, Halt> {
        let memory = self.settings.memory();
        let source = Source::new(Some(self.settings), self.budget);
        match self.preparing(|| Database::plan(abstraction, memory, &source))? {
            Some(database) if self.would_ignore(&database) => self.without_inconsistent_tables(),
            Some(database) => self.with_tables(database, &source),
            None => Err(Halt::Failed(Error::unsupported(format!(
                "this puzzle offers no tables within {memory} bytes: either it is too simple for any, or they need more table memory"
            )))),
        }
    }

    fn build_when_worthwhile(
        &self,
        abstraction: &dyn Abstraction<P::State>,
    ) -> Result<Report<P>, Halt> {
        let budget = self.budget;
        let has_stages = self.attempt.info.is_anytime && self.attempt.puzzle.stages().is_some();
        let expansions = match has_stages {
            true => FOR_STAGES.min(budget.nodes_left() / 2),
            false => TRIVIAL,
        };
        let first_try = budget.trial(expansions, || self.without_tables())?;
        if !self.tables_might_help(&first_try) {
            return Ok(first_try);
        }
        let source = Source::new(Some(self.settings), budget);
        let database = match Database::plan(abstraction, self.settings.memory(), &source) {
            Ok(Some(database)) if !self.would_ignore(&database) => database,
            Err(Halt::Failed(error)) => return Err(error.into()),
            // After a stop, this only reports it.
            _ => return self.without_tables(),
        };
        if let Some(work) = database.patterns.work_to_build() {
            if !self.has_time_for(work) {
                return self.without_tables();
            }
            let patience = work.max(LEAST_PATIENCE);
            // Tables cost no expansions, and an anytime engine would spend all of its own waiting.
            let work_left =
                (budget.nodes_left()).saturating_mul(work_an_expansion(&first_try.stats));
            let can_wait = !self.attempt.info.is_anytime || work_left > patience;
            let add_work = |work| source.add_work_without(database.patterns.key(), work);
            if can_wait
                && let Some(report) = self.try_without(&add_work, patience, first_try.stats)?
            {
                return Ok(report);
            }
        }
        match self.with_tables(database, &source) {
            Err(Halt::Stopped(StopReason::Memory)) => {
                budget.note(OUTGROWN);
                self.without_tables()
            }
            report => report,
        }
    }

    /// Searches with the tables, and deepens their perimeter whenever that has become worthwhile.
    fn with_tables(
        &self,
        mut database: Database<'_, P::State>,
        source: &Source<'_>,
    ) -> Result<Report<P>, Halt> {
        let budget = self.budget;
        let solve = |database: &Database<'_, P::State>| {
            let heuristic = database.heuristic(self.attempt.puzzle.heuristic());
            self.attempt.solve(Guidance::Tables(&heuristic))
        };
        self.preparing(|| database.patterns.fetch())?;
        while let Some(next) = database.perimeter.as_ref().and_then(|it| it.next()) {
            let has_time = || self.has_time_for(next.cost.saturating_mul(WORK_TO_HASH));
            let so_far = source.add_work_without(next.key, 0);
            let left = next.patience.saturating_sub(so_far);
            if left >= FEWEST_STATES_WORTH_A_TRIAL && has_time() {
                let before = budget.stats().generated;
                let trial = budget.trial(left / self.branching(), || solve(&database))?;
                source.add_work_without(next.key, budget.stats().generated - before);
                if !self.tables_might_help(&trial) {
                    return Ok(trial);
                }
            }
            match &mut database.perimeter {
                Some(perimeter) if has_time() => self.preparing(|| perimeter.deepen(&next))?,
                _ => break,
            }
        }
        Ok(solve(&database)?)
    }

    fn preparing<T>(&self, work: impl FnOnce() -> T) -> T {
        let (began, result) = (Instant::now(), work());
        if self.settings.are_untimed {
            self.budget.leave_untimed(began.elapsed());
        }
        result
    }

    /// About how many moves a state has.
    fn branching(&self) -> u64 {
        let moves = |start| transitions(self.attempt.puzzle, start).len() as u64;
        self.attempt.starts.first().map_or(0, moves).max(1)
    }

    fn would_ignore(&self, database: &Database<'_, P::State>) -> bool {
        self.attempt.info.needs_consistency && !database.is_consistent
    }

    fn has_time_for(&self, work: u64) -> bool {
        let time = Duration::from_millis(work / (WORK_A_SECOND / 1000));
        self.budget.time_left().is_none_or(|left| left >= time)
    }

    /// Records what the starts' own estimates prove, for a solve that stops before it can search.
    fn raise_bound_without_searching(&self) {
        let (puzzle, own) = (self.attempt.puzzle, self.attempt.puzzle.heuristic());
        let bound = |start| match puzzle.is_goal(start) {
            true => 0,
            false => {
                let estimate = own.as_ref().map_or(0, |own| own.estimate(start));
                estimate.clamp(puzzle.costs().is_none().into(), HIGHEST_ESTIMATE)
            }
        };
        let least = self.attempt.starts.iter().map(bound).min();
        self.budget.raise_lower_bound(least.unwrap_or(0));
    }

    /// Searches without tables until the process has done `patience` work that way, and returns
    /// the report if that settles the instance. `so_far` is what this instance has taken.
    fn try_without(
        &self,
        add_work: &dyn Fn(u64) -> u64,
        patience: u64,
        mut so_far: Stats,
    ) -> Result<Option<Report<P>>, Halt> {
        let mut counted = 0;
        loop {
            let left = patience.saturating_sub(add_work(0));
            let expansions = left / work_an_expansion(&so_far);
            // A trial starts afresh, so a short one would only repeat the last. Another is due
            // when a long one shows that the engine stores less than it seemed to.
            if expansions <= so_far.expanded {
                return Ok(None);
            }
            let trial = self.budget.trial(expansions, || self.without_tables())?;
            so_far = trial.stats;
            let work = so_far.expanded.saturating_mul(work_an_expansion(&so_far));
            add_work(work.saturating_sub(counted));
            counted = counted.max(work);
            match trial.stop_reason() {
                Some(StopReason::Memory) => return Ok(None),
                _ if self.tables_might_help(&trial) => {}
                _ => return Ok(Some(trial)),
            }
        }
    }

    /// Whether a trial ended on its own limit, or on one that a better heuristic might avoid.
    fn tables_might_help(&self, trial: &Report<P>) -> bool {
        match trial.stop_reason() {
            Some(StopReason::Nodes) => self.budget.has_nodes_left(),
            Some(StopReason::Memory) => true,
            _ => false,
        }
    }
}

/// Tables from closures that forget.
impl<P: Puzzle> Guide<'_, P> {
    fn by_forgetting(
        &self,
        tables: &mut Forgotten<'_, P>,
        insists: bool,
    ) -> Result<Report<P>, Halt> {
        match (self.attempt.info.needs_consistency, insists) {
            (true, true) => return self.without_inconsistent_tables(),
            (true, false) => return self.without_tables(),
            (false, true) if !tables.is_finished => {
                self.preparing(|| tables.grow(u64::MAX, self.settings.memory, true))?;
            }
            (false, _) => {}
        }
        let budget = self.budget;
        let first_turn = match std::mem::needs_drop::<P::State>() {
            true => FIRST_TURN_ON_HEAP / self.branching().min(16),
            false => FIRST_TURN / self.branching().min(16),
        };
        let share = BUILT_FOR_AN_EXPANSION * tables.searches.min(MOST_STARTS_COUNTED) as u64;
        let mut earned = budget.expanded().saturating_mul(share);
        // Earlier starts may have earned a turn of building between them.
        let mut is_due = budget.expanded() >= first_turn && earned / 2 >= tables.work;
        loop {
            if is_due && !tables.is_finished {
                match self.preparing(|| tables.grow(earned, self.settings.memory, false)) {
                    Err(Halt::Stopped(StopReason::Memory)) => budget.note(OUTGROWN),
                    grown => grown?,
                }
            }
            if tables.is_finished {
                return self.with_forgotten(tables);
            }
            let turn = budget.expanded().saturating_mul(2).max(first_turn);
            let trial = budget.trial(turn, || self.with_forgotten(tables))?;
            if !self.tables_might_help(&trial) {
                return Ok(trial);
            }
            earned = match trial.stop_reason() {
                Some(StopReason::Memory) => u64::MAX,
                _ => budget.expanded().saturating_mul(share),
            };
            is_due = true;
        }
    }

    fn with_forgotten(&self, tables: &Forgotten<'_, P>) -> Result<Report<P>, Halt> {
        if !tables.is_of_use() {
            return self.without_tables();
        }
        // Only a search may call a puzzle unsolvable: the list of goals could be incomplete.
        if self.attempt.starts.iter().all(|it| tables.rules_out(it)) {
            let note = "an abstraction reaches no goal from the start, so there may be no solution";
            self.budget.note(note);
            return self.without_tables();
        }
        let report = self.attempt.solve(Guidance::Tables(tables))?;
        let solution = report.solution().or(report.best.as_ref());
        for state in solution.iter().flat_map(|it| it.states()) {
            tables.test(state)?;
        }
        Ok(report)
    }
}

fn work_an_expansion(stats: &Stats) -> u64 {
    let stores_states = stats.stored >= stats.expanded / 2;
    let weight = if stores_states { WORK_TO_STORE } else { 1 };
    (weight * stats.generated / stats.expanded.max(1)).max(1)
}
