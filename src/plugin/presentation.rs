//! How a puzzle's states, moves and answers are written for people.

use std::fmt;

use super::Picture;
use super::configs::Configs;
use crate::puzzle::{Puzzle, transitions};
use crate::run::Solution;

/// How a puzzle is shown. Every method has a default, so `impl Presentation for Mine {}` will do.
pub trait Presentation: Puzzle + Sized {
    /// A state as lines of text. The default is its `Debug` form.
    fn draw(&self, state: &Self::State) -> String {
        format!("{state:?}")
    }

    /// A state as a board, for web pages. Without one, they show what [`draw`](Self::draw) gives.
    fn picture(&self, state: &Self::State) -> Option<Picture> {
        let _ = state;
        None
    }

    /// Each state of a path, drawn. Override this where a state forgets something that people
    /// follow from move to move, such as which of two alike pieces is which.
    fn draw_path(&self, states: &[Self::State], moves: &[Self::Move]) -> Vec<String> {
        let _ = moves;
        states.iter().map(|state| self.draw(state)).collect()
    }

    /// As [`draw_path`](Self::draw_path), for pictures.
    fn picture_path(&self, states: &[Self::State], moves: &[Self::Move]) -> Option<Vec<Picture>> {
        let _ = moves;
        states.iter().map(|state| self.picture(state)).collect()
    }

    /// One move, as played in `state`. The default is its `Debug` form, less any quotes around it.
    fn write_move(&self, state: &Self::State, played: &Self::Move) -> String {
        let _ = state;
        let debug = format!("{played:?}");
        let unquoted = |quote| debug.strip_prefix(quote)?.strip_suffix(quote);
        let name = unquoted('"').or_else(|| unquoted('\''));
        name.unwrap_or(&debug).to_owned()
    }

    /// A whole path, as one string for each move. `states` holds the start, and then the state
    /// after each move. Override this where a move's notation depends on the moves before it.
    fn write_moves(&self, states: &[Self::State], moves: &[Self::Move]) -> Vec<String> {
        let steps = states.iter().zip(moves);
        steps
            .map(|(state, played)| self.write_move(state, played))
            .collect()
    }

    /// Reads a path from `start`, and pushes each of its moves on to `moves`.
    ///
    /// The default matches the text against what [`write_moves`](Self::write_moves) gives for each
    /// legal move. Moves are separated by spaces or commas, and may be in another letter case.
    ///
    /// # Errors
    ///
    /// Fails at the first move that cannot be read or played, leaving those before it in `moves`.
    fn read_moves(
        &self,
        start: &Self::State,
        text: &str,
        moves: &mut Vec<Self::Move>,
    ) -> Result<(), BadMove> {
        let mut state = start.clone();
        let mut rest = text.trim_start_matches(is_separator);
        while !rest.is_empty() {
            let (mut names, mut steps) = (Vec::new(), transitions(self, &state));
            for step in &steps {
                let states = [state.clone(), step.next.clone()];
                names.push(
                    self.write_moves(&states, std::slice::from_ref(&step.played))
                        .concat(),
                );
            }
            let chosen = match_move(rest, &names)?;
            let step = steps.swap_remove(chosen);
            moves.push(step.played);
            state = step.next;
            rest = rest[names[chosen].len()..].trim_start_matches(is_separator);
        }
        Ok(())
    }

    /// A puzzle that starts where the legal `moves` lead, for `--after`. Override this only if they
    /// can leave the puzzle between two states, as a walk with no push does in Sokoban. By default the
    /// search begins from the last state that [`read_moves`](Self::read_moves) reaches.
    fn after(&self, moves: &str) -> Option<Self> {
        let _ = moves;
        None
    }

    /// Whether each start is a question of its own, with its own solution. By default one
    /// solution, from any start, answers the puzzle.
    fn solves_each_start(&self) -> bool {
        false
    }

    /// What a record gives as the `start` of a solution.
    fn start_name(&self, start: &Self::State) -> Option<String> {
        let _ = start;
        None
    }

    /// How a state is written as the start of a config, which is all that `generate` needs.
    fn configs(&self) -> Configs<'_, Self> {
        Configs::none("its plug-in does not write states as configs (`Presentation::configs`)")
    }

    /// The `answer` of a record whose searches all finished, with one solution for each that found
    /// any. The default is the least cost, or `-1` if there is no solution.
    fn answer(&self, solutions: &[Solution<Self>]) -> String {
        let least = solutions.iter().map(Solution::cost).min();
        least.map_or_else(|| "-1".to_owned(), |cost| cost.to_string())
    }
}

/// A move that cannot be read, or cannot be played where it stands.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BadMove {
    /// The move as it was written.
    pub written: String,
    /// What is wrong with it.
    pub reason: String,
}

impl BadMove {
    /// Says that the move `written` is wrong, and why.
    pub fn new(written: impl Into<String>, reason: impl Into<String>) -> Self {
        Self {
            written: written.into(),
            reason: reason.into(),
        }
    }
}

impl fmt::Display for BadMove {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`: {}", self.written, self.reason)
    }
}

impl std::error::Error for BadMove {}

fn is_separator(character: char) -> bool {
    character.is_whitespace() || character == ','
}

/// Which of the legal moves, given by `names`, opens `text`.
fn match_move(text: &str, names: &[String]) -> Result<usize, BadMove> {
    const SHOWN: usize = 12;
    // A name may hold spaces, so the longest wins. Among equals, the exact case wins.
    let rank = |name: &String| {
        let (head, tail) = text.split_at_checked(name.len())?;
        let is_whole = !name.is_empty() && tail.chars().next().is_none_or(is_separator);
        (is_whole && head.eq_ignore_ascii_case(name)).then_some((name.len(), head == name))
    };
    let ranks = names.iter().enumerate().rev();
    let best = ranks
        .filter_map(|(index, name)| Some((index, rank(name)?)))
        .max_by_key(|&(_, rank)| rank);
    best.map(|(index, _)| index).ok_or_else(|| {
        let reason = match names.len() {
            0 => "no move is legal here".to_owned(),
            1..=SHOWN => format!("the legal moves here are {}", names.join(", ")),
            all => {
                let (shown, more) = (names[..SHOWN].join(", "), all - SHOWN);
                format!("the legal moves here are {shown} and {more} more")
            }
        };
        BadMove::new(text.split(is_separator).next().unwrap_or(text), reason)
    })
}
