// What the modules of all runners share: the files to leave out, and where reports go.
// Functions are bound now, because tests may replace them in their modules.
const { randomUUID } = require("node:crypto");
const { appendFileSync, existsSync, readFileSync, writeFileSync } = require("node:fs");
const { join, resolve } = require("node:path");
const { stringify } = JSON;

/** The absolute paths of the test files to leave out. */
exports.leftOut = () => {
  const list = join(__dirname, "left-out.json");
  if (!existsSync(list)) return new Set();
  const { root, files } = JSON.parse(readFileSync(list, "utf8"));
  return new Set(files.map((file) => resolve(root, file)));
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
