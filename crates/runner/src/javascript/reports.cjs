// What the modules of all runners share: what to leave out, and where reports go.
// Functions are bound now, because tests may replace them in their modules.
const { randomUUID } = require("node:crypto");
const { appendFileSync, existsSync, readFileSync, writeFileSync } = require("node:fs");
const { join, resolve, sep } = require("node:path");
const { stringify } = JSON;

function read(name, otherwise) {
  const path = join(__dirname, name);
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : otherwise;
}

const { root, isTraced, untracedFiles, addedArguments } = read("settings.json");
const leftOut = read("left-out.json", { files: [], tests: [] });

/** What knockon has added to the runner's command. */
exports.addedArguments = addedArguments;

/** Takes those out once the runner has read them, since a test in this process may parse them. */
exports.hideArguments = () => {
  for (const word of addedArguments.splice(0)) {
    const at = process.argv.lastIndexOf(word);
    if (at > 1) process.argv.splice(at, 1);
  }
};

/** The absolute paths of the test files to leave out. */
exports.leftOut = () => new Set(leftOut.files.map((file) => resolve(root, file)));

/** Whether single tests are left out. */
exports.leavesOutTests = leftOut.tests.length > 0;

/** Those of a file's tests that are to be left out. Tests of one name cannot be told apart, and all run. */
exports.testsToLeaveOut = (file, tests, titlesOf) => {
  const words = (name) => name.replace(/::|>/g, " ").trim().replace(/\s+/g, " ");
  const own = leftOut.tests.filter(([path]) => resolve(root, path) === resolve(file));
  const wanted = new Set(own.map(([, name]) => words(name)));
  const named = new Map();
  for (const test of wanted.size > 0 ? tests : []) {
    const name = words(titlesOf(test).join(" "));
    named.set(name, named.has(name) ? undefined : test);
  }
  return [...named].filter(([name, test]) => test && wanted.has(name)).map(([, test]) => test);
};

/** Whether to trace the tests, or those of one file. */
exports.isTraced = (file) =>
  isTraced && !(file && untracedFiles.some((path) => resolve(root, path) === resolve(file)));

/** Tells knockon why some tests have no trace. */
exports.untraced = (why) => writeFileSync(join(__dirname, "untraced.txt"), why);

exports.isInProject = (path) => path === root || path.startsWith(root + sep);

/** The name of the installed package that holds a file. */
exports.packageOf = (path) => {
  const inside = exports.isInProject(path) ? path.slice(root.length) : path;
  return /.*[\\/]node_modules[\\/]((@[^\\/]+[\\/])?[^\\/]*)/.exec(inside)?.[1].replace("\\", "/");
};

/** Tells knockon that a runner has started, and gives the path for its report. */
exports.begin = (runner, folder = process.cwd()) => {
  const path = join(__dirname, `${randomUUID()}.report`);
  appendFileSync(join(__dirname, "reports.jsonl"), `${stringify({ runner, path, folder })}\n`);
  return path;
};

/** Tells knockon of something in the tests' own text that keeps others from running. */
exports.filter = (name) => writeFileSync(join(__dirname, "filter.txt"), name);

/** Each test is `{file, titles, outcome, milliseconds, error}`. With no titles it is its file. */
exports.write = (path, tests) => {
  const described = tests.map((test) => ({ ...test, error: describe(test.error) }));
  writeFileSync(path, stringify(described));
};

// JSON would give half of a surrogate pair an escape that is no character.
function text(value) {
  return Buffer.from(typeof value === "string" ? value : "").toString();
}
exports.text = text;

function describe(error) {
  if (error === undefined || error === null) return undefined;
  if (typeof error !== "object") return { kind: "", message: text(String(error)), stack: "" };
  return { kind: text(error.name), message: text(error.message), stack: text(error.stack) };
}
