//! The search algorithms, interchangeable on any puzzle.

#[cfg(feature = "cluster")]
mod cluster;
mod disk;

#[cfg(feature = "cluster")]
pub use cluster::*;
pub use disk::*;

/// What it takes to write an engine of your own. Start at [`Engine`](custom::Engine).
pub mod custom {
    pub use crate::run::{
        Budget, Census, Engine, EngineInfo, Finding, Halt, Lease, Meter, Need, Run,
    };
}

pub use crate::run::DynEngine;

/// Chooses.
pub struct Auto;
impl custom::Engine for Auto {
    fn info(&self) -> custom::EngineInfo {
        custom::EngineInfo::new("auto", "")
    }
    fn solve<P: crate::Puzzle>(
        &self,
        _: &custom::Run<'_, P>,
    ) -> Result<custom::Finding<P::State>, custom::Halt> {
        Err(crate::StopReason::Incomplete.into())
    }
}
impl Auto {
    pub(crate) fn first_choice<P: crate::Puzzle>(
        _: &P,
        _: crate::HeuristicChoice,
    ) -> crate::run::Delegate {
        crate::run::Delegate {
            engine: custom::Engine::info(&Auto),
            because: "",
        }
    }
}
