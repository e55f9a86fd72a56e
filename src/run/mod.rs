//! What every engine shares: the run that it is handed, with its limits and counters, and the
//! outcome that it becomes.

mod allocator;
mod budget;
mod context;
mod engine;
mod engine_info;
mod error;
mod exploration;
mod journal;
mod machine;
mod report;
mod settings;
mod view;

pub use allocator::CountingAllocator;
#[cfg(feature = "reference")]
pub(crate) use allocator::heap_in_use;
pub(crate) use allocator::{merge_freed_blocks, release_free_memory};
pub use budget::{Budget, Lease, Meter};
pub(crate) use budget::{Pace, lock};
pub use context::Run;
pub(crate) use context::{Guidance, HIGHEST_ESTIMATE, least_gain};
pub use engine::{DynEngine, Engine, Finding};
pub use engine_info::{EngineInfo, Need};
pub use error::{Error, Halt, StopReason};
pub use exploration::{Census, Exploration};
pub(crate) use journal::Journal;
#[cfg(feature = "cli")]
pub(crate) use machine::{default_memory_limit, make_room_for_threads, resident_bytes};
pub(crate) use report::Ending;
pub use report::{Outcome, Report, Solution, Stage, ValueReport, ValueSolution};
pub use settings::{Cancel, HeuristicChoice, Progress, Stats, SymmetryChoice, Task};
pub(crate) use settings::{Limits, Observers};
pub(crate) use view::View;
