//! A solution, written out, and the positions along it.
//!
//! All the drawings of a long path may take far more memory and time than finding it did, so they
//! are made a few at a time. Only [`Played`] knows the puzzle's type.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::io::{self, Write};
use std::ops::Range;
use std::rc::Rc;
use std::time::{Duration, Instant};

use super::exit::{Failure, contain_panic};
use super::output::{Fields, List, printable, style};
use crate::analysis::verify::{Validity, verify_from};
use crate::config::spelling::quoted;
use crate::plugin::{BadMove, Picture, Presentation};
use crate::puzzle::Cost;
use crate::run::{Budget, Cancel, StopReason};

/// About how many cells or characters are drawn at once.
const WINDOW: usize = 1 << 15;

/// How many cells of pictures may be held for a path that can only be drawn from its start.
const MOST_CELLS: usize = 1 << 17;

/// How long drawing may go on after the time limit or Ctrl-C, for a solution that came just then.
const GRACE: Duration = Duration::from_millis(200);

/// Of more moves than this that are read, only the state after every [`STRIDE`] is kept.
const LONG: usize = 1 << 14;
const STRIDE: usize = 256;

/// How many moves of a thinned trail are written at once.
const MOVES_AT_ONCE: usize = 1 << 12;

/// The states of a path, and the puzzle that draws them.
trait Trail {
    /// The earliest state that is needed to write or draw what follows `state`. It is 0, unless the
    /// trail is so long that it keeps only some states, and the puzzle needs only the last two moves.
    fn first_needed(&self, state: usize) -> usize;

    /// Writes the moves of part of the path as if it were the whole.
    fn moves(&self, states: Range<usize>) -> Vec<String>;

    /// Draws part of the path as if it were the whole.
    fn texts(&self, states: Range<usize>) -> Vec<String>;

    /// As [`texts`](Self::texts), or nothing if the puzzle has no pictures.
    fn pictures(&self, states: Range<usize>) -> Vec<Picture>;
}

#[derive(Clone)]
pub struct Path {
    pub start: Option<String>,
    pub cost: Cost,
    /// The moves, with a space between each two. They share one string, since there may be
    /// millions, and it is empty until [`write_moves`](Self::write_moves) is called.
    pub spaced: String,
    /// Where each move ends in that string.
    ends: Vec<usize>,
    trail: Rc<dyn Trail>,
    /// Its places in the trail: the start, and the state after each move.
    states: Range<usize>,
}

impl Path {
    fn new(trail: Rc<dyn Trail>, states: Range<usize>, start: Option<String>, cost: Cost) -> Self {
        Self {
            start,
            cost,
            spaced: String::new(),
            ends: Vec::new(),
            trail,
            states,
        }
    }

    /// How many moves it has.
    pub fn length(&self) -> usize {
        self.states.len() - 1
    }

    pub fn moves(&self) -> impl Iterator<Item = &str> {
        let starts = std::iter::once(0).chain(self.ends.iter().map(|end| end + 1));
        let bounds = starts.zip(&self.ends);
        bounds.map(|(start, &end)| &self.spaced[start..end])
    }

    /// Puts the moves in the puzzle's notation, for as long as any `budget` allows.
    pub fn write_moves(&mut self, budget: Option<&Budget>) -> Result<(), StopReason> {
        let (mut done, end) = (self.states.start, self.states.end);
        let is_thinned = self.trail.first_needed(end) > 0;
        let at_once = if is_thinned { MOVES_AT_ONCE } else { end };
        while done + 1 < end {
            let (from, to) = (self.trail.first_needed(done), end.min(done + at_once));
            for name in self.trail.moves(from..to).iter().skip(done - from) {
                self.spaced.extend((!self.ends.is_empty()).then_some(' '));
                self.spaced.push_str(name);
                self.ends.push(self.spaced.len());
            }
            done = to - 1;
            if let Some(budget) = budget.filter(|_| to < end) {
                budget.poll()?;
            }
        }
        Ok(())
    }

    /// Its members in JSON, with a drawing of each position if there is a limit for `steps`.
    pub fn fields<'a>(&'a self, steps: Option<&'a DrawingLimit>) -> Fields<'a> {
        Fields::default()
            .json_if_some("start", self.start.as_ref())
            .json("cost", self.cost)
            .json("moves", List(|| self.moves()))
            .json_if_some("steps", steps.map(|limit| List(|| self.texts(limit))))
    }

    /// The moves on one line, ready to paste into `verify`.
    pub fn print_moves(&self, out: &mut dyn Write) -> io::Result<()> {
        if let Some(start) = &self.start {
            write!(out, "{}: ", printable(start))?;
        }
        match self.length() {
            0 => writeln!(out, "(no moves)"),
            _ => writeln!(out, "{}", printable(&self.spaced)),
        }
    }

    pub fn draw_steps(&self, limit: &DrawingLimit, out: &mut dyn Write) -> io::Result<()> {
        let mut positions = self.texts(limit);
        style::drawing(out, &positions.next().unwrap_or_default())?;
        for (number, (played, position)) in (1..).zip(self.moves().zip(positions)) {
            writeln!(out, "\n{number}. {}", printable(played))?;
            style::drawing(out, &position)?;
        }
        writeln!(out)
    }

    pub fn last_text(&self) -> Result<String, Failure> {
        let end = self.states.end;
        if let from @ 1.. = self.trail.first_needed(end - 1) {
            return Ok(self.trail.texts(from..end).pop().unwrap_or_default());
        }
        let no_limit = DrawingLimit::default();
        let last = self.texts(&no_limit).last().unwrap_or_default();
        no_limit.panic.take().map_or(Ok(last), Err)
    }

    pub fn texts<'a>(&'a self, limit: &'a DrawingLimit) -> impl Iterator<Item = String> {
        self.in_windows(limit, Trail::texts, String::len, usize::MAX)
    }

    pub fn pictures<'a>(&'a self, limit: &'a DrawingLimit) -> impl Iterator<Item = Picture> {
        self.in_windows(limit, Trail::pictures, |it| it.cells().len(), MOST_CELLS)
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
            let path = &*self.trail;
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
        let is_reached = self.deadline.get().is_some_and(|at| now >= at);
        self.was_reached.set(is_reached);
        is_reached
    }

    /// Runs a plug-in's drawing code, and keeps its panic for later.
    fn contain<T>(&self, draw: impl FnOnce() -> T) -> Option<T> {
        let drawn = contain_panic(|| Ok(draw()));
        drawn.map_err(|panic| self.panic.replace(Some(panic))).ok()
    }
}

/// Moves as played from one start.
pub struct Replayed {
    pub legal: Path,
    pub bad_move: Option<BadMove>,
    pub reaches_goal: bool,
}

impl Replayed {
    /// The start from which the moves go farthest. Among equals it is the first, unless they reach
    /// a goal from another. Moves that cannot be read are neither right nor wrong, and fail.
    pub fn best(replays: Vec<Self>) -> Result<Option<Self>, Failure> {
        let merit = |it: &Self| {
            let is_legal = it.bad_move.is_none();
            (is_legal && it.reaches_goal, is_legal, it.legal.length())
        };
        let best = replays.into_iter().rev().max_by_key(merit);
        if let Some(best) = &best
            && let Some(bad) = best.bad_move.as_ref().filter(|bad| bad.is_unreadable)
        {
            let number = best.legal.length() + 1;
            let cause = match bad.written.as_str() {
                "" => format!("move {number} cannot be read"),
                written => format!("move {number}, {}, cannot be read", quoted(written)),
            };
            return Err(Failure::usage(cause, &bad.reason));
        }
        Ok(best)
    }

    /// What is wrong with the first illegal move, if there is one.
    pub fn fault(&self) -> Option<String> {
        let bad = self.bad_move.as_ref()?;
        let (number, written) = (self.legal.length() + 1, quoted(&bad.written));
        let why = &bad.reason;
        Some(format!("move {number}, {written}, is illegal: {why}"))
    }
}

/// Moves that have been played, and the states that they pass through.
///
/// Moves that come after those of `--after` are written and drawn as their sequel, since a state
/// may forget which of two alike pieces is which.
pub struct Played<P: Presentation> {
    puzzle: Rc<P>,
    /// The start, and then the state after every `stride` moves.
    kept: Vec<P::State>,
    stride: usize,
    moves: Vec<P::Move>,
    cost: Cost,
}

impl<P: Presentation + 'static> Played<P> {
    /// Plays `text` from `start` up to any illegal move, and gives the last state too. If `before` led
    /// to `start`, then `text` begins with those moves, and what is [`Replayed`] leaves them out.
    #[inline(never)]
    pub fn read(
        puzzle: &Rc<P>,
        start: P::State,
        text: &str,
        before: Option<&Self>,
        budget: &Budget,
    ) -> Result<(Rc<Self>, P::State, Replayed), StopReason> {
        let mut state = before.map_or(start, |before| before.kept[0].clone());
        let mut moves = Vec::new();
        let mut bad_move = puzzle.read_moves(&state, text, &mut moves).err();
        let is_thinned = moves.len() > LONG && !puzzle.follows_pieces();
        let stride = if is_thinned { STRIDE } else { 1 };
        let mut kept = vec![state.clone()];
        let (mut cost, mut legal) = (0, 0);
        for part in moves.chunks(STRIDE) {
            let replay = verify_from(&**puzzle, state, part);
            let played = replay.states.len() - 1;
            (cost, legal) = (cost + replay.cost, legal + played);
            state = replay.states[played].clone();
            kept.extend(replay.states.into_iter().step_by(stride).skip(1));
            if let Validity::IllegalMove(index) = replay.validity {
                let written = puzzle.write_move(&state, &part[index]);
                bad_move = Some(BadMove::new(written, "the rules do not allow it here"));
                break;
            } else if played == STRIDE {
                budget.poll()?;
            }
        }
        moves.truncate(legal);
        let name = puzzle.start_name(&kept[0]);
        let whole = Rc::new(Self {
            puzzle: Rc::clone(puzzle),
            kept,
            stride,
            moves,
            cost,
        });
        let (done, spent) = before.map_or((0, 0), |before| (before.moves.len(), before.cost));
        let states = done.min(legal)..legal + 1;
        let replayed = Replayed {
            legal: Path::new(whole.clone(), states, name, cost.saturating_sub(spent)),
            bad_move,
            reaches_goal: puzzle.is_goal(&state),
        };
        Ok((whole, state, replayed))
    }

    /// The path through `states`, of which the first is a start or the end of `before`, with its
    /// moves written.
    #[inline(never)]
    pub fn path(
        puzzle: &Rc<P>,
        before: Option<&Self>,
        states: &[P::State],
        moves: &[P::Move],
        cost: Cost,
    ) -> Path {
        let (earlier, played) = before.map_or_else(Default::default, |before| {
            let all = before.moves.len();
            before.part(before.first_needed(all)..all + 1)
        });
        let done = played.len();
        let whole = Self {
            puzzle: Rc::clone(puzzle),
            kept: [&earlier[..done], states].concat(),
            stride: 1,
            moves: [played, moves].concat(),
            cost,
        };
        let name = puzzle.start_name(before.map_or(&states[0], |before| &before.kept[0]));
        let mut path = Path::new(Rc::new(whole), done..done + states.len(), name, cost);
        let _ = path.write_moves(None);
        path
    }

    /// Some of the states, and the moves between them. Those that were not kept are reached again.
    #[inline(never)]
    fn part(&self, states: Range<usize>) -> (Cow<'_, [P::State]>, &[P::Move]) {
        let moves = &self.moves[states.start..states.end - 1];
        if self.stride == 1 {
            return (Cow::Borrowed(&self.kept[states]), moves);
        }
        let (nearest, skipped) = (states.start / self.stride, states.start % self.stride);
        let played = &self.moves[states.start - skipped..states.end - 1];
        let mut replay = verify_from(&*self.puzzle, self.kept[nearest].clone(), played);
        (Cow::Owned(replay.states.split_off(skipped)), moves)
    }
}

impl<P: Presentation + 'static> Trail for Played<P> {
    fn first_needed(&self, state: usize) -> usize {
        match self.stride {
            1 => 0,
            _ => state.saturating_sub(2),
        }
    }

    fn moves(&self, states: Range<usize>) -> Vec<String> {
        let (states, moves) = self.part(states);
        self.puzzle.write_moves(&states, moves)
    }

    fn texts(&self, states: Range<usize>) -> Vec<String> {
        let (states, moves) = self.part(states);
        self.puzzle.draw_path(&states, moves)
    }

    fn pictures(&self, states: Range<usize>) -> Vec<Picture> {
        let (states, moves) = self.part(states);
        self.puzzle.picture_path(&states, moves).unwrap_or_default()
    }
}
