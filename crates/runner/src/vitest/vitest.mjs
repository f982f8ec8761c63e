// A Vitest reporter that adds JUnit to the project's own reporters, leaves out test files, and
// adds the setup file that traces.
import { createRequire } from "node:module";
import { dirname, join, relative, resolve, sep } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

import reports from "./reports.cjs";

const HERE = dirname(fileURLToPath(import.meta.url));
const NODE_POOLS = ["forks", "threads", "vmForks", "vmThreads"];

export default class Knockon {
  // Vitest waits for this before it looks for test files.
  async onInit(vitest) {
    const leftOut = [...reports.leftOut()];
    leaveOut(vitest, leftOut);
    if (reports.isTraced() || reports.leavesOutTests) addSetupFile(vitest);
    // A part of the suite cannot reach the whole's coverage, and the user may have asked for none.
    const isAdded = resolve(vitest.config.coverage.reportsDirectory) === join(HERE, "coverage");
    for (const options of [vitest.config.coverage, vitest.coverageProvider?.options]) {
      if (options && (leftOut.length > 0 || reports.leavesOutTests || isAdded)) options.thresholds = undefined;
    }
    // A reporter on the command line, as this one is, replaces the configured ones.
    const replaced = vitest.reporters.length === 1 ? await configured(vitest) : [];
    const junit = ["junit", { outputFile: reports.begin("vitest", vitest.config.root) }];
    for (const entry of [...replaced, junit]) {
      const reporter = await create(vitest, entry);
      vitest.reporters.push(reporter);
      await reporter.onInit?.(vitest);
    }
  }
}

function addSetupFile(vitest) {
  process.env.KNOCKON_VITEST_MAJOR = parseInt(vitest.version ?? "1");
  for (const { config } of vitest.projects) {
    if (!config.browser?.enabled && NODE_POOLS.includes(config.pool ?? "forks")) {
      config.setupFiles = [join(HERE, "vitest-setup.mjs"), ...config.setupFiles];
    } else if (config.browser?.enabled) {
      reports.untraced("a browser runs some of them");
    }
  }
}

function leaveOut(vitest, files) {
  for (const { config } of vitest.projects) {
    const folder = resolve(config.dir || config.root);
    const globs = files
      .map((file) => relative(folder, file).split(sep).join("/"))
      .filter((path) => !path.startsWith("../"))
      .map((path) => path.replace(/[\\*?[\]{}()!+@|]/g, "\\$&"));
    config.exclude = [...config.exclude, ...globs];
  }
}

async function configured(vitest) {
  const { config } = vitest.vite ?? vitest.server;
  let setting = config.test?.reporters;
  // From Vitest 5, the file's own setting is not kept.
  if (setting === vitest.config.reporters) {
    const vite = createRequire(join(vitest.distPath, "node.js")).resolve("vite");
    const { loadConfigFromFile } = await import(pathToFileURL(vite));
    const { configFile, mode, root } = config;
    const file = configFile && (await loadConfigFromFile({ command: "serve", mode }, configFile, root));
    setting = file?.config?.test?.reporters ?? (await ownModule(vitest, "config.js")).configDefaults.reporters;
  }
  const entries = [setting ?? []].flat();
  if (entries.length > 0) return entries;
  return process.env.GITHUB_ACTIONS === "true" ? ["default", "github-actions"] : ["default"];
}

async function create(vitest, entry) {
  if (typeof entry !== "string" && !Array.isArray(entry)) return entry;
  const [name, options = {}] = [entry].flat();
  const { ReportersMap } = await ownModule(vitest, "node.js");
  const builtIn = ReportersMap ?? (await ownModule(vitest, "reporters.js")).ReportersMap;
  if (name in builtIn) return new builtIn[name](options);
  const id = name === "html" ? "@vitest/ui/reporter" : name;
  const module = await (vitest.import?.(id) ?? vitest.runner.executeId(id));
  return new module.default(options);
}

function ownModule(vitest, name) {
  // Vitest 1 learns its own folder only later.
  const manifest = () => createRequire(join(vitest.config.root, name)).resolve("vitest/package.json");
  return import(pathToFileURL(join(vitest.distPath ?? join(dirname(manifest()), "dist"), name)));
}
