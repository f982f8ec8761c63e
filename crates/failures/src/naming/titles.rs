//! The titles in JavaScript test files.
//!
//! A report joins a test's titles into one name, and may not name its file. The `describe` and
//! `test` calls in the source tell where the joins are, and which file holds such a test.

use std::sync::LazyLock;

use knockon_model::RepoPath;
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Project, regex};

/// Joins past this many are taken to be inside the test's own title.
const MAX_JOINS: usize = 48;
/// A title that more files share does not tell which of them ran.
const MAX_CANDIDATES: usize = 64;

pub struct TestFiles<'a> {
    project: Project<'a>,
    read: FxHashMap<&'a RepoPath, Titles>,
    /// The test files that hold each title; made on first need.
    holders: Option<FxHashMap<String, Vec<&'a RepoPath>>>,
}

impl<'a> TestFiles<'a> {
    pub fn new(project: &Project<'a>) -> Self {
        Self { project: *project, read: FxHashMap::default(), holders: None }
    }

    /// Vitest's `a > b`, and Playwright's `a › b`. A title may hold an arrow of its own.
    pub fn split_at_arrows<'n>(&mut self, file: &'a RepoPath, name: &'n str) -> Vec<&'n str> {
        let arrow = if name.contains(" › ") { " › " } else { " > " };
        let titles = self.titles(file);
        let exact = titles.has_arrow.then(|| titles.split(name, arrow)).filter(|(_, fits)| *fits);
        exact.map_or_else(|| name.split(arrow).collect(), |(parts, _)| parts)
    }

    /// Jest's and Mocha's `a b`.
    pub fn split_at_spaces<'n>(&mut self, file: &'a RepoPath, name: &'n str) -> Vec<&'n str> {
        self.titles(file).split(name.trim(), " ").0
    }

    /// The one file that holds most of these tests, whose titles are joined by spaces.
    pub fn file_of(&mut self, names: &[impl AsRef<str>]) -> Option<&'a RepoPath> {
        let names: FxHashSet<&str> = names.iter().map(|name| name.as_ref().trim()).collect();
        let mut scored = Vec::new();
        for file in self.candidates(&names) {
            let titles = self.titles(file);
            scored.push((names.iter().filter(|name| titles.split(name, " ").1).count(), file));
        }
        let best = scored.iter().map(|(score, _)| *score).max()?;
        scored.retain(|(score, _)| *score == best && best * 2 >= names.len());
        // Only the folders that the report lies in can settle a tie: those before the root.
        let hints = self.project.hints;
        let around = &hints[..hints.iter().position(|hint| hint.is_empty()).unwrap_or(0)];
        let holds = |folder: &&&str| scored.iter().any(|(_, file)| file.is_in(folder));
        if let Some(folder) = around.iter().find(holds) {
            scored.retain(|(_, file)| file.is_in(folder));
        }
        if let [(_, file)] = scored[..] { Some(file) } else { None }
    }

    /// The files that hold a title with which one of the names begins or ends.
    fn candidates(&mut self, names: &FxHashSet<&str>) -> FxHashSet<&'a RepoPath> {
        let holders = self.holders.take().unwrap_or_else(|| self.index());
        let spans = names.iter().flat_map(|name| {
            let joins = name.match_indices(' ').take(MAX_JOINS);
            joins.flat_map(|(at, _)| [&name[..at], &name[at + 1..]]).chain([*name])
        });
        let lists = spans.filter_map(|span| holders.get(span));
        let files =
            lists.filter(|files| files.len() <= MAX_CANDIDATES).flatten().copied().collect();
        self.holders = Some(holders);
        files
    }

    fn index(&mut self) -> FxHashMap<String, Vec<&'a RepoPath>> {
        let mut holders: FxHashMap<String, Vec<&RepoPath>> = FxHashMap::default();
        for file in self.project.files.tree().paths().iter().filter(|path| is_test_file(path)) {
            let Titles { groups, tests, .. } = self.titles(file);
            for title in groups.literal.union(&tests.literal) {
                holders.entry(title.clone()).or_default().push(file);
            }
        }
        holders
    }

    fn titles(&mut self, file: &'a RepoPath) -> &Titles {
        let source = || self.project.files.text(file).unwrap_or_default();
        self.read.entry(file).or_insert_with(|| Titles::scan(&source()))
    }
}

pub fn is_test_file(path: &str) -> bool {
    let mut words = path.split(['/', '\\', '.', '-', '_']);
    super::is_script(path) && words.any(|w| matches!(w, "test" | "tests" | "spec" | "specs"))
}

#[derive(Default)]
struct Titles {
    groups: TitleSet,
    tests: TitleSet,
    has_arrow: bool,
}

impl Titles {
    fn scan(source: &str) -> Self {
        static CALL: LazyLock<Regex> = LazyLock::new(|| {
            regex(concat!(
                r"(?-u:\b)[fx]?(describe|suite|context|it|test|specify)((?:\.[A-Za-z]+)*)",
                // The table of `each`, or the condition of `skipIf`: brackets three deep.
                r"(?:<[^()]*>)?(?:\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)|`[^`]*`)?",
                r#"\(\s*("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\]|\\.)*`)(\s*\+)?"#,
            ))
        });
        let mut titles = Self::default();
        for call in CALL.captures_iter(source) {
            let (modifiers, quoted) = (&call[2], &call[3]);
            let is_group = matches!(&call[1], "describe" | "suite" | "context")
                || modifiers.contains("describe");
            let mut title = unquote(quoted);
            titles.has_arrow |= title.contains(" > ") || title.contains(" › ");
            let is_joined = call.get(4).is_some();
            title.extend(is_joined.then_some("${}"));
            let has_table = modifiers.contains("each") || modifiers.contains("for");
            let set = if is_group { &mut titles.groups } else { &mut titles.tests };
            set.add(title, has_table || is_joined || quoted.starts_with('`'));
        }
        titles
    }

    /// Parts `name` into titles, and says whether the last is that of one of the file's tests.
    fn split<'n>(&self, name: &'n str, joint: &str) -> (Vec<&'n str>, bool) {
        // Each place where a title can start, with the entry for the start of the title before.
        let mut starts = vec![(0, 0)];
        for (end, _) in name.match_indices(joint).take(MAX_JOINS) {
            let group = |is_in: fn(&TitleSet, &str) -> bool| {
                starts.iter().position(|&(start, _)| is_in(&self.groups, &name[start..end]))
            };
            let before = group(TitleSet::has).or_else(|| group(TitleSet::fits));
            starts.extend(before.map(|before| (end + joint.len(), before)));
        }
        let test = |is_in: fn(&TitleSet, &str) -> bool| {
            starts.iter().rposition(|&(start, _)| is_in(&self.tests, &name[start..]))
        };
        let found = test(TitleSet::has).or_else(|| test(TitleSet::fits));
        let mut at = found.unwrap_or(starts.len() - 1);
        let mut parts = vec![&name[starts[at].0..]];
        while at > 0 {
            let (next, before) = starts[at];
            parts.push(&name[starts[before].0..next - joint.len()]);
            at = before;
        }
        parts.reverse();
        (parts, found.is_some())
    }
}

#[derive(Default)]
struct TitleSet {
    literal: FxHashSet<String>,
    /// For each title that is filled in as the test runs, the text around the blanks.
    templates: Vec<Vec<String>>,
}

impl TitleSet {
    fn add(&mut self, title: String, may_have_blanks: bool) {
        static BLANK: LazyLock<Regex> = LazyLock::new(|| {
            regex(r"%[sdifjopO#$]|\$\{[^}]*\}|\$[A-Za-z0-9_#]+(?:\.[A-Za-z0-9_]+)*")
        });
        if !may_have_blanks || !BLANK.is_match(&title) {
            self.literal.insert(title.trim().to_owned());
            return;
        }
        let pieces: Vec<String> = BLANK.split(&title).map(|text| text.replace("%%", "%")).collect();
        // A title that is all blanks would fit any test of any file.
        if pieces.iter().any(|piece| !piece.trim().is_empty()) {
            self.templates.push(pieces);
        }
    }

    fn has(&self, title: &str) -> bool {
        self.literal.contains(title.trim())
    }

    fn fits(&self, title: &str) -> bool {
        let fill = |pieces: &Vec<String>| {
            let [first, middle @ .., last] = &pieces[..] else { return None };
            let inner = title.strip_prefix(first)?.strip_suffix(last)?;
            middle.iter().try_fold(inner, |rest, piece| Some(rest.split_once(piece)?.1))
        };
        self.templates.iter().any(|pieces| fill(pieces).is_some())
    }
}

fn unquote(quoted: &str) -> String {
    let mut characters = quoted[1..quoted.len() - 1].chars();
    let next = || match characters.next()? {
        '\\' => characters.next().map(|escaped| match escaped {
            'n' => '\n',
            't' => '\t',
            other => other,
        }),
        character => Some(character),
    };
    std::iter::from_fn(next).collect()
}
