//! Charts, as inline SVG that needs no style sheet.
//!
//! Points are rounded to pixels and each pixel is written once, which keeps a chart of thousands
//! of instances small.

use std::collections::BTreeSet;

use askama::Template;

use crate::analysis::compare::{Row, Status};
use crate::cli::output::units::Unit;

const HEIGHT: i32 = 240;

/// With more depths than this, a bar stands for the fullest of several.
const MOST_BARS: usize = 200;

/// An engine's label and figures. Every chart is given all the engines, so that each keeps its pen.
type Series<'a, T> = (&'a str, Vec<T>);

fn microseconds(run: &Row) -> f64 {
    run.stats.elapsed.as_secs_f64() * 1e6
}

fn is_stopped(run: &Row) -> bool {
    run.stop_reason().is_some()
}

/// For the time, the expansions and the memory: a row for each engine, with a mark for each run.
pub fn spreads(all: &[Series<'_, &Row>]) -> [Plot; 3] {
    let labels = Vec::from_iter(with_pens(all).map(|(_, label, _)| label));
    let spread = |title: &str, unit, measure: fn(&Row) -> f64| {
        let values = all.iter().flat_map(|(_, runs)| runs).map(|it| measure(it));
        let (x, y) = (Axis::logarithmic(title, unit, values), Axis::rows(&labels));
        let mut plot = Plot::new(title, x, y, 24 * labels.len().max(1) as i32);
        for (row, (pen, _, runs)) in (0..).map(f64::from).zip(with_pens(all)) {
            let marks = runs.iter().map(|it| ((measure(it), row), is_stopped(it)));
            plot.runs(pen, marks);
        }
        plot
    };
    [
        spread("Time", Unit::Microseconds, microseconds),
        spread("States expanded", Unit::States, |it| it.stats.expanded as _),
        spread("Peak memory", Unit::Bytes, |it| it.stats.peak_bytes as _),
    ]
}

/// For each engine, how many instances it solves if each gets a given time.
pub fn solved_by_time(all: &[Series<'_, &Row>], instances: usize) -> Plot {
    let times = all.iter().flat_map(|it| &it.1).map(|it| microseconds(it));
    let x = Axis::logarithmic("Time for each instance", Unit::Microseconds, times);
    let most = instances as f64 * 1.04;
    let y = Axis::linear("Instances solved", Unit::Number, [0.0, most], 1.0);
    let (first, last) = (x.low, x.high);
    let mut plot = Plot::new("Instances solved against time", x, y, HEIGHT);
    for (pen, label, runs) in with_pens(all) {
        let solved = runs.iter().filter(|run| run.status == Status::Solved);
        let mut times = Vec::from_iter(solved.map(|run| microseconds(run)));
        times.sort_by(f64::total_cmp);
        let corners = Vec::from_iter(times.into_iter().zip((1..).map(f64::from)));
        let mut line = vec![(first, 0.0)];
        line.extend(corners.iter().flat_map(|&(x, y)| [(x, y - 1.0), (x, y)]));
        line.push((last, corners.len() as f64));
        let marked = corners.iter().rev().step_by(instances.div_ceil(6).max(1));
        plot.series(pen, label, &line, marked.collect());
    }
    plot
}

/// A mark for each instance, at the baseline's time and another engine's.
pub fn against(baseline: &str, other: &str, pairs: &[(&Row, &Row)]) -> Plot {
    let [x, y] = [baseline, other].map(|label| {
        let both = pairs.iter().flat_map(|&(x, y)| [x, y]).map(microseconds);
        Axis::logarithmic(&format!("Time of {label}"), Unit::Microseconds, both)
    });
    let mut plot = Plot::new(&format!("{other} against {baseline}"), x, y, HEIGHT + 40);
    let diagonal = format!("M{} {}L{RIGHT} {TOP}", plot.left, plot.bottom);
    plot.draw(BLACK, "opacity:0.5", diagonal);
    let point = |x, y| (microseconds(x), microseconds(y));
    let mark = |&(x, y)| (point(x, y), is_stopped(x) || is_stopped(y));
    plot.runs(0, pairs.iter().map(mark));
    plot
}

/// A line for each engine through its mean at each depth. Plain numbers get a linear scale.
pub fn means_by_depth(title: &str, unit: Unit, all: &[Series<'_, Point>]) -> Plot {
    let points = || all.iter().flat_map(|(_, points)| points);
    let deepest = points().map(|point| point.0).fold(0.0, f64::max);
    let shallowest = points().map(|point| point.0).fold(deepest, f64::min);
    let margin = ((deepest - shallowest) / 30.0).max(0.5);
    let depths = [shallowest - margin, deepest + margin];
    let x = Axis::linear("Depth (least cost)", Unit::Number, depths, 1.0);
    let means = || points().map(|point| point.1);
    let (least, most) = (means().fold(1.0, f64::min), means().fold(1.0, f64::max));
    let y = match unit {
        Unit::Number => Axis::linear(title, unit, [least, most * 1.05], 0.01),
        _ => Axis::logarithmic(title, unit, means()),
    };
    let mut plot = Plot::new(&format!("{title} by depth"), x, y, HEIGHT);
    for (pen, label, points) in with_pens(all) {
        let marked = points.iter().step_by(points.len().div_ceil(MOST_MARKERS));
        plot.series(pen, label, points, marked.collect());
    }
    plot
}

/// A bar for each depth, on a linear or a logarithmic scale.
pub fn states_by_depth(depths: &[u64], is_logarithmic: bool) -> Plot {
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
        let (left, top) = plot.pixel((bar * step - half, fullest(counts)));
        let (right, bottom) = plot.pixel((bar * step + half, floor));
        let width = (right - left).max(1);
        plot.bars.push([left, top, width, bottom - top]);
    }
    plot
}

fn with_pens<'s, T>(all: &'s [Series<'s, T>]) -> impl Iterator<Item = (Pen, &'s str, &'s [T])> {
    let all = all.iter().enumerate().filter(|(_, it)| !it.1.is_empty());
    all.map(|(pen, (label, values))| (pen, *label, &values[..]))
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

type Point = (f64, f64);

#[derive(Default, Template)]
#[template(path = "chart.html")]
pub struct Plot {
    pub name: String,
    x: Axis,
    y: Axis,
    left: i32,
    bottom: i32,
    /// The left, top, width and height of each.
    bars: Vec<[i32; 4]>,
    /// The style and the data of each.
    paths: Vec<(String, String)>,
    /// Each name, with where its line begins.
    legend: Vec<(i32, i32, String)>,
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
            ..Self::default()
        }
    }

    fn draw(&mut self, pen: Pen, style: &str, data: String) {
        let colour = COLOURS[pen % COLOURS.len()];
        self.paths.push((format!("stroke:{colour};{style}"), data));
    }

    /// A line through `points`, with its entry in the legend.
    fn series(&mut self, pen: Pen, name: &str, points: &[Point], marked: Vec<&Point>) {
        let mut pixels = Vec::from_iter(points.iter().map(|&point| self.pixel(point)));
        pixels.dedup();
        let line = Vec::from_iter(pixels.iter().map(|(x, y)| format!("{x} {y}"))).join("L");
        let (x, y) = self.add_to_legend(name);
        let marked = marked.into_iter().map(|&point| self.pixel(point));
        let markers = stamp(marked.chain([(x + 16, y)]), MARKERS[pen % MARKERS.len()]);
        let dashes = DASHES[pen % DASHES.len()];
        let dashed = format!("stroke-width:2;stroke-dasharray:{dashes}");
        let filled = format!("stroke-width:1.5;fill:{}", COLOURS[pen % COLOURS.len()]);
        self.draw(pen, &dashed, format!("M{line}M{x} {y}h32"));
        self.draw(pen, &filled, markers);
    }

    /// A dot for each run that finished, and a cross for each that stopped.
    fn runs(&mut self, pen: Pen, runs: impl Iterator<Item = (Point, bool)>) {
        let runs = Vec::from_iter(runs.map(|(point, is_stopped)| (self.pixel(point), is_stopped)));
        let pixels = |kind| runs.iter().filter(move |it| it.1 == kind).map(|it| it.0);
        let width = if runs.len() > 100 { 3.5 } else { 7.0 };
        let dots = stamp(pixels(false), "h0");
        let crosses = stamp(pixels(true), "m-3-3l6 6m0-6l-6 6");
        self.draw(pen, &format!("stroke-width:{width};opacity:0.85"), dots);
        self.draw(BLACK, "stroke-width:1.2", crosses);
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

#[derive(Default)]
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
            ticks: ticks.map(|tick| (tick, unit.tick(tick))).collect(),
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
            ticks: ticks.map(|tick| (tick, unit.tick(tick))).collect(),
            low: 10f64.powi(first),
            high: 10f64.powi(last),
            is_logarithmic: true,
        }
    }

    /// A row for each name, from the top down. The rows lie at 0, 1, 2…
    fn rows(names: &[&str]) -> Self {
        let owned = names.iter().map(|&name| name.to_owned());
        Self {
            ticks: (0..).map(f64::from).zip(owned).collect(),
            low: names.len().max(1) as f64 - 0.5,
            high: -0.5,
            ..Self::default()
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

/// The number of a series, which picks one of each of those. No two of the first 210 look alike.
type Pen = usize;
const BLACK: Pen = 2;
