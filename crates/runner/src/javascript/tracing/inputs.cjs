// Notes the files and variables that are read, the folders that are listed and the processes started.
const childProcess = require("node:child_process");
const fs = require("node:fs");
const { syncBuiltinESMExports } = require("node:module");
const { dirname, resolve } = require("node:path");
const { fileURLToPath } = require("node:url");
const workerThreads = require("node:worker_threads");

const { isInProject, packageOf } = require("./reports.cjs");

const READ = ["copyFile", "createReadStream", "open", "openAsBlob", "readFile"];
const LIST = ["cp", "glob", "opendir", "readdir"];
const LOOK_FOR = ["access", "exists", "lstat", "stat"];
// These read source for a runner. A compiler is not among them, since a test may call one itself.
const LOADERS = new RegExp(
  `^(${[
    "@babel/register|@cspotcode/.*|@jest/(reporters|transform)|@swc-node/.*|@swc/jest|@vitest/.*",
    ".*-(jest|register)|jest-(message-util|resolve|runtime|snapshot)",
    "pirates|source-map-support|ts-node|tsconfig-paths|tsx|vite-node|vitest",
  ].join("|")})$`,
);
const PASS_ON = /^(graceful-fs|fs-extra|universalify|tinyspy|jest-mock|@vitest\/spy|knockon)$/;
// A loader reads these to load them, and that shows in other ways.
const CODE = /(\.[cm]?[jt]sx?|\.map|\.snap|[\\/]package\.json|[\\/][jt]sconfig[^\\/]*\.json)$/;
const STACK_DEPTH = 30;

const { captureStackTrace } = Error;
const KEY = Symbol.for("knockon.inputs");

/** One watcher serves the thread, since what it has replaced cannot be put back. */
exports.watch = () => (fs[KEY] ?? Object.defineProperty(fs, KEY, { value: new Watcher() })[KEY]);

class Watcher {
  #seen = nothing();

  constructor() {
    const files = { opened: READ, listed: LIST, sought: LOOK_FOR };
    for (const [kind, names] of Object.entries(files)) {
      for (const name of names) {
        const note = ([path, flags]) => this.#noteFile(name === "open" && isWritten(flags) ? "written" : kind, path);
        for (const [owner, key] of [[fs, name], [fs, `${name}Sync`], [fs.promises, name]]) before(owner, key, note);
      }
    }
    for (const name of ["appendFile", "createWriteStream", "writeFile"]) {
      const note = ([path]) => this.#noteFile("written", path);
      for (const [owner, key] of [[fs, name], [fs, `${name}Sync`], [fs.promises, name]]) before(owner, key, note);
    }
    const noteProcess = () => (this.#seen.subprocess ||= actor() !== "loader");
    before(childProcess.ChildProcess.prototype, "spawn", noteProcess);
    for (const name of ["execFileSync", "execSync", "spawnSync"]) before(childProcess, name, noteProcess);
    before(workerThreads, "Worker", noteProcess);
    syncBuiltinESMExports();
    this.watchVariables(process);
  }

  /** Jest gives each test file a `process` of its own. */
  watchVariables(owner) {
    // To look up the keys that a listing gave is only to copy the whole.
    let listed = new Set();
    const note = (key) => typeof key === "string" && !listed.delete(key) && this.#seen.variables.add(key);
    owner.env = new Proxy(owner.env, {
      get: (env, key) => (note(key), env[key]),
      has: (env, key) => (note(key), key in env),
      set: (env, key, value) => Reflect.set(env, key, value),
      ownKeys: (env) => {
        this.#seen.readsEnvironment = true;
        listed = new Set(Reflect.ownKeys(env));
        return [...listed];
      },
    });
  }

  take() {
    const seen = Object.entries(this.#seen).map(([key, it]) => [key, typeof it === "boolean" ? it : [...it]]);
    this.#seen = nothing();
    return Object.fromEntries(seen.filter(([, it]) => it === true || it.length > 0));
  }

  #noteFile(kind, given) {
    const path = pathOf(given);
    if (path === undefined || !isInProject(path) || packageOf(path) !== undefined) return;
    const by = kind === "written" ? undefined : actor();
    if (by === "loader" && (kind !== "opened" || (CODE.test(path) && !isFileSnapshot(path)))) return;
    // A package may keep what it has read for later tests.
    if (by && by !== "project") this.#seen.isKept = true;
    // A pattern stands for all below the folder that it begins with.
    this.#seen[kind].add(kind === "listed" && /[*?{]/.test(path) ? dirname(`${path.split(/[*?{]/)[0]}_`) : path);
  }
}

function nothing() {
  const sets = ["opened", "listed", "sought", "written", "variables"].map((name) => [name, new Set()]);
  return { ...Object.fromEntries(sets), subprocess: false, readsEnvironment: false, isKept: false };
}

/** A proxy keeps the function's name and properties, which `promisify` and mocks look at. */
function before(owner, name, note) {
  if (typeof owner[name] !== "function") return;
  owner[name] = new Proxy(owner[name], {
    apply: (original, self, given) => (note(given), Reflect.apply(original, self, given)),
    construct: (original, given, made) => (note(given), Reflect.construct(original, given, made)),
  });
}

function isWritten(flags) {
  return typeof flags === "number" ? (flags & fs.constants.O_WRONLY) !== 0 : /^[aw]/.test(String(flags));
}

function pathOf(given) {
  try {
    if (typeof given === "string" || Buffer.isBuffer(given)) return resolve(String(given));
    return given?.protocol === "file:" ? fileURLToPath(given.href) : undefined;
  } catch {
    // The call itself will say what is wrong with it.
    return undefined;
  }
}

/** Whose code has asked: the `project`'s, a `loader`'s or another `package`'s. */
function actor() {
  let isInPackage = false;
  for (const file of callers()) {
    if (/^node:internal\/(modules|source_map|test_runner)/.test(file)) return "loader";
    const name = packageOf(file);
    if (file.startsWith("node:") || PASS_ON.test(name ?? "")) continue;
    if (name === undefined) return isInPackage ? "package" : "project";
    // At the bottom of a package's own callback there may be the runner that awaits it.
    if (LOADERS.test(name) && !(isInPackage && /^@?vitest/.test(name))) return "loader";
    isInPackage = true;
  }
  return "package";
}

/** As with `toMatchFileSnapshot("./out.js")`. */
function isFileSnapshot(path) {
  return !path.endsWith(".snap") && callSites().some((site) => site.getFunctionName() === "readSnapshotFile");
}

function callers() {
  return callSites().map((site) => site.getFileName()).filter(Boolean);
}

function callSites() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  try {
    Object.assign(Error, { prepareStackTrace: (_, sites) => sites, stackTraceLimit: STACK_DEPTH });
    const holder = {};
    captureStackTrace(holder);
    return holder.stack;
  } catch {
    return [];
  } finally {
    Reflect.set(Error, "prepareStackTrace", prepareStackTrace);
    Reflect.set(Error, "stackTraceLimit", stackTraceLimit);
  }
}
