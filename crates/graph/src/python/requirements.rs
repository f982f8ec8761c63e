//! The outside packages that a project asks for, by the names that they are imported by.
//!
//! Only an installed distribution knows its import names, so these are guesses. They decide what
//! is reported as unresolved, and whether a stray folder of the same name is taken for the package.

use rustc_hash::FxHashSet;

/// Present wherever tests run or packages are built.
const TOOLING: &str = "pytest _pytest pip setuptools pkg_resources typing_extensions _typeshed";

/// Import names that no rule gives, or that a distribution always brings with it.
const IMPORT_NAMES: [(&str, &str); 45] = [
    ("aiohttp", "multidict yarl"),
    ("attrs", "attr"),
    ("beautifulsoup4", "bs4"),
    ("biopython", "Bio"),
    ("boto3", "botocore"),
    ("celery", "kombu billiard"),
    ("django", "asgiref sqlparse"),
    ("djangorestframework", "rest_framework"),
    ("djangorestframeworksimplejwt", "rest_framework_simplejwt"),
    ("djangofilter", "django_filters"),
    ("dnspython", "dns"),
    ("fastapi", "starlette pydantic anyio"),
    ("flask", "werkzeug jinja2 click itsdangerous markupsafe"),
    ("gitpython", "git"),
    ("googleapipythonclient", "googleapiclient"),
    ("grpcio", "grpc"),
    ("grpciotools", "grpc_tools"),
    ("httpx", "httpcore anyio"),
    ("ipython", "traitlets"),
    ("jinja2", "markupsafe"),
    ("matplotlib", "mpl_toolkits pylab numpy"),
    ("mysqlclient", "MySQLdb"),
    ("opencvcontribpython", "cv2"),
    ("opencvpython", "cv2"),
    ("opencvpythonheadless", "cv2"),
    ("pandas", "numpy dateutil"),
    ("pillow", "PIL"),
    ("protobuf", "google"),
    ("pycryptodome", "Crypto"),
    ("pycryptodomex", "Cryptodome"),
    ("pydantic", "pydantic_core annotated_types"),
    ("pygobject", "gi"),
    ("pymongo", "bson gridfs"),
    ("pymupdf", "fitz"),
    ("pytest", "pluggy packaging"),
    ("pywin32", "win32api win32con win32com win32file pywintypes pythoncom"),
    ("requests", "urllib3 certifi idna"),
    ("scikitimage", "skimage"),
    ("scikitlearn", "sklearn numpy scipy joblib"),
    ("scipy", "numpy"),
    ("sphinx", "docutils pygments"),
    ("tensorflow", "keras"),
    ("twisted", "zope"),
    ("typer", "click"),
    ("wxpython", "wx"),
];

/// Words that distributions add to the name of what they hold.
const PREFIXES: [&str; 6] = ["python", "py", "django", "pytest", "types", "apache"];
const SUFFIXES: [&str; 8] = ["python", "py", "binary", "client", "sdk", "lib", "2", "3"];

const MAX_NAME: usize = 80;

/// Names in lower case, without punctuation.
pub(super) struct Requirements(FxHashSet<Box<[u8]>>);

impl Default for Requirements {
    fn default() -> Self {
        Self(TOOLING.split(' ').map(|name| squeeze(name).collect()).collect())
    }
}

impl Requirements {
    /// Adds a requirement such as `PyYAML[extra]>=6`. Comments and pip's options add nothing.
    pub fn add(&mut self, requirement: &str) {
        let requirement = requirement.split_once("#egg=").map_or(requirement, |(_, name)| name);
        let is_part = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
        let name = requirement.trim_start().split(|c| !is_part(c)).next().unwrap_or_default();
        if !name.starts_with(|c: char| c.is_ascii_alphanumeric()) {
            return;
        }
        let whole: String = squeeze(name).map(char::from).collect();
        let known = IMPORT_NAMES.iter().filter(|(distribution, _)| *distribution == whole);
        // `google-cloud-storage` and `ruamel.yaml` live in a namespace of their first word.
        let names = (known.flat_map(|(_, names)| names.split(' ')))
            .chain(name.split(['-', '_', '.']).next())
            .chain(PREFIXES.iter().filter_map(|prefix| whole.strip_prefix(prefix)))
            .chain(SUFFIXES.iter().filter_map(|suffix| whole.strip_suffix(suffix)))
            .chain([whole.as_str()]);
        self.0.extend(names.map(|name| squeeze(name).collect()));
    }

    pub fn contains(&self, import_name: &str) -> bool {
        let mut key = [0; MAX_NAME];
        let length = key.iter_mut().zip(squeeze(import_name)).map(|(to, byte)| *to = byte).count();
        length > 0 && self.0.contains(&key[..length])
    }
}

fn squeeze(name: &str) -> impl Iterator<Item = u8> {
    name.bytes().filter(|byte| !b"-_.".contains(byte)).map(|byte| byte.to_ascii_lowercase())
}
