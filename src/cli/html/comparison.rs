//! The page of a comparison: its terms, then what holds over all the instances, then the details.

use askama::Template;

use super::charts::{self, Plot};
use super::page::page_title;
use crate::analysis::compare::{Comparison, DepthRow, Row, Status, Summary};
use crate::cli::output::{Heading, units};
use crate::cli::records::compare::{self, Measure};

/// Up to this many instances get a table each. More get a line each.
const MOST_TABLES: usize = 20;

/// Past this many lines, CSV serves better than a page.
const MOST_LINES: usize = 1000;

#[derive(Template)]
#[template(path = "compare.html")]
pub struct ComparisonPage<'a> {
    pub command: &'a str,
    /// The limits, the machine and the version, each after its name.
    pub terms: &'a [(&'static str, String)],
    pub instances: &'a [(Heading, Comparison)],
    pub summary: &'a Summary,
    /// Empty unless the instances were grouped by depth.
    pub depths: &'a [DepthRow],
}

impl ComparisonPage<'_> {
    fn title(&self) -> String {
        page_title(&self.instances[0].0, self.instances.len())
    }

    fn labels(&self) -> Vec<&str> {
        compare::labels(self.summary)
    }

    fn baseline(&self) -> &str {
        self.summary.baseline.as_deref().unwrap_or_default()
    }

    /// The run of `label` on each instance, unless it could not run.
    fn runs(&self, label: &str) -> impl Iterator<Item = Option<&Row>> {
        let ran = |row: &&Row| !matches!(row.status, Status::Unsupported(_));
        (self.instances.iter()).map(move |(_, comparison)| comparison.row(label).filter(ran))
    }

    fn charts(&self) -> Vec<Plot> {
        let (labels, baseline) = (self.labels(), self.baseline());
        let series = |&label| (label, self.runs(label).flatten().collect());
        let all = Vec::from_iter(labels.iter().map(series));
        let mut plots = Vec::new();
        if self.instances.len() > 1 {
            plots.push(charts::solved_by_time(&all, self.instances.len()));
            for label in labels.iter().filter(|&&label| label != baseline) {
                let pairs = self.runs(baseline).zip(self.runs(label));
                let pairs = Vec::from_iter(pairs.filter_map(|(x, y)| x.zip(y)));
                plots.extend((!pairs.is_empty()).then(|| charts::against(baseline, label, &pairs)));
            }
        }
        plots.extend(charts::spreads(&all));
        plots
    }

    fn depth_chart(&self, measure: &Measure) -> Plot {
        let point = |row: &DepthRow| Some((row.depth as f64, (measure.mean)(row)?));
        let series = |label| {
            // A mean over only the easier instances would bend the line the wrong way.
            let is_drawn = |row: &&DepthRow| row.label == label && row.solved == row.instances;
            let points = self.depths.iter().filter(is_drawn).filter_map(point);
            (label, points.collect())
        };
        let all = Vec::from_iter(self.labels().into_iter().map(series));
        charts::means_by_depth(measure.title, measure.unit, &all)
    }
}
