//! A solution, written out, and the positions along it.
//!
//! All the drawings of a long path may take far more memory and time than finding it did, so they
//! are made a few at a time.

use std::cell::{Cell, RefCell};
use std::io::{self, Write};
use std::ops::Range;
use std::rc::Rc;
use std::time::{Duration, Instant};

use serde::{Serialize, Serializer};

use crate::cli::exit::{Failure, contain_panic};
use crate::cli::output::style::{self, printable};
use crate::plugin::Picture;
use crate::puzzle::Cost;
use crate::run::{Cancel, StopReason};

/// About how many cells or characters are drawn at once.
const WINDOW: usize = 1 << 15;

/// How many cells of pictures may be held for a path that can only be drawn from its start.
const MOST_CELLS: usize = 1 << 17;

/// How long drawing may go on after the time limit or Ctrl-C, for a solution that came just then.
const GRACE: Duration = Duration::from_millis(200);

/// How many moves of a thinned trail are written at once.
const MOVES_AT_ONCE: usize = 1 << 12;

#[derive(Clone, Default, Serialize)]
pub struct Path {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start: Option<String>,
    pub cost: Cost,
    /// Empty until [`write_moves`](Self::write_moves) is called.
    pub moves: Moves,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steps: Option<Steps>,
    /// The start, and the position after each move.
    #[serde(skip)]
    pub positions: Positions,
}

/// The drawings that `--steps` asks for.
#[derive(Clone)]
pub struct Steps(Positions, Rc<DrawingLimit>);

/// Moves in the puzzle's notation. They share one string, since there may be millions.
#[derive(Clone, Default)]
pub struct Moves {
    spaced: String,
    ends: Vec<usize>,
}

impl Moves {
    fn push(&mut self, name: &str) {
        self.spaced.extend((!self.ends.is_empty()).then_some(' '));
        self.spaced.push_str(name);
        self.ends.push(self.spaced.len());
    }

    /// All of them, with a space between each two.
    pub fn spaced(&self) -> &str {
        &self.spaced
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        let starts = std::iter::once(0).chain(self.ends.iter().map(|end| end + 1));
        starts
            .zip(&self.ends)
            .map(|(start, &end)| &self.spaced[start..end])
    }
}

impl Serialize for Moves {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

impl Serialize for Steps {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.texts(&self.1))
    }
}

impl Path {
    /// The part of `trail` that passes through `states`.
    pub fn new(
        trail: Rc<dyn Trail>,
        states: Range<usize>,
        start: Option<String>,
        cost: Cost,
    ) -> Self {
        let positions = Positions {
            trail: Some(trail),
            states,
        };
        Self {
            start,
            cost,
            positions,
            ..Self::default()
        }
    }

    /// How many moves it has.
    pub fn length(&self) -> usize {
        self.positions.states.len().saturating_sub(1)
    }

    /// Fills in [`moves`](Self::moves), for as long as `poll` allows.
    pub fn write_moves(
        &mut self,
        poll: &dyn Fn() -> Result<(), StopReason>,
    ) -> Result<(), StopReason> {
        let Some(trail) = &self.positions.trail else {
            return Ok(());
        };
        let Range {
            start: mut done,
            end,
        } = self.positions.states;
        while done + 1 < end {
            let states = match trail.is_thinned() {
                true => done.saturating_sub(2)..end.min(done + MOVES_AT_ONCE),
                false => 0..end,
            };
            for name in trail.moves(states.clone()).iter().skip(done - states.start) {
                self.moves.push(name);
            }
            done = states.end - 1;
            if states.end < end {
                poll()?;
            }
        }
        Ok(())
    }

    /// The same path, with its moves written however long that takes.
    pub fn written(mut self) -> Self {
        let _ = self.write_moves(&|| Ok(()));
        self
    }

    pub fn add_steps(&mut self, limit: &Rc<DrawingLimit>) {
        self.steps = Some(Steps(self.positions.clone(), Rc::clone(limit)));
    }

    /// The moves on one line, ready to paste into `verify`.
    pub fn print_moves(&self, out: &mut dyn Write) -> io::Result<()> {
        let moves = if self.length() == 0 {
            "(no moves)"
        } else {
            self.moves.spaced()
        };
        let start = self.start.as_ref().map(|start| format!("{start}: "));
        writeln!(out, "{}", printable(&(start.unwrap_or_default() + moves)))
    }

    pub fn draw_steps(&self, out: &mut dyn Write) -> io::Result<()> {
        let Some(mut positions) = self.steps.as_ref().map(|it| it.0.texts(&it.1)) else {
            return Ok(());
        };
        style::drawing(out, &positions.next().unwrap_or_default())?;
        for (number, (played, position)) in (1..).zip(self.moves.iter().zip(positions)) {
            writeln!(out, "\n{number}. {}", printable(played))?;
            style::drawing(out, &position)?;
        }
        writeln!(out)
    }
}

/// The states of a path, and the puzzle that draws them.
pub trait Trail {
    /// Whether it is so long that it keeps only some of its states. Its puzzle then needs no more
    /// than the last two moves to write or draw what follows them.
    fn is_thinned(&self) -> bool;

    /// Writes the moves of part of the path as if it were the whole.
    fn moves(&self, states: Range<usize>) -> Vec<String>;

    /// Draws part of the path as if it were the whole.
    fn texts(&self, states: Range<usize>) -> Vec<String>;

    /// As [`texts`](Self::texts), or nothing if the puzzle has no pictures.
    fn pictures(&self, states: Range<usize>) -> Vec<Picture>;
}

/// Some states of a path, in order.
#[derive(Clone, Default)]
pub struct Positions {
    trail: Option<Rc<dyn Trail>>,
    states: Range<usize>,
}

impl Positions {
    pub fn first_text(&self) -> String {
        let drawn = self
            .trail
            .as_ref()
            .map(|path| path.texts(0..self.states.start + 1));
        drawn.unwrap_or_default().pop().unwrap_or_default()
    }

    pub fn last_text(&self) -> Result<String, Failure> {
        if let Some(trail) = self.trail.as_ref().filter(|it| it.is_thinned()) {
            let end = self.states.end;
            return Ok(trail
                .texts(end.saturating_sub(3)..end)
                .pop()
                .unwrap_or_default());
        }
        let no_limit = DrawingLimit::default();
        let last = self.texts(&no_limit).last().unwrap_or_default();
        no_limit.panic.take().map_or(Ok(last), Err)
    }

    pub fn texts<'a>(&'a self, limit: &'a DrawingLimit) -> impl Iterator<Item = String> {
        self.in_windows(limit, Trail::texts, String::len, usize::MAX)
    }

    pub fn pictures<'a>(&'a self, limit: &'a DrawingLimit) -> impl Iterator<Item = Picture> {
        self.in_windows(
            limit,
            Trail::pictures,
            |picture| picture.cells().len(),
            MOST_CELLS,
        )
    }

    /// Each window begins two states early. If it then draws the last state of the window before it
    /// differently, the drawings depend on older moves, and the rest are drawn from the very start,
    /// up to a size of `most`.
    fn in_windows<'a, T: Clone + PartialEq + 'a>(
        &'a self,
        limit: &'a DrawingLimit,
        draw: fn(&(dyn Trail + 'static), Range<usize>) -> Vec<T>,
        size: fn(&T) -> usize,
        most: usize,
    ) -> impl Iterator<Item = T> {
        let Range { start, mut end } = self.states;
        let (mut done, mut last) = (0_usize, None::<T>);
        let windows = std::iter::from_fn(move || {
            if done >= end || (done > start && limit.is_reached()) {
                return None;
            }
            let path = self.trail.as_deref()?;
            let each = last.as_ref().map_or(WINDOW, size).max(1);
            let (mut from, mut to) = (done.saturating_sub(2), end.min(done + WINDOW / each + 1));
            let mut drawn = limit.contain(|| draw(path, from..to))?;
            if done > 0 && drawn.get(done - 1 - from) != last.as_ref() {
                end = end.min(to.max(start + 1).max(most / each));
                (from, to) = (0, end);
                drawn = limit.contain(|| draw(path, from..to))?;
            }
            last = Some(drawn.last()?.clone());
            let repeated = std::mem::replace(&mut done, to) - from;
            Some(drawn.into_iter().skip(repeated))
        });
        windows.flatten().skip(start)
    }
}

/// When the drawing of one instance must end. Drawing that ends early loses nothing else.
#[derive(Default)]
pub struct DrawingLimit {
    deadline: Cell<Option<Instant>>,
    cancel: Cancel,
    pub was_reached: Cell<bool>,
    pub panic: RefCell<Option<Failure>>,
}

impl DrawingLimit {
    pub fn new(time: Option<Duration>, cancel: &Cancel) -> Self {
        let deadline = time.and_then(|time| Instant::now().checked_add(time.saturating_add(GRACE)));
        Self {
            deadline: Cell::new(deadline),
            cancel: cancel.clone(),
            ..Self::default()
        }
    }

    fn is_reached(&self) -> bool {
        let now = Instant::now();
        if self.cancel.is_cancelled() && self.deadline.get().is_none_or(|at| at > now + GRACE) {
            self.deadline.set(Some(now + GRACE));
        }
        self.was_reached
            .set(self.deadline.get().is_some_and(|at| now >= at));
        self.was_reached.get()
    }

    /// Runs a plug-in's drawing code, and keeps its panic for later.
    fn contain<T>(&self, draw: impl FnOnce() -> T) -> Option<T> {
        let drawn = contain_panic(|| Ok(draw()));
        drawn.map_err(|panic| self.panic.replace(Some(panic))).ok()
    }
}
