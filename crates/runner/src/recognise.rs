//! Which runner a command starts, and where in the command its options can go.

use std::ffi::OsString;

use knockon_model::{Ecosystem, RepoPath};

use crate::command::request::{Request, Start};
use crate::command::words::{Words, name};
use crate::findings::{Findings, upwards};
use crate::javascript::package::manifest;
use crate::runners::RUNNERS;
use crate::test_runner::TestRunner;

/// Ends scripts that call each other in a ring.
const MAX_SCRIPTS: usize = 8;

/// `None` unless added options are sure to reach the runner, and nothing else.
pub fn start(request: &Request) -> Option<(&'static dyn TestRunner, Start)> {
    let lossy = |word: &OsString| word.to_string_lossy().into_owned();
    let mut words: Vec<String> = request.command.iter().map(lossy).collect();
    let (mut folder, mut separators, mut variables) = (request.folder(), 0, Vec::new());
    for depth in 0..MAX_SCRIPTS {
        let at = program(&words)?;
        variables.extend(words[..at].iter().filter(|word| is_variable(word)).cloned());
        if let Some(call) = script_call(request, &folder, &words[at..]) {
            separators += usize::from(call.needs_separator);
            (folder, words) = (call.folder, call.words);
            continue;
        }
        let (runner, at) = runner(&words, at)?;
        let after = words[at + 1..].iter().position(|word| word == "--");
        if depth > 0 && (after.is_some() || runner.id().ecosystem != Ecosystem::Node) {
            return None;
        }
        let end = after.map_or(words.len(), |after| at + 1 + after);
        let start = Start {
            program: words[at].clone(),
            folder,
            arguments: Words(words[at + 1..end].to_vec()),
            trailing: words.iter().skip(end + 1).cloned().collect(),
            variables: Words(variables),
            begin: (depth == 0).then_some(at + 1),
            end: if depth == 0 { end } else { request.command.len() },
            separators,
        };
        return Some((runner, start));
    }
    None
}

/// Whether the command calls the package's `test` script.
pub fn is_test_script(request: &Request) -> bool {
    let words: Vec<_> =
        request.command.iter().map(|it| it.to_string_lossy().into_owned()).collect();
    let words = program(&words).map_or(&[][..], |at| &words[at..]);
    let mut names = words
        .iter()
        .skip(1)
        .filter(|it| !["run", "run-script", "-s", "--silent"].contains(&it.as_str()));
    words.first().is_some_and(|it| ["npm", "pnpm", "yarn", "bun"].contains(&name(it)))
        && names.next().is_some_and(|it| it == "test" || it == "t")
}

/// Skips the programs that only start another, in the same folder and with the same arguments.
fn program(words: &[String]) -> Option<usize> {
    let mut at = 0;
    loop {
        let next = words.get(at + 1).map(String::as_str);
        at += match (name(words.get(at)?), next) {
            _ if is_variable(&words[at]) => 1,
            ("env" | "cross-env" | "npx" | "bunx" | "corepack", _) => 1,
            ("--yes" | "-y" | "--no-install" | "--offline" | "--", _) if at > 0 => 1,
            ("pnpm" | "yarn", Some("exec" | "dlx")) => 2,
            ("npm", Some("exec" | "x")) if words.get(at + 2)? == "--" => 3,
            _ => return Some(at),
        };
    }
}

fn runner(words: &[String], at: usize) -> Option<(&'static dyn TestRunner, usize)> {
    if let Some(runner) = RUNNERS.iter().find(|runner| runner.is_started_by(&words[at..])) {
        return Some((*runner, at));
    }
    // `node --experimental-vm-modules node_modules/jest/bin/jest.js`, `yarn jest`.
    let is_node = name(&words[at]) == "node";
    (is_node || ["yarn", "pnpm"].contains(&name(&words[at]))).then_some(())?;
    let inner = (at + 1..words.len()).find(|&it| !(is_node && words[it].starts_with('-')))?;
    let inner = inner + usize::from(words[inner] == "run" && inner + 1 < words.len());
    if is_node && !words[inner].contains("node_modules") { None } else { runner(words, inner) }
}

struct ScriptCall {
    folder: RepoPath,
    /// The script's last command, with the arguments that were passed on to it.
    words: Vec<String>,
    /// npm keeps for itself the options that no `--` precedes.
    needs_separator: bool,
}

fn script_call(request: &Request, folder: &RepoPath, words: &[String]) -> Option<ScriptCall> {
    let manager = name(&words[0]);
    let is_quiet = |word: &&str| matches!(*word, "-s" | "--silent");
    let mut rest = words[1..].iter().map(String::as_str).skip_while(is_quiet).peekable();
    let script = match (manager, rest.next()?) {
        ("npm" | "pnpm" | "yarn" | "bun", "run" | "run-script") => rest.find(|it| !is_quiet(it))?,
        ("npm" | "pnpm", "t") | ("npm", "test") => "test",
        ("pnpm" | "yarn", script) => script,
        _ => return None,
    };
    let mut passed: Vec<&str> = rest.collect();
    let separator = passed.iter().position(|word| *word == "--");
    if manager == "npm" {
        // Another option, such as `--workspaces`, may make it run other scripts.
        let own = &passed[..separator.unwrap_or(passed.len())];
        if own.iter().any(|word| word.starts_with('-') && !is_quiet(word)) {
            return None;
        }
        let own = own.len();
        let is_passed = |&(at, word): &(usize, &str)| at > own || (at < own && !is_quiet(&word));
        passed = passed.into_iter().enumerate().filter(is_passed).map(|it| it.1).collect();
    } else if manager != "pnpm" && separator == Some(0) {
        passed.remove(0);
    }
    let mut findings = Findings::new(request.files);
    let folder = upwards(folder).find(|it| findings.has(it, "package.json"))?;
    let mut words = last_command(manifest(&mut findings, &folder)["scripts"][script].as_str()?)?;
    words.extend(passed.into_iter().map(str::to_owned));
    Some(ScriptCall { folder, words, needs_separator: manager == "npm" && separator.is_none() })
}

/// The command that receives a script's arguments, if the script is a plain chain of `&&`.
fn last_command(script: &str) -> Option<Vec<String>> {
    let commands: Vec<_> = script.split("&&").map(shlex::split).collect::<Option<_>>()?;
    let (last, earlier) = commands.split_last()?;
    // Were an earlier command to run tests too, the last one's report would pass for the whole.
    let may_matter = |command: &Vec<String>| {
        let is_test = |word: &String| word.starts_with("test") || word == "--test";
        command.first().is_some_and(|word| word == "cd")
            || program(command).is_some_and(|at| runner(command, at).is_some())
            || (command.iter().any(is_test)
                && ["npm", "pnpm", "yarn", "bun"].contains(&name(&command[0])))
    };
    let is_shell = script.replace("&&", "").contains(['|', ';', '&', '<', '>', '`', '#', '\n']);
    (!is_shell && !earlier.iter().any(may_matter)).then(|| last.clone())
}

fn is_variable(word: &str) -> bool {
    let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    word.split_once('=').is_some_and(|(name, _)| is_name(name))
}
