//! What every engine shares: the run that it is handed, with its limits and counters, and the
//! outcome that it becomes.

mod allocator;
mod budget;
mod choices;
mod context;
mod engine;
mod engine_info;
mod error;
mod exploration;
mod journal;
mod machine;
mod meter;
mod outcome;
mod progress;
mod settings;
mod solution;
mod stats;
mod stop;
mod view;

pub use allocator::CountingAllocator;
pub(crate) use allocator::{heap_in_use, release_free_memory};
pub(crate) use budget::lock;
pub use budget::{Budget, Lease};
pub use choices::{HeuristicChoice, SymmetryChoice};
pub use context::Run;
pub(crate) use context::{Guidance, HIGHEST_ESTIMATE, least_gain};
pub use engine::{DynEngine, Engine, Finding};
pub use engine_info::{EngineInfo, Need};
pub use error::{Cause, Error, Halt};
pub use exploration::{Census, Exploration};
pub(crate) use journal::Journal;
#[cfg(feature = "cli")]
pub(crate) use machine::{default_memory_limit, make_room_for_threads, resident_bytes};
pub use meter::Meter;
pub use outcome::{Outcome, Report};
pub use progress::{Chore, Progress};
pub use settings::Cancel;
pub(crate) use settings::{Limits, Observers};
pub use solution::Solution;
pub use stats::{Stage, Stats};
pub use stop::StopReason;
pub(crate) use view::View;
