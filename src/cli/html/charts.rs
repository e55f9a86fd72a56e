//! Charts, as inline SVG that needs no style sheet.
//!
//! Points are rounded to pixels and each pixel is written once, which keeps a chart of thousands
//! of instances small.

use std::collections::BTreeSet;

use askama::Template;

use super::figures::render;
use crate::cli::output::units;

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

const WIDTH: i32 = 500;
const TOP: i32 = 10;
const RIGHT: i32 = WIDTH - 24;

/// The room under the plot for the ticks and the title of the axis.
const FOOT: i32 = 46;

/// About how wide a letter is.
const LETTER: i32 = 7;
const LEGEND_LINE: i32 = 18;

/// A line with this many points or fewer has a marker on each.
const MOST_MARKERS: usize = 40;

pub type Point = (f64, f64);

#[derive(Template)]
#[template(path = "chart.html")]
struct Plot {
    name: String,
    x: Axis,
    y: Axis,
    left: i32,
    bottom: i32,
    /// The left, top, width and height of each.
    bars: Vec<([i32; 4], Pen)>,
    paths: Vec<Path>,
    /// Each name, with where its line begins.
    legend: Vec<(i32, i32, String)>,
}

struct Path {
    data: String,
    stroke: &'static str,
    fill: &'static str,
    width: f64,
    dashes: &'static str,
    opacity: f64,
}

impl Path {
    fn new(pen: Pen, data: String) -> Self {
        Self {
            data,
            stroke: pen.colour(),
            fill: "none",
            width: 2.0,
            dashes: "none",
            opacity: 1.0,
        }
    }
}

impl Plot {
    /// `height` is that of the room between the axes.
    fn new(name: &str, x: Axis, y: Axis, height: i32) -> Self {
        let longest = y.ticks.iter().map(|(_, it)| it.chars().count()).max();
        let title = if y.title.is_empty() { 0 } else { 22 };
        Self {
            name: name.to_owned(),
            left: (title + longest.unwrap_or(0) as i32 * LETTER + 12).min(WIDTH / 2),
            bottom: TOP + height,
            x,
            y,
            bars: Vec::new(),
            paths: Vec::new(),
            legend: Vec::new(),
        }
    }

    fn bar(&mut self, pen: Pen, corner: Point, opposite: Point) {
        let ((x1, y1), (x2, y2)) = (self.pixel(corner), self.pixel(opposite));
        let (width, height) = ((x1 - x2).abs().max(1), (y1 - y2).abs());
        self.bars
            .push(([x1.min(x2), y1.min(y2), width, height], pen));
    }

    /// A line through `points`, with its entry in the legend.
    fn series(&mut self, pen: Pen, name: &str, points: &[Point], marked: &[Point]) {
        let mut pixels = Vec::from_iter(points.iter().map(|&point| self.pixel(point)));
        pixels.dedup();
        let marked = marked
            .iter()
            .step_by(marked.len().div_ceil(MOST_MARKERS).max(1));
        let mut marked = Vec::from_iter(marked.map(|&point| self.pixel(point)));
        let (x, y) = self.add_to_legend(name);
        marked.push((x + 16, y));
        let line = (pixels
            .iter()
            .zip(["M"].into_iter().chain(std::iter::repeat("L"))))
        .map(|((x, y), command)| format!("{command}{x} {y}"));
        self.paths.push(Path {
            dashes: pen.dashes(),
            ..Path::new(pen, format!("{}M{x} {y}h32", String::from_iter(line)))
        });
        self.paths.push(Path {
            fill: pen.colour(),
            width: 1.5,
            ..Path::new(pen, stamp(marked, pen.marker()))
        });
    }

    /// A dot for each run that finished, and a cross for each that stopped.
    fn runs(&mut self, pen: Pen, runs: impl IntoIterator<Item = (Point, bool)>) {
        let runs = runs.into_iter();
        let runs = Vec::from_iter(runs.map(|(point, is_stopped)| (self.pixel(point), is_stopped)));
        let pixels = |kind| runs.iter().filter(move |it| it.1 == kind).map(|it| it.0);
        self.paths.push(Path {
            width: if runs.len() > 100 { 3.5 } else { 7.0 },
            opacity: 0.85,
            ..Path::new(pen, stamp(pixels(false), "h0"))
        });
        self.paths.push(Path {
            width: 1.2,
            ..Path::new(Pen(2), stamp(pixels(true), "m-3-3l6 6m0-6l-6 6"))
        });
    }

    /// The line on which both axes read the same.
    fn diagonal(&mut self) {
        let data = format!("M{} {}L{RIGHT} {TOP}", self.left, self.bottom);
        self.paths.push(Path {
            width: 1.0,
            opacity: 0.5,
            ..Path::new(Pen(2), data)
        });
    }

    fn finish(&self) -> String {
        render(self)
    }

    fn add_to_legend(&mut self, name: &str) -> (i32, i32) {
        let width = |name: &str| 54 + name.chars().count() as i32 * LETTER;
        let (x, y) = match self.legend.last() {
            None => (8, self.bottom + FOOT + LEGEND_LINE / 2),
            Some((x, y, last)) if x + width(last) + width(name) <= WIDTH => (x + width(last), *y),
            Some((_, y, _)) => (8, y + LEGEND_LINE),
        };
        self.legend.push((x, y, name.to_owned()));
        (x, y)
    }

    fn height(&self) -> i32 {
        let last = self.legend.last();
        last.map_or(self.bottom + FOOT, |(_, y, _)| y + LEGEND_LINE * 2 / 3)
    }

    fn column(&self, x: &f64) -> i32 {
        self.left + (self.x.fraction(*x) * f64::from(RIGHT - self.left)).round() as i32
    }

    fn row(&self, y: &f64) -> i32 {
        self.bottom - (self.y.fraction(*y) * f64::from(self.bottom - TOP)).round() as i32
    }

    fn pixel(&self, (x, y): Point) -> (i32, i32) {
        (self.column(&x), self.row(&y))
    }
}

/// Path data that draws `shape` at each of `pixels`.
fn stamp(pixels: impl IntoIterator<Item = (i32, i32)>, shape: &str) -> String {
    let distinct = BTreeSet::from_iter(pixels).into_iter();
    distinct.map(|(x, y)| format!("M{x} {y}{shape}")).collect()
}

const MOST_TICKS: f64 = 7.0;

/// What an axis measures, which says how its ticks are written.
#[derive(Clone, Copy)]
pub enum Unit {
    /// Written in full.
    Number,
    /// Written with `k`, `M` and so on.
    States,
    Microseconds,
    Bytes,
}

impl Unit {
    fn name(self, value: f64) -> String {
        let suffixes: &[_] = match self {
            Self::Number if value >= 1000.0 => return units::count(value as u64),
            Self::Number => &[""],
            Self::States => &["", "k", "M", "G", "T"],
            Self::Microseconds => &[" µs", " ms", " s"],
            Self::Bytes => &[" B", " kB", " MB", " GB", " TB"],
        };
        let thousands = ((value.log10() + 1e-9) as usize / 3).min(suffixes.len() - 1);
        // A tick is a round number, and this removes what floating point adds to it.
        let scaled = (value / 1e3f64.powi(thousands as i32) * 100.0).round() / 100.0;
        format!("{scaled}{}", suffixes[thousands])
    }
}

#[derive(Clone)]
struct Axis {
    title: String,
    /// Each value that is marked, with its name.
    ticks: Vec<(f64, String)>,
    low: f64,
    high: f64,
    is_logarithmic: bool,
}

impl Axis {
    /// An axis from `low` to `high`, with ticks at least `finest` apart.
    fn linear(title: &str, unit: Unit, [low, high]: [f64; 2], finest: f64) -> Self {
        let high = high.max(low + finest);
        let step = round_step((high - low) / MOST_TICKS).max(finest);
        let multiples = (low / step).ceil() as u64..=(high / step + 1e-9) as u64;
        let ticks = multiples.map(|multiple| multiple as f64 * step);
        Self {
            title: title.to_owned(),
            ticks: ticks.map(|tick| (tick, unit.name(tick))).collect(),
            low,
            high,
            is_logarithmic: false,
        }
    }

    /// The whole powers of ten that hold `values`. Anything below 1 is drawn as 1.
    fn logarithmic(title: &str, unit: Unit, values: impl IntoIterator<Item = f64>) -> Self {
        let powers = Vec::from_iter(values.into_iter().map(|value| value.max(1.0).log10()));
        let least = powers.iter().copied().reduce(f64::min).unwrap_or(0.0);
        let most = powers.iter().copied().fold(0.0, f64::max);
        let (first, last) = ((least - 0.05).max(0.0) as i32, most as i32 + 1);
        let step = round_step(f64::from(last - first) / MOST_TICKS).max(1.0) as usize;
        let ticks = (first..=last).step_by(step).map(|power| 10f64.powi(power));
        Self {
            title: format!("{title}, log scale"),
            ticks: ticks.map(|tick| (tick, unit.name(tick))).collect(),
            low: 10f64.powi(first),
            high: 10f64.powi(last),
            is_logarithmic: true,
        }
    }

    /// A row for each name, from the top down. The rows lie at 0, 1, 2…
    fn rows(names: &[&str]) -> Self {
        let owned = names.iter().map(|&name| name.to_owned());
        Self {
            title: String::new(),
            ticks: (0..).map(f64::from).zip(owned).collect(),
            low: names.len().max(1) as f64 - 0.5,
            high: -0.5,
            is_logarithmic: false,
        }
    }

    /// How far along the axis `value` lies, from 0 to 1.
    fn fraction(&self, value: f64) -> f64 {
        let scale = |value: f64| match self.is_logarithmic {
            true => value.max(self.low).log10(),
            false => value,
        };
        (scale(value) - scale(self.low)) / (scale(self.high) - scale(self.low))
    }
}

/// The least of …0.5, 1, 2, 5, 10… that is at least `least`.
fn round_step(least: f64) -> f64 {
    let power = 10f64.powf(least.log10().floor());
    let mut steps = [1.0, 2.0, 5.0].map(|digit| digit * power).into_iter();
    steps.find(|&step| step >= least).unwrap_or(10.0 * power)
}

/// Their lightnesses, from 0 for black to 100 for white, are 44, 76, 9, 65, 27 and 55.
const COLOURS: [&str; 6] = [
    "#1f68c4", "#f0b02e", "#15191f", "#35b285", "#5b2a86", "#e0561f",
];

const DASHES: [&str; 5] = ["none", "8 4", "2 4", "11 4 2 4", "4 4"];

/// Outlines around the current point: a circle, a square, triangles, a diamond, and two crosses.
const MARKERS: [&str; 7] = [
    "m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0",
    "m-3-3h6v6h-6z",
    "m0-4.5l4 7.5h-8z",
    "m0-4.5l4.5 4.5-4.5 4.5-4.5-4.5z",
    "m0 4.5l4-7.5h-8z",
    "m-4-4l8 8m0-8l-8 8",
    "m-5 0h10m-5-5v10",
];

/// The pen of the series of this number. No two of the first 210 are the same.
#[derive(Clone, Copy)]
struct Pen(usize);

impl Pen {
    fn colour(self) -> &'static str {
        COLOURS[self.0 % COLOURS.len()]
    }

    fn dashes(self) -> &'static str {
        DASHES[self.0 % DASHES.len()]
    }

    fn marker(self) -> &'static str {
        MARKERS[self.0 % MARKERS.len()]
    }
}
