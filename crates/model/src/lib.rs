//! The words that every other crate shares: paths, line sets, changes, tests, coverage and runs.
//!
//! This crate does no I/O and knows no other knockon crate.

mod artifact_settings;
mod audit;
mod change;
mod coverage;
mod definition;
mod evidence;
mod explain;
mod files;
mod fingerprint;
mod globs;
mod inputs;
mod language;
mod lines;
mod outcome;
mod outline;
pub mod path;
mod percent;
mod process;
mod progress;
mod record;
mod run;
mod scope;
mod settings;
mod shape;
mod suite;
pub mod text;
mod traces;
mod tree;
mod whole;

pub use artifact_settings::{ArtifactSettings, Conflict};
pub use audit::Audit;
pub use change::{Change, FileKind, FileVersion, Hunk, Status};
pub use coverage::{Coverage, FileCoverage};
pub use definition::{Definition, DefinitionKind, Effect, ManifestFormat};
pub use evidence::{
    Evidence, Measurement, NumberSet, RecordedResult, RecordedRun, RecordedTest, RecordedTrace,
    RunNumber, RunTracing, SeenIn, Versions,
};
pub use explain::{Explain, Warning};
pub use files::{Files, MemoryFiles, Stamp};
pub use fingerprint::{LineHashes, LineMap};
pub use globs::{Globs, Pattern};
pub use inputs::{Input, InputKind, InputValue, Inputs, SHELL_VARIABLES, is_shell_variable};
pub use language::{Ecosystem, Language};
pub use lines::{LineSet, MAX_LINE};
pub use outcome::{Failure, Frame, Outcome, TestId, TestResult};
pub use outline::{Function, Outline, Span};
pub use path::RepoPath;
pub use percent::Percent;
pub use process::{DirectCommand, TestProcess};
pub use progress::Progress;
pub use record::{FailureRecord, FailureStatus, Note, Trail};
pub use run::{ContentId, Counts, Manifest, Run, Shard};
pub use scope::{Filter, Scope, TestList};
pub use settings::{DeclaredEdge, DeclaredSuite, Limits, SETTINGS_FILE, Settings, TestSettings};
pub use shape::{BodyShape, FunctionShape, Shape, StatementKind, StatementShape};
pub use suite::{Runner, Step, StepTime, Steps, Suite, SuiteInput, SuitePart, Suites};
pub use traces::{Context, ContextKind, ContextPool, TestTrace, Traces, lines_by_file};
pub use tree::{FileId, Tree};
pub use whole::{Shards, WholeRun};
