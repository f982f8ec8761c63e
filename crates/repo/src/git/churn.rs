//! How often each file has changed of late.

use std::collections::HashMap;

use knockon_model::text;

use super::Git;
use crate::RepoError;

#[derive(Clone, Debug, Default)]
pub struct Churn {
    /// How many commits were read.
    pub commits: usize,
    /// How many of them touched each path.
    pub by_path: HashMap<String, u32>,
    /// A shallow clone ended the history before the limit did.
    pub cut_short: bool,
}

impl Git {
    /// Reads the newest `limit` commits that are not merges. Only trees are compared, so renames
    /// are not followed and a clone without blobs has all that is needed.
    pub fn churn(&self, limit: usize) -> Result<Churn, RepoError> {
        let Some(head) = self.head()? else { return Ok(Churn::default()) };
        let most = format!("--max-count={limit}");
        let list = self.run(&["rev-list", "--no-merges", &most, &head, "--"], &[])?;
        let commits = text::decode(&list).lines().count();
        let shallow = self.repository.is_shallow();
        let mut arguments = vec!["diff-tree", "--stdin", "-r", "-z", "--name-only", "--relative"];
        arguments.extend(["--no-commit-id", "--no-renames"]);
        // The oldest commit of a shallow clone only seems to add every file.
        arguments.extend((!shallow).then_some("--root"));
        let mut by_path = HashMap::new();
        for path in text::decode(&self.run(&arguments, &list)?).split_terminator('\0') {
            *by_path.entry(path.to_owned()).or_default() += 1;
        }
        Ok(Churn { commits, by_path, cut_short: shallow && commits < limit })
    }
}
