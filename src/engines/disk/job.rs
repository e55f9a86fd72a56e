//! One search with its puzzle's type erased, so that the sweep is compiled only once.

use super::folder::Folder;
use super::key::Wide;
use super::peers::Peers;
use super::rules::{Packed, Rules};
use super::shard::Shard;
use super::sweep::sweep;
use crate::puzzle::{Packing, Puzzle};
use crate::run::{Budget, Census, Engine, Finding, Halt, Need, Run};

/// A packed state.
pub(super) type State = Vec<u8>;

/// A search to run, and where its results go.
pub(crate) struct Job<'a> {
    pub(super) rules: &'a dyn Rules,
    pub(super) starts: Vec<State>,
    pub(super) aim: Aim<'a>,
    pub budget: &'a Budget,
}

/// Takes the size of each layer, and a few of its states.
type Tally<'a> = &'a mut dyn FnMut(u64, &[State]);

pub(super) enum Aim<'a> {
    /// Holds the path to the nearest goal, once there is one.
    Solve(&'a mut Option<Vec<State>>),
    Explore(Tally<'a>),
}

/// An engine that decides where, and with whom, a job is swept.
pub(crate) trait Venue: Engine {
    fn host(&self, job: &mut Job<'_>) -> Result<(), Halt>;
}

impl Job<'_> {
    /// Searches this process's share of the states, in memory if there is no folder.
    pub fn sweep(&mut self, peers: &dyn Peers, folder: Option<&Folder>) -> Result<(), Halt> {
        let shard = Shard::new(self.rules, self.budget, peers, folder);
        match shard.width {
            0..=4 => sweep::<u32>(&shard, self),
            5..=8 => sweep::<u64>(&shard, self),
            9..=16 => sweep::<u128>(&shard, self),
            _ => sweep::<Wide>(&shard, self),
        }
    }

    pub(super) fn solves(&self) -> bool {
        matches!(self.aim, Aim::Solve(_))
    }
}

pub(crate) fn solve<P: Puzzle>(
    venue: &impl Venue,
    run: &Run<'_, P>,
) -> Result<Finding<P::State>, Halt> {
    let packing = packing_of(venue, run.puzzle())?;
    let mut path = None;
    host(venue, run, &packing, Aim::Solve(&mut path))?;
    let Some(path) = path else {
        return Ok(Finding::Exhausted);
    };
    let path = path.iter().map(|state| packing.unpack(state)).collect();
    Ok(match run.puzzle().costs() {
        None => Finding::Optimal(path),
        Some(_) => Finding::Path(path),
    })
}

pub(crate) fn explore<P: Puzzle>(
    venue: &impl Venue,
    run: &Run<'_, P>,
    census: &mut Census<P::State>,
) -> Result<(), Halt> {
    let packing = packing_of(venue, run.puzzle())?;
    let mut tally = |count, examples: &[State]| {
        census.add_depth(count, examples.iter().map(|state| packing.unpack(state)));
    };
    host(venue, run, &packing, Aim::Explore(&mut tally))
}

fn packing_of<P: Puzzle>(venue: &impl Venue, puzzle: &P) -> Result<impl Packing<P::State>, Halt> {
    let lacking = || venue.info().lacks(Need::Packing).into();
    puzzle.packing().ok_or_else(lacking)
}

fn host<P: Puzzle>(
    venue: &impl Venue,
    run: &Run<'_, P>,
    packing: &impl Packing<P::State>,
    aim: Aim<'_>,
) -> Result<(), Halt> {
    let puzzle = run.puzzle();
    let rules = Packed { puzzle, packing };
    let mut starts = Vec::new();
    for start in run.starts() {
        starts.push(rules.pack_with_care(start)?);
    }
    venue.host(&mut Job {
        rules: &rules,
        starts,
        // Borrowed anew, to last no longer than `rules`.
        aim: match aim {
            Aim::Solve(path) => Aim::Solve(path),
            Aim::Explore(tally) => Aim::Explore(tally),
        },
        budget: run.budget(),
    })
}
