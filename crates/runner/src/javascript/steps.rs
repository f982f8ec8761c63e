//! What a package's `test` script does besides starting a test runner.

use globset::Glob;
use knockon_model::{Files, RepoPath, Step, StepTime, Steps, TestId};
use knockon_secrets::redact;

use super::package::Package;
use super::scripts::split;
use crate::browser;
use crate::command::words::name;
use crate::findings::{Findings, upwards};

/// Ends scripts that call each other in a ring.
const MAX_DEPTH: usize = 8;
const MANAGERS: [&str; 4] = ["npm", "pnpm", "yarn", "bun"];
/// These check nothing, or only act on the shell that they run in.
const IDLE: [&str; 7] = ["echo", "exit", "true", ":", "export", "set", "."];

struct Reader<'a> {
    findings: &'a Findings<'a>,
    package: &'a Package,
    starts_runner: &'a dyn Fn(&[String]) -> bool,
    /// Each step's name and command. `None` stands for tests.
    found: Vec<Option<(String, Vec<String>)>>,
}

/// `None` if the script does nothing else.
pub fn of_test_script(
    findings: &Findings,
    package: &Package,
    starts_runner: &dyn Fn(&[String]) -> bool,
) -> Option<Steps> {
    let (tree, file) = (findings.tree, findings.file(&package.folder, "package.json")?);
    let mut reader = Reader { findings, package, starts_runner, found: Vec::new() };
    reader.script("test", 0);
    let tests_at = reader.found.iter().position(Option::is_none)?;
    let mut all = Vec::<Step>::new();
    for (at, (name, command)) in (0..).zip(reader.found).filter_map(|(at, it)| Some((at, it?))) {
        let time = if at < tests_at { StepTime::Before } else { StepTime::After };
        let id = TestId(format!("{}::{}", tree.path(file), redact(&name)));
        all.extend(all.iter().all(|step| step.id != id).then_some(Step { id, command, time }));
    }
    // A tool's settings may lie in any folder above.
    let is_above = |path: &RepoPath| package.folder.is_in(path.folder());
    let sources = tree.iter().filter(|(_, path)| path.is_in(&package.folder) || is_above(path));
    let checks_types = |step: &Step| {
        let name = step.id.as_str().split_once("::").map_or("", |(_, name)| name);
        let commands = split(package.script(name).unwrap_or(name));
        commands.iter().all(|words| words[0].ends_with("tsc"))
    };
    (!all.is_empty()).then(|| Steps {
        file,
        sources: sources.map(|(file, _)| file).collect(),
        reads_documents: !all.iter().all(checks_types),
        all,
    })
}

/// The `build` script of the package that writes `output`, and that package's folder.
pub fn build_step(files: &dyn Files, output: &RepoPath) -> Option<(RepoPath, Step)> {
    let mut findings = Findings::new(files);
    let folder = upwards(output).find(|folder| findings.has(folder, "package.json"))?;
    let package = Package::read(&mut findings, folder);
    package.script("build")?;
    let id = TestId(format!("{}::build", package.folder.join("package.json")?));
    Some((
        package.folder.clone(),
        Step { id, command: run(&package, "build"), time: StepTime::Before },
    ))
}

impl Reader<'_> {
    /// A script with its `pre` and `post` scripts. One that leads to no test is a single step.
    fn script(&mut self, name: &str, depth: usize) {
        let Some(text) = self.package.script(name).filter(|_| depth < MAX_DEPTH) else { return };
        let start = self.found.len();
        // From version 2, Yarn runs neither.
        let has_hooks = !self.is_near(".yarnrc.yml");
        let hook = |reader: &mut Self, word: &str| {
            if has_hooks {
                reader.script(&format!("{word}{name}"), depth + 1);
            }
        };
        hook(self, "pre");
        // A `&&` between quotes belongs to another shell.
        let parts: Vec<_> = text.split("&&").map(str::trim).collect();
        let is_chain = parts.iter().all(|part| shlex::split(part).is_some());
        for part in if is_chain { parts } else { vec![text] } {
            if part.starts_with("cd ") {
                // What follows runs in another folder, so the script cannot be taken apart.
                let is_test = text.contains("test");
                self.found.push((!is_test).then(Default::default));
                break;
            }
            self.command(part, depth);
        }
        hook(self, "post");
        if self.found.len() > start && self.found[start..].iter().all(Option::is_some) {
            self.found.truncate(start);
            self.found.push(Some((name.to_owned(), run(self.package, name))));
        }
    }

    fn command(&mut self, text: &str, depth: usize) {
        let commands = split(text);
        if commands.iter().all(|words| IDLE.contains(&words[0].as_str())) {
            return;
        }
        if let [words] = &commands[..]
            && let Some(names) = self.called_scripts(words)
        {
            return names.iter().for_each(|name| self.script(name, depth + 1));
        }
        let runs_tests = |words: &Vec<String>| {
            let hands_on =
                [&MANAGERS[..], &["turbo", "nx", "lerna"]].concat().contains(&name(&words[0]))
                    && words.iter().any(|word| {
                        word.rsplit('=').next().is_some_and(|it| it.starts_with("test"))
                    });
            hands_on
                || words.iter().any(|word| browser::is_program(word))
                || (0..words.len()).any(|at| (self.starts_runner)(&words[at..]))
        };
        let step =
            (!commands.iter().any(runs_tests)).then(|| (text.to_owned(), self.in_shell(text)));
        self.found.push(step);
    }

    /// The package's own scripts that a command calls, if it does nothing else.
    fn called_scripts(&self, words: &[String]) -> Option<Vec<String>> {
        let (program, rest) = (name(&words[0]), words[1..].iter().map(String::as_str));
        if ["run-s", "run-p", "npm-run-all"].contains(&program) {
            let scripts = self.package.manifest["scripts"].as_object()?;
            let globs = rest.filter(|word| !word.starts_with('-')).map(|it| Glob::new(it).ok());
            let globs: Vec<_> =
                globs.map(|it| Some(it?.compile_matcher())).collect::<Option<_>>()?;
            let names = globs.iter().flat_map(|glob| scripts.keys().filter(|it| glob.is_match(it)));
            return Some(names.cloned().collect());
        }
        let rest: Vec<_> =
            rest.filter(|it| !["run", "run-script", "-s", "--silent"].contains(it)).collect();
        let [script] = rest[..] else { return None };
        (MANAGERS.contains(&program) && self.package.script(script).is_some())
            .then(|| vec![script.to_owned()])
    }

    /// As in a script, the programs that the package has installed are on `PATH`.
    fn in_shell(&self, text: &str) -> Vec<String> {
        let start: &[&str] = match self.is_near(".pnp.cjs") {
            true => &["yarn", "exec"],
            false => &["npm", "exec", "--no", "--call"],
        };
        start.iter().copied().chain([text]).map(str::to_owned).collect()
    }

    fn is_near(&self, name: &str) -> bool {
        let mut paths = upwards(&self.package.folder).filter_map(|folder| folder.join(name));
        paths.any(|path| self.findings.files.stamp(&path).is_ok())
    }
}

fn run(package: &Package, script: &str) -> Vec<String> {
    [package.manager.name, "run", script].map(str::to_owned).to_vec()
}
