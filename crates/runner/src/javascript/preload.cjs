// Loaded by each Node.js behind a command such as `make test`. Asks a runner for its report.
const { realpathSync } = require("node:fs");
const { join } = require("node:path");
const { isMainThread } = require("node:worker_threads");

const PROGRAMS = {
  jest: /\/jest(-cli)?\/bin\/jest\.js$/,
  mocha: /\/mocha\/bin\/_?mocha(\.js)?$/,
  vitest: /\/vitest\/vitest\.mjs$/,
};
const RUNS_NOTHING = /^(-h|--help|--version|--init|--listTests|--showConfig|--clearCache)$/;
const SUBCOMMANDS = ["bench", "init", "list"];

const OPTIONS = {
  jest: (given) =>
    given.some((word) => /^--(json|output-?file)/i.test(word))
      ? []
      : ["--json", `--outputFile=${require("./reports.cjs").begin("jest")}`],
  mocha: () => [`--require=${join(__dirname, "mocha.cjs")}`],
  vitest: () => [`--reporter=${join(__dirname, "vitest.mjs")}`],
};

function runner() {
  try {
    const program = realpathSync(process.argv[1]).replace(/\\/g, "/");
    return Object.keys(PROGRAMS).find((name) => PROGRAMS[name].test(program));
  } catch {
    return undefined;
  }
}

// A runner that a test starts is none of the project's.
const name = isMainThread && process.env.KNOCKON_FINDS_RUNNERS && runner();
if (name) {
  const given = process.argv.slice(2);
  delete process.env.KNOCKON_FINDS_RUNNERS;
  if (!given.some((word) => RUNS_NOTHING.test(word)) && !SUBCOMMANDS.includes(given[0])) {
    const end = given.includes("--") ? given.indexOf("--") : given.length;
    process.argv.splice(2 + end, 0, ...OPTIONS[name](given));
  }
}
