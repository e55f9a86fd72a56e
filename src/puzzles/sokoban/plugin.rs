//! Sokoban as a plug-in. A level is shown as XSB or as a picture, and its solutions in LURD letters:
//! lower case for a step, and upper case for a push.

use fixedbitset::FixedBitSet;

use super::level::{BOX, LARGE, Level, SMALL, TARGET};
use super::run_lengths::decode;
use super::{Position, Push, Sokoban, SokobanConfig, text};
use crate::config::{InputError, Instance, Instances, Setting, Text};
use crate::plugin::{
    BadMove, Cell, Configs, Ground, Host, Picture, Piece, Plugin, Presentation, Shape,
};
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
        let level = Level::read(&self.board, LARGE)?;
        Ok(match level.squares().div_ceil(64) {
            ..=SMALL => host.accept(Sokoban::<SMALL>::on(level, self.metric)),
            _ => host.accept(Sokoban::<LARGE>::on(level, self.metric)),
        })
    }
}

impl<const WORDS: usize> Presentation for Sokoban<WORDS> {
    fn draw(&self, position: &Position<WORDS>) -> String {
        self.scene(position).rows().join("\n")
    }

    fn configs(&self) -> Configs<'_, Self> {
        let write = |start: &_| {
            let (board, metric) = (quoted(&self.scene(start).rows()), self.metric);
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
        Some(self.scene(position).picture())
    }

    fn draw_path(&self, states: &[Position<WORDS>], pushes: &[Push]) -> Vec<String> {
        let path = self.follow(states, pushes);
        path.map(|scene| scene.rows().join("\n")).collect()
    }

    fn picture_path(&self, states: &[Position<WORDS>], pushes: &[Push]) -> Option<Vec<Picture>> {
        Some(self.follow(states, pushes).map(Scene::picture).collect())
    }

    fn write_move(&self, position: &Position<WORDS>, push: &Push) -> String {
        self.scene(position).write(push)
    }

    fn write_moves(&self, states: &[Position<WORDS>], pushes: &[Push]) -> Vec<String> {
        let steps = self.follow(states, pushes).zip(pushes);
        steps.map(|(scene, push)| scene.write(push)).collect()
    }

    fn read_moves(
        &self,
        start: &Position<WORDS>,
        text: &str,
        pushes: &mut Vec<Push>,
    ) -> Result<(), BadMove> {
        self.scene(start).play(text, pushes)
    }

    fn after(&self, moves: &str) -> Option<Self> {
        let mut scene = self.scene(&self.start);
        scene.play(moves, &mut Vec::new()).ok()?;
        Self::sized(&SokobanConfig::new(scene.rows()).metric(self.metric)).ok()
    }
}

impl<const WORDS: usize> Sokoban<WORDS> {
    /// With the player where they stand, as far as that is known with no earlier move.
    fn scene(&self, position: &Position<WORDS>) -> Scene<'_> {
        Scene {
            level: &self.level,
            boxes: position.boxes.iter().collect(),
            player: match *position == self.start {
                true => self.level.player,
                false => position.player.into(),
            },
        }
    }

    /// Each of `states` with the player where they really stand, which a state alone may not say.
    fn follow(&self, states: &[Position<WORDS>], path: &[Push]) -> impl Iterator<Item = Scene<'_>> {
        let first = states.first().map(|first| self.scene(first));
        let later = states.iter().skip(1).zip(path).map(|(state, push)| Scene {
            player: push.from.into(),
            ..self.scene(state)
        });
        first.into_iter().chain(later)
    }
}

/// A few digits can ask for any number of steps.
const MOST_STEPS: usize = 10_000_000;

/// A position as people see it, whatever the width of the state.
struct Scene<'a> {
    level: &'a Level,
    boxes: FixedBitSet,
    player: usize,
}

impl Scene<'_> {
    fn cell(&self, cell: usize) -> (Ground, Option<Shape>) {
        let (mark, square) = (self.level.cells[cell], self.level.square_of(cell));
        let ground = match square {
            _ if mark == '#' => Ground::Wall,
            _ if TARGET.contains(mark) => Ground::Target,
            Some(_) => Ground::Floor,
            None => Ground::Outside,
        };
        let shape = match square {
            Some(square) if square == self.player => Some(Shape::Player),
            Some(square) => self.boxes.contains(square).then_some(Shape::Crate),
            None => BOX.contains(mark).then_some(Shape::Crate),
        };
        (ground, shape)
    }

    fn picture(self) -> Picture {
        Frame::of(&self.level.cells).picture(&|cell| {
            let (ground, shape) = self.cell(cell);
            Cell::new(ground).with(shape.map(Piece::new))
        })
    }

    fn rows(&self) -> Vec<String> {
        let rows = Frame::of(&self.level.cells).rows(&|cell| match self.cell(cell) {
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
    fn write(&self, push: &Push) -> String {
        let Self { level, player, .. } = *self;
        let behind = level.next(push.from.into(), push.way.opposite());
        let step = |from, way| level.next(from, way).filter(|&to| !self.boxes.contains(to));
        let walk = shortest_route(level.squares(), player, behind.unwrap_or(player), &step);
        format!("{walk}{}", push.way.letter().to_ascii_uppercase())
    }

    /// Plays `text` a letter at a time, so that any walk will do and spaces mean nothing.
    fn play(&mut self, text: &str, pushes: &mut Vec<Push>) -> Result<(), BadMove> {
        // Some programs write every letter in one case, which then says nothing.
        let case_counts = text.contains(char::is_lowercase) && text.contains(char::is_uppercase);
        // A `*` marks how far a saved game had been played.
        let text = text.replace(|c: char| c.is_whitespace() || matches!(c, ',' | '*'), "");
        let (mut since_push, mut steps) = (0, 0);
        for (played, (bytes, letter)) in decode(&text).enumerate() {
            let written = &text[bytes.start.min(since_push)..bytes.end];
            let unreadable = |reason: &str| BadMove::unreadable(written, reason);
            let letter = letter.map_err(unreadable)?;
            if played == MOST_STEPS {
                return Err(unreadable("the limit is ten million steps"));
            }
            let Some(way) = Direction::from_letter(letter) else {
                let reason = format!("`{letter}` is not one of `l`, `u`, `r` and `d`");
                return Err(unreadable(&reason));
            };
            let square = self.level.name(self.player);
            let illegal =
                |fault| BadMove::new(written, format!("`{letter}` from {square} {fault}"));
            let claims_push = case_counts.then(|| letter.is_uppercase());
            steps += 1;
            if self.step(way, claims_push).map_err(illegal)? {
                let from = self.player as u16;
                pushes.push(Push { from, way, steps });
                (since_push, steps) = (bytes.end, 0);
            }
        }
        // Steps after the last push are steps all the same.
        if let Some(last) = pushes.last_mut() {
            last.steps = last.steps.saturating_add(steps);
        }
        Ok(())
    }

    /// Takes one step, and says whether it pushed a box.
    fn step(&mut self, way: Direction, claims_push: Option<bool>) -> Result<bool, &'static str> {
        let next = |square| self.level.next(square, way);
        self.player = next(self.player).ok_or("walks into a wall")?;
        match (self.boxes.contains(self.player), next(self.player)) {
            (false, _) if claims_push == Some(true) => Err("has no box to push"),
            (false, _) => Ok(false),
            (true, None) => Err("pushes a box into a wall"),
            (true, Some(beyond)) if self.boxes.contains(beyond) => Err("pushes a box into another"),
            _ if claims_push == Some(false) => Err("walks into a box; a push is a capital letter"),
            (true, Some(beyond)) => {
                self.boxes.remove(self.player);
                self.boxes.grow_and_insert(beyond);
                Ok(true)
            }
        }
    }
}
