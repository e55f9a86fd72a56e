//! Sokoban as a plug-in. A level is shown as XSB or as a picture, and its solutions in LURD letters:
//! lower case for a step, and upper case for a push.

use super::level::Level;
use super::text::{self, run_lengths::Expanded};
use super::{LARGE, Position, Push, SMALL, Sokoban, SokobanConfig};
use crate::config::{InputError, Instance, Instances, Setting, Text};
use crate::plugin::{
    BadMove, Cell, Configs, Ground, Host, Picture, Piece, Plugin, Presentation, Shape,
};
use crate::puzzles::bits::Bits;
use crate::puzzles::grid::{Direction, Frame, quoted, shortest_route};

const PUSHES: &str = "The file does not say what to count, so pushes count and walking is free. \
    `--set metric=Moves` counts every step.";

impl Plugin for SokobanConfig {
    const NAME: &'static str = "sokoban";
    const SUMMARY: &'static str = "Push every box on to a target, in the fewest pushes or moves";
    const EXAMPLE: &'static str = include_str!("../../../puzzles/sokoban/storeroom.ron");
    const EXTENSIONS: &'static [&'static str] = &["xsb", "sok", "slc"];

    fn from_text(text: &Text) -> Result<Vec<Instance<Self>>, InputError> {
        Self::stream_text(text)?.collect()
    }

    fn stream_text(text: &Text) -> Result<Instances<'_, Self>, InputError> {
        let config = |level: Instance<_>| level.map(Self::of).assuming("metric", PUSHES);
        Ok(Box::new(text::read(text)?.map(move |it| it.map(config))))
    }

    fn set(&mut self, setting: &Setting) -> Result<(), InputError> {
        match setting.field() {
            "board" => self.board = setting.read()?,
            "metric" => self.metric = setting.read()?,
            _ => return Err(setting.refused()),
        }
        Ok(())
    }

    fn build<H: Host>(self, host: H) -> Result<H::Output, InputError> {
        let level = Level::read(&self.board)?;
        Ok(if level.squares() <= 64 * SMALL {
            host.accept(Sokoban::<SMALL>::on(level, self.metric)?)
        } else {
            host.accept(Sokoban::<LARGE>::on(level, self.metric)?)
        })
    }
}

impl<const WORDS: usize> Presentation for Sokoban<WORDS> {
    fn draw(&self, position: &Position<WORDS>) -> String {
        self.rows(&self.as_seen(position)).join("\n")
    }

    fn configs(&self) -> Configs<'_, Self> {
        let write = |start: &_| {
            let (board, metric) = (quoted(&self.rows(&self.as_seen(start))), self.metric);
            format!("Sokoban(\n    board: {board},\n    metric: {metric:?},\n)")
        };
        Configs::new(write).solved(|| {
            let mut solved = self.clone();
            if let Some(player) = (self.floor - self.targets).first() {
                solved.level.player = player;
                solved.start = self.position(self.targets, player);
                solved.may_start_anywhere = true;
            }
            solved
        })
    }

    fn picture(&self, position: &Position<WORDS>) -> Option<Picture> {
        Some(self.scene(&self.as_seen(position)))
    }

    fn draw_path(&self, states: &[Position<WORDS>], pushes: &[Push]) -> Vec<String> {
        let path = self.follow(states, pushes);
        path.map(|seen| self.rows(&seen).join("\n")).collect()
    }

    fn picture_path(&self, states: &[Position<WORDS>], pushes: &[Push]) -> Option<Vec<Picture>> {
        let path = self.follow(states, pushes);
        Some(path.map(|seen| self.scene(&seen)).collect())
    }

    fn write_move(&self, position: &Position<WORDS>, push: &Push) -> String {
        self.write_push((self.as_seen(position), push))
    }

    fn write_moves(&self, states: &[Position<WORDS>], pushes: &[Push]) -> Vec<String> {
        let steps = self.follow(states, pushes).zip(pushes);
        steps.map(|step| self.write_push(step)).collect()
    }

    fn read_moves(
        &self,
        start: &Position<WORDS>,
        text: &str,
        pushes: &mut Vec<Push>,
    ) -> Result<(), BadMove> {
        self.read_lurd(start, text, pushes).map(drop)
    }

    fn after(&self, moves: &str) -> Option<Self> {
        let end = self.read_lurd(&self.start, moves, &mut Vec::new()).ok()?;
        Self::sized(&SokobanConfig::new(self.rows(&end)).metric(self.metric)).ok()
    }
}

/// A few digits can ask for any number of steps.
const MOST_STEPS: usize = 10_000_000;

impl<const WORDS: usize> Sokoban<WORDS> {
    /// The position with the player where they stand, as far as that is known with no earlier move.
    fn as_seen(&self, position: &Position<WORDS>) -> Position<WORDS> {
        match *position == self.start {
            true => Position::new(position.boxes, self.level.player),
            false => *position,
        }
    }

    /// Each of `states` with the player where they really stand, which a state alone may not say.
    fn follow(
        &self,
        states: &[Position<WORDS>],
        pushes: &[Push],
    ) -> impl Iterator<Item = Position<WORDS>> {
        let first = states.first().map(|first| self.as_seen(first));
        let later = states.iter().skip(1).zip(pushes);
        let later = later.map(|(state, push)| Position::new(state.boxes, push.from.into()));
        first.into_iter().chain(later)
    }

    fn cell(&self, position: &Position<WORDS>, cell: usize) -> (Ground, Option<Shape>) {
        let (mark, square) = (self.level.cells[cell], self.level.square_of[cell]);
        let ground = match square {
            _ if mark.is_wall => Ground::Wall,
            _ if mark.is_target => Ground::Target,
            Some(_) => Ground::Floor,
            None => Ground::Outside,
        };
        let shape = match square {
            Some(square) if square == usize::from(position.player) => Some(Shape::Player),
            Some(square) => position.boxes.contains(square).then_some(Shape::Crate),
            None => mark.has_box.then_some(Shape::Crate),
        };
        (ground, shape)
    }

    fn scene(&self, position: &Position<WORDS>) -> Picture {
        Frame::of(&self.level.cells).picture(|cell| {
            let (ground, shape) = self.cell(position, cell);
            Cell::new(ground).with(shape.map(Piece::new))
        })
    }

    fn rows(&self, position: &Position<WORDS>) -> Vec<String> {
        let rows = Frame::of(&self.level.cells).rows(|cell| match self.cell(position, cell) {
            (Ground::Wall, _) => '#',
            (Ground::Target, Some(Shape::Player)) => '+',
            (Ground::Target, Some(_)) => '*',
            (Ground::Target, None) => '.',
            (_, Some(Shape::Player)) => '@',
            (_, Some(_)) => '$',
            (_, None) => ' ',
        });
        rows.iter().map(|row| row.trim_end().to_owned()).collect()
    }

    /// The shortest walk to the box, and then the push.
    fn write_push(&self, (position, push): (Position<WORDS>, &Push)) -> String {
        let player = position.player.into();
        let behind = self.level.next(push.from.into(), push.way.opposite());
        let step = |square, way| self.vacant(&position.boxes, square, way);
        let walk = shortest_route(self.level.squares(), player, behind.unwrap_or(player), step);
        format!("{walk}{}", push.way.letter().to_ascii_uppercase())
    }

    /// Plays `text` a letter at a time, so that any walk will do and spaces mean nothing.
    /// Returns where the boxes and the player end.
    fn read_lurd(
        &self,
        start: &Position<WORDS>,
        text: &str,
        pushes: &mut Vec<Push>,
    ) -> Result<Position<WORDS>, BadMove> {
        // Some programs write every letter in one case, which then says nothing.
        let case_counts = text.contains(char::is_lowercase) && text.contains(char::is_uppercase);
        let (mut boxes, mut player) = (start.boxes, self.as_seen(start).player.into());
        // A `*` marks how far a saved game had been played.
        let text = text.replace(|c: char| c.is_whitespace() || matches!(c, ',' | '*'), "");
        let (mut letters, mut since_push, mut steps) = (Expanded::new(&text), 0, 0_u32);
        for played in 0.. {
            let letter = letters.next();
            let written = &text[letters.token.start.min(since_push)..letters.token.end];
            let unreadable = |reason: &str| BadMove::unreadable(written, reason);
            let Some(letter) = letter.map_err(unreadable)? else {
                break;
            };
            if played == MOST_STEPS {
                return Err(unreadable("the limit is ten million steps"));
            }
            let Some(way) = Direction::from_letter(letter) else {
                let reason = format!("`{letter}` is not one of `l`, `u`, `r` and `d`");
                return Err(unreadable(&reason));
            };
            let pushes_box = case_counts.then(|| letter.is_uppercase());
            let (next, beyond) = self
                .step(&boxes, player, way, pushes_box)
                .map_err(|fault| {
                    let square = self.level.name(player);
                    BadMove::new(written, format!("`{letter}` from {square} {fault}"))
                })?;
            (player, steps) = (next, steps + 1);
            if let Some(beyond) = beyond {
                (boxes, since_push) = (boxes.moved(next, beyond), letters.token.end);
                pushes.push(Push {
                    from: next as u16,
                    way,
                    steps: std::mem::take(&mut steps),
                });
            }
        }
        // Steps after the last push are steps all the same.
        if let Some(last) = pushes.last_mut() {
            last.steps = last.steps.saturating_add(steps);
        }
        Ok(Position::new(boxes, player))
    }

    /// The square that a step leads to, and where it pushes a box. `pushes` is what its case claims.
    fn step(
        &self,
        boxes: &Bits<WORDS>,
        player: usize,
        way: Direction,
        pushes: Option<bool>,
    ) -> Result<(usize, Option<usize>), &'static str> {
        let next = self.level.next(player, way).ok_or("walks into a wall")?;
        match (boxes.contains(next), self.level.next(next, way)) {
            (false, _) if pushes == Some(true) => Err("has no box to push"),
            (false, _) => Ok((next, None)),
            (true, None) => Err("pushes a box into a wall"),
            (true, Some(beyond)) if boxes.contains(beyond) => Err("pushes a box into another"),
            (true, _) if pushes == Some(false) => {
                Err("walks into a box; a push is a capital letter")
            }
            (true, beyond) => Ok((next, beyond)),
        }
    }
}
