//! Running an engine that counts a space by depth.

use super::views::Views;
use crate::puzzle::Puzzle;
use crate::run::{
    Census, DynEngine, Error, Exploration, Guidance, Halt, StopReason, SymmetryChoice,
};

pub(super) fn explore<P: Puzzle>(
    mut views: Views<'_, P>,
    engine: &dyn DynEngine<P>,
    choice: SymmetryChoice,
) -> Result<Exploration<P::State>, Error> {
    let (info, budget) = (engine.describe(), views.budget);
    if !info.explores {
        return Err(info.cannot_explore());
    }
    info.admit(views.puzzle)?;
    views.explores = true;
    views.admit(choice)?;
    budget.limit_bound_to_depth();
    let count = |choice, counts_states| {
        budget.take_lower_bound();
        let mut census = Census::new(budget.depth_limit(), counts_states);
        let ending = views.run(Guidance::None, choice, &mut |run| {
            run.hand_over(&info, None);
            engine.run_explore(run, &mut census)
        });
        budget.ask_for_fault(views.puzzle)?;
        match ending {
            Err(Halt::Failed(error)) => Err(error),
            _ if let Some(reason) = census.cut_short => {
                if reason == StopReason::Incomplete {
                    budget.note("the next depth holds more states than a count can");
                }
                Ok((census, Some(reason)))
            }
            Err(Halt::Stopped(reason)) => Ok((census, Some(reason))),
            Ok(()) => Ok((census, None)),
        }
    };

    let by_classes =
        choice != SymmetryChoice::Off && info.counts_classes && views.can_count_by_classes();
    let (census, mut stopped) = count(
        if by_classes {
            choice
        } else {
            SymmetryChoice::Off
        },
        true,
    )?;
    let mut classes = None;
    if choice == SymmetryChoice::On && by_classes {
        classes = Some(census.classes.iter().sum());
    } else if choice == SymmetryChoice::On && matches!(stopped, None | Some(StopReason::Depth)) {
        budget.note("states and classes are counted one after the other, because the starts are not symmetric or the size of a class is not known");
        match count(choice, false)? {
            (reduced, None | Some(StopReason::Depth)) => {
                classes = Some(reduced.classes.iter().sum())
            }
            (_, reason) => stopped = reason,
        }
    }
    let stats = budget.stats();
    let last = views.journal.stages().finished(stats).pop();
    Ok(Exploration {
        depths: census.depths,
        classes,
        farthest: census.farthest,
        stopped,
        engine: last.unwrap_or_default().engine,
        stats,
    })
}
