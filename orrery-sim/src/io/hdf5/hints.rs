//! Advice that lets Linux write large files faster. It changes no result, and may go unheeded.
#![cfg_attr(target_os = "linux", expect(unsafe_code, reason = "system calls"))]
#![cfg_attr(not(target_os = "linux"), expect(unused_variables))]

/// Sets room aside for some `bytes` of `file`, which then reach the disk in one piece.
pub(super) fn reserve(file: &std::fs::File, bytes: std::ops::Range<u64>) {
    #[cfg(target_os = "linux")]
    {
        let descriptor = std::os::fd::AsRawFd::as_raw_fd(file);
        let (start, length) = (bytes.start as _, (bytes.end - bytes.start) as _);
        // SAFETY: the call takes no pointers, and the descriptor stays open throughout.
        unsafe { libc::fallocate(descriptor, 0, start, length) };
    }
}

/// Lets the disk begin on some `bytes` of `file`, so that little is left to wait for at the end.
pub(super) fn start_saving(file: &std::fs::File, bytes: std::ops::Range<u64>) {
    #[cfg(target_os = "linux")]
    {
        let descriptor = std::os::fd::AsRawFd::as_raw_fd(file);
        let (start, length) = (bytes.start as _, (bytes.end - bytes.start) as _);
        // SAFETY: the call takes no pointers, and the descriptor stays open throughout.
        unsafe { libc::sync_file_range(descriptor, start, length, libc::SYNC_FILE_RANGE_WRITE) };
    }
}
