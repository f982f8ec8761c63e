//! Takes secrets out of test ids, and keeps the tests apart.
//!
//! A secret becomes `[redacted-3fa]`. The tag depends on the secret alone, so a test has one id in
//! any report, however few of its siblings ran. It has only 12 bits, and the same in every test, so
//! it cannot confirm a guess: one in 4,096 of all passwords fits it.
//!
//! These rules are apart from those of [`redact`](crate::redact) because stored ids depend on them:
//! a change takes a migration. The pytest plugin's `masked_ids.py` has the same.

use std::cmp::Reverse;
use std::sync::LazyLock;

use knockon_model::{Failure, TestId, TestResult};
use regex::{Regex, RegexSet};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::is_secret_name;

const MASK_START: &str = "[redacted-";

/// A pattern and a further test of the secret, which is the last group that matches. A group before
/// that one must be a secret name.
type Rule = (&'static str, fn(&str) -> bool);

/// pytest joins parameters with `-` and Go joins words with `_`, so a token may follow either.
const RULES: [Rule; 5] = [
    (r"(-----BEGIN[A-Z ]*PRIVATE KEY[A-Z ]*-----[A-Za-z0-9+/=\\ ._]+)", |_| true),
    (r#"://(?:[^ /:@'"]{0,19}:([^ /'"<>]+)|([^ /'"<>?]{20,}))@"#, is_no_placeholder),
    (
        concat!(
            r"(?:^|[^A-Za-z0-9]|\\[nt])(",
            r"(?:gh[pousr]|[sr]k_live|sk_test|whsec|npm|hf|gsk|dop_v1|shpat)_[A-Za-z0-9]{10,}",
            r"|A[KS]IA[A-Z0-9]{16,}",
            r"|(?:github_pat_|glpat-|xox[bpas]-|xapp-|sk-|AIza|GOCSPX-|pypi-|dckr_pat_)[A-Za-z0-9_-]{10,}",
            r"|(?:eyJ|ya29\.|SG\.)[A-Za-z0-9_.-]{19,})",
        ),
        looks_random,
    ),
    (r"Bearer[ _]([A-Za-z0-9_./+=~-]{16,})", looks_random),
    (
        concat!(
            r#"(?:([A-Za-z0-9_-]{1,40})["']?(?:[=:] ?["']?Basic |=["']?|: ?["'])"#,
            r#"|(--[A-Za-z0-9_-]{1,40}) )([^ &;,'"\]]+)"#,
            // In a title, a colon is mostly followed by words or names, so this value needs a digit.
            r#"|([A-Za-z0-9_-]{1,40}): ?([A-Za-z_+/!@#$%*-]*[0-9][^ &;,'"\]]*)"#,
        ),
        starts_like_a_secret,
    ),
];

/// Whether a secret was taken out of `id`, so that no runner knows the test by this name.
pub fn is_masked(id: &TestId) -> bool {
    id.as_str().contains(MASK_START)
}

/// Masks the ids of one report, export or history. No two ids come out the same: if their tags
/// agree by chance, the later one gets `#2`.
#[derive(Debug, Default)]
pub struct IdMasker {
    /// The values of variables with secret names, longest first.
    values: Vec<String>,
    /// For each raw id with a secret: its masked form, and the secrets.
    known: FxHashMap<String, (String, Vec<String>)>,
    taken: FxHashSet<String>,
}

impl IdMasker {
    pub fn from_environment() -> Self {
        let text = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        };
        Self::new(std::env::vars_os().filter_map(text))
    }

    pub fn new(variables: impl IntoIterator<Item = (String, String)>) -> Self {
        let mut values: Vec<_> = variables
            .into_iter()
            .filter(|(name, value)| is_secret_name(name) && !is_ordinary(value))
            .flat_map(|(_, value)| [escaped_as_by_pytest(&value), value])
            .collect();
        values.sort_by_key(|value| (Reverse(value.len()), value.clone()));
        values.dedup();
        Self { values, ..Self::default() }
    }

    /// Says whether `id` changed. One that holds no secret, or is masked already, does not.
    pub fn mask(&mut self, id: &mut String) -> bool {
        if let Some((masked, _)) = self.known.get(id) {
            id.clone_from(masked);
            return true;
        }
        if id.contains(MASK_START) {
            self.taken.insert(id.clone());
            return false;
        }
        let (path, names) = id.split_at(id.find("::").map_or(0, |at| at + 2));
        // A file that did not load has its path for an id.
        let is_path = path.is_empty() && !names.contains([' ', ':', '[']);
        let Some((names, secrets)) = self.without_secrets(names).filter(|_| !is_path) else {
            return false;
        };
        let (mut masked, mut number) = (format!("{path}{names}"), 1);
        while !self.taken.insert(masked.clone()) {
            number += 1;
            masked = format!("{path}{names}#{number}");
        }
        self.known.insert(std::mem::replace(id, masked.clone()), (masked, secrets));
        true
    }

    /// Masks each id, and [wipes](Self::wipe) each failure. Says whether anything changed.
    pub fn mask_results(&mut self, results: &mut [TestResult]) -> bool {
        let mut has_changed = false;
        for result in results {
            let raw = result.failure.as_ref().map(|_| result.id.0.clone());
            has_changed |= self.mask(&mut result.id.0);
            if let (Some(raw), Some(failure)) = (raw, &mut result.failure) {
                self.wipe(&raw, failure);
            }
        }
        has_changed
    }

    /// Takes the secrets of an id that was masked out of its test's failure, where a runner may
    /// have printed them in a form that shows no secret.
    pub fn wipe(&self, raw_id: &str, failure: &mut Failure) {
        for secret in self.secrets_in(raw_id) {
            let in_frames = failure
                .frames
                .iter_mut()
                .flat_map(|frame| frame.locals.values_mut().chain(&mut frame.function));
            for text in in_frames.chain([&mut failure.message, &mut failure.traceback]) {
                *text = text.replace(secret, "[redacted]");
            }
        }
    }

    /// What was masked in an id, apart from words that any text may hold.
    pub fn secrets_in(&self, raw_id: &str) -> impl Iterator<Item = &String> {
        let secrets = self.known.get(raw_id).into_iter().flat_map(|(_, secrets)| secrets);
        secrets.filter(|secret| !is_ordinary(secret))
    }

    /// Shapes go first, so that an id depends on the environment only where they do not suffice.
    fn without_secrets(&self, names: &str) -> Option<(String, Vec<String>)> {
        const VALID: &str = "the patterns are valid";
        static ANY: LazyLock<RegexSet> =
            LazyLock::new(|| RegexSet::new(RULES.map(|rule| rule.0)).expect(VALID));
        static EACH: LazyLock<[Regex; RULES.len()]> =
            LazyLock::new(|| RULES.map(|rule| Regex::new(rule.0).expect(VALID)));

        let (mut text, mut secrets) = (names.to_owned(), Vec::new());
        if ANY.is_match(names) {
            for (pattern, (_, is_secret)) in EACH.iter().zip(RULES) {
                let mut at = 0;
                while let Some(found) = pattern.captures_at(&text, at) {
                    let groups: Vec<_> = found.iter().skip(1).flatten().collect();
                    let Some((secret, names)) = groups.split_last() else { break };
                    let (range, secret) = (secret.range(), secret.as_str().to_owned());
                    at = range.end;
                    if !names.iter().all(|name| ends_in_secret_name(name.as_str())) {
                        // The value may hold a pair of its own, as in `url=/in?token=…`.
                        at = range.start;
                    } else if is_secret(&secret) && !secret.contains(MASK_START) {
                        at = range.start + mask_of(&secret).len();
                        text.replace_range(range, &mask_of(&secret));
                        secrets.push(secret);
                    }
                }
            }
        }
        for value in &self.values {
            if text.contains(value) {
                text = text.replace(value, &mask_of(value));
                secrets.push(value.clone());
            }
        }
        (!secrets.is_empty()).then_some((text, secrets))
    }
}

fn mask_of(secret: &str) -> String {
    format!("{MASK_START}{:03x}]", crc32fast::hash(secret.as_bytes()) & 0xfff)
}

fn is_no_placeholder(text: &str) -> bool {
    !text.starts_with('{') && !text.starts_with("${")
}

/// Tells a token from words or parameters that happen to follow its prefix, as in `sk-SK-1000-EUR`.
fn looks_random(text: &str) -> bool {
    let is_random =
        |run: &str| run.len() >= 16 || (run.len() >= 8 && !is_word(run) && !is_capitals(run));
    let is_long_enough = text.len() >= 18 || text.starts_with("xox");
    is_long_enough && text.split(|c: char| !c.is_ascii_alphanumeric()).any(is_random)
}

/// What stands before a `-` may be the previous parameter.
fn ends_in_secret_name(name: &str) -> bool {
    is_secret_name(&name.to_lowercase()) || name.rsplit('-').next().is_some_and(is_secret_name)
}

/// What follows a `-` may be the next parameter.
fn starts_like_a_secret(text: &str) -> bool {
    let first = text.split('-').next().unwrap_or(text);
    is_no_placeholder(text) && !is_ordinary(first.trim_matches(['=', '<', '>', ')', '}']))
}

/// Whether any text may hold `value` by chance. With `DB_PASSWORD=postgres`,
/// `test_backend[postgres]` must keep the id that it has elsewhere.
pub fn is_ordinary(value: &str) -> bool {
    let is_short_word = |part: &str| part.len() < 12 && (is_word(part) || is_capitals(part));
    value.len() < 6 || (value.len() < 16 && value.split('_').all(is_short_word))
}

fn is_word(text: &str) -> bool {
    let rest = text.strip_prefix(|c: char| c.is_ascii_uppercase()).unwrap_or(text);
    rest.bytes().all(|byte| byte.is_ascii_lowercase())
}

fn is_capitals(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_uppercase())
}

/// Python's `unicode_escape`.
fn escaped_as_by_pytest(value: &str) -> String {
    let escaped = |c: char| match c {
        '\\' | '\n' | '\r' | '\t' => c.escape_default().to_string(),
        ' '..='~' => c.to_string(),
        '\0'..='\u{ff}' => format!("\\x{:02x}", u32::from(c)),
        '\u{100}'..='\u{ffff}' => format!("\\u{:04x}", u32::from(c)),
        _ => format!("\\U{:08x}", u32::from(c)),
    };
    value.chars().map(escaped).collect()
}

#[cfg(test)]
mod tests {
    use super::IdMasker;

    #[test]
    fn ids_without_secrets_stay_as_they_are() {
        let mut masker = IdMasker::new([("DB_PASSWORD".to_owned(), "postgres".to_owned())]);
        for id in [
            "a.py::test_backend[postgres]",
            "a.py::test_locale[sk-SK-1000-EUR-formatted]",
            "a.py::test_url[https://user:{password}@host]",
            "a.py::test_query[password=empty]",
            "a.py::test_lex[token=NUMBER_LITERAL-f(token=expired)-max_tokens=Zq1xW7k]",
            "a.py::TestToken::test_2_of_them[--password --verbose]",
            "a.test.js::token: expiresIn is read, and token===undefined",
            "a.test.js::login > sends Bearer authentication",
        ] {
            assert!(!masker.mask(&mut id.to_owned()), "{id}");
        }
    }

    #[test]
    fn secrets_with_one_tag_stay_apart_and_masking_twice_changes_nothing() {
        let mut masker = IdMasker::default();
        let mut ids: Vec<_> = (0..5000).map(|n| format!("a.py::t[db://u:Zq{n}Xk@h]")).collect();
        assert!(ids.iter_mut().all(|id| masker.mask(id) && !id.contains("Zq")));
        assert!(ids.iter_mut().all(|id| !masker.mask(id)));
        assert_eq!(ids.iter().collect::<std::collections::BTreeSet<_>>().len(), 5000);
    }
}
