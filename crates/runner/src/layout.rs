//! What the name of a folder says about the files in it.

/// Holds only test code, provided that a test lies below it. Without one it may be a product's
/// own testing API, as `django/test` is.
pub fn may_be_test_folder(name: &str) -> bool {
    matches!(name, "test" | "tests" | "spec" | "specs" | "e2e" | "__tests__")
}

/// Holds only test code, wherever it is.
pub fn is_support_folder(name: &str) -> bool {
    matches!(name, "__tests__" | "__mocks__" | "__fixtures__" | "__snapshots__")
}

/// Whether the path is in sample data, whose projects and tests are not meant to be run.
pub fn is_sample(path: &str) -> bool {
    path.split('/').any(|name| {
        matches!(name, "fixtures" | "__fixtures__" | "testdata" | "test_data")
            || matches!(name, "node_modules" | "site-packages")
            || name.contains("{{")
    })
}

pub fn last_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}
