//! Node's own runner, `node --test`.

use knockon_model::{Ecosystem, Runner};

use super::arguments;
use crate::command::line::{MAX_LENGTH, argument};
use crate::findings::words;
use crate::javascript::config;
use crate::javascript::names::is_script;
use crate::javascript::package::Package;
use crate::javascript::pattern::Pattern;
use crate::javascript::plan::{Plan, Planner, Selector};
use crate::javascript::scripts::Invocation;
use crate::layout::last_name;
use crate::script::SCRIPT;

pub const NODE: Runner = Runner { name: "node", ecosystem: Ecosystem::Node };

pub fn plan(planner: &mut Planner, package: &Package, invocation: &Invocation) -> Plan {
    let (folder, tree) = (&package.folder, planner.findings.tree);
    let (mut options, files) = arguments::split(&invocation.arguments);
    let is_noise = |option: &String| {
        option == "--test"
            || ["--watch", "--test-reporter", "--test-only"].iter().any(|it| option.starts_with(it))
            || option.contains("-coverage")
            || option.contains("-pattern")
    };
    options.retain(|option| !is_noise(option));
    let mut plan = Plan::new("node", NODE, folder, invocation.start(package));
    plan.launcher.extend(options);
    plan.inputs = config::named_by_command(planner.findings, folder, &plan.launcher);
    plan.launcher.push("--test".to_owned());

    let mut pattern = |entry: &String| match folder.join(entry).filter(|it| tree.is_folder(it)) {
        Some(inner) if inner.name() == "test" => Some(Pattern::Rule(inner, is_script)),
        Some(inner) => Some(Pattern::Rule(inner, is_default_test)),
        None => planner.patterns.glob(folder, entry),
    };
    let given: Option<Vec<_>> = files.iter().map(&mut pattern).collect();
    let include = given.clone().filter(|given| !given.is_empty());
    let include = include.unwrap_or_else(|| vec![Pattern::Rule(folder.clone(), is_default_test)]);
    let selector = Selector::new(folder.clone(), include, Vec::new());
    if !files.is_empty() {
        // Node 20 takes folders but no globs, and later versions the reverse. All take files.
        let paths =
            selector.select(planner.findings).filter_map(|f| tree.path(f).relative_to(folder));
        let listed: Vec<_> = paths.map(|path| argument(&path)).collect();
        let length: usize = listed.iter().map(|path| path.len() + 3).sum();
        let is_plain = !listed.iter().any(|path| path.contains(['[', '{', '(']));
        if given.is_some() && is_plain && length < MAX_LENGTH {
            plan.launcher.extend(listed);
        } else {
            (plan.runner, plan.launcher) = (SCRIPT, words(package.manager.test));
            plan.takes_the_rest = true;
        }
    }
    plan.selectors.push(selector);
    plan
}

fn is_default_test(path: &str) -> bool {
    let stem = last_name(path).rsplit_once('.').map_or("", |(stem, _)| stem);
    let has_name = stem == "test"
        || stem.starts_with("test-")
        || [".test", "-test", "_test"].iter().any(|end| stem.ends_with(end));
    (has_name || path.split('/').any(|name| name == "test"))
        && is_script(path)
        && !path.ends_with(".d.ts")
}
