//! Shows an address in the user's browser.

use std::env;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use tempfile::TempPath;

/// Other users can read a command line, so the browser is given a private file that leads on to
/// `link`, which must be percent-encoded. The file lasts as long as the returned value.
pub fn open(
    link: &str,
    folder: &Path,
    on_failure: impl FnOnce(io::Error) + Send + 'static,
) -> io::Result<TempPath> {
    let mut file = tempfile::Builder::new().prefix("open-").suffix(".html").tempfile_in(folder)?;
    write!(
        file,
        r#"<!doctype html><title>knockon</title><meta http-equiv="refresh" content="0;url={link}">
<a href="{link}">Open the dashboard</a>"#
    )?;
    let page = file.into_temp_path();

    let program = opener();
    let mut command = Command::new(&program);
    command.arg(&page).env_remove(crate::http::TOKEN_VARIABLE);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // Ctrl-C is for the server, and must not close a browser that this started.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    std::thread::Builder::new().spawn(move || {
        let cause = match command.status() {
            // Explorer exits with 1 whatever happened.
            Ok(status) if status.success() || program == "explorer" => return,
            Ok(status) => status.to_string(),
            Err(error) => error.to_string(),
        };
        on_failure(io::Error::other(format!("{}: {cause}", program.display())));
    })?;
    Ok(page)
}

fn opener() -> OsString {
    let of_system = match env::consts::OS {
        "macos" => "open",
        "windows" => "explorer",
        _ => "xdg-open",
    };
    env::var_os("BROWSER").filter(|it| !it.is_empty()).unwrap_or_else(|| of_system.into())
}
