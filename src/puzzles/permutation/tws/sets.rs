//! The sets of a `.tws` file, and the blocks that give a state or a move for each.

use super::super::drawing::Layout;
use super::super::label::Label;
use super::super::mapping::{MOST_POSITIONS, Wide, identity};
use crate::config::{Excerpt, InputError};

/// The words of a line, of which there is at least one.
pub(super) type Line<'a> = Vec<Excerpt<'a>>;
pub(super) type Lines<'a, 'b> = &'b mut dyn Iterator<Item = Line<'a>>;

const PIECES_A_ROW: usize = 12;

#[derive(Default)]
pub(super) struct Sets<'a>(Vec<Set<'a>>);

#[derive(Clone, Copy)]
struct Set<'a> {
    name: &'a str,
    pieces: usize,
    orientations: usize,
    first_position: usize,
}

/// The lines between a command and its `End`.
pub(super) struct Block<'a> {
    pub lines: Vec<Line<'a>>,
    /// The newer of the format's two styles counts pieces from 0, and gives a move's twists by
    /// where the pieces arrive. The older gives them by where they leave.
    is_newer_style: bool,
}

/// What a block puts on one place: a piece as it was written and as counted from 0, and its
/// orientation, or `None` for `?`.
type Placed<'a> = (Excerpt<'a>, usize, Option<usize>);

pub(super) fn fault(word: Excerpt, cause: impl Into<String>) -> InputError {
    InputError::new(cause).at(word.place())
}

/// Fails unless the line has as many words as `form`.
pub(super) fn expect_words(line: &Line, form: &str) -> Result<(), InputError> {
    let (found, wanted) = (line.len(), form.split(' ').count());
    if found == wanted {
        return Ok(());
    }
    let cause = format!("this line has {found} words, but needs {wanted}");
    Err(fault(line[0], cause).help(format!("write `{form}`")))
}

impl<'a> Block<'a> {
    pub fn read(command: Excerpt, rest: Lines<'a, '_>) -> Result<Self, InputError> {
        let name = command.as_str();
        let mut block = Self {
            lines: Vec::new(),
            is_newer_style: matches!(name, "StartState" | "ScrambleState" | "MoveTransformation"),
        };
        for line in rest {
            if line[0].as_str() == "End" {
                return expect_words(&line, "End").map(|()| block);
            }
            block.lines.push(line);
        }
        Err(fault(command, format!("this `{name}` has no `End`")))
    }
}

fn number(word: Excerpt, least: usize, most: usize) -> Result<usize, InputError> {
    let written = word.as_str();
    let is_in_range = |number: &usize| (least..=most).contains(number);
    let number = written.parse().ok().filter(is_in_range);
    let cause = || format!("`{written}` is not a number from {least} to {most}");
    number.ok_or_else(|| fault(word, cause()))
}

impl<'a> Sets<'a> {
    pub fn positions(&self) -> usize {
        self.0.last().map_or(0, |set| set.position(set.pieces, 0))
    }

    pub fn add(&mut self, line: &Line<'a>) -> Result<(), InputError> {
        expect_words(line, "Set NAME PIECES ORIENTATIONS")?;
        let name = line[1].as_str();
        if self.0.iter().any(|set| set.name == name) {
            return Err(fault(line[1], format!("there are two sets named `{name}`")));
        }
        self.0.push(Set {
            name,
            pieces: number(line[2], 1, MOST_POSITIONS)?,
            orientations: number(line[3], 1, MOST_POSITIONS)?,
            first_position: self.positions(),
        });
        if self.positions() > MOST_POSITIONS {
            let cause =
                format!("with `{name}` the puzzle has more than {MOST_POSITIONS} positions");
            let mend = "each piece takes a position for each of its orientations";
            return Err(fault(line[1], cause).help(mend));
        }
        Ok(())
    }

    /// Shows one side of each piece, which tells its orientation too.
    pub fn layout(&self) -> Layout {
        let rows = |set: &Set| {
            let places = Vec::from_iter((0..set.pieces).map(|it| set.position(it, 0).to_string()));
            Vec::from_iter(places.chunks(PIECES_A_ROW).map(|row| row.join(" ")))
        };
        Layout::Rows(self.0.iter().flat_map(rows).collect())
    }

    /// Reads the solved state, or a scramble of `solved`. A set that is left out is solved.
    pub fn read_state(
        &self,
        block: &Block<'a>,
        solved: Option<&[Label]>,
    ) -> Result<Vec<Label>, InputError> {
        let in_order = self.0.iter().flat_map(|set| {
            let sides = 0..set.pieces * set.orientations;
            sides.map(|side| set.label(side / set.orientations, Some(side)))
        });
        let mut labels = solved.map_or_else(|| in_order.collect(), <[_]>::to_vec);
        for (set, places) in self.entries(block)? {
            let mut unused = labels[set.first_position..set.position(set.pieces, 0)].to_vec();
            for (place, &(word, piece, twist)) in places.iter().enumerate() {
                let (name, written) = (set.name, word.as_str());
                let mut alike = places.iter().filter(|(_, other, _)| *other == piece);
                if set.orientations > 1 && alike.any(|(.., it)| it.is_some() != twist.is_some()) {
                    let cause =
                        format!("only some of the pieces `{written}` have the orientation `?`");
                    return Err(fault(word, cause));
                }
                for side in 0..set.orientations {
                    let label = set.label(piece, twist.map(|twist| twist + side));
                    if let Some(index) = unused.iter().position(|it| *it == label) {
                        unused.swap_remove(index);
                    } else if solved.is_some() {
                        let cause =
                            format!("the solved state of `{name}` has no piece `{written}` left");
                        let mend = "use the solved state's pieces, with `?` for the same ones";
                        return Err(fault(word, cause).help(mend));
                    }
                    labels[set.position(place, side)] = label;
                }
            }
        }
        Ok(labels)
    }

    /// Reads a move, as the position that each position takes its label from.
    pub fn read_move(&self, block: &Block<'a>) -> Result<Wide, InputError> {
        let mut sources = identity();
        for (set, places) in self.entries(block)? {
            for (place, &(word, from, _)) in places.iter().enumerate() {
                let (count, name) = (set.pieces, set.name);
                if from >= count || places[..place].iter().any(|(_, other, _)| *other == from) {
                    let cause =
                        format!("a move must list each of the {count} pieces of `{name}` once");
                    return Err(fault(word, cause));
                }
                let (.., Some(twist)) = places[if block.is_newer_style { place } else { from }]
                else {
                    return Err(fault(word, "a move cannot have `?` for an orientation"));
                };
                for side in 0..set.orientations {
                    sources[set.position(place, side)] = set.position(from, side + twist) as u8;
                }
            }
        }
        Ok(sources)
    }

    /// The sets that `block` names, each with what is on its places.
    fn entries(&self, block: &Block<'a>) -> Result<Vec<(Set<'a>, Vec<Placed<'a>>)>, InputError> {
        let opens_row = |it: char| it == '?' || it.is_ascii_digit();
        let is_row = |line: &Line| line[0].as_str().starts_with(opens_row);
        let mut entries: Vec<(Set, _)> = Vec::new();
        for lines in block.lines.chunk_by(|_, next| is_row(next)) {
            let (word, name) = (lines[0][0], lines[0][0].as_str());
            let Some(&set) = self.0.iter().find(|set| set.name == name) else {
                return Err(fault(word, format!("there is no set named `{name}`"))
                    .help("name a set, or close the block with `End`"));
            };
            expect_words(&lines[0], name)?;
            if entries.iter().any(|(set, _)| set.name == name) {
                return Err(fault(word, format!("this block gives `{name}` twice")));
            }
            entries.push((set, set.read(lines, usize::from(!block.is_newer_style))?));
        }
        Ok(entries)
    }
}

impl<'a> Set<'a> {
    /// Reads the rows that follow the set's name, where pieces count from `first`.
    fn read(&self, lines: &[Line<'a>], first: usize) -> Result<Vec<Placed<'a>>, InputError> {
        let Self { name, pieces, .. } = *self;
        if !(2..=3).contains(&lines.len()) {
            let cause = format!("`{name}` needs a row of pieces, and may have one of orientations");
            return Err(fault(lines[0][0], cause));
        }
        if let Some(row) = lines[1..].iter().find(|row| row.len() != pieces) {
            let found = row.len();
            let cause = format!("this row has {found} numbers, but `{name}` has {pieces} pieces");
            return Err(fault(row[0], cause));
        }
        let read = |(place, &word): (usize, _)| {
            let piece = number(word, first, MOST_POSITIONS)? - first;
            let twist = match lines.get(2).map(|row| row[place]) {
                None => Some(0),
                Some(twist) if twist.as_str() == "?" => None,
                Some(twist) => Some(number(twist, 0, self.orientations - 1)?),
            };
            Ok((word, piece, twist))
        };
        lines[1].iter().enumerate().map(read).collect()
    }

    fn position(&self, place: usize, side: usize) -> usize {
        self.first_position + place * self.orientations + side % self.orientations
    }

    /// The label on one side of a piece: `3`, `3+1`, or `3?` where the sides are alike.
    fn label(&self, piece: usize, side: Option<usize>) -> Label {
        let number = piece + 1;
        match side.map(|side| side % self.orientations) {
            None if self.orientations > 1 => format!("{number}?").into(),
            None | Some(0) => number.into(),
            Some(side) => format!("{number}+{side}").into(),
        }
    }
}
