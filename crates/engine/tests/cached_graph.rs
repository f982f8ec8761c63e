//! Whatever happens to the files on disk, a cached graph equals a cold one.

use std::collections::HashMap;
use std::path::Path;
use std::{fs, io};

use knockon_graph::{Cache, build};
use knockon_model::{Files, Progress, Settings, Stamp, Tree};
use knockon_repo::{Checkout, Root, config};
use proptest::prelude::*;

// Most texts of a list have one size, so that only a clock or the content tells them apart.
const PYTHON: &[&str] = &[
    "import p.a\n",
    "import p.b\n",
    "import q.a\n",
    "import zzz\n",
    "from . import a, b\n",
    "import a\ndef (\n",
    "",
];
const SCRIPT: &[&str] = &[
    "import './a'",
    "import './b'",
    "import '@/a'",
    "import 'lib'",
    "import '#in'",
    "import './a'; let = (",
];
const RUST: &[&str] =
    &["mod a;", "mod b;", "use crate::a::X;", "use crate::b::X;", "use one::a::X;"];
const GO: &[&str] =
    &["package a\nimport \"x.io/m/b\"", "package a\nimport \"x.io/n/b\"", "package b\n"];

/// Each path, with the texts that may be written to it.
const FILES: &[(&str, &[&str])] = &[
    ("main.py", PYTHON),
    ("p/__init__.py", PYTHON),
    ("p/a.py", PYTHON),
    ("p/b.py", PYTHON),
    ("code/q/__init__.py", PYTHON),
    ("code/q/a.py", PYTHON),
    ("web/a.ts", SCRIPT),
    ("web/a.js", SCRIPT),
    ("web/b/index.ts", SCRIPT),
    ("web/b/a.ts", SCRIPT),
    ("web/main.tsx", SCRIPT),
    ("rs/src/lib.rs", RUST),
    ("rs/src/main.rs", RUST),
    ("rs/src/a.rs", RUST),
    ("rs/src/b/mod.rs", RUST),
    ("go/a/a.go", GO),
    ("go/b/b.go", GO),
    ("rs/Cargo.toml", &["[package]\nname = 'one'", "[package]\nname = 'two'", "["]),
    ("go/go.mod", &["module x.io/m\n", "module x.io/n\n"]),
    (
        "pyproject.toml",
        &[
            "[tool.pytest.ini_options]\npythonpath = ['code']",
            "[project]\ndependencies = ['zzz']",
            "[",
        ],
    ),
    (
        "web/tsconfig.json",
        &[
            r#"{"compilerOptions": {"paths": {"@/*": ["././*"]}}}"#,
            r#"{"compilerOptions": {"paths": {"@/*": ["./b/*"]}}}"#,
            "{",
        ],
    ),
    (
        "web/package.json",
        &[
            r##"{"name": "lib", "exports": "./a.ts", "imports": {"#in": "./a.js"}}"##,
            r##"{"name": "bil", "exports": "./a.js", "imports": {"#in": "./a.ts"}}"##,
        ],
    ),
    (".gitignore", &["p/\n", "b/\n", ""]),
    (
        "knockon.toml",
        &[
            "source_roots = ['code']",
            "source_roots = ['p']",
            "[[edges]]\nfrom = '*.py'\nto = 'web/b'",
            "[limits]\nsource_file_mb = 1",
        ],
    ),
];
const FOLDERS: &[&str] = &["p", "code/q", "web/b", "q"];

#[derive(Clone, Debug)]
enum Step {
    Write(&'static str, &'static str),
    /// Pads a file past the lowest limit that `knockon.toml` can set.
    Inflate,
    Delete(&'static str),
    Rename(&'static str, &'static str),
    /// Enough time passes for the cache to trust every file's stamp.
    Wait,
}

fn step() -> impl Strategy<Value = Step> {
    let file = || prop::sample::select(FILES);
    // Anything but its own texts in knockon.toml is an error, and no graph at all.
    let movable = || prop::sample::select(&FILES[..FILES.len() - 1]).prop_map(|(path, _)| path);
    let folder = || prop::sample::select(FOLDERS);
    let write = |(path, texts): (&'static str, &'static [&'static str])| {
        prop::sample::select(texts).prop_map(move |text| Step::Write(path, text))
    };
    prop_oneof![
        20 => file().prop_flat_map(write),
        3 => write(FILES[FILES.len() - 1]),
        1 => Just(Step::Inflate),
        4 => file().prop_map(|(path, _)| Step::Delete(path)),
        4 => (movable(), movable()).prop_map(|(from, to)| Step::Rename(from, to)),
        2 => (folder(), folder()).prop_map(|(from, to)| Step::Rename(from, to)),
        6 => Just(Step::Wait),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, max_shrink_iters: 200, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_cached_graph_equals_a_cold_one(rounds in prop::collection::vec(prop::collection::vec(step(), 1..4), 1..20)) {
        check(&rounds);
    }
}

#[test]
fn a_lowered_limit_outdates_a_trusted_entry() {
    check(&[
        vec![Step::Inflate, Step::Wait],
        vec![Step::Write("knockon.toml", "limits.source_file_mb = 1")],
    ]);
}

#[test]
fn swapped_folders_do_not_swap_imports() {
    check(&[
        vec![Step::Write("p/a.py", "import p.b\n"), Step::Wait],
        vec![Step::Rename("p", "q"), Step::Rename("code/q", "p")],
    ]);
}

#[test]
fn a_second_edit_of_one_size_in_one_tick_is_seen() {
    check(&["import p.b\n", "import zzz\n"].map(|text| vec![Step::Write("main.py", text)]));
}

/// Builds the graph after each round of steps.
fn check(rounds: &[Vec<Step>]) {
    let (folder, state) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let (root, saved) =
        (Root::discover(Some(folder.path()), folder.path()).unwrap(), state.path().join("imports"));
    let mut clock = Clock::default();
    let start: Vec<_> = FILES
        .iter()
        .filter(|(path, _)| *path != ".gitignore")
        .map(|(path, texts)| Step::Write(path, texts[0]))
        .collect();
    let (mut kept, mut by_real_clock) = (Cache::default(), Cache::default());
    for round in [&start].into_iter().chain(rounds) {
        for step in round {
            apply(step, root.path(), &mut clock);
        }
        let real =
            Checkout::walk(&root, config::load(&root).unwrap(), &Progress::default()).unwrap();
        let coarse = Coarse { real: &real, clock: &clock };
        let cold = describe(&real, &mut Cache::default());
        assert_eq!(describe(&real, &mut by_real_clock), cold, "by the real clock");
        assert_eq!(describe(&coarse, &mut kept), cold, "in memory");
        let mut reloaded = Cache::load(&saved);
        assert_eq!(describe(&coarse, &mut reloaded), cold, "reloaded");
        reloaded.save(&saved).unwrap();

        let mut again = Cache::load(&saved);
        assert_eq!(describe(&coarse, &mut again), cold, "reloaded with no edit");
        assert_eq!(again.parsed(), 0, "the cache is not used");
    }
}

fn apply(step: &Step, root: &Path, clock: &mut Clock) {
    let mut write = |path: &str, text: &str| {
        fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        fs::write(root.join(path), text).unwrap();
        clock.touch(path);
    };
    match *step {
        Step::Write(path, text) => write(path, text),
        Step::Inflate => write("main.py", &format!("import p.a\n#{}", " ".repeat(1 << 20))),
        // A step whose file is missing, or whose folder is in the way, does nothing.
        Step::Delete(path) => drop(fs::remove_file(root.join(path))),
        Step::Rename(from, to) => {
            if fs::rename(root.join(from), root.join(to)).is_ok() {
                clock.rename(from, to);
            }
        }
        Step::Wait => clock.tick += 1,
    }
}

fn describe(files: &dyn Files, cache: &mut Cache) -> Vec<String> {
    let graph = build(files, cache, &Progress::default());
    let name = |file| files.tree().path(file);
    let edges = graph
        .edges()
        .map(|(from, to)| format!("{}:{} {:?} {}", name(from), to.line, to.kind, name(to.file)));
    edges
        .chain([format!("{:?} {:?} {:?}", graph.unresolved, graph.skipped, graph.warnings)])
        .collect()
}

/// A file clock that moves only on [`Step::Wait`]. The real one is too fine to give two writes one
/// stamp at will, and would need seconds before the cache trusted any.
#[derive(Default)]
struct Clock {
    tick: i64,
    written: HashMap<String, i64>,
}

impl Clock {
    fn touch(&mut self, path: &str) {
        self.written.insert(path.to_owned(), self.tick);
    }

    /// A renamed file gets a new time. The files of a renamed folder keep theirs.
    fn rename(&mut self, from: &str, to: &str) {
        let below = format!("{from}/");
        let moved: Vec<_> = self.written.extract_if(|path, _| path.starts_with(&below)).collect();
        self.written
            .extend(moved.into_iter().map(|(path, tick)| (path.replacen(from, to, 1), tick)));
        self.touch(to);
    }

    /// The present tick is always too new to trust, and every earlier one is long past.
    fn stamp(&self, path: &str, real: Stamp) -> Stamp {
        let past = self.written.get(path).copied().filter(|&tick| tick < self.tick);
        let time = past.unwrap_or(i64::MAX / 2 + self.tick);
        Stamp { modified: time, changed: time, ..real }
    }
}

/// Real files, stamped by a [`Clock`].
struct Coarse<'a> {
    real: &'a Checkout,
    clock: &'a Clock,
}

impl Files for Coarse<'_> {
    fn tree(&self) -> &Tree {
        self.real.tree()
    }

    fn settings(&self) -> &Settings {
        self.real.settings()
    }

    fn stamp(&self, path: &str) -> io::Result<Stamp> {
        Ok(self.clock.stamp(path, self.real.stamp(path)?))
    }

    fn read(&self, path: &str, buffer: &mut Vec<u8>) -> io::Result<Stamp> {
        Ok(self.clock.stamp(path, self.real.read(path, buffer)?))
    }
}
