//! The comparisons of several instances, boiled down: over them all, and depth by depth.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::results::{Comparison, Row, Status};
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
        let mut standings = Vec::from_iter(groups.iter().map(|rows| Standing::tally(rows)));
        let strongest = (standings.iter()).min_by_key(|it| Reverse((it.solved, it.optimal)));
        let baseline = baseline
            .or(strongest.map(|it| &*it.label))
            .map(str::to_owned);
        for standing in &mut standings {
            standing.rate_costs(comparisons);
            standing.rate_work(comparisons, baseline.as_deref().unwrap_or_default());
        }
        Self {
            instances: comparisons.len(),
            standings,
            baseline,
        }
    }
}

impl Standing {
    fn tally(rows: &[&Row]) -> Self {
        let count =
            |is_counted: fn(&Row) -> bool| rows.iter().filter(|row| is_counted(row)).count();
        Self {
            label: rows[0].label.clone(),
            solved: count(|row| row.status == Status::Solved),
            optimal: count(|row| row.optimal),
            unsolvable: count(Row::is_unsolvable),
            ..Self::default()
        }
    }

    fn rate_costs(&mut self, comparisons: &[&Comparison]) {
        let ratio = |it: &&Comparison| match (it.row(&self.label)?.cost?, it.best_cost()?) {
            (cost, 0) => Some(cost as f64 + 1.0),
            (cost, best) => Some(cost as f64 / best as f64),
        };
        let ratios = Vec::from_iter(comparisons.iter().filter_map(ratio));
        self.worst_cost = ratios.iter().copied().reduce(f64::max);
        self.mean_cost = mean(ratios.into_iter());
    }

    fn rate_work(&mut self, comparisons: &[&Comparison], baseline: &str) {
        let pairs = Vec::from_iter(comparisons.iter().filter_map(|instance| {
            let solved = |label| {
                instance
                    .row(label)
                    .filter(|row| row.status == Status::Solved)
            };
            solved(&self.label).zip(solved(baseline))
        }));
        let ratio = |measure: fn(&Row) -> f64| {
            let log = |row| measure(row).max(1.0).ln();
            mean(pairs.iter().map(|(ours, theirs)| log(ours) - log(theirs))).map(f64::exp)
        };
        self.both = pairs.len();
        self.time = ratio(|row| row.stats.elapsed.as_nanos() as f64);
        self.expanded = ratio(|row| row.stats.expanded as f64);
        self.memory = ratio(|row| row.stats.peak_bytes as f64);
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
        let mut depths: BTreeMap<Cost, Vec<&Comparison>> = BTreeMap::new();
        for (depth, comparison) in instances {
            depths.entry(depth).or_default().push(comparison);
        }
        let mut table = Vec::new();
        for (depth, comparisons) in depths {
            let groups = by_label(comparisons.into_iter());
            table.extend(groups.iter().map(|rows| Self::of(depth, rows)));
        }
        table
    }

    fn of(depth: Cost, rows: &[&Row]) -> Self {
        let solved = || rows.iter().filter(|row| row.status == Status::Solved);
        let stats = || solved().map(|row| row.stats);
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
            branching: mean(
                stats().filter_map(|it| effective_branching_factor(depth, it.generated)),
            ),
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
