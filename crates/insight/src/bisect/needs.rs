//! Which edits need each other, going by the names that they define and use.
//!
//! This reads words and no syntax, so that it serves every language. A wrong guess costs a run or
//! makes an answer larger. It cannot make one wrong, since the test has the last word.

use knockon_model::{FileVersion, path};
use rustc_hash::{FxHashMap, FxHashSet};

use super::align::{self, indent, is_letter};
use super::edits::{EditId, Edits, Part, Undone, is_text};

type Word<'a> = &'a [u8];

/// The word after one of these is being defined.
const DEFINERS: [&str; 14] = [
    "class",
    "const",
    "def",
    "enum",
    "fn",
    "func",
    "function",
    "interface",
    "let",
    "mod",
    "struct",
    "trait",
    "type",
    "var",
];
const IMPORTERS: [&str; 3] = ["from", "import", "use"];

#[derive(Debug, Default)]
pub(super) struct Needs {
    /// Once all the edits on the left are undone, those on the right must be.
    rules: Vec<(Vec<EditId>, Vec<EditId>)>,
    /// The edits that define a name, and all that mention it.
    mentions: Vec<(Vec<EditId>, Vec<EditId>)>,
}

/// The edits that have one name on one side.
#[derive(Default)]
struct Name {
    definitions: Vec<Definition>,
    /// Those in files whose other side lacks the name.
    exclusive: Vec<EditId>,
    all: Vec<EditId>,
}

struct Definition {
    edit: EditId,
    /// It is an import or a local variable, which no other file can use.
    is_private: bool,
    /// The other side of its file lacks the name.
    is_exclusive: bool,
}

impl Needs {
    pub fn of(edits: &Edits) -> Self {
        let (old, new) = (names(edits, true), names(edits, false));
        let (mut needs, file) = (Self::default(), |edit: EditId| edits.all[edit].file);
        let users = |name: &Name, definition: &Definition| -> Vec<EditId> {
            let may_use = |edit: &EditId| {
                *edit != definition.edit
                    && (!definition.is_private || file(*edit) == file(definition.edit))
            };
            name.exclusive.iter().copied().filter(may_use).collect()
        };
        // Go refuses an import or a variable that is not used.
        let must_be_used = |it: &Definition| it.is_private && edits.path(it.edit).ends_with(".go");
        for (word, name) in &new {
            let gone = old.get(word).into_iter().flat_map(|it| &it.definitions);
            let gone: Vec<_> = gone.filter(|it| !it.is_private).map(|it| it.edit).collect();
            for definition in &name.definitions {
                let (edit, users) = (definition.edit, users(name, definition));
                if let ([from], false) = (&gone[..], definition.is_private) {
                    // It was moved, and must be in one place.
                    needs.rules.extend([(vec![edit], vec![*from]), (vec![*from], vec![edit])]);
                }
                if definition.is_exclusive && !users.is_empty() {
                    needs
                        .rules
                        .extend(must_be_used(definition).then(|| (users.clone(), vec![edit])));
                    needs.rules.push((vec![edit], users));
                }
            }
            let public = name.definitions.iter().filter(|it| !it.is_private).map(|it| it.edit);
            let public: Vec<_> = public.collect();
            needs.mentions.extend((!public.is_empty()).then(|| (public, name.all.clone())));
        }
        for name in old.values() {
            for definition in name.definitions.iter().filter(|it| it.is_exclusive) {
                let (edit, users) = (definition.edit, users(name, definition));
                let first = users.first().filter(|_| must_be_used(definition));
                needs.rules.extend(first.map(|user| (vec![edit], vec![*user])));
                needs.rules.extend(users.into_iter().map(|user| (vec![user], vec![edit])));
            }
        }
        needs
    }

    /// Adds the edits that must be undone as well.
    pub fn complete(&self, undone: &mut Undone) {
        let mut size = None;
        while size.replace(undone.len()) != Some(undone.len()) {
            for (given, needed) in &self.rules {
                if given.iter().all(|edit| undone.contains(edit)) {
                    undone.extend(needed);
                }
            }
        }
    }

    /// Adds the edits that cannot be undone while those in `kept` stay.
    pub fn add_dependents(&self, kept: &mut Undone) {
        let mut size = None;
        while size.replace(kept.len()) != Some(kept.len()) {
            for (given, needed) in &self.rules {
                let is_kept = |edit: &EditId| kept.contains(edit);
                if needed.iter().any(is_kept) && !given.iter().any(is_kept) {
                    kept.extend(given);
                }
            }
        }
    }

    /// The edits that mention what `edits` define, or define what they mention.
    pub fn related(&self, edits: &Undone) -> Vec<EditId> {
        let is_mentioned = |all: &[EditId]| all.iter().any(|edit| edits.contains(edit));
        let groups = self.mentions.iter().filter(|(_, all)| is_mentioned(all));
        groups.flat_map(|(defining, all)| defining.iter().chain(all)).copied().collect()
    }
}

fn names(edits: &Edits, is_old: bool) -> FxHashMap<Word<'_>, Name> {
    let mut names = FxHashMap::<_, Name>::default();
    for (pair, own) in edits.files.iter().zip(&edits.of_file) {
        let (side, other) =
            if is_old { (&pair.good, &pair.today) } else { (&pair.today, &pair.good) };
        let Some(side) = side else { continue };
        let others: FxHashSet<_> = other.iter().flat_map(|it| words(text(it))).collect();
        let lines = align::lines(text(side));
        for edit in own.clone() {
            let (lines, module) = match &edits.all[edit].part {
                Part::Lines { piece, .. } => {
                    (&lines[if is_old { &piece.old } else { &piece.new }.clone()], None)
                }
                Part::Content if other.is_none() => (&lines[..], Some(module(side))),
                Part::Path => (&[][..], Some(module(side))),
                Part::Content | Part::ExecutableBit => continue,
            };
            let mentioned: FxHashSet<_> = lines.iter().flat_map(|line| words(line)).collect();
            for word in mentioned {
                let name = names.entry(word).or_default();
                name.all.push(edit);
                name.exclusive.extend((!others.contains(word)).then_some(edit));
            }
            let defined = lines.iter().flat_map(|line| defined(line));
            // What a whole file keeps to itself needs no rule.
            let defined = defined.filter(|(_, is_private)| module.is_none() || !is_private);
            for (word, is_private) in defined.chain(module.map(|word| (word, false))) {
                let is_exclusive = module == Some(word) || !others.contains(word);
                let definition = Definition { edit, is_private, is_exclusive };
                names.entry(word).or_default().definitions.push(definition);
            }
        }
    }
    names
}

fn text(version: &FileVersion) -> &[u8] {
    if is_text(version) { &version.bytes } else { &[] }
}

/// The name by which other files refer to this one.
fn module(version: &FileVersion) -> Word<'_> {
    let stem = version.path.name().split('.').next().unwrap_or_default();
    let folder = path::parent(&version.path).rsplit('/').next().unwrap_or_default();
    if ["__init__", "index", "mod"].contains(&stem) { folder } else { stem }.as_bytes()
}

fn words(text: &[u8]) -> impl Iterator<Item = Word<'_>> {
    let words = text.split(|byte| !is_letter(*byte));
    words.filter(|word| word.first().is_some_and(|first| !first.is_ascii_digit()))
}

/// The names that a line seems to define, each with whether only its own file can use it.
fn defined(line: &[u8]) -> Vec<(Word<'_>, bool)> {
    let is_among = |list: &[&str], word: Word| list.iter().any(|it| it.as_bytes() == word);
    let (code, is_indented) = (line.trim_ascii(), indent(line) > 0);
    let is_quoted = |bytes: &[u8]| bytes.starts_with(b"\"") && bytes.ends_with(b"\"");
    if is_quoted(code) {
        // A line among Go's imports.
        return words(code).last().map(|word| (word, true)).into_iter().collect();
    }
    if !code.first().is_some_and(|first| is_letter(*first)) {
        return Vec::new();
    }
    if words(code).next().is_some_and(|first| is_among(&IMPORTERS, first)) {
        let names = words(code).filter(|word| !is_among(&IMPORTERS, word) && *word != b"as");
        return names.map(|word| (word, true)).collect();
    }
    // A method of Go has its receiver first.
    let after_receiver =
        code.strip_prefix(b"func (").and_then(|it| it.split(|it| *it == b')').nth(1));
    let mut head = words(code).take(4).skip_while(|word| !is_among(&DEFINERS, word));
    if let Some(definer) = head.next() {
        let name =
            after_receiver.map_or_else(|| head.find(|it| *it != b"mut"), |it| words(it).next());
        let is_local = is_indented && is_among(&["const", "let", "var"], definer);
        return name.map(|word| (word, is_local)).into_iter().collect();
    }
    let target = code.split(|byte| *byte == b'=').next().filter(|it| it.len() < code.len());
    let is_plain = |byte: &u8| is_letter(*byte) || b" ,".contains(byte);
    let target = target.and_then(|it| it.split(|byte| *byte == b':').next());
    let target = target.filter(|it| it.iter().all(is_plain) && !it.starts_with(b"if "));
    target.into_iter().flat_map(words).map(|word| (word, is_indented)).collect()
}
