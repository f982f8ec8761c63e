//! What a package's test scripts run.

use std::hash::Hash;

use knockon_model::Runner;
use rustc_hash::FxHashSet;

use super::config;
use super::package::Package;
use super::plan::Plan;
use crate::command::options::Options;
use crate::findings::{Findings, words};

/// Parts of the options that wait for a user, report, or choose tests by what has changed.
const LEFT_OUT: [&str; 10] = [
    "watch",
    "--ui",
    "--open",
    "--inspect",
    "changed",
    "related",
    "lastcommit",
    "--shard",
    "coverage",
    "onlyfailures",
];

pub struct PackageScripts<'a> {
    pub package: &'a Package,
    /// The plans of the packages around it.
    pub above: &'a [&'a Plan],
    /// The known runners that `test` and the `test:…` scripts start.
    invocations: Vec<Invocation>,
    /// The commands of `test` that start none.
    pub unknown: Vec<Vec<String>>,
}

/// A command that starts a known runner.
#[derive(Clone)]
pub struct Invocation {
    pub runner: Runner,
    /// Up to and including the runner's program, without the package manager.
    pub program: Vec<String>,
    pub arguments: Vec<String>,
}

pub type Recognise<'a> = &'a dyn Fn(&[String]) -> Option<Runner>;

impl<'a> PackageScripts<'a> {
    pub fn read(package: &'a Package, above: &'a [&'a Plan], recognise: Recognise<'_>) -> Self {
        let scripts =
            package.manifest["scripts"].as_object().into_iter().flat_map(|all| all.keys());
        let others = scripts.map(String::as_str).filter(|name| name.starts_with("test:"));
        let all = ["test", "test:unit"]
            .into_iter()
            .chain(others)
            .flat_map(|name| commands(package, name));
        let invocations =
            all.filter_map(|command| Invocation::parse(&command, recognise)).collect();
        let mut unknown = commands(package, "test");
        unknown.retain(|command| Invocation::parse(command, recognise).is_none());
        Self { package, above, invocations, unknown }
    }

    /// Those of one runner, once for each `key`.
    pub fn invocations<K: Eq + Hash>(
        &self,
        runner: Runner,
        key: impl Fn(&Invocation) -> K,
    ) -> Vec<Invocation> {
        let mut seen = FxHashSet::default();
        let own = self.invocations.iter().filter(|it| it.runner == runner && seen.insert(key(it)));
        own.cloned().collect()
    }

    /// For a runner with a configuration file: one for each configuration that the scripts name,
    /// or else a plain one if anything else shows that the package uses the runner.
    pub fn configured(
        &self,
        findings: &Findings,
        runner: Runner,
        config_stems: &[&str],
    ) -> Vec<Invocation> {
        let package = self.package;
        let mut outer = self.above.iter().filter(|plan| plan.runner == runner).peekable();
        let is_nested = outer.peek().is_some();
        // A folder that only holds the configuration of a package above it is none itself.
        let file = config::find(findings, &package.folder, config_stems);
        let file = file.filter(|_| package.manifest.is_null()).and_then(|it| findings.tree.id(&it));
        let is_used_by = |plan: &Plan| plan.inputs.iter().any(|input| Some(input.file) == file);
        if outer.any(|plan| plan.projects.contains(&package.folder) || is_used_by(plan)) {
            return Vec::new();
        }
        let mut own = self.invocations(runner, |it| {
            it.option(&["--config", "-c"]).unwrap_or_default().trim_start_matches("./").to_owned()
        });
        let is_configured = package.manifest.get(runner.name).is_some()
            || config::find(findings, &package.folder, config_stems).is_some();
        // A dependency alone is weak evidence, as it may serve other packages or be left over.
        let is_implied =
            package.depends_on(runner.name) && !package.has_test_script() && !is_nested;
        if own.is_empty() && (is_configured || is_implied) {
            own.push(Invocation { runner, program: words(runner.name), arguments: Vec::new() });
        }
        own
    }
}

impl Invocation {
    pub fn parse(command: &[String], recognise: Recognise<'_>) -> Option<Self> {
        // What the shell would fill in is not known here.
        let is_literal = |word: &&String| !word.contains(['$', '`']);
        let (at, runner) =
            (0..command.len()).find_map(|at| Some((at, recognise(&command[at..])?)))?;
        let (before, arguments) = command.split_at(at + 1);
        let is_variable = |word: &String| word.contains('=') && !word.starts_with('-');
        let start = before.iter().position(|word| word == "node").unwrap_or(at);
        let wrappers = &before[..start];
        // Any other program before the runner may do anything: change folder, run it elsewhere.
        let is_harmless = |word: &String| {
            is_variable(word)
                || ["cross-env", "env", "npx", "pnpm", "yarn", "bunx", "exec", "c8", "nyc"]
                    .contains(&word.as_str())
        };
        if !wrappers.iter().all(is_harmless) {
            return None;
        }
        let kept = wrappers.iter().filter(|word| is_variable(word) || *word == "cross-env");
        let inherits =
            |word: &String| word.replace("${NODE_OPTIONS}", "").replace("$NODE_OPTIONS", "");
        let program: Vec<_> = kept.chain(&before[start..]).map(inherits).collect();
        let is_clear = program.iter().chain(arguments).all(|word| is_literal(&word));
        is_clear.then(|| Self { runner, program, arguments: arguments.to_vec() })
    }

    /// The words that start the runner's program from a shell.
    pub fn start(&self, package: &Package) -> Vec<String> {
        let exec = words(package.manager.exec);
        let variables = self.program.iter().take_while(|word| word.contains('=')).count();
        let (variables, program) = self.program.split_at(variables);
        let env = if variables.is_empty() { Vec::new() } else { words("env") };
        let is_direct = program.first().is_some_and(|word| word == "node" || word.contains('/'));
        [&env[..], variables, if is_direct { &[] } else { &exec[..] }, program].concat()
    }

    /// The options that measure coverage, if there is a threshold, which makes them a check.
    pub fn coverage_check(&self, is_configured: bool) -> Vec<String> {
        let has = |word: &String, part| word.starts_with('-') && word.to_lowercase().contains(part);
        let options = self.arguments.iter().enumerate().filter(|(at, word)| {
            let before = at.checked_sub(1).map(|at| &self.arguments[at]);
            let takes_value =
                |it: &String| has(it, "coverage") && !it.contains('=') && !it.ends_with("overage");
            has(word, "coverage") || (!word.starts_with('-') && before.is_some_and(takes_value))
        });
        let is_check = is_configured || self.arguments.iter().any(|word| has(word, "threshold"));
        options.filter(|_| is_check).map(|(_, word)| word.clone()).collect()
    }

    /// The value of an option that has any of these names.
    pub fn option(&self, names: &[&str]) -> Option<&str> {
        self.arguments.iter().enumerate().find_map(|(at, word)| match word.split_once('=') {
            Some((name, value)) => names.contains(&name).then_some(value),
            None if names.contains(&word.as_str()) => {
                self.arguments.get(at + 1).map(String::as_str)
            }
            None => None,
        })
    }

    /// The arguments that decide how tests run, and those that knockon does not know. Those that
    /// watch, filter or report are left out. Each of `options` lists the names of one option, the
    /// long name first.
    pub fn kept(&self, flags: &[&str], options: &[&[&str]], known: &Options) -> Vec<String> {
        let is_unknown = |word: &str| {
            let name = word.split('=').next().unwrap_or(word);
            let is_kept =
                flags.contains(&word) || options.iter().any(|names| names.contains(&name));
            name.starts_with("--")
                && name != "--"
                && !is_kept
                && !known.lists(name)
                && !LEFT_OUT.iter().any(|it| name.to_lowercase().contains(it))
        };
        let unknown = self.arguments.iter().enumerate().filter(|(at, word)| {
            let before = at.checked_sub(1).map(|at| &self.arguments[at]);
            is_unknown(word)
                || (!word.starts_with('-')
                    && *word != "run"
                    && before.is_some_and(|it| is_unknown(it) && !it.contains('=')))
        });
        let unknown = unknown.map(|(_, word)| word.clone());
        let with_value = |names: &&[&str]| Some(format!("{}={}", names[0], self.option(names)?));
        let flags = self.arguments.iter().filter(|word| flags.contains(&word.as_str())).cloned();
        options.iter().filter_map(with_value).chain(flags).chain(unknown).collect()
    }
}

/// The simple commands of a script, with the scripts that it calls written out in their place.
pub fn commands(package: &Package, name: &str) -> Vec<Vec<String>> {
    let mut seen = FxHashSet::from_iter([name.to_owned()]);
    let mut pending: Vec<_> = split(package.script(name).unwrap_or_default());
    pending.reverse();
    let (mut commands, mut exported) = (Vec::new(), Vec::new());
    while let Some(command) = pending.pop() {
        let words: Vec<_> = command.iter().map(String::as_str).collect();
        let called = match words[..] {
            ["npm" | "pnpm" | "yarn" | "bun", "run" | "run-script", name, ..]
            | ["npm" | "pnpm" | "yarn", name, ..] => Some(name),
            _ => None,
        };
        let is_elsewhere =
            |word: &&str| word.starts_with("--workspace") || ["-w", "-ws", "-r"].contains(word);
        let called = called.filter(|_| !words.iter().any(is_elsewhere));
        match called.and_then(|name| Some((name, package.script(name)?))) {
            Some((name, script)) if seen.insert(name.to_owned()) => {
                let mut inner = split(script);
                let passed = words.iter().skip_while(|word| **word != name).skip(1);
                let passed = passed.filter(|word| **word != "--").map(|word| (*word).to_owned());
                if let Some(last) = inner.last_mut() {
                    last.extend(passed);
                }
                pending.extend(inner.into_iter().rev());
            }
            Some(_) => {}
            None if words.first() == Some(&"cd") => {
                // What follows runs in another folder, so the script is one opaque command.
                commands.push(command);
                break;
            }
            None if words.first() == Some(&"export") => exported.extend_from_slice(&command[1..]),
            None => commands.push([&exported[..], &command].concat()),
        }
    }
    commands
}

pub fn split(script: &str) -> Vec<Vec<String>> {
    let script = script.replace("&&", " && ").replace("; ", " ; ");
    let all = shlex::split(&script).unwrap_or_else(|| words(&script));
    let commands = all.split(|word| ["&&", "||", ";", "|", "&"].contains(&word.as_str()));
    commands.filter(|command| !command.is_empty()).map(<[String]>::to_vec).collect()
}
