//! Hints to the processor and the system about memory. None of them can change a result.
//!
//! A large hash table spends its time waiting for memory. Prefetching overlaps those waits, and
//! huge pages shorten them.

/// From this size, a block is worth a call to the system.
pub(super) const LARGE_BLOCK: usize = 4 << 20;

/// Starts loading the memory at `address`, which need not be valid.
#[inline(always)]
pub(crate) fn prefetch(address: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults and has no effect that a program can see.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(std::ptr::without_provenance(address));
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// Asks for huge pages behind a block, if it is large enough to gain from them.
pub(super) fn prefer_huge_pages(address: usize, bytes: usize) {
    #[cfg(target_os = "linux")]
    if bytes >= LARGE_BLOCK {
        // SAFETY: it only reads a setting, which Linux always has.
        let page_size = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
        // The advice must cover the allocator's whole mapping, header and padding included.
        // Advising a part would split the mapping, and a split one is copied when it grows.
        let first_page = address - address % page_size;
        let length = address + bytes + 8 - first_page;
        let start = std::ptr::without_provenance_mut(first_page);
        // SAFETY: this advice changes how memory is backed, never what it holds.
        unsafe { libc::madvise(start, length, libc::MADV_HUGEPAGE) };
    }
    #[cfg(not(target_os = "linux"))]
    let _ = (address, bytes);
}
