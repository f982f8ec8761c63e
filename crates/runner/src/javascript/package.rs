//! A package's manifest, and its package manager.

use knockon_model::RepoPath;
use serde_json::Value;

use crate::findings::{Findings, upwards};

pub struct Package {
    pub folder: RepoPath,
    /// `Null` for a folder that has only a runner's configuration.
    pub manifest: Value,
    pub manager: &'static Manager,
}

pub struct Manager {
    pub name: &'static str,
    /// Its lockfiles and the like.
    files: &'static [&'static str],
    /// Runs a program that the package has installed.
    pub exec: &'static str,
    pub test: &'static str,
}

const MANAGERS: [Manager; 4] = [
    Manager {
        name: "pnpm",
        files: &["pnpm-lock.yaml", "pnpm-workspace.yaml"],
        exec: "pnpm exec",
        test: "pnpm test",
    },
    Manager { name: "yarn", files: &["yarn.lock"], exec: "yarn", test: "yarn test" },
    // `bun test` is Bun's own runner, not the script.
    Manager { name: "bun", files: &["bun.lock", "bun.lockb"], exec: "bunx", test: "bun run test" },
    Manager { name: "npm", files: &["package-lock.json"], exec: "npx", test: "npm test" },
];

impl Package {
    pub fn read(findings: &mut Findings, folder: RepoPath) -> Self {
        let manifest = manifest(findings, &folder);
        let declared = manifest["packageManager"].as_str().and_then(|it| it.split('@').next());
        let declared = MANAGERS.iter().find(|manager| Some(manager.name) == declared);
        let locked = || {
            upwards(&folder).find_map(|folder| {
                MANAGERS.iter().find(|it| it.files.iter().any(|name| findings.has(&folder, name)))
            })
        };
        let [.., npm] = &MANAGERS;
        Self { manager: declared.or_else(locked).unwrap_or(npm), folder, manifest }
    }

    pub fn script(&self, name: &str) -> Option<&str> {
        self.manifest["scripts"][name].as_str()
    }

    /// `npm init` writes a `test` script that only prints a complaint, which does not count.
    pub fn has_test_script(&self) -> bool {
        let is_idle = |command: &str| {
            matches!(command.split_whitespace().next(), None | Some("echo" | "exit" | "true" | ":"))
        };
        self.script("test").is_some_and(|script| !script.split(['&', ';', '|']).all(is_idle))
    }

    pub fn depends_on(&self, name: &str) -> bool {
        ["devDependencies", "dependencies"].iter().any(|key| self.manifest[key].get(name).is_some())
    }
}

pub fn manifest(findings: &mut Findings, folder: &RepoPath) -> Value {
    let Some(path) = folder.join("package.json") else { return Value::Null };
    let Some(text) = findings.read(&path) else { return Value::Null };
    serde_json::from_str(&text).unwrap_or_else(|error| {
        findings.unclear(&path, &format!("it is not valid JSON ({error})"));
        Value::Null
    })
}
