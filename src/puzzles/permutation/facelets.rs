//! The 3x3x3 cube as 54 letters, face by face in the order U, R, F, D, L, B, as Kociemba's solver
//! takes it. Any six letters will do, since the centre of each face says which belongs there.

use super::config::PermutationConfig;
use super::mapping::copies;
use super::pieces::{Pieces, surplus};
use crate::config::{Excerpt, InputError, Instance, Instances, Text};

const CUBE: &str = include_str!("../../../puzzles/permutation/cube-3x3x3.ron");

const FACE: usize = 9;
const LETTERS: usize = 6 * FACE;

/// For each face of the shipped cube, which face of the text it is.
const FACES: [usize; 6] = [0, 4, 2, 1, 5, 3];

/// Whether `text` is all letters, and too many of too few kinds to be words.
pub(super) fn are_in(text: &Text) -> bool {
    let words = lines_of(text).flat_map(Excerpt::words);
    let letters = Vec::from_iter(words.flat_map(|it| it.as_str().chars()).take(LETTERS));
    let firsts = (0..letters.len()).filter(|&at| !letters[..at].contains(&letters[at]));
    let kinds = firsts.clone().count();
    let are_letters = firsts.filter(|&at| letters[at].is_alphabetic()).count() >= kinds / 2;
    letters.len() >= LETTERS / 2 && kinds <= FACE && are_letters
}

fn lines_of(text: &Text) -> impl Iterator<Item = Excerpt<'_>> {
    let is_comment = |line: &str| line.starts_with(['#', ';']) || line.starts_with("//");
    text.lines()
        .filter(move |line| !is_comment(line.as_str().trim_start()))
}

/// One instance for each cube. A cube may take several lines, and ends at the end of one.
pub(super) fn read(text: &Text) -> Result<Instances<'_, PermutationConfig>, InputError> {
    let solved: PermutationConfig = crate::plugin::load(CUBE.as_bytes())?.remove(0).config;
    let pieces = Pieces::new(&solved.checked_moves()?);
    let mut lines = lines_of(text);
    Ok(Box::new(std::iter::from_fn(move || {
        let mut letters = Vec::new();
        for line in lines.by_ref() {
            let before = letters.len();
            letters.extend(line.words().flat_map(|word| word.chunks(1)));
            // A line that is a few letters short must not borrow from the next cube.
            if letters.len() >= LETTERS || letters.len() - before > LETTERS / 2 {
                break;
            }
        }
        let place = letters.first()?.place();
        let config = cube(&letters, &pieces, solved.clone());
        Some(config.map(|config| Instance::new(config).at(place)))
    })))
}

fn cube(
    letters: &[Excerpt],
    pieces: &Pieces,
    mut config: PermutationConfig,
) -> Result<PermutationConfig, InputError> {
    const ORDER: &str = "write the faces in the order U, R, F, D, L, B, each row by row";
    let fault = |cause: String, letter: Excerpt| InputError::new(cause).at(letter.place());
    if letters.len() != LETTERS {
        let count = letters.len();
        let cause = format!("a cube has {LETTERS} letters, but this has {count}");
        return Err(fault(cause, letters[LETTERS.min(count - 1)]).help(ORDER));
    }
    let colours = Vec::from_iter(letters.iter().map(|letter| letter.as_str()));
    let count = |letter: &&Excerpt| copies(&colours, &letter.as_str());
    let too_many = letters.iter().rfind(|letter| count(letter) > FACE);
    let suspect = too_many.or_else(|| letters.iter().min_by_key(count));
    if let Some(letter) = suspect.filter(|letter| count(letter) != FACE) {
        let (colour, times) = (letter.as_str(), count(&letter));
        let cause = format!("the colour `{colour}` appears {times} times, and not {FACE}");
        return Err(fault(cause, *letter).help("a cube has six colours, each on nine stickers"));
    }
    let letter_at = |position: usize| letters[FACES[position / FACE] * FACE + position % FACE];
    let centre_of = |position: usize| letter_at(position / FACE * FACE + FACE / 2);
    config.start = Vec::from_iter((0..LETTERS).map(|at| letter_at(at).as_str().into()));
    let goal = Vec::from_iter((0..LETTERS).map(|at| centre_of(at).as_str().into()));
    if let Some(position) = surplus(&goal, &config.start) {
        let centre = centre_of(position);
        let cause = format!("two faces have the centre `{}`", centre.as_str());
        return Err(fault(cause, centre).help(ORDER));
    }

    let [first, last] = [&config.start, &goal].map(|labels| pieces.identities(labels));
    if let Some(position) = surplus(&first, &last) {
        let mut piece = pieces.piece(position as u8);
        piece.sort_unstable();
        let colours = String::from_iter(piece.iter().map(|&at| letter_at(at.into()).as_str()));
        let kind = if piece.len() == 3 { "corner" } else { "edge" };
        let cause = match last.contains(&first[position]) {
            true => format!("the {kind} `{colours}` appears twice"),
            false => format!("no {kind} has the colours `{colours}` that way round"),
        };
        return Err(fault(cause, letter_at(position)).help(ORDER));
    }
    Ok(config.goal(goal))
}
