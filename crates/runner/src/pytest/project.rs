//! A folder that pytest is run from.

use std::rc::Rc;

use knockon_model::{FileId, RepoPath};

use super::collection::Collection;
use super::config::Config;
use super::django::Django;

pub struct Project {
    pub cwd: RepoPath,
    /// Its own configuration, or that of a folder above.
    pub config: Rc<Config>,
    pub collection: Collection,
    pub django: Option<Django>,
    pub tests: Vec<FileId>,
    /// Tests by `knockon.toml`, which pytest collects only when it is given their paths.
    pub named: Vec<FileId>,
    pub conftests: Vec<FileId>,
    /// Projects below it, which a plain `pytest` would run as well.
    pub nested: Vec<RepoPath>,
}
