//! Whether `go test` compiles a file on this machine, and under which build tags.

use std::collections::BTreeSet;
use std::env::consts::{ARCH, OS};

const SYSTEMS: &str = "aix android darwin dragonfly freebsd hurd illumos ios js linux nacl netbsd \
    openbsd plan9 solaris wasip1 windows zos";
const ARCHITECTURES: &str = "386 amd64 arm arm64 loong64 mips mipsle mips64 mips64le ppc64 ppc64le \
    riscv64 s390x sparc64 wasm";
/// Tags that are not for `-tags` to set.
const NEVER: &str = "ignore gccgo race msan asan boringcrypto";
const MAX_TOKENS: usize = 500;

/// The value for `-tags`, empty if it needs none. `None` if the file is not for this machine.
pub fn tags(name: &str, source: &str) -> Option<String> {
    let stem = name.split('.').next().unwrap_or_default();
    let mut ends = stem.trim_end_matches("_test").split('_').skip(1).collect::<Vec<_>>();
    let architecture = ends.pop_if(|end| is_in(ARCHITECTURES, end));
    let system = ends.pop_if(|end| is_in(SYSTEMS, end));
    if architecture.into_iter().chain(system).any(|tag| fixed(tag) == Some(false)) {
        return None;
    }
    let mut head = source.lines().take_while(|line| !line.starts_with("package "));
    let line = head.find_map(|line| line.trim().strip_prefix("//go:build ")).unwrap_or_default();
    let operators = ["(", ")", "!", "&&", "||"];
    let spaced =
        operators.iter().fold(line.to_owned(), |it, op| it.replace(op, &format!(" {op} ")));
    let tokens: Vec<_> = spaced.split_whitespace().collect();
    if tokens.is_empty() || tokens.len() > MAX_TOKENS || any(&mut &tokens[..], &BTreeSet::new()) {
        return Some(String::new());
    }
    let is_name = |tag: &str| tag.chars().all(|c| c.is_alphanumeric() || "_.".contains(c));
    let wanted = (0..tokens.len()).filter(|&at| at == 0 || tokens[at - 1] != "!");
    let custom = wanted.map(|at| tokens[at]).filter(|tag| is_name(tag) && fixed(tag).is_none());
    let custom: BTreeSet<_> = custom.collect();
    any(&mut &tokens[..], &custom).then(|| Vec::from_iter(custom).join(","))
}

/// Takes and evaluates `a || b && c`.
fn any(tokens: &mut &[&str], set: &BTreeSet<&str>) -> bool {
    let (mut earlier, mut current) = (false, operand(tokens, set));
    loop {
        match tokens.split_off_first() {
            Some(&"&&") => current &= operand(tokens, set),
            Some(&"||") => (earlier, current) = (earlier || current, operand(tokens, set)),
            _ => return earlier || current,
        }
    }
}

fn operand(tokens: &mut &[&str], set: &BTreeSet<&str>) -> bool {
    match tokens.split_off_first() {
        Some(&"!") => !operand(tokens, set),
        Some(&"(") => any(tokens, set),
        Some(tag) => fixed(tag).unwrap_or_else(|| set.contains(tag)),
        None => true,
    }
}

/// The value of a tag that the toolchain sets, for a recent Go with cgo.
fn fixed(tag: &str) -> Option<bool> {
    let system = if OS == "macos" { "darwin" } else { OS };
    let architecture = match ARCH {
        "x86_64" => "amd64",
        "x86" => "386",
        "aarch64" => "arm64",
        other => other,
    };
    match tag {
        "gc" | "cgo" => Some(true),
        "unix" => Some(cfg!(unix)),
        _ if tag == system || tag == architecture || tag.starts_with("go1.") => Some(true),
        _ if tag.starts_with("goexperiment.") => Some(false),
        _ => [SYSTEMS, ARCHITECTURES, NEVER].iter().any(|list| is_in(list, tag)).then_some(false),
    }
}

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}
