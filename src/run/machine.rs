//! What this machine lets the process have, and how much of it the process holds.

use std::sync::LazyLock;
use std::thread;

/// For a system that cannot tell how much memory it has.
const GUESS: u64 = 2 << 30;

/// Stacks may take one part in this many of a capped address space, and arenas another.
const THREAD_SHARE: u64 = 16;
const STACK_BYTES: u64 = 2 << 20;

/// The memory of this process, in bytes.
struct Usage {
    mapped: u64,
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    resident: u64,
    anonymous: u64,
}

pub(super) fn cores() -> usize {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
    *CORES
}

/// Most of the memory that the process could get when first asked.
pub(crate) fn default_memory_limit() -> u64 {
    static LIMIT: LazyLock<u64> =
        LazyLock::new(|| most_of(system::obtainable_bytes().unwrap_or(GUESS)));
    LIMIT.min(highest_memory_limit())
}

/// Under `ulimit -v`, a search allowed more than this would abort before it reached its limit.
pub(super) fn highest_memory_limit() -> u64 {
    static LIMIT: LazyLock<u64> = LazyLock::new(|| {
        address_space_cap().map_or(u64::MAX, |cap| {
            let mapped = system::usage().map_or(0, |usage| usage.mapped);
            most_of(cap.saturating_sub(mapped + 2 * (cap / THREAD_SHARE)))
        })
    });
    *LIMIT
}

/// Keeps threads from using up a capped address space, and says how many there is room for.
///
/// Call it before starting one. glibc reserves an arena for each thread, which no limit counts.
pub(crate) fn make_room_for_threads() -> usize {
    static THREADS: LazyLock<usize> = LazyLock::new(|| {
        let Some(share) = address_space_cap().map(|cap| cap / THREAD_SHARE) else {
            return usize::MAX;
        };
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        {
            const ARENA_BYTES: u64 = 64 << 20;
            // The first thread's arena reserves nothing.
            let arenas = (1 + share / ARENA_BYTES).min(8 * cores() as u64);
            // SAFETY: this setting changes where later blocks are put, and nothing else.
            unsafe { libc::mallopt(libc::M_ARENA_MAX, arenas as libc::c_int) };
        }
        usize::try_from(1 + share / STACK_BYTES).unwrap_or(usize::MAX)
    });
    *THREADS
}

/// The physical memory that the process holds now, or 0 where the system does not say.
#[cfg(feature = "cli")]
pub(crate) fn resident_bytes() -> u64 {
    system::usage().map_or(0, |usage| usage.resident)
}

/// The part of the resident memory that no file backs: heaps and stacks, but no mapped table.
///
/// On Linux it costs one read of a short file. Other systems give all resident memory.
pub(crate) fn anonymous_bytes() -> Option<u64> {
    system::usage().map(|usage| usage.anonymous)
}

/// The rest is for gaps in the heap, and for what is allocated between two looks at the limit.
fn most_of(bytes: u64) -> u64 {
    bytes / 5 * 4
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

/// Linux has the figures in the files of proc(5) and cgroups(7), which saves building `sysinfo`.
#[cfg(target_os = "linux")]
mod system {
    use std::fs;
    use std::path::Path;

    use super::Usage;

    /// What the machine has available, unless a control group leaves this process less.
    pub(super) fn obtainable_bytes() -> Option<u64> {
        let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
        let in_groups = room_in_groups(&groups, Path::new("/sys/fs/cgroup"));
        let on_machine = number(Path::new("/proc/meminfo"), "MemAvailable:").map(|kib| kib << 10);
        on_machine.into_iter().chain(in_groups).min()
    }

    pub(super) fn usage() -> Option<Usage> {
        // SAFETY: `sysconf` only returns a number.
        let page_bytes = u64::try_from(unsafe { libc::sysconf(libc::_SC_PAGESIZE) }).ok()?;
        let text = fs::read_to_string("/proc/self/statm").ok()?;
        let mut figures = text.split_whitespace();
        let mut next_bytes = || Some(figures.next()?.parse::<u64>().ok()? * page_bytes);
        let mapped = next_bytes()?;
        let resident = next_bytes()?;
        let backed_by_files = next_bytes()?;
        Some(Usage {
            mapped,
            resident,
            anonymous: resident.saturating_sub(backed_by_files),
        })
    }

    /// The least room in any of `groups` or their ancestors, since a limit binds all groups below it.
    fn room_in_groups(groups: &str, mount: &Path) -> Option<u64> {
        let room_by_line = |line: &str| {
            let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
            // Version 2 names no controllers. Above `memory.high`, a process is slowed to a crawl.
            // The cache of files can be reclaimed, but for `shmem`, which is what tmpfs holds.
            let (limits, held): (&[&str], _) = match controllers {
                "" => (&["memory.max", "memory.high"], ["anon", "shmem"]),
                "memory" => (&["memory.limit_in_bytes"], ["total_rss", "total_shmem"]),
                _ => return None,
            };
            let room = |group| room_in_group(&mount.join(controllers).join(group), limits, &held);
            Path::new(group).ancestors().filter_map(room).min()
        };
        groups.lines().filter_map(room_by_line).min()
    }

    /// The lowest of a group's `limits`, less the statistics named in `held`.
    fn room_in_group(folder: &Path, limits: &[&str], held: &[&str]) -> Option<u64> {
        let read = |file| fs::read_to_string(folder.join(file)).ok();
        let limit = |file| read(file)?.trim().parse::<u64>().ok();
        let lowest = limits.iter().filter_map(limit).min()?;
        let statistics = folder.join("memory.stat");
        let held = held.iter().filter_map(|name| number(&statistics, name));
        Some(lowest.saturating_sub(held.sum()))
    }

    /// The number that follows the word `name` in a file.
    fn number(file: &Path, name: &str) -> Option<u64> {
        let text = fs::read_to_string(file).ok()?;
        let mut words = text.split_whitespace().skip_while(|&word| word != name);
        words.nth(1)?.parse().ok()
    }

    #[cfg(test)]
    mod tests {
        use super::*;

        #[test]
        fn the_tightest_ancestor_limits_a_group_in_either_version() {
            let mount = tempfile::tempdir().unwrap();
            for (file, text) in [
                ("jobs/memory.max", "1000\n"),
                ("jobs/memory.stat", "anon_thp 7\nanon 300\nfile 600\n"),
                ("jobs/loose/memory.max", "900\n"),
                ("jobs/unlimited/memory.max", "max\n"),
                ("jobs/tight/memory.max", "200\n"),
                ("slowed/memory.max", "max\n"),
                ("slowed/memory.high", "800\n"),
                ("slowed/both/memory.max", "600\n"),
                ("slowed/both/memory.high", "550\n"),
                ("slowed/tmpfs/memory.max", "700\n"),
                ("slowed/tmpfs/memory.high", "max\n"),
                (
                    "slowed/tmpfs/memory.stat",
                    "anon 100\nfile 500\nshmem 450\nshmem_thp 9\n",
                ),
                ("memory/tmpfs/memory.limit_in_bytes", "500\n"),
                (
                    "memory/tmpfs/memory.stat",
                    "shmem 1\ntotal_rss 100\ntotal_shmem 30\n",
                ),
                ("memory/old/memory.limit_in_bytes", "500\n"),
                ("memory/old/memory.stat", "rss 1\ntotal_rss 100\n"),
            ] {
                let path = mount.path().join(file);
                fs::create_dir_all(path.parent().unwrap()).unwrap();
                fs::write(path, text).unwrap();
            }
            for (groups, room) in [
                ("0::/jobs/without-a-controller\n", Some(700)),
                ("0::/jobs/unlimited\n", Some(700)),
                ("0::/jobs/loose\n", Some(700)),
                ("0::/jobs/tight\n", Some(200)),
                ("5:cpu:/jobs\n4:memory:/old/child\n0::/\n", Some(400)),
                ("0::/slowed\n", Some(800)),
                ("0::/slowed/both\n", Some(550)),
                ("0::/slowed/tmpfs\n", Some(150)),
                ("4:memory:/tmpfs\n", Some(370)),
                ("0::/\n", None),
            ] {
                assert_eq!(room_in_groups(groups, mount.path()), room, "{groups}");
            }
        }

        #[test]
        fn this_machine_gives_its_figures() {
            assert!(obtainable_bytes() > Some(1 << 20));
            let written = std::hint::black_box(vec![1_u8; 32 << 20]);
            let usage = usage().unwrap();
            assert!(usage.anonymous >= written.len() as u64);
            assert!(usage.anonymous < usage.resident && usage.resident < usage.mapped);
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

    use super::Usage;

    pub(super) fn obtainable_bytes() -> Option<u64> {
        let mut system = System::new().ok()?;
        system.refresh_memory();
        // On macOS, the pages that other programs are using count as available.
        let unused = system.total_memory().saturating_sub(system.used_memory());
        Some(system.available_memory().min(unused)).filter(|&bytes| bytes > 0)
    }

    pub(super) fn usage() -> Option<Usage> {
        let mut system = System::new().ok()?;
        let id = sysinfo::get_current_pid().ok()?;
        let memory = ProcessRefreshKind::nothing().with_memory();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, memory);
        let process = system.process(id)?;
        Some(Usage {
            mapped: process.virtual_memory(),
            resident: process.memory(),
            anonymous: process.memory(),
        })
    }
}
