//! Running an engine that counts a space by depth.

use super::attempt::Attempt;
use crate::puzzle::Puzzle;
use crate::run::{Census, Error, Exploration, Guidance, Halt, StopReason, SymmetryChoice};

impl<P: Puzzle> Attempt<'_, P> {
    pub fn explore(mut self) -> Result<Exploration<P::State>, Error> {
        if !self.info.explores {
            return Err(self.info.cannot_explore());
        }
        self.explores = true;
        self.admit()?;
        let wants_classes = self.symmetry == SymmetryChoice::On;
        let may_reduce = self.symmetry != SymmetryChoice::Off && self.info.counts_classes;
        let by_classes = may_reduce && self.can_count_by_classes();
        if !by_classes {
            self.symmetry = SymmetryChoice::Off;
        }
        let mut census = self.count(true)?;
        let mut classes = (wants_classes && by_classes).then_some(census.classes);
        if wants_classes && !by_classes && census.is_whole() {
            self.budget.note(
                "states and classes are counted one after the other, because the starts are not \
                 symmetric or the size of a class is not known",
            );
            self.symmetry = SymmetryChoice::On;
            match self.count(false)? {
                reduced if reduced.is_whole() => classes = Some(reduced.classes),
                reduced => census.cut_short = reduced.cut_short,
            }
        }
        let (mut stages, stats) = self.journal.stages().finished(self.budget.stats());
        Ok(Exploration {
            depths: census.depths,
            classes,
            farthest: census.farthest,
            stopped: census.cut_short,
            engine: stages.pop().unwrap_or_default().engine,
            stats,
        })
    }

    fn count(&self, counts_states: bool) -> Result<Census<P::State>, Error> {
        self.budget.forget_bounds(true);
        let mut census = Census::new(self.budget.depth_limit(), counts_states);
        let ending = self.with_run(Guidance::None, &mut |run| {
            self.engine.run_explore(run, &mut census)
        });
        self.budget.ask_for_fault(self.puzzle)?;
        if census.cut_short == Some(StopReason::Incomplete) {
            (self.budget).note("the next depth holds more states than a count can");
        }
        match ending {
            Err(Halt::Failed(error)) => return Err(error),
            Err(Halt::Stopped(reason)) => census.cut_short = census.cut_short.or(Some(reason)),
            Ok(()) => {}
        }
        Ok(census)
    }
}
