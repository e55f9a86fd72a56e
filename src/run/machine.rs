//! What this machine lets the process have.

use std::sync::LazyLock;
use std::thread;

use sysinfo::{Process, ProcessRefreshKind, ProcessesToUpdate, System};

pub(super) fn cores() -> usize {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
    *CORES
}

/// Most of the memory that the process could get when first asked.
pub(crate) fn default_memory_limit() -> u64 {
    static LIMIT: LazyLock<u64> = LazyLock::new(|| obtainable_bytes().unwrap_or(GUESS) / 5 * 4);
    *LIMIT
}

/// The physical memory that the process holds now, or 0 where the system does not say.
#[cfg(feature = "cli")]
pub(crate) fn resident_bytes() -> u64 {
    System::new().map_or(0, |mut system| {
        this_process(&mut system).map_or(0, Process::memory)
    })
}

/// For a system that cannot tell how much memory it has.
const GUESS: u64 = 2 << 30;

/// The address space that a thread may take for its stack and its own `malloc` arena.
const ADDRESSES_A_THREAD: u64 = 72 << 20;

fn obtainable_bytes() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    let mut bytes = Some(system.available_memory()).filter(|&bytes| bytes > 0)?;
    let process = this_process(&mut system);
    // The system's own `cgroup_limits` reads only the root group. A group's cache can be
    // reclaimed, so its free memory would be too low a figure.
    if let Some(group) = process.and_then(Process::cgroup_limits) {
        bytes = bytes.min(group.total_memory.saturating_sub(group.rss));
    }
    if let Some(cap) = address_space_cap() {
        let free = cap.saturating_sub(process.map_or(0, Process::virtual_memory));
        let for_threads = (cores() as u64 * ADDRESSES_A_THREAD).min(free / 2);
        bytes = bytes.min(free - for_threads);
    }
    Some(bytes)
}

fn this_process(system: &mut System) -> Option<&Process> {
    let id = sysinfo::get_current_pid().ok()?;
    let memory = ProcessRefreshKind::nothing().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, memory);
    system.process(id)
}

/// The limit that `ulimit -v` or `ulimit -d` sets.
#[cfg(unix)]
fn address_space_cap() -> Option<u64> {
    let cap = |resource| {
        let mut limit = libc::rlimit {
            rlim_cur: libc::RLIM_INFINITY,
            rlim_max: libc::RLIM_INFINITY,
        };
        // SAFETY: `limit` is valid for writing. If the call fails, it stays infinite.
        unsafe { libc::getrlimit(resource, &raw mut limit) };
        limit.rlim_cur
    };
    let cap = cap(libc::RLIMIT_AS).min(cap(libc::RLIMIT_DATA));
    #[allow(clippy::unnecessary_cast, reason = "`rlim_t` differs between systems")]
    (cap != libc::RLIM_INFINITY).then_some(cap as u64)
}

#[cfg(not(unix))]
fn address_space_cap() -> Option<u64> {
    None
}
