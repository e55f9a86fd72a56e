//! The `.tws` format of ksolve and twsearch.
//!
//! A set of `n` pieces with `m` orientations becomes `n` × `m` positions, one for each side of each
//! piece, so a file gives an ordinary config and its pieces are found again from the moves.

mod moves;
mod sets;

use super::config::PermutationConfig;
use super::label::Label;
use crate::config::{Excerpt, InputError, Instance, Place, Text};
use moves::Moves;
use sets::{Line, Lines, Numbering, Sets, expect_words};

/// A start, as the file gives it.
enum Scramble<'a> {
    Labels(Vec<Label>),
    Moves(Vec<Excerpt<'a>>),
}

#[derive(Default)]
struct File<'a> {
    sets: Sets<'a>,
    solved: Option<Vec<Label>>,
    moves: Moves<'a>,
    scrambles: Vec<(Excerpt<'a>, Scramble<'a>)>,
}

/// One instance for each scramble, or the solved state if there is none.
pub(super) fn read(text: &Text) -> Result<Vec<Instance<PermutationConfig>>, InputError> {
    let words = |line| Excerpt::words(line).take_while(|word| !word.as_str().starts_with('#'));
    let mut lines = text
        .lines()
        .map(|line| Vec::from_iter(words(line)))
        .filter(|line| !line.is_empty());
    let mut file = File::default();
    while let Some(line) = lines.next() {
        file.command(&line, &mut lines)?;
    }
    let last = text.lines().filter(|line| !line.as_str().is_empty()).last();
    file.instances(last.map(Excerpt::place).unwrap_or_default())
}

impl<'a> File<'a> {
    fn command(&mut self, line: &Line<'a>, lines: Lines<'a, '_>) -> Result<(), InputError> {
        let (command, sets) = (line[0], &mut self.sets);
        let numbering = match command.as_str() {
            "StartState" | "ScrambleState" | "MoveTransformation" => Numbering::FromZero,
            _ => Numbering::FromOne,
        };
        let fault = |cause: &str| {
            InputError::new(format!("`{}` {cause}", command.as_str())).at(command.place())
        };
        match (command.as_str(), &self.solved) {
            ("Name", _) => {}
            ("Set", None) => sets.add(line)?,
            ("Solved" | "StartState", None) if !sets.is_empty() => {
                expect_words(line, "Solved")?;
                self.solved = Some(sets.read_state(command, lines, numbering, None)?);
            }
            ("Set" | "Solved", Some(_)) => {
                return Err(fault("must not come after the solved state"));
            }
            ("Move" | "MoveTransformation", Some(_)) => {
                expect_words(line, "Move NAME")?;
                self.moves
                    .add(line[1], sets.read_move(command, lines, numbering)?, true)?;
            }
            ("MoveAlias", Some(_)) => {
                expect_words(line, "MoveAlias NAME MOVE")?;
                self.moves.add_sequence(line, false);
            }
            ("MoveSequence", Some(_)) if line.len() < 3 => {
                expect_words(line, "MoveSequence NAME MOVES")?
            }
            ("MoveSequence", Some(_)) => self.moves.add_sequence(line, true),
            ("Scramble" | "ScrambleState" | "StartState", Some(solved)) => {
                expect_words(line, "Scramble NAME")?;
                let labels = sets.read_state(command, lines, numbering, Some(solved))?;
                self.scrambles.push((line[1], Scramble::Labels(labels)));
            }
            ("ScrambleAlg", Some(_)) => {
                expect_words(line, "ScrambleAlg NAME")?;
                let names = sets::block(command, lines)?.concat();
                self.scrambles.push((line[1], Scramble::Moves(names)));
            }
            (
                "Solved" | "StartState" | "Move" | "MoveTransformation" | "MoveAlias"
                | "MoveSequence" | "Scramble" | "ScrambleState" | "ScrambleAlg",
                None,
            ) => {
                let mend = "a file has its sets, its solved state, its moves and then any scrambles; \
                            join a file of scrambles to the end of its puzzle's file";
                return Err(fault("comes before the sets or the solved state").help(mend));
            }
            _ if sets.is_empty() => {
                let cause =
                    "`permutation` reads RON or JSON or a `.tws` definition, and this is neither";
                let mend = "write `permutation(field: value, …)`, or begin with `Set NAME PIECES ORIENTATIONS`";
                return Err(InputError::new(cause).at(command.place()).help(mend));
            }
            ("Illegal", _) => {
                return Err(
                    fault("is not supported").help("every move must be legal in every state")
                );
            }
            _ => return Err(fault("is not a supported command of the `.tws` format")),
        }
        Ok(())
    }

    fn instances(mut self, end: Place) -> Result<Vec<Instance<PermutationConfig>>, InputError> {
        let Some(solved) = self.solved else {
            return Err(InputError::new("the file has no solved state")
                .at(end)
                .help("add a `Solved` block after the sets"));
        };
        self.moves.resolve_sequences()?;
        let config = PermutationConfig::new(solved.clone())
            .goal(solved.clone())
            .layout(self.sets.layout());
        let config = self.moves.add_to(config)?;
        if self.scrambles.is_empty() {
            return Ok(vec![Instance::new(config)]);
        }
        let instance = |(name, scramble): (Excerpt, Scramble)| {
            let mut config = config.clone();
            config.start = match scramble {
                Scramble::Labels(labels) => labels,
                Scramble::Moves(names) => {
                    let sources = self.moves.product(&names)?.into_iter().take(solved.len());
                    sources
                        .map(|source| solved[usize::from(source)].clone())
                        .collect()
                }
            };
            Ok(Instance::new(config).titled(name.as_str()).at(name.place()))
        };
        self.scrambles.into_iter().map(instance).collect()
    }
}
