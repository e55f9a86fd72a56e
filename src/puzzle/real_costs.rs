//! Costs and estimates that are real numbers.
//!
//! Each cost is rounded *down* to a whole number of small units, so a lower bound that an engine
//! proves holds for the true costs too. The solution's cost is then summed from the true costs, and
//! the difference between the two is the tolerance.

use super::adapter::{Adapter, Route, Sample, unit_for};
use super::number::{Checked, Fault, Faults, not_finite};
use super::{Cost, Costs, Estimator, Features, Heuristic, Puzzle, same_moves_as};

/// A puzzle whose moves cost real numbers. Solve it as [`Minimise`].
///
/// ```
/// use puzzle_search::{Minimise, Puzzle, RealCosts, solve};
///
/// /// Climb ten stairs, one or two at a time.
/// struct Stairs;
///
/// impl RealCosts for Stairs {
///     fn real_cost(&self, _: &u32, &up: &u32) -> f64 {
///         f64::from(up).sqrt()
///     }
///     fn real_heuristic(&self) -> Option<impl Fn(&u32) -> f64 + Sync> {
///         Some(|&at: &u32| 0.7 * f64::from(10 - at))
///     }
/// }
/// # impl Puzzle for Stairs {
/// #     type State = u32;
/// #     type Move = u32;
/// #     fn starts(&self) -> impl IntoIterator<Item = u32> { [0] }
/// #     fn successors(&self, &at: &u32, mut visit: impl FnMut(u32, u32)) {
/// #         (1..=2).filter(|up| at + up <= 10).for_each(|up| visit(up, at + up));
/// #     }
/// #     fn is_goal(&self, &at: &u32) -> bool { at == 10 }
/// # }
///
/// let report = solve(&Minimise(&Stairs))?;
/// assert!(report.is_optimal() && (report.cost().unwrap() - 50_f64.sqrt()).abs() < 1e-9);
/// # Ok::<(), puzzle_search::Error>(())
/// ```
pub trait RealCosts: Puzzle {
    /// What playing a legal move costs. A number below 0, or not finite, fails the search.
    fn real_cost(&self, state: &Self::State, played: &Self::Move) -> f64;

    /// A lower bound on the cost from a state to the nearest goal.
    fn real_heuristic(&self) -> Option<impl Fn(&Self::State) -> f64 + Sync> {
        None::<fn(&Self::State) -> f64>
    }
}

/// A puzzle, to be solved at the least of its [`RealCosts`]. These take the place of its integer
/// costs, heuristics and tables.
#[derive(Debug)]
pub struct Minimise<'a, P>(pub &'a P);

/// A typical move is this many bits of units, unless that would make the whole way too many.
const TYPICAL_BITS: i32 = 32;
const WHOLE_WAY_BITS: i32 = 41;

/// Dearer moves and estimates count as this, so that sums do not overflow.
const MOST_UNITS: Cost = 1 << 42;

/// A gap above this share of the cost is worth searching again in finer units.
const WIDEST_GAP: f64 = 1e-8;

/// Estimates are lowered by this share and by these units. They then stay below the rounded costs,
/// and are forgiven the rounding errors of `f32`.
const SHARE_OFF_ESTIMATES: f64 = 1e-6;
const UNITS_OFF_ESTIMATES: Cost = 1 << 12;

/// The unit is chosen from this many costs.
const SAMPLED_COSTS: usize = 100;

pub struct Rounded<'a, P> {
    puzzle: &'a P,
    units_in_one: f64,
    faults: Faults,
}

impl<'a, P: RealCosts> Rounded<'a, P> {
    pub(crate) fn new(puzzle: &'a P) -> Self {
        let stops = |it: &_| puzzle.is_goal(it) || puzzle.is_dead_end(it);
        let cost = |state: &_, played: &_| puzzle.real_cost(state, played);
        let sample = Sample::of(puzzle, SAMPLED_COSTS, stops, cost);
        let unit = unit_for(sample.typical(), TYPICAL_BITS);
        let heuristic = puzzle.real_heuristic();
        let starts = puzzle.starts().into_iter();
        let estimates = starts.filter_map(|it| Some(heuristic.as_ref()?(&it)));
        let whole_way = estimates.filter(|it| it.is_normal()).reduce(f64::min);
        let least_unit = unit_for(whole_way.unwrap_or(0.0).max(0.0), WHOLE_WAY_BITS);
        Self::in_units(puzzle, unit.max(least_unit))
    }

    fn in_units(puzzle: &'a P, unit: f64) -> Self {
        Self {
            puzzle,
            units_in_one: unit.recip(),
            faults: Faults::default(),
        }
    }

    #[inline(always)]
    fn units(&self, number: f64) -> Cost {
        ((number * self.units_in_one) as Cost).min(MOST_UNITS)
    }

    #[inline(always)]
    fn cost_units(&self, state: &P::State, played: &P::Move) -> Cost {
        let cost = self.puzzle.real_cost(state, played);
        if !(0.0..f64::INFINITY).contains(&cost) {
            let what = "the cost of a move from";
            self.faults.refuse(move || match cost.is_finite() {
                true => Fault::Cost(format!("{what} {state:?} is {cost}, which is less than 0")),
                false => Fault::Cost(not_finite(what, state, cost)),
            });
        }
        self.units(cost)
    }
}

impl<P: RealCosts> Puzzle for Rounded<'_, P> {
    type State = P::State;
    type Move = P::Move;

    same_moves_as!(puzzle, P::State, P::Move);

    /// After a fault every state is one, which ends the search.
    #[inline(always)]
    fn is_dead_end(&self, state: &P::State) -> bool {
        self.faults.first().is_some() || self.puzzle.is_dead_end(state)
    }

    #[inline(always)]
    fn costs(&self) -> Option<impl Costs<P::State, P::Move>> {
        Some(Checked(
            &self.faults,
            #[inline(always)]
            |state: &P::State, played: &P::Move| self.cost_units(state, played),
        ))
    }

    #[inline(always)]
    fn heuristic(&self) -> Option<impl Heuristic<P::State>> {
        let heuristic = self.puzzle.real_heuristic()?;
        let faults = &self.faults;
        let in_units = Estimator::new(
            false,
            #[inline(always)]
            move |state: &P::State| {
                let estimate = faults.finite("the estimate for", state, heuristic(state));
                let units = self.units(estimate * (1.0 - SHARE_OFF_ESTIMATES));
                units.saturating_sub(UNITS_OFF_ESTIMATES)
            },
        );
        Some(Checked(faults, in_units))
    }

    /// Leaps are left out, since they give their own costs.
    fn features(&self) -> Option<impl Features<P::State>> {
        let features = self.puzzle.features()?;
        Some(move |state: &P::State| features.measure(state))
    }
}

impl<P: RealCosts> Adapter for Rounded<'_, P> {
    type OwnState = P::State;
    type OwnMove = P::Move;
    type Value = f64;

    const MAXIMISES: bool = false;
    const ADDED_MOVES: usize = 0;

    fn scale(&self) -> (f64, f64) {
        (0.0, self.units_in_one.recip())
    }

    fn own_state(state: P::State) -> P::State {
        state
    }

    fn own_path(path: Route<P::State, P::Move>) -> Route<P::State, P::Move> {
        path
    }

    fn value(&self, path: &Route<P::State, P::Move>) -> Result<f64, String> {
        let sum = Some(self.magnitude(path)).filter(|sum| sum.is_finite());
        sum.ok_or_else(|| "the costs of a solution add up to more than an `f64` holds".into())
    }

    fn bound(&self, lower_bound: Cost, _: u64) -> f64 {
        lower_bound as f64 / self.units_in_one
    }

    fn magnitude(&self, path: &Route<P::State, P::Move>) -> f64 {
        let add = |sum, (state, played)| sum + self.puzzle.real_cost(state, played);
        path.steps().fold(0.0, add)
    }

    /// In the new unit, no move of a solution as cheap as this one is too dear to count in full.
    fn rescaled(&self, cheapest: Option<(&Route<P::State, P::Move>, f64)>) -> Option<Self> {
        let (path, gap) = cheapest?;
        let cost = self.magnitude(path);
        let unit = unit_for(cost, WHOLE_WAY_BITS);
        let is_finer = unit * self.units_in_one < 0.25;
        let is_too_dear = |(state, played)| self.cost_units(state, played) == MOST_UNITS;
        let would_help = is_finer || path.steps().any(is_too_dear);
        (gap > WIDEST_GAP * cost && would_help).then(|| Self::in_units(self.puzzle, unit))
    }
}
