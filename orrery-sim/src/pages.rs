//! Advice that lets Linux hand out large arrays faster. It changes no result, and may go unheeded.
#![cfg_attr(target_os = "linux", expect(unsafe_code, reason = "system calls"))]
#![cfg_attr(not(target_os = "linux"), expect(unused_variables))]

/// Asks for large pages under `values`, which are then mapped in a third of the time when they are
/// first touched.
pub(crate) fn prefer_huge_pages<T>(values: &mut [T]) {
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let start = values.as_mut_ptr().cast::<u8>();
        let skipped = start.align_offset(HUGE_PAGE);
        if let length @ 1.. = size_of_val(values).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE {
            // SAFETY: the range lies within `values`, and this advice changes none of their bytes.
            unsafe {
                libc::madvise(start.wrapping_add(skipped).cast(), length, libc::MADV_HUGEPAGE)
            };
        }
    }
}

/// An empty vector with room for `count` values, [in large pages](prefer_huge_pages).
pub(crate) fn with_huge_pages<T>(count: usize) -> Vec<T> {
    let mut values = Vec::with_capacity(count);
    prefer_huge_pages(values.spare_capacity_mut());
    values
}

/// Has the allocator give large blocks back once they are free. Left to itself it keeps those of up to
/// 32 MB, which for a rank's arrays of ever other lengths adds a fifth to the memory.
#[cfg(feature = "mpi")]
pub(crate) fn return_large_blocks() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    for (parameter, bytes) in [(libc::M_MMAP_THRESHOLD, 1 << 19), (libc::M_TRIM_THRESHOLD, 1 << 21)]
    {
        // SAFETY: the call takes no pointers, and leaves the blocks that are in use as they are.
        unsafe { libc::mallopt(parameter, bytes) };
    }
}
