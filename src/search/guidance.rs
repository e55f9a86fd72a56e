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

use super::attempt::{Attempt, Stop};
use crate::puzzle::{Abstraction, NamedHeuristic, Puzzle, if_offered, transitions};
use crate::run::{
    Budget, EngineInfo, Error, Guidance, Halt, HeuristicChoice, Outcome, Stats, StopReason, lock,
};
use crate::tables::{DEFAULT_MEMORY, Database, Forgotten, Source, TableSettings};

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

/// Solves with the heuristic that the user chose, and leaves the report with `attempt`.
pub(super) fn solve<P: Puzzle>(
    attempt: &Attempt<'_, P>,
    forgotten: Option<&mut Forgotten<'_, P>>,
) -> Result<Stop, Error> {
    use HeuristicChoice::{Auto, Basic, Named, Tables};
    let Attempt { puzzle, starts, .. } = *attempt;
    let choice = match attempt.info.uses_heuristic {
        true => attempt.search.heuristic,
        false => HeuristicChoice::None,
    };
    let abstraction = puzzle.abstraction();
    let has_basic = puzzle.heuristic().is_some();
    let named;
    let own = match choice {
        Named(name) => {
            named = Vec::from_iter(puzzle.heuristics());
            let names = Vec::from_iter(named.iter().map(NamedHeuristic::name));
            let found = named.iter().find(|it| it.name() == name);
            let found = found.ok_or_else(|| not_offered(name, &names))?;
            Guidance::Named(name, found.heuristic())
        }
        Basic if !has_basic => return Err(not_offered("basic", &[])),
        Tables if abstraction.is_none() => return Err(not_offered("tables", &[])),
        Auto | Basic | Tables if has_basic => Guidance::Basic,
        _ => Guidance::None,
    };
    let insists = choice == Tables;
    let refutation = puzzle.why_unsolvable().or_else(|| {
        let are_dead = starts.iter().all(|start| puzzle.is_dead_end(start));
        are_dead.then(|| "every start is a dead end".to_owned())
    });
    if let Some(reason) = refutation {
        let heuristic = if insists { Tables } else { own.choice() };
        return attempt.skip(Outcome::Unsolvable(reason), heuristic);
    }
    let guided = if_offered(abstraction.filter(|_| insists || choice == Auto), |it| {
        let guide = Guide {
            budget: attempt.budget,
            settings: &attempt.search.tables,
            info: &attempt.info,
            insists,
            before: attempt.budget.stats(),
            branching: &|| transitions(puzzle, &starts[0]).len().max(1) as u64,
            without_tables: &|| Ok(attempt.solve(own)?),
        };
        let by_forgetting = |_| forgotten.map(|tables| guide.by_forgetting(attempt, tables));
        let searched = if_offered(it.forgetting(), by_forgetting).flatten();
        let searched = searched.unwrap_or_else(|| guide.by_plan(attempt, &it));
        searched.or_else(|halt| attempt.stop_before_searching(halt.stop_reason()?))
    });
    guided.unwrap_or_else(|| attempt.solve(own))
}

fn not_offered(name: &str, names: &[&str]) -> Error {
    let others = match names {
        [] => String::new(),
        _ => format!("; it names `{}`", names.join("`, `")),
    };
    Error::unsupported(format!("this puzzle offers no `{name}` heuristic{others}"))
}

/// How a search ended. It halts as stopped only while tables are being got ready.
type Searched = Result<Stop, Halt>;

type WithTables<'a> = &'a dyn Fn(&Database<'_>) -> Searched;

/// Decides when to build tables. Most of that is compiled once for all puzzles.
struct Guide<'a> {
    budget: &'a Budget,
    settings: &'a TableSettings,
    info: &'a EngineInfo,
    /// Whether the user asked for tables from the start.
    insists: bool,
    /// The work that came before this instance.
    before: Stats,
    /// About how many moves a state has.
    branching: &'a dyn Fn() -> u64,
    without_tables: &'a dyn Fn() -> Searched,
}

impl Guide<'_> {
    fn by_plan<P: Puzzle>(
        &self,
        attempt: &Attempt<'_, P>,
        abstraction: &dyn Abstraction<P::State>,
    ) -> Searched {
        if !self.insists {
            let expansions = match self.info.is_anytime && attempt.puzzle.stages().is_some() {
                true => FOR_STAGES.min(self.budget.nodes_left() / 2),
                false => TRIVIAL,
            };
            let stop = self.budget.trial(expansions, self.without_tables)?;
            if !self.tables_might_help(stop) {
                return Ok(stop);
            }
        }
        let memory = self.settings.memory.unwrap_or(DEFAULT_MEMORY);
        let source = Source::new(self.settings, self.budget);
        let planned = self.preparing(|| Database::plan(abstraction, memory, &source));
        let (plan, database) = match planned {
            // After a stop, this only reports it.
            Ok(None) | Err(Halt::Stopped(_)) if !self.insists => return (self.without_tables)(),
            planned => planned?.ok_or_else(|| no_tables_within(memory))?,
        };
        let solve = |database: &Database<'_>| {
            let heuristic = database.heuristic(&plan, attempt.puzzle.heuristic());
            Ok(attempt.solve(Guidance::Tables(&heuristic))?)
        };
        match self.insists {
            _ if self.info.needs_consistency && !plan.is_consistent => self.forgo_inconsistent(),
            true => self.with_tables(database, &solve),
            false => self.build_when_worthwhile(database, &solve),
        }
    }

    fn forgo_inconsistent(&self) -> Searched {
        let engine = &self.info.name;
        if self.insists {
            self.budget.note(&format!(
                "this puzzle's tables are not consistent, so `{engine}` goes on without them"
            ));
        }
        (self.without_tables)()
    }

    fn build_when_worthwhile(&self, database: Database<'_>, solve: WithTables) -> Searched {
        let budget = self.budget;
        if let Some((work, key)) = database.to_build {
            if !self.has_time_for(work) {
                return (self.without_tables)();
            }
            let patience = work.max(LEAST_PATIENCE);
            let add_work = |work| database.source.add_work_without(key, work);
            let (mut expanded, mut weight) = self.work_so_far();
            // Tables cost no expansions, and an anytime engine would spend all of its own waiting.
            let can_wait = !self.info.is_anytime || budget.nodes_left() > patience / weight;
            let mut counted = 0;
            // A trial starts afresh, so a short one would only repeat the last. Another is due
            // when a long one shows that the engine stores less than it seemed to.
            while can_wait
                && let expansions = patience.saturating_sub(add_work(0)) / weight
                && expansions > expanded
            {
                let stop = budget.trial(expansions, self.without_tables)?;
                (expanded, weight) = self.work_so_far();
                let work = expanded.saturating_mul(weight);
                add_work(work.saturating_sub(counted));
                counted = counted.max(work);
                match stop {
                    Some(StopReason::Memory) => break,
                    _ if self.tables_might_help(stop) => {}
                    _ => return Ok(stop),
                }
            }
        }
        match self.with_tables(database, solve) {
            Err(Halt::Stopped(StopReason::Memory)) => {
                budget.note(OUTGROWN);
                (self.without_tables)()
            }
            searched => searched,
        }
    }

    /// Searches with the tables, and deepens their perimeter whenever that has become worthwhile.
    fn with_tables(&self, mut database: Database<'_>, solve: WithTables) -> Searched {
        let (budget, source) = (self.budget, database.source);
        self.preparing(|| database.fetch())?;
        while let Some(next) = database.perimeter.as_ref().and_then(|it| it.next()) {
            let has_time = || self.has_time_for(next.cost.saturating_mul(WORK_TO_HASH));
            let so_far = source.add_work_without(next.key, 0);
            let left = next.patience.saturating_sub(so_far);
            if left >= FEWEST_STATES_WORTH_A_TRIAL && has_time() {
                let before = budget.stats().generated;
                let stop = budget.trial(left / (self.branching)(), || solve(&database))?;
                source.add_work_without(next.key, budget.stats().generated - before);
                if !self.tables_might_help(stop) {
                    return Ok(stop);
                }
            }
            match &mut database.perimeter {
                Some(perimeter) if has_time() => self.preparing(|| perimeter.deepen(&next))?,
                _ => break,
            }
        }
        solve(&database)
    }

    fn by_forgetting<P: Puzzle>(
        &self,
        attempt: &Attempt<'_, P>,
        tables: &mut Forgotten<'_, P>,
    ) -> Searched {
        let budget = self.budget;
        if self.info.needs_consistency {
            return self.forgo_inconsistent();
        }
        if self.insists && !tables.is_finished {
            self.preparing(|| tables.grow(u64::MAX, self.settings.memory, true))?;
        }
        let solve = |tables: &Forgotten<'_, P>| {
            if !tables.is_of_use_from(attempt.starts) {
                return (self.without_tables)();
            }
            let stop = attempt.solve(Guidance::Tables(tables))?;
            if let Some(report) = &*lock(&attempt.report)
                && let Some(found) = report.solution().or(report.best.as_ref())
            {
                found.states().iter().try_for_each(|it| tables.test(it))?;
            }
            Ok(stop)
        };
        let first_turn = match std::mem::needs_drop::<P::State>() {
            true => FIRST_TURN_ON_HEAP / (self.branching)().min(16),
            false => FIRST_TURN / (self.branching)().min(16),
        };
        let share = BUILT_FOR_AN_EXPANSION * tables.searches.min(MOST_STARTS_COUNTED) as u64;
        let earned = || budget.expanded().saturating_mul(share);
        // Earlier starts may have earned a turn of building between them.
        let mut due = (budget.expanded() >= first_turn && earned() / 2 >= tables.work).then(earned);
        loop {
            if let Some(work) = due.filter(|_| !tables.is_finished) {
                match self.preparing(|| tables.grow(work, self.settings.memory, false)) {
                    Err(Halt::Stopped(StopReason::Memory)) => budget.note(OUTGROWN),
                    grown => grown?,
                }
            }
            if tables.is_finished {
                return solve(tables);
            }
            let turn = budget.expanded().saturating_mul(2).max(first_turn);
            due = match budget.trial(turn, || solve(tables))? {
                stop if !self.tables_might_help(stop) => return Ok(stop),
                Some(StopReason::Memory) => Some(u64::MAX),
                _ => Some(earned()),
            };
        }
    }

    fn preparing<T>(&self, work: impl FnOnce() -> T) -> T {
        let (began, result) = (Instant::now(), work());
        if self.settings.are_untimed {
            self.budget.leave_untimed(began.elapsed());
        }
        result
    }

    fn has_time_for(&self, work: u64) -> bool {
        let time = Duration::from_millis(work / (WORK_A_SECOND / 1000));
        self.budget.time_left().is_none_or(|left| left >= time)
    }

    /// The expansions of this instance, and the work that each took.
    fn work_so_far(&self) -> (u64, u64) {
        let stats = self.budget.stats();
        let expanded = stats.expanded - self.before.expanded;
        let mut work = stats.generated - self.before.generated;
        if stats.stored >= expanded / 2 {
            work *= WORK_TO_STORE;
        }
        (expanded, (work / expanded.max(1)).max(1))
    }

    /// Whether a trial ended on its own limit, or on one that a better heuristic might avoid.
    fn tables_might_help(&self, stop: Stop) -> bool {
        let is_own_limit = stop == Some(StopReason::Nodes) && self.budget.has_nodes_left();
        is_own_limit || stop == Some(StopReason::Memory)
    }
}

fn no_tables_within(memory: u64) -> Error {
    Error::unsupported(format!(
        "this puzzle offers no tables within {memory} bytes: either it is too simple for any, or \
         they need more table memory"
    ))
}
