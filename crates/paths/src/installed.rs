//! Tells the paths of installed code: dependencies and standard libraries.

use super::reported_path::ReportedPath;

#[derive(Clone, Copy)]
pub enum Installed<'a> {
    /// The path below `site-packages`, where the project itself may be installed.
    PythonPackage(&'a str),
    Other,
}

const SYSTEM_FOLDERS: [&str; 10] = [
    "/usr/include/",
    "/usr/lib/",
    "/usr/lib64/",
    "/usr/local/go/",
    "/usr/local/include/",
    "/usr/local/lib/",
    "/usr/share/go",
    "/opt/homebrew/",
    "/Library/Developer/",
    "/Applications/Xcode",
];

pub fn of(path: &ReportedPath) -> Option<Installed<'_>> {
    let text = &path.text;
    let mut found = SYSTEM_FOLDERS.iter().any(|f| text.starts_with(f)).then_some(Installed::Other);
    let mut outer = "";
    for (start, end) in path.cuts().zip(path.cuts().skip(1)) {
        let (folder, rest) = (&text[start..end - 1], &text[end..]);
        let is = |name| path.same(folder, name);
        if is("site-packages") || is("dist-packages") {
            found = Some(Installed::PythonPackage(rest));
        } else if is("node_modules") || (found.is_none() && is_store(outer, folder, rest)) {
            found = Some(Installed::Other);
        }
        outer = folder;
    }
    found
}

/// Whether a toolchain or a package manager keeps code in `outer/folder`.
fn is_store(outer: &str, folder: &str, rest: &str) -> bool {
    let versioned = |part: &str, name: &str| {
        part.split_at_checked(name.len()).is_some_and(|(start, version)| {
            start.eq_ignore_ascii_case(name) && version.starts_with(|c: char| c.is_ascii_digit())
        })
    };
    match (outer, folder) {
        (_, ".rustup" | ".pyenv" | ".m2" | ".gradle" | ".yarn" | "hostedtoolcache") => true,
        (_, "bower_components" | "Program Files" | "Program Files (x86)") => true,
        (".cargo" | "cargo", "registry" | "git") | ("rustlib" | "libexec", "src") => true,
        ("rustc", commit) => commit.len() == 40,
        ("lib" | "lib64", _) => versioned(folder, "python") || versioned(folder, "pypy"),
        // `Lib` is the standard library of every Python on Windows.
        (_, "Lib") => rest.ends_with(".py"),
        (_, "lib") => versioned(outer, "python") || versioned(outer, "miniconda"),
        ("go", "src") => rest.starts_with("runtime/") || rest.starts_with("testing/"),
        (_, "src") => versioned(outer, "go"),
        (_, "vendor") => rest.ends_with(".go"),
        // Go's module cache: `errors@v0.9.1`.
        _ => folder.split_once('@').is_some_and(|(_, version)| versioned(version, "v")),
    }
}
