use crate::build::{Links, Project};
use crate::imports::Imports;
use knockon_model::{FileId, Outline, Warning};
pub(crate) fn scan(_: &knockon_model::RepoPath, _: &str, _: &mut Imports) -> Result<(), String> {
    Err("not read yet".into())
}
pub(crate) fn outline(_: &knockon_model::RepoPath, _: &str) -> Option<Outline> {
    None
}
pub(crate) struct Resolver;
impl Resolver {
    pub fn new(_: &Project<'_>) -> Self {
        Self
    }
    pub fn resolve(&self, _: FileId, _: &Imports, _: &mut Links) {}
    pub fn into_warnings(self) -> Vec<Warning> {
        Vec::new()
    }
}
