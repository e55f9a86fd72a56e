//! Charts as inline SVG.

use super::plot::{Axis, Pen, Plot, Point, Unit};

const HEIGHT: i32 = 240;

/// With more depths than this, a bar stands for the fullest of several.
const MOST_BARS: usize = 200;

/// One engine's figures. Every chart is given all the engines, so that each keeps its pen.
pub(super) struct Series<'a, T> {
    pub label: &'a str,
    pub values: Vec<T>,
}

/// A figure from one run.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub value: f64,
    pub is_solved: bool,
    pub is_stopped: bool,
}

/// A row for each engine, with a mark for each of its runs.
pub(super) fn spread(title: &str, unit: Unit, all: &[Series<'_, Sample>]) -> String {
    let all = Vec::from_iter(with_pens(all));
    let values = all.iter().flat_map(|(_, it)| &it.values).map(|it| it.value);
    let labels = Vec::from_iter(all.iter().map(|(_, series)| series.label));
    let (x, y) = (Axis::logarithmic(title, unit, values), Axis::rows(&labels));
    let mut plot = Plot::new(title, x, y, 24 * all.len().max(1) as i32);
    for (row, (pen, series)) in (0..).map(f64::from).zip(all) {
        let runs = series.values.iter();
        plot.runs(pen, runs.map(|it| ((it.value, row), it.is_stopped)));
    }
    plot.finish()
}

/// For each series of times, how many instances it solves if each gets a given time.
pub(super) fn solved_by_time(all: &[Series<'_, Sample>], instances: usize) -> String {
    let times = all.iter().flat_map(|it| &it.values).map(|it| it.value);
    let x = Axis::logarithmic("Time for each instance", Unit::Microseconds, times);
    let most = instances as f64 * 1.04;
    let y = Axis::linear("Instances solved", Unit::Number, [0.0, most], 1.0);
    let (first, last) = (x.low, x.high);
    let mut plot = Plot::new("Instances solved against time", x, y, HEIGHT);
    for (pen, series) in with_pens(all) {
        let solved = series.values.iter().filter(|sample| sample.is_solved);
        let mut times = Vec::from_iter(solved.map(|sample| sample.value));
        times.sort_by(f64::total_cmp);
        let corners = Vec::from_iter(times.into_iter().zip((1..).map(f64::from)));
        let mut line = vec![(first, 0.0)];
        line.extend(corners.iter().flat_map(|&(x, y)| [(x, y - 1.0), (x, y)]));
        line.push((last, corners.len() as f64));
        let marked = corners.iter().rev().step_by(instances.div_ceil(6).max(1));
        plot.series(pen, series.label, &line, &Vec::from_iter(marked.copied()));
    }
    plot.finish()
}

/// A mark for each instance, at the baseline's time and another engine's.
pub(super) fn against(baseline: &str, other: &str, times: &[(Sample, Sample)]) -> String {
    let [x, y] = [baseline, other].map(|label| {
        let both = times.iter().flat_map(|(x, y)| [x.value, y.value]);
        Axis::logarithmic(&format!("Time of {label}"), Unit::Microseconds, both)
    });
    let mut plot = Plot::new(&format!("{other} against {baseline}"), x, y, HEIGHT + 40);
    plot.diagonal();
    let run = |(x, y): &(Sample, Sample)| ((x.value, y.value), x.is_stopped || y.is_stopped);
    plot.runs(Pen(0), times.iter().map(run));
    plot.finish()
}

/// A line for each engine through its mean at each depth. Plain numbers get a linear scale.
pub(super) fn means_by_depth(title: &str, unit: Unit, all: &[Series<'_, Point>]) -> String {
    let points = || all.iter().flat_map(|series| &series.values);
    let deepest = points().map(|point| point.0).fold(0.0, f64::max);
    let shallowest = points().map(|point| point.0).fold(deepest, f64::min);
    let margin = ((deepest - shallowest) / 30.0).max(0.5);
    let depths = [shallowest - margin, deepest + margin];
    let x = Axis::linear("Depth (least cost)", Unit::Number, depths, 1.0);
    let means = || points().map(|point| point.1);
    let y = match unit {
        Unit::Number => {
            let range = [
                means().fold(1.0, f64::min),
                means().fold(1.0, f64::max) * 1.05,
            ];
            Axis::linear(title, unit, range, 0.01)
        }
        _ => Axis::logarithmic(title, unit, means()),
    };
    let mut plot = Plot::new(&format!("{title} by depth"), x, y, HEIGHT);
    for (pen, series) in with_pens(all) {
        plot.series(pen, series.label, &series.values, &series.values);
    }
    plot.finish()
}

/// A bar for each depth, on a linear or a logarithmic scale.
pub(super) fn states_by_depth(depths: &[u64], is_logarithmic: bool) -> String {
    let depths_a_bar = depths.len().div_ceil(MOST_BARS).max(1);
    let fullest = |counts: &[u64]| counts.iter().max().map_or(1.0, |&most| most as f64);
    let (step, most) = (depths_a_bar as f64, fullest(depths));
    let range = [-step, depths.len() as f64 - 1.0 + step];
    let x = Axis::linear("Depth (moves)", Unit::Number, range, 1.0);
    let mut y = Axis::linear("States", Unit::States, [0.0, most * 1.05], 1.0);
    if is_logarithmic {
        y = Axis::logarithmic("States", Unit::States, [1.0, most]);
        // A single state still gets a bar.
        y.low = 0.5;
    }
    let (floor, half) = (y.low, step * if depths.len() > 60 { 0.5 } else { 0.4 });
    let name = format!("{} by depth", y.title);
    let mut plot = Plot::new(&name, x, y, HEIGHT);
    for (bar, counts) in (0..).map(f64::from).zip(depths.chunks(depths_a_bar)) {
        let middle = bar * step;
        plot.bar(
            Pen(0),
            (middle - half, floor),
            (middle + half, fullest(counts)),
        );
    }
    plot.finish()
}

fn with_pens<'s, T>(all: &'s [Series<'s, T>]) -> impl Iterator<Item = (Pen, &'s Series<'s, T>)> {
    let all = (0..).map(Pen).zip(all);
    all.filter(|(_, series)| !series.values.is_empty())
}
