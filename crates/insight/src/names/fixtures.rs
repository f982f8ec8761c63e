//! pytest's fixtures, which tests ask for by the names of their parameters.

use knockon_model::{DefinitionKind, FileId};
use knockon_syntax::python::{Mention, MentionKind, Place};

use super::{Cause, Follower, Step};
use crate::edits::Extent;

impl Follower<'_, '_> {
    /// A fixture of `file` is new or gone, or its header has changed.
    pub(super) fn fixture(&mut self, file: FileId, name: &str, cause: &Cause) {
        // A library's other fixtures may ask for it, and no mention shows that.
        let is_a_librarys =
            self.evidence.process(self.run).is_none_or(|it| it.fixtures.contains(name));
        let project = self.modules.project;
        let is_local = project.is_in_a_suite(file) && project.graph.dependents(file).is_empty();
        // A fixture of a conftest.py that asks for it gets this one in this file's tests.
        let is_asked_for_elsewhere = || {
            self.modules.mentions(name).iter().any(|(user, mention)| {
                !project.is_in_a_suite(*user)
                    && project.suites.is_test_code(*user)
                    && mention.as_ref().is_none_or(|it| may_ask_for_fixture(&it.kind))
            })
        };
        // A library may ask by a computed name for one that this overrides.
        let namesakes = self.fixtures_named(name, file);
        if is_a_librarys || (is_local && (!namesakes.is_empty() || is_asked_for_elsewhere())) {
            self.widen(file, cause);
        } else if is_local {
            self.uses_of_fixture(name, Some(file), cause);
        } else {
            namesakes.into_iter().for_each(|(home, at)| self.touch_body(home, Some(at), cause));
            self.later(Step::Fixture(name.to_owned()), Extent::Code, cause);
        }
    }

    /// Those outside test files, and outside `except`.
    fn fixtures_named(&self, name: &str, except: FileId) -> Vec<(FileId, usize)> {
        let mut found = Vec::new();
        for &file in self
            .modules
            .holders(name)
            .iter()
            .filter(|it| **it != except && !self.modules.project.is_in_a_suite(**it))
        {
            let names = self.modules.names(file);
            let all = names.iter().flat_map(|it| it.definitions.iter().enumerate());
            let named = all.filter(|(_, it)| {
                it.kind == DefinitionKind::Fixture && it.names.iter().any(|it| it == name)
            });
            found.extend(named.map(|(at, _)| (file, at)));
        }
        found
    }

    /// With `only`, in that file alone.
    pub(super) fn uses_of_fixture(&mut self, name: &str, only: Option<FileId>, cause: &Cause) {
        let project = self.modules.project;
        for (user, mention) in self.modules.mentions(name) {
            let Some(Mention { kind, place, .. }) = mention else {
                self.widen(user, cause);
                continue;
            };
            let is_fixture = || {
                let Place::Definition(at) = place else { return false };
                self.modules
                    .names(user)
                    .is_some_and(|it| it.definitions[at].kind == DefinitionKind::Fixture)
            };
            let is_for_tests =
                project.suites.is_test_code(user) || project.is_in_a_suite(user) || is_fixture();
            if may_ask_for_fixture(&kind) && only.is_none_or(|it| it == user) && is_for_tests {
                self.mention(user, place, Extent::Code, cause);
            }
        }
    }
}

fn may_ask_for_fixture(kind: &MentionKind) -> bool {
    matches!(kind, MentionKind::Parameter | MentionKind::Text { .. })
}
