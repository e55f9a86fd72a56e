//! Showing a level, as XSB or as a picture, and its solutions in LURD letters: lower case for a
//! step, and upper case for a push.

use super::config::SokobanConfig;
use super::config::run_lengths::Expanded;
use super::{Position, Push, Sokoban};
use crate::plugin::{BadMove, Cell, Configs, Ground, Picture, Piece, Presentation, Shape};
use crate::puzzles::bits::Bits;
use crate::puzzles::grid::{Direction, quoted_rows, shortest_route};

impl<const WORDS: usize> Sokoban<WORDS> {
    fn picture_with(&self, position: &Position<WORDS>, player: usize) -> Picture {
        let cells = &self.level.cells;
        Picture::from_fn(cells.width(), cells.height(), |row, column| {
            let cell = row * cells.width() + column;
            let (mark, square) = (cells[cell], self.level.square_of[cell]);
            let ground = match square {
                _ if mark.is_wall => Ground::Wall,
                _ if mark.is_target => Ground::Target,
                Some(_) => Ground::Floor,
                None => Ground::Outside,
            };
            let shape = match square {
                Some(square) if square == player => Some(Shape::Player),
                Some(square) => position.boxes.contains(square).then_some(Shape::Crate),
                None => mark.has_box.then_some(Shape::Crate),
            };
            Cell::new(ground).with(shape.map(Piece::new))
        })
    }

    fn pictures(
        &self,
        states: &[Position<WORDS>],
        pushes: &[Push],
    ) -> impl Iterator<Item = Picture> {
        let scenes = states.iter().zip(self.players(states, pushes));
        scenes.map(|(position, player)| self.picture_with(position, player))
    }
}

fn xsb(picture: &Picture) -> String {
    let character = |cell: &Cell| match (cell.ground, cell.piece.as_ref().map(|p| p.shape)) {
        (Ground::Wall, _) => '#',
        (Ground::Target, Some(Shape::Player)) => '+',
        (Ground::Target, Some(_)) => '*',
        (Ground::Target, None) => '.',
        (_, Some(Shape::Player)) => '@',
        (_, Some(_)) => '$',
        (_, None) => ' ',
    };
    let line = |row: &[Cell]| {
        String::from_iter(row.iter().map(character))
            .trim_end()
            .to_owned()
    };
    let lines: Vec<_> = picture.cells().chunks(picture.width()).map(line).collect();
    lines.join("\n")
}

impl<const WORDS: usize> Presentation for Sokoban<WORDS> {
    fn draw(&self, position: &Position<WORDS>) -> String {
        xsb(&self.picture_with(position, self.player(position)))
    }

    fn configs(&self) -> Configs<'_, Self> {
        let write = |start: &_| {
            let (board, metric) = (quoted_rows(&self.draw(start)), self.metric);
            format!("Sokoban(\n    board: {board},\n    metric: {metric:?},\n)")
        };
        Configs::new(write).solved(|| {
            let mut solved = self.clone();
            let mut squares = 0..self.level.squares();
            if let Some(player) = squares.find(|&square| !self.targets.contains(square)) {
                solved.level.player = player;
                solved.start = self.position(self.targets, player);
                solved.may_start_anywhere = true;
            }
            solved
        })
    }

    fn picture(&self, position: &Position<WORDS>) -> Option<Picture> {
        Some(self.picture_with(position, self.player(position)))
    }

    fn draw_path(&self, states: &[Position<WORDS>], pushes: &[Push]) -> Vec<String> {
        let pictures = self.pictures(states, pushes);
        pictures.map(|picture| xsb(&picture)).collect()
    }

    fn picture_path(&self, states: &[Position<WORDS>], pushes: &[Push]) -> Option<Vec<Picture>> {
        Some(self.pictures(states, pushes).collect())
    }

    fn write_move(&self, position: &Position<WORDS>, push: &Push) -> String {
        self.write_push(&position.boxes, self.player(position), push)
    }

    fn write_moves(&self, states: &[Position<WORDS>], pushes: &[Push]) -> Vec<String> {
        let steps = states.iter().zip(self.players(states, pushes)).zip(pushes);
        steps
            .map(|((position, player), push)| self.write_push(&position.boxes, player, push))
            .collect()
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
        let (boxes, player) = self.read_lurd(&self.start, moves, &mut Vec::new()).ok()?;
        let mut position = self.start;
        position.boxes = boxes;
        let level = xsb(&self.picture_with(&position, player));
        Self::sized(&SokobanConfig::new(level.lines()).metric(self.metric)).ok()
    }
}

/// A few digits can ask for any number of steps.
const MOST_STEPS: usize = 10_000_000;

impl<const WORDS: usize> Sokoban<WORDS> {
    /// Where the player really stands in each of `states`, which a state alone may not say.
    pub(super) fn players(&self, states: &[Position<WORDS>], pushes: &[Push]) -> Vec<usize> {
        let first = states.first().map(|first| self.player(first));
        let later = pushes.iter().map(|push| push.from.into());
        first.into_iter().chain(later).collect()
    }

    /// Where the player stands when no earlier move is known.
    pub(super) fn player(&self, position: &Position<WORDS>) -> usize {
        if *position == self.start {
            self.level.player
        } else {
            position.player.into()
        }
    }

    /// The shortest walk from `player` to the box, and then the push.
    fn write_push(&self, boxes: &Bits<WORDS>, player: usize, push: &Push) -> String {
        let behind = self.level.next(push.from.into(), push.way.opposite());
        let step = |square, way| self.vacant(boxes, square, way);
        let squares = self.level.squares();
        let mut letters = shortest_route(squares, player, behind.unwrap_or(player), step);
        letters.push(push.way.letter().to_ascii_uppercase());
        letters
    }

    /// Plays `text` a letter at a time, so that any walk will do and spaces mean nothing.
    /// Returns where the boxes and the player end.
    fn read_lurd(
        &self,
        start: &Position<WORDS>,
        text: &str,
        pushes: &mut Vec<Push>,
    ) -> Result<(Bits<WORDS>, usize), BadMove> {
        // Some programs write every letter in one case, which then says nothing.
        let case_counts = text.contains(char::is_lowercase) && text.contains(char::is_uppercase);
        let (mut boxes, mut player) = (start.boxes, self.player(start));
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
                return Err(unreadable(&format!(
                    "`{letter}` is not one of `l`, `u`, `r` and `d`"
                )));
            };
            let pushes_box = case_counts.then(|| letter.is_uppercase());
            let (next, beyond) = self
                .step(&boxes, player, way, pushes_box)
                .map_err(|fault| {
                    BadMove::new(
                        written,
                        format!("`{letter}` from {} {fault}", self.level.name(player)),
                    )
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
        Ok((boxes, player))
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
