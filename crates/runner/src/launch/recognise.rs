//! Which runner a command starts, and where in the command its options can go.

use std::ffi::OsString;

use knockon_model::{RepoPath, Runner};

use super::Request;
use super::words::Words;
use crate::findings::{Findings, upwards};
use crate::node::package::manifest;
use crate::node::script::{JEST_WRAPPERS, starts_node_tests};

/// Ends scripts that call each other in a ring.
const MAX_SCRIPTS: usize = 8;

#[derive(Debug)]
pub struct Start {
    pub runner: Runner,
    /// The word that names the runner's program.
    pub program: String,
    /// The folder that it runs in.
    pub folder: RepoPath,
    /// What the runner is given before any `--`, by scripts and by the user.
    pub arguments: Words,
    /// The `NAME=value` words before the program.
    pub variables: Words,
    /// Where the runner's arguments begin in the user's command, unless a script starts it.
    pub begin: Option<usize>,
    /// Where added options go in the user's command, after so many `--`.
    pub end: usize,
    pub separators: usize,
}

/// `None` unless added options are sure to reach the runner, and nothing else.
pub fn start(request: &Request) -> Option<Start> {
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
        if depth > 0 && after.is_some() {
            return None;
        }
        let end = after.map_or(words.len(), |after| at + 1 + after);
        return Some(Start {
            runner,
            program: words[at].clone(),
            folder,
            arguments: Words(words[at + 1..end].to_vec()),
            variables: Words(variables),
            begin: (depth == 0).then_some(at + 1),
            end: if depth == 0 { end } else { request.command.len() },
            separators,
        })
        .filter(|_| depth == 0 || !matches!(runner, Runner::Go | Runner::Cargo));
    }
    None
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

fn runner(words: &[String], at: usize) -> Option<(Runner, usize)> {
    let next = words.get(at + 1).map_or("", String::as_str);
    let runner = match name(&words[at]) {
        "vitest" => Runner::Vitest,
        "jest" => Runner::Jest,
        name if JEST_WRAPPERS.contains(&name) && next == "test" => Runner::Jest,
        "go" | "cargo" | "cargo-nextest" => {
            // `go -C folder test`, `cargo +nightly test`.
            let skipped = if next == "-C" { 2 } else { usize::from(next.starts_with('+')) };
            let verbs: Vec<_> = words.iter().skip(at + 1 + skipped).map(String::as_str).collect();
            match (name(&words[at]), &verbs[..]) {
                ("go", ["test", ..]) => Runner::Go,
                ("go", _) => return None,
                (_, ["test" | "t", ..] | ["nextest", "run" | "r", ..]) => Runner::Cargo,
                (_, ["llvm-cov", "nextest", ..]) => Runner::Cargo,
                _ => return None,
            }
        }
        "node" | "tsx" if starts_node_tests(&words[at + 1..]) => Runner::Node,
        // `node --experimental-vm-modules node_modules/jest/bin/jest.js`, `yarn jest`.
        "node" | "yarn" | "pnpm" => {
            let is_option = |word: &String| word.starts_with('-') && name(&words[at]) == "node";
            let inner = (at + 1..words.len()).find(|&it| !is_option(&words[it]))?;
            let inner = inner + usize::from(words[inner] == "run" && inner + 1 < words.len());
            let is_own = name(&words[at]) == "node" && !words[inner].contains("node_modules");
            return if is_own { None } else { runner(words, inner) };
        }
        _ => return None,
    };
    Some((runner, at))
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

/// A program without its folder, its version and its extension.
pub fn name(word: &str) -> &str {
    let file = word.rsplit(['/', '\\']).next().unwrap_or(word);
    let file = file.split('@').next().unwrap_or(file);
    [".exe", ".cmd", ".js", ".mjs"].iter().find_map(|end| file.strip_suffix(end)).unwrap_or(file)
}
