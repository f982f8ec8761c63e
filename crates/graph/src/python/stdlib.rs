//! The top-level modules of Python 3.9 to 3.14, on every platform.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum StdlibKind {
    /// Compiled into the interpreter or loaded as it starts, so no file can hide it.
    BuiltIn,
    /// Found on `sys.path`, after the project's own folders.
    OnPath,
}

/// Whether a top-level module is part of Python's standard library.
pub fn is_in_python_standard_library(module: &str) -> bool {
    static MODULES: LazyLock<StandardLibrary> = LazyLock::new(StandardLibrary::new);
    MODULES.0.contains_key(module)
}

pub(super) struct StandardLibrary(FxHashMap<&'static str, StdlibKind>);

impl StandardLibrary {
    pub fn new() -> Self {
        let built_in = BUILT_IN.split(' ').map(|name| (name, StdlibKind::BuiltIn));
        Self(built_in.chain(ON_PATH.split(' ').map(|name| (name, StdlibKind::OnPath))).collect())
    }

    pub fn get(&self, name: &str) -> Option<StdlibKind> {
        self.0.get(name).copied()
    }
}

const BUILT_IN: &str = "\
    __main__ _abc _ast _codecs _collections _functools _imp _io _locale _operator _signal _sre \
    _stat _string _thread _warnings _weakref abc atexit builtins codecs encodings errno \
    faulthandler gc genericpath io itertools marshal nt os posix posixpath site stat sys time \
    zipimport";

/// The rest of each version's `sys.stdlib_module_names`, and of 3.9's library folder.
const ON_PATH: &str = "\
    __future__ _aix_support _android_support _apple_support _ast_unparse _asyncio _bisect \
    _blake2 _bootlocale _bootsubprocess _bz2 _codecs_cn _codecs_hk _codecs_iso2022 _codecs_jp \
    _codecs_kr _codecs_tw _collections_abc _colorize _compat_pickle _compression _contextvars \
    _crypt _csv _ctypes _curses _curses_panel _datetime _dbm _decimal _elementtree \
    _frozen_importlib _frozen_importlib_external _gdbm _hashlib _heapq _hmac _interpchannels \
    _interpqueues _interpreters _ios_support _json _lsprof _lzma _markupbase _md5 _msi \
    _multibytecodec _multiprocessing _opcode _opcode_metadata _osx_support _overlapped _pickle \
    _posixshmem _posixsubprocess _py_abc _py_warnings _pydatetime _pydecimal _pyio _pylong \
    _pyrepl _queue _random _remote_debugging _scproxy _sha1 _sha2 _sha256 _sha3 _sha512 \
    _sitebuiltins _socket _sqlite3 _ssl _statistics _strptime _struct _suggestions _symtable \
    _sysconfig _threading_local _tkinter _tokenize _tracemalloc _types _typing _uuid _weakrefset \
    _winapi _wmi _zoneinfo _zstd aifc annotationlib antigravity argparse array ast asynchat \
    asyncio asyncore audioop base64 bdb binascii binhex bisect bz2 cProfile calendar cgi cgitb \
    chunk cmath cmd code codeop collections colorsys compileall compression concurrent \
    configparser contextlib contextvars copy copyreg crypt csv ctypes curses dataclasses \
    datetime dbm decimal difflib dis distutils doctest email ensurepip enum fcntl filecmp \
    fileinput fnmatch formatter fractions ftplib functools getopt getpass gettext glob graphlib \
    grp gzip hashlib heapq hmac html http idlelib imaplib imghdr imp importlib inspect ipaddress \
    json keyword lib2to3 linecache locale logging lzma mailbox mailcap math mimetypes mmap \
    modulefinder msilib msvcrt multiprocessing netrc nis nntplib ntpath nturl2path numbers \
    opcode operator optparse ossaudiodev parser pathlib pdb pickle pickletools pipes pkgutil \
    platform plistlib poplib pprint profile profiling \
    pstats pty pwd py_compile pyclbr pydoc pydoc_data \
    pyexpat queue quopri random re readline reprlib resource rlcompleter runpy sched secrets \
    select selectors shelve shlex shutil signal smtpd smtplib sndhdr socket socketserver spwd \
    sqlite3 sre_compile sre_constants sre_parse ssl statistics string stringprep struct \
    subprocess sunau symbol symtable sysconfig syslog tabnanny tarfile telnetlib tempfile \
    termios test textwrap this threading timeit tkinter token tokenize tomllib trace traceback \
    tracemalloc tty turtle turtledemo types typing unicodedata unittest urllib uu uuid venv \
    warnings wave weakref webbrowser winreg winsound wsgiref xdrlib xml xmlrpc zipapp zipfile \
    zlib zoneinfo";
