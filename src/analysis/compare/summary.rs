//! The comparisons of several instances, boiled down: over them all, and depth by depth.

use std::cmp::Reverse;

use super::results::{Comparison, Row};
use crate::puzzle::Cost;
use crate::run::HeuristicChoice;

/// How each engine and heuristic did over several instances.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// How many instances there were.
    pub instances: usize,
    /// One for each label, in the order of the rows.
    pub standings: Vec<Standing>,
    /// The label that the others are measured against, unless there are no rows.
    pub baseline: Option<String>,
}

/// One line of a [`Summary`].
///
/// Its costs are each divided by the least that any engine found for the instance, with 1 added to
/// both where that is zero. Its work is divided by the baseline's, so less than 1 is better. Those
/// are geometric means over the instances that both solved, in which zero counts as one.
#[derive(Clone, Debug)]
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
    /// The arithmetic mean of its relative costs, unless it found no solution.
    pub mean_cost: Option<f64>,
    /// The greatest of them.
    pub worst_cost: Option<f64>,
    /// How many instances both it and the baseline solved.
    pub both: usize,
    /// Its relative time, unless there are none of those.
    pub time: Option<f64>,
    /// Its relative number of expansions.
    pub expanded: Option<f64>,
    /// Its relative peak memory.
    pub memory: Option<f64>,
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
        let groups = by_label(comparisons.iter().copied());
        let strongest = groups.iter().min_by_key(|rows| {
            Reverse((count(rows, Row::is_solved), count(rows, |row| row.optimal)))
        });
        let baseline = baseline.or(strongest.map(|rows| &*rows[0].label));
        let standing =
            |rows: &Vec<_>| Standing::of(rows, comparisons, baseline.unwrap_or_default());
        Self {
            instances: comparisons.len(),
            standings: groups.iter().map(standing).collect(),
            baseline: baseline.map(str::to_owned),
        }
    }
}

impl Standing {
    fn of(rows: &[&Row], comparisons: &[&Comparison], baseline: &str) -> Self {
        let label = &*rows[0].label;
        let relative_cost = |it: &&Comparison| match (it.row(label)?.cost?, it.best_cost()?) {
            (cost, 0) => Some(cost as f64 + 1.0),
            (cost, best) => Some(cost as f64 / best as f64),
        };
        let costs = || comparisons.iter().filter_map(relative_cost);
        let pairs = comparisons.iter();
        let pairs = pairs.filter_map(|it| it.row(label).zip(it.row(baseline)));
        let pairs = pairs.filter(|(ours, theirs)| ours.is_solved() && theirs.is_solved());
        let ratio = |measure: fn(&Row) -> f64| {
            let log = |row| measure(row).max(1.0).ln();
            mean(pairs.clone().map(|(ours, theirs)| log(ours) - log(theirs))).map(f64::exp)
        };
        Self {
            label: label.to_owned(),
            solved: count(rows, Row::is_solved),
            optimal: count(rows, |row| row.optimal),
            unsolvable: count(rows, Row::is_unsolvable),
            mean_cost: mean(costs()),
            worst_cost: costs().reduce(f64::max),
            both: pairs.clone().count(),
            time: ratio(|row| row.stats.elapsed.as_nanos() as f64),
            expanded: ratio(|row| row.stats.expanded as f64),
            memory: ratio(|row| row.stats.peak_bytes as f64),
        }
    }
}

/// How one engine did with one heuristic, on the instances of one least cost.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DepthRow {
    /// The least cost of the instances.
    pub depth: Cost,
    /// The [`label`](Row::label) of the rows that it sums up.
    pub label: String,
    /// The engine that ran, or `auto` if that chose different ones.
    pub engine: String,
    /// The heuristic that ran, or [`HeuristicChoice::Auto`] if that chose different ones.
    pub heuristic: HeuristicChoice,
    /// How many instances have this depth.
    pub instances: usize,
    /// How many of them it solved.
    pub solved: usize,
    /// The arithmetic mean of its expansions on those that it solved, if there are any.
    pub mean_expanded: Option<f64>,
    /// The mean of the states that it generated on them.
    pub mean_generated: Option<f64>,
    /// The mean of the time that it took on them.
    pub mean_seconds: Option<f64>,
    /// The mean of their effective branching factors, which depth 0 does not have. Each is the b
    /// for which 1 + b + … + b^depth = generated + 1.
    pub branching: Option<f64>,
}

impl DepthRow {
    /// A row for each depth and label, shallowest first. Each comparison comes with the least cost
    /// of its instance, such as [`Comparison::least_cost`] gives.
    pub fn tabulate<'a>(instances: impl IntoIterator<Item = (Cost, &'a Comparison)>) -> Vec<Self> {
        let mut instances = Vec::from_iter(instances);
        instances.sort_by_key(|&(depth, _)| depth);
        let mut table = Vec::new();
        for alike in instances.chunk_by(|a, b| a.0 == b.0) {
            let groups = by_label(alike.iter().map(|&(_, comparison)| comparison));
            table.extend(groups.iter().map(|rows| Self::of(alike[0].0, rows)));
        }
        table
    }

    fn of(depth: Cost, rows: &[&Row]) -> Self {
        let solved = || rows.iter().filter(|row| row.is_solved());
        let stats = || solved().map(|row| row.stats);
        let factors = stats().filter_map(|it| effective_branching_factor(depth, it.generated));
        let first = rows[0];
        Self {
            depth,
            label: first.label.clone(),
            engine: match rows.iter().all(|row| row.engine == first.engine) {
                true => first.engine.clone(),
                false => "auto".to_owned(),
            },
            heuristic: match rows.iter().all(|row| row.heuristic == first.heuristic) {
                true => first.heuristic,
                false => HeuristicChoice::Auto,
            },
            instances: rows.len(),
            solved: solved().count(),
            mean_expanded: mean(stats().map(|it| it.expanded as f64)),
            mean_generated: mean(stats().map(|it| it.generated as f64)),
            mean_seconds: mean(stats().map(|it| it.elapsed.as_secs_f64())),
            branching: mean(factors),
        }
    }
}

/// The rows of each label, in the order in which the labels first appear.
fn by_label<'a>(comparisons: impl Iterator<Item = &'a Comparison>) -> Vec<Vec<&'a Row>> {
    let mut groups: Vec<Vec<&Row>> = Vec::new();
    for row in comparisons.flat_map(|comparison| &comparison.rows) {
        match groups.iter_mut().find(|rows| rows[0].label == row.label) {
            Some(rows) => rows.push(row),
            None => groups.push(vec![row]),
        }
    }
    groups
}

fn count(rows: &[&Row], is_counted: fn(&Row) -> bool) -> usize {
    rows.iter().filter(|row| is_counted(row)).count()
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0_u32), |(sum, count), it| (sum + it, count + 1));
    (count > 0).then(|| sum / f64::from(count))
}

/// The number of children that each node of a tree would need, for the tree to hold as many nodes
/// as a search generated.
fn effective_branching_factor(depth: Cost, generated: u64) -> Option<f64> {
    let (levels, generated) = ((depth > 0).then_some(depth as f64)?, generated as f64);
    let below_root = |b: f64| match b - 1.0 {
        0.0 => levels,
        excess => b * (levels * excess.ln_1p()).exp_m1() / excess,
    };
    let (mut low, mut high) = (0.0, generated);
    for _ in 0..128 {
        let middle = f64::midpoint(low, high);
        if below_root(middle) < generated {
            low = middle;
        } else {
            high = middle;
        }
    }
    Some(high)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_effective_branching_factor_solves_its_equation() {
        for (depth, generated) in [(1, 7), (5, 52), (24, 24), (40, 3), (100_000, 1 << 40)] {
            let b = effective_branching_factor(depth, generated).unwrap();
            let nodes: f64 = (1..=depth).map(|level| b.powf(level as f64)).sum();
            assert!(
                (nodes / generated as f64 - 1.0).abs() < 1e-6,
                "{depth}: {b}"
            );
        }
        assert_eq!(effective_branching_factor(5, 0), Some(0.0));
        assert_eq!(effective_branching_factor(0, 0), None);
    }
}
