//! Counting memory where all of it passes.
//!
//! Only the allocator sees a state's own heap or another crate's tables. Each thread adds up its
//! own changes and publishes them in lumps, so that threads do not fight over one counter.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::Once;
use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;

/// The system allocator, counted, so that memory statistics are exact.
///
/// The memory limit holds without it, but what states hold on the heap is then known only roughly.
/// With it, a search is charged for all that the process allocates, other searches included.
/// On glibc it also has large blocks go back to the system as soon as they are freed.
///
/// ```
/// #[global_allocator]
/// static ALLOCATOR: puzzle_search::CountingAllocator = puzzle_search::CountingAllocator;
/// # fn main() {}
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct CountingAllocator;

static IN_USE: AtomicI64 = AtomicI64::new(0);
static PEAK: AtomicI64 = AtomicI64::new(0);

thread_local! {
    static UNPUBLISHED: Cell<i64> = const { Cell::new(0) };
}

const LUMP: i64 = 8 << 10;

/// What a block really takes from a typical `malloc`, which matters when states are small boxes.
///
/// The optimiser may pretend that any size was granted. The cap keeps sums from overflowing then,
/// since an allocator must never panic.
#[inline]
fn footprint(size: usize) -> i64 {
    ((size + 8).next_multiple_of(16) as u64).clamp(32, 1 << 48) as i64
}

#[inline]
fn count(change: i64) {
    let unpublished = UNPUBLISHED.get() + change;
    UNPUBLISHED.set(unpublished);
    if unpublished.abs() >= LUMP {
        flush_thread();
    }
}

/// Publishes this thread's changes, which would be lost when it ends.
pub(super) fn flush_thread() {
    let change = UNPUBLISHED.replace(0);
    PEAK.fetch_max(IN_USE.fetch_add(change, Relaxed) + change, Relaxed);
}

/// The bytes allocated now, or 0 if the allocator is not installed.
pub(crate) fn heap_in_use() -> u64 {
    (IN_USE.load(Relaxed) + UNPUBLISHED.get()).max(0) as u64
}

pub(super) fn heap_peak() -> u64 {
    PEAK.load(Relaxed).max(0) as u64
}

/// Forgets the peak so far, and returns the bytes allocated now.
pub(super) fn restart_peak() -> u64 {
    let in_use = heap_in_use();
    if in_use > 0 {
        static ONCE: Once = Once::new();
        ONCE.call_once(map_large_blocks);
    }
    PEAK.store(in_use as i64, Relaxed);
    in_use
}

/// Left alone, glibc comes to keep blocks of up to 32 MiB on its heap, where those that are freed
/// stay in memory uncounted. That took a process a fifth past its limit.
fn map_large_blocks() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: these settings change where later blocks are put, and nothing else.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 128 << 10);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 512 << 10);
    }
}

/// Asks the allocator to give the holes in its heap back to the system, since no limit counts them.
pub(crate) fn release_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it touches only memory that is free.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// Glibc puts off merging small freed blocks until a large one is asked for. After a search's
/// states are freed, that takes a tenth of the search's time, unless they are still in the cache.
pub(crate) fn merge_freed_blocks() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(2048)));
}

/// How much memory has been touched for the first time, at one page a fault.
#[derive(Default)]
pub(super) struct Faulted {
    pub of_thread: u64,
    pub of_process: u64,
}

/// Only Linux tells one thread's faults from another's.
pub(super) fn faulted_bytes() -> Faulted {
    #[cfg(target_os = "linux")]
    // SAFETY: `rusage` is plain numbers, and stays zero if the call fails.
    let bytes = |who| unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(who, &raw mut usage);
        usage.ru_minflt as u64 * libc::sysconf(libc::_SC_PAGESIZE) as u64
    };
    #[cfg(target_os = "linux")]
    return Faulted {
        of_thread: bytes(libc::RUSAGE_THREAD),
        of_process: bytes(libc::RUSAGE_SELF),
    };
    #[cfg(not(target_os = "linux"))]
    Faulted::default()
}

// SAFETY: every call goes unchanged to the system allocator, and counting allocates nothing.
unsafe impl GlobalAlloc for CountingAllocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the contract of `alloc`.
        counted(unsafe { System.alloc(layout) }, layout.size(), 0)
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the contract of `alloc_zeroed`.
        let block = unsafe { System.alloc_zeroed(layout) };
        counted(block, layout.size(), 0)
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        // SAFETY: the caller keeps the contract of `realloc`.
        let block = unsafe { System.realloc(block, layout, new_size) };
        counted(block, new_size, footprint(layout.size()))
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(-footprint(layout.size()));
        // SAFETY: the caller keeps the contract of `dealloc`.
        unsafe { System.dealloc(block, layout) }
    }
}

#[inline]
fn counted(block: *mut u8, size: usize, given_back: i64) -> *mut u8 {
    if !block.is_null() {
        count(footprint(size) - given_back);
    }
    block
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_for_the_largest_size_is_refused_without_a_panic() {
        let layout = Layout::new::<[u8; 64]>();
        // SAFETY: the size is valid for this alignment, and a refusal leaves the block as it was.
        unsafe {
            let block = CountingAllocator.alloc(layout);
            let grown = CountingAllocator.realloc(block, layout, isize::MAX as usize);
            assert!(std::hint::black_box(grown).is_null());
            CountingAllocator.dealloc(block, layout);
        }
    }
}
