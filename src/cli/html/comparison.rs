//! The page of a comparison: its terms, then what holds over all the instances, then the details.

use askama::Template;

use super::charts::{self, Sample, Series, Unit};
use super::figures::{self, page_title, render};
use crate::analysis::compare::{Comparison, DepthRow, Row, Status, Summary};
use crate::cli::output::Heading;
use crate::cli::records::compare::{self, Measure, Quantity};

/// Up to this many instances get a table each. More get a line each.
const MOST_TABLES: usize = 20;

/// Past this many lines, CSV serves better than a page.
const MOST_LINES: usize = 1000;

/// One instance's comparison.
pub struct Compared {
    pub heading: Heading,
    pub comparison: Comparison,
}

#[derive(Template)]
#[template(path = "compare.html")]
pub struct ComparisonPage<'a> {
    pub command: &'a str,
    /// The limits, the machine and the version, each after its name.
    pub terms: &'a [(&'static str, String)],
    pub instances: &'a [Compared],
    pub summary: &'a Summary,
    /// Empty unless the instances were grouped by depth.
    pub depths: &'a [DepthRow],
}

/// A chart, after its caption.
type Figure = (String, String);

impl ComparisonPage<'_> {
    pub fn markup(&self) -> String {
        render(self)
    }

    fn title(&self) -> String {
        let first = self.instances.first().map(|first| &first.heading);
        page_title(first, self.instances.len())
    }

    fn labels(&self) -> Vec<&str> {
        Vec::from_iter(self.summary.standings.iter().map(|it| &*it.label))
    }

    fn baseline(&self) -> &str {
        self.summary.baseline.as_deref().unwrap_or_default()
    }

    fn series<T>(&self, values: impl Fn(&str) -> Vec<T>) -> Vec<Series<'_, T>> {
        let series = |label| Series {
            label,
            values: values(label),
        };
        self.labels().into_iter().map(series).collect()
    }

    fn samples(&self, measure: fn(&Row) -> f64) -> Vec<Series<'_, Sample>> {
        self.series(|label| {
            let instances = self.instances.iter();
            Vec::from_iter(instances.filter_map(|it| sample(it, label, measure)))
        })
    }

    fn solved_by_time(&self) -> String {
        charts::solved_by_time(&self.samples(microseconds), self.instances.len())
    }

    fn against_baseline(&self) -> Vec<Figure> {
        let baseline = self.baseline();
        let figure = |label: &str| {
            let pair = |it| sample(it, baseline, microseconds).zip(sample(it, label, microseconds));
            let times = Vec::from_iter(self.instances.iter().filter_map(pair));
            (label != baseline && !times.is_empty()).then(|| {
                let chart = charts::against(baseline, label, &times);
                (format!("{label} against {baseline}"), chart)
            })
        };
        self.labels().into_iter().filter_map(figure).collect()
    }

    fn spreads(&self) -> [Figure; 3] {
        let figure = |title: &str, unit, measure| {
            let chart = charts::spread(title, unit, &self.samples(measure));
            (title.to_owned(), chart)
        };
        [
            figure("Time", Unit::Microseconds, microseconds as fn(&Row) -> f64),
            figure("States expanded", Unit::States, |it| {
                it.stats.expanded as f64
            }),
            figure("Peak memory", Unit::Bytes, |it| it.stats.peak_bytes as f64),
        ]
    }

    fn depth_chart(&self, measure: &Measure) -> String {
        let (unit, scale) = match measure.quantity {
            Quantity::States => (Unit::States, 1.0),
            Quantity::Factor => (Unit::Number, 1.0),
            Quantity::Seconds => (Unit::Microseconds, 1e6),
        };
        // A mean over only the easier instances would bend the line the wrong way.
        let point = |row: &DepthRow| Some((row.depth as f64, measure.of(row)? * scale));
        let series = self.series(|label| {
            let rows = self.depths.iter().filter(|row| row.label == label);
            Vec::from_iter(
                rows.filter(|row| row.solved == row.instances)
                    .filter_map(point),
            )
        });
        charts::means_by_depth(measure.title, unit, &series)
    }
}

fn tally(instances: &usize) -> String {
    figures::count(&(*instances as u64))
}

fn microseconds(row: &Row) -> f64 {
    row.stats.elapsed.as_secs_f64() * 1e6
}

/// A figure from the run of `label`, unless it could not run.
fn sample(instance: &Compared, label: &str, measure: fn(&Row) -> f64) -> Option<Sample> {
    let row = instance.comparison.row(label)?;
    (!matches!(row.status, Status::Unsupported(_))).then(|| Sample {
        value: measure(row),
        is_solved: row.status == Status::Solved,
        is_stopped: matches!(row.status, Status::Stopped(_)),
    })
}
