// Tells the project's scripts from those of packages, and saves the text that V8's offsets count in.
const { existsSync, renameSync, writeFileSync } = require("node:fs");
const { randomUUID } = require("node:crypto");
const { isAbsolute, join } = require("node:path");
const { fileURLToPath } = require("node:url");

const { packageOf } = require("./reports.cjs");

// A plugin of Vite has made the module up, from files that it read in another process.
const MADE_UP = /^(\0|\/@id\/|\/?__x00__)?(virtual[:/-](?!vitest)|~)/;

exports.Scripts = class Scripts {
  packages = new Set();
  #session;
  // For each script that has run, its path, or nothing if it is not the project's.
  #paths = new Map();
  #new = new Set();
  #parsed = new Map();

  constructor(session) {
    this.#session = session;
    session.listen("Debugger.scriptParsed", (it) => this.#new.has(it.scriptId) && this.#parsed.set(it.scriptId, it));
  }

  /** For each script, each function as `start, end, count` for itself and then for its blocks. */
  ofProject(scripts) {
    const ranges = (it) => it.ranges.flatMap(({ startOffset, endOffset, count }) => [startOffset, endOffset, count]);
    const own = scripts.filter(({ scriptId, url }) => this.#pathOf(scriptId, url));
    return own.map(({ scriptId, functions }) => [Number(scriptId), functions.map(ranges)]);
  }

  /** The scripts that have first run since the last call. */
  describeNew() {
    if (this.#new.size === 0) return [];
    // The debugger tells of every script as it starts, and slows the code for as long as it is on.
    this.#session.ask("Debugger.enable");
    const scripts = [...this.#new].map((id) => ({ id: Number(id), path: this.#paths.get(id), ...this.#save(id) }));
    this.#session.ask("Debugger.disable");
    this.#new.clear();
    this.#parsed.clear();
    return scripts;
  }

  #save(scriptId) {
    if (!this.#parsed.has(scriptId)) return {};
    const { hash, startLine, startColumn } = this.#parsed.get(scriptId);
    const path = join(__dirname, `${hash}.source`);
    if (!existsSync(path)) {
      const unfinished = join(__dirname, randomUUID());
      writeFileSync(unfinished, this.#session.ask("Debugger.getScriptSource", { scriptId }).scriptSource);
      renameSync(unfinished, path);
    }
    return { source: hash, startLine, startColumn };
  }

  #pathOf(id, url) {
    if (!this.#paths.has(id)) {
      const path = url.startsWith("file:") ? pathOfUrl(url) : url;
      const name = packageOf(path);
      // Vite bundles linked packages into its cache, where their files cannot be told apart.
      const isOwn = name === undefined ? (isAbsolute(path) && !path.startsWith("/@vite/")) || MADE_UP.test(path) : name.startsWith(".vite");
      if (name) this.packages.add(name);
      if (isOwn) this.#new.add(id);
      this.#paths.set(id, isOwn ? path : undefined);
    }
    return this.#paths.get(id);
  }
};

// A query on a URL only gives a module another instance. Vite's own are a part of the path.
function pathOfUrl(url) {
  try {
    return fileURLToPath(url);
  } catch {
    return url;
  }
}
