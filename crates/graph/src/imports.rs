//! What a scanner finds in one file, packed as the cache stores it.

use serde::{Deserialize, Serialize};

use crate::EdgeKind;

/// One mention of another module or file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Import<Text> {
    pub kind: EdgeKind,
    /// Which of its language's constructs this is. Only that language's resolver reads it.
    pub form: u8,
    pub line: u32,
    pub specifier: Text,
    /// Whatever else the resolver needs, such as the names after `from x import`.
    pub detail: Text,
}

/// A file's imports, in the order they were pushed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Imports(#[serde(with = "serde_bytes")] pub Vec<u8>);

impl Imports {
    pub fn push(&mut self, import: Import<impl Serialize>) {
        postcard::to_io(&import, &mut self.0).expect("writing to memory cannot fail");
    }

    pub fn iter(&self) -> impl Iterator<Item = Import<&str>> {
        let mut rest = self.0.as_slice();
        std::iter::from_fn(move || {
            let (import, tail) = postcard::take_from_bytes(rest).ok()?;
            rest = tail;
            Some(import)
        })
    }
}
