//! What a package's test scripts run.

use knockon_model::Runner;
use rustc_hash::FxHashSet;

use super::package::Package;
use super::pattern::Pattern;
use super::plan::{Plan, Planner, Selector, looks_like_test};
use super::{browser, config};
use crate::findings::{suite_wide, words};
use crate::layout::last_name;

/// A command that starts a known runner.
pub struct Invocation {
    pub runner: Runner,
    /// Up to and including the runner's program, without the package manager.
    pub program: Vec<String>,
    pub arguments: Vec<String>,
}

/// Programs that start Jest with a configuration of their own, when given `test`.
pub const JEST_WRAPPERS: [&str; 4] = ["react-scripts", "craco", "react-app-rewired", "rescripts"];

/// Node's options that take a value.
const WITH_VALUE: &str = "--import --require --loader --experimental-loader --conditions \
    --env-file --test-reporter --test-reporter-destination --test-concurrency \
    --test-timeout --test-name-pattern --test-skip-pattern --test-global-setup --tsconfig";

/// Whether these arguments of Node start its test runner. After a script, `--test` is the script's.
pub fn starts_node_tests(arguments: &[String]) -> bool {
    let Some(test) = arguments.iter().position(|word| word == "--test") else { return false };
    let takes_value = |word: &str| word == "-r" || WITH_VALUE.split(' ').any(|it| it == word);
    !arguments[..test].iter().enumerate().any(|(at, word)| {
        let is_value = at > 0 && takes_value(&arguments[at - 1]);
        !word.starts_with('-') && !is_value && (at == 0 || super::is_script(word))
    })
}

/// The runners that `test` and the `test:…` scripts start, once for each configuration.
pub fn invocations(package: &Package) -> Vec<Invocation> {
    let scripts = package.manifest["scripts"].as_object().into_iter().flat_map(|all| all.keys());
    let others = scripts.map(String::as_str).filter(|name| name.starts_with("test:"));
    let commands =
        ["test", "test:unit"].into_iter().chain(others).flat_map(|name| commands(package, name));
    let mut seen = FxHashSet::default();
    let is_new = |it: &Invocation| {
        let config = it.option(&["--config", "-c"]).unwrap_or_default().trim_start_matches("./");
        let files = if it.runner == Runner::Node { it.node_arguments().1 } else { Vec::new() };
        seen.insert((it.runner, config.to_owned(), files))
    };
    commands.filter_map(|command| Invocation::parse(&command)).filter(is_new).collect()
}

/// Whether `test` may run tests by some means other than a known runner.
pub fn runs_unknown_program(package: &Package, has_browser_suite: bool) -> bool {
    const CHECKERS: [&str; 9] =
        ["eslint", "tsc", "prettier", "biome", "xo", "echo", "exit", "true", ":"];
    let is_unknown = |command: &Vec<String>| {
        Invocation::parse(command).is_none()
            && !(has_browser_suite && command.iter().any(|word| browser::is_program(word)))
            && command.first().is_some_and(|program| !CHECKERS.contains(&program.as_str()))
    };
    commands(package, "test").iter().any(is_unknown)
}

/// The suite that is the whole `test` script.
pub fn plan(planner: &mut Planner, package: &Package) -> Plan {
    let folder = &package.folder;
    let mut plan = Plan::new("script", Runner::Script, folder, words(package.manager.test));
    let include = vec![Pattern::Rule(folder.clone(), looks_like_test)];
    let mut named: Vec<String> = commands(package, "test").concat();
    plan.blind = named.iter().flat_map(|word| word.split(' ')).any(browser::is_program);
    for stem in [".mocharc", "ava.config", "karma.conf", "playwright.config", "cypress.config"] {
        if let Some(file) = config::find(planner.findings, folder, &[stem]) {
            plan.inputs
                .extend(planner.findings.tree.find(&file).map(|f| suite_wide(f, config::ROLE)));
            named.extend(config::load(planner.findings, &file).strings);
        }
    }
    named.extend(
        ["mocha", "ava"].iter().flat_map(|key| config::all_strings(&package.manifest[key])),
    );
    plan.inputs.extend(config::named_by_command(planner.findings, folder, &named));
    plan.selectors.push(Selector::new(folder.clone(), include, Vec::new()));
    plan
}

impl Invocation {
    pub fn plain(runner: Runner, program: &str) -> Self {
        Self { runner, program: vec![program.to_owned()], arguments: Vec::new() }
    }

    fn parse(command: &[String]) -> Option<Self> {
        // What the shell would fill in is not known here.
        let is_literal = |word: &&String| !word.contains(['$', '`']);
        let (at, runner) = command.iter().enumerate().find_map(|(at, word)| {
            let after = &command[at + 1..];
            let runner = match last_name(word) {
                "vitest" | "vitest.mjs" => Runner::Vitest,
                "jest" | "jest.js" => Runner::Jest,
                "node" | "tsx" if starts_node_tests(after) => Runner::Node,
                name if JEST_WRAPPERS.contains(&name) && after.first()? == "test" => Runner::Jest,
                _ => return None,
            };
            Some((at, runner))
        })?;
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

    /// The arguments that decide how tests run. Those that watch, filter or report are left out.
    /// Each of `options` lists the names of one option, the long name first.
    pub fn kept(&self, flags: &[&str], options: &[&[&str]]) -> Vec<String> {
        let with_value = |names: &&[&str]| Some(format!("{}={}", names[0], self.option(names)?));
        let flags = self.arguments.iter().filter(|word| flags.contains(&word.as_str())).cloned();
        options.iter().filter_map(with_value).chain(flags).collect()
    }

    /// Node's options, each with its value after `=`, and the files or patterns to run.
    pub fn node_arguments(&self) -> (Vec<String>, Vec<String>) {
        let (mut options, mut files) = (Vec::new(), Vec::new());
        let mut arguments = self.arguments.iter();
        while let Some(word) = arguments.next() {
            let name = if word == "-r" { "--require" } else { word };
            if WITH_VALUE.split(' ').any(|option| option == name) {
                options.extend(arguments.next().map(|value| format!("{name}={value}")));
            } else if word.starts_with('-') {
                options.push(word.clone());
            } else {
                files.push(word.clone());
            }
        }
        (options, files)
    }
}

/// The simple commands of a script, with the scripts that it calls written out in their place.
fn commands(package: &Package, name: &str) -> Vec<Vec<String>> {
    let mut seen = FxHashSet::from_iter([name.to_owned()]);
    let mut pending: Vec<_> = split(package.script(name).unwrap_or_default());
    pending.reverse();
    let mut commands = Vec::new();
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
            None => commands.push(command),
        }
    }
    commands
}

fn split(script: &str) -> Vec<Vec<String>> {
    let script = script.replace("&&", " && ").replace("; ", " ; ");
    let all = shlex::split(&script).unwrap_or_else(|| words(&script));
    let commands = all.split(|word| ["&&", "||", ";", "|", "&"].contains(&word.as_str()));
    commands.filter(|command| !command.is_empty()).map(<[String]>::to_vec).collect()
}
