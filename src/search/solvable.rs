//! Solving any puzzle as it is, and one with real costs or rewards through an adapter.

use std::sync::{Arc, Mutex};

use super::{Search, Starts};
use crate::puzzle::{
    Adapter, Convert, Earned, Losses, Maximise, Minimise, Problem, Puzzle, RealCosts, Rewards,
    Rounded, Route, Rules,
};
use crate::run::{
    DynEngine, Ending, Error, Progress, Report, Solution, ValueReport, ValueSolution, lock,
};

/// What [`solve`](crate::solve) and [`check`](crate::analysis::check::check) take. Never implement
/// it yourself.
///
/// | It is | The report is |
/// |---|---|
/// | Any [`Puzzle`], such as a [`Problem`] with integer costs | A [`Report`] |
/// | A `Problem` with real costs or with rewards, a [`Minimise`] or a [`Maximise`] | A [`ValueReport`] |
pub trait Solvable {
    /// A position.
    type State;

    /// What a solution is made of.
    type Move;

    /// What a solve returns.
    type Report;

    /// The puzzle that engines are handed.
    type Searched<'a>: Puzzle
    where
        Self: 'a;

    /// Does the work of [`Search::solve`].
    fn solve_by<'a>(
        &'a self,
        search: &Search,
        engine: &dyn DynEngine<Self::Searched<'a>>,
    ) -> Result<Self::Report, Error>;

    /// Shows `work` the puzzle that engines are handed, and how to turn its states and paths back.
    fn inspect<'a, T>(&'a self, work: impl FnOnce(&Self::Searched<'a>, Own<'a, Self>) -> T) -> T;
}

type Own<'a, T> =
    Translation<<T as Solvable>::Searched<'a>, <T as Solvable>::State, <T as Solvable>::Move>;

/// Turns what a puzzle `P` says into the user's own states and moves.
#[allow(clippy::type_complexity, reason = "two paths")]
pub struct Translation<P: Puzzle, S, M> {
    pub(crate) state: fn(P::State) -> S,
    pub(crate) path: fn(Route<P::State, P::Move>) -> Route<S, M>,
    /// Whether the costs of `P` are the user's own numbers.
    pub(crate) keeps_costs: bool,
}

impl<P: Puzzle> Solvable for P {
    type State = P::State;
    type Move = P::Move;
    type Report = Report<P>;
    type Searched<'a>
        = P
    where
        P: 'a;

    fn solve_by<'a>(
        &'a self,
        search: &Search,
        engine: &dyn DynEngine<Self::Searched<'a>>,
    ) -> Result<Report<P>, Error> {
        let mut reports = search.solve_from(self, &Starts::own(false), engine)?;
        Ok(reports.remove(0))
    }

    fn inspect<'a, T>(&'a self, work: impl FnOnce(&Self::Searched<'a>, Own<'a, Self>) -> T) -> T {
        let translation = Translation {
            state: |state| state,
            path: |path| path,
            keeps_costs: true,
        };
        work(self, translation)
    }
}

/// The items of [`Solvable`], for a type that is searched as `$adapter::new(...)` of a `$puzzle`.
macro_rules! through {
    ($adapter:ident, $puzzle:ty, $value:ty, |$this:ident| $inner:expr) => {
        type State = <$puzzle as Puzzle>::State;
        type Move = <$puzzle as Puzzle>::Move;
        type Report = ValueReport<Self::State, Self::Move, $value>;
        type Searched<'s>
            = $adapter<'s, $puzzle>
        where
            Self: 's;

        fn solve_by<'s>(
            &'s $this,
            search: &Search,
            engine: &dyn DynEngine<Self::Searched<'s>>,
        ) -> Result<Self::Report, Error> {
            solve_through($adapter::new($inner), search, engine)
        }

        fn inspect<'s, T>(&'s $this, work: impl FnOnce(&Self::Searched<'s>, Own<'s, Self>) -> T) -> T {
            let translation = Translation {
                state: $adapter::<$puzzle>::own_state,
                path: $adapter::<$puzzle>::own_path,
                keeps_costs: false,
            };
            work(&$adapter::new($inner), translation)
        }
    };
}

impl<P: RealCosts> Solvable for Minimise<'_, P> {
    through! { Rounded, P, f64, |self| self.0 }
}

impl<P: Rewards> Solvable for Maximise<'_, P> {
    through! { Losses, P, P::Value, |self| self.0 }
}

impl<'a, S, M, C, X, A> Solvable for Problem<'a, S, M, C, X, A, f64>
where
    Rules<'a, S, M, C, X, A, f64>: RealCosts,
{
    through! { Rounded, Rules<'a, S, M, C, X, A, f64>, f64, |self| &self.rules }
}

impl<'a, S, M, C, X, A, V> Solvable for Problem<'a, S, M, C, X, A, Earned<V>>
where
    Rules<'a, S, M, C, X, A, Earned<V>>: Rewards<Value = V>,
    V: crate::puzzle::Value,
{
    through! { Losses, Rules<'a, S, M, C, X, A, Earned<V>>, V, |self| &self.rules }
}

/// A solution that is cheapest in an adapter's units is called optimal if its gap is within this
/// share of its size. Only numbers of wildly different sizes leave a gap anywhere near it.
const WIDEST_TOLERANCE: f64 = 1e-4;

type OwnReport<A> =
    ValueReport<<A as Adapter>::OwnState, <A as Adapter>::OwnMove, <A as Adapter>::Value>;

/// Searches, and again within the same limits for as long as the adapter finds a better unit.
fn solve_through<A: Adapter>(
    mut adapter: A,
    search: &Search,
    engine: &dyn DynEngine<A>,
) -> Result<OwnReport<A>, Error> {
    let scale = Arc::new(Mutex::new(adapter.scale()));
    let search = in_own_terms(search, &scale, A::ADDED_MOVES);
    let budget = search.budget_for(&adapter);
    let mut earlier: Option<OwnReport<A>> = None;
    loop {
        let found = search.solve_within(&budget, &adapter, &Starts::own(false), engine);
        let found = found?.remove(0);
        // An answer that needed no search was not asked.
        budget.ask_for_fault(&adapter)?;
        let mut report = own_report(&adapter, &found)?;
        let gap = report.gap().map(Convert::to_real);
        let cheapest = report.best.as_ref().map(|best| &best.path).zip(gap);
        let next = adapter.rescaled(cheapest.filter(|_| found.is_optimal()));
        if let Some(earlier) = earlier {
            report.stats = budget.stats();
            add_earlier::<A>(&mut report, earlier);
        }
        let Some(next) = next else { return Ok(report) };
        adapter = next;
        *lock(&scale) = adapter.scale();
        earlier = Some(report);
    }
}

/// The same settings, with the depth limit and the progress in the user's terms.
fn in_own_terms(search: &Search, scale: &Arc<Mutex<(f64, f64)>>, added_moves: usize) -> Search {
    let mut search = search.clone();
    search.limits.depth = search.limits.depth.map(|it| it.saturating_add(added_moves));
    let Some(show) = search.observers.progress.take() else {
        return search;
    };
    let scale = Arc::clone(scale);
    search.on_progress(move |progress| {
        let (origin, unit) = *lock(&scale);
        show(&Progress {
            value: progress.value.map(|units| origin + units * unit),
            bound: origin + progress.bound * unit,
            lower_bound: 0,
            best: None,
            ..progress.clone()
        });
    })
}

fn own_report<A: Adapter>(adapter: &A, found: &Report<A>) -> Result<OwnReport<A>, Error> {
    let own = |solution: &Solution<A>| {
        let path = A::own_path(solution.path.clone());
        let value = adapter.value(&path).map_err(Error::broken_contract)?;
        Ok::<_, Error>(ValueSolution { value, path })
    };
    let best = found.solution().or(found.best.as_ref());
    let best = best.map(own).transpose()?;
    let mut report = ValueReport {
        best,
        bound: adapter.bound(found.lower_bound, found.stats.expanded),
        engine: found.engine.clone(),
        stats: found.stats,
        stages: found.stages.clone(),
        ending: found.ending(),
        maximises: A::MAXIMISES,
    };
    if let Some(best) = &report.best {
        // Summing real numbers may pass the bound by a rounding error.
        if beats::<A>(best.value, report.bound) {
            report.bound = best.value;
        }
        let gap = best.value.distance_to(report.bound).to_real();
        if report.is_optimal() && gap > WIDEST_TOLERANCE * adapter.magnitude(&best.path) {
            report.ending = Ending::Solved;
        }
    }
    Ok(report)
}

/// Lists the stages of an earlier search, and keeps its solution if this one stopped short of that.
fn add_earlier<A: Adapter>(report: &mut OwnReport<A>, earlier: OwnReport<A>) {
    report.stages.splice(..0, earlier.stages);
    let value = report.best.as_ref().map(|best| best.value);
    if let Some(best) = earlier.best.filter(|_| !report.is_optimal())
        && value.is_none_or(|value| beats::<A>(best.value, value))
    {
        report.best = Some(best);
    }
}

fn beats<A: Adapter>(value: A::Value, other: A::Value) -> bool {
    match A::MAXIMISES {
        true => value > other,
        false => value < other,
    }
}
