//! A project in a temporary folder.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use knockon_model::{Explain, Files, Progress};
use knockon_repo::{Base, Checkout, Git, RepoError, Root};
use tempfile::TempDir;

pub struct Project {
    pub path: PathBuf,
    temporary: Arc<TempDir>,
}

impl Project {
    /// Outside git. Each file holds its own name.
    pub fn plain(files: &[&str]) -> Self {
        let temporary = Arc::new(TempDir::new().unwrap());
        let path = dunce::canonicalize(temporary.path()).unwrap().join("project");
        fs::create_dir(&path).unwrap();
        let project = Self { path, temporary };
        project.add(files);
        project
    }

    /// On `main`, with the files in its one commit.
    pub fn committed(files: &[&str]) -> Self {
        let project = Self::plain(files);
        project.git("init -b main");
        project.commit(&[]);
        project
    }

    /// Another folder, given relative to this one.
    pub fn at(&self, relative: &str) -> Self {
        let path = dunce::canonicalize(self.path.join(relative)).unwrap();
        Self { path, temporary: self.temporary.clone() }
    }

    pub fn clone_with(&self, flags: &str) -> Self {
        self.git(&format!("clone --no-local {flags} . ../clone"));
        self.at("../clone")
    }

    pub fn add(&self, files: &[&str]) {
        for file in files {
            self.write(file, format!("{file}\n"));
        }
    }

    pub fn write(&self, file: &str, content: impl AsRef<[u8]>) {
        let path = self.path.join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    #[cfg(unix)]
    pub fn link(&self, link: &str, target: &str) {
        std::os::unix::fs::symlink(target, self.path.join(link)).unwrap();
    }

    /// Adds `files`, commits all there is, and returns the commit.
    pub fn commit(&self, files: &[&str]) -> String {
        self.add(files);
        self.git("add -A");
        self.git("commit --allow-empty -m work");
        self.git("rev-parse HEAD")
    }

    pub fn git(&self, arguments: &str) -> String {
        let output = Command::new("git")
            .args(["-c", "user.name=test", "-c", "user.email=test@example.com"])
            .args(["-c", "protocol.file.allow=always"])
            .args(shlex::split(arguments).unwrap())
            .env("GIT_CONFIG_GLOBAL", self.temporary.path().join("absent"))
            .env_remove("GIT_DIR")
            .env_remove("GIT_INDEX_FILE")
            .env_remove("GIT_WORK_TREE")
            .current_dir(&self.path)
            .output()
            .expect("these tests need git");
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "git {arguments}: {said}");
        String::from_utf8_lossy(&output.stdout).trim_end().to_owned()
    }

    /// Runs the first git command that the error's help suggests.
    pub fn follow(&self, error: &RepoError) {
        let help = error.help();
        self.git(help.split('`').find_map(|part| part.strip_prefix("git ")).unwrap());
    }

    pub fn root(&self) -> Root {
        Root::discover(Some(Path::new(".")), &self.path).unwrap()
    }

    pub fn open(&self) -> Git {
        Git::open(&self.root()).unwrap()
    }

    pub fn walk(&self) -> Checkout {
        Checkout::walk(&self.root(), Default::default(), &Progress::default()).unwrap()
    }

    pub fn files(&self) -> Vec<String> {
        self.walk().tree().paths().iter().map(ToString::to_string).collect()
    }

    pub fn base(&self, named: Option<&str>, env: &[(&str, &str)]) -> Result<Base, RepoError> {
        let lookup = |name: &str| env.iter().find(|set| set.0 == name).map(|set| set.1.into());
        self.open().base(named, &lookup)
    }

    /// Each change as `Status [from -> ]path[ lines]`.
    pub fn since(&self, base: &Base) -> Vec<String> {
        let changes = self.open().changes(base).unwrap().into_iter().map(|change| {
            let from = change.from.as_ref().map(|from| format!("{from} -> ")).unwrap_or_default();
            let line = format!("{:?} {from}{} {}", change.status, change.path, change.lines());
            line.trim_end().to_owned()
        });
        changes.collect()
    }

    pub fn changes(&self) -> Vec<String> {
        self.since(&self.base(None, &[]).unwrap())
    }
}
