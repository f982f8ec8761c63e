//! The files that Mocha runs, by its arguments and its configuration.

use std::sync::LazyLock;

use knockon_model::{Ecosystem, RepoPath, Runner};
use regex::Regex;
use serde_json::Value;

use crate::findings::{Findings, suite_wide, upwards};
use crate::javascript::config;
use crate::javascript::package::Package;
use crate::javascript::pattern::Pattern;
use crate::javascript::plan::{Plan, Planner, Selector, looks_like_test};
use crate::javascript::scripts::Invocation;

pub const MOCHA: Runner = Runner { name: "mocha", ecosystem: Ecosystem::Node };
pub const CONFIG_STEMS: &[&str] = &[".mocharc"];

/// In Mocha's order.
const CONFIG_EXTENSIONS: [&str; 7] = ["cjs", "js", "mjs", "yaml", "yml", "jsonc", "json"];
const WITH_VALUE: &str = "--config --package --extension --file --ignore --exclude -r --require \
    -R --reporter -O --reporter-option --reporter-options -t --timeout --timeouts -s --slow -u \
    --ui -g --grep -f --fgrep --retries -j --jobs --global --globals -n --node-option --import \
    --loader --watch-files --watch-ignore";
/// Unindented, a hook belongs to no `describe`, and Mocha runs it for the tests of every file.
static ROOT_HOOK: LazyLock<Regex> = LazyLock::new(|| {
    let hooks = "before|after|beforeEach|afterEach|setup|teardown|suiteSetup|suiteTeardown";
    Regex::new(&format!(r"(?m)^({hooks})\(")).expect("the pattern is valid")
});

pub fn plan(planner: &mut Planner, package: &Package, invocation: &Invocation) -> Plan {
    let (folder, tree) = (&package.folder, planner.findings.tree);
    let mut plan = Plan::new("mocha", MOCHA, folder, invocation.start(package));
    let arguments = invocation.arguments.iter().filter(|it| *it != "-w" && *it != "--watch");
    plan.launcher.extend(arguments.cloned());

    let file = invocation.option(&["--config"]).and_then(|path| folder.join(path));
    let file = file.or_else(|| find_config(planner.findings, folder));
    plan.inputs
        .extend(file.iter().flat_map(|it| tree.find(it)).map(|it| suite_wide(it, config::ROLE)));
    let settings = file.map_or(Value::Null, |file| read(planner, &file));
    let settings = [&settings, &package.manifest["mocha"]];
    let all = |names: &[&str]| values(names, &invocation.arguments, settings);

    let mut extensions: Vec<_> =
        all(&["extension"]).join(",").split(',').map(str::to_owned).collect();
    extensions.retain(|it| !it.is_empty());
    if extensions.is_empty() {
        extensions = ["js", "cjs", "mjs"].map(str::to_owned).to_vec();
    }
    let is_recursive = invocation.arguments.iter().any(|word| word == "--recursive")
        || settings.iter().any(|it| it["recursive"] == true);
    let mut specs = all(&["spec", ""]);
    specs.extend(specs.is_empty().then(|| "test".to_owned()));
    let globs = specs.iter().flat_map(|spec| {
        let is_folder = folder.join(spec).is_some_and(|it| it.is_root() || tree.is_folder(&it));
        let stem = match (is_folder, is_recursive) {
            (true, true) => format!("{}/**/*", spec.trim_end_matches('/')),
            (true, false) => format!("{}/*", spec.trim_end_matches('/')),
            (false, _) => spec.clone(),
        };
        let endings = extensions.iter().map(|it| it.trim_start_matches('.'));
        Vec::from_iter(endings.map(|it| format!("{stem}.{it}")).chain([spec.clone()]))
    });
    let unclear = || Pattern::Rule(folder.clone(), looks_like_test);
    let mut include: Vec<_> =
        globs.map(|glob| planner.patterns.glob(folder, &glob).unwrap_or_else(unclear)).collect();
    let is_computed = |it: &Value| config::entries(it).iter().any(|entry| !entry.is_string());
    include.extend(settings[0].get("spec").is_some_and(is_computed).then(unclear));
    let ignored = all(&["ignore", "exclude"]);
    let exclude: Vec<_> =
        ignored.iter().filter_map(|it| planner.patterns.glob(folder, it)).collect();
    plan.selectors.extend(Selector::covering(include, &exclude));

    let named = all(&["require", "r", "file", "import", "loader", "reporter", "R"]);
    let named = named.iter().filter_map(|it| config::resolve(planner.findings, folder, it));
    plan.inputs.extend(named.map(|file| suite_wide(file, "loaded by Mocha for all tests")));
    let files: Vec<_> = plan.selectors.iter().flat_map(|it| it.select(planner.findings)).collect();
    let shared = files.into_iter().filter(|&file| {
        planner.findings.files.text(tree.path(file)).is_some_and(|text| serves_all(&text))
    });
    plan.inputs.extend(shared.map(|file| suite_wide(file, "loaded by Mocha for all tests")));
    plan
}

/// A file without tests is there for what it sets up.
fn serves_all(text: &str) -> bool {
    let has_tests = ["describe", "suite(", "it(", "test("].iter().any(|it| text.contains(it));
    !has_tests || ROOT_HOOK.is_match(text)
}

fn find_config(findings: &Findings, folder: &RepoPath) -> Option<RepoPath> {
    upwards(folder).find_map(|folder| {
        let mut names = CONFIG_EXTENSIONS.iter().map(|it| format!(".mocharc.{it}"));
        folder.join(&names.find(|name| findings.has(&folder, name))?)
    })
}

fn read(planner: &mut Planner, file: &RepoPath) -> Value {
    if !matches!(file.extension(), Some("yaml" | "yml")) {
        return planner.load(file).value;
    }
    let text = planner.findings.read(file).unwrap_or_default();
    serde_saphyr::from_str(&text).unwrap_or_else(|_| {
        planner.findings.unclear(file, "it is not valid YAML");
        Value::Null
    })
}

/// All that the arguments and the settings give to an option, which Mocha joins. The empty name
/// stands for the arguments that follow no option.
fn values(names: &[&str], arguments: &[String], settings: [&Value; 2]) -> Vec<String> {
    let (mut words, mut found) = (arguments.iter(), Vec::new());
    while let Some(word) = words.next() {
        let (name, value) = match word.split_once('=') {
            _ if !word.starts_with('-') => ("", Some(word.as_str())),
            Some((name, value)) => (name, Some(value)),
            None if word == "--spec" || WITH_VALUE.split(' ').any(|it| it == word) => {
                (word.as_str(), words.next().map(String::as_str))
            }
            None => continue,
        };
        found.extend(value.filter(|_| names.contains(&name.trim_start_matches('-'))));
    }
    let set =
        settings.iter().flat_map(|it| names.iter().flat_map(|name| config::strings(&it[name])));
    found.into_iter().chain(set).map(str::to_owned).collect()
}
