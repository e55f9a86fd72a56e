//! The comparisons of several instances, boiled down.

use std::cmp::Reverse;

use super::comparison::Comparison;
use super::row::{Row, Status};

/// How each engine and heuristic did over several instances.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// How many instances there were.
    pub instances: usize,
    /// How many were solved by all who solved any. [`Standing::ratios`] are taken over these.
    pub common: usize,
    /// One for each label, in the order of the rows.
    pub standings: Vec<Standing>,
    /// The label that [`Standing::versus`] measures against, unless there are no rows.
    pub baseline: Option<String>,
}

/// One line of a [`Summary`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Standing {
    /// The [`label`](Row::label) of the rows that it sums up.
    pub label: String,
    /// How many instances it solved.
    pub solved: usize,
    /// How many of those solutions it proved optimal.
    pub optimal: usize,
    /// How many instances it proved unsolvable.
    pub unsolvable: usize,
    /// Its work over the best, on the instances that all solved. One weak engine leaves only the
    /// easiest of those, so prefer [`versus`](Self::versus). It is `None` if it solved nothing, or
    /// if no instance is common to all.
    pub ratios: Option<Ratios>,
    /// Its work over the baseline's, unless the two solved no instance in common.
    pub versus: Option<Versus>,
    /// How dear its solutions are, unless it found none.
    pub cost: Option<CostRatios>,
}

/// Geometric means of one engine's work over another's. Zero counts as one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ratios {
    /// The time taken.
    pub time: f64,
    /// The states expanded.
    pub expanded: f64,
    /// The peak memory.
    pub memory: f64,
}

/// One engine against the baseline, on every instance that both solved.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Versus {
    /// How many instances both solved.
    pub instances: usize,
    /// Its work over the baseline's: less than 1 is better.
    pub ratios: Ratios,
}

/// The costs of an engine's solutions, each over the least that any engine found for its instance.
/// Where that is zero, 1 is added to both.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CostRatios {
    /// The arithmetic mean.
    pub mean: f64,
    /// The greatest.
    pub worst: f64,
}

impl Summary {
    /// Sums up one comparison for each instance. The baseline is the label that solved most, or of
    /// several the one that proved most optimal, or the first.
    pub fn of<'a>(comparisons: impl IntoIterator<Item = &'a Comparison>) -> Self {
        Self::new(&Vec::from_iter(comparisons), None)
    }

    /// As [`of`](Self::of), with the label `baseline` as the baseline.
    pub fn against<'a>(
        baseline: &str,
        comparisons: impl IntoIterator<Item = &'a Comparison>,
    ) -> Self {
        Self::new(&Vec::from_iter(comparisons), Some(baseline))
    }

    fn new(comparisons: &[&Comparison], baseline: Option<&str>) -> Self {
        let mut standings = tally(comparisons.iter().flat_map(|instance| &instance.rows));
        let strongest = (standings.iter()).min_by_key(|it| Reverse((it.solved, it.optimal)));
        let baseline = baseline
            .or(strongest.map(|it| &*it.label))
            .map(str::to_owned);
        for standing in &mut standings {
            let label = &*standing.label;
            standing.cost = cost_ratios(comparisons, label);
            standing.versus = (baseline.as_ref()).and_then(|it| versus(comparisons, label, it));
        }
        Self {
            instances: comparisons.len(),
            common: rate_on_common(comparisons, &mut standings),
            standings,
            baseline,
        }
    }
}

fn tally<'a>(rows: impl Iterator<Item = &'a Row>) -> Vec<Standing> {
    let mut standings: Vec<Standing> = Vec::new();
    for row in rows {
        let known = standings.iter().position(|it| it.label == row.label);
        let index = known.unwrap_or_else(|| {
            standings.push(Standing {
                label: row.label.clone(),
                ..Standing::default()
            });
            standings.len() - 1
        });
        let standing = &mut standings[index];
        standing.solved += usize::from(row.status == Status::Solved);
        standing.optimal += usize::from(row.optimal);
        standing.unsolvable += usize::from(row.is_unsolvable());
    }
    standings
}

fn solved<'a>(instance: &'a Comparison, label: &str) -> Option<&'a Row> {
    (instance.row(label)).filter(|row| row.status == Status::Solved)
}

fn cost_ratios(comparisons: &[&Comparison], label: &str) -> Option<CostRatios> {
    let ratio = |instance: &&Comparison| match (instance.row(label)?.cost?, instance.best_cost()?) {
        (cost, 0) => Some(cost as f64 + 1.0),
        (cost, best) => Some(cost as f64 / best as f64),
    };
    let ratios = Vec::from_iter(comparisons.iter().filter_map(ratio));
    Some(CostRatios {
        worst: ratios.iter().copied().reduce(f64::max)?,
        mean: ratios.iter().sum::<f64>() / ratios.len() as f64,
    })
}

fn versus(comparisons: &[&Comparison], label: &str, baseline: &str) -> Option<Versus> {
    let pairs = comparisons.iter();
    let pairs = pairs.filter_map(|it| solved(it, label).zip(solved(it, baseline)));
    let (ours, theirs): (Vec<_>, Vec<_>) = pairs.unzip();
    (!ours.is_empty()).then(|| Versus {
        instances: ours.len(),
        ratios: Work::of(&ours).over(Work::of(&theirs)),
    })
}

/// Sets each standing's `ratios`, and returns how many instances they are taken over.
#[cfg_attr(not(feature = "cli"), inline)]
fn rate_on_common(comparisons: &[&Comparison], standings: &mut [Standing]) -> usize {
    // An engine that solved nothing would leave no instance to compare the others on.
    let solvers = Vec::from_iter(standings.iter_mut().filter(|it| it.solved > 0));
    let is_common = |instance: &&&Comparison| {
        !solvers.is_empty() && (solvers.iter()).all(|it| solved(instance, &it.label).is_some())
    };
    let common = Vec::from_iter(comparisons.iter().filter(is_common));
    let work = Vec::from_iter(solvers.iter().map(|solver| {
        Work::of(&Vec::from_iter(
            common.iter().filter_map(|it| it.row(&solver.label)),
        ))
    }));
    let best = work.iter().copied().reduce(Work::least);
    for (solver, work) in solvers.into_iter().zip(work) {
        solver.ratios = best.filter(|_| !common.is_empty()).map(|it| work.over(it));
    }
    common.len()
}

/// The mean logarithms of the time, the expansions and the memory of some rows.
#[derive(Clone, Copy)]
struct Work([f64; 3]);

impl Work {
    fn of(rows: &[&Row]) -> Self {
        let measures: [fn(&Row) -> f64; 3] = [
            |row| row.stats.elapsed.as_nanos() as f64,
            |row| row.stats.expanded as f64,
            |row| row.stats.peak_bytes as f64,
        ];
        Self(measures.map(|measure| {
            let logs = rows.iter().map(|row| measure(row).max(1.0).ln());
            logs.sum::<f64>() / rows.len() as f64
        }))
    }

    fn least(self, other: Self) -> Self {
        Self(std::array::from_fn(|it| self.0[it].min(other.0[it])))
    }

    fn over(self, other: Self) -> Ratios {
        let [time, expanded, memory] = std::array::from_fn(|it| (self.0[it] - other.0[it]).exp());
        Ratios {
            time,
            expanded,
            memory,
        }
    }
}
