//! A repository for the copy. It borrows the project's objects and has its own references and
//! index, so a test or a build can ask git anything, and can change nothing of the user's.

use std::path::Path;
use std::{fs, io};

use crate::{Git, Root};

pub(super) fn write(original: &Root, top: &Path) -> io::Result<()> {
    let Some((git, repository)) = Git::open(original).zip(original.repository()) else {
        return Ok(());
    };
    let folder = top.join(".git");
    for name in ["objects/info", "refs", "info"] {
        fs::create_dir_all(folder.join(name))?;
    }
    let objects = repository.common.join("objects");
    fs::write(folder.join("objects/info/alternates"), objects.as_os_str().as_encoded_bytes())?;
    // By this, pytest's plugin knows an editable install of the project for one of the copy's.
    fs::write(folder.join("knockon-original"), repository.common.to_string_lossy().as_bytes())?;
    fs::write(folder.join("packed-refs"), git.references().map_err(io::Error::other)?)?;
    let head = git.head().map_err(io::Error::other)?;
    let branch = fs::read_to_string(repository.private.join("HEAD"))?;
    // Where references are kept in tables, the file names no real branch.
    let name = head.clone().filter(|_| branch.contains(".invalid")).unwrap_or(branch);
    fs::write(folder.join("HEAD"), name)?;
    const SHA_256_DIGITS: usize = 64;
    let config = match head.is_some_and(|it| it.len() == SHA_256_DIGITS) {
        true => "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n",
        false => "",
    };
    fs::write(folder.join("config"), config)?;
    let (private, common) = (&repository.private, &repository.common);
    for (from, name) in [(private, "index"), (common, "shallow"), (common, "info/exclude")] {
        // Each may be missing.
        let _ = fs::copy(from.join(name), folder.join(name));
    }
    Ok(())
}
