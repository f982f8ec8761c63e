//! Whether a process talks with its parent over its standard input and output.

/// `parent` started `pid`, which is `server` or its launcher. `None` where the system does not
/// tell, as for the process of another user.
#[cfg(target_os = "linux")]
pub fn are_two_way(parent: u32, pid: u32, server: u32) -> Option<bool> {
    use std::fs::{read_dir, read_link};

    let stream = |pid: u32, fd: u8| {
        read_link(format!("/proc/{pid}/fd/{fd}")).ok()?.into_os_string().into_string().ok()
    };
    let (input, output) = (stream(pid, 0)?, stream(pid, 1)?);
    // A stream that the parent has for its own was handed down, and leads elsewhere.
    if stream(parent, 0).as_ref() == Some(&input) || stream(parent, 1).as_ref() == Some(&output) {
        return Some(false);
    }
    let leads_to = |holder: u32, stream: &str| {
        // The two ends of a socket pair, which is what Node gives a child, share no number.
        stream.starts_with("socket:")
            || stream.starts_with("pipe:")
                && read_dir(format!("/proc/{holder}/fd")).is_ok_and(|held| {
                    let mut links = held.flatten().filter_map(|fd| read_link(fd.path()).ok());
                    links.any(|link| link.as_os_str() == stream)
                })
    };
    // An agent's shell has both streams, but what it runs reads nothing, or a stage of a pipeline.
    let reads = stream(server, 0).is_none_or(|own| own == input || leads_to(pid, &own));
    Some(reads && leads_to(parent, &input) && leads_to(parent, &output))
}

/// macOS tells what kind each stream is, but not where it leads.
#[cfg(target_os = "macos")]
#[allow(unsafe_code)]
pub fn are_two_way(_parent: u32, _pid: u32, server: u32) -> Option<bool> {
    let mut files = [libc::proc_fdinfo { proc_fd: -1, proc_fdtype: 0 }; 64];
    let (pid, size) = (i32::try_from(server).ok()?, i32::try_from(size_of_val(&files)).ok()?);
    // SAFETY: the call writes at most `size` bytes to `files`, for which any bytes are valid.
    let written = unsafe {
        libc::proc_pidinfo(pid, libc::PROC_PIDLISTFDS, 0, files.as_mut_ptr().cast(), size)
    };
    let kinds = [libc::PROX_FDTYPE_PIPE, libc::PROX_FDTYPE_SOCKET].map(i32::cast_unsigned);
    let is_piped = |fd| files.iter().any(|f| f.proc_fd == fd && kinds.contains(&f.proc_fdtype));
    (written > 0).then(|| is_piped(0) && is_piped(1))
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub fn are_two_way(_parent: u32, _pid: u32, _server: u32) -> Option<bool> {
    None
}
