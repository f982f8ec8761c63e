//! What a package's `test` script does besides starting a test runner.

use globset::Glob;
use knockon_model::{Files, RepoPath, Step, StepTime, Steps, TestId};
use knockon_secrets::redact;

use super::package::Package;
use super::scripts::{Invocation, Recognise, split};
use crate::browser;
use crate::command::words::name;
use crate::findings::{Findings, upwards};

/// Ends scripts that call each other in a ring.
const MAX_DEPTH: usize = 8;
const MANAGERS: [&str; 4] = ["npm", "pnpm", "yarn", "bun"];
const IDLE: [&str; 4] = ["echo", "exit", "true", ":"];
/// These act on the shell, and so on the commands that follow.
const SETTING: [&str; 5] = ["cd", "export", "set", "source", "."];
/// With one of these, a package manager runs the scripts of other packages.
const ELSEWHERE: &str = "-r --recursive -w -ws --workspace --workspaces workspace workspaces -F --filter --prefix -C --dir --cwd";

struct Reader<'a> {
    findings: &'a Findings<'a>,
    package: &'a Package,
    recognise: Recognise<'a>,
    /// Each step's name and command. `None` stands for tests that a suite runs.
    found: Vec<Option<(String, Vec<String>)>>,
    /// Those of `found` that start a runner.
    invocations: Vec<Invocation>,
}

/// All of the script that no suite's usual command does, and whether it hands on to a suite at all.
pub fn of_test_script(
    findings: &Findings,
    package: &Package,
    recognise: Recognise<'_>,
) -> Option<(Steps, bool)> {
    let (tree, file) = (findings.tree, findings.file(&package.folder, "package.json")?);
    let mut reader =
        Reader { findings, package, recognise, found: Vec::new(), invocations: Vec::new() };
    reader.script("test", 0);
    let tests_at = reader.found.iter().position(Option::is_none);
    let mut all = Vec::<Step>::new();
    for (at, (name, command)) in (0..).zip(reader.found).filter_map(|(at, it)| Some((at, it?))) {
        let time = if Some(at) < tests_at { StepTime::Before } else { StepTime::After };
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
    let reads_documents = !all.iter().all(checks_types);
    (!all.is_empty()).then(|| {
        let sources = sources.map(|(file, _)| file).collect();
        (Steps { file, sources, reads_documents, all }, tests_at.is_some())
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
        let mut settings = Vec::new();
        for part in if is_chain { parts } else { vec![text] } {
            match &split(part)[..] {
                [words] if SETTING.contains(&words[0].as_str()) => settings.push(part),
                _ => self.command(&settings, part, depth),
            }
        }
        hook(self, "post");
        if self.found.len() > start && self.found[start..].iter().all(Option::is_some) {
            self.found.truncate(start);
            self.found.push(Some((name.to_owned(), run(self.package, name))));
        }
    }

    /// `settings` are the earlier commands of the script that this one depends on.
    fn command(&mut self, settings: &[&str], text: &str, depth: usize) {
        let mut commands = split(text);
        commands.retain(|words| !IDLE.contains(&words[0].as_str()));
        let line = [settings, &[text]].concat().join(" && ");
        let step = Some((line.clone(), self.in_shell(&line)));
        // A suite's usual command repeats a plain `export`, and no other setting.
        let is_plain =
            settings.iter().all(|it| it.starts_with("export ") && !it.contains(['$', '`']));
        match &commands[..] {
            [] => {}
            [words]
                if settings.is_empty()
                    && let Some((names, has_arguments)) = self.called_scripts(words) =>
            {
                let start = self.found.len();
                names.iter().for_each(|name| self.script(name, depth + 1));
                if has_arguments && self.found[start..].iter().all(Option::is_some) {
                    self.found.splice(start.., [step]);
                }
            }
            [words] if hands_on(words) || words.iter().any(|it| browser::is_program(it)) => {
                self.found.push(None)
            }
            [words] if is_plain && self.is_a_suites(words) => self.found.push(None),
            _ => self.found.push(step),
        }
    }

    /// Whether a suite's usual command does what this does. One is made of a runner's first start.
    fn is_a_suites(&mut self, words: &[String]) -> bool {
        let Some(own) = Invocation::parse(words, self.recognise) else { return false };
        let options = |it: &Invocation| {
            Vec::from_iter(it.arguments.iter().filter(|it| it.starts_with('-')).cloned())
        };
        let configuration = |it: &Invocation| it.option(&["--config", "-c"]).map(str::to_owned);
        let first = self
            .invocations
            .iter()
            .find(|it| it.runner == own.runner && configuration(it) == configuration(&own));
        let is_same =
            first.is_none_or(|it| it.program == own.program && options(it) == options(&own));
        self.invocations.push(own);
        is_same
    }

    /// The package's own scripts that a command calls, if it does nothing else, and whether it gives
    /// them arguments.
    fn called_scripts(&self, words: &[String]) -> Option<(Vec<String>, bool)> {
        let (program, rest) = (name(&words[0]), words[1..].iter().map(String::as_str));
        if ["run-s", "run-p", "npm-run-all"].contains(&program) {
            let scripts = self.package.manifest["scripts"].as_object()?;
            let globs = rest.filter(|word| !word.starts_with('-')).map(|it| Glob::new(it).ok());
            let globs: Vec<_> =
                globs.map(|it| Some(it?.compile_matcher())).collect::<Option<_>>()?;
            let names = globs.iter().flat_map(|glob| scripts.keys().filter(|it| glob.is_match(it)));
            return Some((names.cloned().collect(), false));
        }
        let rest: Vec<_> =
            rest.filter(|it| !["run", "run-script", "-s", "--silent"].contains(it)).collect();
        let (script, arguments) = rest.split_first()?;
        (MANAGERS.contains(&program)
            && self.package.script(script).is_some()
            && !is_elsewhere(words))
        .then(|| (vec![(*script).to_owned()], !arguments.is_empty()))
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

/// Whether the command only runs the `test` scripts of other packages, which have suites of their own.
pub fn hands_on(words: &[String]) -> bool {
    let is_test = |word: &String| word.rsplit('=').next() == Some("test");
    match name(&words[0]) {
        "turbo" | "nx" | "lerna" => {
            let mut tasks = words[1..].iter().filter(|it| !it.starts_with('-') && !is_test(it));
            words.iter().any(is_test)
                && tasks.all(|it| ["run", "run-many", "affected"].contains(&it.as_str()))
        }
        program => MANAGERS.contains(&program) && is_elsewhere(words) && words.iter().any(is_test),
    }
}

fn is_elsewhere(words: &[String]) -> bool {
    let mut own = words.iter().take_while(|word| *word != "--");
    own.any(|word| ELSEWHERE.split(' ').any(|it| word.split('=').next() == Some(it)))
}

fn run(package: &Package, script: &str) -> Vec<String> {
    [package.manager.name, "run", script].map(str::to_owned).to_vec()
}
