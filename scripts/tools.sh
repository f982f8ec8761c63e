# Sourced by the other scripts: moves to the root and installs what they need. Nothing is
# installed outside the checkout.
# shellcheck shell=bash disable=SC2034

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit 2
root=$PWD

fail() {
  printf 'error: %s\n  help: %s\n' "$1" "$2" >&2
  exit 2
}

need() {
  local program help
  for program; do
    case $program in
      cargo | rustc) help='install Rust 1.95 or later, from https://rustup.rs' ;;
      node | npm) help='install Node.js 20.19 or later, with npm' ;;
      python3) help='install Python 3.11 or later' ;;
      *) help="install $program with your package manager" ;;
    esac
    command -v "$program" >/dev/null || fail "$program is not on PATH" "$help"
  done
}

# Prints a command, then runs it.
show() {
  local line
  line=$(printf ' %q' "$@")
  if [[ -t 1 && -z ${NO_COLOR:-} ]]; then
    printf '\n\033[1m$%s\033[0m\n' "$line"
  else
    printf '\n$%s\n' "$line"
  fi
  "$@"
}

# Builds the debug binary and sets `binaries` to its folder, wherever Cargo is set to put it.
build_knockon() {
  show cargo build --locked --package knockon
  binaries=$(cargo metadata --no-deps --format-version 1 |
    python3 -c 'import json, sys; print(json.load(sys.stdin)["target_directory"])')/debug
}

# use_python NAME PIP_ARGUMENT...: puts the environment target/NAME on PATH.
use_python() {
  local venv=$root/target/$1 wanted
  shift
  # A moved checkout breaks an environment, so its path is part of the stamp.
  wanted="$venv $* $(cksum <tests/requirements.txt)"
  # A linked environment is for its owner to install: --clear would empty it through the link.
  if [[ ! -L $venv && (! -e $venv/pyvenv.cfg || $(cat "$venv/installed" 2>/dev/null) != "$wanted") ]]; then
    python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
      fail "$(python3 --version) is too old" 'put Python 3.11 or later on PATH as python3'
    show python3 -m venv --clear "$venv" ||
      fail 'Python could not make an environment' 'on Debian and Ubuntu, install python3-venv'
    show "$(venv_programs "$venv")/python" -m pip install --quiet --disable-pip-version-check "$@"
    echo "$wanted" >"$venv/installed"
  fi
  PATH=$(venv_programs "$venv"):$PATH
}

venv_programs() {
  if [[ -d $1/Scripts ]]; then echo "$1/Scripts"; else echo "$1/bin"; fi
}

# install_node_modules FOLDER...: runs `npm ci` in each one whose lockfile has changed.
install_node_modules() {
  local folder wanted
  for folder; do
    wanted=$(cat "$folder/package.json" "$folder/package-lock.json" | cksum)
    if [[ $(cat "$folder/node_modules/.installed" 2>/dev/null) != "$wanted" ]]; then
      show npm ci --prefix "$folder" --no-audit --no-fund --ignore-scripts
      echo "$wanted" >"$folder/node_modules/.installed"
    fi
  done
}

# Installs Node.js 22 in target/node22, where the tests look for it, unless PATH has one as new.
install_node22() {
  local prefix=$root/target/node22
  if [[ -x $prefix/bin/node ]] || (($(node -p 'parseInt(process.versions.node)') >= 22)); then return; fi
  show micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge nodejs=22.22.3
}

# install_runners END: installs the oldest or the newest version of each test runner in target/versions.
install_runners() {
  local lists=$root/tests/versions/$1 prefix=$root/target/versions/$1 wanted
  wanted="$prefix $(cat "$lists"/* | cksum)"
  if [[ $(cat "$prefix/installed" 2>/dev/null) == "$wanted" ]]; then return; fi
  rm -rf "$prefix"
  show micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge --file "$lists/programs.txt" &&
    show "$prefix/bin/python" -m pip install --quiet --disable-pip-version-check \
      --root-user-action ignore --requirement "$lists/requirements.txt" &&
    cp "$lists/package.json" "$prefix" &&
    PATH=$prefix/bin:$PATH show npm install --prefix "$prefix" --no-audit --no-fund --ignore-scripts &&
    echo "$wanted" >"$prefix/installed"
}

# Installs code-server in target/code-server, where the tests look for it, unless it is on PATH.
install_code_server() {
  local prefix=$root/target/code-server
  if command -v code-server >/dev/null || [[ -x $prefix/bin/code-server ]]; then return; fi
  command -v micromamba >/dev/null ||
    fail 'code-server is not on PATH' 'install it, or install micromamba, which this script then uses'
  show micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge code-server=4.114.0
}
