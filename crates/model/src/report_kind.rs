//! The forms in which runners report results.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReportKind {
    Junit,
    /// What `jest --json` writes.
    JestJson,
    /// What `go test -json` prints.
    GoEvents,
}
