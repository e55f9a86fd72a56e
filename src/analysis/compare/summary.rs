//! The comparisons of several instances, boiled down.

use super::{Comparison, Row, Status};

/// How each engine and heuristic did over several instances.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// How many instances there were.
    pub instances: usize,
    /// How many were solved by all who solved any. The ratios are taken over these.
    pub common: usize,
    /// One for each label, in the order of the rows.
    pub standings: Vec<Standing>,
}

/// One line of a [`Summary`].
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
    /// `None` if it solved nothing, or if no instance is common to all.
    pub ratios: Option<Ratios>,
}

/// Geometric means over the common instances, each divided by the best such mean: the best has 1.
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

impl Summary {
    /// Sums up one comparison for each instance.
    pub fn of<'a>(comparisons: impl IntoIterator<Item = &'a Comparison>) -> Self {
        let comparisons: Vec<_> = comparisons.into_iter().collect();
        let mut standings = tally(comparisons.iter().flat_map(|instance| &instance.rows));
        // An engine that solved nothing would leave no instance to compare the others on.
        let mut solvers: Vec<_> = standings.iter_mut().filter(|it| it.solved > 0).collect();
        let common: Vec<Vec<&Row>> = (comparisons.iter())
            .filter_map(|instance| {
                let solved = || (instance.rows.iter()).filter(|row| row.status == Status::Solved);
                let row_of = |label: &str| solved().find(|row| row.label == label);
                solvers.iter().map(|solver| row_of(&solver.label)).collect()
            })
            .filter(|rows: &Vec<_>| !rows.is_empty())
            .collect();

        if !common.is_empty() {
            let time = ratios(&common, |row| row.stats.elapsed.as_nanos() as f64);
            let expanded = ratios(&common, |row| row.stats.expanded as f64);
            let memory = ratios(&common, |row| row.stats.peak_bytes as f64);
            for (index, solver) in solvers.iter_mut().enumerate() {
                solver.ratios = Some(Ratios {
                    time: time[index],
                    expanded: expanded[index],
                    memory: memory[index],
                });
            }
        }
        Self {
            instances: comparisons.len(),
            common: common.len(),
            standings,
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
                solved: 0,
                optimal: 0,
                unsolvable: 0,
                ratios: None,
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

/// For each column of `table`, its geometric mean over the least such mean. Zero counts as one.
fn ratios(table: &[Vec<&Row>], measure: fn(&Row) -> f64) -> Vec<f64> {
    let mean_log = |column: usize| {
        let logs = table.iter().map(|rows| measure(rows[column]).max(1.0).ln());
        logs.sum::<f64>() / table.len() as f64
    };
    let means: Vec<f64> = (0..table[0].len()).map(mean_log).collect();
    let best = means.iter().copied().fold(f64::INFINITY, f64::min);
    means.iter().map(|mean| (mean - best).exp()).collect()
}
