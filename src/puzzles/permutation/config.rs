//! What a permutation puzzle's file holds, and the faults that it can have.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use foldhash::HashSet;
use serde::Deserialize;
use serde::de::value::SeqAccessDeserializer;
use serde::de::{Deserializer, Error, MapAccess, SeqAccess, Unexpected, Visitor};

use super::drawing::Layout;
use super::label::Label;
use super::mapping::{Alphabet, MOST_POSITIONS, Wide, copies, cycles, identity};
use crate::config::{InputError, Place};
use crate::puzzles::refuse;

pub(super) const MOST_MOVES: usize = 1 << 15;

/// A permutation puzzle, as its file gives it.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(from = "Written")]
#[non_exhaustive]
pub struct PermutationConfig {
    /// The legal moves, each with its name and its cycles of positions. The cycle `[a, b, c]`
    /// sends what is at `a` to `b`, `b` to `c` and `c` to `a`. A file gives them as a map, and
    /// may give a move as a list of images instead, as [`with_images`](Self::with_images) does.
    pub moves: NamedMoves,
    /// The label at each position, counting from 0. Labels may repeat.
    pub start: Vec<Label>,
    /// The labels to reach. The default is `start`, sorted.
    pub goal: Option<Vec<Label>>,
    /// Where the positions are drawn.
    pub layout: Layout,
    /// Turns of the whole puzzle, and names for series of moves. Both serve only to read moves.
    pub(super) rotations: Arc<Vec<NamedMove>>,
    pub(super) aliases: Arc<Vec<(String, String)>>,
    /// What was wrong with a list of images, which its cycles could not show.
    fault: Option<InputError>,
}

/// A `Vec` of names and cycles, which clones share until one is changed. A file may hold very many
/// starts for the same moves.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NamedMoves(Arc<Vec<NamedMove>>);

type NamedMove = (String, Vec<Vec<usize>>);

impl Deref for NamedMoves {
    type Target = Vec<NamedMove>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for NamedMoves {
    fn deref_mut(&mut self) -> &mut Self::Target {
        Arc::make_mut(&mut self.0)
    }
}

impl<'a> IntoIterator for &'a NamedMoves {
    type Item = &'a NamedMove;
    type IntoIter = std::slice::Iter<'a, NamedMove>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl PermutationConfig {
    /// A puzzle with no moves yet, whose goal is to sort `start`.
    pub fn new(start: impl IntoIterator<Item = impl Into<Label>>) -> Self {
        Self {
            moves: NamedMoves::default(),
            start: start.into_iter().map(Into::into).collect(),
            goal: None,
            layout: Layout::default(),
            rotations: Arc::default(),
            aliases: Arc::default(),
            fault: None,
        }
    }

    /// Adds a legal move. Its inverse is not added with it.
    #[must_use]
    pub fn with_move(
        mut self,
        name: impl Into<String>,
        cycles: impl IntoIterator<Item = impl IntoIterator<Item = usize>>,
    ) -> Self {
        let cycles = cycles.into_iter().map(Vec::from_iter);
        self.moves.push((name.into(), cycles.collect()));
        self
    }

    /// Adds a legal move as a list of images: for each position in turn, where its label goes.
    #[must_use]
    pub fn with_images(
        mut self,
        name: impl Into<String>,
        images: impl IntoIterator<Item = usize>,
    ) -> Self {
        let (name, images) = (name.into(), Vec::from_iter(images));
        let cycles = self.checked_images(&name, &images).unwrap_or_else(|fault| {
            self.fault.get_or_insert(fault);
            Vec::new()
        });
        self.with_move(name, cycles)
    }

    /// Sets the labels to reach.
    #[must_use]
    pub fn goal(mut self, goal: impl IntoIterator<Item = impl Into<Label>>) -> Self {
        self.goal = Some(goal.into_iter().map(Into::into).collect());
        self
    }

    /// Sets where the positions are drawn.
    #[must_use]
    pub fn layout(mut self, layout: Layout) -> Self {
        self.layout = layout;
        self
    }

    pub(super) fn has_notation(&self) -> bool {
        !self.rotations.is_empty() || !self.aliases.is_empty()
    }

    /// The number of positions, if a byte can number them.
    fn checked_positions(&self) -> Result<usize, InputError> {
        let positions = self.start.len();
        let error = match positions {
            0 => InputError::new("`start` is empty").help("list the label at each position"),
            1..=MOST_POSITIONS => return Ok(positions),
            _ => InputError::new(format!(
                "there are {positions} positions, but the most is {MOST_POSITIONS}"
            )),
        };
        Err(error.at("start"))
    }

    /// The goal, if it has the same labels as the start.
    pub(super) fn checked_goal(&self) -> Result<Vec<Label>, InputError> {
        let Some(goal) = &self.goal else {
            let mut sorted = Vec::from_iter(&self.start);
            sorted.sort_unstable();
            return Ok(sorted.into_iter().cloned().collect());
        };
        if goal.len() != self.start.len() {
            let (goal, start) = (goal.len(), self.start.len());
            let cause = format!("`goal` has {goal} labels, but `start` has {start}");
            return refuse("goal", &cause, "give each a label for every position");
        }
        let is_extra = |label| copies(goal, label) > copies(&self.start, label);
        let Some(index) = goal.iter().rposition(is_extra) else {
            return Ok(goal.clone());
        };
        let label = &goal[index];
        let [first, last] = [&self.start, goal].map(|labels| copies(labels, label));
        let cause = format!("`goal` has {last} of the label `{label}`, but `start` has {first}");
        let mend = "moves only rearrange labels, so both need the same ones";
        refuse(Place::field("goal").index(index), &cause, mend)
    }

    pub(super) fn checked_moves(&self) -> Result<Alphabet, InputError> {
        let positions = self.checked_positions()?;
        if let Some(fault) = &self.fault {
            return Err(fault.clone());
        }
        if self.moves.len() > MOST_MOVES {
            let moves = self.moves.len();
            let cause = format!("there are {moves} moves, but the most is {MOST_MOVES}");
            return Err(InputError::new(cause).at("moves"));
        }
        let mut names = HashSet::default();
        let checked = self.moves.iter().map(|entry @ (name, _)| {
            let is_separator = |character: char| character.is_whitespace() || character == ',';
            let fault = if name.is_empty() || name.trim_matches(is_separator) != name {
                "is empty, or has a space or a comma at one end"
            } else if !names.insert(name) {
                "is used twice"
            } else {
                return self.sources("moves", entry);
            };
            Err(InputError::new(format!("the move name `{name}` {fault}"))
                .at(Place::field("moves").key(name))
                .help("give each move a name of its own, such as `flip2`"))
        });
        Ok(Alphabet::new(checked.collect::<Result<_, _>>()?, positions))
    }

    /// The cycles of the move `name`, which takes the label at each position to its image.
    fn checked_images(&self, name: &str, images: &[usize]) -> Result<Vec<Vec<usize>>, InputError> {
        let positions = self.checked_positions()?;
        let place = || Place::field("moves").key(name);
        if images.len() != positions {
            let count = images.len();
            let cause =
                format!("`{name}` lists {count} images, but there are {positions} positions");
            let mend =
                "say where each position goes, or for a cycle write two brackets: `[[0, 1]]`";
            return refuse(place(), &cause, mend);
        }
        let mut targets = identity();
        for (position, &image) in images.iter().enumerate() {
            let fault = if image >= positions {
                "which does not exist"
            } else if targets[..position].contains(&(image as u8)) {
                "which already receives another"
            } else {
                targets[position] = image as u8;
                continue;
            };
            let cause = format!("`{name}` sends position {position} to {image}, {fault}");
            let mend = format!("list each of 0 to {} once", positions - 1);
            return refuse(place().index(position), &cause, &mend);
        }
        Ok(written_cycles(&targets))
    }

    /// The position that each position takes its label from, for an `entry` of `field`.
    pub(super) fn sources(&self, field: &str, entry: &NamedMove) -> Result<Wide, InputError> {
        let (name, cycles) = entry;
        let (mut sources, mut used) = (identity(), [false; MOST_POSITIONS]);
        for (number, cycle) in cycles.iter().enumerate() {
            for (index, &position) in cycle.iter().enumerate() {
                let place = || Place::field(field).key(name).index(number).index(index);
                if position >= self.start.len() {
                    let cause = format!("`{name}` moves position {position}, which does not exist");
                    let mend = format!("`start` has positions 0 to {}", self.start.len() - 1);
                    return refuse(place(), &cause, &mend);
                }
                if std::mem::replace(&mut used[position], true) {
                    let cause = format!("the cycles of `{name}` overlap at position {position}");
                    return refuse(place(), &cause, "name each position at most once in a move");
                }
                sources[position] = cycle[(index + cycle.len() - 1) % cycle.len()] as u8;
            }
        }
        Ok(sources)
    }
}

/// The cycles of a move that sends each position to its item of `targets`.
pub(super) fn written_cycles(targets: &Wide) -> Vec<Vec<usize>> {
    let widen = |cycle: Vec<u8>| cycle.into_iter().map(usize::from).collect();
    cycles(targets).into_iter().map(widen).collect()
}

/// A config as a RON or JSON file writes it, where a move is either cycles or a list of images.
#[derive(Deserialize)]
#[serde(rename = "Permutation", deny_unknown_fields)]
struct Written {
    #[serde(deserialize_with = "in_order")]
    moves: Vec<(String, WrittenMove)>,
    start: Vec<Label>,
    #[serde(default)]
    goal: Option<Vec<Label>>,
    #[serde(default)]
    layout: Layout,
    #[serde(default, deserialize_with = "in_order")]
    rotations: Vec<NamedMove>,
    #[serde(default, deserialize_with = "in_order")]
    aliases: Vec<(String, String)>,
}

impl From<Written> for PermutationConfig {
    fn from(written: Written) -> Self {
        let mut config = Self::new(written.start).layout(written.layout);
        config.goal = written.goal;
        config.rotations = Arc::new(written.rotations);
        config.aliases = Arc::new(written.aliases);
        for (name, WrittenMove(cycles, images)) in written.moves {
            // `[0, 1, 2]` as images moves nothing, and is far more likely meant as a cycle.
            if images.len() > 1 && images.iter().copied().eq(0..config.start.len()) {
                let cause =
                    format!("`{name}` is a list of images that sends every position to itself");
                let mend = "for a cycle write two brackets, as in `[[0, 1, 2]]`; to move nothing write `[]`";
                let fault = InputError::new(cause).at(Place::field("moves").key(&name));
                config.fault.get_or_insert(fault.help(mend));
            }
            config = match images.is_empty() {
                true => config.with_move(name, cycles),
                false => config.with_images(name, images),
            };
        }
        config
    }
}

/// Reads a map and keeps its order, which is the order in which moves are tried.
fn in_order<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<Vec<(String, T)>, D::Error> {
    struct InOrder<T>(PhantomData<T>);

    impl<'de, T: Deserialize<'de>> Visitor<'de> for InOrder<T> {
        type Value = Vec<(String, T)>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str(r#"names with what they stand for, as in `{"swap": [[0, 1]]}`"#)
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
            std::iter::from_fn(|| map.next_entry().transpose()).collect()
        }
    }

    deserializer.deserialize_map(InOrder(PhantomData))
}

/// A move as its cycles and its images, of which it has only one kind.
struct WrittenMove(Vec<Vec<usize>>, Vec<usize>);

impl<'de> Deserialize<'de> for WrittenMove {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (mut cycles, mut images) = (Vec::new(), Vec::new());
        for item in Vec::deserialize(deserializer)? {
            match item {
                Item::Cycle(cycle) => cycles.push(cycle),
                Item::Image(image) => images.push(image),
            }
        }
        if !cycles.is_empty() && !images.is_empty() {
            let cause = "a move is a list of cycles or a list of images, not both";
            return Err(Error::custom(cause));
        }
        Ok(Self(cycles, images))
    }
}

enum Item {
    Cycle(Vec<usize>),
    Image(usize),
}

impl<'de> Deserialize<'de> for Item {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ItemVisitor)
    }
}

struct ItemVisitor;

impl<'de> Visitor<'de> for ItemVisitor {
    type Value = Item;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a cycle such as `[0, 1]`, or a position")
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Item, E> {
        let too_large = |_| E::invalid_value(Unexpected::Unsigned(number), &self);
        number.try_into().map(Item::Image).map_err(too_large)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, cycle: A) -> Result<Item, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(cycle)).map(Item::Cycle)
    }
}
