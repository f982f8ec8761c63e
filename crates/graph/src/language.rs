//! What the module of a language provides.

use knockon_model::{FileId, Files, RepoPath, Warning};

use crate::imports::Imports;
use crate::{BuiltImport, Edge, EdgeKind};

type NewResolver = for<'a> fn(&'a dyn Files, &[Option<&Imports>]) -> Box<dyn Resolve + 'a>;

pub(crate) struct Support {
    /// The error says why the file is skipped.
    pub scan: fn(&RepoPath, &str) -> Result<Imports, String>,
    /// Is given every file's imports, by its index in the tree.
    pub resolver: NewResolver,
    /// Whether an import from one file to another is only the way that the language lays out a
    /// module, and so makes no cycle.
    pub is_layout: fn(&RepoPath, &RepoPath) -> bool,
}

pub(crate) trait Resolve: Send + Sync {
    fn resolve(&self, from: FileId, imports: &Imports, links: &mut Links);

    /// The configuration that could not be read. Asked for after the last file.
    fn warnings(&self) -> Vec<Warning>;
}

/// What one file's imports came to. Repeats and edges to the file itself are dropped later.
#[derive(Clone, Debug, Default)]
pub(crate) struct Links {
    pub edges: Vec<Edge>,
    pub unresolved: Vec<(u32, String)>,
    pub built: Vec<BuiltImport>,
}

impl Links {
    pub fn edge(&mut self, file: FileId, kind: EdgeKind, line: u32) {
        self.edges.push(Edge { file, kind, line });
    }

    pub fn unresolved(&mut self, specifier: &str, line: u32) {
        self.unresolved.push((line, specifier.to_owned()));
    }
}
