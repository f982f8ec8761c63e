//! Starts a server's process, and sees to it that none of its descendants is left.

use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;
use std::{env, io};

use process_wrap::tokio::{ChildWrapper, CommandWrap, KillOnDrop};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::time::timeout;

use super::descendants::Descendants;
use crate::Launch;

/// How long a child has to leave after its input ends, and again after SIGTERM.
pub const GRACE: Duration = Duration::from_millis(300);

/// What a program needs in order to run. The user's other variables may be keys to other services.
#[cfg(not(windows))]
const INHERITED: &str = "HOME LANG LC_ALL LOGNAME PATH SHELL TERM TMPDIR USER";
#[cfg(windows)]
const INHERITED: &str = "APPDATA COMSPEC HOMEDRIVE HOMEPATH LOCALAPPDATA PATH PATHEXT \
    PROCESSOR_ARCHITECTURE PROGRAMFILES SYSTEMDRIVE SYSTEMROOT TEMP TMP USERNAME USERPROFILE";

/// Leads a process group, or on Windows a job, which is killed when this is dropped.
pub struct Child {
    process: Box<dyn ChildWrapper>,
    descendants: Descendants,
    /// Its descendants were noted after it ended.
    is_stopped: bool,
}

impl Child {
    pub fn start(launch: &Launch) -> io::Result<(Self, ChildStdin, ChildStdout, ChildStderr)> {
        let mut command = command(launch)?;
        let descendants = Descendants::of(&mut command);
        let mut command = CommandWrap::from(command);
        command.wrap(KillOnDrop);
        #[cfg(unix)]
        command.wrap(process_wrap::tokio::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::tokio::JobObject);
        let mut child = Self { process: command.spawn()?, descendants, is_stopped: false };
        let process = &mut child.process;
        match (process.stdin().take(), process.stdout().take(), process.stderr().take()) {
            (Some(stdin), Some(stdout), Some(stderr)) => Ok((child, stdin, stdout, stderr)),
            _ => Err(io::ErrorKind::BrokenPipe.into()),
        }
    }

    /// Waits a moment for the process itself, and not for the rest of its group.
    pub async fn exit(&mut self) -> Option<ExitStatus> {
        timeout(GRACE, self.process.inner_mut().wait()).await.ok()?.ok()
    }

    pub async fn stop(mut self, stdin: ChildStdin) {
        self.descendants.note_with_others(self.process.id()).await;
        drop(stdin);
        self.end().await;
        self.descendants.note_with_others(self.process.id()).await;
        self.is_stopped = true;
    }

    async fn end(&mut self) {
        if self.exit().await.is_some() {
            return;
        }
        #[cfg(unix)]
        if self.process.signal(libc::SIGTERM).is_ok() && self.exit().await.is_some() {
            return;
        }
        let _ = self.process.start_kill();
        self.exit().await;
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        if !self.is_stopped {
            self.descendants.note(self.process.id());
        }
        let _ = self.process.start_kill();
        self.descendants.kill();
    }
}

fn command(launch: &Launch) -> io::Result<Command> {
    let folder = std::path::absolute(launch.cwd.as_deref().unwrap_or(Path::new(".")))?;
    if !folder.is_dir() {
        return Err(io::Error::other(format!("its folder {} does not exist", folder.display())));
    }
    let is_path = |name: &str| name == "PATH" || cfg!(windows) && name.eq_ignore_ascii_case("PATH");
    let declared = launch.env.iter().find(|(name, _)| is_path(name)).map(|(_, path)| path.into());
    // `which` also finds the `.cmd` that Windows has in place of `npx`.
    let program = which::which_in(&launch.command, declared.or(env::var_os("PATH")), &folder)
        .map_err(|_| io::Error::other("no such program, or it is not executable"))?;

    let inherited = INHERITED.split(' ').filter_map(|name| Some((name, env::var_os(name)?)));
    let mut command = Command::new(program);
    command.args(&launch.args).current_dir(folder).env_clear().envs(inherited).envs(&launch.env);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    #[cfg(target_os = "linux")]
    die_with_parent(&mut command);
    Ok(command)
}

/// Covers a SIGKILL of knockon, when no destructor runs.
#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "the standard library has no parent-death signal")]
fn die_with_parent(command: &mut Command) {
    // SAFETY: `prctl` is one system call, which takes no lock and allocates nothing.
    unsafe {
        command.pre_exec(|| {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong);
            Ok(())
        });
    }
}
