//! Charts as inline SVG.
//!
//! Axes are whole numbers with chosen ticks. A logarithmic one counts thousandths of a decade.

use std::ops::Range;

use plotters::coord::Shift;
use plotters::coord::combinators::WithKeyPoints;
use plotters::coord::types::RangedCoordi32;
use plotters::prelude::*;

use crate::cli::output::units;

const WIDTH: u32 = 500;
const HEIGHT: u32 = 280;
const DECADE: i32 = 1000;
const MOST_TICKS: usize = 7;
/// With more depths than this, a bar stands for the fullest of several.
const MOST_BARS: usize = 220;

const INK: RGBColor = RGBColor(0x52, 0x5a, 0x66);
const GRID: RGBColor = RGBColor(0xe6, 0xe8, 0xec);
const PALETTE: [u32; 12] = [
    0x3b74c4, 0xe8842c, 0x3a9d5d, 0xd5484a, 0x8a63c2, 0x1fa5b0, 0xc9a400, 0xd468a8, 0x8c6239,
    0x5f6b7a, 0x8bb43a, 0x24407a,
];

/// One engine's figure on each instance that it ran.
pub(super) struct Series<'a> {
    pub label: &'a str,
    pub samples: Vec<Sample>,
}

pub(super) struct Sample {
    pub value: f64,
    pub is_solved: bool,
    pub is_stopped: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Measure {
    Microseconds,
    States,
    Bytes,
}

impl Measure {
    fn name(self, value: f64) -> String {
        let units: &[_] = match self {
            Self::Microseconds => &[" µs", " ms", " s"],
            Self::States => &["", "k", "M", "G", "T"],
            Self::Bytes => &[" B", " kB", " MB", " GB", " TB"],
        };
        let unit = (log(value) / (3 * DECADE)).min(units.len() as i32 - 1);
        // A tick is a round number, and this removes what floating point adds to it.
        let scaled = (value / 1e3f64.powi(unit) * 100.0).round() / 100.0;
        format!("{scaled}{}", units[unit as usize])
    }

    fn name_log(self, tick: i32) -> String {
        self.name(10f64.powi(tick / DECADE))
    }
}

/// A bar to each series' geometric mean, with a dot for each sample: hollow if it was stopped.
pub(super) fn bars(all: &[Series<'_>], measure: Measure) -> String {
    const ROW: i32 = 24;
    let (rows, decades) = (all.len() as i32, decades(samples(all)));
    let middle = |row: usize| (rows - row as i32) * ROW - ROW / 2;
    let label_at = |y: i32| all[(rows - 1 - y / ROW) as usize].label.to_owned();
    let name_log = |tick| measure.name_log(tick);
    let longest = all.iter().map(|series| series.label.chars().count()).max();
    let plot = Plot {
        height: (rows.max(1) * ROW + 44) as u32,
        gutter: (longest.unwrap_or(0) as u32 * 6 + 12).min(WIDTH / 2),
        x: Axis::log(decades.clone(), &name_log),
        y: Axis {
            range: 0..rows.max(1) * ROW,
            ticks: (0..all.len()).map(middle).collect(),
            name: &label_at,
        },
    };
    plot.draw(|chart| {
        for (row, series) in all.iter().enumerate() {
            let (y, colour) = (middle(row), colour(row));
            let logs = series.samples.iter().map(|sample| log(sample.value));
            let mean = logs.map(i64::from).sum::<i64>() / series.samples.len().max(1) as i64;
            let corners = [(decades.start, y - 7), (mean as i32, y + 7)];
            chart.draw_series([Rectangle::new(corners, colour.mix(0.35).filled())])?;
            for sample in &series.samples {
                let dot = |radius, style| Circle::new((log(sample.value), y), radius, style);
                let hole = sample.is_stopped.then(|| dot(3, WHITE.filled()));
                chart.draw_series([dot(4, colour.filled())].into_iter().chain(hole))?;
            }
        }
        Ok(())
    })
}

/// For each series of times, how many instances it solves if each gets a given time.
pub(super) fn solved_by_time(all: &[Series<'_>], instances: usize) -> String {
    let decades = decades(samples(all));
    let plot = Plot {
        height: HEIGHT,
        gutter: 40,
        x: Axis::log(decades.clone(), &|it| Measure::Microseconds.name_log(it)),
        y: Axis::linear(instances.max(1) as i32, &|solved| solved.to_string()),
    };
    plot.draw(|chart| {
        for (row, series) in all.iter().enumerate() {
            let solved = series.samples.iter().filter(|sample| sample.is_solved);
            let mut times: Vec<_> = solved.map(|sample| log(sample.value)).collect();
            times.sort_unstable();
            let mut line = vec![(decades.start, 0)];
            line.extend((0..).zip(&times).flat_map(|(n, &x)| [(x, n), (x, n + 1)]));
            line.push((decades.end, times.len() as i32));
            chart.draw_series(LineSeries::new(line, colour(row).stroke_width(2)))?;
        }
        Ok(())
    })
}

/// A bar for each depth, on a linear or a logarithmic scale.
pub(super) fn states_by_depth(depths: &[u64], is_logarithmic: bool) -> String {
    const BAR: i32 = 10;
    let depths_a_bar = depths.len().div_ceil(MOST_BARS).max(1);
    let fullest = |counts: &[u64]| counts.iter().max().map_or(1.0, |&most| most as f64);
    let counts: Vec<f64> = depths.chunks(depths_a_bar).map(fullest).collect();
    // The linear axis counts in units that keep any count within an `i32`.
    let unit = 10f64.powi((log(fullest(depths)) / DECADE - 3).max(0));
    let (name_log, name_linear) = (
        |tick| Measure::States.name_log(tick),
        |tick| Measure::States.name(f64::from(tick) * unit),
    );
    let height = |count: f64| match is_logarithmic {
        true => log(count),
        false => (count / unit).ceil() as i32,
    };
    let y = if is_logarithmic {
        let mut axis = Axis::log(0..decades(counts.iter().copied()).end, &name_log);
        axis.range.start = -DECADE / 4;
        axis
    } else {
        Axis::linear(height(fullest(depths)), &name_linear)
    };
    let (floor, last) = (y.range.start, counts.len() as i32 - 1);
    let x = Axis {
        range: -BAR..(last + 1) * BAR,
        ticks: ticks(last).map(|bar| bar * BAR).collect(),
        name: &|tick| units::count((tick / BAR) as u64 * depths_a_bar as u64),
    };
    let plot = Plot {
        height: HEIGHT,
        gutter: 48,
        x,
        y,
    };
    plot.draw(|chart| {
        let half = if counts.len() > 60 { 5 } else { 4 };
        let bars = (0..).zip(&counts).map(|(bar, &count)| {
            let corners = [(bar * BAR - half, floor), (bar * BAR + half, height(count))];
            Rectangle::new(corners, colour(0).filled())
        });
        chart.draw_series(bars).map(drop)
    })
}

pub(super) fn css_colour(series: usize) -> String {
    format!("#{:06x}", PALETTE[series % PALETTE.len()])
}

fn colour(series: usize) -> RGBColor {
    let [_, red, green, blue] = PALETTE[series % PALETTE.len()].to_be_bytes();
    RGBColor(red, green, blue)
}

fn samples(all: &[Series<'_>]) -> impl Iterator<Item = f64> + Clone {
    let samples = all.iter().flat_map(|series| &series.samples);
    samples.map(|sample| sample.value)
}

/// Where `value` lies on a logarithmic axis. Zero is drawn as one.
fn log(value: f64) -> i32 {
    (value.max(1.0).log10() * f64::from(DECADE)).round() as i32
}

/// The whole decades that hold `values`.
fn decades(values: impl Iterator<Item = f64> + Clone) -> Range<i32> {
    let least = values.clone().map(log).min().unwrap_or(0);
    let most = values.map(log).max().unwrap_or(0);
    (least - DECADE / 10).max(0) / DECADE * DECADE..(most / DECADE + 1) * DECADE
}

/// Round numbers from 0 to `last`.
fn ticks(last: i32) -> impl Iterator<Item = i32> {
    let steps = (0..9).flat_map(|power| [1, 2, 5].map(|digit| digit * 10usize.pow(power)));
    let mut steps = steps.filter(|step| step * MOST_TICKS >= last.max(0) as usize);
    (0..=last).step_by(steps.next().unwrap_or(usize::MAX))
}

struct Axis<'a> {
    range: Range<i32>,
    ticks: Vec<i32>,
    name: &'a dyn Fn(i32) -> String,
}

impl<'a> Axis<'a> {
    fn linear(last: i32, name: &'a dyn Fn(i32) -> String) -> Self {
        let (range, ticks) = (0..last + last / 20, ticks(last + last / 20).collect());
        Self { range, ticks, name }
    }

    fn log(range: Range<i32>, name: &'a dyn Fn(i32) -> String) -> Self {
        let decades = ticks((range.end - range.start) / DECADE);
        let ticks = decades.map(|n| range.start + n * DECADE).collect();
        Self { range, ticks, name }
    }
}

struct Plot<'a> {
    height: u32,
    /// The room for the names along the vertical axis.
    gutter: u32,
    x: Axis<'a>,
    y: Axis<'a>,
}

type Scale = WithKeyPoints<RangedCoordi32>;
type Chart<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<Scale, Scale>>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

impl Plot<'_> {
    fn draw(&self, fill: impl FnOnce(&mut Chart<'_, '_>) -> Drawn) -> String {
        let mut svg = String::new();
        let area = SVGBackend::with_string(&mut svg, (WIDTH, self.height)).into_drawing_area();
        (self.draw_on(&area, fill)).expect("nothing fails in drawing to a string");
        drop(area);
        // A page needs no namespace, and is then free of addresses altogether.
        svg.replace(r#" xmlns="http://www.w3.org/2000/svg""#, r#" role="img""#)
    }

    fn draw_on(
        &self,
        area: &DrawingArea<SVGBackend<'_>, Shift>,
        fill: impl FnOnce(&mut Chart<'_, '_>) -> Drawn,
    ) -> Drawn {
        let scale = |axis: &Axis<'_>| axis.range.clone().with_key_points(axis.ticks.clone());
        let mut chart = ChartBuilder::on(area)
            .margin_top(12)
            .margin_right(26)
            .x_label_area_size(30)
            .y_label_area_size(self.gutter)
            .build_cartesian_2d(scale(&self.x), scale(&self.y))?;
        chart
            .configure_mesh()
            .x_labels(usize::from(u8::MAX))
            .y_labels(usize::from(u8::MAX))
            .x_label_formatter(&|&tick| (self.x.name)(tick))
            .y_label_formatter(&|&tick| (self.y.name)(tick))
            .label_style(("sans-serif", 15).into_font().color(&INK))
            .axis_style(GRID)
            .bold_line_style(GRID)
            .light_line_style(TRANSPARENT)
            .draw()?;
        fill(&mut chart)?;
        area.present()
    }
}
