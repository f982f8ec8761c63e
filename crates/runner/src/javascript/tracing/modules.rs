//! What each script of a run is to the project.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use knockon_model::{Files, Language, LineSet, RepoPath};
use knockon_syntax::js::{self, State};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::log::{Log, Script};
use super::positions::Positions;
use crate::findings::inside;

pub(super) enum Origin {
    /// A module of the project, by its index. Without positions, any of it stands for all.
    Code(u32, Option<Positions>),
    /// One of the project's files that was made into a module, such as JSON or a style sheet.
    Data(u32),
    /// One that was imported with a query, such as `?raw`.
    Text(u32),
    /// Code that is not among the project's files: a build's output, or another checkout's.
    Foreign,
}

pub(super) struct Modules<'a> {
    pub root: &'a Path,
    pub project: &'a dyn Files,
    origins: FxHashMap<&'a Script, Origin>,
    /// By the indexes of the project's tree.
    pub sources: BTreeMap<u32, Source>,
}

pub(super) struct Source {
    pub state: Option<State>,
    /// The first lines of its statements, but for those that only declare a function.
    pub statements: LineSet,
    pub lines: u32,
}

impl<'a> Modules<'a> {
    /// `folder` holds the scripts' texts.
    pub fn of(root: &'a Path, project: &'a dyn Files, folder: &Path, logs: &'a [Log]) -> Self {
        let scripts: FxHashSet<_> = logs.iter().flat_map(|log| log.scripts.values()).collect();
        let mut modules =
            Self { root, project, origins: FxHashMap::default(), sources: BTreeMap::new() };
        let origins: FxHashMap<_, _> =
            scripts.into_par_iter().map(|it| (it, modules.find_origin(it, folder))).collect();
        let code = origins.values().filter_map(|it| match it {
            Origin::Code(file, _) => Some(*file),
            _ => None,
        });
        let source = |file: u32| {
            let path = &project.tree().paths()[file as usize];
            let text = project.text(path).unwrap_or_default();
            let outline = knockon_syntax::outline(path, &text).unwrap_or_default();
            let statements: LineSet = outline.statements.iter().map(|it| it.first).collect();
            let declared = outline.functions.iter().filter(|it| it.span.first < it.body.first);
            let statements = statements.difference(&declared.map(|it| it.span.first).collect());
            let lines = text.lines().count().max(1) as u32;
            (file, Source { state: js::state(path, &text), statements, lines })
        };
        modules.sources = code.collect::<BTreeSet<_>>().into_par_iter().map(source).collect();
        Self { origins, ..modules }
    }

    pub fn origin(&self, script: &Script) -> &Origin {
        self.origins.get(script).unwrap_or(&Origin::Foreign)
    }

    pub fn inside(&self, path: &Path) -> Option<RepoPath> {
        inside(self.root, path)
    }

    pub fn index(&self, path: &Path) -> Option<u32> {
        Some(self.project.tree().id(&self.inside(path)?)?.0)
    }

    /// The folder of another checkout that holds this file of the project.
    pub fn other_checkout(&self, script: &Script) -> Option<String> {
        let path = Path::new(&script.path);
        let checkout = path.ancestors().find(|folder| folder.join(".git").exists())?;
        let own = self.root.join(path.strip_prefix(checkout).ok()?);
        (self.index(path).is_none()
            && !self.root.starts_with(checkout)
            && self.index(&own).is_some())
        .then(|| checkout.display().to_string())
    }

    fn find_origin(&self, script: &Script, folder: &Path) -> Origin {
        let Some(file) = self.index(Path::new(&script.path)) else {
            let bare =
                script.path.rsplit_once('?').and_then(|(path, _)| self.index(Path::new(path)));
            return bare.map_or(Origin::Foreign, Origin::Text);
        };
        let path = &self.project.tree().paths()[file as usize];
        if Language::of(path).is_none() {
            return Origin::Data(file);
        }
        let positions = || {
            let name =
                script.source.as_ref().filter(|it| it.bytes().all(|it| it.is_ascii_hexdigit()))?;
            let text = fs::read_to_string(folder.join(format!("{name}.source"))).ok()?;
            Positions::of(script, &text, &self.project.text(path)?)
        };
        Origin::Code(file, positions())
    }
}
