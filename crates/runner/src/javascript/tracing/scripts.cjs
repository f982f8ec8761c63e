// Tells the project's scripts from those of packages, and saves the text that V8's offsets count in.
const { existsSync, renameSync, writeFileSync } = require("node:fs");
const { createHash, randomUUID } = require("node:crypto");
const { isAbsolute, join } = require("node:path");
const { fileURLToPath } = require("node:url");
const vm = require("node:vm");

const { packageOf } = require("./reports.cjs");

// A plugin of Vite has made the module up, from files that it read in another process.
const MADE_UP = /^(\0|\/@id\/|\/?__x00__)?(virtual[:/-](?!vitest)|~)/;

// For each path, the text that was last compiled under that name.
const compiled = new Map();

/** For a runner that compiles with `vm`. It spares the debugger, whose start walks the whole heap. */
exports.noteCompiledTexts = () => {
  const note = (text, { filename, lineOffset = 0, columnOffset = 0 } = {}) => {
    if (typeof filename === "string" && !packageOf(filename)) {
      compiled.set(filename, { text, startLine: lineOffset, startColumn: columnOffset });
    }
  };
  vm.Script = new Proxy(vm.Script, {
    construct: (target, given, made) => (note(given[0], given[1] ?? undefined), Reflect.construct(target, given, made)),
  });
  vm.compileFunction = new Proxy(vm.compileFunction, {
    apply: (target, self, given) => (note(given[0], given[2] ?? undefined), Reflect.apply(target, self, given)),
  });
};

exports.Scripts = class Scripts {
  packages = new Set();
  #session;
  // For each script that has run, its path, or nothing if it is not the project's.
  #paths = new Map();
  #new = new Set();
  #parsed = new Map();
  #compiled = new Map();

  constructor(session) {
    this.#session = session;
  }

  /** For each script, each function as `start, end, count` for itself and then for its blocks. */
  ofProject(scripts) {
    const ranges = (it) => it.ranges.flatMap(({ startOffset, endOffset, count }) => [startOffset, endOffset, count]);
    const own = scripts.filter((script) => this.#pathOf(script));
    return own.map(({ scriptId, functions }) => [Number(scriptId), functions.map(ranges)]);
  }

  /** The scripts that have first run since the last call. */
  describeNew() {
    const unknown = [...this.#new].filter((id) => !this.#compiled.has(id));
    if (unknown.length > 0) this.#askDebugger(new Set(unknown));
    const describe = (id) => ({ id: Number(id), path: this.#paths.get(id), ...(this.#parsed.get(id) ?? this.#saveCompiled(id)) });
    const scripts = [...this.#new].map(describe);
    [this.#new, this.#parsed, this.#compiled].forEach((it) => it.clear());
    return scripts;
  }

  /** It tells of every script as it starts, and slows the code for as long as it is on. */
  #askDebugger(ids) {
    const found = [];
    const stopListening = this.#session.listen("Debugger.scriptParsed", (it) => ids.has(it.scriptId) && found.push(it));
    this.#session.ask("Debugger.enable");
    for (const { scriptId, hash, startLine, startColumn } of found) {
      save(hash, () => this.#session.ask("Debugger.getScriptSource", { scriptId }).scriptSource);
      this.#parsed.set(scriptId, { source: hash, startLine, startColumn });
    }
    this.#session.ask("Debugger.disable");
    stopListening();
  }

  #saveCompiled(id) {
    if (!this.#compiled.has(id)) return {};
    const { text, startLine, startColumn } = this.#compiled.get(id);
    const hash = createHash("sha256").update(text).digest("hex");
    save(hash, () => text);
    return { source: hash, startLine, startColumn };
  }

  #pathOf({ scriptId: id, url, functions }) {
    if (!this.#paths.has(id)) {
      const path = url.startsWith("file:") ? pathOfUrl(url) : url;
      const name = packageOf(path);
      // Vite bundles linked packages into its cache, where their files cannot be told apart.
      const isOwn = name === undefined ? (isAbsolute(path) && !path.startsWith("/@vite/")) || MADE_UP.test(path) : name.startsWith(".vite");
      if (name) this.packages.add(name);
      if (isOwn) this.#new.add(id);
      // Node.js may have loaded the same file as another text, which has another length.
      const known = isOwn && compiled.get(path);
      const spansIt = ({ ranges: [whole] }) => whole.startOffset === 0 && whole.endOffset === known.text.length;
      if (known && functions.some(spansIt)) this.#compiled.set(id, known);
      this.#paths.set(id, isOwn ? path : undefined);
    }
    return this.#paths.get(id);
  }
};

function save(hash, text) {
  const path = join(__dirname, `${hash}.source`);
  if (existsSync(path)) return;
  const unfinished = join(__dirname, randomUUID());
  writeFileSync(unfinished, text());
  renameSync(unfinished, path);
}

// A query on a URL only gives a module another instance. Vite's own are a part of the path.
function pathOfUrl(url) {
  try {
    return fileURLToPath(url);
  } catch {
    return url;
  }
}
