//! Reads a client's file, and replaces it whole or not at all.

use std::fs::{self, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::Scope;
use crate::config::document::MAX_CONFIG_KIB;

const BOM: &str = "\u{feff}";

pub struct ConfigFile {
    /// Without its byte order mark. Empty if there is no file.
    pub text: String,
    mark: &'static str,
    /// With links resolved, so that a link stays one.
    real: PathBuf,
    metadata: Option<Metadata>,
}

impl ConfigFile {
    /// `path` must lead to a place inside `fence`, if there is one.
    pub fn at(path: &Path, fence: Option<&Path>) -> Result<Self, String> {
        let unreadable = |error: io::Error| format!("it cannot be read: {error}");
        let real = resolve(path).ok_or("a link on its path leads nowhere; fix or remove it")?;
        if let Some(fence) = fence
            && !real.starts_with(fence.canonicalize().map_err(unreadable)?)
        {
            return Err("a link leads it out of the project; remove the link, or use --user".into());
        }
        let metadata = match real.metadata() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                return Ok(Self { text: String::new(), mark: "", real, metadata: None });
            }
            other => other.map_err(unreadable)?,
        };
        if !metadata.is_file() {
            return Err("it is not a regular file; move it away".to_owned());
        }
        if metadata.len() > MAX_CONFIG_KIB * 1024 {
            return Err(format!("it is over the limit of {MAX_CONFIG_KIB} KiB; make it smaller"));
        }
        let text = String::from_utf8(fs::read(&real).map_err(unreadable)?).ok();
        let text =
            text.filter(|text| !text.contains('\0')).ok_or("it is not UTF-8; save it as UTF-8")?;
        let mark = if text.starts_with(BOM) { BOM } else { "" };
        Ok(Self { text: text[mark.len()..].to_owned(), mark, real, metadata: Some(metadata) })
    }

    /// A rename would replace a read-only file all the same.
    pub fn check_writable(&self) -> Result<(), String> {
        match &self.metadata {
            Some(metadata) if metadata.permissions().readonly() => {
                Err("it is read-only; make it writable".to_owned())
            }
            _ => Ok(()),
        }
    }

    pub fn replace(&self, text: &str, scope: Scope) -> Result<(), String> {
        self.write(text, scope).map_err(|error| format!("it cannot be written: {error}"))
    }

    /// Also removes the folders that this leaves empty, up to `top`.
    pub fn delete(&self, top: Option<&Path>) -> Result<(), String> {
        fs::remove_file(&self.real).map_err(|error| format!("it cannot be deleted: {error}"))?;
        let folders = self
            .real
            .ancestors()
            .skip(1)
            .take_while(|it| top.is_some_and(|top| it.starts_with(top) && *it != top));
        let _ = folders.into_iter().try_for_each(fs::remove_dir);
        Ok(())
    }

    fn write(&self, text: &str, scope: Scope) -> io::Result<()> {
        let folder = self.real.parent().ok_or(io::ErrorKind::NotFound)?;
        fs::create_dir_all(folder)?;
        let mut builder = tempfile::Builder::new();
        // A user's new file stays private, since keys will be put in it.
        if scope == Scope::Project && self.metadata.is_none() {
            #[cfg(unix)]
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        }
        let mut draft = builder.prefix(".knockon-").tempfile_in(folder)?;
        if let Some(metadata) = &self.metadata {
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                // Only root may give a file away, and under sudo it must.
                let _ = fchown(draft.as_file(), Some(metadata.uid()), Some(metadata.gid()));
            }
            draft.as_file().set_permissions(metadata.permissions())?;
        }
        draft.write_all([self.mark, text].concat().as_bytes())?;
        draft.as_file().sync_all()?;
        let now = fs::read(&self.real).unwrap_or_default();
        if now.strip_prefix(self.mark.as_bytes()) != Some(self.text.as_bytes()) {
            return Err(io::Error::other("another program has just changed it; try again"));
        }
        Ok(draft.persist(&self.real).map(drop)?)
    }
}

/// Resolves the part of `path` that exists.
fn resolve(path: &Path) -> Option<PathBuf> {
    let known = path.ancestors().find(|it| it.symlink_metadata().is_ok())?;
    Some(known.canonicalize().ok()?.iter().chain(path.strip_prefix(known).ok()?).collect())
}
