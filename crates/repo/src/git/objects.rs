//! Commits and the files in them.

use knockon_model::{RepoPath, text};

use super::Git;
use super::process::{blame_partial_clone, failed};
use crate::RepoError;

impl Git {
    /// What each path held at `commit`, as git stores it; `None` where it was no file.
    pub fn contents(
        &self,
        commit: &str,
        paths: &[RepoPath],
    ) -> Result<Vec<Option<Vec<u8>>>, RepoError> {
        let names: Vec<String> = paths.iter().map(|path| format!("{commit}:./{path}")).collect();
        self.blobs(&names).map_err(|error| blame_partial_clone(error, commit))
    }

    /// What `path` held at each of `revisions`. An empty one stands for the index.
    pub fn contents_at(
        &self,
        revisions: &[String],
        path: &RepoPath,
    ) -> Result<Vec<Option<Vec<u8>>>, RepoError> {
        self.blobs(&Vec::from_iter(revisions.iter().map(|it| format!("{it}:./{path}"))))
    }

    fn blobs(&self, names: &[String]) -> Result<Vec<Option<Vec<u8>>>, RepoError> {
        if names.is_empty() {
            return Ok(Vec::new());
        }
        // `-z` needs git 2.38, so it is kept for the names that a line cannot hold.
        let (arguments, end): (&[&str], _) = if names.iter().any(|name| name.contains(['\n', '\r']))
        {
            (&["cat-file", "--batch", "--buffer", "-z"], "\0")
        } else {
            (&["cat-file", "--batch", "--buffer"], "\n")
        };
        let output = self.run(arguments, (names.join(end) + end).as_bytes())?;
        let mut rest = output.as_slice();
        let blobs: Option<_> = names.iter().map(|name| take_blob(&mut rest, name)).collect();
        blobs.ok_or_else(|| failed("cat-file", "its answer is cut short"))
    }

    /// The full id of the commit that `revision` names, if this clone has it.
    pub(super) fn commit(&self, revision: &str) -> Result<Option<String>, RepoError> {
        if !is_revision(revision) {
            return Ok(None);
        }
        self.ask(&["rev-parse", "--quiet", "--verify", &format!("{revision}^{{commit}}")])
    }

    /// The parents that a commit names, even those that a shallow clone lacks.
    pub(super) fn parents(&self, commit: &str) -> Result<Vec<String>, RepoError> {
        let object = self.run(&["cat-file", "commit", commit], &[])?;
        let object = text::decode(&object);
        let headers = object.lines().take_while(|line| !line.is_empty());
        Ok(headers.filter_map(|line| line.strip_prefix("parent ")).map(String::from).collect())
    }
}

/// Whether git would take `text` for one revision, and not for an option or a range.
pub fn is_revision(text: &str) -> bool {
    !text.is_empty()
        && !text.starts_with(['-', '^'])
        && !text.contains("..")
        && !text.contains(char::is_control)
}

/// Takes the answer for `name` off the front of `rest`. `None` if it is malformed.
fn take_blob(rest: &mut &[u8], name: &str) -> Option<Option<Vec<u8>>> {
    let echoed = rest.strip_prefix(name.as_bytes());
    let answer = echoed.unwrap_or(rest);
    let (header, body) = answer.split_at(memchr::memchr(b'\n', answer)? + 1);
    let mut fields = str::from_utf8(header).ok()?.split_whitespace().skip(1);
    // What is missing, and a submodule, have no size and no body.
    let (Some(kind), Some(size)) = (fields.next(), fields.next()) else {
        *rest = body;
        return Some(None);
    };
    let (content, after) = body.split_at_checked(size.parse().ok()?)?;
    *rest = after.strip_prefix(b"\n")?;
    Some((kind == "blob").then(|| content.to_vec()))
}
