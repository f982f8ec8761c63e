//! One spelling for the many ways to write a path.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;

/// No real path has more parts, and each part costs a look-up of the rest.
const MAX_PARTS: usize = 128;

/// A path with `/` between its parts, and `..` only at the start of a relative one.
#[derive(PartialEq, Eq, Hash)]
pub struct ReportedPath {
    /// Starts with `/` if it is absolute; a drive is its first part.
    pub text: String,
    /// Whether the case of ASCII letters means nothing.
    pub windows: bool,
}

impl ReportedPath {
    pub fn new(reported: &str) -> Self {
        let url = reported.split_once("://").filter(|(scheme, _)| {
            scheme.len() > 1 && scheme.bytes().all(|b| b.is_ascii_alphabetic() || b == b'-')
        });
        let path = match url {
            Some((_, rest)) => percent_decode_str(rest.split(['?', '#']).next().unwrap_or(rest))
                .decode_utf8_lossy(),
            None => Cow::Borrowed(reported.strip_prefix(r"\\?\").unwrap_or(reported)),
        };
        let has_drive = matches!(
            path.trim_start_matches('/').as_bytes(),
            [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic()
        );
        let absolute = url.is_some() || has_drive || path.starts_with(['/', '\\']);

        let mut parts = Vec::new();
        for part in path.split(['/', '\\']) {
            match part {
                "" | "." => {}
                ".." if absolute || parts.last().is_some_and(|last| *last != "..") => {
                    parts.pop();
                }
                _ => parts.push(part),
            }
        }
        if parts.len() > MAX_PARTS {
            parts.clear();
        }
        if absolute {
            parts.insert(0, "");
        }
        Self { text: parts.join("/"), windows: has_drive || path.contains('\\') }
    }

    pub fn is_absolute(&self) -> bool {
        self.text.starts_with('/')
    }

    /// Whether this is a source file of a language that names files by package.
    pub fn is_jvm(&self) -> bool {
        [".java", ".kt", ".scala", ".groovy"].iter().any(|end| self.text.ends_with(end))
    }

    pub fn name(&self) -> &str {
        self.text.rsplit('/').next().unwrap_or_default()
    }

    /// Where each part starts.
    pub fn cuts(&self) -> impl Iterator<Item = usize> {
        let inner = self.text.match_indices('/').map(|(at, _)| at + 1);
        (!self.is_absolute()).then_some(0).into_iter().chain(inner)
    }

    /// Whether two names are one on the system that wrote this path.
    pub fn same(&self, a: &str, b: &str) -> bool {
        if self.windows { a.eq_ignore_ascii_case(b) } else { a == b }
    }

    /// The folder that ends at `end`, in a form that is equal for its other spellings.
    pub fn key(&self, end: usize) -> Cow<'_, str> {
        let mut key = Cow::Borrowed(&self.text[..end]);
        if self.windows {
            key.to_mut().make_ascii_lowercase();
        }
        if !key.is_empty() && !key.ends_with('/') {
            key.to_mut().push('/');
        }
        key
    }
}
