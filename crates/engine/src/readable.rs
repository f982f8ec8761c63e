//! The one check before a project file's content leaves knockon, for a model or a client.

use std::io;

use knockon_model::{Files, RepoPath, text};

use crate::Error;

const SECRET_FOLDERS: &[&str] = &[".ssh", ".aws", ".gnupg", ".kube", ".azure", ".secrets"];
const SECRET_NAMES: &[&str] = &[
    ".envrc",
    ".netrc",
    "_netrc",
    ".npmrc",
    ".yarnrc.yml",
    ".pypirc",
    ".pgpass",
    ".my.cnf",
    ".htpasswd",
    ".git-credentials",
    ".dockercfg",
    ".s3cfg",
    ".boto",
    ".vault-token",
    ".dev.vars",
    ".flaskenv",
    "kubeconfig",
    "auth.json",
];
/// Anywhere after a dot, so that a copy such as `server.key.bak` counts.
const SECRET_ENDINGS: &[&str] = &[
    "env", "pem", "key", "p8", "p12", "pfx", "ppk", "jks", "keystore", "kdbx", "gpg", "tfvars",
    "tfstate", "ovpn",
];
const SECRET_WORDS: &[&str] = &["secret", "secrets", "credential", "credentials", "passwords"];
const SECRET_STARTS: &[&str] = &[
    ".env",
    "id_rsa",
    "id_dsa",
    "id_ecdsa",
    "id_ed25519",
    "service-account",
    "service_account",
    "serviceaccount",
];

/// Why a file is not read out.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Withheld {
    #[error("ignored, or no file of the project")]
    Unlisted,
    #[error("a link")]
    Link,
    #[error("may hold secrets")]
    Secret,
    #[error("binary")]
    Binary,
    /// With the limit in bytes.
    #[error("larger than the limit of {} KB", .0 >> 10)]
    TooLarge(u64),
    #[error("cannot be read: {0}")]
    Unreadable(String),
}

/// The bytes of a text file of the project. The caller still redacts the secrets inside the text.
pub fn read(files: &dyn Files, path: &RepoPath, max_bytes: u64) -> Result<Vec<u8>, Withheld> {
    check_name(files, path)?;
    let unreadable = |error: io::Error| Withheld::Unreadable(error.to_string());
    if files.stamp(path).map_err(unreadable)?.size > max_bytes {
        return Err(Withheld::TooLarge(max_bytes));
    }
    let mut bytes = Vec::new();
    files.read(path, &mut bytes).map_err(unreadable)?;
    if bytes.len() as u64 > max_bytes {
        return Err(Withheld::TooLarge(max_bytes));
    }
    // Decoded first, since UTF-16 text is full of zero bytes.
    let text = text::decode(&bytes);
    let invalid = text.matches(char::REPLACEMENT_CHARACTER).count();
    if text.contains('\0') || invalid * 4 > bytes.len() {
        return Err(Withheld::Binary);
    }
    Ok(bytes)
}

/// The part of [`read`] that opens no file.
pub fn check_name(files: &dyn Files, path: &RepoPath) -> Result<(), Withheld> {
    let tree = files.tree();
    match tree.id(path).filter(|file| !tree.is_ghost(*file)) {
        _ if is_secret(path) => Err(Withheld::Secret),
        Some(_) => Ok(()),
        None if tree.through_links(path).is_some() => Err(Withheld::Link),
        None => Err(Withheld::Unlisted),
    }
}

/// Whether files of this name hold keys or passwords. Code that handles them, such as
/// `credentials.py`, does not count.
pub fn is_secret(path: &RepoPath) -> bool {
    let is_code = knockon_model::Language::of(path).is_some();
    let (folder, name) = (path.folder().to_lowercase(), path.name().to_lowercase());
    let name = name.trim_end_matches('~');
    let in_folder = |names: &[&str]| folder.split('/').any(|part| names.contains(&part));
    if in_folder(SECRET_FOLDERS) || name.starts_with(".env.") {
        return true;
    }
    let is_prose = matches!(path.extension(), Some("md" | "rst"));
    !is_code
        && !is_prose
        && (SECRET_NAMES.contains(&name)
            || in_folder(&["secrets", "credentials", ".docker"])
            || SECRET_STARTS.iter().any(|start| name.starts_with(start))
            || name.split('.').skip(1).any(|part| SECRET_ENDINGS.contains(&part))
            || name.split(['.', '-', '_']).any(|word| SECRET_WORDS.contains(&word)))
}

impl Withheld {
    pub fn error(&self, path: &RepoPath) -> Error {
        let (code, help) = match self {
            Self::Unlisted => ("FILE_NOT_FOUND", "name a file that git does not ignore"),
            Self::Link => ("FILE_WITHHELD", "name the file that the link leads to"),
            Self::Secret | Self::Binary => ("FILE_WITHHELD", "name a source or text file"),
            Self::TooLarge(_) => ("FILE_TOO_LARGE", "name a smaller file"),
            Self::Unreadable(_) => ("FILE_UNREADABLE", "make it a file that you may read"),
        };
        Error::new(code, format!("{path} is withheld: {self}"), help)
    }
}
