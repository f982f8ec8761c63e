//! What a file's name says.

use knockon_model::Language;

/// `a.test.ts` or `a.spec.js`.
pub fn has_test_name(name: &str) -> bool {
    let stem = name.rsplit_once('.').map_or("", |(stem, _)| stem);
    (stem.ends_with(".test") || stem.ends_with(".spec")) && is_script(name)
}

pub fn is_script(path: &str) -> bool {
    matches!(Language::of(path), Some(Language::JavaScript | Language::TypeScript))
}
