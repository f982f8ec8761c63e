//! knockon as `go test -exec`, as Cargo's runner, and as its wrapper of rustc.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::SystemTime;
use std::{env, fs};

use super::{IDLE, PROGRAMS};

pub const GO: &str = "--wrap-go-test";
pub const CARGO: &str = "--wrap-cargo-test";
/// Cargo gives a wrapper of rustc no arguments of its own, so this variable tells that it is one.
pub const WRAPS_RUSTC: &str = "KNOCKON_WRAPS_RUSTC";
/// The variables that a test program gets back as they were. Each has its old value under this prefix.
pub const RESTORED: [&str; 3] =
    ["CARGO_BUILD_BUILD_DIR", "CARGO_TARGET_DIR", "RUSTC_WORKSPACE_WRAPPER"];
pub const OLD: &str = "KNOCKON_OLD_";

/// In a program's folder.
pub(super) const ABOUT: &str = "program.json";
pub const GO_PROFILE: &str = "cover.out";
pub const GO_LOG: &str = "testlog.txt";

/// `None` unless a build tool has started this process in place of another program.
pub fn run_as_wrapper() -> Option<ExitCode> {
    let words: Vec<_> = env::args_os().skip(1).collect();
    let command = match &words[..] {
        [kind, scratch, program, rest @ ..] if kind == GO || kind == CARGO => {
            let Some(command) = test_program(kind == GO, scratch.as_ref(), program.as_ref(), rest)
            else {
                return Some(ExitCode::SUCCESS);
            };
            command
        }
        [rustc, rest @ ..] if env::var_os(WRAPS_RUSTC).is_some() && is_rustc(rustc) => {
            compiler(rustc, rest)
        }
        _ => return None,
    };
    Some(hand_over(command))
}

/// `None` for a program that is only to be built.
fn test_program(
    is_go: bool,
    scratch: &Path,
    program: &Path,
    words: &[OsString],
) -> Option<Command> {
    let mut command = Command::new(program);
    let is_list = words.iter().any(|it| it == "--list");
    if !is_go {
        command.env_remove(WRAPS_RUSTC);
        for name in RESTORED {
            match env::var_os(format!("{OLD}{name}")) {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        // rustdoc builds a doctest in a temporary folder.
        let folder = program.parent().and_then(Path::file_name);
        if !folder.is_some_and(|it| it == "deps" || it == "examples") {
            command.args(words);
            return Some(command);
        }
    }
    let cwd = env::current_dir().and_then(fs::canonicalize).unwrap_or_default();
    let idle = fs::read(scratch.join(IDLE)).unwrap_or_default();
    if serde_json::from_slice::<BTreeSet<PathBuf>>(&idle).is_ok_and(|it| it.contains(&cwd)) {
        if !is_go && !is_list {
            _ = writeln!(
                io::stdout(),
                "\nrunning 0 tests\nknockon: none of them ran what changed\n"
            );
        }
        return None;
    }
    // Without a folder the program runs all the same, and has no trace.
    match (own_folder(scratch, program, &cwd).ok().filter(|_| !is_list), is_go) {
        (Some(own), true) => command.args(with_go_outputs(words, &own)),
        (Some(own), false) => command.args(words).env("LLVM_PROFILE_FILE", own.join("%p.profraw")),
        (None, _) => command.args(words),
    };
    Some(command)
}

fn own_folder(scratch: &Path, program: &Path, cwd: &Path) -> io::Result<PathBuf> {
    let time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
    let own = scratch.join(PROGRAMS).join(format!("{}-{time}", std::process::id()));
    fs::create_dir(&own)?;
    fs::write(own.join(ABOUT), serde_json::to_vec(&(cwd.join(program), cwd))?)?;
    Ok(own)
}

/// The go tool reads the profile and the log too, and then deletes them. So they are linked.
fn with_go_outputs(words: &[OsString], own: &Path) -> Vec<OsString> {
    let mut words = words.to_vec();
    for (flag, name) in [("-test.coverprofile=", GO_PROFILE), ("-test.testlogfile=", GO_LOG)] {
        let kept = own.join(name);
        match words.iter().find_map(|it| it.to_str()?.strip_prefix(flag)) {
            Some(given) => _ = fs::write(&kept, "").and_then(|()| link(&kept, given.as_ref())),
            None if name == GO_LOG => {
                words.insert(0, crate::command::words::with_path(flag, &kept))
            }
            None => {}
        }
    }
    words
}

#[cfg(unix)]
fn link(file: &Path, name: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(file, name)
}

#[cfg(not(unix))]
fn link(file: &Path, name: &Path) -> io::Result<()> {
    fs::hard_link(file, name)
}

fn is_rustc(word: &OsStr) -> bool {
    Path::new(word).file_stem().is_some_and(|it| it == "rustc")
        || env::var_os("RUSTC").is_some_and(|it| it == word)
}

/// What the compiler itself runs is left as it is.
fn compiler(rustc: &OsStr, words: &[OsString]) -> Command {
    let value = |option: &str| words.windows(2).find(|it| it[0] == option)?[1].to_str();
    let is_for_tests = value("--crate-name").is_some_and(|it| !it.starts_with("build_script_"))
        && value("--crate-type") != Some("proc-macro");
    let mut command = Command::new(rustc);
    command.args(words).args(is_for_tests.then_some("-Cinstrument-coverage"));
    command
}

/// The program takes this process over, so that signals and the exit status are its own.
#[cfg(unix)]
fn hand_over(mut command: Command) -> ExitCode {
    let error = std::os::unix::process::CommandExt::exec(&mut command);
    failed(&command, &error)
}

#[cfg(not(unix))]
fn hand_over(mut command: Command) -> ExitCode {
    match command.status() {
        Ok(status) => std::process::exit(status.code().unwrap_or(1)),
        Err(error) => failed(&command, &error),
    }
}

fn failed(command: &Command, error: &io::Error) -> ExitCode {
    let program = command.get_program().display();
    _ = writeln!(io::stderr(), "knockon: {program} cannot be started: {error}");
    ExitCode::FAILURE
}
