//! The aliases that bundlers, test runners and frameworks declare.
//!
//! Their configuration is code and is never run, so only literal entries are understood. An
//! import through any other is reported as unresolved.

use knockon_model::path::below;
use knockon_syntax::js::Token::{self, Mark, Text, Word};
use knockon_syntax::js::code;
use regex::Regex;

use super::package::Package;
use super::probe::{child, is_relative, join};

pub(super) struct Alias {
    pattern: Pattern,
    /// Relative to the folder of the configuration.
    target: String,
}

enum Pattern {
    /// A name, with whatever follows it after a slash.
    Prefix(String),
    /// Vite replaces the part that matches.
    Part(Regex),
    /// Jest replaces the whole specifier.
    Whole(Regex),
}

impl Alias {
    /// Where `specifier` leads, for an alias declared in `folder`.
    pub fn place(&self, folder: &str, specifier: &str) -> Option<String> {
        let path = match &self.pattern {
            Pattern::Prefix(_) if is_relative(specifier) => return None,
            Pattern::Prefix(name) => child(&self.target, below(specifier, name)?),
            Pattern::Part(regex) if !regex.is_match(specifier) => return None,
            Pattern::Part(regex) => regex.replace(specifier, &self.target).into_owned(),
            Pattern::Whole(regex) => {
                let mut path = String::new();
                regex.captures(specifier)?.expand(&self.target, &mut path);
                path
            }
        };
        join(folder, &path)
    }

    fn prefix(name: &str, target: &str) -> Self {
        let name = name.trim_end_matches("/*").trim_end_matches(['/', '$']);
        Self { pattern: Pattern::Prefix(name.into()), target: target.trim_end_matches("/*").into() }
    }
}

pub(super) fn may_declare(name: &str) -> bool {
    const TOOLS: [&str; 11] = [
        "vite", "vitest", "jest", "webpack", "rspack", "svelte", "nuxt", "astro", "vue", "craco",
        "babel",
    ];
    name.ends_with(['s', 'n'])
        && name.split_once('.').is_some_and(|(tool, rest)| {
            TOOLS.contains(&tool)
                && ["config", "workspace", "shared"].iter().any(|it| rest.contains(it))
        })
}

/// The aliases of a folder, from the text of its configuration files and from its package.
pub(super) fn read(texts: impl Iterator<Item = String>, package: Option<&Package>) -> Vec<Alias> {
    let mut aliases = Vec::new();
    texts.for_each(|text| declared(&text, &mut aliases));
    let Some(package) = package else { return aliases };
    if let Some(jest) = package.json.get("jest") {
        declared(&jest.to_string(), &mut aliases);
    }
    let conventions: [(_, &[_], &[_]); 3] = [
        ("@sveltejs/kit", &["$lib"], &["src/lib"]),
        ("@vue/cli-service", &["@"], &["src"]),
        ("nuxt", &["~", "@", "~~", "@@"], &[".", "app"]),
    ];
    for (framework, names, targets) in conventions {
        for name in names.iter().filter(|_| package.dependency(framework).is_some()) {
            aliases.extend(targets.iter().map(|target| Alias::prefix(name, target)));
        }
    }
    aliases
}

fn declared(source: &str, aliases: &mut Vec<Alias>) {
    let (_, tokens) = code(source, |_, _| {});
    let root = tokens.windows(3).find_map(|window| match *window {
        [Word("rootDir") | Text("rootDir"), Mark(b':'), Text(root)] => Some(root),
        _ => None,
    });
    let path = |value: &[Token<'_>]| path_of(value, root.unwrap_or("."));
    let mut rest = tokens.as_slice();
    while let [first, after @ ..] = rest {
        rest = after;
        let (Word(key) | Text(key), [Mark(b':' | b'='), Mark(b'{' | b'['), inner @ ..]) =
            (*first, after)
        else {
            continue;
        };
        if !["alias", "aliases", "moduleNameMapper", "modulePaths", "moduleDirectories"]
            .contains(&key)
        {
            continue;
        }
        let (entries, length) = items(inner);
        rest = &inner[length..];
        for entry in entries {
            match (key, entry) {
                ("modulePaths" | "moduleDirectories", [Text(name)]) if *name != "node_modules" => {
                    aliases.extend(path(entry).map(|folder| Alias::prefix("", &folder)));
                }
                ("moduleNameMapper", [Text(pattern), Mark(b':'), value @ ..]) => {
                    let Ok(regex) = Regex::new(&pattern.replace(r"\\", r"\")) else { continue };
                    let targets = value.chunks(1).filter_map(path);
                    // One that starts with a group only respells a relative import.
                    aliases.extend(
                        targets
                            .filter(|it| !it.starts_with("./$"))
                            .map(|target| Alias { pattern: Pattern::Whole(regex.clone()), target }),
                    );
                }
                (_, [Word(name) | Text(name), Mark(b':'), value @ ..]) => {
                    aliases.extend(path(value).map(|target| Alias::prefix(name, &target)));
                }
                (_, [Mark(b'{'), fields @ ..]) => aliases.extend(find_and_replace(fields, path)),
                _ => {}
            }
        }
    }
}

/// Reads `{ find: …, replacement: … }`.
fn find_and_replace(
    object: &[Token<'_>],
    path: impl Fn(&[Token<'_>]) -> Option<String>,
) -> Option<Alias> {
    let (fields, _) = items(object);
    let field = |name| fields.iter().find_map(|it| it.strip_prefix(&[Word(name), Mark(b':')]));
    let target = path(field("replacement")?)?;
    match *field("find")?.first()? {
        Text(name) => Some(Alias::prefix(name, &target)),
        Token::Regex(it) => Some(Alias { pattern: Pattern::Part(Regex::new(it).ok()?), target }),
        _ => None,
    }
}

/// The comma-separated items up to the bracket that closes them, and how many tokens that is.
fn items<'t, 'a>(tokens: &'t [Token<'a>]) -> (Vec<&'t [Token<'a>]>, usize) {
    let (mut items, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, token) in tokens.iter().enumerate() {
        match token {
            Mark(b'(' | b'[' | b'{') | Token::TemplateHead(_) => depth += 1,
            Mark(b')' | b']' | b'}') if depth > 0 => depth -= 1,
            Mark(end @ (b',' | b')' | b']' | b'}')) if depth == 0 => {
                items.push(&tokens[start..at]);
                start = at + 1;
                if *end != b',' {
                    return (items, at);
                }
            }
            _ => {}
        }
    }
    (items, tokens.len())
}

/// The path that an expression such as `resolve(__dirname, "src")` gives: its strings, joined.
fn path_of(value: &[Token<'_>], root: &str) -> Option<String> {
    let texts = value.iter().filter_map(|token| match token {
        Text(text) => Some(text.replace("<rootDir>", root)),
        _ => None,
    });
    let texts: Vec<_> = texts.collect();
    let names_own_folder = matches!(value, [Word("__dirname")]);
    (names_own_folder || !texts.is_empty()).then(|| format!("./{}", texts.join("/")))
}
