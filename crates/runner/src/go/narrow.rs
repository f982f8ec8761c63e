//! `go test` runs the packages that it is given, so its patterns are spelled out.

use std::collections::BTreeSet;

use knockon_model::{RepoPath, Suite};

use super::instrument::flags;
use crate::command::narrow::{LeftOut, Narrowed, replaced};
use crate::command::request::{Request, Start};
use crate::command::words::Words;

/// The flags of `go help build` and `go help testflag` that take no value, and those that do.
const SWITCHES: &str = "a artifacts asan benchmem buildvcs c cover failfast fullpath json \
    linkshared modcacherw msan n race short trimpath v work x";
const WITH_VALUE: &str = "C asmflags bench benchtime blockprofile blockprofilerate buildmode \
    compiler count covermode coverpkg coverprofile cpu cpuprofile exec fuzz fuzzminimizetime \
    fuzztime gccgoflags gcflags installsuffix ldflags list memprofile memprofilerate mod modfile \
    mutexprofile mutexprofilefraction o outputdir overlay p parallel pgo pkgdir run shuffle skip \
    tags timeout toolexec trace vet";

pub fn narrow(request: &Request, start: &Start, left_out: &LeftOut) -> Narrowed {
    let words = &start.arguments.0;
    let Some(named) = packages(words) else {
        return Narrowed::OutOfReach(
            "knockon does not know whether a flag takes the next word; put the packages first",
        );
    };
    let is_folder = |word: &str| {
        let folder = word.strip_suffix("/...").unwrap_or(word);
        (folder == "." || folder.starts_with("./"))
            && !folder.contains("..")
            && !folder.ends_with(".go")
    };
    if start.arguments.has(&["-C"]) || !named.iter().all(|&at| is_folder(&words[at])) {
        return Narrowed::OutOfReach("`go test` is not given folders such as ./... or ./cart");
    }
    let tree = request.files.tree();
    let tests = request.suites.suites.iter().flat_map(|suite| &suite.tests);
    let (spared, kept): (Vec<_>, Vec<_>) =
        tests.map(|&test| tree.path(test)).partition(|path| left_out.files.contains(*path));

    let mut packages = BTreeSet::new();
    for pattern in named.iter().map(|&at| &*words[at]).chain(named.is_empty().then_some(".")) {
        let (folder, is_deep) =
            pattern.strip_suffix("/...").map_or((pattern, false), |it| (it, true));
        let folder = start.folder.join(folder).unwrap_or_else(|| start.folder.clone());
        let is_matched = |path: &&&RepoPath| {
            path.folder() == folder.as_str() || (is_deep && path.is_in(&folder))
        };
        // It is for Go to judge a pattern in which no test is known.
        if !spared.iter().chain(&kept).any(|path| is_matched(&path)) {
            packages.insert(pattern.to_owned());
        }
        packages.extend(kept.iter().filter(is_matched).map(|path| {
            let inside = path.relative_to(&start.folder).and_then(|it| it.rsplit_once('/'));
            inside.map_or_else(|| ".".to_owned(), |it| format!("./{}", it.0))
        }));
    }
    match (packages.is_empty(), named.is_empty()) {
        (true, _) => Narrowed::Nothing,
        (false, true) => Narrowed::Command(request.command.to_vec()),
        (false, false) => replaced(request, start, &named, packages.into_iter().collect()),
    }
}

/// Whether the command sets every build tag that the suite's tests need.
pub fn builds(start: &Start, suite: &Suite) -> bool {
    let Some(needed) = suite.launcher.iter().find_map(|it| it.strip_prefix("-tags=")) else {
        return true;
    };
    let flags = Words(flags(start).collect());
    let given = flags.value(&["-tags"]).unwrap_or_default();
    needed.split(',').all(|tag| given.split([',', ' ']).any(|it| it == tag))
}

/// Where the packages stand among the arguments, which begin with `test`. `None` if the first may
/// be the value of an unknown flag.
fn packages(words: &[String]) -> Option<Vec<usize>> {
    let (mut named, mut at) = (Vec::new(), 1);
    while let Some(word) = words.get(at).filter(|it| !matches!(it.as_str(), "-args" | "--args")) {
        let name = word.trim_start_matches('-').trim_start_matches("test.");
        let is_in = |list: &str| list.split(' ').any(|it| it == name);
        if !word.starts_with('-') {
            named.push(at);
        } else if !named.is_empty() {
            // The packages stand together, and any later word is for the tests.
            break;
        } else if is_in(WITH_VALUE) {
            at += 1;
        } else if !word.contains('=') && !is_in(SWITCHES) {
            words.get(at + 1).is_none_or(|next| next.starts_with('-')).then_some(())?;
        }
        at += 1;
    }
    Some(named)
}
