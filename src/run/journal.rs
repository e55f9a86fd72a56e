//! What a search learns on its way that its report must tell, however the search ends.

use std::sync::{Mutex, MutexGuard};

use super::{EngineInfo, HeuristicChoice, Stage, Stats, lock};
use crate::puzzle::Cost;

pub(crate) struct Journal<S> {
    stages: Mutex<Stages>,
    /// The cheapest path offered, with its cost.
    pub best: Mutex<Option<(Cost, Vec<S>)>>,
}

impl<S> Journal<S> {
    /// `so_far` is the work that came before this search, on the same budget.
    pub fn new(so_far: Stats) -> Self {
        Self {
            stages: Mutex::new(Stages {
                before: so_far,
                counted: so_far,
                ..Stages::default()
            }),
            best: Mutex::new(None),
        }
    }

    pub fn stages(&self) -> MutexGuard<'_, Stages> {
        lock(&self.stages)
    }

    /// Charges the work up to `so_far` to the last stage, and begins another.
    pub fn begin(
        &self,
        engine: &EngineInfo,
        because: Option<&'static str>,
        heuristic: HeuristicChoice,
        so_far: Stats,
    ) {
        let mut stages = self.stages();
        stages.charge(so_far);
        stages.chosen_because = because;
        let mut stage = Stage {
            engine: engine.name.clone(),
            heuristic: match engine.uses_heuristic {
                true => heuristic,
                false => HeuristicChoice::None,
            },
            ..Stage::default()
        };
        if let Some(idle) = stages.list.pop_if(|last| last.expanded == 0) {
            stage.elapsed = idle.elapsed;
        }
        stages.list.push(stage);
    }

    /// The stage that is running, to correct what it is said to use.
    pub fn amend(&self, change: impl FnOnce(&mut Stage)) {
        let stages = &mut *self.stages();
        if let Some(last) = stages.list.last_mut() {
            change(last);
            stages.was_ever_reduced |= last.symmetry;
        }
    }
}

/// The engines that have run, of which the last is running.
#[derive(Default)]
pub(crate) struct Stages {
    list: Vec<Stage>,
    before: Stats,
    /// The work that `list` accounts for.
    counted: Stats,
    pub chosen_because: Option<&'static str>,
    pub was_ever_reduced: bool,
}

impl Stages {
    /// Every stage, and the work of them all up to `so_far`. Neighbours that are alike count as one.
    pub fn finished(&mut self, mut so_far: Stats) -> (Vec<Stage>, Stats) {
        self.charge(so_far);
        self.list.dedup_by(|later, earlier| earlier.absorb(later));
        so_far.expanded -= self.before.expanded;
        so_far.generated -= self.before.generated;
        so_far.elapsed = so_far.elapsed.saturating_sub(self.before.elapsed);
        (self.list.clone(), so_far)
    }

    fn charge(&mut self, so_far: Stats) {
        if let Some(last) = self.list.last_mut() {
            last.expanded += so_far.expanded.saturating_sub(self.counted.expanded);
            last.generated += so_far.generated.saturating_sub(self.counted.generated);
            last.elapsed += so_far.elapsed.saturating_sub(self.counted.elapsed);
            self.counted = so_far;
        }
    }
}
