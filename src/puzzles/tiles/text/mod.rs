//! Plain text: which boards are starts, and what goal each of them has.
//!
//! A heading marks a goal. With none, the blank ends last, but first in a numbered list, as papers
//! print them. Where a file looks as if it meant something else, it is refused.

mod boards;

use super::config::{Boards, TilesConfig, blank_first, obstacle, spiral};
use crate::config::{Excerpt, Grid, InputError, Instance, Instances, Text};
use crate::puzzles::refuse;
use boards::{Grids, List};

const BLANK_LAST: &str = "The file gives no goal, so the blank ends last. \
    `--set goal=BlankFirst` or `--set goal=Spiral` chooses another.";
const BLANK_FIRST: &str = "The file gives no goal, so the blank ends first, as in published lists. \
    `--set goal=BlankLast` or `--set goal=Spiral` chooses another.";

/// Reads the board at a position in the file.
type Board<'a> = Box<dyn Fn(usize) -> Result<Instance<Grid>, InputError> + 'a>;

pub(super) fn read(text: &Text) -> Result<Instances<'_, TilesConfig>, InputError> {
    let grids = Grids::new(text.number_paragraphs()?);
    if grids.lines.is_empty() {
        let place = text.lines().next().map(Excerpt::place).unwrap_or_default();
        return refuse(place, "there is no board", "write rows of whole numbers");
    }
    let is_counted = grids.is_counted;
    let is_list = boards::is_list(&grids.lines);
    let mut is_numbered = false;
    let (pairs, board): (_, Board<'_>) = if is_list {
        let list = List::new(grids.lines)?;
        is_numbered = list.is_numbered();
        let spans = list.lines.iter().map(|&line| [line; 2]);
        let pairs = pair(text, spans, boards::label)?;
        (pairs, Box::new(move |at| list.board(at)))
    } else {
        let blocks = grids.blocks();
        let pairs = pair(text, blocks.iter().map(|block| grids.span(block)), |_| "")?;
        (pairs, Box::new(move |at| grids.board(&blocks[at])))
    };
    let is_goal_open = !text.is_set("goal") && !is_numbered && pairs[0].1.is_none();
    if is_goal_open && !is_counted {
        check_none_is_a_goal(&board, pairs.len())?;
    }
    Ok(Box::new(pairs.into_iter().map(move |(start, goal)| {
        let mut start = board(start)?.map(TilesConfig::of);
        if let Some(goal) = goal {
            start.config.goal = Some(board(goal)?.config);
            return Ok(start);
        }
        if is_numbered {
            start.config.goal = Some(Grid::from("BlankFirst"));
            return Ok(start.assuming("goal", BLANK_FIRST));
        }
        let needs_blank_first = |it: Boards| {
            let reaches = |goal: &[u8]| obstacle(it.frame, &it.start, goal).is_none();
            !reaches(&it.goal) && reaches(&blank_first(it.frame))
        };
        if is_goal_open && is_list && start.config.read().is_ok_and(needs_blank_first) {
            let cause = "this board can reach the goal with the blank first, but not the usual one";
            let mend = "choose with `--set goal=BlankFirst` or `--set goal=BlankLast`";
            return refuse(start.place, cause, mend);
        }
        Ok(start.assuming("goal", BLANK_LAST))
    })))
}

/// Refuses a well-known goal that stands where a goal would, but has no heading to say so.
fn check_none_is_a_goal(board: &Board<'_>, count: usize) -> Result<(), InputError> {
    let read = |at: usize| {
        let board = board(at).ok()?.map(|grid| TilesConfig::of(grid).read());
        // A title makes it one of many, and a number in its title one of two.
        let title = board.title.as_deref();
        let is_instance = title.is_some_and(|title| count > 2 || title.contains(char::is_numeric));
        Some((board.config.ok()?, board.place)).filter(|_| !is_instance)
    };
    let is_usual_goal = |at| read(at).is_some_and(|(it, _)| it.start == it.goal);
    // A list of starts may well hold the solved board, so that counts only as every second one.
    let are_pairs = count.is_multiple_of(2) && (1..count).step_by(2).all(is_usual_goal);
    let is_other_goal = |it: &Boards| {
        // Only a larger board shows a spiral.
        let is_spiral = it.frame.squares() >= 9 && it.start == spiral(it.frame);
        it.start != it.goal && (is_spiral || it.start == blank_first(it.frame))
    };
    for at in [count - 1, 0].into_iter().filter(|_| count > 1) {
        if let Some((it, place)) = read(at)
            && (are_pairs || is_other_goal(&it))
        {
            let mend = "write `Goal` above it; or, to solve every board, choose their goal, as in `--set goal=BlankLast`";
            let cause = "this board could be the goal, or another start";
            return refuse(place, cause, mend);
        }
    }
    Ok(())
}

/// A start and its goal, by their positions among the boards.
type Pair = (usize, Option<usize>);

const START: &str = "start starting initial init begin source";
const GOAL: &str = "goal target destination";
/// These also serve as titles, so they mean a goal only in a file that names its start.
const END: &str = "end ending final finish desired solved";
const FILLER: &str = "the is state board position configuration puzzle grid node matrix";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Heading {
    Start,
    Goal,
    GoalIfStartIsNamed,
    Other,
}

impl Heading {
    fn of(line: &str) -> Self {
        let line = line.to_lowercase();
        let is_in = |known: &str, word: &str| known.split(' ').any(|it| it == word);
        let words = line.split(|c: char| !c.is_alphabetic());
        let words = Vec::from_iter(words.filter(|word| !word.is_empty() && !is_in(FILLER, word)));
        let is_only = |known| !words.is_empty() && words.iter().all(|word| is_in(known, word));
        match words.iter().find(|it| is_in(START, it) || is_in(GOAL, it)) {
            Some(word) if is_in(START, word) => Self::Start,
            Some(_) if is_only(GOAL) => Self::Goal,
            None if !is_only(END) => Self::Other,
            _ => Self::GoalIfStartIsNamed,
        }
    }
}

/// Pairs the boards, given by their first and last rows. A goal serves the starts above it or, in
/// a file that opens with a goal, those below.
fn pair<'a>(
    text: &'a Text,
    boards: impl Iterator<Item = [Excerpt<'a>; 2]> + Clone,
    label: fn(Excerpt<'a>) -> &'a str,
) -> Result<Vec<Pair>, InputError> {
    let mut gap_start = 0;
    let heading = |[first, last]: [Excerpt<'a>; 2]| {
        // The gap opens with the remark on the row before, if there is one.
        let gap = text.as_str()[gap_start..first.offset()].lines();
        let lines = gap.skip(gap_start.min(1)).chain([label(first)]);
        let lines = lines.filter(|line| line.contains(char::is_alphabetic));
        gap_start = last.offset();
        lines.last().map_or(Heading::Other, Heading::of)
    };
    let headings: Vec<_> = boards.clone().map(heading).collect();
    let names_start = headings.contains(&Heading::Start);
    let is_goal = |&at: &usize| {
        headings[at] == Heading::Goal
            || (names_start && headings[at] == Heading::GoalIfStartIsNamed)
    };
    let (goals, starts): (Vec<_>, Vec<_>) = (0..headings.len()).partition(is_goal);
    if goals.is_empty() || starts.is_empty() {
        return Ok((0..headings.len()).map(|start| (start, None)).collect());
    }
    let goal_of = |start: usize| {
        let above = goals.partition_point(|&goal| goal < start);
        match goals[..] {
            [only] => Some(only),
            [0, ..] => Some(goals[above - 1]),
            _ => goals.get(above).copied(),
        }
    };
    let pairs = Vec::from_iter(starts.iter().map(|&start| (start, goal_of(start))));
    let is_unused = |&&goal: &&usize| {
        let beside = if goals[0] == 0 { goal + 1 } else { goal - 1 };
        starts.binary_search(&beside).is_err()
    };
    let lone_start = pairs.iter().find(|(_, goal)| goal.is_none());
    let (at, cause) = match (lone_start, goals.iter().find(is_unused)) {
        (Some(&(start, _)), _) => (start, "this start has no goal, though others have"),
        (None, Some(&goal)) => (goal, "this goal has no start"),
        (None, None) => return Ok(pairs),
    };
    let place = { boards }.nth(at).map(|[first, _]| first.place());
    let mend = "write each start with its goal under it, or one goal for them all";
    refuse(place.unwrap_or_default(), cause, mend)
}
