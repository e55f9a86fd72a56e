//! The `.tws` format of ksolve and twsearch.
//!
//! A set of `n` pieces with `m` orientations becomes `n` × `m` positions, one for each side of each
//! piece, so a file gives an ordinary config and its pieces are found again from the moves.

mod moves;
mod sets;

use super::config::PermutationConfig;
use super::label::Label;
use crate::config::{Excerpt, InputError, Instance, Instances, Text};
use moves::Moves;
use sets::{Line, Lines, Sets, expect_words};

#[derive(Default)]
struct File<'a> {
    sets: Sets<'a>,
    solved: Option<Vec<Label>>,
    moves: Moves<'a>,
    /// Where each scramble begins. There may be very many, so each is read only when it is wanted.
    scrambles: Vec<usize>,
}

/// One instance for each scramble, or the solved state if there is none.
pub(super) fn read(text: &Text) -> Result<Instances<'_, PermutationConfig>, InputError> {
    let mut file = File::default();
    let mut lines = lines_of(text);
    while let Some(line) = lines.next() {
        file.command(&line, &mut lines)?;
    }
    let solved = file.solved_config(text)?;
    if file.scrambles.is_empty() {
        return Ok(Box::new([Ok(Instance::new(solved))].into_iter()));
    }
    let mut lines = lines_of(text);
    let scrambles = std::mem::take(&mut file.scrambles).into_iter();
    Ok(Box::new(scrambles.map_while(move |offset| {
        let opening = lines.find(|line| line[0].offset() == offset)?;
        Some(file.scramble(&opening, &mut lines, &solved))
    })))
}

fn lines_of(text: &Text) -> impl Iterator<Item = Line<'_>> {
    let words = |line| Excerpt::words(line).take_while(|word| !word.as_str().starts_with('#'));
    let lines = text.lines().map(move |line| Vec::from_iter(words(line)));
    lines.filter(|line| !line.is_empty())
}

impl<'a> File<'a> {
    fn command(&mut self, line: &Line<'a>, lines: Lines<'a, '_>) -> Result<(), InputError> {
        let (command, sets) = (line[0], &mut self.sets);
        let fault = |cause| sets::fault(command, format!("`{}` {cause}", command.as_str()));
        match (command.as_str(), &self.solved) {
            ("Name", _) => {}
            ("Set", None) => sets.add(line)?,
            ("Solved" | "StartState", None) if !sets.is_empty() => {
                expect_words(line, "Solved")?;
                self.solved = Some(sets.read_state(command, lines, None)?);
            }
            ("Set" | "Solved", Some(_)) => {
                return Err(fault("must not come after the solved state"));
            }
            ("Move" | "MoveTransformation", Some(_)) => {
                expect_words(line, "Move NAME")?;
                self.moves
                    .add(line[1], sets.read_move(command, lines)?, true)?;
            }
            ("MoveAlias", Some(_)) => {
                expect_words(line, "MoveAlias NAME MOVE")?;
                self.moves.add_sequence(line, false);
            }
            ("MoveSequence", Some(_)) if line.len() < 3 => {
                expect_words(line, "MoveSequence NAME MOVES")?
            }
            ("MoveSequence", Some(_)) => self.moves.add_sequence(line, true),
            ("Scramble" | "ScrambleState" | "StartState" | "ScrambleAlg", Some(_)) => {
                expect_words(line, &format!("{} NAME", command.as_str()))?;
                sets::block(command, lines)?;
                self.scrambles.push(command.offset());
            }
            (
                "Solved" | "StartState" | "Move" | "MoveTransformation" | "MoveAlias"
                | "MoveSequence" | "Scramble" | "ScrambleState" | "ScrambleAlg",
                None,
            ) => {
                let mend = "a file has its sets, its solved state, its moves and then any scrambles; \
                            give a `.scr` file of scrambles after its puzzle's file";
                return Err(fault("comes before the sets or the solved state").help(mend));
            }
            _ if sets.is_empty() => {
                let cause = "`permutation` reads RON, JSON, a `.tws` definition or the 54 letters of a cube, and this is none of them";
                let mend = "write `permutation(field: value, …)`, or begin with `Set NAME PIECES ORIENTATIONS`";
                return Err(sets::fault(command, cause).help(mend));
            }
            ("Illegal", _) => {
                let mend = "every move must be legal in every state";
                return Err(fault("is not supported").help(mend));
            }
            _ => return Err(fault("is not a supported command of the `.tws` format")),
        }
        Ok(())
    }

    /// The puzzle with all its moves, starting at the goal.
    fn solved_config(&mut self, text: &Text) -> Result<PermutationConfig, InputError> {
        let Some(solved) = &self.solved else {
            let last = text.lines().filter(|line| !line.as_str().is_empty()).last();
            return Err(InputError::new("the file has no solved state")
                .at(last.map(Excerpt::place).unwrap_or_default())
                .help("add a `Solved` block after the sets"));
        };
        self.moves.resolve_sequences()?;
        let mut config = PermutationConfig::new(solved.clone()).goal(solved.clone());
        self.moves.add_to(&mut config)?;
        Ok(config.layout(self.sets.layout()))
    }

    fn scramble(
        &self,
        opening: &Line<'a>,
        lines: Lines<'a, '_>,
        solved: &PermutationConfig,
    ) -> Result<Instance<PermutationConfig>, InputError> {
        let (command, name) = (opening[0], opening[1]);
        let mut config = solved.clone();
        if command.as_str() == "ScrambleAlg" {
            let sources = self.moves.product(&sets::block(command, lines)?.concat())?;
            for (label, source) in config.start.iter_mut().zip(sources) {
                label.clone_from(&solved.start[usize::from(source)]);
            }
        } else {
            config.start = self.sets.read_state(command, lines, Some(&solved.start))?;
        }
        Ok(Instance::new(config).titled(name.as_str()).at(name.place()))
    }
}
