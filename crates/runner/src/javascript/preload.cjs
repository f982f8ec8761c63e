// Loaded by each Node.js behind a command such as `make test`. Asks a runner for its report.
const { readdirSync, readFileSync, realpathSync } = require("node:fs");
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
  jest: jestOptions,
  mocha: () => [`--require=${join(__dirname, "mocha.cjs")}`],
  vitest: () => [`--reporter=${join(__dirname, "vitest.mjs")}`],
};

function jestOptions(given) {
  if (given.some((word) => /^--(json|output-?file)/i.test(word))) return [];
  const options = ["--json", `--outputFile=${require("./reports.cjs").begin("jest")}`];
  // An option would replace the project's own setting of that name.
  const settings = readdirSync(".").filter((name) => /^(jest\.config\..*|package\.json)$/.test(name));
  const text = [...settings.map((name) => readFileSync(name, "utf8")), ...given].join(" ");
  if (settings.length === 0 || given.some((word) => /^(-c|--config)/.test(word))) return options;
  if (!/filter/i.test(text)) options.push(`--filter=${join(__dirname, "jest-filter.cjs")}`);
  if (!/test-?results-?processor/i.test(text)) {
    options.push(`--testResultsProcessor=${join(__dirname, "jest-results.cjs")}`);
  }
  if (/\bbail\b| -b\b/.test(text) && !text.includes("reporters")) {
    options.push("--reporters=default", `--reporters=${join(__dirname, "jest-bail.cjs")}`);
  }
  return options;
}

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
    const added = OPTIONS[name](given);
    process.argv.splice(2 + end, 0, ...added);
    require("./reports.cjs").addedArguments.push(...added);
  }
}
